from string import Formatter

import msgspec
import pytest

from tests.engine.scripts import THROWS, WALLS, judged
from wallwatch_engine import RULES, Finding, wording
from wallwatch_engine.rules import REASONS
from wallwatch_engine.wording.en import ENGLISH
from wallwatch_engine.wording.pl import POLISH
from wallwatch_engine.wording.zh import CHINESE


def blanks(sentence):
    return {name for _, name, _, _ in Formatter().parse(sentence) if name}


@pytest.mark.parametrize("words", [ENGLISH, POLISH, CHINESE], ids=wording.LANGUAGES)
def test_every_language_is_complete(words):
    assert words.titles.keys() == {case.split("/")[0] for case in words.messages} == RULES.keys()
    assert words.remedies.keys() == {rule.remedy for rule in RULES.values()}
    assert words.reasons.keys() == REASONS.keys()
    assert {case: blanks(text) for case, text in words.messages.items()} == {
        case: blanks(text) for case, text in ENGLISH.messages.items()
    }


@pytest.mark.parametrize(
    ("gap", "language", "ending"),
    [
        ("N 7", "en", "4 + 5 = 9: move the gap two stacks to the left."),
        ("E 10", "en", "move the gap one stack to the right."),
        ("S 9", "en", "break after stack 9 of North's wall."),
        ("N 7", "pl", "o 2 stosy w lewo."),
        ("N 14", "pl", "o 5 stosów w prawo."),
        ("N 10", "zh", "请把开口向右移1墩。"),
    ],
)
def test_a_stored_finding_says_what_to_do(gap, language, ending):
    (finding,) = judged(WALLS, *THROWS, f"break {gap}").findings
    stored = msgspec.json.decode(msgspec.json.encode(finding), type=Finding)
    assert wording.message(stored, language).endswith(ending)


def test_the_remedy_depends_on_the_stage():
    (finding,) = judged(WALLS, *THROWS, "break N 10").findings
    down, seen, play, unknown = (
        wording.remedy(finding, stage) for stage in ("down", "seen", "play", "unknown")
    )
    assert ("repeat the step" in down, "referee decides" in seen, "stands" in play) == (True, True, True)
    assert down in unknown
    assert seen in unknown


def test_places():
    assert (
        wording.places(["N18U", "N18L", "W1U"])
        == "stack 18 of North's wall and the upper tile of stack 1 of West's wall"
    )
