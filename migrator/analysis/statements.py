"""Statements. Each function says whether the statement is sure to leave its block."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from tree_sitter import Node

from migrator.analysis import calls, expressions, implicit, instances, members, names, operators
from migrator.analysis.graph import Scope
from migrator.analysis.values import AMBIENT, LIVE, PLAIN, STORED, UNDEFINED, Items, Value, data, loosen
from migrator.typescript import syntax
from migrator.typescript.queries import of_type

MAX_UNROLLED = 200
_DEEPEST_REPEATED = 3
_T = TypeVar("_T")
Exit = str | None  # "return" (a throw too), "break" or "continue"; None where the next statement may run
_BREAKABLE = {"switch_statement", "for_statement", "for_in_statement", "while_statement", "do_statement"}


def run(node: Node | None, scope: Scope) -> Exit:
    if node is None:
        return None
    handler = _STATEMENTS.get(node.type)
    if handler is not None:
        return handler(node, scope)
    expressions.evaluate(node, scope)
    return None


def run_block(block: Node, scope: Scope) -> Exit:
    return _run_all(block.named_children, scope.child())


def _run_all(block: list[Node], scope: Scope) -> Exit:
    for statement in block:
        kind = statement.type
        if kind == "lexical_declaration":
            # A closure may use a name that is declared further down.
            declarator = statement.named_child(0)
            name = declarator.child_by_field_name("name") if declarator else None
            if declarator is not None and name is not None and name.type == "identifier":
                if scope.pending is None:
                    scope.pending = {}
                scope.pending[syntax.text(name)] = declarator
        elif kind in ("function_declaration", "generator_function_declaration"):
            names.declare(statement, scope)
    for statement in block:
        if leaves := run(statement, scope):
            return leaves
    return None


def _declaration(node: Node, scope: Scope) -> Exit:
    keyword = node.child(0)
    kind = keyword.type if keyword else "const"
    while kind == "var" and scope.parent is not None and scope.parent.frame is scope.frame and scope.parent.parent:
        if scope.parent.parent.frame is not scope.frame:
            break
        scope = scope.parent
    for declarator in node.named_children:
        if declarator.type == "variable_declarator":
            names.declare(declarator, scope)
            if keyword is not None and keyword.text == b"using":
                implicit.run(expressions.field(declarator, "name", scope), implicit.DISPOSING, scope, declarator)
    return None


def _expression(node: Node, scope: Scope) -> Exit:
    for part in syntax.parts(node):
        expressions.evaluate(part, scope)
    return None


def _return(node: Node, scope: Scope) -> Exit:
    written = syntax.parts(node)
    value, function = expressions.evaluate(written[0], scope) if written else UNDEFINED, scope.frame.node
    is_awaited = value.taint & LIVE and function is not None and syntax.has_token(function, "async")
    value = implicit.awaited(value, scope, node) if is_awaited else value
    scope.frame.returns += (value,)
    return "return"


def _throw(node: Node, scope: Scope) -> Exit:
    calls.hand_over([expressions.evaluate(part, scope) for part in syntax.parts(node)], [], scope, node)
    return "return"


def _if(node: Node, scope: Scope) -> Exit:
    condition = node.child_by_field_name("condition") or node
    value = expressions.evaluate(condition, scope)
    verdict = operators.truth(value, scope, condition)
    then, otherwise = node.child_by_field_name("consequence"), node.child_by_field_name("alternative")
    if verdict is not None:
        return run(then if verdict else otherwise, scope)
    scope.branch_on(condition, value)
    return _either([run(then, scope), run(otherwise, scope)])


def _either(exits: list[Exit]) -> Exit:
    if None in exits:
        return None
    return "break" if "break" in exits else "continue" if "continue" in exits else "return"


def _else(node: Node, scope: Scope) -> Exit:
    return run(syntax.parts(node)[0], scope) if syntax.parts(node) else None


def _switch(node: Node, outer: Scope) -> Exit:
    scope = outer.child()
    written = node.child_by_field_name("value") or node
    subject = expressions.evaluate(written, scope)
    cases = syntax.parts(node.child_by_field_name("body"))
    verdicts: list[bool | None] = []
    for case in cases:
        label = case.child_by_field_name("value")
        if label is None or True in verdicts:
            verdicts.append(False)
        else:
            verdicts.append(operators.equal(subject, expressions.evaluate(label, scope), scope, label))
    if None in verdicts:
        scope.branch_on(written, subject)
    exits: list[Exit] = []
    falls_through = False
    for case, verdict in zip(cases, verdicts, strict=True):
        is_default = case.type == "switch_default"
        if falls_through or verdict is not False or (is_default and True not in verdicts):
            body = case.children_by_field_name("body")
            leaves = _run_all(body, scope)
            falls_through = leaves is None
            may_break = leaves == "break" or _may_break(case)
            exits += ["break"] if may_break else [leaves] if leaves else []
    always_enters = True in verdicts or any(case.type == "switch_default" for case in cases)
    return _either(exits) if always_enters and not falls_through and "break" not in exits else None


def _may_break(case: Node) -> bool:
    """A `break` without a label, in an inner loop or switch, ends only that."""
    return any(
        each.child_by_field_name("label") or _BREAKABLE.isdisjoint(one.type for one in syntax.ancestors(case, each))
        for each in of_type(case, "break_statement")
    )


def _for_each(node: Node, scope: Scope) -> Exit:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if left is None or right is None:
        return None
    collection = expressions.evaluate(right, scope)
    is_of = syntax.has_token(node, "of")
    for value in each(implicit.iterated(collection, scope, right) if is_of else members.keys(collection), scope):
        inner = scope.child()
        names.bind(left, value, inner, again=node.child_by_field_name("kind") is None)
        _repeat([node.child_by_field_name("body")], inner)
    return None


def each(collection: Value, scope: Scope) -> list[Value]:
    """The elements to read a loop's body with: one by one where that tells them apart, else all at once."""
    matters = scope.interpreter.booting or (collection.taint & LIVE and not collection.taint & (STORED | PLAIN))
    if isinstance(collection, Items) and matters and 0 < len(collection.items) <= MAX_UNROLLED // 15**scope.frame.loops:
        live = [item for item in collection.items if item.taint & LIVE]
        is_mixed = not collection.exact and 0 < len(live) < len(collection.items)
        return [loosen(item) for item in live] if is_mixed else list(collection.items)
    return [members.element(collection)]


def _loop(node: Node, outer: Scope) -> Exit:
    scope = outer.child()
    run(node.child_by_field_name("initializer"), scope)
    _repeat([node.child_by_field_name(part) for part in ("condition", "body", "increment")], scope)
    return None


def _repeat(parts: list[Node | None], scope: Scope) -> None:
    looped(lambda: [run(part, scope) for part in parts], scope)


def looped(body: Callable[[], _T], scope: Scope) -> _T:
    """Reads a loop's body, and once more if the next round may find what this one has stored."""
    scope.frame.loops += 1
    growth = scope.interpreter.growth
    result = body()
    if scope.interpreter.growth != growth and scope.frame.loops <= _DEEPEST_REPEATED:
        result = body()
    scope.frame.loops -= 1
    return result


def _try(node: Node, scope: Scope) -> Exit:
    exits = [run(node.child_by_field_name("body"), scope)]
    if (handler := node.child_by_field_name("handler")) is not None:
        inner, frame = scope.child(), scope.frame
        if (error := handler.child_by_field_name("parameter")) is not None:
            names.bind(error, data(AMBIENT), inner)
        was_in_catch, frame.in_catch = frame.in_catch, True
        exits.append(run(handler.child_by_field_name("body"), inner))
        frame.in_catch = was_in_catch
    finalizer = node.child_by_field_name("finalizer")
    return (run(finalizer.child_by_field_name("body"), scope) if finalizer else None) or _either(exits)


def _labelled(node: Node, scope: Scope) -> Exit:
    run(node.child_by_field_name("body"), scope)
    return None


def _class(node: Node, scope: Scope) -> Exit:
    scope.values[syntax.property_name(node) or ""] = instances.local_class(node, scope)
    return None


def _enum(node: Node, scope: Scope) -> Exit:
    scope.values[syntax.property_name(node) or ""] = names.enum([node], scope.child())
    return None


def _nothing(node: Node, scope: Scope) -> Exit:
    return None


_STATEMENTS: dict[str, Callable[[Node, Scope], Exit]] = {
    "statement_block": run_block,
    "expression_statement": _expression,
    "lexical_declaration": _declaration,
    "variable_declaration": _declaration,
    "return_statement": _return,
    "throw_statement": _throw,
    "if_statement": _if,
    "else_clause": _else,
    "switch_statement": _switch,
    "for_in_statement": _for_each,
    "for_statement": _loop,
    "while_statement": _loop,
    "do_statement": _loop,
    "try_statement": _try,
    "labeled_statement": _labelled,
    "class_declaration": _class,
    "enum_declaration": _enum,
    "break_statement": lambda node, scope: "break",
    "continue_statement": lambda node, scope: "continue",
    **dict.fromkeys(
        (
            "comment", "empty_statement", "function_declaration", "generator_function_declaration",
            "type_alias_declaration", "interface_declaration", "import_statement", "export_statement",
        ),
        _nothing,
    ),
}  # fmt: skip
