"""Slack's Socket Mode client, without Bolt."""

from migrator.frameworks.records import Framework
from migrator.frameworks.socket_mode import payload, reader
from migrator.nest.boot import ADDS_A_LISTENER

FRAMEWORK = Framework(
    name="socket-mode",
    title="Socket Mode",
    platform="slack",
    read=reader.read,
    payload=payload.command_arguments,
    packages=("@slack/socket-mode",),
    registers=ADDS_A_LISTENER,
    replayed_guards=("middleware", "check"),
    adapter="socket-mode",
)
