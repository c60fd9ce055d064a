"""Recordings under review: uploading and seating them, their stills, and the day's report."""

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response
from starlette.routing import Route

from wallwatch_device.media.files.files import MB
from wallwatch_device.report.remarks import STILLS, unsure_moments
from wallwatch_device.store.causes import retold, why
from wallwatch_device.store.export import deals_csv
from wallwatch_device.store.names import Name
from wallwatch_device.store.records import Game, Review
from wallwatch_device.store.refusals import NoRoom, NotFound, Refused
from wallwatch_device.store.settings import Side
from wallwatch_device.store.store import Search
from wallwatch_device.table.review_report import review_report, still_at
from wallwatch_device.table.reviews import MOST_UPLOAD_MB, MOST_WAITING
from wallwatch_device.table.seating import seat
from wallwatch_device.table.service import Table
from wallwatch_device.web.access import Access, Call, chunks
from wallwatch_device.web.deal_routes import download
from wallwatch_device.web.queues import Queue
from wallwatch_engine.wording.phrase import _

_Number = Annotated[int, Meta(ge=1, le=999)]


class _Upload(Struct):
    name: Annotated[str, Meta(max_length=255)] = "recording"
    mirror: bool = False


class _Seating(Struct, forbid_unknown_fields=True):
    deals: Annotated[list[str], Meta(min_length=1, max_length=200)]
    game: _Number | None
    hand: _Number = 1
    players: tuple[Name, Name, Name, Name] = ("", "", "", "")
    first_east: Side | None = None


class _Which(Struct, forbid_unknown_fields=True):
    review: str | None = None


class _Still(Struct, forbid_unknown_fields=True):
    deal: str
    number: Annotated[int, Meta(ge=1, le=STILLS)]


def review_routes(access: Access, table: Table) -> list[Route]:
    store, reviews = table.store, table.reviews
    pictures, reports = Queue(threads=1, places=200), Queue(threads=1, places=4)

    async def upload(call: Call) -> Review:
        """The body is the file itself. Its name is only ever a label."""
        asked = call.query(_Upload)
        body = chunks(call.request, MOST_UPLOAD_MB * MB)
        size = int(call.request.headers.get("content-length", 0))
        record, path = await run_in_threadpool(reviews.reserve, size, asked.name, call.by)
        try:
            try:
                with path.open("wb") as file:
                    async for chunk in body:
                        reviews.check_room(len(chunk))
                        await run_in_threadpool(file.write, chunk)
            except OSError as error:
                raise NoRoom(_("The recording could not be saved: {cause}.", cause=why(error))) from None
            await run_in_threadpool(reviews.submit, record, asked.mirror)
        except BaseException as error:
            reviews.fail(record, str(error if isinstance(error, Refused) else _("the upload broke off")))
            raise
        return record

    def listed(call: Call) -> object:
        """Lists the recordings, newest first."""
        worded = [
            replace(record, messages=tuple(retold(message, call.language) for message in record.messages))
            for record in store.reviews()
        ]
        return {"reviews": worded, "most_mb": MOST_UPLOAD_MB, "most_waiting": MOST_WAITING}

    def seat_game(call: Call) -> None:
        """Makes recorded deals the hands of a game, in the order given."""
        asked, game = call.json(_Seating), None
        if asked.game:
            game = Game(
                number=asked.game,
                started_at=table.clock.now(),
                players=tuple(name.strip() for name in asked.players),
                drawn_by_lot=False,
                first_east=asked.first_east,
                hand=asked.hand,
                running_since=None,
            )
        seat(store, table.casebook, asked.deals, game)

    def still(call: Call) -> Response:
        """Shows a moment at which a recorded deal is in doubt."""
        asked = call.query(_Still)
        deal = store.deal(asked.deal)
        t = unsure_moments(deal.report)[asked.number - 1]
        return Response(still_at(table.recordings, deal.recording, t), media_type="image/jpeg")

    def chosen(call: Call) -> list[Review]:
        id = call.query(_Which).review
        if not (found := [record for record in reversed(store.reviews()) if id in (None, record.id)]):
            raise NotFound(_("There is no such recording."))
        return found

    def report(call: Call) -> Response:
        """Gives the report of one recording or of all, with the rulings."""
        page = review_report(store, table.recordings, chosen(call), call.language)
        return download(iter([page]), "report.html", "text/html")

    def sheet(call: Call) -> Response:
        """Gives the deals of one recording or of all, with the rulings."""
        names = {record.id: record.name for record in chosen(call)}
        deals = (deal for id in names for deal in store.every(Search(review=id)))
        return download(deals_csv(deals, table.shelf, call.language, names), "deals.csv", "text/csv")

    return [
        access.route("POST", "/api/v1/reviews", upload),
        access.route("GET", "/api/v1/reviews", listed),
        access.route("PUT", "/api/v1/reviews/seating", seat_game),
        access.route("GET", "/api/v1/reviews/still.jpg", still, queue=pictures),
        access.route("GET", "/api/v1/reviews/report.html", report, queue=reports),
        access.route("GET", "/api/v1/reviews/export.csv", sheet),
        access.route("DELETE", "/api/v1/reviews/{id}", lambda call: reviews.delete(call.part("id"))),
    ]
