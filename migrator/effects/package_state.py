"""State that a package keeps in the bot's memory, such as a client's defaults, a search index or a time zone."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from migrator.analysis import demand, expressions, lent, lifetimes, stores, timers
from migrator.analysis.graph import Scope
from migrator.analysis.values import (
    CALLER,
    INPUT,
    LIVE,
    PLAIN,
    STORED,
    Const,
    Lib,
    Value,
    fields_of,
    is_nullish,
    taint_of,
)
from migrator.effects.graph import Preparation
from migrator.effects.rules import Library, Rule
from migrator.typescript import slicing, syntax
from migrator.typescript.mutations import mutation_of, target_of

_HELPERS = ("dates", "text", "utilities")
_WITH_BUILDERS = ("discord", "message-builders")
_BUILDS = re.compile(r"set|add|splice")
_TAKES_SOMETHING_IN = re.compile(r"(?:set|remove|update|change)[A-Z]\w*|(?:add|create|insert|register)\w*|locale")
_GOES_WITH_A_REQUEST = re.compile(
    r"auth|token|api.?key|credential|cookie|client.?id|^timeout$|^user-agent$|^accept\b|^content-type$", re.IGNORECASE
)
_LENDS = ("get", "getOrThrow", "mget", "peek", "wrap")
_PAIRS = (
    (("connect", "connectAsync"), ("close", "disconnect", "quit", "end", "endAsync", "destroy")),
    (
        ("subscribe", "subscribeAsync", "psubscribe", "pSubscribe"),
        ("unsubscribe", "unsubscribeAsync", "punsubscribe", "pUnsubscribe"),
    ),
    (("use",), ("eject",)),
)


def note_assignment(
    library: Library | None, holder: Lib, name: str | None, value: Value, scope: Scope, node: Node
) -> None:
    if scope.interpreter.is_starting or (changed := changed_by(node)) is None:
        return
    is_chosen = bool(value.taint & INPUT)
    if library is not None and library.name == "images" and not is_chosen:
        return  # a canvas's pen is set anew for each stroke
    if library is not None and library.name in _HELPERS and _is_fixed(value, node) and _is_set_one_way(name, scope):
        return  # a formatter that sets its time zone or its precision
    if not lifetimes.outlives_the_call(changed, holder, scope) or (not is_chosen and _is_being_set_up(changed, scope)):
        return
    call = f"{holder.path}.{name or 'any'}"
    if not is_chosen and not is_nullish(value) and _is_for_a_request(name, value):
        line, in_catch = syntax.line(node), scope.frame.in_catch
        scope.frame.sinks.append(
            Preparation("write", stores.MEMORY, call, line, in_catch, subject=holder.path, site=node)
        )
    else:
        stores.record(stores.MEMORY, holder.path, call, scope, node)


def _is_set_one_way(member: str | None, scope: Scope) -> bool:
    assignments = scope.interpreter.project.index.assignments.get(member, ())
    return len({tuple(syntax.tokens(each.node)) for each in assignments}) == 1


def _is_fixed(value: Value, assignment: Node) -> bool:
    """A constant, a package's constant or a setting."""
    written = assignment.child_by_field_name("right") if assignment.type == "assignment_expression" else None
    if written is None or value.taint & (INPUT | CALLER | STORED | PLAIN):
        return False
    is_a_setting = syntax.member_name(syntax.callee(written)) in _LENDS or syntax.tokens(written)[:1] == ["process"]
    return isinstance(value, Const | Lib) or is_a_setting


def changed_by(site: Node) -> Node | None:
    """The object that an assignment, or a function such as `Object.assign` changes."""
    if (call := site if site.type == "call_expression" else syntax.call_named_by(site)) is not None:
        return next(map(syntax.unwrapped, syntax.arguments(call)), None)
    target = syntax.unwrapped(target_of(site))
    return syntax.receiver(target) if target.type in syntax.ACCESSES else None


def _is_for_a_request(name: str | None, value: Value) -> bool:
    if name in ("headers", "common") and (inside := fields_of(value)):
        return all(_is_for_a_request(*each) for each in inside.items())
    return bool(_GOES_WITH_A_REQUEST.search(name or ""))


def _is_being_set_up(holder: Node, scope: Scope) -> bool:
    """`if (!this.api) { this.api = create(); ... }`. Whether the assignment is a write is decided by itself."""
    interpreter, name, function = scope.interpreter, syntax.dotted_name(holder) or "", scope.frame.node
    if _is_just_made(name, holder, scope):
        return True
    if function is None or not scope.frame.is_named:
        return False
    parameters = [syntax.text(each.child_by_field_name("pattern") or each) for each in syntax.parameters(function)]
    root, calls = name.partition(".")[0], demand.callers(interpreter, scope.file, function).calls

    def name_at(call: Node) -> str:
        given = syntax.arguments(call)[parameters.index(root) :][:1] if root in parameters else []
        return (syntax.dotted_name(given[0]) or "") if given else name if root == "this" else ""

    return bool(calls) and all(file is scope.file and _is_just_made(name_at(call), call, scope) for file, call in calls)


def _is_just_made(name: str, site: Node, scope: Scope) -> bool:
    function = slicing.function_around(scope.file, site) or site
    for each in scope.interpreter.project.index.mutations(scope.file).within(function, name.partition(".")[0]):
        block = each.node.parent and each.node.parent.parent
        is_before = each.node.end_byte <= site.start_byte and block is not None and syntax.contains(block, site)
        made = each.node.child_by_field_name("right") if each.node.type == "assignment_expression" else None
        is_made = made is not None and syntax.unwrapped(made).type in ("new_expression", "call_expression")
        if scope.interpreter.project.index.bindings.of(scope.file, syntax.root_of(each.target)) is not None:
            continue  # a local variable that holds a shared client got it from elsewhere
        if is_before and is_made and f"{name}.".startswith(f"{syntax.dotted_name(each.target)}."):
            return True
    return False


def note_altering(callee: Lib, arguments: list[Value], scope: Scope, node: Node) -> None:
    """Closing a connection, or changing what it hears or how it asks, matters unless it is this call's own."""
    access, call = syntax.access_named_by(node), syntax.call_named_by(node)
    if scope.interpreter.is_starting or access is None or call is None:
        return
    holder = syntax.receiver(access)
    is_set_up = not taint_of(arguments) & INPUT and _is_being_set_up(holder, scope)
    if not is_set_up and not _is_one_of_a_pair(call, scope) and lifetimes.outlives_the_call(holder, callee, scope):
        stores.record(stores.MEMORY, callee.package, callee.method, scope, node)


def note_filling(callee: Lib, place: str, scope: Scope, node: Node) -> None:
    """The call may change one of its arguments, which matters unless that is this call's own."""
    index = int(place.partition(".")[0])
    for written in syntax.arguments(timers.call_at(node))[index : index + 1]:
        if not scope.interpreter.is_starting and lifetimes.outlives_the_call(written, callee, scope):
            stores.record(stores.MEMORY, syntax.dotted_name(written) or callee.package, callee.method, scope, node)


def _is_one_of_a_pair(call: Node, scope: Scope) -> bool:
    """The function leaves things as it found them: it closes what it opened, and drops what it subscribed to."""
    method = syntax.member_name(syntax.callee(call)) or ""
    holder = syntax.tokens(syntax.receiver(syntax.callee(call)))
    for begins, ends in _PAIRS:
        for other in calls_beside(call, ends if method in begins else begins if method in ends else (), scope):
            first, last = (call, other) if method in begins else (other, call)
            topics = [syntax.tokens(each) for one in (first, last) for each in syntax.arguments(one)[:1]]
            is_the_same = "subscribe" not in begins or topics[1:] in ([], topics[:1])
            is_in_order = slicing.may_follow(scope.file, first, last)
            if is_in_order and is_the_same and syntax.tokens(syntax.receiver(syntax.callee(other))) == holder:
                return True
    return False


def calls_beside(site: Node, methods: Iterable[str], scope: Scope) -> list[Node]:
    """The calls of such methods in the function that the site lies in, and in its closures."""
    index, function = scope.interpreter.project.index, scope.frame.node or site
    for promise in promises_around(site, scope)[:1]:
        function = slicing.function_around(scope.file, promise) or promise
    words = [word for method in methods for word in index.spelled(scope.file, method, function)]
    return [call for word in words if syntax.access_named_by(word) and (call := syntax.call_named_by(word))]


def promises_around(site: Node, scope: Scope) -> list[Node]:
    made = [each for each in syntax.ancestors(scope.file.root, site) if each.type == "new_expression"]
    return [each for each in made if syntax.dotted_name(syntax.callee(each)) == "Promise"]


def _note_building(callee: Lib, arguments: list[Value], scope: Scope, node: Node) -> None:
    """A shared builder keeps what is added to it. What is set lasts only until the next call, unless others show it."""
    adds, access = callee.method.startswith(("add", "splice")), syntax.access_named_by(node)
    if access is None or not (adds or (callee.method.startswith("set") and taint_of(arguments) & (INPUT | CALLER))):
        return
    holder, interpreter = syntax.receiver(access), scope.interpreter
    while holder.type == "call_expression" and _BUILDS.match(syntax.member_name(syntax.callee(holder)) or ""):
        holder = syntax.receiver(syntax.callee(holder))
    holder = syntax.unwrapped((slicing.definitions(interpreter.project.index, scope.file, holder) or [holder])[-1])
    name = syntax.dotted_name(holder)
    if name is None or interpreter.is_starting or not lifetimes.outlives_the_call(holder, callee, scope):
        return
    if holder.type == "identifier":
        uses = demand.uses_of_name(interpreter, scope.file, holder)
    elif (owner := scope.frame.owner) and not _is_a_getter(field := name.rpartition(".")[2], scope):
        uses = demand.uses_of_member(owner, field)
    else:
        return
    function = scope.frame.node or node
    elsewhere = [each for file, each in uses if file is not scope.file or not syntax.contains(function, each)]
    if adds or any(not syntax.is_declared_by(each) and mutation_of(each) is None for each in elsewhere):
        stores.record(stores.MEMORY, name, callee.method, scope, node)


def _is_a_getter(name: str, scope: Scope) -> bool:
    members = [each for info in scope.interpreter.classes.defining(name) for each in info.members[name]]
    return bool(members) and all(each.type == "method_definition" for each in members)


def note_remembering(callee: Lib, scope: Scope, node: Node) -> None:
    """An object such as a model's chat is changed by each call, which matters unless this call made it."""
    access = syntax.access_named_by(node)
    if lifetimes.outlives_the_call(syntax.receiver(access) if access is not None else node, callee, scope):
        stores.record(stores.MEMORY, callee.package, callee.method, scope, node)


def is_the_bots_own(changed: Node | None, rule: Rule, scope: Scope) -> bool:
    """`session.items.slice().sort()`, or `byRole[name].push(member)`. A table may hold a session's own lists."""
    if changed is None or rule.target not in ("session", stores.MEMORY):
        return False
    return lifetimes.is_a_copy(changed, scope) or (rule.target != "session" and lifetimes.is_a_bucket(changed, scope))


def note_call(library: Library, callee: Lib, arguments: list[Value], scope: Scope, node: Node) -> None:
    if callee.method in _LENDS and _lends(library, callee, scope, node):
        lent.watch_result(node, scope)
    if library.default == "pure":
        _note_helping(library, callee, arguments, scope, node)
    if library.name in _WITH_BUILDERS and "Builder." in callee.path:
        _note_building(callee, arguments, scope, node)


def _lends(library: Library, callee: Lib, scope: Scope, method: Node) -> bool:
    if library.name == "cache":
        return "keyv" not in callee.package  # which keeps a text, and parses it anew each time
    # A helper's `get(object, path)` gives a part of what it is handed, and a request's storage ends with the call.
    is_a_helper = library.name in _HELPERS and callee.path in ("get", "default.get")
    if library.default != "pure" or is_a_helper or callee.package in scope.interpreter.conventions.storages:
        return False
    access = syntax.access_named_by(method)
    return (
        access is None
        or bool(syntax.dotted_name(access))
        or lifetimes.outlives_the_call(syntax.receiver(access), callee, scope)
    )


def _note_helping(library: Library, callee: Lib, arguments: list[Value], scope: Scope, node: Node) -> None:
    """A helper that is given the user's input, and whose result is dropped, was called to keep that input."""
    timers.called_helper(callee, expressions.argument(arguments, 0), scope, node)
    if library.name not in _HELPERS or taint_of(arguments) & (INPUT | LIVE) != INPUT:
        return
    access = syntax.access_named_by(node)
    call = syntax.call_of(access) if access is not None and syntax.dotted_name(access) else None
    if call is None or access is None or not _TAKES_SOMETHING_IN.fullmatch(callee.method):
        return
    is_dropped = syntax.wrapped(call)[1].type == "expression_statement"
    if is_dropped and lifetimes.outlives_the_call(syntax.receiver(access), callee, scope):
        stores.record(stores.MEMORY, callee.package, callee.method, scope, node)
