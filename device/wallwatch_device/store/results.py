"""An event in figures: for each table, its deals by outcome and its findings by rule."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from wallwatch_device.store import export
from wallwatch_device.store.casebook import OTHER
from wallwatch_device.store.names import in_table_order
from wallwatch_device.store.penalties import penalties_in
from wallwatch_device.store.records import StoredDeal
from wallwatch_device.store.shelf import Shelf
from wallwatch_device.store.views import Json, penalty_view, title
from wallwatch_engine import RULES

_RULES = (*RULES, OTHER)
_FIRST_COUNTS = ("deals", "correct", "fault", "unverified", "dismissed", "open")
_LATER_COUNTS = ("checked", "cleared", "penalties")


def results(deals: Iterable[StoredDeal], shelf: Shelf, language: str, tables: Iterable[str]) -> Json:
    """A dismissed finding is counted apart, not under its rule. A withdrawn one is not counted.

    Each of `tables` gets a row even if it has no deal.
    """
    counts = defaultdict[str, Counter[str]](Counter, {table: Counter() for table in tables})
    games, rulesets = defaultdict[str, set[int]](set), defaultdict[str, set[str]](set)
    heard, penalties = shelf.tables(), []
    for deal in deals:
        # With nothing found so far, it has no verdict yet. A silent table may never finish it.
        goes_on = not deal.finished and heard.get(deal.table) and "unfinished" in deal.report.unverified
        if goes_on and not deal.cases:
            continue
        counted, given = counts[deal.table], list(penalties_in(deal))
        counted.update({"deals": 1, deal.outcome: 1, "penalties": sum(not each.disputed for each in given)})
        games[deal.table].update([deal.game] if deal.game else [])
        rulesets[deal.table].add(deal.ruleset.name)
        penalties += given
        for case in deal.cases:
            counted["open"] += case.needs_ruling
            if not case.withdrawn:
                counted["dismissed" if case.decision == "dismissed" else case.rule] += 1
    total = sum(counts.values(), Counter[str]())

    def row(counted: Counter[str], tables: Iterable[str]) -> Json:
        return {name: counted[name] for name in (*_FIRST_COUNTS, *_LATER_COUNTS)} | {
            "findings": {rule: counted[rule] for rule in _RULES if counted[rule]},
            "games": sorted({game for table in tables for game in games[table]}),
            "rulesets": sorted({name for table in tables for name in rulesets[table]}),
        }

    return {
        "titles": {rule: title(rule, language) for rule in _RULES if total[rule]},
        "total": row(total, counts),
        "tables": [
            {"table": id, "name": shelf.table_name(id)} | row(counts[id], [id])
            for id in sorted(counts, key=lambda id: in_table_order(shelf.table_name(id)))
        ],
        "penalties": [penalty_view(each, shelf, language) for each in sorted(penalties, key=lambda p: p.who)],
    }


def as_csv(found: Json) -> Iterator[bytes]:
    rows = (
        dict.fromkeys(_RULES, 0)
        | row
        | row["findings"]
        | {"table": row["name"]}
        | {name: " ".join(map(str, row[name])) for name in ("games", "rulesets")}
        for row in found["tables"]
    )
    return export.as_csv(("table", *_FIRST_COUNTS, *_RULES, *_LATER_COUNTS, "games", "rulesets"), rows)
