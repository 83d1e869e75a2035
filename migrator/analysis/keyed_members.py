"""Members of a class that code assigns to without naming them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from migrator.analysis import demand, helpers, implicit
from migrator.analysis.graph import Scope
from migrator.analysis.values import AMBIENT, DATA, Class, Instance, Obj, Value, loosen
from migrator.typescript import syntax
from migrator.typescript.index import Occurrence

if TYPE_CHECKING:
    from migrator.analysis.classes import ClassInfo


def _keyed_assignments(owner: ClassInfo) -> list[tuple[Occurrence, str | None]]:
    """Such as `this[key] = 1` or `_.merge(this, a)`, each with the name of its helper if it has one."""
    interpreter = owner.interpreter
    if owner.keyed_assignments is None:
        owner.keyed_assignments = []
        index = interpreter.project.index
        for file in index.files_naming(*owner.related_names):
            by_helpers = helpers.changing_calls(interpreter.project, file)
            changed = [
                (each.node, each.target if each.is_call else syntax.receiver(each.target))
                for each in index.mutations(file).by_member.get(None, ())
            ]
            changed += [(call, syntax.unwrapped(first)) for call in by_helpers for first in syntax.arguments(call)[:1]]
            for node, holder in changed:
                is_cheap = syntax.dotted_name(holder) or holder.type == "new_expression"
                if is_cheap and demand.may_be_of(owner, file, holder):
                    owner.keyed_assignments.append((Occurrence(file, node), by_helpers.get(node)))
    return owner.keyed_assignments


def assigned_by_key(receiver: Instance | Class, name: str, scope: Scope) -> list[Value]:
    """What such assignments may leave in a member."""
    found: list[Value] = []
    for (file, node), helper in _keyed_assignments(receiver.info):
        probe, interpreter = Obj({}), scope.interpreter
        if node.type == "call_expression":
            given = [demand.value_at(interpreter, file, each, scope) for each in syntax.arguments(node)[1:]]
            with interpreter.settling():
                if helper:
                    helpers.fill(helper, [probe, *given], interpreter.top_scope(file), node)
                else:
                    how = syntax.dotted_name(syntax.callee(node)) or ""
                    implicit.reflect(how, [probe, *given], interpreter.top_scope(file), node)
        else:
            written = node.child_by_field_name("right")
            probe.rest = demand.value_at(interpreter, file, written, scope) if written else DATA
        found += [each for each in (probe.fields.get(name), probe.rest) if each is not None]
    return [loosen(each, AMBIENT) for each in found]
