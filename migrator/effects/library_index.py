"""Finds the library that an import belongs to, and the rule that a call into it matches."""

import json
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, get_args

from migrator.effects.rules import CallPattern, Hook, Library, Rule, RuleEffect, split_prefix
from migrator.problems import InputError

BUILT_IN = Path(__file__).with_name("catalog")
MAX_FILE_BYTES = 1_000_000
_GLOB = r"\w$#*?\[\]-"
_NAME = rf"[{_GLOB}]*(?:\{{[,{_GLOB}]+\}}[{_GLOB}]*){{0,3}}"
_CALL = re.compile(rf"(?=[^.]){_NAME}(?:\.(?=[^.]){_NAME})*")
_PLACE = re.compile(r"\d+(?:\.[^.\s]+)*")

_pattern = cache(CallPattern)


class Catalog:
    """The user's files, then the built-in ones. A built-in file's rules are read when a scan first needs them."""

    def __init__(self, user_files: Sequence[Path] = ()) -> None:
        self._own = [checked_library(path) for path in user_files]
        self._libraries: dict[str, Library | None] = {}
        self._globals: dict[str, Library | None] = {}
        # Each entry holds its library, so that the id stays taken.
        self._rules: dict[tuple[int, str], tuple[Library, Rule | None]] = {}

    def library(self, package: str) -> Library | None:
        """The library of an import specifier, such as `node:fs/promises`."""
        if package not in self._libraries:
            self._libraries[package] = self._of_package(package.removeprefix("node:"))
        return self._libraries[package]

    def global_library(self, name: str) -> Library | None:
        """The library that provides a name without an import, such as `fetch`."""
        if name not in self._globals:
            file = _index()[1].get(name)
            own = [library for library in self._own if name in library.globals]
            self._globals[name] = _layered([*own, *([_built_in(file)] if file else [])])
        return self._globals[name]

    def global_names(self) -> set[str]:
        return {*_index()[1], *(name for library in self._own for name in library.globals)}

    def rule(self, library: Library, path: str) -> Rule | None:
        """The first rule that matches the path of a call, or of a construction written as `new Worker`."""
        key = id(library), path
        if key not in self._rules:
            self._rules[key] = library, _first_match(library.rules, path)
        return self._rules[key][1]

    def _of_package(self, package: str) -> Library | None:
        files = _index()[0]
        entry = _most_specific(package, files)
        own = [library for library in self._own if _most_specific(package, library.packages)]
        return _layered([*own, *([_built_in(files[entry])] if entry else [])])


def _first_match(rules: Iterable[Rule], path: str) -> Rule | None:
    prefix, path = split_prefix(path)
    names = path.split(".")
    for rule in rules:
        if any(call.prefix == prefix and call.matches(names) for call in map(_pattern, rule.calls)):
            return rule
    return None


def _most_specific(package: str, entries: Iterable[str]) -> str | None:
    """The entry that names the longest part of the specifier; a plain name wins over a glob."""
    entries = set(entries)
    roots = list(_with_parents(package))
    plain = next((root for root in roots if root in entries), None)
    globs = (entry for entry in entries if "*" in entry and any(fnmatchcase(root, entry) for root in roots))
    return plain or max(globs, key=lambda entry: (len(entry), entry), default=None)


def _with_parents(package: str) -> Iterator[str]:
    while package:
        yield package
        package = package.rpartition("/")[0]


def _layered(libraries: Sequence[Library]) -> Library | None:
    """One library whose rules are those of each in turn. The last one, which is built in if any is, names it."""
    if len(libraries) < 2:
        return libraries[0] if libraries else None
    return replace(
        libraries[-1],
        default=next((library.default for library in libraries if library.default != "unknown"), "unknown"),
        outside=any(library.outside for library in libraries),
        injects={name: path for library in reversed(libraries) for name, path in library.injects.items()},
        rules=tuple(replace(rule, target=rule.target or each.name) for each in libraries for rule in each.rules),
        hooks=tuple(hook for each in libraries for hook in each.hooks),
    )


@cache
def _index() -> tuple[dict[str, Path], dict[str, Path]]:
    """The built-in file of each package and of each global, from the few lines above each file's rules."""
    packages: dict[str, Path] = {}
    names: dict[str, Path] = {}
    for file in sorted(BUILT_IN.glob("*.toml")):
        head = tomllib.loads(file.read_text(encoding="utf-8").partition("\n[")[0])
        packages.update(dict.fromkeys(head["packages"], file))
        names.update(dict.fromkeys(head.get("globals", ()), file))
    return packages, names


@cache
def _built_in(file: Path) -> Library:
    data = tomllib.loads(file.read_text(encoding="utf-8"))
    data["rules"] = [Rule(**_with_tuples(rule)) for rule in data.get("rules", ())]
    data["hooks"] = [Hook(**_with_tuples(hook)) for hook in data.get("hooks", ())]
    return Library(**_with_tuples(data))


def _with_tuples(table: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in table.items()}


def checked_library(path: Path) -> Library:
    """The library that a file describes. Any doubt is an error: a mistyped rule would otherwise never fire."""
    from pydantic import TypeAdapter, ValidationError

    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: a catalog file may have at most {MAX_FILE_BYTES:,} bytes.")
        data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: cannot read this catalog file: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: this catalog file is not UTF-8. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: this catalog file is not valid TOML: {error}.") from error
    try:
        library = TypeAdapter(Library).validate_json(json.dumps(data, default=str), strict=True, extra="forbid")
    except ValidationError as error:
        problems = [_explained(each["loc"], each["type"], each["msg"], each["input"]) for each in error.errors()]
    else:
        problems = list(_problems(library))
    if problems:
        raise InputError("\n".join(f"{path}: {problem}" for problem in problems))
    return library


def _explained(location: Sequence[int | str], kind: str, message: str, value: object) -> str:
    in_rule = location[:1] in (("rules",), ("hooks",)) and len(location) > 2
    where = f"{str(location[0])[:-1]} {int(location[1]) + 1}: " if in_rule else ""
    key = str(location[2] if in_rule else location[0]) if location else "the file"
    if kind == "unexpected_keyword_argument":
        keys = [each.name for each in fields((Hook if location[0] == "hooks" else Rule) if in_rule else Library)]
        if in_rule and key in {each.name for each in fields(Library)}:
            return f"{where}`{key}` belongs at the top of the file, above the first table."
        return f"{where}unknown key `{key}`. {_suggestion(key, keys)}"
    if kind == "literal_error" and key != "version":
        return f"{where}`{key}` cannot be {value!r}. {_suggestion(str(value), get_args(RuleEffect))}"
    if kind == "missing":
        return f"{where}`{key}` is missing."
    if kind == "tuple_type":
        shape = f"write each under [[{key}]]" if key in ("rules", "hooks") else f"write {key} = [{json.dumps(value)}]"
        return f"{where}`{key}` is a list: {shape}."
    return f"{where}`{key}`: {message}."


def _suggestion(word: str, choices: Sequence[str]) -> str:
    close = get_close_matches(word.lower(), choices, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(choices)}."


def _problems(library: Library) -> Iterator[str]:
    if not library.name.strip():
        yield "`name` is empty."
    if not library.packages and not library.globals:
        yield "`packages` is empty. List the names that the code imports."
    for number, rule in enumerate(library.rules, 1):
        if not rule.calls:
            yield f"rule {number}: `calls` is empty."
        for call in rule.calls:
            if not _CALL.fullmatch("".join(split_prefix(call)[1].split())):
                yield f'rule {number}: `calls` has {call!r}. Write names and dots only, as in "*.entries.{{get,list}}".'
        for key, place in _places(rule):
            is_verb = key == "verb" and place.isalpha() and place.isupper()
            if not _PLACE.fullmatch(place) and not is_verb and not (place == "this" and key in ("statement", "values")):
                yield f'rule {number}: `{key}` has {place!r}. Start with an argument\'s index, as in "0.channel".'
    for number, hook in enumerate(library.hooks, 1):
        for place in [each for each in hook.functions if not _PLACE.fullmatch(each)]:
            yield f'hook {number}: `functions` has {place!r}. Start with an argument\'s index, as in "0.query".'


def _places(rule: Rule) -> Iterator[tuple[str, str]]:
    for key in ("statement", "address", "recipient", "verb", "fragments", "message", "body", "values", "unread"):
        yield from ((key, place) for place in getattr(rule, key))
    yield from (
        (key, place)
        for key in ("function", "flags", "runs", "commands", "lasts", "fills")
        if (place := getattr(rule, key)) is not None
    )
    yield from (("overrides", place) for place in rule.overrides)
    yield from (("given", key) for key in rule.given if key[:1].isdigit() or not key)
