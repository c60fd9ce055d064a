"""A real hall with its real Mosquitto, and real tables, all on 127.0.0.1."""

import os
import signal
import socket
import threading
from contextlib import ExitStack
from pathlib import Path

import httpx

from tests.device.table.doubles import PretendMachine, until
from tests.device.table.serving import TOKEN, WALL, Served
from wallwatch_device.hall.service import Hall
from wallwatch_device.hall.site import HallSite
from wallwatch_device.web.addresses import listen


def children(pid):
    return [
        int(child)
        for task in Path(f"/proc/{pid}/task").glob("*/children")
        for child in task.read_text().split()
    ]


def mosquitto_of(hall_pid):
    found = (pid for keeper in children(hall_pid) for pid in children(keeper))
    return next((pid for pid in found if Path(f"/proc/{pid}/comm").read_text() == "mosquitto\n"), None)


def spare_port():
    """Not MQTT's usual one, which halls in other test processes would race for."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class ServedHall:
    def __init__(self, folder, token=TOKEN, wall=WALL, **broker):
        self.folder, self.port, self.machine = folder, 0, PretendMachine()
        self._token, self._broker = token, broker or {"port": spare_port()}
        self._tables = []
        self.start()
        if wall:
            self.hall.change_settings({"rules": wall})

    def start(self):
        with ExitStack() as stack:
            listener = stack.enter_context(listen("127.0.0.1", self.port))
            self.port = listener.getsockname()[1]
            self.hall = Hall(self.folder / "hall", self.machine)
            self.site = HallSite(self.hall, listener, self._token)
            stack.enter_context(self.hall.running("127.0.0.1", **self._broker))
            thread = threading.Thread(target=self.site.run, daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(self.site.stop)
            self.url = self.site.url
            self.referee = stack.enter_context(self.client(TOKEN))
            self.stop = stack.pop_all().close

    def close(self):
        for table in self._tables:
            table.stop()
        self.stop()

    def client(self, token):
        headers = {"authorization": f"Bearer {token}"}
        return httpx.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=60, verify=False)

    def table(self, name, events=(), join=True, **options):
        table = Served(self.folder / f"table-{name}", events, name=name, **options)
        self._tables.append(table)
        if join:
            table.send("hall", "PUT", code=self.hall.code.lower(), address=self.url)
            until(lambda: (tile := self.tile(table.table.store.settings.name)) and not tile["silent"])
        return table

    def silence(self, table, seconds=60):
        """The hall's timer follows its only table's last report, since one may still be on its way."""
        table.stop()
        (member,) = self.hall.roster.members()
        self.hall.roster.timer = lambda: member.heard_at + seconds

    def kill_broker(self):
        os.kill(mosquitto_of(os.getpid()), signal.SIGKILL)

    def get(self, path, **query):
        return self.referee.get(path, params=query).raise_for_status().json()

    def send(self, path, method="POST", **body):
        response = self.referee.request(method, path, json=body)
        assert response.is_success, response.text
        return response.json()

    def tile(self, name):
        return next((tile for tile in self.get("tables")["tables"] if tile["name"] == name), None)

    def findings(self):
        return self.get("findings")["findings"]

    def deals(self, **query):
        return self.get("deals", **query)["deals"]
