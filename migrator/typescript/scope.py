"""The names that the top level of a file, or the body of a namespace, declares, imports and exports."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from migrator.typescript.source import SourceFile
from migrator.typescript.symbols import Declaration, DeclarationKind
from migrator.typescript.syntax import has_token, parts, property_name, string_value, text

WHOLE_MODULE = "*"

_KINDS: dict[str, DeclarationKind] = {
    "class_declaration": "class",
    "abstract_class_declaration": "class",
    "function_declaration": "function",
    "generator_function_declaration": "function",
    "enum_declaration": "enum",
    "interface_declaration": "interface",
    "type_alias_declaration": "alias",
    "internal_module": "namespace",
    "module": "namespace",
}
_ANONYMOUS: dict[str, DeclarationKind] = {"class": "class", "function_expression": "function"}


class Import(NamedTuple):
    specifier: str
    name: str


class Scope:
    def __init__(self, file: SourceFile, *bodies: Node) -> None:
        self._file = file
        self.values: dict[str, Declaration] = {}
        self.types: dict[str, Declaration] = {}
        self.namespaces: dict[str, Declaration] = {}
        self.imports: dict[str, Import] = {}
        self.exports: dict[str, str | Import] = {}
        """By exported name: a name in this scope, or what is passed on from another module."""
        self.stars: list[str] = []
        self.assigns_exports = False
        """Whether it has `export = x`, which makes `x` the module as a whole, and also its default."""
        for body in bodies:
            for statement in body.named_children:
                self._statement(statement)
        sources = [each.specifier for each in (*self.imports.values(), *self.exports.values()) if type(each) is Import]
        self.specifiers = list(dict.fromkeys(sources + self.stars))

    def _statement(self, node: Node) -> list[str]:
        """Records a statement, and returns the names that it declares."""
        kind = node.type
        if kind == "import_statement":
            self._import(node)
        elif kind == "export_statement":
            self._export(node)
        elif kind in _KINDS:
            name = node.child_by_field_name("name")
            return [self._declare(text(name), _KINDS[kind], node)] if name and name.type != "string" else []
        elif kind in ("lexical_declaration", "variable_declaration"):
            return [name for part in parts(node) for name in self._variable(part)]
        elif kind in ("ambient_declaration", "expression_statement", "ERROR"):
            return [name for part in parts(node) for name in self._statement(part)]
        return []

    def _declare(self, name: str, kind: DeclarationKind, node: Node) -> str:
        declaration = Declaration(self._file, name, kind, node)
        table = self.namespaces if kind == "namespace" else self.types
        earlier = table.get(name)
        if earlier and (earlier.kind == kind or (earlier.kind, kind) == ("class", "interface")):
            earlier.merged.append(node)
            return name
        if earlier and (earlier.kind, kind) == ("interface", "class"):
            declaration.merged.extend([earlier.node, *earlier.merged])
        if kind not in ("function", "variable", "expression"):
            table[name] = declaration
        if kind not in ("interface", "alias", "namespace"):
            self.values[name] = declaration
        return name

    def _variable(self, declarator: Node) -> list[str]:
        pattern = declarator.child_by_field_name("name")
        if pattern is None:
            return []
        specifier = _required(declarator.child_by_field_name("value"))
        if specifier is not None and pattern.type == "identifier":
            self.imports[text(pattern)] = Import(specifier, WHOLE_MODULE)
            return [text(pattern)]
        names = bound_names(pattern)
        if specifier is not None and pattern.type == "object_pattern" and len(names) == len(parts(pattern)):
            keys = [property_name(part) for part in parts(pattern)]
            if all(keys):
                self.imports |= {name: Import(specifier, key) for name, key in zip(names, keys, strict=True) if key}
                return names
        return [self._declare(name, "variable", declarator) for name in names]

    def _import(self, node: Node) -> None:
        clause = (parts(node) or [node])[0]
        source = node.child_by_field_name("source") or clause.child_by_field_name("source")
        if source is None:
            return
        specifier = string_value(source)
        for part in clause.named_children:
            kind = part.type
            if kind == "named_imports":
                for name, alias in _specifiers(part):
                    self.imports[alias] = Import(specifier, name)
            elif kind == "identifier":
                whole = clause.type == "import_require_clause"
                self.imports[text(part)] = Import(specifier, WHOLE_MODULE if whole else "default")
            elif kind == "namespace_import":
                self.imports[text(parts(part)[-1])] = Import(specifier, WHOLE_MODULE)

    def _export(self, node: Node) -> None:
        if declaration := node.child_by_field_name("declaration"):
            is_default = has_token(node, "default")
            for name in self._statement(declaration):
                self.exports["default" if is_default else name] = name
            return
        source = node.child_by_field_name("source")
        specifier = string_value(source) if source else None
        clause = next((part for part in parts(node) if part.type != "decorator"), None)
        if clause is None:
            return
        if clause.type == "export_clause":
            for name, alias in _specifiers(clause):
                self.exports[alias] = name if specifier is None else Import(specifier, name)
        elif specifier is not None and clause.type == "namespace_export":
            self.exports[property_name(parts(clause)[-1]) or "default"] = Import(specifier, WHOLE_MODULE)
        elif specifier is not None:
            self.stars.append(specifier)
        else:
            self.assigns_exports |= has_token(node, "=")
            kind = _ANONYMOUS.get(clause.type, "expression")
            is_named = clause.type == "identifier"
            self.exports["default"] = text(clause) if is_named else self._declare("default", kind, clause)


def _specifiers(clause: Node) -> Iterator[tuple[str, str]]:
    for specifier in clause.named_children:
        if (node := specifier.child_by_field_name("name")) is not None:
            name = property_name(node) or text(node)
            alias = specifier.child_by_field_name("alias")
            yield name, (property_name(alias) or text(alias)) if alias else name


def _required(value: Node | None) -> str | None:
    """The specifier, if the value is `require("specifier")`."""
    if value is None or value.type != "call_expression":
        return None
    function = value.child_by_field_name("function")
    if function is None or function.type != "identifier" or function.text != b"require":
        return None
    arguments = parts(value.child_by_field_name("arguments"))
    return string_value(arguments[0]) if arguments and arguments[0].type == "string" else None


def bound_names(pattern: Node) -> list[str]:
    """The names that a plain or destructuring pattern binds."""
    found, pending = [], [pattern]
    while pending:
        node = pending.pop()
        if node.type in ("identifier", "shorthand_property_identifier_pattern"):
            found.append(text(node))
        elif target := node.child_by_field_name("left") or node.child_by_field_name("value"):
            pending.append(target)
        else:
            pending.extend(reversed(parts(node)))
    return found
