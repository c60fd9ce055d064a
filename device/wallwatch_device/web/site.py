"""What a table's site and a hall's have in common."""

import socket
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from msgspec.structs import asdict
from starlette.responses import Response
from starlette.routing import Route

from wallwatch_device.locale import say
from wallwatch_device.store.casebook import Casebook
from wallwatch_device.store.clock import Clock
from wallwatch_device.store.records import Case, Docket, Trouble
from wallwatch_device.store.shelf import Shelf
from wallwatch_device.store.store import Store
from wallwatch_device.store.views import Json, case_view, history_view, rules_view, storage_view
from wallwatch_device.web.access import Access, Call, Who
from wallwatch_device.web.addresses import local_url
from wallwatch_device.web.assets import asset_route
from wallwatch_device.web.deal_routes import DealRoutes
from wallwatch_device.web.openapi import description
from wallwatch_device.web.pairing import Pairing
from wallwatch_device.web.pairing_routes import pairing_routes
from wallwatch_device.web.reader_routes import reader_routes
from wallwatch_device.web.server import Server
from wallwatch_device.web.streams import Streams
from wallwatch_device.web.tls import Certificate
from wallwatch_engine import wording

MOST_QUEUED = 200
"""Findings in one answer: the most urgent."""


class BaseSite(ABC):
    _page: bytes
    _pictures_at_once: int

    def __init__(
        self,
        store: Store,
        clock: Clock,
        casebook: Casebook,
        shelf: Shelf,
        pairing: Pairing,
        listener: socket.socket,
        host_names: Sequence[str],
    ) -> None:
        self.url = local_url(listener)
        self.pairing = pairing
        self.certificate = Certificate(store.database.folder, clock, host_names)
        self._store, self._casebook, self._shelf, self._listener = store, casebook, shelf, listener
        self._clock = clock
        self._streams = Streams(pairing)
        self._cards: dict[str, dict[str, tuple[Docket, Json]]] = {}
        """By language and finding: a long queue is asked for at each change, and little of it has changed."""
        store.listeners.append(self._streams.wake)
        self._server = Server(self._routes(), listener, self.certificate, host_names, self._streams.close)

    def run(self) -> None:
        """Serves until `stop`, SIGINT or SIGTERM."""
        self._server.run_until_stopped()

    def stop(self) -> None:
        self._server.stop()

    @abstractmethod
    def _own_routes(self, access: Access) -> list[Route]: ...
    @abstractmethod
    def _own_status(self) -> Json: ...
    @abstractmethod
    def _settings(self) -> object: ...
    @abstractmethod
    def _change_settings(self, changes: dict[str, Any]) -> object: ...
    @abstractmethod
    def _end_event(self) -> None: ...
    @abstractmethod
    def _troubles(self) -> Iterable[tuple[str, Trouble]]: ...

    def _is_queued(self, case: Case, docket: Docket) -> bool:
        return True

    def _claim(self, case: Case, call: Call) -> Json | None:
        return None

    def _routes(self) -> list[Route]:
        store = self._store
        # Browsers send a host's cookies to all of its ports, so each service names its own.
        access = Access(self.pairing, cookie=f"wallwatch-{store.table}")

        async def status_stream(call: Call) -> Response:
            return self._streams.open(call, self._status)

        def change_settings(call: Call) -> object:
            self._change_settings(call.json(dict[str, Any]))
            return self._settings()

        described = cache(lambda: description(routes))
        routes: list[Route] = [
            access.route("GET", "/api/v1/openapi.json", lambda _: described(), Who.DISPLAY),
            *reader_routes(access, self._clock),
            access.route("GET", "/api/v1/status", lambda _: self._status()),
            access.route("GET", "/api/v1/status/stream", status_stream),
            access.route("GET", "/api/v1/findings", self._queue),
            access.route("GET", "/api/v1/settings", lambda _: self._settings()),
            access.route("PATCH", "/api/v1/settings", change_settings),
            access.route("GET", "/api/v1/rules", lambda call: rules_view(store.settings, call.language)),
            access.route("DELETE", "/api/v1/damage", lambda _: store.database.forget_damage()),
            asset_route(access),
            *pairing_routes(access, self._listener, self.certificate, self._page, self._end_event),
            *DealRoutes(store, self._casebook, self._shelf).routes(access, self._pictures_at_once),
            *self._own_routes(access),
        ]
        return routes

    def _status(self) -> Json:
        store = self._store
        with store.lock:
            own = self._own_status()
            return own | {
                "revision": store.revision,
                "settings": self._settings(),
                "phones": [referee.id for referee in self.pairing.referees()],
                "wall_chosen": store.settings.wall_is_chosen,
                "past_events": store.past_events,
                "storage": own.get("storage", {}) | storage_view(store.database),
            }

    def _queue(self, call: Call) -> Json:
        language, shelf = call.language, self._shelf
        with self._store.lock:
            queue = [waiting for waiting in self._casebook.waiting() if self._is_queued(*waiting)]
            troubles = list(self._troubles())
            deals = (deal for deal in self._store.waiting.values() if deal.set_aside)
            troubles += [(deal.table, Trouble("edits", deal=deal.id)) for deal in deals]
        earlier, cards, findings = self._cards.get(language, {}), {}, []
        for case, docket in queue[:MOST_QUEUED]:
            card = earlier.get(case.id)
            cards[case.id] = (
                card if card and card[0] is docket else (docket, case_view(case, docket, language))
            )
            findings.append(
                cards[case.id][1]
                | {"table_name": shelf.table_name(docket.table), "claim": self._claim(case, call)}
                | {"history": history_view(docket, shelf, language)}
            )
        self._cards[language] = cards
        return {
            "waiting": len(queue),
            "findings": findings,
            "troubles": [
                asdict(trouble)
                | {"table": table, "table_name": shelf.table_name(table)}
                | {"cause": trouble.reason and say(wording.reason(trouble.reason), language)}
                | {"advice": trouble.reason and say(wording.advice(trouble.reason), language)}
                for table, trouble in troubles[:MOST_QUEUED]
            ],
        }
