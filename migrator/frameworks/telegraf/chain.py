"""What Telegraf hands a command's message to besides its handler: middleware, and the listeners of any text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from tree_sitter import Node

from migrator.analysis import calls, members
from migrator.analysis.graph import Scope
from migrator.analysis.values import (
    DATA,
    HOLE,
    INPUT,
    Func,
    Instance,
    Lib,
    Obj,
    Template,
    Value,
    fields_of,
    guess,
    listed,
)
from migrator.frameworks.payloads import optional, telegram_message, telegram_query
from migrator.frameworks.records import Handler, Protection, Run, Typed
from migrator.frameworks.telegraf.payload import telegram_context
from migrator.nest.application import Application
from migrator.nest.modules import Modules
from migrator.plan.model import Guard
from migrator.typescript import syntax

_ANY_COMMAND = Template(f"/{HOLE}text{HOLE}", f"/{HOLE}text{HOLE}", INPUT, start="/")
_TEXT_EVENT = re.compile(r"(?:message|msg)?(?::?text|:?entities(?::bot_command)?|::bot_command)?")
_OTHER_FILTERS = {"callbackQuery", "editedMessage", "channelPost", "editedChannelPost"}


def _any_commands_context() -> Obj:
    """Middleware also gets the presses that follow the command."""
    context, query = telegram_context(Typed(DATA)), optional(telegram_query(Typed(DATA)))
    fields_of(context.fields["update"])["callback_query"] = context.fields["callbackQuery"] = query
    message = optional(telegram_message(Typed(DATA)))
    message.fields["text"] = context.fields["text"] = _ANY_COMMAND
    fields_of(context.fields["update"])["message"] = context.fields["message"] = message
    context.fields["msg"] = replace(message, is_optional=False)
    return context


def _context_and_next(context: Obj) -> list[Value]:
    return [context, DATA]


class Link(NamedTuple):
    name: str
    handler: Handler
    arguments: Callable[[Obj], list[Value]] = _context_and_next
    is_listener: bool = False  # it may keep a message to itself, so its place in the chain matters
    wrapper: str | None = None

    @property
    def protection(self) -> Protection:
        line = syntax.line(self.handler.node)
        return Protection(Guard(name=self.name, kind="middleware", file=self.handler.file.path, line=line), self._run)

    def _run(self, scope: Scope, arguments: list[Value], node: Node) -> None:
        given = self.arguments(_any_commands_context())
        for protection in self.handler.protections:
            if protection.run:
                protection.run(scope, arguments, node)
        calls.call(self.handler.function, given, scope, node)

    def runs_for(self, command: Handler, modules: Modules) -> bool:
        if not modules.share_an_app(self.handler.host, command.host):
            return False
        if not self.is_listener or _passes_on(command):
            return True
        is_earlier = _is_earlier(self.handler, command, modules)
        # If it kept messages to itself and came first, the command would never have worked.
        return _passes_on(self.handler) if is_earlier is None else is_earlier


def hears_text(event: Value, written: list[Node]) -> bool:
    """A filter such as `message('photo')` is a package's value, so only its spelling tells what it takes."""
    events = [guess(each) for each in listed(event)]
    if None in events:
        tokens = [token for each in written for token in syntax.tokens(each)]
        taken = [tokens[at + 2] for at in range(len(tokens) - 2) if tokens[at : at + 2] == ["message", "("]]
        events = [each.strip("'\")") for each in taken] or ([""] if _OTHER_FILTERS.isdisjoint(tokens) else [])
    return any(_TEXT_EVENT.fullmatch(each or "") for each in events)


def run_on_a_command(run: Run, scope: Scope, arguments: list[Value], node: Node) -> None:
    run(scope, _context_and_next(_any_commands_context()), node)


def from_module_options(app: Application, packages: tuple[str, ...]) -> Iterator[Link]:
    """The `middlewares` of `TelegrafModule.forRoot`, also where a factory or a class makes the options."""
    for site in app.calls_of("forRoot", "forRootAsync"):
        module = site.value(site.receiver)
        if not isinstance(module, Lib) or module.package not in packages:
            continue
        scope, settings = site.scope(), site.argument(0)
        if site.name == "forRootAsync":
            settings = app.injector.made_by(fields_of(settings), site.file, site.node)
            if isinstance(settings, Instance):
                settings = calls.call_method(settings, "createTelegrafOptions", [], scope, site.node)
        for given in listed(members.member(settings, "middlewares", scope, site.node)):
            made = (
                calls.call_method(given, "middleware", [], scope, site.node)
                if calls.defines(given, "middleware")
                else given
            )
            for function in [each for each, _ in calls.functions_in([made]) if isinstance(each, Func)]:
                handler = Handler(function.scope.file, function.node, site.owner, function, lambda typed: [])
                yield Link(function.name.rpartition(".")[2] if function.name else "middleware", handler)


def _passes_on(handler: Handler) -> bool:
    function = handler.function
    if not isinstance(function, Func):
        return False
    tokens = syntax.tokens(function.node)
    around = zip(tokens, tokens[1:], tokens[2:], strict=False)
    return any(
        name in ("next", "Next") and before != "." and after in ("(", ")", ",") for before, name, after in around
    )


def _is_earlier(one: Handler, other: Handler, modules: Modules) -> bool | None:
    """Listeners are registered in the order of a module's providers, and of each one's code."""
    if one.host is other.host:
        return one.node.start_byte < other.node.start_byte if _place(one) == _place(other) else None
    for module in set(modules.hosts(one.host)) & set(modules.hosts(other.host)):
        order = [info for provider in module.providers for info in provider.classes]
        if one.host in order and other.host in order and _place(one).type == _place(other).type == "class_body":
            return order.index(one.host) < order.index(other.host)
    return None


def _place(handler: Handler) -> Node:
    """The class of a decorated method, or the function or the file in which a call stands."""
    node = handler.node.parent or handler.node
    while node.parent is not None and node.type not in ("class_body", "statement_block"):
        node = node.parent
    return node
