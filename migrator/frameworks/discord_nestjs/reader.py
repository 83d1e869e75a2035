"""discord-nestjs 3 to 5: a class for each command, and `include` lists for subcommands and groups."""

from migrator.analysis import declared, names
from migrator.analysis.classes import ClassInfo
from migrator.analysis.values import DATA, LIVE, Applied, Class, Func, Lib, Value, fields_of, guess, listed
from migrator.effects.trace import frames_below
from migrator.frameworks import decorated, discord_commands, discord_js, discord_options
from migrator.frameworks.discord_js.payload import command_arguments, component_arguments, is_interaction_event
from migrator.frameworks.discord_nestjs import payload
from migrator.frameworks.discord_nestjs.payload import PACKAGE
from migrator.frameworks.records import Bot, Entry, Found, Handler, Listener, Option, Protection, Typed
from migrator.nest import enhancers
from migrator.nest.application import Application
from migrator.nest.decorators import Decorator, decorators_of, find


def read(bot: Bot, found: Found) -> None:
    app = bot.app
    of_all: list[Handler] = []
    for info in filter(app.modules.is_registered, decorated.classes(app, bot.files_using(found.framework))):
        home_made = [each for each in decorators_of(info) if _names(app, each, "COMMAND_DECORATOR")]
        for command in find(decorators_of(info), PACKAGE, "Command") or home_made:
            if isinstance(kind := command.setting("type"), Lib) and kind.method.lower().replace("_", "") != "chatinput":
                continue
            if guess(kind) in ("USER", "MESSAGE", "2", "3"):
                continue
            permissions = discord_options.permissions(info.file, command.line, command.argument())
            inherited = [*enhancers.of_class(info, command_arguments(Typed(DATA))), *permissions]
            included = [each for each in listed(command.setting("include")) if each.taint & LIVE]
            # Discord does not offer a command that has subcommands on its own.
            if not included:
                _read_command(app, info, command, [], permissions, found)
            _read_included(app, included, [command.text() or ""], inherited, found)
    for info, owner, node, decorators in decorated.methods(app, bot.files_using(found.framework)):
        if any(is_interaction_event(each.argument()) for each in find(decorators, PACKAGE, "On", "Once")):
            handler = decorated.handler(app, info, owner, node, component_arguments, payload.component_parameter)
            found.listeners.append(Listener("modal", [], handler, "discord"))
            of_all.append(decorated.handler(app, info, owner, node, command_arguments, payload.parameter))
    discord_commands.add_listeners_of_all(app, found, discord_js.FRAMEWORK, of_all)


def _read_included(
    app: Application, included: list[Value], words: list[str], inherited: list[Protection], found: Found
) -> None:
    for each in included:
        if isinstance(each, Applied) and each.arguments:
            group = guess(fields_of(each.arguments[0]).get("name", each.arguments[0])) or ""
            inner = [member for argument in each.arguments[1:] for member in listed(argument)]
            _read_included(app, inner, [*words, group], inherited, found)
        elif isinstance(each, Class):
            for subcommand in find(decorators_of(each.info), PACKAGE, "SubCommand"):
                _read_command(app, each.info, subcommand, words, inherited, found)


def _read_command(
    app: Application, info: ClassInfo, command: Decorator, words: list[str], inherited: list[Protection], found: Found
) -> None:
    candidates = [(owner, name, node) for owner in info.lineage for name, node in owner.methods]
    marked = [each for each in candidates if any(_marks_a_handler(app, one) for one in decorators_of(each[0], each[2]))]
    for owner, _, node in (marked or [each for each in candidates if each[1] == "handler"])[:1]:
        if not command.text():
            found.unread(info.file.path, command.line)
            return
        handler = decorated.handler(app, info, owner, node, command_arguments, payload.parameter)
        handler.protections += inherited
        handler.also = _collectors(app, [*decorators_of(info), *decorators_of(owner, node)])
        options: list[Option] = []
        for parameter in names.parameters(node):
            by_type = declared.value_of(
                app.interpreter, owner.file, parameter.child_by_field_name("type"), as_data=True
            )
            if dto := discord_options.dto_class(by_type):
                options += discord_options.options_of(dto, payload.option_type)
        name = "/" + " ".join([*words, command.text() or ""])
        description = guess(command.setting("description"))
        found.entries.append(Entry(found.framework, name, command.line, handler, description, options))
        found.listeners += _of_its_controls(app, handler)


def _of_its_controls(app: Application, command: Handler) -> list[Listener]:
    """Its collectors get each control that it shows, or that they show in their turn."""
    if not command.also:
        return []
    frames = frames_below(command.read(app.interpreter, Typed(DATA)))
    ids = [each.id for frame in frames for each in frame.components]
    return [Listener("button", ids, each, "discord") for each in command.also] if ids else []


def _marks_a_handler(app: Application, decorator: Decorator) -> bool:
    return bool(find([decorator], PACKAGE, "Handler")) or _names(app, decorator, "HANDLER_DECORATOR")


def _names(app: Application, decorator: Decorator, key: str) -> bool:
    """Whether a home-made decorator sets the package's metadata itself."""
    functions = [each for each in listed(decorator.made) if isinstance(each, Func)]
    return any(key in app.project.index.references(each.scope.file, each.node).names for each in functions)


def _collectors(app: Application, decorators: list[Decorator]) -> list[Handler]:
    classes = [each for decorator in find(decorators, PACKAGE, "UseCollectors") for each in decorator.arguments]
    return [
        decorated.handler(app, each.info, each.info, node, component_arguments, payload.component_parameter)
        for each in classes
        if isinstance(each, Class)
        for _, node in each.info.methods
        if find(decorators_of(each.info, node), PACKAGE, "On", "Once")
    ]
