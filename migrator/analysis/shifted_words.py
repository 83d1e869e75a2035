"""A list of the command's words that is changed in place, as by `args.shift()`, and all that still holds it."""

from __future__ import annotations

from tree_sitter import Node

from migrator.analysis import command_text
from migrator.analysis.command_text import CommandText
from migrator.analysis.graph import Scope
from migrator.analysis.values import INPUT, Instance, Items, Obj, Value, data, join, options
from migrator.typescript import syntax

_Table = dict[str, Value] | list[Value]


def taken_from(said: CommandText, name: str, scope: Scope, node: Node) -> Value:
    """`words.shift()` and its kin move the words in the variable that holds them."""
    variable = syntax.text(syntax.receiver(node.parent or node))
    keeper: Scope | None = scope
    while keeper is not None and variable not in keeper.values:
        keeper = keeper.parent
    is_sure = name == "shift" and not scope.frame.loops and (keeper is None or keeper.frame is scope.frame)
    forget(said, scope)
    if keeper is not None:
        keeper.values[variable] = command_text.tail(said, 1) if is_sure and keeper is scope else data(INPUT)
    return command_text.item(said, 0) if is_sure else data(INPUT)


def forget(words: CommandText, scope: Scope) -> None:
    """The list has been changed, so no variable or member that holds it knows its words any more."""
    scope.interpreter.shifted.append(words)
    tables: list[_Table] = [scope.frame.this.fields] if type(scope.frame.this) is Instance else []
    around: Scope | None = scope
    while around is not None:
        tables.append(around.values)
        around = around.parent
    _forget_in(tables, words)


def forget_since(count: int, operands: _Table, scope: Scope) -> None:
    """In `{args, name: args.shift()}`, an operand is changed by a later one. `count` lists were changed before."""
    for words in scope.interpreter.shifted[count:]:
        _forget_in([operands], words)


def _forget_in(tables: list[_Table], words: Value) -> None:
    """The containers that are met join `tables`, so that any depth is reached."""

    def without_words(value: Value) -> Value:
        for each in options(value):
            if type(each) is Obj or (type(each) is Instance and not each.is_provider):
                tables.append(each.fields)
            elif type(each) is Items:
                tables.append(each.items)
        if value is words:
            return data(INPUT)
        return join([value, data(INPUT)]) if any(each is words for each in options(value)) else value

    seen: set[int] = set()
    for table in tables:
        if id(table) not in seen:
            seen.add(id(table))
            if isinstance(table, list):
                table[:] = map(without_words, table)
            else:
                table.update({name: without_words(value) for name, value in table.items()})
