"""The set check's place in the service. How well tiles are read is tested with the vision."""

import os

import numpy as np
import pytest

from wallwatch_device.media.files.stills import jpeg
from wallwatch_device.replay import read_enrolment
from wallwatch_models import faces
from wallwatch_vision import photos
from wallwatch_vision.photos.set_check import WHOLE_SET, judge


@pytest.fixture
def first_tile_misread(monkeypatch):
    def check_set(image, enrolment, corrections, bonus_tiles):
        named = dict(enumerate(WHOLE_SET.elements(), 1)) | {1: "9s"} | corrections
        return judge(
            tuple(photos.Tile((0, 0, 9, 9), face, 1.0) for face in named.values()), (), clear_numbers=True
        )

    def enrol(image, enrolment, corrections, bonus_tiles):
        return photos.Enrolment(
            faces.straighten(image, faces.find_poses(image, [(40, 40, 30)])), [corrections.get(1, "9s")]
        )

    monkeypatch.setattr(photos, "check_set", check_set)
    monkeypatch.setattr(photos, "enrol", enrol)


def test_a_wrong_set_is_told_until_it_checks_out_and_can_then_be_enrolled(
    serve, first_tile_misread, monkeypatch
):
    table = serve()
    table.see_until(1)
    check = table.referee.post("/api/v1/set/check").json()["check"]
    assert (check["verdict"], check["missing"], check["extra"]) == ("fault", ["1m"], ["9s"])
    assert table.alerts() == ["set-incomplete"]
    assert "Only a complete set" in table.referee.put("/api/v1/set/enrolment").text
    assert table.get("findings", language="pl")["findings"][0]["message"].startswith("Zestaw")
    assert table.send("set/corrections", tile=1, face="1m")["check"]["verdict"] == "correct"
    assert table.alerts() == []
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    assert table.send("set/enrolment", "PUT")["enrolled"]
    assert {(table.folder / "set.enrolment").stat().st_ino, table.folder.stat().st_ino} <= set(synced)
    assert list(read_enrolment(table.folder / "set.enrolment").faces) == ["1m"]
    assert not table.send("set/enrolment", "DELETE")["enrolled"]


@pytest.mark.parametrize(("rules", "bonus_tiles"), [("mcr", True), ("riichi", False)])
def test_the_set_is_the_rulesets(serve, monkeypatch, rules, bonus_tiles):
    asked = []
    monkeypatch.setattr(
        photos, "check_set", lambda *_, **how: asked.append(how) or judge((), (), clear_numbers=True)
    )
    serve(camera=None, rules=rules).referee.post(
        "/api/v1/set/check", content=jpeg(np.zeros((8, 8, 3), np.uint8))
    )
    assert asked == [{"bonus_tiles": bonus_tiles}]


def test_a_picture_with_no_set_accuses_nobody_and_other_files_are_refused(serve):
    table = serve(camera=None)

    def check(content):
        return table.referee.post("/api/v1/set/check", content=content).json()

    assert check(jpeg(np.full((240, 320, 3), 90, np.uint8)))["check"]["verdict"] == "unverified"
    assert table.alerts() == []
    assert table.referee.put("/api/v1/set/enrolment").status_code == 400
    assert "not a picture" in check(b"tiles")["error"]
    assert "no picture" in check(b"")["error"]


def test_a_large_picture_is_held_smaller_and_refused_while_a_review_has_the_memory(serve):
    table = serve(camera=None)

    def check(rows, columns):
        content = jpeg(np.full((rows, columns, 3), 90, np.uint8))
        return table.referee.post("/api/v1/set/check", content=content).json()

    with table.table.reviews.held_back():
        assert "the limit is 13 megapixels" in check(2000, 8000)["error"]
        assert check(300, 400)["check"]["size"] == [400, 300]
    assert check(2000, 8000)["check"]["size"] == [4000, 1000]
