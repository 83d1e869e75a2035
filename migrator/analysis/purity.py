"""Tells from what a function names that it can have no effect, so that formatters and parsers need not be read."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from tree_sitter import Node

from migrator.analysis import builtins, calls, command_text, declared, heap, kept_components, names
from migrator.analysis.classes import ClassInfo
from migrator.analysis.values import CALLER, INPUT, LIVE, STORED, Const, Func, Marked, Template, Value
from migrator.typescript import syntax
from migrator.typescript.source import SourceFile
from migrator.typescript.symbols import Asset, Declaration, External

if TYPE_CHECKING:
    from migrator.analysis.interpreter import Interpreter

_HARMLESS_METHODS = (builtins.METHODS | builtins.STATIC_METHODS | builtins.VALUE_METHODS) - {"pipe"}
_HARMLESS_GLOBALS = builtins.GLOBALS - {
    *builtins.GLOBAL_OBJECTS,
    *builtins.CANCELS_A_TIMER,
    *("require", "Reflect", "Proxy", "Function", "setTimeout", "setInterval"),
}
_ALWAYS_READ = {"await", "async", "import", "super"}
# Reading is always safe, so a name may be a reason for it.
_MAY_BE_ACTED_ON = re.compile(r"prompt|instruction|sql|query|statement|url|endpoint|path|key$|id$", re.IGNORECASE)
_may_be_acted_on = lru_cache(maxsize=4_096)(_MAY_BE_ACTED_ON.search)
_DECIDE_AN_EFFECT = {"channel", "chat_id", "method"}  # keys: where a message goes, and the verb of a request
_SHORT_FUNCTION = 400  # bytes

_Unit = tuple[SourceFile, Node, ClassInfo | None]


class _Reach(IntEnum):
    DATA = 0
    OBJECTS = 1  # it has no effect, but may give a function, an instance or a helper package's object
    EFFECTS = 2


class Purity:
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self._globals_with_effects = interpreter.libraries.global_names()
        self._verdicts: dict[tuple[int, ClassInfo | None], _Reach] = {}

    @cached_property
    def _is_console_replaced(self) -> bool:
        index = self._interpreter.project.index
        return any("console" in index.mutations(file).by_variable for file in index.files_naming("console"))

    @cached_property
    def _assigned_keys(self) -> list[str]:
        return list(filter(self._interpreter.is_assigned, self._interpreter.conventions.notable_keys))

    def can_skip(self, function: Func, arguments: list[Value], taint: int, *, is_near: bool) -> bool:
        """Whether neither an effect nor a result that matters can come of the call."""
        node, name, file = function.node, function.name, function.scope.file
        if name is None or taint & LIVE or not arguments or _may_be_acted_on(name):
            return False
        owner = getattr(function.this, "info", None)
        if self._verdicts.get((node.id, owner)) is _Reach.EFFECTS:
            return False
        if is_near and taint & (INPUT | CALLER) and not taint & STORED:
            return False
        is_short = node.end_byte - node.start_byte < _SHORT_FUNCTION
        for argument in arguments:
            if type(argument) is command_text.CommandText or (is_short and type(argument) in (Const, Template, Marked)):
                return False
        if not taint and all(type(argument) is Const for argument in arguments):
            return False
        reach = self._reach((file, node, owner))
        if reach is _Reach.OBJECTS and (result := node.child_by_field_name("return_type")) is not None:
            return declared.is_plain(self._interpreter, file, result)
        return reach is _Reach.DATA

    def _reach(self, start: _Unit) -> _Reach:
        verdicts = self._verdicts
        if (known := verdicts.get((start[1].id, start[2]))) is not None:
            return known
        seen, pending, reach = {(start[1].id, start[2])}, [start], _Reach.DATA
        while pending:
            for used in self._used_by(*pending.pop()):
                key = None if isinstance(used, _Reach) else (used[1].id, used[2])
                if isinstance(used, _Reach):
                    reach = max(reach, used)
                elif key in verdicts:
                    reach = max(reach, verdicts[used[1].id, used[2]])
                elif key is not None and key not in seen:
                    seen.add(key)
                    pending.append(used)
                if reach is _Reach.EFFECTS:
                    verdicts[start[1].id, start[2]] = reach
                    return reach
        verdicts.update(dict.fromkeys(seen, reach))
        return reach

    def _used_by(self, file: SourceFile, node: Node, instance: ClassInfo | None) -> Iterator[_Unit | _Reach]:
        """The code that a piece of code names."""
        interpreter = self._interpreter
        index = interpreter.project.index
        if syntax.has_token(node, "async"):
            yield _Reach.EFFECTS  # as below, without the cost of indexing it
            return
        used = index.references(file, node)
        is_class = node.type in syntax.CLASSES
        if (
            file.damaged
            or not used.keywords.isdisjoint(_ALWAYS_READ)
            or not used.methods - used.own_members <= _HARMLESS_METHODS
            or None in used.methods
            or ("console" in used.names and self._is_console_replaced)
            or any(calls.entities_with(name, interpreter) for name in builtins.VALUE_METHODS & used.methods if name)
            or not interpreter.conventions.notable_keys.isdisjoint(used.keys | used.names)
            or any(next(index.spelled(file, key, node), None) for key in self._assigned_keys)
            or not _DECIDE_AN_EFFECT.isdisjoint(used.keys)
            or (instance is not None and interpreter.container.is_wrapped(instance, node))
        ):
            yield _Reach.EFFECTS
        if used.hands_out_functions or is_class:
            yield _Reach.OBJECTS
        for member in () if is_class else used.own_members:
            yield self._method(instance, member or "")
        scope = interpreter.project.scope(file)
        for name in used.names:
            if name in scope.values or name in scope.imports or name in scope.namespaces:
                yield from self._top_level(file, name)
            elif name not in _HARMLESS_GLOBALS and (name not in used.declared or name in self._globals_with_effects):
                yield _Reach.EFFECTS

    def _top_level(self, file: SourceFile, name: str) -> Iterator[_Unit | _Reach]:
        symbol = self._interpreter.project.lookup(file, name)
        if isinstance(symbol, External):
            libraries, package = self._interpreter.libraries, symbol.package
            is_inert = libraries.has_no_effects(package) and not libraries.keeps_code(package, self._interpreter)
            yield _Reach.OBJECTS if is_inert else _Reach.EFFECTS
        elif isinstance(symbol, Asset):
            yield _Reach.EFFECTS if kept_components.in_file(symbol, self._interpreter) else _Reach.DATA
        elif not isinstance(symbol, Declaration) or names.is_global(symbol):
            yield _Reach.EFFECTS
        elif symbol.kind not in ("interface", "alias", "enum"):
            is_changed = symbol.kind in ("variable", "expression") and heap.is_changed(self._interpreter, symbol)
            has_state = symbol.kind == "class" and any(
                each.type == "public_field_definition" and syntax.has_token(each, "static")
                for each in syntax.parts(symbol.node.child_by_field_name("body"))
            )
            yield _Reach.EFFECTS if is_changed or has_state else (symbol.file, symbol.node, None)

    def _method(self, instance: ClassInfo | None, name: str) -> _Unit | _Reach:
        for info in instance.lineage if instance and not self._interpreter.is_assigned(name) else ():
            for member in info.members.get(name, ()):
                is_sole_method = member.type == "method_definition" and len(info.members[name]) == 1
                return (info.file, member, instance) if is_sole_method else _Reach.EFFECTS
        return _Reach.EFFECTS
