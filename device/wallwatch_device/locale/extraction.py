"""Finds the phrases in the source. `python -m wallwatch_device.locale.extraction` updates the catalogues."""

import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.extract import extract
from babel.messages.pofile import read_po, write_po

import wallwatch_engine
from wallwatch_device.locale import FOR_PAGES

FOLDER = Path(__file__).parent
PACKAGES = (Path(wallwatch_engine.__file__).parent, FOLDER.parent)
# A call in a Jinja template reads like one in JavaScript.
_SYNTAX = {".py": "python", ".js": "javascript", ".html": "javascript"}
_TEXT = rb"""(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')\s*"""
_CALL = re.compile(rb"(?<![\w$.])(?<!def )(?:_|ngettext|pgettext)\((?:\s*(?:%b)+(?:,|(?=\))))*" % _TEXT)
"""A call, up to its values."""
_SCRIPT = re.compile(rb"<script\b.*?</script>", re.DOTALL)


def phrases(folders: Iterable[Path] = PACKAGES) -> Catalog:
    """Raises ValueError for a phrase that is not written out, since it could not be translated."""
    found = Catalog()
    for folder in folders:
        for path in sorted(file for file in folder.rglob("*") if file.suffix in _SYNTAX):
            for message in _phrases_in(path):
                earlier = found.get(message.id, message.context)
                if earlier and earlier.id != message.id:
                    raise ValueError(f"{path}: {message.id!r} has another plural elsewhere")
                found[message.id] = message
    return found


def _phrases_in(path: Path) -> Iterator[Message]:
    text = path.read_bytes()
    scripts = [range(*script.span()) for script in _SCRIPT.finditer(text)] if path.suffix == ".html" else []
    # Babel loses a call among another's values, so it is given each one by itself.
    for call in _CALL.finditer(text):
        found = next(extract(_SYNTAX[path.suffix], io.BytesIO(call[0] + b")")), None)
        if found is None:
            line = len(text[: call.start() + 1].splitlines())
            raise ValueError(f"{path}:{line}: a phrase must be plain text, with {{named}} blanks")
        _line, words, _comments, context = found
        is_for_pages = path.suffix == ".js" or any(call.start() in script for script in scripts)
        yield Message(words, context=context, auto_comments=[FOR_PAGES] * is_for_pages)


def update(path: Path, source: Catalog) -> list[Message]:
    """Adds new phrases and drops stale ones. A reworded one keeps its translation, marked fuzzy.

    Gives those that are left to translate.
    """
    with path.open("rb") as file:
        known = read_po(file, locale=path.stem, abort_invalid=True)
    known.update(source, update_creation_date=False)
    with path.open("wb") as file:
        # Without line numbers or wrapping, a catalogue changes only where its words do.
        write_po(file, known, width=0, no_location=True, ignore_obsolete=True)
    return untranslated(known)


def untranslated(known: Catalog) -> list[Message]:
    return [message for message in known if message.id and (message.fuzzy or not all(forms(message.string)))]


def forms(text: str | Iterable[str] | None) -> list[str]:
    """Of a phrase or of its translation: one, unless it has plurals."""
    return [text or ""] if text is None or isinstance(text, str) else list(text)


if __name__ == "__main__":
    source = phrases()
    for path in sorted(FOLDER.glob("*.po")):
        for message in update(path, source):
            print(f"{path.name}: {forms(message.id)[0]}")
