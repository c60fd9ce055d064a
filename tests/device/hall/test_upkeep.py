"""The hall's broker and its announcement, when the laptop does not do as expected."""

import os
import signal
import socket
from pathlib import Path

import pytest

from tests.device.hall.halls import children, mosquitto_of, spare_port
from tests.device.table.doubles import until
from wallwatch_device.hall import broker
from wallwatch_device.web import certificates
from wallwatch_device.web.link import discovery
from wallwatch_device.web.link.joining import Address


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


def complaint(folder, port):
    with broker.running(folder):
        until(lambda: "Error" in (folder / "mosquitto.log").read_text())
    return broker.why_not_started(folder, port)


def test_a_killed_keeper_takes_mosquitto_with_it(tmp_path):
    broker.configure(tmp_path, certificates.hall_authority(tmp_path), Address("127.0.0.1", spare_port()))
    with broker.running(tmp_path):
        mosquitto = until(lambda: mosquitto_of(os.getpid()))
        (keeper,) = (pid for pid in children(os.getpid()) if mosquitto in children(pid))
        os.kill(keeper, signal.SIGKILL)
        until(lambda: not is_running(mosquitto), timeout_s=30)


def test_only_a_port_in_use_is_to_be_freed(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        broker.configure(tmp_path, certificates.hall_authority(tmp_path), Address("127.0.0.1", port))
        assert "Free the port" in complaint(tmp_path, port)


@pytest.mark.parametrize("is_confined", [False, True])
def test_settings_that_mosquitto_cannot_read_are_named(tmp_path, monkeypatch, is_confined):
    monkeypatch.setattr(broker, "APPARMOR", tmp_path if is_confined else tmp_path / "none")
    said = complaint(tmp_path, 8883)
    assert "cannot read its settings" in said
    assert ("AppArmor" in said, "port" in said.replace(str(tmp_path), "")) == (is_confined, False)


def test_the_hall_announces_its_new_address(monkeypatch):
    addresses, real = ["127.0.0.5"], discovery._zeroconf
    monkeypatch.setattr(discovery, "network_addresses", lambda: addresses)
    monkeypatch.setattr(discovery, "_zeroconf", lambda _host: real("127.0.0.1"))
    monkeypatch.setattr(discovery, "RECHECK_S", 0.05)

    def is_found_at(host):
        return ("moving", Address(host, 8480)) in discovery.halls("127.0.0.1")

    with discovery.announced("moving", Address("0.0.0.0", 8480)):
        until(lambda: is_found_at("127.0.0.5"))
        addresses[:] = ["127.0.0.6"]
        until(lambda: is_found_at("127.0.0.6"))
