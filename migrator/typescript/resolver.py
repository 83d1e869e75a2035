"""Finds the file or package that an import specifier names."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cache

from migrator.typescript.configs import Configs, join, mapping, split_package
from migrator.typescript.folder import SOURCE_SUFFIXES, Folder
from migrator.typescript.symbols import PRISMA_CLIENT, Asset, External, Missing

_COMPILED = re.compile(r"\.(?:[cm]?js|jsx|d\.[cm]?ts)$")
_ASSET = re.compile(r"\.(?:json5?|ya?ml|md|txt|hbs|html|s?css|less|svg|png|jpe?g|gif|webp|csv|sql|graphql|gql)$")
_GENERATED_PRISMA = re.compile(r"(?:^|/)[@._]*(?:generated[_/-]+prisma|prisma[/-][._]*generated|prisma/client)\b")
_PRISMA_FILE = re.compile(
    r"/(?=(?:client|index|default|edge|wasm|browser|enums|models|commonInputTypes|sql)(?:\.d)?(?:\.[cm]?[jt]s)?$"
    r"|(?:models|internal|runtime|sql)/)"
)
_OUTPUT_FOLDER = re.compile(r"^(?:\./)?(?:dist|build|lib|out)(?:/(?:cjs|esm|types|src))?(?=/|$)")
_LOCAL_PREFIXES = ("@/", "~", "#", "$", "/", "src/")
_LOCAL_VERSIONS = ("workspace:", "file:", "link:", "portal:")
_ENDINGS = (*SOURCE_SUFFIXES, "/index.ts", "/index.tsx", "/index.mts", ".d.ts", "/index.d.ts")

Resolved = str | External | Missing | Asset
"""A string is the path of a TypeScript file."""


class Resolver:
    def __init__(self, folder: Folder, configs: Configs) -> None:
        self._folder = folder
        self._configs = configs
        self._source_at = cache(self._find_source)
        self.resolve = cache(self._resolve)

    def _resolve(self, folder: str, specifier: str) -> Resolved:
        """Where a specifier leads when a file in the folder imports it."""
        if specifier.startswith(".prisma/"):
            return External(PRISMA_CLIENT, "default")
        if specifier.startswith("."):
            return self._first([join(folder, specifier)]) or self._absent(specifier)
        if specifier.startswith(("node:", "@prisma/client")):
            return External(specifier.removeprefix("node:"), "default")
        config = self._configs.tsconfig(folder)
        pattern, places = config.aliased(specifier) or ("*", [])
        if found := self._first(places):
            return found
        if config.base_url is not None and (found := self._first([join(config.base_url, specifier)])):
            return found
        package, rest = split_package(specifier)
        version = self._configs.dependency(folder, package)
        home = self._configs.workspaces.get(package)
        if home is not None and not (version and home in self._configs.packages_above(folder)):
            return self._first(list(self._entries(home, rest))) or self._absent(specifier)
        if version is not None and not version.startswith(_LOCAL_VERSIONS):
            return External(specifier, "default")
        if found := self._first(list(self._by_convention(folder, specifier))):
            return found
        if version or pattern != "*" or specifier.startswith(_LOCAL_PREFIXES) or _GENERATED_PRISMA.search(specifier):
            return self._absent(specifier)
        return External(specifier, "default")

    def alias_of(self, folder: str, specifier: str) -> str | None:
        """The pattern in `paths` that was written for such a specifier."""
        found = None if specifier.startswith(".") else self._configs.tsconfig(folder).aliased(specifier)
        return found[0] if found and found[0] != "*" else None

    def is_prisma_client(self, path: str) -> bool:
        """Goes by the names that Prisma gives its files, since the user's own code may share their folder."""
        is_near = "generated/prisma" in path or path.startswith(self._configs.prisma_outputs)
        return is_near and any(self._is_prisma_output(path[: each.start()]) for each in _PRISMA_FILE.finditer(path))

    def _is_prisma_output(self, folder: str) -> bool:
        return f"/{folder}".endswith("/generated/prisma") or folder in self._configs.prisma_outputs

    def _absent(self, specifier: str) -> Resolved:
        if _GENERATED_PRISMA.search(specifier):
            return External(PRISMA_CLIENT, "default")
        return Asset(specifier) if _ASSET.search(specifier) else Missing(specifier)

    def _first(self, places: list[str]) -> Resolved | None:
        for place in places:
            path = self._source_at(place)
            if self.is_prisma_client(path or place) or (path is None and self._is_prisma_output(place)):
                return External(PRISMA_CLIENT, "default")
            if path:
                return path
            if _ASSET.search(place) and (path := self._folder.find(place)):
                return Asset(path)
        return None

    def _find_source(self, place: str) -> str | None:
        if (path := _with_an_ending(place, self._folder.find)) or _GENERATED_PRISMA.search(place):
            return path
        return _with_an_ending(place, self._folder.find_ignored_source)

    def _by_convention(self, folder: str, specifier: str) -> Iterator[str]:
        """Places for `#name` imports, and for `src/...` where no tsconfig in the repository explains it."""
        for home in [*self._configs.packages_above(folder), ""]:
            if specifier.startswith("#"):
                yield from _sources(home, _targets(self._configs.manifest(home).get("imports"), specifier))
            elif specifier.startswith(_LOCAL_PREFIXES):
                yield join(home, "src", specifier.partition("/")[2])

    def _entries(self, home: str, rest: str) -> Iterator[str]:
        manifest = self._configs.manifest(home)
        exports = manifest.get("exports")
        if not any(key.startswith(".") for key in mapping(exports)):
            exports = {".": exports}
        targets = _targets(exports, f"./{rest}" if rest else ".")
        targets += [rest] if rest else _leaves([manifest.get(key) for key in ("source", "main", "module", "types")])
        yield from _sources(home, targets)
        yield from (join(home, "src", rest), join(home, rest))


def _with_an_ending(place: str, find: Callable[[str], str | None]) -> str | None:
    if place.endswith(SOURCE_SUFFIXES) and (path := find(place)):
        return path
    stem = _COMPILED.sub("", place)
    for ending in _ENDINGS:
        if path := find(stem + ending if stem else ending.lstrip("/")):
            return path
    return None


def _sources(home: str, targets: list[str]) -> Iterator[str]:
    """A package names its build output, and the scan wants the source that it is built from."""
    for target in targets:
        yield join(home, _OUTPUT_FOLDER.sub("src", _COMPILED.sub("", target)))
        yield join(home, _COMPILED.sub("", target))
        yield join(home, _OUTPUT_FOLDER.sub(".", _COMPILED.sub("", target)))


def _targets(table: object, key: str) -> list[str]:
    """What the `exports` or `imports` of a package.json give for a key, under any condition."""
    for pattern, target in sorted(mapping(table).items(), key=lambda item: ("*" in item[0], -len(item[0]))):
        head, star, tail = pattern.partition("*")
        if key == pattern or (star and key.startswith(head) and key.endswith(tail)):
            return [leaf.replace("*", key[len(head) : len(key) - len(tail)]) for leaf in _leaves(target)]
    return []


def _leaves(value: object) -> list[str]:
    if isinstance(value, str):
        return [posixpath.normpath(value)]
    return [leaf for item in (value if isinstance(value, list) else mapping(value).values()) for leaf in _leaves(item)]
