"""What other programs use: read-only tokens, the stream of changes, and the OpenAPI description."""

import json
import re
from itertools import takewhile

import jsonschema

from tests.device.table.serving import BROKEN_S, deal
from wallwatch_device.store.refusals import Refused
from wallwatch_device.web.access import Call


def reader(table, scope, by=None):
    made = (by or table.referee).post("/api/v1/tokens", json={"name": "Stream", "scope": scope}).json()
    return table.client("127.0.0.8", headers={"authorization": f"Bearer {made['token']}"}), made


def status_of(client, method, path):
    with client.stream(method, re.sub(r"\{.*\}", "x", path)) as response:
        return response.status_code


def next_event(lines):
    return dict(line.split(": ", 1) for line in takewhile(bool, lines))


def test_a_read_only_token_reaches_its_scope_and_never_a_write_a_picture_or_a_code(serve):
    table = serve()
    routes = [(route.method, route.path) for route in table.site._routes()]
    closed = [route for route in routes if status_of(table.player, *route) == 401 and route[1] != "/referee"]

    def reached(scope):
        client, _ = reader(table, scope)
        found = {route for route in closed if status_of(client, *route) != 403}
        assert {method for method, _ in found} == {"GET"}
        return {path.removeprefix("/api/v1/") for _, path in found}

    assert reached("table") == {"table", "table/stream", "openapi.json"}
    record = reached("record")
    assert {"deals", "findings", "changes/stream", "export.csv"} <= record
    assert not [path for path in record if re.search(r"jpg|mp4|zip|html|referees|tokens|camera", path)]


def test_only_a_read_only_token_may_stand_in_an_address_and_it_is_shown_no_pairing_code(serve):
    table = serve()
    table.site.pairing.follow_pair_option(True, typed=True)
    query = {"token": reader(table, "table")[1]["token"]}
    assert table.display()["pairing"]
    for client in (table.player, table.device):
        assert client.get("/api/v1/table", params=query).json()["pairing"] is None
    referees = {"token": table.referee.headers["authorization"].split()[1]}
    assert table.player.get("/api/v1/table", params=referees).status_code == 401
    assert table.player.get("/api/v1/deals", params={"token": reader(table, "record")[1]["token"]}).is_success


def test_a_token_outlasts_a_restart_and_ends_with_its_removal_or_its_makers(serve):
    table = serve()
    phone = table.client("127.0.0.9")
    paired = phone.post("/api/v1/pair", json={"code": table.site.pairing.invite().pin}).json()
    tokens = [reader(table, "table", by)[1] for by in (table.referee, phone)]
    table = serve()

    def works():
        return [table.player.get("/api/v1/table", params={"token": t["token"]}).is_success for t in tokens]

    assert works() == [True, True]
    assert "token" not in table.get("tokens")["tokens"][0]
    table.send(f"referees/{paired['referee']['id']}", "DELETE")
    assert works() == [True, False]
    with table.player.stream("GET", "/api/v1/table/stream", params={"token": tokens[0]["token"]}) as stream:
        table.send(f"tokens/{tokens[0]['id']}", "DELETE")
        stream.read()  # It ends.
    assert works() == [False, False]


def test_the_stream_of_changes_is_taken_up_where_it_was_left_even_after_a_restart(serve):
    table = serve(deal(after=10))
    table.see_until(BROKEN_S)
    client, made = reader(table, "record")
    with client.stream("GET", "/api/v1/changes/stream") as stream:
        left_at = next_event(stream.iter_lines())
    assert left_at["event"] == "alive"
    table.send(f"findings/{table.findings()[0]['id']}/ruling", decision="confirmed")
    table = serve()
    headers = {"authorization": f"Bearer {made['token']}", "last-event-id": left_at["id"]}
    with table.player.stream("GET", "/api/v1/changes/stream", headers=headers) as stream:
        missed = next_event(stream.iter_lines())
    assert missed["event"] == "deal"
    assert json.loads(missed["data"])["findings"][0]["decision"] == "confirmed"


def test_the_description_has_every_route_and_real_answers_fit_it(serve):
    table = serve(deal(after=10))
    table.see_until(BROKEN_S)
    described = table.get("openapi.json")
    listed = {(method.upper(), path) for path, methods in described["paths"].items() for method in methods}
    assert listed == {(r.method, r.path) for r in table.site._routes() if r.path.startswith("/api/")}
    for path in ("table", "deals", "deals/{id}", "findings", "export.json"):
        content = described["paths"][f"/api/v1/{path}"]["get"]["responses"]["200"]["content"]
        schema = content["application/json"]["schema"] | {"components": described["components"]}
        jsonschema.validate(table.get(path.format(id=table.deals()[0]["id"])), schema)
        assert not jsonschema.Draft202012Validator(schema).is_valid({})


def test_the_description_has_what_each_route_really_reads(serve, monkeypatch):
    def note(use):
        def reading(call, kind):
            read.append((use, kind))
            raise Refused("read")

        return reading

    table, read = serve(), []
    described = table.get("openapi.json")["paths"]
    monkeypatch.setattr(Call, "json", note("json"))
    monkeypatch.setattr(Call, "query", note("query"))
    checked = 0
    for path, methods in described.items():
        for method, operation in methods.items():
            read.clear()
            status_of(table.referee, method, path)
            for use, kind in read:
                checked += 1
                if use == "json":
                    assert "application/json" in operation["requestBody"]["content"], path
                else:
                    assert set(kind.__struct_fields__) <= {p["name"] for p in operation["parameters"]}, path
    assert checked > 30
