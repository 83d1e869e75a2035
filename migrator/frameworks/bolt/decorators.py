"""Decorators over Bolt: nestjs-slack-bolt, @xpr/nestjs-slack, and home-made ones."""

import re
from functools import partial

from migrator.analysis.values import Applied, Const, Obj, Regex, Value, guess, listed
from migrator.frameworks import decorated, registered
from migrator.frameworks.bolt import overlaps, payload
from migrator.frameworks.bolt import reader as bolt
from migrator.frameworks.records import Bot, Entry, Found, Listener
from migrator.nest.decorators import Decorator
from migrator.typescript import syntax

_KINDS = {
    "command": r"command|slash|cmd",
    "modal": r"view|modal|submission",
    "button": r"action|button|interactivity",
    "select": r"^(?:on|slack|bolt)*options$|blocksuggestion",
}
_PASS_BOLTS_ON = ("nestjs-slack-bolt", "@xpr/")  # the packages whose handlers get Bolt's argument as it is


def read(bot: Bot, found: Found) -> list[overlaps.Matcher]:
    matchers: list[overlaps.Matcher] = []
    app, listenings, index = bot.app, bot.listenings, bot.app.project.index
    using = [*bot.files_using(found.framework), *index.files_importing("@slack/")]
    files = [*using, *index.files_naming(*decorated.DEFINES_A_DECORATOR)] if using else []
    others = tuple(name for each in bot.frameworks if each.platform != "slack" for name in each.decorator_packages)
    explored = {token for file in bolt.explorers(app) for token in syntax.tokens(file.root)} if using else set()
    for info, owner, node, decorators in [*decorated.methods(app, files), *decorated.marked_classes(app, files)]:
        if any((each.package or "").startswith(others) for each in decorators):
            continue
        for decorator in decorators:
            pattern = _pattern(decorator)
            is_slashed = (guess(pattern) or "").startswith("/")
            kind = _kind(decorator) or ("command" if is_slashed and _is_explored(decorator, explored) else None)
            if kind is None:
                continue
            is_slack = decorator.package or "lack" in decorator.name or owner.file in using
            if kind == "command" and not is_slack and not isinstance(pattern, Regex) and not is_slashed:
                continue
            handler = decorated.handler(app, info, owner, node, _arguments(kind, decorator))
            if kind != "command":
                handler.protections = []
                found.listeners.append(Listener(kind, bolt.patterns(decorator.argument()), handler, "slack"))
                continue
            handler.protections += registered.global_middleware(app, listenings, handler, bolt.PACKAGES)
            matchers += overlaps.matchers(pattern, handler)
            wrapper = decorator.package if decorator.package == "nestjs-slack-bolt" else None
            description = guess(decorator.setting("description"))
            names = [
                name
                for each in ([pattern] if guess(pattern) else listed(pattern))
                for name in registered.command_names(each)
            ]
            for name in names:
                slashed = name and f"/{name.lstrip('/')}"
                found.entries.append(
                    Entry(found.framework, slashed, decorator.line, handler, description, wrapper=wrapper)
                )
            if not names and decorator.package:
                found.entries.append(
                    Entry(found.framework, None, decorator.line, handler, description, wrapper=wrapper, is_guess=True)
                )
    return matchers


def _arguments(kind: str, decorator: Decorator) -> decorated.Payload:
    usual = _from_bolt(kind, decorator)
    return usual if (decorator.package or "").startswith(_PASS_BOLTS_ON) else partial(payload.or_another_shape, usual)


def _from_bolt(kind: str, decorator: Decorator) -> decorated.Payload:
    if kind == "command":
        return payload.command_arguments
    if kind == "select":
        return payload.options_arguments
    if decorator.package is None:
        return payload.interaction_arguments if kind == "modal" else payload.guessed_arguments
    return payload.view_arguments if kind == "modal" else payload.action_arguments


def _pattern(decorator: Decorator) -> Value:
    given = decorator.argument()
    return given.fields.get("command") or given.fields.get("name") or given if isinstance(given, Obj) else given


def _kind(decorator: Decorator) -> str | None:
    if not decorator.arguments or not (decorator.package is None or decorator.package.startswith(bolt.PACKAGES)):
        return None
    is_about = {kind: re.search(pattern, decorator.name, re.IGNORECASE) for kind, pattern in _KINDS.items()}
    return next((kind for kind, matches in is_about.items() if matches and "ransaction" not in decorator.name), None)


def _is_explored(decorator: Decorator, explorer: set[str]) -> bool:
    """Whether the code that registers commands names the key of the metadata that the decorator sets."""
    keys = [each.arguments[0] for each in listed(decorator.made) if isinstance(each, Applied) and each.arguments]
    spellings = [f"{quote}{guess(key)}{quote}" for key in keys for quote in "'\""]
    spellings += [key.origin.name for key in keys if isinstance(key, Const) and key.origin]
    return not explorer.isdisjoint(spellings)
