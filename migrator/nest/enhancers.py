"""What Nest runs around a handler: guards, interceptors, pipes, filters, middleware and parameter decorators."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from tree_sitter import Node

from migrator.analysis import calls, declared, expressions, instances, members, names
from migrator.analysis.classes import ClassInfo
from migrator.analysis.graph import Edge, Scope
from migrator.analysis.values import (
    DATA,
    INPUT,
    Applied,
    Class,
    Func,
    Instance,
    Lib,
    Obj,
    Unknown,
    Value,
    data,
    fields_of,
    guess,
    listed,
    options,
)
from migrator.nest import exceptions, execution_context
from migrator.nest.application import Application
from migrator.nest.consumers import doubt_damage
from migrator.nest.decorators import Decorator, as_call, decorators_of, find
from migrator.nest.dispatch import UNCERTAIN, Dispatch
from migrator.nest.metadata import Target
from migrator.plan.model import Guard
from migrator.typescript import syntax

_NAMES_A_ROLE = re.compile(r"role|permission|admin|owner|auth|access|polic", re.IGNORECASE)
_PACKAGES = ("@nestjs/common", "@discord-nestjs/")
_GLOBAL_TOKENS = {
    "useGlobalGuards": "APP_GUARD",
    "useGlobalInterceptors": "APP_INTERCEPTOR",
    "useGlobalPipes": "APP_PIPE",
    "useGlobalFilters": "APP_FILTER",
}
_NEXT = Lib("@nestjs/common", "CallHandler")

Run = Callable[[Scope, list[Value], Node], object]


@dataclass(frozen=True)
class Protection:
    guard: Guard
    run: Run | None = None
    may_refuse: bool = True


def around(
    app: Application, info: ClassInfo, owner: ClassInfo, method: Node, context: list[Value], dispatch: Dispatch
) -> tuple[list[Protection], list[Run]]:
    """What protects a handler, and what else runs with it. `context` is what `ExecutionContext.getArgs` gives."""
    host = execution_context.of(context, dispatch, None if dispatch is UNCERTAIN else Target(info, method))
    written = [*_inherited(info), *[(owner, each) for each in decorators_of(owner, method)]]
    decorators = [each for _, each in written]
    protections = [
        Protection(Guard(name=_name(value), kind="guard", file=file, line=line), _calling(value, "canActivate", host))
        for value, file, line in _global(app, info, "useGlobalGuards")
    ]
    protections += _protections(written, host)
    if not dispatch.runs_enhancers:
        # The owner meant them to protect it, so they stay listed.
        return [replace(each, run=None) for each in protections], []
    of_parameters = [each for parameter in names.parameters(method) for each in decorators_of(owner, parameter)]

    def used(decorator: str, setter: str) -> list[Value]:
        local = [each for one in find(decorators, _PACKAGES, decorator) for each in _given(one)]
        return [*[value for value, _, _ in _global(app, info, setter)], *local]

    pipes = [
        *used("UsePipes", "useGlobalPipes"),
        *[each for one in of_parameters for each in _given(one) if _is_a_pipe(each)],
    ]
    gates = [*used("UseGuards", "useGlobalGuards"), *used("UseInterceptors", "useGlobalInterceptors")]
    # A subcommand is also given those of its command.
    are_all = dispatch is not UNCERTAIN and not find(decorators, _PACKAGES, "SubCommand")
    are_all = are_all and not any(each.package is None for each in decorators)  # it may set the metadata itself
    filters = [
        each
        for each in used("UseFilters", "useGlobalFilters")
        if exceptions.may_catch(each, info, owner, method, gates if are_all else None)
    ]
    filters_host = execution_context.of(context, dispatch)  # Nest tells a filter of no handler
    return protections, [
        lambda scope, arguments, node: doubt_damage((*_GLOBAL_TOKENS, *_GLOBAL_TOKENS.values()), scope, node),
        *[_calling(each, "transform", data(INPUT), DATA) for each in pipes],
        *[partial(_run_validation, owner, method)] * any(map(_is_of_a_package, pipes)),
        *[_calling(each, "intercept", host, _NEXT) for each, _, _ in _global(app, info, "useGlobalInterceptors")],
        *[partial(_run_parameter, each, host) for each in of_parameters],
        *[partial(run_on_error, _calling(each, "catch", DATA, filters_host)) for each in filters],
    ]


def of_class(info: ClassInfo, context: list[Value]) -> list[Protection]:
    """Those that a command hands down to its subcommands."""
    return list(_protections(_inherited(info), execution_context.of(context)))


def _inherited(info: ClassInfo) -> list[tuple[ClassInfo, Decorator]]:
    return [(each, decorator) for each in reversed(info.lineage) for decorator in decorators_of(each)]


def _protections(written: list[tuple[ClassInfo, Decorator]], host: Value) -> Iterator[Protection]:
    for info, decorator in written:
        here = partial(Guard, file=info.file.path, line=decorator.line)
        if find([decorator], _PACKAGES, "UseGuards"):
            for each in _given(decorator):
                yield Protection(here(name=_name(each), kind="guard"), _calling(each, "canActivate", host))
        elif find([decorator], _PACKAGES, "UseInterceptors"):
            for each in [each for each in _given(decorator) if not _is_known_package(each, info)]:
                run = _calling(each, "intercept", host, _NEXT)
                yield Protection(here(name=_name(each), kind="middleware"), run, may_refuse=not _only_completes(each))
        elif decorator.package is None and _NAMES_A_ROLE.search(decorator.name) and "ommand" not in decorator.name:
            roles = [_name(each) for each in _given(decorator)]
            yield Protection(here(name=decorator.name, kind="role", requires=roles))
        elif decorator.wraps:
            yield Protection(here(name=decorator.name, kind="middleware"))


def http_middleware(app: Application, controller: ClassInfo, route: str, context: list[Value]) -> Iterator[Protection]:
    """What `consumer.apply(...).forRoutes(...)` puts before a route. Exclusions are not read."""
    for site in app.calls_of("forRoutes"):
        if not app.modules.share_an_app(site.owner, controller):
            continue
        applied = site.receiver
        while applied is not None and applied.type == "call_expression" and not _is_call_of(applied, "apply"):
            applied = syntax.callee(applied).child_by_field_name("object")
        routes = listed(expressions.rest_of(expressions.arguments_of(site.node, site.scope()), 0))
        if applied is not None and any(_covers(each, controller, route) for each in routes):
            for written in syntax.parts(applied.child_by_field_name("arguments")):
                value = site.value(written)
                if not _is_known_package(value, controller):
                    guard = Guard(name=_name(value), kind="middleware", file=site.file.path, line=syntax.line(written))
                    yield Protection(guard, _calling(value, "use", *context[:2], _NEXT))


def _is_call_of(call: Node, method: str) -> bool:
    return syntax.member_name(syntax.callee(call)) == method


def _covers(pattern: Value, controller: ClassInfo, route: str) -> bool:
    if isinstance(pattern, Class):
        return pattern.info is controller
    path = guess(fields_of(pattern).get("path", pattern)) or ""
    return "/" + re.split(r"[*:({\0]", path)[0].strip("/") in route


def _global(app: Application, info: ClassInfo, method: str) -> Iterator[tuple[Value, str, int]]:
    for provider in app.modules.providers.get(("@nestjs/core", _GLOBAL_TOKENS[method], None), ()):
        module = provider.module.info
        if app.modules.share_an_app(module, info):
            for each in options(app.injector.value_of(provider)):
                yield each, module.file.path, syntax.line(module.node)
    for site in app.calls_of(method):
        for written in site.written:
            # `app.get(Guard)` and `new Guard(app.get(Users))` both stand for the class with its dependencies.
            named = syntax.callee(written) if written.type == "new_expression" else written
            if written.type == "call_expression" and _is_call_of(written, "get"):
                named = next(iter(syntax.parts(written.child_by_field_name("arguments"))), written)
            elif written.type == "spread_element":
                named = syntax.parts(written)[0]
            yield from ((each, site.file.path, syntax.line(written)) for each in listed(site.value(named)))


def _given(decorator: Decorator) -> list[Value]:
    return [each for argument in decorator.arguments for each in listed(members.spread(argument))]


def _name(value: Value) -> str:
    if isinstance(value, Class | Instance):
        return value.info.name
    return value.method if isinstance(value, Lib) else guess(value) or getattr(value, "name", None) or "guard"


def _only_completes(value: Value) -> bool:
    """necord's own `intercept` suggests values for an option, and lets every command through."""
    if not isinstance(value, Class | Instance) or value.info.has("intercept"):
        return False
    base = value.info.lineage[-1].base
    return isinstance(base, Lib) and (base.package, base.method) == ("necord", "AutocompleteInterceptor")


def _is_a_pipe(value: Value) -> bool:
    """A parameter's decorator also takes names and options."""
    if isinstance(value, Class | Instance):
        return value.info.has("transform")
    return isinstance(value, Unknown | Lib) or "transform" in fields_of(value)


def _is_known_package(value: Value, near: ClassInfo) -> bool:
    """Whether it is from a package that the catalog has, and does nothing by that."""
    if not isinstance(value, Lib | Applied):
        return False
    name = value.path.partition(".")[0] if isinstance(value, Lib) else value.name
    return not near.interpreter.libraries.changes(Lib(value.package, f"@{name}"))


def _calling(enhancer: Value, method: str, *given: Value) -> Run:
    return lambda scope, arguments, node: _run(enhancer, method, list(given), scope, node)


def _run(enhancer: Value, method: str, given: list[Value], scope: Scope, node: Node) -> None:
    instance = enhancer.info.singleton if isinstance(enhancer, Class) else enhancer
    if isinstance(instance, Lib | Applied):
        name = instance.path.partition(".")[0] if isinstance(instance, Lib) else instance.name
        handed: list[Value] = instance.arguments if isinstance(instance, Applied) else [instance]
        calls.call(Lib(instance.package, f"@{name}"), handed, scope, node)
    elif isinstance(instance, Func):
        calls.call(instance, given, scope, node)
    elif isinstance(instance, Instance) and not instance.info.has(method):
        _run_heir_of_a_package(instance, method, scope, node)
    elif isinstance(instance, Instance | Obj | Unknown):
        calls.call_method(instance, method, given, scope, node)
    else:
        calls.call(Unknown(f"the {method} of an enhancer that cannot be found"), [], scope, node)


def _run_heir_of_a_package(instance: Instance, method: str, scope: Scope, node: Node) -> None:
    """The package's class does the work, and may call any method that overrides one of its own."""
    lineage = instance.info.lineage
    _run(lineage[-1].base or DATA, method, [], scope, node)
    for info, name in [(each, name) for each in lineage for name, _ in each.methods if name != "constructor"]:
        function = instances.member(instance, name, info.interpreter.top_scope(info.file), node)
        if isinstance(function, Func):
            scope.frame.edges.append(Edge(info.interpreter.read(function, None), syntax.line(node), []))


def _is_of_a_package(pipe: Value) -> bool:
    inherited = pipe.info.lineage[-1].base if isinstance(pipe, Class | Instance) else pipe
    return isinstance(inherited, Lib | Applied)


def _run_validation(owner: ClassInfo, method: Node, scope: Scope, arguments: list[Value], node: Node) -> None:
    """A package's pipe may transform and validate each parameter that is typed with a class."""
    for parameter in names.parameters(method):
        typed = declared.value_of(scope.interpreter, owner.file, parameter.child_by_field_name("type"), as_data=True)
        for info in [each.info for each in options(typed) if isinstance(each, Instance)]:
            calls.call(Lib("class-transformer", "plainToInstance"), [info.value], scope, node)
            fields = [(each, one) for each in info.lineage for all_ in each.members.values() for one in all_]
            marks = [mark for each in fields for mark in decorators_of(*each)]
            if any(each.package is None or each.name.startswith("Validate") for each in marks):
                calls.call(Lib("class-validator", "validate"), [info.value], scope, node)


def _run_parameter(decorator: Decorator, host: Value, scope: Scope, arguments: list[Value], node: Node) -> None:
    if decorator.name == "createParamDecorator":
        calls.call(decorator.argument(), [decorator.argument(1), host], scope, node)
    elif decorator.package is not None:
        calls.call(as_call(decorator), [], scope, node)
    elif isinstance(decorator.made, Unknown):
        calls.call(decorator.made, [], scope, node)


def run_on_error(run: Run, scope: Scope, arguments: list[Value], node: Node) -> None:
    scope.frame.in_catch = True
    run(scope, arguments, node)
    scope.frame.in_catch = False
