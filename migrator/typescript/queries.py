"""Questions about what a piece of code holds, or stands in."""

from functools import lru_cache

from tree_sitter import Node

from migrator.typescript import syntax


def is_awaited(call: Node) -> bool:
    """Through any parentheses and casts. The grammar reads `await f<T>()` as `(await f)<T>()`."""
    around = [*syntax.ancestors(syntax.wrapped(call)[0], call), *call.children_by_field_name("function")]
    return any(each.type == "await_expression" for each in around)


def has_keyword(within: Node, keyword: str) -> bool:
    """Whether it stands in the code, and not only in a name, a text or a comment."""
    start, written, at = within.start_byte, within.text or b"", -1
    while (at := written.find(keyword.encode(), at + 1)) >= 0:
        token = within.descendant_for_byte_range(start + at, start + at + len(keyword))
        if token is not None and token.type == keyword:
            return True
    return False


@lru_cache(maxsize=512)  # commands share their helpers
def of_type(within: Node, *types: str) -> tuple[Node, ...]:
    """The node and those below it, in the order of the source. A cursor leaves no lists of children behind."""
    cursor, found = within.walk(), []
    for position in range(within.descendant_count):
        cursor.goto_descendant(position)
        if (node := cursor.node) is not None and node.type in types:
            found.append(node)
    return tuple(found)
