"""Whose hand it was, and how often a movement may count."""

import numpy as np
import pytest
from msgspec.structs import replace

from tests.vision.acted import MCR, Acted, decoded, during, opening, taken, takes
from wallwatch_engine import events as ev
from wallwatch_vision.decoder import priors
from wallwatch_vision.decoder.cues import Cue, Option
from wallwatch_vision.decoder.decoder import Decoder
from wallwatch_vision.decoder.search import Moment
from wallwatch_vision.evidence import CHAIRS, Thing


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("way", [-1, 1])
def test_a_long_reach_that_passes_for_a_neighbours_is_theirs_to_whose_row_it_goes(seed, way):
    events = opening(seed)

    def aslant(look):
        fingers, sureness = look.fingers.copy(), look.sureness.copy()
        if (fingers[0, 0] / CHAIRS[way]).real > (fingers[0, 0] / CHAIRS[0]).real - 3:
            fingers[way, 1], sureness[0, 0] = fingers[0, 0], 0
        return replace(look, fingers=fingers, sureness=sureness)

    deal = decoded(during(Acted(events).looks(), takes(events)[0].t - 1, 1e9, aslant))
    assert (deal.verdict, taken(deal.events)) == ("correct", taken(events))


def test_a_hand_that_is_laying_a_discard_is_not_also_drawing_it():
    events, decoder = opening(1), Decoder()
    discard, looks = events[-1], Acted(events).looks()
    for look in looks[: round(10 * discard.t)]:
        decoder.see(look, MCR)
    search = decoder.following.search
    cue = Cue(discard.t, {0: Option(ev.Discard(0, None, discard.face), 0, 8.0)})

    def best(lifted_s):
        search.beam = [replace(search.beam[0], lifted_s=(lifted_s, 0, 0, 0))]
        moment = Moment(looks[-1], looks[-1], 0.1, [cue], np.zeros(72), False, priors.UNSEEN)
        return max(each.score for each in search._explaining(moment, -np.inf))

    assert best(discard.t + 0.3) - best(discard.t - 1) == pytest.approx(priors.AT_ONCE)


@pytest.mark.parametrize("seed", range(3))
def test_a_throw_that_fell_between_two_frames_is_not_blamed_for_being_missing(seed):
    events, six = opening(seed), 0.994 * np.eye(7)[5] + 1e-3
    thrown_s, lying = events[1].t, tuple(Thing(90 + n, n + 4j, 0, 0, -1, 4, six) for n in range(2))
    looks = [
        replace(look, dice=tuple(die for die in look.dice if die.first_s > thrown_s) if look.t else lying)
        for look in Acted(events).looks()
        if not thrown_s - 1.2 < look.t < thrown_s
    ]
    deal = decoded(looks)
    assert deal.findings == () and "throws-unseen" in deal.unverified
