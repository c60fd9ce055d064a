"""A table's whole site: the display, the referee's page and the API."""

import math
import socket
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec import Struct
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from wallwatch_device.archive.writing import archive_route
from wallwatch_device.media.cameras.phone import PhoneCamera
from wallwatch_device.media.files.files import MB
from wallwatch_device.store.causes import in_words
from wallwatch_device.store.records import Trouble
from wallwatch_device.store.refusals import Conflict
from wallwatch_device.store.views import Json
from wallwatch_device.table.display import display_state, game_view
from wallwatch_device.table.link import Link
from wallwatch_device.table.phone import Phone
from wallwatch_device.table.pictured import Screen, pictured
from wallwatch_device.table.routes.changes import changes_route
from wallwatch_device.table.routes.game import game_routes
from wallwatch_device.table.routes.link import link_routes, link_view
from wallwatch_device.table.routes.phone import invitation, phone_routes
from wallwatch_device.table.routes.practice import practice_routes
from wallwatch_device.table.routes.review import review_routes
from wallwatch_device.table.routes.setup import setup_routes
from wallwatch_device.table.service import Table
from wallwatch_device.web.access import Access, Call, Who, from_device
from wallwatch_device.web.addresses import network_urls
from wallwatch_device.web.assets import page, referee_page
from wallwatch_device.web.pairing import SHOWN_S, Pairing
from wallwatch_device.web.pairing_routes import card
from wallwatch_device.web.site import BaseSite


class _Shown(Struct):
    drawing: Screen | None = None
    """Adds `drawing`: the walls as SVG, as that page shows them."""


class Site(BaseSite):
    _page = referee_page("referee/table.js")
    _pictures_at_once = 1

    def __init__(
        self, table: Table, listener: socket.socket, token: str | None = None, host_names: Sequence[str] = ()
    ) -> None:
        self.link = Link(table, listener.getsockname()[0], self._end_halls_event)
        # Players sit at a table that is in use, and a power cut must not offer them its first pairing.
        shown_s = 0 if table.store.has_deals or self.link.membership else SHOWN_S
        pairing = Pairing(
            table.database, table.clock, token, first_shown_s=shown_s if table.watch else math.inf
        )
        self._table = table
        self.phone: Phone | None = None
        if table.watch and isinstance(camera := table.watch.feed.camera, PhoneCamera):
            self.phone = Phone(camera, table.watch, table.scribe, table.store.announce)
        super().__init__(table.store, table.clock, table.casebook, table.shelf, pairing, listener, host_names)

    def run(self) -> None:
        """Watches and serves until `stop`, SIGINT or SIGTERM."""
        try:
            self._table.start()
            self.link.start()
            super().run()
        finally:
            self.link.stop()
            self._table.stop()

    def _own_routes(self, access: Access) -> list[Route]:
        table = self._table

        async def display_stream(call: Call) -> Response:
            call.query(_Shown)  # A refusal must come before the stream begins.
            return self._streams.open(call, partial(self._display, call))

        return [
            access.route("GET", "/healthz", self._health, Who.ANYONE),
            access.route("GET", "/", lambda _: page("display.html"), Who.DISPLAY),
            access.route("GET", "/api/v1/table", self._display, Who.DISPLAY),
            access.route("GET", "/api/v1/table/stream", display_stream, Who.DISPLAY),
            access.route("DELETE", "/api/v1/recordings/overdue", lambda _: table.tidy(date_confirmed=True)),
            access.route("GET", "/overlay", lambda _: page("overlay/overlay.html"), Who.ANYONE),
            changes_route(access, self._streams, table.store, table.shelf),
            archive_route(access, table.store, table.clock, table.shelf),
            *game_routes(access, table.games),
            *review_routes(access, table),
            *setup_routes(access, table),
            *link_routes(access, self.link),
            *practice_routes(access, self._store),
            *(phone_routes(access, self.phone) if self.phone else ()),
        ]

    def _settings(self) -> object:
        return self._store.settings

    def _change_settings(self, changes: dict[str, Any]) -> object:
        return self._table.change_settings(changes)

    def _troubles(self) -> list[tuple[str, Trouble]]:
        return [(self._store.table, trouble) for trouble in self._table.troubles.now]

    def _end_event(self) -> None:
        self._table.end_event()
        self.link.leave()

    def _end_halls_event(self) -> None:
        self.pairing.sign_guests_out()
        with suppress(Conflict):  # The table has a game of its own.
            self._table.end_event()

    def _health(self, _: Call) -> Response:
        if self._table.camera_state in ("watching", "blind"):
            return PlainTextResponse("watching\n")
        return PlainTextResponse("not watching\n", 503)

    def _display(self, call: Call) -> Json:
        is_local = from_device(call.request) and not call.reader
        invited = self.pairing.display_invitation() if is_local else None
        pairing = invited and card(invited, self.certificate.fingerprint, *network_urls(self._listener))
        phone = self.phone and self.phone.view(self._store.settings.language) | {
            "invitation": invitation(self.phone, self._listener) if is_local or call.referee else None
        }
        shown = display_state(self._table) | {"pairing": pairing, "phone": phone}
        return (
            shown | {"drawing": pictured(shown, screen)} if (screen := call.query(_Shown).drawing) else shown
        )

    def _own_status(self) -> Json:
        table = self._table
        game, feed = table.games.current, table.watch and table.watch.feed
        deal, status = table.scribe.shown()
        details = game and {
            "count": game.count,
            "power_was_off": game.power_was_off,
            "lot": game.drawn_by_lot,
        }
        return {
            "camera": {
                "state": table.camera_state,
                "trouble": feed and feed.trouble and in_words(feed.trouble),
                "dropped": feed and feed.dropped,
            },
            "phase": status.phase,
            "deal": deal and deal.id,
            "game": details and (game_view(table) or {}) | details,
            "order": table.store.board.order,
            "hall": link_view(self.link),
            "date": {"unix_s": round(table.clock.date()), "trusted": table.clock.trusted},
            "storage": {
                "recording": table.recordings.state,
                "used_mb": round(table.recordings.used_bytes / MB),
                "overdue": table.recordings.overdue,
            },
        }
