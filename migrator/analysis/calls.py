"""Calls: finding what is called, and linking the caller's frame to the callee's."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from tree_sitter import Node

from migrator.analysis import (
    ambient,
    builtins,
    changed_arguments,
    collections,
    declared,
    expressions,
    implicit,
    instances,
    language,
    members,
    names,
    promises,
    stores,
    timers,
    widening,
)
from migrator.analysis.graph import EXACTLY, VALUES, Edge, Frame, Scope
from migrator.analysis.values import (
    AMBIENT,
    CACHED,
    CALLER,
    DATA,
    LIVE,
    PLAIN,
    STORED,
    UNDEFINED,
    Applied,
    Callback,
    Class,
    Const,
    Data,
    Exports,
    Func,
    Instance,
    Items,
    Lib,
    Obj,
    Proxy,
    Shape,
    Union,
    Unknown,
    Value,
    data,
    is_absent,
    is_nullish,
    join,
    options,
    taint_of,
    tainted,
    use,
)
from migrator.typescript import slicing, syntax
from migrator.typescript.mutations import MUTATING_METHODS

if TYPE_CHECKING:
    from migrator.analysis.interpreter import Interpreter

_OF_CLIENTS_TOO = ("set", "add", "delete", "clear")
_MOST_FRAMES = 16
_ANY_METHOD = (Lib, Unknown, Exports, Shape, Proxy, Func, Callback)


def call_expression(node: Node, scope: Scope) -> Value:
    written = node.child_by_field_name("function")
    kind = written.type if written else None
    if kind == "member_expression" and written and (property_ := written.child_by_field_name("property")):
        return _call_access(written, syntax.text(property_), property_, node, scope)
    if kind == "identifier" and written:
        return _call_value(written, node, scope)
    if kind in ("unary_expression", "binary_expression"):
        # The grammar has put an operator inside the callee. Its other operand still counts.
        others = [expressions.evaluate(part, scope) for part in syntax.parts(written)[:-1]]
        return join([data(taint_of(others)), _call_written(syntax.callee(node), node, scope)])
    return _call_written(syntax.callee(node), node, scope)


def _call_written(written: Node, node: Node, scope: Scope) -> Value:
    written = syntax.unwrapped(written) if written.type == "parenthesized_expression" else written
    if (name := syntax.member_name(written)) is None:
        return _call_value(written, node, scope)
    return _call_access(written, name, written.child_by_field_name("property") or node, node, scope)


def _call_value(written: Node, node: Node, scope: Scope) -> Value:
    callee = expressions.evaluate(written, scope)
    arguments = _arguments(node, scope)
    if type(callee) is Func:
        arguments += expressions.substitutions(node, scope)
        return _judged(call(callee, arguments, scope, node), callee.name or "", arguments, scope, node)
    if written.type == "subscript_expression" and callee.taint & LIVE == 0 and not is_nullish(callee):
        return _not_found("a method that is picked by a computed name", arguments, scope, node)
    return call(callee, arguments, scope, node)


def _call_access(access: Node, name: str, property_: Node, node: Node, scope: Scope) -> Value:
    holder = access.child_by_field_name("object") or access
    receiver = expressions.evaluate(holder, scope)
    is_missing = is_nullish(receiver) or (is_absent(receiver) and access.child_by_field_name("optional_chain"))
    # A promise stands for its value, so one of nothing still has `then`.
    if is_missing and name not in builtins.PROMISE_METHODS:
        return UNDEFINED
    frame, interpreter = scope.frame, scope.interpreter
    arguments = _arguments(node, scope)
    if interpreter.booting and node.id in interpreter.registered:
        return receiver
    if type(receiver) is Instance and _is_optional_call(node) and _lacks(receiver, name, scope, node):
        return UNDEFINED
    first_edge = len(frame.edges)
    if name in interpreter.conventions.notable_methods:
        interpreter.conventions.called(receiver, name, arguments, scope, property_)
    result = call_method(receiver, name, arguments, scope, property_)
    if type(result) not in (Data, Lib) and _may_be_missing(receiver) and _is_an_optional_chain(node):
        result = join([result, UNDEFINED])
    if len(frame.edges) == first_edge:
        return result
    if type(frame.this) is Instance and (optional := frame.this.info.optional_properties):
        frame.edges[first_edge].optional |= syntax.member_name(syntax.unwrapped(holder)) in optional
    return _judged(result, name, arguments, scope, property_)


def _may_be_missing(value: Value) -> bool:
    if type(value) is Union:
        return any(map(_may_be_missing, value.options))
    return type(value) in (Data, Lib, Shape) or (type(value) is Instance and value.is_record)


def _is_an_optional_chain(link: Node | None) -> bool:
    while link is not None:
        if link.child_by_field_name("optional_chain") or (link.type == "call_expression" and _is_optional_call(link)):
            return True
        inner = link.child_by_field_name("function") or link.child_by_field_name("object")
        link = inner or (link.child(0) if link.type == "non_null_expression" else None)
    return False


def _is_optional_call(call: Node) -> bool:
    return call.child_count > 2 and syntax.has_token(call, "?.")


def _arguments(call: Node, scope: Scope) -> list[Value]:
    """With them, a call that is known to change lasting state has all that it needs."""
    arguments = expressions.arguments_of(call, scope)
    if call.id in scope.interpreter.watched:
        stores.reached(call, taint_of(arguments), scope)
    return arguments


def _lacks(receiver: Instance, name: str, scope: Scope, node: Node) -> bool:
    if not receiver.is_record and not defines(receiver, name):
        found = members.member(receiver, name, scope, node)
        return is_absent(found) or not (found.taint & LIVE or receiver.is_provider)
    return False


def resolver() -> Callback:
    """A promise's `resolve` or `reject`."""
    return Callback(is_given=True)


def _judged(result: Value, name: str, arguments: list[Value], scope: Scope, node: Node) -> Value:
    is_told = taint_of(arguments) & CALLER
    return scope.interpreter.conventions.result(result, name, arguments, scope, node) if is_told else result


def new_expression(node: Node, scope: Scope) -> Value:
    callee = expressions.evaluate(syntax.callee(node), scope)
    arguments = _arguments(node, scope)
    made = []
    for option in options(callee):
        if isinstance(option, Class):
            made.append(instances.construct(option.info, arguments, scope, node))
        elif isinstance(option, Lib) and option.package == names.LANGUAGE:
            made.append(language.construct(option.path, arguments, scope, node))
        elif isinstance(option, Lib) and option.path == "Function" and language.only_imports(arguments):
            made.append(Lib(names.LANGUAGE, "require"))
        elif isinstance(option, Lib):
            made.append(call(replace(option, path=f"new {option.path}"), arguments, scope, node))
        elif isinstance(option, Func):
            made += [call(option, arguments, scope, node), Unknown(f"an instance of {option.name or 'a function'}")]
        else:
            made.append(option if isinstance(option, Instance) else call(option, arguments, scope, node))
    return join(made)


def call_method(receiver: Value, name: str, arguments: list[Value], scope: Scope, node: Node) -> Value:
    if type(receiver) is Union:
        present = _that_may_have(receiver, name, len(arguments))
        if name in builtins.PROMISE_METHODS:
            present += filter(is_nullish, receiver.options)
        results = [call_method(option, name, arguments, scope, node) for option in present]
        # Beside a package's object, data would pass for a second client, of unknown type.
        missing = UNDEFINED if results and all(type(each) is Lib for each in results) else DATA
        return join([*results, *[missing] * (len(present) < len(receiver.options))], receiver.taint & ~LIVE)
    if name in builtins.PROMISE_METHODS and not defines(receiver, name) and not _builds(receiver, name, arguments):
        return promises.as_tested(collections.settle(receiver, name, arguments, scope, node), node)
    if not receiver.taint & LIVE:
        return _call_on_data(receiver, name, arguments, scope, node)
    if type(receiver) is instances.Super:
        found = instances.super_member(receiver, name, scope, node)
        if found.taint & LIVE:
            return call(found, arguments, scope, node)
        return _call_inherited(receiver.instance, name, arguments, scope, node)
    if name in ("bind", "call", "apply") and isinstance(receiver, Func | Lib | Callback):
        return _rebound(receiver, name, arguments, scope, node)
    if name == "deref" and not arguments and not defines(receiver, name):
        return receiver
    if type(receiver) is Proxy and (trapped := implicit.trap(receiver, "get", [Const(name), receiver], scope, node)):
        is_built_in = not trapped.taint & LIVE and name in builtins.METHODS
        return (
            call_method(receiver.target, name, arguments, scope, node)
            if is_built_in
            else call(trapped, arguments, scope, node)
        )
    if type(receiver) is Proxy:
        if name in MUTATING_METHODS and not defines(receiver.target, name):
            implicit.trap(receiver, "set", [DATA, expressions.argument(arguments, 0), receiver], scope, node)
        return call_method(receiver.target, name, arguments, scope, node)
    if type(receiver) in (Lib, Unknown, Exports) or defines(receiver, name):
        return _call_member(members.member(receiver, name, scope, node), name, arguments, scope, node)
    if isinstance(receiver, Instance | Class | Shape) or (isinstance(receiver, Obj) and receiver.rest is not None):
        found = (
            members.member(receiver, name, scope, node) if name not in builtins.METHODS or _is_open(receiver) else DATA
        )
        if any(isinstance(each, _ANY_METHOD) for each in options(found)) and name not in builtins.OF_EVERY_OBJECT:
            return _call_member(found, name, arguments, scope, node)
        if isinstance(receiver, Instance | Class) and _is_open(receiver):
            return _call_inherited(receiver, name, arguments, scope, node)
    return _call_on_data(receiver, name, arguments, scope, node)


def _builds(receiver: Value, name: str, arguments: list[Value]) -> bool:
    """A builder's `then`, as in `when(test).then(value)`."""
    is_given_data = bool(arguments) and not any(each.taint & LIVE or is_nullish(each) for each in arguments)
    return name == "then" and type(receiver) is Lib and is_given_data


def _that_may_have(receiver: Union, name: str, count: int) -> list[Value]:
    """Where some of the values have the method, the code has narrowed the others away, or they stand for "missing"."""
    present = [each for each in receiver.options if not is_nullish(each)]
    fewest, most = builtins.ARITY.get(name, (0, count))
    is_built_in = name in builtins.METHODS and fewest <= count <= most

    if (
        any(type(each) in (Items, Obj, Lib) and each.taint & LIVE for each in present)
        and name in builtins.VISITING_METHODS
    ):
        present = [each for each in present if each.taint & LIVE]

    def has(value: Value) -> bool:
        if isinstance(value, Instance | Class):
            base = value.info.lineage[-1].base
            return (
                defines(value, name)
                or base is not None
                or value.info.file.damaged
                or (is_built_in and not _is_open(value))
            )
        if isinstance(value, Obj) and value.rest is not None and value.rest.taint & LIVE:
            return True
        return is_built_in or defines(value, name) or (isinstance(value, _ANY_METHOD) and not is_absent(value))

    return [each for each in present if has(each)] or present


def _call_member(found: Value, name: str, arguments: list[Value], scope: Scope, node: Node) -> Value:
    if isinstance(found, Unknown):
        scope.sink("unknown", found.what, name, node)
        hand_over(arguments, [found], scope, node)
        return Unknown(found.what)
    return call(found, arguments, scope, node)


def _call_inherited(receiver: Value, name: str, arguments: list[Value], scope: Scope, node: Node) -> Value:
    """A method that none of the instance's classes has."""
    info = receiver.info if isinstance(receiver, Instance | Class) else None
    if info is None or not (name in builtins.OF_EVERY_OBJECT or instances.built_in_base(info)):
        return _not_found(f"{name}, which {info.name if info else 'its class'} does not have", arguments, scope, node)
    if name in MUTATING_METHODS and isinstance(receiver, Instance) and receiver.is_lasting:
        stores.record(stores.MEMORY, info.name, f"{info.name}.{name}", scope, node)
    return tainted(_call_on_data(DATA, name, arguments, scope, node), AMBIENT)


def defines(receiver: Value, name: str) -> bool:
    if type(receiver) is Obj:
        return not receiver.is_map and name in receiver.fields
    return (type(receiver) is Instance or type(receiver) is Class) and receiver.info.has(name)


def _is_open(receiver: Value) -> bool:
    """Whether a method with a name such as `find` or `delete` may be a package's or an interface's."""
    if isinstance(receiver, Obj):
        return not receiver.is_map
    return not (isinstance(receiver, Instance) and receiver.is_record)


def _call_on_data(receiver: Value, name: str, arguments: list[Value], scope: Scope, node: Node) -> Value:
    if name in ("call", "apply", "bind"):
        return receiver if name == "bind" else call(receiver, arguments[1:], scope, node)
    if name in builtins.OF_COLLECTIONS and type(receiver) is Obj and receiver.is_map:
        return language.collection_method(receiver, name, arguments, scope, node)
    if name == "pipe":
        is_helper, changes = scope.interpreter.libraries.has_no_effects, scope.interpreter.libraries.changes
        for each in [each for each in arguments if each.taint & LIVE and type(each) is not Func]:
            is_quiet = isinstance(each, Lib) and (is_helper(each.package) or each.taint != LIVE) and not each.pending
            if not is_quiet or (isinstance(each, Lib) and changes(members.step(each, "write"))):
                call_method(each, "write", [receiver], scope, node)
    if name in _OF_CLIENTS_TOO and type(receiver) is Data and receiver.taint & AMBIENT and _is_untraced(node, scope):
        return _not_found(f"{name}, on a value of unknown type", arguments, scope, node)
    if name == "next" and arguments and type(receiver) is Data and receiver.taint & AMBIENT:
        return _not_found("next, on an observer whose subscribers were not found", arguments, scope, node)
    fewest, most = builtins.ARITY.get(name, (0, len(arguments)))
    if fewest <= len(arguments) <= most or type(receiver) in (Obj, Items):
        if name in builtins.METHODS:
            return collections.method(receiver, name, arguments, scope, node)
        if name in builtins.VALUE_METHODS and not entities_with(name, scope.interpreter):
            inside = [Obj({"value": members.element(receiver)}, DATA)] if name == "next" else []
            return join(
                [data(receiver.taint | taint_of(arguments)), *inside, *hand_over(arguments, [DATA], scope, node)]
            )
    # Data that has lost its type on the way may be one of the project's entities.
    entities = entities_with(name, scope.interpreter)
    results = [call(instances.member(each, name, scope, node), arguments, scope, node) for each in entities]
    if entities and (
        receiver.taint & (STORED | PLAIN | CACHED) or name in builtins.VALUE_METHODS or not receiver.taint & AMBIENT
    ):
        return join(results)
    if not receiver.taint & (AMBIENT | STORED | CACHED) and _is_tested_for(node, scope):
        return join([DATA, *results])  # an optional callback that was not given
    return _not_found(f"{name}, on a value of unknown type", arguments, scope, node)


def _is_untraced(method: Node, scope: Scope) -> bool:
    """Whether what it is called on is neither known state of the bot's, nor made on the spot."""
    access = syntax.access_named_by(method)
    call = syntax.call_of(access) if access is not None else None
    if access is None or call is None or call.id in scope.interpreter.watched:
        return False
    holder = syntax.receiver(access)
    if holder.type in ("this", "super") or syntax.member_name(holder) in ("searchParams", "headers"):
        return False
    sources = slicing.definitions(scope.interpreter.project.index, scope.file, holder) or [holder]
    is_a_parameter = sources == [holder] and holder.type == "identifier"
    return not is_a_parameter and not any(syntax.root_of(each).type == "new_expression" for each in sources)


def _is_tested_for(method: Node, scope: Scope) -> bool:
    """`options.done?.()`, or `if (options.done) options.done()`."""
    access = syntax.access_named_by(method)
    call = syntax.call_of(access) if access is not None else None
    if access is None or call is None or scope.frame.node is None:
        return False
    tested = {
        name
        for test in slicing.tests_before(scope.frame.node, call)
        for name, each in slicing.dotted_names(test)
        if not syntax.call_of(each)
    }
    return _is_optional_call(call) or syntax.dotted_name(access) in tested


def entities_with(name: str, interpreter: Interpreter) -> list[Instance]:
    classes = [info for info in interpreter.classes.defining(name) if not info.is_injectable]
    return [info.record for info in classes if any(each.type == "method_definition" for each in info.members[name])]


def _not_found(what: str, arguments: list[Value], scope: Scope, node: Node) -> Value:
    scope.sink("unknown", scope.frame.name, what, node)
    return join([data(taint_of(arguments)), *hand_over(arguments, [DATA], scope, node)])


def _has_its_own(holder: Lib, method: str, scope: Scope) -> bool:
    """As `Reflect.apply`, lodash's `bind` and a client's `call` are."""
    if method == "bind":
        return holder.path in ("default", "_") and scope.interpreter.libraries.is_a_helper(holder.package)
    return holder.path == "Reflect" or (method == "call" and holder.package != names.LANGUAGE)


def _rebound(callee: Func | Lib | Callback, how: str, arguments: list[Value], scope: Scope, node: Node) -> Value:
    if isinstance(callee, Lib) and _has_its_own(callee, how, scope):
        return call(members.step(callee, how), arguments, scope, node)
    rest = arguments[1:]
    if how == "apply" and rest:
        given = rest[0]
        is_exact = isinstance(given, Items) and given.exact
        rest = (
            given.items
            if isinstance(given, Items) and is_exact
            else [expressions.Spread(members.element(given), given.taint)]
        )
    if isinstance(callee, Func):
        this = (
            arguments[0]
            if arguments and arguments[0].taint & LIVE and callee.node.type != "arrow_function"
            else callee.this
        )
        callee = replace(callee, this=this, bound=(*callee.bound, *rest) if how == "bind" else callee.bound, frames=[])
    return callee if how == "bind" else call(callee, rest, scope, node)


def call(callee: Value, arguments: list[Value], scope: Scope, node: Node) -> Value:
    if type(callee) is Func:
        result = _call_function(callee, arguments, scope, node)
        if (callee.name or node.type == "call_expression") and not scope.interpreter.booting:
            changed_arguments.note(callee, arguments, scope, node)
            if callee.node.id in scope.interpreter.waits:
                timers.called_waiting(callee, arguments, scope, node)
        return result
    if type(callee) is Lib:
        if callee.package == names.LANGUAGE:
            result = language.call(callee.path, arguments, scope, node)
            return promises.as_tested(result, node) if callee.path.startswith("Promise.") else result
        if (stored := ambient.from_storage(callee, arguments, scope, node)) is not None:
            return stored
        interpreter = scope.interpreter
        was_probing, interpreter.probing = interpreter.probing, EXACTLY  # the container keeps what it reads
        delivered = interpreter.container.deliver(scope, callee, arguments, node)
        interpreter.probing = was_probing
        if delivered is not None and arguments:
            use(arguments[0])
        return delivered or scope.interpreter.libraries.call(scope, callee, arguments, node)
    if type(callee) is Union:
        # Beside something callable, plain data only says that it may be missing.
        live: list[Value] = [each for each in callee.options if isinstance(each, (*_ANY_METHOD, Applied, Class))]
        live = [each for each in live if not is_absent(each)] or live
        results = [call(each, arguments, scope, node) for each in live or [data(callee.taint)]]
        return join(
            [*results, *[data(callee.taint & ~AMBIENT | taint_of(arguments))] * (len(live) < len(callee.options))]
        )
    if isinstance(callee, Proxy):
        trapped = implicit.trap(callee, "apply", [DATA, expressions.rest_of(arguments, 0)], scope, node)
        return trapped or call(callee.target, arguments, scope, node)
    if isinstance(callee, instances.Super):
        constructor = instances.super_member(callee, "constructor", scope, node)
        return call(constructor, arguments, scope, node) if isinstance(constructor, Func) else DATA
    if isinstance(callee, Callback):
        callee.calls.setdefault(tuple(each.key(3) for each in arguments), arguments)
        if callee.is_late:
            hand_over(arguments, [DATA], scope, node)
        return data(PLAIN)
    if isinstance(callee, Applied):
        return replace(callee, arguments=[*callee.arguments, *arguments])
    if isinstance(callee, Unknown):
        scope.sink("unknown", callee.what, syntax.text(node)[:60] if node.child_count == 0 else callee.what, node)
        hand_over(arguments, [callee], scope, node)
        return callee
    if callee.taint & (AMBIENT | STORED | CACHED | PLAIN) or isinstance(callee, Shape):
        name = syntax.text(node) if node.child_count == 0 else syntax.dotted_name(syntax.callee(node))
        return _not_found(f"{name or 'a function'}, whose code was not found", arguments, scope, node)
    hand_over(arguments, [DATA], scope, node)
    return data(callee.taint | taint_of(arguments))


def _call_function(function: Func, arguments: list[Value], scope: Scope, node: Node) -> Value:
    if function.bound:
        arguments = [*function.bound, *arguments]
    taint = taint_of(arguments)
    if taint & LIVE and function.name is not None and scope.interpreter.crossings:
        plain = declared.plain_parameters(function)
        arguments = [widening.without_libraries(each) if at in plain else each for at, each in enumerate(arguments)]
        taint = taint_of(arguments)
    if taint & LIVE:
        arguments = [*map(widening.bounded, arguments)]
        # A named function that is handed over gets a record of its own of how it is called there.
        arguments = [replace(each, frames=[]) if type(each) is Func and each.name else each for each in arguments]
    caller, line = scope.frame, syntax.line(node)
    interpreter, receiver = scope.interpreter, function.this
    crosses = function.name and type(receiver) is Instance and receiver is not caller.this and receiver.is_provider
    provider = receiver if crosses and isinstance(receiver, Instance) else None
    is_near = not interpreter.crossings
    if interpreter.probing and (typed := declared.result_of(function, is_text_wanted=interpreter.probing == VALUES)):
        return typed
    if not (interpreter.booting or (provider and is_near)) and interpreter.purity.can_skip(
        function, arguments, taint, is_near=is_near
    ):
        return declared.refine(data(taint), function.scope, function.node.child_by_field_name("return_type"))
    handed = [each for each in dict.fromkeys(functions_in(arguments)) if type(each[0]) is Func] if taint & LIVE else []
    wrapped = interpreter.read_as_wrapper(function, arguments, crosses=provider is not None) if handed else None
    frame, *closures = wrapped or [interpreter.read(function, arguments, crosses=provider is not None)]
    caller.edges.append(Edge(frame, line, arguments, caller.in_catch, provider=provider, site=node))
    if frame.is_by_types and taint & LIVE:
        scope.sink("unknown", frame.name, f"{frame.name}, which is called in too many ways to follow", node)
    for each, in_table in handed:
        if isinstance(each, Func) and (each.name is not None or each.scope.frame is caller or wrapped):
            if not each.frames and not in_table:
                interpreter.read(each, None)
            # A closure belongs to the function that wrote it, whatever is decided about the one that runs it.
            caller.edges += [Edge(called, line, [], caller.in_catch, site=node) for called in _frames_of(each)]
    result = interpreter.result_of(
        frame, arguments + [each.result or DATA for each in closures] if closures else arguments
    )
    return promises.as_tested(result, node) if promises.is_false(result) and promises.gives_one(function) else result


def _frames_of(function: Func) -> list[Frame]:
    """Many are put below one, or each call that hands a named function on would need an edge to each of them."""
    if len(frames := function.frames) > _MOST_FRAMES and function.name is not None:
        group = Frame(frames[0].name, function.scope.file)
        group.edges = [Edge(each, syntax.line(function.node), []) for each in frames]
        group.effect_free = all(each.effect_free for each in frames)
        group.source_reach = max(each.source_reach - each.is_named for each in frames)
        function.frames = [group]
    return function.frames


def functions_in(values: list[Value], depth: int = 3, in_table: bool = False) -> Iterator[tuple[Func | Callback, bool]]:
    for value in values:
        if not value.taint & LIVE:
            continue
        if type(value) is Func or type(value) is Callback:
            yield value, in_table
        elif type(value) is Union:
            yield from functions_in(list(value.options), depth, in_table)
        elif depth and type(value) is Obj and value.reads is None:
            yield from functions_in(list(value.fields.values()), depth - 1, value.dispatches)
        elif depth and type(value) is Items:
            yield from functions_in(value.items, depth - 1)
        elif depth and type(value) is Lib and value.held is not None:
            yield from functions_in([value.held], depth - 1)


def call_changing(arguments: list[Value], scope: Scope, node: Node) -> None:
    """A timer or a helper may be handed a package's own function, as in `each(paths, unlink)`."""
    for each in arguments:
        if type(each) is Lib and each.taint == LIVE and scope.interpreter.libraries.changes(each):
            call(each, [DATA], scope, node)


def hand_over(arguments: list[Value], parameters: list[Value], scope: Scope, node: Node) -> list[Value]:
    """Code that we cannot see gets the arguments, and may call any function among them."""
    if not taint_of(arguments) & LIVE:
        return []
    padded = [*parameters, expressions.Spread(DATA, 0)]
    return [call(function, padded, scope, node) for function in dict(functions_in(arguments))]
