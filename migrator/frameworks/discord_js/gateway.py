"""An interaction as the gateway sends it, which the listeners of `client.ws` and of `raw` get."""

from migrator.analysis import command_text
from migrator.analysis.values import Value
from migrator.frameworks.discord_interactions import payload as posted
from migrator.frameworks.payloads import payload
from migrator.frameworks.records import Typed

_EVENT = command_text.kind("INTERACTION_CREATE", "interactioncreate")


def dispatch_arguments(typed: Typed) -> list[Value]:
    return [posted.component(typed) if typed.is_follow_up else posted.command(typed)]


def packet_arguments(typed: Typed) -> list[Value]:
    return [payload({"t": _EVENT, "d": dispatch_arguments(typed)[0]})]
