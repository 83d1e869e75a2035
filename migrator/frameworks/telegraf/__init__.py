"""Telegraf, plain or through nestjs-telegraf."""

from migrator.frameworks.records import Framework
from migrator.frameworks.telegraf import library, payload, reader
from migrator.nest.dispatch import Dispatch

FRAMEWORK = Framework(
    name="telegraf",
    title="Telegraf",
    platform="telegram",
    read=reader.read,
    payload=payload.command_arguments,
    packages=("telegraf",),
    decorator_packages=("nestjs-telegraf",),
    answer=library.answer,
    shape=(("Command", "Start", "Help", "Hears", "On"), ("Update", "Ctx", "Context")),
    registers=("command", "start", "help", "settings", "hears", "action", "on", "use"),
    catches=(("Telegraf", "catch"),),
    dispatch=Dispatch("telegraf", may_have_a_response=False),
    joins_handlers=True,
    adapter="telegraf",
)
