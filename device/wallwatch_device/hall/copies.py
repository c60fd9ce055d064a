"""The hall's copy of each table's deals and board. The table's word holds, and entries are merged."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from wallwatch_device.store.casebook import Casebook
from wallwatch_device.store.records import Docket, StoredDeal
from wallwatch_device.store.store import Store
from wallwatch_device.web.link.messages import gist


def take(store: Store, casebook: Casebook, dockets: Iterable[Docket]) -> bool:
    """True if a referee should see it at once."""
    merged, urgent = [], False
    for theirs in {(docket.table, docket.id): docket for docket in dockets}.values():
        mine = store.find(theirs.id) if isinstance(theirs, StoredDeal) else store.boards.get(theirs.table)
        if not mine or mine.table == theirs.table:
            merged.append(now := _merged(casebook, mine, theirs) if mine else replace(theirs, unsent=()))
            is_ordinary = not (now.cases or now.entries or (mine and mine.cases))
            urgent |= not is_ordinary and (not mine or gist(mine) != gist(now))
    if merged:
        store.save(*merged, quietly=True)
    return urgent


def delivered(store: Store, table: str, entries: Collection[str]) -> None:
    """Even if the table no longer has their deal."""
    for docket in list(store.unsent.get(table, {}).values()):
        if (unsent := tuple(id for id in docket.unsent if id not in entries)) != docket.unsent:
            store.save(replace(docket, unsent=unsent), quietly=True)


def _merged(casebook: Casebook, mine: Docket, theirs: Docket) -> Docket:
    stored = {entry.id for entry in theirs.entries}
    # A board is cleared when its event ends, so only what it never had is sent to it.
    kept = [e for e in mine.entries if isinstance(mine, StoredDeal) or e.id in stored or e.id in mine.unsent]
    lacking = [entry for entry in kept if entry.id not in stored]
    merged = casebook.merged(theirs, lacking)
    if isinstance(mine, StoredDeal) and isinstance(merged, StoredDeal) and _is_older(merged, mine):
        cases = {case.id: case for case in (*merged.cases, *mine.cases)}
        merged = casebook.judged(replace(merged, seen=mine.seen, cases=tuple(cases.values())))
    in_my_order = {entry.id: entry for entry in (*kept, *merged.entries)}
    return replace(merged, entries=tuple(in_my_order.values()), unsent=tuple(entry.id for entry in lacking))


def _is_older(theirs: StoredDeal, mine: StoredDeal) -> bool:
    """The table was put back from a copy that was made during this deal."""
    return theirs.interrupted and theirs.seen.end_s < mine.seen.end_s
