"""Where an object stands in the result of a built-in function, or of a package's helper, that is given it."""

from __future__ import annotations

import re
from collections.abc import Callable

from tree_sitter import Node

from migrator.analysis import builtins
from migrator.analysis.positions import ENTRY_VALUE, Position
from migrator.typescript import syntax

Found = list[Position | None]

_PICKS = ("find", "get", "sample", "first", "last", "head", "nth", "min", "max")
_GROUPS = ("groupBy", "chunk", "partition", "zip", "toPairs", "entries")
_COPIES_DEEPLY = re.compile(r"clone-?deep|deep-?(?:c|merge)|klona|rfdc|fast-copy", re.IGNORECASE)
_MAKES_NEW_OBJECTS = ("map", "merge", "defaultsDeep", "keys", "parse", "safeParse", "plainTo", "instanceTo")
_ONLY_OF_COLLECTIONS = (builtins.PICKS_FROM_A_COLLECTION | builtins.COPIES_A_COLLECTION) - builtins.METHODS
_GIVES_ITS_OBJECT = ("set", "add", "sort", "reverse", "catch", "finally", "value")


def _in_new(at: Position | None, *names: str | None) -> Position | None:
    return at and Position(at.path, (*names, *at.wraps))


def _flattened(at: Position) -> Found:
    """Of a list of lists or of pairs. A Map, or a list that is flat already, is only copied."""
    return [at.copied(), at.inside(None) if len(at.wraps) > 1 else None]


OF_THE_LANGUAGE: dict[str, Callable[[Position], Found]] = {
    name: rule
    for names, rule in (
        ("Object.freeze Object.seal Promise.resolve Promise.all Proxy", lambda at: [at]),
        ("Object.values Object.assign Array.from Set", lambda at: [at.copied()]),
        ("Object.fromEntries Map", _flattened),
        ("Object.entries", lambda at: [_in_new(at.inside(None), None, ENTRY_VALUE)]),
        ("Object.groupBy Map.groupBy", lambda at: [_in_new(at.inside(None), None, None)]),
        ("Promise.race Promise.any", lambda at: [at.inside(None)]),
        ("Promise.allSettled", lambda at: [_in_new(at.inside(None), None, "value")]),
    )
    for name in names.split()
}


def taken_apart_by(array: Node, element: Node) -> Node | None:
    """The `b` that is given `y` in `const [a, b] = await Promise.all([x, y])`."""
    holder = syntax.wrapped(array)[1]
    if (
        holder.type == "arguments"
        and holder.parent
        and syntax.dotted_name(syntax.callee(holder.parent)) == "Promise.all"
    ):
        holder = syntax.wrapped(holder.parent)[1]
    pattern = holder.child_by_field_name("name") if holder.type == "variable_declarator" else None
    targets, values = (
        syntax.parts(pattern if pattern and pattern.type == "array_pattern" else None),
        syntax.parts(array),
    )
    is_plain = all(each.type not in ("spread_element", "rest_pattern") for each in (*targets, *values))
    is_plain = is_plain and not syntax.has_a_hole(array) and not syntax.has_a_hole(pattern or array)
    return targets[values.index(element)] if is_plain and len(targets) == len(values) else None


def by_its_method(method: str | None, count: int, at: Position) -> Found:
    """`count` is that of the arguments."""
    element = at.inside(None)
    if key := at.key():
        return [key.wrapped() if method == "keys" else at.copied() if method == "entries" else None]
    if method in _ONLY_OF_COLLECTIONS:
        return [element if method in builtins.PICKS_FROM_A_COLLECTION and not count else at.copied()]
    if method in builtins.PICKING_METHODS or (method == "reduce" and count == 1):
        return [element]
    if method == "next":
        return [_in_new(element, "value")]
    if method == "flat":
        return _flattened(at)
    if method in builtins.COPYING_METHODS or (method in ("sort", "reverse") and at.wraps):
        return [at.copied()]
    if method == "entries":
        return [_in_new(element, None, None)]
    if method in _GIVES_ITS_OBJECT:
        return [at]
    if method and at.wraps and method not in builtins.METHODS:  # of a helper's wrapper: a chain, a result, a stream
        return [element if method.startswith(_PICKS) else at]
    return []


def by_a_helper(package: str, name: str, index: int, at: Position) -> Found:
    """Unless it is known to make new objects, its result may hold its argument, or the elements of that."""
    if name.startswith(("merge", "defaults")) and not index and at.wraps:
        return [at]
    if name in ("fromPairs", "flatten"):
        return _flattened(at)
    if name.startswith(_MAKES_NEW_OBJECTS) or _COPIES_DEEPLY.search(f"{package} {name}"):
        return []
    if name in _GROUPS:
        return [_in_new(at.copied(), None)]
    return [at.copied(), at.inside(None) if name.startswith(_PICKS) else at.wrapped()]
