"""systemd's notification protocol (sd_notify(3)). Without `NOTIFY_SOCKET` it does nothing."""

import logging
import math
import os
import socket
import time
from collections.abc import Mapping

log = logging.getLogger(__name__)


class Watchdog:
    def __init__(self, environment: Mapping[str, str] = os.environ) -> None:
        address = environment.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        limit_us = environment.get("WATCHDOG_USEC", "")
        ours = environment.get("WATCHDOG_PID", str(os.getpid())) == str(os.getpid())
        self._every_s = int(limit_us) / 4e6 if ours and limit_us.isdigit() else math.inf
        self._fed = -math.inf

    def ready(self) -> None:
        self._send("READY=1")

    def feed(self) -> None:
        """Call for every analysed frame, and for nothing else."""
        now = time.monotonic()
        if now - self._fed > self._every_s:
            self._fed = now
            self._send("WATCHDOG=1")

    def _send(self, message: str) -> None:
        if not self._address:
            return
        try:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
                line.setblocking(False)
                line.sendto(message.encode(), self._address)
        except OSError as error:
            log.warning("systemd was not told %s: %s", message, error)
