"""Tells a reminder, which speaks up long after the call, from a back-off or from tidying an answer away."""

from collections.abc import Callable, Iterable, Iterator

from tree_sitter import Node

from migrator.analysis import timers
from migrator.analysis.graph import Frame, Sink
from migrator.analysis.values import fields_of
from migrator.effects.caches import Way
from migrator.typescript import queries, syntax

_TIDIES = ("delete", "remove")
_REQUESTS = ("fetch", "llm")
_CONTROLS = {"components", "reply_markup", "inline_keyboard"}
_HANDS_ITS_WAIT_ON = ("return_statement", "arrow_function", "variable_declarator")

Below = Callable[[Frame], Iterable[Frame]]


def is_reminder(wait: timers.Wait, way: Way, below: Below) -> bool:
    frame, site = way[-1]
    inside = [edge.target for edge in frame.edges if edge.site == site]
    later = [sink for target in inside for each in below(target) for sink in each.sinks]
    if not wait.is_pause:
        return any(map(tells, later)) or (wait.is_long and not _only_tidies(later))
    for frame, site in way[::-1]:
        if site is None or not _is_waited_for(call := timers.call_at(site)):
            break
        if not wait.is_long and timers.is_repeated(frame.node, call):
            return False
        later += _after(call, frame, below)
        if any(map(tells, later)):
            break
        later += [sink for each in below(frame) for sink in each.sinks if sink.kind in _REQUESTS]
    is_a_throttle = not wait.is_long and any(each.kind in _REQUESTS for each in later)
    return not is_a_throttle and not wait.in_catch and any(map(tells, later))


def _is_waited_for(call: Node) -> bool:
    holder = syntax.wrapped(call)[1]
    is_handed_on = holder.type in _HANDS_ITS_WAIT_ON or syntax.member_name(holder) in ("then", "catch", "finally")
    return is_handed_on or queries.is_awaited(call)


def _after(call: Node, frame: Frame, below: Below) -> Iterator[Sink]:
    in_a_loop = timers.is_repeated(frame.node, call)

    def follows(site: Node | None) -> bool:
        return in_a_loop or site is None or timers.call_at(site).end_byte > call.end_byte

    yield from (sink for sink in frame.sinks if follows(sink.site))
    for target in dict.fromkeys(edge.target for edge in frame.edges if follows(edge.site)):
        yield from (sink for each in below(target) for sink in each.sinks)


def _only_tidies(sinks: list[Sink]) -> bool:
    return bool(sinks) and all(each.kind == "reply" or isinstance(each, timers.Wait) for each in sinks)


def tells(sink: Sink) -> bool:
    """Removing an answer, or its buttons, tells nobody anything."""
    method = sink.call.rpartition(".")[2]
    if sink.kind != "reply" or method.startswith(_TIDIES) or method.endswith("ReplyMarkup"):
        return False
    changed = fields_of(sink.arguments[0]) if sink.arguments else {}
    return not (method.startswith("edit") and changed and _CONTROLS.issuperset(changed))
