"""The command line. Each command parses its arguments and prints, and imports its work only when it runs."""

import gc
import io
import sys
from typing import Annotated

import typer

from migrator.cli import briefs, check, evaluate, generate, review, scan, schema, trial
from migrator.problems import InputError
from migrator.text import printable

app = typer.Typer(
    help="Move a NestJS slash-command bot to ChatGPT and Codex.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command("scan")(scan.scan)
app.command("review")(review.review)
app.command("generate")(generate.generate)
app.command("try")(trial.try_tools)
app.command("check")(check.check)
app.command("questions")(briefs.questions)
app.command("show")(briefs.show)
app.command("schema")(schema.schema)
app.command("eval")(evaluate.evaluate)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"migrator {version('nest-mcp-migrator')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.set_threshold(100_000)  # imports make many objects, and no garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (InputError, OSError) as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
