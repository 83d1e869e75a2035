"""Escape analysis: follows an object forward from the names that refer to it, and lists what code does to it.

It goes by syntax and ignores the order of statements. The object is followed into variables, fields, literals,
callbacks, the parameters of the project's functions and back out of their results.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple

from tree_sitter import Node

from migrator.analysis import builtins, declared, demand, names
from migrator.analysis.values import Class, Func, Items, Lib, Obj, Union, Unknown, Value, options
from migrator.typescript import slicing, syntax
from migrator.typescript.index import Occurrence
from migrator.typescript.mutations import ADDING_METHODS, MUTATING_METHODS, REFLECTIVE_WRITES, mutation_of
from migrator.typescript.source import SourceFile
from migrator.typescript.symbols import External

if TYPE_CHECKING:
    from migrator.analysis.interpreter import Interpreter

Path = tuple[str | None, ...]
"""The members that lead from one object to another. None is any member, or an element."""

Parts = frozenset[Path] | None
"""The paths in an object whose changes matter, with all that lead to them. None is every path."""

_DEEPEST = 4
_MOST_PARTS = 24
_MOST_STEPS = 4_000
_SAME_OBJECT = {"Object.freeze", "Object.seal", "Promise.resolve", "Promise.all"}
_SAME_ELEMENTS = {"Object.values", "Array.from", "Set", "Map", "Object.assign"}
_HELPERS_THAT_PICK = ("find", "get", "sample", "first", "last", "head", "nth", "min", "max")
_HELPERS_THAT_COPY = ("filter", "reject", "sortBy", "orderBy", "shuffle", "take", "uniq", "values", "compact", "keyBy")
_HELPERS_THAT_GROUP = ("groupBy", "chunk", "partition")
_ONLY_OF_COLLECTIONS = (builtins.PICKS_FROM_A_COLLECTION | builtins.COPIES_A_COLLECTION) - builtins.METHODS
_TAKES_A_CALLBACK = builtins.VISITING_METHODS | {"sort", "reduce", "reduceRight", "each", "findKey"}


@dataclass(frozen=True, slots=True)
class Change:
    """`call` is any method's call: whether that changes the object depends on what the object is."""

    kind: Literal["assign", "delete", "call", "reflect", "cancel", "escape"]
    path: Path
    name: str | None  # of the member or the method
    at: Occurrence
    site: Occurrence  # `at`, or the call that hands the object to the function in which `at` lies


class _Position(NamedTuple):
    """What an expression is: the part at `path` of the object, inside the new containers at `wraps`."""

    path: Path = ()
    wraps: Path = ()

    def inside(self, name: str | None) -> _Position | None:
        if not self.wraps:
            return _Position((*self.path, name)[:_DEEPEST])  # what lies deeper counts as that part
        fits = name is None or self.wraps[0] in (None, name)
        return _Position(self.path, self.wraps[1:]) if fits else None

    def wrapped(self, name: str | None = None) -> _Position:
        return _Position(self.path, (name, *self.wraps))

    def copied(self) -> _Position | None:
        element = self.inside(None)
        return element and element.wrapped(self.wraps[0] if self.wraps else None)


@dataclass
class Summary:
    """What a function does to one of its parameters."""

    changes: list[Change] = field(default_factory=list)
    returned: list[_Position] = field(default_factory=list)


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
        flow.follow(file, node, _Position(path))
    return flow.found.changes


def summary(interpreter: Interpreter, file: SourceFile, function: Node, index: int, parts: Parts) -> Summary:
    key = (function.id, index, parts)
    if key not in interpreter.summaries:
        flow = _Flow(interpreter, partial(_is_among, parts), function, parts)
        interpreter.summaries[key] = flow.found
        flow.into_parameter(file, function, index, _Position())
    return interpreter.summaries[key]


def containers_in(value: Value) -> Parts:
    """A change to any other part changes nothing that is known of the value."""
    found: list[tuple[Path, Value]] = [((), value)]
    for path, part in found:
        if len(path) == _DEEPEST or len(found) > _MOST_PARTS:
            return None
        for each in options(part):
            inside: list[tuple[str | None, Value | None]] = []
            if type(each) is Items:
                inside = [(None, item) for item in each.items]
            elif type(each) is Obj:
                inside = [*each.fields.items(), (None, each.rest)]
            found += [((*path, name), one) for name, one in inside if one and _may_hold_a_container(one)]
    return frozenset([path for path, _ in found])


def _may_hold_a_container(value: Value) -> bool:
    return type(value) in (Obj, Items) or (type(value) is Union and any(map(_may_hold_a_container, value.options)))


def _is_among(parts: Parts, path: Path) -> bool:
    return parts is None or path in parts or any(len(each) == len(path) and _leads(path, each) for each in parts)


def _leads(start: Path, path: Path) -> bool:
    return len(start) <= len(path) and all(
        one == other or one is None or other is None for one, other in zip(start, path, strict=False)
    )


def _seen_from(at: _Position, parts: Parts) -> Parts:
    """The same parts, as paths in what stands at the position."""
    if parts is None or at == _Position():
        return parts
    inner = [at.wraps + each[len(at.path) :] for each in parts if _leads(at.path, each)]
    inner += [at.wraps[:length] for length in range(len(at.wraps))]
    return frozenset(inner) if max(map(len, inner), default=0) < _DEEPEST else None


class _Flow:
    def __init__(
        self, interpreter: Interpreter, is_object: Callable[[Path], bool], within: Node | None, parts: Parts = None
    ) -> None:
        self._interpreter = interpreter
        self._index = interpreter.project.index
        self._is_object = is_object
        self._parts = parts
        self._within = within
        self._seen: set[tuple[int, _Position]] = set()
        self.found = Summary()

    def follow(self, file: SourceFile, node: Node, at: _Position | None) -> None:
        if at is None or len(at.wraps) > _DEEPEST or len(at.path) > _DEEPEST or not self._is_object(at.path):
            return
        if (step := (node.id, at)) in self._seen:
            return
        self._seen.add(step)
        if len(self._seen) >= _MOST_STEPS:
            if len(self._seen) == _MOST_STEPS:
                self._note("escape", _Position(), None, file, node)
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
            case "assignment_expression" | "augmented_assignment_expression" | "assignment_pattern":
                if parent.child_by_field_name("right") == node:
                    self._bound(file, parent.child_by_field_name("left"), at)
                if parent.type != "assignment_pattern":
                    self.follow(file, parent, at)
            case "for_in_statement" if parent.child_by_field_name("right") == node and syntax.has_token(parent, "of"):
                self._bound(file, parent.child_by_field_name("left"), at.inside(None))
            case "public_field_definition" if self._within is None:
                self._kept_in_field(file, parent, syntax.property_name(parent), at)
            case "ternary_expression" if parent.child_by_field_name("condition") != node:
                self.follow(file, parent, at)
            case "binary_expression" if syntax.operator(parent) in ("??", "||", "&&"):
                self.follow(file, parent, at)
            case "array":
                self.follow(file, parent, at.wrapped())
            case "pair" if parent.parent is not None:
                self.follow(file, parent.parent, at.wrapped(syntax.property_name(parent)))
            case "spread_element" if parent.parent is not None and parent.parent.type != "arguments":
                self.follow(file, parent.parent, at.copied())
            case "spread_element" if parent.parent is not None and parent.parent.parent is not None:
                self._passed(file, parent.parent.parent, syntax.parts(parent.parent).index(parent), at.inside(None))
            case "yield_expression":
                self._returned(file, node, at if syntax.has_token(parent, "*") else at.wrapped())
            case "return_statement" | "arrow_function" if parent.child_by_field_name("parameter") != node:
                self._returned(file, node, at)

    def _note(self, kind: str, at: _Position, name: str | None, file: SourceFile, node: Node) -> None:
        if not at.wraps or kind == "escape":
            here = Occurrence(file, node)
            self.found.changes.append(Change(kind, at.path, name, here, here))  # type: ignore[arg-type]

    def _accessed(self, file: SourceFile, access: Node, at: _Position) -> None:
        name = syntax.member_name(access)
        if (call := syntax.call_of(access)) is not None:
            self._called(file, call, name, at)
            return
        if (mutation := mutation_of(access)) is not None:
            self._note("delete" if mutation.type == "unary_expression" else "assign", at, name, file, mutation)
        elif name in MUTATING_METHODS and (outer := _call_around(access)) is not None:
            self._note("call", at, name, file, outer)
        if name not in ("length", "size"):
            self.follow(file, access, at.inside(name))

    def _called(self, file: SourceFile, call: Node, method: str | None, at: _Position) -> None:
        if method not in builtins.READING_METHODS or method in MUTATING_METHODS or (method or "").startswith("set"):
            self._note("call", at, method, file, call)
        element = at.inside(None)
        if method == "then" or method in _TAKES_A_CALLBACK:
            for callback in syntax.arguments(call)[:1]:
                index = int(method in ("reduce", "reduceRight"))
                if syntax.unwrapped(callback).type in syntax.CLOSURES:
                    self.into_parameter(file, syntax.unwrapped(callback), index, at if method == "then" else element)
                elif element is not None and syntax.dotted_name(callback) in builtins.CANCELS_A_TIMER:
                    self._note("cancel", element, syntax.dotted_name(callback), file, call)
                elif element is not None and self._is_object(element.path):
                    self._handed_to(file, callback, call, index, element)
        if method in _ONLY_OF_COLLECTIONS:
            is_one = method in builtins.PICKS_FROM_A_COLLECTION and not syntax.arguments(call)
            self.follow(file, call, element if is_one else at.copied())
        elif method in builtins.PICKING_METHODS or (method == "reduce" and len(syntax.arguments(call)) == 1):
            self.follow(file, call, element)
        elif method == "next":
            self.follow(file, call, element and element.wrapped("value"))
        elif method in builtins.COPYING_METHODS:
            self.follow(file, call, at.copied())
        elif method == "entries":
            self.follow(file, call, element and element.wrapped().wrapped())
        elif method in ("set", "add", "sort", "reverse"):
            self.follow(file, call, at)

    def _passed(self, file: SourceFile, call: Node, index: int, at: _Position | None) -> None:
        if at is None:
            return
        callee = syntax.callee(call)
        name, method = syntax.dotted_name(callee), syntax.member_name(callee)
        if name in REFLECTIVE_WRITES and index == 0:
            self._note("reflect", at, name, file, call)
            self.follow(file, call, at)
        elif (
            method in ("call", "apply")
            and (borrowed := syntax.member_name(syntax.receiver(callee))) in MUTATING_METHODS
        ):
            if index == 0:
                self._note("call", at, borrowed, file, call)
        elif (method or name) in builtins.CANCELS_A_TIMER:
            self._note("cancel", at, name, file, call)
        elif name in _SAME_OBJECT or name == "Proxy":
            self.follow(file, call, at)
        elif name in _SAME_ELEMENTS:
            self.follow(file, call, at.copied())
        elif name == "Object.entries":
            self.follow(file, call, (element := at.inside(None)) and element.wrapped().wrapped())
        elif method == "concat":
            self.follow(file, call, at.copied())
        elif method in ("reduce", "reduceRight") and index == 1:
            self._into_closures(file, syntax.arguments(call)[:1], 0, at)
            self.follow(file, call, at)
        elif (promise := self._resolved_by(file, callee)) is not None:
            self.follow(file, promise, at)
        elif method in builtins.METHODS and not self._is_imported(file, syntax.receiver(callee)):
            if method in ADDING_METHODS and (method != "set" or index):
                self._bound(file, syntax.receiver(callee), at.wrapped())
            if self._interpreter.classes.defining(method):
                self._handed_to(file, callee, call, index, at)
        elif syntax.text(syntax.root_of(callee)) not in builtins.GLOBALS:
            self._handed_to(file, callee, call, index, at)

    def _resolved_by(self, file: SourceFile, callee: Node) -> Node | None:
        """The `new Promise(...)` whose `resolve` this is."""
        binding = self._index.bindings.of(file, callee) if callee.type == "identifier" else None
        made = slicing.call_led_by(binding.scope) if binding and binding.scope.type in syntax.CLOSURES else None
        return made if made is not None and syntax.dotted_name(syntax.callee(made)) == "Promise" else None

    def _is_imported(self, file: SourceFile, name: Node) -> bool:
        is_free = name.type == "identifier" and self._index.bindings.of(file, name) is None
        return is_free and isinstance(self._interpreter.project.lookup(file, syntax.text(name)), External)

    def _into_closures(self, file: SourceFile, arguments: list[Node], index: int, at: _Position | None) -> None:
        for each in map(syntax.unwrapped, arguments):
            if each.type in syntax.CLOSURES:
                self.into_parameter(file, each, index, at)

    def _handed_to_a_parameter(self, file: SourceFile, callee: Node, index: int, at: _Position) -> None:
        """`update(change) { change(this.state) }` hands the object to the closures of its callers."""
        binding = self._index.bindings.of(file, callee) if callee.type == "identifier" else None
        parameters = syntax.parameters(binding.scope) if binding and binding.scope.type in syntax.FUNCTIONS else []
        if binding is not None and binding.declaration in parameters and self._within is None:
            position = parameters.index(binding.declaration)
            for home, call in demand.callers(self._interpreter, file, binding.scope).calls:
                self._into_closures(home, syntax.arguments(call)[position : position + 1], index, at)

    def _handed_to(self, file: SourceFile, callee: Node, call: Node, index: int, at: _Position) -> None:
        interpreter = self._interpreter
        self._handed_to_a_parameter(file, callee, index, at)
        for target in options(demand.callee_at(interpreter, file, callee)):
            heard_by = (
                interpreter.container.listeners(target, Occurrence(file, call), index) if type(target) is Lib else ()
            )
            for listener, position in heard_by:
                self._into_function(listener.scope.file, listener.node, position, file, call, at)
            if isinstance(target, Func):
                self._into_function(target.scope.file, target.node, index + len(target.bound), file, call, at)
            elif isinstance(target, Class):
                for owner in [each for each in target.info.lineage if each.constructor][:1]:
                    self._into_function(owner.file, owner.constructor or owner.node, index, file, call, at)
            elif isinstance(target, Unknown) or (
                isinstance(target, Lib)
                and _may_fill(interpreter, target, Occurrence(file, call), is_first=not (index or at.wraps))
            ):
                self._note("escape", at, target.method if isinstance(target, Lib) else None, file, call)
                if isinstance(target, Lib):
                    self._into_closures(file, syntax.arguments(call)[index + 1 :], 0, at.inside(None))
                    if target.method.startswith(_HELPERS_THAT_PICK):
                        self.follow(file, call, at.inside(None))
                    elif target.method.startswith(_HELPERS_THAT_COPY) or target.path == "default":
                        self.follow(file, call, at.copied())
                    elif target.method in _HELPERS_THAT_GROUP:
                        self.follow(file, call, (copy := at.copied()) and copy.wrapped())

    def _into_function(
        self, home: SourceFile, function: Node, index: int, file: SourceFile, call: Node, at: _Position
    ) -> None:
        inner = summary(self._interpreter, home, function, index, _seen_from(at, self._parts))
        for change in list(inner.changes):
            changed = _descended(at, change.path)
            if changed is not None and not changed.wraps and len(changed.path) <= _DEEPEST:
                # What a constructor keeps is changed later, by a method.
                is_later = not syntax.contains(function, change.site.node) or change.site.file is not home
                site = change.site if is_later else Occurrence(file, call)
                self.found.changes.append(replace(change, path=changed.path, site=site))
        for returned in list(inner.returned):
            part = _descended(at, returned.path)
            self.follow(file, call, part and _Position(part.path, returned.wraps + part.wraps))

    def into_parameter(self, file: SourceFile, function: Node, index: int, at: _Position | None) -> None:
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

    def _bound(self, file: SourceFile, target: Node | None, at: _Position | None) -> None:
        """The object is put into a variable, a pattern or a member."""
        if target is None or at is None or len(at.wraps) > _DEEPEST or (-target.id, at) in self._seen:
            return
        self._seen.add((-target.id, at))
        target = syntax.unwrapped(target)
        match target.type:
            case "identifier" | "shorthand_property_identifier_pattern":
                for use in demand.uses_of_name(self._interpreter, file, target) if self._is_object(at.path) else ():
                    self.follow(use.file, use.node, at)
            case "object_pattern" | "array_pattern":
                for part in syntax.parts(target):
                    key = syntax.property_name(part.child_by_field_name("left") or part)
                    picked = at.inside(key if target.type == "object_pattern" else None)
                    self._bound(file, part, at.copied() if part.type == "rest_pattern" else picked)
            case "pair_pattern" | "rest_pattern":
                self._bound(file, syntax.parts(target)[-1], at)
            case "assignment_pattern" | "object_assignment_pattern":
                self._bound(file, target.child_by_field_name("left"), at)
            case "member_expression" | "subscript_expression":
                holder, name = syntax.receiver(target), syntax.member_name(target)
                if holder.type == "this":
                    self._kept_in_field(file, target, name, at)
                else:
                    self._bound(file, holder, at.wrapped(name))

    def _kept_in_field(self, file: SourceFile, node: Node, name: str | None, at: _Position) -> None:
        owner = demand.class_around(self._interpreter, file, node)
        for use in demand.uses_of_member(owner, name) if owner and name else ():
            self.follow(use.file, use.node, at)

    def _returned(self, file: SourceFile, node: Node, at: _Position) -> None:
        function = next(each for each in reversed(syntax.ancestors(file.root, node)) if each.type in _RETURNS_FROM)
        holder = syntax.wrapped(function)[1]
        if function == self._within:
            self.found.returned.append(at)
        elif holder.type == "arguments" and holder.parent is not None:
            method = syntax.member_name(syntax.callee(holder.parent))
            if method in ("map", "flatMap", "then"):
                self.follow(file, holder.parent, at.wrapped() if method == "map" else at)
            elif method not in builtins.METHODS:  # a lock, a retry or a transaction gives what its callback gave
                self.follow(file, holder.parent, at)
        elif self._within is None or syntax.contains(self._within, function):
            for call in demand.callers(self._interpreter, file, function).calls:
                self.follow(call.file, call.node, at)


_RETURNS_FROM = {*syntax.FUNCTIONS, "program"}


def _call_around(method: Node) -> Node | None:
    """Of a method that is handed on: `ids.forEach(all.add, all)` or `all.push.apply(all, ids)`."""
    holder = syntax.wrapped(method)[1]
    if holder.type == "arguments":
        return holder.parent if len(syntax.parts(holder)) == 2 and syntax.parts(holder)[0] == method else None
    return syntax.call_of(holder) if syntax.member_name(holder) in ("call", "apply", "bind") else None


def _descended(at: _Position | None, path: Path) -> _Position | None:
    for name in path:
        at = at and at.inside(name)
    return at


def _may_fill(interpreter: Interpreter, function: Lib, call: Occurrence, *, is_first: bool) -> bool:
    """A helper such as lodash's `merge` may change its first argument, and a function that is called for nothing but
    its effect may change any. A client only sends what it is given."""
    if function.package == names.LANGUAGE or function.method[:1].isupper():
        return False
    if interpreter.libraries.has_no_effects(function.package):
        return is_first
    is_imported = isinstance(interpreter.project.lookup(call.file, syntax.text(syntax.callee(call.node))), External)
    return is_imported and syntax.wrapped(call.node)[1].type == "expression_statement"
