"""Tells whether code may read a field without naming it, as `JSON.stringify(game)` and `{ ...settings }` do.

An instance is followed from wherever its class is named. Any use that is not understood may read all its fields.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tree_sitter import Node

from migrator.analysis import builtins, demand
from migrator.typescript import slicing, syntax
from migrator.typescript.index import Occurrence
from migrator.typescript.mutations import mutation_of
from migrator.typescript.source import SourceFile
from migrator.typescript.symbols import External

if TYPE_CHECKING:
    from migrator.analysis.classes import ClassInfo

_MOST_STEPS = 2_000
_DECLARES_A_HOLDER = ("required_parameter", "optional_parameter", "public_field_definition", "variable_declarator")
_GIVES_NO_INSTANCE = {
    *syntax.CLASSES,
    *syntax.FUNCTIONS,
    *("interface_declaration", "implements_clause", "extends_type_clause", "as_expression", "satisfies_expression"),
}
_IGNORES_ITS_MEMBERS = {
    *("expression_statement", "if_statement", "while_statement", "unary_expression", "binary_expression"),
    *("ternary_expression", "export_statement", "type_query"),
}


def may_be_read_unnamed(owner: ClassInfo, field: str) -> bool:
    """Or by its name, where `demand.uses_of_member` cannot tell whose field that is."""
    fields = [(owner, field)]
    for info, name in fields:
        if not name.startswith("#"):
            if (search := _Search(info, name)).finds_a_reader():
                return True
            # What holds the object shows it along with itself. Nobody shows the providers that they were injected with.
            fields += [each for each in search.holders if each not in fields and not info.is_injectable]
    return False


class _Search:
    def __init__(self, owner: ClassInfo, field: str) -> None:
        self._owner, self._field = owner, field
        self._interpreter = owner.interpreter
        self._index = owner.interpreter.project.index
        self._known_uses = {use.node.id for use in demand.uses_of_member(owner, field)}
        self._is_static = any(syntax.has_token(each, "static") for each in owner.members.get(field, ()))
        # Providers are handed about freely, and whoever gets one cannot name its private fields.
        self._may_be_handed_on = owner.is_injectable and owner.is_private(field)
        self._pending: list[Occurrence] = []
        self.holders: dict[tuple[ClassInfo, str], None] = {}  # the fields in which an instance is kept

    def finds_a_reader(self) -> bool:
        heirs = [self._owner, *self._interpreter.classes.behind(self._owner.node)]
        for info in dict.fromkeys(each for heir in heirs for each in heir.lineage):
            self._pending += [Occurrence(info.file, each) for each in self._this_in(info)]
        for name in dict.fromkeys(self._owner.related_names):
            if not all(self._starts_at(file, node) for file, node in self._index.occurrences(name)):
                return True
        seen: set[int] = set()
        while self._pending:
            file, node = self._pending.pop()
            if node.id not in seen:
                seen.add(node.id)
                if len(seen) > _MOST_STEPS or not self._is_followed(file, node):
                    return True
        return False

    def _this_in(self, info: ClassInfo) -> Iterator[Node]:
        """Each `this` that has the field, and each `new this()`."""
        for each in self._index.spelled(info.file, "this", info.node):
            if syntax.has_token(syntax.member_around(info.node, each), "static") == self._is_static:
                yield each
            elif not self._is_static and (made := syntax.call_of(each)) is not None:
                yield made

    def _starts_at(self, file: SourceFile, name: Node) -> bool:
        """Notes the instances that a mention of the class stands for. False if they cannot be followed."""
        if name.type == "type_identifier":
            return self._is_static or self._starts_at_a_type(file, name)
        if not name.type.endswith("identifier") or syntax.is_declared_by(name):
            return True
        mention = syntax.access_named_by(name) or name
        holder = syntax.wrapped(mention)[1]
        call = holder.parent if holder.type == "arguments" else syntax.call_of(mention)
        if self._is_static:
            is_used = holder.type in (*syntax.ACCESSES, "spread_element", "variable_declarator", "for_in_statement")
            if is_used or (call is not None and self._is_a_package_function(file, call)):
                self._pending.append(Occurrence(file, mention))
        elif call is not None and call.parent is not None and call.parent.type == "decorator":
            decorated = call.parent.parent
            return decorated is None or decorated.type not in _DECLARES_A_HOLDER or self._is_declared(file, decorated)
        elif call is not None:  # `new Game()`, `moduleRef.get(Game)` or `plainToInstance(Game, row)`
            self._pending.append(Occurrence(file, call))
        elif holder.type in ("array", "pair", "object", "variable_declarator") and not self._owner.is_injectable:
            return any(each.type == "decorator" for each in syntax.ancestors(file.root, holder))
        return True

    def _starts_at_a_type(self, file: SourceFile, name: Node) -> bool:
        is_in_a_container = False
        for each in reversed(syntax.ancestors(file.root, name)):
            if each.type in _GIVES_NO_INSTANCE:
                return True
            if each.type in _DECLARES_A_HOLDER and not is_in_a_container:
                return self._is_declared(file, each)
            if each.type in (*_DECLARES_A_HOLDER, "call_expression", "new_expression", "object_type", "interface_body"):
                break
            is_in_a_container |= each.type in ("array_type", "tuple_type", "type_arguments")
        return self._may_be_handed_on

    def _is_followed(self, file: SourceFile, node: Node) -> bool:
        """Notes where the instance goes from here. False if this use may read the field."""
        if node.type in ("shorthand_property_identifier_pattern", "pair_pattern"):
            return self._is_kept_in(file, node.child_by_field_name("value") or node)
        if syntax.is_declared_by(node) or mutation_of(node) is not None:
            return True
        node, parent = syntax.wrapped(node)
        match parent.type:
            case "member_expression" | "subscript_expression":
                name = syntax.member_name(parent)
                if name is None:
                    return syntax.call_of(parent) is not None or mutation_of(parent) is not None
                return name != self._field or parent.id in self._known_uses
            case "variable_declarator" | "public_field_definition" | "required_parameter":
                return self._is_declared(file, parent)
            case "assignment_expression" | "augmented_assignment_expression":
                self._pending.append(Occurrence(file, parent))
                return self._is_kept_in(file, parent.child_by_field_name("left") or parent)
            case "return_statement" | "arrow_function":
                return self._is_returned(file, node)
            case "arguments" if parent.parent is not None:
                if syntax.member_name(syntax.callee(parent.parent)) in ("bind", "call", "apply"):
                    return syntax.parts(parent)[0] == node or self._may_be_handed_on
                return self._may_be_handed_on and not self._is_a_package_function(file, parent.parent)
            case "spread_element" | "for_in_statement":
                return False
        is_picked = parent.type == "ternary_expression" and parent.child_by_field_name("condition") != node
        if is_picked or syntax.operator(parent) in ("??", "||", "&&"):
            self._pending.append(Occurrence(file, parent))
        return parent.type in _IGNORES_ITS_MEMBERS or self._may_be_handed_on

    def _is_a_package_function(self, file: SourceFile, call: Node) -> bool:
        """Or one of the language's. Neither heeds `private`."""
        root = syntax.text(syntax.root_of(syntax.callee(call)))
        is_imported = isinstance(self._interpreter.project.lookup(file, root), External)
        return call.type == "call_expression" and (is_imported or root in builtins.GLOBALS)

    def _is_returned(self, file: SourceFile, node: Node) -> bool:
        function = slicing.function_around(file, node)
        if function is None or syntax.wrapped(function)[1].type == "arguments":
            return self._may_be_handed_on
        callers = demand.callers(self._interpreter, file, function)
        self._pending += callers.calls
        return callers.is_complete or self._may_be_handed_on

    def _is_declared(self, file: SourceFile, declaration: Node) -> bool:
        name = declaration.child_by_field_name("pattern") or declaration.child_by_field_name("name") or declaration
        is_a_field = declaration.type == "public_field_definition"
        if is_a_field or syntax.is_parameter_property(declaration):
            self._follow_field(file, declaration, syntax.text(name))
        return is_a_field or self._is_kept_in(file, name)

    def _is_kept_in(self, file: SourceFile, target: Node) -> bool:
        target = syntax.unwrapped(target)
        if target.type in ("identifier", "shorthand_property_identifier_pattern"):
            self._pending += demand.uses_of_name(self._interpreter, file, target)
            return True
        if target.type == "object_pattern":
            return all(
                part.id in self._known_uses
                or syntax.property_name(part.child_by_field_name("left") or part) not in (None, self._field)
                for part in syntax.parts(target)
            )
        name, around = syntax.member_name(target), demand.class_around(self._interpreter, file, target)
        if name is None or around is None or syntax.dotted_name(syntax.receiver(target)) not in ("this", around.name):
            return self._may_be_handed_on
        self._follow_field(file, target, name)
        return True

    def _follow_field(self, file: SourceFile, at: Node, name: str) -> None:
        if (around := demand.class_around(self._interpreter, file, at)) is not None:
            self._pending += demand.uses_of_member(around, name)
            self.holders[around, name] = None
