"""What a referee can take away: every deal as JSON or CSV, or one deal as a test case."""

import csv
import io
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version

import msgspec

from wallwatch_device import cells
from wallwatch_device.store import entries as en
from wallwatch_device.store.penalties import Penalised
from wallwatch_device.store.records import Case, StoredDeal
from wallwatch_device.store.shelf import Shelf, clip_bytes
from wallwatch_device.store.views import Json, deal_view, message
from wallwatch_engine import LogEvent
from wallwatch_engine.names import SEATS

_COLUMNS = (
    "table,deal,started_at,game,hand,east_player,south_player,west_player,north_player,ruleset,verdict,"
    "unverified,unscored,dice,break,corrections,finding,rule,severity,seat,state,ruled_by,note,message,"
    "outcome,seen_verdict,checked_by,deal_notes,raised_by,penalty,penalty_points,penalty_seat,penalty_player,"
    "recording,start_s,time_s"
)
_PENALTY_COLUMNS = "player,kind,points,seat,table,game,hand,deal,rule,by,at,note,disputed"
_NAMES = ("by", "at", "raised_by", "player")
File = tuple[str, Iterable[bytes]]


def as_json_report(head: Json, deals: Iterable[Json]) -> Iterator[bytes]:
    """A piece at a time, since a season's deals need not fit in a Pi's memory."""
    yield msgspec.json.encode(head)[:-1] + b',"deals":['
    for number, deal in enumerate(deals):
        yield (b"," if number else b"") + msgspec.json.encode(deal)
    yield b"]}\n"


def as_csv(columns: Sequence[str], rows: Iterable[Json]) -> Iterator[bytes]:
    # Without the byte-order mark, Excel garbles Polish and Chinese.
    yield f"{','.join(columns)}\r\n".encode("utf-8-sig")
    for row in rows:
        text = io.StringIO()
        csv.writer(text).writerow(cells.inert(row.get(column)) for column in columns)
        yield text.getvalue().encode()


def deals_csv(
    deals: Iterable[StoredDeal], shelf: Shelf, language: str, reviews: Mapping[str, str] = {}
) -> Iterator[bytes]:
    """A row for each finding, and one for each deal that has none. `reviews` has their names, by id."""
    rows = (
        row | {"recording": deal.review and reviews.get(deal.review, deal.review)}
        for deal in deals
        for row in _rows(deal, shelf, language)
    )
    return as_csv(_COLUMNS.split(","), rows)


def penalties_csv(penalties: Iterable[Penalised], shelf: Shelf) -> Iterator[bytes]:
    rows = (
        msgspec.to_builtins(each)
        | msgspec.to_builtins(each.penalty)
        | {"table": shelf.table_name(each.table), "disputed": "yes" if each.disputed else ""}
        for each in penalties
    )
    return as_csv(_PENALTY_COLUMNS.split(","), rows)


def state(case: Case) -> str:
    if case.conflict or case.withdrawn:
        return "conflict" if case.conflict else "withdrawn"
    return case.decision or ("mended" if case.resolved else "open")


def _rows(deal: StoredDeal, shelf: Shelf, language: str) -> Iterator[Json]:
    report, notes = deal.report, en.in_force(deal.entries, en.Noted)
    row: Json = {
        "table": shelf.table_name(deal.table) or deal.table,
        "deal": deal.id,
        "started_at": deal.started_at.isoformat(),
        "start_s": report.start_s,
        "game": deal.game,
        "hand": deal.hand,
        **dict(zip(_COLUMNS.split(",")[5:9], map(deal.seated.get, SEATS), strict=True)),
        "ruleset": deal.ruleset.name,
        "verdict": deal.verdict,
        "unverified": " ".join(report.unverified) if deal.verdict == "unverified" else "",
        "unscored": "yes" if deal.unscored else "",
        "dice": cells.throws(report),
        "break": cells.gap(report),
        "corrections": len(deal.edits),
        "outcome": deal.outcome,
        "seen_verdict": deal.seen.verdict if deal.rejudged else deal.verdict,
        "checked_by": deal.check and deal.check.by,
        "deal_notes": "\n".join(note.note for note in notes if note.finding is None),
    }
    if not deal.cases:
        yield row
    for case in deal.cases:
        rulings = en.last_words(deal.entries, case.id)
        said: list[en.Entry] = [r for r in en.in_force(deal.entries, en.Ruling) if r.subject == case.id]
        said += [note for note in notes if note.finding == case.id]
        penalty = msgspec.structs.asdict(rulings[0].penalty) if case.decision and rulings[0].penalty else {}
        yield row | {
            "finding": case.id,
            "time_s": case.time_s,
            "rule": case.rule,
            "severity": case.severity,
            "seat": case.seat,
            "state": state(case),
            "ruled_by": ", ".join(ruling.by for ruling in rulings),
            "note": "\n".join(entry.note for entry in en.in_order(said) if entry.note),
            "message": message(case, language),
            "raised_by": case.raised_by,
            "penalty": penalty.get("kind"),
            **{f"penalty_{name}": value for name, value in penalty.items()},
        }


def as_test_case(deal: StoredDeal, shelf: Shelf) -> Iterator[bytes]:
    """A ZIP of the clip, the logs before and after correction, and the rulings. It names nobody."""
    recording, view = shelf.recording(deal), msgspec.to_builtins(deal_view(deal, shelf, "en"))
    about = {
        "format": 1,
        "wallwatch": version("wallwatch"),
        "rules": deal.ruleset.name,
        "ruleset": deal.ruleset,
        "clip_start_s": recording and recording.clip_start_s,
        "east": deal.report.east,
        "seen_verdict": deal.seen.verdict,
        "verdict": deal.verdict,
        "corrections": _unsigned(view["corrections"]),
        "findings": _unsigned([*view["findings"], *view["withdrawn"]]),
    }
    files: list[File] = [
        ("case.json", [msgspec.json.format(msgspec.json.encode(about))]),
        ("seen.events.jsonl", [_log(deal.seen.events)]),
        ("corrected.events.jsonl", [_log(deal.report.events)]),
    ]
    if recording and recording.clip_start_s is not None:
        first = shelf.clip(deal, 0)
        files.append(("clip.mp4", clip_bytes(shelf, deal, first, 0, first.size)))
    return as_zip(files)


def as_zip(files: Iterable[File]) -> Iterator[bytes]:
    spout = _Spout()
    with zipfile.ZipFile(spout, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, pieces in files:
            archive.compresslevel = 0 if name.endswith((".mp4", ".jpg")) else None
            with archive.open(name, "w", force_zip64=True) as file:
                for piece in pieces:
                    file.write(piece)
                    yield spout.pour()
    yield spout.pour()


def _unsigned(value: object) -> object:
    if isinstance(value, dict) and not isinstance(value.get("t"), float):  # An event's `by` is a seat.
        keep = ("values", "was")
        return {k: v if k in keep else _unsigned(v) for k, v in value.items() if k not in _NAMES}
    return [_unsigned(item) for item in value] if isinstance(value, list) else value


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
