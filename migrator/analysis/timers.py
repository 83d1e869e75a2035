"""Timers and pauses that may outlast the call. What follows them decides whether they are reminders."""

from __future__ import annotations

from dataclasses import dataclass
from math import inf, prod

from tree_sitter import Node

from migrator.analysis import builtins, expressions, stores
from migrator.analysis.graph import Edge, Scope, Sink
from migrator.analysis.values import (
    AMBIENT,
    CACHED,
    CLOCK,
    DATA,
    INPUT,
    LIVE,
    PLAIN,
    STORED,
    Const,
    Func,
    Lib,
    Value,
    options,
    use,
)
from migrator.typescript import slicing, syntax

_A_LATER_TIME = 60_000  # ms; a shorter delay only puts off the answer
_A_MOMENT = 500  # ms
_A_SLOW_BEAT = 10_000  # ms; what repeats faster until it stops itself is an animation
_FOR_LONG = Const(inf)
_STREAMS = {("rxjs", "timer"), ("rxjs", "interval"), ("rxjs", "delay")}
_SLEEPS = {
    *(("timers/promises", "setTimeout"), ("timers/promises", "wait"), ("delay", "default"), ("bluebird", "delay")),
    *(("sleep-await", "sleepAwait"), ("sleep-await", "sleep")),
}
_LEAVES_A_LOOP = ("break_statement", "return_statement", "throw_statement")
_LOOPS_AND_CATCHES = ("for_statement", "for_in_statement", "while_statement", "do_statement", "catch_clause")


@dataclass(slots=True, eq=False)
class Wait(Sink):
    is_pause: bool = False  # the code after it waits, and not a callback
    is_long: bool = False  # surely, or if the user says so; otherwise the delay is not known


def started(name: str, delay: Value, callbacks: list[Edge], scope: Scope, node: Node) -> None:
    """A reminder, or a job that repeats. A time limit and a spinner end with the call."""
    if all(edge.target.effect_free for edge in callbacks):
        return
    frame = scope.frame
    index, call = scope.interpreter.project.index, call_at(node)
    cancels = [each for word in builtins.CANCELS_A_TIMER for each in index.spelled(scope.file, word, frame.node)]
    # A timer that only its own callback cancels runs on after the call.
    if frame.node and any(not syntax.contains(call, each) for each in cancels):
        return
    if name == "setInterval" and not (frame.node and cancels):
        stores.record(stores.TIMER, "a timer", name, scope, node)
    else:
        use(delay)
        is_a_watch = name == "setInterval" and any(each >= _A_SLOW_BEAT for each in _lengths(delay))
        _note(name, _FOR_LONG if is_a_watch else delay, syntax.arguments(call)[1:2], scope, node, is_pause=False)


def promised(executor: Value, scope: Scope, node: Node) -> None:
    """`new Promise((resolve) => setTimeout(resolve, delay))`."""
    if not isinstance(executor, Func) or not syntax.contains(node, executor.node):
        return
    index, file = scope.interpreter.project.index, scope.file
    resolve = [syntax.tokens(each)[0] for each in syntax.parameters(executor.node)[:1]]
    body = executor.node.child_by_field_name("body")
    for word in index.spelled(file, "setTimeout", body) if resolve else ():
        written = syntax.arguments(call_at(word))
        uses = list(index.spelled(file, resolve[0], body))
        if len(written) > 1 and uses and all(syntax.contains(written[0], each) for each in uses):
            delay = _definition(written[1], scope) if _is_declared_in(written[1], executor.node, scope) else written[1]
            _note("setTimeout", expressions.evaluate(delay, scope), [delay], scope, node, is_pause=True)


def _is_declared_in(name: Node, function: Node, scope: Scope) -> bool:
    binding = scope.interpreter.project.index.bindings.of(scope.file, name) if name.type == "identifier" else None
    return binding is not None and syntax.contains(function, binding.declaration)


def paused(name: str, delay: Value, scope: Scope, node: Node) -> None:
    _note(name, delay, syntax.arguments(call_at(node))[:1], scope, node, is_pause=True)


def called_helper(callee: Lib, delay: Value, scope: Scope, node: Node) -> None:
    """`wait(ms)` or `timer(ms)`."""
    helper = (callee.package.removeprefix("node:").removesuffix("/operators"), callee.method)
    if helper in _SLEEPS:
        paused(callee.method, delay, scope, node)
    elif helper in _STREAMS:
        call = call_at(node)
        written = syntax.arguments(call)[:1]
        call = slicing.call_led_by(call) or call
        while call.parent is not None and (onward := syntax.call_of(call.parent)) is not None:
            if syntax.member_name(call.parent) == "subscribe":
                ends = any(each.startswith(("take", "first")) for each in syntax.tokens(call))
                delay = _FOR_LONG if callee.method == "interval" and not ends else delay
                _note(callee.method, delay, written, scope, call.parent.children[-1], is_pause=False)
                return
            call = onward
        _note(callee.method, delay, written, scope, slicing.call_led_by(call) or call, is_pause=True)


def collecting(name: str, limit: Value, scope: Scope, node: Node) -> None:
    """A collector that is open as long as the user says is a poll or a giveaway. Any other limit is a time-out."""
    scope.frame.source_reach = stores.SOURCES_MATTER
    if _is_up_to_the_user(limit):
        stores.record(stores.TIMER, "a timer", name, scope, node)


def called_waiting(function: Func, arguments: list[Value], scope: Scope, node: Node) -> None:
    """A function that waits as long as it is told is judged at each call, since widening hides a delay's source."""
    for index, is_pause in list(scope.interpreter.waits[function.node.id]):
        delay, written = expressions.argument(arguments, index), syntax.arguments(call_at(node))[index : index + 1]
        if all(isinstance(each, Lib) or not each.taint & LIVE for each in options(delay)):
            _note(function.name or "setTimeout", delay, written, scope, node, is_pause=is_pause)


def call_at(site: Node) -> Node:
    return syntax.call_named_by(site) or site


def is_repeated(function: Node | None, site: Node) -> bool:
    """In a loop or after a failure, a pause sets the pace of polls and retries."""
    return function is not None and any(each.type in _LOOPS_AND_CATCHES for each in syntax.ancestors(function, site))


def _is_endless(function: Node | None, site: Node) -> bool:
    """In a `while (true)` or a `for (;;)` that nothing leaves."""
    for loop in syntax.ancestors(function, site) if function is not None else ():
        test = loop.child_by_field_name("condition") if loop.type in _LOOPS_AND_CATCHES else None
        if test is not None and syntax.unwrapped(test).type in ("true", "empty_statement", ";"):
            return not any(each.type in _LEAVES_A_LOOP for each in slicing.below(loop))
    return False


def _note(call: str, delay: Value, written: list[Node], scope: Scope, node: Node, *, is_pause: bool) -> None:
    frame = scope.frame
    use(delay)
    if is_pause and _is_endless(frame.node, node):
        delay, written = _FOR_LONG, []
    if any(_is_short(each, scope) for each in written):
        return
    sets_a_pace = is_pause and is_repeated(frame.node, node)
    if not sets_a_pace:
        names = _note_parameters(written, scope, is_pause=is_pause)
        if is_pause and frame.is_named and names and names == written:
            return  # a plain `sleep`, which is judged where it is called
    if not sets_a_pace and not isinstance(delay, Const):
        frame.source_reach = stores.SOURCES_MATTER
    lengths = [*_lengths(delay), *[_product(each, scope) for each in written if not isinstance(delay, Const)]]
    is_long = _is_up_to_the_user(delay) or any(each > _A_LATER_TIME for each in lengths)
    if is_long or (not sets_a_pace and any(map(_is_not_known, options(delay)))):
        wait = Wait("write", stores.TIMER, call, syntax.line(node), frame.in_catch, subject="a timer", site=node)
        wait.is_pause, wait.is_long = is_pause, is_long
        frame.sinks.append(wait)


def _is_up_to_the_user(delay: Value) -> bool:
    """And not only picked by them from among constants."""
    return delay.taint & (INPUT | STORED) == INPUT and not all(isinstance(each, Const) for each in options(delay))


def _is_not_known(delay: Value) -> bool:
    is_a_duration = isinstance(delay, Lib) and "Millis" in delay.method and not delay.method.startswith("seconds")
    return is_a_duration or bool(delay.taint & (STORED | CACHED | PLAIN | CLOCK | AMBIENT))


def _lengths(delay: Value) -> list[float]:
    return [each.value for each in options(delay) if isinstance(each, Const) and isinstance(each.value, float)]


def _definition(delay: Node, scope: Scope) -> Node:
    """What a variable that is set once was given, or the expression itself."""
    given = slicing.definitions(scope.interpreter.project.index, scope.file, delay := syntax.unwrapped(delay))
    is_set_once = len(given) == 1 and given[0].end_byte <= delay.start_byte
    is_a_default = is_set_once and syntax.wrapped(given[0])[1].type != "variable_declarator"
    return syntax.unwrapped(given[0]) if is_set_once and not is_a_default else delay


def _is_short(delay: Node, scope: Scope) -> bool:
    """By how it is written: a variable of small numbers, a moment for each letter, or `Math.min` with a bound."""
    given = slicing.definitions(scope.interpreter.project.index, scope.file, syntax.unwrapped(delay))
    if len(given) > 1 and all(each.type == "number" for each in given):
        return (
            syntax.wrapped(given[0])[1].type == "variable_declarator"
            and sum(_product(each, scope) for each in given) < _A_LATER_TIME
        )
    delay = _definition(delay, scope)
    if syntax.operator(delay) == "*" and "length" in map(syntax.member_name, syntax.parts(delay)):
        return any(each.type == "number" for each in syntax.parts(delay)) and _product(delay, scope) < _A_MOMENT
    if delay.type != "call_expression" or syntax.dotted_name(syntax.callee(delay)) != "Math.min":
        return False
    bounds = [each for each in syntax.arguments(delay) if each.type == "number" or syntax.dotted_name(each)]
    values = [expressions.evaluate(each, scope) for each in bounds]
    return any(length <= _A_LATER_TIME for each in values if isinstance(each, Const) for length in _lengths(each))


def _product(delay: Node, scope: Scope) -> float:
    """Of `minutes * 60_000`, which the interpreter does not work out for a parameter. Any other factor is over 1."""
    if syntax.operator(product := _definition(delay, scope)) == "*":
        return prod(_product(each, scope) for each in syntax.parts(product))
    factor = expressions.evaluate(delay, scope) if delay.type in ("number", "identifier") else DATA
    use(factor)
    return factor.value if isinstance(factor, Const) and isinstance(factor.value, float) else 1.01


def _note_parameters(delay: list[Node], scope: Scope, *, is_pause: bool) -> list[Node]:
    """Gives the names in the delay that are parameters."""
    found: list[Node] = []
    index, file = scope.interpreter.project.index, scope.file
    sources = slicing.sources(index, file, delay)
    if any(each.type == "await_expression" for each in sources):
        return found
    for name in [node for source in sources for _, node in slicing.dotted_names(source)]:
        binding = index.bindings.of(file, name) if name.type == "identifier" else None
        parameters = syntax.parameters(binding.scope) if binding and binding.scope.type in syntax.FUNCTIONS else []
        if binding is not None and binding.declaration in parameters:
            pattern = binding.declaration.child_by_field_name("pattern") or binding.declaration
            if pattern.type == "identifier":
                waits = scope.interpreter.waits.setdefault(binding.scope.id, {})
                waits[parameters.index(binding.declaration), is_pause] = None
                found.append(name)
    return found
