"""Damage to the store opens nothing, keeps what can be read, and is told."""

import pytest

from tests.device.table.serving import deal, hands
from tests.device.table.test_access import pair
from tests.device.table.test_recordings import add_recording, kept

PAGE = 4096
MARKED, UNMARKED = "a" * 20, "b" * 20


def with_page_wiped(data):
    start = data.rindex(b'"east":"top"') // PAGE * PAGE
    return data[:start] + bytes(PAGE) + data[start + PAGE :]


DAMAGE = {
    "junk": lambda data: b"flash gone wrong" * 999,
    "emptied": lambda data: b"",
    "deleted": lambda data: None,
    "cut short": lambda data: data[:-PAGE],
    "a page wiped": with_page_wiped,
    "a byte of a deal": lambda data: data.replace(b'"east":"top"', b'"east":"t\xffp"'),
    "a byte of the settings": lambda data: data.replace(b'"mode":"coach"', b'"mode":"coach;'),
    "a word of the settings": lambda data: data.replace(b'"mode":"coach"', b'"mode":"couch"'),
}


def harm(table, serve, how):
    machine, store = table.machine, table.folder / "wallwatch.sqlite"
    serve.stop()
    if (harmed := DAMAGE[how](whole := store.read_bytes())) is None:
        store.unlink()
    else:
        assert harmed != whole
        store.write_bytes(harmed)
    return machine


@pytest.mark.parametrize("how", DAMAGE)
def test_damage_opens_nothing_and_keeps_the_settings_the_phones_and_the_marks(serve, how):
    table = serve(
        [*hands("bottom", "right"), *deal(10, 60, "top")], token=None, mode="coach", recording=False
    )
    first = pair(table, table.display()["pairing"]["pin"])[1].json()
    table.see_until(85)
    for name in (MARKED, UNMARKED):
        add_recording(table, name)
    table.table.recordings.keep(MARKED, True)
    machine = harm(table, serve, how)

    for _ in range(2):
        table = serve(token=None, machine=machine)
        assert table.display()["pairing"] is None
    table.referee.headers["authorization"] = f"Bearer {first['token']}"
    assert table.get("settings").items() >= {"mode": "coach", "recording": False}.items()
    storage, left = table.get("status")["storage"], len(table.deals())
    assert ("deals" in storage["lost"]) == (left < 3)
    assert storage["damaged"]
    assert left >= {"junk": 0, "emptied": 0, "deleted": 0, "cut short": 1}.get(how, 2)
    machine.passes(8 * 86_400)
    assert kept(table) == [MARKED]
    table.send("damage", "DELETE")
    assert table.get("status")["storage"]["damaged"] is None
    assert pair(table, first["recovery_code"])[1].is_success


def test_with_no_spare_copy_either_nobody_is_let_in_and_nothing_is_filmed(serve):
    table = serve(token=None)
    pair(table, table.display()["pairing"]["pin"])
    harm(table, serve, "junk")
    (table.folder / "spare.json").unlink(missing_ok=True)
    assert serve(token=None).display()["pairing"] is None
    table = serve()
    assert {"settings", "referees"} <= set(table.get("status")["storage"]["lost"])
    table.send("damage", "DELETE")
    assert not table.get("settings")["recording"]
    assert serve(token=None).display()["pairing"] is None
