"""Splits a command by the words that its handler branches on."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property

from migrator.analysis.command_text import CommandText, Supposed
from migrator.analysis.graph import Edge, Frame, WordTest
from migrator.analysis.interpreter import Interpreter
from migrator.analysis.values import STORED, Const, Data, Lib, Template, Unknown, Value
from migrator.frameworks.records import Entry, Protection, Typed
from migrator.scan.handler_slice import HandlerSlice, parts_of, slice_of
from migrator.typescript import syntax

MAX_WORDS = 2
_MOST_DISPATCHERS = 3
_WORD = re.compile(r"[^\W\d][\w-]*")

Place = tuple[str, int]


@dataclass(eq=False)
class Context:
    """A handler, read with something supposed of the command and its text."""

    interpreter: Interpreter
    entry: Entry
    typed: Typed
    dispatchers: frozenset[str] = frozenset()  # entered even if they get a constant in place of the text
    _supposing: dict[Supposed, Context] = field(default_factory=dict, init=False)

    @cached_property
    def root(self) -> Frame:
        return self.entry.handler.read(self.interpreter, self.typed)

    @cached_property
    def reach(self) -> HandlerSlice:
        """The handler, and the providers that it hands the text to: a dispatcher is often a service of its own."""
        return slice_of(
            self.root, lambda edge, entered: edge.target.name in self.dispatchers or _gets_text(edge, entered)
        )

    @cached_property
    def work(self) -> frozenset[Hashable]:
        """What it does, other than to answer."""
        return _work_in(self.reach)

    @cached_property
    def manner(self) -> Hashable:
        """Equal for two words only if the bot cannot tell them apart once it has branched."""
        frames = self.reach.frames
        given = [call.edge.arguments for call in self.reach.calls]
        given += [sink.arguments for frame in frames for sink in frame.sinks]
        given += [[frame.result] for frame in list(frames)[1:2] if frame.result]
        tests = frozenset(each.node.id for frame in frames for each in frame.conditions)
        code = frozenset((frame.node.id, frame.owner) for frame in frames if frame.node is not None)
        return self.work, tests, code, tuple(_outline(value) for values in given for value in parts_of(values))

    def word_tests(self, *, of_command: bool) -> list[tuple[Frame, WordTest]]:
        return [
            (frame, test) for frame in self.reach.frames for test in frame.word_tests if test.of_command == of_command
        ]

    def supposing(self, words: tuple[str, ...], others: frozenset[str] = frozenset()) -> Context:
        if (supposed := Supposed(words, others)) not in self._supposing:
            typed = Typed(self.typed.command, CommandText(supposed))
            dispatchers = self.dispatchers | dispatchers_of(self, self.word_tests(of_command=False))
            self._supposing[supposed] = Context(self.interpreter, self.entry, typed, dispatchers)
        return self._supposing[supposed]


def _work_in(code: HandlerSlice) -> frozenset[Hashable]:
    frames = code.frames
    calls = [call.name for call in code.calls]
    calls += [entered[-1].target.name for entered in frames.values() if entered]
    calls += [frame.name for frame in code.working if frame.is_named]
    sinks = [(frame.file, sink.line) for frame in frames for sink in frame.sinks if sink.kind != "reply"]
    components = [(frame.file, each.line) for frame in frames for each in frame.components]
    return frozenset([*calls, *sinks, *components])


@dataclass(eq=False)
class Branch:
    """One thing that a user can ask of a command."""

    context: Context
    command: str
    place: Place
    words: tuple[str, ...] = ()
    refused: frozenset[str] = frozenset()  # what the rest of the text must not begin with; "" is its end
    takes_text: bool = True
    dispatchers: frozenset[str] = frozenset()  # the other providers' methods in which the branch is chosen
    shared: frozenset[Hashable] = frozenset()  # the work that its siblings do as well
    aliases: list[Branch] = field(default_factory=list)
    is_guess: bool = False  # the code does not have the command's name
    may_be_an_alias: bool = True
    whole: Branch | None = None  # the command that it is a part of

    @property
    def entry(self) -> Entry:
        return self.context.entry

    @property
    def protections(self) -> list[Protection]:
        handler = self.entry.handler
        return [protection for each in (handler, *handler.also) for protection in each.protections]

    @property
    def name(self) -> str:
        return " ".join([self.command, *self.words])

    @cached_property
    def handler_slice(self) -> HandlerSlice:
        return self.slice_in(self.context.root)

    def slice_in(self, root: Frame) -> HandlerSlice:
        return slice_of(root, lambda edge, entered: edge.target.name in self.dispatchers)

    @cached_property
    def needs_text(self) -> bool:
        """Whether the bot does less without a text, as when it answers with its usage."""
        if "" in self.refused:
            return True
        is_tested = any(not test.word for _, test in self.context.word_tests(of_command=False))
        if not is_tested:
            return False
        empty = self.context.supposing((*self.words, ""))
        calls = {call.name for call in self.slice_in(empty.root).calls}
        return (
            calls < {call.name for call in self.handler_slice.calls}
            if self.handler_slice.calls
            else empty.work < self.context.work
        )


def split(whole: Branch) -> list[Branch]:
    tests = whole.context.word_tests(of_command=False)
    by_word: dict[str, list[tuple[Frame, WordTest]]] = {}
    for frame, test in tests:
        if _WORD.fullmatch(test.word):
            by_word.setdefault(test.word, []).append((frame, test))
    if not by_word or len(whole.words) == MAX_WORDS or not whole.takes_text:
        return [whole]
    rest = whole.context.supposing(whole.words, frozenset(["", *[spelled(each) for each in by_word.values()]]))
    branches = {word: _branch(whole, each) for word, each in by_word.items()}
    branches = {word: branch for word, branch in branches.items() if branch.context.work != rest.work}
    shared = rest.work.intersection(*[branch.context.work for branch in branches.values()])
    works = {branch.context.work for branch in branches.values()} - {shared}
    are_values = len(works) == 1 and sum(each.context.work != shared for each in branches.values()) > 1
    if not works or (are_values and rest.work == shared):
        return [whole]
    dispatchers = whole.dispatchers | dispatchers_of(
        whole.context, [each for word in branches for each in by_word[word]]
    )
    for branch in branches.values():
        branch.dispatchers, branch.shared = dispatchers, shared
    if len(branches) > 1 and not rest.work and len({_work_in(each.handler_slice) for each in branches.values()}) == 1:
        return [whole]  # the words are values: only the provider that they are handed to tells them apart
    offered = [branch for word, branch in branches.items() if not _is_a_helper(word, branches)]
    found = merged([each for branch in offered for each in split(branch)])
    refused = frozenset(spelled(by_word[word]) for word in branches)
    defaults = _defaults(whole, rest, refused, found, shared)
    for default in defaults:
        default.dispatchers, default.shared = dispatchers, shared
    return [*defaults, *found]


def _is_a_helper(word: str, branches: dict[str, Branch]) -> bool:
    """`this[text]` can reach any method, also a `loadUser` that is there for the others and that nobody would type."""
    return not word.islower() and any(method_named(each, word) for other, each in branches.items() if other != word)


def _branch(whole: Branch, tests: list[tuple[Frame, WordTest]]) -> Branch:
    frame, first = tests[0]
    words, ends = (*whole.words, first.word), all(test.whole for _, test in tests)
    if not ends and any(test.whole for _, test in tests):
        ends = not whole.context.supposing(words, frozenset([""])).work
    context = whole.context.supposing((*words, "") if ends else words)
    branch = Branch(
        context, whole.command, (frame.file.path, first.line), words, takes_text=not ends, is_guess=whole.is_guess
    )
    # All the words of `this[word]` are tested on one line, so each is better shown by its method.
    method = method_named(branch, first.word)
    if (
        method
        and method.node
        and sum(test.line == first.line for test in frame.word_tests) > 1
        and method.owner is frame.owner
    ):
        branch.place = (method.file.path, syntax.line(method.node))
    return branch


def method_named(branch: Branch, word: str) -> Frame | None:
    return next(
        (each for each in branch.context.reach.frames if each.is_named and each.name.endswith(f".{word}")), None
    )


def _defaults(
    whole: Branch, other: Context, refused: frozenset[str], siblings: list[Branch], shared: frozenset[Hashable]
) -> list[Branch]:
    """What the command does with any other text, or with none."""

    def default(context: Context, refused: frozenset[str], *, takes_text: bool = True) -> Branch:
        return Branch(context, whole.command, whole.place, whole.words, refused, takes_text, is_guess=whole.is_guess)

    empty = default(whole.context.supposing((*whole.words, "")), frozenset(), takes_text=False)
    works = {each.context.work for each in siblings}
    if len(works) > 1 and other.work == shared.union(*works):
        # A parser may take a sibling's word from further on in the text, so any other text could do anything.
        return [empty] if empty.context.work - shared and empty.context.work not in (other.work, *works) else []
    twin = next((each for each in siblings if each.context.work == empty.context.work != shared), None)
    if twin is not None and other.work != empty.context.work:
        twin.aliases.append(empty)
        return (
            [default(whole.context.supposing(whole.words, refused | {""}), refused | {""})]
            if other.work != shared
            else []
        )
    if other.work != shared:
        return [default(whole.context.supposing(whole.words, refused), refused)]
    return [empty] if empty.context.work != shared or _shows_what_it_read(empty.context) else []


def _shows_what_it_read(context: Context) -> bool:
    """Work that all branches share is preparation, unless one of them answers with its result."""
    replies = [sink for frame in context.reach.frames for sink in frame.sinks if sink.kind == "reply"]
    return any(value.taint & STORED for sink in replies if not sink.in_catch for value in sink.arguments)


def merged(branches: list[Branch]) -> list[Branch]:
    """The branches, with each alias put under the first of its kind."""
    kept: dict[Hashable, Branch] = {}
    for branch in branches:
        key = (branch.context.manner, branch.takes_text, branch.refused) if branch.may_be_an_alias else branch
        first = kept.setdefault(key, branch)
        if first is not branch:
            first.aliases += [branch, *branch.aliases]
    return list(kept.values())


def dispatchers_of(context: Context, tests: list[tuple[Frame, WordTest]]) -> frozenset[str]:
    return frozenset(edge.target.name for frame, _ in tests for edge in context.reach.frames[frame])


def spelled(tests: list[tuple[Frame, WordTest]]) -> str:
    return tests[0][1].word + "*" * any(test.prefix for _, test in tests)


def _gets_text(edge: Edge, entered: int) -> bool:
    """Past the first provider, only what chooses a command is followed: its name, or the first word."""
    texts = [value for value in parts_of(edge.arguments) if isinstance(value, CommandText)]
    chooses = any(each.is_command or each.offset < 0 or (each.offset, each.shape) == (0, "word") for each in texts)
    return bool(texts) and (not entered or (chooses and entered < _MOST_DISPATCHERS))


def _outline(value: Value) -> Hashable:
    if isinstance(value, CommandText):
        return value.shape, value.offset, value.supposed.words[max(value.offset, 0) :]
    if isinstance(value, Const):
        return value.value
    if isinstance(value, Lib):
        return value.package, value.path
    if isinstance(value, Unknown):
        return value.key(0)
    return (
        value.text if isinstance(value, Template) else value.taint if isinstance(value, Data) else type(value).__name__
    )
