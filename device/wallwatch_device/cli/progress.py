"""Progress bars on standard error, where that is a terminal."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

from wallwatch_device.cli.terminal import printable

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_REDRAW_S = 0.2


class Bars:
    """One bar for each input in hand."""

    def __init__(self, inputs: int) -> None:
        self._inputs = inputs
        self._finished = 0
        self._wanted = sys.stderr.isatty()
        self._display: Progress | None = None
        self._bars: dict[str, TaskID] = {}
        self._drawn_at = time.monotonic()

    def update(self, name: str, done: float, total: float | None) -> None:
        if not self._wanted or time.monotonic() - self._drawn_at < _REDRAW_S:
            return
        self._drawn_at = time.monotonic()
        display = self._display = self._display or _display()
        if name not in self._bars:
            place = f"{self._finished + len(self._bars) + 1}/{self._inputs} " if self._inputs > 1 else ""
            self._bars[name] = display.add_task(place + printable(Path(name).name), total=total)
        display.update(self._bars[name], completed=done)
        display.start()
        display.refresh()

    def finish(self, name: str) -> None:
        self._finished += 1
        if self._display and name in self._bars:
            self._display.remove_task(self._bars.pop(name))

    def hide(self) -> None:
        """Clears the bars away until the next update, so that a result can be printed."""
        if self._display and self._display.live.is_started:
            self._display.stop()


def _display() -> "Progress":
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(text_format_no_percentage="{task.completed:.0f} s"),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
