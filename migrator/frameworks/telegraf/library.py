"""What Telegraf's own functions give."""

from dataclasses import replace

from tree_sitter import Node

from migrator.analysis import expressions
from migrator.analysis.graph import Component, Scope
from migrator.analysis.values import Lib, Value
from migrator.typescript import syntax


def answer(scope: Scope, callee: Lib, arguments: list[Value], node: Node) -> Value | None:
    """`Stage.enter(name)` gives a handler that enters the scene, and `deunionize` only changes a type."""
    if callee.method == "deunionize":
        return expressions.argument(arguments, 0)
    if not callee.path.endswith("Stage.enter"):
        return None
    if callee.held is None:
        return replace(callee, held=expressions.argument(arguments, 0))
    stage, frame = replace(callee, path="Stage"), scope.frame
    frame.components.append(Component(callee.held, syntax.line(node), frame.in_catch, holder=stage, is_scene=True))
    return callee
