"""What a deal's record does not hold. A table looks it up, and a hall asks the table."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from wallwatch_device.store.penalties import Penalised
from wallwatch_device.store.records import Recording, StoredDeal, When
from wallwatch_device.store.refusals import NotFound
from wallwatch_engine.wording.phrase import _

PIECE_BYTES = 1 << 18
PHOTOGRAPH: tuple[float, When] = (0.0, "after")
"""The still as which an uploaded photograph is kept."""


class Piece(Struct, frozen=True):
    """Of a clip."""

    content: bytes
    size: int
    """The whole clip's."""


class Shelf(Protocol):
    """Pictures that cannot be had raise `NotFound`, with the cause."""

    def recording(self, deal: StoredDeal) -> Recording | None: ...
    def still(self, deal: StoredDeal, time_s: float, when: When) -> bytes: ...
    def clip(self, deal: StoredDeal, start: int) -> Piece: ...
    def keep(self, deal: StoredDeal, keep: bool) -> None: ...
    def delete(self, deal: StoredDeal) -> None: ...
    def table_name(self, table: str) -> str: ...

    def tables(self) -> dict[str, bool]:
        """Those in play, and whether each is heard from."""

    def penalties(self, who: str) -> list[Penalised]:
        """That player's, in the present event."""


def clip_name(recording: str) -> str:
    return f"recordings/{recording}/clip.mp4"


def still_name(recording: str, time_s: float, when: When) -> str:
    return f"recordings/{recording}/{round(time_s * 1000)}-{when}.jpg"


def piece_of(clip: Path, start: int) -> Piece:
    try:
        with clip.open("rb") as file:
            file.seek(start)
            return Piece(file.read(PIECE_BYTES), clip.stat().st_size)
    except OSError:
        raise NotFound(_("This deal has no recording.")) from None


def clip_bytes(shelf: Shelf, deal: StoredDeal, first: Piece, start: int, end: int) -> Iterator[bytes]:
    """From `start`, where the first piece begins, up to `end`."""
    content = first.content
    while content:
        yield content[: end - start]
        start += len(content)
        content = shelf.clip(deal, start).content if start < end else b""
