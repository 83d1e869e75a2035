"""The things that a bot can do, as far as they are the same whatever the user decides."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

from migrator.analysis.graph import Edge, Frame, Scope
from migrator.analysis.values import Func, Value, guess
from migrator.effects.trace import Follow, trace
from migrator.frameworks.records import Entry
from migrator.frameworks.slack_manifest import Declared
from migrator.nest.application import Application
from migrator.nest.boot import written_arguments
from migrator.nest.conventions import JUDGES_CALLER
from migrator.plan.forms import form_of_kind, strongest
from migrator.plan.model import FORMS_WEAKEST_FIRST
from migrator.problems import Diagnostic
from migrator.scan import prompts, routes, unread, usecases
from migrator.scan.handler_slice import Call
from migrator.scan.signature import Signature, signature_by_types, signature_of_call
from migrator.scan.split import Branch, merged, split
from migrator.scan.usecases import Method
from migrator.typescript import syntax
from migrator.typescript.schema import SchemaReader

_CHANGING = FORMS_WEAKEST_FIRST.index("write_tool")


@dataclass(eq=False)
class Feature:
    id: str
    branch: Branch | None = None
    method: Method | None = None  # the use case
    call: Call | None = None  # of the use case, by the handler
    signature: Signature = field(default_factory=Signature)
    module: str | None = None
    handler_module: str | None = None  # only where several modules provide the use case
    is_use_case: bool = False  # its method is written as a feature, and is not just a service's

    def call_directly(self, arguments: list[Value]) -> Frame:
        """The use case's call, with nothing of the handler around it."""
        assert self.method is not None
        owner = self.method.owner
        target = owner.interpreter.read(self.method.function, arguments, crosses=True)
        root = Frame(self.call.caller.name, self.call.caller.file) if self.call else Frame(self.id, owner.file)
        root.edges.append(Edge(target, self.call.edge.line if self.call else syntax.line(self.method.node), arguments))
        return root


class FeatureFinder:
    def __init__(self, app: Application, reader: SchemaReader, follow: Follow) -> None:
        self._app = app
        self._reader = reader
        self._follow = follow
        self.diagnostics: list[Diagnostic] = []  # where commands may have been missed

    def commands(self, entries: list[Entry], manifest: list[Declared]) -> list[Feature]:
        branches = list(self._branches(entries, manifest))
        self.diagnostics += unread.silent_platforms(
            self._app.project, entries, {each.entry.platform for each in branches}
        )
        return self._told_apart([self.of_branch(branch) for branch in branches])

    def uncalled(self, commands: list[Feature], wanted: Callable[[Method], bool] = lambda _: True) -> list[Feature]:
        """The use cases that no command calls, and the services that are built around a prompt."""
        called = {call.name for each in commands if each.branch for call in each.branch.handler_slice.calls}
        served = {each.method.name for each in commands if each.method}
        features = [
            self.of_method(each) for each in usecases.use_cases(self._app) if each.name not in called and wanted(each)
        ]
        services = [
            self.of_method(each)
            for each in usecases.possible_prompt_services(self._app)
            if each.name not in served and wanted(each)
        ]
        return self._told_apart([*features, *filter(self._is_built_around_a_prompt, services)])

    def _branches(self, entries: list[Entry], manifest: list[Declared]) -> Iterator[Branch]:
        by_handler: dict[object, list[Branch]] = {}
        for entry in self._joined(entries):
            function = entry.handler.function
            written = getattr(function, "node", entry.handler.node)
            guards = tuple(each.guard.name for each in entry.handler.protections)
            same = by_handler.setdefault((written.id, entry.handler.host, guards, self._captured(entry)), [])
            found = routes.commands_of(self._app.interpreter, entry, manifest, self.diagnostics)
            if entry.name is None:
                # What gets every command leaves to another handler those that it has by name.
                taken = {each.name for each in entries if self._hears_the_same(each, entry)}
                found = [each for each in found if each.command not in taken]
            same += [each for each in found if all(each.command != known.command for known in same)]
        for commands in by_handler.values():
            for command in merged(commands) if len(commands) > 1 else commands:
                for branch in split(command):
                    if branch is not command:
                        branch.whole = command
                        branch.aliases += [
                            Branch(branch.context, alias.command, branch.place, branch.words)
                            for alias in command.aliases
                        ]
                    yield branch

    def _captured(self, entry: Entry) -> Hashable:
        """A closure that a loop registers under many names is the same handler only if it holds the same values."""
        function = entry.handler.function
        if not isinstance(function, Func) or function.name is not None:
            return None
        file, index, held = function.scope.file, self._app.project.index, {}
        naming = {name for each in written_arguments(entry.handler.node)[:1] for name in syntax.tokens(each)}
        for name in index.references(file, function.node).names - naming:
            holder: Scope | None = function.scope
            while holder is not None and name not in holder.values:
                holder = holder.parent
            held[name] = holder and guess(holder.values[name])
        return frozenset(held.items())

    def _hears_the_same(self, named: Entry, of_all: Entry) -> bool:
        """On Slack, each route and each app has commands of its own."""
        if named.declared_handler or named.platform == of_all.platform != "slack":
            return True
        is_a_listener = named.origin is of_all.origin and of_all.route is None and not of_all.is_guess
        return is_a_listener and self._app.modules.share_an_app(named.handler.host, of_all.handler.host)

    def _joined(self, entries: list[Entry]) -> list[Entry]:
        """Bolt and Telegraf run every handler that one bot has for a command, so together they are that command."""
        by_name: dict[tuple[str, str | None], list[Entry]] = defaultdict(list)
        for entry in entries:
            known = by_name[entry.platform, entry.name]
            for index, first in enumerate(known if entry.name and entry.origin.joins_handlers else ()):
                if self._app.modules.share_an_app(first.handler.host, entry.handler.host):
                    known[index] = replace(
                        first, handler=replace(first.handler, also=[*first.handler.also, entry.handler])
                    )
                    break
            else:
                known.append(entry)
        return sorted(chain(*by_name.values()), key=lambda entry: (entry.handler.file.path, entry.line))

    def of_branch(self, branch: Branch) -> Feature:
        feature = Feature(branch.name, branch, call=self._use_case_in(branch))
        host = branch.entry.handler.host
        if (call := feature.call) is not None and (target := call.edge.target).owner and target.node:
            feature.method = Method(call.provider, target.owner, call.method, target.node)
            feature.signature = signature_of_call(feature.method, call.edge.arguments, self._reader)
            feature.is_use_case = usecases.is_use_case(self._app, call.provider)
            if len(self._app.modules.hosts(call.provider)) > 1:
                feature.handler_module = next((module.name for module in self._app.modules.hosts(host)), None)
            host = call.provider if self._app.modules.hosts(call.provider) else host
        feature.module = next((module.name for module in self._app.modules.hosts(host)), None)
        return feature

    def _use_case_in(self, branch: Branch) -> Call | None:
        calls = [each for each in branch.handler_slice.calls if not each.edge.in_catch]
        own = [each for each in calls if each.name not in branch.shared]
        for call in own or calls:
            if usecases.is_use_case(self._app, call.provider):
                return call
        # A service's method stands for the command only if nothing else in the command weighs as much, or changes.
        weights = {each: self._weight(each.edge.target) for each in own if not JUDGES_CALLER.match(each.method)}
        whole = self._weight(branch.context.root)
        rivals = [each for each, weight in weights.items() if weight >= min(whole, _CHANGING)]
        is_alone = len({each.name for each in rivals}) == 1 and weights[rivals[0]] == whole
        return rivals[0] if is_alone else None

    def _weight(self, frame: Frame) -> int:
        hits = [hit for hit in trace(frame, {}, self._follow).hits if hit.counts and not hit.step.is_follow_up]
        found = strongest(form_of_kind(hit.sink.kind, outside=hit.sink.outside) for hit in hits)
        return FORMS_WEAKEST_FIRST.index(found) if found else 0

    def of_method(self, method: Method) -> Feature:
        module = next((module.name for module in self._app.modules.hosts(method.provider)), None)
        signature = signature_by_types(method, self._reader)
        return Feature(method.name, method=method, signature=signature, module=module, is_use_case=True)

    def _is_built_around_a_prompt(self, service: Feature) -> bool:
        signature = service.signature
        root = service.call_directly(signature.values(signature.parameters, is_caller_known=False))
        own = prompts.passed_on_by(root.edges[0].target)
        if any(prompts.NAMES_A_PROMPT.search(prompt.name) for prompt in own):
            return True
        return bool(own) and any(hit.sink.kind == "llm" for hit in trace(root, {}, self._follow).hits)

    def _told_apart(self, features: list[Feature]) -> list[Feature]:
        clashes = Counter(each.id for each in features)
        taken: Counter[str] = Counter()
        for feature in [each for each in features if clashes[each.id] > 1]:
            host = feature.branch.entry.handler.host if feature.branch else None
            module = next((each.name for each in self._app.modules.hosts(host)), feature.module or "bot")
            feature.id = f"{feature.id}@{module}"
            taken[feature.id] += 1
            feature.id += f"-{taken[feature.id]}" if taken[feature.id] > 1 else ""
        return features
