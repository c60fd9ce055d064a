"""Checking a log through the library."""

import pytest

from tests.device.logs import deal, write_log
from wallwatch_device import check_log


def on_easts_wall(events):
    """The same deal, one wall earlier."""
    earlier = str.maketrans("NWS", "ENW")
    for event in events:
        if "wall" in event:
            event["wall"] = "E"
        if "tiles" in event:
            event["tiles"] = [slot.translate(earlier) for slot in event["tiles"]]
    return events


@pytest.mark.parametrize(
    ("events", "verdict", "reasons"),
    [
        (on_easts_wall(deal()), "correct", ()),
        (deal(), "unverified", ("wall-unchosen",)),
        (deal(after=10), "fault", ()),
    ],
)
def test_with_no_ruleset_only_easts_wall_is_correct(tmp_path, events, verdict, reasons):
    (judged,) = check_log(write_log(tmp_path / "log.jsonl", events)).deals
    assert (judged.verdict, judged.unverified) == (verdict, reasons)
