"""The search and its policy, on evidence with no net behind it."""

from functools import reduce

import numpy as np
import pytest
from msgspec.structs import replace

from tests.vision.acted import (
    MCR,
    Acted,
    decoded,
    during,
    judged,
    named,
    opening,
    paced,
    reading,
    taken,
    takes,
)
from wallwatch_engine import RULESETS, State
from wallwatch_engine import events as ev
from wallwatch_engine.acts import MISTAKES
from wallwatch_engine.names import SIDES, stack_of
from wallwatch_models.faces import FACES
from wallwatch_models.stacks import HIDDEN
from wallwatch_vision.decoder.decoder import Decoder
from wallwatch_vision.decoder.gestures import Hands
from wallwatch_vision.decoder.layings import Layings
from wallwatch_vision.decoder.mixing import Mixing
from wallwatch_vision.evidence import CHAIRS, FACE_UP, HEAP, Look, Thing, from_bytes, to_bytes


@pytest.mark.parametrize(
    ("east", "name"), [*enumerate(["mcr-thrower-wall", "riichi", "hong-kong", "taiwanese"])]
)
def test_a_correct_opening_is_verified_under_each_ruleset(east, name):
    events = opening(east, RULESETS[name])
    deal = decoded(Acted(events, east).looks(), RULESETS[name])
    assert (deal.verdict, deal.east, taken(deal.events)) == ("correct", SIDES[east], taken(events))


@pytest.mark.parametrize(
    "mistake",
    [
        *("tile-face-up", "uneven-walls", "one-throw", "miscount", "wrong-wall", "counts-from-the-left"),
        *("backward", "takes-out-of-turn", "three-stacks", "skips-a-stack", "wrong-jump", "no-last-tile"),
        *("extra-tile", "replaces-from-the-head", "replaces-out-of-turn", "extra-replacement"),
        *("no-replacement", "ordinary-tile-exposed", "wrong-indicator", "no-indicator"),
    ],
)
def test_each_mistake_is_named_as_the_engine_names_it_from_the_true_log(mistake):
    rules = RULESETS["riichi"] if "indicator" in mistake else MCR
    events = opening(4, rules, mistake)
    deal = decoded(Acted(events, east=1).looks(), rules)
    assert MISTAKES[mistake] in dict(named(deal))
    assert sorted(named(deal), key=str) == sorted(named(judged(events, rules)), key=str)


@pytest.mark.parametrize("seconds", [0.2, 1.0])
def test_a_stack_that_is_misread_for_a_moment_raises_nothing(seconds):
    events = opening(1)
    acted, fifth = Acted(events), takes(events)[4]
    misread = reading(acted.index(takes(events)[5].tiles[0]), 0)
    assert (
        decoded(during(acted.looks(), fifth.t + 0.3, fifth.t + 0.3 + seconds, misread)).verdict == "correct"
    )


def test_stacks_that_seem_gone_are_all_found_again_though_the_jump_has_left_two_of_them_lone():
    events = opening(1)
    acted, blocks, decoder = Acted(events), takes(events), Decoder()
    looks = acted.looks()
    for slot in *blocks[12].tiles, blocks[14].tiles[0]:
        looks = during(looks, blocks[3].t, blocks[12].t, reading(acted.index(slot), 0))
    for look in looks:
        if look.t < blocks[13].t + 0.8:
            decoder.see(look, MCR)
    assert not decoder.following.search.beam[0].node.supposed_gone


@pytest.mark.parametrize("mistake", [None, "takes-out-of-turn"])
def test_the_prior_earns_no_tick_and_no_alert_where_no_hand_is_seen(mistake):
    events = opening(3, mistake=mistake)
    looks = during(
        Acted(events).looks(), takes(events)[0].t - 1, 1e9, lambda k: replace(k, sureness=k.sureness * 0)
    )
    deal = decoded(looks)
    assert (deal.verdict, deal.findings) == ("unverified", ())


def test_a_jump_that_is_hidden_throughout_is_unverified():
    events = opening(4)
    acted, jump = Acted(events), takes(events)[12]
    looks = acted.looks()
    for slot in (*jump.tiles, takes(events)[14].tiles[0]):
        looks = during(looks, jump.t - 0.5, takes(events)[15].t + 0.5, reading(acted.index(slot), HIDDEN))
    deal = decoded(looks)
    assert (deal.verdict, deal.unverified, deal.findings) == ("unverified", ("takes-unseen",), ())


@pytest.mark.parametrize("mistake", ["wrong-indicator", "no-indicator"])
def test_a_misreading_in_mid_deal_does_not_excuse_the_indicator(mistake):
    rules = RULESETS["riichi"]
    events = opening(4, rules, mistake)
    acted, block = Acted(events), takes(events)[6]
    looks = during(acted.looks(), block.t - 1, block.t - 0.3, reading(acted.index(block.tiles[-1]), 0))
    assert named(decoded(looks, rules)) == [("indicator", None)]


def test_an_indicator_that_does_not_show_on_a_white_stack_may_be_a_white_dragon():
    rules = RULESETS["riichi"]
    looks = Acted(opening(4, rules, "no-indicator")).looks()
    deal = decoded([replace(look, blanks=look.places) for look in looks], rules)
    assert (deal.verdict, deal.findings) == ("unverified", ())


def test_the_dead_wall_may_be_set_apart_while_the_break_is_hidden():
    rules = RULESETS["riichi"]
    events = [event for event in opening(1, rules) if not isinstance(event, ev.Break)]
    n = max(n for n, event in enumerate(events, 1) if isinstance(event, ev.Throw))
    state = reduce(State.apply, events[:n], State.under(rules))
    (gap,) = {act.event for act in state.acts() if act.name == "break"}
    (apart,) = (act.event for act in state.apply(gap).acts() if act.name == "dead-wall-apart")
    assert decoded(Acted(paced([*events[:n], apart, *events[n:]])).looks(), rules).verdict == "correct"


def test_an_ordinary_tile_is_no_bonus_tile_however_long_the_walls_were():
    events = opening(4, mistake="ordinary-tile-exposed")
    acted = Acted(events)
    first, *looks = acted.looks()
    walls, chair = list(first.layout.walls), acted.chair(takes(events)[8].tiles[0][0])
    walls[chair] = replace(walls[chair], counts=np.eye(25)[17:20].T @ (0.2, 0.6, 0.2))
    deal = decoded([replace(first, layout=replace(first.layout, walls=walls)), *looks])
    assert named(deal) == named(judged(events, MCR)) != []


def test_a_die_that_is_set_down_after_another_has_been_picked_up_is_not_of_that_throw():
    events = opening(1)
    second = [event for event in events if isinstance(event, ev.Throw)][1]
    looks, lifted_s = Acted(events).looks(), second.t + 1
    die = [die for look in looks for die in look.dice][-1]
    other = 0.994 * np.eye(7)[second.dice[1] % 6] + 1e-3
    aside = Thing(99, die.place + 2j, lifted_s + 2, lifted_s + 2, second.t - 1, 4, other)
    looks = during(looks, lifted_s, lifted_s + 0.1, lambda k: replace(k, dice=(replace(die, is_gone=True),)))
    looks = during(looks, aside.first_s, aside.first_s + 0.4, lambda k: replace(k, dice=(aside,)))
    assert decoded(looks).verdict == "correct"


def test_a_tile_that_is_laid_out_and_cannot_be_read_may_have_been_owed_a_replacement():
    events = opening(4, mistake="no-replacement")
    owed = [event for event in events if isinstance(event, ev.Expose)][-1]
    unread = 0.16 / len(FACES) + np.eye(len(FACES) + 1)[[4, -1]].T @ (0.34, 0.5)

    def blurred(look):
        return replace(look, faces=tuple(replace(face, chances=unread) for face in look.faces))

    deal = decoded(during(Acted(events).looks(), owed.t, owed.t + 1, blurred))
    assert (deal.verdict, deal.findings) == ("unverified", ())


def test_a_die_that_may_be_another_holds_back_the_alert_and_the_tick():
    events = opening(5)
    second = [event for event in events if isinstance(event, ev.Throw)][1]
    true = second.dice[0]
    other = true + 1 if true < 6 else 5

    def blurred(look):
        chances = 0.6 * np.eye(7)[other - 1] + 0.39 * np.eye(7)[true - 1] + 1e-3
        return replace(
            look, dice=tuple(replace(d, chances=chances) if d.number == 2 else d for d in look.dice)
        )

    deal = decoded(map(blurred, Acted(events).looks()))
    assert (deal.verdict, deal.unverified, deal.findings) == ("unverified", ("dice-unread",), ())


def test_a_break_is_not_judged_by_dice_whose_total_is_in_doubt():
    looks = Acted(opening(4, mistake="wrong-wall")).looks()

    def blurred(die):
        return replace(die, chances=0.55 * die.chances + 0.45 * np.append(np.roll(die.chances[:6], 1), 0))

    assert named(decoded(looks)) == [("break-position", None)]
    looks = [replace(k, dice=tuple(blurred(d) if d.number == 3 else d for d in k.dice)) for k in looks]
    deal = decoded(looks)
    assert (deal.verdict, deal.findings) == ("unverified", ())


def test_the_break_is_counted_from_a_rethrow():
    events = opening(4)
    n, first = next((n, event) for n, event in enumerate(events) if isinstance(event, ev.Throw))
    cocked = replace(first, dice=tuple(value % 6 + 1 for value in first.dice))
    deal = decoded(Acted(paced([*events[:n], cocked, *events[n:]])).looks())
    assert (deal.verdict, sum(isinstance(event, ev.Void) for event in deal.events)) == ("correct", 1)


def test_a_break_is_not_judged_by_a_throw_that_may_have_been_one_too_many():
    events = opening(4, mistake="miscount")
    n, last = [(n, event) for n, event in enumerate(events) if isinstance(event, ev.Throw)][-1]
    looks = Acted(paced([*events[:n], replace(last, dice=last.dice[:1]), *events[n:]])).looks()
    assert decoded(looks).findings == ()


@pytest.mark.parametrize(("blocks", "rules"), [(1, []), (2, ["break-position"])])
def test_it_takes_two_blocks_to_show_a_break_where_nobody_would_make_one(blocks, rules):
    events = opening(4)
    wall, number = stack_of(takes(events)[0].tiles[0])
    first = (number + 6) % 14 + 1
    slots = [[f"{wall}{first + n + k}{layer}" for k in (0, 1) for layer in "UL"] for n in (0, 2)]
    thrown = [event for event in events if isinstance(event, ev.Walls | ev.Throw)]
    dealt = [ev.Take(0, seat, tuple(own)) for seat, own in zip("ES", slots[:blocks], strict=False)]
    assert [found.rule for found in decoded(Acted(paced(thrown + dealt)).looks()).findings] == rules


def test_dice_that_tumble_out_of_sight_were_thrown_and_those_put_back_are_not_judged():
    events = opening(4)
    n, last = [(n, event) for n, event in enumerate(events) if isinstance(event, ev.Throw)][-1]
    put_back = replace(last, dice=(last.dice[0], last.dice[1] + (1 if last.dice[1] < 6 else -1)))
    looks = Acted(paced([*events[: n + 1], put_back, *events[n + 1 :]])).looks()

    def tumbling(look):
        glimpses = (
            replace(die, number=100 + 4 * die.number + die.readings, readings=1, is_gone=True)
            for die in look.dice
        )
        return replace(look, dice=tuple(glimpses))

    deal = decoded(during(looks, last.t - 0.05, last.t + 3, tumbling))
    assert (deal.verdict, deal.findings) == ("unverified", ())


def test_a_bonus_tile_that_shows_only_after_its_replacement_owes_no_other():
    events = opening(4, mistake="no-replacement")
    owed = [event for event in events if isinstance(event, ev.Expose)][-1]
    s = reduce(State.apply, events[: events.index(owed) + 1], State.under(MCR))
    early = ev.Take(0, owed.by, s.slots(s.tail()))
    events = paced([*events[: events.index(owed)], early, owed, events[-1]])
    deal = decoded(replace(look, veiled=(9,) * 4) for look in Acted(events).looks())
    assert (deal.verdict, deal.findings) == ("unverified", ())


def test_a_bonus_tile_that_a_hand_hides_for_seconds_is_put_before_its_replacement():
    events = opening(4, mistake="no-replacement")
    owed = [event for event in events if isinstance(event, ev.Expose)][-1]
    s = reduce(State.apply, events[: events.index(owed) + 1], State.under(MCR))
    drawn, discard = ev.Take(owed.t + 1.35, owed.by, s.slots(s.tail())), replace(events[-1], t=owed.t + 10)
    looks, hidden = Acted([*events[: events.index(owed) + 1], drawn, discard]).looks(), 55
    for n in range(round(10 * owed.t), round(10 * owed.t) + 10):
        late = tuple(
            replace(tile, first_s=tile.first_s + 5.5, last_s=tile.last_s + 5.5) for tile in looks[n].faces
        )
        looks[n], looks[n + hidden] = replace(looks[n], faces=()), replace(looks[n + hidden], faces=late)
    deal = decoded(replace(look, veiled=(9,) * 4) for look in looks)
    assert (deal.verdict, deal.findings) == ("correct", ())


def test_a_die_is_revised_until_it_lies_still():
    events = opening(5)

    def settling(look):
        rolling = (replace(die, chances=die.chances[[2, 3, 4, 5, 0, 1, 6]]) for die in look.dice)
        return replace(look, dice=tuple(rolling)) if look.dice and look.dice[0].readings < 4 else look

    deal = decoded(map(settling, Acted(events).looks()))
    assert deal.verdict == "correct"
    assert deal.dice == judged(events, MCR).dice


def test_a_wrong_break_that_is_mended_stays_listed():
    walls, *throws, right = (events := opening(7))[:4]
    wrong = replace(right, after=right.after + (1 if right.after < 16 else -1))
    deal = decoded(Acted(paced([walls, *throws, wrong, *events[3:]])).looks())
    assert (deal.verdict, [(f.rule, f.resolved) for f in deal.findings]) == (
        "correct",
        [("break-position", True)],
    )


def test_a_block_that_is_put_back_is_harmless():
    events = opening(1)
    n = events.index(third := takes(events)[2])
    deal = decoded(Acted(paced([*events[: n + 1], ev.Return(0, third.by, third.tiles), *events[n:]])).looks())
    assert (deal.verdict, deal.findings) == ("correct", ())


@pytest.mark.parametrize(("held_s", "returns"), [(0.3, 0), (1.3, 1)])
def test_a_block_is_not_put_back_the_moment_that_it_is_taken(held_s, returns):
    events = opening(1)
    n = events.index(third := takes(events)[2])
    acted = Acted(paced([*events[: n + 1], ev.Return(0, third.by, third.tiles), *events[n:]]))
    looks = acted.looks()
    for slot in third.tiles:
        looks = during(looks, third.t, third.t + held_s, reading(acted.index(slot), 0))
        looks = during(looks, third.t + held_s, third.t + 2, reading(acted.index(slot), 2))
    told = decoded(looks).events
    assert sum(isinstance(event, ev.Return) and event.t < third.t + 1.9 for event in told) == returns


def test_frames_that_never_came_are_blamed_and_not_the_view():
    events = opening(1)
    lost = [take.t for take in takes(events)[4:6]]
    deal = decoded([look for look in Acted(events).looks() if all(abs(look.t - t) > 0.55 for t in lost)])
    assert (deal.verdict, deal.unverified) == ("unverified", ("frames-missed",))


def test_a_sleeve_that_passes_for_the_cloth_costs_nothing_once_the_stacks_show_again():
    events = opening(1)
    acted, third = Acted(events), takes(events)[2]
    looks = acted.looks()
    for take in takes(events)[8:11]:
        looks = during(looks, third.t, third.t + 2.5, reading(acted.index(take.tiles[0]), 0))
    deal = decoded(looks)
    assert (deal.verdict, taken(deal.events)) == ("correct", taken(events))


def test_stacks_that_seem_to_go_from_beside_the_tail_cost_nothing_once_they_show_again():
    events = opening(1)
    acted, third = Acted(events), takes(events)[2]
    looks, head = acted.looks(), acted.index(takes(events)[0].tiles[0])
    for index in range(head - 3, head):
        looks = during(looks, third.t, third.t + 2.5, reading(index, 0))
    assert decoded(looks).verdict == "correct"


def test_a_wrong_first_thrower_is_named_once_the_dealing_shows_who_east_is():
    rules = RULESETS["riichi"]
    events = opening(4, rules, "wrong-thrower")
    assert named(decoded(Acted(events, east=1).looks(), rules)) == named(judged(events, rules)) != []


@pytest.mark.parametrize(("covered_s", "rules"), [(0, ["thrower"]), (2, [])])
def test_the_hand_that_uncovers_dice_is_not_known_to_have_thrown_them(covered_s, rules):
    events = opening(1)
    second = [event for event in events if isinstance(event, ev.Throw)][1]
    other = next(seat for seat in "SWN" if seat != second.by)
    acted = Acted([replace(event, by=other) if event is second else event for event in events])

    def covered(look):
        return replace(look, dice=tuple(replace(die, bare_s=die.bare_s - covered_s) for die in look.dice))

    deal = decoded(during(acted.looks(), second.t - 0.1, second.t + 1, covered))
    assert [found.rule for found in deal.findings] == rules
    assert deal.verdict != "correct"


@pytest.mark.parametrize("east", range(4))
def test_dice_that_roll_to_a_waiting_hand_were_thrown_by_the_one_that_they_came_from(east):
    events = opening(1)
    throw, way, waiter = events[1], CHAIRS[east], (east + 2) % 4
    chances = 0.994 * np.eye(7)[0] + 1e-3

    def change(look):
        fingers, before = look.fingers.copy(), round(10 * (throw.t - look.t))
        fingers[east, 0], fingers[waiter, 0] = (11 if before > 3 else 16) * way, -2.5 * way
        glimpse = Thing(100 + before, 0.25 * before**2 * way, look.t, look.t, 0, 1, chances, True)
        return replace(look, fingers=fingers, dice=look.dice + (glimpse,) * (0 < before <= 6))

    deal = decoded(during(Acted(events, east).looks(), 0.1, throw.t + 0.2, change))
    assert (deal.verdict, deal.east) == ("correct", SIDES[east])


@pytest.mark.parametrize(("is_due", "verdict"), [(True, "correct"), (False, "unverified")])
def test_half_a_block_that_goes_unseen_is_theirs_who_is_seen_to_take_the_rest(is_due, verdict):
    events = opening(1)
    block = takes(events)[5]
    rest = replace(block, tiles=block.tiles[2:], by=block.by if is_due else "N")
    acted = Acted([rest if event is block else event for event in events])
    deal = decoded(
        during(acted.looks(), takes(events)[4].t + 0.3, 1e9, reading(acted.index(block.tiles[0]), 0))
    )
    assert deal.verdict == verdict


def test_single_stacks_that_seem_to_go_early_cost_nothing_once_the_dealing_has_passed_them_in_step():
    acted, blocks = Acted(opening(1)), takes(opening(1))
    looks = acted.looks()
    for early, due in ((1, 5), (6, 10)):
        looks = during(looks, blocks[early].t, blocks[due].t, reading(acted.index(blocks[due].tiles[0]), 0))
    assert decoded(looks).verdict == "correct"


def test_a_stack_that_vanishes_for_good_earns_no_tick():
    events = opening(1)
    acted, first = Acted(events), takes(events)[0]
    far = (acted.index(first.tiles[0]) + 22) % 72
    assert far not in {acted.index(slot) for take in takes(events) for slot in take.tiles}
    deal = decoded(during(acted.looks(), first.t + 3, 1e9, reading(far, 0)))
    assert (deal.verdict, deal.findings) == ("unverified", ())


@pytest.mark.parametrize(("gap_later_s", "rules"), [(-1.5, ["deal-turn"]), (0.3, []), (None, [])])
def test_a_first_block_that_goes_to_the_walls_owner_may_be_the_gap_being_opened(gap_later_s, rules):
    events = opening(1)
    first = takes(events)[0]
    *before, gap = (event for event in events if event.t < first.t)
    before += [replace(gap, t=first.t + gap_later_s)] if gap_later_s else []
    blocks = [replace(first, by=first.tiles[0][0]), replace(takes(events)[1], by="E")]
    deal = decoded(Acted([*before, *blocks]).looks())
    assert [found.rule for found in deal.findings] == rules


def test_a_gap_is_not_judged_while_the_far_end_of_its_wall_is_bare():
    events = opening(4, mistake="miscount")
    gap = next(event for event in events if isinstance(event, ev.Break))
    acted = Acted([event for event in events if event.t <= gap.t])
    looks, end = acted.looks(), acted.index(f"{gap.wall}{1 if gap.after > 9 else 18}")
    assert named(decoded(looks)) == [("break-position", None)]
    assert not decoded(during(looks, gap.t + 0.2, 1e9, reading(end, 0))).findings


@pytest.mark.parametrize(("ahead", "rules"), [(4, []), (12, ["east-jump"])])
def test_no_alert_is_raised_where_the_wall_is_not_as_the_best_history_says(ahead, rules):
    events = opening(4, mistake="wrong-jump")
    wrong = judged(events, MCR).findings[0]
    acted = Acted([event for event in events if event.t <= wrong.time_s + 2])
    misread = reading((acted.index(wrong.seen[-1]) + ahead) % 72, 3)
    deal = decoded(during(acted.looks(), wrong.time_s - 3, 1e9, misread))
    assert [found.rule for found in deal.findings] == rules
    assert deal.verdict != "correct"


def test_something_like_a_face_that_sends_the_search_back_does_not_cost_it_a_throw():
    events = opening(1)
    t = round(takes(events)[0].t, 1) + 1.5
    thrown_s = events[2].t
    smudge = Thing(
        99, 3j, thrown_s - 0.2, t, thrown_s - 0.5, 4, 0.4 * np.eye(len(FACES) + 1)[0] + 0.6 / (len(FACES) + 1)
    )
    looks = during(Acted(events).looks(), t - 0.05, t + 0.05, lambda look: replace(look, faces=(smudge,)))
    deal = decoded(looks)
    assert (deal.verdict, deal.dice) == ("correct", judged(events, MCR).dice)


def with_another_die(looks, chances, place):
    """It is read whenever the first die is."""
    return [
        replace(
            look,
            dice=(
                *look.dice,
                *(replace(d, number=99, chances=chances, place=place) for d in look.dice if not d.number),
            ),
        )
        for look in looks
    ]


def test_half_a_die_beside_two_raises_nothing_where_three_may_be_thrown():
    rules = RULESETS["taiwanese"]
    events = next(
        events
        for events in (opening(seed, rules) for seed in range(20))
        if [len(event.dice) for event in events if isinstance(event, ev.Throw)] == [2]
    )
    half = np.array([0.05, 0.05, 0.05, 0.05, 0.55, 0.03, 0.22])
    assert decoded(with_another_die(Acted(events).looks(), half, -1 + 0.7j), rules).findings == ()


def test_a_mark_on_the_table_that_is_noticed_again_is_no_die():
    rules = RULESETS["taiwanese"]
    events = opening(3, rules)
    one = 0.98 * np.eye(7)[0] + 0.003
    looks = with_another_die(Acted(events).looks(), one, 2j)
    looks[0] = replace(looks[0], dice=(Thing(98, 2j, 0, 0, -1e3, 4, one),))
    deal = decoded(looks, rules)
    assert (deal.verdict, deal.dice) == ("correct", judged(events, rules).dice)


def relaid(looks, t, change, is_recount):
    """With the first layout changed, and the true one given again at `t`."""
    layout = looks[0].layout
    again = replace(layout, turn=None, is_recount=is_recount)
    rest = (replace(look, layout=again) if abs(look.t - t) < 0.01 else look for look in looks[1:])
    return [replace(looks[0], layout=replace(layout, walls=list(map(change, layout.walls)))), *rest]


def unsure(wall, chance=0.6):
    return replace(wall, counts=chance * wall.counts + (1 - chance) * np.roll(wall.counts, 1))


def test_a_low_stack_shows_no_tile_to_be_missing_while_a_hand_hides_another():
    first, *rest = Acted(opening(1)[:3]).looks()
    first.layout.walls[0].heights[:, [4, 10]] = np.eye(HIDDEN + 1)[[1, HIDDEN]].T
    deal = decoded(during([first, *rest], 0, 1e9, reading(4, 1)))
    assert [finding.rule for finding in deal.findings] == ["wall-shape"]


def test_a_low_stack_alone_raises_nothing_where_the_others_heights_are_hard_to_read():
    first, *rest = Acted(opening(1)[:3]).looks()
    for index, chance in ((4, 0.998), (0, 0.45), (10, 0.3)):
        first.layout.walls[0].heights[:, index] = np.eye(HIDDEN + 1)[[1, 2]].T @ (chance, 1 - chance)
    deal = decoded(during([first, *rest], 0, 1e9, reading(4, 1)))
    assert (deal.verdict, list(deal.findings)) == ("unverified", [])


def test_a_low_stack_and_a_high_one_bear_out_no_second_low_one():
    first, *rest = Acted(opening(1)[:3]).looks()
    for index, height, chance in ((4, 1, 0.95), (10, 3, 0.6), (14, 1, 0.85)):
        first.layout.walls[0].heights[:, index] = np.eye(HIDDEN + 1)[[height, 2]].T @ (chance, 1 - chance)
    looks = during(during([first, *rest], 0, 1e9, reading(4, 1)), 0, 1e9, reading(10, 3))
    assert [finding.rule for finding in decoded(looks).findings] == ["wall-shape"]


@pytest.mark.parametrize(("shown", "rules"), [(18, ["wall-shape"]), (15, [])])
def test_an_open_square_is_raised_with_a_count_in_doubt_unless_that_wall_may_reach_further(shown, rules):
    first, *rest = Acted(opening(1)[:3]).looks()
    apart, *others, last = first.layout.walls
    last = unsure(replace(last, counts=np.eye(25)[shown], places=last.places[:shown]))
    walls = [
        replace(apart, places=apart.places + 7j),
        *others,
        replace(last, heights=last.heights[:, :shown]),
    ]
    deal = decoded([replace(first, layout=replace(first.layout, walls=walls)), *rest])
    assert [finding.rule for finding in deal.findings] == rules


def test_a_deal_is_judged_from_its_start_once_its_walls_are_counted():
    events = opening(4, mistake="miscount")
    looks = Acted(events).looks()
    assert decoded(relaid(looks, -1, unsure, is_recount=True)).findings == ()
    late = round(takes(events)[1].t)
    assert named(decoded(relaid(looks, late, unsure, is_recount=True))) == named(judged(events, MCR))


@pytest.mark.parametrize(("recounted_s", "rules"), [(2, ["set-incomplete", "wall-length"]), (6, [])])
def test_a_wall_is_not_found_short_once_it_may_have_been_broken(recounted_s, rules):
    events = opening(1)
    looks = Acted(events).looks()[: 10 * round(events[3].t)]
    first, *others = (layout := looks[0].layout).walls
    short = replace(first, counts=np.eye(25)[17], places=first.places[:17], heights=first.heights[:, :17])
    recount = replace(layout, walls=[short, *others], turn=None, is_recount=True)

    def shortened(look):
        places, stacks, gaps = (np.delete(each, 17, -1) for each in (look.places, look.stacks, look.gaps))
        layout = recount if look.t == recounted_s else None
        return replace(look, layout=layout, places=places, stacks=stacks, gaps=gaps)

    assert sorted(dict(named(decoded(during(looks, recounted_s, 1e9, shortened))))) == rules


def test_a_wall_that_is_pushed_away_and_found_again_is_the_same_deal_with_the_same_count():
    looks = Acted(opening(1)).looks()
    layout = looks[0].layout
    for index in range(18):
        looks = during(looks, 0.2, 1.4, reading(index, 0))
    looks[14] = replace(looks[14], layout=replace(layout, turn=None, walls=list(map(unsure, layout.walls))))
    assert decoded(looks).verdict == "correct"


def test_a_patterned_back_that_no_reader_takes_for_a_face_raises_nothing():
    def patterned(look):
        stacks = look.stacks.copy()
        stacks[FACE_UP, 30] = look.t % 4 < 2
        return replace(look, stacks=stacks)

    assert decoded(map(patterned, Acted(opening(1)).looks())).findings == ()


@pytest.mark.parametrize(("later_s", "rules"), [(0, ["indicator"]), (30, [])])
def test_a_face_that_comes_long_afterwards_does_not_bear_out_a_wrong_indicator(later_s, rules):
    riichi = RULESETS["riichi"]
    events = opening(1, riichi, "wrong-indicator")
    turned_s = next(event.t for event in events if isinstance(event, ev.Indicator))
    looks = Acted([*events, ev.Look(turned_s + 40, "E")]).looks()
    n = round(10 * turned_s) + 3
    face = replace(looks[n].faces[0], first_s=turned_s + later_s)
    looks = during(looks, turned_s - 0.1, turned_s + 0.5, lambda look: replace(look, faces=()))
    looks[n + 10 * later_s] = replace(looks[n + 10 * later_s], faces=(face,))
    assert [found.rule for found in decoded(looks, riichi).findings] == rules


def test_rules_that_are_chosen_while_the_walls_stand_hold_for_that_deal():
    decoder, looks = Decoder(), Acted(opening(4, mistake="wrong-wall")).looks()
    told = [e for look in looks for e in decoder.see(look, MCR if look.t > 1 else RULESETS["riichi"])]
    assert named(judged([*told, *decoder.finish()], MCR)) == named(decoded(looks)) != []


def with_easts_kong(*replacement):
    """A face-down one, in an opening with no bonus tile."""
    *dealt, discard = next(e for n in range(99) if len(takes(e := opening(n))) == 16)
    s = reduce(State.apply, dealt, State.under(MCR))
    drawn = [ev.Take(0, "E", s.slots(s.tail() if end == "tail" else s.head)) for end in replacement]
    return paced([*dealt, ev.Meld(0, "E", (None,) * 4), *drawn, discard])


@pytest.mark.parametrize(
    ("ends", "verdict", "rules"),
    [(["tail"], "correct", []), (["head"], "fault", ["replacement-end"]), ([], "unverified", [])],
)
def test_four_backs_call_for_a_replacement_but_raise_nothing_alone(ends, verdict, rules):
    deal = decoded(Acted(with_easts_kong(*ends)).looks())
    assert (deal.verdict, [found.rule for found in deal.findings]) == (verdict, rules)


def test_four_backs_that_are_picked_up_again_were_no_kong():
    looks = Acted(with_easts_kong()).looks()
    n, backs = [(n, look.kongs[0]) for n, look in enumerate(looks) if look.kongs][-1]
    looks[n + 5] = replace(looks[n + 5], kongs=(replace(backs, is_gone=True),))
    assert decoded(looks).verdict == "correct"


@pytest.mark.parametrize(("beyond", "kongs"), [(0.4, 0), (2, 1)])
def test_four_backs_that_stand_in_a_wall_are_no_kong(beyond, kongs):
    first, *_ = Acted(opening(1)).looks()
    layings, place = Layings(Hands(), first.layout), first.places[9] * (1 + beyond / abs(first.places[9]))
    layings.see(first)
    backs = Thing(0, place, 5, 5, 4, 4, np.array([0.8, 0.2]))
    assert len(layings.see(replace(first, t=5, kongs=(backs,)))) == kongs


@pytest.mark.parametrize(("beyond", "laid"), [(0.1, 0), (0.6, 1)])
def test_a_face_on_top_of_a_stack_was_not_laid_though_the_stack_reads_as_face_down(beyond, laid):
    first, *_ = Acted(opening(1)).looks()
    layings, place = Layings(Hands(), first.layout), first.places[9] * (1 + beyond / abs(first.places[9]))
    layings.see(first)
    face = Thing(0, place, 5, 5, 4, 4, 0.98 * np.eye(len(FACES) + 1)[0] + 5e-4)
    assert len(layings.see(replace(first, t=5, faces=(face,)))) == laid


def test_a_cloth_that_passes_for_a_heap_does_not_end_the_deal():
    looks = [replace(look, heaped=HEAP * (1.5 + np.sin(look.t))) for look in Acted(opening(1)).looks()]
    assert decoded(looks).verdict == "correct"


@pytest.mark.parametrize(("sweep", "by"), [(0.1, "ESW"), (1.5, "ESWN")])
def test_a_hand_at_the_edge_of_the_heap_shuffles_only_if_it_moves(sweep, by):
    mixing = Mixing()
    for n in range(30):
        fingers = (np.array([5, 5, 5, 10 + 1j * sweep * (n % 2)]) * CHAIRS)[:, None].repeat(2, 1)
        mixing.see(Look(n / 5, fingers, np.full((4, 2), 0.7), heaped=2 * HEAP * (n > 0)))
    assert mixing.shuffle().by == tuple(by)


def test_saved_evidence_decodes_alike():
    looks = Acted(opening(4)).looks()
    assert decoded(from_bytes(to_bytes(looks), list[Look])) == decoded(looks)
