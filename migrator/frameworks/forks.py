"""Packages that are a known Nest package under another name, told by the decorators that a bot takes from them."""

from collections import defaultdict
from collections.abc import Sequence

from migrator.frameworks.records import Framework
from migrator.typescript import syntax
from migrator.typescript.project import Project
from migrator.typescript.scope import Import
from migrator.typescript.source import SourceFile
from migrator.typescript.symbols import External

_SLASHED = "/"  # among the decorators: one of them was given a name such as "/list"


def read_as_originals(project: Project, frameworks: Sequence[Framework]) -> None:
    """Makes every import of a fork one of its original, so that the original's reader and catalog apply."""
    shaped, used = [each for each in frameworks if each.shape], defaultdict[str, set[str]](set)
    for name in {name for each in shaped for names in each.shape for name in names}:
        for file, call in project.index.calls(name):
            is_a_decorator = call.parent is not None and call.parent.type == "decorator"
            if is_a_decorator and (specifier := _package_of(project, file, name)):
                is_slashed = any(token[1:2] == "/" for each in syntax.arguments(call) for token in syntax.tokens(each))
                used[specifier] |= {name, _SLASHED} if is_slashed else {name}
    for specifier, names in used.items():
        if specifier.startswith("@nestjs/") or any(each.owns(specifier) for each in frameworks):
            continue
        # One decorator is too little to go by: the packages for command lines have a `@Command` too.
        alike = [
            each
            for each in shaped
            if all(names.intersection(group) for group in each.shape) and (len(each.shape) > 1 or _SLASHED in names)
        ]
        # The wrappers of Telegraf and of grammY have the same decorators.
        likeliest = [each for each in alike if each.name in specifier] or [
            each for each in alike if project.index.files_importing(*each.packages)
        ]
        for original in (likeliest or [each for each in alike if not each.packages])[:1]:
            _redirect(project, specifier, original.decorator_packages[0])


def _package_of(project: Project, file: SourceFile, name: str) -> str | None:
    source = project.scope(file).imports.get(name)
    return source.specifier if source and isinstance(project.resolve_module(file, source.specifier), External) else None


def _redirect(project: Project, fork: str, original: str) -> None:
    for file in project.index.files_importing(fork):
        scope = project.scope(file)
        scope.specifiers = [original if each == fork else each for each in scope.specifiers]
        for name, source in scope.imports.items():
            scope.imports[name] = Import(original, source.name) if source.specifier == fork else source
        for name, exported in scope.exports.items():
            if isinstance(exported, Import) and exported.specifier == fork:
                scope.exports[name] = Import(original, exported.name)
