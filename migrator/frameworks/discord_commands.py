"""The commands of a handler that gets them all: those declared to Discord, and those that it asks for besides."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from tree_sitter import Node

from migrator.analysis import command_text
from migrator.analysis.graph import Edge, Scope
from migrator.analysis.values import DATA, Const, Lib, Value, fields_of, guess
from migrator.frameworks import discord_declarations, discord_options
from migrator.frameworks.discord_declarations import Declaration, name_of
from migrator.frameworks.discord_requests import Requests, Words
from migrator.frameworks.records import Entry, Found, Framework, Handler, Option, Typed
from migrator.nest.application import Application
from migrator.typescript import syntax

A_COMMAND = command_text.kind("2", "applicationcommand")
_SUBCOMMAND, _GROUP = ("1", "subcommand"), ("2", "subcommandgroup")


def entry(
    app: Application,
    framework: Framework,
    handler: Handler,
    line: int,
    route: str | None = None,
    *,
    listeners: Sequence[Handler] = (),
) -> Entry:
    """`listeners` get every interaction, and so are asked for an option's suggestions."""
    built, written = discord_declarations.built(app), discord_declarations.written(app)
    whole = Entry(framework, None, line, handler, options=[], route=route)
    whole.announced = {name: (file.path, syntax.line(node)) for name, (_, file, node) in built.items()}
    declarations = written | built
    leaves = [leaf for settings, _, _ in declarations.values() for _, leaf in _leaves(settings)]
    of_all = {each.name for leaf in leaves for each in _options_in(leaf)}
    whole.named = lambda name: [_completed(one, listeners) for one in _commands(app, whole, declarations, of_all, name)]
    return whole


def _commands(
    app: Application, whole: Entry, declarations: dict[str, Declaration], of_all: set[str], name: str
) -> list[Entry]:
    """Code that was not read may add to a declaration, so none is taken to be whole.

    `of_all` names the options that any command declares.
    """
    leaves: dict[Words, Value] = {}
    requests, handler = Requests(app.interpreter, whole.handler, f"/{name}"), whole.handler
    if name in declarations:
        settings, file, node = declarations[name]
        permissions = discord_options.permissions(file, syntax.line(node), settings)
        handler = replace(handler, protections=[*handler.protections, *permissions])
        leaves = dict(_leaves(settings))
    declared = {words: _options_in(leaf) for words, leaf in leaves.items()}
    known = {option.name for options in declared.values() for option in options}
    found = []
    for words in [()] if " " in name else _offered(requests, declared):
        asked, leaf = requests.reading(words).options, leaves.get(words)
        lacking = asked if leaf is None else _lacking(leaf, asked, known, of_all)
        description = guess(fields_of(leaf).get("description", DATA))
        options = [*declared.get(words, ()), *lacking]
        command = " ".join([requests.command, *words])
        found.append(replace(whole, name=command, handler=handler, description=description, options=options))
    return found


def _offered(requests: Requests, declared: dict[Words, list[Option]]) -> list[Words]:
    """With no words, a command is read as if any subcommand were given, so that all its branches count."""
    if declared.get(()):
        return [()]  # Discord allows no subcommands beside options
    named = [words for words in declared if words and all(words)]
    found = [*named, *requests.subcommands_beyond(named)]
    may_have_unnamed = not named or len(named) < len(declared)
    return [*found, ()] if not found or (may_have_unnamed and requests.works_beyond((), found)) else found


def _lacking(leaf: Value, asked: list[Option], known: set[str], of_all: set[str]) -> list[Option]:
    """Shared code also asks for the options of other commands. Its branches count whether they are offered or not."""
    if all(map(name_of, discord_options.declared_in(leaf))):
        return [each for each in asked if each.required and each.name not in of_all]
    return [each for each in asked if each.name not in known]


def _options_in(leaf: Value) -> list[Option]:
    return discord_options.listed_options(fields_of(leaf).get("options", DATA))


def _leaves(settings: Value, words: Words = ()) -> Iterator[tuple[Words, Value]]:
    """A word that is not known is empty."""
    inner = [each for each in discord_options.declared_in(settings) if _kind(each) in (*_SUBCOMMAND, *_GROUP)]
    for each in inner if len(words) < 2 else ():
        yield from _leaves(each, (*words, name_of(each)))
    if not inner:
        yield (*words, "") if words and _kind(settings) in _GROUP else words, settings


def _kind(option: Value) -> str:
    kind = fields_of(option).get("type", DATA)
    return (kind.method if isinstance(kind, Lib) else guess(kind) or "").lower().replace("_", "")


def add_listeners_of_all(app: Application, found: Found, plain: Framework, listeners: list[Handler]) -> None:
    """A Nest package's `@On('interactionCreate')` runs beside every command, and may have commands of its own."""
    overhear(app, found, listeners)
    for first in listeners[:1]:
        found.entries.append(
            entry(app, plain, replace(first, also=listeners[1:]), syntax.line(first.node), listeners=listeners)
        )


def overhear(app: Application, found: Found, listeners: list[Handler]) -> None:
    for each in found.entries:
        heard = [one for one in listeners if app.modules.share_an_app(one.host, each.handler.host)]
        each.handler.before += [partial(_overhear, one, Const(each.name), False) for one in heard]
        each.handler.before = _completed(each, heard).handler.before


def _completed(command: Entry, listeners: Sequence[Handler]) -> Entry:
    """The bridge asks for an option's suggestions before it runs the command."""
    if not listeners or not any(each.autocomplete for each in command.options or ()):
        return command
    asking = [partial(_overhear, each, Const(command.name), True) for each in listeners]
    return replace(command, handler=replace(command.handler, before=[*command.handler.before, *asking]))


def _overhear(
    listener: Handler, command: Value, completes: bool, scope: Scope, arguments: list[Value], node: Node
) -> None:
    frame = listener.read(scope.interpreter, Typed(command, completes=completes))
    scope.frame.edges.append(Edge(frame, syntax.line(node), []))
