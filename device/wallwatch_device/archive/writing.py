"""Writes the archive as it is sent, so that neither its deals nor its clips need fit in memory."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import jinja2
import msgspec
from msgspec.structs import replace
from starlette.responses import Response
from starlette.routing import Route

from wallwatch_device.archive.contents import DEALS, EVENT, Event
from wallwatch_device.locale import say
from wallwatch_device.locale.templates import templates
from wallwatch_device.report import write_report
from wallwatch_device.results import Report, photographed_walls
from wallwatch_device.store import export, results, views
from wallwatch_device.store.causes import why
from wallwatch_device.store.clock import Clock
from wallwatch_device.store.editing import read_event
from wallwatch_device.store.names import table_title
from wallwatch_device.store.penalties import penalties_in
from wallwatch_device.store.records import Seating, StoredDeal, When
from wallwatch_device.store.refusals import NotFound
from wallwatch_device.store.shelf import PHOTOGRAPH, Shelf, clip_bytes, clip_name, still_name
from wallwatch_device.store.store import Search, Store
from wallwatch_device.timeline import clock, timeline
from wallwatch_device.web.access import Access, Call
from wallwatch_device.web.deal_routes import download
from wallwatch_device.web.link.messages import shared
from wallwatch_engine.wording.phrase import Phrase, _

_SEATING_COLUMNS = ("Game", "Table", "East", "South", "West", "North")


def archive_route(
    access: Access,
    store: Store,
    clock: Clock,
    shelf: Shelf,
    seatings: Callable[[int | None], Sequence[Seating]] = lambda _event: (),
) -> Route:
    """`seatings` takes an event's number, or None for the present one."""

    def archive(call: Call) -> Response:
        search = call.query(Search)
        deals = store.every(search)
        ended = next((past for past in store.past_events if past.number == search.event), None)
        with store.lock:
            event = Event(
                name=(ended or store.settings).name,
                made_at=clock.now(),
                settings=shared(store.settings),
                tables={},
                seatings=tuple(seatings(ended.number if ended else None)),
                boards=() if ended else tuple(board for board in store.boards.values() if board.entries),
            )
        files = _Archive(event, shelf, call.language).files(deals)
        return download(export.as_zip(files), "event.zip", "application/zip")

    return access.route("GET", "/api/v1/archive.zip", archive)


class _Archive:
    def __init__(self, event: Event, shelf: Shelf, language: str) -> None:
        self._event = event
        self._shelf = shelf
        self._language = language
        self._held: set[str] = set()
        self._missing: dict[str, Phrase] = {}
        """By deal: why some of its pictures are not here."""

    def files(self, found: Iterator[StoredDeal]) -> Iterator[export.File]:
        shelf, language = self._shelf, self._language
        with TemporaryDirectory(prefix="wallwatch-") as folder:
            # Every file is made from this one copy, so that they agree while the event goes on.
            with (copy := Path(folder, DEALS)).open("wb") as file:
                for deal in found:
                    file.write(
                        msgspec.json.encode(replace(deal, film=shelf.recording(deal), unsent=())) + b"\n"
                    )

            def deals() -> Iterator[StoredDeal]:
                with copy.open("rb") as lines:
                    yield from (msgspec.json.decode(line, type=StoredDeal) for line in lines)

            figures = results.results(deals(), shelf, language, ())
            event = replace(
                self._event, tables={deal.table: shelf.table_name(deal.table) for deal in deals()}
            )
            yield EVENT, [msgspec.json.format(msgspec.json.encode(event))]
            yield DEALS, _pieces(copy)
            yield "deals.csv", export.deals_csv(deals(), shelf, language)
            yield "results.csv", results.as_csv(figures)
            yield "penalties.csv", export.penalties_csv((p for d in deals() for p in penalties_in(d)), shelf)
            rows = (
                dict(zip(_SEATING_COLUMNS, (s.game, s.table, *s.players), strict=True))
                for s in event.seatings
            )
            yield "seatings.csv", export.as_csv(_SEATING_COLUMNS, rows)
            for deal in deals():
                yield from self._evidence(deal)
            told = [deal for deal in deals() if deal.cases or deal.entries]
            drawn = [deal for deal in told if deal.seen.events]
            seen = (Report.of(self._title(deal), deal.ruleset, [deal.seen], ()) for deal in drawn)
            write_report(Path(folder, "seen.html"), seen, None, language)
            yield "seen.html", _pieces(Path(folder, "seen.html"))
            yield "index.html", self._index(event, figures, told, [deal.id for deal in drawn])

    def _evidence(self, deal: StoredDeal) -> Iterator[export.File]:
        moments = [(case.time_s, when) for case in deal.cases for when in get_args(When)]
        for time_s, when in [PHOTOGRAPH] if photographed_walls(deal.seen) else moments:
            if (name := still_name(deal.id, time_s, when)) not in self._held:
                try:
                    still = self._shelf.still(deal, time_s, when)
                except NotFound as cause:
                    self._missing[deal.id] = why(cause)
                    continue
                self._held.add(name)
                yield name, [still]
        if deal.film and deal.film.clip_start_s is not None and (deal.cases or deal.film.keep):
            try:
                first = self._shelf.clip(deal, 0)
            except NotFound as cause:
                self._missing[deal.id] = why(cause)
                return
            self._held.add(clip_name(deal.id))
            yield clip_name(deal.id), self._so_far(deal, clip_bytes(self._shelf, deal, first, 0, first.size))

    def _so_far(self, deal: StoredDeal, pieces: Iterator[bytes]) -> Iterator[bytes]:
        """A table that falls silent costs the rest of its clip, and not the archive."""
        try:
            yield from pieces
        except NotFound as cause:
            self._missing[deal.id] = why(cause)

    def _title(self, deal: StoredDeal) -> str:
        name = self._shelf.table_name(deal.table)
        hand = _("Game {game}, hand {hand}", game=deal.game, hand=deal.hand)
        place = say(hand, self._language) if deal.game and deal.hand else ""
        table = say(table_title(name), self._language)
        return " · ".join(filter(None, (table, place or f"{deal.started_at:%Y-%m-%d %H:%M} UTC")))

    def _index(
        self, event: Event, figures: views.Json, told: list[StoredDeal], drawn: list[str]
    ) -> Iterator[bytes]:
        language = self._language

        def sentence(deal: StoredDeal, fields: views.Json) -> str:
            (step,) = timeline(replace(deal.seen, events=(read_event(fields),), findings=()))
            return say(step.text, language)

        environment = templates(language, jinja2.PackageLoader(__package__, "."))
        environment.filters.update(clock=clock, when=lambda at: f"{str(at)[:16].replace('T', ' ')} UTC")
        page = environment.get_template("index.html").generate(
            event=event,
            figures=figures,
            deals=[(deal, self._title(deal), views.deal_view(deal, self._shelf, language)) for deal in told],
            notices=[
                views.case_view(case, board, language) | {"table_name": self._shelf.table_name(board.table)}
                for board in event.boards
                for case in board.cases
            ],
            drawn=drawn,
            held=self._held,
            missing=self._missing,
            still_name=still_name,
            clip_name=clip_name,
            sentence=sentence,
        )
        return iter(["".join(page).encode()])


def _pieces(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, 1 << 20), b"")
