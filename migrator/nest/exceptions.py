"""Whether an exception filter can be reached from a handler."""

from tree_sitter import Node

from migrator.analysis.classes import ClassInfo
from migrator.analysis.values import Class, Instance, Value, listed
from migrator.nest.decorators import decorated_by, decorators_of, find
from migrator.typescript import syntax

_RUNS_FOR_ANY_HANDLER = {"transform", "use", "constructor"}
_OF_A_GATE = {"canActivate", "intercept"}
_MEMBERS = ("method_definition", "public_field_definition")
_NAMED = ("function_declaration", "variable_declarator", *_MEMBERS)
_MOST_NAMES = 40


def may_catch(
    exception_filter: Value, made: ClassInfo, owner: ClassInfo, handler: Node, gates: list[Value] | None
) -> bool:
    """False only for a filter of the project's own exceptions, if no chain of names leads from the handler to one.

    `gates` are all the guards and interceptors of the handler, if those are known.
    """
    if not isinstance(exception_filter, Class | Instance):
        return True
    info = exception_filter.info
    catches = find(decorators_of(info), "@nestjs/common", "Catch")
    caught = [each for decorator in catches for argument in decorator.arguments for each in listed(argument)]
    words = [each.info.name for each in caught if isinstance(each, Class)]
    if not words or len(words) < len(caught):
        return True
    classes = [each.info for each in gates or () if isinstance(each, Class | Instance)]
    are_known = gates is not None and len(classes) == len(gates)
    reached = [(owner.file, each) for each in (handler, *syntax.decorators(handler))]
    reached += [(each.file, decorator) for each in made.lineage for decorator in syntax.decorators(each.node)]
    reached += [(each.file, each.node) for gate in classes for each in gate.lineage]
    for word in words:
        for file, node in owner.interpreter.project.index.occurrences(word):
            if word in _OF_A_GATE and node.parent is not None and node.parent.type in _MEMBERS:
                continue  # another class has a method of that name, which is no call of it
            if any(file is home and syntax.contains(part, node) for home, part in reached):
                return True
            if (file is info.file and syntax.contains(info.node, node)) or node.type == "string_fragment":
                continue
            name = _holder(syntax.ancestors(file.root, node))
            if name in _RUNS_FOR_ANY_HANDLER or (name in _OF_A_GATE and not are_known) or len(words) > _MOST_NAMES:
                return True
            words += [name] if name is not None and name not in words else []
    return False


def _holder(around: list[Node]) -> str | None:
    """The function, the member or the subclass that a mention lies in or decorates, or its alias in an import."""
    for node in around:
        if node.type == "decorator":
            target = decorated_by(node)
            return syntax.property_name(target) if target is not None and target.type in _MEMBERS else None
        if node.type in ("import_specifier", "export_specifier"):
            alias = node.child_by_field_name("alias")
            return syntax.text(alias) if alias else None
    for node, inner in zip(around, [*around[1:], around[-1]], strict=True):
        if node.type in _NAMED or inner.type == "class_heritage":
            return syntax.property_name(node)
    return None
