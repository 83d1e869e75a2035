"""Plain discord.js: an `interactionCreate` listener gets every command."""

from collections.abc import Hashable
from dataclasses import replace

from tree_sitter import Node

from migrator.analysis.graph import Listening
from migrator.analysis.values import LIVE, Func, Unknown, Value
from migrator.frameworks import discord_commands, registered
from migrator.frameworks.decorated import Payload
from migrator.frameworks.discord_js import gateway, payload
from migrator.frameworks.records import Bot, Found, Framework, Handler, Listener, Typed
from migrator.nest.boot import ADDS_A_LISTENER
from migrator.plan.metadata.words import split
from migrator.typescript import syntax
from migrator.typescript.project import Project

_SPELLINGS = ("interactionCreate", "InteractionCreate", "INTERACTION_CREATE")


def listeners_of_all(bot: Bot, framework: Framework) -> list[Handler]:
    handlers: dict[Hashable, Handler] = {}
    # The first stands for the commands, so the usual kind of listener comes before the others.
    for each in sorted(bot.listenings_of(framework), key=_is_unusual):
        function = each.arguments[-1]
        if (arguments := _payload_of(each)) is None:
            continue
        if payload.is_payload_event(each.arguments[0]) is None and not _may_pass_the_name_on(bot.app.project):
            continue
        if not function.taint & LIVE:
            function = Unknown(f"a listener added in {each.scope.file.path}")
        # A loop may add several at one place.
        key = each.node.id, (function.node.id, function.this, function.scope) if isinstance(function, Func) else None
        handlers[key] = registered.handler_of(each, function, arguments)
    return list(handlers.values())


def _may_pass_the_name_on(project: Project) -> bool:
    """An event that cannot be read may be `interactionCreate` if a file's name, a table or a decorator has that."""
    if any(payload.INTERACTION in "".join(split(path.rpartition("/")[2])) for path in project.files):
        return True
    index = project.index
    words = [word for name in _SPELLINGS for file in index.files_naming(name) for word in index.spelled(file, name)]
    return not all(map(_is_listened_for_in_place, words))


def _is_listened_for_in_place(word: Node) -> bool:
    holder = word.parent
    while holder is not None and holder.type in ("string", "member_expression"):
        holder = holder.parent
    if holder is None or holder.type != "arguments" or holder.parent is None:
        return holder is not None and holder.type == "literal_type"
    callee = syntax.callee(holder.parent)
    return (syntax.member_name(callee) or syntax.text(callee)) in (*ADDS_A_LISTENER, "On", "Once")


def _is_unusual(listening: Listening) -> bool:
    is_named = payload.is_interaction_event(listening.arguments[0])
    return "once" in listening.on.method.lower() or not is_named or _payload_of(listening) is not _interaction_arguments


def _payload_of(listening: Listening) -> Payload | None:
    events, emitter = payload.event_names(listening.arguments[0]), listening.on.path.split(".")[-2:-1]
    if payload.DISPATCH in events or (emitter == ["ws"] and events & {payload.INTERACTION, None}):
        return gateway.dispatch_arguments
    if payload.INTERACTION in events or (None in events and "".join(emitter).lower().endswith("client")):
        return _interaction_arguments
    return gateway.packet_arguments if payload.PACKET in events else None


def _interaction_arguments(typed: Typed) -> list[Value]:
    return payload.component_arguments(typed) if typed.is_follow_up else payload.command_arguments(typed)


def read(bot: Bot, found: Found) -> None:
    handlers = listeners_of_all(bot, found.framework)
    found.listeners += [Listener("button", [], replace(each), "discord") for each in handlers]
    for first in handlers[:1]:
        together = replace(first, also=handlers[1:])
        found.entries.append(
            discord_commands.entry(bot.app, found.framework, together, syntax.line(first.node), listeners=handlers)
        )
    for name, line, handler in registered.marked_commands(bot, found.framework):
        found.entries += discord_commands.entry(
            bot.app, found.framework, handler, line, listeners=handlers
        ).commands_named(name)
