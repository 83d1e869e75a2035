"""Whether a handler returns before it has said all, because it starts work that it does not await."""

from functools import lru_cache

from tree_sitter import Node

from migrator.analysis.graph import Edge, Frame
from migrator.effects.trace import acting_below
from migrator.scan import code
from migrator.typescript import queries, syntax

_CHAINING = ("then", "catch", "finally")
_LONGEST_PAUSE_MS = 5000  # as in the bridge


def speaks_later(root: Frame) -> bool:
    started = {
        edge.target
        for frame in acting_below(root)
        if frame is not root  # whose calls are the framework's, and stand where the handler is registered
        for edge in frame.edges
        if not edge.in_catch and not edge.target.effect_free and _is_left_running(edge)
    }
    return any(
        (sink.kind == "reply" or sink.is_message) and not sink.in_catch
        for target in started
        for frame in acting_below(target)
        for sink in frame.sinks
    )


@lru_cache(maxsize=4_096)  # commands share most of their calls
def _is_left_running(edge: Edge) -> bool:
    """An async function or the callback of a `then`, whose promise is dropped, or the callback of a short timer."""
    if edge.target.node is None or (call := code.call_at(edge.site)) is None:
        return False
    if code.method_of(call) == "setTimeout":
        delay = "".join(map(syntax.text, syntax.arguments(call)[1:2])).replace("_", "")
        return delay.isdecimal() and int(delay) <= _LONGEST_PAUSE_MS
    is_deferred = syntax.has_token(edge.target.node, "async") or code.method_of(call) in ("then", "finally")
    return is_deferred and _is_dropped(call)


def _is_dropped(promise: Node) -> bool:
    if queries.is_awaited(promise):
        return False
    parent = syntax.wrapped(promise)[1]
    if parent.type == "member_expression" and syntax.member_name(parent) in _CHAINING:
        return (chained := syntax.call_of(parent)) is not None and _is_dropped(chained)
    return parent.type == "expression_statement" or (
        parent.type == "unary_expression" and syntax.has_token(parent, "void")
    )
