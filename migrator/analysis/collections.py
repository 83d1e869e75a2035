"""The methods of arrays, maps, strings, dates and promises."""

from __future__ import annotations

from dataclasses import replace

from tree_sitter import Node

from migrator.analysis import (
    calls,
    command_text,
    expressions,
    implicit,
    members,
    operators,
    patterns,
    shifted_words,
    statements,
    strings,
)
from migrator.analysis.builtins import COPYING_METHODS, VISITING_METHODS
from migrator.analysis.graph import Scope
from migrator.analysis.values import (
    AMBIENT,
    DATA,
    FALSE,
    INPUT,
    LIVE,
    NULL,
    RULE,
    UNDEFINED,
    Const,
    Func,
    Instance,
    Items,
    Json,
    Lib,
    Marked,
    Obj,
    Regex,
    Template,
    Value,
    data,
    join,
    loosen,
    string_of,
    taint_of,
    use,
)
from migrator.typescript import syntax
from migrator.typescript.mutations import MUTATING_METHODS

_REORDERING = {"sort", "reverse", "fill", "splice", "copyWithin", "pop", "shift"}
_SUBSETS = {*COPYING_METHODS, "sort", "reverse"}
_CALLING = {"replace", "replaceAll", "sort", "toSorted", "reduce", "reduceRight"}
_TESTS_FOR_A_WORD = ("", ".length", ".length>0", "!==''", "!=''", '!==""', '!=""')


def settle(value: Value, name: str, arguments: list[Value], scope: Scope, node: Node) -> Value:
    """A promise is the value that it will have."""
    results = [value] if name != "then" or not arguments else []
    frame = scope.frame
    for index, callback in enumerate(arguments[:2]):
        handles_error = name == "catch" or index == 1
        was_in_catch, frame.in_catch = frame.in_catch, frame.in_catch or handles_error
        results.append(calls.call(callback, [data(AMBIENT) if handles_error else value], scope, node))
        frame.in_catch = was_in_catch
    return value if name == "finally" else join(results)


def method(receiver: Value, name: str, arguments: list[Value], scope: Scope, node: Node) -> Value:
    taint = receiver.taint | taint_of(arguments)
    first = expressions.argument(arguments, 0)
    known: Value | None = receiver if isinstance(receiver, Json) and name == "toString" else None
    if name in ("test", "exec", "match") and (_cannot_match(receiver, first) or _cannot_match(first, receiver)):
        return FALSE if name == "test" else NULL
    if isinstance(receiver, command_text.CommandText):
        known = command_text.method(receiver, name, arguments, scope, node)
        if known is None and receiver.shape == "words":
            return _said_words(receiver, name, arguments, scope, node)
    elif isinstance(receiver, Const | Template):
        known = strings.method(receiver, name, arguments)
    elif isinstance(receiver, Regex):
        if isinstance(first, command_text.CommandText):
            return command_text.matches(first, receiver, scope, node)
        return data(taint | _rule(receiver, taint))
    elif isinstance(receiver, Obj):
        known = _map_method(receiver, name, arguments, scope, node)
    elif isinstance(receiver, Items):
        known = _list_method(receiver, name, arguments, scope, node)
    elif isinstance(receiver, Marked) and name in ("toString", "trim") and receiver.meaning != "now":
        return receiver
    if known is not None:
        return known
    if name in VISITING_METHODS:
        return _visit(receiver, name, first, scope, node)
    if name in ("includes", "has", "indexOf"):
        return data(operators.compared(receiver, first) | (0 if isinstance(receiver, Items) else _rule(None, taint)))
    if name in ("match", "startsWith", "endsWith"):
        taint |= _rule(first if isinstance(first, Regex) else None, taint)
    if not taint & LIVE:
        return data(taint)
    if name in _CALLING:
        calls.call_changing(arguments, scope, node)
    inside = members.element(receiver)
    parameters = [expressions.argument(arguments, 1), inside] if name.startswith("reduce") else [inside, inside]
    results = calls.hand_over(arguments, [loosen(each) for each in parameters], scope, node)
    if name in _SUBSETS:
        parts = [inside, *map(members.element, arguments)] if name in ("concat", "with", "toSpliced") else [inside]
        flattened = [members.element(part) if isinstance(part, Items) and name == "flat" else part for part in parts]
        return receiver if isinstance(receiver, Lib) else Items(flattened, exact=False)
    if name in ("get", "at", "pop", "shift"):
        return join([inside, UNDEFINED])
    if name == "entries":
        return Items([Items([DATA, inside])], exact=False)
    return loosen(join([*results, *arguments[1:2]]), taint) if name.startswith("reduce") else data(taint)


def _cannot_match(pattern: Value, text: Value) -> bool:
    start = text.start if isinstance(text, Template) else string_of(text)
    if not isinstance(pattern, Regex) or pattern.is_guess or not start:
        return False
    use(text)
    return patterns.rules_out(pattern.source, start, is_whole=isinstance(text, Const))


def _rule(pattern: Regex | None, taint: int) -> int:
    if not taint & INPUT:
        return 0
    return RULE if pattern is None else command_text.pattern_taint(pattern)


def _said_words(
    receiver: command_text.CommandText, name: str, arguments: list[Value], scope: Scope, node: Node
) -> Value:
    callback = expressions.argument(arguments, 0)
    if name in _REORDERING or name == "unshift":
        return shifted_words.taken_from(receiver, name, scope, node)
    if name == "filter" and isinstance(callback, Lib) and callback.path == "Boolean":
        return replace(receiver, is_dense=True)
    if name == "filter" and isinstance(callback, Func) and _drops_empty_words(callback.node):
        return replace(receiver, is_dense=True)
    if name == "map" and isinstance(callback, Func):
        probe = command_text.CommandText(receiver.supposed, "word", -1)
        if calls.call(callback, [probe, DATA], scope, node) == probe:
            return replace(receiver)  # a list of its own, which may be changed apart from this one
    return method(data(INPUT), name, arguments, scope, node)


def _drops_empty_words(function: Node) -> bool:
    """`(word) => word.length > 0` and the like."""
    parameters, body = syntax.parameters(function), function.child_by_field_name("body")
    if len(parameters) != 1 or body is None:
        return False
    name = syntax.text(parameters[0].child_by_field_name("pattern") or parameters[0])
    test = "".join(syntax.tokens(syntax.unwrapped(body))).removeprefix("!!")
    return test.startswith(name) and test.removeprefix(name).removeprefix(".trim()") in _TESTS_FOR_A_WORD


def _map_method(table: Obj, name: str, arguments: list[Value], scope: Scope, node: Node) -> Value | None:
    key = expressions.argument(arguments, 0)
    if name == "get":
        return members.entry(table, key, scope, node)
    if name == "set":
        members.store(table, string_of(key), expressions.argument(arguments, 1), scope, node)
        return table
    if name in ("delete", "clear"):
        members.forget(table)
    if name == "has":
        return members.has_entry(table, key, scope, node)
    if name == "entries":
        return Items([Items([DATA, members.values(table)])], exact=False)
    if name == "values":
        return Items([members.values(table)], exact=False)
    if name == "forEach" and scope.interpreter.booting and table.fields and table.rest is None:
        for each, value in list(table.fields.items()):
            calls.hand_over(arguments, [value, Const(each)], scope, node)
        return UNDEFINED
    if name == "forEach":
        return join(calls.hand_over(arguments, [members.values(table), DATA], scope, node))
    return None


def _list_method(array: Items, name: str, arguments: list[Value], scope: Scope, node: Node) -> Value | None:
    first = expressions.argument(arguments, 0)
    if name in MUTATING_METHODS:
        scope.interpreter.note_changed(array)
    if name in ("push", "add", "unshift", "splice", "fill"):
        for each in map(members.spread, arguments[2 * (name == "splice") :]):
            members.add(array, [each])
            scope.interpreter.note_stored(each)
    if name in ("push", "add", "unshift"):
        return array if name == "add" else data(array.taint)
    if name in _REORDERING or name in ("delete", "clear"):
        array.exact = False
    if name == "join" and array.taint & LIVE:
        implicit.run(members.element(array), implicit.CONVERTING, scope, node)
    if name == "join" and (separator := "," if first is UNDEFINED else string_of(first)) is not None and array.items:
        pieces: list[tuple[Value, Node | None]] = [(item, None) for item in array.items]
        return strings.concatenate(pieces if array.exact else [*pieces, (data(array.taint), None)], separator)
    if name in ("includes", "has") and array.exact and array.items:
        found = [operators.equal(first, item, scope, node) for item in array.items]
        if True in found or None not in found:
            return operators.verdict(True in found, 0)
    return None


def _visit(collection: Value, name: str, callback: Value, scope: Scope, node: Node) -> Value:
    elements = statements.each(collection, scope)
    if (
        isinstance(collection, Items)
        and collection.exact
        and name in ("find", "filter", "some")
        and 0 < len(collection.items) < 30
    ):
        elements = collection.items if isinstance(collection.items[0], Obj | Instance) else elements
    results = statements.looped(
        lambda: [calls.call(callback, [each, DATA, collection], scope, node) for each in elements], scope
    )
    taint = (taint_of(results) | collection.taint) & ~LIVE
    if name in ("map", "flatMap"):
        flat = [members.element(each) if name == "flatMap" and isinstance(each, Items) else each for each in results]
        is_exact = name == "map" and isinstance(collection, Items) and collection.exact and elements == collection.items
        return Items(flat, is_exact, taint)
    if name not in ("filter", "find", "findLast"):
        return data(taint)
    verdicts = [operators.truth(result, scope, node) for result in results]
    kept = [each for each, verdict in zip(elements, verdicts, strict=True) if verdict is not False]
    if name == "filter":
        if isinstance(collection, Items) and len(elements) == 1 and not collection.taint & LIVE:
            kept = collection.items
        return collection if isinstance(collection, Lib) else Items(kept, exact=False, taint=taint)
    is_sure = True in verdicts and isinstance(collection, Items) and collection.exact
    return join(kept if is_sure else [*kept, UNDEFINED], taint)
