"""Deals, findings, all that referees add to them, their pictures, and exports: at a table and in a hall."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from wallwatch_device.drawing.scenes import scenes
from wallwatch_device.drawing.walls import Look, draw
from wallwatch_device.results import photographed_walls
from wallwatch_device.store import export, results
from wallwatch_device.store.casebook import OTHER, Casebook, Signature, Which
from wallwatch_device.store.entries import Decision, Penalty, Seat
from wallwatch_device.store.names import Name, Note
from wallwatch_device.store.penalties import penalties_in
from wallwatch_device.store.records import StoredDeal, When
from wallwatch_device.store.refusals import NotFound, Refused
from wallwatch_device.store.shelf import PHOTOGRAPH, Shelf, clip_bytes
from wallwatch_device.store.store import Search, Store
from wallwatch_device.store.views import Json, case_view, deal_view, history_view
from wallwatch_device.timeline import timeline
from wallwatch_device.web.access import Access, Call
from wallwatch_device.web.queues import Queue
from wallwatch_engine.wording.phrase import _

_RANGE = re.compile(r"bytes=(\d{0,15})-(\d{0,15})", re.ASCII)


class _Write(Struct, forbid_unknown_fields=True, kw_only=True):
    note: Note = ""
    version: Name | None = None

    def signed(self, call: Call) -> Signature:
        return Signature(call.by, self.note, self.version)


class _Ruling(_Write):
    decision: Decision
    penalty: Penalty | UnsetType | None = UNSET


class _Correction(_Write):
    event: Which | None = None
    values: dict[str, Any] = {}
    east: str | None = None
    add: dict[str, Any] | None = None
    strike: Which | None = None


class _Note(_Write):
    finding: str | None = None


class _Finding(_Write):
    rule: Name = OTHER
    seat: Seat | None = None
    time_s: float | None = None


class _Undo(_Write):
    entry: str


class _Keep(Struct, forbid_unknown_fields=True):
    keep: bool


class _Shown(Struct):
    drawing: bool = False
    """Adds `drawing`: the walls as SVG, with a scene for each event."""


class DealRoutes:
    def __init__(self, store: Store, casebook: Casebook, shelf: Shelf) -> None:
        self._store = store
        self._casebook = casebook
        self._shelf = shelf

    def routes(self, access: Access, pictures_at_once: int) -> list[Route]:
        pictures, lists, sums = Queue(pictures_at_once, 200), Queue(2, places=40), Queue(1, places=40)

        def route(method: str, path: str, handler: Any, queue: Queue | None = None) -> Route:
            return access.route(method, f"/api/v1/{path}", handler, queue=queue)

        return [
            route("GET", "deals", self._page, lists),
            route("GET", "deals/{id}", self._one),
            route("POST", "deals/{id}/corrections", self._correct),
            route("POST", "deals/{id}/notes", self._note),
            route("POST", "deals/{id}/findings", self._raise),
            route("POST", "deals/{id}/check", self._check),
            route("POST", "deals/{id}/undo", self._undo),
            route("POST", "findings/{id}/ruling", self._rule),
            route("PUT", "deals/{id}/keep", self._keep),
            route("DELETE", "deals/{id}/recording", lambda call: self._shelf.delete(self._deal(call))),
            route("GET", "deals/{id}/clip.mp4", self._clip),
            route("GET", "deals/{id}/case.zip", self._test_case),
            route("GET", "deals/{id}/photograph.jpg", self._photograph, pictures),
            route("GET", "findings/{id}/before.jpg", partial(self._still, "before"), pictures),
            route("GET", "findings/{id}/after.jpg", partial(self._still, "after"), pictures),
            route("GET", "export.json", self._export_json),
            route("GET", "export.csv", self._export_csv),
            route("GET", "penalties.csv", self._penalties_csv),
            route("GET", "results", self._results, sums),
            route(
                "GET", "results.csv", lambda call: _csv(results.as_csv(self._results(call)), "results"), sums
            ),
        ]

    def _deal(self, call: Call) -> StoredDeal:
        return self._store.deal(call.part("id"))

    def _one(self, call: Call) -> Json:
        deal = self._deal(call)
        drawn = {"drawing": _drawing(deal, call.language)} if call.query(_Shown).drawing else {}
        return self._whole(call, deal) | drawn

    def _whole(self, call: Call, deal: StoredDeal | None = None) -> Json:
        deal, language = deal or self._deal(call), call.language
        return deal_view(deal, self._shelf, language) | {"history": history_view(deal, self._shelf, language)}

    def _head(self) -> Json:
        settings = self._store.settings
        return {"format": 1, "input": settings.name or self._store.table, "ruleset": settings.rules}

    def _page(self, call: Call) -> Json:
        page, before = self._store.page(call.query(Search))
        views = [deal_view(deal, self._shelf, call.language) for deal in page]
        return self._head() | _named_by(page) | {"deals": views, "before": before}

    def _rule(self, call: Call) -> Json:
        asked, language = call.json(_Ruling), call.language
        self._casebook.rule(call.part("id"), asked.decision, asked.signed(call), asked.penalty)
        return case_view(*self._casebook.find(call.part("id")), language)

    def _correct(self, call: Call) -> Json:
        id, asked = call.part("id"), call.json(_Correction)
        given = [part is not None for part in (asked.event, asked.east, asked.add, asked.strike)]
        if sum(given) != 1 or (asked.values and asked.event is None):
            raise Refused(_("Give either `event` with its `values`, or `east`, `add` or `strike`."))
        if asked.event is not None:
            self._casebook.change_event(id, asked.event, asked.values, asked.signed(call))
        elif asked.east is not None:
            self._casebook.name_east(id, asked.east, asked.signed(call))
        elif asked.add is not None:
            self._casebook.add_event(id, asked.add, asked.signed(call))
        elif asked.strike is not None:
            self._casebook.strike_event(id, asked.strike, asked.signed(call))
        return self._whole(call)

    def _note(self, call: Call) -> Json:
        asked = call.json(_Note)
        self._casebook.note(call.part("id"), asked.signed(call), asked.finding)
        return self._whole(call)

    def _raise(self, call: Call) -> Json:
        asked = call.json(_Finding)
        self._casebook.raise_finding(
            call.part("id"), asked.signed(call), asked.rule, asked.seat, asked.time_s
        )
        return self._whole(call)

    def _check(self, call: Call) -> Json:
        self._casebook.check_by_eye(call.part("id"), call.json(_Write).signed(call))
        return self._whole(call)

    def _undo(self, call: Call) -> Json:
        asked = call.json(_Undo)
        self._casebook.undo(call.part("id"), asked.entry, asked.signed(call))
        return self._whole(call)

    def _keep(self, call: Call) -> None:
        self._shelf.keep(self._deal(call), call.json(_Keep).keep)

    def _still(self, when: When, call: Call) -> Response:
        case, deal = self._casebook.find(call.part("id"))
        if not isinstance(deal, StoredDeal):
            raise NotFound(_("This finding has no pictures."))
        return Response(self._shelf.still(deal, case.time_s, when), media_type="image/jpeg")

    def _photograph(self, call: Call) -> Response:
        if not photographed_walls((deal := self._deal(call)).seen):
            raise NotFound(_("This deal has no photograph."))
        return Response(self._shelf.still(deal, *PHOTOGRAPH), media_type="image/jpeg")

    def _clip(self, call: Call) -> Response:
        """By ranges, as players ask for it. A hall has no file to hand to Starlette, only pieces."""
        deal, asked = self._deal(call), _RANGE.fullmatch(call.request.headers.get("range", ""))
        first, last = asked.groups() if asked else ("", "")
        start = int(first) if first else max(0, self._shelf.clip(deal, 0).size - int(last)) if last else 0
        piece = self._shelf.clip(deal, start)
        end = min(piece.size, int(last) + 1) if first and last else piece.size
        headers = {"accept-ranges": "bytes", "content-length": str(end - start)}
        if is_part := bool(first or last):
            if start >= end:
                return Response(None, 416, {"content-range": f"bytes */{piece.size}"})
            headers["content-range"] = f"bytes {start}-{end - 1}/{piece.size}"
        content = clip_bytes(self._shelf, deal, piece, start, end)
        return StreamingResponse(content, 206 if is_part else 200, headers, "video/mp4")

    def _test_case(self, call: Call) -> Response:
        deal = self._deal(call)
        return download(export.as_test_case(deal, self._shelf), f"case-{deal.id}.zip", "application/zip")

    def _found(self, call: Call) -> Iterator[StoredDeal]:
        return self._store.every(call.query(Search))

    def _export_json(self, call: Call) -> Response:
        language, head = call.language, self._head() | _named_by(self._found(call))
        views = (deal_view(deal, self._shelf, language) for deal in self._found(call))
        return download(export.as_json_report(head, views), "deals.json", "application/json")

    def _export_csv(self, call: Call) -> Response:
        return _csv(export.deals_csv(self._found(call), self._shelf, call.language), "deals")

    def _penalties_csv(self, call: Call) -> Response:
        given = (each for deal in self._found(call) for each in penalties_in(deal))
        return _csv(export.penalties_csv(given, self._shelf), "penalties")

    def _results(self, call: Call) -> Json:
        search = call.query(Search)
        tables = self._shelf.tables() if search.event is None and search.table is None else ()
        return results.results(self._store.every(search), self._shelf, call.language, tables)


def _drawing(deal: StoredDeal, language: str) -> str | None:
    report = replace(deal.report, findings=tuple(case for case in deal.cases if not case.withdrawn))
    steps = timeline(report)
    shown = [
        scene for step, scene in zip(steps, scenes(report, steps, deal.seated), strict=True) if step.event
    ]
    return draw(shown, Look(language, numbered=True)) if shown else None


def _named_by(deals: Iterable[StoredDeal]) -> Json:
    """The ruleset that they were judged by, if it is one. Each deal names its own too."""
    names = {deal.ruleset.name for deal in deals}
    return {"ruleset": names.pop()} if len(names) == 1 else {}


def _csv(pieces: Iterator[bytes], name: str) -> Response:
    return download(pieces, f"{name}.csv", "text/csv")


def download(pieces: Iterator[bytes], name: str, kind: str) -> Response:
    headers = {"content-disposition": f'attachment; filename="wallwatch-{name}"'}
    return StreamingResponse(pieces, 200, headers, kind)
