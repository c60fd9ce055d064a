"""What every command shares: exit statuses, lines for programs, and complaints for people."""

import io
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from typing import Any, TextIO

import msgspec
import typer


class Status(IntEnum):
    CORRECT = 0
    FAULT = 1
    UNUSABLE = 2
    UNVERIFIED = 3
    INTERRUPTED = 130
    PIPE_CLOSED = 141


STATUS_OF = {"correct": Status.CORRECT, "fault": Status.FAULT, "unverified": Status.UNVERIFIED}
_RANK = (Status.CORRECT, Status.UNVERIFIED, Status.FAULT, Status.UNUSABLE, Status.INTERRUPTED)


def worst(statuses: Iterable[Status]) -> Status:
    """The exit status of a run over several inputs."""
    return max(statuses, key=_RANK.index, default=Status.UNVERIFIED)


def print_json(result: object) -> None:
    """Prints one input's result on one line, in ASCII, which every locale and pipe carries unharmed."""
    print(json.dumps(msgspec.to_builtins(result)), flush=True)


def complain(message: str) -> None:
    print(f"wallwatch: {printable(message)}", file=sys.stderr, flush=True)


def refuse(name: str, cause: object, *, as_json: bool) -> Status:
    """Reports an input that cannot be used."""
    complain(f"{name}: {cause}")
    if as_json:
        print_json({"input": name, "error": str(cause)})
    return Status.UNUSABLE


def printable(text: str) -> str:
    """Spells out line breaks and escape codes, so that a file's name or content cannot steer the terminal."""
    return "".join(c if c.isprintable() or c in "\u3000\xa0" else ascii(c)[1:-1] for c in text)


@contextmanager
def printing(*, go_on: bool = False) -> Iterator[None]:
    """Gives results that cannot be printed a status of their own. Typer's would be 1, which means a fault.

    The command stops at the failure, unless it has files to write and so must `go_on`.
    """
    usual = sys.stdout, sys.stderr
    results = _Outlet(sys.stdout or io.StringIO(), go_on)
    sys.stdout, sys.stderr = results, _Outlet(sys.stderr or io.StringIO(), go_on=True)
    try:
        yield
    finally:
        results.go_on = True
        results.flush()
        failure = results.failure
        if failure and not isinstance(failure, BrokenPipeError):
            complain(f"cannot write the results: {failure.strerror}")
        sys.stdout, sys.stderr = usual
        if failure:
            raise typer.Exit(Status.PIPE_CLOSED if isinstance(failure, BrokenPipeError) else Status.UNUSABLE)


class _Outlet:
    """Stands for a standard stream, and drops what comes after its first failure."""

    def __init__(self, stream: TextIO, go_on: bool) -> None:
        self._stream, self.go_on = stream, go_on
        self.failure: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._try(lambda: self._stream.write(text))
        return len(text)

    def flush(self) -> None:
        self._try(self._stream.flush)

    def _try(self, action: Callable[[], object]) -> None:
        try:
            action()
        except OSError as failure:
            self.failure = failure
            # Python flushes once more as it exits.
            with suppress(OSError), open(os.devnull, "w") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())
        if self.failure and not self.go_on:
            raise typer.Exit
