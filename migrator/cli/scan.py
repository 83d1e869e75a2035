import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from migrator.cli.inputs import DecisionsOption, RepoArgument, read_inputs

if TYPE_CHECKING:
    from migrator.plan.model import Plan


def scan(
    repo: RepoArgument = None,
    decisions: DecisionsOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole plan, with its evidence.")] = False,
) -> None:
    """Propose a tool or a skill for each thing that the bot does. Writes nothing."""
    plan = read_inputs(repo, decisions).plan
    if as_json:
        sys.stdout.buffer.writelines(_json_of(plan))
        return
    from migrator.review.table import print_diagnostics, print_plan

    print_diagnostics(plan)
    print_plan(plan)


def _json_of(plan: "Plan") -> Iterator[bytes]:
    """One proposal at a time, since the whole text would take megabytes when memory is at its peak."""
    from pydantic_core import to_json

    before, key, after = to_json(plan.model_copy(update={"proposals": []}), indent=1).partition(b'\n "proposals": [')
    yield before + key
    for number, proposal in enumerate(plan.proposals):
        yield b"," * bool(number) + (b"\n" + to_json(proposal, indent=1)).replace(b"\n", b"\n  ")
    yield b"\n " * bool(plan.proposals) + after + b"\n"
