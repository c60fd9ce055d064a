"""Checking a log through the library."""

import pytest

from tests.device.logs import as_text, deal, write_log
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


@pytest.mark.parametrize(
    "ending",
    ['{"t": 30, "event": "wal', '{"t": 30, "event": "blind", "until": 3600}\n'],
    ids=["cut off", "blind"],
)
def test_a_log_that_is_unreadable_after_a_good_deal_is_not_all_correct(tmp_path, ending):
    (tmp_path / "log.jsonl").write_text(as_text(deal()) + ending)
    report = check_log(tmp_path / "log.jsonl", rules="mcr")
    assert (report.deals[0].verdict, report.verdict, len(report.unread)) == ("correct", "unverified", 1)
