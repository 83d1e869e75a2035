"""What `ModuleRef.create` makes: a new object, around providers that are shared."""

from tree_sitter import Node

from migrator.analysis import instances, names
from migrator.analysis.classes import ClassInfo
from migrator.analysis.graph import Scope
from migrator.analysis.values import LIVE, Instance, Lib, Value, options
from migrator.typescript import syntax

# Their objects are a logger, a builder, or a message that the command was handed.
_OF_ONE_CALL = ("@nestjs/common", "discord.js")


def create(info: ClassInfo, scope: Scope, node: Node) -> Value:
    owner = next((each for each in info.lineage if each.constructor), None)
    parameters = names.parameters(owner.constructor) if owner and owner.constructor else []
    injected = [info.interpreter.container.inject(info, owner or info, each) for each in parameters]
    made = instances.construct(info, injected, scope, node)
    # All that a new object holds is taken for its own, so one that could change a shared thing counts as shared.
    return made if _changes_only_itself(info, owner or info) else info.singleton


def _changes_only_itself(info: ClassInfo, owner: ClassInfo) -> bool:
    """`owner` has the constructor that Nest calls."""
    interpreter = info.interpreter
    if owner.constructor and len(names.parameters(owner.constructor)) > len(owner.parameter_properties):
        return False
    for name in instances.field_names(info.singleton):
        value = instances.member(info.singleton, name, interpreter.top_scope(info.file), info.node)
        fields = [field for each in info.lineage for field in each.members.get(name, ())]
        if name in owner.parameter_properties or any(map(interpreter.conventions.is_injected, fields)):
            uses = [
                use for each in info.lineage for use in interpreter.project.index.spelled(each.file, name, each.node)
            ]
            if not all(_is_declared(each) or _asks_a_service(each, value) for each in uses):
                return False
        elif any(map(_may_be_a_shared_client, options(value))):
            return False
    return True


def _is_declared(name: Node) -> bool:
    return name.parent is not None and name.parent.type in (
        "required_parameter",
        "optional_parameter",
        "public_field_definition",
    )


def _asks_a_service(name: Node, service: Value) -> bool:
    """`this.users.find()`: a provider's method answers for its own state, and a table's repository keeps none."""
    field = syntax.access_named_by(name)
    access = field.parent if field is not None else None
    if access is None or access.type != "member_expression" or syntax.call_of(access) is None:
        return False
    method = syntax.member_name(access) or ""
    return all(
        (isinstance(each, Instance) and each.info.has(method))
        or (isinstance(each, Lib) and isinstance(each.subject, ClassInfo))
        for each in options(service)
    )


def _may_be_a_shared_client(value: Value) -> bool:
    if not isinstance(value, Lib) or value.taint != LIVE:
        return False
    return value.package not in _OF_ONE_CALL or "client" in value.path.lower()
