"""What `replay` and `check` share: from tasks to printed results, written files and an exit status."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from wallwatch_device.cli.account import print_account
from wallwatch_device.cli.batch import Batch, Outcome, Refusal, Task
from wallwatch_device.cli.summary import write_summary
from wallwatch_device.cli.terminal import STATUS_OF, Status, complain, print_json, refuse, worst
from wallwatch_device.outputs import check_outputs, check_replaceable, interrupted_name, writing
from wallwatch_device.results import Report
from wallwatch_engine.wording.phrase import _

VIDEO_SUFFIXES = frozenset(
    f".{suffix}"
    for suffix in "3gp asf avi flv h264 m2ts m4v mjpeg mkv mov mp4 mpeg mpg mts mxf ogv ts webm wmv".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Checking:
    as_json: bool
    language: str
    csv: Path | None
    page: Path | None
    stills: Callable[[str, float], bytes | None] | None = None

    def check_outputs(self, others: Iterable[Path], inputs: Iterable[str | Path | None]) -> None:
        own = [path for path in (self.csv, self.page) if path]
        check_outputs([*own, *others], [path for path in inputs if path])
        if self.csv:
            check_replaceable(self.csv, "a summary", _is_summary)
        if self.page:
            check_replaceable(self.page, "a report page", _is_page)

    def run(self, tasks: Sequence[Task], jobs: int = 1) -> Status:
        outcomes: list[Outcome] = []
        statuses = []
        with Batch(tasks, jobs) as batch:
            for outcome in batch:
                worded = outcome if isinstance(outcome, Refusal) else self._worded(outcome)
                statuses.append(self._print(worded))
                if self.csv or self.page:
                    outcomes.append(worded)
            if batch.interrupted:
                statuses.append(Status.INTERRUPTED)
                complain(f"interrupted, with {len(batch.waiting)} of {len(tasks)} inputs not begun")
            reports = [outcome for outcome in outcomes if isinstance(outcome, Report)]
            # A run that could read nothing, as after a slip in a name, leaves an earlier summary alone.
            if self.csv and (reports or not self.csv.is_file()):
                write_summary(_sparing(self.csv, batch.interrupted), outcomes)
            if self.page and reports:
                self._write_page(_sparing(self.page, batch.interrupted), reports)
        return worst(statuses)

    def _worded(self, report: Report) -> Report:
        if report.interrupted:
            report = replace(
                report, warnings=(*report.warnings, str(_("interrupted: the rest was not checked")))
            )
        return report.in_language(self.language)

    def _print(self, outcome: Outcome) -> Status:
        if isinstance(outcome, Refusal):
            return refuse(outcome.input, outcome.error, as_json=self.as_json)
        if self.as_json:
            print_json(outcome)
        else:
            print_account(outcome, self.language)
        for warning in outcome.warnings:
            complain(f"{outcome.input}: warning: {warning}")
        return STATUS_OF[outcome.verdict]

    def _write_page(self, page: Path, reports: list[Report]) -> None:
        from wallwatch_device.report import write_report

        with writing(page) as draft:
            write_report(draft, reports, stills=self.stills, language=self.language)


def _sparing(path: Path, interrupted: bool) -> Path:
    """A part never replaces an earlier whole."""
    if not (interrupted and path.is_file()):
        return path
    beside = interrupted_name(path)
    complain(f"{path} is left as it was; what was found so far is in {beside}")
    return beside


def _is_summary(path: Path) -> bool:
    return re.match(rb"\xef\xbb\xbfinput,ruleset,deal,[\w,]+,error\r\n", _start_of(path)) is not None


def _is_page(path: Path) -> bool:
    start = _start_of(path)
    return start.lstrip().startswith(b"<!doctype html>") and b'<table class="glance" aria-label=' in start


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(50_000)
