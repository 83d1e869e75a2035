"""A `slash_commands` listener gets every command, an `interactive` one every button, and `slack_event` both."""

from functools import partial

from migrator.analysis.values import HOLE, LIVE, Unknown, Value, guess, listed
from migrator.frameworks.bolt.presses import listener_of_all
from migrator.frameworks.records import Bot, Entry, Found, Handler
from migrator.frameworks.registered import handler_of
from migrator.frameworks.socket_mode import payload
from migrator.frameworks.socket_mode.payload import ANY_ENVELOPE, COMMANDS, INTERACTIONS
from migrator.nest.boot import ADDS_A_LISTENER
from migrator.typescript import syntax


def is_envelope_event(event: Value) -> bool | None:
    """Whether it carries a command or an interaction. None if that cannot be read."""
    names = [guess(each) for each in listed(event)]
    if {COMMANDS, INTERACTIONS, ANY_ENVELOPE}.intersection(names):
        return True
    return None if any(name is None or HOLE in name for name in names) else False


def read(bot: Bot, found: Found) -> None:
    for each in bot.listenings:
        if not each.on.package.startswith("@slack/") or each.on.method not in ADDS_A_LISTENER or not each.arguments[1:]:
            continue
        listener = each.arguments[-1]
        if not listener.taint & LIVE:
            listener = Unknown(f"a listener added in {each.scope.file.path}")
        events = [guess(name) or "" for name in listed(each.arguments[0])]
        is_unread = is_envelope_event(each.arguments[0]) is None and "SocketMode" in each.on.path
        for event in (COMMANDS, INTERACTIONS) if is_unread else dict.fromkeys(events):
            if event in (COMMANDS, ANY_ENVELOPE):
                _add(bot, found, handler_of(each, listener, partial(payload.command_arguments, event=event)))
            if event in (INTERACTIONS, ANY_ENVELOPE):
                handler = handler_of(each, listener, partial(payload.interaction_arguments, event=event))
                found.listeners.append(listener_of_all(handler))


def _add(bot: Bot, found: Found, handler: Handler) -> None:
    """All of an application's listeners get each command, so together they are its handler."""
    sharing = [each for each in found.entries if bot.app.modules.share_an_app(each.handler.host, handler.host)]
    for entry in sharing:
        entry.handler.also.append(handler)
    if not sharing:
        found.entries.append(Entry(found.framework, None, syntax.line(handler.node), handler))
