"""Whether a package's object outlives the call, by following the expression that names it back to where it is kept."""

from collections.abc import Iterator

from tree_sitter import Node

from migrator.analysis import builtins, demand, names
from migrator.analysis.classes import ClassInfo
from migrator.analysis.graph import Scope
from migrator.analysis.values import STORED, Func, Instance, Items, Lib, Obj, options
from migrator.typescript import queries, slicing, syntax
from migrator.typescript.index import Occurrence
from migrator.typescript.source import SourceFile

_MOST_STEPS = 40
_GIVES_ITS_RECEIVER = {"on", "once", "addListener", "pipe", "asObservable"}
_GIVES_A_PART = (
    builtins.PICKING_METHODS | builtins.PICKS_FROM_A_COLLECTION | {"values", "getClient", "getOrThrow", "getValue"}
)
_COPIES = builtins.COPYING_METHODS | {"map", "flatMap", "split", "keys", "clone", "sorted", "toJSON", "toArray"}


def outlives_the_call(expression: Node, value: Lib, scope: Scope) -> bool:
    found = [Occurrence(scope.file, syntax.unwrapped(expression))]
    for each in found:
        if _is_kept(each, scope):
            return True
        if len(found) < _MOST_STEPS:
            sources = [Occurrence(file, syntax.unwrapped(node)) for file, node in _sources(each, value, scope)]
            found += [source for source in dict.fromkeys(sources) if source not in found]
    return False


def is_a_copy(expression: Node, scope: Scope) -> bool:
    """`items.slice()` or `{...session}`, or a variable that only ever holds such."""
    index = scope.interpreter.project.index
    binding = index.bindings.of(scope.file, expression) if expression.type == "identifier" else None
    name = binding.declaration.child_by_field_name("name") if binding is not None else None
    # An element of a copy, as a loop or a pattern takes it, is no copy.
    given = slicing.definitions(index, scope.file, expression) if name is not None and name.type == "identifier" else []
    return all(_makes_a_copy(syntax.unwrapped(each)) for each in given or [expression])


def is_a_bucket(expression: Node, scope: Scope) -> bool:
    """`groups[key]` or `groups.get(key)`, in a table of the bot's own. Its value is mixed with what the list holds."""
    index, file = scope.interpreter.project.index, scope.file
    found = [*slicing.definitions(index, file, expression)] if expression.type == "identifier" else [expression]
    for written in map(syntax.unwrapped, found):
        is_looked_up = written.type == "call_expression" and syntax.member_name(syntax.callee(written)) == "get"
        if syntax.operator(written) in ("??", "||", "??=", "||="):
            found.append(syntax.parts(written)[0])
        elif is_looked_up or written.type == "subscript_expression":
            table = syntax.receiver(syntax.callee(written) if is_looked_up else written)
            values = options(demand.value_at(scope.interpreter, file, table, scope))
            kinds = {type(each) for each in values}
            if _is_an_accumulator(table, scope) or (kinds & {Obj, Items} and Lib not in kinds):
                return True
    return False


def _is_an_accumulator(name: Node, scope: Scope) -> bool:
    binding = scope.interpreter.project.index.bindings.of(scope.file, name) if name.type == "identifier" else None
    led = slicing.call_led_by(binding.scope) if binding is not None else None
    return led is not None and syntax.member_name(syntax.callee(led)) == "reduce"


def _makes_a_copy(written: Node) -> bool:
    if written.type != "call_expression":
        return written.type in ("object", "array")
    method = syntax.member_name(syntax.callee(written))
    return method in _COPIES or (method in ("first", "last", "random") and bool(syntax.arguments(written)))


def _is_kept(at: Occurrence, scope: Scope) -> bool:
    file, node = at
    interpreter, frame = scope.interpreter, scope.frame
    is_here = file is scope.file
    if node.type == "this":
        owner = demand.class_around(interpreter, file, node)
        if isinstance(frame.this, Instance) and owner in frame.this.info.lineage:
            return frame.this.is_lasting
        is_static = syntax.has_token(syntax.member_around(file.root, node), "static")
        return owner is not None and (owner.is_injectable or is_static)
    if node.type != "identifier":
        return node.type == "call_expression" and syntax.text(syntax.callee(node)) in ("require", "import")
    if (binding := interpreter.project.index.bindings.of(file, node)) is None:
        return True
    holder = (
        names.holder_of(binding.name, scope) if is_here and syntax.contains(binding.scope, frame.node or node) else None
    )
    return holder is not None and holder.frame is not frame and holder.frame.is_lasting


def _sources(at: Occurrence, value: Lib, scope: Scope) -> Iterator[tuple[SourceFile, Node]]:
    """The expressions that give the same object, or one that holds it."""
    file, node = at
    if node.type in syntax.ACCESSES:
        getters = list(_getters(at, scope))
        yield from (
            [each for getter in getters for each in _results(*getter)] if getters else [(file, syntax.receiver(node))]
        )
        yield from _values_of_field(at, scope)
    elif node.type == "identifier":
        yield from _values_of_variable(at, scope)
    elif node.type == "ternary_expression":
        yield from ((file, each) for each in syntax.parts(node)[1:])
    elif syntax.operator(node) in ("??", "||", "&&", "??=", "||=") or node.type == "assignment_expression":
        yield from ((file, each) for each in syntax.parts(node))
    elif node.type == "call_expression":
        yield from _sources_of_result(at, value, scope)


def _getters(access: Occurrence, scope: Scope) -> Iterator[tuple[SourceFile, Node]]:
    name, interpreter = syntax.member_name(access.node) or "", scope.interpreter
    for info in interpreter.classes.defining(name):
        for member in info.members[name]:
            if syntax.has_token(member, "get") and demand.may_be_of(info, access.file, syntax.receiver(access.node)):
                yield info.file, member


def _values_of_field(access: Occurrence, scope: Scope) -> Iterator[tuple[SourceFile, Node]]:
    """An object that ends with the call may hold one that does not."""
    name, interpreter = syntax.member_name(access.node) or "", scope.interpreter
    owner = demand.class_around(interpreter, *access) if syntax.receiver(access.node).type == "this" else None
    for info in owner.lineage if owner and not owner.is_injectable else ():
        for member in info.members.get(name, ()):
            yield from ((info.file, each) for each in member.children_by_field_name("value"))
        for home, assignment in demand.assignments_to_member(info, name):
            yield from ((home, each) for each in assignment.children_by_field_name("right"))
        if name in info.parameter_properties:
            yield from _given_to_the_constructor(info, info.parameter_properties[name], scope)


def _given_to_the_constructor(info: ClassInfo, parameter: Node, scope: Scope) -> Iterator[tuple[SourceFile, Node]]:
    position = syntax.parameters(info.constructor or info.node).index(parameter)
    for home, call in scope.interpreter.project.index.calls(info.name):
        yield from ((home, each) for each in syntax.arguments(call)[position : position + 1])


def _values_of_variable(at: Occurrence, scope: Scope) -> Iterator[tuple[SourceFile, Node]]:
    file, node = at
    interpreter = scope.interpreter
    binding = interpreter.project.index.bindings.of(file, node)
    parameters = syntax.parameters(binding.scope) if binding and binding.scope.type in syntax.FUNCTIONS else []
    is_a_parameter = binding is not None and binding.declaration in parameters
    # A package hands a listener or a hook something new, where `forEach` hands its callback an element.
    led = slicing.call_led_by(binding.scope) if binding is not None and is_a_parameter else None
    if led is None or syntax.member_name(syntax.callee(led)) in builtins.METHODS | {"each"}:
        yield from ((file, each) for each in slicing.definitions(interpreter.project.index, file, node))
    if binding is not None and is_a_parameter:
        owner = demand.class_around(interpreter, file, node)
        if owner is not None and binding.scope == owner.constructor:
            yield from _given_to_the_constructor(owner, binding.declaration, scope)
        position = parameters.index(binding.declaration)
        for home, call in demand.callers(interpreter, file, binding.scope).calls:
            yield from ((home, each) for each in syntax.arguments(call)[position : position + 1])


def _sources_of_result(at: Occurrence, value: Lib, scope: Scope) -> Iterator[tuple[SourceFile, Node]]:
    file, call = at
    callee = syntax.callee(call)
    method, targets = syntax.member_name(callee), options(demand.callee_at(scope.interpreter, file, callee))
    functions = [each for each in targets if isinstance(each, Func)]
    is_fetched = value.taint & STORED and any(isinstance(each, Lib) for each in targets)
    if functions:
        yield from (result for each in functions for result in _results(each.scope.file, each.node))
    elif method in _GIVES_ITS_RECEIVER or (method in _GIVES_A_PART and not is_fetched):
        yield file, syntax.receiver(callee)
    elif any(isinstance(each, Lib) and each.method in ("fromEvent", "merge", "combineLatest") for each in targets):
        yield from ((file, each) for each in syntax.arguments(call) if value.package.startswith("rxjs"))


def _results(file: SourceFile, function: Node) -> Iterator[tuple[SourceFile, Node]]:
    body = function.child_by_field_name("body")
    if body is not None and body.type != "statement_block":
        yield file, body
    for statement in queries.of_type(function, "return_statement"):
        if slicing.function_around(file, statement) == function:
            yield from ((file, each) for each in syntax.parts(statement))
