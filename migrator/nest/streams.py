"""RxJS: what is put into a subject, or on a CQRS bus, leads to the subscribers of that one source.

An observable carries the set of its sources as its `origin`. One with none may have any source.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

from tree_sitter import Node

from migrator.analysis import calls, expressions
from migrator.analysis.classes import ClassInfo
from migrator.analysis.graph import Edge, Frame, Scope
from migrator.analysis.interpreter import Interpreter
from migrator.analysis.values import (
    DATA,
    LIVE,
    STORED,
    Class,
    Instance,
    Lib,
    Unknown,
    Value,
    fields_of,
    join,
    listed,
    options,
)
from migrator.nest.consumers import continuation, doubt_damage
from migrator.nest.sites import Site, calls_of
from migrator.typescript import syntax

RXJS, CQRS = "rxjs", "@nestjs/cqrs"
ANY, BUS = "any", "bus"
_CONSUMES = ("subscribe", "pipe", "forEach")
_AWAITS = ("firstValueFrom", "lastValueFrom", "eachValueFrom", "nextValueFrom", "latestValueFrom", "toPromise")
_STREAMS_OUT = ("Sse", "SubscribeMessage", "Subscription", "GrpcStreamMethod", "GrpcStreamCall")
_KEEPS_ITS_VALUE = ("BehaviorSubject", "ReplaySubject")

Sources = frozenset[Hashable]
"""The nodes that made subjects, BUS, ANY, and the classes that `ofType` lets through from a bus."""


@dataclass
class _Subscriber:
    sources: Sources
    site: Site
    frames: dict[bool, list[Frame]] = field(default_factory=dict)  # by whether the bot is starting


def is_rxjs(package: str) -> bool:
    return package.partition("/")[0] == RXJS


class Streams:
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self.emitted: list[Instance] = []  # what operators have mapped values to, as a saga does to commands

    @staticmethod
    def made_at(node: Node) -> Sources:
        return frozenset([node.id])

    def deliver(self, scope: Scope, callee: Lib, arguments: list[Value], node: Node) -> Value:
        method, frame = callee.method.removeprefix("new "), scope.frame
        if method in ("next", "complete", "error") and sources_of(callee) and not _is_a_socket(callee):
            return self._next(callee, arguments, scope, node)
        for observer in options(arguments[0]) if method == "subscribe" and arguments else ():
            if isinstance(observer, Lib) and _is_a_socket(observer):
                calls.call_method(observer, "next", [DATA], scope, node)
            elif isinstance(observer, Lib) and sources_of(observer):
                self._next(observer, [], scope, node)
        was_in_catch, frame.in_catch = frame.in_catch, frame.in_catch or method == "catchError"
        if method in _CONSUMES or (callee.origin is None and "." not in callee.path):
            for each in [each for value in arguments for each in options(value) if isinstance(each, Unknown)]:
                calls.call(each, [], scope, node)
        result = self._interpreter.libraries.call(scope, replace(callee, origin=frozenset()), arguments, node)
        frame.in_catch = was_in_catch
        self.emitted += [each for each in listed(result) if isinstance(each, Instance)]
        if method.endswith("Subject") or method.startswith("fromEvent"):
            sources = self.made_at(syntax.call_named_by(node) or node)
        elif method == "ofType":
            sources = frozenset(each.info for each in arguments if isinstance(each, Class))
            sources = sources if len(sources) == len(arguments) else frozenset()
        else:
            own, given = sources_of(callee) if "." in callee.path else frozenset(), sources_of(*arguments, result)
            filters = arguments and any(isinstance(each, ClassInfo) for each in sources_of(arguments[0]))
            sources = (own - {BUS} if filters and method == "pipe" else own) | given
        return join([_from(each, sources) for each in options(result)])

    def _next(self, subject: Lib, arguments: list[Value], scope: Scope, node: Node) -> Value:
        sources = sources_of(subject)
        self.feed(sources, scope, node)
        if any(name in subject.path for name in _KEEPS_ITS_VALUE) and any(meet(sources, each) for each in self._peeked):
            scope.sink("write", "memory", subject.path, node)
        if any(meet(sources, each) for each in self._sent_out):
            return self._interpreter.libraries.call(scope, subject, arguments, node)
        return DATA

    def feed(self, sources: Sources, scope: Scope, node: Node) -> None:
        doubt_damage(("subscribe", "pipe", *_AWAITS), scope, node)
        is_starting, frame = self._interpreter.is_starting, scope.frame
        for each in self._subscribers:
            if meet(sources, each.sources):
                if is_starting not in each.frames:
                    each.frames[is_starting] = []  # a subscriber may feed a subject in its turn
                    each.frames[is_starting] = [self._read(each.site)]
                frame.edges += [Edge(one, syntax.line(node), [], frame.in_catch) for one in each.frames[is_starting]]

    def observers_of(self, subject: Lib) -> list[Value]:
        """What its subscribers, and the operators before them, were given."""
        sites = [each.site for each in self._subscribers if meet(sources_of(subject), each.sources)]
        return [site.value(each) for site in sites if site.name in _CONSUMES for each in site.written]

    def _read(self, site: Site) -> Frame:
        if site.name in _AWAITS:
            return continuation(site)
        scope = site.scope()
        expressions.evaluate(site.node, scope)
        observer = site.argument(0) if site.name == "subscribe" and site.written else None
        if observer is not None and not observer.taint & LIVE:
            calls.call(Unknown(f"a subscriber added in {site.file.path}"), [], scope, site.node)
        for each in options(fields_of(observer).get("next", observer)) if observer is not None else ():
            if isinstance(each, Instance):
                calls.call_method(each, "next", [DATA], scope, site.node)
            elif isinstance(each, Lib) and not is_rxjs(each.package):
                calls.call(each, [DATA], scope, site.node)
        return scope.frame

    @cached_property
    def _subscribers(self) -> list[_Subscriber]:
        self.__dict__["_subscribers"] = []
        found = []
        for site in calls_of(self._interpreter, *_CONSUMES, *_AWAITS):
            source = site.argument(0) if site.name.endswith("ValueFrom") else site.value(site.receiver)
            sources = sources_of(source)
            if site.name == "pipe" and sources:
                sources = sources_of(site.value(site.node))
            elif site.receiver and _is_untraced(source) and (site.name == "subscribe" or _is_typed_observable(site)):
                sources = frozenset([ANY])
            if sources:
                found.append(_Subscriber(sources, site))
        return found

    @cached_property
    def _peeked(self) -> list[Sources]:
        """The subjects whose latest value is read, which makes them stores."""
        found = []
        for name in ("getValue", "value"):
            for file, word in self._interpreter.project.index.occurrences(name):
                access = syntax.access_named_by(word)
                if access is not None and syntax.dotted_name(access):
                    found.append(sources_of(Site(self._interpreter, file, access, name).value(syntax.receiver(access))))
        return [*filter(None, found), *[each.sources for each in self._subscribers if each.site.name in _AWAITS]]

    @cached_property
    def _sent_out(self) -> list[Sources]:
        """What is handed to a client, as server-sent events are."""
        found = []
        for name in _STREAMS_OUT:
            for file, call in self._interpreter.project.index.calls(name):
                owner = Site(self._interpreter, file, call, name).owner
                for method, node in owner.methods if owner else ():
                    if owner and any(syntax.contains(each, call) for each in syntax.decorators(node)):
                        result = calls.call_method(
                            owner.singleton, method, [DATA], self._interpreter.top_scope(file), node
                        )
                        found.append(sources_of(result) or frozenset([ANY] if name != "SubscribeMessage" else []))
        return [*filter(None, found)]


def _from(value: Value, sources: Sources) -> Value:
    return replace(value, origin=sources) if isinstance(value, Lib) and _is_observable(value) else value


def _is_observable(value: Lib) -> bool:
    return is_rxjs(value.package) or value.package == CQRS


def _is_a_socket(value: Lib) -> bool:
    """A subject whose values go to a server, and not to its subscribers."""
    return not {"webSocket", "WebSocketSubject"}.isdisjoint(value.path.removeprefix("new ").split("."))


def _is_typed_observable(site: Site) -> bool:
    if site.name != "forEach":
        return False
    receiver = syntax.unwrapped(site.receiver or site.node)
    binding = site.interpreter.project.index.bindings.of(site.file, receiver) if receiver.type == "identifier" else None
    annotation = binding.declaration.child_by_field_name("type") if binding else None
    return annotation is not None and "Observable" in syntax.tokens(annotation)


def _is_untraced(source: Value) -> bool:
    return not source.taint & STORED and all(
        not each.taint & LIVE or isinstance(each, Unknown) for each in options(source)
    )


def sources_of(*values: Value) -> Sources:
    found: set[Hashable] = set()
    for each in [each for value in values for each in (*listed(value), *fields_of(value).values())]:
        if isinstance(each, Instance):
            bases = options(each.info.lineage[-1].base or DATA)
            found |= {ANY} if any(isinstance(base, Lib) and is_rxjs(base.package) for base in bases) else set()
        elif isinstance(each, Lib) and _is_observable(each):
            if isinstance(each.origin, frozenset):
                found |= each.origin
            elif each.package == CQRS:
                found |= {BUS} if "Bus" in each.path else set()
            elif any(name in each.path for name in ("Subject", "Observable", "Observer", "Subscriber")):
                found.add(ANY)
    return frozenset(found)


def meet(one: Sources, other: Sources) -> bool:
    return ANY in one or ANY in other or not one.isdisjoint(other)
