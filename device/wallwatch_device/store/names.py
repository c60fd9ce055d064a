"""Text that people type, and ids that are unique across tables."""

import secrets
from typing import Annotated

from msgspec import Meta

Name = Annotated[str, Meta(max_length=60, pattern=r"^[^\x00-\x1f\x7f]*\Z")]
Note = Annotated[str, Meta(max_length=1000)]
ID_PATTERN = "[0-9a-f]" * 20
"""For a glob: what `new_id` gives, and no name that a person would."""


def new_id() -> str:
    """80 random bits, so tables never need to agree on anything, even if their cards were cloned."""
    return secrets.token_hex(10)
