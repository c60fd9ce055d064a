"""Judges the built walls in one photograph."""

from pathlib import Path
from typing import NamedTuple

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files import values
from wallwatch_device.media.files.files import FilePath
from wallwatch_device.media.files.settings import load_ruleset
from wallwatch_device.results import Report
from wallwatch_engine import Ruleset, judge_walls
from wallwatch_engine.wording.phrase import _


class Photograph(NamedTuple):
    report: Report
    drawing: bytes
    """A JPEG copy that shows each stack and each wall's count."""


def is_photograph(path: FilePath) -> bool:
    from wallwatch_device.media.files.video import Video

    try:
        # Bare MJPEG begins as a JPEG does, and only FFmpeg can tell them apart.
        with Video(path):
            return False
    except UnusableInput:
        from wallwatch_device.media.files.pictures import SUFFIXES, is_picture

        return Path(path).suffix.lower() in SUFFIXES or is_picture(path)


def replay_photo(
    path: FilePath, *, rules: str | Ruleset | None = None, east: str | None = None, mirror: bool = False
) -> Report:
    """Counts the walls, and judges them if four whole ones stand. Raises `UnusableInput`.

    The one deal is a fault or unverified. East sits at the bottom, unless `east` names another side.
    """
    ruleset = rules if isinstance(rules, Ruleset) else load_ruleset(rules)
    return photographed(path, ruleset, east, mirror=mirror).report


def photographed(path: FilePath, ruleset: Ruleset, east: str | None, *, mirror: bool) -> Photograph:
    from wallwatch_device.media.files.pictures import read_picture
    from wallwatch_device.media.files.stills import jpeg
    from wallwatch_vision.perception.walls import sight_of
    from wallwatch_vision.photos.built import survey
    from wallwatch_vision.photos.drawing import draw_survey

    side = values.side(east or "bottom")
    picture = read_picture(path)[:, ::-1].copy() if mirror else read_picture(path)
    found = survey(sight_of(picture), side, ruleset.stacks)
    deal = judge_walls(found.event, ruleset, side)
    warnings = []
    if found.unjudged:
        counts = ", ".join(str(wall.stacks or "?") for wall in found.seen.walls)
        why = (
            _("the walls were not judged: {cause} (stacks seen: {counts})")
            if counts
            else _("the walls were not judged: {cause}")
        )
        warnings.append(str(why.format(cause=found.unjudged, counts=counts)))
    wrong = {finding.seat for finding in deal.findings if finding.rule == "wall-length"}
    return Photograph(Report.of(path, ruleset, [deal], warnings), jpeg(draw_survey(picture, found, wrong)))
