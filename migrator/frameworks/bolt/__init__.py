"""Slack's Bolt, plain or behind decorators."""

from migrator.frameworks.bolt import decorators, overlaps, payload, reader
from migrator.frameworks.records import Bot, Found, Framework
from migrator.nest.dispatch import Dispatch


def _read(bot: Bot, found: Found) -> None:
    matchers = [*reader.read(bot, found), *decorators.read(bot, found)]
    overlaps.add_to(bot.app, found.entries, matchers)


FRAMEWORK = Framework(
    name="bolt",
    title="Bolt",
    platform="slack",
    read=_read,
    payload=payload.command_arguments,
    packages=("@slack/bolt",),
    decorator_packages=("nestjs-slack-bolt", "nestjs-slack", "nestjs-slack-", "@xpr/"),
    shape=(("Command",),),
    registers=("command", "action", "view", "options", "use"),
    catches=(("App", "error"), ("app", "error")),
    dispatch=Dispatch(runs_enhancers=False),  # it hands the bound method straight to Bolt
    joins_handlers=True,
    adapter="bolt",
    replayed_guards=("middleware", "check"),  # Bolt's dispatcher knows nothing of Nest's guards
)
