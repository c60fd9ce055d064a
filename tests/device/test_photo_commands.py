"""`detect` and `check-set`, as users and their scripts call them."""

import json
import sys
from pathlib import Path

import cv2
import pytest

from tests.models.drawn import DRAWN_FACES, table
from tests.vision.photos.stills import built_walls
from wallwatch_device.cli import main
from wallwatch_vision.photos import set_check


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("table.png", table())


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["wallwatch", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_detect_gives_a_line_for_each_input_and_goes_on_past_bad_ones(run):
    Path("notes.jpg").write_text("not a picture")
    status, out, err = run("detect", "--json", "gone.jpg", "table.png", "notes.jpg")
    gone, found, notes = map(json.loads, out.splitlines())
    assert status == 2
    assert gone == {"input": "gone.jpg", "error": "there is no such file"}
    assert "not a picture" in notes["error"]
    assert len(err.splitlines()) == 2
    assert list(found) == ["input", "tiles", "dice", "walls"]
    assert tuple(tile["face"] for tile in found["tiles"]) == DRAWN_FACES
    assert list(found["tiles"][0]) == ["box", "face", "confidence"]
    assert list(found["dice"][0]) == ["box", "value", "confidence"]


def test_detect_tells_a_person_what_it_found(run):
    status, out, _ = run("detect", "table.png")
    assert status == 0
    assert out.startswith("table.png: 10 face-up tiles, 2 dice")
    assert "  Dice: 3 4\n" in out


def test_photographs_of_one_name_get_a_drawing_each(run):
    Path("more").mkdir()
    cv2.imwrite("more/table.jpg", table(faces=()))
    assert run("detect", "table.png", "more", "--draw", "out/new")[0] == 0
    first, second = sorted(Path("out/new").iterdir())
    assert (first.name, second.name) == ("table.found.jpg", "table.found2.jpg")
    assert cv2.imread(str(first)).std() > cv2.imread(str(second)).std() > 0


@pytest.mark.parametrize(
    ("without", "verdict", "status"), [((), "correct", 0), (("9p",), "fault", 1)], ids=["whole", "short"]
)
def test_check_set_gives_the_verdict_and_its_status(run, monkeypatch, without, verdict, status):
    # Only some faces can be drawn without fonts, so here a whole set is those.
    monkeypatch.setattr(set_check, "WHOLE_SET", set_check.Counter(DRAWN_FACES))
    cv2.imwrite("set.png", table([face for face in DRAWN_FACES if face not in without]))
    code, out, _ = run("check-set", "set.png", "--json")
    wanted = {
        "verdict": verdict,
        "tiles": 10 - len(without),
        "dice": 2,
        "missing": list(without),
        "extra": [],
    }
    assert code == status
    assert {key: json.loads(out)[key] for key in wanted} == wanted


def test_a_riichi_set_is_complete_without_bonus_tiles(run, monkeypatch):
    monkeypatch.setattr(set_check, "WHOLE_SET", set_check.Counter(DRAWN_FACES + set_check.BONUS))
    status, out, _ = run("check-set", "table.png")
    assert status == 1
    assert "give --rules riichi" in out
    assert run("check-set", "table.png", "--rules", "riichi")[0] == 0


def test_enrolling_replaces_an_enrolment_and_no_other_file(run):
    Path("notes.txt").write_text("Table 7 needs a new set.")
    status, _, err = run("check-set", "table.png", "--enrol", "notes.txt")
    assert (status, Path("notes.txt").read_text()) == (2, "Table 7 needs a new set.")
    assert "is not an enrolment" in err
    for _ in range(2):
        assert "Enrolled" in run("check-set", "table.png", "--enrol", "a.enrolment")[1]


def test_a_set_is_corrected_enrolled_and_then_read_by_its_enrolment(run):
    status, out, _ = run(
        "check-set", "table.png", "--correct", "1 = 1S", "--enrol", "a.enrolment", "--draw", "."
    )
    assert status == 3
    assert "Enrolled 10 tiles" in out
    assert Path("table.found.jpg").exists()
    assert "Tiles: 1s" in run("detect", "table.png", "--enrolment", "a.enrolment")[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--correct", "5m"], "such as 17=5m"),
        (["--correct", "11=5m"], "there is no tile 11"),
        (["--correct", "1=0m"], "'0m' is not a face"),
        (["--enrol", "table.png"], "not a picture"),
        (["--enrol", "nowhere/a.enrolment"], "there is no folder"),
        (["--enrolment", "table.png"], "not an enrolment"),
        (["--draw", "table.png"], "needs a folder"),
    ],
)
def test_a_bad_option_gets_one_line_and_harms_nothing(run, arguments, cause):
    before = Path("table.png").read_bytes()
    status, out, err = run("check-set", "table.png", *arguments)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert cause in err
    assert Path("table.png").read_bytes() == before


def test_replay_counts_the_walls_in_a_photograph_and_never_calls_it_correct(run):
    cv2.imwrite("walls.jpg", built_walls())
    status, out, err = run("replay", "walls.jpg", "--json", "--events", "walls.jsonl")
    (deal,) = json.loads(out)["deals"]
    assert (status, err, deal["verdict"], deal["findings"]) == (3, "", "unverified", [])
    assert [event["stacks"] for event in deal["events"]] == [dict.fromkeys("ESWN", 18)]
    assert run("check", "walls.jsonl")[0] == 3


def test_walls_of_another_ruleset_are_a_fault_that_is_drawn_in_the_report_and_kept_in_the_log(run):
    Path("phone").mkdir()
    cv2.imwrite("phone/IMG 1.JPG", built_walls())
    status, out, _ = run("replay", "phone", "--rules", "riichi", "--report", "walls.html", "--events", "logs")
    assert (status, "[wall-length]" in out) == (1, True)
    assert "data:image/jpeg;base64," in Path("walls.html").read_text("utf-8")
    assert run("check", "logs", "--rules", "riichi")[0] == 1


def test_a_photograph_without_walls_is_unverified_with_the_reason(run):
    status, _, err = run("replay", "table.png")
    assert (status, "the walls were not judged" in err) == (3, True)


def test_a_photograph_cannot_be_annotated(run):
    status, _, err = run("replay", "table.png", "--annotate", "copy.mp4")
    assert (status, "--report draws" in err, Path("copy.mp4").exists()) == (2, True, False)
