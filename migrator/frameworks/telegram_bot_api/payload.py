"""A listener gets the Bot API's own objects."""

from migrator.analysis.values import DATA, Value
from migrator.frameworks.payloads import telegram_message, telegram_query
from migrator.frameworks.records import Typed


def message_arguments(typed: Typed, *, may_have_media: bool = False) -> list[Value]:
    return [telegram_message(typed, may_have_media=may_have_media)]


def button_arguments(typed: Typed) -> list[Value]:
    return [telegram_query(typed), DATA]
