import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from wallwatch_device.errors import UnusableInput
from wallwatch_device.store.database import Database
from wallwatch_device.store.migrations import MIGRATIONS

NEXT = (*MIGRATIONS, ("ALTER TABLE state ADD COLUMN later TEXT",))


def fill_the_disk(database):
    """SQLite's own size limit gives the error that a full disk gives."""
    database.rows("PRAGMA max_page_count = 1")


def test_a_later_release_migrates_the_file_and_an_earlier_one_refuses_it(tmp_path):
    first = Database(tmp_path)
    first.put("kept", 7)
    first.close()
    later = Database(tmp_path, NEXT)
    assert later.rows("SELECT value, later FROM state") == [("7", None)]
    later.close()
    with pytest.raises(UnusableInput, match="newer wallwatch"):
        Database(tmp_path)


def test_a_migration_that_fails_changes_nothing(tmp_path):
    Database(tmp_path).close()
    with pytest.raises(sqlite3.OperationalError):
        Database(tmp_path, (*MIGRATIONS, ("DROP TABLE deals", "NOT SQL")))
    file = sqlite3.connect(tmp_path / "wallwatch.sqlite")
    assert file.execute("PRAGMA user_version").fetchone() == (len(MIGRATIONS),)
    assert file.execute("SELECT count(*) FROM deals").fetchone() == (0,)


def test_a_damaged_file_is_kept_aside_and_the_service_starts(tmp_path):
    (tmp_path / "wallwatch.sqlite").write_bytes(b"flash gone wrong" * 999)
    database = Database(tmp_path)
    database.put("works", True)
    assert (database.on_disk, database.get("works", bool), "deals" in database.damage.lost) == (
        True,
        True,
        True,
    )
    assert (tmp_path / database.damage.file).read_bytes().startswith(b"flash gone wrong")


def test_two_services_cannot_share_a_folder(tmp_path):
    first = Database(tmp_path)
    with pytest.raises(UnusableInput, match="Another wallwatch"):
        Database(tmp_path)
    first.close()
    (tmp_path / "lock").write_text("junk")
    Database(tmp_path).close()


def test_on_a_full_disk_work_goes_on_and_is_saved_when_there_is_room(tmp_path):
    database = Database(tmp_path)
    database.put("before", 1)
    fill_the_disk(database)
    database.put("during", "x" * 50_000)
    assert not database.on_disk
    assert database.get("before", int) == 1
    database.save_again()
    assert not database.on_disk
    database._file.execute("PRAGMA max_page_count = 100000")
    database.save_again()
    assert database.on_disk
    database.close()
    assert len(Database(tmp_path).get("during", str)) == 50_000


def test_a_store_of_the_first_release_opens_with_everything_in_it(tmp_path, serve):
    (tmp_path / "data").mkdir()
    with closing(sqlite3.connect(tmp_path / "data" / "wallwatch.sqlite")) as file:
        file.executescript(Path(__file__).with_name("store-1.sql").read_text("utf-8"))
    table = serve(token=None)
    table.referee.headers["authorization"] = "Bearer paired-long-ago"
    (deal,) = table.deals(language="pl")
    (finding,) = deal["findings"]
    assert (deal["players"]["S"], deal["dice"][0], deal["original"]["dice"][0]) == ("李明", [2, 2], [1, 3])
    assert finding["decision"] == "confirmed"
    assert finding["message"].startswith("Ostatni przed przerwą jest mur Północy, stos 10.")
    shown = table.display()
    assert (shown["mode"], shown["order"], shown["game"]["left_s"]) == ("coach", "redeal", 800)
    assert table.get("reviews")["reviews"][0]["name"] == "phone.mov"
