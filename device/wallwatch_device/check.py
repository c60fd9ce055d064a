"""Checks an event log, with no camera or model."""

from collections.abc import Callable

from msgspec.structs import replace

from wallwatch_device.blindness import BlindSpells
from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files import logs
from wallwatch_device.media.files.files import FilePath, read_file
from wallwatch_device.media.files.records import CutShort
from wallwatch_device.media.files.settings import load_ruleset
from wallwatch_device.results import Report
from wallwatch_engine import Checker, DealReport, ImpossibleEvent, Ruleset
from wallwatch_engine.events import Break, Return, Throw

MAX_TRIES = 200
"""Throws, breaks and returns in one deal. Each makes the later ones dearer to judge."""


def check_log(
    path: FilePath,
    *,
    rules: str | Ruleset | None = None,
    progress: Callable[[float, float | None], None] | None = None,
    stop: Callable[[], bool] | None = None,
) -> Report:
    """Judges every deal in an event log. Raises `UnusableInput`, whose message names the line and cause.

    `progress` and `stop` are as for `replay_video`, but count lines.
    """
    ruleset = rules if isinstance(rules, Ruleset) else load_ruleset(rules)
    data = read_file(path, logs.MAX_MB)
    checker, lines = Checker(ruleset), data.count(b"\n") + 1
    deals: list[DealReport] = []
    unread, blind, line, tries, interrupted = [], BlindSpells(), 0, 0, False
    try:
        for line, event in logs.read_log(data):
            if stop and (interrupted := stop()):
                break
            checker.feed(event)
            blind.note(event)
            deals += (finished := checker.drain())
            tries = (0 if finished else tries) + isinstance(event, Throw | Break | Return)
            if tries > MAX_TRIES:
                raise UnusableInput(f"line {line}: one deal has over {MAX_TRIES} throws, breaks and returns")
            if progress:
                progress(line, lines)
    except ImpossibleEvent as error:
        raise UnusableInput(f"line {line}: {error}") from None
    except CutShort as error:
        if not line:
            raise
        unread.append(f"{error}; the events before it were checked")
    if not line:
        raise UnusableInput("the file holds no events")
    checker.finish()
    report = Report.of(path, ruleset, deals + checker.drain(), (), unread + blind.unread())
    return replace(report, interrupted=interrupted)
