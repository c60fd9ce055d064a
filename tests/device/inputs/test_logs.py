import codecs
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.device.logs import EVERY_KIND, as_text, deal, write_log
from wallwatch_device import UnusableInput, check_log
from wallwatch_device.media.files import logs

CLEAN = as_text(deal())


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "log.jsonl"

    def check(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return check_log(path, rules="mcr")

    return check


SAVED = {
    "byte-order mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 unmarked": CLEAN.encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "blank lines": "\n \n" + CLEAN.replace("\n", "\n\t\n"),
    "no last line end": CLEAN.strip(),
    "comments": "# table 4\n" + CLEAN.replace("}\n", "} // seen\n"),
    "pasted from a chat": f"```json\n{CLEAN}```\n",
    "upper case": CLEAN.upper(),
    "lower case": CLEAN.lower(),
    "whole winds": CLEAN.replace('"E"', '"East"').replace('"N"', '" north "'),
    "chinese winds": CLEAN.replace('"E"', '"东"'),
    "one array": json.dumps(deal()),
    "spread array": json.dumps(deal(), indent=2),
    "spread objects": "\n".join(json.dumps(event, indent=2) for event in deal()),
    "trailing commas": CLEAN.replace("]}", ",],}").replace("\n", ",\n"),
    "numbers as text": CLEAN.replace("[1, 3]", '["1", 3.0]').replace('"t": 2.0', '"t": "0:02"'),
    "unknown fields": CLEAN.replace('{"t"', '{"note": "a,] \\"b", "table": {"n": 4}, "t"'),
    "old code page": CLEAN.replace('{"t"', '{"note": "Łódź", "t"').encode("cp1250"),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_log_gives_the_same_report_however_it_was_saved(check, how):
    assert check(SAVED[how]) == check(CLEAN)
    assert check(CLEAN).verdict == "correct"


def test_every_kind_of_event_is_read_in_any_letter_case():
    text = as_text(EVERY_KIND)
    swapped = re.sub('"[^"]*"', lambda string: string[0].swapcase(), text)
    plain, shouted = (list(logs.read_log(log.encode())) for log in (text, swapped))
    assert plain == shouted
    assert len({type(event) for _, event in plain}) == 18


@pytest.mark.parametrize(
    ("good", "bad", "line", "cause"),
    [
        ("[2, 3]", "[2, 7]", 3, "7"),
        ("[2, 3]", "[2, 3.5]", 3, "3.5 is not a whole number"),
        ("[2, 3]", "[true, 3]", 3, "not a plain number"),
        ('"N12U"', '"N10U"', 6, "N10U"),
        ('"t": 6.0', '"t": 2.5', 6, "2.5"),
        ('"t": 6.0', '"t": NaN', 6, "out of range"),
        ('"t": 6.0, ', "", 6, '"t" is missing'),
        ('"break"', '"brake"', 4, '"brake" is not an event'),
        ('"expose"', '"exspose"', 21, 'did you mean "expose"?'),
        ('"after"', '"aftr"', 4, 'did you mean "after"?'),
        ('"wall": "N"', '"wall": "X"', 4, '"X" is not a seat'),
        ('"wall": "N"', '"wall": "N", "Wall": "E"', 4, "twice"),
        ('"N12U"', '"N12"', 6, '"N12" is not a slot'),
        ('"5m"', '"0m"', 23, '"0m" is not a face'),
        ('"break"', "“break”", 4, "straight double quotes"),
        ("[2, 3]}", "[2, 3]", 3, "closing } is missing"),
        ('"after": 9', '"after" 9', 4, "not valid JSON"),
        ("[2, 3]", "[" * 100_000, 3, "nested too deep"),
        ("[2, 3]", "9" * 5_000, 3, "too long"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_line_is_named_with_its_cause(check, good, bad, line, cause):
    with pytest.raises(UnusableInput, match=f"^line {line}: ") as refusal:
        check(CLEAN.replace(good, bad, 1))
    assert cause in str(refusal.value)


def test_endless_throwing_is_refused_but_not_a_long_day_of_deals(check):
    throws = [{"t": n, "event": "throw", "by": "E", "dice": [1, 2]} for n in range(1000)]
    with pytest.raises(UnusableInput, match="line 201: one deal has over 200 throws"):
        check(as_text(throws))
    assert len(check(as_text(event for n in range(70) for event in deal(start=30 * n)[:5])).deals) == 70


def test_a_stopped_check_is_never_called_correct(tmp_path):
    lines = []
    path = write_log(tmp_path / "log", deal() + deal(start=30))
    report = check_log(
        path, rules="mcr", progress=lambda n, _: lines.append(n), stop=lambda: len(lines) == 23
    )
    assert ([found.verdict for found in report.deals], report.verdict) == (["correct"], "unverified")


def test_lines_are_counted_as_an_editor_counts_them(check):
    text = json.dumps(deal()[:1], indent=1)[:-2] + ',\n\n{"t": 2, "event": "throw", "dice": [7, 1]}]'
    with pytest.raises(UnusableInput, match=r"^line 13: "):
        check(text.replace("\n", "\r\n"))


@pytest.mark.parametrize(
    "text", [CLEAN, json.dumps(deal()), json.dumps(deal(), indent=1)], ids=["lines", "array", "spread"]
)
def test_a_log_cut_anywhere_in_its_last_event_gives_the_rest_with_a_warning(check, text):
    for end in range(text.rindex("{") + 1, text.rindex("}")):
        report = check(text[:end])
        assert (report.verdict, len(report.deals[0].events)) == ("unverified", 22)
        assert "cut short" in report.warnings[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n\n", "no events"),
        (b"t,event\n1,end\n", "expected a JSON object"),
        (b"\0\0\0 ftypisom\0\0\2\0", "wallwatch replay"),
        (b'{"format": 1, "deals": []}', "a report, not an event log"),
        (b" " * 16_000_001, "limit is 16 MB"),
    ],
    ids=lambda value: str(value[:20]),
)
def test_other_files_are_refused(check, content, cause):
    with pytest.raises(UnusableInput, match=cause):
        check(content)


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 80)
    | st.floats()
    | st.text(max_size=4)
    | st.sampled_from(["E", "N", "N10U", "E40L", "N5", "F1", "take", "walls", "top"]),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["E", "N5", "by", "dice"]), inner)
    ),
    max_leaves=5,
)


def gives_a_report_or_one_line(check, content):
    try:
        assert check(content).format == 1
    except UnusableInput as error:
        assert len(str(error)) < 300


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sampled_from([EVERY_KIND, deal()]), st.data())
def test_no_value_in_any_field_crashes_the_check(check, events, data):
    events = [dict(event) for event in events]
    for event in data.draw(st.lists(st.sampled_from(events), min_size=1, max_size=2)):
        event[data.draw(st.sampled_from([*event, "alternatives"]))] = data.draw(JSON)
    gives_a_report_or_one_line(check, as_text(events))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.integers(0, len(CLEAN)), st.integers(0, 200), st.binary(max_size=6))
def test_no_damage_to_the_bytes_crashes_the_check(check, at, length, junk):
    gives_a_report_or_one_line(check, CLEAN.encode()[:at] + junk + CLEAN.encode()[at + length :])
