"""Program slicing within one function: what an expression is worked out from, and which tests govern it."""

from collections.abc import Container, Iterator
from itertools import pairwise

from tree_sitter import Node

from migrator.typescript import syntax
from migrator.typescript.index import Index
from migrator.typescript.queries import has_keyword
from migrator.typescript.source import SourceFile

_NAMES = ("identifier", "this", "shorthand_property_identifier", *syntax.ACCESSES)
_LEAVES = ("return_statement", "continue_statement", "throw_statement")


def sources(index: Index, file: SourceFile, expressions: list[Node], *, latest: bool = False) -> list[Node]:
    """The expressions, and all that is assigned to the local variables in them.

    With `latest`, a variable that is assigned several times has only the last value that it gets before its use.
    """
    found = list(expressions)
    for expression in found:
        for _, node in dotted_names(expression):
            values = definitions(index, file, syntax.root_of(node))
            earlier = [each for each in values if latest and each.end_byte <= node.start_byte]
            found += [each for each in earlier[-1:] or values if each not in found]
    return found


def definitions(index: Index, file: SourceFile, identifier: Node) -> list[Node]:
    """What a local variable is given, in order. A callback's parameter comes from what the callback is run on."""
    binding = index.bindings.of(file, identifier)
    if binding is None:
        return []
    declaration = binding.declaration
    first = declaration.child_by_field_name("value") or declaration.child_by_field_name("right")
    if first is None and binding.scope.type in syntax.CLOSURES:
        first = _run_on(binding.scope)
    changes = index.mutations(file).within(binding.scope, binding.name)
    later = [each.node.child_by_field_name("right") for each in changes if each.target.type not in syntax.ACCESSES]
    return [each for each in (first, *later) if each is not None]


def _run_on(callback: Node) -> Node | None:
    """The `a` of `a.then(callback)` or `a.pipe(tap(callback))`."""
    call = call_led_by(callback)
    if call is None:
        return None
    if (callee := syntax.callee(call)).type in syntax.ACCESSES:
        return syntax.receiver(callee)
    outer = call.parent.parent if call.parent is not None and call.parent.type == "arguments" else None
    return syntax.receiver(syntax.callee(outer)) if outer and syntax.callee(outer).type in syntax.ACCESSES else None


def function_around(file: SourceFile, node: Node) -> Node | None:
    return next((each for each in reversed(syntax.ancestors(file.root, node)) if each.type in syntax.FUNCTIONS), None)


def may_follow(file: SourceFile, first: Node, last: Node) -> bool:
    """Whether one run of their function can reach both in that order, loops aside. A closure may run at any time."""
    around_first, around_last = syntax.ancestors(file.root, first), syntax.ancestors(file.root, last)
    shared = [each for each in around_first if each in around_last]
    apart, leading = around_first[len(shared) :], {each.type for each in around_last[len(shared) :]}
    if not leading.isdisjoint((*syntax.FUNCTIONS, "finally_clause", "catch_clause")):
        return True
    if first.start_byte >= last.start_byte:
        return False
    if any(each.type in (*syntax.FUNCTIONS, "try_statement") for each in apart):
        return True
    if shared[-1].type == "switch_body":
        return not _ends_with(apart[0], "break_statement", "return_statement")
    if shared[-1].type in ("if_statement", "ternary_expression"):
        test = shared[-1].child_by_field_name("condition") or first
        if not syntax.contains(test, first):
            return False
    return not any(_ends_with(each, "return_statement") and not has_keyword(each, "break") for each in apart)


def _ends_with(statement: Node, *kinds: str) -> bool:
    while statement.type in ("statement_block", "switch_case", "switch_default") and syntax.parts(statement):
        statement = syntax.parts(statement)[-1]
    return statement.type in kinds


def call_led_by(argument: Node) -> Node | None:
    """The call whose first argument it is."""
    node, holder = syntax.wrapped(argument)
    return holder.parent if holder.type == "arguments" and syntax.parts(holder)[0] == node else None


def dotted_names(node: Node) -> Iterator[tuple[str, Node]]:
    """The longest names in an expression, such as `this.cache.get` and `key`."""
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type in _NAMES and (name := syntax.dotted_name(node)) is not None:
            yield name, node
        elif node.child_count:
            pending += node.named_children[::-1]


def parameters_in(index: Index, file: SourceFile, expressions: list[Node], methods: Container[str]) -> set[str]:
    """The parameters, or their members, that are used as data. Calling one is no such use, but for the `methods`."""
    found = set()
    for expression in expressions:
        for name, node in dotted_names(expression):
            root = syntax.root_of(node)
            binding = index.bindings.of(file, root)
            if binding is None or binding.scope.type not in syntax.FUNCTIONS or definitions(index, file, root):
                continue
            if syntax.contains(expression, binding.scope):
                continue
            if syntax.call_of(node) is None:
                found.add(name)
            elif syntax.member_name(node) in methods:
                found.add(name.rpartition(".")[0])
    return found


def below(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += node.named_children


def calls_in(node: Node) -> Iterator[Node]:
    return (each for each in below(node) if each.type in ("call_expression", "new_expression"))


def comparisons(node: Node) -> Iterator[Node]:
    return (each for each in below(node) if each.type == "binary_expression" and syntax.operator(each)[0] in "<>")


def operands(node: Node) -> Iterator[Node]:
    """What an expression adds to, or spreads."""
    for each in below(node):
        if each.type == "spread_element" or (each.type == "binary_expression" and syntax.operator(each) in "+-"):
            yield from (part for part in syntax.parts(each) if part.type != "call_expression" or each == node)


def outputs(function: Node) -> Iterator[Node]:
    """The expressions that a function returns or passes to a call, or whose own methods it calls."""
    for each in below(function):
        if each.type in ("return_statement", "arguments"):
            yield from syntax.parts(each)
        elif each.type == "arrow_function" and (body := each.child_by_field_name("body")) is not None:
            yield from [body] if body.type != "statement_block" else []


def is_returned_as_it_is(expression: Node) -> bool:
    is_returned = syntax.wrapped(expression)[1].type in ("return_statement", "arrow_function")
    value = syntax.unwrapped(expression)
    if value.type == "call_expression":
        name = syntax.member_name(syntax.callee(value))
        return is_returned and name in ("get", "resolve")
    return is_returned and value.type in (*_NAMES, "augmented_assignment_expression")


def is_new_container(expression: Node) -> bool:
    value = syntax.unwrapped(expression)
    is_made = value.type == "new_expression" and syntax.dotted_name(syntax.callee(value)) in ("Map", "Set")
    return is_made or value.type in ("array", "object")


def tests_before(function: Node, node: Node) -> Iterator[Node]:
    """The conditions that decide whether the node is reached: those around it, and those of earlier exits."""
    path = [*syntax.ancestors(function, node), node]
    for outer, inner in pairwise(path):
        test = outer.child_by_field_name("left" if syntax.operator(outer) in ("??", "||", "&&") else "condition")
        if test is not None and test != inner:
            yield test
        for statement in outer.named_children if outer.type == "statement_block" else ():
            is_earlier = statement.type == "if_statement" and statement.end_byte <= inner.start_byte
            if is_earlier and any(each.type in _LEAVES for each in below(statement)):
                yield from statement.children_by_field_name("condition")


def refuses(tests: list[Node], instead_of: Node) -> bool:
    """Whether one of the tests leads to an exit that says something."""
    for test in tests:
        branch = test.parent.child_by_field_name("consequence") if test.parent else None
        inside = list(below(branch)) if branch is not None and not syntax.contains(branch, instead_of) else []
        if any(each.type in _LEAVES for each in inside) and any(each.type.endswith("string") for each in inside):
            return True
    return False
