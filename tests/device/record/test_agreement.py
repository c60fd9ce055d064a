"""Three referees, a table and a hall, with stale pages, double taps, lost messages, cuts and restarts.

The stores, the casebooks and both ends of the link are real. The network is a pair of lists.
"""

from collections import Counter, deque
from pathlib import Path
from random import Random
from types import SimpleNamespace

import msgspec
import pytest

from tests.device.record.acts import SECOND_THROW, ended
from tests.device.table.doubles import PretendMachine
from tests.device.watching import ScriptedWatcher
from wallwatch_device.hall import intake
from wallwatch_device.hall.service import Hall
from wallwatch_device.replay import Pipeline
from wallwatch_device.store.casebook import Signature
from wallwatch_device.store.entries import Penalty
from wallwatch_device.store.refusals import Refused, Stale
from wallwatch_device.store.store import Search
from wallwatch_device.store.views import deal_view
from wallwatch_device.table.reporter import Reporter
from wallwatch_device.table.service import Table
from wallwatch_device.web.link.messages import Directive
from wallwatch_engine import Checker

STEPS = 400
LOGIN = "the-table"


class Tournament:
    def __init__(self, folder: Path, luck: Random):
        self.folder, self.luck = folder, luck
        self.up, self.down, self.is_cut = deque(), deque(), False
        self.machines = PretendMachine(), PretendMachine()
        self.referees = [SimpleNamespace(name=name, at=None, page=None) for name in ("Ola", "Wei", "Tom")]
        self.acknowledged = set()
        self.happened = Counter()
        self.start_hall()
        self.hall.change_settings({"rules": "mcr-thrower-wall"})
        self.hall.roster.admit(LOGIN, "4")
        self.start_table()
        self.table.change_settings({"rules": "mcr-thrower-wall"})

    def start_hall(self):
        self.hall = Hall(self.folder / "hall", self.machines[0])
        self.hall.switchboard.send = lambda _, message: self.send(self.down, message)

    def start_table(self):
        self.table = Table(self.folder / "table", None, machine=self.machines[1])
        self.reporter = Reporter(self.table, 0)
        events = [event for n in range(20) for event in ended(self.luck.choice((8, 9, 10, 10)), 30 * n)]
        self.pipeline, self.t = (
            Pipeline(ScriptedWatcher(events), Checker(self.hall.store.settings.ruleset())),
            0,
        )

    def send(self, line, message):
        if not self.is_cut:
            line.append(msgspec.json.encode(message))

    def play(self):
        for _ in range(self.luck.randrange(1, 5)):
            self.t += 1
            self.table.scribe.note(self.pipeline, self.pipeline.step(self.t, lambda: None), self.t)

    def exchange(self):
        for report in self.reporter.reports(beat=self.luck.random() < 0.5):
            self.send(self.up, report)
        self.hall.intake.take([(LOGIN, self.up.popleft()) for _ in range(self.luck.randint(0, len(self.up)))])
        for _ in range(self.luck.randint(0, len(self.down))):
            self.reporter.follow(msgspec.json.decode(self.down.popleft(), type=Directive))

    def lose_a_message(self):
        if line := self.luck.choice((self.up, self.down)):
            line.popleft()

    def cut_or_mend(self):
        self.is_cut = not self.is_cut

    def restart(self):
        """As a kill would: nothing more is written. The date leaps, since no clock may decide anything."""
        which = self.luck.randrange(2)
        self.hall.tick() if self.luck.random() < 0.5 else None
        (self.hall, self.table)[which].database.close()
        self.machines[which].reboot(self.luck.uniform(-1e6, 1e6))
        (self.start_hall, self.start_table)[which]()

    def look(self):
        referee = self.luck.choice(self.referees)
        at = self.luck.choice(("hall", "table"))
        if deals := self.views(at)[-2:]:
            referee.at, referee.page = at, self.luck.choice(deals)

    def act(self):
        """From the page as it was last looked at, however long ago."""
        referee = self.luck.choice(self.referees)
        if not referee.page:
            return
        service, id = getattr(self, referee.at), referee.page["id"]
        write = self.choose(service.casebook, referee.page, referee.name)
        before = service.store.deal(id).entries
        try:
            write()
        except Refused as refusal:
            self.happened["stale" if isinstance(refusal, Stale) else "refused"] += 1
            assert service.store.deal(id).entries == before
            return
        after = service.store.deal(id).entries
        assert after[: len(before)] == before and len(after) <= len(before) + 1
        shown = {entry["id"] for entry in referee.page["entries"]}
        for entry in after[len(before) :]:
            assert entry.subject == "notes" or shown.issuperset(entry.after), "it overturned something unseen"
            self.acknowledged.add(entry.id)
        write()
        assert service.store.deal(id).entries == after, "a double tap counted twice"

    def choose(self, casebook, page, name):
        luck, id = self.luck, page["id"]
        note = luck.choice(("", "see the clip"))
        signed = Signature(name, note, page["version"])
        seat, struck = luck.choice("SN"), luck.choice(page["events"])
        writes = [
            lambda: casebook.note(id, signed),
            lambda: casebook.raise_finding(id, signed, "other", "S", None),
            lambda: casebook.check_by_eye(id, signed),
            lambda: casebook.name_east(id, seat, signed),
            lambda: casebook.strike_event(id, struck, signed),
            lambda: casebook.add_event(id, {"t": page["end_s"], "event": "look", "by": "S"}, signed),
        ]
        if len(page["events"]) > SECOND_THROW:
            event, dice = page["events"][SECOND_THROW], [3, luck.randint(1, 3)]
            writes += [lambda: casebook.change_event(id, event, {"dice": dice}, signed)] * 3
        if page["entries"]:
            entry = luck.choice(page["entries"])
            writes += [lambda: casebook.undo(id, entry["id"], signed)] * 2
        for finding in page["findings"][:2]:
            decision = luck.choice(("confirmed", "dismissed", "reopened"))
            penalty = luck.choice((None, Penalty("warning", "E"))) if decision == "confirmed" else None
            asked = (finding["id"], decision, Signature(name, note, finding["version"]), penalty)
            writes += [lambda asked=asked: casebook.rule(*asked)] * 8
        return luck.choice(writes)

    def views(self, at):
        service = getattr(self, at)
        deals = service.store.page(Search(limit=2))[0]
        return msgspec.json.decode(msgspec.json.encode([deal_view(d, service.shelf, "en") for d in deals]))

    def record(self, service):
        """In full, but for each store's own name for the table."""
        deals = [msgspec.structs.replace(deal, table="") for deal in service.store.every(Search())]
        views = [deal_view(deal, self.table.shelf, "en") for deal in deals]
        return {view["id"]: msgspec.json.decode(msgspec.json.encode(view)) for view in views}

    def close(self):
        self.hall.database.close()
        self.table.database.close()


@pytest.mark.parametrize("seed", range(6))
def test_nothing_acknowledged_is_lost_and_all_end_up_agreeing(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(intake, "REMIND_S", 0)
    luck = Random(seed)
    tournament = Tournament(tmp_path, luck)
    weights = {
        "play": 8,
        "exchange": 20,
        "look": 25,
        "act": 30,
        "lose_a_message": 3,
        "cut_or_mend": 3,
        "restart": 1,
    }
    for step in luck.choices(list(weights), list(weights.values()), k=STEPS):
        getattr(tournament, step)()
    tournament.is_cut = False
    for _ in range(80):
        tournament.exchange()

    at_table, at_hall = tournament.record(tournament.table), tournament.record(tournament.hall)
    assert at_table == at_hall
    assert {entry["id"] for view in at_table.values() for entry in view["entries"]} == tournament.acknowledged
    assert not any(tournament.hall.store.unsent.values())
    queues = [{case.id for case, _ in s.casebook.waiting()} for s in (tournament.table, tournament.hall)]
    assert queues[0] == queues[1]
    assert len(tournament.acknowledged) > 15 and tournament.happened["stale"] > 3
    tournament.close()
