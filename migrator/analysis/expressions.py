"""Expressions, other than operators and calls."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from tree_sitter import Node

from migrator.analysis import (
    calls,
    command_text,
    declared,
    implicit,
    instances,
    members,
    names,
    operators,
    shifted_words,
    stores,
    strings,
)
from migrator.analysis.graph import Scope
from migrator.analysis.values import (
    CALLER,
    DATA,
    FALSE,
    LIVE,
    NULL,
    REPLY,
    TRUE,
    UNDEFINED,
    Const,
    Data,
    Func,
    Items,
    Lib,
    Obj,
    Regex,
    Value,
    data,
    is_absent,
    join,
    loosen,
    options,
    string_of,
)
from migrator.typescript import constants, syntax
from migrator.typescript.mutations import target_of

_LARGEST_EXACT = 2**53


@dataclass(slots=True, eq=False)
class Spread(Value):
    """`...values` among a call's arguments, where their number is not known."""

    element: Value
    taint: int

    def key(self, depth: int) -> Hashable:
        return Spread, self.element.key(depth)


def evaluate(node: Node, scope: Scope) -> Value:
    return _EXPRESSIONS.get(node.type, _other)(node, scope)


def field(node: Node, name: str, scope: Scope) -> Value:
    child = node.child_by_field_name(name)
    return DATA if child is None else _EXPRESSIONS.get(child.type, _other)(child, scope)


def arguments_of(call: Node, scope: Scope) -> list[Value]:
    written = call.child_by_field_name("arguments")
    if written is None:
        return []
    return [_template(written, scope)] if written.type == "template_string" else _sequence(written, scope)


def substitutions(call: Node, scope: Scope) -> list[Value]:
    """What a tag gets after the text of its template."""
    written = call.child_by_field_name("arguments")
    if written is None or written.type != "template_string":
        return []
    return [_inner(each, scope) for each in written.named_children if each.type == "template_substitution"]


def argument(arguments: list[Value], index: int) -> Value:
    for position, value in enumerate(arguments):
        if type(value) is Spread and position <= index:
            return join([UNDEFINED, *map(members.spread, arguments[position:])])
    return arguments[index] if index < len(arguments) else UNDEFINED


def rest_of(arguments: list[Value], index: int) -> Value:
    if Spread in map(type, arguments):
        return Items([members.spread(value) for value in arguments], exact=False)
    return Items(arguments[index:])


def _sequence(node: Node, scope: Scope) -> list[Value]:
    values: list[Value] = []
    shifted = len(scope.interpreter.shifted)
    for part in node.named_children:
        kind = part.type
        if kind == "spread_element":
            spread = implicit.iterated(_inner(part, scope), scope, part)
            if isinstance(spread, Items) and spread.exact and spread.items:
                values += spread.items
            else:
                values.append(Spread(members.element(spread), spread.taint))
        elif kind != "comment":
            values.append(_EXPRESSIONS.get(kind, _other)(part, scope))
    if len(values) > 1:  # a lone operand is changed by no other
        shifted_words.forget_since(shifted, values, scope)
    return values


def _array(node: Node, scope: Scope) -> Value:
    values = _sequence(node, scope)
    if syntax.has_a_hole(node):
        values.insert(0, Spread(UNDEFINED, 0))
    return rest_of(values, 0)


def _object(node: Node, scope: Scope) -> Value:
    fields: dict[str, Value] = {}
    rest: list[Value] = []
    methods: list[Func] = []
    shifted = len(scope.interpreter.shifted)
    for part in node.named_children:
        kind = part.type
        if kind == "shorthand_property_identifier":
            fields[syntax.text(part)] = names.lookup(part, scope)
        elif kind == "spread_element":
            _spread_into(fields, rest, _inner(part, scope), scope, part)
        elif kind in ("pair", "method_definition"):
            value = (
                field(part, "value", scope)
                if kind == "pair"
                else Func(part, scope, accessor=instances.accessor_of(part))
            )
            if type(value) is Func and value.node.type != "arrow_function" and value.this is None:
                methods += [value] if value.scope is scope else []
            if (key := _key(part, scope)) is None:
                rest.append(value)
                fields.update({name: join([old, value]) for name, old in fields.items()})
            else:
                is_paired = type(value) is Func and value.accessor and key in fields
                fields[key] = join([fields[key], value]) if is_paired else value
    shifted_words.forget_since(shifted, fields, scope)
    made = Obj(fields, loosen(join(rest)) if rest else None)
    for method in methods:
        method.this = made
    if not scope.interpreter.conventions.notable_keys.isdisjoint(fields):
        scope.interpreter.conventions.made(made, scope, node)
    return made


def _key(member: Node, scope: Scope) -> str | None:
    key = member.child_by_field_name("key") or member.child_by_field_name("name") or member
    if (kind := key.type) == "property_identifier":
        return syntax.text(key)
    written = syntax.property_name(key)
    return strings.key_of(_inner(key, scope)) if written is None and kind == "computed_property_name" else written


def _spread_into(fields: dict[str, Value], rest: list[Value], value: Value, scope: Scope, node: Node) -> None:
    alternatives = options(value)
    for source in alternatives:
        if isinstance(source, Obj):
            for name, member in list(source.fields.items()):
                item, is_sure = implicit.read(member, scope, node), len(alternatives) == 1
                fields[name] = item if is_sure else join([fields.get(name, UNDEFINED), item], value.taint)
            unlisted = source.rest
        else:
            unlisted = None if isinstance(source, Const) or is_absent(source) else source
        if unlisted is not None:
            listed = source.fields if isinstance(source, Obj) else {}
            fields.update({name: loosen(old, unlisted.taint) for name, old in fields.items() if name not in listed})
            rest.append(unlisted)


def _template(node: Node, scope: Scope) -> Value:
    pieces: list[tuple[Value, Node]] = []
    for part in node.named_children:
        if part.type == "template_substitution":
            written = syntax.parts(part)
            value = evaluate(written[0], scope) if len(written) == 1 else _inner(part, scope)
            if value.taint & LIVE:
                implicit.run(value, implicit.CONVERTING, scope, part)
            pieces.append((value, syntax.unwrapped(written[0]) if written else part))
        else:
            pieces.append((Const(syntax.string_value(part)), part))
    return strings.concatenate(pieces)


def _member(node: Node, scope: Scope) -> Value:
    holder = field(node, "object", scope)
    if (type(holder) is Data and not holder.taint & CALLER) or (name := node.child_by_field_name("property")) is None:
        return holder
    return members.member(holder, syntax.text(name), scope, node)


def _subscript(node: Node, scope: Scope) -> Value:
    value = members.subscript(field(node, "object", scope), field(node, "index", scope), scope, node)
    if type(value) is command_text.CommandText:
        scope.frame.cuts += ((node, value),)
    return value


def _inner(node: Node, scope: Scope) -> Value:
    value: Value = DATA
    for part in syntax.parts(node):
        if (kind := part.type) != "type_arguments":
            value = _EXPRESSIONS.get(kind, _other)(part, scope)
    return value


def _cast(node: Node, scope: Scope) -> Value:
    written = syntax.parts(node)
    value = evaluate(written[0], scope)
    return declared.refine(value, scope, written[1]) if len(written) > 1 else value


def _angled_cast(node: Node, scope: Scope) -> Value:
    written = syntax.parts(node)
    return declared.refine(evaluate(written[-1], scope), scope, next(iter(syntax.parts(written[0])), None))


def _assignment(node: Node, scope: Scope) -> Value:
    value = field(node, "right", scope)
    target = syntax.unwrapped(target_of(node))
    if target == node:
        return value
    result = value
    if node.type != "assignment_expression":
        operator = syntax.operator(node)
        if operator == "+=" and target.type == "identifier" and names.extend(syntax.text(target), value, scope, node):
            return data(value.taint)
        old = evaluate(target, scope)
        if operator in ("??=", "||=", "&&="):
            result, value = join([old, loosen(value)]), loosen(value)
        else:
            is_a_sum = operator == "+=" and not old.taint & REPLY
            value = (
                strings.add([(old, target), (value, node)])
                if is_a_sum
                else operators.computed(value.taint | old.taint & REPLY)
            )
            result = value = loosen(value)
    if target.type in syntax.ACCESSES:
        store_in(target, value, scope, node)
    else:
        names.bind(target, value, scope, again=True)
    return result


def store_in(access: Node, value: Value, scope: Scope, mutation: Node) -> None:
    holder = field(access, "object", scope)
    key = field(access, "index", scope) if access.type == "subscript_expression" else Const(syntax.member_name(access))
    if scope.interpreter.booting and mutation.id in scope.interpreter.registered:
        return
    spelled = [string_of(each) for each in options(key)]
    for name in [None] if None in spelled else spelled:
        members.store(holder, name, value, scope, mutation)
    if mutation.id in scope.interpreter.watched:
        stores.reached(mutation, key.taint | value.taint, scope)
    elif syntax.dotted_name(syntax.receiver(access)) == "process.env":
        stores.record(stores.MEMORY, "process.env", "process.env", scope, mutation)


def _await(node: Node, scope: Scope) -> Value:
    value = _inner(node, scope)
    return implicit.awaited(value, scope, node) if value.taint & LIVE else value


def _number(node: Node, scope: Scope) -> Value:
    value = constants.number(syntax.text(node))
    return DATA if value is None or value > _LARGEST_EXACT else Const(float(value))


def _yield(node: Node, scope: Scope) -> Value:
    value = _inner(node, scope)
    value = implicit.iterated(value, scope, node) if syntax.has_token(node, "*") else Items([value], exact=False)
    scope.frame.returns += (value,)
    return DATA


def _other(node: Node, scope: Scope) -> Value:
    taint = 0
    for part in node.named_children:
        taint |= evaluate(part, scope).taint
    return data(taint)


_EXPRESSIONS: dict[str, Callable[[Node, Scope], Value]] = {
    "identifier": lambda node, scope: names.lookup(node, scope),
    "this": lambda node, scope: scope.frame.this,
    "super": lambda node, scope: instances.superclass(scope),
    "import": lambda node, scope: Lib(names.LANGUAGE, "require"),
    "string": lambda node, scope: Const(syntax.string_value(node)),
    "template_string": _template,
    "number": _number,
    "regex": lambda node, scope: Regex(syntax.text(node.child_by_field_name("pattern") or node)),
    "true": lambda node, scope: TRUE,
    "false": lambda node, scope: FALSE,
    "null": lambda node, scope: NULL,
    "undefined": lambda node, scope: UNDEFINED,
    "array": _array,
    "object": _object,
    "member_expression": _member,
    "subscript_expression": _subscript,
    "call_expression": lambda node, scope: calls.call_expression(node, scope),
    "new_expression": lambda node, scope: calls.new_expression(node, scope),
    "unary_expression": lambda node, scope: operators.unary(node, scope),
    "binary_expression": lambda node, scope: operators.binary(node, scope),
    "ternary_expression": lambda node, scope: operators.ternary(node, scope),
    "class": lambda node, scope: instances.local_class(node, scope),
    "await_expression": _await,
    "as_expression": _cast,
    "satisfies_expression": _cast,
    "type_assertion": _angled_cast,
    "yield_expression": _yield,
    **dict.fromkeys(("arrow_function", "function_expression", "generator_function"), Func),
    **dict.fromkeys(("assignment_expression", "augmented_assignment_expression", "update_expression"), _assignment),
    **dict.fromkeys(
        (
            "parenthesized_expression", "non_null_expression", "sequence_expression",
            "instantiation_expression",
        ),
        _inner,
    ),
}  # fmt: skip
