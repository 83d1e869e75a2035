"""The interactions that Discord posts."""

from migrator.analysis.command_text import kind
from migrator.analysis.values import (
    CALLER,
    CHANNEL,
    INPUT,
    REPLY,
    TEAM,
    UNDEFINED,
    USER,
    USER_NAME,
    Items,
    Obj,
    Value,
    data,
    join,
)
from migrator.frameworks.discord_commands import A_COMMAND
from migrator.frameworks.discord_requests import AMONG_OTHERS, words_of
from migrator.frameworks.payloads import optional, payload, with_id
from migrator.frameworks.records import Typed

_COMPONENT, _MODAL = kind("3", "messagecomponent"), kind("5", "modalsubmit")


def command(typed: Typed) -> Obj:
    name, *words = words_of(typed)
    chosen: Value = data(INPUT)
    others = [data(INPUT)] * (AMONG_OTHERS in typed.pins)
    for word in reversed(words):
        chosen = Items([payload({"name": word, "options": chosen}, data(INPUT), typed.reads), *others])
    return _interaction(A_COMMAND, {"name": name, "options": chosen, "custom_id": UNDEFINED}, typed)


def component(typed: Typed) -> Obj:
    return _interaction(join([_COMPONENT, _MODAL]), {"name": UNDEFINED, "custom_id": typed.command}, typed)


def _interaction(of_kind: Value, content: dict[str, Value], typed: Typed) -> Obj:
    user = with_id(USER, username=USER_NAME)
    fields = {
        "type": of_kind,
        "data": payload(content, data(INPUT), typed.reads),
        "user": optional(user),  # in a direct message, and `member` in a guild
        "member": optional(payload({"user": user}, data(CALLER))),
        "guild_id": TEAM,
        "channel_id": CHANNEL,
        "token": data(REPLY),
    }
    return payload(fields, reads=typed.reads)
