"""The real service on a port of this machine, with a scripted camera and watcher."""

import threading
from functools import partial

import httpx

from tests.device import logs
from tests.device.table.doubles import PretendMachine, ScriptedCamera, until
from tests.device.watching import LAG_S, ScriptedWatcher
from wallwatch_device.table.service import Table
from wallwatch_device.table.site import Site
from wallwatch_device.web.addresses import listen

TOKEN = "the-referee's-token"
WALL = "mcr-thrower-wall"
"""What a new table or hall has chosen, unless a test says otherwise."""
BROKEN_S, DISCARDED_S = 4, 23
"""Seconds into `deal`."""


def deal(after=9, start=0, east="bottom"):
    """Throws of 4 and 5, so correct for `after=9`."""
    return [{"t": start + 1.0, "event": "deal", "east": east}, *logs.deal(after, start)]


def played_on(events):
    """With three more turns: South and West draw and discard, and North pungs and discards."""
    turns = [
        {"event": "take", "by": "S", "tiles": ["W18L"]},
        {"event": "discard", "by": "S", "face": "1p"},
        {"event": "take", "by": "W", "tiles": ["S1U"]},
        {"event": "discard", "by": "W", "face": "RD"},
        {"event": "meld", "by": "N", "faces": ["RD"] * 3, "from": "W"},
        {"event": "discard", "by": "N", "face": "9s"},
    ]
    return [*events, *({"t": events[-1]["t"] + 2 * n, **turn} for n, turn in enumerate(turns, 1))]


def hands(*easts, length_s=30):
    """Correct deals, one after another, each with its end."""
    return [
        event
        for n, east in enumerate(easts)
        for event in [*deal(9, n * length_s, east), {"t": n * length_s + 25.0, "event": "end"}]
    ]


class Served:
    def __init__(
        self,
        folder,
        events=(),
        *,
        camera=True,
        watcher=ScriptedWatcher,
        token=TOKEN,
        machine=None,
        port=0,
        wall=WALL,
        **settings,
    ):
        self.folder, new = folder, not folder.exists()
        self.machine = machine or PretendMachine()
        self.camera = ScriptedCamera(crawls=True) if camera is True else camera
        watchers = None if events is None else partial(watcher, list(events))
        self.table = Table(folder, self.camera, watchers, self.machine)
        if new and wall:
            settings = {"rules": wall} | settings
        self.table.change_settings(settings)
        self._listener = listen("127.0.0.1", port)
        self.port = self._listener.getsockname()[1]
        self.site = Site(self.table, self._listener, token, ["table-4.example"])
        self.url = self.site.url
        self._thread = threading.Thread(target=self.site.run, daemon=True)
        self._thread.start()
        self._clients = []
        self.device = self.client("127.0.0.1")
        self.player = self.client("127.0.0.2")
        self.referee = self.client("127.0.0.3", headers={"authorization": f"Bearer {TOKEN}"})

    def client(self, address, **options):
        """Only 127.0.0.1 is the device itself, so other loopback addresses stand for the hall's network."""
        transport = httpx.HTTPTransport(local_address=address, verify=False)
        self._clients.append(httpx.Client(base_url=self.url, transport=transport, timeout=60, **options))
        return self._clients[-1]

    def stop(self):
        for client in self._clients:
            client.close()
        self.site.stop()
        self._thread.join()
        self._listener.close()

    def see_until(self, t):
        """Returns once everything that happens up to `t` has been stored."""
        self.camera.until_s = t + LAG_S + 0.1
        until(lambda: self.table.scribe.t > round(t + LAG_S + 0.1, 1))

    def display(self, **query):
        return self.device.get("/api/v1/table", params=query).raise_for_status().json()

    def alerts(self):
        return [alert["rule"] for alert in self.display()["alerts"]]

    def get(self, path, **query):
        return self.referee.get(f"/api/v1/{path}", params=query).raise_for_status().json()

    def send(self, path, method="POST", **body):
        response = self.referee.request(method, f"/api/v1/{path}", json=body)
        assert response.is_success, response.text
        return response.json()

    def deals(self, **query):
        return self.get("deals", **query)["deals"]

    def findings(self):
        return self.get("findings")["findings"]


class Services:
    """Starts services on one data folder. Starting another stops the one before: a restart."""

    def __init__(self, folder):
        self._folder = folder
        self._running = None

    def __call__(self, events=(), **options):
        if self._running:
            options = {"machine": self._running.machine, "port": self._running.port} | options
        self.stop()
        self._running = Served(self._folder, events, **options)
        return self._running

    def stop(self):
        if self._running:
            self._running.stop()
            self._running = None
