"""The repository and the decisions, which scan, review, generate and check all start from."""

import gc
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from migrator.problems import InputError

if TYPE_CHECKING:
    from migrator.plan.decisions import Decisions
    from migrator.plan.decisions_file import DecisionsFile
    from migrator.plan.kept import KeptTools
    from migrator.plan.model import Extent, MethodMatch, Plan

RepoArgument = Annotated[
    Path | None, typer.Argument(help="The bot's repository. Default: `source` in the decisions, else this folder.")
]
DecisionsOption = Annotated[
    Path | None, typer.Option("--decisions", metavar="FILE", help="The decisions file. Default: migration.yaml.")
]


class Inputs(NamedTuple):
    repo: Path
    file: "DecisionsFile"
    plan: "Plan"
    replan: "Callable[[Decisions], Plan]"
    search: "Callable[[str], list[MethodMatch]]"


def read_inputs(
    repo: Path | None,
    decisions: Path | None,
    *,
    may_create: bool = False,
    extent: "Extent" = "whole",
    plugin: Path | None = None,
) -> Inputs:
    # A scan builds one large graph that lives as long as the command, so looking for garbage in it is wasted time.
    gc.disable()
    from migrator.plan.decisions_file import DecisionsFile
    from migrator.plan.errors import DecisionError
    from migrator.scan import Scanner

    if decisions is not None and not may_create and not decisions.exists():
        raise InputError(f"{decisions}: no such decisions file")
    file = DecisionsFile.load(decisions or Path("migration.yaml"))
    folder = file.path.parent
    repo = repo or (folder / file.decisions.source if file.decisions.source else Path())
    try:
        catalogs = [folder / name for name in file.decisions.catalogs]
        scanner = Scanner(repo, catalogs, commands=file.decisions.commands, show_progress=sys.stderr.isatty())
        replan = partial(scanner.plan, generated=_generated(scanner.name, repo, plugin), extent=extent)
        return Inputs(repo, file, replan(file.decisions), replan, scanner.search)
    except DecisionError as error:
        raise InputError(f"{file.path}:{file.line_of(error.keys)}: {error}") from error
    except RecursionError as error:
        raise InputError(
            f"{repo}: its calls and constants nest too deeply to follow, by thousands of levels"
        ) from error
    finally:
        gc.freeze()
        gc.enable()


def _generated(name: str, repo: Path, plugin: Path | None) -> "KeptTools":
    """The tools of the plugin in this folder, or else in the one where `generate` writes by default."""
    # The generators are slow to import, and most commands find no plugin.
    beside = (Path(), repo.resolve().parent)
    if plugin is None and not any(next(folder.glob("*-plugin/.migrator.json"), None) for folder in beside):
        return {}
    from migrator.generate.destination import destination
    from migrator.generate.edits.kept import kept_by
    from migrator.plan.model import Plan

    return kept_by(plugin or destination(Plan(name=name), repo, None)[0])
