"""Reads an archive whole before any of it is used."""

import re
import shutil
import zipfile
import zlib
from pathlib import Path
from typing import IO

import msgspec
from msgspec.structs import replace

from wallwatch_device.archive.contents import DEALS, EVENT, FORMAT, Event
from wallwatch_device.media.files.files import MB
from wallwatch_device.store.records import StoredDeal
from wallwatch_device.store.refusals import NoRoom, Refused, TooLarge
from wallwatch_device.store.shelf import clip_name
from wallwatch_device.store.views import case_view
from wallwatch_engine.wording.phrase import _

MOST_RECORDS_MB = 500
_ID = re.compile(r"[0-9a-f]{20}")
_PICTURE = re.compile(r"recordings/([0-9a-f]{20})/(clip\.mp4|\d{1,15}-(before|after)\.jpg)", re.ASCII)
_UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    ValueError,
    LookupError,
    TypeError,
    msgspec.DecodeError,
)


def read_archive(file: IO[bytes], pictures: Path) -> tuple[Event, list[StoredDeal]]:
    """Its pictures are unpacked into that folder. Raises `Refused`."""
    try:
        with zipfile.ZipFile(file) as archive:
            return _read(archive, pictures)
    except _UNREADABLE:
        raise Refused(
            _("This is not a whole archive of an event. Save it again from its hall or table.")
        ) from None


def _read(archive: zipfile.ZipFile, pictures: Path) -> tuple[Event, list[StoredDeal]]:
    # It may have been unpacked, and packed again with its folder.
    root = min(
        (name.removesuffix(EVENT) for name in archive.namelist() if name.endswith(EVENT)), default="", key=len
    )
    parts = {part.filename.removeprefix(root): part for part in archive.infolist()}
    for name in (name for name in (EVENT, DEALS) if name not in parts):
        raise Refused(_("This is not an archive of an event: it has no {name}.", name=name))
    if parts[EVENT].file_size + parts[DEALS].file_size > MOST_RECORDS_MB * MB:
        raise TooLarge(_("An archive's deals may take at most {most} MB.", most=MOST_RECORDS_MB))
    if sum(part.file_size for part in parts.values()) > shutil.disk_usage(pictures).free:
        raise NoRoom(_("There is no room on the disk for this archive."))
    event = msgspec.json.decode(archive.read(parts[EVENT]), type=Event)
    if event.format > FORMAT:
        raise Refused(_("This archive was written by a newer wallwatch. Upgrade."))
    deals = msgspec.json.Decoder(StoredDeal).decode_lines(archive.read(parts[DEALS]))
    for deal in deals:
        if not (_ID.fullmatch(deal.id) and deal.table in event.tables):
            raise ValueError("a deal has no id or no table")
        for case in deal.cases:
            case_view(case, deal, "en")  # What cannot be shown is not taken.
    ids = {deal.id for deal in deals}
    for name, part in parts.items():
        if (found := _PICTURE.fullmatch(name)) and found[1] in ids:
            (pictures / name).parent.mkdir(parents=True, exist_ok=True)
            with archive.open(part) as source, (pictures / name).open("wb") as target:
                shutil.copyfileobj(source, target)
    return event, [_as_held(deal, pictures / clip_name(deal.id)) for deal in deals]


def _as_held(deal: StoredDeal, clip: Path) -> StoredDeal:
    film = deal.film if clip.parent.exists() else None
    film = film and replace(film, clip_start_s=film.clip_start_s if clip.exists() else None)
    return replace(deal, film=film, review=None, unsent=())
