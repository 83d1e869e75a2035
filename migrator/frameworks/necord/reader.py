"""necord: slash commands, subcommands and their groups, and the listeners of components."""

from functools import partial

from tree_sitter import Node

from migrator.analysis import declared, names
from migrator.analysis.classes import ClassInfo
from migrator.analysis.values import fields_of, guess
from migrator.frameworks import decorated, discord_commands, discord_js, discord_options
from migrator.frameworks.discord_js.payload import is_interaction_event
from migrator.frameworks.necord import payload
from migrator.frameworks.records import Bot, Entry, Found, Handler, Listener, Option
from migrator.nest.application import Application
from migrator.nest.decorators import Decorator, decorators_of, find

_LISTENERS = {"Button": "button", "Modal": "modal"}


def read(bot: Bot, found: Found) -> None:
    app = bot.app
    of_all: list[Handler] = []
    for info, owner, node, decorators in decorated.methods(app, bot.files_using(found.framework)):
        for decorator in [each for each in decorators if each.package == "necord"]:
            if decorator.name in ("SlashCommand", "Subcommand"):
                _read_command(app, info, owner, node, decorator, found)
            elif (
                decorator.name in _LISTENERS
                or decorator.name.endswith("Select")
                or decorator.name == "MessageComponent"
            ):
                kind = _LISTENERS.get(decorator.name, "select")
                handler = decorated.handler(
                    app,
                    info,
                    owner,
                    node,
                    payload.component_arguments,
                    partial(payload.parameter, "ModalSubmitInteraction" if kind == "modal" else "ButtonInteraction"),
                )
                pattern = decorator.setting("customId") if fields_of(decorator.argument()) else decorator.argument()
                found.listeners.append(Listener(kind, [pattern], handler, "discord"))
            elif decorator.name in ("On", "Once") and is_interaction_event(decorator.argument()):
                handler = decorated.handler(
                    app, info, owner, node, payload.component_arguments, partial(payload.parameter, "ButtonInteraction")
                )
                found.listeners.append(Listener("button", [], handler, "discord"))
                on_a_command = partial(payload.parameter, "ChatInputCommandInteraction")
                of_all.append(decorated.handler(app, info, owner, node, found.framework.payload, on_a_command))
    discord_commands.add_listeners_of_all(app, found, discord_js.FRAMEWORK, of_all)


def _read_command(
    app: Application, info: ClassInfo, owner: ClassInfo, node: Node, decorator: Decorator, found: Found
) -> None:
    levels = [(decorator, decorator.argument())]
    if decorator.name == "Subcommand":
        groups = find(decorators_of(info), "necord", "createCommandGroupDecorator", "SlashCommand")
        if not groups:
            return
        levels = [*[(groups[0], each) for each in groups[0].arguments if "name" in fields_of(each)], *levels]
    words = [guess(fields_of(settings).get("name", settings)) for _, settings in levels]
    if not all(word and "\0" not in word for word in words):
        found.unread(owner.file.path, decorator.line)
        return
    handler = decorated.handler(
        app, info, owner, node, found.framework.payload, partial(payload.parameter, "ChatInputCommandInteraction")
    )
    for source, settings in levels:
        handler.protections += discord_options.permissions(info.file, source.line, settings)
    options: list[Option] = discord_options.listed_options(decorator.setting("options"))
    for parameter in names.parameters(node):
        by_type = declared.value_of(app.interpreter, owner.file, parameter.child_by_field_name("type"), as_data=True)
        dto = discord_options.dto_class(by_type)
        if dto and find(decorators_of(owner, parameter), "necord", "Options", "Opts"):
            options = discord_options.options_of(dto, payload.option_type)
    name, description = "/" + " ".join(word or "" for word in words), guess(decorator.setting("description"))
    found.entries.append(Entry(found.framework, name, decorator.line, handler, description, options))
