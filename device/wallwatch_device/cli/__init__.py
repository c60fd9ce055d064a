"""The `wallwatch` command. Commands import OpenCV and the nets only when they run, to start quickly."""

import io
import sys
from typing import Annotated

import typer

from wallwatch_device.cli.check import check
from wallwatch_device.cli.doctor import doctor
from wallwatch_device.cli.explain import explain
from wallwatch_device.cli.hall import hall
from wallwatch_device.cli.photos import detect
from wallwatch_device.cli.process import save_cpu
from wallwatch_device.cli.replay import replay
from wallwatch_device.cli.review import review
from wallwatch_device.cli.serve import demo, serve
from wallwatch_device.cli.sets import check_set
from wallwatch_device.cli.terminal import Status, complain, printing
from wallwatch_device.errors import UnusableInput

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(demo)
app.command()(replay)
app.command()(review)
app.command()(check)
app.command()(printing()(explain))
app.command()(serve)
app.command()(hall)
app.command()(printing()(detect))
app.command()(printing()(check_set))
app.command()(doctor)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"wallwatch {version('wallwatch')}")
        raise typer.Exit


@app.callback()
def _wallwatch(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Checks the walls, the dice and the deal at a mahjong table."""


def main() -> None:
    save_cpu()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="wallwatch")
    except UnusableInput as error:
        complain(str(error))
        sys.exit(Status.UNUSABLE)
    except Exception:
        # Python's own status for a crash is 1, which scripts would read as a fault at the table.
        sys.excepthook(*sys.exc_info())
        sys.exit(Status.UNUSABLE)
