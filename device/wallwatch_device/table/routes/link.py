"""Joining and leaving a hall, on a table's own site."""

from typing import Annotated

from msgspec import Meta, Struct
from starlette.routing import Route

from wallwatch_device.store.views import Json
from wallwatch_device.table.link import Link
from wallwatch_device.web.access import Access, Call
from wallwatch_device.web.link.joining import Address
from wallwatch_device.web.queues import Queue


class _Join(Struct, forbid_unknown_fields=True):
    code: Annotated[str, Meta(max_length=64)]
    address: Annotated[str, Meta(max_length=300)] = ""


def link_view(link: Link) -> Json:
    membership = link.membership
    return {"state": link.state, "host": membership and membership.host, "trouble": link.trouble}


def link_routes(access: Access, link: Link) -> list[Route]:
    searches = Queue(threads=1, places=4)

    def which(call: Call) -> tuple[str, Address | None]:
        asked = call.json(_Join)
        return asked.code, Address.read(asked.address) if asked.address.strip() else None

    def preview(call: Call) -> Json:
        name, changes = link.preview(*which(call))
        return {"name": name, "changes": changes}

    def join(call: Call) -> Json:
        link.join(*which(call))
        return link_view(link)

    return [
        access.route("POST", "/api/v1/hall/preview", preview, queue=searches),
        access.route("PUT", "/api/v1/hall", join, queue=searches),
        access.route("DELETE", "/api/v1/hall", lambda _: link.leave()),
    ]
