"""`wallwatch detect`, and what the commands on photographs share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wallwatch_device.cli import options
from wallwatch_device.cli.progress import Bars
from wallwatch_device.cli.terminal import Status, print_json, printable, refuse
from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files.files import expand_folders
from wallwatch_device.outputs import check_outputs, check_replaceable, writing
from wallwatch_device.replay import read_enrolment
from wallwatch_device.results import name_of

if TYPE_CHECKING:
    from wallwatch_models.runtime import Picture
    from wallwatch_vision.perception.counting import SeenWall
    from wallwatch_vision.photos import Detection

_MARK = b"drawn by wallwatch"
Drawings = Annotated[
    Path | None, typer.Option("--draw", metavar="FOLDER", help="Write a copy that shows what was found.")
]


def detect(
    images: Annotated[list[str], typer.Argument(metavar="IMAGE", help="Photographs, or folders of them.")],
    as_json: options.Json = False,
    draw: Drawings = None,
    enrolment_file: options.Enrolment = None,
) -> None:
    """Find face-up tiles, dice and walls in photographs.

    Exit status: 0, or 2 if any input was unusable.
    """
    from wallwatch_device.media.files.pictures import SUFFIXES, read_picture
    from wallwatch_vision import photos
    from wallwatch_vision.perception.counting import walls_in
    from wallwatch_vision.perception.walls import sight_of
    from wallwatch_vision.photos.drawing import draw_found

    enrolment = read_enrolment(enrolment_file) if enrolment_file else None
    paths = expand_folders(images, SUFFIXES)
    status, bars = Status.CORRECT, Bars(1)
    for done, (path, drawing) in enumerate(zip(paths, drawing_paths(paths, draw), strict=True)):
        bars.update("Photographs", done, len(paths))
        try:
            image = read_picture(path)
            found = photos.detect(image, enrolment)
            walls = walls_in(sight_of(image)).walls
            if drawing:
                write_picture(drawing, draw_found(image, found.tiles, found.dice, walls))
        except UnusableInput as error:
            bars.hide()
            status = refuse(name_of(path), error, as_json=as_json)
            continue
        bars.hide()
        if as_json:
            lines = [
                {
                    "ends": [[round(end.real), round(end.imag)] for end in wall.ends],
                    "stacks": wall.stacks,
                }
                for wall in walls
            ]
            print_json({"input": name_of(path), "tiles": found.tiles, "dice": found.dice, "walls": lines})
        else:
            print(_account_of_photo(name_of(path), found, walls), flush=True)
    raise typer.Exit(status)


def drawing_paths(paths: Sequence[str], folder: Path | None) -> Sequence[Path | None]:
    """A file in the folder for each photograph. Photographs of one name, from two folders, get one each."""
    if folder is None:
        return [None] * len(paths)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise UnusableInput(f"cannot write into {folder}: it is a file, and --draw needs a folder") from None
    except OSError as error:
        raise UnusableInput(f"cannot write into {folder}: {error.strerror}") from None
    seen = Counter[str]()
    drawings = []
    for stem in (Path(path).stem for path in paths):
        seen[stem.casefold()] += 1
        count = seen[stem.casefold()]
        drawings.append(folder / f"{stem}.found{count if count > 1 else ''}.jpg")
    check_outputs(drawings, paths)
    for drawing in drawings:
        check_replaceable(drawing, "a drawing", _is_drawing)
    return drawings


def _is_drawing(path: Path) -> bool:
    with path.open("rb") as file:
        return _MARK in file.read(100)


def write_picture(path: Path, image: Picture) -> None:
    from PIL import Image

    with writing(path) as draft:
        Image.fromarray(image[..., ::-1]).save(draft, "JPEG", quality=90, comment=_MARK)


def counted(count: int, one: str, many: str) -> str:
    return f"{count} {one if count == 1 else many}"


def listed(**rows: Iterable[str]) -> list[str]:
    return [f"  {title}: {text}" for title, words in rows.items() if (text := " ".join(words))]


def _account_of_photo(name: str, found: Detection, walls: Sequence[SeenWall]) -> str:
    from wallwatch_vision.photos.detection import SURE

    counts = (
        counted(len(found.tiles), "face-up tile", "face-up tiles"),
        counted(len(found.dice), "die", "dice"),
        counted(len(walls), "wall", "walls"),
    )
    rows = listed(
        Tiles=(tile.face + "?" * (tile.confidence < SURE) for tile in found.tiles),
        Dice=(str(die.value) + "?" * (die.confidence < SURE) for die in found.dice),
        Stacks=(str(wall.stacks or "?") for wall in walls),
    )
    return "\n".join([f"{printable(name)}: {', '.join(counts)}", *rows])
