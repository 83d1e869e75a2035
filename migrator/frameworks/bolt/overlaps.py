"""Bolt runs every listener that matches, so one with a regular expression may run beside another's command."""

from dataclasses import replace
from typing import NamedTuple

from tree_sitter import Node

from migrator.analysis import patterns
from migrator.analysis.values import Func, Regex, Value, listed
from migrator.frameworks.records import Entry, Handler
from migrator.frameworks.registered import command_names
from migrator.nest.application import Application


class Matcher(NamedTuple):
    pattern: Regex
    handler: Handler


def matchers(name: Value, handler: Handler) -> list[Matcher]:
    return [Matcher(each, handler) for each in listed(name) if isinstance(each, Regex)]


def add_to(app: Application, entries: list[Entry], found: list[Matcher]) -> None:
    for entry in entries:
        own = entry.handler
        others = [
            _beside(each.handler)
            for each in found
            if _code_of(each.handler) != _code_of(own)
            and app.modules.share_an_app(each.handler.host, own.host)
            and _also_takes(each.pattern, entry.name)
        ]
        if others:
            entry.handler = replace(own, also=[*own.also, *others])


def _code_of(handler: Handler) -> tuple[Node, Node | None]:
    """A loop registers several functions at one place."""
    return handler.node, handler.function.node if isinstance(handler.function, Func) else None


def _also_takes(pattern: Regex, command: str | None) -> bool:
    """Handlers of the very same name are joined later."""
    names = command_names(pattern)
    if command is None:
        return None in names
    if command in names:
        return False
    return (pattern.is_guess and None in names) or patterns.may_match(pattern.source, command)


def _beside(handler: Handler) -> Handler:
    """Its middleware runs, but does not protect the other listener."""
    runs = [each.run for each in handler.protections if each.run]
    return replace(handler, protections=[], before=[*runs, *handler.before])
