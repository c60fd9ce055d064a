"""Cameras that run too fast, freeze, or have pixels that are not square."""

import io
import threading
import time
from contextlib import contextmanager, suppress
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, islice
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest

from wallwatch_device.media.cameras import camera_named, network, usb
from wallwatch_device.media.cameras.camera import CameraLost
from wallwatch_device.media.cameras.live import FreezeWatch


def noise(seed):
    return np.random.default_rng(seed).integers(0, 256, (48, 70, 3), np.uint8)


@pytest.fixture
def webcam(monkeypatch):
    """A USB camera on a clock of its own, whose frames come up to 15 ms early or late."""

    def plug_in(fps, picture=noise):
        frames, jitter, clock = count(1), np.random.default_rng(0), SimpleNamespace(frame=0, s=0.0)

        def grab():
            clock.frame = next(frames)
            clock.s = max(clock.s, clock.frame / fps + jitter.uniform(-0.015, 0.015))
            return True

        capture = SimpleNamespace(
            isOpened=lambda: True,
            set=lambda *_: True,
            grab=grab,
            retrieve=lambda: (True, picture(clock.frame)),
            release=lambda: None,
        )
        monkeypatch.setattr(cv2, "VideoCapture", lambda _: capture)
        monkeypatch.setattr(usb, "time", SimpleNamespace(monotonic=lambda: clock.s))
        return camera_named("usb:0"), clock

    return plug_in


@pytest.mark.parametrize("fps", [5, 10, 12, 15, 24, 25, 30, 50, 60])
def test_a_camera_at_any_rate_gives_ten_frames_a_second_that_are_evenly_and_truly_timed(webcam, fps):
    camera, clock = webcam(fps)
    given, taken = np.array([(shot.t, clock.s) for shot in islice(camera.shots(0), 200)]).T
    assert 199 / np.ptp(given) == pytest.approx(min(fps, 10), rel=0.01)
    assert np.diff(given).min() > 0.0999
    assert abs(given - taken).max() < 0.0501


@pytest.mark.parametrize("buffers", [1, 4])
def test_a_frozen_camera_is_lost_until_its_picture_moves_again(webcam, buffers):
    frozen = range(50, 200)
    camera, clock = webcam(10, lambda n: noise(49 - n % buffers if n in frozen else n))
    with pytest.raises(CameraLost, match="frozen"):
        list(islice(camera.shots(0), 1000))
    assert clock.s == pytest.approx(15, abs=0.2)
    while clock.frame < frozen[-1]:
        with pytest.raises(CameraLost, match="frozen"):
            next(camera.shots(0))
    assert len(list(islice(camera.shots(0), 200))) == 200


def test_a_covered_lens_is_not_called_frozen(webcam):
    camera, _ = webcam(10, lambda _: np.zeros((48, 64, 3), np.uint8))
    assert len(list(islice(camera.shots(0), 300))) == 300


def test_a_table_at_rest_is_frozen_only_if_a_key_frame_repeats_it_too():
    watch = FreezeWatch()
    for n in range(900):
        watch.check(n / 10, noise(n // 300), is_key=n % 300 == 0)
    with pytest.raises(CameraLost, match="frozen"):
        watch.check(90, noise(2))


@contextmanager
def streaming(codec, kind, pictures, aspect=1):
    with av.open(data := io.BytesIO(), "w", kind) as file:
        stream = file.add_stream(codec, 10, {"g": "10", "qp": "20", "threads": "1"}, width=70, height=48)
        stream.pix_fmt = "yuvj420p"
        stream.codec_context.sample_aspect_ratio = Fraction(aspect)
        for picture in pictures:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        file.mux(stream.encode(None))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            with suppress(OSError):
                self.wfile.write(data.getvalue())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield camera_named(f"http://127.0.0.1:{server.server_port}/")
        server.shutdown()


STREAMS = [("h264", "mpegts"), ("h264", "flv"), ("mjpeg", "mpjpeg")]


@pytest.mark.parametrize(("codec", "kind"), STREAMS)
def test_a_streams_wide_pixels_are_made_square(codec, kind):
    with streaming(codec, kind, map(noise, range(10)), aspect=2) as camera:
        assert next(camera.shots(time.monotonic())).image().shape == (48, 140, 3)


@pytest.mark.parametrize(("codec", "kind"), STREAMS)
@pytest.mark.parametrize(("last_new", "cause"), [(20, "frozen"), (200, "closed the stream")])
def test_a_stream_that_freezes_is_lost(monkeypatch, codec, kind, last_new, cause):
    ticks = count()
    monkeypatch.setattr(network, "time", SimpleNamespace(monotonic=lambda: next(ticks) / 10))
    with (
        streaming(codec, kind, (noise(min(n, last_new)) for n in range(200))) as camera,
        pytest.raises(CameraLost, match=cause),
    ):
        list(camera.shots(0))
