"""Calls that are not written as calls: accessors, a Proxy's traps, and the methods that the language itself calls."""

from __future__ import annotations

from dataclasses import replace

from tree_sitter import Node

from migrator.analysis import calls, expressions, instances, members
from migrator.analysis.graph import Scope
from migrator.analysis.values import (
    AMBIENT,
    DATA,
    LIVE,
    UNDEFINED,
    Func,
    Instance,
    Items,
    Lib,
    Obj,
    Proxy,
    Value,
    data,
    fields_of,
    join,
    options,
    string_of,
)

ITERATING = ("Symbol.iterator", "Symbol.asyncIterator")
CONVERTING = ("Symbol.toPrimitive", "toString", "valueOf")
DISPOSING = ("Symbol.dispose", "Symbol.asyncDispose")
_DEEPEST = 2


def run(value: Value, methods: tuple[str, ...], scope: Scope, node: Node) -> list[Value]:
    """Calls those of the methods that the value has."""
    return [
        calls.call_method(each, name, [], scope, node)
        for each in (options(value) if value.taint & LIVE else ())
        for name in methods
        if calls.defines(each, name)
    ]


def iterated(value: Value, scope: Scope, node: Node) -> Value:
    """What a loop, a spread or a destructuring goes through."""
    iterators = run(value, ITERATING, scope, node)
    if not iterators and not (value.taint & LIVE and any(calls.defines(each, "next") for each in options(value))):
        return value
    elements = []
    for iterator in [option for each in iterators or [value] for option in options(each)]:
        steps = run(iterator, ("next", "return"), scope, node)
        elements += [members.member(step, "value", scope, node) for step in steps] or [members.element(iterator)]
    return Items([join(elements)], exact=False)


def awaited(value: Value, scope: Scope, node: Node) -> Value:
    if queries := [each for each in options(value) if type(each) is Lib and each.pending is not None]:
        results = [scope.interpreter.libraries.awaited(scope, each, node) for each in queries]
        value = join([*results, *[each for each in options(value) if each not in queries]], value.taint)
    if not value.taint & LIVE or not any(calls.defines(each, "then") for each in options(value)):
        return value
    resolve = calls.resolver()
    calls.call_method(value, "then", [resolve, calls.resolver()], scope, node)
    return join([DATA, *[given[0] for given in resolve.calls.values() if given]])


def serialized(value: Value, scope: Scope, node: Node, depth: int = _DEEPEST) -> None:
    """`JSON.stringify` calls `toJSON` and getters, all the way down."""
    for each in options(value) if value.taint & LIVE else ():
        run(each, ("toJSON",), scope, node)
        if depth and isinstance(each, Obj) and not each.is_payload:
            for member in list(each.fields.values()):
                serialized(read(member, scope, node), scope, node, depth - 1)
        elif depth and isinstance(each, Items):
            serialized(members.element(each), scope, node, depth - 1)


def read(member: Value, scope: Scope, node: Node) -> Value:
    """A member's value, which for a getter is what it returns."""
    if not member.taint & LIVE or not any(type(each) is Func and each.accessor for each in options(member)):
        return member
    return join(
        [
            each if type(each) is not Func or not each.accessor else calls.call(each, [], scope, node)
            for each in options(member)
            if type(each) is not Func or each.accessor != "set"
        ]
    )


def run_setters(table: Obj, name: str | None, value: Value, scope: Scope, node: Node) -> None:
    found = [*table.fields.values()] if name is None else [table.fields.get(name, DATA)]
    for member in [*found, table.rest or DATA] if table.taint & LIVE else ():
        for each in options(member):
            if type(each) is Func and each.accessor == "set":
                calls.call(each, [value], scope, node)


def trap(proxy: Proxy, name: str, arguments: list[Value], scope: Scope, node: Node) -> Value | None:
    """None where the handler has no such trap, so that the target is used."""
    handler = proxy.handler
    if isinstance(handler, Obj | Instance) and not calls.defines(handler, name):
        return None
    return calls.call_method(handler, name, [proxy.target, *arguments], scope, node)


def reflect(how: str, arguments: list[Value], scope: Scope, node: Node) -> None:
    """`Object.assign`, `Object.defineProperty`, `Reflect.set` and their kin."""
    target, key, third = (expressions.argument(arguments, index) for index in range(3))
    match how.rpartition(".")[2]:
        case "assign" | "setPrototypeOf":
            for source in [option for each in arguments[1:] for option in options(members.spread(each))]:
                _copy(source, target, scope, node)
        case "set":
            members.store(target, string_of(key), third, scope, node)
        case "deleteProperty":
            members.store(target, string_of(key), UNDEFINED, scope, node)
        case "defineProperty":
            _define(target, string_of(key), third, scope, node)
        case "defineProperties":
            for name, descriptor in fields_of(key).items() or [(None, key)]:
                _define(target, name, descriptor, scope, node)


def _copy(source: Value, target: Value, scope: Scope, node: Node) -> None:
    if isinstance(source, Obj):
        for name, value in list(source.fields.items()):
            members.store(target, name, read(value, scope, node), scope, node)
        if source.rest is not None:
            members.store(target, None, source.rest, scope, node)
    elif isinstance(source, Instance) and not source.is_record:
        for name in instances.field_names(source):
            members.store(target, name, members.member(source, name, scope, node), scope, node)
    elif source is not UNDEFINED:
        members.store(target, None, data(source.taint) if isinstance(source, Instance) else source, scope, node)


def _define(target: Value, name: str | None, descriptor: Value, scope: Scope, node: Node) -> None:
    parts = fields_of(descriptor)
    accessors = [
        replace(each, accessor=kind, this=target)
        for kind in ("get", "set")
        for each in options(parts.get(kind, DATA))
        if isinstance(each, Func)
    ]
    value = parts.get("value", data(AMBIENT) if parts else descriptor)
    members.store(target, name, join([value, *accessors]), scope, node)
