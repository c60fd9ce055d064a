"""One recording that a camera has cut into several files."""

import os
import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from math import inf
from pathlib import Path

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files.files import FilePath
from wallwatch_device.media.files.video import Frame, Video
from wallwatch_engine.wording.phrase import _

_GOPRO = re.compile(r"(G[HXP])(\d\d)(\d{4})|(G[HX][A-Z]{2})(\d{4})", re.IGNORECASE)
"""A chapter's number and then the recording's; or a loop's letters and then the chapter's number."""
_LAST_NUMBER = re.compile(r"\d{1,9}(?=\D*$)")


def recordings(paths: Sequence[str]) -> list[list[str]]:
    """Each recording's files in their order. Recordings keep the order of their first files in `paths`."""
    named = {_key(path): path for path in paths}
    earlier = {path: named[key] for path in paths if (key := _key(name_before(path))) in named}
    later = {before: path for path, before in earlier.items() if _goes_on(before, path)}
    found = []
    for path in paths:
        if later.get(earlier.get(path, "")) != path:
            found.append(files := [path])
            while files[-1] in later:
                files.append(later[files[-1]])
    return found


def name_before(path: FilePath) -> str:
    """What a camera would have called the file before this one; "" if it is the first."""
    path = Path(path)
    if (gopro := _GOPRO.fullmatch(path.stem)) and gopro[1]:
        kind, chapter, number = gopro[1], int(gopro[2]), gopro[3]
        first = f"GOPR{number}" if kind.upper() == "GP" else ""
        stem = f"{kind}{chapter - 1:02}{number}" if chapter > 1 else first
    elif (count := _LAST_NUMBER.search(path.stem)) and int(count[0]):
        digits = len(count[0]) if count[0].startswith("0") else 1
        stems = (_LAST_NUMBER.sub(f"{int(count[0]) - 1:0{n}}", path.stem) for n in (len(count[0]), digits))
        stem = next((stem for stem in stems if os.path.lexists(path.with_stem(stem))), "")
    else:
        stem = ""
    return str(path.with_stem(stem)) if stem else ""


def _key(path: str) -> str:
    return path and os.path.normpath(path)


def _goes_on(earlier: str, later: str) -> bool:
    """A GoPro's names say so. Other cameras count every file alike, so there the clocks must."""
    try:
        with Video(earlier) as first, Video(later) as second:
            return bool(_GOPRO.fullmatch(Path(later).stem)) or second.follows(first)
    except UnusableInput:
        return False


class Recording:
    """Reads files one after another as a `Video` is read, with times that run on through them."""

    def __init__(self, paths: Sequence[FilePath], *, mirror: bool = False) -> None:
        self._paths, self._mirror = paths, mirror
        self._lengths: list[float | None] = []
        for path in paths:
            try:
                with Video(path) as video:
                    self._lengths.append(video.duration_s)
            except UnusableInput as error:
                raise UnusableInput(self._about(path, str(error))) from None
        self.frame_s = video.frame_s
        self.duration_s = sum(filter(None, self._lengths)) if all(self._lengths) else None
        self.warnings: list[str] = []
        self.unread: list[str] = []

    def frames(self, start_s: float = 0.0, end_s: float = inf) -> Generator[Frame, None, None]:
        """`warnings` and `unread` are whole once this is ended or closed."""
        offset_s = 0.0
        for number, (path, length_s) in enumerate(zip(self._paths, self._lengths, strict=True), 1):
            if offset_s > end_s:
                return
            if number > 1:
                joint = _("the recording continues in {name}, from {t:.1f} s", name=_name(path), t=offset_s)
                self.warnings.append(str(joint))
            is_last = number == len(self._paths)
            last_s = 0.0
            if is_last or not length_s or start_s < offset_s + length_s:
                # A file is read from before the start if it may end before that: `Video` would refuse.
                from_s = min(round(start_s - offset_s, 6), inf if is_last else (length_s or 0) - 3)
                for frame in self._frames_of(path, from_s, end_s - offset_s, is_first=number == 1):
                    last_s = frame.t
                    if (t := round(offset_s + frame.t, 6)) >= start_s:
                        yield replace(frame, t=t)
            if not length_s or length_s <= last_s:
                length_s = last_s + self.frame_s
            offset_s = round(offset_s + length_s, 6)

    def _frames_of(self, path: FilePath, start_s: float, end_s: float, is_first: bool) -> Iterator[Frame]:
        with Video(path, mirror=self._mirror) as video:
            try:
                yield from video.frames(max(start_s, 0), end_s)
            except UnusableInput as error:
                if is_first or start_s > 0:
                    raise UnusableInput(self._about(path, str(error))) from None
                self.unread.append(self._about(path, str(error)))
            finally:
                self.warnings += (self._about(path, warning) for warning in video.warnings)
                self.unread += (self._about(path, warning) for warning in video.unread)

    def _about(self, path: FilePath, text: str) -> str:
        return text if path == self._paths[0] else str(_("in {name}, {cause}", name=_name(path), cause=text))


def _name(path: FilePath) -> str:
    return os.fsencode(Path(path).name).decode(errors="backslashreplace")
