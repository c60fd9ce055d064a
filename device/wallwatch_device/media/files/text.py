"""Reads text files as editors save them, and words as people type them."""

import difflib
import io
import re
import unicodedata
from collections.abc import Iterable

from charset_normalizer import from_bytes

from wallwatch_device.errors import UnusableInput

_UNICODE = ("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be")


def decode(data: bytes) -> str:
    """For logs and settings, whose only words beyond ASCII and Chinese are Polish."""
    return text_and_encoding(data, "cp1250")[0]


def text_and_encoding(data: bytes, code_page: str) -> tuple[str, str]:
    """Unicode, or else that code page, with plain line ends. A few names are too little to tell two apart."""
    found = from_bytes(data, cp_isolation=[*_UNICODE, code_page], threshold=0.5).best()
    if found is None:
        raise UnusableInput("this is not a text file, or its letters cannot be read: save it as UTF-8")
    return io.StringIO(str(found), newline=None).read(), found.encoding


def word(text: str) -> str:
    """The form in which names are compared: "Face Up", "face_up" and "face-up" are one."""
    return re.sub(r"[\s_\-\u2010-\u2015]+", "-", unicodedata.normalize("NFKC", text).strip().casefold())


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    text = f'"{value}"' if isinstance(value, str) else str(value)
    # An argument or a request can hold half of a surrogate pair, which no file or terminal can.
    text = text[:41].encode(errors="backslashreplace").decode().replace("\n", " ")
    return text if len(text) <= 40 else text[:37] + "..."


def suggest(typed: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the likely one, or else all of them."""
    names = {word(name): name for name in known}
    if close := difflib.get_close_matches(word(typed[:80]), names, n=1, cutoff=0.7):
        return f'did you mean "{names[close[0]]}"?'
    return f"use one of {', '.join(names.values())}"
