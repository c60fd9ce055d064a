"""The examples in the docs run, and the schemas say what the code does."""

import doctest
import json
import re
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest

import wallwatch_device
from tests.device.logs import EVERY_KIND
from wallwatch_device import check_log, load_ruleset

DOCS = Path(__file__).parents[2] / "docs"
LIBRARY = (DOCS / "library.md").read_text()
FORMATS = (DOCS / "formats.md").read_text()


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


@pytest.fixture(scope="module")
def log_schema():
    schema = json.loads((files("wallwatch_device") / "schemas" / "log.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


@pytest.mark.parametrize("example", examples(LIBRARY, "python"), ids=["log", "video"])
def test_the_library_examples_give_what_they_show(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(example, {}, "library.md", None, 0)
    )
    assert (result.failed, result.attempted > 0) == (0, True)


def test_every_public_name_is_documented():
    assert [name for name in wallwatch_device.__all__ if f"`{name}" not in LIBRARY] == []


def test_the_example_log_and_settings_are_read(tmp_path):
    (tmp_path / "log").write_text(*examples(FORMATS, "json"))
    (tmp_path / "settings").write_text(*examples(FORMATS, "toml"))
    report = check_log(tmp_path / "log", rules=load_ruleset(settings=tmp_path / "settings"))
    assert (report.ruleset, report.rules_off, report.deals[0].findings) == (
        "mcr-thrower-wall",
        ("shuffle",),
        (),
    )


def test_the_log_schema_takes_every_kind_of_event(log_schema):
    for event in EVERY_KIND:
        log_schema.validate(event)


@pytest.mark.parametrize(
    "event",
    [
        {"event": "end"},
        {"t": 1, "event": "toss"},
        {"t": 1, "event": "throw", "dice": [1, 7]},
        {"t": 1, "event": "take", "by": "E", "tiles": ["N10"]},
        {"t": 1, "event": "discard", "by": "E", "face": "0m"},
    ],
)
def test_the_log_schema_refuses_what_the_reader_does(log_schema, tmp_path, event):
    (tmp_path / "log").write_text(json.dumps(event))
    assert not log_schema.is_valid(event)
    with pytest.raises(wallwatch_device.UnusableInput):
        check_log(tmp_path / "log")
