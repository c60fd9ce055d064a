"""Writes release-0.1.0.tar.xz, with that release's own code and test doubles:

    mkdir old && git archive dc78f01 | tar -xC old
    PYTHONPATH=old:old/device:old/engine:old/models:old/vision python -P tests/device/upgrade/write_release.py

The keys and codes in it were made for it, and open nothing else.
"""

import json
import os
import shutil
import tarfile
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from wallwatch_device.table.database import MIGRATIONS

from tests.device.hall.halls import ServedHall
from tests.device.table.doubles import until
from tests.device.table.serving import Served, deal
from tests.device.table.test_recordings import film
from tests.models.drawn import tile
from wallwatch_models import faces
from wallwatch_vision.photos import Enrolment


def paired(site):
    answer = site.pairing.pair(site.pairing.invite().pin, "Ola", "phone")
    return {"token": answer.token, "recovery_code": answer.recovery_code}


def write(folder):
    Served(folder / "asked", camera=None, rules="mcr", guided=True).stop()
    Served(folder / "unasked", camera=None, mode="coach").stop()
    with closing(ServedHall(folder)) as hall:
        hall.send("settings", "PATCH", name="Autumn Open", rules="mcr-thrower-wall", retention_days=30)
        hall.referee.put("seatings", content="Table,E,S,W,N\n4,Ann,李明,Żaneta,Di").raise_for_status()
        table = hall.table("4", deal(10), display_side="left", guided=True)
        hall.send("game/start")
        until(lambda: table.display()["game"])
        film(table, 26)
        hall.send(
            f"findings/{until(hall.findings)[0]['id']}/ruling", decision="confirmed", note="Dealt again"
        )
        until(lambda: not table.findings())
        table.send(f"deals/{table.deals()[0]['id']}/keep", "PUT", keep=True)
        picture = tile("5p")
        straight = faces.straighten(picture, faces.find_poses(picture, [(75, 100, 150)]))
        (table.folder / "set.enrolment").write_bytes(Enrolment(straight, ["5p"]).to_bytes())
        until(lambda: not hall.tile("4")["unsent_rulings"])
        known = {
            name: paired(served.site) | {"deals": served.deals(), "settings": served.get("settings")}
            for name, served in (("table", table), ("hall", hall))
        }
        known["hall"]["code"] = hall.hall.code
    (folder / "known.json").write_text(json.dumps(known))
    shutil.rmtree(folder / "hall" / "broker")  # It is written again at each start.


if __name__ == "__main__":
    assert len(MIGRATIONS) == 1, "this is not the first release"
    os.umask(0o022)
    with (
        TemporaryDirectory() as made,
        tarfile.open(Path(__file__).with_name("release-0.1.0.tar.xz"), "w:xz") as tar,
    ):
        write(Path(made))
        for path in sorted(Path(made).iterdir()):
            tar.add(path, path.name)
