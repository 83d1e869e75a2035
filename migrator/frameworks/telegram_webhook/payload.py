"""The updates that Telegram posts."""

from migrator.analysis.values import DATA, UNDEFINED, Obj
from migrator.frameworks.payloads import payload, telegram_message, telegram_query
from migrator.frameworks.records import Typed


def with_a_message(typed: Typed, *, may_have_media: bool = False) -> Obj:
    message = telegram_message(typed, may_have_media=may_have_media)
    return payload({"update_id": DATA, "message": message}, UNDEFINED, typed.reads)


def with_a_button(typed: Typed) -> Obj:
    return payload({"update_id": DATA, "callback_query": telegram_query(typed)}, UNDEFINED)
