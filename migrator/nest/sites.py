"""Finds calls by how they are written, and reads their parts without the code that leads up to them."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from migrator.analysis import demand, expressions
from migrator.analysis.classes import ClassInfo
from migrator.analysis.graph import Scope
from migrator.analysis.interpreter import Interpreter
from migrator.analysis.values import UNDEFINED, Value
from migrator.typescript import syntax
from migrator.typescript.source import SourceFile


class Site(NamedTuple):
    """A call or a `new`."""

    interpreter: Interpreter
    file: SourceFile
    node: Node
    name: str

    @property
    def owner(self) -> ClassInfo | None:
        body = outermost(self.node).parent
        if body is None or body.type != "class_body" or body.parent is None:
            return None
        return self.interpreter.classes.of(self.file, body.parent)

    @property
    def written(self) -> list[Node]:
        return syntax.parts(self.node.child_by_field_name("arguments"))

    @property
    def receiver(self) -> Node | None:
        return syntax.callee(self.node).child_by_field_name("object")

    def scope(self) -> Scope:
        """A new one each time, so that its frame holds only what is read in it."""
        return demand.scope_at(self.node, self.interpreter.top_scope(self.file))

    def value(self, node: Node | None) -> Value:
        return UNDEFINED if node is None else expressions.evaluate(node, self.scope())

    def argument(self, index: int) -> Value:
        return self.value(self.written[index] if index < len(self.written) else None)


def calls_of(interpreter: Interpreter, *names: str) -> Iterator[Site]:
    """The calls of the methods, functions and classes that have one of the names."""
    found = [
        Site(interpreter, file, call, name) for name in names for file, call in interpreter.project.index.calls(name)
    ]
    return iter(sorted(found, key=lambda site: (site.file.path, site.node.start_byte, site.node.end_byte)))


def outermost(node: Node) -> Node:
    """The class member or the top-level statement that a node lies in."""
    while node.parent is not None and node.parent.type not in ("class_body", "program", "export_statement"):
        node = node.parent
    return node
