"""What every command shares: exit statuses, lines for programs, and complaints for people."""

import json
import sys
from collections.abc import Iterable
from enum import IntEnum

import msgspec


class Status(IntEnum):
    CORRECT = 0
    FAULT = 1
    UNUSABLE = 2
    UNVERIFIED = 3
    INTERRUPTED = 130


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
