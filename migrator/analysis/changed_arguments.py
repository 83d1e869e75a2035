"""What a function does to the containers that it is given, as its caller sees it afterwards."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from migrator.analysis import aliases, command_text, declared, heap, helpers, names, positions, shifted_words
from migrator.analysis.graph import Scope
from migrator.analysis.values import Data, Func, Items, Obj, Union, Value
from migrator.typescript import slicing, syntax
from migrator.typescript.mutations import MUTATING_METHODS

if TYPE_CHECKING:
    from migrator.analysis.positions import Parts


def note(function: Func, arguments: list[Value], scope: Scope, call: Node) -> None:
    """A function is read with copies of its arguments, so what it does to them is done to the caller's here."""
    for index, argument in enumerate(arguments):
        if type(argument) is not Data and _is_a_container(argument) and _is_seen_again(index, argument, scope, call):
            position, parts = len(function.bound) + index, positions.containers_in(argument)
            is_changed = _change_argument(function, position, argument, parts, scope)
            if is_changed and parts != positions.containers_in(argument):
                # It has put in new containers, and may have filled those too.
                _change_argument(function, position, argument, None, scope)


def _change_argument(function: Func, position: int, argument: Value, parts: Parts, scope: Scope) -> bool:
    """Whether the function does anything to those parts."""
    interpreter, file = scope.interpreter, function.scope.file
    changes = list(aliases.summary(interpreter, file, function.node, position, parts).changes)
    if not changes:
        return False
    parameters = syntax.parameters(function.node)[position : position + 1]
    is_plain = declared.is_plain(interpreter, file, parameters[0].child_by_field_name("type") if parameters else None)
    for change in changes:
        if change.kind != "call" or change.name in MUTATING_METHODS:
            interpreter.note_changed(argument)
            for words in filter(command_text.are_words, heap.parts_at(argument, change.path)):
                if change.name != "push" and (change.kind != "escape" or helpers.may_change(change.name)):
                    shifted_words.forget(words, scope)
        heap.apply(change, argument, interpreter.top_scope(scope.file), is_plain=is_plain)
    return True


def _is_a_container(value: Value) -> bool:
    if type(value) is Union:
        return any(map(_is_a_container, value.options))
    return type(value) is Items or (type(value) is Obj and value.reads is None) or command_text.are_words(value)


def _is_seen_again(index: int, argument: Value, scope: Scope, call: Node) -> bool:
    """Whether the caller may look at the argument after the call."""
    call = call if call.child_count else syntax.call_of(call.parent or call) or call
    written, frame = syntax.arguments(call)[index : index + 1], scope.frame
    if not written or frame.node is None:
        return True
    if written[0].type in ("object", "array") and not any(map(_is_a_container, heap.inside(argument))):
        return False
    for name in {dotted.partition(".")[0] for dotted, _ in slicing.dotted_names(written[0])} - {"this"}:
        holder = names.holder_of(name, scope)
        if holder is None or not _is_a_container(holder.values[name]):
            continue
        if frame.loops or holder.frame is not frame:
            return True
        sharing = [key for key, other in holder.values.items() if _holds_too(other, holder.values[name])]
        if any(_is_used_later(each, call, frame.node, scope) for each in sharing):
            return True
    return False


def _is_used_later(name: str, call: Node, function: Node, scope: Scope) -> bool:
    """The name can be reached after the call, or stands in a closure, which may run then."""
    known, file = scope.interpreter.later_uses, scope.file
    if (call.id, name) not in known:
        known[call.id, name] = any(
            (each.start_byte >= call.end_byte and slicing.may_follow(file, call, each))
            or slicing.function_around(file, each) != function
            for each in scope.interpreter.project.index.spelled(file, name, function)
        )
    return known[call.id, name]


def _holds_too(other: Value, container: Value) -> bool:
    return other is container or container in heap.inside(other) or other in heap.inside(container)
