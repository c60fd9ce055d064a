"""Checks an event log, with no camera or model."""

from wallwatch_device.errors import UnusableInput
from wallwatch_device.inputs import logs
from wallwatch_device.inputs.files import FilePath, read_file
from wallwatch_device.inputs.records import CutShort
from wallwatch_device.inputs.settings import load_ruleset
from wallwatch_device.results import Report
from wallwatch_engine import Checker, ImpossibleEvent, Ruleset


def check_log(path: FilePath, *, rules: str | Ruleset = "mcr") -> Report:
    """Judges every deal in an event log. Raises `UnusableInput`, whose message names the line and cause."""
    ruleset = load_ruleset(rules) if isinstance(rules, str) else rules
    checker, warnings, line = Checker(ruleset), [], 0
    try:
        for line, event in logs.read_log(read_file(path, logs.MAX_MB)):  # noqa: B007 (the handlers use it)
            checker.feed(event)
    except ImpossibleEvent as error:
        raise UnusableInput(f"line {line}: {error}") from None
    except CutShort as error:
        if not line:
            raise
        warnings.append(f"{error}; the events before it were checked")
    if not line:
        raise UnusableInput("the file holds no events")
    checker.finish()
    return Report.of(path, ruleset, checker.deals, warnings)
