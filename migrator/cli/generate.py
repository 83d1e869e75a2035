import os
import shlex
import signal
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from migrator.cli.inputs import DecisionsOption, RepoArgument, read_inputs
from migrator.text import printable

if TYPE_CHECKING:
    from migrator.generate.project import Report
    from migrator.plan.model import Plan

_MOST_NAMES_SHOWN = 4


def generate(
    repo: RepoArgument = None,
    decisions: DecisionsOption = None,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="The plugin's folder. Default: NAME-plugin.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Generate every proposal, included or not.")] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Print what would change, and write nothing.")] = False,
) -> None:
    """Write the plugin, or bring it up to date. Code that you wrote in it is kept."""
    from migrator.generate import project
    from migrator.generate.bridge.versions import untested_versions
    from migrator.generate.destination import destination
    from migrator.review.drift import approval_warnings

    inputs = read_inputs(repo, decisions, extent="whole" if everything else "plugin", plugin=out)
    plan = project.with_everything_included(inputs.plan) if everything else inputs.plan
    folder, warnings = destination(plan, inputs.repo, out)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the files are moved back, as after Ctrl-C
    report = project.preview(plan, folder) if diff else project.generate(plan, folder)

    warnings = [*warnings, *untested_versions(plan, inputs.repo)]
    for warning in (*approval_warnings(inputs.plan, inputs.file.decisions), *warnings, *report.warnings):
        print(f"warning: {printable(warning)}", file=sys.stderr)
    if diff:
        print(printable("".join(change.diff() for change in report.changes)), end="")
        print(f"Nothing was written. {_file_counts(report, 'would be ')}", file=sys.stderr)
    else:
        print(printable("\n".join(_summary(plan, report, folder, inputs.repo))))


def _summary(plan: "Plan", report: "Report", folder: Path, repo: Path) -> list[str]:
    from migrator.plan.model import LATEST_INTERFACE

    contents = f"{_count(len(report.handlers), 'tool')} and {_count(len(plan.skills), 'skill')}"
    lines = [f"{folder}: {contents}. {_file_counts(report)}"]
    if not report.is_first:
        lines += [f"{label}: {', '.join(tools)}." for label, tools in report.tool_changes.items() if tools]
    if left_out := [proposal.id for proposal in plan.proposals if not proposal.included and not proposal.variant_of]:
        lines.append(f"Left out: {_some(left_out)}. `migrator review` can include more.")
    if kept := sum(tool.interface < LATEST_INTERFACE for tool in plan.tools):
        lines.append(
            f"Names and inputs stay as they were for {_count(kept, 'tool')}. `migrator review` shows any newer ones."
        )
    if report.unported:
        lines.append(f"These fail until you write their handlers: {_some(report.unported)}.")
    if report.unwritten_hooks:
        lines.append(f"These hooks in {report.policy} deny until you write them: {_some(report.unwritten_hooks)}.")
    if not report.is_first:
        return lines
    bot = shlex.quote(min(os.path.relpath(repo, folder), str(repo.resolve()), key=len))
    lines += [
        "",
        "Next, try the tools on a development copy of the bot:" if report.handlers else "Next:",
        f"  cd {shlex.quote(str(folder))}",
    ]
    if report.handlers:
        lines += [
            f'  migrator try --start "npm start" --cwd {bot}',
        ]
    return [*lines, "Then follow MIGRATION.md there: it has this bot's order of work, and how to install the plugin."]


def _file_counts(report: "Report", tense: str = "") -> str:
    counts = Counter(change.verb for change in report.changes)
    parts = [f"{_count(number, 'file')} {tense}{verb}" for verb, number in sorted(counts.items())]
    return f"{', '.join(parts)}." if parts else "Already up to date."


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMES_SHOWN
    return ", ".join(names[:_MOST_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
