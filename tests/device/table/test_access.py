import re
import socket
from contextlib import ExitStack

import pytest

from tests.device.table.doubles import PretendMachine
from tests.device.table.serving import TOKEN
from wallwatch_device.store.clock import Clock
from wallwatch_device.store.database import Database
from wallwatch_device.store.refusals import TooMany
from wallwatch_device.web import connections, streams
from wallwatch_device.web.assets import PAGES
from wallwatch_device.web.pairing import INVITATION_S, Pairing, WrongCode

PRACTICE = {"/practice", *(f"/api/v1/practice{part}" for part in ("", "/attempt", "/tips", "/drawing"))}
FOR_ANYONE = {"/healthz", "/api/v1/pair", "/wallwatch.crt", "/pages/{name:path}", "/overlay", *PRACTICE}
FOR_THE_DISPLAY = {"/", "/api/v1/table", "/api/v1/table/stream", "/api/v1/openapi.json"}


def pair(table, code, address="127.0.0.9", name="Ola"):
    phone = table.client(address)
    return phone, phone.post("/api/v1/pair", json={"code": code, "name": name})


def status_of(client, method, path):
    with client.stream(method, re.sub(r"\{.*\}", "base.css", path)) as response:
        return response.status_code


def test_every_route_is_closed_to_players_and_all_but_the_display_to_the_device(serve):
    table = serve()
    routes = [(min(route.methods), route.path) for route in table.site._routes()]
    assert len(routes) > 40
    open_to_players = {path for method, path in routes if status_of(table.player, method, path) != 401}
    assert open_to_players == FOR_ANYONE
    open_to_device = {path for method, path in routes if status_of(table.device, method, path) != 401}
    assert open_to_device == open_to_players | FOR_THE_DISPLAY


def test_a_relayed_request_is_not_the_device_and_a_header_does_not_make_one(serve):
    table = serve()
    for client in (table.device, table.player):
        assert client.get("/api/v1/table", headers={"x-forwarded-for": "127.0.0.1"}).status_code == 401
    assert table.device.get("/api/v1/table").status_code == 200


def test_the_display_pairs_the_first_referee_and_never_shows_a_code_again(serve):
    table = serve(token=None)
    pin = table.display()["pairing"]["pin"]
    phone, answer = pair(table, f"{pin[:4]} {pin[4:]}")
    assert {"httponly", "samesite=strict"} <= set(answer.headers["set-cookie"].lower().split("; "))
    assert phone.get("/api/v1/deals").status_code == 200
    assert pair(table, pin)[1].status_code == 403

    invitation = phone.post("/api/v1/invitations").json()
    assert table.display()["pairing"] is None
    second, joined = pair(table, invitation["pin"], name="Piotr")
    assert joined.json()["recovery_code"] is None
    second.delete(f"/api/v1/referees/{answer.json()['referee']['id']}").raise_for_status()
    assert phone.get("/api/v1/deals").status_code == 401
    assert serve(token=None).display()["pairing"] is None


def test_the_recovery_code_works_once_and_locks_the_lost_phone_out(serve):
    table = serve(token=None)
    first = pair(table, table.display()["pairing"]["pin"])[1].json()
    table = serve(token=None)
    lost = table.client("127.0.0.8", headers={"authorization": f"Bearer {first['token']}"})
    with lost.stream("GET", "/api/v1/status/stream") as stream:
        lines = stream.iter_lines()
        assert next(lines).startswith("data: ")
        phone, answer = pair(table, first["recovery_code"].lower())
        list(lines)
    assert lost.post("/api/v1/recovery-code").status_code == 401
    assert answer.json()["signed_out"] == ["Ola"]
    assert phone.get("/api/v1/referees").json()["referees"] == [answer.json()["referee"]]
    assert answer.json()["recovery_code"] not in (None, first["recovery_code"])
    assert pair(table, first["recovery_code"])[1].status_code == 403
    stored = b"".join(file.read_bytes() for file in table.folder.glob("wallwatch.*"))
    assert answer.json()["token"].encode() not in stored


@pytest.fixture
def pairing(tmp_path):
    database, now = Database(tmp_path), [0.0]
    pairing = Pairing(database, Clock(database, PretendMachine()), "preset", timer=lambda: now[0])
    pairing.now = now
    yield pairing
    database.close()


def test_an_invitation_runs_out(pairing):
    invitation = pairing.invite()
    pairing.now[0] += INVITATION_S
    for code in (invitation.pin, invitation.secret):
        with pytest.raises(WrongCode):
            pairing.pair(code, "", "phone")


def test_wrong_codes_are_limited_for_each_address_and_wrong_pins_for_all(pairing):
    invitation = pairing.invite()
    for n in range(20):
        with pytest.raises(WrongCode):
            pairing.pair("XXXXXXXX", "", f"player {n // 5}")
    for code, address in ((invitation.secret, "player 0"), (invitation.pin, "referee")):
        with pytest.raises(TooMany):
            pairing.pair(code, "", address)
    assert pairing.pair(invitation.secret, "", "referee").token
    pairing.now[0] += 61
    assert pairing.pair(pairing.invite().pin, "", "player 0").token


def test_wrong_tokens_are_limited(pairing):
    assert not any(pairing.identify("wrong", "player") for _ in range(60))
    with pytest.raises(TooMany):
        pairing.identify("preset", "player")
    assert pairing.identify("preset", "referee")


def test_other_names_and_other_sites_are_refused(serve):
    table = serve()

    def status(**headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return table.referee.patch("/api/v1/settings", json={}, headers=named).status_code

    own = socket.gethostname().split(".")[0]
    ours = ["localhost:80", "[::1]:80", "192.168.4.1", f"{own}.local", f"{own}-2.local.", "Table-4.example:1"]
    assert {status(host=host) for host in ours} == {200}
    others = [
        "other.example",
        "127.0.0.1.other.example",
        "localhost.other.example",
        "other.local",
        "a@localhost",
    ]
    assert {status(host=host) for host in others} == {403}
    assert status(origin=table.url, sec_fetch_site="same-origin") == 200
    assert {status(origin=origin) for origin in ("http://other.example", "null", "http://127.0.0.1:1")} == {
        403
    }
    assert status(sec_fetch_site="cross-site") == 403
    form = table.referee.patch("/api/v1/settings", content="{}", headers={"content-type": "text/plain"})
    assert form.status_code == 415
    assert "frame-ancestors 'none'" in table.device.get("/").headers["content-security-policy"]


def test_only_the_pages_own_files_are_served(serve):
    assert (PAGES.parent / "pairing.py").exists()
    device = serve().device
    assert [device.get(f"/pages/{name}").status_code for name in ("dom.js", "..%2Fpairing.py")] == [200, 404]


def test_bodies_have_limits_whether_or_not_they_state_a_length(serve):
    table = serve()
    assert table.referee.patch("/api/v1/settings", json={"name": "x" * 70_000}).status_code == 413
    assert table.player.post("/api/v1/pair", content=iter([b" " * 600] * 2)).status_code == 413
    with socket.create_connection(("127.0.0.1", table.port), 60) as line:
        head = f"POST /api/v1/reviews HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n"
        line.sendall(f"{head}Content-Length: {5 * 10**9}\r\n\r\n".encode())
        assert line.recv(12) == b"HTTP/1.1 413"


def test_open_streams_are_limited_for_each_user(serve):
    table = serve()
    with ExitStack() as held:
        for _ in range(streams.MOST_EACH):
            held.enter_context(table.referee.stream("GET", "/api/v1/status/stream")).raise_for_status()
        assert status_of(table.referee, "GET", "/api/v1/status/stream") == 429
        assert status_of(table.device, "GET", "/api/v1/table/stream") == 200


def test_one_visitor_cannot_hold_every_connection(serve, monkeypatch):
    monkeypatch.setattr(connections, "MOST_EACH", 2)
    table = serve()
    with ExitStack() as held:
        for _ in range(3):
            line = held.enter_context(
                socket.create_connection(("127.0.0.1", table.port), 15, ("127.0.0.7", 0))
            )
        assert line.recv(1) == b""
        assert table.get("status")


def test_bad_settings_are_refused_with_the_cause_and_change_nothing(serve):
    table = serve()
    before = table.get("settings")
    causes = {
        '{"mode": "coach", "langauge": "pl"}': "language",
        '{"alerts": {"break-positon": "off"}}': "break-position",
        '{"rules": "american"}': "mcr",
        '{"house": {"dice": "3"}}': "no house rule dice",
        '{"table": "dealing"}': "riichi",
        '{"game_s": 60}': "closing call",
        '{"quota_mb": -1}': "quota_mb",
        '{"name": "\\ud800"}': "",
        "[": "",
    }
    for body, cause in causes.items():
        refusal = table.referee.patch(
            "/api/v1/settings", content=body, headers={"content-type": "application/json"}
        )
        assert (refusal.status_code, cause in refusal.text) == (400, True), body
    assert table.get("settings") == before
