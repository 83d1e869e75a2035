"""grammY, plain or through a Nest package."""

from migrator.frameworks.grammy import library, payload, reader
from migrator.frameworks.records import Framework
from migrator.nest.dispatch import Dispatch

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
    catches=(("Bot", "catch"),),
    dispatch=Dispatch("grammy", may_have_a_response=False),
    joins_handlers=True,
    adapter="grammy",
)
