"""What the platforms send. Each framework's own payload.py wraps these as that framework does."""

from dataclasses import replace

from migrator.analysis import command_text
from migrator.analysis.values import (
    AMBIENT,
    CALLER,
    CHANNEL,
    DATA,
    INPUT,
    REPLY,
    RESPONSE_URL,
    TEAM,
    UNDEFINED,
    USER,
    USER_NAME,
    Const,
    Items,
    Json,
    Lib,
    Obj,
    Value,
    data,
    join,
)
from migrator.frameworks.records import Typed

IN_VIEW = "#view"  # among a press's pins: the callback id of the modal that the control stands in
# A Telegram message that has a text has none of these.
_MEDIA = ("photo", "voice", "audio", "video", "video_note", "animation", "document", "sticker", "contact", "location")
# What Node, Express, Fastify and their usual middleware put on a request.
_OF_A_REQUEST = (
    *("headers", "rawHeaders", "header", "get", "is", "accepts", "query", "params", "cookies", "signedCookies", "id"),
    *("method", "url", "originalUrl", "baseUrl", "path", "route", "protocol", "secure", "host", "hostname", "ip"),
    *("ips", "app", "res", "raw", "socket", "connection", "session", "log", "isAuthenticated", "setTimeout"),
    *("on", "once", "off", "removeListener", "pipe", "read", "pause", "resume", "setEncoding", "destroy"),
    *("addListener", "acceptsLanguages", "acceptsCharsets", "acceptsEncodings", "range", "subdomains"),
    *("isUnauthenticated", "logger", "span", "t", "i18n", "i18nContext", "i18nService"),
)
_REQUEST: dict[str, Value] = {name: Lib("express", f"Request.{name}") for name in _OF_A_REQUEST}


def payload(fields: dict[str, Value], rest: Value = DATA, reads: set[str] | None = None) -> Obj:
    return Obj(fields, rest, reads=set() if reads is None else reads)


def optional(part: Obj) -> Obj:
    return replace(part, is_optional=True)


def with_id(value: Value, **more: Value) -> Obj:
    return payload({"id": value, **more}, data(CALLER))


def slack_command(typed: Typed) -> Obj:
    fields = {
        "command": typed.command,
        "text": typed.text,
        "user_id": USER,
        "user_name": USER_NAME,
        "team_id": TEAM,
        "channel_id": CHANNEL,
        "response_url": RESPONSE_URL,
    }
    return payload(fields, reads=typed.reads)


def slack_interaction(typed: Typed) -> Obj:
    """A press or a submission, with the id as the control's and the modal's. With `IN_VIEW`, surely a press."""
    action = payload({"action_id": typed.command}, data(INPUT))
    ids = dict.fromkeys(("id", "root_view_id", "previous_view_id"), data(REPLY))
    modal = typed.pins.get(IN_VIEW, typed.command)
    view = payload({"callback_id": modal, "private_metadata": typed.metadata or DATA, **ids}, data(INPUT))
    fields = {
        "user": with_id(USER),
        "team": with_id(TEAM),
        "channel": optional(with_id(CHANNEL)),
        "container": optional(payload({"channel_id": CHANNEL, "message_ts": data(REPLY), "view_id": data(REPLY)})),
        "message": optional(payload({"ts": data(REPLY)})),
        "response_url": RESPONSE_URL,
        "actions": join([Items([action], exact=False), UNDEFINED]),
        "callback_id": join([typed.command, UNDEFINED]),  # of a dialog or an attachment
        "view": optional(view),
    }
    if IN_VIEW in typed.pins:
        fields |= {"type": Const("block_actions"), "actions": Items([action], exact=False), "callback_id": UNDEFINED}
    return payload(fields)


def telegram_message(typed: Typed, *, may_have_media: bool = False) -> Obj:
    fields: dict[str, Value] = {
        "from": with_id(USER, username=USER_NAME),
        "chat": with_id(CHANNEL),
        "message_id": data(REPLY),
    }
    if typed.is_follow_up:
        return optional(payload(fields | {"text": data(INPUT)}, data(INPUT), typed.reads))
    if not may_have_media:
        fields |= dict.fromkeys(_MEDIA, UNDEFINED)
    text = command_text.message(typed.command, typed.text)
    entity = payload({"type": Const("bot_command"), "offset": Const(0.0), "length": replace(text, shape="gap")})
    return payload(fields | {"text": text, "entities": Items([entity, data(INPUT)])}, data(INPUT), typed.reads)


def telegram_query(typed: Typed) -> Obj:
    """The press of a button."""
    message = payload({"chat": with_id(CHANNEL), "message_id": data(REPLY)}, data(INPUT))
    return payload({"data": typed.command, "from": with_id(USER, username=USER_NAME), "message": message})


def http_request(body: Value, *, is_json: bool = False) -> Obj:
    """Any other member is one that the bot put there, such as a row or a client, so a call on it is unknown."""
    return payload(_REQUEST | {"body": body} | ({"rawBody": Json(body, INPUT)} if is_json else {}), data(AMBIENT))


def http_response() -> Obj:
    return payload({"locals": payload({}, data(AMBIENT))}, Lib("express", "Response"))


def http_exchange(body: Value, *, is_json: bool = False) -> list[Value]:
    """What Nest is handed for a route."""
    return [http_request(body, is_json=is_json), http_response()]
