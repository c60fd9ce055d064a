"""`check` and `replay`, as users and their scripts call them."""

import csv
import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import jsonschema
import pytest

from tests.device.clips import marked_picture, red_corner, tenths, write_clip
from tests.device.logs import deal, write_log
from tests.device.watching import ScriptedWatcher
from wallwatch_device import replay
from wallwatch_device.cli import main
from wallwatch_device.media.files import video
from wallwatch_device.media.files.video import Video

WALLWATCH = [sys.executable, "-m", "wallwatch_device"]


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def results(self):
        return [json.loads(line) for line in self.out.splitlines()]


class Interrupted(ScriptedWatcher):
    def decode(self, t, ruleset):
        if t == 35:
            signal.raise_signal(signal.SIGINT)
        return super().decode(t, ruleset)


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("recording") / "table.mp4", tenths(60)).read_bytes()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, recording):
    monkeypatch.chdir(tmp_path)
    write_log(tmp_path / "correct.jsonl", deal())
    write_log(tmp_path / "fault.jsonl", deal(after=10))
    write_log(tmp_path / "unverified.jsonl", deal()[:10])
    write_log(tmp_path / "none.jsonl", [{"t": 0, "event": "end"}])
    (tmp_path / "table.mp4").write_bytes(recording)
    return tmp_path


@pytest.fixture
def wallwatch(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["wallwatch", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return Run(ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def script(monkeypatch):
    """Has every video show these events. Gives the watchers made, in a list that fills as they are."""

    def script(events, kind=ScriptedWatcher):
        watchers = []

        def new_watcher(east, enrolment):
            watchers.append(kind([{"t": 0, "event": "deal", "east": east}, *events]))
            return watchers[-1]

        monkeypatch.setattr(replay, "new_watcher", new_watcher)
        return watchers

    return script


def schema(name):
    return json.loads((files("wallwatch_device") / "schemas" / f"{name}.schema.json").read_text())


@pytest.mark.parametrize(
    ("logs", "status"),
    [
        ("correct", 0),
        ("fault", 1),
        ("unverified", 3),
        ("none", 3),
        ("missing", 2),
        ("correct unverified", 3),
        ("unverified fault correct", 1),
        ("fault missing correct", 2),
    ],
)
def test_each_input_gives_one_line_and_the_worst_gives_the_status(wallwatch, logs, status):
    names = [f"{name}.jsonl" for name in logs.split()]
    run = wallwatch("check", *names, "--rules", "mcr", "--json")
    assert (run.status, [result["input"] for result in run.results]) == (status, names)
    for result in run.results:
        jsonschema.validate(result, schema("report"))


@pytest.mark.parametrize("command", ["check", "replay"])
def test_a_missing_file_gets_one_line(wallwatch, command):
    assert wallwatch(command, "gone\n\x1b[2J") == (
        2,
        "",
        "wallwatch: gone\\n\\x1b[2J: there is no such file\n",
    )


def test_the_account_says_what_happened_and_when(wallwatch):
    out = wallwatch("check", "fault.jsonl").out
    assert "Deal 1, 0:01 to 0:23: FAULT" in out
    assert "Dice 1+3, 2+3. North's wall broken after stack 10." in out
    assert "Fault 0:04 [break-position]: Broken after stack 10 of North's wall." in out


@pytest.mark.parametrize(("language", "verdict"), [("pl", "BŁĄD"), ("ZH", "有误"), ("ja", "誤り")])
def test_account_and_messages_follow_the_language(wallwatch, language, verdict):
    out = wallwatch("check", "fault.jsonl", "unverified.jsonl", "--language", language).out
    (result,) = wallwatch("check", "fault.jsonl", "--json", "--language", language).results
    assert verdict in out
    assert result["deals"][0]["findings"][0]["message"] in out
    assert "stack" not in out


def test_rules_and_settings_reach_the_check(wallwatch):
    Path("club.toml").write_text("rules = mcr-east-wall\n")
    assert wallwatch("check", "correct.jsonl", "--settings", "club.toml").status == 1
    assert wallwatch("check", "correct.jsonl", "--settings", "club.toml", "--rules", "MCR").status == 0


def test_the_account_owns_up_to_rules_switched_off(wallwatch):
    Path("club.toml").write_text("[alerts]\nbreak-position = off\n")
    out = wallwatch("check", "fault.jsonl", "--settings", "club.toml").out
    assert "Not checked, by the settings: break-position" in out
    assert "FAULT" not in out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--rules poker", '"poker" is not a ruleset'),
        ("--east middle", '"middle" is not a side'),
        ("--from 9 --to 3", "must be later than --from"),
        ("--from soon", '"soon" is not a plain number'),
        ("--jobs 0", "--jobs"),
        ("--settings gone.toml", "gone.toml: there is no such file"),
    ],
)
def test_bad_usage_is_named_and_has_status_2(wallwatch, words, cause):
    run = wallwatch("replay", "table.mp4", *words.split())
    assert (run.status, run.out) == (2, "")
    assert cause in run.err


@pytest.mark.parametrize("options", [["--json"], ["--csv", "out.csv"]], ids=["stops", "has a file to write"])
@pytest.mark.parametrize(
    ("full", "status", "said"),
    [(False, 141, ""), (True, 2, "wallwatch: cannot write the results: No space left on device\n")],
    ids=["closed pipe", "full disk"],
)
def test_results_that_cannot_be_printed_are_no_fault_and_cost_no_file(options, full, status, said):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe, Path("/dev/full").open("w") as disk:
        command = [*WALLWATCH, "check", "correct.jsonl", "fault.jsonl", *options]
        done = subprocess.run(command, stdout=disk if full else pipe, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (status, said)
    assert "--csv" not in options or len(Path("out.csv").read_text().splitlines()) == 3


def test_complaints_that_cannot_be_printed_change_no_result():
    with Path("/dev/full").open("w") as disk:
        command = [*WALLWATCH, "check", "gone.jsonl", "correct.jsonl", "--json"]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=disk, text=True)
    assert (done.returncode, len(done.stdout.splitlines())) == (2, 2)


@pytest.mark.parametrize(
    ("picture", "seconds", "cause"),
    [
        (lambda: marked_picture() // 8, 5, "dark; uncover the lens"),
        (lambda: marked_picture() | 250, 5, "washed out"),
        (lambda: marked_picture() * 0 + 120, 5, "blank"),
        (lambda: marked_picture()[..., [2] * 3], 5, "at 160×96 the tiles are too small"),
        (lambda: marked_picture(640, 600)[..., [2] * 3], 2, "less than 2 s was read"),
        (lambda: marked_picture(640, 600)[..., [2] * 3], 5, "four built walls were never seen"),
    ],
)
def test_a_recording_with_no_deal_gets_its_likely_cause(wallwatch, script, picture, seconds, cause):
    script([])
    run = wallwatch("replay", write_clip(Path("empty.mp4"), range(seconds), picture=picture), "--json")
    (warning,) = run.results[0]["warnings"]
    assert (run.status, cause in warning, warning in run.err) == (3, True, True)


def test_a_recording_that_ends_before_the_throw_is_not_said_to_have_shown_no_walls(wallwatch):
    run = wallwatch("replay", Path(__file__).parents[1] / "vision/correct-deal.mp4", "--to", "1.5")
    assert (run.status, "the walls were seen, but no throw" in run.err) == (3, True)


@pytest.mark.parametrize(
    ("words", "inputs"),
    [
        ("card", ["card/GX010042.MP4"]),
        ("card/GX010042.MP4 card/GX020042.MP4", ["card/GX010042.MP4", "card/GX020042.MP4"]),
        ("card/GX020042.MP4 card/GX010042.MP4", ["card/GX020042.MP4", "card/GX010042.MP4"]),
        ("first.mp4 second.mp4 --join", ["first.mp4", "second.mp4"]),
    ],
)
def test_one_recording_in_two_files_is_one_deal_and_each_named_file_gets_its_line(
    wallwatch, script, words, inputs
):
    watchers = script(deal())
    Path("card").mkdir()
    part = write_clip(Path("first.mp4"), tenths(13)).read_bytes()
    for name in ("second.mp4", "card/GX010042.MP4", "card/GX020042.MP4"):
        Path(name).write_bytes(part)
    run = wallwatch("replay", *words.split(), "--rules", "mcr", "--json")
    assert (run.status, [result["input"] for result in run.results]) == (0, inputs)
    assert [found["verdict"] for result in run.results for found in result["deals"]] == ["correct"]
    assert [list(watcher.seen) for watcher in watchers] == [tenths(26)]


def test_a_numbered_file_that_begins_in_mid_deal_hints_at_the_one_before(wallwatch, script, recording):
    script(deal()[8:])
    for name in ("part 9.mp4", "part 10.mp4"):
        Path(name).write_bytes(recording)
    assert "if it continues part 9.mp4, name both, with --join" in wallwatch("replay", "part 10.mp4").err


def test_a_file_that_is_no_enrolment_is_refused_before_any_video(wallwatch):
    run = wallwatch("replay", "table.mp4", "table.mp4", "--enrolment", "fault.jsonl")
    assert run == (2, "", "wallwatch: fault.jsonl: this is not an enrolment, or it is cut short\n")


def test_version(wallwatch):
    assert wallwatch("--version").out == f"wallwatch {version('wallwatch')}\n"


def test_check_loads_no_pictures_or_nets():
    command = [sys.executable, "-X", "importtime", *WALLWATCH[1:], "check", "correct.jsonl", "--rules", "mcr"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "wallwatch_engine" in loaded
    assert not loaded & {"av", "cv2", "numpy", "onnxruntime"}


def test_a_folder_gives_its_files_in_the_order_people_number_them(wallwatch):
    Path("day/late").mkdir(parents=True)
    Path("empty").mkdir()
    for name in ("table 10.jsonl", "table 2.JSONL", "late/table 1.jsonl", "._table 2.jsonl", "notes.txt"):
        write_log(Path("day", name), deal())
    *found, empty = wallwatch("check", "day", "empty", "--json").results
    assert [r["input"] for r in found] == [
        "day/late/table 1.jsonl",
        "day/table 2.JSONL",
        "day/table 10.jsonl",
    ]
    assert "folder" in empty["error"]


def test_the_summary_has_a_row_for_each_deal_and_no_formulas(wallwatch):
    write_log(Path("=Łódź\udcb3.jsonl"), deal() + deal(after=10, start=100))
    wallwatch("check", "=Łódź\udcb3.jsonl", "none.jsonl", "gone.jsonl", "--rules=mcr", "--csv", "summary.csv")
    with Path("summary.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(r["input"], r["deal"], r["verdict"], r["break"], r["faults"]) for r in csv.DictReader(file)]
    assert rows == [
        ("'=Łódź\\xb3.jsonl", "1", "correct", "N9", ""),
        ("'=Łódź\\xb3.jsonl", "2", "fault", "N10", "break-position"),
        ("none.jsonl", "", "no deal", "", ""),
        ("gone.jsonl", "", "unusable", "", ""),
    ]


@pytest.mark.parametrize(
    "events",
    [deal(), deal(after=10) + deal(start=30), deal()[:-1], deal()[:9], deal()[8:] + deal(start=30)[:2]],
    ids=["correct", "two deals", "no discard", "ends early", "starts late"],
)
def test_a_check_of_the_written_log_agrees_with_the_replay(wallwatch, script, events):
    script(events)
    runs = [
        wallwatch("replay", "table.mp4", "--json", "--east", "Top", "--events", "seen.jsonl"),
        wallwatch("check", "seen.jsonl", "--json"),
    ]
    replayed, checked = (run.results[0]["deals"] for run in runs)
    for finding in (finding for found in replayed + checked for finding in found["findings"]):
        del finding["alerted_s"]
    assert (runs[0].status, replayed) == (runs[1].status, checked)
    assert replayed[0]["east"] == "top"
    validator = jsonschema.Draft202012Validator(schema("log"))
    for line in Path("seen.jsonl").read_text().splitlines():
        validator.validate(json.loads(line))


def test_from_to_and_mirror_choose_what_is_seen(wallwatch, script):
    watchers = script([])
    wallwatch("replay", "table.mp4", "--from", "0:50", "--to", "52", "--mirror")
    assert list(watchers[0].seen) == tenths(2.1, start=50)
    assert red_corner(watchers[0].seen[50]) == "top right"


def test_a_deal_that_runs_wholly_backward_hints_at_a_mirror(wallwatch, script):
    seats, backward, wrong_way = {"E": "E", "S": "N", "W": "W", "N": "S"}, deal()[:16], deal()[:16]
    for mirrored, take in zip(backward[4:], wrong_way[4:], strict=True):
        take["tiles"] = [f"{seats[s[0]]}{19 - int(s[1:-1])}{s[-1]}" for s in take["tiles"]]
        mirrored.update(tiles=take["tiles"], by=seats[take["by"]])
    script(backward)
    assert "add --mirror" in wallwatch("replay", "table.mp4").err
    assert "leave out --mirror" in wallwatch("replay", "table.mp4", "--mirror").err
    script(wrong_way)
    assert wallwatch("replay", "table.mp4").err == ""


def test_dealing_that_could_not_be_followed_further_is_unverified(wallwatch, script):
    script([*deal()[:6], {"t": 9, "event": "take", "by": None, "tiles": []}])
    run = wallwatch("replay", "table.mp4")
    assert (run.status, run.err) == (3, "")


@pytest.mark.parametrize(
    "words",
    [
        "replay table.mp4 --events table.mp4",
        "replay table.mp4 --annotate link.mp4",
        "replay table.mp4 --annotate other.mp4",
        "replay table.mp4 --events other.mp4",
        "replay table.mp4 --report other.mp4",
        "replay table.mp4 other.mp4 --events both.jsonl",
        "replay table.mp4 --csv out --events out",
        "replay table.mp4 --csv nowhere/out.csv",
        "check correct.jsonl --csv ./correct.jsonl",
        "check correct.jsonl --csv fault.jsonl",
        "check correct.jsonl --settings club.toml --report club.toml",
    ],
)
def test_an_output_never_replaces_an_input(wallwatch, script, folder, recording, words):
    script(deal())
    Path("link.mp4").symlink_to("table.mp4")
    Path("other.mp4").write_bytes(recording)
    Path("club.toml").write_text("rules = mcr\n")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    run = wallwatch(*words.split())
    assert (run.status, run.out) == (2, "")
    assert "cannot write" in run.err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


OUTPUTS = {"--csv": "out.csv", "--report": "out.html", "--events": "out.jsonl", "--annotate": "out.mp4"}


@pytest.mark.parametrize(("option", "name"), OUTPUTS.items())
def test_an_output_replaces_only_its_own_kind_and_never_after_a_slip(wallwatch, script, option, name):
    script(deal(after=10))
    other_kind = "--report" if option == "--csv" else "--csv"
    wallwatch("check", "fault.jsonl", other_kind, "other")
    for own_file in (
        b"input,notes\r\n",
        b"<!doctype html>",
        Path("fault.jsonl").read_bytes(),
        Path("other").read_bytes(),
    ):
        Path(name).write_bytes(own_file)
        run = wallwatch("replay", "table.mp4", option, name)
        assert (run.status, f"cannot write {name}" in run.err, Path(name).read_bytes()) == (2, True, own_file)
    Path(name).unlink()
    assert wallwatch("replay", "table.mp4", "--to", "3", option, name).status == 3
    earlier = Path(name).read_bytes()
    assert wallwatch("replay", "tabel.mp4", option, name).status == 2
    assert Path(name).read_bytes() == earlier
    assert wallwatch("replay", "table.mp4", "--to", "8", option, name).status == 1
    assert Path(name).read_bytes() != earlier


def test_what_an_interrupted_run_found_goes_beside_the_earlier_results(wallwatch, script):
    arguments = ["replay", "table.mp4", "--to", "36", *(word for pair in OUTPUTS.items() for word in pair)]
    script(deal())
    wallwatch(*arguments)
    earlier = {name: Path(name).read_bytes() for name in OUTPUTS.values()}
    script(deal(after=10), Interrupted)
    assert wallwatch(*arguments).status == 130
    assert {name: Path(name).read_bytes() for name in earlier} == earlier
    assert len(list(Path().glob("out.interrupted.*"))) == 4
    assert wallwatch("check", "out.interrupted.jsonl").status == 1


def test_with_no_wall_chosen_a_break_on_the_throwers_wall_gets_no_tick(wallwatch, script):
    script(deal())
    run = wallwatch("replay", "table.mp4", "--json")
    assert (run.status, run.results[0]["deals"][0]["unverified"]) == (3, ["wall-unchosen"])
    assert replay.replay_video("table.mp4").verdict == "unverified"


def test_the_bundled_correct_deal_is_correct_with_no_option(wallwatch):
    run = wallwatch("replay", files("wallwatch_device") / "samples" / "correct-deal.mp4", "--json")
    assert (run.status, run.results[0]["deals"][0]["counted_wall"]) == (0, "E")


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.mkv", {"live": "1"})]
)
def test_a_recording_that_is_cut_off_after_a_good_deal_is_not_all_correct(wallwatch, script, name, options):
    script(deal())
    whole = write_clip(Path(name), tenths(60), options=options).read_bytes()
    Path(name).write_bytes(whole[: len(whole) * 3 // 4])
    run = wallwatch("replay", name, "--json", "--rules", "mcr")
    (result,) = run.results
    assert (run.status, result["deals"][0]["verdict"]) == (3, "correct")
    assert "cut short" in " ".join(result["unread"]) and "cut short" in run.err


@pytest.mark.parametrize(
    ("later", "spell"),
    [
        ([{"t": 30, "event": "blind"}], "from 30.0 s to 59.9 s"),
        ([{"t": 30, "event": "blind"}, {"t": 55, "event": "clear"}], "from 30.0 s to 55.0 s"),
        ([{"t": t, "event": "blind", "until": t + 12} for t in (30, 42)], "from 30.0 s to 54.0 s"),
        ([{"t": 30, "event": "blind"}, {"t": 33, "event": "clear"}, {"t": 58, "event": "blind"}], None),
    ],
)
def test_a_recording_that_is_blind_after_a_good_deal_is_not_all_correct(wallwatch, script, later, spell):
    script([*deal(), {"t": 25, "event": "end"}, *later])
    run = wallwatch("replay", "table.mp4", "--json", "--rules", "mcr")
    assert (run.status, run.results[0]["deals"][0]["verdict"]) == (3 if spell else 0, "correct")
    assert f"blind {spell}" in run.err if spell else not run.err


def test_frames_that_grow_too_large_midway_are_named(wallwatch, script, monkeypatch):
    script([])
    monkeypatch.setattr(video, "MAX_MEGAPIXELS", 1)
    monkeypatch.setitem(video.SIZE_LIMIT, "max_pixels", "1000000")
    small = write_clip(Path("small.ts"), tenths(10)).read_bytes()
    large = write_clip(Path("large.ts"), tenths(0.2), picture=lambda: marked_picture(1600, 960)).read_bytes()
    Path("grows.ts").write_bytes(small + large)
    assert "too large" in (err := wallwatch("replay", "grows.ts").err) and "1600×960" in err


def test_half_a_surrogate_pair_is_refused_like_any_unknown_word(wallwatch):
    Path("odd.jsonl").write_text('{"t":1,"event":"\\ud800"}\n')
    run = wallwatch("check", "odd.jsonl", "--csv", "out.csv")
    assert (run.status, "Traceback" in run.err) == (2, False)
    assert "line 1" in Path("out.csv").read_text()


def test_several_videos_get_a_log_each(wallwatch, script, recording):
    script(deal())
    Path("table.mov").write_bytes(recording)
    wallwatch("replay", "table.mp4", "table.mov", "--events", "seen")
    results = wallwatch("check", "seen", "--json").results
    assert {result["input"] for result in results} == {"seen/table.events.jsonl", "seen/table-2.events.jsonl"}


def test_an_annotated_copy_keeps_the_times_and_can_be_made_again(wallwatch, script):
    script(deal())
    for _ in range(2):
        assert (
            wallwatch("replay", "table.mp4", "--from", "1", "--to", "5", "--annotate", "a: b.mp4").status == 3
        )
    with Video("a: b.mp4") as copy:
        assert [frame.t for frame in copy.frames()] == tenths(4.1)


def test_the_report_page_has_stills_only_from_a_video(wallwatch, script):
    script(deal(after=10))
    assert wallwatch("replay", "table.mp4", "--report", "video.html").status == 1
    assert wallwatch("check", "fault.jsonl", "--report", "log.html").status == 1
    assert "data:image/jpeg" in Path("video.html").read_text()
    assert "data:image/jpeg" not in Path("log.html").read_text()


def test_ctrl_c_keeps_the_deals_seen_so_far(wallwatch, script):
    script(deal() + deal(start=30), Interrupted)
    run = wallwatch("replay", "table.mp4", "table.mp4", "--rules", "mcr", "--json", "--csv", "summary.csv")
    (result,) = run.results
    assert (run.status, result["interrupted"]) == (130, True)
    assert [found["verdict"] for found in result["deals"]] == ["correct", "unverified"]
    assert "1 of 2 inputs not begun" in run.err
    assert len(Path("summary.csv").read_text().splitlines()) == 3


def test_a_defect_is_not_mistaken_for_a_fault_and_spares_the_other_inputs(wallwatch, script):
    class Broken(ScriptedWatcher):
        def decode(self, t, ruleset):
            raise ZeroDivisionError

    script([], Broken)
    run = wallwatch("replay", "table.mp4", "table.mp4", "--json")
    assert run.status == 2
    assert ["ZeroDivisionError" in result["error"] for result in run.results] == [True, True]


def test_jobs_keep_the_order_of_the_inputs():
    write_clip(Path("short.mp4"), tenths(0.3))
    names = ["table.mp4", "correct.jsonl", "short.mp4"]
    done = subprocess.run(
        [*WALLWATCH, "replay", *names, "--json", "--jobs", "3", "--to", "3"], capture_output=True, text=True
    )
    results = Run(done.returncode, done.stdout, done.stderr).results
    assert [(r["input"], r.get("deals")) for r in results] == list(zip(names, [[], None, []], strict=True))
    assert done.returncode == 2


@contextmanager
def two_jobs_at_work(*options):
    """Two of three long videos, with their progress on a terminal. Leaving waits for every process."""
    Path("long.ts").write_bytes(write_clip(Path("part.ts"), tenths(30)).read_bytes() * 200)
    screen, terminal = pty.openpty()
    command = [*WALLWATCH, "replay", *["long.ts"] * 3, "--json", "--jobs", "2", *options]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=terminal, start_new_session=True, env=environment
    ) as process:
        os.close(terminal)
        shown = b""
        while b"/3 long.ts" not in shown:
            shown += os.read(screen, 1000)
        yield process
        with suppress(OSError):  # how a terminal says that its last writer has gone
            while more := os.read(screen, 1000):
                shown += more
        process.results = [json.loads(line) for line in process.stdout]
    os.close(screen)
    assert b"Traceback" not in shown


@pytest.mark.parametrize(
    "order", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda order: order.name
)
def test_a_signal_to_the_whole_group_winds_up_every_job(order):
    with two_jobs_at_work("--report", "page.html", "--events", "out") as process:
        os.killpg(process.pid, order)
    assert (process.returncode, [result["interrupted"] for result in process.results]) == (130, [True, True])
    assert Path("page.html").exists()
    assert [".interrupted" in log.suffixes for log in Path("out").iterdir()] == [True, True]


def test_a_killed_command_leaves_no_file():
    with two_jobs_at_work("--annotate", "out", "--events", "out") as process:
        process.kill()
    assert list(Path("out").iterdir()) == []
