"""What discord-nestjs hands to each parameter of a handler."""

from tree_sitter import Node

from migrator.analysis.values import (
    Const,
    Items,
    Lib,
    Value,
    fields_of,
)
from migrator.frameworks import discord_options
from migrator.frameworks.discord_js.payload import discord_interaction
from migrator.frameworks.payloads import optional
from migrator.frameworks.records import Typed
from migrator.nest.decorators import Decorator, find

PACKAGE = "@discord-nestjs/"


def option_type(decorator: Decorator, others: list[Decorator], field: Node) -> str | None:
    if not find([decorator], PACKAGE, "Param"):
        return None
    if any(each.name == "Channel" for each in others):
        return "channel"
    if isinstance(kind := decorator.setting("type"), Lib):
        return kind.method.lower()
    choices = [value for each in others if each.name == "Choice" for value in fields_of(each.argument()).values()]
    is_numbered = choices and all(isinstance(each, Const) and isinstance(each.value, float) for each in choices)
    return "integer" if is_numbered else discord_options.declared_type(field)


def parameter(
    typed: Typed, written: list[Decorator], by_type: Value, kind: str = "ChatInputCommandInteraction"
) -> Value | None:
    if (dto := discord_options.dto_class(by_type)) and (options := discord_options.options_of(dto, option_type)):
        return discord_options.dto_value(options, dto, typed)
    if dto is not None:
        return None
    interaction = discord_interaction(typed, kind)
    if any(each.name == "EventParams" for each in written):
        return Items([interaction])
    # Versions 3 and 4 pass either the interaction or a context that holds it.
    interaction.fields["interaction"] = optional(discord_interaction(typed, kind))
    return interaction


def component_parameter(typed: Typed, written: list[Decorator], by_type: Value) -> Value | None:
    return parameter(typed, written, by_type, "ModalSubmitInteraction")
