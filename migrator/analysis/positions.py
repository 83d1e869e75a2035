"""Where an object that is being followed stands in an expression."""

from __future__ import annotations

from typing import NamedTuple

from migrator.analysis import command_text
from migrator.analysis.values import Items, Obj, Union, Value, options

Path = tuple[str | None, ...]
"""The members that lead from one object to another. None is any member, or an element."""

Parts = frozenset[Path] | None
"""The paths in an object whose changes matter, with all that lead to them. None is every path."""

DEEPEST = 4
RESULT = "()"
"""A function holds what it returns, as if in a member of this name."""
ENTRY_KEY, ENTRY_VALUE = "0", "1"
"""The two of a `[key, value]` pair."""
KEYS = "<keys>"
"""A Map holds its keys as if in a member of this name, which no look-up gives."""
_MOST_PARTS = 24


class Position(NamedTuple):
    """What an expression is: the part at `path` of the object, inside the new containers at `wraps`."""

    path: Path = ()
    wraps: Path = ()

    def inside(self, name: str | None) -> Position | None:
        if not self.wraps:
            return Position((*self.path, name)[:DEEPEST])  # what lies deeper counts as that part
        fits = name == KEYS if self.wraps[0] == KEYS else name is None or self.wraps[0] in (None, name)
        return Position(self.path, self.wraps[1:]) if fits else None

    def wrapped(self, name: str | None = None) -> Position:
        return Position(self.path, (name, *self.wraps))

    def key(self) -> Position | None:
        """What is known of a key, if this is a Map."""
        return self.inside(KEYS) if self.wraps[:1] == (KEYS,) else None

    def copied(self) -> Position | None:
        if key := self.key():
            return key.wrapped(ENTRY_KEY).wrapped()
        element = self.inside(None)
        return element and element.wrapped(self.wraps[0] if self.wraps[:1] not in ((), (ENTRY_VALUE,)) else None)

    def through(self, inner: Position) -> Position | None:
        """`inner` is a position of what stands at this one, as a function has it of its argument."""
        part = descended(self, inner.path)
        return part and Position(part.path, inner.wraps + part.wraps)


def descended(at: Position | None, path: Path) -> Position | None:
    for name in path:
        at = at and at.inside(name)
    return at


def containers_in(value: Value) -> Parts:
    """A change to any other part changes nothing that is known of the value."""
    found: list[tuple[Path, Value]] = [((), value)]
    for path, part in found:
        if len(path) == DEEPEST or len(found) > _MOST_PARTS:
            return None
        for each in options(part):
            inside: list[tuple[str | None, Value | None]] = []
            if type(each) is Items:
                inside = [(None, item) for item in each.items]
            elif type(each) is Obj:
                inside = [*each.fields.items(), (None, each.rest)]
            found += [((*path, name), one) for name, one in inside if one and _may_hold_a_container(one)]
    return frozenset([path for path, _ in found])


def _may_hold_a_container(value: Value) -> bool:
    if type(value) is Union:
        return any(map(_may_hold_a_container, value.options))
    return type(value) in (Obj, Items) or command_text.are_words(value)


def is_among(parts: Parts, path: Path) -> bool:
    return parts is None or path in parts or any(len(each) == len(path) and _leads(path, each) for each in parts)


def _leads(start: Path, path: Path) -> bool:
    return len(start) <= len(path) and all(
        one == other or one is None or other is None for one, other in zip(start, path, strict=False)
    )


def seen_from(at: Position, parts: Parts) -> Parts:
    """The same parts, as paths in what stands at the position."""
    if parts is None or at == Position():
        return parts
    inner = [at.wraps + each[len(at.path) :] for each in parts if _leads(at.path, each)]
    inner += [at.wraps[:length] for length in range(len(at.wraps))]
    return frozenset(inner) if max(map(len, inner), default=0) < DEEPEST else None
