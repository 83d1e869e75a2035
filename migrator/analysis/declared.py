"""Values that are only known by their declared type."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from migrator.analysis import builtins, calls, members
from migrator.analysis.classes import ClassInfo, extended_types
from migrator.analysis.graph import Scope
from migrator.analysis.values import (
    AMBIENT,
    DATA,
    INPUT,
    LIVE,
    PLAIN,
    REPLY,
    STORED,
    Class,
    Data,
    Func,
    Instance,
    Items,
    Lib,
    Obj,
    Shape,
    Union,
    Unknown,
    Value,
    data,
    join,
    loosen,
    options,
    tainted,
)
from migrator.typescript import slicing, syntax
from migrator.typescript.source import SourceFile
from migrator.typescript.symbols import Declaration, External, Missing, Symbol

if TYPE_CHECKING:
    from migrator.analysis.interpreter import Interpreter

_LISTS = {"Array", "ReadonlyArray", "Set", "ReadonlySet", "Iterable", "AsyncIterable", "AsyncGenerator"}
_MAPS = {"Map", "ReadonlyMap", "WeakMap", "Record"}
_WRAPPERS = {"Promise", "PromiseLike", "Awaited", "Readonly", "Partial", "Required", "NonNullable", "Pick", "Omit"}
_A_CALLBACK = "a callback declared in"
_PRIMITIVES = (b"string", b"number", b"boolean", b"bigint", b"void")
_TRANSPARENT = {"type_annotation", "parenthesized_type", "readonly_type", "union_type", "intersection_type"}


def is_any(annotation: Node) -> bool:
    return syntax.tokens(annotation)[-2:] in ([":", "any"], [":", "unknown"], ["any"], ["unknown"])


def _alternatives(annotation: Node) -> list[Node]:
    if annotation.type not in _TRANSPARENT:
        return [] if annotation.type == "literal_type" else [annotation]
    return [each for part in syntax.parts(annotation) for each in _alternatives(part)]


def is_primitive(annotation: Node | None) -> bool:
    return annotation is not None and all(each.text in _PRIMITIVES for each in _alternatives(annotation))


def is_function(interpreter: Interpreter, file: SourceFile, annotation: Node) -> bool:
    typed = value_of(interpreter, file, annotation, as_data=False)
    return isinstance(typed, Unknown) and typed.what.startswith(_A_CALLBACK)


def is_open(interpreter: Interpreter, file: SourceFile, annotation: Node | None) -> bool:
    """Whether the type lets anything in: it is missing, or holds `any` or a type parameter."""
    if annotation is None:
        return True
    if annotation.id not in interpreter.open_types:
        interpreter.open_types[annotation.id] = False
        interpreter.open_types[annotation.id] = _is_open(interpreter, file, annotation)
    return interpreter.open_types[annotation.id]


def _is_open(interpreter: Interpreter, file: SourceFile, annotation: Node) -> bool:
    for node in slicing.below(annotation):
        if node.type in ("predefined_type", "type_identifier"):
            name = syntax.text(node)
            if name in ("any", "unknown", "object", "Function", "Object"):
                return True
            is_named = node.type == "type_identifier" and name not in builtins.TYPES
            is_qualified = node.parent is not None and node.parent.type == "nested_type_identifier"
            if (
                is_named
                and not is_qualified
                and _is_open_name(interpreter, interpreter.project.lookup_type(file, name))
            ):
                return True
    return False


def _is_open_name(interpreter: Interpreter, symbol: Symbol | None) -> bool:
    if not isinstance(symbol, Declaration) or symbol.kind not in ("interface", "alias"):
        return symbol is None
    written = symbol.node.child_by_field_name("body") or symbol.node.child_by_field_name("value")
    return is_open(interpreter, symbol.file, written)


def is_plain(interpreter: Interpreter, file: SourceFile, annotation: Node | None) -> bool:
    """Whether the type rules out anything that can be called."""
    if annotation is None or value_of(interpreter, file, annotation, as_data=False).taint & LIVE:
        return False
    return not is_open(interpreter, file, annotation)


def plain_parameters(function: Func) -> frozenset[int]:
    interpreter, file, node = function.scope.interpreter, function.scope.file, function.node
    if node.id not in interpreter.plain_parameters:
        annotations = enumerate(each.child_by_field_name("type") for each in syntax.parameters(node))
        interpreter.plain_parameters[node.id] = frozenset(
            at for at, each in annotations if is_plain(interpreter, file, each)
        )
    return interpreter.plain_parameters[node.id]


def result_of(function: Func, *, is_text_wanted: bool) -> Value | None:
    """By its return type, where that says all that can be called on it."""
    interpreter, file = function.scope.interpreter, function.scope.file
    annotation = function.node.child_by_field_name("return_type")
    if is_open(interpreter, file, annotation) or (is_text_wanted and is_primitive(annotation)):
        return None
    typed = value_of(interpreter, file, annotation, as_data=not is_text_wanted)
    if is_text_wanted and typed.taint & LIVE and not all(isinstance(each, Lib | Data) for each in options(typed)):
        return None
    return typed


def _in_damaged_files(interpreter: Interpreter, contract: Node) -> list[Value]:
    """A class that implements it may be lost there."""
    files = interpreter.project.index.files_naming(syntax.property_name(contract) or "")
    return [Unknown(f"{file.path}, which does not parse") for file in files if file.damaged]


def refine(value: Value, scope: Scope, annotation: Node | None) -> Value:
    """Where nothing is known of a value, its annotation may still say what can be called on it."""
    if type(value) is Unknown and is_primitive(annotation):
        return data(AMBIENT)
    if annotation is None or type(value) not in (Data, Union) or value.taint & LIVE:
        return value
    if isinstance(value, Union) and not any(isinstance(option, Data) for option in value.options):
        return value
    typed = value_of(scope.interpreter, scope.file, annotation, as_data=True)
    if not typed.taint & LIVE:
        return value
    if value.taint & (STORED | INPUT | PLAIN | REPLY):
        # Rows, input and sent messages hold no clients, but they may be entities with methods.
        is_pure = scope.interpreter.libraries.has_no_effects
        kept = [
            each
            for each in options(typed)
            if (isinstance(each, Instance) and each.is_record) or (isinstance(each, Lib) and is_pure(each.package))
        ]
        return join([value, *kept])
    return typed if isinstance(value, Data) and isinstance(typed, Shape | Lib) else join([value, typed])


def value_of(interpreter: Interpreter, file: SourceFile, annotation: Node | None, *, as_data: bool) -> Value:
    if annotation is None:
        return DATA
    known, key = interpreter.types[as_data], annotation.id
    if key not in known:
        known[key] = DATA
        known[key] = _value_of(interpreter, file, annotation, as_data)
    return known[key]


def _value_of(interpreter: Interpreter, file: SourceFile, node: Node, as_data: bool) -> Value:
    kind = node.type
    if kind in ("predefined_type", "literal_type"):
        return DATA
    if kind in _TRANSPARENT:
        live = [
            each for part in syntax.parts(node) if (each := _value_of(interpreter, file, part, as_data)).taint & LIVE
        ]
        return join(live) if live else DATA
    if kind in ("array_type", "tuple_type"):
        return _container(join([_value_of(interpreter, file, part, as_data) for part in syntax.parts(node)]), "Array")
    if kind == "object_type":
        return _shape(interpreter, file, node, as_data)
    if kind in ("function_type", "constructor_type"):
        return DATA if as_data else Unknown(f"{_A_CALLBACK} {file.path}")
    if kind == "type_query":
        named = syntax.parts(node)[0]
        is_local = interpreter.project.index.bindings.of(file, syntax.root_of(named)) is not None
        return DATA if is_local else interpreter.evaluate(file, named)
    if kind == "lookup_type":
        holder, key = syntax.parts(node)
        value = _value_of(interpreter, file, holder, as_data)
        return members.member(value, syntax.text(key).strip("'\""), interpreter.top_scope(file), node)
    if kind in ("type_identifier", "nested_type_identifier", "generic_type", "identifier"):
        return _named(interpreter, file, node, as_data)
    return DATA


def _container(element: Value, kind: str) -> Value:
    if not element.taint & LIVE:
        return DATA
    # The type may also stand for nothing at all, so the container is never sure to be there.
    return loosen(Items([element], exact=False) if kind in _LISTS else Obj({}, element, is_map=kind != "Record"))


def _named(interpreter: Interpreter, file: SourceFile, node: Node, as_data: bool) -> Value:
    head, *path = syntax.text(
        (node.child_by_field_name("name") or node) if node.type == "generic_type" else node
    ).split(".")
    arguments = syntax.parts(node.child_by_field_name("type_arguments"))
    symbol = interpreter.project.lookup_type(file, head)
    if symbol is None:
        inner = [_value_of(interpreter, file, each, as_data) for each in arguments]
        return _built_in(head, inner, interpreter.top_scope(file), node) if inner else DATA
    if isinstance(symbol, External):
        inner = [_value_of(interpreter, file, each, as_data) for each in arguments[:1]]
        if inner and symbol.name in interpreter.conventions.wrapper_types:
            return inner[0]
        entity = next((each.info for each in inner if isinstance(each, Instance)), None)
        subject = entity or (
            syntax.text(arguments[0]) if arguments and arguments[0].type == "type_identifier" else None
        )
        return Lib(symbol.package, ".".join([symbol.name, *path]), subject)
    return DATA if path else _of_symbol(interpreter, symbol, as_data)


def _built_in(name: str, arguments: list[Value], scope: Scope, node: Node) -> Value:
    if name in _LISTS or name in _MAPS:
        return _container(arguments[-1 if name in _MAPS else 0], name)
    if name in ("ReturnType", "InstanceType"):
        if isinstance(arguments[0], Class):
            return instance_of(arguments[0].info)
        if isinstance(arguments[0], Func):
            return scope.interpreter.result_of(scope.interpreter.read(arguments[0], None), [])
        return calls.call(arguments[0], [], scope, node)
    return arguments[0] if name in _WRAPPERS else DATA


def _of_symbol(interpreter: Interpreter, symbol: Symbol, as_data: bool) -> Value:
    if isinstance(symbol, Missing):
        return DATA if as_data else Unknown(symbol.specifier)
    if not isinstance(symbol, Declaration):
        return DATA
    if symbol.kind == "class":
        return instance_of(interpreter.classes.of(symbol.file, symbol.node, symbol.name))
    if symbol.kind == "alias":
        return value_of(interpreter, symbol.file, symbol.node.child_by_field_name("value"), as_data=as_data)
    return _shape(interpreter, symbol.file, symbol.node, as_data) if symbol.kind == "interface" else DATA


def instance_of(info: ClassInfo) -> Value:
    heirs = info.interpreter.classes.behind(info.node) if info.is_abstract else []
    lost = _in_damaged_files(info.interpreter, info.node) if info.is_abstract else []
    return join([*[_typical(each) for each in heirs or [info]], *lost])


def _typical(info: ClassInfo) -> Instance:
    return (
        info.singleton if info.is_injectable or (info.parameter_properties and len(info.methods) > 1) else info.record
    )


def _shape(interpreter: Interpreter, file: SourceFile, node: Node, as_data: bool) -> Value:
    """Plain data, unless something in the type can be called."""
    key = ("shape", node.id, as_data)
    if key not in interpreter.globals:
        interpreter.globals[key] = DATA
        parts = [value_of(interpreter, file, each, as_data=False) for each in extended_types(node)]
        is_live = False
        for member in syntax.parts(node.child_by_field_name("body") or node):
            is_live = is_live or member.type in ("method_signature", "call_signature")
            parts.append(value_of(interpreter, file, member.child_by_field_name("type"), as_data=False))
        if is_live or any(part.taint & LIVE for part in parts):
            interpreter.globals[key] = Shape(file, node, as_data)
    return interpreter.globals[key]


def implementations(shape: Shape, scope: Scope) -> list[Value]:
    return [_typical(info) for info in scope.interpreter.classes.behind(shape.node)]


def shape_member(shape: Shape, name: str, scope: Scope, node: Node) -> Value:
    interpreter = scope.interpreter
    found = [members.member(each, name, scope, node) for each in implementations(shape, scope)]
    found += _in_damaged_files(interpreter, shape.node) if found else []
    written = syntax.parts(shape.node.child_by_field_name("body") or shape.node)
    for member in written:
        if syntax.property_name(member) == name or member.type == "index_signature":
            if found:
                return loosen(join(found))
            if member.type == "method_signature":
                return DATA if shape.as_data else Unknown(syntax.property_name(shape.node) or shape.file.path)
            typed = value_of(interpreter, shape.file, member.child_by_field_name("type"), as_data=shape.as_data)
            return tainted(typed, shape.taint & ~LIVE)
    bases = [value_of(interpreter, shape.file, each, as_data=shape.as_data) for each in extended_types(shape.node)]
    return join([DATA, *found, *[members.member(base, name, scope, node) for base in bases if base is not shape]])
