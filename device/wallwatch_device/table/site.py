"""A table's whole site: the display, the referee's page and the API."""

import math
import socket
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from wallwatch_device.media.files.files import MB
from wallwatch_device.store.refusals import Conflict
from wallwatch_device.store.views import Json, storage_view
from wallwatch_device.table.display import display_state, game_view
from wallwatch_device.table.link import Link
from wallwatch_device.table.routes.deals import table_deal_routes
from wallwatch_device.table.routes.game import game_routes
from wallwatch_device.table.routes.link import link_routes, link_view
from wallwatch_device.table.routes.review import review_routes
from wallwatch_device.table.routes.setup import setup_routes
from wallwatch_device.table.service import Table
from wallwatch_device.web.access import Access, Call, Who, from_device
from wallwatch_device.web.addresses import local_url, network_urls
from wallwatch_device.web.assets import asset_route, page, referee_page
from wallwatch_device.web.pairing import SHOWN_S, Pairing
from wallwatch_device.web.pairing_routes import card, pairing_routes
from wallwatch_device.web.server import Server
from wallwatch_device.web.streams import Streams
from wallwatch_device.web.tls import Certificate


class Site:
    def __init__(
        self, table: Table, listener: socket.socket, token: str | None = None, host_names: Sequence[str] = ()
    ) -> None:
        self.url = local_url(listener)
        self.link = Link(table, listener.getsockname()[0], self._end_halls_event)
        # Players sit at a table that is in use, and a power cut must not offer them its first pairing.
        shown_s = 0 if table.store.has_deals or self.link.membership else SHOWN_S
        self.pairing = Pairing(
            table.database, table.clock, token, first_shown_s=shown_s if table.watch else math.inf
        )
        self._table = table
        self._listener = listener
        self._streams = Streams(self.pairing)
        table.store.listeners.append(self._streams.wake)
        self.certificate = Certificate(table.database.folder, table.clock, host_names)
        self._server = Server(
            self._routes(), listener, self.certificate, host_names, on_exit=self._streams.close
        )

    def run(self) -> None:
        """Watches and serves until `stop`, SIGINT or SIGTERM."""
        try:
            self._table.start()
            self.link.start()
            self._server.run_until_stopped()
        finally:
            self.link.stop()
            self._table.stop()

    def stop(self) -> None:
        self._server.stop()

    def _routes(self) -> list[Route]:
        table = self._table
        # Browsers send a host's cookies to all of its ports, so each table names its own.
        access = Access(self.pairing, cookie=f"wallwatch-{table.store.table}")

        async def display_stream(call: Call) -> Response:
            return self._streams.open(call, partial(self._display, call))

        async def status_stream(call: Call) -> Response:
            return self._streams.open(call, self._status)

        return [
            access.route("GET", "/healthz", self._health, Who.ANYONE),
            access.route("GET", "/", lambda _: page("display.html"), Who.DISPLAY),
            access.route("GET", "/api/v1/table", self._display, Who.DISPLAY),
            access.route("GET", "/api/v1/table/stream", display_stream, Who.DISPLAY),
            access.route("GET", "/api/v1/status", lambda _: self._status()),
            access.route("GET", "/api/v1/status/stream", status_stream),
            asset_route(access),
            *pairing_routes(
                access, self._listener, self.certificate, referee_page("referee/table.js"), self._end_event
            ),
            *table_deal_routes(access, table),
            *game_routes(access, table.games),
            *review_routes(access, table.store, table.reviews),
            *setup_routes(access, table),
            *link_routes(access, self.link),
        ]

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
        invitation = from_device(call.request) and self.pairing.display_invitation()
        shown = (
            card(invitation, self.certificate.fingerprint, *network_urls(self._listener))
            if invitation
            else None
        )
        return display_state(self._table) | {"pairing": shown}

    def _status(self) -> Json:
        table = self._table
        with table.store.lock:
            game, feed = table.games.current, table.watch and table.watch.feed
            deal, status = table.scribe.shown()
            details = game and {
                "count": game.count,
                "power_was_off": game.power_was_off,
                "lot": game.drawn_by_lot,
            }
            return {
                "revision": table.store.revision,
                "camera": {
                    "state": table.camera_state,
                    "trouble": feed and feed.trouble,
                    "dropped": feed and feed.dropped,
                },
                "phase": status.phase,
                "deal": deal and deal.id,
                "game": details and (game_view(table) or {}) | details,
                "order": table.store.board.order,
                "hall": link_view(self.link),
                "settings": table.store.settings,
                "wall_chosen": table.store.settings.wall_is_chosen,
                "past_events": table.store.past_events,
                "date": {"unix_s": round(table.clock.date()), "trusted": table.clock.trusted},
                "storage": {
                    "recording": table.recordings.state,
                    "used_mb": round(table.recordings.used_bytes / MB),
                    "overdue": table.recordings.overdue,
                    **storage_view(table.database),
                },
            }
