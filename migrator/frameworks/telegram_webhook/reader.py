"""A route is Telegram's webhook if, given an update, its code reads the message's text and who sent it."""

from dataclasses import replace
from functools import partial

from migrator.analysis.command_text import any_command
from migrator.frameworks import controllers
from migrator.frameworks.records import Bot, Entry, Found, Listener, Typed
from migrator.frameworks.telegram_webhook import payload

_MAY_BE_CALLED = {"telegram", "tg", "bot", "webhook", "webhooks", "hook", "updates"}


def read(bot: Bot, found: Found) -> None:
    if not bot.mentions("telegram") and not bot.app.project.index.files_naming("update_id"):
        return
    for route in controllers.routes(bot.app):
        if route.words & _MAY_BE_CALLED or "update_id" in route.body_fields:
            handler = route.handler(partial(payload.with_a_message, may_have_media=bot.reads_captions))
            probe = Typed(any_command())
            handler.read(bot.app.interpreter, probe)
            is_named = route.words & {"telegram", "tg"} or "update_id" in route.body_fields
            if {"message", "text"} <= probe.reads and (is_named or probe.reads & {"chat", "from"}):
                # The bridge can fill in the token or the secret, and no other part of a path.
                parameters = [part.lower() for part in route.path.split("/") if part.startswith(":")]
                is_known = all("token" in each or "secret" in each for each in parameters)
                origin = found.framework if is_known else replace(found.framework, adapter=None)
                found.entries.append(Entry(origin, None, route.line, handler, route=route.path))
                found.listeners.append(Listener("button", [], route.handler(payload.with_a_button), "telegram"))
