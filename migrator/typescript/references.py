"""What a function, or any other piece of code, names."""

from functools import cache, lru_cache
from typing import Any, NamedTuple

from tree_sitter import Language, Node, Query, QueryCursor

from migrator.typescript import syntax
from migrator.typescript.scope import bound_names
from migrator.typescript.source import SourceFile

_QUERY = """
[(identifier) (shorthand_property_identifier)] @name
(this) @this
(variable_declarator name: (_) @declared)
(required_parameter pattern: (_) @declared)
(optional_parameter pattern: (_) @declared)
(arrow_function parameter: (_) @declared)
(for_in_statement left: (_) @declared)
(catch_clause parameter: (_) @declared)
(function_declaration name: (_) @declared)
(call_expression function: (_) @callee)
(pair key: (_) @key)
[(return_statement (arrow_function)) (return_statement (function_expression)) (arrow_function body: (arrow_function))
 (pair value: (arrow_function)) (pair value: (function_expression)) (object (method_definition))] @function
["await" "async" "throw" "return" "yield" "new" (super) (import)] @keyword
"""


class References(NamedTuple):
    """Comments, strings and types name nothing. Nested functions count."""

    names: frozenset[str]
    """Variables, functions and classes, local or not."""
    declared: frozenset[str]
    """Its own variables, parameters and functions."""
    own_members: frozenset[str | None]
    """The `x` of `this.x`. None stands for any other use of `this`."""
    methods: frozenset[str | None]
    """The `f` of `a.f()`. None stands for `a[key]()`, and for a call of any other expression but a name."""
    keys: frozenset[str | None]
    """The `k` of `{k: value}`."""
    keywords: frozenset[str]
    """Of await, async, throw, return, yield, new, super and `import()`."""
    hands_out_functions: bool
    """It returns a function, or writes one into an object."""


@lru_cache(maxsize=1_024)
def _shared(names: frozenset[Any]) -> frozenset[Any]:
    """Most of these sets are empty, or equal to many others."""
    return names


@cache
def _query(language: Language) -> Query:
    return Query(language, _QUERY)


def references_in(file: SourceFile, node: Node) -> References:
    found = QueryCursor(_query(file.tree.language)).captures(node)
    callees = [each for each in found.get("callee", ()) if each.type != "identifier"]
    return References(
        _shared(syntax.texts(found.get("name", ()))),
        _shared(frozenset([name for each in found.get("declared", ()) for name in bound_names(each)])),
        _shared(frozenset([syntax.member_name(each.parent or each) for each in found.get("this", ())])),
        _shared(frozenset([syntax.member_name(syntax.unwrapped(each)) for each in callees])),
        _shared(frozenset(map(syntax.property_name, found.get("key", ())))),
        _shared(frozenset([each.type for each in found.get("keyword", ())])),
        "function" in found,
    )
