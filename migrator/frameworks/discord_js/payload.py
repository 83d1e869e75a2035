"""The interaction that discord.js hands to a listener."""

from migrator.analysis import command_text
from migrator.analysis.values import (
    CALLER,
    CHANNEL,
    HOLE,
    INPUT,
    LIVE,
    TEAM,
    UNDEFINED,
    USER,
    USER_NAME,
    Lib,
    Obj,
    Value,
    guess,
    options,
)
from migrator.frameworks.discord_commands import A_COMMAND
from migrator.frameworks.discord_requests import ASKS_FOR_A_WORD, words_of
from migrator.frameworks.payloads import optional, payload
from migrator.frameworks.records import Typed

_TYPES = {
    "ChatInputCommandInteraction": A_COMMAND,
    "AutocompleteInteraction": command_text.kind("4", "applicationcommandautocomplete"),
}


INTERACTION, DISPATCH, PACKET = "interactioncreate", "interaction_create", "raw"


def event_names(event: Value) -> set[str | None]:
    """In lower case, so that an enum's member is spelled as its value is. None stands for one that cannot be read."""
    names = [each.method if isinstance(each, Lib) else guess(each) for each in options(event) if each is not UNDEFINED]
    return {name.lower() if name and HOLE not in name and name != "[computed]" else None for name in names}


def is_interaction_event(event: Value) -> bool:
    return INTERACTION in event_names(event)


def is_payload_event(event: Value) -> bool | None:
    """Whether it carries an interaction, as an object or as the gateway sent it. None if that cannot be read."""
    names = event_names(event)
    return True if names & {INTERACTION, DISPATCH, PACKET} else None if None in names else False


def discord_interaction(typed: Typed, kind: str = "ChatInputCommandInteraction") -> Obj:
    kind = "AutocompleteInteraction" if typed.completes else kind

    def part(name: str, **fields: Value) -> Obj:
        return payload(fields, Lib("discord.js", f"{kind}.{name}", taint=LIVE | CALLER))

    user = part("user", id=USER, username=USER_NAME)
    fields: dict[str, Value] = {
        "user": user,
        "member": optional(part("member", id=USER, user=user)),
        "guildId": TEAM,
        "channelId": CHANNEL,
        "guild": optional(payload({"id": TEAM}, Lib("discord.js", f"{kind}.guild"))),
        "channel": optional(payload({"id": CHANNEL}, Lib("discord.js", f"{kind}.channel"))),
        "memberPermissions": Lib("discord.js", f"{kind}.memberPermissions", taint=LIVE | CALLER),
        "options": Lib("discord.js", f"{kind}.options", taint=LIVE | INPUT, held=typed.asked),
        "customId": typed.command,
        "commandName": UNDEFINED,
    }
    if kind in _TYPES:
        name, *words = words_of(typed)
        levels = zip(ASKS_FOR_A_WORD, [None, None, *words][-2:], strict=True)
        getters: dict[str, Value] = {getter: Lib("discord.js", getter, held=word) for getter, word in levels}
        fields |= {
            "type": _TYPES[kind],
            "commandName": name,
            "customId": UNDEFINED,
            # That no subcommand was read does not show that there is none.
            "options": payload(getters if words else {}, fields["options"], typed.reads),
        }
    interaction = payload(fields, Lib("discord.js", kind), typed.reads)
    interaction.taint |= CALLER
    return interaction


def command_arguments(typed: Typed) -> list[Value]:
    return [discord_interaction(typed)]


def component_arguments(typed: Typed) -> list[Value]:
    return [discord_interaction(typed, "ButtonInteraction")]
