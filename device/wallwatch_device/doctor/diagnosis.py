"""What the doctor says of one thing."""

from typing import Literal

from msgspec import Struct

State = Literal["good", "warning", "bad", "skipped"]


class Diagnosis(Struct, frozen=True):
    check: str
    state: State
    found: str
    advice: str | None = None
