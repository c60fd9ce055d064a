import pytest
from msgspec.structs import replace

from tests.engine.acting import check
from tests.engine.scripts import DEALT, DISCARD, line, log, summary
from wallwatch_engine import RULESETS, game

MCR = RULESETS["mcr"]


def test_every_player_deals_once_in_each_round():
    dealers = "".join(game.seating(MCR, hand)[game.dealer_chair(hand)] for hand in range(1, 17))
    assert dealers == "ABCD" + "BADC" + "CDBA" + "DCAB"


def test_winds_and_sides_move_counter_clockwise():
    assert (game.winds(6), game.round_wind(6), game.dealer_side(6, "left")) == (
        ("N", "E", "S", "W"),
        "S",
        "bottom",
    )


def test_where_the_dealer_may_stay_nobody_changes_chairs_and_no_hand_is_the_last():
    riichi = RULESETS["riichi"]
    assert {game.seating(riichi, hand) for hand in range(1, 20)} == {"ABCD"}
    assert (game.has_hand(riichi, 17), game.has_hand(MCR, 17)) == (True, False)


def test_wrong_dealer():
    assert game.wrong_dealer(MCR, 2, "bottom", "right", 5) is None
    assert game.wrong_dealer(MCR, 2, "bottom", None, 5) is None
    finding = game.wrong_dealer(MCR, 2, "bottom", "bottom", 5)
    assert (finding.rule, finding.severity, finding.seat) == ("wrong-dealer", "fault", "N")
    assert game.wrong_dealer(replace(MCR, off=frozenset({"wrong-dealer"})), 2, "bottom", "top", 5) is None


def hands(*named, **more):
    """Correct deals, each named as "2 right"."""
    headers = [line("deal", hand=int(text.split()[0]), east=text.split()[1], **more) for text in named]
    return log(*(item for header in headers for item in (header, *DEALT, DISCARD)))


@pytest.mark.parametrize(
    ("named", "blamed"),
    [
        (["1 left", "2 bottom", "2 bottom", "5 left"], []),
        (["1 bottom", "2 top", "3 top"], [1]),
        (["1 bottom", "2 top", "3 left", "4 bottom"], [1]),
        (["1 bottom", "2 top", "2 right"], [1]),
        (["7 top", "8 right"], [1]),
        (["7 top", "7 right", "8 top"], []),
        (["1 bottom", "16 left", "1 top", "2 left"], []),
        (["1 bottom", "9 bottom", "3 bottom", "17 bottom", "18 top"], []),
    ],
)
def test_a_log_that_names_its_hands_shows_a_wrong_dealer_once(named, blamed):
    rules = [[finding.rule for finding in deal.findings] for deal in check(hands(*named))]
    assert rules == [["wrong-dealer"] * (n in blamed) for n in range(len(named))]


def test_a_wrong_dealer_is_a_fault_from_the_first_take_unless_the_side_is_in_doubt():
    deal = check(hands("1 bottom", "2 top"))[1]
    assert (summary(deal), deal.findings[0].time_s) == ("fault: wrong-dealer S", deal.events[5].t)
    unsure = hands("1 bottom", "2 top", alternatives=[{"east": "right"}])
    assert [deal.findings for deal in check(unsure)] == [(), ()]


@pytest.mark.parametrize(
    ("minutes", "extra", "call"),
    [
        (134.9, 0, None),
        (135, 0, "closing-call"),
        (150, 0, "time-up"),
        (150, 5, "closing-call"),
        (140, 10, None),
    ],
)
def test_the_clock(minutes, extra, call):
    finding = game.game_time(MCR, minutes * 60, 0, extra * 60)
    assert (finding and finding.id) == call


def test_the_last_hand_may_be_finished():
    assert "Finish this hand" in game.game_time(replace(MCR, finish_last_hand=True), 9000, 0).message
