"""Setting a table up: settings, the date, aiming the camera, the set check, and erasing."""

import time
from collections.abc import Callable
from typing import Annotated, Literal, TypeVar

import numpy as np
from msgspec import Meta, Struct
from starlette.responses import Response
from starlette.routing import Route

from wallwatch_device.media.files.colour import Picture
from wallwatch_device.media.files.files import MB
from wallwatch_device.media.files.pictures import MAX_MEGAPIXELS, read_picture
from wallwatch_device.media.files.stills import jpeg, scaled_down
from wallwatch_device.store.refusals import NotFound
from wallwatch_device.store.views import Json
from wallwatch_device.table.aim import advice_on, judge_aim
from wallwatch_device.table.service import Table
from wallwatch_device.web.access import Access, Call
from wallwatch_device.web.queues import Queue
from wallwatch_engine.wording.phrase import _
from wallwatch_models.faces import FACES
from wallwatch_vision.view import View

T = TypeVar("T")

MOST_PICTURE_MB = 30
PREVIEW_S = 0.5
"""However many phones watch, the live picture and its verdict are worked out once in this time."""
_MEGAPIXELS_BESIDE_A_REVIEW = 13
"""A phone's usual picture. The largest of both would not fit in a Pi together."""
_SET_PIXELS = 4000
"""A checked picture is held for corrections, so its longer side is cut to this."""
_NO_PICTURE = _("The camera gives no picture.")
_YEAR_2025_S, _YEAR_2200_S = 1_735_689_600, 7_258_118_400


class _Date(Struct, forbid_unknown_fields=True):
    unix_s: Annotated[float, Meta(ge=_YEAR_2025_S, le=_YEAR_2200_S)]


class _Face(Struct, forbid_unknown_fields=True):
    tile: int
    face: str


class _Erase(Struct, forbid_unknown_fields=True):
    erase: Literal["everything"]


def setup_routes(access: Access, table: Table) -> list[Route]:
    previews, photographs = Queue(threads=1, places=100), Queue(threads=1, places=4)

    def set_date(call: Call) -> None:
        table.clock.set_date(call.json(_Date).unix_s)
        table.tidy()

    def look() -> tuple[Picture, View]:
        if not (seen := table.watch and table.watch.look()):
            raise NotFound(_NO_PICTURE)
        return seen

    @_shared
    def preview() -> bytes:
        return jpeg(scaled_down(look()[0], 1280))

    @_shared
    def aim() -> Json:
        image, view = look()
        walls = [wall.ends for wall in view.walls]
        judged = judge_aim(image, view)
        return {
            **vars(judged),
            "advice": advice_on(judged),
            "size": image.shape[1::-1],
            "walls": _plain(walls),
        }

    def set_view(_: Call) -> Json:
        latest = table.sets.latest
        check = latest and {"id": latest.id, "size": latest.image.shape[1::-1], **vars(latest.result)}
        return {"check": check, "enrolled": table.sets.enrolled, "faces": FACES}

    def uploaded(content: bytes) -> Picture:
        with table.reviews.held_back() as is_alone:
            most = MAX_MEGAPIXELS if is_alone else _MEGAPIXELS_BESIDE_A_REVIEW
            return scaled_down(read_picture(content, enough=_SET_PIXELS, most_megapixels=most), _SET_PIXELS)

    def check_set(call: Call) -> Json:
        kind = call.request.headers.get("content-type", "")
        if call.body or kind.startswith(("image/", "application/octet-stream")):
            table.sets.check(uploaded(call.body))
        elif table.watch and (still := table.watch.still()) is not None:
            table.sets.check(still)
        else:
            raise NotFound(_NO_PICTURE)
        return set_view(call)

    def correct_face(call: Call) -> Json:
        asked = call.json(_Face)
        table.sets.correct(asked.tile, asked.face)
        return set_view(call)

    def set_picture(_call: Call) -> Response:
        if not (latest := table.sets.latest):
            raise NotFound(_("No set has been checked."))
        return _picture(jpeg(scaled_down(latest.image, 2400)))

    def enrol(call: Call) -> Json:
        if call.request.method == "DELETE":
            table.sets.forget()
        else:
            table.sets.enrol()
        if table.watch:
            table.watch.renew_watcher()
        return set_view(call)

    def erase(call: Call) -> None:
        call.json(_Erase)
        table.erase()

    return [
        access.route("PUT", "/api/v1/date", set_date),
        access.route("GET", "/api/v1/camera/picture.jpg", lambda _: _picture(preview()), queue=previews),
        access.route("GET", "/api/v1/camera/aim", lambda _: aim(), queue=previews),
        access.route("GET", "/api/v1/set", set_view),
        access.route(
            "POST", "/api/v1/set/check", check_set, most_bytes=MOST_PICTURE_MB * MB, queue=photographs
        ),
        access.route("POST", "/api/v1/set/corrections", correct_face, queue=photographs),
        access.route("GET", "/api/v1/set/picture.jpg", set_picture, queue=photographs),
        access.route("PUT", "/api/v1/set/enrolment", enrol, queue=photographs),
        access.route("DELETE", "/api/v1/set/enrolment", enrol, queue=photographs),
        access.route("POST", "/api/v1/erase", erase),
    ]


def _plain(points: object) -> object:
    return np.asarray(points, float).round().tolist()


def _shared(work: Callable[[], T]) -> Callable[[], T]:
    """For one thread. The time counts from the end of the work, so a slow device gets its rest too."""
    latest: tuple[T, float] | None = None

    def fresh() -> T:
        nonlocal latest
        if not latest or time.monotonic() - latest[1] >= PREVIEW_S:
            latest = work(), time.monotonic()
        return latest[0]

    return fresh


def _picture(content: bytes) -> Response:
    return Response(content, media_type="image/jpeg")
