from xml.etree import ElementTree

from wallwatch_engine import RULESETS


def test_under_every_ruleset_doing_as_one_is_shown_completes_the_deal(serve):
    learner = serve(camera=None).player
    for name, rules in RULESETS.items():
        deal = learner.get("/api/v1/practice", params={"rules": name}).raise_for_status().json()
        asked = {"rules": name, "throws": deal["throws"], "gap": deal["count"][-1]["places"][0], "takes": []}
        while (judged := learner.post("/api/v1/practice/attempt", json=asked).json())["due"]:
            assert judged["rule"] is None
            asked["takes"].append({"seat": judged["due"]["seat"], "slots": judged["due"]["places"]})
        assert len(judged["taken"]) == 4 * rules.hand + 1


def test_practice_follows_the_tables_house_rules_and_the_learners_language(serve):
    learner = serve(camera=None, rules="hong-kong", house={"stacks": "17"}).player
    deal = learner.get("/api/v1/practice?language=zh").json()
    assert (deal["rules"], len(deal["ring"]), deal["seats"]["E"]) == ("hong-kong", 68, "东家")


def test_a_learners_walls_are_drawn_with_any_words_as_text_and_within_limits(serve):
    learner = serve(camera=None).player
    scene = {"east": "top", "players": {"E": "<b>"}, "takers": {"E1U": '"><b>'}, "dice": [[9, None]]}
    drawing = learner.post("/api/v1/practice/drawing?language=pl", json=scene).json()["drawing"]
    assert "Wschód · <b>" in "".join(ElementTree.fromstring(drawing).itertext())
    assert "<b>" not in drawing
    for wrong in ({"stacks": {"E": 10**6}}, {"east": "middle"}, {"dice": [[1] * 4]}):
        assert learner.post("/api/v1/practice/drawing", json=wrong).status_code == 400


def test_what_no_table_could_be_asked_is_refused_with_the_cause(serve):
    learner = serve(camera=None).player
    for wrong, cause in [
        ({"rules": "bridge"}, "The rulesets are"),
        ({"throws": [[1, 7], [2, 3]]}, "A die shows 1 to 6"),
        ({"gap": "N40"}, "stack"),
    ]:
        answer = learner.post("/api/v1/practice/attempt", json={"throws": [[4], [5]], "gap": "N9"} | wrong)
        assert (answer.status_code, cause in answer.json()["error"]) == (400, True)
