"""A listener that a command leaves behind, and that speaks up long after the call, as a reminder does."""

from tree_sitter import Node

from migrator.analysis import lifetimes, stores
from migrator.analysis.graph import Scope
from migrator.analysis.values import Lib, Obj, Value, options, string_of
from migrator.effects import package_state, reminders, trace
from migrator.effects.rules import NEW, Library
from migrator.typescript import slicing, syntax

LISTENERS = "the bot's listeners"
_WATCHES = {"watch", "watchFile", "onSnapshot", "onValue"}
_REPEATS = {"on", "addListener", "prependListener", "onAny"}
_LISTENS = {*_REPEATS, "once", "prependOnceListener", "addEventListener", "many", "subscribe", "pSubscribe", *_WATCHES}
_REMOVES = (
    "off",
    "offAny",
    "removeListener",
    "removeAllListeners",
    "removeEventListener",
    "unsubscribe",
    "unwatchFile",
)
_CLOSES = (*_REMOVES, "close", "terminate", "end", "quit", "disconnect", "destroy", "removeChannel")
_STAY_OPEN = ("network", "redis", "mqtt", "queue", "broker", "supabase")
_OF_CONNECTING = {"open", "connect", "ready", "close", "end"}
_HOT_STREAMS = ("Subject", "Observable", "fromEvent", "merge", "combineLatest", "Bus")
_LIMITS = {"time", "idle", "max", "maxProcessed"}


def note_call(library: Library, callee: Lib, arguments: list[Value], scope: Scope, node: Node) -> None:
    method = callee.method.removeprefix(NEW)
    call = syntax.call_named_by(node) if method in _LISTENS else None
    if library.name == "queue" and method in ("Worker", "process"):
        is_left = bool(arguments)
    elif method == "createMessageCollector":
        is_left = _has_no_limit(arguments) and not package_state.calls_beside(node, ["stop"], scope)
    elif call is not None and _speaks_up(call, arguments, scope) and not _hears_clicks(call):
        event = string_of(arguments[0]) if arguments else None
        ends = library.name == "rxjs" and _ends_at_once(callee, call)
        is_left = not ends and _goes_on(library, callee, event, syntax.receiver(syntax.callee(call)), call, scope)
    else:
        return
    if is_left:
        stores.record(stores.MEMORY, LISTENERS, method, scope, node)


def note_assignment(library: Library, holder: Lib, name: str, scope: Scope, node: Node) -> None:
    """`socket.onmessage = ...`."""
    source = package_state.changed_by(node) if name.startswith("on") else None
    if source is not None and _speaks_up(node, [], scope) and _goes_on(library, holder, name[2:], source, node, scope):
        stores.record(stores.MEMORY, LISTENERS, name, scope, node)


def _hears_clicks(call: Node) -> bool:
    """Such a listener answers the command's own buttons."""
    event = [word.strip("'\"").lower() for each in syntax.arguments(call)[:-1] for word in syntax.tokens(each)]
    return "interactioncreate" in event or "callback_query" in event


def _has_no_limit(arguments: list[Value]) -> bool:
    settings = [each for value in arguments[:1] for each in options(value)]
    return all(isinstance(each, Obj) and each.rest is None and _LIMITS.isdisjoint(each.fields) for each in settings)


def _speaks_up(call: Node, arguments: list[Value], scope: Scope) -> bool:
    """Whatever else a listener does is an effect by itself. It may be written further up a chain, as in `tap`."""
    if any(isinstance(each, Lib) and each.method in ("say", "respond") for each in arguments):
        return True
    edges = [each for each in scope.frame.edges if each.site is not None and syntax.contains(call, each.site)]
    frames = [frame for each in edges if not each.target.effect_free for frame in trace.acting_below(each.target)]
    return any(reminders.tells(sink) for frame in frames for sink in frame.sinks)


def _goes_on(library: Library, used: Lib, event: str | None, source: Node, site: Node, scope: Scope) -> bool:
    if event == "error":
        return False
    if package_state.promises_around(site, scope):
        # The call waits for the first event, so only a listener that stays after that one is left behind.
        stays = used.method in _REPEATS and event not in _OF_CONNECTING
        is_removed = package_state.calls_beside(site, _CLOSES, scope)
        return stays and not is_removed and lifetimes.outlives_the_call(source, used, scope)
    path = used.path.split(".")
    if _WATCHES.isdisjoint(path):
        if path[-2:-1] == ["client"] or lifetimes.outlives_the_call(source, used, scope):
            removals = package_state.calls_beside(site, _REMOVES, scope)
            return not any(_runs_with_the_call(each, site, scope) for each in removals)
        ends = used.method == "once" or event in _OF_CONNECTING or "Stream" in used.path
        if ends or library.name not in _STAY_OPEN:
            return False
    return not package_state.calls_beside(site, _CLOSES, scope)


def _ends_at_once(stream: Lib, call: Node) -> bool:
    """A stream that is made anew for each subscriber, or the latest value of one that keeps it."""
    if "Behavior" in stream.path or "Replay" in stream.path:
        return not {"take", "first"}.isdisjoint(syntax.tokens(syntax.callee(call)))
    return not any(name in stream.path for name in _HOT_STREAMS)


def _runs_with_the_call(removal: Node, listening: Node, scope: Scope) -> bool:
    """Not so where the listener removes itself once it has spoken, or where the caller is left to do it."""
    if not slicing.may_follow(scope.file, listening, removal):
        return False
    handed = {syntax.text(each) for each in syntax.arguments(listening)}
    for function in syntax.ancestors(scope.file.root, removal):
        if function.type in syntax.FUNCTIONS and not syntax.contains(function, listening):
            holder = syntax.wrapped(function)[1]
            name = syntax.property_name(holder if holder.type == "variable_declarator" else function)
            if syntax.contains(listening, function) or name in handed or holder.type == "return_statement":
                return False
    return True
