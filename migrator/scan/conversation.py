"""What a command goes on to ask of the person: its modal, and the buttons, menus and questions after that."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tree_sitter import Node

from migrator.analysis.graph import Component, Frame
from migrator.analysis.values import HOLE, texts_of
from migrator.effects.trace import Follow, Trace, acting_below, frames_below
from migrator.frameworks import conversations, modals
from migrator.plan.model import Control, Effect
from migrator.scan import code
from migrator.scan.split import Branch
from migrator.typescript import syntax
from migrator.typescript.project import Project

EffectsOf = Callable[[Frame], list[Effect]]
"""What a frame does by itself, without the further steps that it offers."""

_ONLY_READS = ("read", "fetch", "llm")


@dataclass(frozen=True)
class Conversation:
    controls: list[Control] = field(default_factory=list)
    modal_id: str | None = None  # of the one modal that the call itself submits
    fields: list[modals.Field] = field(default_factory=list)
    has_collector: bool = False
    listeners: dict[tuple[conversations.Kind, str], list[Frame]] = field(default_factory=dict)  # by control


def _is_a_change(effect: Effect) -> bool:
    return effect.counts and effect.kind not in _ONLY_READS


def conversation_of(
    project: Project, root: Frame, traced: Trace, follow: Follow, effects_of: EffectsOf
) -> Conversation:
    behind: dict[tuple[conversations.Kind, str], dict[Frame, None]] = {}
    reached = set(traced.follow_ups)
    for frame in traced.frames:
        for component in [each for each in frame.components if not modals.is_text_input(each)]:
            for each in [each for each in follow(component, frame) if each in reached]:
                behind.setdefault((conversations.kind_of(component, each.kind), each.id), {})[each.frame] = None
    controls = {
        key: list({effect.model_dump_json(): effect for frame in frames for effect in effects_of(frame)}.values())
        for key, frames in behind.items()
    }
    # A collector's code is part of the handler, so answering it may do whatever the handler does.
    for frame in [root, *[each.frame for each in traced.follow_ups]]:
        for kind in awaited(project, frame):
            controls.setdefault((kind, "*"), []).extend(effects_of(frame))
            behind.setdefault((kind, "*"), {})[frame] = None
    if _shows_fixed_pages(project, root):
        controls.setdefault(("button", conversations.PAGE_BUTTONS), [])
    listed = [
        Control(kind=kind, id=id, changes=any(map(_is_a_change, effects)), effects=effects)
        for (kind, id), effects in controls.items()
    ]
    shown = [each for frame in acting_below(root) for each in frame.components]
    opened = {id: each for each in shown if modals.is_modal(each) for id in _ids(each)}
    collected = awaited(project, root)
    id, modal = next(iter(opened.items()), (None, None))
    is_first_step = len(opened) == 1 and opens_a_form(traced) and set(collected) <= {"form"}
    is_taken = any(each.kind == "form" and each.id in (id, "*") for each in listed)
    fields = modals.fields_in(modal, shown) if modal and is_first_step and is_taken else []
    # A list with buttons and a filter is a screen to look at, and submitting it would skip that.
    has_buttons = any(
        follow(each, frame)
        for frame in acting_below(root)
        for each in frame.components
        if conversations.is_button(each)
    )
    fields = [] if has_buttons and not any(each.required for each in fields) else fields
    listeners = {key: list(frames) for key, frames in behind.items()}
    return Conversation(listed, id if fields else None, fields, bool(collected), listeners)


def opens_a_form(traced: Trace) -> bool:
    return any(
        hit.sink.call.endswith(conversations.OPENS_A_FORM) and not hit.step.is_follow_up for hit in traced.replies
    )


def awaited(project: Project, root: Frame) -> list[conversations.Kind]:
    """What the collectors below a frame wait for."""
    methods = _methods_called(project, root, *conversations.COLLECTORS)
    return list(
        dict.fromkeys(kind for name, kinds in conversations.COLLECTORS.items() if name in methods for kind in kinds)
    )


def _shows_fixed_pages(project: Project, root: Frame) -> bool:
    is_paged = conversations.BUILDS_A_PAGE in _methods_called(project, root, conversations.PAGINATOR)
    return is_paged and not project.index.files_naming(conversations.PAGE_FACTORY)


def _methods_called(project: Project, root: Frame, *words: str) -> set[str | None]:
    """Below a frame, in the files that name one of the words."""
    files = set(project.index.files_naming(*words))
    frames = [each for each in frames_below(root) if each.file in files] if files else []
    return {name for file, node in code.of_frames(frames) for name in project.index.references(file, node).methods}


def parses_mentions(project: Project, branch: Branch) -> bool:
    """Whether it looks in the text for `<@U1>` or `<#C1>`, which a chat client makes of `@name` and `#channel`."""
    pieces = code.with_helpers(project, code.of_frames(branch.context.reach.frames))
    marked = [each for each in pieces if _has_a_mention_mark(each.node)]
    given = [first for _, each in code.find(marked, "arguments") for first in syntax.parts(each)[:1]]
    return any(_has_a_mention_mark(each.node) for each in code.find(marked, "regex_pattern")) or any(
        each.type == "string" and syntax.string_value(each) in conversations.MENTION_MARKS for each in given
    )


def _has_a_mention_mark(node: Node) -> bool:
    written = (node.text or b"").replace(b"\\", b"")
    return any(mark.encode() in written for mark in conversations.MENTION_MARKS)


def _ids(component: Component) -> list[str]:
    return [text.partition(HOLE)[0] + "*" * (HOLE in text) for text in texts_of(component.id)]
