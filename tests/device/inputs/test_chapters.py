"""One recording in several files."""

import os
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from tests.device.clips import tenths, time_shown
from wallwatch_device.media.files.chapters import Recording, recordings
from wallwatch_device.media.files.stills import still


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def chapter(name, first=0, *, date=None, clock_s=0, options=None):
    """Four seconds, which show the numbers from `first` on."""
    with av.open(name, "w", options=options) as file:
        if date:
            file.metadata["creation_time"] = f"2027-03-06T{date}Z"
        stream = file.add_stream("h264", 10, {"g": "10", "threads": "1"}, width=128, height=64)
        for n in range(40):
            bars = np.unpackbits(np.uint8(first + n)).repeat(16) * 255
            frame = av.VideoFrame.from_ndarray(np.tile(bars[:, None], (64, 1, 3)), "bgr24")
            frame.pts, frame.time_base = clock_s * 10 + n, Fraction(1, 10)
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
    return name


@pytest.mark.parametrize(
    "grouped",
    [
        "GX010042 GX020042 GX030042 | GX010043 GX020043",
        "GOPR0007 GP010007 GP020007 | GOPR0008",
        "GHAA0009 GHAA0010 | GHAB0011",
        "GH010042 | GH030042 GH040042",
        "table-1 | table-2",
    ],
)
def test_a_gopros_chapters_are_known_by_name_in_any_order(grouped):
    meant = [[f"{stem}.MP4" for stem in stems.split()] for stems in grouped.split("|")]
    names = sorted((name for files in meant for name in files), reverse=True)
    chapter("clip.mp4")
    for name in names:
        os.link("clip.mp4", name)
    assert sorted(recordings(names)) == sorted(meant)


def test_other_cameras_files_are_joined_only_where_their_clocks_run_on():
    dates = {9: "10:00:00", 10: "10:00:04", 11: "10:00:09", 12: "10:00:30", 13: "10:00:30"}
    dated = [chapter(f"clip {n}.mov", date=date) for n, date in dates.items()]
    streams = [chapter(f"0000{n}.ts", clock_s=clock_s) for n, clock_s in enumerate([10, 14, 10])]
    assert recordings(dated + streams) == [dated[:3], dated[3:4], dated[4:], streams[:2], streams[2:]]


def test_a_chapter_that_will_not_open_costs_only_itself():
    names = [chapter("GX010001.MP4"), chapter("GX020001.MP4"), "GX030001.MP4"]
    Path(names[2]).write_bytes(bytes(1000))
    assert recordings(names) == [names[:2], names[2:]]


@pytest.mark.parametrize(
    ("suffix", "options"), [("mp4", None), ("ts", None), ("mkv", None), ("mkv", {"live": "1"})]
)
@pytest.mark.parametrize(("start_s", "end_s"), [(0, 11.9), (3.95, 4.2), (7.5, 9), (9, 11.9)])
def test_times_run_on_through_the_chapters(suffix, options, start_s, end_s):
    recording = Recording([chapter(f"{n}.{suffix}", 40 * n, options=options) for n in range(3)])
    frames = list(recording.frames(start_s, end_s + 0.01))
    times = [t for t in tenths(12) if start_s <= t <= end_s]
    assert [frame.t for frame in frames] == pytest.approx(times)
    assert [time_shown(frame.image()) for frame in frames] == times


def test_a_still_comes_from_its_chapter():
    jpeg = still(chapter("1.mp4"), 6.5, continued_in=[chapter("2.mp4", 40)])
    assert time_shown(cv2.imdecode(np.frombuffer(jpeg, np.uint8), 1)) == 6.5


def test_what_a_chapter_has_lost_is_named_and_leaves_a_hole():
    names = [chapter(f"{n}.mp4", 40 * n, options={"movflags": "faststart"}) for n in range(3)]
    whole = Path(names[1]).read_bytes()
    Path(names[1]).write_bytes(whole[: (whole.index(b"mdat") + len(whole) * 3) // 4 - 200])
    recording = Recording(names)
    last = list(recording.frames())[-1]
    assert (last.t, time_shown(last.image())) == (11.9, 11.9)
    assert any(warning.startswith("in 1.mp4, the file is cut short") for warning in recording.unread)
