"""Finds the frameworks, each in its folder, and asks every one's reader."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib import import_module

from tree_sitter import Node

from migrator import frameworks
from migrator.analysis import demand, registries
from migrator.analysis.graph import Listening, Scope
from migrator.analysis.interpreter import Libraries
from migrator.analysis.values import DATA, Applied, Instance, Items, Lib, Obj, Value, options
from migrator.frameworks import argument_parsers, discord_commands, discord_js, forks, socket_mode
from migrator.frameworks.discord_js.payload import is_payload_event
from migrator.frameworks.discord_js.reader import listeners_of_all
from migrator.frameworks.error_handlers import error_handlers
from migrator.frameworks.records import Bot, Entry, Found, Framework, Listener
from migrator.frameworks.slack_manifest import Declared
from migrator.frameworks.socket_mode.reader import is_envelope_event
from migrator.nest.application import Application
from migrator.nest.boot import ADDS_A_LISTENER, read_registrations
from migrator.nest.sites import Site
from migrator.plan.decisions import CommandDecision
from migrator.problems import Diagnostic
from migrator.typescript.project import Project

FRAMEWORKS: tuple[Framework, ...] = tuple(
    import_module(f"{frameworks.__name__}.{folder.name}").FRAMEWORK
    for folder in pkgutil.iter_modules(frameworks.__path__)
    if folder.ispkg
)
LOOKED_FOR = ", ".join(each.title for each in FRAMEWORKS)
# The clients that emit payloads, each with the test for the events that carry one.
_EMITTERS = (
    (discord_js.FRAMEWORK, Lib("discord.js", "Client"), is_payload_event),
    (socket_mode.FRAMEWORK, Lib("@slack/socket-mode", "SocketModeClient"), is_envelope_event),
)


@dataclass
class Commands:
    entries: list[Entry] = field(default_factory=list)
    listeners: list[Listener] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)


def load_application(project: Project, libraries: Libraries) -> Application:
    forks.read_as_originals(project, FRAMEWORKS)
    dispatches = {each.decorator_packages[0]: each.dispatch for each in FRAMEWORKS if each.dispatch}
    return Application(project, libraries, [_answer], dispatches)


def find_commands(
    app: Application, manifest: list[Declared], declared: Mapping[str, CommandDecision] | None = None
) -> Commands:
    bot, commands = Bot(app, FRAMEWORKS, [], manifest, declared or {}), Commands()
    used = [each for each in FRAMEWORKS if bot.files_using(each)]
    # A Nest package hands out the client of the library that it wraps.
    kin = [each for each in FRAMEWORKS if each.platform in {one.platform for one in used}]
    methods = {name for each in kin for name in each.registers}
    files = {file for each in used for file in bot.files_using(each)}
    bot = replace(bot, listenings=read_registrations(app, files, methods, partial(_client_of, kin)))
    for framework in sorted(FRAMEWORKS, key=lambda each: each.is_underlying):
        found = Found(framework)
        framework.read(bot, found)
        commands.entries += [each for each in found.entries if each.declared_handler or each.name not in bot.declared]
        commands.listeners += found.listeners
        commands.diagnostics += found.diagnostics
        _add_bystanders(bot, found)
    return commands


def _client_of(used: list[Framework], call: Site, written: Node, first: Node) -> Lib | None:
    """The Slack or Discord client that a call may listen on for commands or controls."""

    def value_of(node: Node) -> Value:
        return demand.value_at(call.interpreter, call.file, node)

    def clients(framework: Framework) -> list[Lib]:
        return [each for each in options(value_of(written)) if isinstance(each, Lib) and framework.owns(each.package)]

    if call.name not in (*ADDS_A_LISTENER, "fromEvent"):
        taking = [each for each in used if each.platform == "slack" and call.name in each.registers]
        return next((client for each in taking for client in clients(each)), None)
    for framework, usual, carries_a_payload in _EMITTERS:
        verdict = carries_a_payload(value_of(first)) if framework in used else False
        if verdict is False:
            continue
        if known := [each for each in clients(framework) if verdict or each.method.endswith(usual.path)]:
            return known[0]
        # The event's name tells whose it is, unless the emitter is known to be something else.
        if verdict and any(_may_be_a_client(each, framework) for each in options(value_of(written))):
            return usual
    return None


def _may_be_a_client(emitter: Value, framework: Framework) -> bool:
    if not isinstance(emitter, Lib | Instance):
        return True
    source = emitter.info.lineage[-1].base if isinstance(emitter, Instance) else emitter
    return isinstance(source, Lib) and any(each.platform == framework.platform for each in _owners(source.package))


def _add_bystanders(bot: Bot, found: Found) -> None:
    """The error handlers of the bot's library, and the client's own listeners beside a Nest package's commands."""
    if not found.entries:
        return
    app, framework = bot.app, found.framework
    kin = [each for each in FRAMEWORKS if each.platform == framework.platform]
    files = dict.fromkeys(file for each in kin for file in bot.files_using(each))
    on_error = list(error_handlers(app, files, kin))
    for handler in {id(each.handler): each.handler for each in found.entries}.values():
        handler.before += [run for site, run in on_error if app.modules.share_an_app(site.owner, handler.host)]
    if framework.platform == "discord" and framework is not discord_js.FRAMEWORK:
        discord_commands.overhear(app, found, listeners_of_all(bot, discord_js.FRAMEWORK))


@cache
def _owners(package: str) -> list[Framework]:
    return [each for each in FRAMEWORKS if each.owns(package)]


def _answer(scope: Scope, callee: Lib, arguments: list[Value], node: Node) -> Value | None:
    """What a call into a framework's package gives, where its catalog file cannot say."""
    name, interpreter = callee.path, scope.interpreter
    for framework in _owners(callee.package):
        is_decorator = name.isidentifier() and (name[0].isupper() or name.endswith("Decorator"))
        if (
            is_decorator
            and framework.wraps(callee.package)
            and not scope.frame.this.taint
            and not name.endswith("Type")
        ):
            return Applied(callee.package, name, arguments)
        if callee.method in framework.registers and interpreter.is_starting and arguments:
            if interpreter.booting:
                interpreter.listenings.append(Listening(callee, arguments, scope, node))
            return replace(callee, path=name.rpartition(".")[0])
        if framework.answer and (value := framework.answer(scope, callee, arguments, node)) is not None:
            return value
    if callee.method == registries.ELEMENTS:
        return _providers(scope, callee)
    parsed = argument_parsers.answer(callee, arguments)
    if parsed is not None and callee.method.startswith("parse"):
        interpreter.libraries.call(scope, callee, arguments, node)  # a parser runs the commands that it keeps
    return parsed


def _providers(scope: Scope, listed: Lib) -> Value | None:
    """What Nest's DiscoveryService lists, for a registry that is filled from it."""
    app = scope.interpreter.container
    if "DiscoveryService.getProviders" not in listed.path or not isinstance(app, Application):
        return None
    classes = {info: None for module in app.modules.all.values() for each in module.providers for info in each.classes}
    wrappers: list[Value] = [Obj({"instance": info.singleton, "metatype": info.value}, DATA) for info in classes]
    return Items([info.singleton for info in classes] if ".instance." in listed.path else wrappers, exact=False)
