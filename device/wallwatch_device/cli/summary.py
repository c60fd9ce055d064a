"""The summary of a run as CSV, one row for each deal."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path

from wallwatch_device import cells
from wallwatch_device.cli.batch import Outcome, Refusal
from wallwatch_device.outputs import writing
from wallwatch_engine import DealReport

_COLUMNS = (
    "input,ruleset,deal,start_s,end_s,verdict,east,dice,break,counted_wall,"
    "faults,notices,mended,unverified,messages,warnings,error"
)
Row = dict[str, object]


def write_summary(path: Path, outcomes: Iterable[Outcome]) -> None:
    # Without the byte-order mark, Excel garbles Polish and Chinese.
    with writing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.DictWriter(file, _COLUMNS.split(","))
        table.writeheader()
        for outcome in outcomes:
            table.writerows({name: cells.inert(cell) for name, cell in row.items()} for row in _rows(outcome))


def _rows(outcome: Outcome) -> Iterator[Row]:
    if isinstance(outcome, Refusal):
        yield {"input": outcome.input, "verdict": "unusable", "error": outcome.error}
        return
    common: Row = {
        "input": outcome.input,
        "ruleset": outcome.ruleset,
        "warnings": "; ".join(outcome.warnings),
    }
    if not outcome.deals:
        yield common | {"verdict": "no deal"}
    for number, deal in enumerate(outcome.deals, 1):
        yield common | {"deal": number} | _deal_row(deal)


def _deal_row(deal: DealReport) -> Row:
    standing = [finding for finding in deal.findings if not finding.resolved]
    return {
        "start_s": round(deal.start_s, 1),
        "end_s": round(deal.end_s, 1),
        "verdict": deal.verdict,
        "east": deal.east,
        "dice": cells.throws(deal),
        "break": cells.gap(deal),
        "counted_wall": deal.counted_wall,
        "faults": " ".join(finding.rule for finding in standing if finding.severity == "fault"),
        "notices": " ".join(finding.rule for finding in standing if finding.severity == "notice"),
        "mended": " ".join(finding.rule for finding in deal.findings if finding.resolved),
        "unverified": " ".join(deal.unverified),
        "messages": " ".join(finding.message for finding in standing),
    }
