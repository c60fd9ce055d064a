"""The real watcher and nets on the bundled clips, as they are and as accidents would leave them."""

from collections import deque
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest

import wallwatch_device
from wallwatch_device.media.files.video import Video
from wallwatch_device.replay import Pipeline
from wallwatch_engine import RULESETS, Checker
from wallwatch_engine.events import Discard, Expose, Take, Throw, Walls
from wallwatch_vision.annotate import draw
from wallwatch_vision.perception.census import Census
from wallwatch_vision.perception.cloth import Cloth
from wallwatch_vision.perception.dice import Dice
from wallwatch_vision.perception.frame import CELLS, Frame
from wallwatch_vision.perception.perceiver import Perceiver
from wallwatch_vision.watcher import Watcher

CLIPS = {
    "correct-deal": Path(__file__).with_name("correct-deal.mp4"),
    "wrong-break": Path(wallwatch_device.__file__).parent / "samples" / "wrong-break.mp4",
}


def frames(name, start=0.0, end=1e9, shift=0.0):
    with Video(CLIPS[name]) as video:
        for frame in video.frames(start, end):
            yield frame.t + shift, frame.image


def changed(source, change):
    for t, image in source:
        yield t, lambda t=t, image=image: np.ascontiguousarray(change(t, image()))


def watch(*sources, east=None):
    pipeline = Pipeline(Watcher(east), Checker(RULESETS["mcr"]))
    for source in sources:
        for t, image in source:
            pipeline.step(t, image)
    pipeline.finish()
    assert not pipeline.misreadings
    return pipeline.checker.deals


def of_kind(deal, kind):
    return [event for event in deal.events if isinstance(event, kind)]


def rules(deal):
    return [finding.rule for finding in deal.findings]


def test_a_correct_deal_is_transcribed_whole_though_a_wall_is_pushed_and_the_tail_lowered():
    (deal,) = watch(frames("correct-deal"))
    assert (deal.verdict, deal.east, rules(deal)) == ("correct", "left", [])
    assert of_kind(deal, Walls)[-1].stacks == dict.fromkeys("ESWN", 18)
    assert [(throw.by, sorted(throw.dice)) for throw in of_kind(deal, Throw)] == [
        ("E", [1, 6]),
        ("W", [1, 5]),
    ]
    stacks = [f"{wall}{number}" for wall in "WSE" for number in range(1, 19)][13:]
    blocks = [
        ("ESWN"[turn % 4], {stack + level for stack in stacks[2 * turn : 2 * turn + 2] for level in "UL"})
        for turn in range(12)
    ]
    last = [("E", {"E2U", "E4U"}), ("S", {"E2L"}), ("W", {"E3U"}), ("N", {"E3L"})]
    replacements = [("W", {"W13U"}), ("W", {"W13L"})]
    # The last block lies across a corner, and the hand gathers one stack and then the other.
    in_parts = [*blocks[:-1], ("N", {"S18U", "S18L"}), ("N", {"E1U", "E1L"})]
    told = [(take.by, set(take.tiles)) for take in of_kind(deal, Take)]
    assert told in (blocks + last + replacements, in_parts + last + replacements)
    assert [expose.by for expose in of_kind(deal, Expose)] == ["W", "W"]
    assert [discard.by for discard in of_kind(deal, Discard)] == ["E"]


def test_a_wrong_break_is_raised_within_two_seconds_on_a_turned_and_bumped_picture():
    def turned_and_bumped(t, image):
        return np.rot90(image[20:, 40:] if t > 9 else image[:-20, :-40])

    (deal,) = watch(changed(frames("wrong-break", end=16), turned_and_bumped))
    assert (deal.east, rules(deal)) == ("right", ["break-position"])
    assert (deal.break_.wall, deal.break_.after) == ("S", 14)
    assert 12 < deal.findings[0].alerted_s < 12.5 + 2


def test_frames_may_be_framed_some_way_ahead_of_their_perception():
    pipeline, ahead = Pipeline(Watcher(), Checker(RULESETS["mcr"])), deque()
    for t, image in frames("wrong-break", end=16):
        if pipeline.watcher.wants(t):
            ahead.append(pipeline.watcher.frame(t, image()))
        if len(ahead) > 5:
            pipeline.decode(ahead[0].t, pipeline.watcher.perceive(ahead.popleft()))
    assert rules(pipeline.checker.current) == ["break-position"]


def test_a_break_whose_throws_were_hidden_is_unverified():
    (deal,) = watch(changed(frames("wrong-break", end=17), lambda t, image: image * (not 1.2 < t < 10)))
    assert (deal.verdict, rules(deal)) == ("unverified", [])
    assert "throws-unseen" in deal.unverified


def test_a_recording_that_starts_mid_deal_is_unverified():
    (deal,) = watch(frames("wrong-break", start=18, end=34))
    assert (deal.verdict, deal.unverified, rules(deal)) == ("unverified", ("start-unseen",), [])


def test_another_table_starts_another_deal():
    first, second = watch(frames("correct-deal", end=19), frames("wrong-break", end=15, shift=19.1))
    assert (first.verdict, first.east, rules(first)) == ("unverified", "left", [])
    assert (second.east, rules(second)) == ("bottom", ["break-position"])


def test_a_cut_to_new_walls_where_the_old_ones_stood_starts_another_deal():
    deals = watch(frames("wrong-break"), frames("wrong-break", end=15, shift=44.1))
    assert [rules(deal) for deal in deals] == [["break-position"]] * 2


def test_the_walls_are_found_again_after_the_camera_has_zoomed_in_slowly_and_sprung_back():
    whole, perceiver = next(frames("correct-deal"))[1](), Perceiver()
    rows, columns = whole.shape[:2]
    for n in range(100):
        zoom = cv2.getRotationMatrix2D((columns / 2, rows / 2), 0, 1.018**n)
        perceiver.see(perceiver.frame(n / 5, cv2.warpAffine(whole, zoom, (columns, rows))))
    first, *_, last = (perceiver.see(perceiver.frame(t, whole)) for t in range(20, 60))
    assert [(look.stacks[2] > 0.5).sum() == 72 for look in (first, last)] == [False, True]


@pytest.mark.parametrize("are_drawn", [False, True])
def test_stacks_that_the_scene_does_not_show_are_kept_while_they_are_being_drawn(are_drawn):
    perceiver, track = Perceiver(), SimpleNamespace()
    perceiver._follow([track])
    scene, are_lost = SimpleNamespace(wall=np.zeros((80, 80), np.float32)), []
    for n in range(5):
        track.standing_places = np.arange(n if are_drawn else 0, 6) + 9j
        are_lost.append(perceiver._are_walls_lost(SimpleNamespace(t=12 * n, scene=scene)))
    assert any(are_lost) != are_drawn


def test_a_walls_end_is_still_read_when_a_restless_hand_at_last_leaves_it():
    whole, perceiver = next(frames("correct-deal"))[1](), Perceiver()
    perceiver.see(perceiver.frame(0, whole))
    frame, places = perceiver.frame(0.1, whole).frame, perceiver.tracks[0].places
    census = Census(places, 1)
    covered = frame.scene._replace(person=(abs(CELLS - places[0]) < 3).astype(np.float32))
    assert census.see(Frame(1, whole, frame.plane, frame.small, covered), is_dealing=False)
    census.readings = 100
    assert census.see(Frame(3, whole, frame.plane, frame.small, frame.scene), is_dealing=False)
    assert not census.see(Frame(5, whole, frame.plane, frame.small, frame.scene), is_dealing=False)


def test_lettering_that_passes_for_a_die_has_always_been_there_and_dice_have_not():
    perceiver, dice = Perceiver(), Dice(cloth := Cloth())
    for t, image in frames("wrong-break", end=1.2):
        perceiver.see(perceiver.frame(t, image()))
    first, later = (
        perceiver.frame(t, image()).frame
        for start in (0.5, 11.3)
        for t, image in islice(frames("wrong-break", start), 1)
    )
    cloth.see(first)
    heat = later.scene.dice.copy()
    heat[80, 83] = 1  # the R in the middle of the cloth
    found = [die for die in dice.see(later, heat) if die.chances[-1] < 0.5]
    assert sorted((abs(die.place) < 2, die.first_s < 0) for die in found) == [(0, 0), (0, 0), (1, 1)]


def test_naming_the_wrong_east_shows_as_the_wrong_dealer():
    (deal,) = watch(frames("wrong-break", end=15), east="top")
    assert deal.east == "top"
    assert (deal.findings[0].rule, deal.findings[0].seat) == ("wrong-dealer", "W")


@pytest.mark.parametrize("shape", [(2, 2), (40, 900), (360, 640)])
def test_noise_of_any_size_is_no_deal(shape):
    noise = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    assert watch((n / 5, lambda: noise) for n in range(8)) == []


def test_the_view_and_its_drawing_show_each_stack():
    watcher = Watcher()
    for t, image in frames("wrong-break", end=1):
        watcher.perceive(watcher.frame(t, picture := image()))
    assert [(wall.side, len(wall.stacks)) for wall in watcher.view.walls] == [
        (side, 18) for side in ("bottom", "right", "top", "left")
    ]
    marked = (draw(picture, watcher.view) != picture).any(axis=2)
    assert all(
        marked[round(y), round(x)] for wall in watcher.view.walls for x, y in (s.at for s in wall.stacks)
    )


@pytest.mark.parametrize(("turns", "side"), [(0, "bottom"), (1, "right"), (2, "top"), (3, "left")])
def test_the_side_that_cuts_off_a_wall_is_named(turns, side):
    watcher = Watcher()
    for t, image in frames("wrong-break", end=1.2):
        picture = image()
        cropped = np.rot90(picture[: len(picture) * 6 // 10], turns)
        watcher.perceive(watcher.frame(t, np.ascontiguousarray(cropped)))
    assert (watcher.view.walls, watcher.view.out_of_view) == ((), (side,))


def test_a_recording_with_a_wall_out_of_view_is_unverified_with_advice(tmp_path):
    with av.open(path := tmp_path / "cropped.mp4", "w") as file:
        stream = file.add_stream("libx264", rate=10, options={"preset": "ultrafast"})
        stream.width, stream.height = 1920, 648
        for _, image in frames("wrong-break", end=6):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(image()[:648], "bgr24")))
        file.mux(stream.encode(None))
    report = wallwatch_device.replay_video(path)
    assert report.verdict == "unverified"
    assert [warning.split(":")[0] for warning in report.warnings] == [
        "a wall seems to lie beyond the bottom of the picture"
    ]
