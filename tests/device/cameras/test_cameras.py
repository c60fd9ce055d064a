import math
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice, pairwise
from urllib.parse import unquote, urlsplit

import cv2
import numpy as np
import pytest

from tests.device.cameras.rtsp import rtsp_camera
from tests.device.table.doubles import ScriptedCamera, until, write_video
from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.cameras import camera_named, network
from wallwatch_device.media.cameras.camera import CameraLost
from wallwatch_device.media.cameras.feed import Feed
from wallwatch_device.media.cameras.file import FileCamera

BLUE = (200, 60, 20)


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "table: 4.mp4", seconds=1, fps=20, colour=BLUE)


@pytest.fixture
def stream():
    """A motion JPEG camera on this machine. The path says how it ends after 12 frames."""
    still = cv2.imencode(".jpg", np.full((48, 64, 3), BLUE, np.uint8))[1].tobytes()
    done = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path != "/locked" else 403)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            for _ in range(12 * (self.path != "/locked")):
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(still)}\r\n\r\n"
                self.wfile.write(head.encode() + still + b"\r\n")
            if self.path == "/stalls":
                done.wait(60)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://referee:hunter2@127.0.0.1:{server.server_port}"
        done.set()
        server.shutdown()


@pytest.fixture
def rtsp():
    with rtsp_camera(BLUE) as url:
        yield url


@pytest.fixture
def webcam(monkeypatch, video):
    """OpenCV's real capture, reading a file where the device would be, at a camera's pace."""
    real = cv2.VideoCapture

    class Paced:
        def __init__(self, number):
            self.capture = real(f"file:{video}" if number == 0 else f"file:{video}.absent")

        def grab(self):
            time.sleep(0.03)
            return self.capture.grab()

        def __getattr__(self, name):
            return getattr(self.capture, name)

    monkeypatch.setattr(cv2, "VideoCapture", Paced)


@pytest.mark.parametrize("kind", ["file", "http", "rtsp", "usb"])
def test_every_camera_gives_bgr_pictures_in_time_order(kind, video, stream, rtsp, webcam):
    camera = camera_named({"file": str(video), "http": stream, "rtsp": rtsp, "usb": "usb:0"}[kind])
    shots = []
    for shot in islice(camera.shots(time.monotonic()), 3):
        shots.append(shot)
        time.sleep(0.1)
    assert len(shots) == 3
    assert all(a.t < b.t for a, b in pairwise(shots))
    assert np.allclose(shots[0].image()[5, 5], BLUE, atol=12)


def test_a_file_plays_once_and_no_faster_than_it_was_recorded(video):
    started = time.monotonic()
    early = [shot.t - (time.monotonic() - started) for shot in FileCamera(video).shots(started)]
    assert len(early) == 20
    assert max(early) <= 0


@pytest.mark.parametrize(
    ("path", "cause"),
    [("/closes", "closed the stream"), ("/stalls", "stopped"), ("/locked", "403")],
)
def test_a_network_camera_that_fails_is_lost_without_telling_its_password(stream, monkeypatch, path, cause):
    monkeypatch.setattr(network, "STALL_S", 0.3)
    monkeypatch.setattr(network, "_OPENING_S", 2.0)
    camera = camera_named(stream + path)
    with pytest.raises(CameraLost, match=cause) as lost:
        list(camera.shots(time.monotonic()))
    assert "hunter2" not in f"{lost.value} {camera.name}"


@pytest.mark.parametrize(("name", "cause"), [("usb:0", "stopped"), ("usb:1", "unplugged")])
def test_a_usb_camera_that_fails_is_lost(webcam, name, cause):
    with pytest.raises(CameraLost, match=cause):
        list(camera_named(name).shots(time.monotonic()))


def test_frames_that_arrive_in_a_burst_keep_their_spacing_and_a_backlog_is_refused():
    timeline = network._Timeline()
    times = [timeline.taken(stamp, arrived) for stamp, arrived in [(7.0, 1.0), (7.1, 1.5), (7.2, 1.5)]]
    assert times == pytest.approx([1.0, 1.1, 1.2], abs=0.001)
    with pytest.raises(CameraLost, match="too late"):
        timeline.taken(7.3, 5.0)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("usb", "usb:0"), ("ftp://camera/x", "rtsp://"), ("rtsp://", "rtsp://"), ("absent.mp4", "no such file")],
)
def test_a_camera_that_cannot_exist_is_refused_with_the_cause(name, cause):
    with pytest.raises(UnusableInput, match=cause):
        camera_named(name)


def test_a_slow_reader_crosses_a_bounded_backlog_in_short_steps_to_the_newest_frame():
    feed = Feed(ScriptedCamera(until_s=9.9, patience_s=-math.inf))
    feed.start()
    until(lambda: feed.dropped == 74)
    assert feed.behind
    taken = [round(10 * shot.t) for shot in iter(lambda: feed.take(0), None)]
    assert taken == [*range(50, 99, 2), 99]
    assert not feed.behind
    feed.stop()


def test_a_patient_file_loses_no_frame_to_a_slow_reader(video):
    feed = Feed(FileCamera(video, patience_s=math.inf))
    feed.start()
    time.sleep(0.5)
    taken = list(iter(lambda: feed.take(30), None))
    assert (len(taken), feed.ended) == (20, True)


def test_a_lost_camera_is_reopened_until_it_returns():
    camera = ScriptedCamera(until_s=0)
    feed = Feed(camera, retry_s=0.01)
    camera.unplugged = True
    feed.start()
    until(lambda: camera.openings > 2)
    assert feed.trouble == "it is unplugged"
    camera.unplugged = False
    assert feed.take(30).t == 0
    assert feed.trouble is None
    feed.stop()


@pytest.mark.parametrize(
    "password", ["Pass#123", "Pass?123", "Pass/123", "123/Pass", "Pass@1/2:3", "Pass%zz[1]"]
)
def test_a_password_reaches_the_camera_whole_and_no_part_of_it_is_shown(password):
    camera = camera_named(f"rtsp://admin:{password}@camera:554/live")
    opened = urlsplit(camera._url)
    assert (camera.name, opened.hostname, unquote(opened.password)) == (
        "rtsp://camera:554",
        "camera",
        password,
    )
    for mistyped in (
        f"rtsp:/admin:{password}@camera",
        f"rstp://admin:{password}@camera",
        "rtsp://admin:Pass",
    ):
        with pytest.raises(UnusableInput) as refused:
            camera_named(mistyped)
        assert "Pass" not in str(refused.value)


def test_an_at_sign_in_a_cameras_path_stays_there():
    address = "http://admin:Pass@10.0.0.9:81/video?user=ola@example.org"
    camera = camera_named(address)
    assert (camera._url, "Pass" in camera.name) == (address, False)
