"""Deals, findings, rulings, pictures and exports."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from msgspec import Struct
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from wallwatch_device.store import export
from wallwatch_device.store.casebook import Casebook
from wallwatch_device.store.names import Note
from wallwatch_device.store.records import Decision, Recording, StoredDeal, When
from wallwatch_device.store.refusals import NotFound, Refused
from wallwatch_device.store.store import Search, Store
from wallwatch_device.store.views import Json, case_view, deal_view
from wallwatch_device.web.access import Access, Call
from wallwatch_device.web.queues import Queue


class _Ruling(Struct, forbid_unknown_fields=True):
    decision: Decision
    note: Note = ""


class _Correction(Struct, forbid_unknown_fields=True):
    event: int | None = None
    values: dict[str, Any] = {}
    east: str | None = None
    note: Note = ""


@dataclass(frozen=True)
class Shelf:
    """What a deal's record does not hold, and a table and a hall each look up in their own way."""

    recording: Callable[[str], Recording | None]
    still: Callable[[str, float, When], bytes]
    table_name: Callable[[str], str]
    stills_at_once: int


def deal_routes(access: Access, store: Store, casebook: Casebook, shelf: Shelf) -> list[Route]:
    """Those that a table and a hall both have."""
    stills, lists = Queue(shelf.stills_at_once, places=200), Queue(threads=2, places=40)

    def view(deal: StoredDeal, language: str) -> Json:
        named = {"table_name": shelf.table_name(deal.table)}
        return deal_view(deal, shelf.recording(deal.recording), language) | named

    def head() -> Json:
        return {"format": 1, "input": store.settings.name or store.table, "ruleset": store.settings.rules}

    def deals(call: Call) -> Json:
        page, before = store.page(call.query(Search))
        return head() | {"deals": [view(deal, call.language) for deal in page], "before": before}

    def rule(call: Call) -> Json:
        ruling, language = call.json(_Ruling), call.language
        casebook.rule(call.part("id"), ruling.decision, call.by, ruling.note)
        return case_view(*casebook.find(call.part("id")), language)

    def correct(call: Call) -> Json:
        id, asked = call.part("id"), call.json(_Correction)
        if asked.event is not None and asked.east is None:
            return view(
                casebook.correct_event(id, asked.event, asked.values, call.by, asked.note), call.language
            )
        if asked.east is not None and asked.event is None and not asked.values:
            return view(casebook.correct_east(id, asked.east, call.by, asked.note), call.language)
        raise Refused("Give either `event` with its `values`, or `east`.")

    def still(call: Call, when: When) -> Response:
        case, deal = casebook.find(call.part("id"))
        if deal is None:
            raise NotFound("This finding has no pictures.")
        return Response(shelf.still(deal.recording, case.time_s, when), media_type="image/jpeg")

    def export_json(call: Call) -> Response:
        language, found = call.language, store.every(call.query(Search))
        views = (view(deal, language) for deal in found)
        return download(export.as_json_report(head(), views), "wallwatch-deals.json", "application/json")

    def export_csv(call: Call) -> Response:
        rows = export.as_csv(store.every(call.query(Search)), shelf.table_name)
        return download(rows, "wallwatch-deals.csv", "text/csv")

    return [
        access.route("GET", "/api/v1/deals", deals, queue=lists),
        access.route(
            "GET", "/api/v1/deals/{id}", lambda call: view(store.deal(call.part("id")), call.language)
        ),
        access.route("POST", "/api/v1/deals/{id}/corrections", correct),
        access.route("POST", "/api/v1/findings/{id}/ruling", rule),
        access.route(
            "GET", "/api/v1/findings/{id}/before.jpg", lambda call: still(call, "before"), queue=stills
        ),
        access.route(
            "GET", "/api/v1/findings/{id}/after.jpg", lambda call: still(call, "after"), queue=stills
        ),
        access.route("GET", "/api/v1/export.json", export_json),
        access.route("GET", "/api/v1/export.csv", export_csv),
        access.route("DELETE", "/api/v1/damage", lambda _: store.database.forget_damage()),
    ]


def download(pieces: Iterator[bytes], name: str, kind: str) -> Response:
    return StreamingResponse(pieces, 200, {"content-disposition": f'attachment; filename="{name}"'}, kind)
