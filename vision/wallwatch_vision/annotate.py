"""Draws what the watcher sees over the picture it saw."""

import cv2
import numpy as np

from wallwatch_engine import events as ev
from wallwatch_models.runtime import Picture
from wallwatch_vision.view import Point, View

_WHITE, _GREY, _YELLOW, _CYAN = (255, 255, 255), (150, 150, 150), (0, 220, 255), (255, 230, 80)
_LATEST, _SURE = 8, 0.9


def _write(
    image: Picture, text: str, at: Point, size: float, colour: tuple[int, int, int], centred: bool = True
) -> None:
    scale, weight = size / 30, max(1, round(size / 16))
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, weight)
    x, y = round(at[0] - width / 2 * centred), round(at[1] + height / 2)
    cv2.rectangle(image, (x - 2, y - height - 2), (x + width + 2, y + 3), (30, 30, 30), -1)
    cv2.putText(image, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, scale, colour, weight, cv2.LINE_AA)


def _ring(image: Picture, at: Point, radius: float, colour: tuple[int, int, int]) -> None:
    cv2.circle(image, (round(at[0]), round(at[1])), round(radius), colour, 2, cv2.LINE_AA)


def _summary(event: ev.LogEvent) -> str:
    match event:
        case ev.Walls():
            detail = " ".join(f"{seat} {count or '?'}" for seat, count in event.stacks.items())
        case ev.Throw():
            detail = f"{event.by or '?'} " + "+".join(str(die or "?") for die in event.dice or ())
        case ev.Break():
            detail = f"after {event.wall}{event.after}"
        case ev.Take() | ev.Return():
            detail = f"{event.by or '?'} {' '.join(event.tiles)}"
        case ev.Expose() | ev.Discard():
            detail = f"{event.by or '?'} {event.face or '?'}"
        case _:
            detail = ""
    return f"{event.t:.1f} s  {event.__struct_config__.tag} {detail}" + "".join(
        f"  ({why})" for why in event.doubts
    )


def draw(image: Picture, view: View) -> Picture:
    """A copy with the evidence of stacks, dice, faces and hands, and the latest of the best history."""
    image = np.array(image)
    line = min(image.shape[:2]) / 42
    pitch = view.pitch_px or line
    for wall in view.walls:
        for stack in (stack for stack in wall.stacks if stack.height != 0 or stack.chance < _SURE):
            colour = _GREY if stack.height is None else _WHITE if stack.chance >= _SURE else _YELLOW
            _write(image, "?" if stack.height is None else str(stack.height), stack.at, 0.55 * pitch, colour)
    for at, label in (*view.dice, *view.open_tiles):
        _ring(image, at, 0.9 * pitch, _YELLOW)
        _write(image, str(label or "?"), (at[0], at[1] - 1.5 * pitch), 0.8 * pitch, _YELLOW)
    for at, side in view.hands:
        _ring(image, at, 0.4 * pitch, _CYAN)
        _write(image, side + " (East)" * (side == view.east), (at[0], at[1] + pitch), 0.7 * pitch, _CYAN)
    notes = ["The table cannot be seen"] * view.blind + [_summary(event) for event in view.history[-_LATEST:]]
    for row, note in enumerate(notes, 1):
        _write(image, note, (line / 2, 1.3 * line * row), 0.8 * line, _WHITE, centred=False)
    return image
