"""Walks the call graph from a handler to its sinks, with the user's answers applied."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, cast

from tree_sitter import Node

from migrator.analysis.graph import Component, Edge, Frame, Sink
from migrator.analysis.timers import Wait
from migrator.analysis.values import HOLE, Value
from migrator.effects import answers as keys
from migrator.effects import caches, previews, reminders
from migrator.effects.graph import LibrarySink, Preparation, label_of
from migrator.plan.model import Effect, EffectKind, Role, Treatment

# How a frame was reached. The fewer of these hold, the more its effects weigh.
OPTIONAL, AFTER_APPROVAL, IN_GUARD, IN_CATCH, BOOKKEEPING, FOLLOW_UP = 1, 2, 4, 8, 16, 32
_FIRST_ANSWER = 64
_ROLES_BY_WEIGHT: tuple[Role, ...] = ("main", "after_approval", "on_error", "bookkeeping")


class FollowUp(NamedTuple):
    """The listener of a button, a menu, a modal or a scene."""

    frame: Frame
    kind: str
    id: str


@dataclass(slots=True)
class Step:
    frame: Frame
    state: int
    parent: Step | None = None
    line: int = 0  # of the call, in the parent
    arguments: list[Value] = field(default_factory=list)
    site: Node | None = None

    @property
    def is_follow_up(self) -> bool:
        """Whether it runs only after the user has used a button, a menu, a modal or a scene."""
        return bool(self.state & FOLLOW_UP)

    def path(self) -> list[Step]:
        steps, step = [], cast("Step | None", self)
        while step is not None:
            steps.append(step)
            step = step.parent
        return steps[::-1]


@dataclass(slots=True)
class Hit:
    sink: Sink
    step: Step
    role: Role
    is_answered: bool = False  # the user has said what it is
    recipients: frozenset[str] = frozenset([HOLE])  # also of the hits that this one stands for

    def standing_for(self, other: Hit) -> Hit:
        adds_some = other.counts and not other.recipients <= self.recipients
        return replace(self, recipients=self.recipients | other.recipients) if adds_some else self

    @property
    def is_optional(self) -> bool:
        return bool(self.step.state & OPTIONAL)

    @property
    def counts(self) -> bool:
        return self.role in ("main", "after_approval")

    @property
    def overwrites(self) -> bool:
        return isinstance(self.sink, LibrarySink) and self.sink.overwrites and self.sink.kind in ("write", "send")

    def way(self) -> caches.Way:
        steps = self.step.path()
        sites = [*[step.site for step in steps[1:]], self.sink.site]
        return [(step.frame, site) for step, site in zip(steps, sites, strict=True)]

    def effect(self) -> Effect:
        steps, sink = self.step.path(), self.sink
        lines = [*(step.line for step in steps[1:]), sink.line]
        links = {(f"{step.frame.file.path}:{line}"): step.frame.name for step, line in zip(steps, lines, strict=True)}
        last = f"{self.step.frame.file.path}:{sink.line}"
        links[last] = links.pop(last)
        return Effect(
            kind=cast(EffectKind, sink.kind),
            target=sink.target,
            role=self.role,
            chain=list(map(sys.intern, links)),  # thousands of effects share their first links
            through=list(links.values()),
            call=sink.call,
            subject=sink.subject,
            recipients=[] if any(HOLE in each for each in self.recipients) else sorted(self.recipients),
            irreversible=sink.irreversible,
            outside=sink.outside,
            open_address=sink.open_address,
            overwrites=self.overwrites,
            optional=self.is_optional,
        )


@dataclass
class Trace:
    hits: list[Hit]
    replies: list[Hit]
    follow_ups: list[FollowUp]
    frames: list[Frame]
    answered: set[str]  # the answers that it went by


Follow = Callable[[Component, Frame], list[FollowUp]]


def trace(root: Frame, answers: Mapping[str, Treatment], follow: Follow) -> Trace:
    return _Walk(answers, follow).run(root)


class _Walk:
    def __init__(self, answers: Mapping[str, Treatment], follow: Follow) -> None:
        self._answers = answers
        self._follow = follow
        self._best: dict[tuple[str, int, str, str, str, str | None], Hit] = {}
        self._follow_ups: dict[FollowUp, None] = {}
        self._seen: dict[Frame, list[int]] = {}
        self._answered: set[str] = set()
        self._queue: deque[Step] = deque()
        self._buttons: list[Step] = []
        self._tags: previews.Tags = {}
        # An answer about one kind of effect below a function has a bit of the state, which is set on entering that.
        self._by_kind = [(key, *parts) for key in answers if (parts := keys.split_kind(key))]
        self._bits: dict[str, int] = {}
        for number, (_, function, _) in enumerate(self._by_kind):
            self._bits[function] = self._bits.get(function, 0) | _FIRST_ANSWER << number

    def run(self, root: Frame) -> Trace:
        self._reach(Step(root, self._bits.get(root.name, 0)))
        self._drain()
        # What a button does may depend on the row that the command stored, so buttons come last.
        buttons, self._buttons = self._buttons, []
        if buttons:
            self._tags = previews.stored_tags(self._seen)
        for step in buttons:
            self._reach(step)
        self._drain()
        hits = list(self._best.values())
        by_sink = {hit.sink: hit for hit in hits}
        fills = caches.fills(list(by_sink), lambda sink: by_sink[sink].way())
        effects = [hit for hit in hits if hit.sink.kind != "reply" and hit.sink not in fills]
        if any(hit.sink.outside for hit in effects):
            effects = [hit for hit in effects if type(hit.sink) is not Preparation]
        replies = [hit for hit in hits if hit.sink.kind == "reply"]
        return Trace(effects, replies, list(self._follow_ups), list(self._seen), self._answered)

    def _reach(self, step: Step) -> None:
        states = self._seen.setdefault(step.frame, [])
        if not any(known & step.state == known for known in states):
            states.append(step.state)
            self._queue.append(step)

    def _drain(self) -> None:
        while self._queue:
            step = self._queue.popleft()
            frame = step.frame
            other_calls, other_lines = previews.ruled_out(frame, self._tags) if self._tags else ((), ())
            for sink in frame.sinks:
                if sink.line not in other_lines:
                    self._note(sink, step)
            for edge in frame.edges:
                may_matter = not edge.target.effect_free or edge.target.name in self._answers
                if may_matter and edge not in other_calls and edge.line not in other_lines:
                    self._call(edge, step)
            for component in frame.components if not step.state & (IN_GUARD | BOOKKEEPING) else ():
                self._show(component, step)

    def _call(self, edge: Edge, step: Step) -> None:
        target = edge.target
        answer = self._answers.get(target.name) if target.name != step.frame.name or target.is_named else None
        state = step.state | edge.in_catch * IN_CATCH | edge.optional * OPTIONAL | edge.protects * IN_GUARD
        if answer is not None:
            self._answered.add(target.name)
        if answer is None or answer == "bookkeeping":
            if not target.effect_free:
                state |= (BOOKKEEPING if answer else 0) | (self._bits.get(target.name, 0) if target.is_named else 0)
                if state not in self._seen.get(target, ()):
                    self._reach(Step(target, state, step, edge.line, edge.arguments, edge.site))
        elif answer != "pure":
            self._note(_answered(edge, answer), replace(step, state=state))

    def _show(self, component: Component, step: Step) -> None:
        for each in self._follow(component, step.frame):
            self._follow_ups[each] = None
            state = step.state | FOLLOW_UP | component.in_catch * IN_CATCH | (each.kind == "button") * AFTER_APPROVAL
            following = Step(each.frame, state, step, component.line)
            if state & ~step.state & AFTER_APPROVAL:
                self._buttons.append(following)
            else:
                self._reach(following)

    def _note(self, sink: Sink, step: Step) -> None:
        if type(sink) is Wait and not reminders.is_reminder(sink, Hit(sink, step, "main").way(), acting_below):
            return
        doubt = keys.doubt_of(sink)
        key = self._key_answering(sink, doubt, step) if self._answers and sink.kind != "reply" else None
        answer = self._answers[key] if key else None
        if key is not None:
            self._answered.add(key)
        if answer == "pure":
            return
        if answer is not None and answer != "bookkeeping":
            sink = replace(sink, kind=answer)
        hit = Hit(sink, step, _role(sink, step, answer), is_answered=answer is not None or sink.call in self._answers)
        # Calls on one line are one effect, unless each may need an answer of its own, or they change different tables.
        apart = label_of(sink) if doubt not in (None, "write") or sink.target in caches.CACHES else ""
        apart = sink.call if type(sink) is Preparation else apart
        table = sink.subject if sink.kind in ("write", "delete") else None
        place = (step.frame.file.path, sink.line, sink.kind, sink.target, apart, table)
        if isinstance(sink, LibrarySink) and sink.recipients:
            hit.recipients = sink.recipients
        if place in self._best:
            weightier, other = sorted((self._best[place], hit), key=_weight)
            hit = weightier.standing_for(other)
        self._best[place] = hit

    def _key_answering(self, sink: Sink, doubt: str | None, step: Step) -> str | None:
        """The narrowest key that covers the effect."""
        found = [keys.of_call(sink, step.frame.name)] if doubt else []
        for number, (key, _, kind) in enumerate(self._by_kind):
            found += [key] if kind == doubt and step.state & _FIRST_ANSWER << number else []
        return next((key for key in (*found, sink.package, sink.target) if key and key in self._answers), None)


def _answered(edge: Edge, kind: str) -> Sink:
    name = edge.target.name
    return Sink(
        kind, "model" if kind == "llm" else name, name, edge.line, arguments=edge.arguments, outside=kind == "send"
    )


def _role(sink: Sink, step: Step, answer: Treatment | None) -> Role:
    if answer == "bookkeeping" or step.state & BOOKKEEPING:
        return "bookkeeping"
    if sink.is_message and (sink.in_catch or step.state & IN_CATCH):
        return "on_error"
    return "after_approval" if step.state & AFTER_APPROVAL else "main"


def _weight(hit: Hit) -> tuple[int, bool, bool, bool]:
    return _ROLES_BY_WEIGHT.index(hit.role), hit.is_optional, hit.step.is_follow_up, not hit.overwrites


def acting_below(root: Frame) -> Iterator[Frame]:
    """The frames that may lead to a sink or a component, which are few."""
    return frames_below(root, skips_effect_free=True)


def frames_below(root: Frame, *, skips_effect_free: bool = False) -> Iterator[Frame]:
    seen, pending = {root}, [root]
    while pending:
        frame = pending.pop()
        yield frame
        for edge in reversed(frame.edges):
            if (target := edge.target) not in seen and not (skips_effect_free and target.effect_free):
                seen.add(target)
                pending.append(target)
