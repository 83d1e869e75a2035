"""One change to the bot's memory, and what the function around it shows of its purpose."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from tree_sitter import Node

from migrator.analysis import builtins, demand
from migrator.analysis.chance import draws
from migrator.typescript import slicing, syntax
from migrator.typescript.index import Occurrence
from migrator.typescript.mutations import ADDING_METHODS, REMOVING_METHODS, target_of
from migrator.typescript.symbols import Declaration

if TYPE_CHECKING:
    from migrator.analysis.interpreter import Interpreter

CLOCKS = {"Date.now", "Date", "performance.now", "process.hrtime"}
_EMPTIES = {*REMOVING_METHODS, "del", "flushAll", "reset"}
_METHODS_OF_DATA = builtins.METHODS - {"test"}  # a client has one too, and a pattern is seldom a parameter
_MOST_WRAPPERS = 2


@dataclass
class Write:
    """A change as it is written: `holder.set(key, value)`, `holder[key] = value` or `holder = value`."""

    interpreter: Interpreter
    at: Occurrence
    holder: str
    keys: list[Node]
    values: list[Node]
    inner: Write | None = None  # the change that this call makes
    _sources: dict[tuple[Node, ...], list[Node]] = field(default_factory=dict, init=False, compare=False)

    @classmethod
    def of(cls, interpreter: Interpreter, at: Occurrence) -> Write:
        node = at.node
        if node.type == "call_expression":
            target, given = syntax.receiver(syntax.callee(node)), syntax.arguments(node)
            is_keyed = syntax.member_name(syntax.callee(node)) in ("set", "put", *_EMPTIES)
            keys, values = (given[:1], given[1:2]) if is_keyed else ([], given)
        else:
            target = syntax.unwrapped(target_of(node))
            keys, values = [], node.children_by_field_name("right")
        while syntax.dotted_name(target) is None and (inner := _inner(target)) is not None:
            keys += [*target.children_by_field_name("index"), *syntax.arguments(target)]
            target = inner
        return cls(interpreter, at, syntax.dotted_name(target) or "", keys, values)

    @cached_property
    def picks(self) -> list[Node]:
        """Its keys, and what picked the entry that it changes, as in `const song = songs.find(byTitle)`."""
        file, node = self.at
        root = syntax.root_of(target_of(node))
        lookups = map(syntax.unwrapped, slicing.definitions(self.interpreter.project.index, file, root))
        operands = [[*each.children_by_field_name("index"), *syntax.arguments(each)] for each in lookups]
        return self.keys + [part for each in operands for part in each]

    def sources(self, nodes: list[Node]) -> list[Node]:
        if (key := tuple(nodes)) not in self._sources:
            self._sources[key] = slicing.sources(self.interpreter.project.index, self.at.file, nodes, latest=True)
        return self._sources[key]

    def names(self, nodes: list[Node]) -> set[str]:
        """The dotted names that the expressions are worked out from."""
        return {name for source in self.sources(nodes) for name, _ in slicing.dotted_names(source)}

    def inputs(self, nodes: list[Node]) -> set[str]:
        return slicing.parameters_in(
            self.interpreter.project.index, self.at.file, self.sources(nodes), _METHODS_OF_DATA
        )

    @cached_property
    def function(self) -> Node:
        return function_of(self.at)

    def touches(self, nodes: list[Node]) -> bool:
        return any(map(self._is_the_state, self.names(nodes)))

    def _is_the_state(self, name: str) -> bool:
        if _overlap(name, self.holder) and name != "this":
            return True
        owner = demand.class_around(self.interpreter, *self.at) if name.startswith("this.") else None
        methods = owner.members.get(name.removeprefix("this."), ()) if owner else ()
        index, held = self.interpreter.project.index, self.holder.removeprefix("this.").partition(".")[0]
        return any(
            each.type == "method_definition" and held in index.references(self.at.file, each).own_members
            for each in methods
        )

    @property
    def method(self) -> str | None:
        return syntax.member_name(syntax.callee(self.at.node)) if self.at.node.type == "call_expression" else None

    @property
    def removes(self) -> bool:
        if self.method is not None:
            return self.method in _EMPTIES or (self.method == "splice" and len(self.values) < 3)
        kinds = [syntax.unwrapped(each).type for each in self.values]
        return self.at.node.type == "unary_expression" or kinds in (["null"], ["undefined"], ["false"])

    @cached_property
    def is_clock(self) -> bool:
        return not CLOCKS.isdisjoint(self.names(self.values))

    @cached_property
    def is_tally(self) -> bool:
        """It stores a time, a constant, or one more than was there."""
        is_less = any(
            token in ("--", "-=", "-")
            for each in (self.at.node, *self.sources(self.values))
            for token in syntax.tokens(each)
        )
        if self.at.node.type == "update_expression" or (is_less and not self.is_clock):
            return not is_less
        numbers = {token for each in self.sources(self.values) for token in syntax.tokens(each) if token.isdigit()}
        if self.is_clock:
            return all(name in self.inputs(self.keys) for name in self.inputs(self.values)) or self.touches(self.values)
        is_own = self.inputs(self.values) <= self.inputs(self.keys)
        return is_own and bool(numbers) and numbers <= {"0", "1"} and not self.is_fetched

    @cached_property
    def is_fetched(self) -> bool:
        """The value comes of a call that is not the language's own."""
        project, file = self.interpreter.project, self.at.file
        for call in [each for source in self.sources(self.values) for each in slicing.calls_in(source)]:
            callee = syntax.callee(call)
            name, root = syntax.dotted_name(callee) or "", syntax.text(syntax.root_of(callee))
            if call.type == "new_expression":
                is_entity = self.keys and isinstance(project.lookup(file, root), Declaration)
                if not is_entity and (root not in builtins.GLOBALS or root in ("Intl", "RegExp")):
                    return True
            elif root not in builtins.GLOBALS and not _overlap(name, self.holder):
                is_awaited = call.parent is not None and call.parent.type == "await_expression"
                if syntax.member_name(callee) not in builtins.METHODS or is_awaited or name.startswith("this."):
                    return True
        return False

    @property
    def makes_an_instance(self) -> bool:
        """Of one of the project's own classes."""
        made = [each for each in map(syntax.unwrapped, self.sources(self.values)) if each.type == "new_expression"]
        index, file = self.interpreter.project.index, self.at.file
        return any(isinstance(index.top_level_symbol(file, syntax.callee(each)), Declaration) for each in made)

    @cached_property
    def tests(self) -> list[Node]:
        return list(slicing.tests_before(self.function, self.at.node))

    @cached_property
    def is_on_a_miss(self) -> bool:
        """It happens only after a look at the state, at its age, or at a flag that is set along with it."""
        if syntax.operator(self.at.node) in ("??=", "||="):
            return True
        fallbacks = [
            each for each in map(syntax.unwrapped, self.sources(self.values)) if syntax.operator(each) in ("??", "||")
        ]
        if any(
            self.touches(syntax.parts(each)[:1]) and any(slicing.calls_in(syntax.parts(each)[-1])) for each in fallbacks
        ):
            return True
        return self.touches(self.tests) or not (self._flags | CLOCKS).isdisjoint(self.names(self.tests))

    @property
    def _flags(self) -> set[str | None]:
        mutations = self.interpreter.project.index.mutations(self.at.file).within(self.function, "this")
        own = {syntax.dotted_name(each.target) for each in mutations if not each.is_call}
        return own | self.inner._flags if self.inner else own

    def _results(self) -> Iterator[Node]:
        """What the function returns or passes on, where that comes from the state."""
        for each in slicing.outputs(self.function):
            is_apart = not syntax.contains(self.at.node, each) or syntax.operator(self.at.node) in ("??=", "||=")
            sources = slicing.sources(self.interpreter.project.index, self.at.file, [each])
            names = [name for source in sources for name, _ in slicing.dotted_names(source)]
            if is_apart and any(self._is_the_state(name) and not name.endswith((".has", ".size")) for name in names):
                yield each

    def memoises(self, wrappers: int = _MOST_WRAPPERS, *, is_fetched: bool = False, strictly: bool = False) -> bool:
        """A miss is filled with what a hit would have given. `strictly`: the key holds all that is fetched by."""
        if (
            self.method is not None and self.method in ADDING_METHODS - {"set"} and not self.is_fetched
        ) or self.removes:
            return False
        if draws(self.interpreter, self.at.file, self.sources(self.values)):
            return False
        is_fetched = is_fetched or self.is_fetched
        inputs, of_key = self.inputs(self.values), self.inputs(self.keys)
        follows_key = all(any(_overlap(name, other) for other in of_key) for name in inputs)
        if (
            self.is_on_a_miss
            and not self._builds_on_itself(is_fetched)
            and (is_fetched or (inputs and not self.is_clock))
        ):
            results = list(self._results())
            is_returned = any(map(slicing.is_returned_as_it_is, results))
            if is_fetched and not inputs and not of_key and (results or (self._waits and not self.refuses)):
                return True
            if (is_fetched and follows_key and results) or (
                is_returned and (follows_key or (is_fetched and not strictly))
            ):
                return True
        callers = self._callers() if wrappers else []
        return bool(callers) and all(
            each.memoises(wrappers - 1, is_fetched=is_fetched, strictly=strictly) for each in callers
        )

    @property
    def _waits(self) -> bool:
        """For the value: it is awaited, made with `new`, or asked of another service."""
        kinds = {each.type for source in self.sources(self.values) for each in slicing.below(source)}
        return not kinds.isdisjoint(("await_expression", "new_expression", "this"))

    @property
    def refuses(self) -> bool:
        """Its function turns the user away if the state is already set."""
        return slicing.refuses([each for each in self.tests if self.touches([each])], self.at.node)

    @property
    def sets_a_latch(self) -> bool:
        """`if (!this.connected) { ...; this.connected = true }`."""
        is_true = [syntax.unwrapped(each).type for each in self.values] == ["true"] and not self.keys
        return is_true and self.touches(self.tests) and not self.refuses

    def _builds_on_itself(self, is_fetched: bool) -> bool:
        if syntax.operator(self.at.node) not in ("", "=", "??=", "||="):
            return True
        spreads = [each for source in self.sources(self.values) for each in slicing.operands(source)]
        return any(_overlap(name, self.holder) for name in self.names(spreads if is_fetched else self.values))

    def _callers(self) -> list[Write]:
        """The same change, as each call of its function makes it."""
        function = self.function
        found = demand.callers(self.interpreter, self.at.file, function) if function.type in syntax.FUNCTIONS else None
        if found is None or not found.is_complete:
            return []
        parameters = [syntax.text(each.child_by_field_name("pattern") or each) for each in syntax.parameters(function)]

        def given(call: Node, nodes: list[Node]) -> list[Node]:
            used = {name.partition(".")[0] for name in self.inputs(nodes)}
            return [each for name, each in zip(parameters, syntax.arguments(call), strict=False) if name in used]

        def holder(call: Node) -> str:
            callee = syntax.callee(call)
            name = syntax.dotted_name(syntax.receiver(callee)) if callee.type in syntax.ACCESSES else None
            return self.holder if name in (None, "this") else name or ""

        return [
            Write(
                self.interpreter,
                each,
                holder(each.node),
                given(each.node, self.keys),
                given(each.node, self.values)[:1],
                self,
            )
            for each in found.calls
        ]

    @property
    def makes_room(self) -> bool:
        """`if (!lists.has(key)) lists.set(key, [])`, before the list is used. What is then put in counts by itself."""
        is_blank = not self.inputs(self.values) and not self.is_fetched and not self.is_clock
        containers = [each for each in self.sources(self.values) if slicing.is_new_container(each)]
        return bool(is_blank and containers and self.is_on_a_miss and any(True for _ in self._results()))

    @property
    def measures(self) -> bool:
        """It adds to what was there or notes the time, where a reset does neither."""
        is_added = self.at.node.type in ("update_expression", "augmented_assignment_expression")
        return not self.removes and (is_added or self.is_clock or self.method == "push" or self.touches(self.values))

    @property
    def expires(self) -> bool:
        """A removal that waits, or that depends on an age or a size."""
        is_judged = any(any(slicing.comparisons(each)) for each in self.sources(self.tests))
        return bool(self.deferral) or is_judged

    def shows(self, *, always: bool = False) -> bool:
        """Its function puts the state into a text, or picks something by it. `always`: not only to refuse."""
        below = list(slicing.below(self.function))
        shown = [each for each in below if each.type == "template_substitution" or _is_a_joined_text(each)]
        shown += [index for each in below for index in each.children_by_field_name("index")]
        return self.touches([each for each in shown if not (always and any(slicing.tests_before(self.function, each)))])

    @property
    def dates_a_memo(self) -> bool:
        """`this.loadedAt = Date.now()` or `this.loaded = true`, beside the filling of a cache."""
        is_mark = self.is_clock or all(syntax.unwrapped(each).type == "true" for each in self.values)
        file, root = self.at.file, self.holder.partition(".")[0]
        mutations = self.interpreter.project.index.mutations(file)
        beside = [each for name in mutations.by_variable for each in mutations.within(self.function, name)]
        writes = [
            Write.of(self.interpreter, Occurrence(file, each.node)) for each in beside if each.node != self.at.node
        ]
        lasting = [each for each in writes if (each.holder.partition(".")[0] == "this") == (root == "this")]
        return bool(self.values) and is_mark and any(each.is_fetched and each.memoises() for each in lasting)

    @property
    def deferral(self) -> str | None:
        """`finally` or `setTimeout`, if it lies in one."""
        for each in syntax.ancestors(self.function, self.at.node):
            callee = syntax.callee(each) if each.type == "call_expression" else each
            if each.type == "finally_clause" or syntax.member_name(callee) == "finally":
                return "finally"
            if syntax.dotted_name(callee) == "setTimeout":
                return "setTimeout"
        return None

    @property
    def step(self) -> str | None:
        """`+` if it counts up, and `-` if it counts down."""
        return {"++": "+", "+=": "+", "--": "-", "-=": "-"}.get(syntax.operator(self.at.node))

    @property
    def bounds_a_count(self) -> bool:
        """Its function compares what the state holds with something else: not its size, and not with zero."""
        for comparison in slicing.comparisons(self.function):
            sides = syntax.parts(comparison)
            counts = [each for each in sides if self.touches([each])]
            is_a_size = any(name.endswith((".length", ".size")) for name in self.names(counts))
            is_a_size |= any(syntax.member_name(each) in ("length", "size") for each in counts)
            if len(counts) == 1 and not is_a_size and "0" not in map(syntax.text, sides):
                return True
        return False

    @property
    def limits(self) -> bool:
        """Its function compares the state with a bound."""
        return self.touches(list(slicing.comparisons(self.function)))


def _is_a_joined_text(node: Node) -> bool:
    is_a_sum = node.type == "binary_expression" and syntax.operator(node) == "+"
    return is_a_sum and any(each.type == "string" for each in syntax.parts(node))


def _inner(node: Node) -> Node | None:
    if node.type == "call_expression":
        return syntax.receiver(syntax.callee(node)) if syntax.callee(node).type in syntax.ACCESSES else None
    return syntax.receiver(node) if node.type in syntax.ACCESSES else None


def _overlap(one: str, other: str) -> bool:
    return f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}.")


def function_of(site: Occurrence) -> Node:
    """The method or the handler that it lies in, past any callback of a loop, a promise or a timer."""
    file, node = site
    around = [each for each in syntax.ancestors(file.root, node) if each.type in syntax.FUNCTIONS]
    return next((each for each in around[::-1] if not is_inline(each)), file.root)


def is_inline(function: Node) -> bool:
    """A listener comes after the name that it listens for, and a callback of a loop, a promise or a timer does not."""
    return slicing.call_led_by(function) is not None
