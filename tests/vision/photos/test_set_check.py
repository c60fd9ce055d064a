"""The set check's reasoning, on made-up readings, and its whole path on a drawn picture."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.models.drawn import DRAWN_FACES, cloth, table
from wallwatch_models.faces import BONUS, FACES
from wallwatch_vision.photos import Tile, check_set, detect, enrol
from wallwatch_vision.photos.allotment import allot
from wallwatch_vision.photos.naming import name_tiles
from wallwatch_vision.photos.set_check import WHOLE_SET, judge


def laid(without=(), plus=()):
    tiles = [*WHOLE_SET.elements(), *plus]
    for face in without:
        tiles.remove(face)
    return tiles


def checked(tiles, misread=None, told=None, twins=True, bonus_tiles=True):
    """Checks a set whose tiles are all read well, but for `misread`: a tile's index, and its chances."""
    chances = np.full((len(tiles), len(FACES)), 0.0005, np.float32)
    for index, face in enumerate(tiles):
        for name, chance in (misread or {}).get(index, {face: 0.98}).items():
            chances[index, FACES.index(name)] = chance
    same = np.equal.outer(tiles, tiles) if twins else np.eye(len(tiles), dtype=bool)
    naming = name_tiles(
        chances, np.where(same, 0.97, 0.3).astype(np.float32), told or {}, bonus_tiles=bonus_tiles
    )
    named = tuple(Tile((0, 0, 1, 1), *read) for read in zip(naming.faces, naming.confidence, strict=True))
    return judge(named, (), clear_numbers=naming.clear_numbers, bonus_tiles=bonus_tiles)


@pytest.mark.parametrize(
    ("without", "plus"),
    [
        ((), ()),
        (("4m",), ()),
        ((), ("E",)),
        (("6s",), ("9s",)),
        (("F2",), ()),
        (("S4",), ("F1",)),
        (BONUS, ()),
    ],
)
def test_what_is_missing_or_extra_is_named(without, plus):
    check = checked(laid(without, plus))
    assert (check.missing, check.extra, check.doubtful) == (without, plus, ())
    assert check.verdict == ("fault" if without or plus else "correct")


def test_one_misread_tile_follows_its_three_twins():
    assert checked(laid(), {0: {"2m": 0.9, "1m": 0.08}}).verdict == "correct"


def test_four_birds_taken_for_flowers_fill_the_place_that_is_free():
    tiles = laid()
    birds = {index: {"F1": 0.65, "1s": 0.33} for index, face in enumerate(tiles) if face == "1s"}
    assert checked(tiles, birds).verdict == "correct"


def test_four_alike_are_no_flowers_however_sure_the_net_is():
    tiles = laid()
    birds = {index: {"F1": 0.98, "1s": 0.005} for index, face in enumerate(tiles) if face == "1s"}
    assert checked(tiles, birds).verdict == "correct"


@pytest.mark.parametrize(("without", "plus"), [((), ()), (("N",), ()), (("1s",), ("F1",)), ((), ("5p",))])
def test_a_riichi_set_has_no_bonus_tiles(without, plus):
    check = checked(laid((*without, *BONUS), plus), bonus_tiles=False)
    assert (check.missing, check.extra) == (without, plus)
    assert check.verdict == ("fault" if without or plus else "correct")


def test_a_fifth_twin_does_not_fill_a_gap_though_the_net_is_torn():
    tiles = laid(["3m"], ["2m"])
    twos = {index: {"2m": 0.55, "3m": 0.43} for index, face in enumerate(tiles) if face == "2m"}
    check = checked(tiles, twos)
    assert (check.verdict, check.missing, check.extra) == ("fault", ("3m",), ("2m",))


def test_a_flower_that_the_net_half_takes_for_a_bird_does_not_stand_in_for_one():
    tiles = laid(["1s", *BONUS], ["F1"])
    check = checked(tiles, {len(tiles) - 1: {"F1": 0.8, "1s": 0.18}}, bonus_tiles=False)
    assert check.verdict != "correct"


def test_eight_of_a_face_and_none_of_another_are_put_to_the_referee():
    check = checked(laid(["6s"] * 4, ["4s"] * 4))
    assert (check.verdict, check.missing, len(check.doubtful)) == ("unverified", ("6s",) * 4, 8)


def test_a_red_five_is_a_five_though_unlike_the_others():
    tiles = laid(["5p"], ["red"])
    assert checked(tiles, {len(tiles) - 1: {"5p": 0.9}}).verdict == "correct"


def test_a_tile_that_could_make_or_break_the_set_leaves_it_unverified_until_the_referee_says():
    torn = {0: {"2m": 0.93, "1m": 0.05}}
    check = checked(laid(), torn, twins=False)
    assert (check.verdict, check.doubtful) == ("unverified", (1,))
    assert checked(laid(), torn, {0: "1m"}, twins=False).verdict == "correct"
    assert checked(laid(), torn, {0: "2m"}, twins=False).extra == ("2m",)


def test_one_correction_carries_to_the_tiles_twins():
    unfamiliar = {index: {"2m": 0.5, "1m": 0.0001} for index in range(4)}
    assert checked(laid(), unfamiliar).verdict != "correct"
    assert checked(laid(), unfamiliar, {0: "1m"}).verdict == "correct"


def test_a_missing_flower_is_not_given_a_number_that_cannot_be_read():
    tiles = laid(without=["F2"])
    blurred = {index: dict.fromkeys(BONUS, 0.12) for index, face in enumerate(tiles) if face in BONUS}
    assert checked(tiles, blurred).missing == ("bonus",)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(arrays(float, (5, 3), elements=st.integers(0, 9)), arrays(np.intp, 3, elements=st.integers(0, 2)))
def test_the_allotment_is_as_cheap_as_any(costs, places):
    def total(chosen):
        return costs[range(5), chosen].sum() + 2.5 * (np.bincount(chosen, minlength=3) - places).clip(0).sum()

    assert total(allot(costs, places, 2.5)) == min(total(list(way)) for way in product(range(3), repeat=5))


def test_a_bare_table_and_a_few_tiles_are_unverified():
    assert check_set(cloth()).verdict == "unverified"
    few = check_set(table())
    assert (few.verdict, len(few.tiles), len(few.dice), len(few.missing)) == ("unverified", 10, 2, 134)


def test_a_corrected_face_is_enrolled_and_read_so_in_another_picture():
    enrolment = enrol(table(), corrections={1: "1s"})
    assert tuple(tile.face for tile in detect(table(length=40), enrolment).tiles) == ("1s", *DRAWN_FACES[1:])


def test_a_bare_table_cannot_be_enrolled():
    with pytest.raises(ValueError, match="no tile"):
        enrol(cloth())
