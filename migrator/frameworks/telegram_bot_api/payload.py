"""A listener gets the Bot API's own objects."""

from migrator.analysis.values import DATA, UNDEFINED, Value
from migrator.frameworks.payloads import telegram_message, telegram_query
from migrator.frameworks.records import Typed

# A Telegram message that has a text has none of these.
_MEDIA = ("photo", "voice", "audio", "video", "video_note", "animation", "document", "sticker", "contact", "location")


def message_arguments(typed: Typed) -> list[Value]:
    return [telegram_message(typed)]


def text_arguments(typed: Typed) -> list[Value]:
    message = telegram_message(typed)
    message.fields |= dict.fromkeys(_MEDIA, UNDEFINED)
    return [message]


def button_arguments(typed: Typed) -> list[Value]:
    return [telegram_query(typed), DATA]
