from typing import Annotated

import typer

from migrator.cli.inputs import DecisionsOption, RepoArgument, read_inputs


def check(
    repo: RepoArgument = None,
    decisions: DecisionsOption = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on faults in the metadata, too.")] = False,
) -> None:
    """Fail if the bot no longer matches what was approved. Meant for CI."""
    from migrator.review.check import print_check
    from migrator.review.diagnostics import print_diagnostics

    inputs = read_inputs(repo, decisions, extent="interfaces")
    print_diagnostics(inputs.plan)
    if not print_check(inputs.plan, inputs.file.decisions, strict=strict):
        raise typer.Exit(1)
