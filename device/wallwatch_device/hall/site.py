"""The hall's site: the referees' page and the API, behind the same pairing and guards as a table's."""

import socket
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from tempfile import TemporaryFile
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from starlette.concurrency import run_in_threadpool
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from wallwatch_device.archive.writing import archive_route
from wallwatch_device.hall import sheets
from wallwatch_device.hall.clocks import EVERY_TABLE, Action
from wallwatch_device.hall.roster import Member
from wallwatch_device.hall.seatings import read_seatings
from wallwatch_device.hall.service import Hall
from wallwatch_device.media.files.files import MB
from wallwatch_device.store.causes import why
from wallwatch_device.store.names import table_key
from wallwatch_device.store.records import Board, Case, Docket, Trouble
from wallwatch_device.store.refusals import NoRoom, TooMany
from wallwatch_device.store.views import Json
from wallwatch_device.web.access import Access, Call, Who, address, chunks, from_device
from wallwatch_device.web.addresses import network_urls
from wallwatch_device.web.assets import referee_page
from wallwatch_device.web.link import messages
from wallwatch_device.web.pairing import Allowance, Pairing, WrongCode
from wallwatch_device.web.queues import Queue
from wallwatch_device.web.site import BaseSite
from wallwatch_engine.wording.phrase import _

MOST_ARCHIVE_MB = 50_000
_APART_S = 60
"""A table whose clock differs by more than this has a closing call of its own."""


class _Which(Struct, forbid_unknown_fields=True, kw_only=True):
    table: str | None = None


class _Start(_Which):
    game: Annotated[int, Meta(ge=1, le=999)] | None = None


class _Extension(_Which):
    minutes: Annotated[float, Meta(ge=-600, le=600)]


class _Order(Struct, forbid_unknown_fields=True):
    table: str
    order: Literal["shuffle", "redeal"] | None


class _Hand(Struct, forbid_unknown_fields=True):
    table: str
    hand: Annotated[int, Meta(ge=0, le=999)]


class HallSite(BaseSite):
    _page = referee_page("hall/main.js", "hall/hall.css")
    _pictures_at_once = 8

    def __init__(
        self, hall: Hall, listener: socket.socket, token: str | None = None, host_names: Sequence[str] = ()
    ) -> None:
        self._hall = hall
        self._wrong_codes = Allowance(5, time.monotonic)
        pairing = Pairing(hall.database, hall.clock, token, on_sign_out=hall.new_code)
        super().__init__(hall.store, hall.clock, hall.casebook, hall.shelf, pairing, listener, host_names)

    def _own_routes(self, access: Access) -> list[Route]:
        hall, files = self._hall, Queue(threads=1, places=4)

        def start(call: Call) -> None:
            asked = call.json(_Start)
            hall.start_game(asked.table, asked.game)

        def extend(call: Call) -> None:
            asked = call.json(_Extension)
            hall.order_clock(asked.table, "extend", 60 * asked.minutes)

        def order(action: Action, call: Call) -> None:
            hall.order_clock(call.json(_Which).table if call.body else None, action)

        def claim(call: Call) -> None:
            act = hall.claims.release if call.request.method == "DELETE" else hall.claims.claim
            act(hall.casebook.find(call.part("id"))[0], call.caller)

        def order_table(call: Call) -> None:
            asked = call.json(_Order)
            hall.ask(asked.table, messages.OrderGiven(order=asked.order, by=call.by))

        def name_hand(call: Call) -> None:
            asked = call.json(_Hand)
            hall.ask(asked.table, messages.HandNamed(hand=asked.hand))

        route = access.route
        return [
            route("GET", "/healthz", self._health, Who.ANYONE),
            route("GET", "/", self._front_door, Who.ANYONE),
            route("POST", "/api/v1/join", self._join, Who.ANYONE, most_bytes=4000),
            route("PUT", "/api/v1/findings/{id}/claim", claim),
            route("DELETE", "/api/v1/findings/{id}/claim", claim),
            route("GET", "/api/v1/tables", self._tables),
            route("DELETE", "/api/v1/tables/{id}", lambda call: hall.remove(call.part("id"))),
            route(
                "GET",
                "/api/v1/code",
                lambda _: {"code": hall.code, "address": network_urls(self._listener)[-1]},
            ),
            route("POST", "/api/v1/code", lambda _: {"code": hall.new_code()}),
            route("GET", "/api/v1/seatings", lambda _: self._seatings()),
            route("PUT", "/api/v1/seatings", self._seat, most_bytes=sheets.MOST_MB * MB, queue=files),
            route("DELETE", "/api/v1/seatings", lambda _: hall.seat([])),
            route("POST", "/api/v1/game/start", start),
            route("POST", "/api/v1/game/extend", extend),
            route("POST", "/api/v1/game/pause", partial(order, "pause")),
            route("POST", "/api/v1/game/resume", partial(order, "resume")),
            route("POST", "/api/v1/game/end", partial(order, "end")),
            route("POST", "/api/v1/game/order", order_table),
            route("POST", "/api/v1/game/hand", name_hand),
            route("PUT", "/api/v1/archive.zip", self._load),
            archive_route(access, hall.store, hall.clock, hall.shelf, hall.seatings_of),
        ]

    def _health(self, _: Call) -> Response:
        if self._hall.connected:
            return PlainTextResponse("listening\n")
        return PlainTextResponse("no broker\n", 503)

    def _front_door(self, call: Call) -> Response:
        """A hall has no display, so the first referee is whoever sits at the laptop."""
        invitation = from_device(call.request) and self.pairing.display_invitation()
        return RedirectResponse(f"/referee#pair={invitation.secret}" if invitation else "/referee", 303)

    def _join(self, call: Call) -> Response:
        if self._wrong_codes.spent(address(call.request)):
            raise TooMany(_("Too many wrong codes. Wait a minute."))
        try:
            return Response(self._hall.admit(call.body), media_type="application/octet-stream")
        except WrongCode:
            self._wrong_codes.charge(address(call.request))
            raise

    async def _load(self, call: Call) -> None:
        self._hall.check_is_empty()
        try:
            with TemporaryFile(dir=self._hall.database.folder) as file:
                async for chunk in chunks(call.request, MOST_ARCHIVE_MB * MB):
                    await run_in_threadpool(file.write, chunk)
                await run_in_threadpool(self._hall.load, file)
        except OSError as error:
            raise NoRoom(_("The archive could not be saved: {cause}.", cause=why(error))) from None

    def _own_status(self) -> Json:
        hall = self._hall
        members = [member for member in hall.roster.known.values() if not member.removed]
        heard = [member.report for member in members if member.report and not hall.roster.silent(member)]
        return {
            "broker": hall.connected,
            "tables": {
                "joined": len(members),
                "silent": len(members) - len(heard),
                "unwatched": sum(report.camera != "watching" or not report.saving for report in heard),
            },
            "game": hall.clocks.view(EVERY_TABLE),
            "next_game": hall.clocks.next_number(EVERY_TABLE),
        }

    def _end_event(self) -> None:
        self._hall.end_event()

    def _troubles(self) -> Iterator[tuple[str, Trouble]]:
        roster = self._hall.roster
        for member in roster.known.values():
            if member.report and not (member.removed or roster.silent(member)):
                troubles = [Trouble("outdated")] if member.is_outdated else member.report.troubles
                yield from ((member.id, trouble) for trouble in troubles)

    def _is_queued(self, case: Case, docket: Docket) -> bool:
        """The hall's own closing call stands for that of every table on its clock."""
        hall = self._hall
        if not (isinstance(docket, Board) and hall.store.is_copy(docket)):
            return True
        if not (member := hall.roster.known.get(docket.table)) or member.removed:
            return False
        if case.rule != "game-time":
            return True
        own, common = self._tile(member, 0)["game"], hall.clocks.view(EVERY_TABLE)
        return bool(own and not (common and abs(own["left_s"] - common["left_s"]) <= _APART_S))

    def _claim(self, case: Case, call: Call) -> Json | None:
        claim = self._hall.claims.held.get(case.id)
        return {"by": claim.name, "yours": claim.referee == call.caller.id} if claim else None

    def _tables(self, _: Call) -> Json:
        hall = self._hall
        with hall.store.lock:
            waiting = Counter(d.table for case, d in hall.casebook.waiting() if self._is_queued(case, d))
            return {"tables": [self._tile(member, waiting[member.id]) for member in hall.roster.members()]}

    def _tile(self, member: Member, waiting: int) -> Json:
        hall, report = self._hall, member.report
        silent, heard_s = hall.roster.silent(member), hall.roster.timer() - member.heard_at
        # What a silent table last said may no longer be true, so none of it is passed on.
        now = None if silent else report
        game, clock = now and now.game, hall.clocks.of(member.id)
        return {
            "id": member.id,
            "name": member.name,
            "silent": silent,
            "heard_s": round(heard_s, 1) if report else None,
            "phase": now.phase if now and now.camera == "watching" else None,
            "camera": now and now.camera,
            "saving": now and now.saving,
            "game": game
            and {
                "state": game.state,
                "hand": game.hand,
                "left_s": round(max(0.0, game.left_s - heard_s * (game.state == "running")), 1),
            },
            "play": now and now.play,
            "ordered": hall.clocks.view(member.id),
            "order_heard": bool(now and clock and now.clock_order == clock.order),
            "next_game": hall.clocks.next_number(member.id),
            "findings": waiting,
            "order": now and now.order,
            "unsent_rulings": sum(len(d.unsent) for d in hall.store.unsent.get(member.id, {}).values()),
        }

    def _settings(self) -> Json:
        settings = self._hall.store.settings
        return {"name": settings.name} | messages.shared(settings)

    def _change_settings(self, changes: dict[str, Any]) -> object:
        return self._hall.change_settings(changes)

    def _seat(self, call: Call) -> Json:
        read = read_seatings(call.body, call.language)
        self._hall.seat(read.seatings)
        return self._seatings() | {"code_page": read.code_page, "unused": read.unused}

    def _seatings(self) -> Json:
        hall = self._hall
        with hall.store.lock:
            seatings, names = hall.seatings, [member.name for member in hall.roster.members()]
            otherwise = [member.name for member in hall.roster.members() if hall.is_seated_otherwise(member)]
        joined, listed = Counter(map(table_key, names)), {table_key(s.table): s.table for s in seatings}
        return {
            "seatings": seatings,
            "not_joined": [name for key, name in listed.items() if key not in joined],
            "not_seated": [name for name in names if seatings and table_key(name) not in listed],
            "started_before": otherwise,
            "same_name": [name for name in names if joined[table_key(name)] > 1],
        }
