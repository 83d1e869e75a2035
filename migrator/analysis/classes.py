"""The project's classes: their members, their bases, and which of them stand behind an interface."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

from tree_sitter import Node

from migrator.analysis.values import LIVE, STORED, Class, Instance, Value, options
from migrator.typescript import slicing, syntax
from migrator.typescript.index import Occurrence
from migrator.typescript.mutations import ASSIGNMENTS
from migrator.typescript.queries import of_type
from migrator.typescript.source import SourceFile
from migrator.typescript.symbols import Declaration

if TYPE_CHECKING:
    from migrator.analysis.graph import Scope
    from migrator.analysis.interpreter import Interpreter


class ClassInfo:
    def __init__(self, interpreter: Interpreter, file: SourceFile, node: Node, name: str) -> None:
        self.interpreter = interpreter
        self.file = file
        self.node = node
        self.name = name
        self.value = Class(self)
        self.singleton = Instance(self, is_lasting=True)
        self.record = Instance(self, is_record=True, taint=LIVE | STORED)
        self.resident = Instance(self, is_record=True, taint=LIVE | STORED, is_lasting=True)
        self.member_uses: dict[str, list[Occurrence]] = {}
        self.member_assignments: dict[str, list[Occurrence]] = {}
        self.keyed_assignments: list[tuple[Occurrence, str | None]] | None = None
        self.made: dict[object, Instance] = {}
        self.method_scopes: dict[Value, Scope] = {}  # by `this`
        self.captured: dict[str, Value] = {}  # of a class inside a function: the variables around it

    @cached_property
    def members(self) -> dict[str, list[Node]]:
        found = defaultdict(list)
        for member in syntax.parts(self.node.child_by_field_name("body")):
            if member.type in ("method_definition", "public_field_definition", "abstract_method_signature"):
                found[syntax.property_name(member) or ""].append(member)
        return dict(found)

    @property
    def methods(self) -> list[tuple[str, Node]]:
        return [
            (name, node) for name, nodes in self.members.items() for node in nodes if node.type == "method_definition"
        ]

    @cached_property
    def starting_calls(self) -> list[Node]:
        """The first values of an instance's fields, where they call or change something."""
        fields = [node for nodes in self.members.values() for node in nodes if not syntax.has_token(node, "static")]
        values = [node.child_by_field_name("value") for node in fields]
        return [
            value
            for value in values
            if value is not None
            and value.type not in syntax.CLOSURES
            and (any(slicing.calls_in(value)) or any(of_type(value, *ASSIGNMENTS)))
        ]

    @property
    def constructor(self) -> Node | None:
        return next(iter(self.members.get("constructor", ())), None)

    @cached_property
    def parameter_properties(self) -> dict[str, Node]:
        parameters = syntax.parts(self.constructor.child_by_field_name("parameters")) if self.constructor else []
        return {
            syntax.text(parameter.child_by_field_name("pattern") or parameter): parameter
            for parameter in parameters
            if syntax.is_parameter_property(parameter)
        }

    def _clause(self, kind: str) -> Node | None:
        heritage = next((child for child in self.node.named_children if child.type == "class_heritage"), None)
        return next((clause for clause in syntax.parts(heritage) if clause.type == kind), None)

    @cached_property
    def extends(self) -> Node | None:
        return self._clause("extends_clause")

    @cached_property
    def base(self) -> Value | None:
        self.__dict__["base"] = None  # a class may, by mistake, extend itself
        written = self.extends.child_by_field_name("value") if self.extends else None
        return self.interpreter.evaluate(self.file, written) if written else None

    @cached_property
    def lineage(self) -> list[ClassInfo]:
        """The class, then its bases in the project."""
        found = [self]
        for info in found:
            bases = options(info.base) if info.base else ()
            found += [base.info for base in bases if isinstance(base, Class) and base.info not in found]
        return found

    @cached_property
    def mixins(self) -> list[ClassInfo]:
        """The classes that an interface of the same name extends, as TypeScript has one declare a mixin."""
        project = self.interpreter.project
        own = project.scope(self.file).types.get(self.name)
        written = [
            each for node in (own.merged if own and own.node == self.node else ()) for each in extended_types(node)
        ]
        symbols = [project.lookup_type(self.file, syntax.tokens(each)[0]) for each in written]
        classes = [each for each in symbols if isinstance(each, Declaration) and each.kind == "class"]
        return [info for each in classes for info in self.interpreter.classes.of(each.file, each.node).lineage]

    @cached_property
    def with_mixins(self) -> list[ClassInfo]:
        return [*self.lineage, *[mixin for each in self.lineage for mixin in each.mixins]]

    def has(self, name: str) -> bool:
        """A member of its own, or one that it inherits or mixes in."""
        return name in self.members or any(
            name in each.members or name in each.parameter_properties for each in self.with_mixins
        )

    @cached_property
    def optional_properties(self) -> tuple[str, ...]:
        """What its container may leave out."""
        written = {name: each for info in self.lineage[::-1] for name, each in info.parameter_properties.items()}
        return tuple(name for name, each in written.items() if self.interpreter.conventions.is_optional(each))

    def is_related_to(self, other: ClassInfo) -> bool:
        return other in self.lineage or self in other.lineage or other in self.mixins

    @cached_property
    def related_names(self) -> list[str]:
        """The names by which code may know an instance."""
        family = [*self.lineage, *self.interpreter.classes.behind(self.node)]
        return [name for info in family for name in (info.name, *[syntax.tokens(each)[0] for each in info.implements])]

    def is_private(self, name: str) -> bool:
        written = [*self.members.get(name, ()), *filter(None, [self.parameter_properties.get(name)])]
        modifiers = [
            child.text for each in written for child in each.children if child.type == "accessibility_modifier"
        ]
        return name.startswith("#") or b"private" in modifiers

    @cached_property
    def is_injectable(self) -> bool:
        return self.interpreter.conventions.is_provider(self.node)

    @property
    def is_abstract(self) -> bool:
        return self.node.type == "abstract_class_declaration"

    @property
    def implements(self) -> list[Node]:
        return syntax.parts(self._clause("implements_clause"))


class Classes:
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self._by_node: dict[int, ClassInfo] = {}
        self._in_file: dict[SourceFile, list[ClassInfo]] = {}
        self._by_method: dict[str, list[ClassInfo]] = {}

    def of(self, file: SourceFile, node: Node, name: str | None = None) -> ClassInfo:
        if node.id not in self._by_node:
            self._by_node[node.id] = ClassInfo(
                self._interpreter, file, node, syntax.property_name(node) or name or "class"
            )
        return self._by_node[node.id]

    def in_file(self, file: SourceFile) -> list[ClassInfo]:
        if file not in self._in_file:
            declarations = self._interpreter.project.declarations(file).values()
            self._in_file[file] = [self.of(file, each.node, each.name) for each in declarations if each.kind == "class"]
        return self._in_file[file]

    def naming(self, *words: str) -> list[ClassInfo]:
        """The classes of the files that hold any of the whole words."""
        return [info for file in self._interpreter.project.index.files_naming(*words) for info in self.in_file(file)]

    def behind(self, contract: Node) -> list[ClassInfo]:
        """The concrete classes that implement or extend an interface or a class."""
        found: dict[int, ClassInfo | None] = {}
        pending = [contract.id]
        while pending:
            for heir, info in self._heirs.get(pending.pop(), ()):
                if heir not in found:
                    found[heir] = info
                    pending.append(heir)
        return [info for info in found.values() if info is not None and not info.is_abstract]

    @cached_property
    def _heirs(self) -> dict[int, list[tuple[int, ClassInfo | None]]]:
        project, heirs = self._interpreter.project, defaultdict(list)
        for file in project.index.files_naming("implements", "extends"):
            for declaration in project.declarations(file).values():
                info = self.of(file, declaration.node, declaration.name) if declaration.kind == "class" else None
                if info is not None:
                    parents = [*info.implements, *syntax.parts(info.extends)[:1]]
                else:
                    parents = extended_types(declaration.node) if declaration.kind == "interface" else []
                for parent in parents:
                    symbol = project.lookup_type(file, syntax.text(parent.child_by_field_name("name") or parent))
                    if isinstance(symbol, Declaration):
                        heirs[symbol.node.id].append((declaration.node.id, info))
        return heirs

    @cached_property
    def extended_in_place(self) -> set[str | None]:
        """The `A` of each `Object.assign(A.prototype, ...)`."""
        targets = [each.target for each in self._interpreter.project.index.assignments.get(None, ())]
        return {
            syntax.dotted_name(syntax.receiver(each)) for each in targets if syntax.member_name(each) == "prototype"
        }

    def defining(self, name: str) -> list[ClassInfo]:
        """The classes that have such a member."""
        if name not in self._by_method:
            files = [file for file in self._interpreter.project.index.files_naming(name) if file in self._with_classes]
            self._by_method[name] = [info for file in files for info in self.in_file(file) if name in info.members]
        return self._by_method[name]

    @cached_property
    def _with_classes(self) -> set[SourceFile]:
        return set(self._interpreter.project.index.files_naming("class"))


def extended_types(interface: Node) -> list[Node]:
    clauses = [child for child in interface.named_children if child.type == "extends_type_clause"]
    return [parent for clause in clauses for parent in syntax.parts(clause)]
