"""The catalogues hold exactly the source's phrases, and serve Python and pages alike."""

import io
import re
import shutil
import subprocess
import sys
from functools import cache, partial
from string import Formatter

import msgspec
import pytest
from babel.messages.pofile import read_po
from playwright.sync_api import sync_playwright

from wallwatch_device import locale
from wallwatch_device.locale import LANGUAGES, catalogue, language_tag, page_catalogue, say
from wallwatch_device.locale.extraction import FOLDER, forms, phrases, untranslated, update
from wallwatch_engine.wording.phrase import _, join, ngettext

TRANSLATED = [language for language in LANGUAGES if language != "en"]
UPDATE = "run python -m wallwatch_device.locale.extraction, and translate what it lists"
source = cache(phrases)

SCRIPT = """
import { _, ngettext, pgettext } from "./gettext.js";
export const said = () => [
  _("Seat: {seat}", { seat: String(pgettext("wind", "East")) }),
  ...[1, 2, 5, 22].map((count) => `${ngettext("{count} table", "{count} tables", { count })}!`),
  _('Left out'),
];
"""
POLISH = r"""
msgid ""
msgstr ""
"Language: pl\n"
"Content-Type: text/plain; charset=utf-8\n"

msgid "Seat: {seat}"
msgstr "Miejsce: {seat}"

msgctxt "wind"
msgid "East"
msgstr "Wschód"

msgid "{count} table"
msgid_plural "{count} tables"
msgstr[0] "{count} stół"
msgstr[1] "{count} stoły"
msgstr[2] "{count} stołów"

msgid "In Python"
msgstr "W Pythonie"
"""


def entries(known):
    return {(each.context, each.id, *each.auto_comments) for each in known if each.id}


def blanks(text):
    return {(name, spec) for _text, name, spec, _conversion in Formatter().parse(text) if name is not None}


def wrong_blanks(known):
    return [
        each.id
        for each in known
        if each.id and any(blanks(text) != blanks(forms(each.id)[-1]) for text in forms(each.string))
    ]


def test_each_language_has_a_catalogue():
    assert sorted(path.stem for path in FOLDER.glob("*.po")) == sorted(TRANSLATED)
    assert [language_tag(language) for language in LANGUAGES] == ["en", "pl", "zh-Hans", "ja"]


@pytest.mark.parametrize("language", TRANSLATED)
def test_no_phrase_is_missing_stale_or_untranslated_or_has_other_blanks(language):
    known = catalogue(language)
    assert entries(known) == entries(source()), UPDATE
    assert untranslated(known) == []
    assert wrong_blanks(known) == []


@pytest.mark.parametrize("language", ["zh", "ja"])
def test_no_words_are_left_in_another_alphabet(language):
    def is_foreign(text):
        return re.search("[A-Za-z]{2}", re.sub(r"\{.*?\}", "", text)) and not re.search(
            "[\u3040-\u9fff]", text
        )

    assert [each.id for each in catalogue(language) if each.id and is_foreign(forms(each.string)[0])] == []


def test_a_reworded_phrase_and_a_changed_blank_are_noticed(tmp_path):
    (tmp_path / "a.py").write_text('_("Seat: {seat}.")\n_("New")\n_("In Python")')
    (po := tmp_path / "pl.po").write_text(POLISH, "utf-8")
    assert [each.id for each in update(po, phrases([tmp_path]))] == ["Seat: {seat}.", "New"]
    assert "Miejsce" in po.read_text("utf-8")
    assert "stół" not in po.read_text("utf-8")
    spoiled = read_po(io.StringIO(POLISH.replace("{count} stoły", "{liczba} stoły")))
    assert wrong_blanks(spoiled) == [("{count} table", "{count} tables")]


def test_an_empty_file_becomes_a_new_languages_catalogue(tmp_path):
    (tmp_path / "a.js").write_text(SCRIPT)
    (po := tmp_path / "cs.po").touch()
    assert len(update(po, phrases([tmp_path]))) == 4
    assert "msgstr[2]" in po.read_text("utf-8")


def test_phrases_are_found_in_python_templates_and_scripts_however_nested(tmp_path):
    (tmp_path / "a.py").write_text('f(_(\n"One {a} " "line", a=g([pgettext("why", "Two")])), x._("no"))')
    (tmp_path / "b.html").write_text("<p>It's {{ _(\"Three {n}\", n=f(1)) }}<script>_('Four')</script>")
    (tmp_path / "c.js").write_text(SCRIPT)
    assert entries(phrases([tmp_path])) == {
        (None, "One {a} line"),
        ("why", "Two"),
        (None, "Three {n}"),
        (None, "Four", locale.FOR_PAGES),
        (None, "Seat: {seat}", locale.FOR_PAGES),
        ("wind", "East", locale.FOR_PAGES),
        (None, ("{count} table", "{count} tables"), locale.FOR_PAGES),
        (None, "Left out", locale.FOR_PAGES),
    }


@pytest.mark.parametrize(
    ("name", "call"), [("a.py", '_(f"{n} tiles")'), ("a.js", "_(`seat.${seat}`)"), ("a.js", "_('a' + b)")]
)
def test_a_phrase_that_is_put_together_is_refused(tmp_path, name, call):
    (tmp_path / name).write_text(f"\n{call}")
    with pytest.raises(ValueError, match=f"{name}:2: a phrase must be plain text"):
        phrases([tmp_path])


def test_a_page_speaks_from_its_catalogue(tmp_path, monkeypatch):
    (tmp_path / "page.js").write_text(SCRIPT)
    (tmp_path / "service.py").write_text('_("In Python")')
    (tmp_path / "pl.po").write_text(POLISH, "utf-8")
    update(tmp_path / "pl.po", phrases([tmp_path]))
    known = read_po(io.BytesIO((tmp_path / "pl.po").read_bytes()))
    monkeypatch.setattr(locale, "catalogue", lambda language: known)
    assert "In Python" not in page_catalogue("pl")["messages"]
    shutil.copy(FOLDER / "gettext.js", tmp_path)
    (tmp_path / "index.html").write_text("<!doctype html>")
    speak = """async (catalogue) => {
      (await import("./gettext.js")).useCatalogue(catalogue);
      return [document.documentElement.lang, ...(await import("./page.js")).said()].join(" | ");
    }"""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.route("**", lambda route: route.fulfill(path=tmp_path / route.request.url.split("/")[-1]))
        page.goto("http://localhost/index.html")
        assert [page.evaluate(speak, page_catalogue(language)) for language in ("pl", "en")] == [
            "pl | Miejsce: Wschód | 1 stół! | 2 stoły! | 5 stołów! | 22 stoły! | Left out",
            "en | Seat: East | 1 table! | 2 tables! | 5 tables! | 22 tables! | Left out",
        ]


@pytest.mark.parametrize(
    ("count", "english", "polish"),
    [(1, "1 tile,", "1 kamień"), (12, "12 tiles", "12 kamieni "), (22, "22 tiles", "22 kamienie")],
)
def test_plurals(count, english, polish):
    phrase = ngettext("{seat} holds {count} tile, not {due}.", "{seat} holds {count} tiles, not {due}.")
    phrase = phrase.format(seat=_("South"), count=count, due=13)
    assert f"South holds {english}" in say(phrase, "en")
    assert f"Południe ma {polish}" in say(phrase, "pl")


def test_a_phrase_waits_in_an_error_or_a_reply_for_its_reader():
    phrase = _("Walls: {counts}", counts=join([_("East"), "{typed} by a user"]))
    assert str(ValueError(phrase)) == "Walls: East, {typed} by a user"
    reply = msgspec.json.encode({"error": phrase}, enc_hook=partial(say, language="ja"))
    assert reply.decode() == '{"error":"山：東家、{typed} by a user"}'


def test_an_unknown_language_is_named():
    with pytest.raises(ValueError, match="there is no language 'de': choose en, pl, zh, ja"):
        say(_("East"), "de")


def test_english_loads_no_catalogue():
    code = "import sys, wallwatch_device.cli; sys.exit('babel' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
