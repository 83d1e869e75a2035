"""Fields and variables that outlive a call. Each holds all that any part of the project may put into it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from tree_sitter import Node

from migrator.analysis import aliases, declared, demand, implicit, members, names, registries, stores
from migrator.analysis.graph import EXACTLY, VALUES, Scope
from migrator.analysis.values import (
    AMBIENT,
    DATA,
    LIVE,
    NOW,
    UNDEFINED,
    Data,
    Func,
    Instance,
    Items,
    Lib,
    Obj,
    Proxy,
    Shape,
    Union,
    Unknown,
    Value,
    data,
    fields_of,
    is_nullish,
    join,
    loosen,
    options,
)
from migrator.typescript import queries, slicing, syntax
from migrator.typescript.bindings import Binding
from migrator.typescript.index import Occurrence
from migrator.typescript.mutations import ADDING_METHODS, MUTATING_METHODS, mutation_of
from migrator.typescript.source import SourceFile
from migrator.typescript.symbols import Declaration

if TYPE_CHECKING:
    from migrator.analysis.aliases import Change
    from migrator.analysis.classes import ClassInfo
    from migrator.analysis.incidental import State
    from migrator.analysis.interpreter import Interpreter
    from migrator.analysis.positions import Path

KEPT = "kept"
"""The origin of a package's object that an earlier call may have left in a lasting place."""
_DEEPEST = 3
_TEXTS = ("string", "template_string")
_UNCHANGING = {"string", "template_string", "number", "regex", "true", "false", *syntax.CLOSURES}


@dataclass(eq=False)
class Place:
    """A variable or a field."""

    name: str
    uses: list[Occurrence]
    owner: ClassInfo | None = None
    is_shared: bool = False  # it is handed its object, so others may hold that too
    changes: list[Change] | None = None  # to the objects in it
    value: Value = DATA
    state: State | None = None

    @cached_property
    def followed(self) -> set[int]:
        return {use.node.id for use in self.uses}

    @cached_property
    def assignments(self) -> list[Occurrence]:
        return [Occurrence(file, found) for file, use in self.uses if (found := mutation_of(use)) is not None]


def place_of(interpreter: Interpreter, declaration: Declaration) -> Place:
    if declaration not in interpreter.places:
        interpreter.places[declaration] = Place(declaration.name, interpreter.project.index.uses_of(declaration))
    return interpreter.places[declaration]


def place_of_field(owner: ClassInfo, name: str) -> Place:
    places = owner.interpreter.places
    if (owner, name) not in places:
        uses = demand.uses_of_member(owner, name)
        is_shared = name in owner.parameter_properties or any(map(syntax.decorators, owner.members.get(name, ())))
        places[owner, name] = Place(f"{owner.name}.{name}", uses, owner, is_shared)
    return places[owner, name]


def place_of_local(binding: Binding, scope: Scope) -> Place:
    places, key = scope.interpreter.places, (binding.declaration.id, binding.name)
    if key not in places:
        places[key] = Place(binding.name, scope.interpreter.project.index.uses_of_local(scope.file, binding))
    return places[key]


def variable(initial: Value, declaration: Declaration, scope: Scope) -> Value:
    node = declaration.node
    is_constant = node.parent is not None and syntax.has_token(node.parent, "const")
    if is_constant and (_stays_frozen(declaration, scope.interpreter) or not may_be_changed(initial, node)):
        return initial
    return settle(place_of(scope.interpreter, declaration), initial, scope, node, is_lasting=True)


def is_changed(interpreter: Interpreter, declaration: Declaration) -> bool:
    """Whether any code assigns to a top-level variable, or changes what it holds."""
    statement, written = declaration.node.parent, declaration.node.child_by_field_name("value")
    is_constant = statement is not None and syntax.has_token(statement, "const")
    if is_constant and written is not None and (written.type in _UNCHANGING or _stays_frozen(declaration, interpreter)):
        return False
    names.of_symbol(declaration, interpreter.top_scope(declaration.file))
    place = interpreter.places.get(declaration)
    if place is None:
        return False
    changes = place.changes or ()
    return bool(place.assignments) or any(
        each.kind == "escape" or stores.changes_state(place, each) for each in changes
    )


def local(initial: Value, binding: Binding, scope: Scope) -> Value:
    """A function's variable, as it may be at any time."""
    if not _is_mutated(binding, scope):
        return initial
    place, unsettled = place_of_local(binding, scope), scope.interpreter.unsettled
    if place in unsettled:
        return loosen(initial)
    unsettled.add(place)
    value = settle(place, initial, scope, binding.declaration, is_lasting=False, within=binding.scope)
    unsettled.remove(place)
    return value


def captured(initial: Value, identifier: Node, holder: Scope) -> Value:
    """A variable of a function that ran when the bot started, which its closures keep alive."""
    interpreter, key = holder.interpreter, (holder, syntax.text(identifier))
    if key not in interpreter.globals:
        interpreter.globals[key] = initial
        binding = interpreter.project.index.bindings.of(holder.file, identifier)
        if binding is not None and (may_be_changed(initial, binding.declaration) or _is_mutated(binding, holder)):
            scope = interpreter.top_scope(holder.file)
            scope.frame.this = holder.frame.this
            interpreter.globals[key] = settle(place_of_local(binding, holder), initial, scope, None, is_lasting=True)
    return interpreter.globals[key]


def _is_mutated(binding: Binding, scope: Scope) -> bool:
    return bool(scope.interpreter.project.index.mutations(scope.file).within(binding.scope, binding.name))


def _stays_frozen(constant: Declaration, interpreter: Interpreter) -> bool:
    return is_frozen(constant.node, interpreter) and not stores.is_changed_through_an_alias(
        interpreter, place_of(interpreter, constant)
    )


def is_frozen(declaration: Node, interpreter: Interpreter) -> bool:
    """`as const`, unless a cast gets round it."""
    value = declaration.child_by_field_name("value")
    while value is not None and value.type == "satisfies_expression":
        value = value.named_child(0)
    if value is None or value.type != "as_expression" or not syntax.has_token(value, "const"):
        return False
    index, name = interpreter.project.index, syntax.property_name(declaration) or ""
    return not any(name in index.mutations(file).by_variable for file in index.files_naming(name))


def imported_data(value: Value, name: str, scope: Scope) -> Value:
    """A JSON file is loaded once, so what is changed in it stays changed."""
    known, index, file = scope.interpreter.globals, scope.interpreter.project.index, scope.file
    if (key := ("imported", file, name)) in known:
        return known[key]
    uses = [Occurrence(file, each) for each in index.spelled(file, name) if index.bindings.of(file, each) is None]
    place = Place(name, [each for each in uses if each.node.type == "identifier"], is_shared=True)
    known[key] = value
    known[key] = settle(place, value, scope.interpreter.top_scope(file), None, is_lasting=True)
    return known[key]


def may_be_changed(value: Value, declaration: Node | None = None) -> bool:
    """Whether it may be an object whose changes only the code that uses it can tell."""
    if declaration is not None and declared.is_primitive(declaration.child_by_field_name("type")):
        return False
    return any(map(_is_changeable, options(value)))


def _is_changeable(value: Value) -> bool:
    if type(value) is Obj:
        return not value.is_payload
    if type(value) is Instance:
        return value.is_record
    return type(value) in (Data, Items, Shape, Proxy) or value is NOW or stores.holds_state(value)


def settle(
    place: Place,
    initial: Value | None,
    scope: Scope,
    declaration: Node | None,
    *,
    is_lasting: bool,
    within: Node | None = None,
) -> Value:
    interpreter = scope.interpreter
    values = [] if initial is None else [initial]
    annotation = declaration.child_by_field_name("type") if declaration else None
    probing = VALUES if is_lasting else interpreter.probing or VALUES
    is_plain = declaration is not None and _holds_plain_data(declaration, scope)
    for file, assignment in place.assignments:
        written = assignment.child_by_field_name("right")
        is_first = syntax.property_name(syntax.member_around(file.root, assignment)) == "constructor"
        is_read = written is not None and (is_first or not is_plain or written.type in _TEXTS)
        assigned = (
            demand.value_at(interpreter, file, written, scope, EXACTLY if is_first else probing)
            if written and is_read
            else data(AMBIENT)
        )
        if (assignment.child_by_field_name("left") or assignment).type.endswith("pattern"):
            assigned = _any_part(assigned)
        values += [assigned] if is_first and assignment.type == "assignment_expression" else [assigned, data(AMBIENT)]
        if is_first and initial is None and _is_conditional(file, assignment):
            values.append(UNDEFINED)
    if not values and (annotation is None or declared.is_any(annotation)):
        is_set = interpreter.is_assigned(place.name.rpartition(".")[2])
        return Unknown(place.name, is_absent=not is_set and not (declaration and syntax.decorators(declaration)))
    value = join(values, AMBIENT) if values else data(AMBIENT)
    changes: list[Change] = []
    if may_be_changed(value, declaration):
        place.value = value
        if place.changes is None:
            place.changes = []
            uses = [*[(use, ()) for use in place.uses], *_uses_of_this(interpreter, value, ())]
            place.changes = aliases.changes_through(interpreter, uses, cache(partial(_holds, value)), within=within)
            place.state = None
        changes = place.changes
        if is_lasting:
            stores.watch(interpreter, place)
        filled = None if is_plain else _filled(value, place, scope)
        if filled is None:
            for change in sorted(changes, key=lambda change: len(change.path)):
                apply(change, value, scope, is_plain=is_plain)
        value = filled or value
    if annotation is not None and not value.taint & LIVE:
        # A callback is unknown only where something that was not read may have set it.
        is_seen = declaration is not None and not syntax.decorators(declaration) and not place.is_shared
        is_seen = is_seen and not any(each.kind == "escape" for each in changes)
        by_type = declared.value_of(interpreter, scope.file, annotation, as_data=is_seen)
        if is_seen and not place.assignments and declared.is_function(interpreter, scope.file, annotation):
            return initial or UNDEFINED
        value = join([value, by_type]) if by_type.taint & LIVE else value
    lost = [Unknown(f"{file.path}, which does not parse") for file in {use.file for use in place.uses} if file.damaged]
    value = join([value, *lost[:1]])
    place.value = value = _resident(interpreter, value, _DEEPEST) if is_lasting else value
    return value


def _is_conditional(file: SourceFile, assignment: Node) -> bool:
    around = syntax.ancestors(constructor := syntax.member_around(file.root, assignment), assignment)
    returns = queries.of_type(constructor, "return_statement")
    before = [each for each in returns if each.end_byte <= assignment.start_byte]
    is_in_the_body = [each.type for each in around[1:]] == ["statement_block", "expression_statement"]
    return not is_in_the_body or any(slicing.function_around(file, each) == constructor for each in before)


def note_use(place: Place, name: str, scope: Scope, node: Node) -> None:
    """A member can be reached where no search finds it: by a key, or on a parameter that is typed by its shape."""
    if place.changes is None or scope.interpreter.is_settling:
        return
    if node.type == "object_pattern":
        uses = [each for each in syntax.parts(node) if syntax.property_name(each) == name]
    else:
        uses = [node] if node.type in syntax.ACCESSES else []
    for use in [each for each in uses if each.id not in place.followed]:
        place.followed.add(use.id)
        start = [(Occurrence(scope.file, use), ())]
        changes = aliases.changes_through(scope.interpreter, start, partial(_holds, place.value))
        if found := [each for each in changes if each not in place.changes]:
            place.changes, place.state = [*place.changes, *found], None
            stores.watch(scope.interpreter, place)
            for change in found:
                apply(change, place.value, scope.interpreter.top_scope(scope.file), is_plain=False)


def _holds_plain_data(declaration: Node, scope: Scope) -> bool:
    """By its annotation, or by that of `new Map<K, V>()`."""
    written = declaration.child_by_field_name("value")
    annotation = declaration.child_by_field_name("type")
    if annotation is None and written is not None and slicing.is_new_container(written):
        annotation = next(iter(syntax.parts(written.child_by_field_name("type_arguments"))[-1:]), None)
    return declared.is_plain(scope.interpreter, scope.file, annotation)


def _any_part(value: Value) -> Value:
    """For a variable that a destructuring assigns."""
    return loosen(members.element(value), AMBIENT)


def _uses_of_this(interpreter: Interpreter, value: Value, path: Path) -> Iterator[tuple[Occurrence, Path]]:
    """In the methods of an object literal, `this` is that object."""
    for holder in options(value) if value.taint & LIVE and len(path) < _DEEPEST else ():
        for name, member in holder.fields.items() if isinstance(holder, Obj) else ():
            if isinstance(member, Func) and member.this is holder:
                file = member.scope.file
                for node in interpreter.project.index.spelled(file, "this", member.node):
                    yield Occurrence(file, node), path
            else:
                yield from _uses_of_this(interpreter, member, (*path, name))


def parts_at(value: Value, path: Path) -> list[Value]:
    """What the path may lead to. Where nothing is known, that is plain data."""
    found = [each.target if isinstance(each, Proxy) else each for each in options(value)]
    for name in path:
        inner: list[Value] = []
        for holder in found:
            if isinstance(holder, Obj):
                named = [holder.fields[name]] if name in holder.fields else [] if name else holder.fields.values()
                inner += [*named, *([holder.rest] if holder.rest else [] if named else [DATA])]
            elif isinstance(holder, Items):
                inner += holder.items or [DATA]
            elif is_nullish(holder) or _is_changeable(holder):
                inner.append(DATA)
        found = list({option: None for each in inner for option in options(each)})
    return found


def _holds(value: Value, path: Path) -> bool:
    return any(is_nullish(each) or isinstance(each, Instance) or _is_changeable(each) for each in parts_at(value, path))


def _filled(value: Value, place: Place, scope: Scope) -> Value | None:
    """A registry, which is only ever added to."""
    writes = [each for each in place.changes or () if each.kind != "call" or each.name in MUTATING_METHODS]
    if not writes or not isinstance(value, Obj | Items):
        return None
    if any(each.path or each.site != each.at or not (each.kind == "assign" or _adds(each)) for each in writes):
        return None
    with scope.interpreter.settling():
        filled = registries.filled(value, [each.at for each in writes], scope)
    if filled is not None and place.owner is not None:
        scope.interpreter.registered.update(each.at.node.id for each in writes)
    return filled


def _adds(change: Change) -> bool:
    return change.kind == "call" and change.name in ADDING_METHODS


def apply(change: Change, value: Value, scope: Scope, *, is_plain: bool) -> None:
    """Lets the value be what it is after the change, or before it. `is_plain`: its type holds nothing callable."""
    if change.kind == "cancel" or (change.kind == "call" and change.name not in MUTATING_METHODS):
        return
    targets = [each for each in parts_at(value, change.path) if isinstance(each, Obj | Items)]
    targets = [each for each in targets if not (isinstance(each, Obj) and (each.is_payload or _has(each, change)))]
    if not targets:
        return
    file, node = change.at
    written = syntax.arguments(node)[-1:] if _adds(change) and change.name == "set" else []
    if change.kind == "assign":
        written = [each for each in [node.child_by_field_name("right")] if each is not None]
    elif change.kind == "reflect" or (_adds(change) and not written):
        written = syntax.arguments(node)[change.kind == "reflect" :]
    is_plain = is_plain and change.kind != "reflect"
    added = [DATA if is_plain or each.type in _TEXTS else _operand(each, file, scope) for each in written]
    if change.kind == "escape":
        _unsettle(targets)
        return
    for target in targets:
        if change.kind == "reflect":
            with scope.interpreter.settling():
                implicit.reflect(change.name or "", [target, *added], scope.interpreter.top_scope(file), node)
        elif change.kind == "assign" or added:
            members.put(target, change.name if change.kind == "assign" else None, loosen(join(added), AMBIENT))
        else:
            members.forget(target)


def _has(table: Obj, change: Change) -> bool:
    """An object's own `add` or `set` is read like any function."""
    return change.kind == "call" and not table.is_map and change.name in table.fields


def _operand(written: Node, file: SourceFile, scope: Scope) -> Value:
    if written.type != "spread_element":
        return demand.value_at(scope.interpreter, file, written, scope, VALUES)
    return members.element(demand.value_at(scope.interpreter, file, syntax.parts(written)[0], scope, VALUES))


def _unsettle(containers: list[Obj | Items]) -> None:
    """Code that was not read has them, so none of their constants can be relied on."""
    found = dict.fromkeys(containers)
    for _ in range(_DEEPEST):
        parts = [part for container in found for each in inside(container) for part in options(each)]
        found |= {each: None for each in parts if type(each) is Items or (type(each) is Obj and not each.is_payload)}
    for container in found:
        members.put(container, None, data(AMBIENT))


def _resident(interpreter: Interpreter, value: Value, depth: int) -> Value:
    """An entity that is kept in a lasting place lasts too."""
    if not value.taint & LIVE:
        return value
    if isinstance(value, Instance):
        return value.info.resident if value.is_record else value
    if isinstance(value, Lib):
        return replace(value, origin=KEPT) if value.origin is None and value.package != names.LANGUAGE else value
    if isinstance(value, Shape):
        return _with_kept_members(interpreter, value)
    if isinstance(value, Union):
        inside = [one for each in value.options for one in options(_resident(interpreter, each, depth))]
        return Union(tuple(dict.fromkeys(inside)), value.taint)
    if depth and isinstance(value, Items):
        value.items = [_resident(interpreter, each, depth - 1) for each in value.items]
    elif depth and isinstance(value, Obj) and not value.is_payload:
        value.fields = {name: _resident(interpreter, each, depth - 1) for name, each in value.fields.items()}
        value.rest = value.rest and _resident(interpreter, value.rest, depth - 1)
    return value


def _with_kept_members(interpreter: Interpreter, shape: Shape) -> Value:
    """A kept record may hold a package's object, such as the interaction that began a game."""
    key = ("kept", shape.key(0))
    if key not in interpreter.globals:
        typed = {
            syntax.property_name(each): declared.value_of(interpreter, shape.file, written, as_data=True)
            for each in syntax.parts(shape.node.child_by_field_name("body") or shape.node)
            if (written := each.child_by_field_name("type")) is not None
        }
        kept = {name: _resident(interpreter, each, 0) for name, each in typed.items() if name and isinstance(each, Lib)}
        interpreter.globals[key] = join([shape, Obj(kept, DATA)]) if kept else shape
    return interpreter.globals[key]


def inside(container: Value) -> list[Value]:
    return container.items if isinstance(container, Items) else list(fields_of(container).values())
