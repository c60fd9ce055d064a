"""Writes files so that no input, no file of the user's and no earlier result is lost."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files.files import FilePath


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


def check_replaceable(path: FilePath, kind: str, is_ours: Callable[[Path], bool]) -> None:
    """Only wallwatch's own earlier output of that `kind` may be replaced."""
    try:
        if not Path(path).is_file() or not Path(path).stat().st_size or is_ours(Path(path)):
            return
    except OSError as error:
        raise UnusableInput(f"cannot write {path}: {error.strerror}") from None
    raise UnusableInput(
        f"cannot write {path}: it exists, and is not {kind} by wallwatch; choose another name"
    )


def interrupted_name(path: FilePath) -> Path:
    """A free name beside `path`, for an output that holds only a part of what was asked for."""
    path = Path(path)
    if _is_stream(path):
        return path
    marks = (f".interrupted-{n}" if n > 1 else ".interrupted" for n in count(1))
    return next(name for mark in marks if not (name := path.with_stem(path.stem + mark)).exists())


@contextmanager
def writing(path: FilePath, interrupted: Callable[[], bool] = lambda: False) -> Iterator[Path]:
    """Gives a place to write to, which replaces `path` only once it is whole and on the disk.

    If by then the work was `interrupted`, it gets a name that says so.
    """
    try:
        if _is_stream(Path(path)):
            yield Path(path)
            return
        hidden = _real(path).with_name(f".wallwatch-{os.urandom(6).hex()}")
        try:
            with _draft(hidden) as draft:
                yield draft
                with draft.open("ab") as file:
                    os.fsync(file.fileno())
            with suppress(OSError):
                hidden.chmod(Path(path).stat().st_mode)
            hidden.replace(interrupted_name(_real(path)) if interrupted() else _real(path))
        finally:
            hidden.unlink(missing_ok=True)
    except OSError as error:
        raise UnusableInput(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def _draft(name: Path) -> Iterator[Path]:
    """Where the file system allows, it has no name until it is written, so even `kill -9` leaves nothing."""
    try:
        descriptor = os.open(name.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
    except (AttributeError, OSError):
        descriptor = None
    if descriptor is None:
        yield name
        return
    try:
        yield (nameless := Path(f"/proc/self/fd/{descriptor}"))
        os.link(nameless, name, src_dir_fd=descriptor)  # Only with a descriptor does Python follow the link.
    finally:
        os.close(descriptor)


def _is_stream(path: Path) -> bool:
    """A pipe or a device, which must never be renamed over."""
    return path.exists() and not path.is_file()


def _real(path: FilePath) -> Path:
    return Path(os.path.realpath(path))


def _identity(path: FilePath) -> object:
    """Equal for two names of one file: by a link, or in another letter case where the disk ignores it."""
    try:
        found = Path(path).stat()
    except OSError:
        return _real(path)
    return found.st_dev, found.st_ino
