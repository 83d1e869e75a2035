"""Escape analysis: follows an object forward from the names that refer to it, and lists what code does to it.

It goes by syntax and ignores the order of statements. The object is followed into variables, fields, literals,
callbacks, the parameters of the project's functions and back out of their results.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Literal

from tree_sitter import Node

from migrator.analysis import ambient, builtins, declared, demand, helpers, instances, names, passing
from migrator.analysis.positions import (
    DEEPEST,
    ENTRY_KEY,
    ENTRY_VALUE,
    KEYS,
    RESULT,
    Parts,
    Path,
    Position,
    descended,
    is_among,
    seen_from,
)
from migrator.analysis.values import LIVE, Class, Func, Instance, Lib, Unknown, options
from migrator.typescript import slicing, syntax
from migrator.typescript.index import Occurrence
from migrator.typescript.mutations import ADDING_METHODS, MUTATING_METHODS, REFLECTIVE_WRITES, mutation_of
from migrator.typescript.source import SourceFile
from migrator.typescript.symbols import External

if TYPE_CHECKING:
    from migrator.analysis.interpreter import Interpreter

_MOST_STEPS = 4_000
_REDUCES = ("reduce", "reduceRight")
_CALLS_LATER = {"setTimeout": 2, "setInterval": 2, "setImmediate": 1, "process.nextTick": 1}
"""Where the arguments for the callback begin."""
_TAKES_A_CALLBACK = builtins.VISITING_METHODS | {"sort", *_REDUCES, "each", "findKey"}


@dataclass(frozen=True, slots=True)
class Change:
    """`call` is any method's call: whether that changes the object depends on what the object is."""

    kind: Literal["assign", "delete", "call", "reflect", "cancel", "escape"]
    path: Path
    name: str | None  # of the member or the method
    at: Occurrence
    site: Occurrence  # `at`, or the call that hands the object to the function in which `at` lies


@dataclass
class Summary:
    """What a function does to one of its parameters."""

    changes: list[Change] = field(default_factory=list)
    returned: list[Position] = field(default_factory=list)
    stored: list[tuple[int, Position]] = field(default_factory=list)  # into another parameter
    handed: list[tuple[int, int, Position]] = field(default_factory=list)  # to another parameter, as which argument


def changes_through(
    interpreter: Interpreter,
    uses: Iterable[tuple[Occurrence, Path]],
    is_object: Callable[[Path], bool],
    *,
    within: Node | None = None,
) -> list[Change]:
    """With `within`, the object is not followed out of that function or block."""
    flow = _Flow(interpreter, is_object, within)
    for (file, node), path in uses:
        flow.follow(file, node, Position(path))
    return flow.found.changes


def summary(interpreter: Interpreter, file: SourceFile, function: Node, index: int, parts: Parts) -> Summary:
    key = (function.id, index, parts)
    if key not in interpreter.summaries:
        flow = _Flow(interpreter, partial(is_among, parts), function, parts)
        interpreter.summaries[key] = flow.found
        flow.into_parameter(file, function, index, Position())
    return interpreter.summaries[key]


class _Flow:
    def __init__(
        self, interpreter: Interpreter, is_object: Callable[[Path], bool], within: Node | None, parts: Parts = None
    ) -> None:
        self._interpreter = interpreter
        self._index = interpreter.project.index
        self._is_object = is_object
        self._parts = parts
        self._within = within
        self._seen: set[tuple[int, Position]] = set()
        self._handings: set[tuple[int, int, Position]] = set()
        self.found = Summary()

    def follow(self, file: SourceFile, node: Node, at: Position | None) -> None:
        if at is None or len(at.wraps) > DEEPEST or len(at.path) > DEEPEST or not self._is_object(at.path):
            return
        if (step := (node.id, at)) in self._seen:
            return
        self._seen.add(step)
        if len(self._seen) >= _MOST_STEPS:
            if len(self._seen) == _MOST_STEPS:
                self._note("escape", Position(), None, file, node)
            return
        if (kind := node.type) == "shorthand_property_identifier":
            self.follow(file, node.parent or node, at.wrapped(syntax.text(node)))
            return
        if kind in ("shorthand_property_identifier_pattern", "pair_pattern"):
            self._bound(file, node, at)
            return
        node, parent = syntax.wrapped(node)
        match parent.type:
            case "member_expression" | "subscript_expression" if parent.child_by_field_name("object") == node:
                self._accessed(file, parent, at)
            case "arguments" if parent.parent is not None:
                self._passed(file, parent.parent, syntax.parts(parent).index(node), at)
            case "variable_declarator" | "required_parameter" if parent.child_by_field_name("value") == node:
                self._bound(file, parent.child_by_field_name("name") or parent.child_by_field_name("pattern"), at)
            case "assignment_expression" | "augmented_assignment_expression":
                if parent.child_by_field_name("right") == node:
                    self._bound(file, parent.child_by_field_name("left"), at)
                self.follow(file, parent, at)
            case "assignment_pattern" | "object_assignment_pattern" if parent.child_by_field_name("right") == node:
                self._bound(file, parent.child_by_field_name("left"), at)
            case "call_expression" if at.wraps[:1] == (RESULT,):
                self.follow(file, parent, at.inside(RESULT))
            case "for_in_statement" if parent.child_by_field_name("right") == node and syntax.has_token(parent, "of"):
                self._bound(file, parent.child_by_field_name("left"), self._iterated(file, node, at))
            case "public_field_definition" if self._within is None:
                self._kept_in_field(file, parent, syntax.property_name(parent), at)
            case "ternary_expression" if parent.child_by_field_name("condition") != node:
                self.follow(file, parent, at)
            case "binary_expression" if syntax.operator(parent) in ("??", "||", "&&"):
                self.follow(file, parent, at)
            case "array" if (target := passing.taken_apart_by(parent, node)) is not None:
                self._bound(file, target, at)
            case "array":
                self.follow(file, parent, at.wrapped())
            case "pair" if parent.parent is not None:
                self.follow(file, parent.parent, at.wrapped(syntax.property_name(parent)))
            case "spread_element" if parent.parent is not None and parent.parent.type != "arguments":
                is_a_list = parent.parent.type == "array"
                element = self._iterated(file, syntax.parts(parent)[0], at)
                self.follow(file, parent.parent, element and element.wrapped() if is_a_list else at.copied())
            case "spread_element" if parent.parent is not None and parent.parent.parent is not None:
                self._passed(file, parent.parent.parent, syntax.parts(parent.parent).index(parent), at.inside(None))
            case "yield_expression":
                self._returned(file, node, at if syntax.has_token(parent, "*") else at.wrapped())
            case "return_statement" | "arrow_function" if parent.child_by_field_name("parameter") != node:
                self._returned(file, node, at)

    def _iterated(self, file: SourceFile, collection: Node, at: Position) -> Position | None:
        """A Map that was made empty holds the object as a value, unless it was put in as a key."""
        if key := at.key():
            return key.wrapped(ENTRY_KEY)
        element, is_local = at.inside(None), 0 < len(at.wraps) < DEEPEST - 1 and collection.type == "identifier"
        made = slicing.definitions(self._index, file, collection) if is_local else []
        are_maps = [syntax.dotted_name(syntax.callee(each)) == "Map" and not syntax.arguments(each) for each in made]
        return element and element.wrapped(ENTRY_VALUE) if made and all(are_maps) else element

    def _note(self, kind: str, at: Position, name: str | None, file: SourceFile, node: Node) -> None:
        if not at.wraps or kind == "escape":
            here = Occurrence(file, node)
            self.found.changes.append(Change(kind, at.path, name, here, here))  # type: ignore[arg-type]

    def _accessed(self, file: SourceFile, access: Node, at: Position) -> None:
        name = syntax.member_name(access)
        if (call := syntax.call_of(access)) is not None:
            if at.wraps[1:2] == (RESULT,) and at.wraps[0] in (None, name or at.wraps[0]):
                self.follow(file, call, Position(at.path, at.wraps[2:]))
            self._called(file, call, name, at)
            return
        if (mutation := mutation_of(access)) is not None:
            self._note("delete" if mutation.type == "unary_expression" else "assign", at, name, file, mutation)
        elif name in MUTATING_METHODS and (outer := _call_around(access)) is not None:
            self._note("call", at, name, file, outer)
        is_second = name is None and syntax.text(access.child_by_field_name("index") or access) == ENTRY_VALUE
        if is_second and at.wraps[:1] == (ENTRY_KEY,):
            return  # the object is the first
        if name not in ("length", "size"):
            self.follow(file, access, at.inside(name))
        if is_second:
            self.follow(file, access, at)  # the value of a Map's entry

    def _called(self, file: SourceFile, call: Node, method: str | None, at: Position) -> None:
        if method not in builtins.READING_METHODS or method in MUTATING_METHODS or (method or "").startswith("set"):
            self._note("call", at, method, file, call)
        element, arguments = at.inside(None), syntax.arguments(call)
        if method == "keys" and not at.key() and syntax.wrapped(call)[1].type == "for_in_statement":
            # The keys of a kept Map are not told from its values. Most are texts, so only a loop over them counts.
            self.follow(file, call, element and element.wrapped())
        elif method == "then":
            self._into_callbacks(file, arguments[:1], call, 0, at)
        elif method in _TAKES_A_CALLBACK:
            index = int(method in _REDUCES)
            for cancel in builtins.CANCELS_A_TIMER.intersection(map(syntax.dotted_name, arguments[:1])):
                self._note("cancel", element or at, cancel, file, call)
            self._into_callbacks(file, arguments[:1], call, index, element)
            self._into_callbacks(file, arguments[:1], call, index + 1, at.key())
            self._into_closures(file, arguments[:1], index + 2, at)
        elif at.wraps and method not in ADDING_METHODS:
            operands = [inner for each in arguments for inner in syntax.arguments(each)]  # `pipe(tap(callback))`
            self._into_closures(file, [*arguments, *operands], 0, element)
        self._to_result(file, call, passing.by_its_method(method, len(arguments), at))

    def _to_result(self, file: SourceFile, call: Node, positions: passing.Found) -> None:
        for each in positions:
            self.follow(file, call, each)

    def _passed(self, file: SourceFile, call: Node, index: int, at: Position | None) -> None:
        if at is None:
            return
        callee, first = syntax.callee(call), syntax.arguments(call)[:1]
        name, method = syntax.dotted_name(callee), syntax.member_name(callee)
        if at.wraps[:1] == (RESULT,):
            self._from_callback(file, call, Position(at.path, at.wraps[1:]))
        if name in REFLECTIVE_WRITES and index == 0:
            self._note("reflect", at, name, file, call)
            self.follow(file, call, at)
        elif method in ("call", "apply", "bind") and name not in REFLECTIVE_WRITES:
            self._handed_to(file, callee, call, index, at)
            if (borrowed := syntax.member_name(syntax.receiver(callee))) in MUTATING_METHODS and not index:
                self._note("call", at, borrowed, file, call)
            elif index:
                given = at.inside(None) if method == "apply" else at
                self._into_callbacks(file, [syntax.receiver(callee)], call, index - 1, given)
        elif (method or name) in builtins.CANCELS_A_TIMER:
            self._note("cancel", at, name, file, call)
        elif name in _CALLS_LATER and index >= _CALLS_LATER[name]:
            self._into_callbacks(file, first, call, index - _CALLS_LATER[name], at)
        elif name in passing.OF_THE_LANGUAGE:
            self._to_result(file, call, passing.OF_THE_LANGUAGE[name](at))
            if name == "Object.assign":
                self._assigned(file, syntax.unwrapped(first[0]), at)
            elif not index and name != "Proxy":
                self._into_callbacks(file, syntax.arguments(call)[1:2], call, 0, at.inside(None))
        elif method == "concat":
            self.follow(file, call, at.copied())
        elif method in _REDUCES and index == 1:
            self._into_callbacks(file, first, call, 0, at)
            self.follow(file, call, at)
        elif (promise := self._resolved_by(file, callee)) is not None:
            self.follow(file, promise, at)
        elif method in builtins.METHODS and not self._is_imported(file, syntax.receiver(callee)):
            if method in ADDING_METHODS:
                self._stored(file, syntax.receiver(callee), at.wrapped(KEYS if method == "set" and not index else None))
            root = syntax.root_of(syntax.receiver(callee))
            if self._interpreter.classes.defining(method) or self._index.top_level_symbol(file, root) is not None:
                self._handed_to(file, callee, call, index, at)
        elif syntax.text(syntax.root_of(callee)) not in builtins.GLOBALS:
            self._handed_to(file, callee, call, index, at)

    def _resolved_by(self, file: SourceFile, callee: Node) -> Node | None:
        """The `new Promise(...)` whose `resolve` this is."""
        binding = self._index.bindings.of(file, callee) if callee.type == "identifier" else None
        made = slicing.call_led_by(binding.scope) if binding and binding.scope.type in syntax.CLOSURES else None
        return made if made is not None and syntax.dotted_name(syntax.callee(made)) == "Promise" else None

    def _is_imported(self, file: SourceFile, name: Node) -> bool:
        return isinstance(self._index.top_level_symbol(file, name), External)

    def _into_closures(self, file: SourceFile, arguments: list[Node], index: int, at: Position | None) -> None:
        for each in map(syntax.unwrapped, arguments):
            if each.type in syntax.CLOSURES:
                self.into_parameter(file, each, index, at)

    def _into_callbacks(
        self, file: SourceFile, arguments: list[Node], call: Node, index: int, at: Position | None
    ) -> None:
        """`call` has them called with the object, however they are written."""
        for each in map(syntax.unwrapped, arguments) if at and self._is_object(at.path) else ():
            if each.type in syntax.CLOSURES:
                self.into_parameter(file, each, index, at)
            elif at and each.type in _MAY_BE_A_FUNCTION and (each.id, index, at) not in self._handings:
                self._handings.add((each.id, index, at))
                self._handed_to(file, each, call, index, at)

    def _parameter_named(self, file: SourceFile, name: Node) -> tuple[Node, int] | None:
        """Its function, and its place there."""
        binding = self._index.bindings.of(file, name) if name.type == "identifier" else None
        parameters = syntax.parameters(binding.scope) if binding and binding.scope.type in syntax.FUNCTIONS else []
        if binding is None or binding.declaration not in parameters:
            return None
        is_whole = (binding.declaration.child_by_field_name("pattern") or name).type == "identifier"
        return (binding.scope, parameters.index(binding.declaration)) if is_whole else None

    def _handed_to_a_parameter(self, function: Node, position: int, call: Occurrence, index: int, at: Position) -> None:
        """`update(change) { change(this.state) }` hands the object to what its callers pass."""
        if function == self._within:
            self.found.handed.append((position, index, at))
        elif self._is_inside(function):
            for home, outer in demand.callers(self._interpreter, call.file, function).calls:
                first = len(self.found.changes)
                self._into_callbacks(home, syntax.arguments(outer)[position : position + 1], outer, index, at)
                # The outer call is reached before the object is known.
                self.found.changes[first:] = [
                    replace(each, site=call) if each.site.node == outer else each for each in self.found.changes[first:]
                ]

    def _stored(self, file: SourceFile, holder: Node, at: Position | None) -> None:
        """The object is put into another, which its callers may hold, or the methods of its class."""
        holder = syntax.unwrapped(holder)
        if at is None or not at.wraps or not self._is_object(at.path):
            return
        self._bound(file, holder, at)
        name, inner = at.wraps[0], Position(at.path, at.wraps[1:])
        if holder.type == "this":
            self._kept_in_field(file, holder, name, inner)
        elif name is not None and not slicing.is_new_container(holder):
            for each in options(demand.callee_at(self._interpreter, file, holder)):
                for use in demand.uses_of_member(each.info, name) if type(each) is Instance else ():
                    self.follow(use.file, use.node, inner)
            if self._interpreter.conventions.is_a_context(file, holder):
                for use in ambient.uses_on_a_context(name, self._interpreter):
                    self.follow(use.file, use.node, inner)
        function, position = self._parameter_named(file, holder) or (None, 0)
        if function is not None and function == self._within:
            self.found.stored.append((position, at))
        elif function is not None and self._is_inside(function):
            for home, call in demand.callers(self._interpreter, file, function).calls:
                self._bound(home, next(iter(syntax.arguments(call)[position:]), None), at)

    def _assigned(self, file: SourceFile, target: Node, source: Position) -> None:
        """By `Object.assign`."""
        owner = demand.class_around(self._interpreter, file, target) if target.type == "this" else None
        if owner is None:
            self._stored(file, target, source.copied())
        for name in instances.field_names(owner.singleton) if owner else ():
            self._stored(file, target, (part := source.inside(name)) and part.wrapped(name))

    def _is_inside(self, function: Node) -> bool:
        return self._within is None or syntax.contains(self._within, function)

    def _handed_to(self, file: SourceFile, callee: Node, call: Node, index: int, at: Position) -> None:
        interpreter = self._interpreter
        targets = demand.targets(interpreter, file, callee)
        if (parameter := self._parameter_named(file, callee)) is not None:
            self._handed_to_a_parameter(*parameter, Occurrence(file, call), index, at)
        elif syntax.call_of(callee) and not any(each.taint & LIVE for each in targets):
            targets = demand.behind_its_type(interpreter, file, callee)
        for target in targets:
            if isinstance(target, Func):
                self._into_function(target.scope.file, target.node, index + len(target.bound), file, call, at)
            elif isinstance(target, Class):
                for owner in [each for each in target.info.lineage if each.constructor][:1]:
                    self._into_function(owner.file, owner.constructor or owner.node, index, file, call, at)
            elif isinstance(target, Unknown):
                self._note("escape", at, None, file, call)
            elif isinstance(target, Lib):
                self._handed_to_a_package(file, target, call, index, at)

    def _handed_to_a_package(self, file: SourceFile, function: Lib, call: Node, index: int, at: Position) -> None:
        """A helper such as lodash's `merge` may change its first argument, and a function that is called for nothing
        but its effect may change any. A client only sends what it is given."""
        interpreter = self._interpreter
        for listener, position in interpreter.container.listeners(function, Occurrence(file, call), index):
            self._into_function(listener.scope.file, listener.node, position, file, call, at)
        if function.package == names.LANGUAGE or function.method[:1].isupper():
            return
        if interpreter.libraries.has_no_effects(function.package):
            may_fill = not (index or at.wraps)
        else:
            is_imported = isinstance(interpreter.project.lookup(file, syntax.text(syntax.callee(call))), External)
            may_fill = is_imported and syntax.wrapped(call)[1].type == "expression_statement"
            if not may_fill and not (is_imported and interpreter.libraries.is_a_helper(function.package)):
                return
        if may_fill:
            self._note("escape", at, function.method, file, call)
        if not index and not at.wraps and (chained := helpers.changing_link(function, call)) is not None:
            self._note("escape", at, chained, file, call)
        self._into_callbacks(file, syntax.arguments(call)[index + 1 :], call, 0, at.inside(None))
        self._to_result(file, call, passing.by_a_helper(function.package, function.method, index, at))

    def _into_function(
        self, home: SourceFile, function: Node, index: int, file: SourceFile, call: Node, at: Position
    ) -> None:
        inner = summary(self._interpreter, home, function, index, seen_from(at, self._parts))
        for change in list(inner.changes):
            changed = descended(at, change.path)
            if changed is not None and not changed.wraps and len(changed.path) <= DEEPEST:
                # What a constructor keeps is changed later, by a method.
                is_later = not syntax.contains(function, change.site.node) or change.site.file is not home
                site = change.site if is_later else Occurrence(file, call)
                self.found.changes.append(replace(change, path=changed.path, site=site))
        for returned in list(inner.returned):
            self.follow(file, call, at.through(returned))
        for position, stored in list(inner.stored):
            for holder in syntax.arguments(call)[position : position + 1]:
                self._stored(file, holder, at.through(stored))
        for position, place, handed in list(inner.handed):
            self._into_callbacks(file, syntax.arguments(call)[position : position + 1], call, place, at.through(handed))

    def into_parameter(self, file: SourceFile, function: Node, index: int, at: Position | None) -> None:
        for parameter in syntax.parameters(function)[: index + 1][-1:] if at else ():
            pattern = parameter.child_by_field_name("pattern") or parameter
            if at is None or declared.is_primitive(parameter.child_by_field_name("type")):
                return
            if pattern.type == "rest_pattern":
                self._bound(file, syntax.parts(pattern)[0], at.wrapped())
            elif index < len(syntax.parameters(function)):
                self._bound(file, pattern, at)
                if syntax.is_parameter_property(parameter):
                    self._kept_in_field(file, parameter, syntax.text(pattern), at)

    def _bound(self, file: SourceFile, target: Node | None, at: Position | None) -> None:
        """The object is put into a variable, a pattern or a member."""
        if target is None or at is None or len(at.wraps) > DEEPEST or (-target.id, at) in self._seen:
            return
        self._seen.add((-target.id, at))
        target = syntax.unwrapped(target)
        match target.type:
            case "identifier" | "shorthand_property_identifier_pattern":
                for use in demand.uses_of_name(self._interpreter, file, target) if self._is_object(at.path) else ():
                    self.follow(use.file, use.node, at)
            case "array_pattern" if at.wraps[:1] == (ENTRY_VALUE,) and (second := _second(target)) is not None:
                self._bound(file, second, at.inside(None))
            case "array_pattern" if at.wraps[:1] == (ENTRY_KEY,):
                first = next(each for each in target.children[1:] if each.type != "comment")
                self._bound(file, first, at if first.type == "rest_pattern" else at.inside(None))
            case "object_pattern" | "array_pattern":
                for part in syntax.parts(target):
                    key = syntax.property_name(part.child_by_field_name("left") or part)
                    picked = at.inside(key if target.type == "object_pattern" else None)
                    self._bound(file, part, at.copied() if part.type == "rest_pattern" else picked)
                if target.type == "array_pattern":
                    self._bound(file, _second(target), at)  # the value of a Map's entry
            case "pair_pattern" | "rest_pattern":
                self._bound(file, syntax.parts(target)[-1], at)
            case "assignment_pattern" | "object_assignment_pattern" | "augmented_assignment_expression":
                self._bound(file, target.child_by_field_name("left"), at)
            case "member_expression" | "subscript_expression":
                self._stored(file, syntax.receiver(target), at.wrapped(syntax.member_name(target)))
            case "call_expression" if syntax.member_name(syntax.callee(target)) in builtins.PICKING_METHODS:
                self._stored(file, syntax.receiver(syntax.callee(target)), at.wrapped())

    def _kept_in_field(self, file: SourceFile, node: Node, name: str | None, at: Position) -> None:
        owner = demand.class_around(self._interpreter, file, node)
        for use in demand.uses_of_member(owner, name) if owner and name else ():
            self.follow(use.file, use.node, at)

    def _returned(self, file: SourceFile, node: Node, at: Position) -> None:
        function = next(each for each in reversed(syntax.ancestors(file.root, node)) if each.type in _RETURNS_FROM)
        holder = syntax.wrapped(function)[1]
        if function == self._within:
            self.found.returned.append(at)
        elif holder.type == "arguments":
            self.follow(file, function, at.wrapped(RESULT))
        elif self._is_inside(function):
            for use in demand.iterations(self._interpreter, file, function):
                self.follow(use.file, use.node, at)
            found = demand.callers(self._interpreter, file, function)
            for call in found.calls:
                self.follow(call.file, call.node, at)
            is_a_value = function.type in syntax.CLOSURES and (holder.type == "pair" or not found.is_complete)
            for use in [*found.values, *[Occurrence(file, function)] * is_a_value]:
                self.follow(use.file, use.node, at.wrapped(RESULT))

    def _from_callback(self, file: SourceFile, call: Node, at: Position) -> None:
        """The call's callback returns the object."""
        method = syntax.member_name(syntax.callee(call))
        for home, parameter in self._interpreter.conventions.filled_by(self._interpreter.project, file, call):
            self._bound(home, parameter, at)
        if method in _REDUCES:
            self._into_callbacks(file, syntax.arguments(call)[:1], call, 0, at)
        if method in ("map", "from", "mapValues"):
            self.follow(file, call, at.wrapped())
        elif method == "flatMap":
            self.follow(file, call, at.copied() if at.wraps else at)
        elif method in ("then", "catch", *_REDUCES) or method not in builtins.METHODS:
            self.follow(file, call, at)  # a lock, a retry or a transaction gives what its callback gave


_RETURNS_FROM = {*syntax.FUNCTIONS, "program"}
_MAY_BE_A_FUNCTION = {*syntax.ACCESSES, "identifier", "call_expression", "ternary_expression", "binary_expression"}


def _second(pattern: Node) -> Node | None:
    """The `value` of `[key, value]` or `[, value]`."""
    marks = [each for each in pattern.children if each.type != "comment"]
    commas = [at for at, each in enumerate(marks) if each.type == ","]
    found = marks[commas[0] + 1] if commas else None
    return found if found is not None and found.is_named and found.type != "rest_pattern" else None


def _call_around(method: Node) -> Node | None:
    """Of a method that is handed on: `ids.forEach(all.add, all)` or `all.push.apply(all, ids)`."""
    holder = syntax.wrapped(method)[1]
    if holder.type == "arguments":
        return holder.parent if len(syntax.parts(holder)) == 2 and syntax.parts(holder)[0] == method else None
    return syntax.call_of(holder) if syntax.member_name(holder) in ("call", "apply", "bind") else None
