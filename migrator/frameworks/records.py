"""A framework, what its reader is given, and what that yields."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from tree_sitter import Node

from migrator.analysis import calls, command_text, patterns
from migrator.analysis.classes import ClassInfo
from migrator.analysis.command_text import CommandText, Supposed
from migrator.analysis.graph import Edge, Frame, Listening, Scope
from migrator.analysis.interpreter import Interpreter
from migrator.analysis.values import FALSE, Func, Lib, Obj, Regex, Value
from migrator.frameworks.slack_manifest import Declared
from migrator.nest.application import Application
from migrator.nest.dispatch import Dispatch
from migrator.nest.enhancers import Protection, Run
from migrator.plan.decisions import CommandDecision
from migrator.plan.metadata.words import split
from migrator.plan.model import Platform
from migrator.problems import Diagnostic
from migrator.typescript import syntax
from migrator.typescript.source import SourceFile

__all__ = ["Bot", "Entry", "Found", "Framework", "Handler", "Listener", "Option", "Protection", "Run", "Typed"]

_HELD_IN = {
    "text": ("text", "payload", "args", "match", "entities", "*"),
    "team": ("team_id", "guildId", "guild", "guild_id"),
    "channel": ("channel_id", "channelId", "channel"),
}


@dataclass(frozen=True)
class Framework:
    """All that the rest of the program knows of one way in which a bot gets its commands."""

    name: str  # in the plan
    title: str  # in messages
    platform: Platform
    read: Callable[[Bot, Found], None]
    payload: Callable[[Typed], list[Value]]  # what a command's handler is called with
    packages: tuple[str, ...] = ()  # those that it is imported from; one that ends in "/" or "-" is a prefix
    decorator_packages: tuple[str, ...] = ()  # the Nest packages that wrap it
    listens_with: str = ".*"  # a pattern for its exports that take commands, where others only serve to send
    shape: tuple[tuple[str, ...], ...] = ()  # a bot uses a decorator of each group from a fork of the first of those
    registers: tuple[str, ...] = ()  # the methods that take a listener when the bot starts
    catches: tuple[tuple[str, str], ...] = ()  # each client, with its method that takes the handler of all errors
    dispatch: Dispatch | None = None  # how the first of `decorator_packages` calls a handler, if its source was checked
    answer: Callable[[Scope, Lib, list[Value], Node], Value | None] | None = None  # results of its own functions
    joins_handlers: bool = False  # it runs every handler that one bot has for a command
    is_underlying: bool = False  # a command that another framework has too is that one's

    adapter: str | None = None  # the bridge's, by which its commands are replayed
    replayed_guards: tuple[str, ...] = ("middleware", "check", "guard", "role")  # the kinds that a replay runs
    signs_requests: bool = False  # its adapter needs the secret with which the platform signs

    def owns(self, package: str) -> bool:
        return _is_among(package, self.packages) or self.wraps(package)

    def wraps(self, package: str) -> bool:
        return _is_among(package, self.decorator_packages)


def _is_among(package: str, names: tuple[str, ...]) -> bool:
    return any(package == name or package.startswith(name if name[-1] in "/-" else f"{name}/") for name in names)


@dataclass(frozen=True)
class Bot:
    """What a reader looks in."""

    app: Application
    frameworks: tuple[Framework, ...]
    listenings: list[Listening]
    manifest: list[Declared]
    declared: Mapping[str, CommandDecision]
    _files: dict[str, list[SourceFile]] = field(default_factory=dict)

    def files_using(self, framework: Framework) -> list[SourceFile]:
        if framework.name not in self._files:
            project = self.app.project
            files = project.index.files_importing(*framework.packages, *framework.decorator_packages)
            files += project.index.files_naming(*[name for names in framework.shape for name in names])  # of a fork
            self._files[framework.name] = [
                file for file in dict.fromkeys(files) if any(map(framework.owns, project.scope(file).specifiers))
            ]
        return self._files[framework.name]

    def listenings_of(self, framework: Framework) -> list[Listening]:
        return [each for each in self.listenings if framework.owns(each.on.package) and len(each.arguments) > 1]

    @cached_property
    def reads_captions(self) -> bool:
        """Then it may take a Telegram command that comes with a photo."""
        index = self.app.project.index
        return any(index.members_named(file, "caption") for file in index.files_naming("caption"))

    def mentions(self, platform: str) -> bool:
        """Whether a file's name, or its code, has the platform's name."""
        project, spellings = self.app.project, (platform, platform.title(), platform.upper())
        return project.index.is_in_code(*spellings) or any(
            platform in split(path) for path in project.files if platform in path.lower()
        )


@dataclass(frozen=True)
class Typed:
    """What is supposed of one use of a command or of a component."""

    command: Value
    text: CommandText = field(default_factory=lambda: CommandText(Supposed()))
    pins: Mapping[str, Value] = field(default_factory=dict)
    metadata: Value | None = None
    asked: Obj | None = None  # filled in, for a Discord command with no declaration: the options that it asks for
    is_follow_up: bool = False  # it is a press, a submitted form or an answer, and `command` is the control's id
    completes: bool = False  # the user is still typing, and Discord asks for an option's suggestions
    reads: set[str] = field(default_factory=set)  # filled in: the members of the payload that the code used

    def uses(self, meaning: Literal["text", "team", "channel"]) -> bool:
        """Whether the code has asked the payload for this, under any platform's name for it."""
        return not self.reads.isdisjoint(_HELD_IN[meaning])


class Option(NamedTuple):
    """An option that a Discord command declares."""

    name: str
    property: str
    type: str
    required: bool
    schema: dict[str, Any]
    autocomplete: bool = False


@dataclass
class Handler:
    file: SourceFile
    node: Node
    host: ClassInfo | None
    function: Value
    arguments: Callable[[Typed], list[Value]]
    protections: list[Protection] = field(default_factory=list)
    also: list[Handler] = field(default_factory=list)  # handlers that run with it
    before: list[Run] = field(default_factory=list)  # pipes and the like, which have effects but protect nothing
    pattern: Regex | None = None  # it runs only for a message that begins with a match, and is given that too

    def read(self, interpreter: Interpreter, typed: Typed) -> Frame:
        frame = Frame(self.host.name if self.host else self.file.path, self.file)
        frame.owner = self.host
        if isinstance(self.function, Func) and self.function.this is not None:
            frame.this = self.function.this  # so that calling the handler is no call on another provider
        scope, arguments = Scope(interpreter, frame), self.arguments(typed)
        for run in [*[each.run for each in self.protections if each.run], *self.before]:
            run(scope, arguments, self.node)
        for edge in frame.edges:
            edge.protects = True
        if self.pattern is not None:
            text = command_text.message(typed.command, typed.text)
            typed.reads.add("text")
            arguments.append(command_text.matches(text, self.pattern, scope, self.node, at_start=True))
        if self.pattern is None or arguments[-1] is not FALSE:
            calls.call(self.function, arguments, scope, self.node)
        frame.edges += [Edge(each.read(interpreter, typed), syntax.line(self.node), []) for each in self.also]
        for edge in frame.edges:
            edge.provider = None
        return frame


@dataclass
class Entry:
    """A command, or a handler that is given every command and branches on its name."""

    origin: Framework
    name: str | None
    line: int
    handler: Handler
    description: str | None = None
    options: list[Option] | None = None  # None where the command takes text
    route: str | None = None
    interaction_route: str | None = None  # the route that takes its buttons and modals
    pattern: str | None = None  # the regular expression that it is heard by
    fallback: str | None = None  # the name of a route that does not branch on it
    is_guess: bool = False  # the code does not have the name
    wrapper: str | None = None  # the Nest package whose decorator marks it
    takes_text: bool = True  # False where nothing may follow the name
    # Where the platform is told of commands apart from their handler: their names, with the places that tell it,
    # and what gives the commands of one name, subcommands and options included.
    announced: dict[str, tuple[str, int]] = field(default_factory=dict)
    named: Callable[[str], list[Entry]] | None = None
    declared_handler: str | None = None  # from migration.yaml: "OpsRouter.deploy"
    declared_parameters: list[str] = field(default_factory=list)  # what each of its parameters takes

    @property
    def requires_text(self) -> bool:
        """Whether its pattern takes no message that is only the name."""
        return bool(self.pattern and self.name) and not patterns.search(self.pattern or "", self.name or "")

    def commands_named(self, name: str) -> list[Entry]:
        return self.named(name.removeprefix("/")) if self.named else []

    @property
    def platform(self) -> Platform:
        return self.origin.platform

    @property
    def framework(self) -> str:
        """As the plan names it."""
        return self.wrapper or self.origin.name


@dataclass
class Listener:
    kind: str  # button, select, modal or scene
    patterns: list[Value]  # none: the handler gets every id, and branches on it
    handler: Handler
    platform: Platform


@dataclass
class Found:
    framework: Framework
    entries: list[Entry] = field(default_factory=list)
    listeners: list[Listener] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def unread(self, file: str, line: int) -> None:
        self.diagnostics.append(unread_command(file, line))


def unread_command(
    file: str,
    line: int,
    problem: str = "The name or the handler of this command cannot be read from the code, so it has no proposal.",
) -> Diagnostic:
    remedy = "Declare a command in migration.yaml, as in `commands: {/name: {handler: Class.method}}`."
    return Diagnostic("unread-command", f"{problem} {remedy}", file, line)
