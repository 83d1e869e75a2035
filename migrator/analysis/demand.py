"""Answers questions about code on demand, without reading what leads up to it: who calls it, and with what."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tree_sitter import Node

from migrator.analysis import declared, expressions, heap, implicit, instances, members, names
from migrator.analysis.graph import CLASSES, EXACTLY, VALUES, Frame, Scope
from migrator.analysis.values import (
    AMBIENT,
    DATA,
    LIVE,
    Callback,
    Class,
    Func,
    Instance,
    Shape,
    Unknown,
    Value,
    data,
    join,
    options,
)
from migrator.typescript import queries, slicing, syntax
from migrator.typescript.bindings import Binding
from migrator.typescript.index import Occurrence
from migrator.typescript.mutations import mutation_of
from migrator.typescript.source import SourceFile
from migrator.typescript.symbols import Declaration

if TYPE_CHECKING:
    from migrator.analysis.classes import ClassInfo
    from migrator.analysis.interpreter import Interpreter

_RARE = 12  # files; a name in more is looked for only where its class, or a relative, is named
_DEEPEST_CALLERS = 4


@dataclass
class Callers:
    calls: list[Occurrence] = field(default_factory=list)  # of a getter or a setter: the accesses
    values: list[Occurrence] = field(default_factory=list)  # where it is named and not called
    is_complete: bool = True  # it is neither handed on as a value, nor called by a framework


def scope_at(node: Node, outer: Scope) -> Scope:
    """The scope that a node of `outer`'s file stands in. Each variable is worked out when it is first needed."""
    interpreter, file = outer.interpreter, outer.file
    frame = Frame(outer.frame.name, file)
    frame.components, frame.edges = outer.frame.components, outer.frame.edges
    if (owner := class_around(interpreter, file, node)) is not None:
        this = outer.frame.this
        is_known = isinstance(this, Instance) and owner in this.info.lineage
        frame.owner, frame.this = owner, this if is_known else owner.singleton
        if syntax.has_token(syntax.member_around(file.root, node), "static"):
            frame.this = owner.value
    scope, bindings = Scope(interpreter, frame), interpreter.project.index.bindings
    for block in bindings.scopes_around(file, node):
        if declarations := bindings.declared_by(file, block):
            scope = scope.child()
            scope.pending, scope.block = dict(declarations), block
    return scope


def value_at(
    interpreter: Interpreter, file: SourceFile, node: Node, near: Scope | None = None, probing: int = EXACTLY
) -> Value:
    """An expression's value wherever it is reached from. What it would do there is no effect of anything."""
    outer = near if near is not None and near.file is file else interpreter.top_scope(file)
    with interpreter.settling(probing=probing):
        return expressions.evaluate(node, scope_at(node, outer))


def targets(interpreter: Interpreter, file: SourceFile, callee: Node) -> list[Value]:
    """What a call may run, in whichever subclass its code is."""
    holder, name = syntax.receiver(callee), syntax.member_name(callee)
    owner = class_around(interpreter, file, callee) if holder.type in ("this", "super") else None
    if owner is None:
        return list(options(callee_at(interpreter, file, callee)))
    if holder.type == "super":
        return _methods(owner.lineage[1:], name)[:1] if name else [each.value for each in owner.lineage[1:2]]
    heirs = [info for each in interpreter.classes.behind(owner.node) for info in each.lineage]
    overrides = _methods([each for each in dict.fromkeys(heirs) if each not in owner.lineage], name)
    found = options(callee_at(interpreter, file, callee))
    return [*[each for each in found if not (overrides and isinstance(each, Unknown))], *overrides]


def behind_its_type(interpreter: Interpreter, file: SourceFile, callee: Node) -> list[Value]:
    """The functions that are passed or returned where a type says only that there is one. That takes longer."""
    key = ("behind", callee.id)
    if key not in interpreter.globals:
        interpreter.globals[key] = DATA
        interpreter.globals[key] = value_at(interpreter, file, callee, probing=VALUES)
    return [each for each in options(interpreter.globals[key]) if type(each) is Func]


def _methods(classes: list[ClassInfo], name: str | None) -> list[Value]:
    written = [(info, node) for info in classes for each, node in info.methods if each == name]
    return [instances.method(info.singleton, info, name or "", node) for info, node in written]


def callee_at(interpreter: Interpreter, file: SourceFile, node: Node) -> Value:
    """Only as far as it matters whose code is called, or whose member is used."""
    key = ("at", node.id)
    if key not in interpreter.globals:
        interpreter.globals[key] = DATA
        interpreter.unsettled.add(key)
        with interpreter.settling(probing=CLASSES):
            interpreter.globals[key] = expressions.evaluate(node, scope_at(node, interpreter.top_scope(file)))
        interpreter.unsettled.remove(key)
    return interpreter.globals[key]


def resolve(name: str, declaration: Node, scope: Scope) -> None:
    """Gives a variable of `scope_at` its value."""
    block, kind = scope.block or declaration, declaration.type
    scope.values[name] = DATA
    if kind == "variable_declarator":
        names.declare(declaration, scope)
    elif kind == "for_in_statement":
        collection = expressions.field(declaration, "right", scope)
        element = members.element(collection if syntax.has_token(declaration, "of") else members.keys(collection))
        names.bind(declaration.child_by_field_name("left") or declaration, element, scope)
    elif kind in syntax.FUNCTIONS:
        scope.values[name] = Func(declaration, scope)
    elif kind == "class_declaration":
        scope.values[name] = instances.local_class(declaration, scope)
    elif block.type in syntax.FUNCTIONS:
        if syntax.property_name(block) == "constructor":
            scope.values[name] = instances.constructor_scope(scope).values.get(name, DATA)
        else:
            pattern = declaration.child_by_field_name("pattern") or declaration
            names.bind(pattern, _parameter(declaration, block, scope), scope)
    value = scope.values[name]
    if not (
        scope.interpreter.probing == CLASSES
        and declared.is_plain(scope.interpreter, scope.file, declaration.child_by_field_name("type"))
    ):
        scope.values[name] = heap.local(value, Binding(name, declaration, block), scope)


def _parameter(parameter: Node, function: Node, scope: Scope) -> Value:
    interpreter, file = scope.interpreter, scope.file
    annotation = parameter.child_by_field_name("type")
    typed = declared.value_of(interpreter, file, annotation, as_data=False)
    is_told = not any(
        isinstance(each, Unknown | Shape) or (isinstance(each, Instance) and interpreter.classes.behind(each.info.node))
        for each in options(typed)
    )
    if (is_told or interpreter.probing == CLASSES) and not declared.is_open(interpreter, file, annotation):
        return (
            declared.value_of(interpreter, file, annotation, as_data=True) if interpreter.probing == CLASSES else typed
        )
    key = ("passed", parameter.id)
    if key not in interpreter.globals:
        if interpreter.caller_depth >= _DEEPEST_CALLERS:
            return Unknown(f"a parameter of {syntax.property_name(function) or file.path}")
        interpreter.globals[key] = typed
        interpreter.caller_depth += 1
        interpreter.globals[key] = _passed(parameter, function, typed, scope)
        interpreter.caller_depth -= 1
    return interpreter.globals[key]


def _passed(parameter: Node, function: Node, typed: Value, scope: Scope) -> Value:
    """All that the project's calls give for a parameter."""
    interpreter, file = scope.interpreter, scope.file
    index = syntax.parameters(function).index(parameter)
    holder = syntax.wrapped(function)[1]
    if holder.type == "arguments" and holder.parent is not None:
        return join([typed, _given_to_callback(holder.parent, index, scope)])
    found = callers(interpreter, file, function)
    is_rest = (parameter.child_by_field_name("pattern") or parameter).type == "rest_pattern"
    given = []
    for home, call in found.calls:
        with interpreter.settling(probing=interpreter.probing and VALUES):
            inner = scope_at(call, interpreter.top_scope(home))
            if call.type in syntax.ACCESSES:
                given.append(expressions.field(syntax.wrapped(call)[1], "right", inner))
            elif is_rest or any(each.type == "spread_element" for each in syntax.arguments(call)):
                arguments = expressions.arguments_of(call, inner)
                given.append((expressions.rest_of if is_rest else expressions.argument)(arguments, index))
            else:
                given += [expressions.evaluate(each, inner) for each in syntax.arguments(call)[index : index + 1]]
    live = [each for each in given if each.taint & LIVE]
    if found.is_complete and not found.calls and isinstance(typed, Unknown):
        return Callback(is_given=True)  # nothing ever passes one
    return join([*live, data(AMBIENT), *([] if found.is_complete and live else [typed])])


def _given_to_callback(call: Node, index: int, scope: Scope) -> Value:
    callee = syntax.callee(call)
    method = syntax.member_name(callee)
    if method is None or index != (method in ("reduce", "reduceRight")):
        return data(AMBIENT)
    receiver = expressions.evaluate(syntax.receiver(callee), scope.parent or scope)
    return receiver if method == "then" else members.element(receiver)


def class_around(interpreter: Interpreter, file: SourceFile, node: Node) -> ClassInfo | None:
    found = next((each for each in syntax.ancestors(file.root, node)[::-1] if each.type in syntax.CLASSES), None)
    return interpreter.classes.of(file, found) if found is not None else None


def uses_of_name(interpreter: Interpreter, file: SourceFile, identifier: Node) -> list[Occurrence]:
    """Every use of the variable that the identifier refers to."""
    project = interpreter.project
    if (binding := project.index.bindings.of(file, identifier)) is not None:
        uses = project.index.uses_of_local(file, binding)
    else:
        symbol = project.lookup(file, syntax.text(identifier))
        uses = project.index.uses_of(symbol) if isinstance(symbol, Declaration) else []
    return [use for use in uses if use.node.type != "shorthand_property_identifier_pattern"]


def uses_of_member(owner: ClassInfo, name: str) -> list[Occurrence]:
    """Every `x.name`, and every `{name} = x`, in which `x` may be the class or one of its instances."""
    if name not in owner.member_uses:
        owner.member_uses[name] = []
        owner.member_uses[name] = [
            Occurrence(file, use)
            for file in _files_using(owner, name)
            for use, holder in owner.interpreter.project.index.members_named(file, name)
            # The list is kept, so it must not rest on a value that is still being worked out.
            if ("at", holder.id) in owner.interpreter.unsettled or may_be_of(owner, file, holder)
        ] + (_computed_accesses(owner) if name not in dict(owner.methods) else [])
    return owner.member_uses[name]


def assignments_to_member(owner: ClassInfo, name: str) -> list[Occurrence]:
    """Those of its uses, without the cost of finding out whose member each of the others is."""
    if name not in owner.member_assignments:
        owner.member_assignments[name] = []
        index = owner.interpreter.project.index
        owner.member_assignments[name] = [
            Occurrence(file, each.node)
            for file in _files_using(owner, name)
            for each in index.mutations(file).by_member.get(name, ())
            if may_be_of(owner, file, syntax.receiver(each.target))
        ]
    return owner.member_assignments[name]


def _files_using(owner: ClassInfo, name: str) -> list[SourceFile]:
    index = owner.interpreter.project.index
    files = [owner.file] if owner.is_private(name) else index.files_naming(name)
    if len(files) <= _RARE:
        return files
    near = set(index.files_naming(*owner.related_names))
    return [file for file in files if file in near]


def _computed_accesses(owner: ClassInfo) -> list[Occurrence]:
    """`this[key]`, where more is done with it than to call it or assign to it."""
    if "[]" not in owner.member_uses:
        found = [
            syntax.wrapped(each)[1] for each in owner.interpreter.project.index.spelled(owner.file, "this", owner.node)
        ]
        owner.member_uses["[]"] = [
            Occurrence(owner.file, each)
            for each in found
            if each.type == "subscript_expression"
            and not (syntax.member_name(each) or syntax.call_of(each) or mutation_of(each))
        ]
    return owner.member_uses["[]"]


def may_be_of(owner: ClassInfo, file: SourceFile, expression: Node) -> bool:
    interpreter = owner.interpreter
    if expression.type in ("this", "super"):
        around = class_around(interpreter, file, expression)
        return around is not None and around.is_related_to(owner)
    binding = interpreter.project.index.bindings.of(file, expression) if expression.type == "identifier" else None
    first = binding.declaration.child_by_field_name("value") if binding is not None else None
    if first is not None and slicing.is_new_container(first):
        return False
    for value in options(callee_at(interpreter, file, expression)):
        if isinstance(value, Instance | Class) and value.info.is_related_to(owner):
            return True
        if isinstance(value, Shape) and any(map(owner.is_related_to, interpreter.classes.behind(value.node))):
            return True
    return False


def callers(interpreter: Interpreter, file: SourceFile, function: Node) -> Callers:
    if function.id not in interpreter.callers:
        found = interpreter.callers[function.id] = Callers()
        uses = _uses_of_function(interpreter, file, function)
        is_accessor = syntax.has_token(function, "get") or syntax.has_token(function, "set")
        found.is_complete = uses is not None and not syntax.decorators(function)
        for home, use in uses or ():
            if is_accessor or (call := syntax.call_of(use)) is not None:
                found.calls.append(Occurrence(home, use if is_accessor or call is None else call))
            elif not syntax.is_declared_by(use):
                found.is_complete = False
                found.values.append(Occurrence(home, use))
    return interpreter.callers[function.id]


def iterations(interpreter: Interpreter, file: SourceFile, method: Node) -> list[Occurrence]:
    """If it is a class's own iterator, the instances that are looped over, spread or made into an array."""
    name = method.child_by_field_name("name") if method.type == "method_definition" else None
    is_an_iterator = any(syntax.dotted_name(each) in implicit.ITERATING for each in syntax.parts(name))
    if not is_an_iterator or (owner := class_around(interpreter, file, method)) is None:
        return []
    return [
        Occurrence(home, operand)
        for home in interpreter.project.index.files_naming(*owner.related_names)
        for each in queries.of_type(home.root, "for_in_statement", "spread_element", "call_expression")
        for operand in _iterated_by(each)
        if may_be_of(owner, home, syntax.unwrapped(operand))
    ]


def _iterated_by(node: Node) -> list[Node]:
    if node.type == "call_expression":
        return syntax.arguments(node)[:1] if syntax.dotted_name(syntax.callee(node)) == "Array.from" else []
    return syntax.parts(node) if node.type == "spread_element" else node.children_by_field_name("right")


def _uses_of_function(interpreter: Interpreter, file: SourceFile, function: Node) -> list[Occurrence] | None:
    named = syntax.wrapped(function)[1] if function.type in syntax.CLOSURES else function
    name, written = syntax.property_name(named), named.child_by_field_name("name")
    if name is None or name == "constructor":
        return None
    if written is not None and written.type == "identifier":
        return uses_of_name(interpreter, file, written)
    if named.parent is not None and named.parent.type == "class_body":
        owner = class_around(interpreter, file, named)
        return uses_of_member(owner, name) if owner else None
    return [
        Occurrence(home, access)
        for home, access in interpreter.project.index.accesses(name)
        if any(
            isinstance(each, Func) and each.node == function for each in options(callee_at(interpreter, home, access))
        )
        or (home is file and syntax.has_token(function, "get"))
    ]
