"""What Telegraf's own functions give."""

import re
from dataclasses import replace

from tree_sitter import Node

from migrator.analysis import calls, expressions
from migrator.analysis.graph import Component, Scope
from migrator.analysis.values import Items, Lib, Value
from migrator.typescript import syntax

_WRAPS = re.compile(
    r"new Composer|(?:Composer|Telegraf)\.(?:optional|compose|tap|fork|lazy|branch|dispatch|acl|admin|creator"
    r"|memberStatus|chatType|privateChat|groupChat)"
)


def answer(scope: Scope, callee: Lib, arguments: list[Value], node: Node) -> Value | None:
    """`Stage.enter(name)` gives a handler that enters the scene, and `deunionize` only changes a type."""
    if callee.method == "deunionize":
        return expressions.argument(arguments, 0)
    if (wrapper := wrapping(callee, arguments)) is not None:
        return wrapper
    if not callee.path.endswith("Stage.enter"):
        return None
    if callee.held is None:
        return replace(callee, held=expressions.argument(arguments, 0))
    stage, frame = replace(callee, path="Stage"), scope.frame
    frame.components.append(Component(callee.held, syntax.line(node), frame.in_catch, holder=stage, is_scene=True))
    return callee


def wrapping(callee: Lib, arguments: list[Value]) -> Lib | None:
    """`Composer.optional(test, middleware)` and `new Composer(middleware)` hold what they are given."""
    functions: list[Value] = [each for each, _ in calls.functions_in(arguments)]
    return (
        Lib(callee.package, "Composer", held=Items(functions)) if functions and _WRAPS.fullmatch(callee.path) else None
    )
