"""No visitor can hold the service up, and no crowd can use up its memory."""

import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import numpy as np
import pytest

from tests.device.table.doubles import picture_at, until
from tests.device.table.serving import TOKEN
from wallwatch_device.media.files.stills import jpeg
from wallwatch_device.table.routes import setup
from wallwatch_device.web import access, connections

HEALTH = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
POST = b"POST /api/v1/%s HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999\r\n\r\n"
STALLS = {
    "silence": b"",
    "half a TLS greeting": b"\x16\x03\x01",
    "one byte of a second request": HEALTH + b"G",
    "the body of a refused request": POST % b"erase",
    "the body of a pairing": POST % b"pair",
}


def connect(table, address="127.0.0.7"):
    return socket.create_connection(("127.0.0.1", table.port), 60, (address, 0))


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connections, "REQUEST_S", 0.5)
    monkeypatch.setattr(access, "SILENCE_S", 0.5)


@pytest.mark.parametrize("stall", STALLS)
def test_a_connection_that_stalls_or_trickles_is_closed(serve, impatient, stall):
    with connect(serve(camera=None)) as line, pytest.raises(ConnectionError):
        line.sendall(STALLS[stall])
        for _ in range(200):
            time.sleep(0.1)
            line.sendall(b"E")


def test_a_connection_that_never_speaks_is_closed(serve, impatient):
    with connect(serve(camera=None)) as line:
        assert line.recv(1) == b""


def test_a_visitor_who_never_reads_is_dropped_and_an_open_stream_is_not(serve, impatient):
    table = serve(camera=None)
    with table.referee.stream("GET", "/api/v1/status/stream") as stream, connect(table) as line:
        with pytest.raises(ConnectionError):
            while True:
                line.sendall(HEALTH.replace(b"healthz", b"referee") * 100)
        lines = stream.iter_lines()
        table.send("settings", "PATCH", name="still heard")
        assert any("still heard" in message for message in lines)


def test_strangers_who_fill_every_place_give_way_to_a_referee(serve, monkeypatch):
    monkeypatch.setattr(connections, "MOST", 6)
    table = serve(camera=None)
    with ExitStack() as held:
        stream = held.enter_context(table.referee.stream("GET", "/api/v1/status/stream"))
        for n in range(20):
            with suppress(ConnectionError):
                held.enter_context(connect(table, f"127.0.1.{n + 1}")).sendall(HEALTH + b"G")
        late = table.client("127.0.0.4", headers={"authorization": f"Bearer {TOKEN}"})
        late.patch("/api/v1/settings", json={"name": "let in"}).raise_for_status()
        assert any("let in" in message for message in stream.iter_lines())


def test_photographs_are_read_one_at_a_time_and_hold_nothing_else_up(serve, monkeypatch):
    go_on, readers = threading.Event(), []

    def read_picture(*_, **__):
        readers.append(threading.get_ident())
        go_on.wait(60)
        return np.full((240, 320, 3), 90, np.uint8)

    monkeypatch.setattr(setup, "read_picture", read_picture)
    table = serve(camera=None)
    with ThreadPoolExecutor(8) as phones:
        sent = [phones.submit(table.referee.post, "/api/v1/set/check", content=b"photo") for _ in range(8)]
        until(lambda: len(readers) == 8 or (readers and sum(request.done() for request in sent) == 4))
        at_once, answered = len(readers), table.get("findings")
        go_on.set()
    assert (at_once, len(set(readers)), answered["findings"]) == (1, 1, [])
    assert sorted(request.result().status_code for request in sent) == [200] * 4 + [429] * 4


def test_thirty_phones_share_one_aiming_picture(serve, monkeypatch):
    made = []
    monkeypatch.setattr(setup, "PREVIEW_S", 600, raising=False)
    monkeypatch.setattr(setup, "jpeg", lambda image: made.append(image) or jpeg(picture_at(0)))
    table = serve()
    table.see_until(0)
    with ThreadPoolExecutor(30) as phones:
        answers = list(phones.map(table.referee.get, ["/api/v1/camera/picture.jpg"] * 30))
    assert ({answer.status_code for answer in answers}, len(made)) == ({200}, 1)
