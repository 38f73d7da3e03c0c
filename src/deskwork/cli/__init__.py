"""The command line. Commands import their work late, so that `--help` answers at once."""

import sys

import typer

from deskwork.cli import doctor, prove, report, run, setup, tasks
from deskwork.core.errors import DeskworkError, UsageError

app = typer.Typer(
    help="Run computer-use agents on real data work, score them, and see why they fail.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (run.run, tasks.tasks, prove.prove, report.report, setup.setup, doctor.doctor):
    app.command()(command)


def main() -> None:
    try:
        app(prog_name="deskwork")
    except (DeskworkError, OSError) as error:
        print(f"deskwork: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
