"""Which declaration a name inside a function refers to, by the language's rules of scope."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from migrator.typescript import syntax
from migrator.typescript.scope import bound_names
from migrator.typescript.source import SourceFile

_NAMED = {"function_declaration", "generator_function_declaration", "class_declaration", "enum_declaration"}
_SCOPES = {*syntax.FUNCTIONS, "statement_block", "switch_body", "for_statement", "for_in_statement", "catch_clause"}
_ONLY_USE_NAMES = {
    *("arguments", "array", "object", "pair", "spread_element", "template_substitution", "return_statement"),
    *(f"{kind}_expression" for kind in ("member", "subscript", "call", "unary", "binary", "ternary", "parenthesized")),
}


class Binding(NamedTuple):
    """A local variable, parameter, function or class."""

    name: str
    declaration: Node
    """A `variable_declarator`, a parameter, a `for_in_statement`, a `catch_clause`, a function or a class."""
    scope: Node


class Bindings:
    def __init__(self) -> None:
        self._declared: dict[int, dict[str, Node]] = {}

    def of(self, file: SourceFile, identifier: Node) -> Binding | None:
        """None for a top-level name or a global."""
        name = syntax.text(identifier)
        for scope in reversed(syntax.ancestors(file.root, identifier)):
            if scope.type in _SCOPES and (declaration := self.declared_by(file, scope).get(name)) is not None:
                return Binding(name, declaration, scope)
        return None

    def unshadowed(self, file: SourceFile, binding: Binding, spelled: list[Node]) -> list[Node]:
        """Of all that is spelled like it in its scope. Most names are declared once, and so need no search."""
        if sum([(each.parent or each).type not in _ONLY_USE_NAMES for each in spelled]) <= 1:
            return spelled
        return [each for each in spelled if not self._is_shadowed(file, binding, each)]

    def _is_shadowed(self, file: SourceFile, binding: Binding, identifier: Node) -> bool:
        inner = syntax.ancestors(binding.scope, identifier)[1:]
        return any(each.type in _SCOPES and binding.name in self.declared_by(file, each) for each in inner)

    def scopes_around(self, file: SourceFile, node: Node) -> list[Node]:
        """Outermost first."""
        return [each for each in syntax.ancestors(file.root, node) if each.type in _SCOPES]

    def declared_by(self, file: SourceFile, scope: Node) -> dict[str, Node]:
        found = self._declared.get(scope.id)
        if found is None:
            found = self._declared[scope.id] = dict(_declarations(file, scope))
        return found


def _declarations(file: SourceFile, scope: Node) -> Iterator[tuple[str, Node]]:
    kind = scope.type
    if kind in syntax.FUNCTIONS:
        if kind == "function_expression" and (name := syntax.property_name(scope)):
            yield name, scope
        if file.source.find(b"var", scope.start_byte, scope.end_byte) >= 0:
            yield from _hoisted(scope)
        for parameter in syntax.parameters(scope):
            yield from _bound(parameter.child_by_field_name("pattern") or parameter, parameter)
    elif kind == "for_in_statement":
        if scope.child_by_field_name("kind") is not None:
            yield from _bound(scope.child_by_field_name("left"), scope)
    elif kind == "catch_clause":
        yield from _bound(scope.child_by_field_name("parameter"), scope)
    else:
        cases = scope.named_children if kind == "switch_body" else [scope]
        for statement in [each for case in cases for each in case.named_children]:
            if statement.type == "lexical_declaration":
                yield from _variables(statement)
            elif statement.type in _NAMED:
                yield syntax.property_name(statement) or "", statement


def _hoisted(function: Node) -> Iterator[tuple[str, Node]]:
    pending = syntax.parts(function)
    while pending:
        node = pending.pop()
        if node.type == "variable_declaration":
            yield from _variables(node)
        elif node.type not in syntax.FUNCTIONS:
            pending += node.named_children


def _variables(statement: Node) -> Iterator[tuple[str, Node]]:
    for declarator in statement.named_children:
        yield from _bound(declarator.child_by_field_name("name"), declarator)


def _bound(pattern: Node | None, declaration: Node) -> list[tuple[str, Node]]:
    return [(name, declaration) for name in bound_names(pattern)] if pattern else []
