"""Finds the classes that are a feature of their own, whether or not a command calls them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from migrator.analysis import instances
from migrator.analysis.classes import ClassInfo
from migrator.analysis.values import Func
from migrator.nest.application import Application
from migrator.typescript import syntax

_USE_CASE = re.compile(r"(?:Use[Cc]ase|Interactor)(?:Impl|Service)?$")
_USE_CASE_FILE = re.compile(r"[.-]use-?case\.ts$", re.IGNORECASE)
_ENTRY_POINTS = ("execute", "exec", "run", "handle", "invoke", "call", "perform")
_LIFECYCLE = re.compile(r"constructor|(?:on|before)(?:Module|Application)\w+")
_SPEAKS_OF_A_PROMPT = (b"rompt", b"PROMPT", b"INSTRUCTION", b"You are ", b"'system'", b'"system"')


class Method(NamedTuple):
    provider: ClassInfo
    owner: ClassInfo  # the class that defines it
    method: str
    node: Node

    @property
    def name(self) -> str:
        return f"{self.provider.name}.{self.method}"

    @property
    def function(self) -> Func:
        return instances.method(self.provider.singleton, self.owner, self.method, self.node)


def is_use_case(app: Application, info: ClassInfo) -> bool:
    is_handler = any(each.info is info and each.method == "execute" for each in app.messaging.bus_consumers)
    is_filed_as_one = _USE_CASE_FILE.search(info.file.path) and any(name in info.members for name in _ENTRY_POINTS)
    return is_handler or bool(is_filed_as_one or _USE_CASE.search(info.name))


def use_cases(app: Application) -> Iterator[Method]:
    handlers = {each.info.file for each in app.messaging.bus_consumers}
    files = [
        file
        for file in app.project.files.values()
        if file in handlers
        or _USE_CASE_FILE.search(file.path)
        or any(map(_USE_CASE.search, app.project.declarations(file)))
    ]
    for info in [info for file in files for info in app.interpreter.classes.in_file(file)]:
        if is_use_case(app, info) and not info.is_abstract:
            methods = public_methods(info)
            yield from [each for each in methods if each.method in _ENTRY_POINTS][:1] or methods


def possible_prompt_services(app: Application) -> Iterator[Method]:
    """The methods of exported services, in files that speak of a prompt."""
    exported = {
        info: None
        for module in app.modules.all.values()
        for provider in module.providers
        if provider.token in module.exports
        for info in provider.classes
    }
    for info in exported:
        if not is_use_case(app, info) and any(mark in info.file.source for mark in _SPEAKS_OF_A_PROMPT):
            yield from public_methods(info)


@lru_cache(maxsize=256)
def public_methods(info: ClassInfo) -> tuple[Method, ...]:
    found: dict[str, Method] = {}
    for owner in info.lineage:
        for name, node in owner.methods:
            is_hidden = any(
                child.type in ("static", "get", "set", "private_property_identifier")
                or (child.type == "accessibility_modifier" and syntax.text(child) != "public")
                for child in node.children
            )
            if not is_hidden and not _LIFECYCLE.fullmatch(name):
                found.setdefault(name, Method(info, owner, name, node))
    return tuple(found.values())
