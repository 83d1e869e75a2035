"""What an expression may stand for."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING

from tree_sitter import Node

from migrator.typescript.source import SourceFile
from migrator.typescript.symbols import Declaration

if TYPE_CHECKING:
    from migrator.analysis.classes import ClassInfo
    from migrator.analysis.graph import Frame, Scope, Sink

# A value's taint says what went into it.
INPUT = 1 << 0  # what the user typed or picked
CALLER = 1 << 1  # who they are
STORED = 1 << 2  # a store, a service or a model
CACHED = 1 << 3
CLOCK = 1 << 4
AMBIENT = 1 << 5  # settings, and state that outlives a call
CHECK = 1 << 6  # a verdict on the caller
RULE = 1 << 7  # a verdict on the input that no type expresses, such as a pattern or a bound
CHOICE = 1 << 8  # whether the input is one of some constants
REPLY = 1 << 9  # the bot's own answer to the caller, or the place where it went
LIVE = 1 << 10  # it is, or holds, something that can be called
PLAIN = 1 << 11  # stands for STORED, CACHED or INPUT, where it does not matter which
MAX_OPTIONS = 12
MAX_LISTS = 2
HOLE = "\x00"

PassedAt = tuple[tuple[dict[Hashable, bool], Hashable], ...]
"""The parameters that a word came in by: for each, where to note that it was used, and its place."""


class Value:
    __slots__ = ()

    if TYPE_CHECKING:

        @property
        def taint(self) -> int: ...

    def key(self, depth: int) -> Hashable:
        """Equal for values that a function cannot tell apart."""
        return self


@dataclass(slots=True, eq=False)
class Data(Value):
    """Plain data of which only the sources are known."""

    taint: int


@cache
def data(taint: int) -> Data:
    return Data(taint) if not taint & LIVE else data(taint & ~LIVE)


@dataclass(frozen=True, slots=True)
class Origin:
    name: str
    file: str
    line: int


@dataclass(slots=True, eq=False)
class Const(Value):
    value: str | float | bool | None
    origin: Origin | None = None
    taint: int = 0
    passed_at: PassedAt = ()

    def key(self, depth: int) -> Hashable:
        return self if self.value is None or type(self.value) is bool else self.value


DATA = data(0)
TRUE, FALSE, NULL, UNDEFINED = Const(True), Const(False), Const(None), Const(None)


@dataclass(slots=True, eq=False)
class Template(Value):
    """A string that is known in part. In `text`, the name of each unknown part stands between two HOLEs."""

    text: str
    guess: str  # the same, with defaults filled in where the code has them
    taint: int
    origin: Origin | None = None
    passed_at: PassedAt = ()
    start: str = ""  # what it surely begins with

    def key(self, depth: int) -> Hashable:
        return self.text, self.taint, self.start


@dataclass(slots=True, eq=False)
class Marked(Value):
    """Data that keeps its meaning for as long as it is only handed on."""

    meaning: str  # user, team, channel, user_name, response_url, now, option, or modal
    taint: int
    name: str = ""


USER, TEAM, CHANNEL = (Marked(meaning, CALLER) for meaning in ("user", "team", "channel"))
USER_NAME, RESPONSE_URL, NOW = Marked("user_name", CALLER), Marked("response_url", AMBIENT), Marked("now", CLOCK)


@dataclass(slots=True, eq=False)
class Regex(Value):
    source: str
    taint: int = 0
    is_guess: bool = False  # it was made of a text that is known only in part, or by its default

    def key(self, depth: int) -> Hashable:
        return Regex, self.source, self.is_guess


@dataclass(slots=True, eq=False)
class Token(Value):
    """A Symbol."""

    name: str
    taint: int = 0


@dataclass(slots=True, eq=False)
class Json(Value):
    """A value as JSON text, such as a modal's private metadata."""

    value: Value
    taint: int

    def key(self, depth: int) -> Hashable:
        return Json, self.value.key(depth)


@dataclass(slots=True, eq=False)
class Obj(Value):
    """An object or a Map. `rest` stands for the members that are not listed; without it there are none."""

    fields: dict[str, Value]
    rest: Value | None = None
    taint: int = 0
    is_map: bool = False
    reads: set[str] | None = None  # for a platform's payload: the members that the code has asked for
    dispatches: bool = False  # one of its members was picked by a computed key
    is_optional: bool = False  # a part of a payload that the platform may leave out

    def __post_init__(self) -> None:
        self.taint |= taint_of(self.fields.values()) | (self.rest.taint if self.rest else 0)

    @property
    def is_payload(self) -> bool:
        return self.reads is not None

    def key(self, depth: int) -> Hashable:
        if self.is_payload or (not depth and self.taint & LIVE):
            return self
        if not depth:
            return data(self.taint)
        rest = self.rest.key(depth - 1) if self.rest else None
        return rest, self.is_map, *[(name, value.key(depth - 1)) for name, value in self.fields.items()]


@dataclass(slots=True, eq=False)
class Items(Value):
    """An array or a Set. Unless `exact`, it has any number of values like these, in any order."""

    items: list[Value]
    exact: bool = True
    taint: int = 0

    def __post_init__(self) -> None:
        self.taint |= taint_of(self.items)

    def key(self, depth: int) -> Hashable:
        if not depth:
            return self if self.taint & LIVE else data(self.taint)
        return self.exact, *[item.key(depth - 1) for item in self.items]


@dataclass(slots=True, eq=False)
class Func(Value):
    node: Node
    scope: Scope
    name: str | None = None  # "Class.method" or "function"; a closure has none
    this: Value | None = None
    owner: ClassInfo | None = None
    bound: tuple[Value, ...] = ()
    frames: list[Frame] = field(default_factory=list)  # those that its calls left
    taint: int = LIVE
    accessor: str | None = None  # "get" or "set"

    def note(self, frame: Frame) -> None:
        if frame not in self.frames:
            self.frames.append(frame)


@dataclass(slots=True, eq=False)
class Callback(Value):
    """Stands for whichever closure a wrapper is given, and notes what the wrapper calls it with."""

    calls: dict[Hashable, list[Value]] = field(default_factory=dict)
    is_given: bool = False  # until then, one is as good as another
    is_late: bool = False  # a promise's `resolve`, once the promise has been given its value
    taint: int = LIVE

    def key(self, depth: int) -> Hashable:
        return self if self.is_given else Callback


@dataclass(slots=True, eq=False)
class Class(Value):
    info: ClassInfo
    fields: dict[str, Value] = field(default_factory=dict)
    taint: int = LIVE


@dataclass(slots=True, eq=False)
class Instance(Value):
    info: ClassInfo
    arguments: list[Value] | None = None  # None: a container makes it, or it is only known by its type
    is_record: bool = False  # a row or a DTO, or a list of them
    fields: dict[str, Value] = field(default_factory=dict)
    taint: int = LIVE
    is_lasting: bool = False  # it outlives a call

    @property
    def is_provider(self) -> bool:
        return self.arguments is None and not self.is_record


@dataclass(slots=True, eq=False)
class Lib(Value):
    """Something from a package, known by the path that leads to it."""

    package: str
    path: str
    subject: str | ClassInfo | None = None  # its entity, table or queue
    taint: int = LIVE
    held: Value | None = None  # what it was made around: a box's content, a wrapped function, a statement's text
    pending: Sink | None = None  # the effect that it was made for, as a prepared statement is
    origin: Hashable = None  # which object it came from, where that matters: a Subject, a configured client

    def key(self, depth: int) -> Hashable:
        if self.held is None and self.pending is None:
            return self.package, self.path, self.subject, self.taint, self.origin
        held, pending = self.held and self.held.key(max(depth - 1, 0)), self.pending and self.pending.kind
        return self.package, self.path, self.subject, self.taint, self.origin, held, pending

    @property
    def method(self) -> str:
        return self.path.rpartition(".")[2]


@dataclass(slots=True, eq=False)
class Applied(Value):
    """A package's decorator, with the arguments that it was given."""

    package: str
    name: str
    arguments: list[Value]
    taint: int = LIVE


@dataclass(slots=True, eq=False)
class Shape(Value):
    """A value that is only known by its interface. What a caller handed over counts `as_data`."""

    file: SourceFile
    node: Node
    as_data: bool
    taint: int = LIVE

    def key(self, depth: int) -> Hashable:
        return Shape, self.node.id, self.as_data, self.taint


@dataclass(slots=True, eq=False)
class Exports(Value):
    file: SourceFile
    namespace: Declaration | None = None
    taint: int = LIVE


@dataclass(slots=True, eq=False)
class Unknown(Value):
    """Code that cannot be found. Calling it may do anything."""

    what: str
    taint: int = LIVE
    is_absent: bool = False  # a member that nothing in the project sets, so code may well test for it
    member: str | None = None  # the last one that was taken from it, as from an enum in generated code

    def key(self, depth: int) -> Hashable:
        return Unknown, self.what, self.member


@dataclass(slots=True, eq=False)
class Proxy(Value):
    target: Value
    handler: Value
    taint: int = LIVE


@dataclass(slots=True, eq=False)
class Union(Value):
    options: tuple[Value, ...]
    taint: int

    def key(self, depth: int) -> Hashable:
        return self.taint, frozenset([option.key(depth - 1 if depth else 0) for option in self.options])


def taint_of(values: Iterable[Value]) -> int:
    taint = 0
    for value in values:
        taint |= value.taint
    return taint


def options(value: Value) -> tuple[Value, ...]:
    return value.options if type(value) is Union else (value,)


def is_nullish(value: Value) -> bool:
    return value is UNDEFINED or value is NULL


def is_absent(value: Value) -> bool:
    return type(value) is Unknown and value.is_absent


def join(values: list[Value], taint: int = 0) -> Value:
    """Any one of the values. `taint` is that of whatever picks among them."""
    if len(values) == 1:
        return values[0]
    distinct: dict[Hashable, Value] = {}
    has_data, lists = False, 0
    for value in values:
        taint |= value.taint
        for option in value.options if type(value) is Union else (value,):
            kind = type(option)
            if kind is Data:
                has_data = True
            elif kind is Obj:
                distinct[option] = option
            elif kind is Items:
                lists += option not in distinct
                distinct[option] = option
            else:
                distinct.setdefault(option.key(0), option)
    if not distinct:
        return data(taint)
    kept = [*distinct.values()]
    if lists > MAX_LISTS:
        merged = _merged([each for each in kept if type(each) is Items])
        kept = [*[each for each in kept if type(each) is not Items], merged]
    if len(kept) > MAX_OPTIONS:
        kept, has_data = [option for option in kept if option.taint & LIVE], True
    if has_data:
        kept.append(data(taint))
    return kept[0] if len(kept) == 1 else Union(tuple(kept), taint)


def _merged(lists: list[Items]) -> Items:
    items = {item.key(1): item for each in lists for item in each.items if item.taint & LIVE}
    return Items([*items.values(), data(taint_of(lists))], exact=False)


def loosen(value: Value, taint: int = 0) -> Value:
    """The value, or any other: for what may have been changed where we did not look."""
    return join([value, data(taint)])


def tainted(value: Value, taint: int) -> Value:
    if type(value) is Data:
        return data(value.taint | taint)
    if taint & ~value.taint and isinstance(value, Union | Lib | Shape):
        return replace(value, taint=value.taint | taint)
    return value


def string_of(value: Value) -> str | None:
    return value.value if type(value) is Const and type(value.value) is str else None


def texts_of(value: Value) -> list[str]:
    """Every string that the value may be, with HOLEs where it is not known."""
    found = [option.text if isinstance(option, Template) else string_of(option) for option in options(value)]
    known = [text for option, text in zip(options(value), found, strict=True) if not is_nullish(option)]
    return [HOLE * 2 if text is None else text for text in known]


def guess(value: Value) -> str | None:
    """The string that the value is when no setting overrides it."""
    if type(value) is Const:
        return f"{value.value:.15g}" if type(value.value) is float else string_of(value)
    if type(value) is Template:
        return value.guess
    if type(value) is Union:
        known = [text for option in value.options if (text := guess(option)) is not None]
        return "" if "" in known else known[-1] if known else None
    return None


def listed(value: Value | None) -> list[Value]:
    """The elements of an array that a decorator or a module declares, or the lone value in its place."""
    found, pending = [], [value] if value else []
    opened: set[Value] = set()  # a list may hold itself
    while pending:
        each = pending.pop()
        if isinstance(each, Union):
            pending += reversed(each.options)
        elif isinstance(each, Items):
            pending += reversed(each.items) if each not in opened else ()
            opened.add(each)
        elif not is_nullish(each):
            found.append(each)
    return found


def fields_of(value: Value | None) -> dict[str, Value]:
    return value.fields if isinstance(value, Obj) else {}


def with_taint(value: Value, taint: int, depth: int = 2) -> Value:
    """A result, for a call whose arguments had more in them than its context had."""
    if not taint & ~value.taint or type(value) is Const:
        return value
    if type(value) is Data:
        return data(value.taint | taint)
    if type(value) is Template:
        return Template(value.text, value.guess, value.taint | taint, value.origin, value.passed_at, value.start)
    if not depth and not value.taint & LIVE and type(value) in (Obj, Items, Json):
        return data(value.taint | taint)
    if type(value) is Obj and value.reads is None and depth:
        fields = {name: with_taint(field, taint, depth - 1) for name, field in value.fields.items()}
        return Obj(fields, value.rest and with_taint(value.rest, taint, 0), taint, value.is_map)
    if type(value) is Items and depth:
        return Items([with_taint(item, taint, depth - 1) for item in value.items], value.exact, taint)
    if type(value) is Union:
        return join([with_taint(option, taint, depth) for option in value.options], taint)
    return tainted(value, taint)


def use(value: Value, depth: int = 2) -> None:
    """Notes that what a function does depends on a word, if that came in by one of its parameters."""
    if type(value) is Const or type(value) is Template:
        for uses, place in value.passed_at:
            uses[place] = True
    elif type(value) is Union:
        for option in value.options:
            use(option, depth)
    elif depth and type(value) is Obj and value.reads is None:
        for each in value.fields.values():
            use(each, depth - 1)
    elif depth and type(value) is Items:
        for each in value.items:
            use(each, depth - 1)
