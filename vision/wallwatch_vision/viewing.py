"""Describes the evidence, and the best history, in the picture's own pixels."""

import numpy as np

from wallwatch_engine.events import Deal
from wallwatch_engine.names import SIDES
from wallwatch_models.stacks import HIDDEN
from wallwatch_vision.decoder.decoder import Decoder
from wallwatch_vision.decoder.open_tiles import face_of
from wallwatch_vision.evidence import Look
from wallwatch_vision.perception.perceiver import Perceiver
from wallwatch_vision.perception.tracking import Track
from wallwatch_vision.view import Point, StackView, View, WallView


def view_of(look: Look, perceiver: Perceiver, decoder: Decoder) -> View:
    def point(place: complex) -> Point:
        pixel = complex(perceiver.plane(place))
        return pixel.real, pixel.imag

    def wall_view(side: str, track: Track) -> WallView:
        stacks = tuple(
            StackView(
                number,
                point(place),
                None if column.argmax() == HIDDEN else int(column.argmax()),
                float(column.max()),
            )
            for number, (place, column) in enumerate(
                zip(track.places, track.readings[: HIDDEN + 1].T, strict=True), 1
            )
        )
        return WallView(side, (stacks[0].at, stacks[-1].at), stacks)

    log = decoder.following.telling.log if decoder.following else []
    return View(
        blind=look.is_blind,
        east=next((event.east for event in log[:1] if isinstance(event, Deal)), None),
        walls=tuple(map(wall_view, SIDES, perceiver.tracks)),
        pitch_px=float(perceiver.plane.scale(0j)) if perceiver.tracks else None,
        dice=tuple((point(die.place), int(die.chances[:-1].argmax()) + 1) for die in perceiver.dice.lying),
        open_tiles=tuple((point(tile.place), face_of(tile)) for tile in perceiver.faces.lying),
        hands=tuple(
            (point(look.fingers[chair, n]), SIDES[chair]) for chair, n in np.argwhere(look.sureness > 0.2)
        ),
        out_of_view=tuple(SIDES[side] for side in perceiver.surveyor.latest.cut_off),
        history=tuple(log),
    )
