"""What the operands of a change to lasting state are, in the context in which it is reached."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tree_sitter import Node

from migrator.analysis import expressions, names
from migrator.analysis.graph import Scope
from migrator.analysis.values import DATA, Instance, Value, options, taint_of
from migrator.typescript import slicing, syntax
from migrator.typescript.mutations import target_of
from migrator.typescript.source import SourceFile

if TYPE_CHECKING:
    from migrator.analysis.aliases import Change
    from migrator.analysis.heap import Place


def is_on_a_passing_instance(place: Place, change: Change, scope: Scope) -> bool:
    """An instance that the command made changes its own field, and neither a static one nor another instance's."""
    owner, this = place.owner, scope.frame.this
    if owner is None or not isinstance(this, Instance) or this.is_lasting or owner not in this.info.lineage:
        return False
    if any(syntax.has_token(each, "static") for each in owner.members.get(place.name.rpartition(".")[2], ())):
        return False
    uses = {use.node.id for use in place.uses}
    for access in _accesses_leading_to(change, scope):
        holder = syntax.receiver(access)
        if holder.type in ("this", "super"):
            continue
        found = [each for each in options(_value_of(holder, scope)) if isinstance(each, Instance)]
        is_lasting = any(each.is_lasting and each.info.is_related_to(owner) for each in found)
        if is_lasting or (access.id in uses and not found and holder.type != "new_expression"):
            return False
    return True


def _accesses_leading_to(change: Change, scope: Scope) -> Iterator[Node]:
    """Those between the object that is changed and the name that it is reached from, through local variables."""
    site, index = change.site.node, scope.interpreter.project.index
    if site.type not in ("call_expression", "new_expression"):
        pending = [target_of(site)]
    elif change.site != change.at:
        pending = syntax.arguments(site)
    else:
        pending = [syntax.callee(site)] if change.kind == "call" else syntax.arguments(site)[:1]
    for node in pending:
        node = syntax.unwrapped(node)
        if node.type in syntax.ACCESSES:
            yield node
            further = [syntax.receiver(node)]
        elif node.type == "identifier":
            further = slicing.definitions(index, scope.file, node)
        elif node.type in ("binary_expression", "ternary_expression"):
            further = syntax.parts(node)[-2:]
        else:
            further = [syntax.callee(node)] if node.type == "call_expression" else []
        pending += [each for each in further if each not in pending]


def taint_in(nodes: list[Node], scope: Scope) -> int:
    return taint_of(_value_of(each, scope) for each in free_variables(nodes, scope.file, scope))


def free_variables(nodes: list[Node], file: SourceFile, scope: Scope) -> list[Node]:
    """The local variables that the expressions name, apart from those that they declare."""
    named = [name for node in nodes for _, name in slicing.dotted_names(node)]
    holders = [syntax.receiver(each) if syntax.call_of(each) and syntax.member_name(each) else each for each in named]
    bindings = scope.interpreter.project.index.bindings
    return [
        each
        for each in holders
        if (binding := bindings.of(file, syntax.root_of(each))) is not None
        and not any(syntax.contains(node, binding.declaration) for node in nodes)
    ]


def _value_of(name: Node, scope: Scope) -> Value:
    """Only of a dotted name, since a call would be made twice."""
    if name.type == "shorthand_property_identifier":
        return names.lookup(name, scope)
    return expressions.evaluate(name, scope) if syntax.dotted_name(name) else DATA
