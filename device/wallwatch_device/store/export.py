"""What a referee can take away: every deal as JSON or CSV, or one deal as a test case."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterable, Iterator
from importlib.metadata import version
from pathlib import Path

import msgspec

from wallwatch_device import cells
from wallwatch_device.store.records import Recording, StoredDeal
from wallwatch_device.store.views import Json, players, verdict
from wallwatch_engine import LogEvent
from wallwatch_engine.names import SEATS

_COLUMNS = (
    "table,deal,started_at,game,hand,east_player,south_player,west_player,north_player,ruleset,verdict,"
    "unverified,unscored,dice,break,corrections,finding,rule,severity,seat,state,ruled_by,note,message"
)


def as_json_report(head: Json, deals: Iterable[Json]) -> Iterator[bytes]:
    """A piece at a time, since a season's deals need not fit in a Pi's memory."""
    yield msgspec.json.encode(head)[:-1] + b',"deals":['
    for number, deal in enumerate(deals):
        yield (b"," if number else b"") + msgspec.json.encode(deal)
    yield b"]}\n"


def as_csv(deals: Iterable[StoredDeal], table_name: Callable[[str], str]) -> Iterator[bytes]:
    """A row for each finding, and one for each deal that has none."""
    # Without the byte-order mark, Excel garbles Polish and Chinese.
    yield f"{_COLUMNS}\r\n".encode("utf-8-sig")
    for deal in deals:
        text = io.StringIO()
        rows = (
            {name: cells.inert(cell) for name, cell in row.items()}
            for row in _rows(deal, table_name(deal.table))
        )
        csv.DictWriter(text, _COLUMNS.split(",")).writerows(rows)
        yield text.getvalue().encode()


def _rows(deal: StoredDeal, table_name: str) -> Iterator[Json]:
    report, seated = deal.report, players(deal.ruleset, deal.players, deal.hand)
    row: Json = {
        "table": table_name or deal.table,
        "deal": deal.id,
        "started_at": deal.started_at.isoformat(),
        "game": deal.game,
        "hand": deal.hand,
        **dict(zip(_COLUMNS.split(",")[5:9], map(seated.get, SEATS), strict=True)),
        "ruleset": deal.ruleset.name,
        "verdict": verdict(deal),
        "unverified": " ".join(report.unverified),
        "unscored": "yes" if deal.unscored else "",
        "dice": cells.throws(report),
        "break": cells.gap(report),
        "corrections": len(deal.corrections),
    }
    if not deal.cases:
        yield row
    for case in deal.cases:
        state = "withdrawn" if case.withdrawn else case.decision or ("mended" if case.resolved else "open")
        ruling = {"ruled_by": case.rulings[-1].by, "note": case.rulings[-1].note} if case.rulings else {}
        about = {"finding": case.id, "rule": case.rule, "severity": case.severity, "seat": case.seat}
        yield row | about | ruling | {"state": state, "message": case.message}


def as_test_case(deal: StoredDeal, recording: Recording | None, clip: Path) -> Iterator[bytes]:
    """A ZIP of the clip, the logs before and after correction, and the rulings. It names nobody."""
    start_s = recording.clip_start_s if recording else None
    about = {
        "format": 1,
        "wallwatch": version("wallwatch"),
        "rules": deal.ruleset.name,
        "ruleset": deal.ruleset,
        "clip_start_s": start_s,
        "east": deal.report.east,
        "seen_verdict": deal.seen.verdict,
        "verdict": verdict(deal),
        "corrections": [_unsigned(correction) for correction in deal.corrections],
        "findings": [
            msgspec.to_builtins(case) | {"rulings": [_unsigned(ruling) for ruling in case.rulings]}
            for case in deal.cases
        ],
    }
    spout = _Spout()
    with zipfile.ZipFile(spout, "w") as archive:
        archive.writestr("case.json", msgspec.json.format(msgspec.json.encode(about)))
        archive.writestr("seen.events.jsonl", _log(deal.seen.events))
        archive.writestr("corrected.events.jsonl", _log(deal.report.events))
        if start_s is not None:
            with clip.open("rb") as source, archive.open("clip.mp4", "w", force_zip64=True) as target:
                while piece := source.read(1 << 20):
                    target.write(piece)
                    yield spout.pour()
    yield spout.pour()


def _unsigned(entry: msgspec.Struct) -> Json:
    return {name: value for name, value in msgspec.to_builtins(entry).items() if name not in ("by", "at")}


def _log(events: Iterable[LogEvent]) -> bytes:
    return msgspec.json.Encoder().encode_lines(events)


class _Spout:
    """A file that only collects what was written since it was last poured out."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: bytes, /) -> int:
        self._pieces.append(data)
        return len(data)

    def pour(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass
