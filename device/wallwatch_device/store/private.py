"""Keeps the data folder from other accounts, and the service's hands off files that are not its own."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from wallwatch_device.store.names import ID_PATTERN

_OWN = (
    "wallwatch.sqlite*",
    "damaged-*.sqlite*",
    "spare.json",
    "https.json",
    "lock",
    "set.enrolment",
    "authority.key",
    "recordings",
    f"recordings/{ID_PATTERN}",
    f"recordings/{ID_PATTERN}/*",
)


def make_private(folder: Path) -> None:
    """Also what an earlier release left readable. A folder that all accounts share, as /tmp is, stays so."""
    shared = folder.stat().st_mode & stat.S_ISVTX
    for path in (*([] if shared else [folder]), *(path for own in _OWN for path in folder.glob(own))):
        with suppress(OSError):  # A memory stick's file system has no modes.
            path.chmod(0o700 if path.is_dir() else 0o600)


def write_secret(path: Path, content: str | bytes) -> None:
    """Whole or not at all, on the disk, and for this user alone."""
    draft = path.with_suffix(".new")
    draft.touch(mode=0o600)
    with draft.open("wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    if os.name == "posix":  # The new name is on the disk only once its folder is.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
