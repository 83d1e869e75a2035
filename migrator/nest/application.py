"""A repository as Nest would put it together."""

from collections.abc import Callable, Mapping, Sequence

from tree_sitter import Node

from migrator.analysis import calls, expressions
from migrator.analysis.classes import ClassInfo
from migrator.analysis.graph import Scope
from migrator.analysis.interpreter import Interpreter, Libraries
from migrator.analysis.values import Applied, Class, Func, Items, Lib, Union, Value, guess, listed
from migrator.nest import created, execution_context, metadata
from migrator.nest.conventions import BotConventions
from migrator.nest.decorators import decorated_with, is_wrapped, run_wrappers
from migrator.nest.dispatch import Dispatch
from migrator.nest.injection import Injector
from migrator.nest.messaging import Consumer, Messaging
from migrator.nest.modules import Modules
from migrator.nest.sites import Site, calls_of
from migrator.typescript import syntax
from migrator.typescript.index import Occurrence
from migrator.typescript.project import Project

_TOKEN_MAKERS = {"getRepositoryToken": "Repository", "getModelToken": "Model", "getQueueToken": "Queue"}

Extension = Callable[[Scope, Lib, list[Value], Node], Value | None]
"""Answers a call into a package that Nest itself does not know, or gives None."""


class Application:
    def __init__(
        self,
        project: Project,
        libraries: Libraries,
        extensions: Sequence[Extension],
        dispatches: Mapping[str, Dispatch],
    ) -> None:
        self.project = project
        self.dispatches = dispatches  # by the package whose decorator marks a handler
        self._extensions = extensions
        self.applied: list[Applied] = []  # the decorators that the home-made one being opened has called
        self.opening = 0  # for how many classes and members the decorators are being opened
        self._wrapped: dict[tuple[ClassInfo, int], bool] = {}
        self.interpreter = Interpreter(project, libraries, BotConventions())
        self.interpreter.container = self
        self.modules = Modules(self.interpreter)
        self.injector = Injector(self.interpreter, self.modules)
        self.messaging = Messaging(self.interpreter, self.modules)
        self._sites: dict[tuple[str, ...], list[Site]] = {}
        self.interpreter.booting = True
        self.modules.read()
        self.interpreter.booting = False

    def calls_of(self, *names: str) -> list[Site]:
        if names not in self._sites:
            self._sites[names] = list(calls_of(self.interpreter, *names))
        return self._sites[names]

    def inject(self, consumer: ClassInfo, owner: ClassInfo, site: Node) -> Value:
        return self.injector.inject(consumer, owner, site)

    def is_wrapped(self, owner: ClassInfo, method: Node) -> bool:
        if self.opening:  # the answer may change once that decorator is known
            return is_wrapped(owner, method)
        if (owner, method.id) not in self._wrapped:
            self._wrapped[owner, method.id] = is_wrapped(owner, method)
        return self._wrapped[owner, method.id]

    def run_wrappers(self, owner: ClassInfo, method: Node, arguments: list[Value], scope: Scope) -> None:
        run_wrappers(owner, method, arguments, scope)

    def deliver(self, scope: Scope, callee: Lib, arguments: list[Value], node: Node) -> Value | None:
        """Nest's own functions, which lead back into the project. None for any other call."""
        for extension in self._extensions:
            if (value := extension(scope, callee, arguments, node)) is not None:
                return value
        if (value := execution_context.deliver(callee, arguments)) is not None:
            return value
        if (changed := execution_context.changed_type(callee)) is not None:
            return calls.call(changed, arguments, scope, node)
        if (value := metadata.deliver(callee, arguments, self.calls_of, self.dispatches)) is not None:
            return value
        name = callee.path
        if callee.package.startswith("@nestjs/"):
            first = expressions.argument(arguments, 0)
            if name == "forwardRef":
                return calls.call(first, [], scope, node)
            if name == "mixin":
                return first
            if name == "createParamDecorator":
                return Applied(callee.package, name, arguments[:1])
            if name == "applyDecorators":
                return Items(listed(expressions.rest_of(arguments, 0)), exact=all(map(_is_one_value, arguments)))
            if name in _TOKEN_MAKERS:
                return Lib(
                    callee.package, _TOKEN_MAKERS[name], first.info if isinstance(first, Class) else guess(first)
                )
            if name == "ModuleRef.create" and isinstance(first, Class):
                return created.create(first.info, scope, node)
            if name in ("ModuleRef.get", "ModuleRef.resolve", "ModuleRef.create"):
                return self.injector.look_up(first)
            is_decorator = name.isidentifier() and name[0].isupper()
            if is_decorator and scope.frame.this.taint == 0 and not name.endswith("Type"):
                decorator = Applied(callee.package, name, arguments)
                self.applied.append(decorator)
                return decorator
        return self.messaging.deliver(scope, callee, arguments, node)

    def listeners(self, callee: Lib, call: Occurrence, index: int) -> list[tuple[Func, int]]:
        """The functions that are handed the very object that the call sends, each with the parameter that takes it."""
        return self.messaging.listeners(callee, call, index)

    def cron_jobs(self) -> list[Consumer]:
        jobs: dict[tuple[ClassInfo, str], Consumer] = {}
        for info, member, decorator in decorated_with(self.interpreter, "Cron", "Interval", "Timeout"):
            if member is not None and decorator.package == "@nestjs/schedule":
                name = syntax.property_name(member) or ""
                jobs.setdefault((info, name), Consumer(info, name, decorator.line))
        return list(jobs.values())


def _is_one_value(value: Value) -> bool:
    return value.exact if isinstance(value, Items) else not isinstance(value, Union | expressions.Spread)
