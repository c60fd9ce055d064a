"""The page that makes a phone the camera, and what that page sends."""

import socket
import time
from typing import Annotated

from msgspec import Meta, Struct
from starlette.routing import Route

from wallwatch_device.media.cameras.phone import Batch, Pause, Run
from wallwatch_device.media.files.files import MB
from wallwatch_device.store.views import Json
from wallwatch_device.table.phone import Phone
from wallwatch_device.web.access import Access, Call, Who, chunks
from wallwatch_device.web.addresses import network_urls, qr_code
from wallwatch_device.web.assets import page
from wallwatch_device.web.queues import Queue

MOST_BATCH_MB = 4
_PATH = "/api/v1/camera/phone"


class _Join(Struct, forbid_unknown_fields=True):
    code: Annotated[str, Meta(max_length=64)]
    token: Annotated[str, Meta(min_length=32, max_length=64)]


class _Pause(Struct, forbid_unknown_fields=True):
    run: Run
    why: Pause


def invitation(phone: Phone, listener: socket.socket) -> Json | None:
    """By address, since some phones cannot look a name up, and the pairing need not outlast the evening."""
    if not (code := phone.code):
        return None
    url = f"{network_urls(listener)[-1]}/camera#code={code}"
    return {"url": url, "qr": qr_code(url)}


def phone_routes(access: Access, phone: Phone) -> list[Route]:
    batches, looks = Queue(threads=1, places=8), Queue(threads=1, places=8)

    def admit(call: Call) -> None:
        phone.admit(call.request.headers.get("camera-token", ""))

    def join(call: Call) -> None:
        """Makes the caller the table's camera."""
        asked = call.json(_Join)
        phone.join(asked.code, asked.token)

    async def frames(call: Call) -> Json:
        """Takes a batch of the phone's frames, and says whether a key frame is needed."""
        arrived = time.monotonic()
        admit(call)
        batch = call.query(Batch)
        with batches.place():
            body = b"".join([chunk async for chunk in chunks(call.request, MOST_BATCH_MB * MB)])
            return {"needs_key": await batches.run(lambda: phone.receive(batch, body, arrived))}

    def pause(call: Call) -> None:
        """Says why the phone has stopped sending."""
        admit(call)
        asked = call.json(_Pause)
        phone.pause(asked.run, asked.why)

    def state(call: Call) -> Json:
        """Tells the phone how it is doing, and how it is aimed."""
        admit(call)
        phone.check_aim()
        return phone.view(call.language)

    def invite_another(_: Call) -> None:
        """Signs the phone out, and shows a new code on the display."""
        phone.invite_another()

    return [
        access.route("GET", "/camera", lambda _: page("phone/camera.html"), Who.ANYONE),
        access.route("PUT", _PATH, join, Who.ANYONE, most_bytes=1000),
        access.route("GET", _PATH, state, Who.ANYONE, most_bytes=1000, queue=looks),
        access.route("DELETE", _PATH, invite_another, Who.DISPLAY),
        access.route("POST", f"{_PATH}/frames", frames, Who.ANYONE),
        access.route("POST", f"{_PATH}/pause", pause, Who.ANYONE, most_bytes=1000),
    ]
