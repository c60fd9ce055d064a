"""Dice, gathered into throws and weighed."""

import numpy as np
import pytest
from msgspec.structs import replace

from tests.vision.acted import MCR
from wallwatch_vision.decoder.casts import Casts
from wallwatch_vision.decoder.gestures import Hands
from wallwatch_vision.decoder.likelihoods import shipped_law
from wallwatch_vision.evidence import Look, Thing

THREE, FIVE = 0.994 * np.eye(7)[[2, 4]] + 1e-3


def thrown_twice(first_chances, gone_s=3):
    """By a machine, whose first dice lie for a second. The second are two plain threes."""
    hands = Hands()
    casts, found = Casts(MCR.changed(table="automatic"), hands), []
    first = tuple(Thing(n, n + 0j, 2, 2.3, 1.9, 4, first_chances) for n in range(2))
    second = tuple(Thing(2 + n, n + 1j, 3.3, 3.6, 3.2, 4, THREE) for n in range(2))
    gone = [replace(die, is_gone=True) for die in first]
    for t, dice in (0, ()), (2.3, first), (gone_s, gone), (3.6, second):
        hands.add(look := Look(t, np.zeros((4, 2), complex), np.zeros((4, 2)), dice=tuple(dice)))
        found += [cast for cast in casts.see(look) if cast not in found]
    return casts, found


@pytest.mark.parametrize("gone_s", [3, 3.3, 3.5])
def test_a_machine_that_is_started_again_at_once_has_thrown_twice(gone_s):
    assert [list(cast.things) for cast in thrown_twice(THREE, gone_s)[1]] == [[0, 1], [2, 3]]


def test_dice_that_seem_plain_are_trusted_less_where_earlier_ones_were_blurred():
    def margin(first_chances):
        casts, (_, second) = thrown_twice(first_chances)
        options = casts.weigh(second, shipped_law())
        return options[None, (2, 6)].odds - options[None, (2, 8)].odds

    assert margin(0.6 * THREE + 0.4 * FIVE) < 7 < 9 < margin(THREE)
