"""A handler's own code, down to the calls that it makes on other providers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from migrator.analysis.classes import ClassInfo
from migrator.analysis.graph import Condition, Edge, Frame
from migrator.analysis.values import Instance, Items, Lib, Obj, Union, Value
from migrator.typescript.queries import has_keyword

Test = tuple[Frame, Condition]
Enters = Callable[[Edge, int], bool]
"""Whether a call to another provider is still the handler's own code, given how many such calls led to it."""

_ANSWERING = ("ack", "respond", "say", "Response")


@dataclass(frozen=True, eq=False)
class Call:
    edge: Edge
    caller: Frame
    provider: ClassInfo
    after: tuple[Test, ...]  # the tests that may keep it from being made

    @property
    def method(self) -> str:
        return self.edge.target.name.rpartition(".")[2]

    @property
    def name(self) -> str:
        return f"{self.provider.name}.{self.method}"


@dataclass
class HandlerSlice:
    frames: dict[Frame, tuple[Edge, ...]] = field(default_factory=dict)  # with the providers entered on the way
    calls: list[Call] = field(default_factory=list)

    @property
    def tests(self) -> list[Test]:
        """Those that may decide over more than how a text reads."""
        return [
            (frame, each)
            for frame in self.frames
            if not frame.effect_free or _may_throw(frame)
            for each in frame.conditions
        ]

    @property
    def working(self) -> set[Frame]:
        """The frames that lead to an effect or to another provider."""
        found = {call.caller for call in self.calls}
        for frame in reversed(self.frames):
            if any(sink.kind != "reply" for sink in frame.sinks) or any(edge.target in found for edge in frame.edges):
                found.add(frame)
        return found


def slice_of(root: Frame, enters: Enters) -> HandlerSlice:
    handler_slice = HandlerSlice()
    called: set[Frame] = set()

    def visit(frame: Frame, before: list[Test], entered: tuple[Edge, ...]) -> list[Test]:
        """Returns the tests by which the function may throw, since those also decide over what follows its call."""
        handler_slice.frames[frame] = entered
        thrown: list[Test] = []
        for index, edge in enumerate(frame.edges):
            if edge.protects or edge.target in handler_slice.frames or edge.target in called:
                continue
            after = [*before, *[(frame, each) for each in frame.conditions if each.position <= index], *thrown]
            if edge.provider is None or any(map(_is_platform, parts_of(edge.arguments))):
                thrown += visit(edge.target, after, entered)
            elif enters(edge, len(entered)):
                thrown += visit(edge.target, after, (*entered, edge))
            else:
                called.add(edge.target)
                handler_slice.calls.append(Call(edge, frame, edge.provider.info, tuple(after)))
        return [*thrown, *[(frame, each) for each in frame.conditions]] if _may_throw(frame) else thrown

    visit(root, [], ())
    return handler_slice


def _may_throw(frame: Frame) -> bool:
    return bool(frame.conditions) and frame.node is not None and has_keyword(frame.node, "throw")


def parts_of(values: list[Value], depth: int = 3) -> Iterator[Value]:
    """The values, and what they hold."""
    for value in values:
        yield value
        if isinstance(value, Union):
            yield from parts_of(list(value.options), depth)
        elif depth and isinstance(value, Obj) and not value.is_payload:
            yield from parts_of(list(value.fields.values()), depth - 1)
        elif depth and isinstance(value, Items):
            yield from parts_of(value.items, depth - 1)
        elif depth and isinstance(value, Instance) and value.arguments:
            yield from parts_of(value.arguments, depth - 1)


def _is_platform(value: Value) -> bool:
    return (isinstance(value, Obj) and value.is_payload) or (isinstance(value, Lib) and value.path in _ANSWERING)
