"""Describes the deal being followed in the picture's own pixels."""

from wallwatch_engine.names import SIDES
from wallwatch_vision.following import Following
from wallwatch_vision.frame import Grid
from wallwatch_vision.open_tiles import face_of
from wallwatch_vision.throws import values_of
from wallwatch_vision.view import Point, StackView, View, WallView
from wallwatch_vision.wall import Wall


def view_of(following: Following, camera: Grid, is_blind: bool, east: str | None) -> View:
    def point(place: complex) -> Point:
        return float(camera(place).real), float(camera(place).imag)

    def wall_view(wall: Wall) -> WallView:
        stacks = tuple(
            StackView(s.number, point(wall.place(s)), s.height, wall.is_hidden(s)) for s in wall.stacks
        )
        return WallView(SIDES[wall.chair], (stacks[0].at, stacks[-1].at), stacks)

    dice = [] if following.is_dealing else following.throws.dice.lying
    return View(
        blind=is_blind,
        east=east,
        walls=tuple(map(wall_view, following.ring.walls)),
        pitch_px=following.ring.pitch * abs(camera.step),
        dice=tuple((point(die.place), next(iter(values_of(die)), None)) for die in dice if die.is_real),
        open_tiles=tuple((point(t.place), face_of(t)) for t in following.open_tiles.tiles.lying if t.is_real),
        hands=tuple((point(hand.fingers), SIDES[hand.chair]) for hand in following.arms.hands),
    )
