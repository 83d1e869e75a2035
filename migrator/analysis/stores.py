"""State in the bot's own memory is a store, and a change to it is a write."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from migrator.analysis import aliases, builtins, change_operands, heap, helpers, incidental
from migrator.analysis.graph import Scope
from migrator.analysis.values import (
    CALLER,
    FALSE,
    INPUT,
    NOW,
    PLAIN,
    TRUE,
    Data,
    Instance,
    Items,
    Lib,
    Obj,
    Shape,
    Value,
    is_nullish,
)
from migrator.typescript import slicing, syntax
from migrator.typescript.index import Occurrence
from migrator.typescript.mutations import MUTATING_METHODS

if TYPE_CHECKING:
    from migrator.analysis.aliases import Change
    from migrator.analysis.interpreter import Interpreter

MEMORY, TIMER = "memory", "timer"
# The objects of helper packages that hold state, and the methods that change it.
_CHANGED_BY = {
    package: re.compile(methods)
    for packages, methods in {
        "lru-cache quick-lru node-cache @isaacs/ttlcache": r"m?set\w*|del|delete|take|clear|reset|flushAll|ttl|pop",
        "chess.js": r"move|undo|reset|clear|load\w*|put|remove\w*|set\w+",
        "mnemonist": r"(?:en|de)queue|push\w*|pop\w*|(?:un)?shift|add|set|delete|remove|clear|replace|consume",
        "moment moment-timezone": r"add|subtract|set|startOf|endOf",
        "rxjs": r"",  # only what a subject holds
        "p-queue": r"pause|start|clear",
        "bottleneck": r"add|stop|updateSettings|incrementReservoir",
        "opossum": r"open|close|enable|disable|shutdown",
        "stream node:stream csv csv-stringify fast-csv": r"write|end|push|destroy",
        "archiver": r"append|file|directory|finalize",
    }.items()
    for package in packages.split()
}
_CHANGES_A_DATE = {name for name in builtins.METHODS | builtins.VALUE_METHODS if name.startswith("set")}
SOURCES_MATTER = 3  # callers up


def holds_state(value: Value) -> bool:
    return isinstance(value, Lib) and value.package in _CHANGED_BY


def watch(interpreter: Interpreter, place: heap.Place) -> None:
    """From now on, code that reaches one of the place's changes has a write."""
    for change in place.changes or ():
        interpreter.watched.setdefault(change.site.node.id, {})[place, change] = None


def reached(site: Node, taint: int, scope: Scope) -> None:
    """`taint` is that of the key and the value."""
    for place, change in list(scope.interpreter.watched[site.id]):
        is_a_write = changes_state(place, change)
        if not is_a_write and (change.kind, change.name) != ("call", "sort"):
            continue
        if change.kind == "escape" and helpers.only_copies(scope.interpreter.project, *change.at):
            continue
        if change_operands.is_on_a_passing_instance(place, change, scope):
            continue
        if is_a_write:
            write(place, change.at, taint, scope, site, change)
        elif _sorts_as_the_user_says(place, change, taint, scope):
            record(MEMORY, place.name, place.name, scope, site)


def _sorts_as_the_user_says(place: heap.Place, change: Change, taint: int, scope: Scope) -> bool:
    """Such an order is more than for show, if other code sees it."""
    interpreter, (file, call) = scope.interpreter, change.at
    comparator = slicing.sources(interpreter.project.index, file, syntax.arguments(call))
    is_kept = any(isinstance(each, Items | Data | Shape) for each in heap.parts_at(place.value, change.path))
    if not comparator or not is_kept or not incidental.state_of(interpreter, place).shows_its_order:
        return False
    scope.frame.source_reach = SOURCES_MATTER
    function = slicing.function_around(file, call) or call
    switches = [each for each in syntax.ancestors(function, call) if each.type == "switch_statement"]
    tests = [*slicing.tests_before(function, call), *[syntax.parts(each)[0] for each in switches]]
    if change.site == change.at:
        taint |= change_operands.taint_in(comparator, scope)
    elif not change_operands.free_variables([*syntax.arguments(call), *tests], file, scope):
        return False  # a fixed order does not depend on the helper's other arguments
    return bool(taint & (INPUT | PLAIN | CALLER))


def changes_state(place: heap.Place, change: Change) -> bool:
    if change.kind == "escape":
        return helpers.may_change(change.name)
    parts = heap.parts_at(place.value, change.path)
    if change.kind != "call":
        return not parts or not all(isinstance(each, Instance) for each in parts)
    if change.name == "sort":
        # An order that is used on the spot is for show.
        is_kept = syntax.wrapped(change.at.node)[1].type == "expression_statement"
        return is_kept or "random" in syntax.tokens(change.at.node)
    methods = [_CHANGED_BY.get(each.package) for each in parts if isinstance(each, Lib)]
    if any(each and each.fullmatch(change.name or "") for each in methods):
        return True
    if change.name == "next":  # of an iterator or an observer; a subject is followed to its subscribers
        return bool(parts) and not any(isinstance(each, Lib | Instance | Obj | Shape) for each in parts)
    return change.name in MUTATING_METHODS | _CHANGES_A_DATE | {"refresh", "abort", "append"} and any(
        isinstance(each, Items | Data | Shape)
        or each is NOW
        or is_nullish(each)
        or (isinstance(each, Obj) and (each.is_map or change.name not in each.fields))
        for each in parts
    )


def write(
    place: heap.Place, at: Occurrence, taint: int, scope: Scope, node: Node, change: Change | None = None
) -> None:
    interpreter = scope.interpreter
    if change is not None and change.kind == "cancel":
        record(TIMER, place.name, change.name or "", scope, node)
    elif change is not None and change.kind == "call" and change.name in ("abort", "next"):
        record(MEMORY, place.name, change.name, scope, node)
    elif interpreter.is_starting or not incidental.is_incidental(interpreter, place, at, 0):
        record(MEMORY, place.name, place.name, scope, node)
    elif not incidental.is_incidental(interpreter, place, at, INPUT):
        scope.frame.source_reach = SOURCES_MATTER
        if node == at.node:
            taint |= change_operands.taint_in(incidental.state_of(interpreter, place).write_at(at).picks, scope)
        if taint & (INPUT | PLAIN) or (taint & CALLER and not incidental.is_incidental(interpreter, place, at, CALLER)):
            record(MEMORY, place.name, place.name, scope, node)
    elif node == at.node and _keeps_a_choice(place, at, taint, scope):
        record(MEMORY, place.name, place.name, scope, node)


def _keeps_a_choice(place: heap.Place, at: Occurrence, taint: int, scope: Scope) -> bool:
    """It looks like memoising, but the input decides the value and not the key."""
    state = incidental.state_of(scope.interpreter, place)
    if not state.memoises_loosely(at):
        return False
    scope.frame.source_reach = SOURCES_MATTER
    return bool(taint & (INPUT | PLAIN)) and not change_operands.taint_in(state.write_at(at).keys, scope) & (
        INPUT | PLAIN
    )


def record(target: str, subject: str, call: str, scope: Scope, node: Node) -> None:
    scope.sink("write", target, call, node).subject = subject


def is_changed_through_an_alias(interpreter: Interpreter, place: heap.Place) -> bool:
    """An `as const` object loses its protection in a cast, and where it is handed on as a whole."""
    key = ("thawed", place)
    if key not in interpreter.globals:
        interpreter.globals[key] = FALSE
        uses = [(use, ()) for use in place.uses if _may_thaw(use.node)]
        for each in aliases.changes_through(interpreter, uses, lambda path: True):
            is_a_helper = each.kind == "escape" and helpers.may_change(each.name)
            if is_a_helper or each.kind in ("assign", "delete", "reflect") or each.name in MUTATING_METHODS:
                interpreter.globals[key] = TRUE
    return interpreter.globals[key] is TRUE


def _may_thaw(use: Node) -> bool:
    part, holder = use, use.parent or use
    while holder.type in syntax.ACCESSES and holder.child_by_field_name("object") == part:
        part, holder = holder, holder.parent or holder
    is_handed_on = part == use and holder.type in ("arguments", "variable_declarator", "public_field_definition")
    return holder.type in ("as_expression", "type_assertion") or (is_handed_on and not syntax.is_declared_by(use))
