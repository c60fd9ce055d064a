"""The hall's site: the referees' page and the API, behind the same pairing and guards as a table's."""

import socket
import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from msgspec import Meta, Struct
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from wallwatch_device.hall import results, sheets
from wallwatch_device.hall.clocks import EVERY_TABLE, Action
from wallwatch_device.hall.roster import Member, table_key
from wallwatch_device.hall.seatings import read_seatings
from wallwatch_device.hall.service import Hall
from wallwatch_device.media.files.files import MB
from wallwatch_device.store.refusals import TooMany
from wallwatch_device.store.store import Search
from wallwatch_device.store.views import Json, case_view, rules_view, storage_view
from wallwatch_device.web.access import Access, Call, Who, address, from_device
from wallwatch_device.web.addresses import local_url, network_urls
from wallwatch_device.web.assets import asset_route, referee_page
from wallwatch_device.web.deal_routes import Shelf, deal_routes, download
from wallwatch_device.web.link import messages
from wallwatch_device.web.pairing import Allowance, Pairing, WrongCode
from wallwatch_device.web.pairing_routes import pairing_routes
from wallwatch_device.web.queues import Queue
from wallwatch_device.web.server import Server
from wallwatch_device.web.streams import Streams
from wallwatch_device.web.tls import Certificate

MOST_QUEUED = 200
"""Findings in one answer: the most urgent."""


class _Which(Struct, forbid_unknown_fields=True, kw_only=True):
    table: str | None = None


class _Start(_Which):
    game: Annotated[int, Meta(ge=1, le=999)] | None = None


class _Extension(_Which):
    minutes: Annotated[float, Meta(ge=-600, le=600)]


class HallSite:
    def __init__(
        self, hall: Hall, listener: socket.socket, token: str | None = None, host_names: Sequence[str] = ()
    ) -> None:
        self.url = local_url(listener)
        self.pairing = Pairing(hall.database, hall.clock, token, on_sign_out=hall.new_code)
        self._hall = hall
        self._listener = listener
        self._wrong_codes = Allowance(5, time.monotonic)
        self._streams = Streams(self.pairing)
        hall.store.listeners.append(self._streams.wake)
        self.certificate = Certificate(hall.database.folder, hall.clock, host_names)
        self._server = Server(
            self._routes(), listener, self.certificate, host_names, on_exit=self._streams.close
        )

    def run(self) -> None:
        """Serves until `stop`, SIGINT or SIGTERM."""
        self._server.run_until_stopped()

    def stop(self) -> None:
        self._server.stop()

    def _routes(self) -> list[Route]:
        hall = self._hall
        access = Access(self.pairing, cookie=f"wallwatch-{hall.store.table}")
        shelf = Shelf(lambda _: None, hall.casebook.still, hall.roster.name, stills_at_once=8)
        files, sums = Queue(threads=1, places=4), Queue(threads=1, places=40)

        async def status_stream(call: Call) -> Response:
            return self._streams.open(call, self._status)

        def start(call: Call) -> None:
            asked = call.json(_Start)
            hall.start_game(asked.table, asked.game)

        def extend(call: Call) -> None:
            asked = call.json(_Extension)
            hall.order_clock(asked.table, "extend", 60 * asked.minutes)

        def order(action: Action, call: Call) -> None:
            hall.order_clock(call.json(_Which).table if call.body else None, action)

        def claim(call: Call) -> None:
            act = hall.casebook.release if call.request.method == "DELETE" else hall.casebook.claim
            act(call.part("id"), call.caller)

        def results_csv(call: Call) -> Response:
            return download(iter([results.as_csv(self._results(call))]), "wallwatch-results.csv", "text/csv")

        route, page = access.route, referee_page("hall/main.js", "hall/hall.css")
        return [
            route("GET", "/healthz", self._health, Who.ANYONE),
            route("GET", "/", self._front_door, Who.ANYONE),
            route("POST", "/api/v1/join", self._join, Who.ANYONE, most_bytes=4000),
            route("GET", "/api/v1/status", lambda _: self._status()),
            route("GET", "/api/v1/status/stream", status_stream),
            route("GET", "/api/v1/findings", self._queue),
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
            route("GET", "/api/v1/settings", lambda _: self._settings()),
            route("PATCH", "/api/v1/settings", self._change_settings),
            route("GET", "/api/v1/rules", lambda call: rules_view(hall.store.settings, call.language)),
            route("GET", "/api/v1/seatings", lambda _: self._seatings()),
            route("PUT", "/api/v1/seatings", self._seat, most_bytes=sheets.MOST_MB * MB, queue=files),
            route("DELETE", "/api/v1/seatings", lambda _: hall.seat([])),
            route("POST", "/api/v1/game/start", start),
            route("POST", "/api/v1/game/extend", extend),
            route("POST", "/api/v1/game/pause", partial(order, "pause")),
            route("POST", "/api/v1/game/resume", partial(order, "resume")),
            route("POST", "/api/v1/game/end", partial(order, "end")),
            route("GET", "/api/v1/results", self._results, queue=sums),
            route("GET", "/api/v1/results.csv", results_csv, queue=sums),
            asset_route(access),
            *pairing_routes(access, self._listener, self.certificate, page, hall.end_event),
            *deal_routes(access, hall.store, hall.casebook, shelf),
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
            raise TooMany("Too many wrong codes. Wait a minute.")
        try:
            return Response(self._hall.admit(call.body), media_type="application/octet-stream")
        except WrongCode:
            self._wrong_codes.charge(address(call.request))
            raise

    def _status(self) -> Json:
        hall = self._hall
        with hall.store.lock:
            members = [member for member in hall.roster.known.values() if not member.removed]
            heard = [member.report for member in members if member.report and not hall.roster.silent(member)]
            return {
                "revision": hall.store.revision,
                "broker": hall.connected,
                "tables": {
                    "joined": len(members),
                    "silent": len(members) - len(heard),
                    "unwatched": sum(report.camera != "watching" or not report.saving for report in heard),
                },
                "game": hall.clocks.view(EVERY_TABLE),
                "next_game": hall.clocks.next_number(EVERY_TABLE),
                "settings": self._settings(),
                "wall_chosen": hall.store.settings.wall_is_chosen,
                "past_events": hall.store.past_events,
                "storage": storage_view(hall.database),
            }

    def _queue(self, call: Call) -> Json:
        hall, language = self._hall, call.language
        queue, claims = hall.casebook.queue(), hall.casebook.claims

        def about(table: str, finding: str) -> Json:
            claim = claims.get(finding)
            yours = bool(claim and call.referee and claim.referee == call.referee.id)
            return {
                "table": table,
                "table_name": hall.roster.name(table),
                "claim": claim and {"by": claim.name, "yours": yours},
            }

        return {
            "waiting": len(queue),
            "findings": [
                case_view(case, deal, language) | about(table, case.id)
                for table, (case, deal) in queue[:MOST_QUEUED]
            ],
        }

    def _tables(self, _: Call) -> Json:
        hall = self._hall
        with hall.store.lock:
            waiting = Counter(table for table, _ in hall.casebook.queue())
            return {"tables": [self._tile(member, waiting[member.id]) for member in hall.roster.members()]}

    def _tile(self, member: Member, waiting: int) -> Json:
        hall, report = self._hall, member.report
        silent, heard_s = hall.roster.silent(member), hall.roster.timer() - member.heard_at
        # What a silent table last said may no longer be true, so none of it is passed on.
        now = None if silent else report
        game = now and now.game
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
            "ordered": hall.clocks.view(member.id),
            "next_game": hall.clocks.next_number(member.id),
            "findings": waiting,
            "unsent_rulings": len(hall.casebook.unsent.get(member.id, ())),
        }

    def _settings(self) -> Json:
        settings = self._hall.store.settings
        return {"name": settings.name} | messages.shared(settings)

    def _change_settings(self, call: Call) -> Json:
        self._hall.change_settings(call.json(dict[str, Any]))
        return self._settings()

    def _seat(self, call: Call) -> Json:
        seatings, code_page = read_seatings(call.body, call.language)
        self._hall.seat(seatings)
        return self._seatings() | {"code_page": code_page}

    def _seatings(self) -> Json:
        hall = self._hall
        with hall.store.lock:
            seatings, names = hall.seatings, [member.name for member in hall.roster.members()]
        joined, listed = Counter(map(table_key, names)), {table_key(s.table): s.table for s in seatings}
        return {
            "seatings": seatings,
            "not_joined": [name for key, name in listed.items() if key not in joined],
            "not_seated": [name for name in names if seatings and table_key(name) not in listed],
            "same_name": [name for name in names if joined[table_key(name)] > 1],
        }

    def _results(self, call: Call) -> Json:
        return results.results(self._hall.store.every(call.query(Search)), self._hall.roster, call.language)
