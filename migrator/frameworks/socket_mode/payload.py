"""What the client hands to a listener. Only that of `slack_event` is told the envelope's type."""

from migrator.analysis.values import UNDEFINED, Const, Lib, Obj, Value
from migrator.frameworks.bolt.payload import BOLT
from migrator.frameworks.payloads import payload, slack_command, slack_interaction
from migrator.frameworks.records import Typed

COMMANDS, INTERACTIONS, ANY_ENVELOPE = "slash_commands", "interactive", "slack_event"


def command_arguments(typed: Typed, event: str = COMMANDS) -> list[Value]:
    body = slack_command(typed)
    body.fields["type"] = UNDEFINED
    return _envelope(body, COMMANDS, event)


def interaction_arguments(typed: Typed, event: str = INTERACTIONS) -> list[Value]:
    return _envelope(slack_interaction(typed), INTERACTIONS, event)


def _envelope(body: Obj, kind: str, event: str) -> list[Value]:
    body.fields["event"] = UNDEFINED  # only the Events API has one
    told: dict[str, Value] = {"type": Const(kind)} if event == ANY_ENVELOPE else {}
    return [payload({"body": body, "ack": Lib(BOLT, "ack"), **told})]
