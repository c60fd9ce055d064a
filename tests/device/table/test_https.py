"""The certificate and the addresses. What crosses a real network is in tests/browser/test_wire.py."""

import socket
import ssl
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import httpx
import pytest
from cryptography import x509
from cryptography.x509.oid import ExtendedKeyUsageOID

from tests.device.table.doubles import PretendMachine
from wallwatch_device.web import addresses, guards

DAY_S = 86_400


def presented(table):
    return x509.load_pem_x509_certificate(ssl.get_server_certificate(("127.0.0.1", table.port)).encode())


def holds_on(certificate, unix_s):
    return (
        certificate.not_valid_before_utc
        < datetime.fromtimestamp(unix_s, UTC)
        < certificate.not_valid_after_utc
    )


def authority(table):
    return table.player.get("/wallwatch.crt").raise_for_status().content


@pytest.fixture
def machine():
    machine = PretendMachine()
    machine.wall_s = datetime.now(UTC).timestamp()
    return machine


def test_the_certificate_is_what_phones_require_for_each_of_the_devices_names(serve, machine):
    table = serve(camera=None, machine=machine)
    certificate = presented(table)
    assert certificate.not_valid_after_utc - certificate.not_valid_before_utc < timedelta(days=825)
    assert certificate.signature_hash_algorithm.name == "sha256"
    usage = certificate.extensions.get_extension_for_class(x509.ExtendedKeyUsage).value
    assert list(usage) == [ExtendedKeyUsageOID.SERVER_AUTH]
    phone = ssl.create_default_context(cadata=authority(table))
    phone.verify_flags |= ssl.VERIFY_X509_STRICT

    def visit(name):
        with socket.create_connection(("127.0.0.1", table.port), 60) as line:
            phone.wrap_socket(line, server_hostname=name).close()

    for name in (addresses.mdns_name(), "table-4.example", "127.0.0.1", *addresses.network_addresses()):
        visit(name)
    with pytest.raises(ssl.SSLCertVerificationError):
        visit("other.example")
    limits = x509.load_der_x509_certificate(authority(table)).extensions.get_extension_for_class(
        x509.NameConstraints
    )
    names = {name.value for name in limits.value.permitted_subtrees if isinstance(name, x509.DNSName)}
    assert names <= {"local", "localhost", "table-4.example", socket.gethostname().lower()}


def test_it_is_renewed_under_the_same_authority_and_a_wrong_clock_does_it_no_harm(serve, machine):
    table = serve(camera=None, machine=machine)
    first, installed = presented(table), authority(table)
    table = serve(camera=None)
    assert presented(table) == first
    machine.passes(900 * DAY_S)
    renewed, today = presented(table), machine.wall_s
    assert (holds_on(first, today), holds_on(renewed, today), authority(table)) == (False, True, installed)
    for wrong in (0.0, 4e9):
        machine.wall_s = wrong
        assert presented(serve(camera=None)) == renewed


def test_a_first_start_in_1970_is_put_right_by_the_first_phones_date(serve, machine):
    machine.wall_s = 0.0
    table = serve(camera=None, machine=machine)
    assert holds_on(presented(table), datetime(2028, 1, 1, tzinfo=UTC).timestamp())
    table.send("date", "PUT", unix_s=2e9)
    assert holds_on(presented(table), 2e9)
    machine.reboot(clock_jumps_s=1.8e9)
    assert holds_on(presented(serve(camera=None)), 2e9)


def test_a_new_address_is_certified_and_a_damaged_certificate_is_replaced(serve, machine, monkeypatch):
    table = serve(camera=None, machine=machine)
    installed = authority(table)
    table.site.certificate.context("10.42.0.1")
    names = presented(table).extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    assert ("10.42.0.1" in map(str, names.get_values_for_type(x509.IPAddress)), authority(table)) == (
        True,
        installed,
    )
    (table.folder / "https.json").write_text("{")
    assert holds_on(presented(serve(camera=None)), machine.wall_s)


def test_off_the_loopback_address_plain_http_only_redirects_and_the_cookie_is_secure(
    serve, machine, monkeypatch
):
    table = serve(camera=None, machine=machine)
    trusted, secure_url = (
        ssl.create_default_context(cadata=authority(table)),
        table.url.replace("http", "https"),
    )
    pin = table.send("invitations")["pin"]
    monkeypatch.setattr(guards, "is_loopback", lambda _: False)
    for path in ("/healthz", "/referee", "/api/v1/deals?limit=1"):
        answer = table.referee.get(path)
        assert (answer.status_code, answer.headers["location"], answer.content) == (
            307,
            secure_url + path,
            b"",
        )
    assert table.player.get("/healthz", headers={"host": "other.example"}).status_code == 403
    with httpx.Client(base_url=secure_url, verify=trusted, timeout=60) as phone:
        cookie = phone.post("/api/v1/pair", json={"code": pin}).headers["set-cookie"]
        assert {"secure", "httponly"} <= set(cookie.lower().split("; "))
        assert phone.get("/api/v1/deals").is_success


@pytest.mark.parametrize(
    ("name_leads_to", "hosts"),
    [({"10.0.0.4"}, ["table-4.local", "10.0.0.4"]), ({"10.0.0.5"}, ["10.0.0.4"]), (set(), ["10.0.0.4"])],
)
def test_the_qr_code_has_the_name_that_the_installer_prints_if_that_leads_here(
    serve, monkeypatch, name_leads_to, hosts
):
    monkeypatch.setattr(socket, "gethostname", lambda: "Table-4")
    monkeypatch.setattr(addresses, "network_addresses", lambda: ["10.0.0.4"])
    monkeypatch.setattr(addresses, "_announced", lambda _: name_leads_to)
    table = serve(camera=None, token=None)
    table.site._listener = SimpleNamespace(getsockname=lambda: ("0.0.0.0", 8470))
    shown = table.display()["pairing"]
    assert list(filter(None, [shown["url"], shown.get("other_url")])) == [
        f"https://{h}:8470/referee" for h in hosts
    ]
