"""A table's pictures."""

from msgspec import Struct
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from wallwatch_device.results import photographed_walls
from wallwatch_device.store import export
from wallwatch_device.store.casebook import most_urgent_first
from wallwatch_device.store.refusals import NotFound
from wallwatch_device.store.views import Json, case_view
from wallwatch_device.table.recordings import PHOTOGRAPH
from wallwatch_device.table.service import Table
from wallwatch_device.web.access import Access, Call
from wallwatch_device.web.deal_routes import Shelf, deal_routes, download

MOST_OPEN_DEALS = 30


class _Keep(Struct, forbid_unknown_fields=True):
    keep: bool


def table_deal_routes(access: Access, table: Table) -> list[Route]:
    store, recordings = table.store, table.recordings

    def open_findings(call: Call) -> Json:
        cases = most_urgent_first(store.board.notices, store.needing_rulings(MOST_OPEN_DEALS))
        return {"findings": [case_view(case, deal, call.language) for case, deal in cases]}

    def clip(call: Call) -> Response:
        path = recordings.clip_path(store.deal(call.part("id")).recording)
        if not path.exists():
            raise NotFound("This deal has no recording.")
        return FileResponse(path, media_type="video/mp4")

    def photograph(call: Call) -> Response:
        deal = store.deal(call.part("id"))
        if not photographed_walls(deal.seen):
            raise NotFound("This deal has no photograph.")
        return Response(recordings.still(deal.recording, *PHOTOGRAPH), media_type="image/jpeg")

    def keep(call: Call) -> None:
        recordings.keep(store.deal(call.part("id")).recording, call.json(_Keep).keep)
        store.announce()

    def delete(call: Call) -> None:
        table.delete_recording(store.deal(call.part("id")).recording)

    def test_case(call: Call) -> Response:
        deal = store.deal(call.part("id"))
        pieces = export.as_test_case(
            deal, recordings.find(deal.recording), recordings.clip_path(deal.recording)
        )
        return download(pieces, f"wallwatch-case-{deal.id}.zip", "application/zip")

    shelf = Shelf(recordings.find, recordings.still, lambda _: store.settings.name, stills_at_once=1)
    return [
        *deal_routes(access, store, table.casebook, shelf),
        access.route("PUT", "/api/v1/deals/{id}/keep", keep),
        access.route("DELETE", "/api/v1/deals/{id}/recording", delete),
        access.route("DELETE", "/api/v1/recordings/overdue", lambda _: table.tidy(date_confirmed=True)),
        access.route("GET", "/api/v1/deals/{id}/clip.mp4", clip),
        access.route("GET", "/api/v1/deals/{id}/photograph.jpg", photograph),
        access.route("GET", "/api/v1/deals/{id}/case.zip", test_case),
        access.route("GET", "/api/v1/findings", open_findings),
    ]
