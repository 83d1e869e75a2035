"""Plain controllers that take Slack's form payload."""

import re
from dataclasses import replace

from tree_sitter import Node

from migrator.analysis.command_text import any_command
from migrator.analysis.values import DATA, Const, Value
from migrator.effects.trace import frames_below
from migrator.frameworks import controllers, payloads
from migrator.frameworks.bolt.presses import listener_of_all
from migrator.frameworks.controllers import Route
from migrator.frameworks.records import Bot, Entry, Found, Handler, Typed
from migrator.frameworks.slack_controller import message_adapter
from migrator.frameworks.slack_controller.interactions import takes_interactions
from migrator.frameworks.slack_controller.payload import slack_interaction_form
from migrator.frameworks.slack_manifest import Declared
from migrator.plan.metadata.words import split
from migrator.typescript import syntax

_SLACK_FIELDS = ("user_id", "user_name", "response_url", "response_type", "trigger_id", "SlashCommand")
_FOR_SLACK = {"slack", "slash"}
_FOR_COMMANDS = {"command", "commands", "slash"}
_NAMES_THE_COMMAND = re.compile(r"name|.*(?:command|cmd|slash).*", re.IGNORECASE)
_ONLY_IN_COMMANDS = {"user_name", "team_domain", "channel_name", "response_url"}
_IN_COMMANDS = {"command", "text", "user_id", "channel_id", "team_id", "trigger_id"}
_OTHER_TRAFFIC = {"payload", "event", "challenge", "actions", "view"}
_GENERIC_SEGMENT = re.compile(r"slack|api|v\d+|(?:slash-?)?(?:commands?)?|webhooks?|events?|integrations?|bot|:.*")


def read(bot: Bot, found: Found) -> None:
    message_adapter.read(bot, found)
    index = bot.app.project.index
    if not (bot.manifest or index.files_naming("response_type", "response_url") or bot.mentions("slack")):
        return
    interactive: list[Route] = []
    with_fields = set(index.files_naming(*_SLACK_FIELDS))
    for route in controllers.routes(bot.app):
        declared = [each for each in bot.manifest if each.url.rstrip("/").endswith(route.path)]
        if declared or route.words & _FOR_SLACK or route.owner.file in with_fields or _may_take_commands(route):
            interactive += [route] * _read_route(route, declared, found)
    for entry in found.entries:
        shared = [each.path for each in interactive if bot.app.modules.share_an_app(each.info, entry.handler.host)]
        entry.interaction_route = next(iter(shared), None)


def _words_of_code(route: Route) -> set[str]:
    return {*route.words, *[word for token in route.spelled for word in split(token)]}


def _may_take_commands(route: Route) -> bool:
    """Saves following every other route of a large application."""
    if fields := _declared_fields(route):
        return len(fields & _IN_COMMANDS) > 1 or bool(fields & (_ONLY_IN_COMMANDS | {"command"}))
    is_named = any(word.startswith(("slack", "slash", "command", "interact")) for word in _words_of_code(route))
    return is_named and not _takes_json(route)


def _takes_json(route: Route) -> bool:
    """Slack sends a form, so a route that parses its whole body as JSON is another service's."""
    bodies = {
        syntax.text(parameter.child_by_field_name("pattern") or parameter)
        for parameter in syntax.parameters(route.node)
        if any(not each.arguments for each in route.takes(parameter, "Body"))
    }
    parsing = [site for site in route.app.calls_of("parse") if site.file is route.owner.file]
    return any(
        syntax.contains(route.node, site.node) and syntax.dotted_name(site.written[0]) in bodies
        for site in parsing
        if site.written and syntax.dotted_name(syntax.callee(site.node)) == "JSON.parse"
    )


def _read_route(route: Route, declared: list[Declared], found: Found) -> bool:
    """Whether it takes interactions."""
    handler, probe = route.handler(payloads.slack_command, is_json=False), Typed(any_command())
    handler.read(route.app.interpreter, probe)
    takes_commands = bool(declared) or _takes_commands(probe.reads, route)
    is_interactive = "payload" in probe.reads or takes_interactions(
        route,
        is_for_slack=bool(_words_of_code(route) & _FOR_SLACK),
        has_other_traffic=takes_commands or bool(probe.reads & {"event", "challenge"}),
    )
    if is_interactive:
        found.listeners.append(listener_of_all(route.handler(slack_interaction_form, is_json=False, is_parsed=True)))
    if takes_commands:
        _add_commands(route, handler, declared, found)
    return is_interactive


def _add_commands(route: Route, handler: Handler, declared: list[Declared], found: Found) -> None:
    if named := _named_in_the_path(route, handler, found):
        found.entries += named
        return
    name = declared[0].command if len(declared) == 1 else _documented(route.node) or _from_path(route.path)
    is_guess = len(declared) != 1
    found.entries.append(
        Entry(found.framework, None, route.line, handler, route=route.path, fallback=name, is_guess=is_guess)
    )


def _named_in_the_path(route: Route, handler: Handler, found: Found) -> list[Entry]:
    """`@Post(':command')` has a route for each word that the code compares that parameter with."""
    for index, parameter in enumerate(syntax.parameters(route.node)):
        for decorator in route.takes(parameter, "Param"):
            if _NAMES_THE_COMMAND.fullmatch(name := decorator.text() or ""):
                probe = _with_argument(handler, index, any_command()).read(route.app.interpreter, Typed(DATA))
                tests = [test for frame in frames_below(probe) for test in frame.word_tests if test.of_command]
                return [
                    Entry(
                        found.framework,
                        f"/{word}",
                        decorator.line,
                        _with_argument(handler, index, Const(word)),
                        route=route.path.replace(f":{name}", word),
                    )
                    for word in dict.fromkeys(test.word for test in tests)
                    if re.fullmatch(r"\w[\w-]*", word)
                ]
    return []


def _with_argument(handler: Handler, index: int, value: Value) -> Handler:
    def arguments(typed: Typed) -> list[Value]:
        usual = handler.arguments(replace(typed, command=DATA))
        return [*usual[:index], value, *usual[index + 1 :]]

    return replace(handler, arguments=arguments)


def _takes_commands(reads: set[str], route: Route) -> bool:
    if reads & _OTHER_TRAFFIC and "command" not in reads:
        return False
    seen = reads | _declared_fields(route)
    if "rawBody" in route.spelled and not reads:
        # The code parses the form itself, so only the names in it say which fields it uses.
        seen = set() if route.spelled & _OTHER_TRAFFIC - {"payload"} else route.spelled
    answers_slack = "response_type" in route.spelled
    if not _words_of_code(route) & _FOR_SLACK and not answers_slack:
        return bool(seen & {"response_url", "team_domain"}) or {"command", "text", "user_id"} <= seen
    needed = 1 if _FOR_COMMANDS.intersection(split(route.path)) or answers_slack else 2
    return bool(seen & _ONLY_IN_COMMANDS) or len(seen & _IN_COMMANDS) >= needed or bool(answers_slack and not reads)


def _declared_fields(route: Route) -> set[str]:
    names = [split(token) for each in route.body_types for token in syntax.tokens(each)]
    is_a_command = any("command" in words and _FOR_SLACK.intersection(words) for words in names)
    fields = route.body_fields | ({"response_url"} if is_a_command else set())
    return set() if fields & _OTHER_TRAFFIC else fields


def _documented(method: Node) -> str | None:
    found = re.search(r"(?<![\w/])(?<!POST )(/[^\W\d][\w-]*)(?![\w/-])", syntax.doc_comment(method) or "")
    return found[1] if found else None


def _from_path(path: str) -> str | None:
    last = path.rpartition("/")[2]
    return None if _GENERIC_SEGMENT.fullmatch(last) else f"/{last}"
