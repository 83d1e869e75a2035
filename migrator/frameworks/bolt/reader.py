"""Bolt's `app.command(...)`, and the listeners of its buttons and modals."""

import re
from collections.abc import Iterator

from migrator.analysis.graph import Listening
from migrator.analysis.values import (
    AMBIENT,
    DATA,
    HOLE,
    Func,
    Lib,
    Obj,
    Value,
    fields_of,
    guess,
    listed,
    options,
)
from migrator.effects.trace import frames_below
from migrator.frameworks import decorated
from migrator.frameworks.bolt import overlaps, payload, presses
from migrator.frameworks.records import Bot, Entry, Found, Listener, Typed
from migrator.frameworks.registered import command_names, global_middleware, handler_of, middleware
from migrator.nest.application import Application
from migrator.nest.boot import is_clear
from migrator.typescript import syntax
from migrator.typescript.source import SourceFile

PACKAGES = ("@slack/", "nestjs-slack", "@xpr/nestjs-slack")
_OF_CONTROLS = {
    "action": ("button", payload.action_arguments),
    "view": ("modal", payload.view_arguments),
    "options": ("select", payload.options_arguments),
}
_CHANGE_NOTHING = ("reply", "read", "fetch")


def read(bot: Bot, found: Found) -> list[overlaps.Matcher]:
    app, listenings = bot.app, bot.listenings
    on_the_app = [each for each in listenings if _is_on_the_app(each)]
    own = [each for each in on_the_app if len(each.arguments) > 1]
    matchers: list[overlaps.Matcher] = []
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
                handler = handler_of(each, function, payload.command_arguments)
                handler.protections = [*global_middleware(app, listenings, handler, PACKAGES), *middleware(each, 1)]
                found.entries += [Entry(found.framework, name, line, handler) for name in command_names(first)]
                matchers += overlaps.matchers(first, handler)
                if not is_clear(each):
                    known = "-".join(re.findall(r"[^\W_]+", "-".join((guess(first) or "").split(HOLE)[::2])))
                    fallback = f"/{known}" if known else None
                    found.entries.append(Entry(found.framework, None, line, handler, fallback=fallback, is_guess=True))
        elif method in _OF_CONTROLS and (is_clear(each) or each.scope.file not in exploring):
            kind, arguments = _OF_CONTROLS[method]
            found.listeners += [
                Listener(kind, patterns(first), handler_of(each, function, arguments), "slack")
                for function in each.arguments[1:]
            ]
    found.listeners += [one for each in on_the_app if each.on.method == "use" for one in _as_listeners(app, each)]
    return matchers


def _is_on_the_app(listening: Listening) -> bool:
    """A receiver's Express router has `use` and `options` too."""
    package, holders = listening.on.package, listening.on.path.lower().split(".")[:-1]
    is_of_express = holders[-1:] == ["router"] or any(each.endswith("receiver") for each in holders)
    return package.startswith(PACKAGES) and "interactive-messages" not in package and not is_of_express


def _as_listeners(app: Application, use: Listening) -> Iterator[Listener]:
    """Global middleware gets every interaction, also one that has no listener. Most of it only passes them on."""
    for function in use.arguments:
        handler = handler_of(use, function, payload.interaction_arguments)
        if not isinstance(function, Lib) and any(
            frame.components or any(each.kind not in _CHANGE_NOTHING for each in frame.sinks)
            for frame in frames_below(handler.read(app.interpreter, Typed(DATA, is_follow_up=True)))
        ):
            yield presses.listener_of_all(handler)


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
