"""Members and elements of values."""

from __future__ import annotations

from tree_sitter import Node

from migrator.analysis import (
    ambient,
    builtins,
    calls,
    command_text,
    declared,
    expressions,
    heap,
    implicit,
    instances,
    keyed_members,
    lent,
    names,
    operators,
    stores,
    strings,
)
from migrator.analysis.graph import Scope
from migrator.analysis.values import (
    AMBIENT,
    CALLER,
    DATA,
    LIVE,
    UNDEFINED,
    Class,
    Const,
    Data,
    Exports,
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
    is_absent,
    is_nullish,
    join,
    loosen,
    options,
    use,
)
from migrator.typescript.index import Occurrence
from migrator.typescript.symbols import Declaration, Missing, Symbol

MAX_PATH = 14
_CONTENT_OF_A_BOX = {"value", "val", "right"}
_INHERITED = builtins.OF_EVERY_OBJECT | {"constructor", "isPrototypeOf", "__proto__"}
_ABOUT_CONTAINER = {"length", "size"}


def member(value: Value, name: str, scope: Scope, node: Node) -> Value:
    found = _member(value, name, scope, node)
    return scope.interpreter.conventions.member(found, name) if value.taint & CALLER else found


def _member(value: Value, name: str, scope: Scope, node: Node) -> Value:
    if type(value) is Data:
        return value
    if type(value) is Instance:
        return instances.member(value, name, scope, node)
    if type(value) is Obj:
        return _field(value, name, scope, node)
    if type(value) is Union:
        present = [_member(option, name, scope, node) for option in value.options if not is_nullish(option)]
        present = [DATA if is_absent(each) and len(present) > 1 else each for each in present]
        absent = [UNDEFINED] if len(present) < len(value.options) else []
        return join([*present, *absent], value.taint & ~LIVE)
    if type(value) is Lib:
        if value.package == names.LANGUAGE and value.path == ambient.GLOBAL_OBJECT.path:
            return ambient.global_value(name, scope)
        if name in _ABOUT_CONTAINER:
            return data(value.taint)
        if name == "env" and value.path in ("process", "default", "Bun"):
            lent.watch_environment(node, scope)
            return data(AMBIENT)
        if value.held is not None and name in _CONTENT_OF_A_BOX:
            return loosen(value.held)
        return step(value, name)
    if isinstance(value, command_text.CommandText):
        return command_text.member(value, name)
    if isinstance(value, Class):
        return instances.member(value, name, scope, node)
    if isinstance(value, Shape):
        return declared.shape_member(value, name, scope, node)
    if isinstance(value, Exports):
        return _export(value, name, scope, node)
    if isinstance(value, Unknown):
        return Unknown(value.what, value.taint, value.is_absent, name)
    if isinstance(value, Proxy):
        return implicit.trap(value, "get", [Const(name), value], scope, node) or _member(
            value.target, name, scope, node
        )
    if isinstance(value, Func) and scope.interpreter.is_assigned(name):
        return data(AMBIENT)
    return UNDEFINED if is_nullish(value) else data(value.taint)


def step(value: Lib, name: str) -> Lib:
    path = value.path
    if path.count(".") >= MAX_PATH:
        parts = path.split(".")
        path = ".".join(parts[:5] + parts[-5:])
    return Lib(value.package, f"{path}.{name}", value.subject, value.taint, value.held, value.pending, value.origin)


def _field(value: Obj, name: str, scope: Scope, node: Node) -> Value:
    if value.is_map:
        return data(value.taint)
    found = value.fields.get(name)
    if value.reads is not None:
        value.reads.add(name)
    if found is None:
        if value.rest is None:
            may_be_there = not value.fields or name in _INHERITED or scope.interpreter.is_assigned(name)
            return DATA if may_be_there else UNDEFINED
        found = _unlisted(value.rest, name, scope, node) if not value.dispatches else loosen(value.rest)
        return _or_added(found, name, scope) if value.is_payload else found
    if value.is_payload and type(found) is Lib:
        return _or_added(found, name, scope)
    found = implicit.read(found, scope, node)
    if type(found) is not Data and not value.is_payload and scope.interpreter.is_assigned(name):
        return loosen(found)
    return found


def _or_added(own: Value, name: str, scope: Scope) -> Value:
    """A payload's member, or what the bot's middleware put in its place."""
    return join([own, *ambient.on_a_context(name, scope.interpreter)]) if scope.interpreter.is_assigned(name) else own


def _unlisted(rest: Value, name: str, scope: Scope, node: Node) -> Value:
    """`rest` is either what was spread into the object, or what was stored in it under computed keys."""
    stored = [option for option in options(rest) if isinstance(option, Func | Items | Class | Instance | Obj)]
    # Objects may be stored in each other, or in themselves. Each is asked once for one look-up.
    asked = scope.interpreter.unlisting
    is_outermost = not asked
    fresh = [option for option in options(rest) if type(option) is not Obj or (option, name) not in asked]
    asked.update((option, name) for option in fresh)
    if len(fresh) < len(options(rest)):
        rest = join([DATA, *fresh], rest.taint & ~LIVE)
    found = _member(rest, name, scope, node)
    if is_outermost:
        asked.clear()
    return join([found, *stored])


def _export(exports: Exports, name: str, scope: Scope, node: Node) -> Value:
    project = scope.interpreter.project
    if isinstance(exports.namespace, Declaration):
        inside = project.scope(exports.namespace)
        symbol: Symbol | None = inside.values.get(name) or inside.namespaces.get(name)
    else:
        symbol = project.export(exports.file, name)
    value = names.of_symbol(symbol or Missing(f"{name} in {exports.file.path}"), scope)
    if (place := scope.interpreter.places.get(symbol)) is not None:
        heap.note_use(place, name, scope, node)
    return value


def subscript(value: Value, index: Value, scope: Scope, node: Node) -> Value:
    if isinstance(index, Const) and isinstance(index.value, float) and not isinstance(value, Obj):
        return item(value, int(index.value))
    found = []
    if value.taint & LIVE:
        use(index)
    for holder in options(value):
        keys = [strings.key_of(option) for option in options(index)]
        if isinstance(holder, Obj) and not holder.is_payload:
            found.append(entry(holder, index, scope, node))
        elif None not in keys and not isinstance(holder, Items):
            found += [member(holder, key or "", scope, node) for key in keys]
        elif isinstance(holder, Instance | Class | Exports) and not (isinstance(holder, Instance) and holder.is_record):
            found.append(_any_member(holder, index, scope, node))
        elif isinstance(holder, Proxy):
            trapped = implicit.trap(holder, "get", [index, holder], scope, node)
            found.append(trapped or subscript(holder.target, index, scope, node))
        elif holder is ambient.GLOBAL_OBJECT:
            found.append(Unknown("a global that is picked by a computed name"))
        elif isinstance(holder, Lib):
            # An index into rows, or a method that is picked at run time: calling the result matches no rule.
            found.append(holder if holder.taint & ~LIVE else step(holder, "[computed]"))
        else:
            found += [element(holder), UNDEFINED]
    return join(found, (index.taint | value.taint) & ~LIVE)


def _any_member(holder: Instance | Class | Exports, key: Value, scope: Scope, node: Node) -> Value:
    if isinstance(holder, Exports):
        listed = list(scope.interpreter.project.declarations(holder.file))
    else:
        listed = [name for info in holder.info.lineage for name in (*info.members, *info.parameter_properties)]
    # A word is tested against the methods only, since each test makes a subcommand.
    fields = instances.field_names(holder) if isinstance(holder, Instance) else []
    verdicts = {name: _names(key, name, scope, node) for name in listed if name not in (*fields, "constructor")}
    if True in verdicts.values():
        return join([member(holder, name, scope, node) for name, verdict in verdicts.items() if verdict])
    found = [member(holder, name, scope, node) for name in listed if verdicts.get(name, name in fields) is not False]
    keyed = [] if isinstance(holder, Exports) else keyed_members.assigned_by_key(holder, "", scope)
    return join([*found, *keyed, DATA if found or keyed else UNDEFINED])


def has_entry(table: Obj, key: Value, scope: Scope, node: Node) -> Value:
    """`key in table` or `table.has(key)`."""
    verdicts = []
    if table.rest is None and table.fields and isinstance(key, command_text.CommandText):
        verdicts = [_names(key, name, scope, node) for name in table.fields]
    is_known = bool(verdicts) and (True in verdicts or None not in verdicts)
    is_kept = not any(UNDEFINED in options(each) or DATA in options(each) for each in table.fields.values())
    return operators.verdict(True in verdicts if is_known and is_kept else None, operators.compared(table, key))


def entry(table: Obj, key: Value, scope: Scope, node: Node) -> Value:
    """`table[key]` or `table.get(key)`: every entry that the key may name."""
    if table.taint & LIVE:
        use(key)
    table.dispatches = table.dispatches or bool(table.fields)
    found: list[Value] = []
    if table.rest is not None:
        # What was spread into an object is its `rest` too, but a Map's records are only its values.
        spread_in = [each for each in options(table.rest) if not (table.is_map and type(each) is Obj)]
        found += [implicit.read(table.rest, scope, node), element(join(spread_in, table.rest.taint & ~LIVE))]
    is_sure = False
    for name, value in list(table.fields.items()):
        spelled = strings.key_of(key)
        named = name == spelled if spelled is not None else _names(key, name, scope, node)
        is_sure = is_sure or named is True
        if named is not False:
            value = implicit.read(value, scope, node)
            found.append(loosen(value) if scope.interpreter.is_assigned(name) else value)
    return join(found if is_sure else [*found, UNDEFINED if table.fields else DATA], key.taint & ~LIVE)


def _names(key: Value, name: str, scope: Scope, node: Node) -> bool | None:
    return (
        None
        if name[:1].isdigit() or name in ("undefined", "null", "true", "false")
        else operators.equal(key, Const(name), scope, node)
    )


def item(value: Value, index: int) -> Value:
    if is_nullish(value):
        return UNDEFINED
    if isinstance(value, Union):
        return join([item(option, index) for option in value.options], value.taint & ~LIVE)
    if isinstance(value, command_text.CommandText):
        return command_text.item(value, index)
    if isinstance(value, Items) and value.exact and 0 <= index < len(value.items):
        return value.items[index]
    return join([element(value), UNDEFINED]) if isinstance(value, Items) else element(value)


def tail(value: Value, index: int) -> Value:
    if isinstance(value, command_text.CommandText):
        return command_text.tail(value, index)
    return Items(value.items, exact=False) if isinstance(value, Items) else value


def element(value: Value) -> Value:
    """Any one element. A library's collection has the path of its elements, and a list of records is a record."""
    if isinstance(value, Union):
        return join([element(option) for option in value.options if not is_nullish(option)], value.taint & ~LIVE)
    if isinstance(value, Items):
        return join(value.items, value.taint & ~LIVE)
    if isinstance(value, Obj):
        inside = values(value)
        return Items([DATA, inside]) if value.is_map else value if value.is_payload else inside
    if isinstance(value, Proxy):
        return element(value.target)
    return value if value.taint & LIVE else data(value.taint)


def values(table: Obj) -> Value:
    return join([*table.fields.values(), *([table.rest] if table.rest else [])])


def keys(value: Value) -> Value:
    if isinstance(value, Obj) and value.rest is None and value.fields:
        is_in_order = not any(name.isdigit() for name in value.fields)  # numbers come first
        may_lack_one = any(
            type(one) is Data or one is UNDEFINED for each in value.fields.values() for one in options(each)
        )
        return Items([Const(name) for name in value.fields], is_in_order and not may_lack_one)
    return data(value.taint)


def spread(value: Value) -> Value:
    return value.element if isinstance(value, expressions.Spread) else value


def store(holder: Value, name: str | None, value: Value, scope: Scope, node: Node) -> None:
    """An assignment to a member, or to any member."""
    scope.interpreter.note_stored(value)
    for target in options(holder):
        if isinstance(target, Obj):
            implicit.run_setters(target, name, value, scope, node)
            put(target, name, value)
            if name in scope.interpreter.conventions.notable_keys and not target.is_payload:
                scope.interpreter.conventions.made(Obj(target.fields | {name: value}), scope, node)
            if isinstance(target.rest, Lib):
                scope.interpreter.libraries.assigned(scope, target.rest, name, value, node)
        elif isinstance(target, Items):
            put(target, name, value)
        elif isinstance(target, Instance | Class):
            instances.assign(target, name, value, scope, node)
        elif isinstance(target, instances.Super):
            store(target.instance, name, value, scope, node)
        elif isinstance(target, Func) and target.name is not None and not scope.interpreter.is_starting:
            stores.record(stores.MEMORY, f"{target.name}.{name}", target.name, scope, node)
        elif isinstance(target, Exports) and not scope.interpreter.is_starting:
            stores.record(stores.MEMORY, name or target.file.path, name or target.file.path, scope, node)
        elif isinstance(target, Proxy):
            key = DATA if name is None else Const(name)
            how = "deleteProperty" if node.type == "unary_expression" else "set"
            if implicit.trap(target, how, [key, value, target], scope, node) is None:
                store(target.target, name, value, scope, node)
        elif target is ambient.GLOBAL_OBJECT:
            place = ambient.place_of(scope.interpreter, name or "")
            ambient.global_value(name or "", scope)
            stores.write(place, Occurrence(scope.file, node), value.taint, scope, node)
        elif isinstance(target, Unknown):
            scope.sink("unknown", target.what, f"{name or 'a member'}, which is set on {target.what}", node)
        else:
            if isinstance(target, Shape):
                store(join(declared.implementations(target, scope)), name, value, scope, node)
            calls.hand_over([value], [], scope, node)
            if isinstance(target, Lib) and target.package != names.LANGUAGE:
                scope.interpreter.libraries.assigned(scope, target, name, value, node)


def put(target: Obj | Items, name: str | None, value: Value) -> None:
    if isinstance(target, Items):
        add(target, [value])
        return
    target.taint |= value.taint
    if name is None:
        target.fields = {key: join([old, value]) for key, old in target.fields.items()}
        target.rest = join([target.rest or DATA, value])
    else:
        target.fields[name] = join([target.fields.get(name, DATA), value])


def forget(target: Obj | Items) -> None:
    """Any of its elements may have been taken out."""
    if isinstance(target, Items):
        target.exact = False
    else:
        target.fields = {name: join([value, UNDEFINED]) for name, value in target.fields.items()}


def add(target: Items, added: list[Value]) -> None:
    distinct = {each if type(each) in (Obj, Items) else each.key(0): each for each in (*target.items, *added)}
    target.items = [*distinct.values()] if len(target.items) < 40 else [join([*distinct.values()])]
    target.exact = False
    for value in added:
        target.taint |= value.taint
