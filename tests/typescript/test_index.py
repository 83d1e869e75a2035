import pytest

from migrator.typescript import syntax
from tests.typescript.projects import load, nodes


def places(found):
    return sorted((file.path, syntax.line(node)) for file, node in found)


def test_uses_go_through_aliases_and_pass_over_shadows_and_comments(tmp_path):
    files = {
        "a.ts": "export const flags = {};\nfunction f(flags) { return flags; } // flags",
        "b.ts": "export { flags as switches } from './a';",
        "c.ts": "import { switches as s } from './b';\ns.on;\nconst other = { s: 1 };",
        "d.ts": "import * as all from './a';\nall.flags;",
        "e.ts": "const flags = 1;",
    }
    project = load(tmp_path, files)
    uses = project.index.uses_of(project.lookup(project.files["a.ts"], "flags"))
    assert places(uses) == [("a.ts", 1), ("c.ts", 2), ("d.ts", 2)]


@pytest.mark.parametrize(
    "inner",
    [
        "{ const row = 2; use(row); }",
        "list.map(row => use(row));",
        "list.map(({ a: [row = 1] }) => use(row));",
        "list.map(({ row }) => use(row));",
        "list.map((...row) => use(row));",
        "for (const row of list) use(row);",
        "try {} catch (row) { use(row); }",
        "use(function row() { use(row); });",
        "{ class row {} use(row); }",
    ],
)
def test_a_local_variable_has_no_uses_where_its_name_is_declared_again(tmp_path, inner):
    project = load(tmp_path, {"a.ts": f"function f(row) {{\n{inner}\nuse(row.id);\n}}"})
    file, index = project.files["a.ts"], project.index
    binding = index.bindings.of(file, next(index.spelled(file, "row")))
    assert places(index.uses_of_local(file, binding)) == [("a.ts", 1), ("a.ts", 3)]


def test_calls_are_found_however_they_are_written(tmp_path):
    source = "a.go();\na\n?.go<T>();\n(a as any)['go']();\nawait go<T>();\nf(a.go); // a.go()\na.going('go');"
    assert places(load(tmp_path, {"a.ts": source}).index.calls("go")) == [("a.ts", line) for line in (1, 2, 4, 5)]


def test_assignments_by_member(tmp_path):
    source = "a.x = 1; (a['y'] as any)++; delete a.z; [a.p, { k: a.q = 1 }] = b; a[k] = 1; Object.assign(a, b); a.r;"
    found = load(tmp_path, {"a.ts": source}).index.assignments
    assert {name: len(each) for name, each in found.items()} == {"x": 1, "y": 1, "z": 1, "p": 1, "q": 1, None: 2}


def test_references_leave_out_comments_and_strings(tmp_path):
    source = "class A { f(a) { /* await save() */ this.b.c('throw x', { d: e }); return a; } }"
    project = load(tmp_path, {"a.ts": source})
    file = project.files["a.ts"]
    used = project.index.references(file, nodes(file.root, "method_definition")[0])
    assert (used.names, used.declared, used.own_members) == ({"a", "e"}, {"a"}, {"b"})
    assert (used.methods, used.keys, used.keywords) == ({"c"}, {"d"}, {"return"})


def test_only_real_operators_and_calls_are_mutations(tmp_path):
    source = """
        a.p>>=1; a.q??=b==c; --a.r; const s: Set<T>= x=>x; // a.no = 1; a.push(1)
        f('a.no++', `${a.t = 1} delete a.no`, a.no <= 1, a.no !== 2, a.push, a.pushed(), a.settle());
        b /* on */ ?.
            push(1);
    """
    project = load(tmp_path, {"a.ts": source})
    assert set(project.index.assignments) == {"p", "q", "r", "t"}
    by_variable = project.index.mutations(project.files["a.ts"]).by_variable
    assert {name: [each.is_call for each in found] for name, found in by_variable.items()} == {
        "a": [False] * 4,
        "b": [True],
    }


def test_a_comment_is_not_code(tmp_path):
    index = load(tmp_path, {"a.ts": "// Telegram\n/* Discord */ const url = env.DISCORD_URL ?? 'slack.com';"}).index
    assert [index.is_in_code(each) for each in ("Telegram", "Discord", "DISCORD", "slack")] == [
        False,
        False,
        True,
        True,
    ]
