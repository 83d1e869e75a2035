"""JavaScript's own global functions and classes."""

from __future__ import annotations

from tree_sitter import Node

from migrator.analysis import (
    builtins,
    calls,
    collections,
    command_text,
    declared,
    demand,
    expressions,
    implicit,
    members,
    names,
    operators,
    statements,
    stores,
    timers,
)
from migrator.analysis.graph import Edge, Frame, Scope
from migrator.analysis.values import (
    AMBIENT,
    CLOCK,
    DATA,
    FALSE,
    INPUT,
    LIVE,
    NOW,
    UNDEFINED,
    Const,
    Func,
    Items,
    Json,
    Lib,
    Marked,
    Obj,
    Proxy,
    Regex,
    Token,
    Unknown,
    Value,
    data,
    guess,
    join,
    loosen,
    options,
    string_of,
    taint_of,
    use,
)
from migrator.typescript import syntax
from migrator.typescript.mutations import REFLECTIVE_WRITES, Mutation
from migrator.typescript.source import SourceFile

_IDENTITIES = {"Promise.resolve", "Object.freeze", "Object.seal", "Object.create", "structuredClone"}


def call(path: str, arguments: list[Value], scope: Scope, node: Node) -> Value:
    first, taint = expressions.argument(arguments, 0), taint_of(arguments)
    for each in scope.interpreter.project.index.assignments.get(path.rpartition(".")[2], ()):
        _call_replacement(each, path, arguments, scope, node)
    if path in _IDENTITIES:
        return first
    if path in REFLECTIVE_WRITES:
        implicit.reflect(path, arguments, scope, node)
        return first if isinstance(first, Obj) or path != "Object.assign" else join(arguments)
    if path.startswith("Promise."):
        implicit.awaited(members.element(first), scope, node)
    elif path in ("String", "Number"):
        implicit.run(first, implicit.CONVERTING, scope, node)
    match path:
        case "require":
            return _imported(first, scope, node)
        case "Reflect.apply" if len(arguments) > 1:
            return calls.call_method(first, "apply", arguments[1:], scope, node)
        case "setTimeout" | "setInterval" | "setImmediate" | "queueMicrotask":
            return _timer(path, arguments, scope, node)
        case "clearTimeout" | "clearInterval" if isinstance(first, Lib):  # one that a package keeps
            stores.record(stores.TIMER, "a timer", path, scope, node)
        case "Proxy.revocable":
            return Obj({"proxy": construct("Proxy", arguments, scope, node), "revoke": calls.resolver()})
        case "Reflect.get":
            return members.subscript(first, expressions.argument(arguments, 1), scope, node)
        case "Object.getOwnPropertyDescriptor" | "Reflect.getOwnPropertyDescriptor":
            return Obj({"value": members.subscript(first, expressions.argument(arguments, 1), scope, node)}, DATA)
        case "Object.getPrototypeOf" | "Reflect.getPrototypeOf":
            return first
        case "Reflect.getMetadata" | "Reflect.getOwnMetadata":
            return data(taint | AMBIENT)
        case "Reflect.has" | "Reflect.ownKeys":
            return data(taint)
        case "Symbol":
            return Token(string_of(first) or "")
        case "Symbol.for":
            return first
        case "String" | "Number" | "parseInt" if isinstance(first, Marked):
            return first
        case "String" if isinstance(first, command_text.CommandText) or string_of(first) is not None:
            return first
        case "Boolean":
            return operators.verdict(operators.truth(first, scope, node), taint)
        case "Math.min" | "Math.max" if taint & INPUT:
            return data(taint | AMBIENT)  # bounded by the bot, so no longer the user's to choose freely
        case "Date.now":
            return data(CLOCK)
        case "JSON.stringify":
            implicit.serialized(first, scope, node)
            calls.hand_over(arguments[1:], [DATA], scope, node)
            return Json(first, taint & ~LIVE)
        case "JSON.parse":
            calls.hand_over(arguments[1:], [data(taint), data(taint)], scope, node)
            return join([each.value if isinstance(each, Json) else data(each.taint) for each in options(first)])
        case "Promise.all":
            return first
        case "Promise.race" | "Promise.any":
            return members.element(first)
        case "Promise.allSettled":
            return Items([Obj({"value": loosen(members.element(first))}, data(taint))], exact=False)
        case "Object.keys":
            return members.keys(first)
        case "Object.values" | "Object.entries":
            return join([_listing(each, path == "Object.entries", scope, node) for each in options(first)])
        case "Object.fromEntries":
            return _table(first, is_map=False)
        case "Array.isArray" if isinstance(first, Obj) and first.is_payload:
            return FALSE
        case "RegExp" | "Array":
            return construct(path, arguments, scope, node)
        case "Array.of":
            return expressions.rest_of(arguments, 0)
        case "Object.groupBy" | "Map.groupBy":
            collections.method(first, "forEach", arguments[1:], scope, node)
            return Obj({}, Items([members.element(first)], exact=False), is_map=path == "Map.groupBy")
        case "Array.from" | "Array.fromAsync":
            first = implicit.iterated(first, scope, node)
            array = Items([members.element(first)], exact=False) if not isinstance(first, Items) else first
            return collections.method(array, "map", arguments[1:], scope, node) if len(arguments) > 1 else array
    if path.startswith("Reflect.") and "Metadata" not in path and taint & LIVE:
        return calls.call(Unknown(path), arguments, scope, node)
    if not path.startswith(("console.", "Object.", "Array.")):
        calls.hand_over(arguments, [DATA], scope, node)
    return data(taint)


def _call_replacement(assignment: Mutation, path: str, arguments: list[Value], scope: Scope, node: Node) -> None:
    """`console.log = ...`."""
    written, interpreter = assignment.node.child_by_field_name("right"), scope.interpreter
    if written is not None and syntax.dotted_name(assignment.target) == path and scope.frame.node != written:
        key = ("replacement", written.id)
        if key not in interpreter.globals:
            interpreter.globals[key] = DATA
            interpreter.globals[key] = demand.value_at(interpreter, assignment.file, written)
        if isinstance(replacement := interpreter.globals[key], Func):
            calls.call(replacement, interpreter.generalized(arguments), scope, node)


def _timer(name: str, arguments: list[Value], scope: Scope, node: Node) -> Value:
    callback, has_delay = expressions.argument(arguments, 0), name in ("setTimeout", "setInterval")
    if name == "setTimeout" and not callback.taint & LIVE and len(arguments) == 1:  # as `promisify` makes it
        timers.paused(name, callback, scope, node)
        return DATA
    edges = scope.frame.edges
    before = len(edges)
    calls.call(callback, arguments[1 + has_delay :] or [DATA], scope, node)
    if has_delay:
        timers.started(name, expressions.argument(arguments, 1), edges[before:], scope, node)
    return DATA


def collection_method(table: Obj, name: str, arguments: list[Value], scope: Scope, node: Node) -> Value:
    values = Items([members.values(table)], exact=False)
    if name in builtins.PICKS_FROM_A_COLLECTION:
        return values if arguments and name != "at" else join([members.values(table), UNDEFINED])
    if name in builtins.METHODS and name not in builtins.COPIES_A_COLLECTION:
        return collections.method(values, name, arguments, scope, node)
    calls.hand_over(arguments, [members.values(table)] * 2, scope, node)
    if name in builtins.COPIES_A_COLLECTION:
        return Obj({}, members.values(table), is_map=True)
    return data(table.taint | taint_of(arguments))


def only_imports(arguments: list[Value]) -> bool:
    """`new Function('name', 'return import(name)')` is how CommonJS code loads an ES module."""
    texts = ["".join((string_of(each) or "").split()) for each in arguments]
    return len(texts) == 2 and texts[1].removesuffix(";") == f"returnimport({texts[0]})"


def construct(name: str, arguments: list[Value], scope: Scope, node: Node) -> Value:
    first, taint = expressions.argument(arguments, 0), taint_of(arguments)
    match name:
        case "Date" if not arguments:
            return NOW
        case "RegExp" if isinstance(first, Regex):
            return first
        case "RegExp" if (source := guess(first)) is not None:
            return Regex(source, is_guess=type(first) is not Const)
        case "Array" if len(arguments) > 1 or taint & LIVE:
            return expressions.rest_of(arguments, 0)
        case "WeakRef":
            return first
        case "URLSearchParams" if isinstance(first, Obj):
            return Json(first, taint & ~LIVE)
        case "Set" | "WeakSet":
            first = implicit.iterated(first, scope, node)
            if not isinstance(first, Items):
                return Items([members.element(first)] if arguments else [], exact=False)
            has_repeats = len({each.key(0) for each in first.items}) < len(first.items)
            return Items(first.items, exact=False) if has_repeats else first
        case "Map" | "WeakMap":
            table = _table(first, is_map=True) if arguments else Obj({}, is_map=True)
            written = syntax.parts(node.child_by_field_name("type_arguments"))
            typed = declared.value_of(scope.interpreter, scope.file, written[-1] if written else None, as_data=True)
            return Obj({}, typed, is_map=True) if not arguments and typed.taint & LIVE else table
        case "Promise":
            resolve = calls.resolver()
            calls.hand_over(arguments, [resolve, calls.resolver()], scope, node)
            timers.promised(first, scope, node)
            given = [each[0] for each in resolve.calls.values() if each and each[0].taint & LIVE]
            resolve.is_late = True
            return join([data(taint), *given])
        case "Proxy":
            return Proxy(first, expressions.argument(arguments, 1))
    calls.hand_over(arguments, [DATA], scope, node)
    return data(taint)


def _imported(specifier: Value, scope: Scope, node: Node) -> Value:
    use(specifier)
    name = string_of(specifier)
    if name is None:
        return Unknown(f"a module that {scope.frame.name} loads by a computed name")
    module = scope.interpreter.project.resolve_module(scope.file, name)
    if isinstance(module, SourceFile) and not scope.interpreter.is_starting and module is not scope.file:
        scope.frame.edges.append(Edge(_loading(module, scope), syntax.line(node), [], scope.frame.in_catch, site=node))
    return names.of_symbol(module, scope)


def _loading(module: SourceFile, of: Scope) -> Frame:
    """A module that is loaded on demand runs its statements then."""
    loaded = of.interpreter.loaded
    if module not in loaded:
        scope = of.interpreter.top_scope(module)
        loaded[module] = scope.frame
        for statement in syntax.parts(module.root):
            if statement.type.endswith("_statement"):
                statements.run(statement, scope)
    return loaded[module]


def _listing(value: Value, with_keys: bool, scope: Scope, node: Node) -> Value:
    if not isinstance(value, Obj):
        inside = members.subscript(value, DATA, scope, node)
        return Items([Items([DATA, inside]) if with_keys else inside], exact=False)
    pairs: list[tuple[Value, Value]] = [
        (Const(name), implicit.read(field, scope, node)) for name, field in list(value.fields.items())
    ]
    pairs += [(DATA, value.rest)] if value.rest else []
    return Items([Items([key, field]) if with_keys else field for key, field in pairs], exact=value.rest is None)


def _table(entries: Value, *, is_map: bool) -> Obj:
    pairs = entries.items if isinstance(entries, Items) else [members.element(entries)]
    fields, rest = {}, []
    for pair in pairs:
        key, value = string_of(members.item(pair, 0)), members.item(pair, 1)
        if key is None or not (isinstance(entries, Items) and entries.exact):
            rest.append(value)
        else:
            fields[key] = value
    return Obj(fields, loosen(join(rest)) if rest else None, is_map=is_map)
