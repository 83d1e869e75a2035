"""The call graph: a Frame for each context of a function, and what it met on the way."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tree_sitter import Node

from migrator.analysis.values import DATA, LIVE, UNDEFINED, Instance, Lib, Regex, Value
from migrator.typescript.source import SourceFile

if TYPE_CHECKING:
    from migrator.analysis.classes import ClassInfo
    from migrator.analysis.interpreter import Interpreter

# How much of a result is wanted. Short of EXACTLY, a function's declared type may be taken instead of reading it.
EXACTLY, VALUES, CLASSES = range(3)


@dataclass(slots=True, eq=False)
class Sink:
    """A call that leaves the scanned code."""

    kind: str  # an effect's kind, or "reply"
    target: str
    call: str
    line: int
    in_catch: bool = False
    package: str | None = None
    subject: str | None = None
    arguments: list[Value] = field(default_factory=list)
    irreversible: bool = False
    open_address: bool = False
    is_message: bool = False
    outside: bool = False
    is_catalogued: bool = True
    site: Node | None = None


@dataclass(slots=True, eq=False)
class Edge:
    target: Frame
    line: int
    arguments: list[Value]
    in_catch: bool = False
    optional: bool = False
    protects: bool = False  # the call of a guard or a middleware
    provider: Instance | None = None  # set when the call goes to another provider
    site: Node | None = None


@dataclass(slots=True)
class Condition:
    """A test that could go either way. `position` is the number of calls that its frame had made by then."""

    node: Node
    taint: int
    position: int


@dataclass(frozen=True, slots=True)
class WordTest:
    """A comparison of what the user typed with a word."""

    word: str
    line: int
    of_command: bool = False
    whole: bool = False  # nothing may follow the word
    prefix: bool = False  # a longer word matches too


@dataclass(slots=True, eq=False)
class Component:
    """A button, menu, modal or scene that the bot shows, and whose listener may run next."""

    id: Value
    line: int
    in_catch: bool
    is_menu: bool = False
    site: Node | None = None  # the object literal, or the name of the builder's method
    scope: Scope | None = None
    holder: Value = DATA  # that object, or the builder
    is_scene: bool = False


@dataclass(slots=True, eq=False)
class Listening:
    """A call that may register a listener, such as `app.command(...)`."""

    on: Lib
    arguments: list[Value]
    scope: Scope
    node: Node


class Frame:
    __slots__ = (
        "argument_taint",
        "components",
        "conditions",
        "control_taint",
        "cuts",
        "edges",
        "effect_free",
        "file",
        "in_catch",
        "is_by_types",
        "is_lasting",
        "is_named",
        "loops",
        "name",
        "node",
        "owner",
        "patterns",
        "result",
        "returns",
        "sinks",
        "source_reach",
        "this",
        "word_tests",
    )  # fmt: skip

    def __init__(self, name: str, file: SourceFile, node: Node | None = None, *, is_named: bool = False) -> None:
        self.name = name  # a closure has the name of the function that wrote it
        self.is_named = is_named
        self.file = file
        self.node = node
        self.this: Value = UNDEFINED
        self.owner: ClassInfo | None = None
        self.edges: list[Edge] = []
        self.sinks: list[Sink] = []
        self.components: list[Component] = []
        # Tuples, since most frames have none of these and all share the empty one.
        self.conditions: tuple[Condition, ...] = ()
        self.word_tests: tuple[WordTest, ...] = ()
        self.cuts: tuple[tuple[Node, Value], ...] = ()  # the parts of the command's text that it names or picks
        self.patterns: tuple[tuple[Node, Value, Regex], ...] = ()  # the regular expressions that it runs over that text
        self.returns: tuple[Value, ...] = ()
        self.result: Value | None = None  # None until it has been read to its end
        self.effect_free = False  # known to lead to no sink and no component
        self.source_reach = 0  # for how many callers up it matters where the arguments came from
        self.argument_taint = 0  # the taint of the arguments that it was read with
        self.is_by_types = False  # it was read without its arguments
        self.is_lasting = False  # it ran when the bot started, so what its closures capture outlives a call
        self.in_catch = False
        self.loops = 0
        self.control_taint = 0  # the taint of all its conditions


class Scope:
    __slots__ = ("block", "file", "frame", "interpreter", "parent", "pending", "values")

    def __init__(self, interpreter: Interpreter, frame: Frame, parent: Scope | None = None) -> None:
        self.interpreter = interpreter
        self.frame = frame
        self.file = frame.file
        self.parent = parent
        self.values: dict[str, Value] = {}
        self.block: Node | None = None  # set where the code that leads here was not read
        self.pending: dict[str, Node] | None = None  # declarations that are read when first needed

    def child(self) -> Scope:
        return Scope(self.interpreter, self.frame, self)

    def branch_on(self, condition: Node, value: Value, position: int | None = None) -> None:
        frame = self.frame
        frame.control_taint |= value.taint & ~LIVE
        if not frame.in_catch:
            position = len(frame.edges) if position is None else position
            frame.conditions += (Condition(condition, value.taint & ~LIVE, position),)

    def sink(self, kind: str, target: str, call: str, node: Node) -> Sink:
        sink = Sink(kind, target, call, node.start_point.row + 1, self.frame.in_catch, site=node)
        self.frame.sinks.append(sink)
        return sink
