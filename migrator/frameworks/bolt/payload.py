"""What Bolt hands to a listener."""

from migrator.analysis.values import (
    DATA,
    TEAM,
    USER,
    Lib,
    Obj,
    Value,
    fields_of,
    listed,
)
from migrator.frameworks.payloads import payload, slack_command, slack_interaction
from migrator.frameworks.records import Typed

BOLT = "@slack/bolt"


def command_arguments(typed: Typed) -> list[Value]:
    return [_listener_argument(slack_command(typed))]


def interaction_arguments(typed: Typed) -> list[Value]:
    return [_listener_argument(slack_interaction(typed))]


def action_arguments(typed: Typed) -> list[Value]:
    """A button may stand in any modal, whose id is not the button's."""
    body = slack_interaction(typed)
    fields_of(body.fields["view"])["callback_id"] = DATA
    return [_listener_argument(body)]


def _listener_argument(body: Obj) -> Obj:
    functions = {name: Lib(BOLT, name) for name in ("ack", "respond", "say", "next", "logger")}
    action = listed(body.fields.get("actions", body))[0]
    named = {"command": body, "body": body, "payload": action, "action": action, "view": body.fields.get("view", body)}
    context = payload({"userId": USER, "teamId": TEAM})
    return payload({**functions, **named, "client": Lib(BOLT, "WebClient"), "context": context})
