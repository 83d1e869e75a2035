"""Members of the project's classes and of their instances."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from functools import partial

from tree_sitter import Node

from migrator.analysis import (
    calls,
    declared,
    demand,
    expressions,
    heap,
    implicit,
    kept_components,
    keyed_members,
    members,
    names,
    statements,
    stores,
    widening,
)
from migrator.analysis.classes import ClassInfo
from migrator.analysis.graph import CLASSES, Edge, Frame, Scope
from migrator.analysis.values import (
    AMBIENT,
    DATA,
    LIVE,
    UNDEFINED,
    Class,
    Const,
    Data,
    Func,
    Instance,
    Lib,
    Obj,
    Origin,
    Union,
    Unknown,
    Value,
    data,
    is_absent,
    join,
    loosen,
    options,
)
from migrator.typescript import syntax
from migrator.typescript.index import Occurrence

MAX_INSTANCES = 64
_WITH_CONSTANTS = 2
_OF_A_STREAM = ("_write", "_writev", "_transform", "_final", "_flush")


@dataclass(slots=True, eq=False)
class Super(Value):
    instance: Value
    below: ClassInfo
    taint: int = LIVE


def superclass(scope: Scope) -> Value:
    return Super(scope.frame.this, scope.frame.owner) if scope.frame.owner else DATA


def super_member(receiver: Super, name: str, scope: Scope, node: Node) -> Value:
    for info in receiver.below.lineage[1:]:
        for written in info.members.get(name, ()):
            if written.type == "method_definition":
                found = method(receiver.instance, info, name, written)
                return calls.call(found, [], scope, node) if accessor_of(written) == "get" else found
    return _inherited(receiver.below, name, scope, node) or DATA


def accessor_of(method: Node) -> str | None:
    return next((child.type for child in method.children if child.type in ("get", "set")), None)


def method(receiver: Value, owner: ClassInfo, name: str, node: Node) -> Func:
    if receiver not in owner.method_scopes or owner.captured:
        owner.method_scopes[receiver] = _class_scope(receiver, owner)
    return Func(node, owner.method_scopes[receiver], sys.intern(f"{owner.name}.{name}"), receiver, owner)


def _class_scope(receiver: Value, owner: ClassInfo) -> Scope:
    frame = Frame(owner.name, owner.file)
    frame.this, frame.owner = receiver, owner
    scope = Scope(owner.interpreter, frame)
    scope.values.update(owner.captured)
    return scope


def local_class(node: Node, scope: Scope) -> Value:
    """A class that is written inside a function can call what that function has."""
    info = scope.interpreter.classes.of(scope.file, node)
    holder: Scope | None = scope
    while holder is not None:
        for name, value in holder.values.items():
            if value.taint & LIVE:
                info.captured[name] = join([info.captured.get(name, DATA), value])
        holder = holder.parent
    for part in syntax.parts(node.child_by_field_name("body")):
        if part.type == "class_static_block":
            statements.run(part.child_by_field_name("body"), scope)
        elif part.type == "public_field_definition" and syntax.has_token(part, "static"):
            expressions.field(part, "value", scope)
    return info.value


def member(receiver: Instance | Class, name: str, scope: Scope, node: Node) -> Value:
    found = receiver.fields.get(name) or _declared_member(receiver, name, scope, node)
    if found is None:
        found = _undeclared_member(receiver, name, scope, node)
    if type(found) not in (Func, Instance) and _lasts(receiver):
        for place in filter(None, [scope.interpreter.places.get((each, name)) for each in receiver.info.with_mixins]):
            heap.note_use(place, name, scope, node)
    kept_components.show((receiver, name), scope)
    return implicit.read(found, scope, node) if type(found) is Union else found


def _undeclared_member(receiver: Instance | Class, name: str, scope: Scope, node: Node) -> Value:
    info, is_static = receiver.info, isinstance(receiver, Class)
    if name in (("name", "prototype") if is_static else ("constructor",)):
        return Const(info.name) if name == "name" else info.singleton if is_static else info.value
    if damaged := [each for each in info.lineage if each.file.damaged]:
        return Unknown(f"{damaged[0].name}, whose file does not parse")
    is_record = isinstance(receiver, Instance) and receiver.is_record
    if not is_record and scope.interpreter.is_assigned(name) and demand.assignments_to_member(info, name):
        return _field(receiver, info, name, None)
    inherited = _inherited(info, name, scope, node)
    if is_record:
        return inherited or data(receiver.taint)
    if found := [*keyed_members.assigned_by_key(receiver, name, scope), *filter(None, [inherited])]:
        return join(found)
    is_made = isinstance(receiver, Instance) and not receiver.is_provider
    return data(AMBIENT) if is_made or built_in_base(info) else Unknown(f"{info.name}.{name}", is_absent=True)


def built_in_base(info: ClassInfo) -> str | None:
    """Such as `Map` or `Error`."""
    base = info.lineage[-1].base
    return base.path if isinstance(base, Lib) and base.package == names.LANGUAGE else None


def field_names(instance: Instance) -> list[str]:
    return [
        name
        for info in instance.info.lineage
        for name in (*info.parameter_properties, *info.members)
        if not any(map(_is_a_function, info.members.get(name, ())))
    ]


def _is_a_function(member: Node) -> bool:
    value = member.child_by_field_name("value")
    return member.type != "public_field_definition" or (value is not None and value.type in syntax.CLOSURES)


def _declared_member(receiver: Instance | Class, name: str, scope: Scope, node: Node) -> Value | None:
    for info in receiver.info.with_mixins:
        if name in info.parameter_properties and isinstance(receiver, Instance):
            return _field(receiver, info, name, info.parameter_properties[name])
        candidates = info.members.get(name, ())
        if len(candidates) > 1:
            is_static = isinstance(receiver, Class)
            candidates = [each for each in candidates if syntax.has_token(each, "static") == is_static] or candidates
        for written in candidates:
            if written.type == "public_field_definition":
                return _field(receiver, info, name, written)
            if written.type == "abstract_method_signature":
                return Unknown(f"{info.name}.{name}")
            accessor, found = accessor_of(written), method(receiver, info, name, written)
            if accessor == "get":
                return calls.call(found, [], scope, node)
            if accessor is None:
                return _patched(found, receiver, info, name) if _may_be_patched(info, name) else found
    return None


def _may_be_patched(owner: ClassInfo, name: str) -> bool:
    return owner.interpreter.is_assigned(name) or owner.name in owner.interpreter.classes.extended_in_place


def _patched(original: Func, receiver: Instance | Class, owner: ClassInfo, name: str) -> Value:
    """A method, and whatever the project assigns in its place."""
    receiver.fields[name] = original
    written = [(file, each.child_by_field_name("right")) for file, each in demand.assignments_to_member(owner, name)]
    others = [demand.value_at(owner.interpreter, file, each, original.scope) for file, each in written if each]
    others += keyed_members.assigned_by_key(receiver, name, original.scope)
    receiver.fields[name] = join([original, *[each for each in others if each.taint & LIVE]])
    return receiver.fields[name]


def _inherited(info: ClassInfo, name: str, scope: Scope, node: Node) -> Value | None:
    """A member that the class has from a package."""
    last = info.lineage[-1]
    found: list[Value] = []
    for base in options(last.base) if last.base else ():
        if isinstance(base, Lib) and base.package != names.LANGUAGE:
            written = syntax.parts(last.extends.child_by_field_name("type_arguments") if last.extends else None)
            typed = declared.value_of(scope.interpreter, last.file, written[0] if written else None, as_data=True)
            entity = typed.info if isinstance(typed, Instance) else info if not info.is_injectable else None
            found.append(members.member(Lib(base.package, base.path, entity), name, scope, node))
            found += _stream_methods(info.singleton) if name in ("write", "end") else []
        elif isinstance(base, Unknown | Data):
            found.append(Unknown(base.what if isinstance(base, Unknown) else f"the base class of {last.name}"))
    return join(found) if found else None


def _stream_methods(instance: Instance) -> list[Func]:
    """Those that Node calls with what is written to a stream."""
    lineage = instance.info.lineage
    if not isinstance(lineage[-1].base, Lib):
        return []
    return [
        method(instance, each, name, node) for each in lineage for name, node in each.methods if name in _OF_A_STREAM
    ]


def _field(receiver: Instance | Class, owner: ClassInfo, name: str, written: Node | None) -> Value:
    receiver.fields[name] = DATA
    scope = _class_scope(receiver, owner)
    with owner.interpreter.settling():
        initial = _initial(receiver, owner, name, written, scope) if written else None
        if isinstance(receiver, Instance) and receiver.is_record and not isinstance(initial, Func):
            annotation = written and written.child_by_field_name("type")
            typed = declared.value_of(owner.interpreter, owner.file, annotation, as_data=True)
            value = loosen(join([typed, initial]) if initial else typed, receiver.taint)
            if receiver.is_lasting:
                value = heap.settle(heap.place_of_field(owner, name), value, scope, written, is_lasting=True)
        else:
            receiver.fields[name] = initial or DATA
            value = _settled(receiver, name, initial, scope, written)
            receiver.fields[name] = value
            place, uses = owner.interpreter.places.get((owner, name)), partial(demand.uses_of_member, owner, name)
            kept_components.keep((receiver, name), value, scope, place, uses)
    if written is not None:
        value = names.named(value, Origin(name, owner.file.path, syntax.line(written)))
    receiver.fields[name] = value
    return value


def _settled(receiver: Instance | Class, name: str, initial: Value | None, scope: Scope, written: Node | None) -> Value:
    owner, is_assigned = scope.frame.owner or receiver.info, scope.interpreter.is_assigned(name)
    is_service = initial is not None and initial.taint & LIVE and not heap.may_be_changed(initial, written)
    if not is_service and (keyed := keyed_members.assigned_by_key(receiver, name, scope)):
        initial = join([initial or UNDEFINED, *keyed])
    is_fixed = written is not None and syntax.has_token(written, "readonly")
    is_frozen = is_fixed and written is not None and heap.is_frozen(written, owner.interpreter)
    is_frozen = is_frozen and not stores.is_changed_through_an_alias(
        scope.interpreter, heap.place_of_field(owner, name)
    )
    if initial is not None and (is_frozen or not (is_assigned or heap.may_be_changed(initial, written))):
        value = initial
    else:
        value = heap.settle(heap.place_of_field(owner, name), initial, scope, written, is_lasting=_lasts(receiver))
    if owner.file.damaged:
        return join([value, Unknown(f"{owner.name}, whose file does not parse")])
    return loosen(value, AMBIENT) if is_assigned and not is_fixed and not value.taint & LIVE else value


def _lasts(receiver: Instance | Class) -> bool:
    return isinstance(receiver, Class) or receiver.is_lasting


def _initial(receiver: Instance | Class, owner: ClassInfo, name: str, written: Node, scope: Scope) -> Value | None:
    if written.type != "public_field_definition":
        return constructor_scope(scope).values.get(name)
    value = written.child_by_field_name("value")
    if value is not None and syntax.unwrapped(value).type in syntax.CLOSURES:
        return method(receiver, owner, name, syntax.unwrapped(value))
    if value is not None:
        return expressions.evaluate(value, scope)
    is_injected = owner.interpreter.conventions.is_injected(written)
    return owner.interpreter.container.inject(receiver.info, owner, written) if is_injected else None


def constructor_scope(of: Scope) -> Scope:
    """The parameters of the constructor of the class that a scope lies in, as its instance got them."""
    instance, owner = of.frame.this, of.frame.owner
    if not isinstance(instance, Instance) or owner is None or owner.constructor is None:
        return of
    known = of.interpreter.constructors
    if (instance, owner) not in known:
        scope = known[instance, owner] = _class_scope(instance, owner)
        names.bind_parameters(owner.constructor, constructor_arguments(instance, owner, owner.constructor), scope)
    return known[instance, owner]


def constructor_arguments(instance: Instance, owner: ClassInfo, constructor: Node) -> list[Value] | None:
    lineage = instance.info.lineage
    below = [info for info in lineage[: lineage.index(owner)] if info.constructor] if owner in lineage else []
    if below and (body := below[-1].constructor and below[-1].constructor.child_by_field_name("body")):
        for statement in syntax.parts(body):
            call = next(iter(statement.named_children), None)
            if call is not None and call.type == "call_expression" and syntax.callee(call).type == "super":
                return expressions.arguments_of(call, constructor_scope(_class_scope(instance, below[-1])))
    if instance.is_provider:
        return [_injected(instance, owner, each) for each in names.parameters(constructor)]
    return instance.arguments


def _injected(instance: Instance, owner: ClassInfo, parameter: Node) -> Value:
    value = owner.interpreter.container.inject(instance.info, owner, parameter)
    conventions = owner.interpreter.conventions
    is_unnamed = conventions.is_optional(parameter) and not conventions.is_injected(parameter)
    has_only_its_default = is_unnamed and parameter.child_by_field_name("value")
    return UNDEFINED if isinstance(value, Unknown) and has_only_its_default else value


def assign(receiver: Instance | Class, name: str | None, value: Value, scope: Scope, node: Node) -> None:
    """To the member of that name, or to any member."""
    interpreter, lineage = scope.interpreter, receiver.info.with_mixins
    setters = [
        method(receiver, info, each, written)
        for info in lineage
        for each in (info.members if name is None else [name])
        for written in info.members.get(each, ())
        if written.type == "method_definition" and accessor_of(written) == "set"
    ]
    for setter in setters if name is None else setters[:1]:
        calls.call(setter, [value], scope, node)
    if setters and name is not None:
        return
    if damaged := [each for each in lineage if each.file.damaged]:
        scope.sink("unknown", damaged[0].file.path, f"{name or 'a member'}, whose file does not parse", node)
    is_being_made = receiver is scope.frame.this and scope.frame.name.endswith(".constructor")
    if is_being_made:
        return
    if name is not None and (value.taint & LIVE or _lasts(receiver)):
        old = receiver.fields.get(name) or member(receiver, name, interpreter.top_scope(scope.file), node)
        implicit.run_setters(Obj({name: receiver.fields.get(name, DATA)}), name, value, scope, node)
        if value.taint & LIVE and not (receiver is scope.frame.this and _lasts(receiver)):
            receiver.fields[name] = join([DATA if is_absent(old) else receiver.fields.get(name, old), value])
    if isinstance(receiver, Instance) and receiver.is_record:
        interpreter.libraries.assigned(scope, receiver, name, value, node)
    if _lasts(receiver) and not interpreter.is_starting:
        _change_state(receiver, name, value, scope, node)
    calls.hand_over([value], [], scope, node)


def _change_state(receiver: Instance | Class, name: str | None, value: Value, scope: Scope, node: Node) -> None:
    if name is None:
        stores.record(stores.MEMORY, receiver.info.name, receiver.info.name, scope, node)
        return
    declaring = [info for info in receiver.info.with_mixins if name in (*info.members, *info.parameter_properties)]
    place = heap.place_of_field([*declaring, receiver.info][0], name)
    stores.write(place, Occurrence(scope.file, node), value.taint, scope, node)


def construct(info: ClassInfo, arguments: list[Value], scope: Scope, node: Node) -> Value:
    arguments = [*map(widening.bounded, arguments)]
    if len(info.made) >= _WITH_CONSTANTS and scope.interpreter.crossings:
        arguments = scope.interpreter.generalized(arguments)
    is_lasting = scope.interpreter.is_starting and scope.interpreter.probing != CLASSES
    key = (is_lasting, *[argument.key(4) for argument in arguments])
    if key not in info.made and len(info.made) < MAX_INSTANCES:
        info.made[key] = Instance(info, arguments, is_lasting=is_lasting)
    instance = info.made.get(key) or (info.resident if is_lasting else info.record)
    for base in options(info.lineage[-1].base or DATA):
        if isinstance(base, Unknown):
            calls.call(base, arguments, scope, node)
    owner = next((each for each in info.lineage if each.constructor), None)
    returned: Value = UNDEFINED
    if owner is not None and owner.constructor is not None:
        returned = calls.call(method(instance, owner, "constructor", owner.constructor), arguments, scope, node)
    calls.hand_over([*_stream_methods(instance)], [], scope, node)
    for each in info.lineage:
        for written in each.starting_calls:
            inner = _class_scope(instance, each)
            expressions.evaluate(written, inner)
            scope.frame.edges.append(Edge(inner.frame, syntax.line(node), [], scope.frame.in_catch))
    return join([instance, *[each for each in options(returned) if each.taint & LIVE]])
