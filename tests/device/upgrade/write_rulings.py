"""Writes a table and a hall that hold every kind of referee's act, with an earlier commit's own code:

    mkdir old && git archive COMMIT | tar -xC old
    PYTHONPATH=old:old/device:old/engine:old/models:old/vision python -P write_rulings.py rulings-N.tar.xz

N is the version of the store: 1 at dc78f01, and 2 at 8db2d73. The keys in it open nothing else.
"""

import json
import shutil
import sys
import tarfile
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.device.hall.halls import ServedHall
from tests.device.table.doubles import until
from tests.device.table.serving import deal


def write(folder):
    with closing(ServedHall(folder)) as hall:
        hall.send("settings", "PATCH", rules="mcr-thrower-wall", recording=False)
        ends = [[*deal(10, 30 * n), {"t": 30 * n + 25, "event": "end"}] for n in range(4)]
        table = hall.table("4", [event for events in ends for event in events])
        table.see_until(110)
        table.send("game/order", order="redeal")
        table.see_until(116)
        table.send("game/start")
        table.machine.passes(140 * 60)
        table.table.games.tick()
        ruled, corrected, spoilt, last = table.deals()
        (call,) = (finding for finding in table.findings() if finding["rule"] == "game-time")
        table.send(f"findings/{call['id']}/ruling", decision="confirmed", note="Called")
        for decision, note in (("dismissed", "A stack slid"), ("reopened", ""), ("confirmed", "It did not")):
            table.send(f"findings/{ruled['findings'][0]['id']}/ruling", decision=decision, note=note)
        for correction in ({"east": "S"}, {"east": "N"}, {"event": 3, "values": {"dice": [3, 3]}}):
            table.send(f"deals/{corrected['id']}/corrections", **correction)
        table.send(f"deals/{spoilt['id']}/corrections", event=4, values={"after": 31})
        until(lambda: len(hall.deals()) == 4 and hall.deals()[2]["corrections"])
        known = {"table": table.deals()}
        table.stop()
        hall.send(f"findings/{last['findings'][0]['id']}/ruling", decision="dismissed", note="Not yet sent")
        known["hall"] = hall.deals()
    (folder / "known.json").write_text(json.dumps(known))
    shutil.rmtree(folder / "hall" / "broker")


if __name__ == "__main__":
    with TemporaryDirectory() as made, tarfile.open(sys.argv[1], "w:xz") as tar:
        write(Path(made))
        for path in sorted(Path(made).iterdir()):
            tar.add(path, path.name)
