"""Reads each function once for each context, and holds what all of them share."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cached_property, wraps
from typing import Any, ParamSpec, Protocol, TypeVar

from tree_sitter import Node

from migrator.analysis import calls, declared, demand, expressions, heap, names, statements
from migrator.analysis.aliases import Change, Summary
from migrator.analysis.classes import Classes, ClassInfo
from migrator.analysis.conventions import Conventions
from migrator.analysis.graph import EXACTLY, Component, Frame, Listening, Scope
from migrator.analysis.positions import Parts
from migrator.analysis.purity import Purity
from migrator.analysis.values import (
    CALLER,
    CHECK,
    DATA,
    LIVE,
    REPLY,
    UNDEFINED,
    Callback,
    Const,
    Data,
    Func,
    Instance,
    Items,
    Lib,
    Obj,
    Value,
    join,
    options,
    taint_of,
    tainted,
    use,
    with_taint,
)
from migrator.analysis.widening import Contexts, Widening
from migrator.typescript import syntax
from migrator.typescript.index import Occurrence
from migrator.typescript.project import Project
from migrator.typescript.source import SourceFile

MAX_CONTEXTS = 200  # of one function; past that, one context by its parameters' types serves all calls
_HANDLER_DEPTH = 4  # up to which there is no such limit, since each command has a payload of its own
MAX_CALL_DEPTH = 60
_ROUTER_DEPTH = 3  # providers
_STACK_SLOTS = 1 << 17
KEY_DEPTH = 7
_EXACT_AT_BOOT = 100  # contexts; a helper that registers commands is called once for each
_WITH_CONSTANTS = 2  # levels of recursion
_BEFORE_A_WRAPPER = 3  # contexts
_FIRST_CALL = object()  # most closures are called once, so that call needs no key
_P = ParamSpec("_P")
_R = TypeVar("_R")


def deep_recursion(frames: int = 20_000) -> Callable[[Callable[_P, _R]], Callable[_P, _R]]:
    """Decorates whatever runs the interpreter, which takes a few Python frames for each level of syntax and call."""

    def decorate(function: Callable[_P, _R]) -> Callable[_P, _R]:
        @wraps(function)
        def run(*arguments: _P.args, **keywords: _P.kwargs) -> _R:
            before = sys.getrecursionlimit()
            sys.setrecursionlimit(max(before, frames))
            try:
                return function(*arguments, **keywords)
            finally:
                sys.setrecursionlimit(before)

        # CPython maps its stack in chunks of 16 kB, and unmaps one as soon as it is left, so a deep walk pays for
        # that at every edge. A frame this large gets a chunk of twice its size, and the walk fits in the other half.
        run.__code__ = run.__code__.replace(co_stacksize=_STACK_SLOTS)  # type: ignore[attr-defined]
        return run

    return decorate


class Libraries(Protocol):
    def call(self, scope: Scope, callee: Lib, arguments: list[Value], node: Node) -> Value: ...
    def global_value(self, name: str) -> Value | None: ...
    def global_names(self) -> set[str]: ...
    def has_no_effects(self, package: str) -> bool: ...
    def is_a_helper(self, package: str) -> bool: ...
    def keeps_code(self, package: str, interpreter: Interpreter) -> bool: ...
    def changes(self, function: Lib) -> bool: ...
    def assigned(self, scope: Scope, holder: Lib | Instance, name: str | None, value: Value, node: Node) -> None: ...
    def awaited(self, scope: Scope, value: Lib, node: Node) -> Lib: ...
    def injected_by(self, decorator: Lib) -> str | None: ...


class Container(Protocol):
    def inject(self, consumer: ClassInfo, owner: ClassInfo, site: Node) -> Value: ...
    def is_wrapped(self, owner: ClassInfo, method: Node) -> bool: ...
    def run_wrappers(self, owner: ClassInfo, method: Node, arguments: list[Value], scope: Scope) -> None: ...
    def deliver(self, scope: Scope, callee: Lib, arguments: list[Value], node: Node) -> Value | None: ...
    def listeners(self, callee: Lib, call: Occurrence, index: int) -> list[tuple[Func, int]]: ...


class Interpreter:
    container: Container

    def __init__(self, project: Project, libraries: Libraries, conventions: Conventions) -> None:
        self.project = project
        self.libraries = libraries
        self.conventions = conventions
        self.classes: Classes = Classes(self)
        self.globals: dict[Hashable, Value] = {}
        self.listenings: list[Listening] = []
        self.decorators: dict[int, Any] = {}
        self.constructors: dict[tuple[Value, ClassInfo], Scope] = {}
        self.shown: dict[Hashable, list[Component]] = {}  # the buttons and modals in each constant and field
        self.summaries: dict[tuple[int, int, Parts], Summary] = {}  # by function and parameter
        self.callers: dict[int, demand.Callers] = {}
        self.context_uses: dict[str, list[Occurrence]] = {}
        self.unsettled: set[Hashable] = set()  # the variables whose values are being worked out
        self.types: tuple[dict[int, Value], dict[int, Value]] = {}, {}  # by annotation; the second is `as_data`
        self.open_types: dict[int, bool] = {}
        self.growth = 0  # how often a variable or a container was changed that code may have used already
        self.loaded: dict[SourceFile, Frame] = {}  # by `import()` or `require`
        self.registered: set[int] = set()  # the writes that a registry's value already holds
        self.caller_depth = 0
        self.places: dict[Hashable, heap.Place] = {}
        self.watched: dict[int, dict[tuple[heap.Place, Change], None]] = {}  # the code that changes lasting objects
        self.waits: dict[int, dict[tuple[int, bool], None]] = {}  # by function: the parameters that are delays
        self.unlisting: set[tuple[Value, str]] = set()
        self.booting = False
        self._settling = 0
        self.probing = EXACTLY
        self.plain_parameters: dict[int, frozenset[int]] = {}
        self.later_uses: dict[tuple[int, str], bool] = {}  # by call and variable
        self.shifted: list[Value] = []  # the lists of words that have been changed, in order
        self.crossings = 0  # how many calls from one provider to another lead to the one being read
        self.purity = Purity(self)
        self._contexts: dict[Hashable, Contexts] = {}
        self._wrapped: dict[Hashable, tuple[Frame, list[Callback]] | None] = {}
        self._postponed: list[tuple[Frame, Func, list[Value] | None]] = []
        self._depth = 0
        self._open: Counter[int] = Counter()  # by function: its calls that are being read

    @cached_property
    def naming_arguments(self) -> set[SourceFile]:
        return set(self.project.index.files_naming("arguments"))

    def is_assigned(self, member: str) -> bool:
        """No object's member of such a name is a constant, since the code assigns to one somewhere."""
        return member in self.project.index.assignments

    @contextmanager
    def settling(self, *, probing: int = EXACTLY) -> Iterator[None]:
        """For code that is read only to learn what a field or a variable holds."""
        was_probing, self.probing = self.probing, probing
        self._settling += 1
        try:
            yield
        finally:
            self._settling -= 1
            self.probing = was_probing

    @property
    def is_starting(self) -> bool:
        """Code that runs when the bot starts only registers listeners. A handler that adds one also runs it."""
        return self.booting or self._settling > 0

    @property
    def is_settling(self) -> bool:
        """Whether only the values of the code matter, and not what it does."""
        return self._settling > 0

    def note_stored(self, value: Value) -> None:
        if value.taint & LIVE and not self.is_starting and any(calls.functions_in([value])):
            self.growth += 1

    def note_changed(self, container: Value) -> None:
        """Code that was read before may have relied on its constants."""
        if not self.is_starting and any(map(_has_constants, options(container))):
            self.growth += 1

    def top_scope(self, file: SourceFile) -> Scope:
        """For code that runs when the bot starts: its effects are no command's."""
        return Scope(self, Frame(file.path, file))

    def evaluate(self, file: SourceFile, node: Node) -> Value:
        return expressions.evaluate(node, self.top_scope(file))

    def read(self, function: Func, arguments: list[Value] | None, *, crosses: bool = False) -> Frame:
        """The frame of one call. Without arguments, the parameters are only known by their types."""
        contexts = self._contexts_of(function)
        if arguments is not None and self._open[function.node.id] >= _WITH_CONSTANTS:
            return self._read(function, contexts, Widening.utmost(contexts).of(arguments), crosses)
        is_exact = len(contexts.frames) < (_EXACT_AT_BOOT if self.booting else function.name is None)
        if arguments is None or is_exact:
            return self._read(function, contexts, arguments, crosses)
        distance = self.crossings + crosses
        widening = Widening(
            contexts, is_near=not self.crossings, keeps_text=distance <= 1, keeps_names=distance <= _ROUTER_DEPTH
        )
        return self._read_widened(function, contexts, widening, arguments, crosses)

    def read_as_wrapper(self, function: Func, arguments: list[Value], *, crosses: bool) -> list[Frame] | None:
        """A function that many hand a closure to is read once for all, and each closure with what it would be given.

        Gives the function's frame and then the closures', or None where the function may use what a closure returns.
        """
        contexts = self._contexts_of(function)
        if self.booting or not self.crossings or function.name is None or len(contexts.frames) < _BEFORE_A_WRAPPER:
            return None
        widening = Widening(contexts, is_near=False, keeps_text=False, hides_closures=True)
        widened = widening.of(arguments)
        handed = widening.handed or []
        key = (contexts, *[argument.key(KEY_DEPTH) for argument in widened])
        is_new = key not in self._wrapped
        if is_new:
            for _, callback in handed:
                callback.is_given = True
            self._wrapped[key] = None
            self._wrapped[key] = self._read(function, contexts, widened, crosses), [each for _, each in handed]
        widening.settle(was_read=is_new)
        frame, callbacks = self._wrapped[key] or (None, [])
        if frame is None or frame.result is None or frame.is_by_types:
            return None
        function.note(frame)
        closures = [closure for closure, _ in handed]
        calls = [
            (one, given) for one, other in zip(closures, callbacks, strict=False) for given in [*other.calls.values()]
        ]
        inner = [self.read(closure, given) for closure, given in calls]
        return None if any(each.result is None or each.result.taint & LIVE for each in inner) else [frame, *inner]

    def generalized(self, arguments: list[Value]) -> list[Value]:
        return Widening.utmost(Contexts()).of(arguments)

    def _contexts_of(self, function: Func) -> Contexts:
        receiver = (
            function.node.id,
            function.this,
            function.name is None and function.scope,
            self.is_starting + self.probing,
        )
        return self._contexts.get(receiver) or self._contexts.setdefault(receiver, Contexts())

    def _read_widened(
        self, function: Func, contexts: Contexts, widening: Widening, arguments: list[Value], crosses: bool
    ) -> Frame:
        count = len(contexts.frames)
        frame = self._read(function, contexts, widening.of(arguments), crosses)
        widening.settle(was_read=len(contexts.frames) > count)
        return frame

    def _read(self, function: Func, contexts: Contexts, arguments: list[Value] | None, crosses: bool) -> Frame:
        key: Hashable = None
        if arguments is not None and function.name is None and not contexts.frames:
            key = _FIRST_CALL
        elif arguments is not None:
            key = (function.name is None and self.growth, *[argument.key(KEY_DEPTH) for argument in arguments])
            if key not in contexts.frames and len(contexts.frames) >= MAX_CONTEXTS and self._depth >= _HANDLER_DEPTH:
                key = arguments = None
        frame = contexts.frames.get(key)
        if frame is None:
            frame = contexts.frames[key] = self._new_frame(function)
            frame.is_by_types = arguments is None
            self.crossings += crosses
            self._postponed.append((frame, function, arguments))
            if self._depth < MAX_CALL_DEPTH:
                self._run(*self._postponed.pop())
            while not self._depth and self._postponed:
                self._run(*self._postponed.pop())
            self.crossings -= crosses
            contexts.learn(frame)
        function.note(frame)
        return frame

    def result_of(self, frame: Frame, arguments: list[Value]) -> Value:
        taint = taint_of(arguments) & ~LIVE
        if frame.result is not None:
            return with_taint(frame.result, taint & ~frame.argument_taint & ~REPLY)
        annotation = frame.node.child_by_field_name("return_type") if frame.node else None
        return tainted(declared.value_of(self, frame.file, annotation, as_data=True), taint)

    def _new_frame(self, function: Func) -> Frame:
        writer = function.scope.frame
        frame = Frame(function.name or writer.name, writer.file, function.node, is_named=function.name is not None)
        frame.this = function.this or writer.this
        frame.owner = function.owner or writer.owner
        frame.is_lasting = self.is_starting
        return frame

    def _run(self, frame: Frame, function: Func, arguments: list[Value] | None) -> None:
        self._depth += 1
        self._open[function.node.id] += 1
        node, scope = function.node, Scope(self, frame, function.scope)
        if frame.file.damaged:
            scope.sink("unknown", frame.file.path, f"{frame.name}, whose file does not parse", node)
        frame.argument_taint = taint_of(arguments or ())
        names.bind_parameters(node, arguments, scope)
        if frame.owner is not None and function.name is not None and self.container.is_wrapped(frame.owner, node):
            self.container.run_wrappers(frame.owner, node, arguments or [], scope)
        body = node.child_by_field_name("body")
        if body is None or body.type != "statement_block":
            last = [expressions.evaluate(body, scope) if body else DATA]
        else:
            last = [] if statements.run_block(body, scope) else [UNDEFINED]
        returns, frame.returns = [*frame.returns, *last], ()
        if returns and type(returns[-1]) is Const and node.type != "arrow_function" and syntax.has_token(node, "*"):
            returns.append(DATA)  # a generator is an object, whatever it returns
        is_a_check = frame.control_taint & CHECK and _gives_a_verdict(returns)
        result = join(returns, frame.control_taint if is_a_check else frame.control_taint & ~CHECK)
        frame.result = declared.refine(result, scope, node.child_by_field_name("return_type"))
        is_effect_free = not frame.sinks and not frame.components
        for edge in frame.edges:
            is_effect_free = is_effect_free and edge.target.effect_free
            if edge.target.source_reach:
                frame.source_reach = max(frame.source_reach, edge.target.source_reach - edge.target.is_named)
        frame.effect_free = is_effect_free
        for component in frame.components:
            use(component.id)
        if frame.is_named and frame.effect_free and type(result) is not Data:
            use(result)
            frame.source_reach |= bool(result.taint & CALLER)
        self._open[node.id] -= 1
        self._depth -= 1


def _has_constants(container: Value) -> bool:
    if isinstance(container, Items):
        return container.exact and any(type(each) is Const for each in container.items)
    return isinstance(container, Obj) and container.rest is None and bool(container.fields)


def _gives_a_verdict(returns: list[Value]) -> bool:
    """A function that checks the caller on its way to a result does not make that result a check."""
    return any(isinstance(each, Const) and isinstance(each.value, bool) for each in returns)
