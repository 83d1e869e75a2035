"""Matches the buttons, menus, modals and scenes that a handler shows with the listeners that take them."""

import re
from functools import cached_property

from migrator.analysis import patterns
from migrator.analysis.graph import Component, Frame, Sink
from migrator.analysis.values import (
    DATA,
    HOLE,
    INPUT,
    Const,
    Lib,
    Regex,
    Template,
    Value,
    data,
    fields_of,
    guess,
    options,
    texts_of,
)
from migrator.effects.trace import FollowUp
from migrator.frameworks import modals
from migrator.frameworks.records import Listener, Typed
from migrator.nest.application import Application
from migrator.plan.model import Platform

_UNKNOWN_PART = re.compile(f"{HOLE}[^{HOLE}]*{HOLE}")
_VARIES = re.compile(rf"{HOLE}|/?\*")
_VARIES_IN_A_ROUTE = re.compile(rf"{HOLE}|\\|/?(?:[*{{(]|:[\w\"])")
_ENTER_SCENES = {"scene", "scenes", "Stage", "conversation"}


class Listeners:
    def __init__(self, app: Application, listeners: list[Listener]) -> None:
        self._app = app
        self._listeners = listeners
        self._followed: dict[Component, list[FollowUp]] = {}
        self._frames: dict[object, Frame] = {}

    @cached_property
    def _dispatches_typing(self) -> bool:
        """Slack tells no listener of a text field until its form is submitted, unless its block asks for that."""
        return bool(self._app.project.index.files_naming("dispatch_action", "dispatchAction"))

    def follow(self, component: Component, shown_in: Frame) -> list[FollowUp]:
        if modals.is_typed_into(component) and not self._dispatches_typing:
            return []
        if component not in self._followed:
            self._followed[component] = [
                FollowUp(
                    self._frame(index, text, fields_of(component.holder).get("private_metadata", DATA)),
                    "select" if component.is_menu else listener.kind,
                    _as_prefix(text),
                )
                for text in texts_of(component.id)
                for index, listener in enumerate(self._listeners)
                if (listener.kind == "scene") == component.is_scene
                and self._app.modules.share_an_app(listener.handler.host, shown_in.owner)
                and _takes(listener, text)
            ] or _lost_scenes(component, shown_in)
        return self._followed[component]

    def _frame(self, index: int, text: str, metadata: Value) -> Frame:
        listener = self._listeners[index]
        id = Template(text, text, 0, start=text.partition(HOLE)[0]) if HOLE in text else Const(text)
        # A scene is given whatever the user types or presses next, and not its own name.
        typed = Typed(data(INPUT) if listener.kind == "scene" else id, metadata=metadata, is_follow_up=True)
        key = index, typed.command.key(0), metadata.key(3)
        if key not in self._frames:
            self._frames[key] = listener.handler.read(self._app.interpreter, typed)
        return self._frames[key]


def _lost_scenes(component: Component, shown_in: Frame) -> list[FollowUp]:
    """A button may be left to a collector, but entering a scene always runs one."""
    holders = [each.method for each in options(component.holder) if isinstance(each, Lib)]
    if not component.is_scene or _ENTER_SCENES.isdisjoint(holders):
        return []
    frame, name = Frame(shown_in.name, shown_in.file), _as_prefix(guess(component.id) or HOLE)
    frame.sinks.append(Sink("unknown", shown_in.name, f"the scene {name}, whose code was not found", component.line))
    return [FollowUp(frame, "scene", name)]


def _as_prefix(text: str) -> str:
    return text.partition(HOLE)[0] + "*" if HOLE in text else text


def _takes(listener: Listener, text: str) -> bool:
    return not listener.patterns or any(_matches(each, text, listener.platform) for each in listener.patterns)


def _matches(pattern: Value, text: str, platform: Platform) -> bool:
    """Whatever cannot be read, of the id or of the pattern, may match."""
    if isinstance(pattern, Regex):
        return pattern.is_guess or _may_be_found(pattern.source, text)
    if (source := guess(pattern)) is None:
        return True
    if platform == "discord":  # necord reads it as a route
        source, text = (each.lower().removesuffix("/") for each in (source, text))
    fixed = (_VARIES_IN_A_ROUTE if platform == "discord" else _VARIES).split(source)[0]
    known = text.partition(HOLE)[0]
    if fixed == source and known == text:
        return text == source
    return known.startswith(fixed) or (known != text and fixed.startswith(known))


def _may_be_found(source: str, text: str) -> bool:
    known = text.partition(HOLE)[0]
    if known == text:
        return patterns.may_match(source, text)
    if patterns.is_anchored(source):
        return not patterns.rules_out(source, known, is_whole=False)
    # An unknown part could hold anything, but a button is not meant for a pattern that fits only that part.
    starts = [re.match(r"[\w:/-]*", branch.lstrip("^(").replace("\\", "")) for branch in source.split("|")]
    if any(start and (start[0].startswith(known) or known.startswith(start[0])) for start in starts):
        return True
    words = [each for each in re.findall(r"[^\W_]+", source) if not patterns.may_match(source, each)]
    return any(patterns.may_match(source, _UNKNOWN_PART.sub(each, text)) for each in ("1", "a", *words))
