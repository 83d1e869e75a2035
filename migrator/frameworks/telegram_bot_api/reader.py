"""`onText(/pattern/, ...)`, and the listeners of every message and of every button."""

from dataclasses import replace
from functools import partial

from migrator.analysis import patterns
from migrator.analysis.values import Regex, guess, options
from migrator.frameworks import registered
from migrator.frameworks.records import Bot, Entry, Found, Handler, Listener
from migrator.frameworks.telegram_bot_api import payload
from migrator.typescript import syntax


def read(bot: Bot, found: Found) -> None:
    of_any_text: list[Handler] = []
    of_unknown_pattern: list[Handler] = []
    of_some_words: dict[str, Handler] = {}
    for each in bot.listenings_of(found.framework):
        arguments = partial(payload.message_arguments, may_have_media=bot.reads_captions)
        first, line = each.arguments[0], syntax.line(each.node)
        handler = registered.handler_of(each, each.arguments[-1], arguments)
        if each.on.method != "onText":
            if guess(first) in ("message", "text"):
                of_any_text.append(handler)
            elif guess(first) == "callback_query":
                pressed = replace(handler, arguments=payload.button_arguments)
                found.listeners.append(Listener("button", [], pressed, "telegram"))
            continue
        for pattern in options(first):
            if not isinstance(pattern, Regex):
                found.unread(each.scope.file.path, line)
                of_unknown_pattern.append(handler)
                continue
            matched = replace(handler, pattern=pattern)
            names = registered.slashed_names(pattern)
            found.entries += [
                Entry(found.framework, name, line, matched, pattern=pattern.source, takes_text=takes_text)
                for name, takes_text in names.items()
            ]
            if not names and any(opening.text[:1] in ("", "/") for opening in patterns.openings(pattern.source)):
                of_any_text.append(matched)
            elif not names:
                of_some_words[pattern.source] = handler
    # Every listener gets every message that it matches.
    by_pattern = list({id(each.handler): each.handler for each in found.entries}.values())
    for entry in found.entries:
        wider = [each for each in by_pattern if each.pattern is not entry.handler.pattern and _takes(each, entry.name)]
        wider += [each for source, each in of_some_words.items() if patterns.search(source, entry.name or "")]
        entry.handler = replace(entry.handler, also=[*wider, *of_any_text, *of_unknown_pattern])
    for first_handler in of_any_text[:1]:
        together = replace(first_handler, also=[*of_any_text[1:], *of_unknown_pattern])
        found.entries.append(Entry(found.framework, None, syntax.line(together.node), together))
    for name, line, handler in registered.marked_commands(bot, found.framework):
        found.entries.append(Entry(found.framework, name, line, handler))


def _takes(handler: Handler, name: str | None) -> bool:
    """`/\\/list/` also takes `/listall`. Handlers of the very same name are joined later."""
    if handler.pattern is None or name is None or name in registered.slashed_names(handler.pattern):
        return False
    openings = patterns.openings(handler.pattern.source)
    return any(name.startswith(each.text) and each.then in ("anything", "more") for each in openings)
