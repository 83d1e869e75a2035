"""Tells the route that takes Slack's buttons and modals, wherever its form is parsed."""

from collections.abc import Iterable
from dataclasses import replace

from migrator.analysis.graph import Frame
from migrator.analysis.values import DATA, Obj
from migrator.effects.trace import frames_below
from migrator.frameworks.controllers import Route
from migrator.frameworks.records import Typed
from migrator.frameworks.slack_controller.payload import slack_interaction_form
from migrator.typescript import syntax
from migrator.typescript.queries import of_type

_OF_AN_INTERACTION = {
    *("action_id", "callback_id", "private_metadata"),
    *("block_actions", "block_suggestion", "view_submission", "view_closed", "interactive_message"),
}
_NAMES_THE_ROUTE = ("interact", "action")


def takes_interactions(route: Route, *, is_for_slack: bool, has_other_traffic: bool) -> bool:
    """For a route whose handler does not itself ask the body for `payload`.

    A guard that parses the form may stand before every route, so one that has other work must also use the result.
    """
    reads: set[str] = set()

    def form(typed: Typed) -> Obj:
        return replace(slack_interaction_form(typed), reads=reads)

    root = route.handler(form, is_json=False, is_parsed=True).read(route.app.interpreter, Typed(DATA))
    own = _asked_for(frame for edge in root.edges if not edge.protects for frame in frames_below(edge.target))
    around = _asked_for(frames_below(root))
    is_parsed = "payload" in reads or (is_for_slack and {"rawBody", "payload"} <= around)
    is_used = bool(own & _OF_AN_INTERACTION or reads & {"actions", "view"}) or {"rawBody", "payload"} <= own
    if has_other_traffic or not is_for_slack:
        return is_used and (is_parsed or {"rawBody", "payload"} <= around)
    is_named = any(word.startswith(_NAMES_THE_ROUTE) for word in route.path.lower().split("/"))
    return is_parsed or is_used or is_named


def _asked_for(frames: Iterable[Frame]) -> set[str]:
    """The strings in the code, and the members that it takes. A key that it writes, as of a button, is neither."""
    found: set[str] = set()
    for node in {frame.node for frame in frames if frame.node is not None}:
        tokens = syntax.tokens(node)
        for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
            is_a_key = before in ("{", ",") and after == ":"
            if before in (".", "?.") or (token[:1] in "'\"" and not is_a_key):
                found.add(token.strip("'\""))
        found.update(map(syntax.text, of_type(node, "shorthand_property_identifier_pattern")))
    return found
