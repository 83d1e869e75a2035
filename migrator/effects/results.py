"""What a call into a package gives back, and the callbacks that it runs on the way."""

import re
from dataclasses import replace

from tree_sitter import Node

from migrator.analysis import builtins, calls, command_text, expressions, heap, helpers, members, shifted_words
from migrator.analysis.classes import ClassInfo
from migrator.analysis.graph import Scope, Sink
from migrator.analysis.values import (
    AMBIENT,
    CACHED,
    CHECK,
    CHOICE,
    LIVE,
    REPLY,
    RULE,
    STORED,
    UNDEFINED,
    USER,
    Class,
    Const,
    Func,
    Instance,
    Items,
    Lib,
    Obj,
    Template,
    Value,
    data,
    guess,
    join,
    loosen,
    options,
    string_of,
    taint_of,
)
from migrator.effects import places, replies
from migrator.effects.caches import CACHES
from migrator.effects.http import Client
from migrator.effects.rules import NEW, Library, Rule
from migrator.typescript import queries, syntax

REGISTERS = {
    "command",
    "action",
    "view",
    "use",
    "on",
    "once",
    "start",
    "help",
    "event",
    "message",
    "shortcut",
    "hears",
}
_HANDS_ON = re.compile(
    r"promisify|callbackify|(?:first|last)ValueFrom|from|of|forkJoin|sample\w*|first|last|head|nth|chunk|shuffle"
    r"|uniq\w*|compact|flatten\w*|(?:sort|order|group|key|min|max)By|find\w*|filter|reject|partition|take\w*|values"
    r"|clone\w*|memoize|once|debounce|throttle|partial|bind|match|chain|value|each|forEach|map|pMap|default"
)
_MAKES_PLAIN_DATA = re.compile(
    r"shuffle|sampleSize|cloneDeep|range|times|fill|chunk|uniq\w*|flatten\w*|(?:sort|order|group|key|count)By|map\w*"
    r"|fromPairs|zipObject|merge|defaults\w*|pick|omit|parse|safeLoad|load"
)
_WRAPS_A_FUNCTION = {"promisify", "callbackify", "memoize", "once", "debounce", "throttle", "partial", "wrap", "bind"}
_OPENS_A_BOX = re.compile(r"_?(?:unsafeU|u)nwrap\w*|expect|get\w*|or(?:Else|Null|Undefined|ElseGet|ElseThrow)|match")
# Their requests and queries run when they are awaited or subscribed to, except through these members.
_LAZY = ("@nestjs/axios", "knex", "nestjs-knex", "nest-knexjs", "objection", "drizzle-orm")
_RUNS_AT_ONCE = {"axiosRef", "batchInsert", "migrate", "seed", "execute", "run", "all", "get"}
_CALLED_BY_OTHERS = ("@nestjs/", "bullmq")  # the container calls a factory, and a job its worker's function
_SPAN = re.compile(r"(\d+(?:\.\d+)?) *(?!ms|mil)([smhdwy])[a-z]*", re.IGNORECASE)
_MILLISECONDS = {"s": 1e3, "m": 6e4, "h": 36e5, "d": 864e5, "w": 6048e5, "y": 315576e5}
_TAKES_OUT = {"get", "getOrThrow", "getStore", "peek"}  # of a setting, an in-process cache or a request's storage


def result_of(
    rule: Rule,
    library: Library | None,
    sink: Sink | None,
    callee: Lib,
    arguments: list[Value],
    scope: Scope,
    node: Node,
) -> Value:
    taint = (callee.taint | taint_of(arguments) & ~REPLY) & ~LIVE
    if sink is not None and sink.kind == "reply":
        taint = REPLY
    elif sink is not None:
        taint = taint & ~(RULE | CHOICE | CHECK) | (CACHED if sink.target in CACHES else STORED)
    elif callee.path.endswith(("conversations.open", "im.open")) and replies.all_are(
        places.first_filled(arguments, ("0.users", "0.user")), USER
    ):
        taint = REPLY
    first = expressions.argument(arguments, 0)
    subject = first.info if isinstance(first, Class) else callee.subject
    if callee.path.endswith("Queue") and guess(first):
        subject = guess(first)
    path = callee.path.removeprefix(NEW) if rule.returns in (None, "data") else rule.returns or ""
    onward = Lib(callee.package, path, subject, taint | LIVE, origin=callee.origin)
    if rule.defaults:
        parent = callee.origin if isinstance(callee.origin, Client) else Client(node.id)
        onward.origin = parent.extended(node.id, arguments)
    is_pure_package = library is not None and library.default == "pure"
    live = [each for each in arguments if each.taint & LIVE and not isinstance(each, Func | Class)]
    is_box = library is not None and library.name == "results"
    content = [callee.held] if is_box and callee.held else []
    results: list[Value] = []
    if taint_of(arguments) & LIVE:
        parameter: Value = replace(onward, path=rule.callback) if rule.callback else onward
        if onward.origin == heap.KEPT:
            parameter = replace(onward, path=rule.callback or path, origin=None)  # a listener is given a new event
        if is_pure_package and not rule.callback:
            parameter = join([data(taint), *content, *[members.element(each) for each in live]])
        elif rule.returns == "data" and not rule.callback:
            parameter = data(taint)
        results = [each for each in calls.hand_over(arguments, [parameter], scope, node) if each.taint & LIVE]
    if is_box:
        inside = [*content, *live, *results]
        if inside or "." not in callee.path:
            onward.held = join(inside or [data(taint)])
        return loosen(onward.held) if onward.held and _OPENS_A_BOX.fullmatch(callee.method) else onward
    if callee.held is not None and callee.held.taint & LIVE:
        is_a_parser = library is not None and library.name == "text"  # which hands its functions nodes of its own
        own: list[Value] = [replace(onward, path=rule.callback or path, held=None)] * 4
        gives_its_own = is_a_parser or (is_pure_package and rule.callback)
        results += calls.hand_over([callee.held], own if gives_its_own else arguments, scope, node)
    may_keep = library is not None and is_pure_package and library.keeps_functions
    is_made_at_boot = scope.frame.node is None or (may_keep and scope.frame.is_lasting)
    is_held = scope.frame.node is None or (is_made_at_boot and callee.path.startswith(NEW))
    if sink is None and is_held and callee.method not in REGISTERS:
        # No command runs where a constant or a field is made, so a function counts when its wrapper is used.
        functions = [each for each, _ in calls.functions_in([*arguments, callee])]
        onward.held = join([*functions]) if functions and not callee.package.startswith(_CALLED_BY_OTHERS) else None
    is_for_later = callee.path.startswith(NEW) or (rule.effect == "sql" and rule.returns is None)
    if sink is not None and sink.kind in ("write", "delete", "send") and _is_kept_unrun(scope, node):
        is_for_later = is_for_later or is_lazy(callee)
    if sink is not None and (is_for_later or rule.returns == "WriteStream"):
        onward.pending = sink
        return join([onward, *results])
    if sink is None:
        onward.pending = callee.pending
    if is_pure_package:
        results += _fill_first(callee, arguments, taint, scope, node)
    if is_pure_package and callee.method in _TAKES_OUT:
        default = expressions.argument(arguments, 1) if callee.path.startswith("ConfigService") else UNDEFINED
        return join([data(taint | AMBIENT), *results, *([default] if string_of(default) else [])])
    if is_pure_package and _HANDS_ON.fullmatch(callee.method):
        calls.call_changing(arguments, scope, node)
        results += [
            *live,
            *[each for each in arguments if isinstance(each, Func) and (wraps(callee) or callee.method == "default")],
        ]
    if is_made_at_boot and may_keep and _MAKES_PLAIN_DATA.fullmatch(callee.method):
        results.append(data(taint))  # so that changes to it are looked for
    if callee.method in ("sql", "raw", "gql") and isinstance(first, Const | Template) and sink is None:
        return replace(onward, held=first) if library and library.name in ("kysely", "drizzle") else first
    if callee.package == "ms" and (span := _SPAN.fullmatch(string_of(first) or "")):
        return Const(float(span[1]) * _MILLISECONDS[span[2].lower()])
    if rule.chained and _is_chained(node):
        return replace(onward, path=rule.chained)
    if rule.returns == "data":
        rows = [subject.record] if isinstance(subject, ClassInfo) and sink is not None else []
        is_still_to_run = onward.held or (onward.pending and is_lazy(onward))
        return join([onward if is_still_to_run else data(taint), *rows, *results])
    return join([onward, *results])


def wraps(helper: Lib) -> bool:
    """Whether it only gives a function that calls the one that it is handed."""
    return helper.method in _WRAPS_A_FUNCTION


def is_lazy(value: Lib) -> bool:
    is_of_a_builder = any(f"{value.package}/".startswith(f"{each}/") for each in _LAZY)
    return is_of_a_builder and _RUNS_AT_ONCE.isdisjoint(value.path.split("."))


def _is_kept_unrun(scope: Scope, node: Node) -> bool:
    """The chain of calls is made for a constant or a field, or is stored at start-up, without being awaited."""
    if scope.frame.node is not None and not scope.frame.is_lasting:
        return False
    while (outer := node.parent) is not None and outer.type in ("call_expression", *syntax.ACCESSES):
        if syntax.member_name(node := outer) in builtins.PROMISE_METHODS:
            return False
    is_stored = syntax.wrapped(node)[1].type in ("assignment_expression", "variable_declarator")
    return (scope.frame.node is None or is_stored) and not queries.is_awaited(node)


def _fill_first(callee: Lib, arguments: list[Value], taint: int, scope: Scope, node: Node) -> list[Value]:
    """Does what a helper such as `merge` does to its first argument, and gives back the instances in that."""
    if not helpers.may_change(callee.method):
        return []
    is_known = helpers.changes(callee.package, callee.method)
    instances: list[Value] = []
    for first in options(expressions.argument(arguments, 0)):
        if is_known and command_text.are_words(first):
            shifted_words.forget(first, scope)
        elif isinstance(first, Obj) or (is_known and isinstance(first, Items | Lib)):
            members.store(first, None, data(taint), scope, node)
        elif is_known and isinstance(first, Instance | Class):
            helpers.fill(callee.method, [first, *arguments[1:]], scope, node)
            instances.append(first)
    return instances


def _is_chained(node: Node) -> bool:
    """Whether a method is called on the result before it is awaited."""
    call = syntax.call_named_by(node)
    name = syntax.member_name(call.parent) if call is not None and call.parent is not None else None
    return name is not None and name not in builtins.PROMISE_METHODS
