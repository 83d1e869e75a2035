"""How a handler gets called, for the packages whose source has been checked."""

from collections.abc import Mapping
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
    # How the decorators end whose classes get a second argument with such methods all the same.
    responds_in: tuple[str, ...] = ()


UNCERTAIN = Dispatch()
ROUTE = Dispatch("http")


def of(info: ClassInfo, owner: ClassInfo, method: Node, by_package: Mapping[str, Dispatch]) -> Dispatch:
    """Goes by the method's decorators. With those of two packages, it may be called in two ways."""
    decorators = decorators_of(owner, method)
    packages = {each.package for each in decorators if each.package and not each.package.startswith("@nestjs/")}
    package = packages.pop() if len(packages) == 1 else ""
    if package not in by_package or not _is_the_original(owner, package):
        return UNCERTAIN
    found = by_package[package]
    if not found.runs_enhancers and any(each.package is None for each in decorators):
        return UNCERTAIN  # the bot's own explorer may call it through Nest
    if any(each.name.endswith(found.responds_in) for each in decorators_of(info)):
        return Dispatch(found.context_type)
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
