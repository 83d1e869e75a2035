"""Plain discord.js."""

from migrator.frameworks.discord_js import library, payload, reader
from migrator.frameworks.records import Framework
from migrator.nest.boot import ADDS_A_LISTENER

FRAMEWORK = Framework(
    name="discord.js",
    title="discord.js",
    platform="discord",
    read=reader.read,
    payload=payload.command_arguments,
    packages=("discord.js",),
    listens_with=r"Client|Events|Message|\w*(Command|Interaction)\w*",
    registers=ADDS_A_LISTENER,
    answer=library.answer,
    is_underlying=True,
    adapter="discord-js",
)
