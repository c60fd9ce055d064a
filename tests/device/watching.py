"""A watcher that ignores the pictures and recites a log, as late as the real one."""

import math

import msgspec

from tests.device.table.doubles import until
from wallwatch_engine import Event
from wallwatch_vision.view import View

LAG_S = 1.0


class ScriptedWatcher:
    view = View()

    def __init__(self, events, every_s=0.0):
        self.pending = msgspec.convert(events, list[Event])
        self.seen = {}
        self.settled_s = 0.0
        self._every_s = every_s

    def wants(self, t):
        return t - max(self.seen, default=-math.inf) >= self._every_s

    def frame(self, t, image):
        self.seen[t] = image
        return t

    def perceive(self, t):
        return t

    def decode(self, t, ruleset):
        return self._settle(t - LAG_S)

    def finish(self):
        return self._settle(max(self.seen, default=0))

    def _settle(self, t):
        self.settled_s = t
        due = [event for event in self.pending if event.t <= t]
        del self.pending[: len(due)]
        return due


class HeldWatcher(ScriptedWatcher):
    """Finishes only once the file `gate` exists, which another process can wait for too."""

    def __init__(self, gate, events):
        super().__init__(events)
        self._gate = gate

    def finish(self):
        until(self._gate.exists)
        return super().finish()
