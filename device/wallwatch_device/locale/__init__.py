"""One gettext catalogue a language, for Python and pages alike. See docs/architecture.md."""

import gettext
import io
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from wallwatch_engine.wording.phrase import Phrase

if TYPE_CHECKING:
    from babel.messages import Catalog

LANGUAGES = {"en": "English", "pl": "Polski", "zh": "中文", "ja": "日本語"}
"""Each in its own words. English is the source, and has no catalogue."""
FOR_PAGES = "Used by a page's script."
"""The comment that marks a phrase as one that pages are sent."""


def say(phrase: Phrase, language: str) -> str:
    """Raises ValueError for an unknown language."""
    if language == "en":
        return str(phrase)
    known = _translations(language)

    def translate(each: Phrase) -> str:
        if each.plural:
            return known.ngettext(each.text, each.plural, each.count)
        return known.pgettext(each.context, each.text) if each.context else known.gettext(each.text)

    return phrase.fill(translate)


def language_tag(language: str) -> str:
    """For HTML's `lang`, by which a browser chooses between Chinese and Japanese letterforms."""
    return language if language == "en" else str(catalogue(language).locale).replace("_", "-")


def page_catalogue(language: str) -> dict[str, Any]:
    """The phrases of the pages' scripts, as JSON for `gettext.js`."""
    messages: dict[str, object] = {}
    for message in () if language == "en" else catalogue(language):
        if FOR_PAGES not in message.auto_comments or message.fuzzy or not message.string:
            continue
        if isinstance(message.id, str):
            messages[f"{message.context}\4{message.id}" if message.context else message.id] = message.string
        elif all(message.string):
            messages[message.id[0]] = {kind: message.string[n] for kind, n in _plural_forms(language).items()}
    return {"language": language_tag(language), "messages": messages}


@cache
def catalogue(language: str) -> "Catalog":
    """Read from its source, so that no way of installing needs a compile step."""
    from babel.messages.pofile import read_po  # English does without.

    if language not in LANGUAGES:
        raise ValueError(f"there is no language {language!r}: choose {', '.join(LANGUAGES)}")
    with (files(__name__) / f"{language}.po").open("rb") as file:
        return read_po(file, abort_invalid=True)


@cache
def _translations(language: str) -> gettext.GNUTranslations:
    from babel.messages.mofile import write_mo

    compiled = io.BytesIO()
    write_mo(compiled, catalogue(language))
    compiled.seek(0)
    return gettext.GNUTranslations(compiled)


@cache
def _plural_forms(language: str) -> dict[str, int]:
    """gettext numbers the plural forms, and a browser names them."""
    known = catalogue(language)
    assert known.locale
    number = gettext.c2py(known.plural_expr)
    return {"other": known.num_plurals - 1} | {known.locale.plural_form(n): number(n) for n in range(200)}
