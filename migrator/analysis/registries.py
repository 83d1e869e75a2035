"""Tables and lists that a bot fills with its handlers when it starts, read entry by entry.

A write such as `all.forEach((each) => this.table.set(each.name, each))` is evaluated once for each element of the
loops around it, and for each caller of its method. So the table's keys lead to the right handlers, and a handler
that nothing puts in is not there.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, cast

from tree_sitter import Node

from migrator.analysis import demand, expressions, members, names
from migrator.analysis.classes import ClassInfo
from migrator.analysis.graph import Scope
from migrator.analysis.values import HOLE, LIVE, UNDEFINED, Func, Instance, Items, Lib, Obj, Value, guess, join, options
from migrator.typescript import syntax
from migrator.typescript.scope import bound_names
from migrator.typescript.source import SourceFile

_CHOICES = ("if_statement", "switch_statement", "ternary_expression", "binary_expression", "catch_clause")
_AT_START = ("constructor", "onModuleInit", "onApplicationBootstrap")
ELEMENTS = "[elements]"
_CALLER_LEVELS = 3
_MOST_ENTRIES = 300


class _Unreadable(Exception):
    """A write whose key or whose callers cannot be told."""


@dataclass(frozen=True)
class _Visit:
    """One time that a piece of code runs."""

    file: SourceFile
    node: Node
    host: ClassInfo | None  # whose instance `this` is
    bound: tuple[tuple[Node, Value], ...] = ()  # the parameters and loop variables around it
    is_sure: bool = True

    def scope(self, of: Scope) -> Scope:
        outer = of.interpreter.top_scope(self.file)
        if self.host is not None:
            outer.frame.this = self.host.singleton
        scope = demand.scope_at(self.node, outer)
        for pattern, value in self.bound:
            holder: Scope | None = scope
            while holder is not None and not (holder.block and _declares(holder.block, pattern, holder)):
                holder = holder.parent
            names.bind(pattern, value, holder or scope)
        return scope


def _declares(block: Node, pattern: Node, scope: Scope) -> bool:
    return syntax.contains(block, pattern) and not (scope.pending or {}).keys().isdisjoint(bound_names(pattern))


def filled(initial: Value, writes: list[tuple[SourceFile, Node]], scope: Scope) -> Value | None:
    """None unless every write puts something callable under a key that can be read."""
    try:
        visits = [visit for file, node in writes for visit in _visits(file, node, scope, _CALLER_LEVELS)]
        if isinstance(initial, Items):
            return Items([*initial.items, *[each for visit in visits for each in _pushed(visit, scope)]], exact=False)
        if not isinstance(initial, Obj):
            return None
        added: dict[str, Value] = {}
        for visit in visits:
            for key, value in _entry(visit, scope):
                added[key] = join([*filter(None, [added.get(key)]), value, *[UNDEFINED] * (not visit.is_sure)])
        fields = {key: join([*filter(None, [initial.fields.get(key)]), value]) for key, value in added.items()}
        # A Map is taken to hold anything of its type, which no longer needs to be supposed.
        is_by_type = initial.is_map and initial.fields.keys() <= added.keys() and bool(initial.taint & LIVE)
        return Obj(initial.fields | fields, None if is_by_type else initial.rest, is_map=initial.is_map)
    except _Unreadable:
        return None


def _pushed(visit: _Visit, of: Scope) -> Iterator[Value]:
    if visit.node.type != "call_expression":
        raise _Unreadable
    for value in map(members.spread, expressions.arguments_of(visit.node, visit.scope(of))):
        if not value.taint & LIVE:
            raise _Unreadable
        yield from options(value)


def _entry(visit: _Visit, of: Scope) -> list[tuple[str, Value]]:
    node, scope = visit.node, visit.scope(of)
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    written = [left.child_by_field_name("index"), right] if left is not None else [*syntax.arguments(node)]
    if len(written) != 2 or written[0] is None or written[1] is None:
        raise _Unreadable
    value, path = expressions.evaluate(written[1], scope), (syntax.dotted_name(written[0]) or "").split(".")
    is_its_own = len(path) > 1 and path[0] == syntax.dotted_name(written[1])
    if is_its_own and not visit.is_sure and isinstance(value, Instance) and not value.info.has(path[1]):
        return []  # of all the providers, the code's own test lets through only those that have a name
    key = expressions.evaluate(written[0], scope)
    spelled = {text for each in options(key) if (text := guess(each)) is not None}
    if len(spelled) != 1 or HOLE in min(spelled) or not value.taint & LIVE:
        raise _Unreadable
    return [(min(spelled), value)]


def _visits(file: SourceFile, node: Node, of: Scope, levels: int) -> list[_Visit]:
    around = syntax.ancestors(file.root, node)
    function = next((each for each in around if each.type in syntax.FUNCTIONS), None)
    visits = list(_entered(file, node, function, of, levels))
    for block in around:
        if block.type in _CHOICES:
            visits = [replace(each, is_sure=False) for each in visits]
        elif loop := _loop(block):
            visits = [
                replace(visit, bound=(*visit.bound, (loop[0], element)), is_sure=visit.is_sure and is_exact)
                for visit in visits
                for element, is_exact in _elements(loop[1], visit.scope(of))
            ]
        elif block.type in syntax.FUNCTIONS and block != function:
            raise _Unreadable
        if len(visits) > _MOST_ENTRIES:
            raise _Unreadable
    return visits


def _loop(block: Node) -> tuple[Node, Node] | None:
    """The variable and the collection of a `for ... of`, or of a callback of `forEach` or `map`."""
    if block.type == "for_in_statement" and syntax.has_token(block, "of"):
        left, right = block.child_by_field_name("left"), block.child_by_field_name("right")
        return (left, right) if left is not None and right is not None else None
    call = block.parent.parent if block.type in syntax.FUNCTIONS and block.parent is not None else None
    if call is None or call.type != "call_expression" or not (parameters := syntax.parameters(block)):
        return None
    if syntax.member_name(syntax.callee(call)) not in ("forEach", "map"):
        return None
    return parameters[0].child_by_field_name("pattern") or parameters[0], syntax.receiver(syntax.callee(call))


def _elements(node: Node, scope: Scope) -> list[tuple[Value, bool]]:
    collection = expressions.evaluate(node, scope)
    if isinstance(listed := members.element(collection), Lib):
        # A package's own list, such as that of the application's providers.
        collection = scope.interpreter.container.deliver(scope, members.step(listed, ELEMENTS), [], node) or collection
    if isinstance(collection, Items):
        return [
            (one, collection.exact)
            for each in collection.items
            for one in ([each] if collection.exact else options(each))
        ]
    return [(each, False) for each in options(members.element(collection))]


def _entered(file: SourceFile, node: Node, function: Node | None, of: Scope, levels: int) -> Iterator[_Visit]:
    """How the outermost function around a node comes to run."""
    owner, name = demand.class_around(of.interpreter, file, node), function and syntax.property_name(function)
    if function is None or _loop(function):
        yield _Visit(file, node, owner)
    elif owner is not None and name in _AT_START:
        modules = cast(Any, of.interpreter.container).modules
        made = [each for each in (owner, *of.interpreter.classes.behind(owner.node)) if not each.is_abstract]
        if not any(each.is_injectable for each in made):
            raise _Unreadable
        yield from (_Visit(file, node, each) for each in made if modules.is_registered(each))
    elif levels and (callers := demand.callers(of.interpreter, file, function)).is_complete and callers.calls:
        for other, call in callers.calls:
            yield from _called(_Visit(file, node, owner), function, other, call, of, levels)
    else:
        raise _Unreadable


def _called(inner: _Visit, function: Node, file: SourceFile, call: Node, of: Scope, levels: int) -> Iterator[_Visit]:
    for caller in _visits(file, call, of, levels - 1):
        scope = caller.scope(of)
        given, bound = expressions.arguments_of(call, scope), []
        for index, parameter in enumerate(syntax.parameters(function)):
            pattern = parameter.child_by_field_name("pattern") or parameter
            take = expressions.rest_of if pattern.type == "rest_pattern" else expressions.argument
            bound.append((pattern, take(given, index)))
        callees = options(expressions.evaluate(syntax.callee(call), scope))
        hosts = [getattr(each.this, "info", None) for each in callees if isinstance(each, Func)]
        yield replace(inner, host=next(filter(None, hosts), inner.host), bound=tuple(bound), is_sure=caller.is_sure)
