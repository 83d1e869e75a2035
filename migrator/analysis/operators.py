"""Operators, and whether a test is sure to go one way."""

from __future__ import annotations

from dataclasses import replace

from tree_sitter import Node

from migrator.analysis import builtins, calls, command_text, expressions, implicit, members, strings
from migrator.analysis.graph import Scope
from migrator.analysis.values import (
    AMBIENT,
    CHECK,
    CHOICE,
    FALSE,
    INPUT,
    LIVE,
    REPLY,
    RULE,
    TRUE,
    UNDEFINED,
    Class,
    Const,
    Func,
    Instance,
    Items,
    Marked,
    Obj,
    Template,
    Union,
    Value,
    data,
    is_nullish,
    join,
    options,
    string_of,
    tainted,
    use,
)
from migrator.typescript import constants, syntax

_TESTS = {"!", "==", "===", "!=", "!==", "<", ">", "<=", ">=", "in", "instanceof"}


def truth(value: Value, scope: Scope, node: Node) -> bool | None:
    if type(value) is Const:
        return bool(value.value)
    if isinstance(value, command_text.CommandText):
        return command_text.is_filled(value, scope, node)
    if isinstance(value, Union):
        return _agreed([truth(option, scope, node) for option in value.options])
    return True if _is_an_object(value) else None


def _is_an_object(value: Value) -> bool:
    """Surely. An instance may stand for a dependency or a field that was never given one."""
    return not value.is_optional if type(value) is Obj else isinstance(value, Items | Func | Class)


def computed(taint: int) -> Value:
    """An id that is worked out from the reply's is another message's, and stays so in a variable that held both."""
    return data(taint & ~REPLY | AMBIENT if taint & REPLY else taint)


def _agreed(verdicts: list[bool | None]) -> bool | None:
    return verdicts[0] if len(set(verdicts)) == 1 else None


def equal(left: Value, right: Value, scope: Scope, node: Node) -> bool | None:
    if isinstance(left, Union) or isinstance(right, Union):
        return _agreed([equal(one, other, scope, node) for one in options(left) for other in options(right)])
    if isinstance(right, command_text.CommandText):
        left, right = right, left
    if isinstance(left, command_text.CommandText):
        return command_text.equals(left, right, scope, node)
    if is_nullish(left) and is_nullish(right):
        return True if left is right else None
    if isinstance(left, Const) and isinstance(right, Const):
        if left.value is not None and right.value is not None:
            use(left)
            use(right)
        comparable = type(left.value) is type(right.value) or is_nullish(left) or is_nullish(right)
        return left.value == right.value if comparable else None
    for one, other in ((left, right), (right, left)):
        if type(one) is Template and one.start and (text := string_of(other)) is not None:
            use(one)
            use(other)
            return None if text.startswith(one.start) else False
    if (is_nullish(left) and _is_an_object(right)) or (is_nullish(right) and _is_an_object(left)):
        return False
    return None


def verdict(known: bool | None, taint: int) -> Value:
    return data(taint) if known is None else TRUE if known else FALSE


def compared(left: Value, right: Value) -> int:
    """The taint of a comparison, which says what kind of check it is."""
    taint = left.taint | right.taint
    for one, other in ((left, right), (right, left)):
        if all(isinstance(option, Const) and not option.value for option in options(other)):
            return taint
        if any(isinstance(option, Marked) and option.meaning not in ("now", "option") for option in options(one)):
            taint |= CHECK
    return taint | CHOICE if taint & INPUT else taint


def unary(node: Node, scope: Scope) -> Value:
    kind = syntax.operator(node)
    if kind == "delete" and (target := syntax.unwrapped(syntax.parts(node)[0])).type in syntax.ACCESSES:
        expressions.store_in(target, UNDEFINED, scope, node)
        return data(0)
    value = expressions.field(node, "argument", scope)
    if kind == "!":
        known = truth(value, scope, node)
        return verdict(None if known is None else not known, value.taint)
    if kind in ("+", "-"):
        implicit.run(value, implicit.CONVERTING, scope, node)
    if kind == "-" and isinstance(value, Const) and isinstance(value.value, float):
        return Const(-value.value)
    if kind == "typeof" and isinstance(value, command_text.CommandText) and value.shape in ("text", "word"):
        return Const("string")
    if kind == "typeof" and isinstance(value, Obj | Items) and _is_an_object(value):
        return Const("object")
    return UNDEFINED if kind == "void" else data(value.taint)


def binary(node: Node, scope: Scope) -> Value:
    operator = node.child_by_field_name("operator")
    kind = operator.type if operator else ""
    left = expressions.field(node, "left", scope)
    if kind in ("&&", "||", "??"):
        return _short_circuit(kind, left, node, scope)
    right = expressions.field(node, "right", scope)
    if isinstance(left, command_text.CommandText) and left.shape == "gap" and isinstance(right, Const) and kind != "+":
        return replace(left, shape="spaced") if right.value in (0, -1) else data(INPUT | RULE)
    if kind in ("===", "==", "!==", "!="):
        known = equal(left, right, scope, node)
        return verdict(known if known is None or kind[0] == "=" else not known, compared(left, right))
    if (left.taint | right.taint) & LIVE and kind not in ("in", "instanceof"):
        implicit.run(join([left, right]), implicit.CONVERTING, scope, node)
    if kind == "instanceof" and isinstance(right, Class) and right.info.has("Symbol.hasInstance"):
        return calls.call_method(right, "Symbol.hasInstance", [left], scope, node)
    if (folded := _folded(kind, left, right)) is not None:
        return folded
    if kind == "+":
        if isinstance(left, command_text.CommandText) and left.shape == "gap":
            return left
        sides = node.child_by_field_name("left") or node, node.child_by_field_name("right") or node
        return strings.add([(left, sides[0]), (right, sides[1])])
    taint = left.taint | right.taint
    if kind in ("<", ">", "<=", ">="):
        bound = right.value if isinstance(right, Const) else None
        if (
            isinstance(left, command_text.CommandText)
            and (known := command_text.exceeds(left, kind, bound, scope, node)) is not None
        ):
            return verdict(known, taint)
        taint |= RULE if taint & INPUT and bound not in (0, 1) else 0
    elif kind == "in" and isinstance(right, Obj) and isinstance(left, Const) and right.is_payload:
        member = right.fields.get(string_of(left) or "")
        is_sure = member is not None and (isinstance(member, command_text.CommandText) or _is_present(member))
        return verdict(False if member is UNDEFINED else is_sure or None, 0)
    elif kind == "instanceof" and isinstance(left, Instance) and left.arguments is not None and type(right) is Class:
        return verdict(right.info in left.info.lineage, 0)
    elif kind == "in" and isinstance(right, Items) and right.exact and _is_no_member_of_a_list(left, scope):
        return FALSE
    elif kind == "in" and isinstance(right, Obj) and not right.is_payload:
        return members.has_entry(right, left, scope, node)
    return computed(taint)


def _is_no_member_of_a_list(key: Value, scope: Scope) -> bool:
    name = string_of(key) or ""
    is_built_in = name in builtins.METHODS | builtins.VALUE_METHODS | {"length", "size", "constructor", "__proto__"}
    return name.isidentifier() and not is_built_in and not scope.interpreter.is_assigned(name)


def _folded(kind: str, left: Value, right: Value) -> Value | None:
    """Not of parameters, or a recursion that counts would have a context for each number."""
    if type(left) is not Const or type(right) is not Const or left.passed_at or right.passed_at:
        return None
    if not isinstance(left.value, float) or not isinstance(right.value, float):
        return None
    value = constants.calculated(kind, left.value, right.value)
    return None if value is None else Const(value)


def _short_circuit(kind: str, left: Value, node: Node, scope: Scope) -> Value:
    kept: list[Value] = []
    goes_on = False
    for option in options(left):
        if kind == "??" and isinstance(option, command_text.CommandText):
            stops = command_text.is_present(option, scope, node)
        elif kind == "??":
            stops = False if is_nullish(option) else _is_present(option) or None
        else:
            known = truth(option, scope, node)
            stops = None if known is None else known == (kind == "||")
        goes_on = goes_on or not stops
        if stops is not False:
            kept.append(data(option.taint) if kind == "&&" and stops is None else option)
    if not goes_on:
        return left
    frame = scope.frame
    calls_before = len(frame.edges)
    right = expressions.field(node, "right", scope)
    if not kept:
        is_the_empty_text = isinstance(left, command_text.CommandText) and left.shape == "text" and kind == "||"
        return left if is_the_empty_text and string_of(right) == "" else right
    if len(frame.edges) > calls_before and kind != "??":
        scope.branch_on(node, left, calls_before)
    if kind != "&&" and isinstance(left, command_text.CommandText) and isinstance(right, Const) and not right.value:
        return left if right.value == "" else join([left, right])
    decides = kind != "??" and isinstance(right, Const) and right.value is (kind == "||")
    if decides and (_is_only_tested(node) or _is_a_boolean(syntax.parts(node)[0])):
        return right
    return tainted(join([*kept, right]), left.taint & ~LIVE)


def _is_only_tested(expression: Node) -> bool:
    """Only its truth is used. Elsewhere `x && false` may as well be `null` or an empty text."""
    holder = syntax.wrapped(expression)[1]
    if (operator := syntax.operator(holder)) in ("&&", "||"):
        return _is_only_tested(holder) or (holder.parent or holder).type == "expression_statement"
    test = holder.child_by_field_name("condition")
    return operator == "!" or (test is not None and syntax.contains(test, expression))


def _is_a_boolean(expression: Node) -> bool:
    expression = syntax.unwrapped(expression)
    operator = syntax.operator(expression)
    return all(map(_is_a_boolean, syntax.parts(expression))) if operator in ("&&", "||") else operator in _TESTS


def _is_present(value: Value) -> bool:
    if isinstance(value, Marked):
        return value.meaning != "option"
    return not is_nullish(value) if isinstance(value, Const) else _is_an_object(value)


def ternary(node: Node, scope: Scope) -> Value:
    condition = expressions.field(node, "condition", scope)
    known = truth(condition, scope, node)
    if (split := _words_or_none(node, scope)) is not None:
        return split
    if known is not None:
        return expressions.field(node, "consequence" if known else "alternative", scope)
    calls_before = len(scope.frame.edges)
    branches = [expressions.field(node, "consequence", scope), expressions.field(node, "alternative", scope)]
    if len(scope.frame.edges) > calls_before:
        scope.branch_on(node.child_by_field_name("condition") or node, condition, calls_before)
    if type(condition) is Obj and condition.is_payload and type(branches[0]) is Marked and is_nullish(branches[1]):
        return branches[0]  # `guild ? guild.id : null` is `guild?.id`
    return command_text.merged(condition, branches) or join(branches, condition.taint & ~LIVE)


def _words_or_none(node: Node, scope: Scope) -> Value | None:
    """`text ? text.split(' ') : []`."""
    test, then, otherwise = (syntax.unwrapped(each) for each in [*syntax.parts(node), node, node, node][:3])
    if otherwise.type != "array" or syntax.parts(otherwise) or then.type != "call_expression":
        return None
    subject = syntax.tokens(
        test.child_by_field_name("left") or test if syntax.tokens(test)[-2:] == [">", "0"] else test
    )
    for ending in ([".", "length"], [".", "trim", "(", ")"]):
        subject = subject[: -len(ending)] if subject[-len(ending) :] == ending else subject
    written = syntax.tokens(then)
    value = expressions.evaluate(then, scope) if written[: len(subject)] == subject and "split" in written else None
    is_words = isinstance(value, command_text.CommandText) and value.shape == "words"
    return replace(value, is_dense=True) if is_words and isinstance(value, command_text.CommandText) else None
