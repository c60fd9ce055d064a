"""Tells how the walls in a photograph were built, if four whole ones stand and nothing has been dealt."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from wallwatch_engine.events import Walls
from wallwatch_engine.names import SEATS, SIDES
from wallwatch_vision.decoder.building import as_built, may_be_dealt
from wallwatch_vision.decoder.policy import CERTAIN
from wallwatch_vision.evidence import CHAIRS, Built, Sight
from wallwatch_vision.perception.counting import SeenWalls, walls_in
from wallwatch_vision.perception.square import LOOSELY_BUILT, NotWhole, layout_of, square_of


class Survey(NamedTuple):
    seen: SeenWalls
    seats: dict[str, Built]
    """In the picture's pixels. Empty if the walls cannot be judged."""
    event: Walls
    unjudged: str | None = None
    """Why not."""


def survey(sight: Sight, east: str, due: int) -> Survey:
    """`east` is a side of the picture, and `due` the number of stacks in a right wall."""
    seen = walls_in(sight, crack=LOOSELY_BUILT)
    try:
        if not (camera := seen.camera):
            raise NotWhole("no wall was found")
        four = square_of(seen.walls, camera, 2 * due / 3)
        # The others can be judged beside one that is partly hidden, unless it may hide a deal.
        lengths = [len(wall.places) for wall in four]
        if (
            any(wall.is_partly_hidden for wall in four)
            and len(set(lengths)) > 1
            and sum(lengths) < 4 * due - 1
        ):
            raise NotWhole("part of a wall is hidden, or outside the picture")
        four = [wall.uncounted() if wall.is_partly_hidden else wall for wall in four]
        first = np.argmax([(wall.ends.mean() / CHAIRS[SIDES.index(east)]).real for wall in four])
        # A table is seldom caught with just its first block gone, and that block would show its backs.
        is_one_block = sum(lengths) >= 4 * due - 2
        sight = replace(sight, loose=sight.backs) if is_one_block else sight
        layout = layout_of(sight, four, camera, int(first), len(seen.walls) > 4 and not is_one_block)
        if may_be_dealt(layout, due):
            raise NotWhole("tiles may have been dealt")
    except NotWhole as reason:
        return Survey(seen, {}, Walls(0.0, dict.fromkeys(SEATS)), str(reason))
    on_table = [replace(wall, places=camera.on_table(wall.places)) for wall in layout.walls]
    # Video asks for more of a count than of other alerts, since a better look will come. Here none will.
    event = as_built(replace(layout, walls=on_table), due, CERTAIN, CERTAIN)
    return Survey(seen, dict(zip(SEATS, layout.walls, strict=True)), event)
