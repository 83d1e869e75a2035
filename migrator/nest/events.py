"""Event emitters: an `emit` leads to the listeners of its event, whether a decorator or a call added them."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from migrator.analysis import calls, expressions, instances, lifetimes, stores, strings
from migrator.analysis.graph import Edge, Scope
from migrator.analysis.interpreter import Interpreter
from migrator.analysis.values import (
    DATA,
    HOLE,
    LIVE,
    Items,
    Lib,
    Value,
    guess,
    join,
    listed,
    options,
    string_of,
    texts_of,
    use,
)
from migrator.nest.consumers import (
    Consumer,
    callable_or_unknown,
    callers_passing_on,
    continuation,
    doubt_damage,
    heirs_of,
)
from migrator.nest.decorators import decorated_with, unread_decorators_naming
from migrator.nest.modules import Modules
from migrator.nest.sites import Site, calls_of
from migrator.nest.streams import Streams
from migrator.typescript import syntax

EMITTERS = ("@nestjs/event-emitter", "eventemitter2", "eventemitter3", "events", "node:events", "mitt")
# For each way to add a listener, the listener's place among the arguments.
_LISTENS = {
    **dict.fromkeys(("on", "once", "addListener", "prependListener", "prependOnceListener"), 1),
    **dict.fromkeys(("many", "prependMany"), 2),
    **dict.fromkeys(("onAny", "prependAny"), 0),
}
_AWAITS = ("waitFor", "fromEvent", "fromEventPattern", "listenTo")
_MOST_WRAPPERS = 3


class _Listener(NamedTuple):
    event: Value
    function: Value


class Events:
    def __init__(self, interpreter: Interpreter, modules: Modules, streams: Streams) -> None:
        self._interpreter = interpreter
        self._modules = modules
        self._streams = streams
        self._listeners: dict[Site, list[_Listener]] = {}
        self._added: list[tuple[Value, Value]] | None = None

    @cached_property
    def _consumers(self) -> list[Consumer]:
        return [
            Consumer(info, syntax.property_name(member) or "", decorator.line, names=_names(decorator.argument()))
            for owner, member, decorator in decorated_with(self._interpreter, "OnEvent")
            if member is not None and decorator.package in EMITTERS
            for info in heirs_of(owner)
        ]

    @cached_property
    def _sites(self) -> list[tuple[Site, Value]]:
        """Each call that may listen, with its event."""
        found = []
        for site in calls_of(self._interpreter, *_LISTENS, *_AWAITS):
            if site.written and site.node.type == "call_expression":
                hears_all = _LISTENS.get(site.name) == 0 or site.name in ("fromEventPattern", "listenTo")
                found.append((site, DATA if hears_all else site.argument(self._takes_its_emitter(site))))
        return found

    def _takes_its_emitter(self, site: Site) -> bool:
        """As `fromEvent(emitter, name)` and Node's `once(emitter, name)` do."""
        if site.name not in ("fromEvent", "on", "once") or len(site.written) < 2:
            return False
        return site.receiver is None or (site.written[0].type != "string" and guess(site.argument(1)) is not None)

    def deliver(self, scope: Scope, callee: Lib, arguments: list[Value], node: Node) -> Value | None:
        if callee.method == "emit" and self._interpreter.is_settling:
            return DATA
        if callee.method in ("emit", "emitAsync"):
            return self._emit(expressions.argument(arguments, 0), arguments[1:], scope, node)
        if callee.method == "removeAllListeners" and lifetimes.outlives_the_call(node.parent or node, callee, scope):
            stores.record(stores.MEMORY, "the bot's listeners", callee.method, scope, node)
        if self._added is not None and callee.method in _LISTENS:
            place = _LISTENS[callee.method]
            event = expressions.argument(arguments, 0) if place else DATA
            use(event)
            self._added.append((event, expressions.argument(arguments, place)))
            return DATA
        return None

    def _emit(self, event: Value, arguments: list[Value], scope: Scope, node: Node) -> Value:
        use(event)
        doubt_damage(("OnEvent", *_LISTENS, *_AWAITS), scope, node)
        if isinstance(event, Items) and event.exact:
            event = _as_path(event)
        results: list[Value] = [DATA]
        sender = scope.frame.owner
        for each in self._consumers:
            if hears(each.names, event) and self._modules.share_an_app(each.info, sender):
                results.append(calls.call_method(each.info.singleton, each.method, arguments, scope, node))
        for decorator in unread_decorators_naming(self._interpreter, string_of(event) or ""):
            calls.call(decorator, [], scope, node)
        for site, heard in self._sites:
            if not hears(_names(heard), event) or not self._modules.share_an_app(site.owner, sender):
                continue
            takes_its_emitter = self._takes_its_emitter(site)
            if site.name != "fromEventPattern" and not _may_be_an_emitter(site, takes_its_emitter):
                continue
            if site.name.startswith("fromEvent"):
                self._streams.feed(Streams.made_at(site.node), scope, node)
            elif takes_its_emitter or site.name in _AWAITS:
                scope.frame.edges.append(Edge(continuation(site), syntax.line(node), [], scope.frame.in_catch))
            else:
                for listener in self._listeners_at(site, heard):
                    if hears(_names(listener.event), event):
                        given = arguments if _LISTENS[site.name] else [event, *arguments]
                        results.append(calls.call(listener.function, given, scope, node))
        return join(results)

    def listeners_of(self, event: Value) -> Iterator[tuple[Value, bool]]:
        """Each with whether it is told the event's name before the payload."""
        for each in self._consumers:
            if hears(each.names, event):
                scope = self._interpreter.top_scope(each.info.file)
                yield instances.member(each.info.singleton, each.method, scope, each.info.node), False
        for site, heard in self._sites:
            is_a_method = site.name in _LISTENS and not self._takes_its_emitter(site)
            if is_a_method and hears(_names(heard), event) and _may_be_an_emitter(site, takes_its_emitter=False):
                listeners = [each for each in self._listeners_at(site, heard) if hears(_names(each.event), event)]
                yield from ((each.function, not _LISTENS[site.name]) for each in listeners)

    def _listeners_at(self, site: Site, event: Value) -> list[_Listener]:
        if site not in self._listeners:
            self._listeners[site] = []
            written = site.written[min(_LISTENS[site.name], len(site.written) - 1)]
            callers = callers_passing_on(site, written)
            if callers is None:
                self._listeners[site] = [_Listener(event, callable_or_unknown(site.value(written), site))]
            else:
                self._listeners[site] = list(self._added_by(callers, _MOST_WRAPPERS))
        return self._listeners[site]

    def _added_by(self, callers: Iterator[Site], depth: int) -> Iterator[_Listener]:
        """Reads each call of a method that passes its listener on, and takes what reaches the emitter."""
        for site in callers:
            further = next(filter(None, (callers_passing_on(site, each) for each in site.written[-1:])), None)
            if further is not None and depth:
                yield from self._added_by(further, depth - 1)
                continue
            before, self._added = self._added, []
            expressions.evaluate(site.node, site.scope())
            added, self._added = self._added, before
            yield from (_Listener(event, callable_or_unknown(function, site)) for event, function in added)


def _may_be_an_emitter(site: Site, takes_its_emitter: bool) -> bool:
    """False only for what is known to come from another package, as a stream or a socket does."""
    if site.receiver is None and not takes_its_emitter:
        return False
    emitter = site.argument(0) if takes_its_emitter else site.value(site.receiver)
    live = [each for each in options(emitter) if each.taint & LIVE]
    return not live or any(not isinstance(each, Lib) or each.package in EMITTERS for each in live)


def _as_path(event: Items) -> Value:
    """The delimiter is a setting of the emitter."""
    return join([strings.concatenate([(each, None) for each in event.items], delimiter) for delimiter in ".:/"])


def _names(event: Value) -> tuple[Value, ...]:
    """A list is several events to Nest, and the parts of one to EventEmitter2."""
    return (*listed(event), *([_as_path(event)] if isinstance(event, Items) else []))


def hears(names: tuple[Value, ...], sent: Value) -> bool:
    """Either side may have wildcards, and whatever cannot be read may match."""
    for text in texts_of(sent):
        for name in names:
            patterns = texts_of(name)
            if any(HOLE in pattern or _overlap(text, pattern) for pattern in patterns):
                return True
    return False


def _overlap(text: str, pattern: str) -> bool:
    known = text.partition(HOLE)[0]
    if known != text or ("*" in text and "*" in pattern):
        (start, *_), (fixed, star, _) = known.partition("*"), pattern.partition("*")
        return fixed.startswith(start) or bool(star and start.startswith(fixed))
    # `order.**` also stands for `order` itself.
    sides = ((text, pattern), (pattern, text))
    return text == pattern or any(fnmatchcase(one, other) or other == f"{one}.**" for one, other in sides)
