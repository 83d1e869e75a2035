"""Which of an approval's handlers a preview can reach.

A command stores a row such as `{kind: 'comment'}` and shows a button. The button's listener serves every kind: it loads
the row and picks a provider, or a case of a switch, by that field.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from migrator.analysis import instances
from migrator.analysis.graph import Edge, Frame
from migrator.analysis.values import HOLE, Value, string_of, texts_of, use
from migrator.effects import places
from migrator.typescript import queries, syntax

_TAGS = ("kind", "type", "action", "operation")
_LEAVES = ("return_statement", "break_statement", "throw_statement")

Tags = dict[str, set[str]]


def keep_tags(arguments: list[Value]) -> None:
    """Keeps the tags of a row that is being stored from being widened on their way here."""
    for _, value in _tags_in(arguments):
        use(value, 0)


def _tags_in(arguments: list[Value]) -> Iterator[tuple[str, Value]]:
    return ((name, value) for name, value in places.fields_within(arguments, depth=2) if name in _TAGS)


def stored_tags(frames: Iterable[Frame]) -> Tags:
    """By field, the constants that the frames store. A field that is ever stored with an unknown value is left out."""
    found: Tags = defaultdict(set)
    for sink in [sink for frame in frames for sink in frame.sinks if sink.kind == "write"]:
        for name, value in _tags_in(sink.arguments):
            found[name].update(texts_of(value))
    return {name: texts for name, texts in found.items() if texts and not any(HOLE in text for text in texts)}


def ruled_out(frame: Frame, tags: Tags) -> tuple[set[Edge], set[int]]:
    """The calls, and the lines, of a frame that only run for rows with other tags."""
    if frame.node is None or frame.owner is None:
        return set(), set()
    index = frame.owner.interpreter.project.index
    named = {name: texts for name, texts in tags.items() if any(index.spelled(frame.file, name, frame.node))}
    edges = {edge for name, texts in named.items() for edge in _other_providers(frame, name, texts)}
    switches = queries.of_type(frame.node, "switch_statement") if named else ()
    return edges, {line for each in switches for line in _other_cases(frame, each, named)}


def _other_providers(frame: Frame, field: str, stored: set[str]) -> Iterator[Edge]:
    rivals: dict[tuple[int, str], dict[Edge, str]] = defaultdict(dict)
    for edge in frame.edges:
        if edge.provider is not None and edge.provider.info.has(field):
            info = edge.provider.info
            tag = instances.member(edge.provider, field, info.interpreter.top_scope(info.file), info.node)
            if (text := string_of(tag)) is not None:
                rivals[edge.line, edge.target.name.rpartition(".")[2]][edge] = text
    for tagged in rivals.values():
        if not stored.isdisjoint(tagged.values()):
            yield from (edge for edge, text in tagged.items() if text not in stored)


def _other_cases(frame: Frame, switch: Node, tags: Tags) -> set[int]:
    tested = syntax.unwrapped(switch.child_by_field_name("value") or switch)
    stored = tags.get(syntax.member_name(tested) or syntax.dotted_name(tested) or "")
    if not stored or frame.owner is None:
        return set()
    dead: set[int] = set()
    live = {syntax.line(switch), switch.end_point.row + 1}
    is_met = falls_through = False
    for case in syntax.parts(switch.child_by_field_name("body")):
        written = case.child_by_field_name("value")
        text = string_of(frame.owner.interpreter.evaluate(frame.file, written)) if written else None
        is_met |= text in stored
        runs = falls_through or text is None or text in stored
        (live if runs else dead).update(range(syntax.line(case), case.end_point.row + 2))
        last = case
        while last.type in ("switch_case", "switch_default", "statement_block") and syntax.parts(last):
            last = syntax.parts(last)[-1]
        falls_through = runs and last.type not in _LEAVES
    return dead - live if is_met else set()
