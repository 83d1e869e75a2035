"""What listeners, subscribers and hooks have in common: they are registered in one place, and run from another."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from tree_sitter import Node

from migrator.analysis import calls, demand
from migrator.analysis.classes import ClassInfo
from migrator.analysis.graph import Frame, Scope
from migrator.analysis.values import LIVE, Func, Unknown, Value
from migrator.nest.sites import Site, calls_of, outermost
from migrator.typescript import syntax


class Consumer(NamedTuple):
    info: ClassInfo
    method: str
    line: int
    source: str | None = None  # the queue
    names: tuple[Value, ...] = ()  # the jobs, events or messages that it takes; none for all


def heirs_of(owner: ClassInfo) -> list[ClassInfo]:
    """The classes whose instances have the owner's decorated members."""
    heirs = owner.interpreter.classes.behind(owner.node)
    return heirs if heirs and owner.is_abstract else [owner, *heirs]


def splice(frame: Frame, scope: Scope, node: Node) -> None:
    """Makes what was read into a frame of its own a part of the call at the node."""
    caller, line = scope.frame, syntax.line(node)
    for edge in [each for each in frame.edges if not each.target.effect_free]:
        caller.edges.append(
            replace(edge, line=line, in_catch=caller.in_catch or edge.in_catch, provider=None, site=node)
        )
    caller.sinks += [replace(each, line=line, in_catch=caller.in_catch or each.in_catch) for each in frame.sinks]


def doubt_damage(words: Iterable[str], scope: Scope, node: Node) -> None:
    """A file that does not parse may hold a listener, a hook or an enhancer that cannot be found in it."""
    project = scope.interpreter.project
    for file in project.index.files_naming(*words) if project.damaged_files else ():
        if file.damaged:
            scope.sink("unknown", file.path, f"{file.path}, which does not parse", node)


def callable_or_unknown(value: Value, site: Site) -> Value:
    return value if value.taint & LIVE else Unknown(f"a listener added in {site.file.path}")


def continuation(site: Site) -> Frame:
    """The function that awaits a value or loops over values, all of which counts as their listener."""
    around = [each for each in syntax.ancestors(site.file.root, site.node) if each.type in syntax.FUNCTIONS]
    scope = site.interpreter.top_scope(site.file)
    if not around:
        calls.call(Unknown(f"a listener added in {site.file.path}"), [], scope, site.node)
        return scope.frame
    inner = demand.scope_at(around[-1], scope)
    owner = site.owner
    name = syntax.property_name(around[-1])
    function = Func(around[-1], inner, f"{owner.name}.{name}" if owner and name else name, inner.frame.this, owner)
    return site.interpreter.read(function, None)


def callers_passing_on(site: Site, listener: Node) -> Iterator[Site] | None:
    """Where a listener is a parameter of the method around the site, as in `onSaved(fn)`, the calls of that method."""
    index, around = site.interpreter.project.index, outermost(site.node)
    if around.type == "lexical_declaration":
        around = syntax.parts(around)[0]
    function = around.child_by_field_name("value") or around
    name = syntax.property_name(around)
    if name is None or name == "constructor" or function.type not in syntax.FUNCTIONS:
        return None
    for parameter in syntax.parameters(function):
        word = syntax.text(parameter.child_by_field_name("pattern") or parameter).removeprefix("...")
        if any(_is_called_or_whole(use, listener) for use in index.spelled(site.file, word, listener)):
            return (
                each
                for each in calls_of(site.interpreter, name)
                if not syntax.contains(around, each.node) or each.file is not site.file
            )
    return None


def _is_called_or_whole(use: Node, listener: Node) -> bool:
    return syntax.root_of(listener) == use or syntax.call_of(use) is not None
