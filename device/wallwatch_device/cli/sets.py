"""`wallwatch check-set`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wallwatch_device.cli import options
from wallwatch_device.cli.photos import Drawings, counted, drawing_paths, listed, write_picture
from wallwatch_device.cli.terminal import STATUS_OF, print_json, printable, refuse
from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files.settings import load_ruleset
from wallwatch_device.outputs import check_outputs, check_replaceable, writing
from wallwatch_device.replay import read_enrolment
from wallwatch_device.results import name_of

if TYPE_CHECKING:
    from wallwatch_vision.photos import SetCheck


def check_set(
    path: Annotated[str, typer.Argument(metavar="IMAGE", help="The whole set, face up, in any order.")],
    rules: options.Rules = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
    draw: Drawings = None,
    correct: Annotated[
        list[str] | None,
        typer.Option(
            metavar="N=FACE", help="Tile N, as numbered by --draw, is this face: 17=5m. Repeatable."
        ),
    ] = None,
    enrol: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Learn this set's faces, for use with --enrolment.")
    ] = None,
    enrolment_file: options.Enrolment = None,
) -> None:
    """Check that a set laid face up is complete.

    Exit status: 0 complete, 1 tiles missing or extra, 3 unverified, 2 unusable input.
    """
    from wallwatch_device.media.files.pictures import SUFFIXES, read_picture
    from wallwatch_vision import photos
    from wallwatch_vision.photos.drawing import draw_set

    bonus_tiles = load_ruleset(rules, settings).has_bonus_tiles
    corrections = dict(map(_correction, correct or []))
    enrolment = read_enrolment(enrolment_file) if enrolment_file else None
    if enrol:
        if enrol.suffix.lower() in SUFFIXES:
            raise UnusableInput(f"cannot write {enrol}: an enrolment is not a picture; try NAME.enrolment")
        check_outputs([enrol], [path])
        check_replaceable(enrol, "an enrolment", _is_enrolment)
    (drawing,) = drawing_paths([path], draw)
    try:
        image = read_picture(path)
        check = photos.check_set(image, enrolment, corrections, bonus_tiles=bonus_tiles)
        if drawing:
            write_picture(drawing, draw_set(image, check))
        if enrol:
            learnt = photos.enrol(image, enrolment, corrections, bonus_tiles=bonus_tiles)
            with writing(enrol) as draft:
                draft.write_bytes(learnt.to_bytes())
    except (UnusableInput, ValueError) as error:
        raise typer.Exit(refuse(name_of(path), error, as_json=as_json)) from None
    if as_json:
        counts = {"tiles": len(check.tiles), "dice": len(check.dice)}
        gaps = {"missing": check.missing, "extra": check.extra}
        detail = {"doubtful": check.doubtful, "reason": check.reason, "found": check.tiles}
        print_json({"input": name_of(path), "verdict": check.verdict, **counts, **gaps, **detail})
    else:
        print(_account_of_set(name_of(path), check))
        if enrol:
            print(f"  Enrolled {len(learnt.faces)} tiles, of {len(set(learnt.faces))} faces.")
    raise typer.Exit(STATUS_OF[check.verdict])


def _is_enrolment(path: Path) -> bool:
    """By its first key alone, so that a damaged enrolment can be made again."""
    with path.open("rb") as file:
        return file.read(21)[2:] == b"wallwatch_enrolment"


def _correction(text: str) -> tuple[int, str]:
    from wallwatch_models.faces import FACES

    number, _, typed = (part.strip() for part in text.partition("="))
    if not (number.isdecimal() and len(number) < 6 and typed):
        raise UnusableInput(f"--correct {text}: give a tile's number and its face, such as 17=5m")
    return int(number), next((face for face in FACES if face.casefold() == typed.casefold()), typed)


def _account_of_set(name: str, check: SetCheck) -> str:
    from wallwatch_models.faces import BONUS

    verdict = {"correct": "the set is complete", "fault": "the set is wrong", "unverified": "unverified"}
    counts = f"{counted(len(check.tiles), 'tile', 'tiles')}, {counted(len(check.dice), 'die', 'dice')}"
    lines = [f"{printable(name)}: {verdict[check.verdict]} ({counts})"]
    lines += listed(
        Missing=check.missing,
        Extra=check.extra,
        Unclear=(f"{number}={check.tiles[number - 1].face}" for number in check.doubtful),
    )
    if check.missing == BONUS:
        lines.append(
            "  For a set without flowers and seasons, give --rules riichi, or the house rule stacks = 17."
        )
    if check.reason:
        lines.append(f"  {check.reason}")
    if check.doubtful:
        lines.append("  --draw FOLDER shows each tile's number, and --correct N=FACE settles it.")
    return "\n".join(lines)
