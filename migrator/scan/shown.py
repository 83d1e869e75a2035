"""Which fields of a use case's result the command's reply shows, since a tool is to show no more."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from migrator.plan.model import JsonSchema
from migrator.scan import code
from migrator.scan.features import Feature
from migrator.scan.signature import NAMES_A_SECRET
from migrator.typescript import slicing, syntax
from migrator.typescript.index import Occurrence
from migrator.typescript.project import Project
from migrator.typescript.queries import of_type

_PATTERNS = ("shorthand_property_identifier_pattern", "pair_pattern")
_READS = (*syntax.ACCESSES, *_PATTERNS)
_SHOWS_ALL = {"stringify": "JSON", "entries": "Object", "values": "Object"}
_PICKS_ROWS = ("filter", "find")
_BRANCHES = ("switch_case", "switch_default", "if_statement")


class Shown(NamedTuple):
    schema: JsonSchema | None  # the result, cut down to what is shown
    hidden: list[str]  # the rest, as "items.email"
    withholds: bool  # it keeps back rows or what may be secret, and not just a detail


def shown_of(project: Project, feature: Feature, result: JsonSchema) -> Shown:
    """A field counts as shown where the code that follows the call, or a formatter that this uses, reads its name."""
    pieces = _after_the_call(project, feature)
    found = [each.node for each in code.find(pieces, *_READS, "call_expression")]
    calls = {each: code.method_of(each) for each in found if each.type == "call_expression"}
    names, paths = _names_read([each for each in found if each not in calls]), _paths(result)
    everything = {path[-1] for path in paths}
    variables = _result_variables(feature)
    if any(
        method in _SHOWS_ALL
        and syntax.dotted_name(syntax.callee(call)) == f"{_SHOWS_ALL[method]}.{method}"
        and variables & {*map(syntax.dotted_name, syntax.arguments(call))}
        for call, method in calls.items()
    ):
        names |= everything
    picks = [each for call, method in calls.items() if method in _PICKS_ROWS for each in syntax.arguments(call)]
    picked_by = _names_read([each for pick in picks for each in of_type(pick, *_READS)])
    cut = _cut(result, {name for name in names if not NAMES_A_SECRET.search(name)}, picked_by)
    kept = set(_paths(cut or {}))
    lost = [path for path in paths if path not in kept]
    hidden = [".".join(path) for path in lost if path[:-1] not in lost]
    is_used = bool(names & (everything | {"length"}))
    may_hold_a_secret = _has_an_open_part(result) or any(NAMES_A_SECRET.search(path[-1]) for path in lost)
    withholds = may_hold_a_secret or (is_used and _lists(result) > _lists(cut or {}) == 0)
    return Shown(cut, hidden, withholds)


def _names_read(reads: list[Node]) -> set[str]:
    names = (syntax.property_name(each) if each.type in _PATTERNS else syntax.member_name(each) for each in reads)
    return set(filter(None, names))


def _after_the_call(project: Project, feature: Feature) -> list[Occurrence]:
    """A sibling's branch of the handler may show more, so only the call's own counts, if the result stays in it."""
    assert feature.branch is not None and feature.call is not None
    caller, handler_slice = feature.call.caller, feature.branch.handler_slice
    pieces = code.of_frames(handler_slice.frames)
    if (call := code.call_at(feature.call.edge.site)) is not None:
        around = [*syntax.ancestors(caller.file.root, call), call]
        branches = [
            inner if each.type == "if_statement" else each
            for each, inner in pairwise(around)
            if each.type in _BRANCHES and inner.type != "parenthesized_expression"
        ]
        is_in_a_closure = slicing.function_around(caller.file, call) != (
            branches and slicing.function_around(caller.file, branches[-1])
        )
        stays = is_in_a_closure or syntax.wrapped(call)[1].type not in ("return_statement", "assignment_expression")
        if branches and stays:
            pieces = [Occurrence(caller.file, branches[-1])]
    formatters = [
        each.edge.target
        for each in handler_slice.calls
        if each.name != feature.call.name and each.edge.target.effect_free
    ]
    own = code.with_helpers(project, pieces, caller.owner)
    return [
        *own,
        *[each for frame in formatters for each in code.with_helpers(project, code.of_frames([frame]), frame.owner)],
    ]


def _result_variables(feature: Feature) -> set[str | None]:
    call = code.call_at(feature.call.edge.site) if feature.call else None
    holder = syntax.wrapped(call)[1] if call else None
    return {syntax.text(code.field(holder, "name"))} if holder and holder.type == "variable_declarator" else set()


def _inner(schema: JsonSchema) -> list[JsonSchema]:
    """What stands in the same place: its alternatives, and a list's items."""
    parts = [
        *schema.get("anyOf", ()),
        *schema.get("oneOf", ()),
        schema.get("items"),
        schema.get("additionalProperties"),
    ]
    return [each for each in parts if isinstance(each, dict)]


def _paths(schema: JsonSchema, above: tuple[str, ...] = ()) -> list[tuple[str, ...]]:
    def walk() -> Iterator[tuple[str, ...]]:
        for name, each in schema.get("properties", {}).items():
            yield (*above, name)
            yield from _paths(each, (*above, name)) if isinstance(each, dict) else ()
        for each in _inner(schema):
            yield from _paths(each, above)

    return list(dict.fromkeys(walk()))


def _lists(schema: JsonSchema) -> int:
    """How many lists of records it has."""
    return (isinstance(items := schema.get("items"), dict) and bool(_paths(items))) + sum(map(_lists, _below(schema)))


def _below(schema: JsonSchema) -> list[JsonSchema]:
    fields = [each for each in schema.get("properties", {}).values() if isinstance(each, dict)]
    return [*_inner(schema), *schema.get("prefixItems", ()), *fields]


def _has_an_open_part(schema: JsonSchema) -> bool:
    """Such as a field of the type `any`, of which nobody can say what a direct call would return."""
    below = _below(schema)
    return any(map(_has_an_open_part, below)) if below or "properties" in schema else _is_open(schema)


def _is_open(schema: JsonSchema) -> bool:
    """Of a schema that names no parts. The bridge lets everything through there."""
    types = schema.get("type", "object")
    holds_more = not {"object", "array"}.isdisjoint(types if isinstance(types, list) else [types])
    return holds_more and not schema.keys() & {"enum", "const"}


def _cut(schema: JsonSchema, names: set[str], picked_by: set[str]) -> JsonSchema | None:
    if properties := schema.get("properties"):
        inner = {
            name: _cut(each, names, picked_by)
            for name, each in properties.items()
            if name in names and isinstance(each, dict)
        }
        kept = {name: each for name, each in inner.items() if each is not None}
        required = [name for name in schema.get("required", ()) if name in kept]
        rest = {key: value for key, value in schema.items() if key not in ("required", "additionalProperties")}
        return rest | {"properties": kept} | ({"required": required} if required else {}) if kept else None
    if isinstance(items := schema.get("items"), dict):
        is_filtered = any(path[0] in picked_by for path in _paths(items))
        rows = None if is_filtered else _cut(items, names, picked_by)
        return None if rows is None else schema | {"items": rows}
    for keyword in schema.keys() & {"anyOf", "oneOf"}:
        choices = [_cut(each, names, picked_by) for each in schema[keyword]]
        rest = {key: value for key, value in schema.items() if key != keyword}
        return None if None in choices else rest | {"anyOf": choices}
    return None if _is_open(schema) else schema
