"""necord, for Discord."""

from migrator.frameworks.necord import payload, reader
from migrator.frameworks.records import Framework
from migrator.nest.dispatch import Dispatch

FRAMEWORK = Framework(
    name="necord",
    title="necord",
    platform="discord",
    read=reader.read,
    payload=payload.command_arguments,
    decorator_packages=("necord", "@necord/"),
    shape=(("SlashCommand", "Subcommand"), ("Context", "Ctx")),
    dispatch=Dispatch("necord", may_have_a_response=False),
    adapter="necord",
)
