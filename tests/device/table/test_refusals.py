"""A refusal is in its reader's language, and in no programmer's words."""

import ast
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import wallwatch_device
import wallwatch_vision
from tests.device.table.serving import DISCARDED_S, deal
from wallwatch_device.errors import UnusableInput
from wallwatch_device.locale import LANGUAGES, say
from wallwatch_device.media.cameras.phone import PhoneCamera
from wallwatch_device.store.causes import UNJUDGED, retold
from wallwatch_device.store.database import Database
from wallwatch_device.store.refusals import Refused
from wallwatch_engine import wording
from wallwatch_engine.wording.sentences import REASONS

PROGRAMMERS = re.compile(r"[`$\\^]|\w_\w|null|mcr-|wallwatch detect|setting throws")
ENGLISH = re.compile(r"[a-z]{2,} [a-z]{2,}")
JSON = {"content-type": "application/json"}


def names_of(kind):
    return {kind.__name__}.union(*map(names_of, kind.__subclasses__()))


def test_no_refusal_is_written_as_plain_text():
    package, plain = Path(wallwatch_device.__file__).parent, []
    for path in package.rglob("*.py"):
        is_read_on_a_page = path.stem in ("seatings", "sheets", "headings", "video", "chapters")
        refusals = names_of(Refused) | ({"UnusableInput"} if is_read_on_a_page else set())
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(call, ast.Call) and getattr(call.func, "id", "") in refusals and call.args:
                why = call.args[0]
                if isinstance(why, ast.Constant | ast.JoinedStr) or ast.unparse(why).startswith("str("):
                    plain.append(f"{path.relative_to(package)}:{call.lineno}")
    assert plain == []


def test_what_a_referee_can_get_wrong_is_refused_in_plain_words(serve):
    table = serve(deal())
    table.see_until(DISCARDED_S)
    corrections = f"deals/{table.deals()[0]['id']}/corrections"
    wrong_values = [
        (6, {"tiles": ["N10U"]}),
        (6, {"tiles": ["N12U", "N12U"]}),
        (6, {"tiles": ["N31U"]}),
        (6, {"tiles": ["X"]}),
        (6, {"tiles": []}),
        (4, {"after": 31}),
        (4, {"after": 72}),
        (1, {"stacks": {"E": 0}}),
        (23, {"face": "X"}),
    ]
    added = [{"event": "meld", "faces": ["1m"]}, {"event": "return", "by": "E", "tiles": ["E5U"]}]
    requests = [
        ("PATCH", "settings", {"json": {"game_s": 600}}),
        ("PATCH", "settings", {"json": {"name": "a\tb"}}),
        ("PATCH", "settings", {"json": {"name": "a" * 61}}),
        ("PATCH", "settings", {"json": {"retention_days": 366}}),
        ("PATCH", "settings", {"json": {"retention_days": 1.5}}),
        ("PATCH", "settings", {"json": {"table": "dealing"}}),
        ("PATCH", "settings", {"content": "[", "headers": JSON}),
        ("POST", "game/start", {"json": {"players": ["a\tb", "", "", ""]}}),
        ("POST", "game/pause", {}),
        ("GET", "deals?hand=x", {}),
        ("GET", "deals?hand=-1", {}),
        ("GET", "deals/nothing", {}),
        ("POST", "set/check", {"content": b"tiles"}),
        ("POST", "set/check", {"headers": {"content-type": "image/jpeg"}}),
        ("PUT", "hall", {"json": {"code": "", "address": "a b"}}),
        *(("POST", corrections, {"json": {"event": n, "values": values}}) for n, values in wrong_values),
        *(("POST", corrections, {"json": {"add": {"t": 22.5} | event}}) for event in added),
    ]
    for method, path, sent in requests:
        for language in LANGUAGES:
            url = f"/api/v1/{path}{'&' if '?' in path else '?'}language={language}"
            refusal = table.referee.request(method, url, **sent)
            assert refusal.is_client_error, (path, sent)
            why = refusal.json()["error"]
            assert not PROGRAMMERS.search(why), why
            assert language in ("en", "pl") or not ENGLISH.search(why), why
    assert table.get("deals", hand="01")["deals"] == []
    assert table.referee.patch("/api/v1/settings", json={"quota_mb": 0}).json() == {
        "error": "The number must be at least 1.",
        "field": "quota_mb",
    }


def test_a_stranger_is_answered_and_a_nameless_referee_is_named_in_their_language(serve):
    table = serve()
    refusal = table.player.get("/api/v1/deals", headers={"accept-language": "de, pl-PL;q=0.8"})
    assert refusal.json()["error"] == "To wymaga sparowanego sędziego."
    paired = table.player.post("/api/v1/pair?language=pl", json={"code": table.site.pairing.invite().pin})
    assert paired.json()["referee"]["name"] == "Sędzia 1"


@pytest.mark.parametrize("language", LANGUAGES)
def test_advice_names_no_setting_by_its_id(language):
    assert [id for id in REASONS if PROGRAMMERS.search(say(wording.advice(id), language))] == []


def test_what_was_kept_in_english_is_retold_with_its_numbers_and_the_cause_within_it():
    for english, polish in {
        "in {2}.mp4, the file is cut short: it holds 3.5 s of 9.0 s": (
            "w pliku {2}.mp4: plik jest urwany: zawiera 3.5 s z 9.0 s"
        ),
        "the walls were not judged: a wall stands in pieces (stacks seen: 9, ?)": (
            "murów nie oceniono: jeden z murów stoi w kawałkach (widoczne stosy: 9, ?)"
        ),
        "no catalogue has {this}": "no catalogue has {this}",
    }.items():
        assert (retold(english, "en"), retold(english, "pl")) == (english, polish)
    assert not ENGLISH.search(retold("the table was misread at 6.0 s (slot N9U is taken twice)", "zh"))


def test_every_reason_for_not_judging_a_photograph_is_in_the_catalogues():
    sources = (path.read_text("utf-8") for path in Path(wallwatch_vision.__file__).parent.rglob("*.py"))
    reasons = {reason for source in sources for reason in re.findall(r'NotWhole\(\s*"(.*?)"', source)}
    assert reasons == set(map(str, UNJUDGED))


def test_the_status_stream_says_in_its_readers_language_why_the_camera_is_lost(serve):
    table = serve(camera=PhoneCamera())
    table.site.phone.pause("run", "moved")
    with table.referee.stream("GET", "/api/v1/status/stream?language=pl") as stream:
        assert "telefon został poruszony" in next(
            line for line in stream.iter_lines() if '"state":"lost"' in line
        )


def test_a_junk_lock_is_named(tmp_path):
    (tmp_path / "lock").mkdir()
    with pytest.raises(UnusableInput, match="lock is not a file that can be written"):
        Database(tmp_path)


def test_a_read_only_folder_is_called_so():
    # Root can write anywhere, so it becomes nobody.
    code = f"""
import os, sys, pathlib
from {Database.__module__} import Database
if os.geteuid() == 0:
    os.setuid(65534)
Database(pathlib.Path(sys.argv[1]))
"""
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o555)
        tried = subprocess.run([sys.executable, "-c", code, folder], capture_output=True, text=True)
    assert "the folder is read-only" in tried.stderr
