"""What the frameworks whose listeners are registered by a call, such as `app.command(...)`, have in common."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile

from tree_sitter import Node

from migrator.analysis import calls, patterns
from migrator.analysis.graph import Listening, Scope
from migrator.analysis.values import (
    DATA,
    HOLE,
    Func,
    Instance,
    Lib,
    Regex,
    Value,
    guess,
    listed,
    string_of,
)
from migrator.frameworks import decorated
from migrator.frameworks.records import Bot, Framework, Handler, Protection, Typed
from migrator.nest.application import Application
from migrator.nest.boot import written_arguments
from migrator.plan.model import Guard
from migrator.typescript import syntax

_NAME = re.compile(r"/?(\w[\w-]*)")
_MARKS_A_COMMAND = re.compile(r"command|slash|cmd", re.IGNORECASE)


def handler_of(listening: Listening, function: Value, arguments: Callable[[Typed], list[Value]]) -> Handler:
    frame = listening.scope.frame
    receiver = function.this if isinstance(function, Func) and function.this else frame.this
    host = receiver.info if isinstance(receiver, Instance) else None
    return Handler(frame.file, listening.node, host, function, arguments)


def command_names(pattern: Value) -> list[str | None]:
    """The names that a string or a regular expression accepts. None stands for every command."""
    if not isinstance(pattern, Regex):
        return [name] if (name := guess(pattern)) and HOLE not in name else []
    openings = patterns.openings(pattern.source)
    found = [_NAME.match(each.text) for each in openings]
    # Of `/deploy(-dev)?`, the name without its optional part is the command, and not an alias of it.
    names = list(dict.fromkeys(f"/{each[1]}" for each in found if each))
    return [name for name in names if not any(_extends(name, other, pattern) for other in names)] or [None]


def _extends(name: str, other: str, pattern: Regex) -> bool:
    return name != other and other[1:] in name and ")?" in pattern.source


def slashed_names(pattern: Regex) -> dict[str, bool]:
    """The commands that a pattern for a whole message takes, and whether it takes anything after each."""
    found: dict[str, bool] = {}
    openings = patterns.openings(pattern.source)
    for opening in openings:
        word, space, _ = opening.text.partition(" ")
        is_whole = space or opening.then != "more" or patterns.may_end_a_word(pattern.source, word)
        is_respelled = space and opening._replace(text=opening.text.replace(" ", "_")) in openings  # `/a[ _]b`
        if word.startswith("/") and not is_respelled and _NAME.fullmatch(word) and is_whole:
            found[word] = found.get(word, False) or bool(space) or opening.then != "end"
    return found


def marked_commands(bot: Bot, framework: Framework) -> Iterator[tuple[str, int, Handler]]:
    """The methods that a home-made `@Command('name')` marks, where the bot's own code looks for such marks."""
    app, using = bot.app, bot.files_using(framework)
    if not using or set(using).isdisjoint(decorated.explorers(app)):
        return
    files = app.project.index.files_naming(*decorated.DEFINES_A_DECORATOR)
    for info, owner, node, decorators in [*decorated.methods(app, files), *decorated.marked_classes(app, files)]:
        is_taken = any(other.wraps(each.package or "") for other in bot.frameworks for each in decorators)
        marks = [each for each in decorators if each.package is None and _MARKS_A_COMMAND.search(each.name)]
        for mark in marks if owner.file in using and not is_taken else ():
            if name := _NAME.fullmatch(mark.text() or mark.text("command") or ""):
                handler = decorated.handler(app, info, owner, node, framework.payload)
                yield f"/{name[1]}", mark.line, handler


def middleware(listening: Listening, skip: int, keep_last: bool = False) -> list[Protection]:
    written = written_arguments(listening.node)
    functions = listening.arguments[skip : None if keep_last else -1]
    found = []
    narrowing = [(skip, each) for each in dict.fromkeys(listed(listening.on.held)) if isinstance(each, Func)]
    for index, function in [*narrowing, *enumerate(functions, skip)]:
        if string_of(function) is not None:
            continue
        node = written[min(index, len(written) - 1)]
        file, place = (
            (function.scope.file, function.node) if isinstance(function, Func) else (listening.scope.file, node)
        )
        guard = Guard(
            name=_spelled(node) if (index, function) not in narrowing else getattr(function, "name", None) or "filter",
            kind="middleware",
            file=file.path,
            line=syntax.line(place),
        )
        is_the_packages = isinstance(function, Lib) and not any(calls.functions_in([function]))
        found.append(Protection(guard, None if is_the_packages else partial(run_middleware, function)))
    return found


def global_middleware(
    app: Application, listenings: list[Listening], handler: Handler, packages: tuple[str, ...]
) -> list[Protection]:
    uses = {
        (each.node.id, *[one.node.id for one in each.arguments if isinstance(one, Func)]): each
        for each in listenings
        if each.on.method == "use" and each.on.package.startswith(packages)
    }
    return [
        protection
        for each in uses.values()
        if app.modules.share_an_app(each.scope.frame.owner, handler.host) and ".router." not in each.on.path
        for protection in middleware(each, 0, keep_last=True)
    ]


def _spelled(node: Node) -> str:
    if node.type in ("arrow_function", "function_expression"):
        return "middleware"
    words = [each for each in takewhile("(".__ne__, syntax.tokens(node)) if each.replace("$", "_").isidentifier()]
    return next((word for word in reversed(words) if word not in ("bind", "this", "use")), "middleware")


def run_middleware(function: Value, scope: Scope, arguments: list[Value], node: Node) -> None:
    """It may be an object with a `middleware` method, a package's wrapper of the bot's functions, or a factory."""
    if calls.defines(function, "middleware"):
        function = calls.call_method(function, "middleware", [], scope, node)
    for each in [one for one, _ in calls.functions_in([function])] if isinstance(function, Lib) else [function]:
        made = calls.call(each, [*arguments, DATA], scope, node)
        if isinstance(made, Func):
            calls.call(made, [*arguments, DATA], scope, node)
