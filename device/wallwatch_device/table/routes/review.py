"""Uploading a recording for review."""

from typing import Annotated

from msgspec import Meta, Struct
from starlette.concurrency import run_in_threadpool
from starlette.routing import Route

from wallwatch_device.media.files.files import MB
from wallwatch_device.store.records import Review
from wallwatch_device.store.refusals import NoRoom, Refused
from wallwatch_device.store.store import Store
from wallwatch_device.table.reviews import MOST_UPLOAD_MB, Reviews
from wallwatch_device.web.access import Access, Call, chunks


class _Upload(Struct):
    name: Annotated[str, Meta(max_length=255)] = "recording"
    mirror: bool = False


def review_routes(access: Access, store: Store, reviews: Reviews) -> list[Route]:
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
                raise NoRoom(f"The recording could not be saved: {error.strerror}.") from None
            await run_in_threadpool(reviews.submit, record, asked.mirror)
        except BaseException as error:
            reviews.fail(record, str(error) if isinstance(error, Refused) else "the upload broke off")
            raise
        return record

    return [
        access.route("POST", "/api/v1/reviews", upload),
        access.route(
            "GET", "/api/v1/reviews", lambda _: {"reviews": store.reviews(), "most_mb": MOST_UPLOAD_MB}
        ),
        access.route("DELETE", "/api/v1/reviews/{id}", lambda call: reviews.delete(call.part("id"))),
    ]
