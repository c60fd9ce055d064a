"""Reads text files as editors save them, and words as people type them."""

import codecs
import difflib
import re
import unicodedata
from collections.abc import Iterable

from wallwatch_device.errors import UnusableInput

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200c\u200d\u200e\u200f\u2060\x1a"))
_WIDE_SPACES = dict.fromkeys(map(ord, "\xa0\u202f\u3000"), " ")


def decode(data: bytes) -> str:
    """Gives the text, with plain line ends and spaces, whatever its encoding."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8")
    if encoding == "utf-8" and 0 in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    # Every word that matters can be written in ASCII, so a comment in an old code page may be garbled.
    text = data.decode(encoding, errors="replace").rstrip("\0")
    if re.search("[\0-\x08]", text[:1000]):
        raise UnusableInput("this is not a text file")
    text = re.sub("(?<!\r)\r++\n", "\n", text).replace("\r", "\n")
    return text.translate(_INVISIBLE | _WIDE_SPACES)


def word(text: str) -> str:
    """The form in which names are compared: "Face Up", "face_up" and "face-up" are one."""
    return re.sub(r"[\s_\-\u2010-\u2015]+", "-", unicodedata.normalize("NFKC", text).strip().casefold())


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    text = f'"{value}"' if isinstance(value, str) else str(value)
    # JSON can spell half of a surrogate pair, which no file or terminal can hold.
    text = text[:41].encode(errors="backslashreplace").decode()
    return text if len(text) <= 40 else text[:37] + "..."


def suggest(typed: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the likely one, or else all of them."""
    names = {word(name): name for name in known}
    if close := difflib.get_close_matches(word(typed[:80]), names, n=1, cutoff=0.7):
        return f'did you mean "{names[close[0]]}"?'
    return f"use one of {', '.join(names.values())}"
