"""What the interpreter has to be told about the framework and the domain. It knows only the language."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from tree_sitter import Node

if TYPE_CHECKING:
    from migrator.analysis.graph import Component, Scope
    from migrator.analysis.values import Obj, Value
    from migrator.typescript.index import Occurrence
    from migrator.typescript.project import Project
    from migrator.typescript.source import SourceFile


class Conventions(Protocol):
    notable_keys: frozenset[str]
    """An object literal with one of them is given to `made`."""
    notable_methods: frozenset[str]
    """A call of one of them is given to `called`."""
    storages: frozenset[str]
    """The packages that carry values along with a request."""
    shutdown_hooks: frozenset[str]
    """The methods that run when the program ends."""
    wrapper_types: frozenset[str]
    """The generic types of packages that stand for their first argument."""

    def is_provider(self, class_: Node) -> bool:
        """Whether a container makes one instance of it for the whole program."""

    def is_a_context(self, file: SourceFile, holder: Node) -> bool:
        """Whether what is stored in it may reach a handler, as what middleware puts on a request does."""

    def filled_by(self, project: Project, file: SourceFile, call: Node) -> list[Occurrence]:
        """The parameters that are given what the call's callback returns, as by a decorator that it makes."""

    def is_a_builder(self, value: Value) -> bool: ...
    def is_injected(self, field: Node) -> bool: ...
    def is_optional(self, parameter: Node) -> bool: ...
    def made(self, literal: Obj, scope: Scope, node: Node) -> None: ...
    def called(self, receiver: Value, name: str, arguments: list[Value], scope: Scope, node: Node) -> None: ...

    def shown_by(self, path: str, project: Project) -> list[Component]:
        """The buttons and modals in an imported file of data."""

    def result(self, value: Value, name: str, arguments: list[Value], scope: Scope, node: Node) -> Value:
        """Of a call of the project's own code that was told who the caller is."""

    def member(self, value: Value, name: str) -> Value:
        """Of something that depends on who the caller is."""
