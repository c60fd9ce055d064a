"""The report, opened from disk in a real browser."""

import io
import re
import shutil

import pytest
from msgspec.structs import replace
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.browser.looking import assert_usable
from tests.engine.acting import HABITS, MISTAKES, act, check
from tests.engine.scripts import BLOCKS, BROKEN, DEALT, DISCARD, LAST, THROWS, WALLS, line, log
from wallwatch_device.locale import LANGUAGES, say
from wallwatch_device.report import write_report, writing
from wallwatch_device.results import Report
from wallwatch_device.timeline import clock, timeline
from wallwatch_engine import RULESETS, wording

MENDED_BREAK = [
    line("deal", east="bottom"),
    WALLS,
    *THROWS,
    "break N 10",
    "break N 9",
    *BLOCKS,
    *LAST,
    DISCARD,
]
WRONG_JUMP = [line("deal", east="left"), *BROKEN, *BLOCKS, "E W16", "S W17U", "W W17L", "N W18U", DISCARD]
UNREAD_DICE = [WALLS, THROWS[0], "throw N", *BLOCKS, *LAST, DISCARD]


def report_of(*lines, name="table.mp4"):
    return Report.of(name, RULESETS["mcr"], check(log(*lines)), [])


def jpeg(name, t):
    """As wide, in pixels, as its time in tenths of a second."""
    picture = io.BytesIO()
    Image.new("RGB", (round(t * 10) + 1, 50), "green").save(picture, "JPEG")
    return picture.getvalue()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a report, and fails the test if the page complains or asks for anything else."""
    contexts, trouble, path = [], [], tmp_path / "report.html"

    def open_page(reports, stills=None, language="en", **options):
        write_report(path, reports, stills, language)
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", trouble.append)
        page.on(
            "console", lambda message: "Content Security" in message.text and trouble.append(message.text)
        )
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert trouble == []


def takers(deal, *slots):
    return [deal.locator(f"[data-slot={slot}]:visible").text_content().strip() for slot in slots]


def gaps(deal, kind):
    shown = deal.locator(f".gap.{kind}:not([display=none] *)")
    return sorted(seam.get_attribute("data-after") for seam in shown.all())


def test_stepping_through_two_deals(opened):
    page = opened([report_of(*MENDED_BREAK, *WRONG_JUMP)], jpeg)
    expect(page.locator(".glance .badge")).to_have_text(["✓ Correct", "✕ Fault"])
    first, second = page.locator(".deal").all()
    assert takers(first, "N10U", "N12L", "W18U", "W18L") == ["E", "S", "E", ""]

    first.get_by_role("button", name="Start").click()
    assert (takers(first, "N10U"), gaps(first, "right"), gaps(first, "made")) == ([""], [], [])
    for _ in range(4):
        first.get_by_role("button", name="Next").click()
    expect(first.locator("output")).to_contain_text("0:08.0 Gap after stack 10 of North's wall")
    assert (gaps(first, "right"), gaps(first, "wrong")) == (["E9", "N9"], ["N10"])
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(first.locator("[aria-current=step]")).to_contain_text("East takes stacks 10, 11 of North's wall")
    assert (gaps(first, "wrong"), gaps(first, "made"), takers(first, "N11L", "N12U")) == (
        [],
        ["N9"],
        ["E", ""],
    )

    assert takers(second, "W18U") == ["N"], "each deal keeps its own step"
    second.get_by_role("button", name="Show on the walls").click()
    assert takers(second, "W16U", "W16L", "W18U") == ["E", "E", ""]
    for mark, slots in (("wrong", ["W16L"]), ("right", ["W16U", "W18U"])):
        marked = second.locator(f".{mark}[data-slot]:visible").all()
        assert sorted(tile.get_attribute("data-slot") for tile in marked) == slots
    second.get_by_role("button", name="Back").click()
    expect(second.locator(".walls .wrong:visible")).to_have_count(0)


def test_a_finding_has_its_stills_rule_stage_and_remedy(opened):
    report = report_of(*WRONG_JUMP)
    (finding,) = report.deals[0].findings
    card = opened([report], jpeg).locator(".card")
    for text in (
        finding.message,
        "east-jump",
        wording.stage_name("unknown"),
        wording.remedy(finding, "play"),
    ):
        expect(card).to_contain_text(str(text))
    before, after = (
        image.evaluate("async i => (await i.decode(), i.naturalWidth)") for image in card.locator("img").all()
    )
    assert before < finding.time_s * 10 < after


def test_the_walls_lie_as_in_the_picture(opened):
    """East's first stack is in the corner at East's right hand."""
    corners = {"bottom": [1, 1], "right": [1, -1], "top": [-1, -1], "left": [-1, 1]}
    page = opened([report_of(line("deal", east=east), *DEALT) for east in corners])
    for walls, corner in zip(page.locator(".walls").all(), corners.values(), strict=True):
        whole, tile = walls.bounding_box(), walls.locator("[data-slot=E1U]:visible").bounding_box()
        middle = {"x": whole["x"] + whole["width"] / 2, "y": whole["y"] + whole["height"] / 2}
        assert [round((tile[axis] - middle[axis]) / (0.3 * whole["height"])) for axis in "xy"] == corner


def test_it_is_accessible_and_fits_a_phone_in_its_longest_language(opened):
    reports = [report_of(*WRONG_JUMP, *UNREAD_DICE), report_of(WALLS, name="empty.mp4")]
    page = opened(reports, jpeg, "pl", viewport={"width": 320, "height": 700})
    expect(page.locator(".reasons")).to_contain_text(say(wording.advice("dice-unread"), "pl"))
    expect(page.locator(".message")).to_have_text(say(wording.message(reports[0].deals[0].findings[0]), "pl"))
    assert_usable(page)


def test_advice_on_filming_is_given_only_for_a_recording_that_was_read_to_its_end(opened):
    empty = Report.of("empty.mp4", RULESETS["mcr"], [], [])
    whole, stopped = opened([empty, replace(empty, interrupted=True)]).locator(".glance tbody").all()
    expect(whole).to_contain_text("Keep all four walls in the picture")
    expect(stopped).to_contain_text("The check was stopped")
    expect(stopped).not_to_contain_text("Keep all four walls")


def test_paper_shows_the_whole_deal(opened):
    page = opened([report_of(*WRONG_JUMP)], jpeg)
    page.get_by_role("button", name="Start").click()
    easts = "document.querySelectorAll('.E:not([display=none] *)').length"
    page.evaluate(f"addEventListener('beforeprint', () => window.printed = {easts})")
    sheets = re.findall(rb"/Type /Page\b", page.pdf(format="A4"))
    assert page.evaluate("window.printed") == 14
    assert len(sheets) in (1, 2)
    assert takers(page, "N10U") == [""]


def test_the_page_is_whole_without_scripts(opened):
    page = opened([report_of(*MENDED_BREAK)], java_script_enabled=False)
    assert (takers(page, "N10U"), gaps(page, "made")) == (["E"], ["N9"])
    expect(page.get_by_role("button")).to_have_count(0)
    expect(page.locator("img")).to_have_count(0)


def test_a_file_name_stays_text(opened):
    name = '</title><img src=x onerror="alert(1)">{{ 7 * 7 }} stół 桌.mp4'
    page = opened([report_of(*DEALT, name=name)])
    expect(page.locator(".glance bdi")).to_have_text(name)
    expect(page.locator("img")).to_have_count(0)


def test_guessed_slots_are_not_drawn(opened):
    page = opened([report_of(*BLOCKS[3:], *LAST, DISCARD)])
    expect(page.locator(".walls")).to_have_count(0)
    page.get_by_role("button", name="Start").click()
    expect(page.locator("output")).to_contain_text("North takes")


def test_every_mistake_and_habit_can_be_shown_in_every_language(tmp_path):
    habits = set(HABITS) - {"play"}
    deals = [deal for n, mistake in enumerate(MISTAKES) for deal in check(act(n, habits, [mistake]).log)]
    deals += check(act(0, ["play"]).log)
    odd = [
        line("break N 9") | {"after": None},
        "? N10",
        "blind",
        "clear",
        line("blind", until=99),
        "discard ? ?",
    ]
    deals += check(log("shuffle E ?", WALLS, "throw ?", *odd, "meld S ? ? ?", "discard S RD", "end"))
    for language in LANGUAGES:
        write_report(
            tmp_path / "page.html", [Report.of("all", RULESETS["mcr"], deals, [])], language=language
        )
        page = (tmp_path / "page.html").read_text("utf-8")
        assert (
            page.count('<article class="card') == sum(len(deal.findings) for deal in deals) >= len(MISTAKES)
        )
        if language in ("zh", "ja"):
            shown = re.sub(r"<(style|script|code)\b.*?</\1>|<[^>]*>", " ", page, flags=re.DOTALL)
            assert set(re.findall(r"\b[a-z]{2,}\b", shown, re.ASCII)) <= {"all", "wallwatch"}, (
                "English is left"
            )


def test_dealing_that_was_seen_but_not_followed_is_called_so():
    (deal,) = check(log(*BROKEN, "?"))
    assert str(timeline(deal)[-1].text) == "Tiles are being dealt"


def test_stills_are_limited_and_may_be_missing(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "MAX_ILLUSTRATED", 2)
    report = report_of(*WRONG_JUMP * 3)
    write_report(tmp_path / "page.html", [report], lambda name, t: jpeg(name, t) if t > 35 else None)
    page = (tmp_path / "page.html").read_text("utf-8")
    assert page.count("<img") == 3
    assert "Only the first findings have stills" in page


@pytest.mark.parametrize(("t", "shown"), [(0, "0:00.0"), (59.96, "1:00.0"), (3725.5, "1:02:05.5")])
def test_clock(t, shown):
    assert clock(t) == shown
