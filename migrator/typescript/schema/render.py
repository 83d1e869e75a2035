"""Writes a type out as JSON Schema, level by level, so that a limit cuts the deepest parts."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote

from migrator.problems import Diagnostic
from migrator.text import without_secrets
from migrator.typescript.schema.model import (
    ANY,
    NULL,
    STRING,
    UNDEFINED,
    Anything,
    Array,
    Deferred,
    Function,
    JsonSchema,
    Literal,
    Mode,
    Promised,
    Property,
    Resolved,
    Shape,
    TooComplexError,
    Type,
    also,
    notes_of,
    options,
    resolve,
    union,
    without,
)
from migrator.typescript.schema.scalars import scalar_schemas

UNROLLED_LEVELS = 3
MAX_DEPTH = 24
MAX_PARTS = 500


class _Slot(NamedTuple):
    """A schema that already has its place in the whole, and is still to be filled in."""

    schema: JsonSchema
    type: Type
    above: tuple[Resolved, ...]


class Renderer:
    def __init__(
        self, mode: Mode, report: Callable[[Diagnostic], None], *, loose_nulls: bool, references: bool
    ) -> None:
        self._mode = mode
        self._report = report
        self._loose_nulls = loose_nulls
        self._references = references
        self._pending: deque[_Slot] = deque()
        self._definitions: dict[Resolved, tuple[str, JsonSchema]] = {}
        self.gave_up = False
        self.was_cut = False

    def render(self, type_: Type) -> JsonSchema:
        root = self._slot(type_, ())
        parts_left = MAX_PARTS * (40 if self._references else 1)
        while self._pending:
            slot = self._pending.popleft()
            parts_left -= 1
            try:
                slot.schema.update(self._schema(slot, is_last=parts_left < 0 or len(slot.above) >= MAX_DEPTH))
            except (TooComplexError, RecursionError):
                self.gave_up = True
        return root | ({"$defs": dict(self._definitions.values())} if self._definitions else {})

    def _slot(self, type_: Type, above: tuple[Resolved, ...]) -> JsonSchema:
        self._pending.append(_Slot({}, type_, above))
        return self._pending[-1].schema

    def _schema(self, slot: _Slot, *, is_last: bool) -> JsonSchema:
        found = [option for option in options(slot.type) if not _is_impossible(option)]
        if self._mode == "input" and len(found) > 1 and UNDEFINED in found:
            found.remove(UNDEFINED)  # code that allows undefined may not expect null
        notes = notes_of(slot.type)
        whole = union(map(_encoded, found))
        if isinstance(whole, Anything):
            if whole.problem:
                self._report(whole.problem)
            return notes
        containers = [option for option in options(whole) if isinstance(option, Shape | Array)]
        choices = [self._container(option, slot, is_last) for option in containers]
        choices += scalar_schemas(options(whole), self._mode)
        if not choices:
            return {"not": {}} | notes
        return (choices[0] if len(choices) == 1 else {"anyOf": choices}) | notes

    def _container(self, option: Shape | Array, slot: _Slot, is_last: bool) -> JsonSchema:
        # An array between two levels of a recursive object is not where the recursion should be cut.
        holds_objects = isinstance(option, Array) and any(isinstance(one, Shape) for one in slot.above[-1:])
        repeats = 0 if holds_objects else slot.above.count(option)
        if self._references and slot.above and (repeats or option in self._definitions):
            return self._reference(option, slot.type)
        if is_last or repeats >= UNROLLED_LEVELS:
            self.was_cut |= is_last
            return {"type": "object" if isinstance(option, Shape) else "array"}
        above = (*slot.above, option)
        return self._object(option, above) if isinstance(option, Shape) else self._array(option, above)

    def _reference(self, option: Resolved, written: Type) -> JsonSchema:
        if option not in self._definitions:
            while isinstance(written, Deferred) and written.name is None:
                written = written.value
            name = (isinstance(written, Deferred) and written.name) or "Recursive"
            if name in dict(self._definitions.values()):
                name = f"{name}-{len(self._definitions) + 1}"
            self._definitions[option] = (name, self._slot(option, ()))
        return {"$ref": f"#/$defs/{quote(self._definitions[option][0])}"}

    def _object(self, shape: Shape, above: tuple[Resolved, ...]) -> JsonSchema:
        properties, required = {}, []
        for name, member in shape.properties.items():
            if (found := self._present(member)) is not None:
                properties[name] = self._slot(found.type, above)
                required += [] if found.optional else [name]
        schema: JsonSchema = {"type": "object"}
        if properties or shape.index is None:
            schema["properties"] = properties
        if required:
            schema["required"] = required
        others = self._present(Property(shape.index)) if shape.index else None
        if others is None:
            schema["additionalProperties"] = False
        elif resolve(others.type) is not ANY:
            schema["additionalProperties"] = self._slot(others.type, above)
        return schema

    def _present(self, member: Property) -> Property | None:
        """The property as JSON has it, which is not at all when it is a function or undefined."""
        if member.hidden:
            return None
        try:
            found = options(member.type)
        except (TooComplexError, RecursionError):
            self.gave_up = True
            return Property(ANY, optional=True)
        dropped = [option for option in found if option is UNDEFINED or isinstance(option, Function)]
        if len(dropped) == len(found):
            return None
        type_ = without(member.type, *dropped) if dropped else member.type
        if self._loose_nulls and not (len(found) == 1 and isinstance(found[0], Literal)):
            return Property(also(type_, NULL), optional=True)
        may_be_undefined = self._mode == "output" and isinstance(found[0], Anything | Promised)
        return Property(type_, member.optional or bool(dropped) or may_be_undefined)

    def _array(self, array: Array, above: tuple[Resolved, ...]) -> JsonSchema:
        schema: JsonSchema = {"type": "array"}
        kinds = {resolve(item) for item in (*array.leading, *filter(None, [array.rest]))}
        if len(kinds) > 1:
            schema["prefixItems"] = [self._slot(item, above) for item in array.leading]
        if item := array.rest or (array.leading[0] if len(kinds) == 1 else None):
            schema["items"] = self._slot(item, above)
        if array.required:
            schema["minItems"] = array.required
        if array.rest is None:
            schema["maxItems"] = len(array.leading)
        return {**schema, **array.keywords}


def _is_impossible(option: Resolved) -> bool:
    """An object that needs a property which nothing can be, as `{ kind: "a" } & { kind: "b" }` does."""
    try:
        return isinstance(option, Shape) and any(
            not (member.optional or member.hidden or options(member.type)) for member in option.properties.values()
        )
    except (TooComplexError, RecursionError):
        return False


def _encoded(option: Resolved) -> Type:
    """What is left of a value in JSON, where it stands in an array or alone."""
    if isinstance(option, Function) or option is UNDEFINED:
        return NULL
    if isinstance(option, Literal) and isinstance(option.value, str):
        return option if without_secrets(option.value) == option.value else STRING
    return ANY if isinstance(option, Promised) else option
