"""What the frameworks that take a platform's payload on a route of their own have in common."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

from tree_sitter import Node

from migrator.analysis import calls
from migrator.analysis.classes import ClassInfo
from migrator.analysis.values import DATA, Class, Instance, Obj, Value, guess, listed
from migrator.frameworks import decorated, payloads
from migrator.frameworks.records import Handler, Typed
from migrator.nest import dispatch, enhancers, execution_context
from migrator.nest.application import Application
from migrator.nest.decorators import Decorator, decorators_of, find
from migrator.plan.metadata.words import split
from migrator.typescript import syntax
from migrator.typescript.symbols import Declaration

Body = Callable[[Typed], Obj]


@dataclass(frozen=True)
class Route:
    """A controller's method that takes a POST."""

    app: Application
    info: ClassInfo
    owner: ClassInfo
    node: Node
    line: int
    path: str

    @cached_property
    def words(self) -> set[str]:
        """Those of its path, and of the names of its class and its file."""
        return {*split(self.path), *split(self.owner.name), *split(self.owner.file.path)}

    @cached_property
    def spelled(self) -> set[str]:
        """The names and the strings in its code."""
        return {token.strip("'\"") for token in syntax.tokens(self.node)}

    @cached_property
    def body_types(self) -> list[Node]:
        taking = [each for each in syntax.parameters(self.node) if self.takes(each, "Body")]
        return [inner for each in taking for inner in syntax.parts(each.child_by_field_name("type"))]

    @cached_property
    def body_fields(self) -> set[str]:
        """The members that the type of its body declares."""
        fields: set[str] = set()
        for written in self.body_types:
            symbol = self.app.project.lookup_type(self.owner.file, syntax.text(written))
            tokens = syntax.tokens(symbol.node if isinstance(symbol, Declaration) else written)
            tokens = [each for each in tokens if each not in ("?", "!")]
            fields.update(name for name, following in pairwise(tokens) if following == ":")
        return fields

    def takes(self, parameter: Node, name: str) -> list[Decorator]:
        return find(decorators_of(self.owner, parameter), "@nestjs/common", name)

    def handler(self, body: Body, *, is_json: bool = True, is_parsed: bool = False) -> Handler:
        """`is_parsed`: a parameter gets what its pipes, or its home-made decorator, make of the body."""

        def exchange(typed: Typed) -> list[Value]:
            return payloads.http_exchange(body(typed))

        parameter = partial(self._parsed if is_parsed else self._parameter, body, is_json)
        handler = decorated.handler(
            self.app, self.info, self.owner, self.node, exchange, parameter, called_as=dispatch.ROUTE
        )
        handler.protections[:0] = enhancers.http_middleware(self.app, self.info, self.path, exchange(Typed(DATA)))
        return handler

    def _parsed(self, body: Body, is_json: bool, typed: Typed, written: list[Decorator], by_type: Value) -> Value:
        interpreter, value = self.app.interpreter, self._parameter(body, is_json, typed, written, by_type)
        scope = interpreter.top_scope(self.owner.file)
        with interpreter.settling():  # their effects count with those of the other enhancers
            for decorator in written:
                if decorator.name == "createParamDecorator":
                    exchange = payloads.http_exchange(body(typed), is_json=is_json)
                    given = [decorator.argument(1), execution_context.of(exchange, dispatch.ROUTE)]
                    value = calls.call(decorator.argument(), given, scope, self.node)
                for each in decorator.arguments:
                    pipe = each.info.singleton if isinstance(each, Class) else each
                    if isinstance(pipe, Instance) and pipe.info.has("transform"):
                        value = calls.call_method(pipe, "transform", [value, DATA], scope, self.node)
        return value

    def _parameter(self, body: Body, is_json: bool, typed: Typed, written: list[Decorator], by_type: Value) -> Value:
        for decorator in written:
            if decorator.name == "Body":
                return decorated.picked(self.app, self.owner, body(typed), decorator)
            if decorator.name in ("Req", "Request"):
                return payloads.http_request(body(typed), is_json=is_json)
            if decorator.package is None:
                return body(typed)
        return payloads.http_response() if any(each.name in ("Res", "Response") for each in written) else DATA


def routes(app: Application) -> Iterator[Route]:
    prefix = next((guess(site.argument(0)) for site in app.calls_of("setGlobalPrefix")), None)
    for info, owner, node, decorators in decorated.methods(app, app.project.index.files_naming("Post", "All")):
        for post in find(decorators, "@nestjs/common", "Post", "All"):
            controllers = find(decorators_of(info), "@nestjs/common", "Controller")
            paths = [prefix, *[each.text("path") for each in controllers], *map(guess, listed(post.argument())[:1])]
            path = "/" + "/".join(part for each in paths for part in (each or "").split("/") if part)
            yield Route(app, info, owner, node, post.line, path)
