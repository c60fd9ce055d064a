from itertools import product
from pathlib import Path
from string import Formatter

import msgspec
import pytest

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
    assert words.remedies.keys() == ENGLISH.remedies.keys() >= {rule.remedy for rule in RULES.values()}
    assert (words.reasons.keys(), words.faces.keys()) == (REASONS.keys(), ENGLISH.faces.keys())
    for kind in ("messages", "fixes"):
        assert {case: blanks(text) for case, text in getattr(words, kind).items()} == {
            case: blanks(text) for case, text in getattr(ENGLISH, kind).items()
        }


def test_every_kind_of_finding_stored_by_the_first_release_can_be_worded():
    stored = Path(__file__).with_name("findings-0.1.0.jsonl").read_bytes()
    findings = msgspec.json.Decoder(Finding).decode_lines(stored)
    assert len(findings) == 32
    for finding, language, stage in product(findings, wording.LANGUAGES, ("down", "unknown", "seen", "play")):
        assert wording.message(finding, language) != wording.title(finding.rule, language), finding
        assert wording.remedy(finding, stage, language).strip(), finding


def test_places():
    assert (
        wording.places(["N18U", "N18L", "W1U"])
        == "stack 18 of North's wall and the upper tile of stack 1 of West's wall"
    )
