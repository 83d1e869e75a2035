"""Plain controllers that take Slack's form payload."""

from migrator.frameworks.records import Framework
from migrator.frameworks.slack_controller import message_adapter, payload, reader

FRAMEWORK = Framework(
    name="slack-controller",
    title="Slack controllers",
    platform="slack",
    read=reader.read,
    payload=payload.command_arguments,
    packages=(message_adapter.PACKAGE,),
    listens_with="",  # it takes no commands
    registers=tuple(message_adapter.KINDS),
    joins_handlers=True,
    adapter="controller",
    signs_requests=True,
)
