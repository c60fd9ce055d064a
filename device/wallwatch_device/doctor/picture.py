"""The camera, and what it shows."""

import time
from dataclasses import dataclass

from wallwatch_device.doctor.diagnosis import Diagnosis, State
from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.cameras import camera_named
from wallwatch_device.media.cameras.camera import STALL_S, Camera, CameraLost
from wallwatch_device.media.cameras.feed import Feed
from wallwatch_device.media.files.colour import Picture
from wallwatch_device.replay import new_watcher
from wallwatch_device.table.aim import SMALLEST_TILE_PX, Aim, advice_on, judge_aim
from wallwatch_vision.view import View

SETTLED_S = 3.0
"""Focus and exposure have had time to settle."""
SEARCH_S = 12.0
OPENING_S = 20.0
LEAST_FPS = 8
MOST_BURNT_OUT = 0.01
"""The share of the picture. Tiles and dice are the brightest things in it, and a small part of it."""
_CHECK_THE_CABLE = "Stop whatever else uses it. Check its cable, with the power off if that is a ribbon."


@dataclass(frozen=True)
class Look:
    image: Picture
    view: View
    fps: float | None


def examine_named(name: str, tile_mm: float, can_see: bool) -> list[Diagnosis]:
    if name.lower() == "none":
        advice = "Name one with --camera. A Pi's needs python3-picamera2, from apt."
        return _without_picture(Diagnosis("camera", "warning", "There is no camera to examine.", advice))
    if name.lower() == "phone":
        return _without_picture(Diagnosis("camera", "skipped", "A phone's aim is judged on the display."))
    try:
        camera = camera_named(name)
    except UnusableInput as error:
        advice = "Mend that, or name another with --camera."
        return _without_picture(Diagnosis("camera", "bad", f"It cannot be used: {error}.", advice))
    if not can_see:
        return _without_picture(Diagnosis("camera", "skipped", "It needs the nets."))
    return examine_camera(camera, tile_mm)


def examine_camera(camera: Camera, tile_mm: float) -> list[Diagnosis]:
    try:
        look = _look(camera)
    except CameraLost as error:
        advice = error.advice or _CHECK_THE_CABLE
        return _without_picture(Diagnosis("camera", "bad", f"Camera {camera.name} is lost: {error}.", advice))
    return [_camera(camera.name, look), *examine_picture(look.image, look.view, tile_mm)]


def examine_picture(image: Picture, view: View, tile_mm: float) -> list[Diagnosis]:
    aim = judge_aim(image, view)
    return [
        _worded("view", aim),
        _scale(aim.tile_px, tile_mm),
        # A dark picture has no edges to judge by.
        Diagnosis("sharpness", "skipped", "It needs more light.")
        if aim.light == "dark"
        else _worded("sharpness", aim),
        (aim.light == "good" and _burnt_out(image)) or _worded("light", aim),
    ]


def _look(camera: Camera) -> Look:
    """Watches, as the service would, until the walls are found or it is plain that they will not be."""
    feed, watcher = Feed(camera), new_watcher()
    times: list[float] = []
    image, dropped = None, 0
    feed.start()
    try:
        deadline = time.monotonic() + OPENING_S
        while not feed.ended or feed.trouble:
            if feed.trouble or time.monotonic() > deadline:
                raise CameraLost(feed.trouble or "it gives no frames", feed.advice)
            if not (shot := feed.take(0.2)):
                continue
            dropped = feed.dropped
            times.append(shot.t)
            if watcher.wants(shot.t):
                watcher.perceive(watcher.frame(shot.t, image := shot.image()))
            if shot.t - times[0] >= (SETTLED_S if watcher.view.walls else SEARCH_S):
                break
            deadline = time.monotonic() + STALL_S
    finally:
        feed.stop()
    if image is None:
        raise CameraLost("it gives no frames")
    fps = (len(times) + dropped - 1) / (times[-1] - times[0]) if len(times) > 1 else None
    return Look(image, watcher.view, fps)


def _camera(name: str, look: Look) -> Diagnosis:
    rows, columns = look.image.shape[:2]
    rate = "one frame" if look.fps is None else f"{look.fps:.0f} frames a second"
    found = f"Camera {name} gives {columns}×{rows}, {rate}."
    if round(look.fps or 0) < LEAST_FPS:
        advice = "Quick takes will be missed. Add light, or set the camera to 10 frames a second."
        return Diagnosis("camera", "warning", found, advice)
    return Diagnosis("camera", "good", found)


def _burnt_out(image: Picture) -> Diagnosis | None:
    if (share := (image[::4, ::4].min(axis=2) >= 245).mean()) <= MOST_BURNT_OUT:
        return None
    found = f"{share:.0%} of the picture is burnt out, and tiles and dice with it."
    return Diagnosis("light", "warning", found, "Lower the camera's exposure, or use a lighter cloth.")


def _scale(tile_px: float | None, tile_mm: float) -> Diagnosis:
    if not tile_px:
        return Diagnosis("scale", "skipped", "It is measured on the walls.")
    found = (
        f"{tile_px / tile_mm:.2f} pixels a millimetre, for {tile_mm:g} mm tiles: {tile_px:.0f} across each."
    )
    if tile_px < SMALLEST_TILE_PX:
        advice = f"A tile needs {SMALLEST_TILE_PX}. Lower the camera, or use one with more pixels."
        return Diagnosis("scale", "bad", found, advice)
    return Diagnosis("scale", "good", found)


def _worded(check: str, aim: Aim) -> Diagnosis:
    """In the words of the first-run guide, whose first sentence says what is seen and the rest what to do."""
    found, stop, remedy = str(advice_on(aim)[check]).partition(". ")
    # Between hands there are no walls, and nothing need be wrong.
    states: dict[str, State] = {"good": "good", "no-walls": "warning"}
    return Diagnosis(check, states.get(getattr(aim, check), "bad"), found + stop.strip(), remedy or None)


def _without_picture(camera: Diagnosis) -> list[Diagnosis]:
    unseen = ("view", "scale", "sharpness", "light")
    return [camera, *(Diagnosis(check, "skipped", "It needs a picture.") for check in unseen)]
