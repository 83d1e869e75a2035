"""What Bolt hands to a listener."""

from collections.abc import Callable

from migrator.analysis.values import (
    INPUT,
    TEAM,
    UNDEFINED,
    USER,
    Lib,
    Obj,
    Value,
    data,
    fields_of,
    join,
    listed,
)
from migrator.frameworks.payloads import IN_VIEW, optional, payload, slack_command, slack_interaction
from migrator.frameworks.records import Typed
from migrator.nest.conventions import SHOWN_MODAL

BOLT = "@slack/bolt"
_KINDS = ("command", "action", "view", "options", "shortcut", "event", "message")


def command_arguments(typed: Typed) -> list[Value]:
    body = slack_command(typed)
    return _listener_arguments(body, command=body)


def view_arguments(typed: Typed) -> list[Value]:
    body = slack_interaction(typed)
    return _listener_arguments(body, view=payload(fields_of(body.fields["view"]), data(INPUT)))


def action_arguments(typed: Typed) -> list[Value]:
    body = in_any_modal(typed)
    return _listener_arguments(body, action=_action_in(body))


def options_arguments(typed: Typed) -> list[Value]:
    """A menu asks for its options."""
    body = in_any_modal(typed)
    body.fields |= {"action_id": typed.command, "actions": UNDEFINED, "value": data(INPUT)}
    return _listener_arguments(body, options=body)


def interaction_arguments(typed: Typed) -> list[Value]:
    """For code that may be given any kind of interaction."""
    body = slack_interaction(typed)
    if IN_VIEW in typed.pins:
        return _listener_arguments(body, action=_action_in(body))
    return _listener_arguments(body, action=optional(_action_in(body)), view=body.fields["view"], options=data(INPUT))


def guessed_arguments(typed: Typed) -> list[Value]:
    """For a listener that only its decorator's name shows to be a button's."""
    body = in_any_modal(typed)
    return _listener_arguments(body, action=optional(_action_in(body)), view=body.fields["view"], options=data(INPUT))


def or_another_shape(usual: Callable[[Typed], list[Value]], typed: Typed) -> list[Value]:
    """A home-made explorer may pass the body or an object of its own, so no member is surely missing."""
    fields = fields_of(usual(typed)[0])
    return [payload({name: data(INPUT) if value is UNDEFINED else value for name, value in fields.items()})]


def in_any_modal(typed: Typed) -> Obj:
    """A button may stand in any modal, whose id is not the button's."""
    body = slack_interaction(typed)
    fields_of(body.fields["view"])["callback_id"] = SHOWN_MODAL
    return body


def _action_in(body: Obj) -> Obj:
    return payload(fields_of(listed(body.fields["actions"])[0]), data(INPUT))


def _listener_arguments(body: Obj, **own: Value) -> list[Value]:
    """Bolt has the payload under one more name, which tells its kind, and leaves the other names out."""
    functions = {name: Lib(BOLT, name) for name in ("ack", "respond", "say", "next", "logger")}
    kinds = [each for each in own.values() if isinstance(each, Obj)]
    named = {**dict.fromkeys(_KINDS, UNDEFINED), **own, "body": body, "payload": join([*kinds])}
    context = payload({"userId": USER, "teamId": TEAM})
    return [payload({**functions, **named, "client": Lib(BOLT, "WebClient"), "context": context})]
