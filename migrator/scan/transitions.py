"""Finds the bot's own table of which status may follow which."""

from collections.abc import Iterable

from tree_sitter import Node

from migrator.analysis.graph import Frame
from migrator.analysis.interpreter import Interpreter
from migrator.analysis.values import Items, fields_of, options, string_of
from migrator.plan import statuses
from migrator.plan.model import Proposal
from migrator.scan import code
from migrator.typescript import syntax
from migrator.typescript.index import Occurrence
from migrator.typescript.source import SourceFile

_LISTS = ("array", "new_expression")


def with_transitions(interpreter: Interpreter, proposal: Proposal, frames: Iterable[Frame]) -> Proposal:
    if (key := statuses.status_field(proposal)) is None:
        return proposal
    project, states = interpreter.project, statuses.states_of(proposal.input_schema["properties"][key])
    spellings = {spelling for each in states for spelling in (each, each.upper(), each.title().replace("_", ""))}
    files = project.index.files_naming(*spellings)
    tables = {
        place: table
        for place in [Occurrence(file, node) for file in files for node in code.own_nodes(file.root)]
        if _holds_lists(place.node) and (table := _table(interpreter, *place, states))
    }
    used = code.with_helpers(project, code.of_frames(frames)) if tables else []
    names = {
        name
        for each in used
        for found in [project.index.references(*each)]
        for name in (
            *found.names,
            *found.own_members,
        )
    }
    consulted = [table for place, table in tables.items() if _name_of(place.node) in names]
    # Two tables over the same states may mean different things, such as what follows and what precedes.
    candidates = consulted or list(tables.values())
    if len(candidates) != 1:
        return proposal
    return proposal.model_copy(update={"transitions": candidates[0], "checks_transitions": bool(consulted)})


def _holds_lists(node: Node) -> bool:
    """Whether it is an object, or a Map of entries, in which some value is a list or a Set."""
    if node.type == "object":
        values = [each.child_by_field_name("value") for each in syntax.parts(node)]
        return any(each is not None and each.type in (*_LISTS, "as_expression") for each in values)
    given = syntax.arguments(node) if node.type == "new_expression" else []
    entries = [entry for each in given if each.type == "array" for entry in syntax.parts(each) if entry.type == "array"]
    return any(value.type in _LISTS for entry in entries for value in syntax.parts(entry)[1:])


def _table(interpreter: Interpreter, file: SourceFile, node: Node, states: list[str]) -> dict[str, list[str]] | None:
    entries = (
        [syntax.parts(each) for each in syntax.parts(syntax.arguments(node)[0])]
        if node.type == "new_expression"
        else []
    )
    rows = {
        string_of(interpreter.evaluate(file, each[0])): interpreter.evaluate(file, each[-1]) for each in entries if each
    }
    table: dict[str, list[str]] = {}
    for current, following in (rows or fields_of(interpreter.evaluate(file, node))).items():
        lists = [each for each in options(following) if isinstance(each, Items)]
        names = [string_of(option) for each in lists for item in each.items for option in options(item)]
        if current is None or not lists or None in names:
            return None
        table[current] = [*map(str, names)]
    reached = {each for following in table.values() for each in following}
    is_about_them = (
        len(table) > 1 and reached and {*table, *reached} >= set(states) and reached & {*table, *states} == reached
    )
    return table if is_about_them and len(table.keys() & set(states)) * 2 >= len(table) else None


def _name_of(table: Node) -> str | None:
    holder = syntax.wrapped(table)[1]
    while holder.type in ("arguments", "call_expression") and holder.parent is not None:  # Object.freeze(...)
        holder = syntax.wrapped(holder)[1]
    return syntax.property_name(holder)
