"""A plain verdict on the camera's view, sharpness and light."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from wallwatch_device.media.files.colour import Picture
from wallwatch_engine.names import SIDES
from wallwatch_engine.wording.phrase import Phrase, _
from wallwatch_vision.view import View

SMALLEST_TILE_PX = 18
EDGE_MARGIN_TILES = 1.5


@dataclass(frozen=True)
class Aim:
    view: Literal["good", "no-walls", "cut-off", "too-far"]
    sharpness: Literal["good", "blurred"]
    light: Literal["good", "dark", "bright"]
    tile_px: float | None
    out_of_view: tuple[str, ...] = ()
    """The sides of the picture at which the table is cut off, if they are known."""


def judge_aim(image: Picture, view: View) -> Aim:
    grey = np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), np.uint8)
    sides = _out_of_view(view, grey.shape)
    return Aim("cut-off" if sides else _view(view), _sharpness(grey), _light(grey), view.pitch_px, sides)


def _out_of_view(view: View, shape: tuple[int, ...]) -> tuple[str, ...]:
    """A wall that is only just inside counts too, since its owner's tiles are not."""
    margin = EDGE_MARGIN_TILES * (view.pitch_px or 0)
    sides = set(view.out_of_view)
    for x, y in (end for wall in view.walls for end in wall.ends):
        room = {"bottom": shape[0] - y, "right": shape[1] - x, "top": y, "left": x}
        sides.update(side for side in room if room[side] < margin)
    return tuple(side for side in SIDES if side in sides)


def _view(view: View) -> Literal["good", "no-walls", "cut-off", "too-far"]:
    if not view.walls or not view.pitch_px:
        return "no-walls"
    if len(view.walls) < 4:
        return "cut-off"
    return "too-far" if view.pitch_px < SMALLEST_TILE_PX else "good"


def _sharpness(grey: Picture) -> Literal["good", "blurred"]:
    """Blurring flattens a sharp picture's steepest edges, and does little to one that is blurred already."""
    return "blurred" if _steepest(grey, blur_px=2.5) > 0.68 * _steepest(grey, blur_px=0.7) else "good"


def _steepest(grey: Picture, blur_px: float) -> float:
    smooth = cv2.GaussianBlur(grey, (0, 0), blur_px)
    across, down = (cv2.Sobel(smooth, cv2.CV_16S, *axis)[::3, ::3] for axis in ((1, 0), (0, 1)))
    return float(np.percentile(np.hypot(across, down), 99.8))


def _light(grey: Picture) -> Literal["good", "dark", "bright"]:
    sample = grey[::8, ::8]
    # The cloth may be black, so the brightest things in view decide.
    if np.percentile(sample, 99.5) < 70:
        return "dark"
    return "bright" if (sample > 250).mean() > 0.15 else "good"


_ADVICE = {
    "view.good": _("All four walls are in view."),
    "view.no-walls": _("No walls are seen. Build all four, with the whole table in the picture."),
    "view.cut-off": _("Part of the table is out of view. Centre the camera, or raise it."),
    "view.cut-off.bottom": _(
        "The table runs off the bottom of the picture. Point the camera more that way, or raise it."
    ),
    "view.cut-off.right": _(
        "The table runs off the right of the picture. Point the camera more that way, or raise it."
    ),
    "view.cut-off.top": _(
        "The table runs off the top of the picture. Point the camera more that way, or raise it."
    ),
    "view.cut-off.left": _(
        "The table runs off the left of the picture. Point the camera more that way, or raise it."
    ),
    "view.too-far": _("The tiles are too small. Lower the camera."),
    "sharpness.good": _("The picture is sharp."),
    "sharpness.blurred": _("The picture is blurred. Clean the lens, and focus."),
    "light.good": _("There is enough light."),
    "light.dark": _("It is too dark. Add light."),
    "light.bright": _("There is glare. Move or soften the lamp."),
}


def advice_on(aim: Aim) -> dict[str, Phrase]:
    """For each aspect, what is seen, and then what to do about it."""
    # With more than one side cut off, no turn of the camera would help.
    view = f"cut-off.{aim.out_of_view[0]}" if len(aim.out_of_view) == 1 else aim.view
    verdicts = {"view": view, "sharpness": aim.sharpness, "light": aim.light}
    return {aspect: _ADVICE[f"{aspect}.{verdict}"] for aspect, verdict in verdicts.items()}
