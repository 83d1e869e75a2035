"""Methods that the bot adds to a store's models or client. They may have a name that the catalog takes for harmless."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TypeGuard

from tree_sitter import Node

from migrator.analysis import builtins, calls
from migrator.analysis.classes import ClassInfo
from migrator.analysis.graph import Scope
from migrator.analysis.interpreter import Interpreter
from migrator.analysis.values import LIVE, STORED, Class, Func, Lib, Unknown, Value, fields_of, options, string_of
from migrator.effects.rules import Library
from migrator.nest.decorators import decorated_with
from migrator.nest.sites import Site
from migrator.typescript import syntax

LIBRARIES = ("mongodb", "sequelize", "typeorm", "mikro-orm", "knex", "redis")
_OF_ROWS = (
    "hasId",
    "getItems",
    "getIdentifiers",
    "getEntity",
    "isInitialized",
    "contains",
    "count",
    "unwrap",
    "toPOJO",
)
_TABLES = ("methods", "statics", "prototype")
_ADDERS = ("method", "static", "loadClass", "extend", "defineCommand")


class ModelMethods:
    def __init__(self, interpreter: Interpreter, library: Library) -> None:
        self._interpreter = interpreter
        self._library = library
        self._running: set[Node] = set()

    def run(self, callee: Lib, arguments: list[Value], scope: Scope, node: Node) -> None:
        """The model is not known, so those of any model count."""
        if scope.interpreter.is_starting or node in self._running:
            return
        self._running.add(node)
        row = Lib(callee.package, "Hook", taint=LIVE | STORED)
        for function in self._added.get(callee.method, ()):
            calls.call(
                replace(function, this=row, frames=[]) if _takes_this(function) else function, arguments, scope, node
            )
        if callee.path.startswith("Entity.") and (callee.subject is None or callee.path.count(".") > 1):
            for entity in [each for each in self._entities if callee.method in dict(each.methods)]:
                calls.call_method(entity.record, callee.method, arguments, scope, node)
        self._running.remove(node)

    def lack(self, callee: Lib) -> bool:
        """Whether it is a method of an untyped row that neither plain data nor any entity has."""
        name = callee.method
        is_on_a_row = callee.path.startswith("Entity.") and callee.subject is None
        is_built_in = name in builtins.METHODS or name in builtins.VALUE_METHODS or name in _OF_ROWS
        return is_on_a_row and not is_built_in and not calls.entities_with(name, self._interpreter)

    @cached_property
    def _entities(self) -> list[ClassInfo]:
        return [info for owner, _, _ in decorated_with(self._interpreter, "Entity") for info in owner.lineage]

    @cached_property
    def _added(self) -> dict[str, list[Func | Unknown]]:
        index = self._interpreter.project.index
        found: dict[str, list[Func | Unknown]] = defaultdict(list)
        for file in index.files_importing(*[each.removesuffix("*") for each in self._library.packages]):
            for name in (*_TABLES, *_ADDERS):
                for word in index.spelled(file, name):
                    for key, value in _written_at(Site(self._interpreter, file, word, name)):
                        found[key] += [each for each in options(value) if isinstance(each, Func | Unknown)]
        return found


def _takes_this(function: Value) -> TypeGuard[Func]:
    return isinstance(function, Func) and function.node.type != "arrow_function"


def _written_at(site: Site) -> Iterator[tuple[str, Value]]:
    """`methods.close = f`, `methods = {close}`, `{methods: {close}}`, `method('close', f)` or `loadClass(Ticket)`."""
    holder = site.node.parent
    if holder is None or (outer := holder.parent) is None:
        return
    if site.name in _ADDERS:
        call = syntax.call_of(holder)
        given = [site.value(each) for each in syntax.arguments(call)] if call is not None else []
        if len(given) > 1 and (name := string_of(given[0])):
            yield name, Unknown(f"the script {name}") if site.name == "defineCommand" else given[1]
        elif given and isinstance(loaded := given[0], Class):
            scope = site.scope()
            yield from ((key, Func(node, scope, key)) for each in loaded.info.lineage for key, node in each.methods)
        elif given:
            yield from fields_of(given[0]).items()
    elif holder.type == "pair":
        yield from fields_of(site.value(holder.child_by_field_name("value"))).items()
    elif outer.type == "assignment_expression":
        yield from fields_of(site.value(outer.child_by_field_name("right"))).items()
    elif outer.parent is not None and outer.parent.type == "assignment_expression":
        yield syntax.member_name(outer) or "", site.value(outer.parent.child_by_field_name("right"))
