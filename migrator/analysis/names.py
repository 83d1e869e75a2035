"""Variables: looking them up, binding patterns, and the values of a file's top-level names."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from tree_sitter import Node

from migrator.analysis import (
    ambient,
    command_text,
    declared,
    demand,
    expressions,
    heap,
    helpers,
    implicit,
    kept_components,
    members,
    stores,
    strings,
)
from migrator.analysis.graph import Scope
from migrator.analysis.values import (
    AMBIENT,
    DATA,
    HOLE,
    UNDEFINED,
    Const,
    Data,
    Exports,
    Func,
    Items,
    Lib,
    Obj,
    Origin,
    Template,
    Union,
    Unknown,
    Value,
    data,
    is_nullish,
    join,
    loosen,
    options,
    string_of,
    texts_of,
)
from migrator.typescript import constants, syntax
from migrator.typescript.index import Occurrence
from migrator.typescript.mutations import mutation_of
from migrator.typescript.source import SourceFile
from migrator.typescript.symbols import Asset, Declaration, External, Missing, Namespace, Symbol

LANGUAGE = ""  # the package of JavaScript's own globals


def lookup(identifier: Node, scope: Scope) -> Value:
    name = syntax.text(identifier)
    holder = scope if name in scope.values else holder_of(name, scope)
    if holder is None:
        return top_level(name, scope)
    value, frame = holder.values[name], scope.frame
    if holder.frame is frame and not frame.loops:
        return value
    if holder.frame.is_lasting and not scope.interpreter.is_starting:
        return heap.captured(value, identifier, holder)
    return value if type(value) is Data else _at_any_time(value, identifier, holder)


def holder_of(name: str, scope: Scope) -> Scope | None:
    holder: Scope | None = scope
    while holder is not None and name not in holder.values:
        if holder.pending and name in holder.pending:
            declaration = holder.pending.pop(name)
            if holder.block is None:
                declare(declaration, holder)
            else:
                demand.resolve(name, declaration, holder)
        else:
            holder = holder.parent
    return holder


def _at_any_time(value: Value, identifier: Node, holder: Scope) -> Value:
    """In a loop or a closure, a change further down may already have happened."""
    interpreter, file = holder.interpreter, holder.file
    for change in interpreter.project.index.mutations(file).within(
        holder.frame.node or file.root, syntax.text(identifier)
    ):
        target = change.target
        if target.child_count == 0 and not change.is_call:
            return loosen(value)
        is_direct = target.child_count == 0 or (
            target.type == "subscript_expression" and syntax.receiver(target).child_count == 0
        )
        if is_direct and change.node.start_byte > identifier.start_byte and not interpreter.booting:
            for each in options(value):
                if isinstance(each, Items) or (isinstance(each, Obj) and not each.is_payload):
                    members.put(each, None, DATA)
    return value


def is_global(symbol: Symbol | None) -> bool:
    """Nothing declares it, or only a `declare`."""
    statement = symbol.node.parent if isinstance(symbol, Declaration) and symbol.kind == "variable" else None
    is_ambient = (
        statement is not None and statement.parent is not None and statement.parent.type == "ambient_declaration"
    )
    return symbol is None or is_ambient


def top_level(name: str, scope: Scope) -> Value:
    interpreter = scope.interpreter
    value = interpreter.globals.get((scope.file, name))
    if value is None:
        symbol = interpreter.project.lookup(scope.file, name) or _in_a_namespace(name, scope)
        value = ambient.global_value(name, scope) if symbol is None or is_global(symbol) else of_symbol(symbol, scope)
        if isinstance(symbol, Asset):
            value = heap.imported_data(value, name, scope)
        if value is not DATA and not interpreter.shown.get(symbol) and symbol not in interpreter.unsettled:
            interpreter.globals[scope.file, name] = value
    return value


def _in_a_namespace(name: str, scope: Scope) -> Symbol | None:
    project = scope.interpreter.project
    inner = [project.scope(each).values for each in project.scope(scope.file).namespaces.values()]
    return next((values[name] for values in inner if name in values), None)


def of_symbol(symbol: Symbol | SourceFile, scope: Scope) -> Value:
    match symbol:
        case External():
            return Lib(symbol.package, helpers.name_of(symbol))
        case Namespace():
            return Exports(symbol.file)
        case SourceFile():
            return Exports(symbol)
        case Missing():
            return Unknown(symbol.specifier)
        case Asset():
            if kept_components.in_file(symbol, scope.interpreter):
                kept_components.show(symbol, scope)
            return data(AMBIENT)
    known = scope.interpreter.globals
    if symbol not in known:
        known[symbol] = DATA
        own = scope.interpreter.top_scope(symbol.file)
        scope.interpreter.unsettled.add(symbol)
        with scope.interpreter.settling():
            known[symbol] = _of_declaration(symbol, own)
        uses = partial(scope.interpreter.project.index.uses_of, symbol)
        kept_components.keep(symbol, known[symbol], own, scope.interpreter.places.get(symbol), uses)
        scope.interpreter.unsettled.remove(symbol)
    kept_components.show(symbol, scope)
    return known[symbol]


def _of_declaration(declaration: Declaration, scope: Scope) -> Value:
    node, name = declaration.node, declaration.name
    match declaration.kind:
        case "class":
            return scope.interpreter.classes.of(declaration.file, node, name).value
        case "function":
            return Func(node, scope, name)
        case "enum":
            return enum([node, *declaration.merged], scope)
        case "namespace":
            return Exports(declaration.file, declaration)
        case "expression":
            value = expressions.evaluate(node, scope)
            return heap.variable(value, declaration, scope) if heap.may_be_changed(value) else value
        case "variable":
            written = node.child_by_field_name("value")
            if written is not None and syntax.unwrapped(written).type in syntax.CLOSURES:
                first: Value = Func(syntax.unwrapped(written), scope, name)
            else:
                inner = scope.child()
                declare(node, inner)
                first = inner.values.pop(name, DATA)
            scope.interpreter.globals[declaration] = first
            value = heap.variable(first, declaration, scope)
            if declaration.file.damaged and not isinstance(value, Func):
                return join([value, Unknown(f"{declaration.file.path}, which does not parse")])
            return named(value, Origin(name, declaration.file.path, syntax.line(node)))
    return DATA


def named(value: Value, origin: Origin) -> Value:
    """Texts remember where they were declared, in case they are prompts."""
    is_text = isinstance(value, Template) or (isinstance(value, Const) and isinstance(value.value, str))
    return replace(value, origin=origin) if is_text and isinstance(value, Const | Template) else value


def enum(blocks: list[Node], scope: Scope) -> Value:
    for name, initializer, steps in constants.enum_members(blocks):
        first = expressions.evaluate(initializer, scope) if initializer else Const(0.0)
        start = first.value if isinstance(first, Const) else None
        scope.values[name] = first if not steps else Const(start + steps) if isinstance(start, float) else DATA
    return Obj(scope.values)


def declare(declarator: Node, scope: Scope) -> None:
    if declarator.type != "variable_declarator":
        scope.values[syntax.property_name(declarator) or ""] = Func(declarator, scope)
        return
    pattern, written = declarator.child_by_field_name("name"), declarator.child_by_field_name("value")
    annotation = declarator.child_by_field_name("type")
    value = expressions.evaluate(written, scope) if written else UNDEFINED
    if pattern is not None:
        bind(pattern, declared.refine(value, scope, annotation) if annotation else value, scope)


def bind_parameters(function: Node, arguments: list[Value] | None, scope: Scope) -> None:
    if scope.file in scope.interpreter.naming_arguments and function.type != "arrow_function":
        scope.values["arguments"] = data(AMBIENT) if arguments is None else expressions.rest_of(arguments, 0)
    for index, parameter in enumerate(syntax.parameters(function)):
        pattern, annotation = (
            parameter.child_by_field_name("pattern") or parameter,
            parameter.child_by_field_name("type"),
        )
        if arguments is None:
            value = declared.value_of(scope.interpreter, scope.file, annotation, as_data=True)
            value = loosen(value) if isinstance(value, Items | Obj) else value
        elif pattern.type == "rest_pattern":
            value = expressions.rest_of(arguments, index)
        else:
            value = declared.refine(expressions.argument(arguments, index), scope, annotation)
        bind(pattern, _or_default(value, parameter.child_by_field_name("value"), scope), scope)


def parameters(function: Node) -> list[Node]:
    return [each for each in syntax.parameters(function) if each.type != "identifier"]


def _or_default(value: Value, default: Node | None, scope: Scope) -> Value:
    if default is None:
        return value
    if value is UNDEFINED:
        return expressions.evaluate(default, scope)
    if type(value) is command_text.CommandText:
        is_present = command_text.is_present(value, scope, default)
        fallback = [] if is_present else [expressions.evaluate(default, scope)]
        return (
            fallback[0] if is_present is False else join([value, *[each for each in fallback if string_of(each) != ""]])
        )
    given = [option for option in options(value) if option is not UNDEFINED]
    if len(given) == len(options(value)) and not any(isinstance(option, Data) for option in given):
        return value
    return join([*given, expressions.evaluate(default, scope)], value.taint)


def bind(pattern: Node, value: Value, scope: Scope, *, again: bool = False) -> None:
    """Declares the names of a pattern, or, with `again`, assigns to them."""
    kind = pattern.type
    if kind in ("identifier", "shorthand_property_identifier_pattern"):
        if type(value) is command_text.CommandText:
            scope.frame.cuts += ((pattern, value),)
        if again:
            _assign(pattern, value, scope)
        else:
            scope.values[syntax.text(pattern)] = value
    elif kind in ("assignment_pattern", "object_assignment_pattern"):
        if (left := pattern.child_by_field_name("left")) is not None:
            bind(left, _or_default(value, pattern.child_by_field_name("right"), scope), scope, again=again)
    elif kind == "rest_pattern":
        for inner in syntax.parts(pattern):
            bind(inner, value, scope, again=again)
    elif kind == "object_pattern":
        for part in syntax.parts(pattern):
            key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
            name = syntax.property_name(key)
            if key.type == "computed_property_name":
                expressions.evaluate(key, scope)
            if part.type == "rest_pattern":
                picked = _without(
                    value,
                    [syntax.property_name(each.child_by_field_name("left") or each) for each in syntax.parts(pattern)],
                )
            else:
                picked = members.element(value) if name is None else members.member(value, name, scope, pattern)
            bind(part.child_by_field_name("value") or part, picked, scope, again=again)
    elif kind in syntax.ACCESSES:
        expressions.store_in(pattern, value, scope, mutation_of(pattern) or pattern)
    elif kind == "array_pattern":
        index, value = 0, implicit.iterated(value, scope, pattern)
        for part in pattern.children:
            if part.type == ",":
                index += 1
            elif part.is_named and part.type != "comment":
                picked = members.tail(value, index) if part.type == "rest_pattern" else members.item(value, index)
                bind(part, picked, scope, again=again)


def _without(value: Value, taken: list[str | None]) -> Value:
    if isinstance(value, Union):
        return join([_without(each, taken) for each in value.options], value.taint)
    if not isinstance(value, Obj) or value.is_payload:
        return value
    return Obj({name: each for name, each in value.fields.items() if name not in taken}, value.rest)


def extend(name: str, more: Value, scope: Scope, node: Node) -> bool:
    """`name += more`, if the variable holds a text: a statement or an address stays readable."""
    holder = holder_of(name, scope)
    if holder is None or (holder.frame.is_lasting and not scope.interpreter.is_starting):
        return False
    texts = [
        strings.extended(each, more, node)
        if isinstance(each, Const | Template) and texts_of(each) != [HOLE * 2]
        else None
        for each in options(holder.values[name])
        if not is_nullish(each)
    ]
    if not texts or None in texts:
        return False
    holder.values[name] = join([each for each in texts if each], holder.values[name].taint | scope.frame.control_taint)
    return True


def _assign(identifier: Node, value: Value, scope: Scope) -> None:
    name, interpreter = syntax.text(identifier), scope.interpreter
    holder = holder_of(name, scope)
    if holder is not None and (interpreter.is_starting or not holder.frame.is_lasting):
        holder.values[name] = join([holder.values[name], value], scope.frame.control_taint)
        interpreter.note_stored(value)
        return
    lookup(identifier, scope)
    symbol = interpreter.project.lookup(scope.file, name)
    if (binding := interpreter.project.index.bindings.of(scope.file, identifier)) is not None:
        place = heap.place_of_local(binding, scope)
    elif isinstance(symbol, Declaration) and not is_global(symbol):
        place = heap.place_of(interpreter, symbol)
    else:
        place = ambient.place_of(interpreter, name)
    assignment = mutation_of(identifier) or identifier
    stores.write(place, Occurrence(scope.file, assignment), value.taint, scope, assignment)
