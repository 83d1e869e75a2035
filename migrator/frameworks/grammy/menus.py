"""The menus of @grammyjs/menu, whose buttons hold their own listeners. A button's data begins with its menu's id."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from tree_sitter import Node

from migrator.analysis import calls, expressions
from migrator.analysis.graph import Component, Scope
from migrator.analysis.interpreter import Interpreter
from migrator.analysis.values import DATA, HOLE, LIVE, Instance, Lib, Regex, Template, Value, join, listed, string_of
from migrator.effects import places
from migrator.frameworks.grammy import payload
from migrator.frameworks.records import Handler, Listener, Typed
from migrator.nest.application import Application
from migrator.nest.sites import Site, calls_of
from migrator.typescript import slicing, syntax

PACKAGE = "@grammyjs/menu"
_NAVIGATING = ("submenu", "back")  # these make a button even with no code of the bot's
_TAKE_FUNCTIONS = (
    *(*_NAVIGATING, "Menu", "super", "text", "dynamic", "add", "addRange", "url", "webApp", "login", "game", "pay"),
    *("switchInline", "switchInlineCurrent", "switchInlineChosen", "copyText", "disabled", "style", "icon"),
)


class _Menu(NamedTuple):
    id: str | None


def _ids(value: Value) -> set[str | None]:
    """None stands for a menu that cannot be told from the others."""
    classes = [each.info.lineage[-1].base if isinstance(each, Instance) else each for each in listed(value)]
    menus = [each for each in classes if isinstance(each, Lib) and each.package == PACKAGE]
    return {each.origin.id if isinstance(each.origin, _Menu) else None for each in menus}


def answer(scope: Scope, callee: Lib, arguments: list[Value], node: Node) -> Value | None:
    """Notes the menus that a message shows, and keeps a menu's id through the calls that build it."""
    shown = [value for name, value in places.fields_within(arguments, depth=1) if name == "reply_markup"]
    for id in sorted(_with_their_families(_ids(join(shown)), scope.interpreter), key=str):
        text = f"{id}/{HOLE}{HOLE}" if id else HOLE * 2
        scope.frame.components.append(Component(Template(text, text, 0), syntax.line(node), scope.frame.in_catch))
    if callee.package != PACKAGE:
        return None
    if callee.path == "new Menu":
        return Lib(PACKAGE, "Menu", origin=_Menu(string_of(expressions.argument(arguments, 0))))
    if callee.method == "at":
        return Lib(PACKAGE, "Menu")
    return replace(callee, path="Menu") if callee.path.startswith("Menu.") else None


def _with_their_families(ids: set[str | None], interpreter: Interpreter) -> set[str | None]:
    """From a menu, the user can reach all that are registered with it."""
    registering = calls_of(interpreter, "register") if ids else ()
    families = [_ids(site.value(site.receiver)) | _ids(site.argument(0)) for site in registering]
    for _ in families:
        ids = ids.union(*[each for each in families if ids & each or None in each])
    return ids


def listeners(app: Application) -> Iterator[Listener]:
    files = set(app.project.index.files_importing(PACKAGE))
    for site in app.calls_of(*_TAKE_FUNCTIONS) if files else ():
        if not (ids := _menus_built_at(site, may_be_untyped=site.file in files)):
            continue
        patterns: list[Value] = [DATA if id is None else Regex(f"^{re.escape(id)}/") for id in sorted(ids, key=str)]
        given: list[Value] = [each for each, _ in calls.functions_in([site.value(each) for each in site.written])]
        for function in given or [DATA] * (site.name in _NAVIGATING):
            handler = Handler(site.file, site.node, site.owner, function, _arguments)
            yield Listener("button", patterns, handler, "telegram")


def _menus_built_at(site: Site, *, may_be_untyped: bool) -> set[str | None]:
    if site.name == "super":
        return _ids(site.owner.singleton) if site.owner else set()
    receiver = site.value(site.receiver or site.node)
    ids = _ids(receiver) or ({None} if may_be_untyped and site.receiver and not receiver.taint & LIVE else set())
    return (_menus_around(site) or ids) if ids == {None} else ids


def _menus_around(site: Site) -> set[str | None]:
    """The range that the callback of `dynamic` is given is a part of that menu."""
    root = syntax.root_of(site.receiver or site.node)
    binding = site.interpreter.project.index.bindings.of(site.file, root) if root.type == "identifier" else None
    call = slicing.call_led_by(binding.scope) if binding and binding.scope.type in syntax.FUNCTIONS else None
    if call is None or syntax.member_name(syntax.callee(call)) != "dynamic":
        return set()
    return _menus_built_at(Site(site.interpreter, site.file, call, "dynamic"), may_be_untyped=True)


def _arguments(typed: Typed) -> list[Value]:
    """A builder of buttons is given a range to fill, in the place of `next`."""
    return [payload.command_arguments(typed)[0], Lib(PACKAGE, "MenuRange")]
