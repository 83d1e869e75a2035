"""Data that a package keeps and only lends, as settings and caches in memory do. A change to it outlives the call."""

from __future__ import annotations

from tree_sitter import Node

from migrator.analysis import aliases, declared, demand, heap, helpers, stores
from migrator.analysis.graph import Scope
from migrator.analysis.values import Lib
from migrator.typescript import syntax
from migrator.typescript.index import Occurrence


def watch_result(getter: Node, scope: Scope) -> None:
    """`getter` is the name of a method such as `get`."""
    call = syntax.call_named_by(getter)
    typed = syntax.parts(call.child_by_field_name("type_arguments")) if call is not None else []
    if call is not None and not (typed and declared.is_primitive(typed[0])):
        _watch(syntax.dotted_name(syntax.callee(call)) or syntax.text(getter), call, scope, is_flat=False)


def watch_environment(use: Node, scope: Scope) -> None:
    """`process.env`, where it is handed on as a whole."""
    if use.type == "object_pattern":
        use = next((each for each in syntax.parts(use) if syntax.property_name(each) == "env"), use)
    if use.type not in syntax.ACCESSES or syntax.wrapped(use)[1].type not in syntax.ACCESSES:
        _watch("process.env", use, scope, is_flat=True)


def _watch(name: str, source: Node, scope: Scope, *, is_flat: bool) -> None:
    interpreter, key = scope.interpreter, ("lent", source.id)
    if interpreter.is_starting or key in interpreter.places:
        return
    use = Occurrence(scope.file, source)
    place = interpreter.places[key] = heap.Place(name, [use], is_shared=True)
    changes = aliases.changes_through(interpreter, [(use, ())], lambda path: not (is_flat and path))
    place.changes = [each for each in changes if _alters(each, scope) and not _is_on_a_replacement(each.site, source)]
    stores.watch(interpreter, place)


def _alters(change: aliases.Change, scope: Scope) -> bool:
    """Most settings are texts, which `hash.update(secret)` leaves alone. A sorted list holds what it held."""
    if change.kind == "escape":
        callees = demand.targets(scope.interpreter, change.at.file, syntax.callee(change.at.node))
        return any(isinstance(each, Lib) and helpers.changes(each.package, change.name or "") for each in callees)
    if change.kind == "call" and change.name == "sort":
        return "random" in syntax.tokens(change.at.node)
    return change.kind != "cancel"


def _is_on_a_replacement(site: Occurrence, source: Node) -> bool:
    """After a miss, the variable is given a new object, and that is filled."""
    for block in reversed(syntax.ancestors(site.file.root, site.node)):
        if syntax.contains(block, source):
            break
        for statement in syntax.parts(block) if block.type == "statement_block" else ():
            first = next(iter(syntax.parts(statement)), statement)
            if first.type == "assignment_expression" and first.end_byte <= site.node.start_byte:
                variable, value = syntax.parts(first)[0], syntax.parts(first)[-1]
                if syntax.text(variable) in syntax.tokens(site.node) and syntax.text(variable) not in syntax.tokens(
                    value
                ):
                    return True
    return False
