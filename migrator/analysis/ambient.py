"""Values that no import or parameter leads to: the members of `globalThis`, and what a request carries along."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tree_sitter import Node

from migrator.analysis import builtins, declared, demand, expressions, heap, members, names
from migrator.analysis.graph import Scope
from migrator.analysis.values import AMBIENT, DATA, LIVE, Lib, Obj, Unknown, Value, data, join, options, string_of
from migrator.typescript import slicing, syntax
from migrator.typescript.index import Index, Occurrence
from migrator.typescript.source import SourceFile
from migrator.typescript.symbols import External

if TYPE_CHECKING:
    from migrator.analysis.interpreter import Interpreter

GLOBAL_OBJECT = Lib("", "globalThis")
_FEED_A_CALLBACK = builtins.METHODS | {"then", "catch"}


def global_value(name: str, scope: Scope) -> Value:
    interpreter = scope.interpreter
    if name in builtins.GLOBAL_OBJECTS:
        return GLOBAL_OBJECT
    known = interpreter.libraries.global_value(name)
    if known is not None or name in builtins.GLOBALS:
        return known or Lib(names.LANGUAGE, name)
    key = ("global", name)
    if key not in interpreter.globals:
        interpreter.globals[key] = DATA
        top = interpreter.top_scope(scope.file)
        interpreter.globals[key] = heap.settle(place_of(interpreter, name), None, top, None, is_lasting=True)
    return interpreter.globals[key]


def place_of(interpreter: Interpreter, name: str) -> heap.Place:
    key = ("global", name)
    if key not in interpreter.places:
        place = interpreter.places[key] = heap.Place(f"globalThis.{name}", [])
        project = interpreter.project
        for file, node in project.index.occurrences(name):
            if (access := syntax.access_named_by(node)) is not None:
                if GLOBAL_OBJECT in options(demand.callee_at(interpreter, file, syntax.receiver(access))):
                    place.uses.append(Occurrence(file, access))
            elif node.type == "identifier" and not project.index.bindings.of(file, node):
                place.uses += [Occurrence(file, node)] if names.is_global(project.lookup(file, name)) else []
    return interpreter.places[key]


def from_storage(callee: Lib, arguments: list[Value], scope: Scope, node: Node) -> Value | None:
    """What `cls.get(key)` or `storage.getStore()` gives: whatever the project puts there. None for other calls."""
    if callee.package not in scope.interpreter.conventions.storages or callee.method not in ("get", "getStore"):
        return None
    interpreter, key = scope.interpreter, string_of(expressions.argument(arguments, 0))
    memo = ("stored", callee.package, callee.method, key)
    if memo not in interpreter.globals:
        interpreter.globals[memo] = data(AMBIENT)
        setters = ("run", "enterWith") if callee.method == "getStore" else ("set", "setIfUndefined")
        found = [
            value
            for name in setters
            for file, call in interpreter.project.index.calls(name)
            if (value := _stored_by(interpreter, file, call, callee, key)) is not None
        ]
        for each in [option for value in found for option in options(value)]:
            if isinstance(each, Obj) and not each.is_payload:
                members.put(each, None, data(AMBIENT))  # any code in the request may add to it
        interpreter.globals[memo] = join([*found, data(AMBIENT)]) if found else Unknown("a request's storage")
    stored = interpreter.globals[memo]
    typed = syntax.parts(_type_arguments(node))
    return (
        declared.refine(stored, scope, typed[0])
        if typed and (isinstance(stored, Unknown) or not stored.taint & LIVE)
        else stored
    )


def on_a_context(name: str, interpreter: Interpreter) -> list[Value]:
    """The code and the clients that middleware puts under that name on what it hands on, as in `ctx.db = db`."""
    memo = ("on a context", name)
    if memo not in interpreter.globals:
        interpreter.globals[memo] = DATA
        interpreter.globals[memo] = join(
            [
                demand.value_at(interpreter, each.file, value)
                for each in interpreter.project.index.assignments.get(name, ())
                if interpreter.conventions.is_a_context(each.file, syntax.receiver(each.target))
                for value in each.node.children_by_field_name("right")
            ]
        )
    return [each for each in options(interpreter.globals[memo]) if each.taint & LIVE]


def uses_on_a_context(name: str, interpreter: Interpreter) -> list[Occurrence]:
    """Every `x.name` and `{name} = x` whose `x` may have been handed to the function, and each parameter `{name}`."""
    if name not in interpreter.context_uses:
        interpreter.context_uses[name] = list(_uses_on_parameters(name, interpreter.project.index))
    return interpreter.context_uses[name]


def _uses_on_parameters(name: str, index: Index) -> Iterator[Occurrence]:
    for file in index.files_naming(name):
        for use, holder in index.members_named(file, name):
            if _comes_from_a_parameter(index, file, holder):
                yield Occurrence(file, use)
        for part, holder in filter(None, map(syntax.destructuring_named_by, index.spelled(file, name))):
            if holder.type.endswith("parameter"):
                yield Occurrence(file, part)


def _comes_from_a_parameter(index: Index, file: SourceFile, expression: Node) -> bool:
    """Of a function that is handed it: the callback of a loop or a promise gets what it is run on."""
    seen: set[Node] = set()
    for value in (pending := [expression]):
        root = syntax.root_of(value)
        if root.type.endswith(("pattern", "parameter")):
            return True
        if isinstance(index.top_level_symbol(file, root), External):  # a wrapper: `GqlContext.create(context).req`
            given = [each for call in slicing.calls_in(value) for each in syntax.arguments(call)]
            pending += [each for each in given if each.type == "identifier"]
        binding = index.bindings.of(file, root) if root.type == "identifier" else None
        if binding is None or binding.declaration in seen:
            continue
        seen.add(binding.declaration)
        call = slicing.call_led_by(binding.scope) if binding.scope.type in syntax.CLOSURES else None
        is_fed = call is not None and syntax.member_name(syntax.callee(call)) in _FEED_A_CALLBACK
        if binding.scope.type in syntax.FUNCTIONS and not is_fed:
            return True
        pending += slicing.definitions(index, file, root)
    return False


def _type_arguments(method: Node) -> Node | None:
    call = syntax.call_of(method.parent) if method.parent is not None else None
    return call.child_by_field_name("type_arguments") if call is not None else None


def _stored_by(interpreter: Interpreter, file: SourceFile, call: Node, getter: Lib, key: str | None) -> Value | None:
    written, holder = syntax.arguments(call), syntax.receiver(syntax.callee(call))
    is_keyed = getter.method == "get"
    if len(written) <= is_keyed:
        return None
    if not any(
        isinstance(each, Lib) and each.package == getter.package
        for each in options(demand.callee_at(interpreter, file, holder))
    ):
        return None
    if is_keyed and key and string_of(demand.value_at(interpreter, file, written[0])) not in (None, key):
        return None
    return demand.value_at(interpreter, file, written[is_keyed])
