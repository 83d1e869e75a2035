"""node-telegram-bot-api."""

from migrator.frameworks.records import Framework
from migrator.frameworks.telegram_bot_api import payload, reader

FRAMEWORK = Framework(
    name="telegram-bot-api",
    title="node-telegram-bot-api",
    platform="telegram",
    read=reader.read,
    payload=payload.message_arguments,
    packages=("node-telegram-bot-api",),
    registers=("onText", "on", "once", "addListener"),
    joins_handlers=True,
    adapter="telegram-bot-api",
)
