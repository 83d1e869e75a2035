"""The results of discord.js's own functions on which the choice of a command depends."""

import re

from tree_sitter import Node

from migrator.analysis import calls, language, registries
from migrator.analysis.expressions import argument
from migrator.analysis.graph import Listening, Scope
from migrator.analysis.values import FALSE, NULL, TRUE, Const, Items, Lib, Obj, Value, listed, options, string_of
from migrator.frameworks.discord_declarations import BUILDER, name_of
from migrator.frameworks.discord_requests import ASKS_FOR_A_WORD
from migrator.frameworks.payloads import payload
from migrator.typescript import syntax

_ANOTHER_KIND = re.compile(
    r"ChatInputCommandInteraction\.is(?:Button|ModalSubmit|MessageComponent|Autocomplete|\w*SelectMenu|\w*ContextMenu\w*)"
    r"|(?:Button|ModalSubmit|MessageComponent)Interaction\.is(?:\w*Command|Autocomplete|ContextMenu)"
    r"|AutocompleteInteraction\.is(?:\w*Command|Button|ModalSubmit|MessageComponent|\w*Menu|Repliable)"
)
_ITS_OWN_KIND = (
    "ChatInputCommandInteraction.isCommand",
    "ChatInputCommandInteraction.isChatInputCommand",
    "AutocompleteInteraction.isAutocomplete",
)
_KEPT_ON_THE_CLIENT = re.compile(r"(?:.*\.client|Client)\.commands\.(?:get|has)")
_ASKS_FOR_AN_OPTION = re.compile(r"ChatInputCommandInteraction\.options\.get(?!Focused)(\w*)")
_MAKES_A_BUILDER = re.compile(r"new SlashCommand(\w*?)(?:Option|Builder)")
_BEFORE_ITS_NAME = "#unnamed"  # a member that no code can ask for


def answer(scope: Scope, callee: Lib, arguments: list[Value], node: Node) -> Value | None:
    if callee.path in ASKS_FOR_A_WORD:
        return callee.held or NULL
    if callee.path == "new Collection":
        return language.construct("Map", arguments, scope, node)
    if _KEPT_ON_THE_CLIENT.fullmatch(callee.path) and (table := _commands_on_the_client(scope)):
        return calls.call_method(table, callee.method, arguments, scope, node)
    if kind := _MAKES_A_BUILDER.fullmatch(callee.path):
        builder = _builder(kind[1])
        scope.interpreter.listenings.append(Listening(callee, [builder], scope, node))
        return builder
    if isinstance(callee.held, Obj) and callee.path.startswith(f"{BUILDER}."):
        return _built(callee.held, callee.method, arguments, scope, node)
    if isinstance(callee.held, Obj) and (asked := _ASKS_FOR_AN_OPTION.fullmatch(callee.path)):
        name, required = argument(arguments, 0), TRUE if argument(arguments, 1) is TRUE else FALSE
        callee.held.fields[string_of(name) or ""] = Obj({"name": name, "type": Const(asked[1]), "required": required})
    if callee.path in _ITS_OWN_KIND:
        return TRUE
    return FALSE if _ANOTHER_KIND.fullmatch(callee.path) else None


def _commands_on_the_client(scope: Scope) -> Value | None:
    """discord.js's guide has a bot add `client.commands = new Collection()`."""
    interpreter = scope.interpreter
    writes = [
        (file, call)
        for file, call in interpreter.project.index.calls("set")
        if (syntax.dotted_name(syntax.callee(call)) or "").endswith("lient.commands.set")
    ]
    with interpreter.settling():
        return registries.filled(Obj({}, is_map=True), writes, scope) if writes else None


def _builder(kind: str) -> Obj:
    """It holds its settings under the API's names, as the real one does."""
    builder = payload({"type": Const(kind), "options": Items([])})
    builder.rest = Lib("discord.js", BUILDER, held=builder)
    builder.taint |= builder.rest.taint
    return builder


def _built(builder: Obj, method: str, arguments: list[Value], scope: Scope, node: Node) -> Obj:
    first, fields = argument(arguments, 0), builder.fields
    if method.endswith("Choices"):
        given = [one for each in arguments for one in listed(getattr(each, "element", each))]
        fields["choices"] = Items([*(listed(fields.get("choices")) if method == "addChoices" else ()), *given])
    elif method.startswith("add") and method != "addChannelTypes":
        for inner in _added(first, method.removeprefix("add").removesuffix("Option"), scope, node):
            others = [each for each in listed(fields["options"]) if name_of(each) != name_of(inner)]
            fields["options"] = Items([*others, inner])
    elif method == "setName":
        return _named(builder, first, scope, node)
    elif method.startswith("set"):
        fields[method[3:4].lower() + method[4:]] = first
    return builder


def _added(given: Value, kind: str, scope: Scope, node: Node) -> list[Obj]:
    """The builder that is given, or that a callback returns. One that was not read stays without a name."""
    fresh = _builder(kind)
    if not any(isinstance(each, Obj) for each in options(given)):
        given = calls.call(given, [fresh], scope, node)
    return [each for each in options(given) if isinstance(each, Obj)] or [fresh]


def _named(builder: Obj, name: Value, scope: Scope, node: Node) -> Obj:
    """A function is read once for equal arguments, so what `base().setName(...)` names may have another's name."""
    unnamed = builder.fields.setdefault(_BEFORE_ITS_NAME, Obj(dict(builder.fields)))
    if isinstance(unnamed, Obj) and name_of(builder) not in ("", name_of(Obj({"name": name}))):
        builder = _builder("")
        builder.fields |= unnamed.fields
        if string_of(builder.fields["type"]) == "":
            scope.interpreter.listenings.append(Listening(Lib("discord.js", f"new {BUILDER}"), [builder], scope, node))
    builder.fields["name"] = name
    return builder
