"""A modal or a keyboard that is made once is shown by whoever uses the constant or the field that holds it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from tree_sitter import Node

from migrator.analysis import demand
from migrator.analysis.graph import Component, Frame, Scope
from migrator.analysis.values import Value
from migrator.typescript import slicing, syntax
from migrator.typescript.index import Occurrence
from migrator.typescript.symbols import Asset

if TYPE_CHECKING:
    from migrator.analysis.heap import Place
    from migrator.analysis.interpreter import Interpreter

_BUILDER_DEPTH = 3


def keep(
    holder: Hashable, value: Value, scope: Scope, place: Place | None, uses: Callable[[], list[Occurrence]]
) -> None:
    """`scope` is the one in which its first value was made. Later statements may add to that."""
    interpreter, frames = scope.interpreter, [scope.frame]
    if interpreter.conventions.is_a_builder(value):
        frames += _fillings(interpreter, uses())
    elif place is not None and place.changes:
        frames += _fillings(interpreter, [each for each in place.uses if _names_a_component(interpreter, each)])
    for _ in range(_BUILDER_DEPTH if any(each.edges for each in frames) else 0):
        below = [edge.target for frame in frames for edge in frame.edges if not edge.target.effect_free]
        frames = list(dict.fromkeys([*frames, *below]))
    if found := [each for frame in frames for each in frame.components]:
        interpreter.shown[holder] = found


def _fillings(interpreter: Interpreter, uses: list[Occurrence]) -> Iterator[Frame]:
    """The statements that change what the names hold, and those that change the variables in these."""
    found = dict.fromkeys(uses)
    for file, use in (pending := list(found)):
        if (statement := _changing(use)) is None:
            continue
        scope = interpreter.top_scope(file)
        demand.value_at(interpreter, file, statement, scope)
        yield scope.frame
        for _, name in slicing.dotted_names(statement):
            binding = interpreter.project.index.bindings.of(file, name) if name.type == "identifier" else None
            others = interpreter.project.index.uses_of_local(file, binding) if binding else []
            pending += [each for each in others if each not in found]
            found |= dict.fromkeys(others)


def _changing(use: Node) -> Node | None:
    """What is assigned to it, or a statement of calls on it."""
    top, holder = syntax.wrapped(use)
    if holder.type == "assignment_expression" and holder.child_by_field_name("left") == top:
        return holder.child_by_field_name("right")
    while holder.type in ("call_expression", *syntax.ACCESSES) and holder.start_byte == top.start_byte:
        top, holder = syntax.wrapped(holder)
    return top if top.type == "call_expression" and holder.type in ("expression_statement", "arrow_function") else None


def _names_a_component(interpreter: Interpreter, use: Occurrence) -> bool:
    statement, conventions = _changing(use.node), interpreter.conventions
    named = interpreter.project.index.references(use.file, statement) if statement is not None else None
    return bool(named and (conventions.notable_methods & named.methods or conventions.notable_keys & named.keys))


def in_file(asset: Asset, interpreter: Interpreter) -> list[Component]:
    if asset not in interpreter.shown:
        interpreter.shown[asset] = interpreter.conventions.shown_by(asset.path, interpreter.project)
    return interpreter.shown[asset]


def show(holder: Hashable, scope: Scope) -> None:
    for each in scope.interpreter.shown.get(holder, ()):
        frame = scope.frame
        line = syntax.line(frame.node) if frame.node else each.line
        frame.components.append(replace(each, line=line, in_catch=frame.in_catch))
