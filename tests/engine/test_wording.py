from itertools import product
from pathlib import Path

import msgspec

from wallwatch_device.locale import LANGUAGES, say
from wallwatch_engine import RULES, RULESETS, Finding, wording
from wallwatch_engine.names import FACES
from wallwatch_engine.rules import REASONS
from wallwatch_engine.wording import sentences


def test_every_rule_reason_ruleset_and_face_has_its_words():
    assert sentences.TITLES.keys() == {case.split("/")[0] for case in sentences.MESSAGES} == RULES.keys()
    assert sentences.REMEDIES.keys() >= {rule.remedy for rule in RULES.values()}
    assert sentences.REASONS.keys() == REASONS.keys()
    for language in LANGUAGES:
        assert len({say(wording.ruleset_name(name), language) for name in RULESETS}) == len(RULESETS)
        assert len({say(wording.face_name(face), language) for face in FACES}) == len(FACES)


def test_every_kind_of_finding_stored_by_the_first_release_can_be_worded():
    stored = Path(__file__).with_name("findings-0.1.0.jsonl").read_bytes()
    findings = msgspec.json.Decoder(Finding).decode_lines(stored)
    assert len(findings) == 32
    for finding, language, stage in product(findings, LANGUAGES, ("down", "unknown", "seen", "play")):
        assert say(wording.message(finding), language) != say(wording.title(finding.rule), language), finding
        assert say(wording.remedy(finding, stage), language).strip(), finding


def test_places():
    places = wording.places(["N17U", "N17L", "N18U", "N18L", "W1U"])
    assert str(places) == "stacks 17, 18 of North's wall and the upper tile of stack 1 of West's wall"
    assert say(places, "pl") == "mur Północy, stosy 17, 18 oraz mur Zachodu, stos 1 (górny kamień)"
    assert say(places, "ja") == "北家の山の17、18トン目と西家の山の1トン目の上段"
