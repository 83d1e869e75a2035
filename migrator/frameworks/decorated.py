"""What the frameworks that mark handlers with decorators have in common."""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from migrator.analysis import declared, instances, members, names
from migrator.analysis.classes import ClassInfo
from migrator.analysis.values import DATA, Instance, Value, options, string_of
from migrator.frameworks.records import Handler, Typed
from migrator.nest import dispatch, enhancers
from migrator.nest.application import Application
from migrator.nest.decorators import Decorator, decorators_of
from migrator.typescript import syntax
from migrator.typescript.source import SourceFile

_RUNS_A_CLASS = re.compile(r"handle\w*|execute|run|process|invoke")
_EXPLORES = ("DiscoveryService", "Reflector", "getMetadata", "getOwnMetadata", "MetadataScanner")
DEFINES_A_DECORATOR = ("SetMetadata", "defineMetadata", "createDecorator")

Payload = Callable[[Typed], list[Value]]
Parameter = Callable[[Typed, list[Decorator], Value], Value | None]
Method = tuple[ClassInfo, ClassInfo, Node, list[Decorator]]
"""A class that Nest makes, the one that defines the method, the method, and its decorators."""


def methods(app: Application, files: list[SourceFile]) -> Iterator[Method]:
    for owner in classes(app, files):
        decorated = [node for _, node in owner.methods if syntax.decorators(node)]
        heirs = app.interpreter.classes.behind(owner.node) if decorated and not app.modules.hosts(owner) else []
        for info in filter(app.modules.is_registered, heirs or [owner]):
            for node in decorated:
                yield info, owner, node, decorators_of(owner, node)


def marked_classes(app: Application, files: list[SourceFile]) -> Iterator[Method]:
    """A home-made decorator on a class stands for the method that runs the class."""
    for info in filter(app.modules.is_registered, classes(app, files)):
        decorators = [each for each in decorators_of(info) if each.package is None]
        public = [
            (owner, name, node)
            for owner in (info.lineage if decorators else ())
            for name, node in owner.methods
            if name != "constructor" and not _is_hidden(name, node)
        ]
        running = [each for each in public if _RUNS_A_CLASS.fullmatch(each[1])] or (public if len(public) == 1 else [])
        yield from ((info, owner, node, decorators) for owner, _, node in running)


def _is_hidden(name: str, method: Node) -> bool:
    modifiers = [syntax.text(each) for each in method.children if each.type == "accessibility_modifier"]
    return name.startswith("#") or modifiers not in ([], ["public"])


def classes(app: Application, files: list[SourceFile]) -> Iterator[ClassInfo]:
    """Those of the files, and of any that may take a decorator from one of them."""
    scopes = map(app.project.scope, files)
    passed_on = {
        name
        for scope in scopes
        for name in scope.exports
        if (name not in scope.values or scope.values[name].kind in ("function", "variable"))
        and (name in scope.values or name not in scope.types)
    }
    for file in sorted({*files, *app.project.index.files_naming(*passed_on)}, key=lambda file: file.path):
        yield from app.interpreter.classes.in_file(file)


def explorers(app: Application) -> list[SourceFile]:
    """The files that may register whatever a decorator has marked."""
    return app.project.index.files_naming(*_EXPLORES)


def handler(
    app: Application,
    info: ClassInfo,
    owner: ClassInfo,
    node: Node,
    payload: Payload,
    parameter: Parameter | None = None,
    *,
    called_as: dispatch.Dispatch | None = None,
    is_follow_up: bool = False,
) -> Handler:
    """`payload` is what the framework hands to Nest, and to the method too unless `parameter` is given.

    That gives the value for a parameter's decorators and type, or None to leave it to its type.
    """
    function = instances.method(info.singleton, owner, syntax.property_name(node) or "", node)

    def arguments(typed: Typed) -> list[Value]:
        values = []
        for each in names.parameters(node):
            by_type = declared.value_of(app.interpreter, owner.file, each.child_by_field_name("type"), as_data=True)
            written = decorators_of(owner, each)
            if parameter is None or _is_fetched_by_the_bot(written, by_type):
                values.append(by_type)
            else:
                values.append(parameter(typed, written, by_type) or by_type)
        return values

    called_as = called_as or dispatch.of(info, owner, node, app.dispatches)
    context = payload(Typed(DATA, is_follow_up=is_follow_up))
    protections, before = enhancers.around(app, info, owner, node, context, called_as)
    place = node.child_by_field_name("name") or node
    return Handler(owner.file, place, info, function, arguments if parameter else payload, protections, before=before)


def _is_fetched_by_the_bot(written: list[Decorator], by_type: Value) -> bool:
    """A home-made decorator may give a part of the payload, but a provider is none."""
    is_a_provider = any(isinstance(each, Instance) and each.info.is_injectable for each in options(by_type))
    return is_a_provider and any(each.package is None for each in written)


def picked(app: Application, owner: ClassInfo, value: Value, decorator: Decorator) -> Value:
    """`@Body()` gives the whole, and `@Body('text')` one member."""
    name = string_of(decorator.argument())
    return value if name is None else members.member(value, name, app.interpreter.top_scope(owner.file), owner.node)
