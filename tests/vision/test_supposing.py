"""What the search supposes to have happened out of sight, and what it may not."""

from functools import reduce
from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace

from tests.vision.acted import MCR, Acted, decoded, during, named, opening, paced, reading, taken, takes
from wallwatch_engine import RULESETS, State
from wallwatch_engine import events as ev
from wallwatch_engine.names import NEXT
from wallwatch_models.faces import FACES
from wallwatch_vision.decoder import priors, stacks
from wallwatch_vision.decoder.cues import Cue, Option
from wallwatch_vision.decoder.decoder import Decoder
from wallwatch_vision.decoder.doubts import _is_belied, _is_break_unsure, _is_confused, is_ill_seen
from wallwatch_vision.decoder.following import Following
from wallwatch_vision.decoder.hypotheses import Hypothesis, Step
from wallwatch_vision.decoder.likelihoods import shipped_law
from wallwatch_vision.decoder.nodes import Graph, Move
from wallwatch_vision.decoder.policy import history_of
from wallwatch_vision.decoder.slides import Slide
from wallwatch_vision.decoder.takes import _prior_of_a_gap_at
from wallwatch_vision.evidence import FACE_UP, LOWERED, Look, Thing


def slid_unseen(events, side, until_s=1e9):
    """One side of the gap has gone a whole stack along, and the tracks stay for so long."""
    acted, first = Acted([event for event in events if not isinstance(event, ev.Break)]), takes(events)[0]
    head, start = acted.index(first.tiles[0]), acted.index(f"{first.tiles[0][0]}1")

    def slid(look):
        stacks, bare = look.stacks.copy(), np.eye(len(look.stacks))[0]
        if side == "head":
            stacks[:, head + 1 : start + 18], stacks[:, head] = look.stacks[:, head : start + 17], bare
        else:
            stacks[:, start : head - 1], stacks[:, head - 1] = look.stacks[:, start + 1 : head], bare
        return replace(look, stacks=stacks)

    def followed(look):
        places, part = look.places.copy(), slice(head, start + 18) if side == "head" else slice(start, head)
        places[part] += (places[start + 1] - places[start]) * (1 if side == "head" else -1)
        return replace(look, places=places)

    return during(during(acted.looks(), first.t - 2, until_s, slid), until_s, 1e9, followed)


@pytest.mark.parametrize("side", ["head", "tail"])
@pytest.mark.parametrize("seed", [0, 4, 7])
def test_a_deal_is_verified_though_one_side_of_its_gap_slid_unseen(seed, side):
    events = opening(seed)
    deal = decoded(slid_unseen(events, side))
    assert (deal.verdict, taken(deal.events)) == ("correct", taken(events))


@pytest.mark.parametrize("side", ["head", "tail"])
@pytest.mark.parametrize("blocks", [0, 1, 3])
def test_what_was_read_before_the_tracks_caught_up_with_a_slide_is_put_right(blocks, side):
    events = opening(4)
    decoder = Decoder()
    for look in slid_unseen(events, side, until_s=takes(events)[blocks].t + 0.7):
        decoder.see(look, MCR)
    history = history_of(decoder.following.search.beam[0].last)
    assert taken(event for step in history for event in step.move.events) == taken(events)
    assert not any(step.move.shows or step.move.slide or step.doubt for step in history)


@pytest.mark.parametrize(("gone", "prior"), [(0, priors.SLID_UNSEEN), (1, priors.AT_THE_HOLE), (2, 0)])
def test_a_slide_explains_one_missing_stack_and_not_a_blocks_two(gone, prior):
    events = opening(0)
    acted, decoder = Acted(events), Decoder()
    for look in acted.looks()[:10]:
        decoder.see(look, MCR)
    hole, node = acted.index(takes(events)[0].tiles[0]), decoder.following.search.beam[0].node
    node = node.after(Move((), shows=tuple((hole - n, 0) for n in range(gone))))
    assert _prior_of_a_gap_at(node, hole) == prior


@pytest.mark.parametrize(("other", "prior"), [(53, 0), (17, priors.AT_THE_HOLE)])
def test_a_blocks_two_stacks_may_lie_round_a_corner(other, prior):
    """A wall's first stack adjoins the last of the next chair's, and not the one numbered before it."""
    decoder = Decoder()
    for look in Acted(opening(0)).looks()[:10]:
        decoder.see(look, MCR)
    node = decoder.following.search.beam[0].node.after(Move((), shows=((18, 0), (other, 0))))
    assert _prior_of_a_gap_at(node, 18) == prior


def test_a_first_block_in_two_parts_shows_a_miscount_where_no_gap_was_seen():
    events = [event for event in opening(0, mistake="miscount") if not isinstance(event, ev.Break)]
    n = events.index(block := takes(events)[0])
    halves = (replace(block, tiles=tiles) for tiles in (block.tiles[:2], block.tiles[2:]))
    events = paced([*events[:n], *halves, *events[n + 1 :]])
    deal = decoded(Acted(events).looks())
    assert (named(deal), len(takes(deal.events))) == ([("break-position", None)], len(takes(events)))


@pytest.mark.parametrize(("cocked", "is_unsure"), [(0, False), (1, True), (2, True)])
def test_a_cocked_die_leaves_the_break_unsure_until_two_good_throws_have_followed(cocked, is_unsure):
    throws = (ev.Throw(0, "E", (3, None if n == cocked else 4)) for n in range(3))
    assert _is_break_unsure([Step(None, 0, Move((throw,))) for throw in throws]) is is_unsure


def test_a_face_in_a_wall_is_wrong_however_long_that_wall_is():
    first, *looks = Acted(opening(4, mistake="tile-face-up")).looks()
    walls = [wall.uncounted() for wall in first.layout.walls]
    looks = [replace(first, layout=replace(first.layout, walls=walls)), *looks]
    assert named(decoded(looks)) == [("face-up-tile", None)]


@pytest.mark.parametrize("side", ["head", "tail"])
def test_a_slide_does_not_hide_a_miscount(side):
    events = opening(0, mistake="miscount")
    assert named(decoded(slid_unseen(events, side))) == [("break-position", None)]


@pytest.mark.parametrize("is_gap_seen", [True, False])
def test_three_stacks_in_the_first_block_do_not_pass_for_a_slide(is_gap_seen):
    legal = opening(4)
    first, second = takes(legal)[:2]
    events = [
        event for event in legal if event.t < first.t and (is_gap_seen or not isinstance(event, ev.Break))
    ]
    events.append(replace(first, tiles=first.tiles + second.tiles[:2]))
    state = reduce(State.apply, events, State.under(MCR))
    while state.part != "play":
        events.append(next(act.event for act in state.acts() if act.name in ("take", "discard")))
        events[-1] = replace(events[-1], face="1m") if isinstance(events[-1], ev.Discard) else events[-1]
        state = state.apply(events[-1])
    deal = decoded(Acted(events := paced(events)).looks())
    assert named(deal) == [("deal-tiles", "E")]


@pytest.mark.parametrize("slide", [Slide(3, 7), Slide(7, 3), Slide(5, 5)])
def test_a_slide_gives_each_stack_a_track_of_its_own(slide):
    assert [slide.built_as(slide.tracked_as(n)) for n in range(10)] == list(range(10))


def test_a_tile_that_the_walls_owner_may_have_lowered_is_no_extra_replacement_but_anothers_is():
    riichi, rules = RULESETS["riichi"], {}
    for seed in range(40):
        events = opening(seed, riichi, "extra-replacement")
        extra = takes(events)[-1]
        if (is_own := extra.tiles[0][0] == extra.by) not in rules and extra.by != "E":
            rules[is_own] = [found.rule for found in decoded(Acted(events).looks(), riichi).findings]
    assert rules == {True: [], False: ["replacement-count"]}


def test_a_face_that_one_net_glimpses_in_the_wall_was_not_turned_up_and_down_again():
    def glimpsed(look):
        stacks = look.stacks.copy()
        stacks[FACE_UP, 30] = 1
        return replace(look, stacks=stacks)

    assert decoded(during(Acted(opening(1)).looks(), 15, 16, glimpsed)).verdict == "correct"


def test_a_replacement_whose_hand_is_missed_is_not_taken_for_a_tile_being_lowered():
    events = opening(4)
    acted, drawn = Acted(events), takes(events)[-1]
    assert drawn.tiles[0][-1] == "U" and drawn.t > max(e.t for e in events if isinstance(e, ev.Expose))

    def seemingly_lowered(look):
        stacks = look.stacks.copy()
        stacks[LOWERED, acted.index(drawn.tiles[0])] = 0.9
        return replace(look, stacks=stacks)

    looks = acted.looks()
    looks = during(looks, drawn.t - 1, drawn.t + 1, lambda look: replace(look, fingers=looks[0].fingers))
    deal = decoded(during(looks, drawn.t, 1e9, seemingly_lowered))
    assert (deal.verdict, deal.findings) == ("unverified", ())


@pytest.mark.parametrize(
    ("row", "shows", "reads"), [(0, 1, 0), (1, stacks.LOWERED, 1)], ids=["lone", "lowered"]
)
def test_a_low_tile_that_has_shown_is_not_supposed_to_be_behind_the_wall(row, shows, reads):
    reading, have_shown = np.eye(LOWERED + 1)[:, [reads]], np.arange(2)[:, None] == row
    unseen, seen = (stacks.log_chances(reading, each)[0] for each in (False, have_shown))
    assert seen[reads] - seen[shows] > unseen[reads] - unseen[shows] + 1.5


def test_a_faint_face_beside_a_bonus_tile_is_not_a_second_one():
    events = opening(4)
    t, looks = [e.t for e in events if isinstance(e, ev.Expose)][-1], Acted(events).looks()
    (tile,) = looks[n := round(10 * t) + 7].faces
    chances = np.append(0.3 * tile.chances[:-1], 0.7)
    looks[n] = replace(
        looks[n], faces=(tile, replace(tile, number=999, place=tile.place + 1.1, chances=chances))
    )
    assert decoded(looks).verdict == "correct"


@pytest.mark.parametrize("seed", [1, 2, 7, 23])
def test_bonus_tiles_that_cannot_be_made_out_are_not_taken_for_a_meld(seed):
    events = opening(seed)
    chances = np.full(len(FACES) + 1, 0.015)
    chances[FACES.index("7p")] = 0.25

    def ill_read(look):
        return replace(look, faces=tuple(replace(f, chances=chances / chances.sum()) for f in look.faces))

    assert not decoded(during(Acted(events).looks(), 0, events[-1].t, ill_read)).findings


def test_an_alert_that_is_barely_certain_waits_for_a_bonus_tile_that_shows_late():
    events = opening(4)
    owed, drawn = [e for e in events if isinstance(e, ev.Expose)][-1], takes(events)[-1]
    looks, n = Acted(events).looks(), round(10 * drawn.t) + 19
    (tile,) = looks[round(10 * owed.t) + 7].faces
    looks = during(looks, owed.t, owed.t + 1, lambda look: replace(look, faces=()))
    looks[n] = replace(looks[n], faces=(replace(tile, first_s=looks[n].t - 0.3, last_s=looks[n].t),))
    assert owed.by != "E"
    assert not decoded(looks).findings


def test_a_wrong_thrower_is_not_named_while_a_stack_has_gone_that_east_may_have_taken():
    events = opening(4, mistake="wrong-thrower")
    acted, first = Acted(events), takes(events)[0]
    far = (acted.index(first.tiles[0]) + 36) % 72
    assert "thrower" in dict(named(decoded(acted.looks())))
    assert not decoded(during(acted.looks(), 1, 1e9, reading(far, 0))).findings


@pytest.mark.parametrize(("chance", "rules"), [(1, ["deal-turn"]), (0.6, [])])
def test_no_seat_is_blamed_where_easts_block_may_have_left_an_uncounted_wall(chance, rules):
    throws = ev.Throw(0, "E", (6, 3)), ev.Throw(0, "E", (5, 4))
    state = reduce(State.apply, [walls := opening(1)[0], *throws], State.under(MCR))
    events = [walls, *throws]
    for _ in range(2):
        state = state.apply(take := next(act.event for act in state.acts() if act.name in ("take", "no-gap")))
        events.append(replace(take, by=NEXT[take.by]))
    first, *looks = Acted(paced(events)).looks()
    own, *others = first.layout.walls
    own = replace(own, counts=np.eye(25)[17:20].T @ ((1 - chance) / 2, chance, (1 - chance) / 2))
    looks = [replace(first, layout=replace(first.layout, walls=[own, *others])), *looks]
    assert [found.rule for found in decoded(looks, east="bottom").findings] == rules


def test_a_lone_tile_has_not_shown_for_longer_because_the_search_went_back():
    low, look = stacks.LowTiles(1), replace(Look.blind(0), stacks=np.eye(LOWERED + 1)[:, [1]])
    shown = [low.shown(replace(look, t=t), 0.4)[0, 0] for t in (0, 0.4, 0, 0.4, 0.8)]
    assert shown == [False] * 4 + [True]


def test_what_shows_where_a_block_was_dealt_long_ago_costs_the_true_history_little():
    """If it cost much, any history that could put the block back would win, whomever that blamed."""
    acted, scores = Acted(events := opening(1)), []
    looks, block, last = acted.looks(), takes(events)[4], takes(events)[11]
    for slot in block.tiles:
        looks = during(looks, last.t + 0.5, 1e9, reading(acted.index(slot), 2))
    for own in looks, acted.looks():
        decoder = Decoder()
        for look in own:
            decoder.see(look, MCR)
        scores.append(decoder.following.search.beam[0].score)
    assert scores[0] - scores[1] == pytest.approx(priors.MISREAD, abs=0.1)


@pytest.mark.parametrize(("later_s", "found"), [(1.1, []), (2.0, [("deal-turn", "S")])])
def test_a_hand_that_is_at_the_wall_again_at_once_is_not_known_to_take_twice(later_s, found):
    events = opening(1)
    n = events.index(second := takes(events)[1])
    deal = decoded(Acted([*events[: n + 1], replace(events[n + 1], t=second.t + later_s, by="S")]).looks())
    assert (named(deal), deal.verdict == "correct") == (found, False)


def test_dice_may_be_thrown_again_once_a_first_block_is_back_in_a_wall_with_no_gap():
    rules = RULESETS["riichi"]
    earlier, later = (
        [event for event in opening(seed, rules) if not isinstance(event, ev.Break)] for seed in (1, 2)
    )
    block = takes(earlier)[0]
    events = paced([*earlier[:2], block, ev.Return(0, "E", block.tiles), ev.Void(0), *later[1:]])
    deal = decoded(Acted(events).looks(), rules)
    assert block.tiles != takes(later)[0].tiles
    assert (deal.verdict, sorted(deal.dice[-1])) == ("correct", sorted(later[1].dice))


@pytest.mark.parametrize(("veiled", "found"), [(0, [("hand-size", "W")]), (9, [])])
def test_a_tile_too_many_is_not_raised_where_a_hand_may_hide_its_bonus_tile(veiled, found):
    *events, discard = opening(1)
    head = (state := reduce(State.apply, events, State.under(MCR))).slots(state.head)
    looks = Acted(paced([*events, ev.Take(0, "W", head), discard])).looks()
    looks = during(looks, events[-1].t, 1e9, lambda look: replace(look, veiled=(veiled,) * 4))
    assert named(decoded(looks)) == found


def test_a_partly_read_throw_raises_nothing_that_the_search_has_not_weighed():
    """These dice were put aside. Two sixes could not give the break, but one could."""
    rules = RULESETS["hong-kong"]
    following = Following(Acted(opening(1, rules)).looks()[0].layout, [], rules, 0, shipped_law(), 0)
    cue = Cue(1, {None: Option(ev.Throw(0, None, (6, 6, None)), 0, 0)})
    step = Step(None, 1, Move((ev.Throw(0, "E", (6, None, None)),)), (cue, None))
    assert following._as_told(step, 2, None) == [ev.Throw(1, "E", (6, None, None))]


@pytest.mark.parametrize("taker", ["S", None])
def test_a_missing_replacement_is_not_raised_once_tiles_have_left_unexplained(taker):
    events = opening(0, mistake="no-replacement")
    node = Graph([18] * 4, False).node(0, reduce(State.apply, events, State.under(MCR)), np.full(148, 2))
    step = Step(None, 9, Move((replace(takes(events)[1], by=taker),)), doubt="takes-unseen")
    (finding,) = node.findings
    assert finding.rule == "replacement-count"
    assert _is_confused(Hypothesis(node, 0, np.zeros(148)), [step], finding) == (taker is None)


@pytest.mark.parametrize("is_end_bare", [False, True])
def test_a_missing_draw_is_not_raised_while_the_wall_at_the_head_may_have_slid(is_end_bare):
    events = opening(0, mistake="no-replacement")
    node = Graph([18] * 4, False).node(0, reduce(State.apply, events, State.under(MCR)), np.full(148, 2))
    is_bare = np.zeros(72, bool)
    is_bare[node.graph.wall_of(node.ends[0])[-1]] = is_end_bare
    assert _is_belied(Hypothesis(node, 0, np.zeros(148)), *node.findings, is_bare) == is_end_bare


@pytest.mark.parametrize("seed", [0, 1, 3])
def test_the_second_thrower_is_not_taken_for_east_when_the_first_throw_was_missed(seed):
    events = opening(seed)
    _, second = (event for event in events if isinstance(event, ev.Throw))
    assert second.by != "E"
    # Lettering passes for two dice that lie still, until a hand hides it after the second throw.
    marks = [Thing(90 + n, n - 4j, -1e3, 0, -1e3, 4, 0.994 * np.eye(7)[0] + 1e-3) for n in range(2)]
    looks = during(Acted(events).looks(), 0, second.t - 0.1, lambda look: replace(look, dice=tuple(marks)))
    hidden = tuple(replace(mark, is_gone=True) for mark in marks)
    looks = during(looks, second.t + 0.5, second.t + 0.7, lambda look: replace(look, dice=hidden))
    looks = during(looks, second.t + 0.7, second.t + 0.9, lambda look: replace(look, dice=()))
    deal = decoded(looks)
    assert (deal.verdict, named(deal)) == ("unverified", [])


def test_the_wrong_first_of_two_throws_is_not_excused_by_supposing_a_third():
    walls, first, *rest = opening(1)
    looks = Acted([walls, replace(first, by="W"), *rest]).looks()
    assert named(decoded(looks)) == [("thrower", "W")]


@pytest.mark.parametrize("was_throw_seen", [False, True])
def test_a_face_in_the_wall_may_be_the_indicator_if_no_throw_was_seen(was_throw_seen):
    rules = RULESETS["riichi"]
    events = opening(1, rules)
    throws = [event for event in events if isinstance(event, ev.Throw)] * was_throw_seen
    state = reduce(
        State.apply, [events[0], ev.FaceUp(0, "N9U"), *throws, takes(events)[0]], State.under(rules)
    )
    each = Hypothesis(Graph([17] * 4, False).node(0, state, np.full(140, 2)), 0, np.zeros(140))
    search = SimpleNamespace(faced_s=np.zeros(68), is_bare=np.zeros(68, bool))
    assert is_ill_seen(search, each, [], *each.node.findings) != was_throw_seen
