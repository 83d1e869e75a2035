"""grammY registers its handlers as Telegraf does. Its conversations and its menus are its own."""

from collections.abc import Iterator
from dataclasses import replace

from migrator.analysis import members
from migrator.analysis.expressions import Spread
from migrator.analysis.graph import Listening
from migrator.analysis.values import DATA, INPUT, UNDEFINED, Const, Func, Lib, Value, data, fields_of, options
from migrator.frameworks.grammy import library, menus, payload
from migrator.frameworks.records import Bot, Found, Handler, Listener, Typed
from migrator.frameworks.telegraf import reader
from migrator.nest.application import Application
from migrator.typescript import syntax


def read(bot: Bot, found: Found) -> None:
    reader.read(replace(bot, listenings=list(map(_as_middleware, bot.listenings))), found)
    if found.entries:
        found.listeners += [*_conversations(bot.app), *menus.listeners(bot.app)]


def _as_middleware(listening: Listening) -> Listening:
    """`bot.filter(test, handler)` is `bot.filter(test).use(handler)`."""
    if listening.on.method not in library.NARROWING or reader.hears_buttons(listening):
        return listening
    return replace(listening, on=members.step(listening.on, "use"))


def _conversations(app: Application) -> Iterator[Listener]:
    """Each is entered by its id, which is its function's name unless one is given."""
    for site in app.calls_of("createConversation"):
        settings = site.argument(1)
        id = fields_of(settings).get("id", UNDEFINED) if fields_of(settings) else settings
        for function in options(site.argument(0)):
            name = (function.name or syntax.property_name(function.node)) if isinstance(function, Func) else None
            pattern = id if id is not UNDEFINED else Const(name.rpartition(".")[2]) if name else DATA
            handler = Handler(site.file, site.node, site.owner, function, _conversation_arguments)
            yield Listener("scene", [pattern], handler, "telegram")


def _conversation_arguments(typed: Typed) -> list[Value]:
    return [
        Lib("@grammyjs/conversations", "Conversation"),
        payload.command_arguments(typed)[0],
        Spread(data(INPUT), INPUT),
    ]
