"""What necord hands to each parameter of a handler."""

from tree_sitter import Node

from migrator.analysis.values import (
    INPUT,
    Items,
    Value,
    data,
)
from migrator.frameworks import discord_options
from migrator.frameworks.discord_js.payload import discord_interaction
from migrator.frameworks.records import Typed
from migrator.nest.decorators import Decorator


def command_arguments(typed: Typed) -> list[Value]:
    return [Items([discord_interaction(typed)])]


def component_arguments(typed: Typed) -> list[Value]:
    return [Items([discord_interaction(typed, "ButtonInteraction")])]


def option_type(decorator: Decorator, others: list[Decorator], field: Node) -> str | None:
    is_option = decorator.package == "necord" and decorator.name.endswith("Option")
    return decorator.name.removesuffix("Option").lower() if is_option else None


def parameter(interaction: str, typed: Typed, written: list[Decorator], by_type: Value) -> Value | None:
    names_ = {each.name for each in written}
    if names_ & {"Options", "Opts"} and (dto := discord_options.dto_class(by_type)):
        return discord_options.dto_value(discord_options.options_of(dto, option_type), dto, typed)
    if names_ & {"Context", "Ctx"} or not written:
        return Items([discord_interaction(typed, interaction)])
    return None if any(name.startswith("Selected") for name in names_) else data(INPUT)
