"""The contexts of one function, and how much of its arguments the next one needs to know.

Widening is always safe: it rules out fewer branches, and a statement or a verb that is not known is `unknown`.
A text or a number is kept the first time that it stands in a place, and from then on only if the function used it.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable

from migrator.analysis import command_text, expressions, strings
from migrator.analysis.graph import Frame
from migrator.analysis.values import (
    CACHED,
    CALLER,
    DATA,
    INPUT,
    LIVE,
    PLAIN,
    REPLY,
    STORED,
    Callback,
    Const,
    Data,
    Func,
    Instance,
    Items,
    Json,
    Lib,
    Marked,
    Obj,
    Template,
    Union,
    Unknown,
    Value,
    data,
    join,
    use,
)

Place = tuple[int | str, ...]  # a parameter's index, then the names of members

# How many contexts of one function may be spent on each kind of detail.
_WITH_WORDS = 48
_WITH_FEW_WORDS = 8  # for a function with no effects, or a wrapper
_WITH_SHAPES = 2
MAX_ALTERNATIVES = 400  # in one argument, counting only what can be called or holds such a thing
_PLAIN_DEPTH = 2
_LIVE_DEPTH = 5
_MARKS_A_DELETE = re.compile(r"[dD]eleted|[aA]rchived|[rR]emoved|[cC]ancell?ed")
_LONGEST_WORD = 40


class Contexts:
    __slots__ = ("frames", "has_effects", "is_known", "needs_sources", "uses")

    def __init__(self) -> None:
        self.frames: dict[Hashable, Frame] = {}
        self.is_known = False
        self.has_effects = False
        self.needs_sources = False
        self.uses: dict[Hashable, bool] = {}  # for each place where it has had a word, whether it used that

    def learn(self, frame: Frame) -> None:
        self.is_known = True
        self.has_effects |= not frame.effect_free
        self.needs_sources |= frame.source_reach > 0


class Widening:
    """Makes the arguments of one call as general as its function allows."""

    def __init__(
        self,
        contexts: Contexts,
        *,
        is_near: bool,
        keeps_text: bool,
        keeps_names: bool = False,
        hides_closures: bool = False,
    ) -> None:
        """A call `is_near` the handler if it is the handler's own, or the one that it makes of its use case."""
        count = len(contexts.frames)
        budget = _WITH_WORDS if is_near or (contexts.has_effects and not hides_closures) else _WITH_FEW_WORDS
        self._contexts = contexts
        self._is_near = is_near
        self._keeps_text = keeps_text
        self._keeps_names = keeps_names  # of the command, or its first word, which a router far down may switch on
        self._keeps_words = count < budget
        self._keeps_shapes = is_near or count < _WITH_SHAPES
        self._keeps_sources = contexts.needs_sources or not contexts.is_known
        self.handed: list[tuple[Func, Callback]] | None = [] if hides_closures else None
        self._kept: list[tuple[Const | Template, Place]] = []

    @classmethod
    def utmost(cls, contexts: Contexts) -> Widening:
        widening = cls(contexts, is_near=False, keeps_text=False)
        widening._keeps_words = widening._keeps_shapes = widening._keeps_sources = False
        return widening

    def of(self, arguments: list[Value]) -> list[Value]:
        return [self._widened(value, (index,)) for index, value in enumerate(arguments)]

    def settle(self, *, was_read: bool) -> None:
        """What the function used of a word, the function that had it first has used too."""
        for word, place in self._kept:
            if was_read:
                self._contexts.uses.setdefault(place, False)
            if self._contexts.uses.get(place):
                use(word)

    def _widened(self, value: Value, place: Place) -> Value:
        if type(value) is Data:
            return self._plain(value.taint)
        if type(value) is Const or type(value) is Template:
            return self._word(value, place)
        if type(value) is Obj:
            return value if value.reads is not None else self._object(value, place)
        if type(value) is Union:
            return self._union(value, place)
        if type(value) is Items:
            return self._list(value, place)
        if type(value) is Func and value.name is None and self.handed is not None:
            callback = Callback()
            self.handed.append((value, callback))
            return callback
        if type(value) is Marked:
            return value if self._is_near or self._keeps_sources else self._plain(value.taint)
        if type(value) is command_text.CommandText:
            is_name = value.offset < 0 or value.is_command or (value.offset == 0 and value.shape == "word")
            return value if self._keeps_text or (is_name and self._keeps_names) else self._plain(value.taint)
        if type(value) is Lib:
            path = _without_loops(value.path) if len(self._contexts.frames) > 1 else value.path
            taint = LIVE | self._source_of(value.taint)
            return Lib(value.package, path, value.subject, taint, value.held, value.pending, value.origin)
        if type(value) is expressions.Spread:
            return expressions.Spread(self._widened(value.element, place), value.taint)
        return self._plain(value.taint) if type(value) is Json and not self._is_near else value

    def _source_of(self, taint: int) -> int:
        return taint & (STORED | REPLY) if not self._is_near or taint & STORED else taint

    def _plain(self, taint: int) -> Data:
        if self._is_near and not taint & STORED:
            return data(taint)
        if self._keeps_sources:
            return data(taint & (STORED | CACHED | INPUT) or taint & PLAIN or taint & REPLY or taint & CALLER)
        return data(PLAIN) if taint & (STORED | CACHED | INPUT | PLAIN) else DATA

    def _word(self, word: Const | Template, place: Place) -> Value:
        if type(word) is Const and type(word.value) is not str and type(word.value) is not float:
            return word if word.value is not None or self._keeps_shapes else DATA
        contexts = self._contexts
        text = word.text if isinstance(word, Template) else word.value
        if contexts.has_effects and isinstance(text, str) and _is_prose(text) and not strings.is_statement(word):
            return self._plain(word.taint)
        if not self._keeps_words or (contexts.uses.get(place) is False and not self._is_near):
            return self._plain(word.taint)
        self._kept.append((word, place))
        given = ((contexts.uses, place),)
        if isinstance(word, Const):
            return Const(word.value, word.origin, 0, given)
        return Template(word.text, word.guess, self._plain(word.taint).taint, word.origin, given, word.start)

    def _object(self, value: Obj, place: Place) -> Value:
        is_deep = len(place) > _PLAIN_DEPTH
        if (is_deep and not value.taint & LIVE) or (value.taint & STORED and len(place) > 1 and not value.taint & LIVE):
            return self._plain(value.taint)
        if len(place) > _LIVE_DEPTH or not (value.fields or value.rest):
            return value
        fields = {name: self._widened(field, (*place, name)) for name, field in value.fields.items()}
        rest = value.rest and self._widened(value.rest, (*place, ""))
        if is_deep or not self._keeps_shapes or (len(place) > 1 and not self._is_near):
            is_sourced = self._keeps_sources
            told = {
                name: field
                for name, field in fields.items()
                if type(field) is not Data or (is_sourced and not is_deep) or _MARKS_A_DELETE.search(name)
            }
            if not told and (rest is None or type(rest) is Data):
                return self._plain(value.taint)
            fields, rest = told, join([rest, self._plain(value.taint)]) if rest else self._plain(value.taint)
        return Obj(fields, rest, is_map=value.is_map, dispatches=value.dispatches)

    def _list(self, value: Items, place: Place) -> Value:
        if not value.items and len(place) == 1 and value.exact:
            return value  # the function may be meant to fill it
        if not value.taint & LIVE and (len(place) > _PLAIN_DEPTH or value.taint & STORED or not value.exact):
            return self._plain(value.taint)
        if len(place) > _LIVE_DEPTH:
            return value
        items = [self._widened(item, (*place, "")) for item in value.items]
        if all(type(item) is Data for item in items):
            return self._plain(value.taint)
        return Items(items if value.exact else [join(items)], value.exact)

    def _union(self, value: Union, place: Place) -> Value:
        has_data = Data in map(type, value.options)
        if not value.taint & LIVE and has_data and not (self._keeps_text and value.taint & INPUT):
            return self._plain(value.taint)
        distinct: dict[Hashable, Value] = {}
        for option in value.options:
            if option.taint & LIVE or not has_data or type(option) is Data:
                widened = self._widened(option, place if type(option) not in (Obj, Items) else (*place, ""))
                distinct.setdefault(widened.key(_LIVE_DEPTH), widened)
        return join(list(distinct.values()), self._plain(value.taint).taint)


def _is_prose(text: str) -> bool:
    return len(text) > _LONGEST_WORD and " " in text


def _without_loops(path: str) -> str:
    """`node.children.find.children` leads where `node.children` does, and a recursive walk would never end."""
    kept: list[str] = []
    for name in path.split("."):
        kept = kept[: kept.index(name) + 1] if name in kept else [*kept, name]
    return ".".join(kept)


def without_libraries(value: Value, depth: int = _PLAIN_DEPTH) -> Value:
    """For a parameter whose type is plain data, such as a job's payload, which is known as a path into its queue."""
    if not value.taint & LIVE:
        return value
    if type(value) is Lib:
        is_content = value.taint != LIVE or "data" in value.path.split(".")  # and no client
        return data(value.taint) if is_content and value.held is None and value.origin is None else value
    if type(value) is Union:
        return join([without_libraries(each, depth) for each in value.options])
    if depth and type(value) is Items:
        return Items([without_libraries(each, depth - 1) for each in value.items], value.exact)
    if depth and type(value) is Obj and value.reads is None:
        fields = {name: without_libraries(each, depth - 1) for name, each in value.fields.items()}
        return Obj(fields, value.rest and without_libraries(value.rest, 0), is_map=value.is_map)
    return value


def bounded(value: Value) -> Value:
    """Of a value with too many forms to follow, only the functions stay known. Calling any other part is unknown."""
    if not value.taint & LIVE or type(value) in (Func, Instance):
        return value
    level, count = [value], 0
    for _ in range(2 * _LIVE_DEPTH):
        count += sum([len(each.options) for each in level if type(each) is Union])
        level = [part for each in level for part in _live_parts(each)]
        if not level:
            break
        if count > MAX_ALTERNATIVES:
            unknown = Unknown("a value that has too many forms to follow", value.taint)
            return join([unknown, data(value.taint), *_functions_anywhere_in(value)])
    return value


def _live_parts(value: Value) -> list[Value]:
    parts: Iterable[Value | None] = ()
    if type(value) is Union:
        parts = value.options
    elif type(value) is Items:
        parts = value.items
    elif type(value) is Obj and not value.is_payload:
        parts = (*value.fields.values(), value.rest)
    elif type(value) is Lib:
        parts = (value.held,)
    elif type(value) is expressions.Spread:
        parts = (value.element,)
    return [each for each in parts if each is not None and each.taint & LIVE]


def _functions_anywhere_in(value: Value) -> list[Value]:
    found, pending = {value: None}, [value]
    while pending:
        fresh = dict.fromkeys(each for each in _live_parts(pending.pop()) if each not in found)
        found |= fresh
        pending += fresh
    return [each for each in found if isinstance(each, Func | Callback)]
