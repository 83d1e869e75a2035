"""grammY, plain or through a Nest package."""

from migrator.frameworks.grammy import library, payload, reader
from migrator.frameworks.records import Framework

FRAMEWORK = Framework(
    name="grammy",
    title="grammY",
    platform="telegram",
    read=reader.read,
    payload=payload.command_arguments,
    packages=("grammy", "@grammyjs/"),
    decorator_packages=("@grammyjs/nestjs", "nestjs-grammy"),
    answer=library.answer,
    shape=(("Command", "Start", "Help", "Hears", "On"), ("Update", "Ctx", "Context")),
    registers=("command", "hears", "callbackQuery", "on", "use", "route"),
    joins_handlers=True,
    adapter="grammy",
)
