"""Writes files so that no input, and no earlier result, is lost."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from wallwatch_device.errors import UnusableInput
from wallwatch_device.inputs.files import FilePath


def check_outputs(outputs: Iterable[FilePath], inputs: Iterable[FilePath]) -> None:
    """Refuses, before any long work, an output that is an input or another output, or cannot be written."""
    taken = {_identity(path): "it is also an input" for path in inputs}
    for output in outputs:
        place, identity = _real(output), _identity(output)
        try:
            if identity in taken:
                cause = taken[identity]
            elif place.is_dir():
                cause = "it is a folder"
            elif not place.parent.is_dir():
                cause = f"there is no folder {Path(output).parent}"
            elif not os.access(place if place.exists() else place.parent, os.W_OK):
                cause = "permission denied"
            else:
                taken[identity] = "it is named as two outputs"
                continue
        except OSError as error:
            cause = str(error.strerror)
        raise UnusableInput(f"cannot write {output}: {cause}")


@contextmanager
def writing(path: FilePath) -> Iterator[Path]:
    """Gives a place to write to, which replaces `path` only once it is whole."""
    place = _real(path)
    draft = place.with_name(f".wallwatch-{os.urandom(6).hex()}{place.suffix}")
    try:
        if Path(path).exists() and not Path(path).is_file():
            yield Path(path)  # a pipe or a device, which must never be renamed over
        else:
            try:
                yield draft
                draft.replace(place)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise UnusableInput(f"cannot write {path}: {error.strerror}") from None


def _real(path: FilePath) -> Path:
    return Path(os.path.realpath(path))


def _identity(path: FilePath) -> object:
    """Equal for two names of one file: by a link, or in another letter case where the disk ignores it."""
    try:
        found = Path(path).stat()
    except OSError:
        return _real(path)
    return found.st_dev, found.st_ino
