"""The functions of helper packages, such as lodash's `merge`: what they are called, and which change an argument."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from migrator.analysis import implicit, members
from migrator.analysis.graph import Scope
from migrator.analysis.values import Lib, Value, data, taint_of
from migrator.typescript import syntax
from migrator.typescript.source import SourceFile
from migrator.typescript.symbols import External

if TYPE_CHECKING:
    from migrator.typescript.project import Project

_CHANGING_FAMILIES = ("merge", "assign", "extend", "defaults", "set", "unset", "update", "remove", "pull", "fill")
_OTHERS_THAT_CHANGE = frozenset(
    {"reverse", "deleteProperty", "push", "insert", "del", "empty", "ensureExists"}
    | {"plainToClassFromExist", "classToClassFromExist", "classToPlainFromExist"}
)
_COPY_ONLY_NAMED_MEMBERS = ("assign", "assignIn", "extend", "extendOwn")
_CHANGES_IN_PLACE = re.compile(
    r"(?:lodash|underscore|es-toolkit|just|dot-prop|object-path|class-transformer)(?:[-./].*)?"
)
_ONLY_COPIES = re.compile(r"(?:date-fns|ramda|rambda|remeda|immutable|lodash/fp|just-remove)(?:[./].*)?")
_ONE_FUNCTION = re.compile(
    r"(?:lodash\.|lodash(?:-es)?/|underscore/\w+/|es-toolkit/(?:\w+/)+|just-(?:safe-)?)(\w+)(?:\.[cm]?js)?"
)


def name_of(imported: External) -> str:
    """`merge` for the default export of `lodash/merge` or `lodash.merge`, whatever the bot calls it."""
    found = _ONE_FUNCTION.fullmatch(imported.package) if imported.name == "default" else None
    if found is None:
        return imported.name
    return re.sub(r"(?:by|deep|pairs|object)$", lambda word: word[0].title(), found[1])  # as in `lodash.groupby`


def may_change(name: str | None) -> bool:
    """Whether a package's function of that name may change its first argument."""
    return name is not None and (name.startswith(_CHANGING_FAMILIES) or name in _OTHERS_THAT_CHANGE)


def changes(package: str, name: str) -> bool:
    """Whether it is known to."""
    return may_change(name) and bool(_CHANGES_IN_PLACE.fullmatch(package)) and not _ONLY_COPIES.fullmatch(package)


def changing_link(function: Lib, call: Node) -> str | None:
    """The `remove` of `_(list).remove(...)` or `_.chain(list).remove(...)`. Later links work on a result."""
    link = syntax.member_name(syntax.wrapped(call)[1])
    return link if link and function.method in ("default", "_", "chain") and changes(function.package, link) else None


def only_copies(project: Project, file: SourceFile, call: Node) -> bool:
    """Ramda's `reverse` and its kin give a changed copy."""
    symbol = project.index.top_level_symbol(file, syntax.root_of(syntax.callee(call)))
    return isinstance(symbol, External) and bool(_ONLY_COPIES.fullmatch(symbol.package))


def changing_calls(project: Project, file: SourceFile) -> dict[Node, str]:
    """The file's calls that are known to change their first argument, each with the helper's name."""
    found = {}
    for alias in project.scope(file).imports:
        symbol = project.lookup(file, alias)
        if not isinstance(symbol, External) or not _CHANGES_IN_PLACE.fullmatch(symbol.package):
            continue
        if (own_name := name_of(symbol)) not in ("default", "_") and not may_change(own_name):
            continue
        for use in project.index.spelled(file, alias):
            holder = syntax.wrapped(use)[1]
            method = syntax.member_name(holder)
            call = syntax.call_of(holder if method else use)
            if call is not None and changes(symbol.package, name := method or own_name):
                found[call] = name
    return found


def fill(name: str, arguments: list[Value], scope: Scope, node: Node) -> None:
    """Does to the first argument what the helper may do."""
    if name.startswith(("merge", "assign", "extend", "defaults")) or name.endswith("FromExist"):
        implicit.reflect("Object.assign", arguments, scope, node)
    if name not in _COPY_ONLY_NAMED_MEMBERS:
        members.store(arguments[0], None, data(taint_of(arguments)), scope, node)
