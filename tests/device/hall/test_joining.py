import re
import shutil
import socket
import ssl
import subprocess
from contextlib import closing
from pathlib import Path
from queue import SimpleQueue

import httpx
import pytest

from tests.device.hall.halls import ServedHall, mosquitto_of, spare_port
from tests.device.table.doubles import until
from tests.device.table.processes import WALLWATCH, running
from tests.device.table.serving import BROKEN_S, Served, deal
from wallwatch_device.hall import broker
from wallwatch_device.table import link
from wallwatch_device.web import certificates
from wallwatch_device.web.link import discovery, messages
from wallwatch_device.web.link.connection import Connection
from wallwatch_device.web.link.joining import Address, Application, Welcome, apply_to


def joined(hall):
    """A table's login, its connection, and what arrives on it."""
    key, inbox = certificates.new_key(), SimpleQueue()
    public = certificates.public_half(key)
    welcome = apply_to(Address("127.0.0.1", hall.port), hall.hall.code, Application(public, ""), Welcome)
    tls = certificates.client_context(key, welcome.certificate, welcome.broker_authority, False)
    login, address = certificates.login_of(public), Address("127.0.0.1", welcome.broker_port)
    connection = Connection(address, login, tls, "#", lambda topic, _: inbox.put(topic), lambda: None)
    assert connection.ready.wait(60)
    return login, connection, inbox


def report(name):
    fields = {"phase": "idle", "camera": "none", "saving": True, "game": None}
    return messages.Report(name=name, settings_mark="", clock_order=None, after=None, **fields)


def test_a_table_publishes_and_reads_only_as_itself(hall):
    (one, first, inbox), (two, second, _) = joined(hall), joined(hall)
    with closing(first), closing(second):
        first.send(messages.from_table(two), report("not its own"))
        first.send(messages.to_table(one), messages.Removed())
        first.send(messages.from_table(one), messages.GameNow("paused", 1, 0))
        first.send(messages.from_table(one), report("its own"))
        until(lambda: hall.tile("its own"))
        assert hall.tile("2")["silent"]
        second.send(messages.from_table(two), report("the other"))
        until(lambda: hall.tile("the other"))
        hall.send("game/start")
        assert [inbox.get(timeout=60) for _ in range(2)] == [messages.to_table(one)] * 2

    port = hall.hall.database.get("broker-port", int)
    context = ssl.create_default_context(cadata=hall.hall.authority.certificate)
    context.check_hostname = False
    with (
        context.wrap_socket(socket.create_connection(("127.0.0.1", port), 60)) as no_certificate,
        pytest.raises(ssl.SSLError),
    ):
        no_certificate.recv(1)


def test_the_code_admits_a_table_and_only_referees_get_anything_else(hall):
    table = hall.table("", deal(10), join=False)

    def join(code, address=hall.url):
        return table.referee.put("/api/v1/hall", json={"code": code, "address": address})

    assert "not an address" in join("x", "a b:c").text
    assert "not this hall's code" in join("2345-6789-ABCD-EFGH").text
    assert hall.get("tables")["tables"] == []
    code = hall.get("code")["code"]
    join(code).raise_for_status()
    table.see_until(BROKEN_S)
    assert until(hall.findings)[0]["table_name"] == table.display()["name"] == "1"

    hall.send(f"tables/{hall.tile('1')['id']}", "DELETE")
    until(lambda: table.get("status")["hall"]["state"] == "alone")
    assert (hall.get("tables")["tables"], len(hall.deals())) == ([], 1)
    assert ["Too many" in join(code).text for _ in range(5)] == [False] * 4 + [True]

    with httpx.Client(base_url=hall.url, verify=False) as stranger:
        for route in hall.site._routes():
            if route.path not in (
                "/",
                "/healthz",
                "/wallwatch.crt",
                "/api/v1/join",
                "/api/v1/openapi.json",
                "/api/v1/pair",
                "/pages/{name:path}",
            ):
                assert stranger.request(min(route.methods), route.path).status_code == 401, route.path
        assert stranger.get("/").headers["location"] == "/referee"


def test_a_table_that_finds_only_another_hall_goes_on_looking_for_its_own(hall, tmp_path, monkeypatch):
    monkeypatch.setattr(link, "SEARCH_AGAIN_S", 0.0)
    monkeypatch.setattr(messages, "REPORT_S", 0.2)
    with closing(ServedHall(tmp_path / "next door")) as other:
        found = [other]
        monkeypatch.setattr(discovery, "halls", lambda _: [("", Address("127.0.0.1", h.port)) for h in found])
        table = hall.table("1", join=False)
        table.site.link.join_when_possible(hall.hall.code, None)
        until(lambda: table.get("status")["hall"]["trouble"])
        found.append(hall)
        until(lambda: hall.tile("1"))
        assert other.get("tables")["tables"] == []


def test_a_hall_and_a_table_have_one_schema_and_answer_the_same_routes_for_the_record(hall):
    table = hall.table("1", join=False)
    schema = "SELECT name, sql FROM sqlite_master ORDER BY name"
    assert hall.hall.database.rows(schema) == table.table.database.rows(schema)
    at_hall, at_table = (
        {(min(route.methods), route.path) for route in served.site._routes()} for served in (hall, table)
    )
    tables_own = re.compile(
        r"/practice|/overlay|/api/v1/(changes|table|camera|set/|set$|review|hall|date|erase|recordings|practice)"
    )
    assert [path for _, path in at_table - at_hall if not tables_own.match(path)] == []


def test_the_command_starts_a_broker_is_found_by_a_table_and_leaves_nothing_when_killed(tmp_path):
    with running("hall", "--data", tmp_path / "hall", "--port", 0, "--rules", "mcr-east-wall") as hall:
        code, pid = hall.popen.stdout.readline().split()[-1], mosquitto_of(hall.popen.pid)
        assert hall.api.get(f"{hall.url}healthz").status_code == 200
        table = Served(tmp_path / "table")
        try:
            until(lambda: table.referee.put("/api/v1/hall", json={"code": code}).is_success)
            until(lambda: table.get("settings")["rules"] == "mcr-east-wall")
        finally:
            table.stop()
    until(lambda: not Path(f"/proc/{pid}").exists())

    done = subprocess.run(
        [*WALLWATCH, "hall", "--host", "127.0.0.1", "--port", "0", "--data", tmp_path / "table"],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "holds a table's data" in done.stderr) == (2, True)


def test_another_broker_can_be_used_with_the_files_that_the_hall_writes(tmp_path):
    address = Address("127.0.0.1", spare_port())
    with closing(ServedHall(tmp_path, other=address)) as hall:
        assert hall.referee.get(f"{hall.url}/healthz").status_code == 503
        configuration = (
            shutil.copytree(tmp_path / "hall" / "broker", tmp_path / "elsewhere") / "mosquitto.conf"
        )
        configuration.write_text(configuration.read_text().replace("0.0.0.0", "127.0.0.1"))
        with broker.running(configuration.parent):
            hall.table("1", deal(10)).see_until(BROKEN_S)
            until(hall.findings)


def test_a_hall_describes_its_own_routes(hall):
    assert "requestBody" in hall.get("openapi.json")["paths"]["/api/v1/game/start"]["post"]
