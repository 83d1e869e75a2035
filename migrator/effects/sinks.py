"""Looks a call into a package up in the catalog, and records the effect that it has."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import get_args

from tree_sitter import Node

from migrator.analysis import builtins, calls, chance, collections, heap, language, stores, timers
from migrator.analysis.classes import ClassInfo
from migrator.analysis.graph import Frame, Scope
from migrator.analysis.interpreter import Interpreter
from migrator.analysis.values import (
    DATA,
    HOLE,
    INPUT,
    LIVE,
    PLAIN,
    STORED,
    UNDEFINED,
    Class,
    Func,
    Instance,
    Items,
    Lib,
    Obj,
    Unknown,
    Value,
    join,
    listed,
    options,
    string_of,
    taint_of,
    texts_of,
    use,
)
from migrator.effects import (
    argument_rules,
    built_ins,
    caches,
    http,
    listeners,
    model_methods,
    package_state,
    places,
    previews,
    replies,
    sessions,
    sql,
    updates,
)
from migrator.effects.graph import LibrarySink
from migrator.effects.hooks import Hooks
from migrator.effects.kept_functions import KeptFunctions, family_of
from migrator.effects.library_index import Catalog
from migrator.effects.results import REGISTERS, is_lazy, result_of, wraps
from migrator.effects.rules import DECORATOR, NEW, SET, Library, Rule, RuleEffect, split_prefix
from migrator.typescript import queries, syntax

CHAT_PLATFORMS = ("slack", "discord", "telegram")
_OPEN_ADDRESS = re.compile(f"https?://{HOLE}|{HOLE}[^{HOLE}]*{HOLE}$")
_MOST_WRAPPERS = 3  # between a call and the code that says where it goes
_FOR_ANY_CALL = {effect: Rule((), effect) for effect in get_args(RuleEffect)}
_PURE, _UNCATALOGUED = _FOR_ANY_CALL["pure"], _FOR_ANY_CALL["unknown"]


@dataclass(slots=True)
class _Call:
    rule: Rule
    library: Library | None
    callee: Lib
    arguments: list[Value]
    scope: Scope
    node: Node

    def place(self, written: tuple[str, ...]) -> Value | None:
        return places.first_filled(self.arguments, written)

    def record(self, kind: str) -> LibrarySink:
        rule, library, callee, frame = self.rule, self.library, self.callee, self.scope.frame
        path = split_prefix(callee.path)[1].split(".")
        subject = callee.subject.name if isinstance(callee.subject, ClassInfo) else callee.subject
        if rule.subject is not None and -rule.subject < len(path):
            subject = path[rule.subject]
        target = rule.target or (library.name if library else package_of(callee.package))
        sink = LibrarySink(
            kind,
            target,
            ".".join(path[-3:]).removeprefix("default."),
            syntax.line(self.node),
            frame.in_catch,
            package=package_of(callee.package),
            subject=subject,
            arguments=self.arguments,
            irreversible=rule.irreversible,
            is_message=kind == "send" and target in (*CHAT_PLATFORMS, "mail"),
            outside=rule.effect == "http" or (library is not None and library.outside),
            is_catalogued=library is not None,
            site=self.node,
        )
        frame.sinks.append(sink)
        return sink


class Sinks:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._hooks: dict[tuple[str, ...], Hooks] = {}
        self._kept: dict[str, KeptFunctions] = {}
        self._methods: dict[str, model_methods.ModelMethods] = {}
        self._stores: dict[ClassInfo, str] = {}  # the package that loads each entity
        self._sessions = sessions.Sessions()
        self._editing: set[Frame] = set()  # those that overwrite a field of a loaded row

    def global_value(self, name: str) -> Value | None:
        return Lib(f"global:{name}", name) if self._catalog.global_library(name) else None

    def global_names(self) -> set[str]:
        return {name for name in self._catalog.global_names() if not self.has_no_effects(f"global:{name}")}

    def has_no_effects(self, package: str) -> bool:
        library = self._library(package)
        if library is None or library.default != "pure" or library.hooks:
            return False
        return all(rule.effect == "pure" and not (rule.remembers or rule.fills) for rule in library.rules)

    def is_a_helper(self, package: str) -> bool:
        return (library := self._library(package)) is not None and library.default == "pure"

    def keeps_code(self, package: str, interpreter: Interpreter) -> bool:
        return bool(self._kept_by(package, interpreter))

    def _kept_by(self, package: str, interpreter: Interpreter) -> KeptFunctions | None:
        library, family = self._library(package), family_of(package)
        if library is None or library.default != "pure" or not library.keeps_functions:
            return None
        if family not in self._kept:
            self._kept[family] = KeptFunctions(interpreter, family)
        return self._kept[family]

    def changes(self, function: Lib) -> bool:
        library = self._library(function.package)
        rule = self._catalog.rule(library, function.path) if library else None
        if function.path.startswith(DECORATOR):
            return (rule or _default_rule(library, function.path)).effect != "pure"
        return rule is not None and rule.effect in ("write", "delete", "send", "exec")

    def injected_by(self, decorator: Lib) -> str | None:
        library = self._library(decorator.package)
        return library.injects.get(decorator.path) if library else None

    def _library(self, package: str) -> Library | None:
        name = package.removeprefix("global:")
        return self._catalog.library(package) if name == package else self._catalog.global_library(name)

    def _hooks_of(self, library: Library, scope: Scope) -> Hooks:
        if library.packages not in self._hooks:
            self._hooks[library.packages] = Hooks(scope.interpreter, library, lambda one: self._library(one) == library)
        return self._hooks[library.packages]

    def _methods_of(self, library: Library | None, scope: Scope) -> model_methods.ModelMethods | None:
        if library is None or library.name not in model_methods.LIBRARIES:
            return None
        if library.name not in self._methods:
            self._methods[library.name] = model_methods.ModelMethods(scope.interpreter, library)
        return self._methods[library.name]

    def assigned(self, scope: Scope, holder: Lib | Instance, name: str | None, value: Value, node: Node) -> None:
        """A write to a member of a package's object, or of a row."""
        overwrites = updates.overwrites(value, name or "")
        if overwrites and holder.taint & STORED:
            self._editing.add(scope.frame)
        if isinstance(holder, Instance):
            if holder.info not in self._stores:
                return
            holder = Lib(self._stores[holder.info], "Entity", holder.info)
        library = self._library(holder.package)
        holder = self._sessions.by_its_usual_name(library, holder, scope)
        callee = replace(holder, path=f"{SET}{holder.path}.{name or 'any'}")
        rule = self._catalog.rule(library, callee.path) if library else None
        if rule is not None and package_state.is_the_bots_own(package_state.changed_by(node), rule, scope):
            return
        if library is None and holder.taint & STORED:
            rule = _UNCATALOGUED  # what the package made may be a proxy that saves
        if library is not None and name is not None and value.taint & LIVE and not scope.interpreter.is_starting:
            listeners.note_assignment(library, holder, name, scope, node)
        if rule is None:
            package_state.note_assignment(library, holder, name, value, scope, node)
        if rule is not None and rule.effect != "pure":
            sink = self._record(_Call(rule, library, callee, [Obj({name or "": value})], scope, node))
            if sink is not None:
                sink.overwrites = overwrites and bool(rule.values)

    def awaited(self, scope: Scope, value: Lib, node: Node) -> Lib:
        if not is_lazy(value) or value.package == "@nestjs/axios":  # awaiting an Observable starts nothing
            return value
        _carry_out([value], scope, node)
        return replace(value, pending=None)

    def call(self, scope: Scope, callee: Lib, arguments: list[Value], node: Node) -> Value:
        library, name = self._library(callee.package), callee.method
        if _is_a_global_timer(callee):
            return language.call(name, arguments, scope, node)
        if library is not None and library.name in CHAT_PLATFORMS and name in REGISTERS:
            if scope.interpreter.is_starting and arguments:
                return _receiver_of(callee)
            if len(arguments) > 1 and arguments[0].taint & INPUT:
                stores.record(stores.MEMORY, listeners.LISTENERS, name, scope, node)
        callee = self._sessions.by_its_usual_name(library, callee, scope)
        if library is not None:
            package_state.note_call(library, callee, arguments, scope, node)
        rule = self._catalog.rule(library, callee.path) if library else None
        access = syntax.access_named_by(node) if rule is not None and rule.target and name in builtins.METHODS else None
        if rule and access is not None and package_state.is_the_bots_own(syntax.receiver(access), rule, scope):
            return collections.method(_receiver_of(callee), name, arguments, scope, node)
        entity = callee.subject if isinstance(callee.subject, ClassInfo) and callee.taint & STORED else None
        if entity is not None and entity.has(name):
            return calls.call_method(entity.record, name, arguments, scope, node)
        if methods := self._methods_of(library, scope):
            methods.run(callee, arguments, scope, node)
        if not callee.path.startswith(NEW) and built_ins.is_built_in(callee, arguments, library, rule):
            return collections.method(_receiver_of(callee), name, arguments, scope, node)
        if methods and rule is not None and rule.effect == "pure" and methods.lack(callee):
            rule = _UNCATALOGUED
        rule = argument_rules.refined(rule or _default_rule(library, callee.path), arguments)
        if rule.kept and callee.origin == heap.KEPT:
            rule = replace(rule, effect=rule.kept)
        elif name == "wrap" and rule.effect == "read" and _is_left_to_chance(arguments):
            rule = replace(rule, effect="write")
        call = _Call(rule, library, callee, arguments, scope, node)
        _run_what_it_is_given(call)
        if rule.remembers:
            package_state.note_remembering(callee, scope, node)
        if rule.alters:
            package_state.note_altering(callee, arguments, scope, node)
        if rule.fills:
            package_state.note_filling(callee, rule.fills, scope, node)
        if rule.lasts and places.is_written(arguments, rule.lasts):
            timers.collecting(callee.method, places.at(arguments, rule.lasts), scope, node)
        sink = self._record(call)
        _carry_out([callee, *arguments], scope, node)
        result = join([result_of(rule, library, sink, callee, arguments, scope, node), *self._passed_through(call)])
        if library is not None and scope.frame.node is not None and not scope.interpreter.is_starting:
            listeners.note_call(library, callee, arguments, scope, node)
        return result

    def _passed_through(self, call: _Call) -> list[Value]:
        """A helper that is handed a package's function, such as `axios.post`, runs it or gives a wrapper of it."""
        library, callee = call.library, call.callee
        if library is None or library.default != "pure" or not library.keeps_functions:
            return []
        functions: list[Value] = []
        for at, argument in enumerate(call.arguments):
            for each in filter(self._has_an_effect, options(argument)):
                functions.append(each)
                if not wraps(callee) and not call.scope.interpreter.is_starting:
                    calls.call(each, call.arguments[at + 1 :] or [DATA], call.scope, call.node)
        return functions

    def _has_an_effect(self, value: Value) -> bool:
        library = self._library(value.package) if isinstance(value, Lib) and value.taint == LIVE else None
        rule = self._catalog.rule(library, value.path) if library and isinstance(value, Lib) else None
        return rule is not None and rule.effect not in ("pure", "reply")

    def _record(self, call: _Call) -> LibrarySink | None:
        rule, scope = call.rule, call.scope
        if rule.fragments or rule.function:
            _record_fragments(call)
        if rule.effect == "pure":
            if call.library and call.library.hooks and not scope.interpreter.is_starting:
                self._hooks_of(call.library, scope).run("pure", call.callee, scope, call.node)
            kept = None if scope.interpreter.is_starting else self._kept_by(call.callee.package, scope.interpreter)
            if kept is not None and not call.callee.path.startswith(NEW):
                kept.run(call.callee, call.arguments, scope, call.node)
            return None
        target = rule.target or (call.library.name if call.library else "")
        if rule.address or rule.recipient or rule.message or target in caches.CACHES:
            scope.frame.source_reach = _MOST_WRAPPERS
        if target in (*caches.CACHES, "files") and call.arguments:
            use(call.arguments[0])
        hooks = self._hooks_of(call.library, scope) if call.library and not scope.interpreter.is_starting else None
        if rule.effect == "sql":
            sink = _record_sql(call, list(_findings(call)))
        elif rule.effect == "http":
            sink = _record_request(call, hooks)
        else:
            is_reply = replies.is_reply(rule, rule.effect, call.arguments, in_a_loop=bool(scope.frame.loops))
            sink = call.record("reply" if is_reply else rule.effect)
            sink.overwrites = self._overwrites(call)
            if sink.is_message and (recipient := call.place(rule.recipient)) is not None:
                sink.recipients = frozenset(texts_of(recipient))
        if sink is None:
            return None
        if sink.kind in ("write", "send") and rule.effect != "sql" and updates.is_soft_delete(call.arguments):
            sink.kind, sink.is_message = "delete", False
        elif sink.kind == "write":
            previews.keep_tags(call.arguments)
        elif sink.kind == "fetch" and (address := call.place(rule.address)) is not None:
            sink.open_address = _is_open(address)
        if sink.target in caches.CACHES and sink.kind == "read":
            sink.is_only_tested = caches.is_only_tested(sink, scope, call.node)
        elif sink.target in caches.CACHES and sink.kind == "write":
            sink.is_pinned = caches.is_pinned(sink, scope, call.node)
        for entity in _entities(call):
            self._stores.setdefault(entity, call.callee.package)
        if hooks is not None and call.library and call.library.hooks:
            hooks.run("fetch" if rule.effect == "http" else sink.kind, _with_entity(call), scope, call.node)
        return sink

    def _overwrites(self, call: _Call) -> bool:
        for place in call.rule.values:
            if place != "this":
                if updates.overwrites(places.at(call.arguments, place)):
                    return True
            elif not self._editing.isdisjoint(
                [call.scope.frame, *[each.target for each in call.scope.frame.edges]]
            ) or any(_is_a_row(each) and updates.overwrites(each) for each in call.arguments):
                return True
        return False


def _is_a_global_timer(callee: Lib) -> bool:
    is_from_timers = callee.package.removeprefix("node:") == "timers"
    return is_from_timers and callee.method in builtins.GLOBALS and "promises" not in callee.path


def _receiver_of(callee: Lib) -> Lib:
    return replace(callee, path=callee.path.rpartition(".")[0])


def _default_rule(library: Library | None, path: str) -> Rule:
    if path.startswith(NEW) or (library is not None and path.startswith(DECORATOR)):
        return _PURE
    return _FOR_ANY_CALL[library.default] if library else _UNCATALOGUED


def _is_left_to_chance(arguments: list[Value]) -> bool:
    loaders = [each for each in arguments if isinstance(each, Func)]
    return any(chance.draws(each.scope.interpreter, each.scope.file, [each.node]) for each in loaders)


def _entities(call: _Call) -> list[ClassInfo]:
    """`em.find(Note)` names its entity in the call, and a repository in its type."""
    named = [each.info for each in call.arguments[:1] if isinstance(each, Class)]
    return named or ([call.callee.subject] if isinstance(call.callee.subject, ClassInfo) else [])


def _with_entity(call: _Call) -> Lib:
    return replace(call.callee, subject=next(iter(_entities(call)), None))


def _is_a_row(value: Value) -> bool:
    return isinstance(value, Obj) and ("id" in value.fields or bool(value.rest and value.rest.taint & STORED))


def _run_what_it_is_given(call: _Call) -> None:
    """A helper that is handed one of the library's methods, or a client that is handed commands as lists of words."""
    rule, scope, node = call.rule, call.scope, call.node
    for method in options(places.at(call.arguments, rule.runs)) if rule.runs else ():
        if isinstance(method, Lib | Unknown):
            calls.call(method, call.arguments[1:], scope, node)
    for command in _commands(places.at(call.arguments, rule.commands)) if rule.commands else ():
        use(command)
        path = f"{call.callee.path.rpartition('.')[0]}.{(string_of(command) or '[computed]').lower()}"
        sink = len(scope.frame.sinks)
        calls.call(replace(call.callee, path=path), [DATA], scope, node)
        if len(scope.frame.sinks) == sink:
            call.record("unknown")


def _commands(given: Value) -> Iterator[Value]:
    for each in options(given):
        if not isinstance(each, Items):
            yield from [] if each is UNDEFINED else [each]
        elif each.exact and each.items and string_of(each.items[0]) is not None:
            yield each.items[0]
        else:
            for item in [option for one in each.items for option in options(one)]:
                yield item.items[0] if isinstance(item, Items) and item.exact and item.items else DATA


def _record_request(call: _Call, hooks: Hooks | None) -> LibrarySink:
    rule, callee = call.rule, call.callee
    client = callee.origin if isinstance(callee.origin, http.Client) else http.Client(0)
    verb, address = call.place(rule.verb), call.place(rule.address)
    verbs = texts_of(verb) if verb else []
    if not any(places.is_written(call.arguments, each) if each[0].isdigit() else True for each in rule.verb):
        verbs += [*client.verbs, *(hooks.default_verbs(callee) if hooks else ())]
    verbs = [*(verbs or ["GET"]), *(hooks.forced_verbs(callee) if hooks else ())]
    verbs += http.overriding_verbs(call.arguments)
    bodies = (places.at(call.arguments, each) for each in rule.body)
    request = http.Request.of(
        verbs, address, next((each for each in bodies if each is not UNDEFINED), UNDEFINED), client.bases
    )
    kind = request.effect(names_a_code=_names_an_oauth_code(call))
    platform = request.platform_answered(address) if kind in ("send", "delete") else None
    is_reply = platform is not None or replies.is_reply(rule, kind, call.arguments, in_a_loop=False)
    sink = call.record("reply" if is_reply else kind)
    sink.target, sink.label = platform or request.host or sink.target, request.label
    sink.is_message = sink.kind == "send" and request.is_message
    sink.overwrites = bool(request.verbs & {"PUT", "PATCH"}) and updates.overwrites(request.body)
    return sink


def _names_an_oauth_code(call: _Call) -> bool:
    function = call.scope.frame.node or call.node
    return call.scope.file.source.find(b"authorization_code", function.start_byte, function.end_byte) >= 0


def _findings(call: _Call) -> Iterator[sql.Finding]:
    rule, written = call.rule, timers.call_at(call.node)
    # What is awaited runs by itself, and SQL Server takes a bare name for the call of a procedure.
    is_run = queries.is_awaited(written) or syntax.member_name(written.parent or written) == "then"
    is_fragment = rule.fragment and not is_run
    found = call.callee if rule.statement == ("this",) else call.place(rule.statement) or DATA
    for each in options(found):
        if not (rule.fragment and isinstance(each, Func | Lib) and not _texts(each)):
            for text in _texts(each) or [http.UNREAD]:
                yield from (
                    sql.fragment_findings(text)
                    if is_fragment and text[:1] != HOLE
                    else sql.findings(rule.prefix + text)
                )


def _record_fragments(call: _Call) -> None:
    rule, arguments = call.rule, call.arguments
    pieces = [each for place in rule.fragments for each in listed(places.at(arguments, place))]
    if rule.returns == "data":  # no builder is handed to a callback, so that gives the text
        pieces += [calls.call(each, [DATA], call.scope, call.node) for each in pieces if isinstance(each, Func)]
    texts = [text for each in pieces for text in _texts(each)]
    texts += [f"{name}()" for name in (_texts(places.at(arguments, rule.function)) if rule.function else ())]
    # A piece that cannot be read is no statement of its own, so only what can be seen in it counts.
    findings = [each for text in texts for each in sql.fragment_findings(text)]
    _record_sql(call, [each for each in findings if each.kind != "read" and (each.kind != "unknown" or each.function)])


def _texts(value: Value) -> list[str]:
    written = (value.held or value) if isinstance(value, Lib) else value
    use(written, 0)
    return [text for text in texts_of(written) if text != http.UNREAD]


def _record_sql(call: _Call, findings: list[sql.Finding]) -> LibrarySink | None:
    """Gives the sink that a prepared statement will repeat: the one that weighs most."""
    sink = None
    for finding in sorted(dict.fromkeys(findings), key=lambda each: sql.WEAKEST_FIRST.index(each.kind)):
        sink = call.record(finding.kind)
        sink.subject, sink.label = finding.table or sink.subject, finding.function or ""
        has_own_values = len(call.arguments) < 2 or bool(taint_of(call.arguments) & (INPUT | PLAIN))
        sink.overwrites = finding.overwrites and has_own_values
    return sink


def _carry_out(used: list[Value], scope: Scope, node: Node) -> None:
    """A prepared statement or a command object has its effect where it is used, wherever it was made."""
    frame = scope.frame
    for value in used:
        for each in listed(value) if value.taint & LIVE else ():
            if type(each) is Lib and each.pending is not None and each.pending not in frame.sinks:
                frame.sinks.append(replace(each.pending, line=syntax.line(node), in_catch=frame.in_catch))


def package_of(specifier: str) -> str:
    parts = specifier.removeprefix("global:").split("/")
    return "/".join(parts[:2]) if parts[0].startswith("@") else parts[0]


def _is_open(address: Value) -> bool:
    """Whether the input may choose the host, and not only a path or a query below a fixed one."""
    texts = [text for option in options(address) if option.taint & INPUT for text in texts_of(option)]
    return any(_OPEN_ADDRESS.match(text) for text in texts)
