"""Types once their syntax is gone. What a type contains is deferred, so a recursive type is a finite graph."""

import typing
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from migrator.problems import Diagnostic

JsonSchema = dict[str, Any]
Mode = typing.Literal["input", "output"]
Kind = typing.Literal["string", "number", "boolean", "null", "undefined", "bigint", "date"]


class TooComplexError(Exception):
    """A type refers to itself with nothing in between, or takes too much work."""


@dataclass(frozen=True, eq=False, slots=True)
class Anything:
    """`any` or `unknown`; with a problem, a type that could not be worked out."""

    problem: Diagnostic | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Primitive:
    kind: Kind
    keywords: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Literal:
    kind: Kind
    value: str | float | bool


@dataclass(frozen=True, eq=False, slots=True)
class Union:
    options: "tuple[Resolved, ...]"


@dataclass(frozen=True, eq=False, slots=True)
class Array:
    """An array or a tuple: the `leading` items, of which `required` must be there, then any number of `rest`."""

    rest: "Type | None"
    leading: "tuple[Type, ...]" = ()
    required: int = 0
    keywords: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Property:
    type: "Type"
    optional: bool = False
    hidden: bool = False
    """Part of the type but not of its JSON, as a getter is."""
    exposed: bool | None = None
    """What `@Expose()` or `@Exclude()` says, which holds for subclasses too."""


@dataclass(frozen=True, eq=False, slots=True)
class Shape:
    properties: Mapping[str, Property]
    index: "Type | None" = None
    """The type of all other properties. An unresolved one marks an object that is known only in part."""


@dataclass(frozen=True, eq=False, slots=True)
class Function:
    parameters: "Type"
    result: "Type"


@dataclass(frozen=True, eq=False, slots=True)
class Promised:
    value: "Type"


class Deferred:
    """A type that is worked out on first use. `notes` are keywords that accept and refuse nothing."""

    __slots__ = ("_compute", "_value", "name", "notes")

    def __init__(self, compute: "Callable[[], Type]", notes: JsonSchema | None = None, name: str | None = None) -> None:
        self._compute: Callable[[], Type] | None = compute  # None while it runs, and once it has
        self._value: Type | None = None
        self.notes = notes or {}
        self.name = name

    @property
    def value(self) -> "Type":
        if self._value is None:
            compute, self._compute = self._compute, None
            if compute is None:
                raise TooComplexError
            try:
                resolve(value := compute())
            except BaseException:
                self._compute = compute
                raise
            self._value = value
        return self._value


Resolved = Anything | Primitive | Literal | Union | Array | Shape | Function | Promised
Type = Resolved | Deferred

ANY = Anything()
NEVER = Union(())
STRING = Primitive("string")
NUMBER = Primitive("number")
INTEGER = Primitive("number", {"type": "integer"})
BOOLEAN = Primitive("boolean")
NULL = Primitive("null")
UNDEFINED = Primitive("undefined")
BIGINT = Primitive("bigint")
DATE = Primitive("date")
OBJECT = Shape({}, ANY)
FUNCTION = Function(Array(ANY), ANY)

_WIDE = {"string": STRING, "number": NUMBER, "boolean": BOOLEAN}


def resolve(type_: Type) -> Resolved:
    while isinstance(type_, Deferred):
        type_ = type_.value
    return type_


def options(type_: Type) -> tuple[Resolved, ...]:
    resolved = resolve(type_)
    return resolved.options if isinstance(resolved, Union) else (resolved,)


def union(types: Iterable[Type]) -> Resolved:
    found = tuple(dict.fromkeys(option for type_ in types for option in options(type_)))
    unknown = [option for option in found if isinstance(option, Anything)]
    if unknown:
        return next((option for option in unknown if option.problem), ANY)
    return found[0] if len(found) == 1 else Union(found)


def each(type_: Type, change: Callable[[Resolved], Type]) -> Type:
    """The type with a change made to each of its options, and with its notes kept."""
    return Deferred(lambda: noted(union(map(change, options(type_))), notes_of(type_)))


def also(type_: Type, *others: Type) -> Type:
    return each(type_, lambda option: union([option, *others]))


def without(type_: Type, *removed: Type) -> Type:
    return each(type_, lambda option: NEVER if option in removed else option)


def literal(value: str | float | bool) -> Literal:
    if isinstance(value, str | bool):
        return Literal("string" if isinstance(value, str) else "boolean", value)
    return Literal("number", int(value) if value == int(value) else value)


def widened(type_: Type) -> Type:
    return each(type_, lambda option: _WIDE[option.kind] if isinstance(option, Literal) else option)


def noted(type_: Type, notes: JsonSchema) -> Type:
    return Deferred(lambda: type_, notes) if notes else type_


def notes_of(type_: Type) -> JsonSchema:
    """The notes along a chain of names. The nearest wins, so a field's comment replaces that of its type."""
    notes: JsonSchema = {}
    while isinstance(type_, Deferred):
        notes = type_.notes | notes
        type_ = type_.value
    return notes


def spelled(value: str | float | bool) -> str:
    """A literal as JavaScript writes it in a key or a template."""
    return str(value).lower() if isinstance(value, bool) else str(value)
