"""The places in a file that change a variable, a member or a container."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from migrator.typescript import syntax
from migrator.typescript.source import SourceFile

ADDING_METHODS = frozenset({"push", "unshift", "add", "set", "splice", "fill"})
REMOVING_METHODS = frozenset({"pop", "shift", "delete", "clear"})
MUTATING_METHODS = ADDING_METHODS | REMOVING_METHODS | {"sort", "reverse", "copyWithin"}
REFLECTIVE_WRITES = frozenset(
    {
        *(f"Object.{name}" for name in ("assign", "defineProperty", "defineProperties", "setPrototypeOf")),
        *(f"Reflect.{name}" for name in ("set", "defineProperty", "deleteProperty", "setPrototypeOf")),
    }
)
"""Each changes its first argument."""

_REFLECTING = frozenset(name.rpartition(".")[2] for name in REFLECTIVE_WRITES)
ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression", "update_expression")
_PATTERNS = {"object_pattern", "array_pattern", "rest_pattern", "pair_pattern"}
_WITH_A_DEFAULT = {"assignment_pattern", "object_assignment_pattern"}


class Mutation(NamedTuple):
    file: SourceFile
    node: Node
    """An assignment, `++`, `delete`, or a call."""
    target: Node
    """What is assigned to, or the container that the call changes."""

    @property
    def is_call(self) -> bool:
        return self.node.type == "call_expression"


class Mutations:
    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._assignments = [
            Mutation(file, node, target)
            for node in sorted(_assignments_in(file), key=_outermost_first)
            for target in _targets(node.child_by_field_name("left") or node.child_by_field_name("argument"))
        ]
        self.by_member: dict[str | None, list[Mutation]] = {}
        """Assignments by the member that they name. Under None: `a[key] = 1` and `Object.assign(a, b)`."""
        for each in self._assignments:
            if each.target.type in syntax.ACCESSES:
                self.by_member.setdefault(syntax.member_name(each.target), []).append(each)
        self._reflective = [
            Mutation(file, call, syntax.unwrapped(first))
            for call in (_calls_in(file, _REFLECTING) if b"Object" in file.source or b"Reflect" in file.source else ())
            for first in syntax.arguments(call)[:1]
            if syntax.dotted_name(syntax.callee(call)) in REFLECTIVE_WRITES
        ]
        if self._reflective:
            self.by_member.setdefault(None, []).extend(self._reflective)

    @cached_property
    def by_variable(self) -> dict[str, list[Mutation]]:
        """By the name that the target begins with, or `this`: `a = 1`, `a.b = 1` and `a.b.push(1)` are all `a`'s."""
        file, calls = self._file, self._reflective.copy()
        for call in _calls_in(file, MUTATING_METHODS):
            if syntax.dotted_name(callee := syntax.callee(call)) not in REFLECTIVE_WRITES:
                calls.append(Mutation(file, call, syntax.receiver(callee)))
        found: dict[str, list[Mutation]] = {}
        for each in [*self._assignments, *sorted(calls, key=lambda each: _outermost_first(each.node))]:
            if (root := syntax.root_of(each.target)).child_count == 0:
                found.setdefault(syntax.text(root), []).append(each)
        return found

    def within(self, node: Node, variable: str) -> list[Mutation]:
        found = self.by_variable.get(variable)
        return [each for each in found if syntax.contains(node, each.node)] if found else []


def _assignments_in(file: SourceFile) -> set[Node]:
    """Asking the tree what stands at each operator is several times faster than a query, which visits every node."""
    source, root = file.source, file.root
    offsets = [at for at in file.offsets_of(b"=") if not source.startswith((b"==", b"=>"), at)]
    offsets += [at for mark in (b"++", b"--", b"delete") for at in file.offsets_of(mark)]
    nodes = filter(None, [root.named_descendant_for_byte_range(at, at + 1) for at in offsets])
    return {
        node
        for node in nodes
        if node.type in ASSIGNMENTS or (node.type == "unary_expression" and syntax.operator(node) == "delete")
    }


def _calls_in(file: SourceFile, methods: frozenset[str]) -> list[Node]:
    source, root, found = file.source, file.root, []
    for method in methods:
        for start in file.offsets_of(method.encode()):
            end = start + len(method)
            is_word = not (source[start - 1 : start].isalnum() or source[end : end + 1].isalnum())
            name = root.named_descendant_for_byte_range(start, end) if is_word else None
            if name is not None and name.type == "property_identifier" and name.byte_range == (start, end):
                access = syntax.access_named_by(name)
                call = access.parent if access is not None else None
                if call is not None and call.type == "call_expression":
                    found.append(call)
    return sorted(found, key=_outermost_first)


def _outermost_first(node: Node) -> tuple[int, int]:
    return node.start_byte, -node.end_byte


def target_of(mutation: Node) -> Node:
    """What an assignment, `++` or `delete` is written to change. Any other node stands for itself."""
    return mutation.child_by_field_name("left") or mutation.child_by_field_name("argument") or mutation


def mutation_of(target: Node) -> Node | None:
    """The assignment, `++` or `delete` that changes a variable or a member, if it stands in one."""
    node, parent = syntax.wrapped(target)
    while parent.type in _PATTERNS or (parent.type in _WITH_A_DEFAULT and parent.child_by_field_name("left") == node):
        node, parent = parent, parent.parent or parent
    is_loop = parent.type == "for_in_statement" and parent.child_by_field_name("kind") is None
    if is_loop or parent.type in ("assignment_expression", "augmented_assignment_expression"):
        return parent if parent.child_by_field_name("left") == node else None
    return parent if parent.type == "update_expression" or syntax.operator(parent) == "delete" else None


def _targets(pattern: Node | None) -> Iterator[Node]:
    if pattern is None:
        return
    pattern = syntax.unwrapped(pattern)
    if pattern.type in _WITH_A_DEFAULT:
        yield from _targets(pattern.child_by_field_name("left"))
    elif pattern.type in _PATTERNS:
        for part in syntax.parts(pattern)[pattern.type == "pair_pattern" :]:
            yield from _targets(part)
    else:
        yield pattern
