"""nestjs-telegraf's commands, actions and scenes, and Telegraf's own `bot.command(...)`. grammY's are alike."""

import re
from dataclasses import replace
from functools import partial

from tree_sitter import Node

from migrator.analysis import names
from migrator.analysis.classes import ClassInfo
from migrator.analysis.command_text import any_command
from migrator.analysis.graph import Listening
from migrator.analysis.values import DATA, Const, Func, Obj, Regex, Value, guess, join, listed, texts_of
from migrator.effects.trace import frames_below
from migrator.frameworks import decorated, registered
from migrator.frameworks.records import Bot, Entry, Found, Framework, Handler, Listener, Typed, unread_command
from migrator.frameworks.telegraf import chain as telegraf_chain
from migrator.frameworks.telegraf import scenes
from migrator.nest.application import Application
from migrator.nest.boot import is_clear, written_arguments
from migrator.nest.decorators import Decorator, decorators_of, find
from migrator.typescript import syntax

_BUILT_IN = ("start", "help", "settings")
_BUTTONS = ("action", "callbackQuery")
_NAMES_A_BUTTON = re.compile("callback_query|[cC]allbackQuery|^:+data")
_COMMAND = re.compile(r"/?[\w-]+")


def read(bot: Bot, found: Found) -> None:
    app, framework = bot.app, found.framework
    if not bot.files_using(framework):
        return
    packages = (*framework.packages, *framework.decorator_packages)
    own = [each for each in bot.listenings if framework.owns(each.on.package) and not scenes.is_a_scene(each.on)]
    links = [*_read_decorators(bot, found), *_read_calls(list(filter(is_clear, own)), found)]
    for each in [each for each in own if is_clear(each) or each.scope.file not in decorated.explorers(app)]:
        if each.on.method == "command" and not is_clear(each):
            found.unread(each.scope.file.path, syntax.line(each.node))
        elif each.on.method != "use" and each.arguments[1:] and hears_buttons(each):
            patterns = listed(each.arguments[0]) if each.on.method in _BUTTONS else []
            found.listeners += [
                Listener("button", patterns, registered.handler_of(each, function, framework.payload), "telegram")
                for function in each.arguments[1:]
            ]
    found.entries += [Entry(framework, *each) for each in registered.marked_commands(bot, framework)]
    # A listener of any text may tell commands apart by itself.
    found.entries += [
        Entry(
            framework,
            None,
            syntax.line(each.handler.node),
            replace(each.handler, protections=[*each.handler.protections]),
            wrapper=each.wrapper,
        )
        for each in links
        if each.is_listener
    ]
    middleware = [each.handler for each in links if not each.is_listener] + [
        registered.handler_of(each, function, framework.payload)
        for each in own
        if each.on.method == "use"
        for function in each.arguments
        if isinstance(function, Func)
    ]
    _report_commands_in(middleware, bot, found)
    handlers = {id(entry.handler): entry.handler for entry in found.entries}.values()
    if not handlers:
        return
    found.listeners += scenes.made_by_hand(app, framework)
    links[:0] = telegraf_chain.from_module_options(app, framework.decorator_packages)
    for handler in handlers:
        shared = [
            each.protection
            for each in links
            if each.handler.node != handler.node and each.runs_for(handler, app.modules)
        ]
        shared += registered.global_middleware(app, own, handler, packages)
        # A package's own middleware, such as `session()`, turns nobody away.
        handler.protections[:0] = [
            replace(each, run=partial(telegraf_chain.run_on_a_command, each.run)) for each in shared if each.run
        ]


def _report_commands_in(middleware: list[Handler], bot: Bot, found: Found) -> None:
    """Middleware may answer a command that no handler has, or only let it pass. The owner knows which."""
    if not (tested := _tested_commands(middleware, bot.app)):
        return
    listeners = [each.handler for each in found.entries if each.name is None]
    known = {each.name for each in found.entries}.union(bot.declared, _tested_commands(listeners, bot.app))
    found.diagnostics += [
        unread_command(*place, f"This middleware tests for {name}, which has no handler and so no proposal.")
        for name, place in tested.items()
        if name not in known
    ]


def _tested_commands(handlers: list[Handler], app: Application) -> dict[str, tuple[str, int]]:
    return {
        f"/{test.word.lstrip('/')}": (frame.file.path, test.line)
        for handler in handlers
        for frame in frames_below(handler.read(app.interpreter, Typed(any_command())))
        for test in frame.word_tests
        if test.of_command and _COMMAND.fullmatch(test.word)
    }


def _read_decorators(bot: Bot, found: Found) -> list[telegraf_chain.Link]:
    """Adds the commands and listeners, and gives what else may get a command's message."""
    app, links, wrappers = bot.app, [], found.framework.decorator_packages
    for info, owner, node, decorators in decorated.methods(app, bot.files_using(found.framework)):
        as_scene = find(decorators_of(info), wrappers, "Scene", "Wizard")
        for decorator in [each for each in decorators if each.package in wrappers]:
            parameter = partial(_parameter, app, owner, found.framework)
            made = partial(decorated.handler, app, info, owner, node, found.framework.payload, parameter)
            is_for_buttons = decorator.name in ("Action", "CallbackQuery")
            handler = made(is_follow_up=bool(as_scene) or is_for_buttons)
            if as_scene:
                found.listeners.append(Listener("scene", [as_scene[0].argument()], handler, "telegram"))
            elif is_for_buttons:
                found.listeners.append(Listener("button", listed(decorator.argument()), handler, "telegram"))
            elif decorator.name in ("Use", "On") or _hears_any_command(decorator.name.lower(), decorator.argument()):
                written = syntax.decorators(node)
                if decorator.name == "On" and _names_a_button(decorator.argument(), written):
                    found.listeners.append(Listener("button", [], made(is_follow_up=True), "telegram"))
                if decorator.name != "On" or telegraf_chain.hears_text(decorator.argument(), written):
                    arguments = partial(_decorated_arguments, app, owner, node)
                    name, is_listener = syntax.text(handler.node), decorator.name != "Use"
                    links.append(telegraf_chain.Link(name, handler, arguments, is_listener, decorator.package))
            else:
                for name in _names(decorator.name.lower(), decorator.argument()):
                    found.entries.append(
                        Entry(
                            found.framework,
                            name,
                            decorator.line,
                            handler,
                            pattern=_source(decorator.argument()),
                            wrapper=decorator.package,
                        )
                    )
    return links


def _read_calls(listenings: list[Listening], found: Found) -> list[telegraf_chain.Link]:
    links = []
    for each in listenings:
        method, first = each.on.method, each.arguments[0]
        handler = registered.handler_of(each, each.arguments[-1], found.framework.payload)
        handler.protections = registered.middleware(each, int(method not in _BUILT_IN))
        hears_text = method == "on" and telegraf_chain.hears_text(first, written_arguments(each.node)[:1])
        if hears_text or _hears_any_command(method, first):
            links.append(telegraf_chain.Link("textListener", handler, is_listener=True))
        # grammY's `start` takes options, and begins to poll.
        for name in _names(method, first) if "grammy" not in each.on.package or method != "start" else ():
            found.entries.append(Entry(found.framework, name, syntax.line(each.node), handler, pattern=_source(first)))
    return links


def hears_buttons(listening: Listening) -> bool:
    call = syntax.call_named_by(listening.node) or listening.node
    written = [syntax.callee(call), *syntax.arguments(call)[:1]]
    return listening.on.method in (*_BUTTONS, "route") or _names_a_button(listening.arguments[0], written)


def _names_a_button(event: Value, written: list[Node]) -> bool:
    """A filter such as `callbackQuery('data')` is a package's value, so only its spelling tells what it takes."""
    words = [*[token for each in written for token in syntax.tokens(each)], *texts_of(join(listed(event)))]
    return any(map(_NAMES_A_BUTTON.search, words))


def _names(kind: str, argument: Value) -> list[str]:
    if kind in _BUILT_IN:
        return [f"/{kind}"]
    patterns = [Const(guess(argument))] if guess(argument) else listed(argument)
    if kind == "hears":
        patterns = [each for each in patterns if _is_slashed(each)]
    named = registered.slashed_names if kind == "hears" else registered.command_names
    found = [
        name
        for each in patterns
        for name in (named(each) if isinstance(each, Regex) else registered.command_names(each))
        if name
    ]
    if kind == "command":
        found = list(filter(_COMMAND.fullmatch, found))  # Telegram marks nothing else as a command
    return [f"/{name.lstrip('/')}" for name in found] if kind in ("command", "hears") else []


def _source(trigger: Value) -> str | None:
    return trigger.source if isinstance(trigger, Regex) else None


def _hears_any_command(method: str, pattern: Value) -> bool:
    is_for_commands = method == "command" or (method == "hears" and _is_slashed(pattern))
    return isinstance(pattern, Regex) and is_for_commands and not _names(method, pattern)


def _is_slashed(pattern: Value) -> bool:
    return (pattern.source.lstrip("^\\") if isinstance(pattern, Regex) else guess(pattern) or "").startswith("/")


def _decorated_arguments(app: Application, owner: ClassInfo, node: Node, context: Obj) -> list[Value]:
    written = [decorators_of(owner, each) for each in names.parameters(node)]
    return [_of_context(app, owner, context, each) or DATA for each in written]


def _parameter(
    app: Application, owner: ClassInfo, framework: Framework, typed: Typed, written: list[Decorator], by_type: Value
) -> Value | None:
    context = framework.payload(typed)[0]
    return _of_context(app, owner, context, written) if isinstance(context, Obj) else None


def _of_context(app: Application, owner: ClassInfo, context: Obj, written: list[Decorator]) -> Value | None:
    for decorator in written:
        if decorator.name in ("Message", "Sender"):
            return decorated.picked(
                app, owner, context.fields["from" if decorator.name == "Sender" else "message"], decorator
            )
        if decorator.name not in ("Ctx", "Context"):
            return None if decorator.package is None else DATA
    return context
