"""A promise stands for its value. That is wrong only where it is not awaited, since a promise itself is true."""

from tree_sitter import Node

from migrator.analysis.values import DATA, Const, Func, Union, Value, join
from migrator.typescript import queries, syntax

_HANDS_IT_ON = ("return_statement", "arrow_function", "member_expression")


def is_false(value: Value) -> bool:
    return not value.value if type(value) is Const else type(value) is Union and all(map(is_false, value.options))


def gives_one(function: Func) -> bool:
    annotation = function.node.child_by_field_name("return_type")
    is_declared = annotation is not None and "Promise" in syntax.tokens(annotation)
    return is_declared or syntax.has_token(function.node, "async")


def as_tested(value: Value, site: Node) -> Value:
    """The result of the call at the site, which gives a promise of the value."""
    return join([value, DATA]) if is_false(value) and not _is_waited_for(site) else value


def _is_waited_for(site: Node) -> bool:
    call = site if site.child_count else syntax.call_named_by(site)
    if call is None or call.type != "call_expression":
        return True
    return syntax.wrapped(call)[1].type in _HANDS_IT_ON or queries.is_awaited(call)
