"""`wallwatch explain`, held to every worked example of the rule references."""

import json

import pytest
from typer.testing import CliRunner

from wallwatch_device.cli import app


def run(line):
    return CliRunner().invoke(app, ["explain", *line.split()])


def readings(line):
    result = run(line + " --json")
    assert (result.exit_code, result.stdout.count("\n")) == (0, 1)
    return json.loads(result.stdout)["readings"]


def gap(reading):
    return "{wall}{after}".format_map(reading["break"])


def places(reading, action, seat=None):
    """Those of the last such step."""
    steps = (step for step in reading["steps"] if step["action"] == action and seat in (None, step["seat"]))
    return " ".join([[], *(step["places"] for step in steps)][-1])


@pytest.mark.parametrize(
    ("throws", "wall", "row"),
    [
        ("4 5", "thrower", "N | N9 | N10U | W16U W18U | N9U"),
        ("4 5", "east", "E | E9 | E10U | N16U N18U | E9U"),
        ("5 7", "thrower", "E | E12 | E13U | W1U W3U | E12U"),
        ("5 7", "east", "E | E12 | E13U | W1U W3U | E12U"),
        ("6 12", "thrower", "S | S18 | E1U | N7U N9U | S18U"),
        ("6 12", "east", "E | E18 | N1U | W7U W9U | E18U"),
        ("11 12", "thrower", "W | S5 | S6U | E12U E14U | S5U"),
        ("11 12", "east", "E | N5 | N6U | W12U W14U | N5U"),
        ("12 12", "thrower", "N | W6 | W7U | S13U S15U | W6U"),
        ("12 12", "east", "E | N6 | N7U | W13U W15U | N6U"),
    ],
)
def test_mcr_counted_wall_break_first_tile_jump_and_first_replacement(throws, wall, row):
    (one,) = readings(f"{throws} --rules mcr-{wall}-wall")
    jump, replacement = places(one, "take", "E"), places(one, "replace").split()[0]
    assert " | ".join([one["counted_wall"], gap(one), one["first_tile"], jump, replacement]) == row
    assert one in readings(throws)
    assert one in readings(f"{throws} --rules mcr")


DEALT = "riichi --table dealing --walls 11,10,11,10 --indicator"


@pytest.mark.parametrize(
    ("asked", "row"),
    [
        ("riichi 7", "W7 | W8U | S15U S17U | S17L | W7U W7L W6U W6L | W5U W4U W3U W2U W1U | N17L N17U"),
        ("riichi 2", "S2 | S3U | E10U E12U | E12L | S2U S2L S1U S1L | W17U W16U W15U W14U W13U | W12L W12U"),
        ("hong-kong 10", "S10 | S11U | E17U E17L, or E17U N1U | N1L | S10U S10L S9U S9L |  | S3L S3U"),
        ("hong-kong 18", "S18 | E1U | N7U N7L, or N7U N9U | N9L | S18U S18L S17U S17L |  | S11L S11U"),
        ("taiwanese 11", "W11 | W12U | E8U | E8L | W11U W11L W10U W10L |  | W3L W3U"),
        ("taiwanese 5", "E5 | E6U | W2U | W2L | E5U E5L E4U E4L |  | S15L S15U"),
        (f"{DEALT} W5U", "W7 | W8U |  | W8U | W7U W7L W6U W6L | W5U W4U W3U W2U W1U | N10L N10U"),
        (f"{DEALT} S8", "S10 | E1U |  | E1U | S10U S10L S9U S9L | S8U S7U S6U S5U S4U | S3L S3U"),
    ],
)
def test_other_openings_from_the_break_to_the_last_tile(asked, row):
    (one,) = readings(f"--rules {asked}")
    easts_last = ", or ".join(filter(None, [places(one, "take", "E"), places(one, "other-way")]))
    rest = (places(one, action) for action in ("draw", "replace", "indicator", "last-tile"))
    assert " | ".join([gap(one), one["first_tile"], easts_last, *rest]) == row


@pytest.mark.parametrize("typed", ["4 5", "1+3 2+3", "1 + 3, 2 + 3", "4 2+3", "１＋３　２＋３"])
def test_both_of_mcrs_readings_however_the_throws_are_typed(typed):
    assert [(each["break"], each["first_tile"]) for each in readings(typed)] == [
        ({"wall": "E", "after": 9}, "E10U"),
        ({"wall": "N", "after": 9}, "N10U"),
    ]


def test_house_rules_apply(tmp_path):
    (settings := tmp_path / "club.toml").write_text('rules = "riichi"\n[house]\nthrows = 2\n')
    assert [gap(each) for each in readings(f"11 12 --settings {settings}")] == ["S6"]


def test_the_lesson_for_a_person():
    lines = run("5+6 6+6 --rules mcr-thrower-wall").stdout.splitlines()
    assert lines[4].endswith("8 North, 9 East, 10 South, 11 West. That selects West.")
    assert lines[5:10] == [
        "West throws 6 + 6 = 12.",
        "Add the throws: 11 + 12 = 23. On West's wall, count 23 stacks from the right, as its owner sees it. "
        "After stack 18, count on round the corner into South's wall.",
        "Open the gap after stack 5 of South's wall.",
        "",
        "    18 17 16 15 14 13 12 11 10 9 8 7 6 <-- | 5 4 3 2 1  South's wall",
    ]
    assert "  13. East jumps, and takes the upper tiles of stacks 12, 14 of East's wall." in lines


def test_readings_that_agree_are_told_once():
    assert [run(throws).stdout.count("Open the gap") for throws in ("5 7", "4 5")] == [1, 2]


@pytest.mark.parametrize(
    ("language", "said"), [("pl", "7 stosów od prawej"), ("zh", "数7墩"), ("ja", "右から7トン")]
)
def test_it_follows_the_language(language, said):
    out = run(f"7 --rules riichi --language {language}").stdout
    assert said in out
    assert "stack" not in out
    assert any(
        said in step["text"] for step in readings(f"7 --rules riichi --language {language}")[0]["steps"]
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "two throws"),
        ("4+5", "two throws"),
        ("4 5 6", "two throws"),
        ("3 4 --rules riichi", "one throw"),
        ("1 5", "from 2 to 12"),
        ("4 13", "from 2 to 12"),
        ("2 --rules hong-kong", "from 3 to 18"),
        ("1+7 5", "1 to 6"),
        ("0+4 5", "1 to 6"),
        ("3+4 --rules hong-kong", "3 dice"),
        ("1+1+1+1 --rules taiwanese", "2 or 3 dice"),
        ("four 5", "whole numbers"),
        ("4.5 5", "whole numbers"),
        ("1+ 2+", "whole numbers"),
        ("4 5 --indicator W5", "--table dealing"),
        ("7 --rules riichi --table dealing", "give --indicator"),
        (f"--rules {DEALT} S11", "no such stack: stack 11 of South's wall"),
        (f"--rules {DEALT} S1 --walls 17,17,17,17", "42 stacks"),
        (f"--rules {DEALT} S1 --walls 21,21", "42 stacks"),
    ],
)
def test_what_no_table_could_throw_is_refused_with_its_cause(line, cause):
    result = run(line + " --json")
    assert result.exit_code == 2
    assert cause in result.stderr
    assert cause in json.loads(result.stdout)["error"]
