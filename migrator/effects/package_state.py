"""State that a package keeps in the bot's memory, such as a client's defaults, a search index or a time zone."""

import re

from tree_sitter import Node

from migrator.analysis import builtins, demand, expressions, heap, stores, timers
from migrator.analysis.graph import Scope
from migrator.analysis.values import CALLER, INPUT, LIVE, Lib, Value, taint_of
from migrator.effects.rules import Library
from migrator.typescript import slicing, syntax
from migrator.typescript.mutations import mutation_of

_HELPERS = ("dates", "text", "utilities")
_WITH_BUILDERS = ("discord", "message-builders")
_BUILDS = re.compile(r"set|add|splice")
_TAKES_SOMETHING_IN = re.compile(r"(?:set|remove|update|change)[A-Z]\w*|(?:add|create|insert|register)\w*|locale")


def note_assignment(holder: Lib, name: str | None, value: Value, scope: Scope, node: Node) -> None:
    target = node.child_by_field_name("left")
    if value.taint & INPUT and target is not None and stores.is_reached_from_outside(target, scope):
        stores.record(stores.MEMORY, holder.path, f"{holder.path}.{name or 'any'}", scope, node)


def _note_building(callee: Lib, arguments: list[Value], scope: Scope, node: Node) -> None:
    """A shared builder keeps what is added to it. What is set lasts only until the next call, unless others show it."""
    adds, access = callee.method.startswith(("add", "splice")), syntax.access_named_by(node)
    if access is None or not (adds or (callee.method.startswith("set") and taint_of(arguments) & (INPUT | CALLER))):
        return
    holder, interpreter = syntax.receiver(access), scope.interpreter
    while holder.type == "call_expression" and _BUILDS.match(syntax.member_name(syntax.callee(holder)) or ""):
        holder = syntax.receiver(syntax.callee(holder))
    holder = syntax.unwrapped((slicing.definitions(interpreter.project.index, scope.file, holder) or [holder])[-1])
    name = syntax.dotted_name(holder)
    if name is None or interpreter.is_starting or not stores.is_reached_from_outside(holder, scope):
        return
    if holder.type == "identifier":
        uses = demand.uses_of_name(interpreter, scope.file, holder)
    elif (owner := scope.frame.owner) and not _is_a_getter(field := name.rpartition(".")[2], scope):
        uses = demand.uses_of_member(owner, field)
    else:
        return
    function = scope.frame.node or node
    elsewhere = [each for file, each in uses if file is not scope.file or not syntax.contains(function, each)]
    if adds or any(not syntax.is_declared_by(each) and mutation_of(each) is None for each in elsewhere):
        stores.record(stores.MEMORY, name, callee.method, scope, node)


def _is_a_getter(name: str, scope: Scope) -> bool:
    members = [each for info in scope.interpreter.classes.defining(name) for each in info.members[name]]
    return bool(members) and all(each.type == "method_definition" for each in members)


def note_remembering(callee: Lib, scope: Scope, node: Node) -> None:
    """An object such as a model's chat is changed by each call, which matters unless this call made it."""
    access = syntax.access_named_by(node)
    holder = syntax.receiver(access) if access is not None else node
    given = slicing.definitions(scope.interpreter.project.index, scope.file, holder) or [holder]
    if any(_is_kept(syntax.unwrapped(each), callee, scope) for each in given):
        stores.record(stores.MEMORY, callee.package, callee.method, scope, node)


def _is_kept(written: Node, callee: Lib, scope: Scope) -> bool:
    if syntax.operator(written) in ("??", "||", "??=", "||="):
        return _is_kept(syntax.unwrapped(syntax.parts(written)[0]), callee, scope)
    if written.type == "call_expression":
        # A method of the bot's may look one up or make one, and only the first leaves no trace of its making.
        is_looked_up = syntax.member_name(syntax.callee(written)) == "get"
        if not is_looked_up and (callee.origin != heap.KEPT or callee.path.count(".") > 1):
            return False
    return stores.is_reached_from_outside(written, scope)


def is_on_a_copy(method: Node) -> bool:
    """`session.items.slice().sort()`."""
    access = syntax.access_named_by(method)
    holder = syntax.receiver(access) if access is not None else method
    return holder.type == "call_expression" and syntax.member_name(syntax.callee(holder)) in builtins.COPYING_METHODS


def note_call(library: Library, callee: Lib, arguments: list[Value], scope: Scope, node: Node) -> None:
    if library.default == "pure":
        _note_helping(library, callee, arguments, scope, node)
    if library.name in _WITH_BUILDERS and "Builder." in callee.path:
        _note_building(callee, arguments, scope, node)


def _note_helping(library: Library, callee: Lib, arguments: list[Value], scope: Scope, node: Node) -> None:
    """A helper that is given the user's input, and whose result is dropped, was called to keep that input."""
    timers.called_helper(callee, expressions.argument(arguments, 0), scope, node)
    if library.name not in _HELPERS or taint_of(arguments) & (INPUT | LIVE) != INPUT:
        return
    access = syntax.access_named_by(node)
    call = syntax.call_of(access) if access is not None and syntax.dotted_name(access) else None
    if call is None or access is None or not _TAKES_SOMETHING_IN.fullmatch(callee.method):
        return
    if syntax.wrapped(call)[1].type == "expression_statement" and stores.is_reached_from_outside(access, scope):
        stores.record(stores.MEMORY, callee.package, callee.method, scope, node)
