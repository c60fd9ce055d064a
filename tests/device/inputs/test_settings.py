import codecs
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files.settings import load_ruleset, read_settings
from wallwatch_engine import RULESETS

CLEAN = """\
rules = "mcr-thrower-wall"
first_discard_s = 30
game_s = 10800
finish_last_hand = true

[alerts]
shuffle = "off"
hand-size = "table"
"""
TYPED = """\
# Zasady turnieju w Łodzi
Rules: MCR Thrower Wall
First Discard S = “30 s”  # as in China
GAME_S=180 min

  finish-last-hand\xa0= Yes
[ Alerts ]
Shuffle = No
hand_size = 'Table'
deal-turn = on"""
MEANT = replace(
    RULESETS["mcr-thrower-wall"],
    first_discard_s=30,
    game_s=10800,
    finish_last_hand=True,
    off=frozenset({"shuffle"}),
    audiences={"hand-size": "table"},
)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("settings") / "club.toml"

    def load(content, name=None):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_ruleset(name, path)

    return load


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        TYPED,
        TYPED.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF8 + CLEAN.encode(),
        ("# Łódź\n" + CLEAN).encode("cp1250"),
    ],
    ids=["clean", "typed", "utf-16", "marked", "code-page"],
)
def test_settings_are_read_however_they_were_typed_and_saved(load, content):
    assert load(content) == MEANT


def test_a_house_rule_is_one_line(load):
    ruleset = load(
        "rules = Hong Kong\ntable = Automatic\n[house]\nstacks = 17\nDead wall = fixed\nlate_draw = yes"
    )
    assert ruleset == replace(
        RULESETS["hong-kong"], table="automatic", stacks=17, dead_wall=("fixed",), late_draw=True
    )
    assert sum(ruleset.tiles.values()) == 136


def test_a_ruleset_named_in_the_command_wins_and_keeps_the_other_settings(load):
    ruleset = load(CLEAN, "mcr-east-wall")
    assert (ruleset.counted_walls, ruleset.first_discard_s) == (("east",), 30)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "\nfirst_dicard_s = 30",
            'line 2: there is no setting "first_dicard_s"; did you mean "first_discard_s"?',
        ),
        ("[alerts]\nshufle = off", 'line 2: there is no setting "shufle"; did you mean "shuffle"?'),
        ("[alert]\nshuffle = off", 'line 2: there is no heading "alert"; did you mean "alerts"?'),
        ("shuffle = off", "line 1: shuffle belongs under [alerts]"),
        ("[alerts]\ngame_s = 9000", "line 2: game_s belongs above the first [heading]"),
        ("[alerts]\nshuffle = refere", 'did you mean "referee"?'),
        ("rules = american", "mcr, mcr-east-wall, mcr-thrower-wall"),
        ("dice = 2", "line 1: dice belongs under [house]"),
        ("rules = riichi\n[house]\ndice = 3", "riichi has no house rule dice; it has throws"),
        ("rules = taiwanese\n[house]\ndice = 4", 'line 3: house.dice: "4" is not a value of dice'),
        ("table = dealing", "a table that deals is for riichi"),
        ("first_discard_s = -5", "line 1: first_discard_s: a time cannot be negative"),
        ("first_discard_s = nan", "not a plain number"),
        ("game_s = 9,000", '"9,000" is not a plain number'),
        ("game_s = 150", 'for minutes, write "150 min"'),
        ("game_s = 9000\nGame_s = 8000", "line 2: game_s is set twice"),
        ("format = 2", "upgrade"),
        ("rules = mcr\n= 30", "line 2: expected name = value"),
        ("[DEFAULT]\nrules = mcr", 'line 2: there is no heading "DEFAULT"'),
        pytest.param("a" + " " * 900_000 + "b", "line 1: expected name = value", id="spaces"),
        ("thirty seconds", "line 1: expected name = value"),
    ],
)
def test_a_mistake_is_named_with_its_line(load, content, message):
    with pytest.raises(UnusableInput) as refusal:
        load(content)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ('"Table #4; 50%" # by the door', "Table #4; 50%"),
        ("Ola's table# by the door", "Ola's table"),
        ('""', ""),
    ],
)
def test_a_name_keeps_its_signs_and_loses_its_comment(tmp_path, typed, meant):
    (tmp_path / "table").write_text(f"name = {typed}\n")
    assert read_settings(tmp_path / "table", {"name": str}) == {"name": meant}


SET_ON_LINE = {1: "name", 2: "first_discard_s", 3: "game_s", 4: "finish_last_hand", 7: "off", 8: "audiences"}


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.integers(0, len(CLEAN)), st.integers(0, 5), st.text(max_size=8))
def test_a_slip_is_refused_no_sooner_than_its_line_or_changes_no_other(load, at, length, typed):
    first, last = (CLEAN[:end].count("\n") + 1 for end in (at, at + length))
    try:
        ruleset = load(CLEAN[:at] + typed + CLEAN[at + length :])
    except UnusableInput as error:
        cause = re.fullmatch(
            r".*club.toml: line (\d+): .+|game_s .+ closing_call_s .+|.+as UTF-8", str(error)
        )
        assert cause and int(cause[1] or first) >= first
    else:
        others = [field for line, field in SET_ON_LINE.items() if not first <= line <= last]
        assert [getattr(ruleset, field) for field in others] == [getattr(MEANT, field) for field in others]
