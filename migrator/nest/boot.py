"""Reads the code that registers listeners when the bot starts, such as `app.command(...)`."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

from tree_sitter import Node

from migrator.analysis import calls, instances, members, names, statements
from migrator.analysis.classes import ClassInfo
from migrator.analysis.graph import Listening
from migrator.analysis.values import HOLE, LIVE, Func, Lib, Obj, Regex, Unknown, Value, guess, join, listed
from migrator.nest.application import Application
from migrator.nest.sites import Site, outermost
from migrator.nest.streams import Streams
from migrator.typescript import slicing, syntax
from migrator.typescript.source import SourceFile

_CALLER_LEVELS = 2
_MOST_CALLERS = 50
_NAMING = ("command", "action", "view", "onText", "hears", "callbackQuery")  # the other methods' names are common
_GIVEN_THE_EMITTER = ("fromEvent", "on", "once")  # RxJS's, and those of Node's `events`

ADDS_A_LISTENER = ("on", "addListener", "prependListener", "once", "prependOnceListener")

ClientOf = Callable[[Site, Node, Node], Lib | None]
"""For a call, what it listens on and what for: the chat client, if that may hand the listener a payload."""


def read_registrations(
    app: Application, files: set[SourceFile], methods: set[str], client_of: ClientOf
) -> list[Listening]:
    """The calls of the `methods`, which are taken to be made at start-up. `files` import a chat framework."""
    interpreter = app.interpreter
    sites: dict[tuple[SourceFile, Node], list[Node]] = {}
    for call in app.calls_of(*sorted(methods)):
        site = syntax.callee(call.node).child_by_field_name("property")
        if site is not None and call.written and (call.name in _NAMING or _is_near(app, call.file, files)):
            sites.setdefault((call.file, outermost(site)), []).append(site)
    for (file, function), within in sites.items():
        read_function(app, file, function)
        _read_callers(app, file, function, [site for site in within if syntax.text(site) in _NAMING], _CALLER_LEVELS)
    for call in app.calls_of(*sorted(methods)):
        _read_if_missed(app, call, client_of)
        _read_if_unnamed(app, call, client_of)
    for call in app.calls_of(*_GIVEN_THE_EMITTER) if methods else ():
        _read_stream(app, call, client_of)
    clear = {each.node.id for each in interpreter.listenings if is_clear(each)}
    distinct = {_identity(each): each for each in interpreter.listenings if is_clear(each) or each.node.id not in clear}
    return list(distinct.values())


def _read_if_missed(app: Application, call: Site, client_of: ClientOf) -> None:
    """A callback may register it, as that of `ready` does, and the client may be a parameter without a type."""
    listenings, method = app.interpreter.listenings, syntax.callee(call.node).child_by_field_name("property")
    if method is None or call.receiver is None or not call.written or any(each.node == method for each in listenings):
        return
    if (client := client_of(call, call.receiver, call.written[0])) is None or _is_left_out(app, call):
        return
    with starting(app):
        # Read as a whole, a loop in the callback pairs each name with its own listener.
        around = slicing.function_around(call.file, call.node)
        if around is not None and around.type in ("arrow_function", "function_expression"):
            callback = Site(app.interpreter, call.file, around, call.name).value(around)
            if isinstance(callback, Func):
                app.interpreter.read(callback, None)
        if not any(each.node == method for each in listenings):
            arguments = [call.value(each) for each in call.written]
            listenings.append(Listening(members.step(client, call.name), arguments, call.scope(), method))


def _is_left_out(app: Application, call: Site) -> bool:
    return call.owner is not None and not any(_made(app, call.owner))


def _read_if_unnamed(app: Application, call: Site, client_of: ClientOf) -> None:
    """A function that gets the event as a parameter is read from where it is called."""
    listenings, method = app.interpreter.listenings, syntax.callee(call.node).child_by_field_name("property")
    unnamed = [each for each in listenings if each.node == method and not _names_its_event(each)]
    if call.name in ADDS_A_LISTENER and unnamed and call.receiver and client_of(call, call.receiver, call.written[0]):
        before = len(listenings)
        read_with_callers(app, call.file, outermost(call.node))
        if any(each.node == method for each in listenings[before:]):
            # What was read without its caller says less than these do.
            listenings[:] = [each for each in listenings if each not in unnamed or not each.scope.frame.is_by_types]


def _names_its_event(listening: Listening) -> bool:
    return all(isinstance(each, Lib) or HOLE not in (guess(each) or HOLE) for each in listed(listening.arguments[0]))


def _read_stream(app: Application, call: Site, client_of: ClientOf) -> None:
    """`fromEvent(client, name)` and its like are noted as `client.on(name, listener)`."""
    if len(call.written) < 2 or call.written[0].type == "string" or call.written[1].type in syntax.FUNCTIONS:
        return
    is_a_function = call.receiver is None or syntax.text(call.receiver).lower() in ("events", "eventemitter")
    if (is_a_function or call.name == "fromEvent") and (client := client_of(call, *call.written[:2])):
        if _is_left_out(app, call):
            return
        with starting(app):
            arguments = [call.argument(1), _subscribers(call)]
        app.interpreter.listenings.append(Listening(members.step(client, "on"), arguments, call.scope(), call.node))


def _subscribers(stream: Site) -> Value:
    operands: list[Node] = []
    link, is_piped = stream.node, False
    while (access := syntax.wrapped(link)[1]).type in syntax.ACCESSES and (call := syntax.call_of(access)):
        link, given = call, syntax.arguments(call)
        if syntax.member_name(access) == "subscribe":
            values = [stream.value(each) for each in [*operands, *given]]
            functions: list[Value] = [*dict(calls.functions_in(values))]
            # An operator may hand on something other than the payload, so the stream is also fed an unknown value.
            feed = Lib("rxjs", "Subject.next", origin=Streams.made_at(stream.node))
            return join([*functions, feed] if is_piped or not functions else functions)
        operands += [one for each in given if each.type == "call_expression" for one in syntax.arguments(each)]
        is_piped = True
    return Unknown(f"the code that takes the events of {stream.name} in {stream.file.path}")


def _identity(listening: Listening) -> Hashable:
    """Equal for a registration that was read twice: by itself, and from its caller."""
    given = [(each.node, each.this) if isinstance(each, Func) else each.key(2) for each in listening.arguments]
    return listening.node, listening.scope.frame.this, *given


def _is_near(app: Application, file: SourceFile, files: set[SourceFile]) -> bool:
    specifiers = app.project.scope(file).specifiers
    return file in files or any(app.project.resolve_module(file, each) in files for each in specifiers)


def is_clear(listening: Listening) -> bool:
    """Whether both the name and the listener are known."""
    if not listening.arguments or not listening.arguments[-1].taint & LIVE:
        return False
    patterns = listed(listening.arguments[0])
    is_named = any(isinstance(each, Regex | Obj | Func) or HOLE not in (guess(each) or HOLE) for each in patterns)
    return is_named or listening.on.method not in _NAMING


def written_arguments(method: Node) -> list[Node]:
    """The arguments of a call such as `app.command(...)`, from the name of its method."""
    call = method.parent.parent if method.parent else None
    return syntax.parts(call.child_by_field_name("arguments")) if call else []


@contextmanager
def starting(app: Application, is_starting: bool = True) -> Iterator[None]:
    """Code that runs when the bot starts is read exactly: a loop, for each of its elements."""
    was_starting, app.interpreter.booting = app.interpreter.booting, is_starting
    try:
        yield
    finally:
        app.interpreter.booting = was_starting


def read_function(app: Application, file: SourceFile, function: Node) -> None:
    """Reads a class's member, or a statement at the top of a file, as code that runs when the bot starts."""
    with starting(app):
        _read(app, file, function)


def read_with_callers(app: Application, file: SourceFile, function: Node, levels: int = _CALLER_LEVELS) -> None:
    """A function that has parameters is also read from where it is called, which shows what it is given."""
    read_function(app, file, function)
    named = _named_by(function)
    written = syntax.unwrapped(named.child_by_field_name("value") or named)
    if levels and written.type in syntax.FUNCTIONS and syntax.parameters(written):
        for other, caller in _callers(app, function):
            read_with_callers(app, other, caller, levels - 1)


def _read(app: Application, file: SourceFile, function: Node) -> None:
    interpreter = app.interpreter
    body = function.parent
    if body is not None and body.type == "class_body" and body.parent is not None:
        owner = interpreter.classes.of(file, body.parent)
        for info in _made(app, owner):
            name, written = syntax.property_name(function) or "", function.child_by_field_name("value") or function
            arguments = (
                instances.constructor_arguments(info.singleton, owner, written) if name == "constructor" else None
            )
            if written.child_by_field_name("body") is not None:
                interpreter.read(instances.method(info.singleton, owner, name, written), arguments)
        return
    scope = interpreter.top_scope(file)
    declared = [each for each in app.project.declarations(file).values() if function in (each.node, each.node.parent)]
    for value in [names.of_symbol(each, scope) for each in declared]:
        if isinstance(value, Func):
            interpreter.read(value, None)
    if not declared:
        statements.run(function, scope)


def _made(app: Application, owner: ClassInfo) -> Iterator[ClassInfo]:
    heirs = app.interpreter.classes.behind(owner.node)
    for info in heirs if owner.is_abstract else [owner, *heirs]:
        if app.modules.is_registered(info) or not syntax.decorators(info.node):
            yield info


def _read_callers(app: Application, file: SourceFile, function: Node, sites: list[Node], levels: int) -> None:
    """A function that gets the name, the listener or the app as a parameter is read from where it is called."""
    open_sites = {site.id for site in sites} - {each.node.id for each in app.interpreter.listenings if is_clear(each)}
    if not open_sites or not levels:
        return
    callers = _callers(app, function)
    for other, caller in callers:
        read_function(app, other, caller)
    for other, caller in callers:
        _read_callers(app, other, caller, sites, levels - 1)


def _named_by(function: Node) -> Node:
    return function if function.type != "lexical_declaration" else syntax.parts(function)[0]


def _callers(app: Application, function: Node) -> list[tuple[SourceFile, Node]]:
    name = syntax.property_name(_named_by(function))
    if not name or name == "constructor":
        return []
    uses = [(other, outermost(use)) for other, use in app.project.index.occurrences(name)]
    callers = [
        (other, caller)
        for other, caller in dict.fromkeys(uses)
        if caller != function and caller.type != "import_statement"
    ]
    return callers[:_MOST_CALLERS]
