"""How a Nest bot marks its providers, shows its buttons and checks its caller."""

import json
import re
from contextlib import suppress
from functools import lru_cache

from tree_sitter import Node

from migrator.analysis.graph import Component, Scope
from migrator.analysis.values import (
    CALLER,
    CHECK,
    DATA,
    LIVE,
    UNDEFINED,
    Const,
    Lib,
    Marked,
    Obj,
    Value,
    data,
    options,
    string_of,
    tainted,
)
from migrator.typescript import syntax
from migrator.typescript.index import Occurrence
from migrator.typescript.project import Project
from migrator.typescript.source import SourceFile
from migrator.typescript.symbols import Declaration

SHOWN_MODAL = Marked("modal", 0)  # the id of the modal in which a button was pressed
JUDGES_CALLER = re.compile(
    r"(?:assert|require|ensure|authori[sz]e|verify|guard|is|can|has|check)(?=[A-Z_]|$)"
    r"(?!.*(?:Exist|Empty|Valid|Text|String|Signature|Balance))"
)
_STANDING = re.compile(
    r"(?:is_?|has_?|member|user_?)?(?:role|admin|permission|banned|blocked|owner|moderator|manager)s?(?:_?Ids?)?",
    re.IGNORECASE,
)
_LISTENS = (
    *("Action", "View", "Scene", "Wizard", "Button", "Modal", "StringSelect", "CallbackQuery", "On", "Module"),
    *("action", "view", "on", "callback_id", "action_id", "customId"),
)
_AFTER_A_LABEL = ("callback", "callbackButton", "text")  # a button's data comes second, or the label serves for it
_BUILDS_COMPONENTS = re.compile(
    r"(?:\w+\.)?(?:InlineKeyboard|(?:ActionRow|Button|Modal|Container|\w*SelectMenu)Builder)\b"
)
_CONTEXTS = ("ctx", "context", "req", "request")
_RUNS_BEFORE_A_HANDLER = ("canActivate", "intercept", "use", "middleware")
_PROVIDER_MARKS = ("Injectable", "Controller", "Update", "Handler", "Command", "Processor")


class BotConventions:
    notable_keys = frozenset(
        {"action_id", "callback_id", "customId", "custom_id", "callback_data", "actionId", "callbackId"}
    )
    notable_methods = frozenset({"setCustomId", "callbackId", "actionId", "enter", "inline", *_AFTER_A_LABEL})
    storages = frozenset({"async_hooks", "nestjs-cls", "cls-hooked", "express-http-context"})
    shutdown_hooks = frozenset({"onModuleDestroy", "beforeApplicationShutdown", "onApplicationShutdown"})
    wrapper_types = frozenset({"WrapperType", "Relation", "Observable", "Ref", "Type"})

    def is_provider(self, class_: Node) -> bool:
        return any(name.endswith(_PROVIDER_MARKS) for name in _decorator_names(class_))

    def is_a_context(self, file: SourceFile, holder: Node) -> bool:
        if syntax.member_name(holder) == "context" and syntax.receiver(holder).type != "this":
            return True  # Telegraf's `bot.context` is the prototype of each
        root = syntax.root_of(holder)
        functions = (each for each in syntax.ancestors(file.root, holder) if each.type in syntax.FUNCTIONS)
        return root.type == "identifier" and (syntax.text(root) in _CONTEXTS or any(map(_is_middleware, functions)))

    def filled_by(self, project: Project, file: SourceFile, call: Node) -> list[Occurrence]:
        is_a_maker = syntax.dotted_name(syntax.callee(call)) == "createParamDecorator"
        made = project.lookup(file, syntax.property_name(syntax.wrapped(call)[1]) or "") if is_a_maker else None
        return [
            Occurrence(home, pattern)
            for home, use in (project.index.uses_of(made) if isinstance(made, Declaration) else ())
            for each in syntax.ancestors(home.root, use)
            if each.type == "decorator" and each.parent is not None
            for pattern in each.parent.children_by_field_name("pattern")
        ]

    def is_a_builder(self, value: Value) -> bool:
        return any(type(each) is Lib and _BUILDS_COMPONENTS.match(each.path) for each in options(value))

    def is_injected(self, field: Node) -> bool:
        return any("Inject" in name for name in _decorator_names(field))

    def is_optional(self, parameter: Node) -> bool:
        return "Optional" in _decorator_names(parameter)

    def made(self, literal: Obj, scope: Scope, node: Node) -> None:
        fields, frame = literal.fields, scope.frame
        is_menu = "action_id" in fields and string_of(fields.get("type", DATA)) not in (None, "button")
        _doubt_lost_listeners(scope, node)
        for name in sorted(self.notable_keys.intersection(fields)):
            if fields[name] is SHOWN_MODAL:
                continue
            line = syntax.line(node)
            frame.components.append(Component(fields[name], line, frame.in_catch, is_menu, node, scope, literal))

    def called(self, receiver: Value, name: str, arguments: list[Value], scope: Scope, node: Node) -> None:
        if (shown := _id_shown(receiver, name, arguments)) is not None:
            frame, line = scope.frame, syntax.line(node)
            _doubt_lost_listeners(scope, node)
            frame.components.append(
                Component(shown, line, frame.in_catch, False, node, scope, receiver, is_scene=name == "enter")
            )

    def shown_by(self, path: str, project: Project) -> list[Component]:
        ids: list[str] = []

        def note(fields: dict[str, object]) -> None:
            ids.extend(id for key, id in fields.items() if key in self.notable_keys and isinstance(id, str))

        text = project.read_text(path) if path.endswith(".json") else None
        if text and any(key in text for key in self.notable_keys):
            with suppress(ValueError, RecursionError):  # then the bot cannot load it either
                json.loads(text, object_hook=note)
        return [Component(Const(id), 1, in_catch=False) for id in ids]

    def result(self, value: Value, name: str, arguments: list[Value], scope: Scope, node: Node) -> Value:
        """`isAdmin(userId)` and `assertOwner(userId)` are checks of the caller, wherever their answer comes from."""
        if not JUDGES_CALLER.match(name):
            return value
        if value is UNDEFINED or name.startswith(("assert", "require", "ensure", "authori")):
            scope.branch_on(node, data(CHECK | CALLER), max(0, len(scope.frame.edges) - 1))
            return value
        return tainted(value, CHECK)

    def member(self, value: Value, name: str) -> Value:
        return tainted(value, CHECK) if _STANDING.fullmatch(name) else value


def _is_middleware(function: Node) -> bool:
    words = {token.lower() for each in syntax.parameters(function) for token in syntax.tokens(each)}
    return "next" in words or syntax.property_name(function) in _RUNS_BEFORE_A_HANDLER


def _id_shown(receiver: Value, method: str, arguments: list[Value]) -> Value | None:
    builders = [each for each in options(receiver) if isinstance(each, Lib)]
    if method == "inline":
        return DATA if any(each.package == "telegram-keyboard" for each in builders) else None
    if method == "text" and not any("InlineKeyboard" in each.path.split(".") for each in builders):
        return None
    return arguments[: 1 + (method in _AFTER_A_LABEL)][-1] if arguments and receiver.taint & LIVE else None


def _doubt_lost_listeners(scope: Scope, node: Node) -> None:
    """What answers a button, a modal or a scene may lie in a file that does not parse."""
    project = scope.interpreter.project
    if project.damaged_files:
        for file in [file for file in project.index.files_naming(*_LISTENS) if file.damaged][:1]:
            scope.sink("unknown", file.path, f"a listener in {file.path}, which does not parse", node)


@lru_cache(maxsize=1_024)  # it is asked at every call on an injected field
def _decorator_names(node: Node) -> list[str]:
    return [syntax.dotted_name(syntax.callee(syntax.parts(each)[0])) or "" for each in syntax.decorators(node)]
