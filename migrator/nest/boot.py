"""Reads the code that registers listeners when the bot starts, such as `app.command(...)`."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from tree_sitter import Node

from migrator.analysis import instances, names, statements
from migrator.analysis.classes import ClassInfo
from migrator.analysis.graph import Listening
from migrator.analysis.values import HOLE, LIVE, Func, Obj, Regex, guess, listed
from migrator.nest.application import Application
from migrator.nest.sites import outermost
from migrator.typescript import syntax
from migrator.typescript.source import SourceFile

_CALLER_LEVELS = 2
_MOST_CALLERS = 50
_NAMING = ("command", "action", "view", "onText", "hears", "callbackQuery")  # the other methods' names are common


def read_registrations(app: Application, files: set[SourceFile], methods: set[str]) -> list[Listening]:
    """The calls of the `methods` that are made at start-up. `files` are those that import a chat framework."""
    interpreter = app.interpreter
    sites: dict[tuple[SourceFile, Node], list[Node]] = {}
    for call in app.calls_of(*sorted(methods)):
        site = syntax.callee(call.node).child_by_field_name("property")
        if site is not None and call.written and (call.name in _NAMING or _is_near(app, call.file, files)):
            sites.setdefault((call.file, outermost(site)), []).append(site)
    for (file, function), within in sites.items():
        read_function(app, file, function)
        _read_callers(app, file, function, [site for site in within if syntax.text(site) in _NAMING], _CALLER_LEVELS)
    clear = {each.node.id for each in interpreter.listenings if is_clear(each)}
    distinct = {_identity(each): each for each in interpreter.listenings if is_clear(each) or each.node.id not in clear}
    return list(distinct.values())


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
