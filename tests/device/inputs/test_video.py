import os
import re
import socket
import struct
import wave
from fractions import Fraction
from itertools import pairwise

import av
import cv2
import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.device.clips import (
    GREEN,
    RED,
    marked_picture,
    red_corner,
    tenths,
    time_shown,
    write_clip,
    write_counting_clip,
)
from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files.colour import Converter
from wallwatch_device.media.files.stills import still
from wallwatch_device.media.files.video import Video

KINDS = [
    ("a.mp4", {}),
    ("a.mov", {"codec": "hevc", "pixels": "yuv420p10le"}),
    ("a.mkv", {}),
    ("a.ts", {}),
    ("a.avi", {}),
    ("a.avi", {"codec": "mjpeg", "pixels": "yuvj422p"}),
    ("a.webm", {"codec": "libvpx-vp9"}),
    ("a.h264", {}),
]


def read(path, *span, **how):
    with Video(path, **how) as video:
        frames = list(video.frames(*span))
        return [frame.t for frame in frames], [frame.image() for frame in frames], video.warnings


@pytest.mark.parametrize(("name", "how"), KINDS)
def test_every_kind_of_file_gives_the_same_times_and_colours(tmp_path, name, how):
    times, pictures, warnings = read(write_clip(tmp_path / name, **how))
    assert times == pytest.approx(tenths(4))
    assert pictures[-1][20, 20].tolist() == pytest.approx(RED, abs=6)
    assert pictures[-1][80, 140].tolist() == pytest.approx(GREEN, abs=6)
    assert warnings == []


@pytest.mark.parametrize(("name", "how"), KINDS)
def test_a_span_holds_the_frames_of_that_time(tmp_path, name, how):
    times, pictures, warnings = read(write_counting_clip(tmp_path / name, **how), 7.45, 9)
    assert times == pytest.approx(tenths(1.6, start=7.5))
    assert [time_shown(picture) for picture in pictures] == pytest.approx(times)
    assert warnings == []


def test_a_start_past_the_end_is_refused(tmp_path):
    with pytest.raises(UnusableInput, match=r"ends at 3\.9 s"):
        read(write_clip(tmp_path / "a.mp4"), 60)


def test_times_count_from_the_first_frame(tmp_path):
    assert read(write_clip(tmp_path / "a.ts", tenths(2, start=3600)))[0] == pytest.approx(tenths(2))


@pytest.mark.parametrize("start", [0, 100])
def test_an_uneven_rate_keeps_its_times(tmp_path, start):
    times = [0, 0.1, 0.2, 1, 1.1, 2.5, 2.6]
    found, _, warnings = read(write_clip(tmp_path / "a.mkv", [start + t for t in times]))
    assert (found, warnings) == (pytest.approx(times), [])


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_span_keeps_its_times_where_the_rate_drops(tmp_path, name):
    times = tenths(8) + list(range(8, 40))
    with av.open(path := tmp_path / name, "w") as file:
        stream = file.add_stream("h264", 10, {"sc_threshold": "0", "bf": "0"}, width=160, height=96)
        for t in times:
            frame = av.VideoFrame.from_ndarray(marked_picture(), "bgr24")
            frame.pts, frame.time_base = round(t * 10), Fraction(1, 10)
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
    assert read(path, 7, 10)[0] == pytest.approx([*tenths(1, start=7), 8, 9, 10])


def test_a_jump_forward_is_kept_and_told(tmp_path):
    times, _, warnings = read(write_clip(tmp_path / "a.mkv", tenths(1) + tenths(1, start=60)))
    assert times[10] == 60
    assert warnings == ["the recording has no frames from 0.9 s to 60.0 s"]


def test_joined_files_run_on_through_a_step_back_and_a_change_of_size(tmp_path):
    first = write_clip(tmp_path / "1.ts", tenths(4, start=50))
    second = write_clip(tmp_path / "2.ts", picture=lambda: marked_picture(320, 240))
    joined = tmp_path / "joined.ts"
    joined.write_bytes(first.read_bytes() + second.read_bytes())
    times, pictures, warnings = read(joined)
    assert times == pytest.approx(tenths(8))
    assert (pictures[0].shape, pictures[-1].shape) == ((96, 160, 3), (240, 320, 3))
    assert any("steps back" in warning for warning in warnings)
    assert read(joined, 6.5, 6.5)[1][0].shape == (240, 320, 3)


@pytest.mark.parametrize(
    ("matrix", "corner", "shape"),
    [  # what ffmpeg shows for each
        ((0, -1, 1, 0), "bottom left", (160, 96)),
        ((-1, 0, 0, -1), "bottom right", (96, 160)),
        ((0, 1, -1, 0), "top right", (160, 96)),
        ((-1, 0, 0, 1), "top right", (96, 160)),
        ((1, 0, 0, -1), "bottom left", (96, 160)),
        ((0, 1, 1, 0), "top left", (160, 96)),
        ((0, -1, -1, 0), "bottom right", (160, 96)),
    ],
)
def test_a_turn_or_flip_in_the_tags_is_applied(tmp_path, matrix, corner, shape):
    path = write_clip(tmp_path / "a.mp4", tenths(0.3))
    data = bytearray(path.read_bytes())
    a, b, c, d = (n << 16 for n in matrix)
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, a, b, 0, c, d)
    path.write_bytes(data)
    picture = read(path)[1][-1]
    assert (red_corner(picture), picture.shape[:2]) == (corner, shape)


def test_wide_pixels_are_made_square(tmp_path):
    with av.open(tmp_path / "a.mp4", "w") as file:
        stream = file.add_stream("h264", 10, width=120, height=96)
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)
        file.mux(stream.encode(av.VideoFrame.from_ndarray(marked_picture(), "bgr24")) + stream.encode(None))
    assert read(tmp_path / "a.mp4")[1][0].shape == (96, 160, 3)


def test_a_heic_photograph_is_no_video_of_one_frame(tmp_path):
    pillow_heif.from_bytes("BGR", (160, 96), marked_picture().tobytes()).save(tmp_path / "a.heic")
    with pytest.raises(UnusableInput, match="a photograph"):
        Video(tmp_path / "a.heic")


def test_mirror_swaps_left_and_right(tmp_path):
    assert red_corner(read(write_clip(tmp_path / "a.mp4"), mirror=True)[1][0]) == "top right"


@pytest.mark.parametrize("matrix", ["itu601", "itu709", "bt2020"])
@pytest.mark.parametrize("levels", ["MPEG", "JPEG"])
@pytest.mark.parametrize("size", [(160, 96), (161, 97), (162, 98)])
def test_colours_follow_the_tagged_matrix_and_range(matrix, levels, size):
    frame = av.VideoFrame.from_ndarray(marked_picture(*size), "bgr24")
    picture = Converter()(frame.reformat(format="yuv420p", dst_colorspace=matrix, dst_color_range=levels))
    assert picture[20, 20].tolist() == pytest.approx(RED, abs=4)
    assert picture[80, 140].tolist() == pytest.approx(GREEN, abs=4)


@pytest.mark.parametrize(("transfer", "paper_white", "grey_card"), [(16, 0.58, 0.38), (18, 0.75, 0.38)])
def test_hdr_white_is_white_and_its_grey_card_is_mid_grey(transfer, paper_white, grey_card):
    """The signal levels are the reference ones of ITU-R BT.2408."""
    signal = np.zeros((32, 96, 3), np.uint8)
    signal[:, 32:64], signal[:, 64:] = round(255 * grey_card), round(255 * paper_white)
    frame = av.VideoFrame.from_ndarray(signal, "bgr24").reformat(
        format="yuv420p10le", dst_colorspace="bt2020"
    )
    frame.color_trc = transfer
    black, grey, white = Converter()(frame)[16, 16::32].mean(axis=1)
    assert black < 4
    assert 100 < grey < 125
    assert white > 220


@pytest.mark.parametrize(
    ("size", "seen"),
    [((3840, 2160), (1920, 1080)), ((2160, 3840), (1080, 1920)), ((2560, 1440), (2560, 1440))],
)
def test_large_frames_are_scaled_down(size, seen):
    assert Converter()(av.VideoFrame(*size, "yuv420p")).shape[1::-1] == seen


@pytest.mark.parametrize(
    "name", ["stół 4: 东风.mp4", "http:a.mp4", "concat:a|b.mp4", "100%d.mp4", "\udcb3.mp4"]
)
def test_any_name_is_only_a_name(tmp_path, monkeypatch, name):
    write_clip(tmp_path / "a.mp4").rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert len(read(name)[0]) == 40


@pytest.mark.parametrize(
    ("name", "options"), [("a.mkv", {}), ("a.mkv", {"live": "1"}), ("a.mp4", {"movflags": "faststart"})]
)
def test_a_file_cut_short_gives_what_it_holds_with_a_warning(tmp_path, name, options):
    noise = np.random.default_rng(0)
    path = write_clip(
        tmp_path / name, picture=lambda: noise.integers(0, 255, (64, 64, 3), "u1"), options=options
    )
    os.truncate(path, path.stat().st_size // 2)
    times, _, warnings = read(path)
    assert 10 < len(times) < 30
    assert any("cut short" in warning for warning in warnings)


def test_an_unfinished_mp4_is_explained(tmp_path):
    path = write_clip(tmp_path / "a.mp4")
    os.truncate(path, path.read_bytes().index(b"moov") - 100)
    with pytest.raises(UnusableInput, match="no index"):
        Video(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"notes from table 4\n" * 100, "text file"),
        (b'{"t": 1, "event": "end"}\n', "wallwatch check"),
        (bytes(5000), "not a video"),
        (cv2.imencode(".png", marked_picture())[1].tobytes(), "a photograph"),
        (cv2.imencode(".jpg", marked_picture())[1].tobytes(), "a photograph"),
    ],
    ids=["empty", "text", "log", "zeros", "png", "jpeg"],
)
def test_other_files_named_mp4_are_refused(tmp_path, content, cause):
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(UnusableInput, match=cause):
        read(tmp_path / "a.mp4")


def test_sound_only_is_refused(tmp_path):
    with wave.open(str(tmp_path / "a.mp4"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))
    with pytest.raises(UnusableInput, match="sound only"):
        Video(tmp_path / "a.mp4")


def test_a_pipe_is_refused_without_waiting_on_it(tmp_path):
    os.mkfifo(tmp_path / "a.mp4")
    with pytest.raises(UnusableInput, match="pipe"):
        Video(tmp_path / "a.mp4")


def test_huge_frames_are_refused(tmp_path):
    path = write_clip(tmp_path / "a.avi", tenths(0.3), codec="mjpeg", pixels="yuvj420p")
    data = path.read_bytes().replace(struct.pack("<II", 160, 96), struct.pack("<II", 16000, 9600))
    path.write_bytes(data.replace(struct.pack(">HH", 96, 160), struct.pack(">HH", 9600, 16000)))
    with pytest.raises(UnusableInput, match="too large"):
        read(path)


@pytest.mark.parametrize("name", ["list.mp4", "list.m3u8", "list.ffconcat"])
@pytest.mark.parametrize(
    "script",
    [
        "ffconcat version 1.0\nfile other.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\nother.ts\n#EXT-X-ENDLIST\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\nhttp://127.0.0.1:{port}/a.ts\n#EXT-X-ENDLIST\n",
    ],
    ids=["concat", "playlist", "address"],
)
def test_a_file_cannot_lead_the_decoder_elsewhere(tmp_path, name, script):
    write_clip(tmp_path / "other.ts", tenths(1))
    with socket.create_server(("127.0.0.1", 0)) as server:
        (tmp_path / name).write_text(script.format(port=server.getsockname()[1]))
        with pytest.raises(UnusableInput, match="text file"):
            Video(tmp_path / name)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.fixture(scope="module", params=["a.mp4", "a.mkv", "a.ts", "a.avi"])
def whole_clip(request, tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("whole") / request.param, tenths(5))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(damage=st.randoms(use_true_random=True), start_s=st.sampled_from([0, 4]))
def test_damage_gives_advancing_frames_and_a_warning_if_many_are_lost_or_a_refusal(
    whole_clip, damage, start_s
):
    data = bytearray(whole_clip.read_bytes())
    for _ in range(damage.choice([1, 10, 60])):
        data[damage.randrange(len(data))] = damage.randrange(256)
    path = whole_clip.with_stem("damaged")
    path.write_bytes(data)
    try:
        times, pictures, warnings = read(path, start_s)
    except UnusableInput as error:
        assert re.search("damaged|cut short|cannot be decoded|too large|no pictures|ends at", str(error))
        return
    assert times[0] >= start_s and all(before < after for before, after in pairwise(times))
    assert all(picture.shape[2:] == (3,) and picture.size for picture in pictures)
    # A transport stream states no length, so it may lose its ends in silence.
    assert start_s or warnings or path.suffix == ".ts" or len(times) >= 35


@pytest.mark.parametrize(("t", "shown"), [(-1, 0), (0, 0), (1.25, 1.2), (8, 8), (12.5, 11.9)])
def test_a_still_is_the_frame_on_show(tmp_path, t, shown):
    jpeg = still(write_counting_clip(tmp_path / "a.mp4"), t)
    assert time_shown(cv2.imdecode(np.frombuffer(jpeg, np.uint8), 1)) == shown


def test_there_is_no_still_long_after_the_end(tmp_path):
    assert still(write_clip(tmp_path / "a.mp4"), 30) is None
