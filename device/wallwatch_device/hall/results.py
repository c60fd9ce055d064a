"""The tournament in figures: for each table, its deals by verdict and its findings by rule."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Iterable

from wallwatch_device.cells import inert
from wallwatch_device.hall.roster import Roster, in_order
from wallwatch_device.locale import say
from wallwatch_device.store.records import StoredDeal
from wallwatch_device.store.views import Json, verdict
from wallwatch_engine import RULES, wording

COUNTS = ("deals", "correct", "fault", "unverified", "dismissed", "open")


def results(deals: Iterable[StoredDeal], roster: Roster, language: str) -> Json:
    """A dismissed finding is counted apart, not under its rule. A withdrawn one is not counted."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for deal in deals:
        if _is_being_dealt(deal, roster):
            continue
        counts[deal.table].update(("deals", verdict(deal)))
        for case in deal.cases:
            if not case.withdrawn:
                counts[deal.table]["dismissed" if case.decision == "dismissed" else case.rule] += 1
                counts[deal.table]["open"] += case.needs_ruling
    total = sum(counts.values(), Counter[str]())
    tables = {id for id, member in roster.known.copy().items() if not member.removed} | counts.keys()

    def row(counted: Counter[str]) -> Json:
        findings = {rule: counted[rule] for rule in RULES if counted[rule]}
        return {name: counted[name] for name in COUNTS} | {"findings": findings}

    return {
        "titles": {rule: say(wording.title(rule), language) for rule in RULES if total[rule]},
        "total": row(total),
        "tables": [
            {"table": id, "name": roster.name(id)} | row(counts[id])
            for id in sorted(tables, key=lambda id: in_order(roster.name(id)))
        ],
    }


def _is_being_dealt(deal: StoredDeal, roster: Roster) -> bool:
    """With nothing found so far, it has no verdict yet. A silent table may never finish it."""
    member = roster.known.get(deal.table)
    goes_on = not deal.finished and member is not None and not roster.silent(member)
    return goes_on and "unfinished" in deal.report.unverified and not deal.cases


def as_csv(found: Json) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(("table", *COUNTS, *RULES))
    for row in found["tables"]:
        by_rule = (row["findings"].get(rule, 0) for rule in RULES)
        writer.writerow((inert(row["name"]), *(row[name] for name in COUNTS), *by_rule))
    return text.getvalue().encode("utf-8-sig")
