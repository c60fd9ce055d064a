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


def thrown_twice(first_chances, gone_s=3, shows_again=False):
    """By a machine, whose first dice lie for a second. The second are two plain threes."""
    hands = Hands()
    casts, found = Casts(MCR.changed(table="automatic"), hands), []
    first = tuple(Thing(n, n + 0j, 2, 2.3, 1.9, 4, first_chances) for n in range(2))
    second = tuple(Thing(2 + n, n + 1j, 3.3, 3.6, 3.2, 4, THREE) for n in range(2))
    gone = [replace(die, is_gone=True) for die in first]
    again = [replace(first[0], last_s=3.6, readings=5)] * shows_again
    for t, dice in (0, ()), (2.3, first), (gone_s, gone), (3.6, (*again, *second)):
        hands.add(look := Look(t, np.zeros((4, 2), complex), np.zeros((4, 2)), dice=tuple(dice)))
        found += [cast for cast in casts.see(look) if cast not in found]
    return casts, found


@pytest.mark.parametrize("gone_s", [3, 3.3, 3.5])
def test_a_machine_that_is_started_again_at_once_has_thrown_twice(gone_s):
    assert [list(cast.things) for cast in thrown_twice(THREE, gone_s)[1]] == [[0, 1], [2, 3]]


def test_a_throw_stays_over_when_a_tumbling_die_shows_its_old_value_at_its_old_place():
    casts, (first, _) = thrown_twice(FIVE, shows_again=True)
    assert sorted(die.number for die in casts.likely(first)) == [0, 1]


def test_dice_that_seem_plain_are_trusted_less_where_earlier_ones_were_blurred():
    def margin(first_chances):
        casts, (_, second) = thrown_twice(first_chances)
        options = casts.weigh(second, shipped_law())
        return options[None, (2, 6)].odds - options[None, (2, 8)].odds

    assert margin(0.6 * THREE + 0.4 * FIVE) < 7 < 9 < margin(THREE)


def weighed(table, *moments):
    """Each moment is a time and the dice of which there is news. Gives the last cast's likeliest option."""
    hands = Hands()
    casts, weighings = Casts(MCR.changed(table=table), hands), []
    for t, dice in (0, ()), *moments:
        hands.add(look := Look(t, np.zeros((4, 2), complex), np.zeros((4, 2)), dice=tuple(dice)))
        weighings += [casts.weigh(cast, shipped_law()) for cast in casts.see(look)]
    return max(weighings[-1].values(), key=lambda option: option.odds)


def lying(number, place, first_s, chances, t):
    return Thing(number, place, first_s, t, first_s - 0.1, 4, chances)


@pytest.mark.parametrize("table", ["manual", "automatic"])
def test_dice_that_pause_as_they_tumble_have_still_been_thrown(table):
    pauses = [lying(n, 1.5 - n * 1j, 2, FIVE, 2.3) for n in range(2)]
    rolled = [replace(die, is_gone=True) for die in pauses]
    glimpses = [Thing(9 + n, 1 - n * 1j, 2.5, 2.5, 2.4, 1, FIVE, True) for n in range(2)]
    at_rest = [lying(2 + n, -n * 1j, 2.7, THREE, 3) for n in range(2)]
    best = weighed(table, (2.3, pauses), (2.5, rolled + glimpses), (3, at_rest))
    assert best.event.dice == (3, 3)
    assert best.odds > 3


@pytest.mark.parametrize("table", ["manual", "automatic"])
def test_a_die_that_comes_to_lie_just_as_it_was_counts_even_once_it_has_gone(table):
    same, other = lying(0, 1j, -1e3, FIVE, 3), lying(1, 1 + 0j, 2.7, THREE, 3)
    gone = [replace(die, is_gone=True, last_s=6) for die in (same, other)]
    assert weighed(table, (3, [same, other]), (6, gone)).event.dice == (3, 5)


@pytest.mark.parametrize("were_thrown", [False, True])
def test_a_mark_that_flickers_beside_a_machines_dice_is_no_throw(were_thrown):
    old = [lying(n, n + 0j, -1e3, FIVE, 3) for n in range(2)]
    old += [replace(lying(9 + n, -n - 1j, 0.2, FIVE, 1), is_gone=True) for n in range(2 * were_thrown)]
    mark = lying(2, 2.5j, 2.7, 0.5 * THREE + 0.5 * np.eye(7)[-1], 3)
    best = weighed("automatic", (3, [*old, mark]))
    assert None in best.event.dice
    assert best.odds < 3


def test_a_mark_far_from_a_machines_bowl_is_not_one_of_its_dice():
    die, mark = lying(0, 0j, 2.7, THREE, 3), lying(1, 7 + 0j, 2.7, FIVE, 3)
    assert None in weighed("automatic", (3, [die, mark])).event.dice


def test_a_die_that_has_not_shown_since_before_the_throw_is_not_one_of_it():
    hidden, other = lying(0, 1j, -1e3, FIVE, 1), lying(1, 1 + 0j, 2.7, THREE, 3)
    assert weighed("manual", (1, [hidden]), (3, [other])).event.dice == (3, None)
