"""Tells filling a read-through cache, which changes no answer, from keeping data in the same store."""

from collections.abc import Callable

from tree_sitter import Node

from migrator.analysis import chance
from migrator.analysis.graph import Frame, Scope, Sink
from migrator.analysis.values import (
    CACHED,
    CALLER,
    INPUT,
    PLAIN,
    STORED,
    Items,
    Json,
    Obj,
    Template,
    Value,
    options,
    string_of,
    taint_of,
    texts_of,
)
from migrator.effects import places
from migrator.effects.graph import LibrarySink
from migrator.typescript import slicing, syntax

CACHES = ("cache", "redis")
_SETS = {"set", "setex", "psetex", "put"}
_EXPIRES = {"expire", "pexpire"}
_COMPARES = {"==", "===", "!=", "!=="}

Way = list[tuple[Frame, Node | None]]
"""The functions that lead to a sink, each with the call that it makes."""


def fills(sinks: list[Sink], way_to: Callable[[Sink], Way]) -> set[Sink]:
    """The writes that store what was just fetched, for a time, under a key whose value would have served instead."""
    cached = [each for each in sinks if each.target in CACHES and each.arguments and isinstance(each, LibrarySink)]
    found: set[Sink] = set()
    for sink in [each for each in cached if each.kind == "write" and _method(each) in _SETS]:
        key = texts_of(sink.arguments[0])
        same = [each for each in cached if each.target == sink.target and texts_of(each.arguments[0]) == key]
        expiries = [each for each in same if _method(each) in _EXPIRES]
        expires = sink.target == "cache" or len(sink.arguments) > 2 or bool(expiries)
        # A key whose value is only tested is a claim, such as a cooldown, unless it is a cache's fixed key.
        is_warmed = sink.target == "cache" and not sink.arguments[0].taint
        is_used = any(each.kind == "read" and (is_warmed or not each.is_only_tested) for each in same)
        if expires and is_used and not sink.is_pinned and _stores_what_was_fetched(sink, way_to(sink)):
            found.update([sink, *expiries])
    return found


def _method(sink: Sink) -> str:
    return sink.call.rpartition(".")[2].lower()


def _stores_what_was_fetched(sink: LibrarySink, way: Way) -> bool:
    key, *rest = sink.arguments
    words = [*map(string_of, rest), *[name for name, _ in places.fields_within(rest[1:], depth=1)]]
    stored = [each for each in rest if each.taint & STORED]
    if not stored or any((word or "").upper() == "NX" for word in words):
        return False
    value = taint_of(stored)
    if not any(frame.control_taint & (CACHED | PLAIN) for frame, _ in way):
        return False
    if value & CACHED and (not any(_is_on_a_miss(*each) for each in way) or any(map(_is_put_together, stored))):
        return False
    # The key has to name the value: what picks the one also picks the other.
    is_told = not (key.taint | value) & PLAIN and not key.taint & STORED
    return not is_told or not ((key.taint ^ value) & INPUT or value & ~key.taint & CALLER)


def _is_put_together(value: Value) -> bool:
    inside = [each.value if isinstance(each, Json) else each for each in options(value)]
    parts = [each for one in inside for each in options(one)]
    return any(isinstance(each, Obj | Items | Template) and each.taint & CACHED for each in parts)


def is_only_tested(sink: Sink, scope: Scope, node: Node) -> bool:
    call = syntax.call_named_by(node) or node
    return _method(sink) in ("exists", "has", "ttl", "pttl") or _is_only_tested(call, scope)


def is_pinned(sink: Sink, scope: Scope, node: Node) -> bool:
    """The value is left to chance, or a hit is refused and a miss only stores."""
    index, file = scope.interpreter.project.index, scope.file
    call = syntax.call_named_by(node)
    if call is None or _method(sink) not in _SETS:
        return False
    position = 2 if _method(sink).endswith("ex") else 1
    sources = slicing.sources(index, file, syntax.arguments(call)[position : position + 1], latest=True)
    if chance.draws(scope.interpreter, file, sources):
        return True
    is_fresh = sink.target == "redis" and not taint_of(sink.arguments[1:]) & CACHED
    refuses = slicing.refuses(list(slicing.tests_before(scope.frame.node or call, call)), call)
    if not is_fresh or not refuses or not any(each.type == "await_expression" for each in sources[1:]):
        return False
    fetched = next(at for at, each in enumerate(sources) if at and each.type == "await_expression")
    names = [syntax.root_of(name) for each in sources[:fetched] for _, name in slicing.dotted_names(each)]
    bindings = [binding for name in names if (binding := index.bindings.of(file, name))]
    uses = [use.node for binding in bindings for use in index.uses_of_local(file, binding)]
    stored = [each for each in uses if any(syntax.contains(source, each) for source in sources)]
    return all(each in stored or syntax.is_declared_by(each) or _is_a_test(each) for each in uses)


def _is_on_a_miss(frame: Frame, call: Node | None) -> bool:
    around = syntax.ancestors(frame.node, call) if frame.node is not None and call is not None else []
    return any(_is_miss_branch(each, call) for each in around if call is not None and each.type == "if_statement")


def _is_only_tested(call: Node, scope: Scope) -> bool:
    holder, index = syntax.wrapped(call)[1], scope.interpreter.project.index
    name = holder.child_by_field_name("name") if holder.type == "variable_declarator" else None
    if name is None or (binding := index.bindings.of(scope.file, name)) is None:
        return _is_a_test(call)
    return all(use.node == name or _is_a_test(use.node) for use in index.uses_of_local(scope.file, binding))


def _is_a_test(expression: Node) -> bool:
    node, holder = syntax.wrapped(expression)
    if holder.type in ("unary_expression", "binary_expression"):
        return _operator(holder) in ("!", *_COMPARES) or (_operator(holder) in ("&&", "||") and _is_a_test(holder))
    return holder.child_by_field_name("condition") == node


def _is_miss_branch(statement: Node, call: Node) -> bool:
    test = syntax.unwrapped(statement.child_by_field_name("condition") or statement)
    sides = [syntax.unwrapped(each).type for each in syntax.parts(test)]
    with_nothing = "null" in sides or "undefined" in sides
    if syntax.contains(statement.child_by_field_name("consequence") or test, call):
        return (_operator(test) == "!" and sides == ["identifier"]) or (
            with_nothing and _operator(test) in ("==", "===")
        )
    return test.type == "identifier" or (with_nothing and _operator(test) in ("!=", "!=="))


def _operator(node: Node) -> str:
    operator = node.child_by_field_name("operator")
    return operator.type if operator else ""
