"""The manual's examples run, its links and names hold, and the schemas say what the code does."""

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
from wallwatch_device.cli.services import TABLE_SETTINGS
from wallwatch_engine.rules import REASONS, RULES
from wallwatch_engine.rulesets import HOUSE_RULES, RULESETS

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
PROGRAMMER = (DOCS / "programmer.md").read_text()
ORGANISER = (DOCS / "organiser.md").read_text()
RULES_PAGE = (DOCS / "rules.md").read_text()


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.+)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def log_schema():
    schema = json.loads((files("wallwatch_device") / "schemas" / "log.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_its_heading(page):
    for path, anchor in re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_library_example_gives_what_it_shows():
    (example,) = examples(PROGRAMMER, "python")
    result = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(example, {}, "programmer.md", None, 0)
    )
    assert (result.failed, result.attempted > 0) == (0, True)


@pytest.mark.parametrize(
    ("names", "page"),
    [
        (wallwatch_device.__all__, PROGRAMMER),
        ([name for name in TABLE_SETTINGS if "." not in name], ORGANISER),
        ([*RULES, *REASONS, *RULESETS, *HOUSE_RULES], RULES_PAGE),
    ],
    ids=["library", "settings", "rules"],
)
def test_every_public_name_is_documented(names, page):
    assert [name for name in names if f"`{name}`" not in page] == []


def test_the_stars_mark_the_rules_that_the_table_may_be_told():
    starred = set(re.findall(r"`([\w-]+)`★", RULES_PAGE))
    assert starred == {name for name, rule in RULES.items() if rule.audience == "table"}


def test_the_example_log_and_settings_are_read(tmp_path):
    (tmp_path / "log").write_text(*examples(PROGRAMMER, "json"))
    (tmp_path / "settings").write_text(*examples(ORGANISER, "toml"))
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
