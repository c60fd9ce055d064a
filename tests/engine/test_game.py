import pytest
from msgspec.structs import replace

from wallwatch_engine import RULESETS, game

MCR = RULESETS["mcr"]


def test_every_player_deals_once_in_each_round():
    dealers = "".join(game.seating(hand)[game.dealer_chair(hand)] for hand in range(1, 17))
    assert dealers == "ABCD" + "BADC" + "CDBA" + "DCAB"


def test_winds_and_sides_move_counter_clockwise():
    assert (game.winds(6), game.round_wind(6), game.dealer_side(6, "left")) == (
        ("N", "E", "S", "W"),
        "S",
        "bottom",
    )
    with pytest.raises(ValueError, match="not 17"):
        game.seating(17)


def test_wrong_dealer():
    assert game.wrong_dealer(MCR, 2, "bottom", "right", 5) is None
    assert game.wrong_dealer(MCR, 2, "bottom", None, 5) is None
    finding = game.wrong_dealer(MCR, 2, "bottom", "bottom", 5)
    assert (finding.rule, finding.severity, finding.seat) == ("wrong-dealer", "fault", "N")
    assert game.wrong_dealer(replace(MCR, off=frozenset({"wrong-dealer"})), 2, "bottom", "top", 5) is None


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
