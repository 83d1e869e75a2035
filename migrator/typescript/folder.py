"""The files of a repository: which ones count, and how to read one without leaving the folder."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from migrator.problems import Diagnostic
from migrator.typescript.ignoring import Checkout, IgnoreFile, is_ignored

MAX_FILE_BYTES = 2_000_000
SOURCE_SUFFIXES = (".ts", ".tsx", ".mts", ".cts")
OTHER_SUFFIXES = (".json", ".yaml", ".yml", ".prisma", ".md", ".txt", ".hbs")

_NEVER_SOURCE = {"node_modules", "bower_components"}
_GENERATED_PLUGIN_MARK = ".migrator.json"
_GENERATED_MARKS = (_GENERATED_PLUGIN_MARK, "commonInputTypes.ts")  # the second is a Prisma client's
_BUILD_OUTPUT = {"dist", "build", "out", "coverage"}
_TEST_FOLDERS = {"__tests__", "__mocks__", "__fixtures__", "__snapshots__"}
# These are ordinary names for a feature too, so they are passed over only at the top of a package.
_TOP_LEVEL_FOLDERS = {*_BUILD_OUTPUT, "test", "tests", "e2e", "cypress"}
_TEST_FILE = re.compile(r"\.(?:[\w-]+-)?(?:spec|test|e2e|stories)\.[cm]?tsx?$")
_DECLARATION_FILE = re.compile(r"\.d\.[cm]?ts$")


class UnreadableError(Exception):
    """Why a file is left out."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code


@dataclass
class _Listing:
    files: dict[str, str] = field(default_factory=dict)
    """The place on disk by NFC name. The two differ where the file system or the author decomposes letters."""
    folders: dict[str, str] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    """The path in the repository that a link leads to."""
    ignores: list[IgnoreFile] = field(default_factory=list)
    ignored_files: dict[str, str] = field(default_factory=dict)
    ignored_folders: dict[str, str] = field(default_factory=dict)

    def is_top(self, folder: str) -> bool:
        return not folder or "package.json" in self.files or "src" in self.folders


def is_declaration_file(path: str) -> bool:
    return _DECLARATION_FILE.search(path) is not None


def is_scanned(path: str) -> bool:
    return path.endswith(SOURCE_SUFFIXES) and not _TEST_FILE.search(path) and not is_declaration_file(path)


def project_root(file: Path, specifiers: Callable[[Path], list[str]]) -> Path:
    """The outermost folder of the file's checkout that has a package.json or a tsconfig.json.

    For a file in no project, the folder above `src`, or as far up as its own imports reach.
    """
    root = None
    for folder in takewhile(lambda folder: folder not in (Path.home(), folder.parent), file.parents):
        if os.path.exists(folder / "package.json") or os.path.exists(folder / "tsconfig.json"):
            root = folder
        if os.path.exists(folder / ".git"):
            break
    if root is None:
        steps = [len(list(takewhile("..".__eq__, each.split("/")))) for each in specifiers(file)]
        steps += [position + 1 for position, folder in enumerate(file.parents[:4]) if folder.name == "src"]
        root = file.parents[max(0, min(max(steps, default=0), len(file.parents) - 2))]
    return root


class Folder:
    """Paths are relative to the root, which is "". Each folder is listed once, when it is first needed."""

    def __init__(self, root: Path, diagnostics: list[Diagnostic]) -> None:
        self.root = root
        self._diagnostics = diagnostics
        self._has_links = False
        self._checkout = Checkout(root)
        self._listings: dict[str, _Listing] = {}
        self._listings[""] = self._list("", str(root), [])

    def walk(self) -> Iterator[str]:
        """Every file that is not ignored, outside build output and test folders."""
        pending = [""]
        while pending:
            folder = pending.pop()
            listing = self._listing(folder)
            if folder and _GENERATED_PLUGIN_MARK in listing.files:
                continue
            prefix = f"{folder}/" if folder else ""
            yield from (prefix + name for name in listing.files)
            is_top = listing.is_top(folder)
            for name in listing.folders:
                if (
                    not (is_top and name in _TOP_LEVEL_FOLDERS)
                    and not name.startswith(".")
                    and name not in _TEST_FOLDERS
                ):
                    pending.append(prefix + name)

    def find(self, path: str) -> str | None:
        """The file's own path, once links are followed, if it exists and is not ignored."""
        if path.startswith("/"):
            return None
        folder, name = posixpath.split(path)
        if name in self._listing(folder).files:
            return path
        if not self._has_links:
            return None
        real = self._without_links(path)
        folder, name = posixpath.split(real)
        return real if name in self._listing(folder).files else None

    def find_ignored_source(self, path: str) -> str | None:
        """A file that a rule matches although it is source: `prisma` also hides src/prisma/prisma.service.ts."""
        folder, name = posixpath.split(path)
        if path.startswith("/") or is_declaration_file(path) or name not in self._listing(folder).ignored_files:
            return None
        above = ""
        for part in path.split("/"):
            listing = self._listing(above)
            is_built = part in _BUILD_OUTPUT and part in listing.ignored_folders and listing.is_top(above)
            if is_built or (above and any(each in listing.files | listing.ignored_files for each in _GENERATED_MARKS)):
                return None
            above = posixpath.join(above, part)
        return path if self._checkout.has(path) else None

    def read(self, path: str) -> bytes:
        folder, name = posixpath.split(path)
        listing = self._listing(folder)
        try:
            with open(listing.files.get(name) or listing.ignored_files[name], "rb") as stream:
                size = os.fstat(stream.fileno()).st_size
                if size > MAX_FILE_BYTES:
                    raise UnreadableError("file-too-large", f"it has {size:,} bytes; the limit is {MAX_FILE_BYTES:,}")
                return stream.read()
        except OSError as error:
            raise UnreadableError("file-unreadable", error.strerror or str(error)) from error

    def read_text(self, path: str) -> str | None:
        found = self.find(posixpath.normpath(unicodedata.normalize("NFC", path)))
        if found is None:
            return None
        try:
            content = utf8(self.read(found))
        except UnreadableError as error:
            self.report(found, error)
            return None
        return unicodedata.normalize("NFC", content.decode(errors="replace"))

    def report(self, path: str, error: UnreadableError) -> None:
        diagnostic = Diagnostic(error.code, f"Skipped: {error}.", path)
        if diagnostic not in self._diagnostics:
            self._diagnostics.append(diagnostic)

    def _without_links(self, path: str) -> str:
        real = ""
        for name in path.split("/"):
            real = self._listing(real).links.get(name, posixpath.join(real, name))
        return real

    def _listing(self, folder: str) -> _Listing:
        if (known := self._listings.get(folder)) is not None:
            return known
        path, listing = "", self._listings[""]
        for name in folder.split("/"):
            path = f"{path}/{name}" if path else name
            if path not in self._listings:
                is_hidden = name in listing.ignored_folders
                place = listing.folders.get(name) or listing.ignored_folders.get(name)
                self._listings[path] = self._list(path, place, listing.ignores, is_hidden) if place else _Listing()
            listing = self._listings[path]
        return self._listings.setdefault(folder, listing)

    def _list(self, folder: str, place: str, ignores: list[IgnoreFile], is_hidden: bool = False) -> _Listing:
        prefix = f"{folder}/" if folder else ""
        listing = _Listing(ignores=ignores)
        try:
            with os.scandir(place) as found:
                entries = sorted(found, key=lambda entry: entry.name)
            for entry in entries:
                if entry.name == ".gitignore" and entry.is_file(follow_symlinks=False):
                    with open(entry.path, encoding="utf-8-sig", errors="replace") as stream:
                        rules = unicodedata.normalize("NFC", stream.read(MAX_FILE_BYTES))
                    listing.ignores = [*ignores, IgnoreFile(prefix, rules)]
        except OSError as error:
            self.report(folder or ".", UnreadableError("file-unreadable", error.strerror or str(error)))
            return listing
        for entry in entries:
            name = clean_name(entry.name)
            is_folder = entry.is_dir(follow_symlinks=False)
            if name in _NEVER_SOURCE:
                continue
            if is_hidden or is_ignored(prefix + name + "/" * is_folder, listing.ignores):
                if is_folder or entry.is_file(follow_symlinks=False):
                    (listing.ignored_folders if is_folder else listing.ignored_files)[name] = entry.path
            elif is_folder:
                listing.folders[name] = entry.path
            elif entry.is_symlink():
                self._add_link(listing, prefix, name, entry.path)
            elif entry.is_file():
                listing.files[name] = entry.path
        return listing

    def _add_link(self, listing: _Listing, prefix: str, name: str, place: str) -> None:
        target = Path(os.path.realpath(place))
        if target.is_relative_to(self.root) and os.path.exists(target):
            self._has_links = True
            listing.links[name] = clean_name("/".join(target.relative_to(self.root).parts))
        elif name.endswith(SOURCE_SUFFIXES) or os.path.isdir(target):
            reason = "the link leaves the repository" if os.path.exists(target) else "the link leads nowhere"
            self.report(prefix + name, UnreadableError("link-not-followed", reason))


def utf8(content: bytes) -> bytes:
    """The content with no BOM and with every line ending in LF, as JavaScript reads it in templates too."""
    if content.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0\0\0\0" in (content[0:8:2], content[1:8:2]):
        raise UnreadableError("file-not-utf8", "it is saved as UTF-16; save it as UTF-8")
    return content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def clean_name(name: str) -> str:
    return name if name.isascii() else unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))
