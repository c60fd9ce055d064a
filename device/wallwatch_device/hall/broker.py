"""Mosquitto's configuration, and running it."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from wallwatch_device.errors import UnusableInput
from wallwatch_device.hall import keeper
from wallwatch_device.store.private import write_secret
from wallwatch_device.web.certificates import Authority, new_key, public_half
from wallwatch_device.web.link.joining import Address
from wallwatch_device.web.link.messages import HALL, from_table, to_table

PORT = 8883
APPARMOR = Path("/etc/apparmor.d/mosquitto")
_OFF_THE_PATH = ("/usr/sbin", "/usr/local/sbin", "/opt/homebrew/sbin", r"C:\Program Files\mosquitto")
_CONFIGURATION = """\
# Written by wallwatch at each start. Run mosquitto -c mosquitto.conf from this folder.
listener {port} {host}
cafile authority.pem
certfile broker.pem
keyfile broker.key
require_certificate true
use_identity_as_username true
use_username_as_clientid true
allow_anonymous false
acl_file access.acl
persistence false
retain_available false
max_packet_size 16000000
max_queued_messages 20000
set_tcp_nodelay true
log_type error
# Started as root, Mosquitto would become a user who cannot read these files. Otherwise this does nothing.
user root
"""
_ACCESS = f"""\
pattern write {from_table("%u")}
pattern read {to_table("%u")}

user {HALL}
topic read {from_table("+")}
topic write {to_table("+")}
"""


def configure(folder: Path, authority: Authority, address: Address) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    key = new_key()
    files = {
        "mosquitto.conf": _CONFIGURATION.format(host=address.host, port=address.port),
        "access.acl": _ACCESS,
        "authority.pem": authority.certificate,
        "broker.pem": authority.certify_broker(public_half(key)),
        "broker.key": key,
    }
    for name, text in files.items():
        write_secret(folder / name, text)


def free_port(host: str) -> int:
    """MQTT's usual one, unless it is taken."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        probe = socket.create_server((host, PORT), family=family)
    except OSError:
        probe = socket.create_server((host, 0), family=family)
    with probe:
        return int(probe.getsockname()[1])


@contextmanager
def running(folder: Path) -> Iterator[None]:
    program = shutil.which("mosquitto") or shutil.which("mosquitto", path=os.pathsep.join(_OFF_THE_PATH))
    if not program:
        raise UnusableInput("Mosquitto is not installed. Run: sudo apt install mosquitto, or give --broker.")
    command = [sys.executable, "-I", "-S", keeper.__file__, program, "-c", "mosquitto.conf"]
    with (
        (folder / "mosquitto.log").open("w") as log,
        subprocess.Popen(
            command, cwd=folder, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True
        ) as kept,
    ):
        try:
            yield
        finally:
            # A keeper that was killed has left Mosquitto in its group.
            if kept.poll() is not None and os.name == "posix":
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(kept.pid, signal.SIGKILL)


def why_not_started(folder: Path, port: int) -> str:
    log = (folder / "mosquitto.log").read_text(errors="replace")
    if "in use" in log:
        return (
            f"Mosquitto cannot listen on port {port}, which is in use. "
            "Free the port, or choose another with --broker-port and join the tables again."
        )
    if "Unable to open config file" in log:
        cause = f"Mosquitto cannot read its settings in {folder}."
        if APPARMOR.exists():
            return f'{cause} AppArmor may keep it out: see "A hall on Ubuntu" in docs/builder.md.'
        return f"{cause} Let it read that folder, or choose another with --data."
    last = log.splitlines()[-1] if log else "it says nothing"
    return f"Mosquitto did not start ({last.partition(': ')[2] or last}). See {folder / 'mosquitto.log'}."
