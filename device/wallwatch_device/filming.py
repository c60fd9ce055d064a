"""Says what was likely wrong with the filming, when a recording gives no deal or an unverified one."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from wallwatch_device.media.files.video import Frame
from wallwatch_engine import DealReport
from wallwatch_engine.wording.phrase import Phrase, _
from wallwatch_vision.view import View

_CUT_OFF_S = 3
_SHORT_S = 3
_FEWEST_LINES = 600
"""For tiles 18 pixels wide, on a table of about 34."""
_BEYOND = _("a wall seems to lie beyond the {place}: raise the camera, or aim it that way")
_SIDES = {
    "bottom": _("bottom of the picture"),
    "right": _("right of the picture"),
    "top": _("top of the picture"),
    "left": _("left of the picture"),
}


class Filming:
    def __init__(self) -> None:
        self._cut_off_s = Counter[str]()
        self._seconds = 0
        self._second, self._saw_walls = -1, False
        self._sample: Frame | None = None
        """One from the second half, however long the recording turns out."""

    def is_due(self, frame: Frame) -> bool:
        return int(frame.t) > self._second

    def note(self, frame: Frame, view: View) -> None:
        self._second, self._seconds = int(frame.t), self._seconds + 1
        self._cut_off_s.update(view.out_of_view)
        self._saw_walls |= bool(view.walls)
        if self._seconds.bit_count() == 1:
            self._sample = frame

    def advice(self, deals: Sequence[DealReport]) -> list[str]:
        if deals and all(deal.verdict != "unverified" for deal in deals):
            return []
        aim = [
            str(_BEYOND.format(place=_SIDES[side]))
            for side, seconds in self._cut_off_s.items()
            if seconds >= _CUT_OFF_S
        ]
        if aim or deals or not self._sample:
            return aim
        return [str(_("no deal was found: {cause}", cause=self._cause(self._sample)))]

    def _cause(self, sample: Frame) -> Phrase:
        if self._saw_walls:
            return _(
                "the walls were seen, but no throw or take; "
                "film until the first tiles are taken, with the dice in view"
            )
        picture = sample.image()
        rows, columns = picture.shape[:2]
        dimmest, middle, brightest = np.percentile(picture[::8, ::8].mean(axis=2), (0.5, 50, 99.5))
        if brightest < 50:
            return _("the picture is dark; uncover the lens, or add light")
        if middle > 245:
            return _("the picture is washed out; lower the exposure, or move the lamp")
        if brightest - dimmest < 25:
            return _("the picture is blank; uncover the lens, and aim it at the table")
        if min(rows, columns) < _FEWEST_LINES:
            return _(
                "at {size} the tiles are too small; use the original, at 720p or more",
                size=f"{columns}×{rows}",
            )
        if self._seconds <= _SHORT_S:
            return _("less than {seconds} s was read, too little to hold one", seconds=self._seconds)
        return _(
            "four built walls were never seen; film from before the first throw, from above, "
            "in focus, and with the whole table filling the picture"
        )
