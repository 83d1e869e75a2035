"""The composers that grammY derives from another, and its test for a command."""

from dataclasses import replace

from tree_sitter import Node

from migrator.analysis.command_text import CommandText, equals
from migrator.analysis.graph import Listening, Scope
from migrator.analysis.values import FALSE, INPUT, TRUE, Const, Func, Items, Lib, Value, data, listed, string_of
from migrator.frameworks.grammy import menus
from migrator.frameworks.telegraf import library as telegraf

NARROWING = ("filter", "drop", "chatType", "errorBoundary", "fork", "branch", "lazy")


def answer(scope: Scope, callee: Lib, arguments: list[Value], node: Node) -> Value | None:
    """A narrowed composer holds the tests that a message must pass to reach its handlers."""
    if callee.method == "hasCommand" and isinstance(callee.held, CommandText) and arguments:
        return _has_command(replace(callee.held, shape="word"), arguments[0], scope, node)
    if callee.path == "new Composer":
        return telegraf.wrapping(callee, arguments)
    if callee.method not in NARROWING or not scope.interpreter.is_starting:
        return menus.answer(scope, callee, arguments, node)
    if scope.interpreter.booting and (arguments[1:] or callee.method in ("fork", "lazy")):
        scope.interpreter.listenings.append(Listening(callee, arguments, scope, node))
    tests = [each for each in arguments[:1] if isinstance(each, Func) and callee.method != "errorBoundary"]
    return replace(callee, path=callee.path.rpartition(".")[0], held=Items([*listed(callee.held), *tests]))


def _has_command(said: CommandText, wanted: Value, scope: Scope, node: Node) -> Value:
    names = [string_of(each) for each in listed(wanted)]
    verdicts = {equals(said, Const(f"/{name}"), scope, node) if name else None for name in names}
    if verdicts == {False}:
        return FALSE
    return TRUE if verdicts == {True} else data(INPUT)
