"""Finds input files, and refuses those that no reader could use."""

import os
import re
import stat
from collections.abc import Collection, Iterable
from pathlib import Path

from wallwatch_device.errors import UnusableInput
from wallwatch_engine.wording.phrase import _

FilePath = str | os.PathLike[str]
MB = 1_000_000


def require_file(path: FilePath) -> int:
    """Gives the size in bytes of a file that can be read and holds something."""
    try:
        found = Path(path).stat()
        if stat.S_ISDIR(found.st_mode):
            raise UnusableInput("this is a folder, with no file of the right kind in it")
        if not stat.S_ISREG(found.st_mode):
            raise UnusableInput("this is a pipe or a device, not a file; save it to a file first")
        Path(path).open("rb").close()
    except FileNotFoundError:
        raise UnusableInput(_("there is no such file")) from None
    except OSError as error:
        raise UnusableInput(_("the file cannot be read: {cause}", cause=error.strerror)) from None
    if not found.st_size:
        raise UnusableInput(_("the file is empty"))
    return found.st_size


def read_file(path: FilePath, max_mb: int) -> bytes:
    """Reads a whole file, unless it is past the limit."""
    if (size := require_file(path)) > max_mb * MB:
        raise UnusableInput(
            _("the file is too large: {size:.1f} MB, and the limit is {most} MB", size=size / MB, most=max_mb)
        )
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise UnusableInput(_("the file cannot be read: {cause}", cause=error.strerror)) from None


def expand_folders(names: Iterable[str], suffixes: Collection[str]) -> list[str]:
    """Replaces each folder by the files under it that have one of the suffixes.

    A folder with none stays in the list, so that its reader refuses it in its turn.
    """
    return [found for name in names for found in _files_under(name, suffixes) or [name]]


def _files_under(folder: str, suffixes: Collection[str]) -> list[str]:
    found = []
    # Hidden names are the litter of file managers: .Trashes, and the ._NAME.mp4 beside each copy from a Mac.
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths = [Path(parent, name) for name in files if not name.startswith(".")]
        found += [str(path) for path in paths if path.suffix.lower() in suffixes]
    return sorted(found, key=_table_2_before_table_10)


def _table_2_before_table_10(name: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name
