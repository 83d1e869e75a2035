"""What a handler does when its use case throws."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from migrator.analysis.graph import Edge, Frame, Sink
from migrator.analysis.interpreter import Interpreter
from migrator.analysis.values import Class
from migrator.effects.trace import acting_below, frames_below
from migrator.scan import code
from migrator.scan.features import Feature
from migrator.scan.handler_slice import Call, HandlerSlice
from migrator.typescript import syntax
from migrator.typescript.index import Occurrence
from migrator.typescript.queries import has_keyword

# The classes whose message the bridge passes on in a direct call.
_DOMAIN_ERROR = re.compile(r"(?:Domain|Business|UserFacing|Http|Telegraf)\w*(?:Error|Exception)")
_TELLS_ERRORS_APART = {"code", "status", "statusCode", "name", "response"}
_TOLERATING = ("Promise.allSettled", "Promise.any")
_LEAVING = ("return_statement", "throw_statement")
_NOTHING = ("null", "undefined", "false", "[]", "{}")


class Catch(NamedTuple):
    place: str
    is_lost: bool  # it answers in a way that a direct call would not
    recovers: bool  # it may make something other than a failure of it


def catches_of(interpreter: Interpreter, feature: Feature) -> list[Catch]:
    assert feature.branch is not None and feature.call is not None
    call, handler_slice, found = feature.call, feature.branch.handler_slice, []
    for frame in handler_slice.frames:
        inner = [each for each in frame.edges if each.target in handler_slice.frames or each is call.edge]
        caught = {each: clauses for each in inner if (clauses := list(_clauses(frame, each.site)))}
        leading = [each for each in caught if each is call.edge or call.caller in frames_below(each.target)]
        for clause in dict.fromkeys(clause for edge in leading for clause in caught[edge]):
            found.append(_judged(interpreter, frame, clause))
    return found


def apologised_for(interpreter: Interpreter, root: Frame, handler_slice: HandlerSlice) -> list[Call]:
    """The calls to other providers whose error the handler catches, reports, and does not go on from."""
    calls = {call.edge: call for call in handler_slice.calls if not call.edge.in_catch}
    is_alone = len({call.name for call in calls.values()}) == 1
    verdicts: list[tuple[Call, bool]] = []
    visited = {root}

    def visit(frame: Frame, *, is_reported: bool, is_last: bool) -> None:
        for edge in frame.edges:
            goes_deeper = edge.target in handler_slice.frames and edge.target not in visited and not edge.in_catch
            if not goes_deeper and edge not in calls:
                continue
            reports = is_reported
            if clauses := list(_clauses(frame, edge.site)):
                ends = all(_ends_its_function(frame, each) and not _is_silent(frame, each) for each in clauses)
                gives_up = is_alone or (is_last and ends)
                reports = gives_up and not any(_judged(interpreter, frame, each).recovers for each in clauses)
            if edge.site is not None and _is_settled_apart(frame, edge.site):
                reports = False
            if edge in calls:
                verdicts.append((calls[edge], reports))
            else:
                visited.add(edge.target)
                is_tail = is_last and edge.site is not None and _is_followed_by_nothing(frame, edge.site)
                visit(edge.target, is_reported=reports, is_last=is_tail or not edge.target.is_named)

    visit(root, is_reported=False, is_last=True)
    survived = {call.name for call, reports in verdicts if not reports}
    return list({call.name: call for call, _ in verdicts if call.name not in survived}.values())


def _is_settled_apart(frame: Frame, site: Node) -> bool:
    around = syntax.ancestors(frame.node, site) if frame.node is not None else []
    return any(each.type == "call_expression" and syntax.text(syntax.callee(each)) in _TOLERATING for each in around)


def _ends_its_function(frame: Frame, clause: Node) -> bool:
    last = syntax.parts(clause.child_by_field_name("body"))[-1:]
    leaves = clause.type == "catch_clause" and any(each.type in _LEAVING for each in last)
    return leaves or _is_followed_by_nothing(frame, clause)


def _is_silent(frame: Frame, clause: Node) -> bool:
    """It only swallows the error, as `catch { return null; }` does."""
    acts: list[Edge | Sink] = [*frame.sinks, *[each for each in frame.edges if not each.target.effect_free]]
    return (
        not any(each.site is not None and syntax.contains(clause, each.site) for each in acts)
        and not any(each.type == "throw_statement" for each in syntax.parts(clause.child_by_field_name("body")))
        and all(syntax.text(each) in _NOTHING for each in code.returned_by(clause))
    )


def _is_followed_by_nothing(frame: Frame, node: Node) -> bool:
    way = [*syntax.ancestors(frame.node, node), node] if frame.node is not None else []
    for around, inner in reversed(list(pairwise(way))):
        if around.type == "return_statement":
            return True
        if around.type in ("statement_block", "switch_case", "switch_default"):
            later = [each for each in syntax.parts(around) if each.start_byte >= inner.end_byte]
            if later and later[0].type != "break_statement":
                return later[0].type == "return_statement" and not syntax.parts(later[0])
    return True


def _clauses(frame: Frame, site: Node | None) -> Iterator[Node]:
    if (call := code.call_at(site)) is None or frame.node is None:
        return
    for around in syntax.ancestors(frame.node, call):
        handler = around.child_by_field_name("handler")
        if handler is not None and syntax.contains(code.field(around, "body"), call):
            yield handler
        elif (
            around.type == "call_expression"
            and code.method_of(around) == "catch"
            and syntax.contains(syntax.callee(around), call)
        ):
            yield from syntax.arguments(around)


def _is_a_domain_error(interpreter: Interpreter, name: Occurrence) -> bool:
    value = interpreter.evaluate(*name)
    lineage = value.info.lineage if isinstance(value, Class) else []
    bases = [syntax.text(base) for info in lineage for base in syntax.parts(info.extends)[:1]]
    return any(_DOMAIN_ERROR.fullmatch(each.rpartition(".")[2]) for each in (syntax.text(name.node), *bases))


def _judged(interpreter: Interpreter, frame: Frame, clause: Node) -> Catch:
    project = interpreter.project
    pieces = code.with_helpers(project, [Occurrence(frame.file, clause)], frame.owner)
    testing = [each for each in pieces if has_keyword(each.node, "instanceof")]
    tests = [
        Occurrence(file, syntax.parts(each)[-1])
        for file, each in code.find(testing, "binary_expression")
        if syntax.operator(each) == "instanceof"
    ]
    classes = [each for each in tests if syntax.text(each.node) != "Error"]
    members = {syntax.member_name(each.node) for each in code.find(pieces[:1], "member_expression")}
    others = [each for each in classes if not _is_a_domain_error(interpreter, each)]
    statements = syntax.parts(clause.child_by_field_name("body"))
    rethrows = bool(statements) and statements[-1].type == "throw_statement" and not code.returned_by(clause)
    inside = [each for each in frame.edges if each.site is not None and syntax.contains(clause, each.site)]
    answers = any(each.site is not None and syntax.contains(clause, each.site) for each in frame.sinks)
    works = any(
        sink.kind != "reply" and not sink.is_message
        for edge in inside
        for each in acting_below(edge.target)
        for sink in each.sinks
    )
    answers |= (
        any(not each.target.effect_free for each in inside)
        or "return" in project.index.references(frame.file, clause).keywords
    )
    tells_apart = bool(others or members & _TELLS_ERRORS_APART)
    is_lost = tells_apart or not (classes or (rethrows and not answers))
    return Catch(
        f"{frame.file.path}:{syntax.line(clause)}",
        is_lost,
        works or not (answers or rethrows) or (tells_apart and "message" not in members),
    )
