"""The way in: schemas for types, declarations, parameters and results."""

import difflib
import unicodedata
from collections.abc import Callable, Hashable, Mapping
from itertools import chain

from tree_sitter import Node

from migrator.problems import Diagnostic, InputError
from migrator.typescript.project import Project
from migrator.typescript.schema.context import Context
from migrator.typescript.schema.descriptions import default, parameter_notes
from migrator.typescript.schema.evaluator import MAX_STEPS, Evaluator
from migrator.typescript.schema.model import (
    ANY,
    NULL,
    Deferred,
    JsonSchema,
    Mode,
    Shape,
    Type,
    also,
    noted,
    options,
)
from migrator.typescript.schema.operators import awaited
from migrator.typescript.schema.render import Renderer
from migrator.typescript.schema.values import NOT_CONSTANT, Values, constant
from migrator.typescript.source import SourceFile
from migrator.typescript.symbols import PRISMA_CLIENT, Declaration, External, Missing
from migrator.typescript.syntax import line, text

Bindings = Mapping[str, tuple[SourceFile, Node]]
"""For each type parameter, the type that was given for it and the file where that is written."""


class SchemaReader:
    """Schemas are cached, so a caller that wants to change one copies it first.

    With `references`, a recursive type is exact, by `$ref`. Without, it is unrolled, since hosts drop `$ref`.
    """

    def __init__(self, project: Project, *, references: bool = False) -> None:
        self._project = project
        self._references = references
        self._evaluators: dict[Mode, Evaluator] = {mode: Evaluator(project, mode) for mode in ("input", "output")}
        self._schemas: dict[Hashable, JsonSchema] = {}
        self._diagnostics: dict[int, list[Diagnostic]] = {}  # by the id of a schema that is kept above

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return list(dict.fromkeys(chain(*self._diagnostics.values())))

    def diagnostics_of(self, schema: JsonSchema) -> list[Diagnostic]:
        """What could not be worked out for a schema that this reader gave."""
        return self._diagnostics.get(id(schema), [])

    def of_type(
        self, file: SourceFile, type_node: Node, *, bindings: Bindings | None = None, mode: Mode = "input"
    ) -> JsonSchema:
        """The node is a type, or the annotation that holds one."""
        return self._read("type", file, type_node, bindings, mode, lambda at: at.type(type_node))

    def of_declaration(self, declaration: Declaration, mode: Mode = "input") -> JsonSchema:
        """For a variable, the zod schema that it holds, or else its type."""
        file, node = declaration.file, declaration.node
        return self._read(declaration, file, node, None, mode, lambda at: at.evaluator.instance(declaration, []))

    def of_name(self, file: SourceFile, name: str, mode: Mode = "input") -> JsonSchema:
        """For a name that a user typed: one that the file declares, imports or passes on."""
        first, *rest = unicodedata.normalize("NFC", name).split(".")
        start = self._project.lookup_type(file, first) or self._project.export(file, first, as_type=True)
        symbol, rest = Context(self._evaluators[mode], file).follow(start, rest, as_type=True)
        if isinstance(symbol, Declaration) and not rest and symbol.kind not in ("function", "namespace"):
            return self.of_declaration(symbol, mode)
        if isinstance(symbol, External):
            prisma = self._evaluators[mode].prisma
            if symbol.package == PRISMA_CLIENT and (model := prisma.type([symbol.name, *rest], [], file.path)):
                return self._read(name, file, file.root, None, mode, lambda _: model)
            raise InputError(f"{file.path}: {name} comes from the package {symbol.package}, which is not read")
        for problem in self._project.diagnostics:
            if problem.code == "syntax-error":
                raise InputError(f"{problem.file}:{problem.line}: syntax error, and {name} was not found")
        if isinstance(symbol, Missing):
            raise InputError(f"{file.path}: {name} was not found in {symbol.specifier}, or that could not be read")
        declared = list(self._project.scope(file).types)
        listed = ", ".join(difflib.get_close_matches(name, declared) or declared[:10])
        raise InputError(f"{file.path}: no type named {name}" + (f"; it declares {listed}" if listed else ""))

    def of_return(self, file: SourceFile, function_node: Node, *, bindings: Bindings | None = None) -> JsonSchema:
        """What the awaited call gives. `void` and `undefined` are null."""
        annotation = function_node.child_by_field_name("return_type")
        if annotation is None:
            return {}

        def read(context: Context) -> Type:
            result = awaited(context.type(annotation))
            is_record = any(isinstance(option, Shape) for option in options(result))
            return also(result, NULL) if is_record and self._has_loose_nulls(file) else result

        return self._read("return", file, annotation, bindings, "output", read)

    def of_parameter(self, file: SourceFile, parameter_node: Node, *, bindings: Bindings | None = None) -> JsonSchema:
        annotation, value = parameter_node.child_by_field_name("type"), parameter_node.child_by_field_name("value")
        name = text(parameter_node.child_by_field_name("pattern") or parameter_node)

        def read(context: Context) -> Type:
            notes = parameter_notes(parameter_node, name)
            type_ = context.type(annotation) if annotation else ANY
            if value is not None:
                type_ = type_ if annotation else Values(context).variable(value, is_constant=False)
                initial = constant(Values(context, exact=True).type(value))
                notes |= {} if initial is NOT_CONSTANT else default(name, initial)
            return noted(type_, notes)

        return self._read("parameter", file, parameter_node, bindings, "input", read)

    def _read(
        self,
        what: Hashable,
        file: SourceFile,
        node: Node,
        bindings: Bindings | None,
        mode: Mode,
        read: Callable[[Context], Type],
    ) -> JsonSchema:
        given = bindings or {}
        key = (what, file, node.id, mode, *((name, home, bound.id) for name, (home, bound) in given.items()))
        if key in self._schemas:
            return self._schemas[key]
        evaluator = self._evaluators[mode]
        evaluator.steps_left = MAX_STEPS * (10 if self._references else 1)

        def whole() -> Type:
            types = {name: evaluator.context_at(home, bound).type(bound) for name, (home, bound) in given.items()}
            return read(evaluator.context_at(file, node).bind(types))

        loose_nulls = mode == "output" and self._has_loose_nulls(file)
        found: list[Diagnostic] = []
        renderer = Renderer(mode, found.append, loose_nulls=loose_nulls, references=self._references)
        self._schemas[key] = renderer.render(Deferred(whole))
        # A result is cut to a budget anyway, so only an input loses anything here.
        if renderer.gave_up or (renderer.was_cut and (mode == "input" or self._references)):
            message = "This type is circular or too large to work out in full, so parts of its schema accept anything."
            found.append(Diagnostic("type-too-complex", message, file.path, line(node)))
        self._diagnostics[id(self._schemas[key])] = found
        return self._schemas[key]

    def _has_loose_nulls(self, file: SourceFile) -> bool:
        """Without `strictNullChecks`, code may return null or undefined for any type."""
        config = self._project.configs.tsconfig(file.path.rpartition("/")[0])
        return (config.strict if config.strict_null_checks is None else config.strict_null_checks) is False
