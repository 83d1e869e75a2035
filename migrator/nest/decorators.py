"""The decorators of a class or a member, with home-made ones opened up."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Protocol, cast

from tree_sitter import Node

from migrator.analysis import calls, expressions, instances
from migrator.analysis.classes import ClassInfo
from migrator.analysis.graph import Scope
from migrator.analysis.interpreter import Interpreter
from migrator.analysis.values import (
    DATA,
    LIVE,
    UNDEFINED,
    Applied,
    Callback,
    Class,
    Const,
    Func,
    Lib,
    Obj,
    Unknown,
    Value,
    fields_of,
    guess,
    listed,
    options,
)
from migrator.typescript import syntax
from migrator.typescript.source import SourceFile

_CLASSES = ("class_declaration", "abstract_class_declaration", "class")
_MEMBERS = ("method_definition", "public_field_definition")
_ENHANCERS_KEY = re.compile(r"(?:__|exception_?)*(guards|interceptors|pipes|filters)(?:__|_metadata)", re.IGNORECASE)
_A_PROVIDER = re.compile(r"instance|proto", re.IGNORECASE)


class _Recorder(Protocol):
    applied: list[Applied]
    opening: int


@dataclass(frozen=True)
class Decorator:
    package: str | None  # None for one that the project defines
    name: str
    arguments: list[Value]
    line: int
    made: Value | None = None  # of a home-made one: what Nest applies to the class or the member
    wrappers: tuple[tuple[str | None, Value], ...] = ()  # what it puts in the place of each method, or of any

    @property
    def wraps(self) -> bool:
        return bool(self.wrappers)

    def argument(self, index: int = 0) -> Value:
        return expressions.argument(self.arguments, index)

    def setting(self, name: str) -> Value:
        """A property of the options that the decorator takes first."""
        return fields_of(self.argument()).get(name, UNDEFINED)

    def text(self, name: str = "name") -> str | None:
        """The text that is the first argument, or that property of it."""
        return guess(self.argument()) or guess(self.setting(name))


def decorators_of(owner: ClassInfo, node: Node | None = None) -> list[Decorator]:
    """Those of a member or a parameter of the class, or of the class itself."""
    interpreter, node = owner.interpreter, node or owner.node
    if node.id not in interpreter.decorators:
        interpreter.decorators[node.id] = []  # a decorator may call the method that it is on
        recorder = cast(_Recorder, interpreter.container)
        recorder.opening += 1
        interpreter.decorators[node.id] = [
            _by_its_meaning(each)
            for written in syntax.decorators(node)
            for each in _opened(owner, node, syntax.parts(written)[0])
        ]
        recorder.opening -= 1
    found: list[Decorator] = interpreter.decorators[node.id]
    return found


def _by_its_meaning(decorator: Decorator) -> Decorator:
    """`UseGuards` and its kin only set metadata, which `SetMetadata` can do too."""
    if decorator.name != "SetMetadata":
        return decorator
    key = decorator.argument()
    found = _ENHANCERS_KEY.fullmatch(key.method if isinstance(key, Lib) else guess(key) or "")
    return replace(decorator, name=f"Use{found[1].title()}", arguments=decorator.arguments[1:]) if found else decorator


def _as_at_start_up(argument: Value) -> Value:
    """`OPTIONS.list` is also plain data if any code assigns to some `list`. A decorator is applied before that runs."""
    known = [each for each in options(argument) if each is not DATA]
    return known[0] if len(known) == 1 and isinstance(known[0], Obj) else argument


def _opened(owner: ClassInfo, target: Node, written: Node) -> list[Decorator]:
    scope, line = owner.interpreter.top_scope(owner.file), syntax.line(written)
    is_call = written.type == "call_expression"
    name = syntax.callee(written) if is_call else written
    callee = expressions.evaluate(name, scope)
    arguments = expressions.arguments_of(written, scope) if is_call else []
    if isinstance(callee, Lib):
        return [Decorator(callee.package, callee.method, list(map(_as_at_start_up, arguments)), line)]
    made = calls.call(callee, arguments, scope, written) if is_call else callee
    applied = cast(_Recorder, owner.interpreter.container).applied
    first = len(applied)
    wrappers = tuple(each for part in listed(made) for each in _wrappers(part, owner, target, scope))
    inner = [each for each in (*listed(made), *applied[first:]) if isinstance(each, Applied | Lib)]
    del applied[first:]
    return [
        Decorator(None, syntax.text(name).rpartition(".")[2], arguments, line, made, wrappers),
        *[
            Decorator(each.package, each.method, [], line)
            if isinstance(each, Lib)
            else Decorator(each.package, each.name, each.arguments, line)
            for each in inner
        ],
    ]


def _wrappers(decorator: Value, owner: ClassInfo, target: Node, scope: Scope) -> Iterator[tuple[str | None, Value]]:
    """Applies a decorator to stand-ins, and takes the functions that it leaves in them or returns."""
    if isinstance(decorator, Unknown):
        yield None, decorator
    if not isinstance(decorator, Func) or target.type not in (*_CLASSES, *_MEMBERS):
        return
    original = Callback(is_given=True)
    if target.type in _CLASSES:
        holders = [_stand_in({name: original for info in owner.lineage for name, _ in info.methods}, original)]
        given: list[Value] = [_stand_in({"prototype": holders[0]}, DATA)]
    else:
        key = syntax.property_name(target) or ""
        holders = [_stand_in({key: original}, DATA), _stand_in({"value": original}, DATA)]
        given = [holders[0], Const(key), holders[1]]
    result = calls.call(decorator, given, scope, target)
    applied = cast(_Recorder, owner.interpreter.container).applied
    applied += [each for each in options(result) if isinstance(each, Applied)]
    for each in options(result):
        if isinstance(each, Obj) and each not in given:
            holders.append(each)
        elif isinstance(each, Class):
            yield from (
                (name, instances.method(owner.singleton, each.info, name, node)) for name, node in each.info.methods
            )
        elif isinstance(each, Func | Unknown) and target.type in _MEMBERS:
            yield None, each
    for holder in holders:
        for name, value in [*holder.fields.items(), (None, holder.rest or DATA)]:
            for each in options(value):
                if each.taint & LIVE and each is not original:
                    yield name if target.type in _CLASSES else None, each


def _stand_in(fields: dict[str, Value], rest: Value) -> Obj:
    """Like a payload, it is handed to helpers as it is, and not as a copy."""
    return Obj(fields, rest, reads=set())


def is_wrapped(owner: ClassInfo, method: Node) -> bool:
    return any(_wrapping(owner, method))


def _wrapping(owner: ClassInfo, method: Node) -> Iterator[Value]:
    """What runs in the method's place: home-made wrappers, and the decorators of packages that may do something."""
    member = method if method.type == "method_definition" else method.parent
    if member is None or member.type not in _MEMBERS or (name := syntax.property_name(member)) == "constructor":
        return
    classes = [owner, *owner.interpreter.classes.behind(owner.node)]
    for decorator in (*[each for info in classes for each in decorators_of(info)], *decorators_of(owner, member)):
        if decorator.package is None:
            yield from (wrapper for place, wrapper in decorator.wrappers if place in (None, name))
        elif owner.interpreter.libraries.changes(function := as_call(decorator)):
            yield function
        elif decorator.name == "SetMetadata":
            yield from _put_in_by_explorers(owner.interpreter)


def _put_in_by_explorers(interpreter: Interpreter) -> Iterator[Value]:
    """Code that goes through the providers at start-up may replace any method that has metadata."""
    index = interpreter.project.index
    for file in index.files_naming("getProviders", "getControllers"):
        for each in index.mutations(file).by_member.get(None, ()):
            holder = None if each.is_call else syntax.receiver(each.target)
            words = syntax.tokens(holder) if holder is not None else []
            if "this" not in words and any(map(_A_PROVIDER.match, words)):
                yield Unknown(f"what {file.path} puts in the place of a method")


def as_call(decorator: Decorator) -> Lib:
    """How the catalog knows a package's decorator."""
    return Lib(decorator.package or "", f"@{decorator.name}")


def run_wrappers(owner: ClassInfo, method: Node, arguments: list[Value], scope: Scope) -> None:
    """Runs the functions that decorators put in the place of a method, without that method."""
    for wrapper in _wrapping(owner, method):
        for each in _functions_behind(wrapper):
            is_bound = isinstance(each, Func) and each.node.type != "arrow_function"
            function = replace(each, this=scope.frame.this, frames=[]) if is_bound and isinstance(each, Func) else each
            result = calls.call(function, arguments, scope, method)
            if isinstance(each, Func) and isinstance(result, Func) and not syntax.parameters(each.node):
                calls.call(result, arguments, scope, method)  # a getter, which gives the wrapper


def _functions_behind(wrapper: Value) -> list[Value]:
    """A helper such as `debounce` gives a value of its own, around the functions that it was handed."""
    is_made = isinstance(wrapper, Lib) and wrapper.held is not None
    return [function for function, _ in calls.functions_in([wrapper])] if is_made else [wrapper]


def find(decorators: list[Decorator], packages: str | tuple[str, ...], *names: str) -> list[Decorator]:
    return [each for each in decorators if each.name in names and (each.package or "").startswith(packages)]


def decorated_with(interpreter: Interpreter, *names: str) -> Iterator[tuple[ClassInfo, Node | None, Decorator]]:
    """Each use of a package's decorator, also under an alias or inside a home-made one: its class and its member."""
    places: dict[tuple[str, int], tuple[SourceFile, Node]] = {}
    words = list(names)
    for word in words:
        for file, node in interpreter.project.index.occurrences(word):
            around = syntax.ancestors(file.root, node)
            if (written := next((each for each in around[::-1] if each.type == "decorator"), None)) is not None:
                if (target := decorated_by(written)) is not None:
                    places[file.path, target.start_byte] = file, target
            elif (alias := _name_that_stands_for(around)) is not None and alias not in words:
                words.append(alias)
    for _, (file, target) in sorted(places.items()):
        holder = target if target.type in _CLASSES else target.parent and target.parent.parent
        if holder is not None and holder.type in _CLASSES:
            owner = interpreter.classes.of(file, holder)
            for decorator in decorators_of(owner, target):
                if decorator.package is not None and decorator.name in names:
                    yield owner, None if holder == target else target, decorator


def decorated_by(decorator: Node) -> Node | None:
    node = decorator.parent
    if node is not None and node.type in ("class_body", "export_statement"):
        node = decorator
        while node is not None and node.type in ("decorator", "comment"):
            node = node.next_named_sibling
    return node


def _name_that_stands_for(around: list[Node]) -> str | None:
    """The alias in an import, or the function, constant or static member that a mention lies in."""
    if around[-1].type in ("import_specifier", "export_specifier"):
        alias = around[-1].child_by_field_name("alias")
        return syntax.text(alias) if alias else None
    for node in around:
        if node.type in ("function_declaration", "variable_declarator"):
            return syntax.property_name(node)
        if node.type in _MEMBERS:
            return syntax.property_name(node) if syntax.has_token(node, "static") else None
    return None


def unread_decorators_naming(interpreter: Interpreter, text: str) -> Iterator[Value]:
    """The decorators whose code is not found and that are given the text, as a listener is given its event."""
    index = interpreter.project.index
    for file in index.files_naming(*re.findall(r"\w+", text)[-1:]):
        for word in index.spelled(file, text):
            written = next((each for each in syntax.ancestors(file.root, word) if each.type == "decorator"), None)
            call = syntax.parts(written)[0] if written is not None else None
            callee = interpreter.evaluate(file, syntax.callee(call)) if call is not None else DATA
            if isinstance(callee, Lib):
                callee = Lib(callee.package, f"@{callee.method}")
            if isinstance(callee, Unknown) or (isinstance(callee, Lib) and interpreter.libraries.changes(callee)):
                yield callee
