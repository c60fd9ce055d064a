"""Text that people type, and ids that are unique across tables."""

import hashlib
import re
import secrets
from functools import lru_cache
from typing import Annotated

import msgspec
from msgspec import Meta

from wallwatch_device.media.files.text import word
from wallwatch_engine.wording.phrase import Phrase, _

Name = Annotated[str, Meta(max_length=60, pattern=r"^[^\x00-\x1f\x7f]*\Z")]
Note = Annotated[str, Meta(max_length=1000)]
ID_PATTERN = "[0-9a-f]" * 20
"""For a glob: what `new_id` gives, and no name that a person would."""


def new_id() -> str:
    """80 random bits, so tables never need to agree on anything, even if their cards were cloned."""
    return secrets.token_hex(10)


def id_of(*parts: object) -> str:
    """The same for the same parts, on any machine."""
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()[:12]


@lru_cache(maxsize=4000)
def table_key(name: str) -> str:
    """The form in which tables are matched: "Table 04", "Stół 4", "第4桌" and "4" are one."""
    numbered = re.fullmatch(
        r"(?:table|tbl|t|stół|stol|stolik|第|桌)?[-.#]*(?:no|nr)?[-.#]*0*(\d+)(?:[.,]0*)?号?桌?", word(name)
    )
    return numbered[1] if numbered else word(name)


def in_table_order(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(8), table_key(name))


def table_title(name: str) -> Phrase:
    return _("Table {name}", name=name) if name.isdigit() else Phrase("{name}", {"name": name})
