import numpy as np
from msgspec.structs import replace

from tests.vision.acted import Acted, opening
from wallwatch_vision.decoder.reel import Reel


def test_a_gap_keeps_its_stacks_when_the_dead_wall_is_set_apart():
    whole, *_ = Acted(opening(1)).looks()
    numbers, way = np.arange(72), whole.places[1] - whole.places[0]
    head, dead_wall = ((numbers > after) & (numbers < 18) for after in (10, 3))
    broken = replace(whole, places=whole.places + 0.5 * way * head, gaps=5.0 * (numbers == 10))
    reel = Reel()
    reel.recount(whole.layout)
    reel.add(broken, is_dealt=False)
    reel.realign(replace(broken, t=2, places=broken.places + 0.9 * way * dead_wall))
    assert np.flatnonzero(reel.looks[0].gaps > 0).tolist() == [10]
