"""The search through play, on evidence with no net behind it."""

import numpy as np
import pytest
from msgspec.structs import replace

from tests.vision.acted import MCR, Acted, decoded, during, judged, named, paced, reading, taken, takes
from wallwatch_engine import RULESETS, State
from wallwatch_engine import events as ev
from wallwatch_engine.names import NEXT, ORDINARY_FACES, stack_of
from wallwatch_models.faces import FACES
from wallwatch_vision.decoder import priors
from wallwatch_vision.decoder.decoder import Decoder
from wallwatch_vision.decoder.shown import showing
from wallwatch_vision.evidence import TILE_AREA, Look

TURN = ("draw", "discard")


def hand(*names, rules=MCR):
    """A plain opening, and then the first act of each name. Discards run up from the 2 of characters."""
    state, events = State.under(rules), []
    faces = (face for face in FACES[1:] if face in ORDINARY_FACES)
    for name in (*["shuffle", "build", "throw", "break", "take", "indicator"], "discard", *names):
        while act := next((act for act in state.acts() if act.name == name), None):
            act = (
                act._replace(event=replace(act.event, dice=(len(events), len(events) + 2)))
                if name == "throw"
                else act
            )
            is_blank = isinstance(act.event, ev.Discard | ev.Indicator) and not act.event.face
            events.append(replace(act.event, face=next(faces)) if is_blank else act.event)
            state = state.apply(events[-1])
            if state.part == "play" or name not in ("throw", "take"):
                break
        else:
            assert state.part != "play", f"no act is named {name}"
    return paced(events[1:])


def public(events):
    kinds = ev.Take | ev.Discard | ev.Meld | ev.Expose | ev.Win
    return [
        (
            e.by,
            getattr(e, "tiles", None) or getattr(e, "face", None) or sorted(getattr(e, "faces", ()), key=str),
        )
        for e in events
        if isinstance(e, kinds)
    ]


def discards(events):
    return [event for event in events if isinstance(event, ev.Discard)]


def test_every_public_act_is_told_and_every_turn_verified():
    events = hand(*TURN, "chow", "discard", *TURN, "pung", "discard", "kong", "replace", "discard", "win")
    deal = decoded(Acted(events, east=2).looks())
    assert (deal.verdict, public(deal.events)) == ("correct", public(events))
    assert deal.play.verified == deal.play.turns == len(discards(events))
    assert [e.from_ for e in deal.events if isinstance(e, ev.Meld)] == [
        e.from_ for e in events if isinstance(e, ev.Meld)
    ]
    assert {event.by for event in deal.events if isinstance(event, ev.Look)} == set("ESWN")


@pytest.mark.parametrize(
    "names",
    [
        ("draws-out-of-turn", "discard"),
        ("draw", "draws-twice", "discard"),
        ("no-draw",),
        ("chow-from-afar", "discard"),
        ("no-set", "discard"),
        ("claims-late", "discard"),
        ("pung", "swap"),
    ],
    ids=" ".join,
)
def test_a_mistake_in_play_is_named_as_the_engine_names_it_from_the_true_log(names):
    rules = RULESETS["riichi"] if "swap" in names else MCR
    events = hand(*TURN, *TURN, *names, *TURN * 2, rules=rules)
    deal = decoded(Acted(events, east=1).looks(), rules)
    assert named(deal) == named(judged(events, rules)) != []


def test_a_suspicion_that_the_footage_ends_on_is_no_finding():
    deal = decoded(Acted(hand(*TURN, "no-set")).looks())
    assert (deal.verdict, deal.findings) == ("correct", ())


def test_a_kong_that_shows_two_faces_is_told_under_riichi():
    rules = RULESETS["riichi"]
    events = hand(*TURN, "draw", "kong", "indicator", "replace", "discard", *TURN, rules=rules)
    shown = [replace(event, faces=("9s", "9s")) if isinstance(event, ev.Meld) else event for event in events]
    deal = decoded(Acted(shown).looks(), rules)
    assert [event.faces for event in deal.events if isinstance(event, ev.Meld)] == [("9s",) * 4]
    assert (deal.findings, deal.play.verified) == ((), len(discards(events)))


@pytest.mark.parametrize(("is_seen", "verified"), [(True, 5), (False, 3)])
def test_a_kong_that_lies_face_down_raises_nothing_and_is_verified_if_it_is_seen(is_seen, verified):
    looks = Acted(hand(*TURN, "draw", "kong", "replace", "discard", *TURN * 2)).looks()
    deal = decoded(looks if is_seen else [replace(look, kongs=()) for look in looks])
    assert (deal.verdict, deal.findings, deal.play.turns, deal.play.verified) == ("correct", (), 5, verified)


def test_a_discard_that_is_read_again_from_beside_itself_is_no_new_one():
    events = hand(*TURN * 6)
    looks, first, later = Acted(events).looks(), discards(events)[0], discards(events)[4]
    old, n = looks[round(10 * first.t) + 7].faces[0], round(10 * later.t) + 7
    t = looks[n].t
    echo = replace(old, number=999, place=old.place * 0.85, first_s=t - 0.4, last_s=t, bare_s=t - 1.5)
    looks[n] = replace(looks[n], faces=(echo, *looks[n].faces))
    deal = decoded(looks)
    assert (public(deal.events), deal.play.verified) == (public(events), len(discards(events)))


def test_a_tile_of_another_meld_that_shows_late_does_not_spoil_a_new_one():
    events = hand(*TURN, "pung", "discard", *TURN)
    meld, looks = next(event for event in events if isinstance(event, ev.Meld)), Acted(events).looks()
    n = round(10 * meld.t) + 7
    other = looks[n].faces[0]
    stray = replace(
        other, number=999, place=other.place / abs(other.place) * 16, chances=np.roll(other.chances, 9)
    )
    looks[n] = replace(looks[n], faces=(*looks[n].faces, stray))
    deal = decoded(looks)
    assert (public(deal.events), deal.findings) == (public(events), ())


def test_a_discard_that_is_never_seen_costs_two_turns_and_raises_nothing():
    events = hand(*TURN * 5)
    lost = discards(events)[2]
    looks = during(Acted(events).looks(), lost.t, lost.t + 2, lambda look: replace(look, faces=()))
    deal = decoded(looks)
    assert (deal.verdict, deal.findings, deal.play.turns, deal.play.verified) == ("correct", (), 6, 4)


def test_the_check_resumes_after_a_blind_spell():
    events = hand(*TURN * 8)
    start, stop = (discards(events)[n].t + 1 for n in (1, 4))
    deal = decoded(during(Acted(events).looks(), start, stop, lambda look: Look.blind(look.t)))
    assert (deal.verdict, deal.findings, deal.play.turns) == ("correct", (), 9)
    assert 4 <= deal.play.verified <= 6
    assert public(deal.events)[-4:] == public(events)[-4:]


@pytest.mark.parametrize("shift", [0, 1.2j], ids=["covered", "tidied"])
def test_a_discard_that_goes_and_is_seen_again_is_not_new(shift):
    events = hand(*TURN * 4)
    looks, t = Acted(events).looks(), round(10 * discards(events)[2].t) + 12
    tile = next(tile for look in looks for tile in look.faces if tile.readings == 4)
    looks[t] = replace(looks[t], faces=(replace(tile, is_gone=True, last_s=t / 10 - 0.1),))
    again = replace(tile, number=999, place=tile.place + shift, first_s=t / 10 + 0.5, bare_s=t / 10)
    looks[t + 8] = replace(looks[t + 8], faces=(again,))
    deal = decoded(looks)
    assert (public(deal.events), deal.findings) == (public(events), ())


@pytest.mark.parametrize(("face", "true"), [("3s", 0.03), ("9m", 0)], ids=["blurred", "in its suit"])
def test_a_meld_with_a_tile_that_may_be_another_is_no_false_meld(face, true):
    events, faces = hand(*TURN, "pung", "discard", *TURN), np.eye(len(FACES) + 1)
    meld = next(event for event in events if isinstance(event, ev.Meld))
    blurred = true * faces[FACES.index(meld.faces[0])] + (0.99 - true) * faces[FACES.index(face)] + 1e-6

    def misread(look):
        return replace(
            look, faces=(*look.faces[:-1], *(replace(t, chances=blurred) for t in look.faces[-1:]))
        )

    deal = decoded(during(Acted(events).looks(), meld.t, meld.t + 1, misread))
    assert (public(deal.events), deal.findings) == (public(events), ())


def test_a_claimed_tile_that_is_misread_in_the_pool_and_again_in_its_meld_is_one_misreading():
    events = hand(*TURN, "pung", "discard", *TURN)
    meld = next(event for event in events if isinstance(event, ev.Meld))
    claimed = events[events.index(meld) - 1]
    other = f"{int(claimed.face[0]) % 9 + 1}{claimed.face[1]}"
    at = events.index(claimed)
    events[at : at + 2] = replace(claimed, face=other), replace(meld, faces=(*meld.faces[:2], other))
    assert not decoded(Acted(events).looks()).findings


def test_a_wind_that_is_twice_misread_as_a_dragon_is_no_false_meld():
    events = hand(*TURN, "pung", "discard", *TURN)
    n, meld = next((n, event) for n, event in enumerate(events) if isinstance(event, ev.Meld))
    events[n - 1 : n + 1] = replace(events[n - 1], face="GD"), replace(meld, faces=("E", "E", "GD"))
    assert not decoded(Acted(events).looks()).findings


def test_a_sleeve_over_a_far_wall_costs_no_turn():
    events = hand(*TURN * 4)
    acted = Acted(events)
    looks, t = acted.looks(), discards(events)[1].t
    for step in (8, 9, 10):
        looks = during(looks, t, t + 6, reading((acted.index(events[-2].tiles[0]) + 72 - step) % 72, 0))
    deal = decoded(looks)
    assert (public(deal.events), deal.play.verified) == (public(events), 5)


@pytest.mark.parametrize("face", ["9p", "F1"])
def test_a_tile_that_shows_as_the_discarding_hand_leaves_is_no_second_discard(face):
    events = hand(*TURN * 6)
    looks, n = Acted(events).looks(), round(10 * discards(events)[4].t) + 7
    new = looks[n].faces[0]
    chances = 0.995 * np.eye(len(FACES) + 1)[FACES.index(face)] + 1e-5
    nudged = replace(new, number=999, place=new.place * 0.6, chances=chances)
    looks[n] = replace(looks[n], faces=(*looks[n].faces, nudged))
    deal = decoded(looks)
    assert (public(deal.events), deal.play.verified) == (public(events), len(discards(events)))


def test_a_discard_that_is_laid_on_printing_is_new():
    events = hand(*TURN * 4)
    looks, n = Acted(events).looks(), round(10 * discards(events)[2].t) + 7
    new = looks[n].faces[0]
    printed = replace(new, number=999, first_s=-1e3, bare_s=-1e3, chances=np.roll(new.chances, 9))
    looks[20] = replace(looks[20], faces=(printed,))
    deal = decoded(looks)
    assert (public(deal.events), deal.play.verified) == (public(events), len(discards(events)))


@pytest.mark.parametrize(("covered_s", "rules"), [(0, ["discard-without-draw"]), (30, [])])
def test_a_bonus_tile_that_is_not_replaced_in_play_is_raised_if_it_was_seen_to_come(covered_s, rules):
    events = hand(*TURN, "draw", "expose", "replacement-forgotten", *TURN * 3)
    events = [replace(event, face="F1") if isinstance(event, ev.Expose) else event for event in events]
    looks = (
        replace(look, faces=tuple(replace(tile, bare_s=tile.bare_s - covered_s) for tile in look.faces))
        for look in Acted(events).looks()
    )
    assert [found.rule for found in decoded(looks).findings] == rules


def test_a_chow_from_afar_is_raised_though_its_claimed_tile_is_never_read():
    events = hand(*TURN * 2, "chow-from-afar", "discard", *TURN * 2)
    shown = [
        replace(e, faces=tuple(face for face in e.faces if face != e.claimed))
        if isinstance(e, ev.Meld)
        else e
        for e in events
    ]
    assert named(decoded(Acted(shown).looks())) == named(judged(events, MCR)) != []


def test_a_discard_that_leaves_the_pool_was_claimed_though_its_meld_is_never_seen():
    events = hand(*TURN * 2, "chow", "discard", *TURN * 4)
    meld = next(event for event in events if isinstance(event, ev.Meld))
    looks = during(Acted(events).looks(), meld.t, meld.t + 1, lambda look: replace(look, faces=()))
    deal = decoded(looks)
    assert (deal.findings, public(deal.events)[-4:]) == ((), public(events)[-4:])


def test_no_meld_is_supposed_out_of_sight_while_the_discard_still_lies_in_the_pool():
    events = hand(*TURN * 2, "no-draw", *TURN * 3)
    looks = [replace(look, veiled=(0.7 * TILE_AREA,) * 4) for look in Acted(events).looks()]
    assert named(decoded(looks)) == named(judged(events, MCR)) != []


def test_far_stacks_that_seem_to_lose_a_tile_are_not_struck_off():
    events = hand(*TURN * 10)
    acted, t = Acted(events), discards(events)[1].t
    looks, ring = acted.looks(), State.under(MCR).ring.stacks
    tail = ring.index(stack_of(takes(events)[0].tiles[0]))
    for far in (ring[tail - 8], ring[tail - 9]):
        looks = during(looks, t, t + 25, reading(acted.index(str(far)), 1))
    deal = decoded(looks)
    assert (deal.findings, taken(deal.events)) == ((), taken(events))


def test_a_kong_whose_ends_show_before_its_middle_is_one_meld():
    events = hand(*TURN, "kong", "replace", "discard", *TURN)
    t, looks = next(event.t for event in events if isinstance(event, ev.Meld)), Acted(events).looks()
    n = round(10 * t) + 7
    first, *middle, last = looks[n].faces
    looks = during(looks, t, t + 1, lambda look: replace(look, faces=()))
    looks[n] = replace(looks[n], faces=(first, last))
    looks[n + 5] = replace(looks[n + 5], faces=tuple(replace(tile, first_s=t + 0.9) for tile in middle))
    deal = decoded(looks)
    assert (public(deal.events), deal.play.verified) == (public(events), len(discards(events)))


def test_four_faces_in_the_room_of_three_are_a_pung():
    events = hand(*TURN * 2, "claims-late", "discard", *TURN * 2)
    t, looks = next(event.t for event in events if isinstance(event, ev.Meld)), Acted(events).looks()
    first, second, _ = looks[n := round(10 * t) + 7].faces
    echo = replace(second, number=999, place=(first.place + second.place) / 2 * 1.05)
    looks[n] = replace(looks[n], faces=(*looks[n].faces, echo))
    assert named(decoded(looks)) == named(judged(events, MCR)) != []


@pytest.mark.parametrize("is_claimed_seen", [True, False])
def test_a_chow_is_no_false_meld_for_a_tile_of_it_being_read_twice(is_claimed_seen):
    events = hand(*TURN, "chow", "discard", *TURN * 2)
    n, meld = next((n, event) for n, event in enumerate(events) if isinstance(event, ev.Meld))
    events[n - 1 : n + 1] = (
        replace(events[n - 1], face="9s"),
        replace(meld, faces=("7s", "8s", "9s"), claimed="9s"),
    )
    looks = Acted(events).looks()
    seven, eight, nine = looks[n := round(10 * meld.t) + 7].faces
    echo = replace(seven, number=999, place=seven.place * 0.94)
    looks = during(looks, meld.t, meld.t + 1, lambda look: replace(look, faces=()))
    looks[n] = replace(looks[n], faces=(seven, eight, echo, *[nine] * is_claimed_seen))
    deal = decoded(looks)
    assert (deal.findings, public(deal.events)) == ((), public(events))


def test_a_bonus_tile_that_is_read_again_a_little_aside_owes_no_other_replacement():
    events = hand(*TURN, "draw", "expose", "replace", "discard", *TURN * 2)
    events = [replace(event, face="F2") if isinstance(event, ev.Expose) else event for event in events]
    t, looks = next(e.t for e in reversed(events) if isinstance(e, ev.Expose)), Acted(events).looks()
    (tile,), n = looks[round(10 * t) + 7].faces, round(10 * t) + 20
    again = replace(tile, number=999, place=tile.place * 0.95, first_s=t + 1.7, bare_s=t + 1.5, last_s=t + 2)
    looks[n] = replace(looks[n], faces=(again,))
    deal = decoded(looks)
    assert (deal.findings, deal.play.verified) == ((), len(discards(events)))


def test_a_mistake_that_awaits_its_alert_is_not_closed_out_by_an_excuse_from_turns_before():
    events = hand(*TURN, "kong", "replace", "discard", "pung", "discard", "no-draw", *TURN * 3)
    t = next(event.t for event in events if isinstance(event, ev.Meld))
    deal = decoded(during(Acted(events).looks(), t, t + 5, lambda look: replace(look, veiled=(9,) * 4)))
    assert named(deal) == named(judged(events, MCR)) != []
    assert deal.play.verified == len(discards(events))


def test_tiles_that_show_together_from_under_a_resting_hand_are_no_false_meld():
    looks = Acted(hand(*TURN * 2, "no-set", "discard", *TURN * 2)).looks()
    covered = (replace(k, faces=tuple(replace(t, bare_s=t.bare_s - 10) for t in k.faces)) for k in looks)
    assert not decoded(covered).findings


def test_play_is_told_after_an_opening_whose_likeliest_history_cannot_be():
    events = hand(*TURN * 6)
    early = takes(events)[:8]
    looks = Acted([replace(e, by=NEXT[e.by]) if e in early else e for e in events]).looks()
    walls = [wall.uncounted() for wall in looks[0].layout.walls]
    deal = decoded([replace(looks[0], layout=replace(looks[0].layout, walls=walls)), *looks[1:]])
    assert (deal.verdict, deal.findings) == ("unverified", ())
    assert [e.face for e in discards(deal.events)] == [e.face for e in discards(events)]


@pytest.mark.parametrize(("has_the_discard", "prior"), [(True, priors.IN_PLAY), (False, 2 * priors.IN_PLAY)])
def test_tiles_that_are_no_set_and_lack_the_discard_are_two_mistakes_at_once(has_the_discard, prior):
    events, decoder = hand(*TURN * 2), Decoder()
    for look in Acted(events).looks():
        decoder.see(look, MCR)
    decoder.finish()
    node, offer = decoder.following.search.beam[0].node, discards(events)[-1]
    faces = [face for face in ("E", "S", "W", "N") if face != offer.face][:3]
    meld = ev.Meld(0, NEXT[offer.by], (offer.face if has_the_discard else faces[0], *faces[1:]))
    assert [move.prior for move in showing(node, meld) if move.rule] == [prior]
