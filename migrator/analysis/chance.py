"""Tells whether code leaves something to chance."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tree_sitter import Node

from migrator.analysis import demand
from migrator.analysis.values import Class, Func, Value, options
from migrator.typescript import slicing, syntax
from migrator.typescript.source import SourceFile

if TYPE_CHECKING:
    from migrator.analysis.interpreter import Interpreter

_DRAWS = re.compile(r"(?i:random|nanoid|uuid|cuid|ulid|shuffle|sample)")
_MAKES_AN_ID = re.compile(r"(?i:nanoid|uuid|cuid|ulid)")


def draws(interpreter: Interpreter, file: SourceFile, nodes: list[Node]) -> bool:
    """Whether the code, or a synchronous helper that it calls, leaves something to chance. That cannot be redone."""
    for source, call in [(node, each) for node in nodes for each in slicing.calls_in(node)]:
        name = syntax.dotted_name(callee := syntax.callee(call)) or ""
        if _DRAWS.search(name):
            only_tags_a_request = source.type == "await_expression" and _MAKES_AN_ID.search(name)
            if not only_tags_a_request:
                return True
        for home, code in _run_at_once(demand.callee_at(interpreter, file, callee)):
            named = interpreter.project.index.references(home, code)
            if any(_DRAWS.search(each or "") for each in (*named.names, *named.methods)):
                return True
    return False


def _run_at_once(callee: Value) -> Iterator[tuple[SourceFile, Node]]:
    for each in options(callee):
        if isinstance(each, Func) and not syntax.has_token(each.node, "async"):
            yield each.scope.file, each.node
        elif isinstance(each, Class):
            fields = [one for all_ in each.info.members.values() for one in all_ if one.type != "method_definition"]
            yield from ((each.info.file, one) for one in (each.info.constructor, *fields) if one is not None)
