"""How a handler gets called, for the packages whose source has been checked."""

from dataclasses import dataclass

from tree_sitter import Node

from migrator.analysis.classes import ClassInfo
from migrator.nest.decorators import decorators_of
from migrator.typescript import syntax


@dataclass(frozen=True)
class Dispatch:
    context_type: str | None = None  # what `ExecutionContext.getType` gives
    runs_enhancers: bool = True
    may_have_a_response: bool = True  # whether the second argument may have the methods of an HTTP response


UNCERTAIN = Dispatch()
ROUTE = Dispatch("http")
_DISCORD_NESTJS = "@discord-nestjs/core"
_BY_PACKAGE = {
    "necord": Dispatch("necord", may_have_a_response=False),
    "nestjs-telegraf": Dispatch("telegraf", may_have_a_response=False),
    "@grammyjs/nestjs": Dispatch("grammy", may_have_a_response=False),
    # It names no type, so Nest takes its default.
    _DISCORD_NESTJS: Dispatch("http", may_have_a_response=False),
    # It hands the bound method straight to Bolt.
    "nestjs-slack-bolt": Dispatch(runs_enhancers=False),
}
PACKAGES = frozenset(_BY_PACKAGE)


def of(info: ClassInfo, owner: ClassInfo, method: Node) -> Dispatch:
    """Goes by the method's decorators. With those of two packages, it may be called in two ways."""
    decorators = decorators_of(owner, method)
    packages = {each.package for each in decorators if each.package and not each.package.startswith("@nestjs/")}
    package = packages.pop() if len(packages) == 1 else ""
    if package not in _BY_PACKAGE or not _is_the_original(owner, package):
        return UNCERTAIN
    found = _BY_PACKAGE[package]
    if not found.runs_enhancers and any(each.package is None for each in decorators):
        return UNCERTAIN  # the bot's own explorer may call it through Nest
    if package == _DISCORD_NESTJS and any(each.name.endswith("Collector") for each in decorators_of(info)):
        return Dispatch(found.context_type)  # a reaction comes with its user, who has a `send` too
    return found


def _is_the_original(owner: ClassInfo, package: str) -> bool:
    """A fork is read as its original, but may call its handlers in another way."""
    file = owner.file
    version = owner.interpreter.project.configs.dependency(file.path.rpartition("/")[0], package) or ""
    sources = [
        each.child_by_field_name("source") for each in syntax.parts(file.root) if each.type == "import_statement"
    ]
    is_imported = any(each is not None and syntax.text(each)[1:-1] == package for each in sources)
    return is_imported and ":" not in version and "/" not in version
