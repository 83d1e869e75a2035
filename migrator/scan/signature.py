"""Where each value of a use case's call comes from."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tree_sitter import Node

from migrator.analysis import declared, expressions, names
from migrator.analysis.command_text import CommandText, Supposed
from migrator.analysis.values import (
    CALLER,
    CHOICE,
    CLOCK,
    FALSE,
    INPUT,
    NOW,
    NULL,
    RULE,
    TRUE,
    UNDEFINED,
    Const,
    Data,
    Instance,
    Items,
    Lib,
    Marked,
    Obj,
    Shape,
    Value,
    data,
    join,
    options,
)
from migrator.plan.model import Argument, CallerField, JsonSchema, Slot
from migrator.scan.usecases import Method
from migrator.text import without_secrets
from migrator.typescript import syntax
from migrator.typescript.schema import SchemaReader

_FIELDS: dict[str, CallerField] = {"user": "user", "team": "team", "channel": "channel"}
_NAMES_THE_CALLER: dict[CallerField, re.Pattern[str]] = {
    "user": re.compile(
        r"(?:slack|discord|telegram|current|acting)?"
        r"(?:user|owner|author|caller|requester|requestor|actor|sender|creator|member|account)(?:slack|discord|telegram)?"
        r"(?:user)?id|(?:slack|discord|telegram)id|(?:requested|created)by"
    ),
    "team": re.compile(r"(?:slack|discord)?(?:team|guild|workspace|tenant)id"),
    "channel": re.compile(r"(?:slack|discord|telegram)?(?:channel|chat)id"),
}
NAMES_A_SECRET = re.compile(r"(?:secret|token|passw(?:or)?d|api_?key|private_?key|credentials?)$", re.IGNORECASE)
_NOT_CONSTANT: Any = object()


@dataclass(frozen=True)
class Parameter:
    argument: Argument
    schema: JsonSchema
    value: Value

    @property
    def name(self) -> str:
        return self.argument.name


Parameters = dict[str, Parameter]


@dataclass
class Signature:
    parameters: dict[str, Parameter] = field(default_factory=dict)
    slots: list[Slot] = field(default_factory=list)
    unlisted: dict[int, Value] = field(default_factory=dict)  # by slot: the members that no schema can carry

    def values(self, parameters: Mapping[str, Parameter], *, is_caller_known: bool) -> list[Value]:
        """What a direct call passes. Where the caller is not known, a message to them is a send and no reply."""

        def value_of(slot: Slot, rest: Value | None = None) -> Value:
            if slot.fields is not None:
                return Obj({name: value_of(inner) for name, inner in slot.fields.items()}, rest)
            parameter = parameters.get(slot.argument or "")
            if parameter is None:
                return UNDEFINED
            if parameter.argument.source == "identity":
                return parameter.value if is_caller_known and isinstance(parameter.value, Marked) else data(CALLER)
            return _any_input(parameter) if parameter.argument.source == "input" else parameter.value

        return [value_of(slot, self.unlisted.get(index)) for index, slot in enumerate(self.slots)]

    def add(self, argument: Argument, schema: JsonSchema, value: Value) -> Slot:
        stem, number = argument.name, 1
        while argument.name in self.parameters:
            if isinstance(value, Marked) and self.parameters[argument.name].value is value:
                return Slot(argument=argument.name)
            number += 1
            argument.name = f"{stem}{number}"
        self.parameters[argument.name] = Parameter(argument, schema, value)
        return Slot(argument=argument.name)


def _any_input(parameter: Parameter) -> Value:
    """A model may give what the handler's parser never would, so only its schema is known of an input."""
    if choices := parameter.schema.get("enum"):
        return join([*map(as_value, choices), *[UNDEFINED] * (not parameter.argument.required)], INPUT)
    value = parameter.value
    knows_nothing = (
        isinstance(value, CommandText) and value.supposed == Supposed() and parameter.schema.get("type") == "string"
    )
    return value if isinstance(value, Data) or (knows_nothing and parameter.argument.required) else data(INPUT)


def pinned(parameter: Parameter, value: Any) -> Parameter:
    argument = Argument(name=parameter.name, source="fixed", value=value, value_schema=parameter.schema, pinned=True)
    return replace(parameter, argument=argument, value=as_value(value))


def as_value(plain: Any) -> Value:
    if plain is None or isinstance(plain, bool):
        return NULL if plain is None else TRUE if plain else FALSE
    if isinstance(plain, int | float):
        return Const(float(plain))
    return Const(plain) if isinstance(plain, str) else data(0)


def signature_of_call(method: Method, given: list[Value], reader: SchemaReader) -> Signature:
    """What a handler passes. What it does not pass is left out."""
    signature = Signature()
    for index, (name, schema, is_required, _) in enumerate(_declared(method, reader)):
        signature.slots.append(
            _passed(signature, name, schema, is_required, expressions.argument(given, index), is_first=not index)
        )
    while signature.slots and signature.slots[-1] == Slot():
        signature.slots.pop()
    return signature


def _passed(
    signature: Signature, name: str, schema: JsonSchema, is_required: bool, value: Value, *, is_first: bool = False
) -> Slot:
    if value is UNDEFINED:
        return Slot()
    fields = _fields(value)
    if fields is not None and (is_first or any(isinstance(each, Marked) for each in fields.values())):
        properties, required = schema.get("properties", {}), schema.get("required", ())
        slots = {
            key: _passed(signature, key, properties.get(key, {}), key in required, each)
            for key, each in fields.items()
            if each is not UNDEFINED
        }
        return Slot(fields=slots)
    argument = Argument(name=name, source="computed", computed="lookup")
    if (constant := _constant(value)) is not _NOT_CONSTANT and not (
        isinstance(constant, str) and NAMES_A_SECRET.search(name)
    ):
        argument = Argument(name=name, source="fixed", value=constant)
    elif value is NOW:
        argument.computed = "now"
    elif isinstance(value, Marked) and value.meaning in _FIELDS:
        argument = _identity(name, _FIELDS[value.meaning], schema)
    elif isinstance(value, Marked) and value.meaning == "option":
        argument = Argument(name=value.name, source="input")
    elif _is_input(value):
        argument = Argument(name=name, source="input", required=is_required)
        schema = _narrowed(schema, value)
    return signature.add(argument, schema, value)


def _is_input(value: Value) -> bool:
    return bool(value.taint & INPUT) and not value.taint & ~(INPUT | RULE | CHOICE | CLOCK)


def _fields(value: Value) -> dict[str, Value] | None:
    """The members of an object literal, or of a message such as `new AddNote(userId, text)`."""
    if isinstance(value, Obj) and value.rest is None and not value.is_map and not value.is_payload:
        return value.fields
    if isinstance(value, Instance) and value.arguments is not None and value.info.constructor is not None:
        properties = list(value.info.parameter_properties)
        is_plain = len(value.info.members) == 1 and len(properties) == len(names.parameters(value.info.constructor))
        return dict(zip(properties, value.arguments, strict=False)) if is_plain else None
    return None


def _constant(value: Value) -> Any:
    if isinstance(value, CommandText) and value.shape == "word" and 0 <= value.offset < len(value.supposed.words):
        return value.supposed.words[value.offset]
    if isinstance(value, Items) and value.exact:
        items = [_constant(item) for item in value.items]
        return _NOT_CONSTANT if _NOT_CONSTANT in items else items
    if not isinstance(value, Const) or (isinstance(value.value, str) and without_secrets(value.value) != value.value):
        return _NOT_CONSTANT
    return int(value.value) if isinstance(value.value, float) and value.value.is_integer() else value.value


def _narrowed(schema: JsonSchema, value: Value) -> JsonSchema:
    """A tool offers no more than its command did."""
    constants = [_constant(each) for each in options(value) if each is not UNDEFINED]
    if all(isinstance(each, str) for each in constants) and set(constants) != set(schema.get("enum", ())):
        kept = {key: schema[key] for key in ("description",) if key in schema}
        return kept | {"type": "string", "enum": sorted(set(constants))}
    if (
        "type" not in schema
        and "anyOf" not in schema
        and isinstance(value, CommandText)
        and value.shape in ("text", "word")
    ):
        return schema | {"type": "string"}
    return schema


def signature_by_types(method: Method, reader: SchemaReader) -> Signature:
    """For a use case that no handler calls: all that it takes, with the caller known only by name."""
    signature = Signature()

    def slot(name: str, schema: JsonSchema, is_required: bool) -> Slot:
        spelled = name.replace("_", "").lower()
        caller_field = next((key for key, pattern in _NAMES_THE_CALLER.items() if pattern.fullmatch(spelled)), None)
        if caller_field is not None:
            return signature.add(_identity(name, caller_field, schema), schema, data(CALLER))
        if spelled == "now" and schema.get("format") == "date-time":
            return signature.add(Argument(name=name, source="computed", computed="now"), schema, NOW)
        return signature.add(Argument(name=name, source="input", required=is_required), schema, data(INPUT))

    for index, (name, schema, is_required, node) in enumerate(_declared(method, reader)):
        typed = declared.value_of(
            method.owner.interpreter, method.owner.file, node.child_by_field_name("type"), as_data=True
        )
        if any(
            isinstance(each, Lib) or (isinstance(each, Instance) and each.is_provider) for each in options(typed)
        ) and not schema.get("type"):
            signature.slots.append(signature.add(Argument(name=name, source="computed", computed="lookup"), {}, typed))
        elif schema.get("type") == "object" and "properties" in schema:
            required = schema.get("required", ()) if is_required else ()
            slots = {key: slot(key, each, key in required) for key, each in schema["properties"].items()}
            signature.slots.append(Slot(fields=slots))
            if isinstance(typed, Shape | Instance) or schema.get("additionalProperties") is not False:
                signature.unlisted[index] = typed
        else:
            signature.slots.append(slot(name, schema, is_required))
    return signature


def _identity(name: str, caller_field: CallerField, schema: JsonSchema) -> Argument:
    numeric = "number" if schema.get("type") in ("number", "integer") else None
    return Argument(name=name, source="identity", caller_field=caller_field, option_type=numeric)


def _declared(method: Method, reader: SchemaReader) -> Iterator[tuple[str, JsonSchema, bool, Node]]:
    for node in names.parameters(method.node):
        pattern = node.child_by_field_name("pattern") or node
        name = syntax.text(pattern).removeprefix("...") if pattern.type != "object_pattern" else "input"
        is_required = node.type != "optional_parameter" and node.child_by_field_name("value") is None
        yield name, reader.of_parameter(method.owner.file, node), is_required, node
