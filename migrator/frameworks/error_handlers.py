"""What a bot's library runs when any handler throws, such as Bolt's `app.error`."""

from collections.abc import Iterable, Iterator
from functools import partial

from tree_sitter import Node

from migrator.analysis import calls
from migrator.analysis.graph import Scope
from migrator.analysis.values import DATA, LIVE, Lib, Value, options
from migrator.frameworks.records import Framework
from migrator.nest.application import Application
from migrator.nest.enhancers import Run, run_on_error
from migrator.nest.sites import Site
from migrator.typescript import syntax
from migrator.typescript.source import SourceFile


def error_handlers(
    app: Application, files: Iterable[SourceFile], frameworks: list[Framework]
) -> Iterator[tuple[Site, Run]]:
    index = app.project.index
    methods = sorted({method for each in frameworks for _, method in each.catches})
    for file in files:
        for name in methods:
            for word in index.spelled(file, name):
                call = syntax.call_of(word.parent) if word.parent is not None else None
                site = Site(app.interpreter, file, call, name) if call is not None else None
                if site is not None and _registers_one(site, frameworks):
                    yield site, partial(run_on_error, partial(_run, site.argument(0)))


def _registers_one(site: Site, frameworks: list[Framework]) -> bool:
    if len(site.written) != 1 or "string" in site.written[0].type or site.receiver is None:
        return False
    clients = {client for each in frameworks for client, method in each.catches if method == site.name}
    return bool(syntax.dotted_name(site.receiver)) and any(
        isinstance(each, Lib) and each.method in clients and any(one.owns(each.package) for one in frameworks)
        for each in options(site.value(site.receiver))
    )


def _run(function: Value, scope: Scope, arguments: list[Value], node: Node) -> None:
    if function.taint & LIVE:
        calls.call(function, [DATA, *arguments], scope, node)
