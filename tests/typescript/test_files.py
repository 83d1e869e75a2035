import os
import random
import subprocess
import unicodedata

import pytest

from migrator.problems import InputError
from migrator.typescript import parsing
from migrator.typescript.folder import MAX_FILE_BYTES
from migrator.typescript.project import Project
from migrator.typescript.symbols import Declaration, Missing
from migrator.typescript.syntax import doc_comment, line, string_value
from tests.typescript.projects import load, nodes, write

MAIN = {"src/main.ts": "import { a } from './a';"}
SAMPLE = "// 첫 줄\n\n/**\n * 휴가를\n * 쓴다\n */\nexport const 휴가 = `하나\n둘`;\n"


def decomposed(text):
    return unicodedata.normalize("NFD", text)


def problems(project):
    return [(one.code, one.file) for one in project.diagnostics]


@pytest.mark.parametrize(
    "content",
    [SAMPLE, SAMPLE.replace("\n", "\r\n"), SAMPLE.replace("\n", "\r"), "\ufeff" + SAMPLE, decomposed(SAMPLE)],
    ids=["clean", "crlf", "cr", "bom", "decomposed"],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    project = load(tmp_path, {"a.ts": content})
    declaration = project.lookup(project.files["a.ts"], "휴가")
    assert project.diagnostics == []
    assert line(declaration.node) == 7
    assert doc_comment(declaration.node) == "휴가를\n쓴다"
    assert string_value(nodes(declaration.node, "string_fragment")[0]) == "하나\n둘"


@pytest.mark.parametrize("on_disk", [str, decomposed])
@pytest.mark.parametrize("imported", [str, decomposed])
def test_paths_are_composed(tmp_path, on_disk, imported):
    files = {"main.ts": imported("import { a } from './내 봇/휴가';"), on_disk("내 봇/휴가.ts"): "export const a = 1;"}
    project = load(tmp_path, files)
    assert list(project.files) == ["main.ts", "내 봇/휴가.ts"]
    assert project.lookup(project.files["main.ts"], "a").file.path == "내 봇/휴가.ts"


def test_a_file_name_that_is_not_utf8_can_be_printed(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.ts")).write_text("export const a = 1;")
    assert list(Project.load(tmp_path).files) == ["caf\ufffd.ts"]


def test_another_encoding_is_read_with_a_warning(tmp_path):
    project = load(tmp_path, {"a.ts": "export const a = 1;\nconst b = 'café';".encode("latin-1")})
    assert [(one.code, one.line) for one in project.diagnostics] == [("file-not-utf8", 2)]
    assert list(project.declarations(project.files["a.ts"])) == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "code", "cause"),
    [
        ("export const a = 1;".encode("utf-16"), "file-not-utf8", "UTF-16"),
        ("export const a = 1;".encode("utf-16-le"), "file-not-utf8", "UTF-16"),
        ("export const a = 1;".encode("utf-16-be"), "file-not-utf8", "UTF-16"),
        (b"export const a = 1;" + b" " * MAX_FILE_BYTES, "file-too-large", "2,000,000"),
        (b"G@" + random.Random(1).randbytes(400_000), "file-not-text", "binary"),
        (b"export const a = " + b"[" * 10_000 + b"]" * 10_000, "file-too-deep", "2,000"),
        (b"export const a = b" + b".c()" * 10_000, "file-too-deep", "2,000"),
    ],
    ids=["utf-16", "le", "be", "large", "video", "brackets", "chain"],
)
def test_a_file_past_a_limit_is_skipped_and_what_it_exports_is_missing(tmp_path, content, code, cause):
    project = load(tmp_path, MAIN | {"src/a.ts": content})
    assert list(project.files) == ["src/main.ts"]
    assert project.lookup(project.files["src/main.ts"], "a") == Missing("./a")
    assert problems(project) == [(code, "src/a.ts")]
    assert cause in project.diagnostics[0].message


def test_a_slow_parse_is_stopped_and_does_not_spoil_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(parsing, "MAX_PARSE_SECONDS", 0.0)
    project = load(tmp_path, {"a.ts": "f(1, 2);\n" * 20_000, "b.ts": "export const b = 1;"})
    assert problems(project) == [("file-too-slow", "a.ts")]
    assert list(project.declarations(project.files["b.ts"])) == ["b"]


def test_a_dense_file_is_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(parsing, "MAX_NODES", 10_000)
    assert problems(load(tmp_path, {"a.ts": "f(1);" * 10_000, "b.ts": ""})) == [("file-too-large", "a.ts")]


def test_an_empty_file_is_fine(tmp_path):
    project = load(tmp_path, {"a.ts": ""})
    assert (project.declarations(project.files["a.ts"]), project.diagnostics) == ({}, [])


SKIPPED = [
    "node_modules/x/index.ts",
    "apps/bot/node_modules/x/index.ts",
    "apps/bot/dist/main.ts",
    "apps/bot/test/helper.ts",
    "dist/main.ts",
    "build/main.ts",
    "test/helper.ts",
    ".cache/a.ts",
    "src/a.spec.ts",
    "src/a.test.ts",
    "src/a.e2e-spec.ts",
    "src/__mocks__/a.ts",
    "src/types.d.ts",
    "plugin/nest/mcp-bridge.ts",
]
KEPT = [
    "apps/bot/src/main.ts",
    "src/build/build.service.ts",
    "src/commands/test/test.commands.ts",
    "src/dist/a.ts",
    "src/speed-test.ts",
    "src/test.ts",
    "src/view.tsx",
    "src/worker.mts",
]


def test_what_is_not_source_is_skipped(tmp_path):
    project = load(tmp_path, dict.fromkeys([*SKIPPED, *KEPT, "plugin/.migrator.json"], ""))
    assert list(project.files) == KEPT


def test_what_source_imports_is_source(tmp_path):
    files = {
        "app.ts": "import { B } from './build/build.module'; export * from './ab.test';",
        "ab.test.ts": "",
        "build/build.module.ts": "import { C } from './build.command'; export class B {}",
        "build/build.command.ts": "export class C {}",
        "build/webpack.ts": "",
    }
    assert list(load(tmp_path, files).files) == sorted(set(files) - {"build/webpack.ts"})


def test_ignored_files_are_skipped(tmp_path):
    files = {
        ".gitignore": "\ufeff/tmp\r\n*.gen.ts\r\nbuild\\\r\n[z-a]\r\n!\r\ncache/\r\n",
        "src/.gitignore": "!keep.gen.ts\n/local.ts",
        "src/secret/.gitignore": "*",
    }
    kept = ["local.ts", "src/keep.gen.ts", "src/tmp/a.ts"]
    ignored = ["tmp/a.ts", "src/a.gen.ts", "src/cache/a.ts", "src/local.ts", "src/secret/a.ts", "tmp/a.json"]
    project = load(tmp_path, files | dict.fromkeys(kept + ignored, ""))
    assert (list(project.files), project.other_files, project.diagnostics) == (kept, [], [])
    assert project.read_text("tmp/a.json") is None


def importing(*paths):
    return "".join(f"export * from '../{path.removesuffix('.ts').removesuffix('.d')}';" for path in paths)


def test_an_ignored_file_is_read_when_source_imports_it(tmp_path):
    read = ["src/prisma/deep/b.ts", "src/prisma/prisma.service.ts"]
    left = ["dist/a.ts", "node_modules/a/a.ts", "plugin/bridge/a.ts", "src/prisma/generated/a.ts", "src/prisma/c.d.ts"]
    left += ["src/db/client.ts", "src/db/commonInputTypes.ts"]
    files = dict.fromkeys([*read, *left, "src/prisma/unused.ts", "plugin/.migrator.json"], "")
    files |= {".gitignore": "prisma\ndist\nplugin\ndb", read[1]: "export * from './deep/b';"}
    project = load(tmp_path, files | {"src/main.ts": importing(read[1], *left)})
    assert (list(project.files), project.other_files) == (["src/main.ts", *read], [])


def test_an_ignored_file_that_is_not_committed_stays_unread(tmp_path):
    files = {".gitignore": "data", "src/data/store.ts": "", "src/data/secrets.ts": ""}
    write(tmp_path, files | {"src/main.ts": importing("src/data/store.ts", "src/data/secrets.ts")})
    for arguments in (["init", "-q"], ["add", "-f", "src/data/store.ts"]):
        subprocess.run(["git", *arguments], cwd=tmp_path, check=True)
    assert list(Project.load(tmp_path).files) == ["src/data/store.ts", "src/main.ts"]


def test_links_that_loop_or_leave_are_not_followed(tmp_path):
    write(tmp_path, {"outside/a.ts": "export const a = 1;", "outside/notes.txt": "private"})
    repo = write(tmp_path / "repo", MAIN)
    (repo / "src/a.ts").symlink_to(tmp_path / "outside/a.ts")
    (repo / "src/out").symlink_to(tmp_path / "outside")
    (repo / "src/up").symlink_to(repo)
    (repo / "src/self.ts").symlink_to("self.ts")
    (repo / "notes.txt").symlink_to(tmp_path / "outside/notes.txt")
    os.mkfifo(repo / "src/pipe.ts")
    project = Project.load(repo)
    assert list(project.files) == ["src/main.ts"]
    assert project.lookup(project.files["src/main.ts"], "a") == Missing("./a")
    assert problems(project) == [("link-not-followed", f"src/{name}") for name in ("a.ts", "out", "self.ts")]
    for path in ("notes.txt", "src/out/notes.txt", "../outside/notes.txt", str(tmp_path / "outside/notes.txt")):
        assert project.read_text(path) is None


def test_a_link_inside_the_repository_leads_to_the_one_real_file(tmp_path):
    write(tmp_path, {"src/main.ts": "import { a } from './shared/a';", "lib/a.ts": "export const a = 1;"})
    (tmp_path / "src/shared").symlink_to("../lib")
    project = Project.load(tmp_path)
    found = project.lookup(project.files["src/main.ts"], "a")
    assert list(project.files) == ["lib/a.ts", "src/main.ts"]
    assert isinstance(found, Declaration)
    assert found.file is project.files["lib/a.ts"]


def test_other_files_are_listed_and_read(tmp_path):
    files = {"prompts/a.md": "\ufeffone\r\ntwo", "big.json": " " * (MAX_FILE_BYTES + 1), "logo.png": ""}
    project = load(tmp_path, MAIN | files)
    assert project.other_files == ["big.json", "prompts/a.md"]
    assert project.read_text("./prompts/a.md") == "one\ntwo"
    assert project.read_text("big.json") is None
    assert problems(project) == [("file-too-large", "big.json")]


def test_progress_is_reported(tmp_path):
    seen = []
    Project.load(write(tmp_path, {"a.ts": "", "b.ts": ""}), lambda *step: seen.append(step))
    assert seen == [(1, 2), (2, 2)]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("nowhere", "no such folder; looked for"),
        ("js/a.js", "not a folder; looked for"),
        ("js", r"no TypeScript found; looked for \.ts files"),
        ("wide", r"no TypeScript file could be read\. a\.ts: .*UTF-16"),
    ],
)
def test_nothing_to_read_is_one_clear_line(tmp_path, path, message):
    write(tmp_path, {"js/a.js": "", "js/node_modules/a.ts": "", "wide/a.ts": "let a;".encode("utf-16")})
    with pytest.raises(InputError, match=message):
        Project.load(tmp_path / path)
