"""What an acted deal really showed, frame by frame, and the right answer for it."""

from typing import NamedTuple

import numpy as np

from training.deals.acting import Acting, Gesture
from training.deals.hands import GRIP_MM
from training.table.raster import Array
from wallwatch_engine import Checker, DealReport, Ruleset
from wallwatch_engine.names import FACES

FPS, KONG = 10, "kong"
FACE_UP, LOWERED = 4, 5
"""What a stack may show, after its heights."""
_AFTER_A_FAULT_S, _AFTER_THE_DISCARD_S = 6.0, 2.5


class Lying(NamedTuple):
    """A die, a face-up tile or a `KONG`, between two moves."""

    start_s: float
    stop_s: float
    at: complex
    shows: int | str
    rolled_s: float
    rolled_from: complex = 0


class Truth(NamedTuple):
    """Places are millimetres on the table. Stacks run wall after wall, by chair."""

    rules: Ruleset
    report: DealReport
    east: int
    seconds: float
    built_s: float
    width: float
    level: float
    """Of the walls' tops."""
    lengths: list[int]
    rows: list[float]
    """How far from the middle each player's stands."""
    shows: Array
    places: Array
    fingers: Array
    levels: Array
    """Of the fingers."""
    lying: list[Lying]
    gestures: list[Gesture]


def truth_of(acting: Acting) -> Truth:
    """A faulty deal is cut off soon after its fault."""
    seconds, stage = acting.t + _AFTER_THE_DISCARD_S, acting.stage
    if findings := _judged(acting, seconds).findings:
        # Only the dealing shows who East is, and so who should have thrown, or whose wall a machine built.
        takes = [gesture.t for gesture in acting.gestures if gesture.kind == "take"]
        is_machines = acting.rules.table != "manual" and findings[0].rule.startswith("wall")
        known_s = max(findings[0].alerted_s, takes[1] if is_machines or findings[0].rule == "thrower" else 0)
        after_s = _AFTER_A_FAULT_S * (1 + (findings[0].stage == "play"))
        seconds = min(seconds, max(known_s + after_s, acting.built_s + 8))
    times = np.arange(round(seconds * FPS)) / FPS
    stacks = [stack for wall in acting.square.stacks for stack in wall]
    shows, places = np.zeros((len(times), len(stacks)), np.int8), np.zeros((len(times), len(stacks)), complex)
    marks = np.zeros_like(shows)
    for n, stack in enumerate(stacks):
        for piece in stack:
            lies = stage.pieces[piece]
            bounds = np.searchsorted(times, [*(lie.t for lie in lies), np.inf]).tolist()
            for lie, start, stop in zip(lies, bounds, bounds[1:], strict=False):
                if lie.is_in_wall and abs(lie.at) < 1000:
                    shows[start:stop, n] += 1
                    places[start:, n], marks[start:stop, n] = lie.at, FACE_UP * (lie.pose == "up")
                elif not (lie.held_by or lie.lift) and lie.pose == "down" and piece != stack[0]:
                    marks[start:stop, n] = LOWERED * (
                        abs(lie.at - places[start - 1, n]) < 1.45 * stage.look.length
                    )
    reaches = [[[hand.at(t) for hand in hands] for hands in stage.hands] for t in times.tolist()]
    fingers = np.array([[[reach[1:3] for reach in hands] for hands in frame] for frame in reaches])
    return Truth(
        acting.rules,
        _judged(acting, seconds),
        acting.east,
        seconds,
        acting.built_s,
        stage.look.width,
        2 * stage.look.thickness,
        [len(wall) for wall in acting.square.stacks],
        [-y for y in acting.row_y],
        np.where((marks > 0) & (shows > 0), marks, shows),
        places,
        fingers[..., 0],
        fingers[..., 1].real - GRIP_MM,
        _lying(acting) + [Lying(kong.t, np.inf, kong.at, KONG, kong.t) for kong in acting.kongs],
        [gesture for gesture in acting.gestures if gesture.t < seconds],
    )


def _judged(acting: Acting, seconds: float) -> DealReport:
    checker = Checker(acting.rules)
    for event in acting.events:
        if event.t < seconds:
            checker.feed(event)
    checker.finish()
    return checker.deals[0]


def _lying(acting: Acting) -> list[Lying]:
    faces = acting.stage.faces
    return [
        Lying(max(lie.t, lie.slides_until), stop_s, lie.at, lie.pips or FACES[faces[piece]], lie.t, last.at)
        for piece, lies in enumerate(acting.stage.pieces)
        for last, lie, stop_s in zip([lies[0], *lies], lies, [*(n.t for n in lies[1:]), np.inf], strict=False)
        if (lie.pips or lie.pose == "up") and not lie.held_by and stop_s > lie.t + 0.1 and abs(lie.at) < 1000
    ]
