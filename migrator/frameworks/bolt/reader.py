"""Bolt's `app.command(...)`, and the listeners of its buttons and modals."""

import re

from migrator.analysis.graph import Listening
from migrator.analysis.values import (
    AMBIENT,
    HOLE,
    Func,
    Obj,
    Value,
    fields_of,
    guess,
    listed,
    options,
)
from migrator.frameworks import decorated
from migrator.frameworks.bolt.payload import action_arguments, command_arguments, interaction_arguments
from migrator.frameworks.records import Bot, Entry, Found, Listener
from migrator.frameworks.registered import command_names, global_middleware, handler_of, middleware
from migrator.nest.application import Application
from migrator.nest.boot import is_clear
from migrator.typescript import syntax
from migrator.typescript.source import SourceFile

PACKAGES = ("@slack/", "nestjs-slack", "@xpr/nestjs-slack")


def read(bot: Bot, found: Found) -> None:
    app, listenings = bot.app, bot.listenings
    own = [each for each in listenings if each.on.package.startswith(PACKAGES) and len(each.arguments) > 1]
    exploring = explorers(app) if own else []
    commands = [each for each in own if each.on.method == "command" and each.scope.file not in exploring]
    named_by_settings = {each.node.id for each in commands if _is_named_by_a_setting(each)}
    for each in own:
        method, first, line = each.on.method, each.arguments[0], syntax.line(each.node)
        if method == "command" and not is_clear(each) and each.node.id not in named_by_settings:
            if each.scope.file not in exploring:
                found.unread(each.scope.file.path, line)
        elif method == "command" and (is_clear(each) or _is_named_by_a_setting(each)):
            for function in options(each.arguments[-1]):
                handler = handler_of(each, function, command_arguments)
                handler.protections = [*global_middleware(app, listenings, handler, PACKAGES), *middleware(each, 1)]
                found.entries += [Entry(found.framework, name, line, handler) for name in command_names(first)]
                if not is_clear(each):
                    known = "-".join(re.findall(r"[^\W_]+", "-".join((guess(first) or "").split(HOLE)[::2])))
                    fallback = f"/{known}" if known else None
                    found.entries.append(Entry(found.framework, None, line, handler, fallback=fallback, is_guess=True))
        elif method in ("action", "view") and (is_clear(each) or each.scope.file not in exploring):
            kind, arguments = ("modal", interaction_arguments) if method == "view" else ("button", action_arguments)
            found.listeners += [
                Listener(kind, patterns(first), handler_of(each, function, arguments), "slack")
                for function in each.arguments[1:]
            ]


def explorers(app: Application) -> list[SourceFile]:
    """The files that register as commands whatever a decorator has marked."""
    registering = {site.file for site in app.calls_of("command")}
    return [file for file in decorated.explorers(app) if file in registering]


def _is_named_by_a_setting(listening: Listening) -> bool:
    """One command whose name is not in the code, as against a loop over commands that cannot be read."""
    node = listening.node
    while node.parent is not None and node.type not in ("method_definition", "function_declaration"):
        node = node.parent
        if node.type in ("for_statement", "for_in_statement", "arguments"):
            return False
    name, listener = listening.arguments[0], listening.arguments[-1]
    return bool(name.taint & AMBIENT) and isinstance(listener, Func)


def patterns(constraint: Value) -> list[Value]:
    if isinstance(constraint, Obj):
        return [value for name, value in fields_of(constraint).items() if name in ("action_id", "callback_id")]
    return listed(constraint)
