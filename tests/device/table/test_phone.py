"""The phone's side is played here by PyAV and httpx. tests/browser/test_phone.py has the real one."""

import time
from fractions import Fraction
from itertools import islice

import av
import pytest

from tests.device.table.doubles import picture_at, until
from tests.device.table.serving import deal
from tests.device.watching import ScriptedWatcher
from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.cameras import phone
from wallwatch_device.media.cameras.camera import CameraLost
from wallwatch_device.media.cameras.phone import HEAD, Batch, PhoneCamera

PATH = "/api/v1/camera/phone"
TOKEN = {"camera-token": "t" * 32}


def filmed(count, codec="h264", step_s=0.1):
    """A key frame and then four others, over and over. The phone's clock starts at 500 s."""
    encoder = av.CodecContext.create({"h264": "libx264", "vp8": "libvpx"}[codec], "w")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = 128, 96, "yuv420p", Fraction(1, 10)
    encoder.options = {"g": "5", "keyint_min": "5", "bf": "0", "sc_threshold": "0"}
    frames = [av.VideoFrame.from_ndarray(picture_at(2 * n), "bgr24") for n in range(count)]
    packets = [packet for frame in [*frames, None] for packet in encoder.encode(frame)]
    return [HEAD.pack(n, 500 + n * step_s, p.is_keyframe, p.size) + bytes(p) for n, p in enumerate(packets)]


def numbers(shots):
    return [round(shot.image().mean() / 8) for shot in shots]


def join(table, token=TOKEN):
    code = table.display()["phone"]["invitation"]["url"].partition("#code=")[2]
    body = {"code": code, "token": token["camera-token"]}
    table.player.put(PATH, json=body).raise_for_status()
    return body


def post(table, frames, run="a", sent_s=501, headers=TOKEN):
    query = {"run": run, "codec": "h264", "sent_s": sent_s}
    return table.player.post(f"{PATH}/frames", params=query, content=b"".join(frames), headers=headers)


@pytest.mark.parametrize("codec", ["h264", "vp8"])
def test_frames_keep_the_phones_times_however_they_arrive_and_none_comes_twice(codec):
    camera, frames = PhoneCamera(), filmed(8, codec)
    for sent, arrived, part in [
        (500.3, 10.3, frames[:3]),
        (500.5, 12.0, frames[:5]),
        (502, 12.1, frames[5:]),
    ]:
        assert not camera.receive(Batch("a", codec, sent), b"".join(part), arrived)
    shots = list(islice(camera.shots(started=9.0), 8))
    assert [shot.t for shot in shots] == pytest.approx([0.95 + n / 10 for n in range(8)])
    assert numbers(shots) == list(range(8))


def test_after_a_lost_frame_nothing_is_shown_until_a_key_frame():
    camera, frames = PhoneCamera(), filmed(7)
    assert camera.receive(Batch("a", "h264", 501), b"".join(frames[:2] + frames[3:5]), 11)
    assert not camera.receive(Batch("a", "h264", 501), b"".join(frames[5:]), 11)
    assert numbers(islice(camera.shots(0), 4)) == [0, 1, 5, 6]


def test_time_goes_on_through_a_new_run_and_an_ended_one_is_not_heard():
    camera, frames = PhoneCamera(), filmed(6)
    camera.receive(Batch("a", "h264", 501), frames[0], 11)
    camera.receive(Batch("b", "h264", 501), frames[0], 10)
    camera.receive(Batch("a", "h264", 501), frames[5], 11)
    camera.pause("a", "locked")
    camera.receive(Batch("b", "h264", 501), frames[1], 11)
    assert [shot.t for shot in islice(camera.shots(0), 3)] == pytest.approx([9.95, 11.95, 12.05])
    camera.pause("b", "locked")
    with pytest.raises(CameraLost, match="locked"):
        next(camera.shots(0))


def test_a_damaged_frame_is_never_shown_and_a_key_frame_is_asked_for(monkeypatch):
    monkeypatch.setattr(phone, "SILENCE_S", 0)
    camera, frames = PhoneCamera(), filmed(2)
    camera.receive(Batch("a", "h264", 501), HEAD.pack(0, 500, True, 40) + bytes(range(40)), time.monotonic())
    with pytest.raises(CameraLost, match="cut off"):
        next(camera.shots(0))
    assert camera.receive(Batch("a", "h264", 501), frames[1], time.monotonic())


@pytest.mark.parametrize(
    "body",
    [b"", b"text", HEAD.pack(0, 500, True, 9) + b"x", HEAD.pack(0, float("nan"), True, 1) + b"x"],
    ids=["empty", "text", "cut short", "no time"],
)
def test_what_is_not_frames_is_refused(body):
    with pytest.raises(UnusableInput, match="not frames"):
        PhoneCamera().receive(Batch("a", "h264", 501), body, 0)


def test_the_code_lets_one_phone_film_and_do_nothing_else(serve, monkeypatch):
    monkeypatch.setattr(phone, "SILENCE_S", 1)
    table = serve(camera=PhoneCamera())
    assert post(table, filmed(1)).status_code == 403
    joined = join(table)
    assert table.display()["phone"]["invitation"] is None
    assert table.player.put(PATH, json=joined).status_code == 200
    assert table.player.put(PATH, json=joined | {"token": "u" * 32}).status_code == 403
    assert post(table, filmed(1)).json() == {"needs_key": False}
    as_bearer = {"authorization": f"Bearer {joined['token']}"}
    for method, path in [("GET", "/api/v1/table"), ("GET", "/api/v1/deals"), ("DELETE", PATH)]:
        assert table.player.request(method, path, headers=TOKEN | as_bearer).status_code == 401

    until(lambda: table.device.delete(PATH).is_success)
    assert post(table, filmed(1)).status_code == 403
    join(table, {"camera-token": "u" * 32})


def test_a_deal_in_which_the_phone_is_moved_is_unverified(serve):
    table = serve(deal(), camera=PhoneCamera())
    join(table)
    for sent_s, frame in enumerate(filmed(10, step_s=1), 500):
        table.site.phone.receive(
            Batch("a", "h264", sent_s), frame, table.table.watch.feed._started + sent_s - 500
        )
    until(lambda: table.table.scribe.t > 8)
    table.player.post(f"{PATH}/pause", json={"run": "a", "why": "moved"}, headers=TOKEN).raise_for_status()
    assert table.display()["phone"]["state"] == "moved"
    post(table, filmed(1), run="b").raise_for_status()
    cut_short = table.deals()[0]
    assert (cut_short["verdict"], cut_short["interrupted"], cut_short["findings"]) == ("unverified", True, [])


def test_the_first_frame_is_watched_under_the_rules_that_were_given_at_the_start(serve):
    used = []

    class Noting(ScriptedWatcher):
        def decode(self, t, ruleset):
            used.append(ruleset.name)
            return super().decode(t, ruleset)

    serve(watcher=Noting, rules="riichi")
    assert until(lambda: used)[0] == "riichi"
