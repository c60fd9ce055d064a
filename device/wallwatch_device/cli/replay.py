"""`wallwatch replay`."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer
from msgspec.structs import replace

from wallwatch_device.cli import options
from wallwatch_device.cli.batch import Task
from wallwatch_device.cli.checking import VIDEO_SUFFIXES, Checking
from wallwatch_device.cli.terminal import print_json, printing
from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files import values
from wallwatch_device.media.files.files import expand_folders
from wallwatch_device.media.files.settings import load_ruleset
from wallwatch_device.outputs import check_replaceable, writing
from wallwatch_device.photographs import is_photograph, photographed, replay_photo
from wallwatch_device.replay import read_enrolment, replay_video
from wallwatch_device.results import Report, name_of
from wallwatch_engine import Ruleset
from wallwatch_engine.wording.phrase import _

_TIME = options.parser(values.seconds)
_OR_FOLDER = "For several videos, name a folder."


def replay(
    videos: Annotated[
        list[str], typer.Argument(metavar="VIDEO", help="Recordings, photographs of built walls, or folders.")
    ],
    rules: options.Rules = None,
    table: options.Table = None,
    east: Annotated[
        str | None,
        typer.Option(
            metavar="SIDE",
            parser=options.parser(values.side),
            help="Where East sits in the picture: bottom, right, top or left. By default the deal shows it.",
        ),
    ] = None,
    start_s: Annotated[
        float | None, typer.Option("--from", metavar="TIME", parser=_TIME, help="Start here: 95 or 1:35.")
    ] = None,
    end_s: Annotated[
        float | None, typer.Option("--to", metavar="TIME", parser=_TIME, help="Stop here.")
    ] = None,
    mirror: Annotated[bool, typer.Option("--mirror", help="Undo a mirrored picture.")] = False,
    join: Annotated[
        bool, typer.Option("--join", help="Read the videos, in the order given, as one recording.")
    ] = False,
    enrolment: options.Enrolment = None,
    settings: options.Settings = None,
    language: options.Language = "en",
    as_json: options.Json = False,
    csv: options.Csv = None,
    report: options.ReportPage = None,
    events: Annotated[
        Path | None, typer.Option(metavar="LOG", help=f"Write what was seen as an event log. {_OR_FOLDER}")
    ] = None,
    annotate: Annotated[
        Path | None,
        typer.Option(metavar="OUT.mp4", help=f"Write a copy that shows what was seen. {_OR_FOLDER}"),
    ] = None,
    jobs: Annotated[
        int, typer.Option("--jobs", "-j", metavar="N", min=1, max=64, help="Check this many videos at once.")
    ] = 1,
) -> None:
    """Check every deal in recorded footage, or the walls in a photograph.

    Exit status: 0 all correct, 1 a fault, 3 something unverified, unread or no deal found, 2 unusable input.
    """
    from wallwatch_device.media.files.chapters import recordings

    start_s, end_s = start_s or 0.0, math.inf if end_s is None else end_s
    if end_s <= start_s:
        raise UnusableInput(f"--to ({end_s:g} s) must be later than --from ({start_s:g} s)")
    ruleset = load_ruleset(rules, settings, table)
    if enrolment:
        read_enrolment(enrolment)  # a bad one is refused once, not for every video
    paths = _or_photographs(expand_folders(videos, VIDEO_SUFFIXES))
    found = [paths] if join else recordings(paths)
    firsts = [first for first, *_later in found]
    many = len(found) > 1 or paths != videos
    logs = _one_for_each(firsts, events, ".events.jsonl", many)
    copies = _one_for_each(firsts, annotate, ".annotated.mp4", many)
    checking = Checking(as_json, language, csv, report, _stills_of(found, ruleset, east, mirror))
    checking.check_outputs(filter(None, [*logs, *copies]), [*paths, settings, enrolment])
    for log in filter(None, logs):
        check_replaceable(log, "an event log", _is_written_log)
    for copy in filter(None, copies):
        from wallwatch_device.annotating import is_annotated_copy

        check_replaceable(copy, "an annotated copy", is_annotated_copy)
    one = partial(
        _replay_one,
        rules=ruleset,
        east=east,
        start_s=start_s,
        end_s=end_s,
        mirror=mirror,
        enrolment=enrolment,
    )
    opening, *following = _lines_of_later_files(paths, found, videos if as_json else [], ruleset)
    tasks = [
        Task(name_of(path), partial(one, path, log, annotate=copy, continued_in=rest), partial(_print, lines))
        for (path, *rest), log, copy, lines in zip(found, logs, copies, following, strict=True)
    ]
    with printing(go_on=bool(csv or report or events or annotate)):
        _print(opening)
        raise typer.Exit(checking.run(tasks, jobs))


def _lines_of_later_files(
    paths: list[str], found: list[list[str]], named: list[str], ruleset: Ruleset
) -> list[list[Report]]:
    """Each named file gets a line of JSON. Gives those due before the first recording's, and after each."""
    lines: list[list[Report]] = [[]]
    first_of = {later: first for first, *rest in found for later in rest}
    for path in paths:
        if len(lines) <= len(found) and path == found[len(lines) - 1][0]:
            lines.append([])
        elif path in named:
            warning = f"it continues {name_of(first_of[path])}, whose report holds its deals"
            lines[-1].append(Report.of(path, ruleset, [], [warning]))
    return lines


def _print(lines: list[Report]) -> None:
    for line in lines:
        print_json(line)


def _or_photographs(paths: list[str]) -> list[str]:
    """A folder that holds no video stands for its photographs."""
    if not any(Path(path).is_dir() for path in paths):
        return paths
    from wallwatch_device.media.files.pictures import SUFFIXES

    return expand_folders(paths, SUFFIXES)


def _replay_one(path: str, log: Path | None, **how: Any) -> Report:
    import cv2

    cv2.setNumThreads(1)
    if how["continued_in"] or not is_photograph(path):
        report = replay_video(path, **how)
        if not how["start_s"]:
            report = _with_hint_of_an_earlier_file(path, report)
    elif how["annotate"]:
        raise UnusableInput("--annotate is for videos; --report draws on a photograph")
    else:
        report = replay_photo(path, rules=how["rules"], east=how["east"], mirror=how["mirror"])
    if log:
        with writing(log, lambda: report.interrupted) as draft:
            draft.write_bytes(msgspec.json.Encoder().encode_lines(e for d in report.deals for e in d.events))
    return report


def _with_hint_of_an_earlier_file(path: str, report: Report) -> Report:
    from wallwatch_device.media.files.chapters import name_before

    begins_late = report.deals and {"start-unseen", "throws-unseen"} & set(report.deals[0].unverified)
    if not (begins_late and (earlier := name_before(path))):
        return report
    hint = _("its first throws were not seen: if it continues {name}, name both, with --join")
    return replace(report, warnings=(*report.warnings, str(hint.format(name=name_of(earlier)))))


def _is_written_log(path: Path) -> bool:
    """People and other programs space and order their fields otherwise, or add comments."""
    with path.open("rb") as file:
        try:
            return all(
                line.startswith(b'{"event":"')
                and msgspec.json.encode(msgspec.json.decode(line)) + b"\n" == line
                for line in iter(partial(file.readline, 100_000), b"")
            )
        except (msgspec.DecodeError, UnicodeError):
            return False


def _one_for_each(videos: list[str], place: Path | None, suffix: str, many: bool) -> Sequence[Path | None]:
    """The output for each video: `place` itself, or a file in that folder named after the video."""
    if place is None or not (many or place.is_dir()):
        return [place] * len(videos)
    if not place.is_dir() and (
        place.exists() or place.suffix.lower() in VIDEO_SUFFIXES | {".jsonl", ".json"}
    ):
        raise UnusableInput(f"cannot write {place}: several videos need a folder, which gets a file for each")
    try:
        place.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UnusableInput(f"cannot make the folder {place}: {error.strerror}") from None
    names: dict[str, str] = {}
    for video in videos:
        name, number = Path(video).stem, 1
        while name.casefold() in names:
            number += 1
            name = f"{Path(video).stem}-{number}"
        names[name.casefold()] = name
    return [place / (name + suffix) for name in names.values()]


def _stills_of(
    found: list[list[str]], ruleset: Ruleset, east: str | None, mirror: bool
) -> Callable[[str, float], bytes | None]:
    files = {name_of(paths[0]): paths for paths in found}

    def stills(name: str, t: float) -> bytes | None:
        from wallwatch_device.media.files.stills import still

        path, *rest = files[name]
        if is_photograph(path):
            return photographed(path, ruleset, east, mirror=mirror).drawing
        return still(path, t, mirror=mirror, continued_in=rest)

    return stills
