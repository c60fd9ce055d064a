import codecs
import json
import re

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.device.logs import EVERY_KIND, as_text, deal, write_log
from wallwatch_device import UnusableInput, check_log
from wallwatch_device.cli.serve import SAMPLE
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
    "joined files": (codecs.BOM_UTF8 + CLEAN.encode()).replace(b"\n", b"\n" + codecs.BOM_UTF8, 1),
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
    "polish winds": CLEAN.replace('"E"', '"Wschód"').replace('"S"', '"Południe"').encode("cp1250"),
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
        ('"wall": "N"', '"wall": "N", "Wall": "E"', 4, '"wall" is given twice'),
        ('"wall": "N"', '"wall": "N", "wall": "E"', 4, '"wall" is given twice'),
        ('"S": 18', '"E": 17', 1, '"E" is given twice'),
        ('"N12U"', '"N12"', 6, '"N12" is not a slot'),
        ('"5m"', '"0m"', 23, '"0m" is not a face'),
        ('"break"', "“break”", 4, "'“' cannot follow"),
        ("[2, 3]}", "[2, 3]", 3, "'{' cannot follow"),
        ('"after": 9', '"after" 9', 4, "not valid JSON"),
        ("[2, 3]", "[" * 100_000, 3, "'[' cannot follow"),
        ("[2, 3]", "9" * 5_000, 3, "not valid JSON"),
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


def test_an_array_cut_between_two_events_is_not_all_correct(check):
    report = check(json.dumps(deal())[:-1] + ",")
    assert (report.deals, report.verdict) == (check(CLEAN).deals, "unverified")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n\n", "no events"),
        (("# 第四桌，东家坐在下方\n" + CLEAN).encode("gb18030"), "save it as UTF-8"),
        (b"t,event\n1,end\n", "expected a JSON object"),
        (SAMPLE.read_bytes()[:50_000], "wallwatch replay"),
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


def events_of(report):
    return [event for judged in report.deals for event in judged.events]


def refused_line(error):
    found = re.fullmatch(r"line (\d+): .{10,250}", str(error))
    assert found, error
    return int(found[1])


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sampled_from([EVERY_KIND, deal()]), st.data())
def test_any_value_is_refused_no_sooner_than_its_line_or_judged_as_it_is_written_out(check, events, data):
    changed = data.draw(st.integers(0, len(events) - 1))
    events = [dict(event) for event in events]
    events[changed][data.draw(st.sampled_from([*events[changed], "alternatives"]))] = data.draw(JSON)
    try:
        report = check(as_text(events))
    except UnusableInput as error:
        assert changed < refused_line(error) <= len(events)
    else:
        assert (len(events_of(report)), report.unread) == (len(events), ())
        assert check(msgspec.json.Encoder().encode_lines(events_of(report))) == report


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.integers(0, len(CLEAN)), st.integers(0, 200), st.binary(max_size=6))
def test_damage_is_refused_no_sooner_than_its_line_or_costs_no_other_event(check, at, length, junk):
    before, after = CLEAN[:at].count("\n"), CLEAN[at + length :].count("\n") - 1
    try:
        report = check(CLEAN.encode()[:at] + junk + CLEAN.encode()[at + length :])
    except UnusableInput as error:
        assert "save it as UTF-8" in str(error) or refused_line(error) > before
    else:
        kept, whole = events_of(report), events_of(check(CLEAN))
        assert kept[:before] == whole[:before]
        assert after <= 0 or kept[-after:] == whole[-after:]
