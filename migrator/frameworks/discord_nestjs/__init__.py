"""discord-nestjs, for Discord."""

from migrator.frameworks.discord_js.payload import command_arguments
from migrator.frameworks.discord_nestjs import payload, reader
from migrator.frameworks.records import Framework
from migrator.nest.dispatch import Dispatch

FRAMEWORK = Framework(
    name="discord-nestjs",
    title="discord-nestjs",
    platform="discord",
    read=reader.read,
    payload=command_arguments,
    decorator_packages=("@discord-nestjs/core", payload.PACKAGE),
    shape=(("InteractionEvent", "IA", "SubCommand", "EventParams"), ("Handler",), ("Command", "SubCommand")),
    # It names no type, so Nest takes its default. A collector's reaction comes with its user, who has a `send`.
    dispatch=Dispatch("http", may_have_a_response=False, responds_in=("Collector",)),
    adapter="discord-js",
)
