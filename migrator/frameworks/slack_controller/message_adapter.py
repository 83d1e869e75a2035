"""The listeners of @slack/interactive-messages, which serves the interactions route for a controller's commands."""

from migrator.analysis.values import Lib, Obj, Value, listed
from migrator.frameworks.bolt import payload as bolt
from migrator.frameworks.payloads import slack_interaction
from migrator.frameworks.records import Bot, Found, Listener, Typed
from migrator.frameworks.registered import handler_of

PACKAGE = "@slack/interactive-messages"
# The package matches a `shortcut` listener by its callback id alone, so it also takes an attachment's button.
KINDS = {
    "action": "button",
    "shortcut": "button",
    "options": "select",
    "viewSubmission": "modal",
    "viewClosed": "modal",
}


def read(bot: Bot, found: Found) -> None:
    for each in bot.listenings_of(found.framework):
        kind = KINDS[each.on.method]
        handler = handler_of(each, each.arguments[-1], _submission if kind == "modal" else _press)
        found.listeners.append(Listener(kind, _patterns(each.arguments[0]), handler, "slack"))


def _patterns(constraint: Value) -> list[Value]:
    if isinstance(constraint, Obj):
        return [value for name, value in constraint.fields.items() if name in ("actionId", "callbackId")]
    return listed(constraint)


def _submission(typed: Typed) -> list[Value]:
    return [slack_interaction(typed)]


def _press(typed: Typed) -> list[Value]:
    return [bolt.in_any_modal(typed), Lib(bolt.BOLT, "respond")]
