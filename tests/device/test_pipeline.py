"""The step from frames to findings."""

from tests.device.clips import tenths
from tests.device.logs import deal
from tests.device.watching import ScriptedWatcher
from wallwatch_device.replay import Pipeline
from wallwatch_engine import RULESETS, Checker


def watch(events, times):
    pipeline = Pipeline(ScriptedWatcher(events), Checker(RULESETS["mcr"]))
    raised = [(t, finding) for t in times for finding in pipeline.step(t, lambda: None).findings]
    pipeline.finish()
    return pipeline, raised


def test_only_wanted_frames_are_converted():
    pipeline, converted = Pipeline(ScriptedWatcher([], every_s=0.95), Checker(RULESETS["mcr"])), []
    for t in tenths(3):
        pipeline.step(t, lambda t=t: converted.append(t))
    assert converted == [0, 1, 2]


def test_a_finding_is_raised_at_the_frame_that_showed_it():
    t, finding = watch(deal(after=10), tenths(30))[1][0]
    assert (finding.rule, finding.time_s, finding.alerted_s) == ("break-position", 4, t)
    assert t <= 6


def test_time_passing_with_no_event_can_raise_a_finding():
    t, finding = watch(deal()[:-1], tenths(60))[1][0]
    assert finding.rule == "first-discard-time"
    assert 43 <= t <= 43.2


def test_events_still_pending_at_the_last_frame_are_checked():
    assert watch(deal(), tenths(23.2))[0].checker.deals[0].verdict == "correct"


def test_an_impossible_reading_leaves_the_deal_unverified_and_the_check_running():
    events = deal()
    events[5]["tiles"] = events[4]["tiles"]
    pipeline, raised = watch(events, tenths(30))
    assert (raised, pipeline.checker.deals[0].verdict) == ([], "unverified")
    assert "misread at 6.0 s" in pipeline.misreadings[0]
