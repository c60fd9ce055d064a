"""Gathers what the page shows of each deal, and fills in the template."""

import hashlib
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from pathlib import Path

import jinja2

from wallwatch_device.drawing.scenes import scenes
from wallwatch_device.drawing.walls import Look, draw
from wallwatch_device.locale.templates import templates
from wallwatch_device.media.files.files import FilePath
from wallwatch_device.report.remarks import Remarks, unsure_moments
from wallwatch_device.results import Report, photographed_walls
from wallwatch_device.store.causes import retold
from wallwatch_device.timeline import Step, clock, timeline
from wallwatch_engine import DealReport, Finding, wording

Stills = Callable[[str, float], bytes | None]
"""Gives the JPEG frame of an input at a time, if it has one."""

AROUND_S = 1.5
"""Far enough either side of a move for the arm to be out of the way."""
MAX_ILLUSTRATED = 100
"""Findings with stills on one page: about 25 MB."""


@dataclass(frozen=True)
class Still:
    moment: str
    t: float
    url: str


@dataclass(frozen=True)
class DealView:
    anchor: str
    number: int
    deal: DealReport
    steps: list[Step]
    drawing: str | None
    is_photograph: bool
    remarks: Remarks


class _Album:
    """Fetches stills as the page asks for them, so that only one finding's are in memory."""

    def __init__(self, stills: Stills | None) -> None:
        self._stills = stills
        self._asked = 0

    @property
    def overflowed(self) -> bool:
        return self._asked > MAX_ILLUSTRATED

    def around(self, name: str, finding: Finding) -> list[Still]:
        return self.at(name, before=max(0, finding.time_s - AROUND_S), after=finding.time_s + AROUND_S)

    def unsure(self, name: str, deal: DealReport) -> list[Still]:
        """Findings come first, so these take only half of the page's allowance."""
        if deal.verdict != "unverified" or self._asked >= MAX_ILLUSTRATED // 2:
            return []
        return self.at(name, **{str(n): t for n, t in enumerate(unsure_moments(deal))})

    def at(self, name: str, **moments: float) -> list[Still]:
        if self._stills is None:
            return []
        self._asked += 1
        if self.overflowed:
            return []
        return [
            Still(moment, t, "data:image/jpeg;base64," + b64encode(jpeg).decode())
            for moment, t in moments.items()
            if (jpeg := self._stills(name, t))
        ]


def write_report(
    path: FilePath,
    reports: Iterable[Report],
    stills: Stills | None = None,
    language: str = "en",
    remarks: Sequence[Sequence[Remarks]] = (),
) -> None:
    """Writes the page for these inputs' reports, in one of `locale.LANGUAGES`.

    `remarks` go by input, and then by deal.
    """
    style, script = (
        "".join((files("wallwatch_device") / name).read_text("utf-8") for name in names)
        for names in (
            ("drawing/walls.css", "report/page/report.css"),
            ("drawing/walls.js", "report/page/report.js"),
        )
    )
    environment = templates(language, jinja2.PackageLoader(__package__, "page"))
    environment.filters.update(
        clock=clock, rule_title=wording.title, retold=partial(retold, language=language)
    )
    page = environment.get_template("report.html").generate(
        inputs=[(report, list(_views(n, report, remarks, language))) for n, report in enumerate(reports, 1)],
        album=_Album(stills),
        style=style,
        script=script,
        policy=f"default-src 'none'; img-src data:; style-src {_hash(style)}; script-src {_hash(script)}",
    )
    with Path(path).open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(page)


def _views(
    input_number: int, report: Report, remarks: Sequence[Sequence[Remarks]], language: str
) -> Iterator[DealView]:
    for number, deal in enumerate(report.deals, 1):
        steps = timeline(deal)
        # Without the start of a deal, its slots are only a guess: a drawing would pass that off as fact.
        is_photograph = photographed_walls(deal) is not None
        is_drawn = steps and not ("start-unseen" in deal.unverified or is_photograph)
        drawing = draw([*scenes(deal, steps)], Look(language, numbered=True)) if is_drawn else None
        added = remarks[input_number - 1][number - 1] if remarks else Remarks(deal.verdict)
        yield DealView(f"deal-{input_number}-{number}", number, deal, steps, drawing, is_photograph, added)


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
