"""The context that Telegraf hands to a handler."""

from dataclasses import replace

from migrator.analysis.values import DATA, INPUT, UNDEFINED, Lib, Obj, Value, data, join
from migrator.frameworks.payloads import optional, payload, telegram_message, telegram_query
from migrator.frameworks.records import Typed


def telegram_context(typed: Typed, package: str = "telegraf") -> Obj:
    message = telegram_message(typed)
    query = optional(telegram_query(typed)) if typed.is_follow_up else UNDEFINED
    fields: dict[str, Value] = {
        **{name: message.fields[name] for name in ("from", "chat", "text")},
        "message": message,
        "msg": message,
        "payload": typed.text,
        "args": replace(typed.text, shape="words"),
        "callbackQuery": query,
        "update": payload({"message": message, "callback_query": query}),
        "session": Lib(package, "Context.session"),
        "state": join([DATA, payload({})]),  # as data, it is taken to run any function that is put into it
        "match": data(INPUT),
    }
    return payload(fields, Lib(package, "Context"), typed.reads)


def command_arguments(typed: Typed) -> list[Value]:
    return [telegram_context(typed), DATA]
