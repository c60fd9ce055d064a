"""The stream of changed deals, which another program can take up where it left off."""

import re

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response
from starlette.routing import Route

from wallwatch_device.store.records import StoredDeal
from wallwatch_device.store.shelf import Shelf
from wallwatch_device.store.store import Store
from wallwatch_device.store.views import deal_view
from wallwatch_device.web.access import Access, Call
from wallwatch_device.web.streams import Message, Streams

_ID = re.compile(r"(\w+)-(\d{1,18})", re.ASCII)


def changes_route(access: Access, streams: Streams, store: Store, shelf: Shelf) -> Route:
    def start(last_id: str | None) -> int:
        if last_id is None:
            return store.sequence()
        known = _ID.fullmatch(last_id)
        return store.resumed_after(known[1], int(known[2])) if known else 0

    async def stream(call: Call) -> Response:
        """Sends each deal as a `deal` event, whenever it changes. Last-Event-ID takes it up again."""
        after = await run_in_threadpool(start, call.request.headers.get("last-event-id"))

        def news() -> list[Message]:
            nonlocal after
            changes = store.changes(after)
            after = changes[-1][0] if changes else after
            deals = [
                Message(deal_view(docket, shelf, call.language), "deal", f"{store.run}-{sequence}")
                for sequence, docket in changes
                if isinstance(docket, StoredDeal)
            ]
            return deals or [Message({}, "alive", f"{store.run}-{after}")]

        return streams.open_feed(call, news)

    return access.route("GET", "/api/v1/changes/stream", stream)
