"""`wallwatch doctor`: what is wrong with a table, and how to mend it."""

import logging
from typing import Annotated

import typer

from wallwatch_device.cli.services import DataFolder, usual_data_folder
from wallwatch_device.cli.terminal import Status, print_json, printable, printing, worst

_STATUS = {"bad": Status.FAULT, "warning": Status.UNVERIFIED}
_COLOUR = {"good": "green", "warning": "yellow", "bad": "red"}


def _tile_width(mm: float) -> float:
    if not 10 <= mm <= 60:
        raise typer.BadParameter("a tile is 10 to 60 mm wide")
    return mm


@printing()
def doctor(
    camera: Annotated[
        str | None,
        typer.Option(
            metavar="pi|usb:N|URL|FILE|none",
            envvar="WALLWATCH_CAMERA",
            help="By default a Pi's camera, if picamera2 is installed.",
        ),
    ] = None,
    data: DataFolder = None,
    tile_mm: Annotated[
        float, typer.Option(metavar="MM", callback=_tile_width, help="A tile's width, for the scale.")
    ] = 26,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON.")] = False,
) -> None:
    """Say what is wrong with the camera, view, light, models, power, disk or clock, and how to mend it.

    Build four walls first. Exit status: 0 all is well, 1 something is bad, 3 only warnings.
    """
    from wallwatch_device.doctor import examine
    from wallwatch_device.media.cameras import pi

    # The camera's troubles are in the diagnosis.
    logging.getLogger("wallwatch_device.media.cameras").setLevel(logging.ERROR)
    camera = camera or ("pi" if pi.installed() else "none")
    diagnoses = []
    for diagnosis in examine(camera, data or usual_data_folder("wallwatch"), tile_mm):
        diagnoses.append(diagnosis)
        if not as_json:
            state = typer.style(f"{diagnosis.state:8}", fg=_COLOUR.get(diagnosis.state))
            typer.echo(f"{state} {diagnosis.check:10} {printable(diagnosis.found)}")
            if diagnosis.advice:
                typer.echo(f"{'':19} {diagnosis.advice}")
    if as_json:
        print_json({"format": 1, "checks": diagnoses})
    raise typer.Exit(worst(_STATUS.get(diagnosis.state, Status.CORRECT) for diagnosis in diagnoses))
