"""The options and permissions that Discord commands declare, in necord and in discord-nestjs alike."""

from collections.abc import Callable
from typing import Any

from tree_sitter import Node

from migrator.analysis.classes import ClassInfo
from migrator.analysis.values import (
    INPUT,
    LIVE,
    TRUE,
    UNDEFINED,
    Const,
    Instance,
    Lib,
    Marked,
    Obj,
    Value,
    data,
    fields_of,
    guess,
    is_nullish,
    listed,
    options,
)
from migrator.frameworks.records import Option, Protection, Typed
from migrator.nest.decorators import Decorator, decorators_of
from migrator.plan.model import Guard
from migrator.typescript import syntax
from migrator.typescript.queries import of_type
from migrator.typescript.source import SourceFile

_SCALARS = ("string", "integer", "number", "boolean")
_STRUCTURES = {
    "user": "User",
    "member": "GuildMember",
    "channel": "GuildChannel",
    "role": "Role",
    "mentionable": "GuildMember",
}
_API_TYPES = {
    str(number): name
    for number, name in enumerate(
        ("string", "integer", "boolean", "user", "channel", "role", "mentionable", "number", "attachment"), 3
    )
}
_LIMITS = {"minvalue": "minimum", "maxvalue": "maximum", "minlength": "minLength", "maxlength": "maxLength"}

TypeOf = Callable[[Decorator, list[Decorator], Node], str | None]


def options_of(dto: ClassInfo, type_of: TypeOf) -> list[Option]:
    """`type_of` gives the type of the option that a decorator declares, or None for any other decorator."""
    found: dict[str, Option] = {}
    for info in reversed(dto.lineage):
        for name, nodes in info.members.items():
            decorators = decorators_of(info, nodes[0])
            for decorator in decorators:
                if (kind := type_of(decorator, decorators, nodes[0])) is not None:
                    spelled = guess(decorator.setting("name")) or name
                    found[name] = _option(spelled, name, kind, fields_of(decorator.argument()), decorators)
    return list(found.values())


def listed_options(declared: Value) -> list[Option]:
    """Options as Discord's API takes them: `{name, description, type, required}`."""
    found = []
    for each in _one_by_one(declared):
        fields = fields_of(each)
        kind = fields.get("type", UNDEFINED)
        spelled = kind.method.lower() if isinstance(kind, Lib) else guess(kind) or ""
        if name := guess(fields.get("name", UNDEFINED)):
            spelled = _API_TYPES.get(spelled, spelled.lower() or "string")
            found.append(_option(name, name, spelled, fields, []))
    return found


def declared_in(settings: Value) -> list[Value]:
    """The options, subcommands or groups of a command or of a part of one."""
    return _one_by_one(fields_of(settings).get("options"))


def _one_by_one(declared: Value | None) -> list[Value]:
    """An entry that a loop has made may stand for all of its results. Only their names can then be told apart."""
    found: list[Value] = []
    for entry in listed(declared):
        fields = fields_of(entry)
        names = _constants(fields.get("name", UNDEFINED))
        shared = {key: value for key, value in fields.items() if len(_constants(value)) < 2}
        found += [Obj({**shared, "name": name}) for name in names] if len(names) > 1 else [entry]
    return found


def _constants(value: Value) -> list[Value]:
    return [each for each in options(value) if isinstance(each, Const)]


def _option(name: str, field: str, kind: str, settings: dict[str, Value], decorators: list[Decorator]) -> Option:
    required, autocomplete = (
        _constants(settings.get(each, UNDEFINED)) == [TRUE] for each in ("required", "autocomplete")
    )
    return Option(name, field, kind, required, _schema(kind, settings, decorators), autocomplete)


def _schema(kind: str, settings: dict[str, Value], decorators: list[Decorator]) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": kind} if kind in _SCALARS else {"type": "string", "pattern": "^[0-9]{1,20}$"}
    description = guess(settings.get("description", UNDEFINED)) or ""
    if kind not in _SCALARS:
        description = f"{description.rstrip('.')}. The Discord id of the {kind}.".lstrip(". ")
    choices = dict(pair for each in listed(settings.get("choices")) for pair in _choices(each))
    for decorator in decorators:
        if decorator.name == "Choice":
            choices = dict(fields_of(decorator.argument()))
    values = [_plain(each.value) for each in choices.values() if isinstance(each, Const) and each.value is not None]
    if values and len(values) == len(choices) and all(isinstance(each, str) == (kind == "string") for each in values):
        schema["enum"] = values
        if kind != "string":
            description += (
                " (" + ", ".join(f"{value}: {name}" for name, value in zip(choices, values, strict=True)) + ")"
            )
    for name, value in settings.items():
        limit = _LIMITS.get(name.replace("_", "").lower())
        if limit and isinstance(value, Const) and isinstance(value.value, float):
            schema[limit] = _plain(value.value)
    return schema | ({"description": description} if description and "\0" not in description else {})


def _choices(entry: Value) -> list[tuple[str, Value]]:
    """An entry that a `map` has made stands for all of its results."""
    labels, values = (options(fields_of(entry).get(key, entry)) for key in ("name", "value"))
    if len(labels) != len(values):
        labels = values
    return [(guess(label) or "", value) for label, value in zip(labels, values, strict=True)]


def _plain(value: str | float | bool) -> str | float | bool:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def dto_value(declared: list[Option], dto: ClassInfo, typed: Typed) -> Value:
    fields: dict[str, Value] = {}
    for option in declared:
        structure = _STRUCTURES.get(option.type)
        chosen = Lib("discord.js", structure, taint=LIVE | INPUT) if structure else Marked("option", INPUT, option.name)
        fields[option.property] = typed.pins.get(option.name, chosen)
    # An option whose decorator or base class was not read is there all the same.
    is_whole = dto.lineage[-1].base is None and all(
        name in fields or not syntax.decorators(nodes[0])
        for info in dto.lineage
        for name, nodes in info.members.items()
    )
    return Obj(fields, dto.record if dto.methods else None if is_whole else data(INPUT))


def dto_class(by_type: Value) -> ClassInfo | None:
    return by_type.info if isinstance(by_type, Instance) else None


def permissions(file: SourceFile, line: int, settings: Value) -> list[Protection]:
    declared = fields_of(settings).get("defaultMemberPermissions")
    if declared is None or is_nullish(declared):
        return []
    names = [each.method if isinstance(each, Lib) else guess(each) for each in listed(declared)]
    if not all(name and name[0].isalpha() for name in names):
        # Flags joined with `|`, or a number. "0" leaves the command to administrators.
        names = _flags_written(file, line) or ["Administrator"]
    required = [name for name in names if name]
    guard = Guard(name="_".join(required), kind="permission", requires=required, file=file.path, line=line)
    return [Protection(guard)]


def _permissions_set_by(node: Node) -> Node | None:
    if node.type == "pair":
        return node.child_by_field_name("value") if syntax.property_name(node) == "defaultMemberPermissions" else None
    is_the_setter = syntax.member_name(syntax.callee(node)) == "setDefaultMemberPermissions"
    return node.child_by_field_name("arguments") if is_the_setter else None


def _flags_written(file: SourceFile, line: int) -> list[str | None]:
    """The `X` of each `PermissionFlagsBits.X` in the first setting of permissions from that line on."""
    settings = map(_permissions_set_by, of_type(file.root, "pair", "call_expression"))
    for key in sorted(filter(None, settings), key=syntax.line):
        if syntax.line(key) >= line:
            tokens = syntax.tokens(key)
            return [
                name for holder, name in zip(tokens, tokens[2:], strict=False) if holder.endswith(("Bits", "Flags"))
            ]
    return []


def declared_type(field: Node) -> str:
    written = syntax.tokens(field.child_by_field_name("type") or field)
    return next((kind for kind in ("boolean", "number") if kind in written), "string")
