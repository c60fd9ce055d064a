"""The report of one input, as `--json` prints it and the library returns it."""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from wallwatch_device.locale import say
from wallwatch_device.media.files.files import FilePath
from wallwatch_engine import DealReport, Ruleset, wording
from wallwatch_engine.events import Walls
from wallwatch_engine.results import Verdict


class Report(Struct, frozen=True, kw_only=True):
    format: int = 1
    input: str
    ruleset: str
    deals: tuple[DealReport, ...]
    warnings: tuple[str, ...] = ()
    """What was odd about the input, in English."""
    rules_off: tuple[str, ...] = ()
    """The rules that the settings switched off: "correct" says nothing of these."""
    interrupted: bool = False
    """The check was stopped before the end of the input."""
    unread: tuple[str, ...] = ()
    """Those of the warnings that tell of a part that could not be checked."""

    @classmethod
    def of(
        cls,
        path: FilePath,
        ruleset: Ruleset,
        deals: Iterable[DealReport],
        warnings: Iterable[str],
        unread: Sequence[str] = (),
    ) -> Self:
        return cls(
            input=name_of(path),
            ruleset=ruleset.name,
            deals=tuple(deals),
            warnings=tuple(dict.fromkeys((*warnings, *unread))),
            unread=tuple(unread),
            rules_off=tuple(sorted(ruleset.off)),
        )

    @property
    def verdict(self) -> Verdict:
        """Of the whole input: "unverified" also when it holds no deal, or was not checked to its end."""
        verdicts = {deal.verdict for deal in self.deals}
        if "fault" in verdicts:
            return "fault"
        return (
            "correct" if verdicts == {"correct"} and not (self.interrupted or self.unread) else "unverified"
        )

    def in_language(self, language: str) -> Self:
        """The same report, with each finding's message and remedy in "en", "pl", "zh" or "ja"."""
        words = partial(say, language=language)

        def worded(deal: DealReport) -> DealReport:
            findings = (wording.worded(finding, deal.stage, words) for finding in deal.findings)
            return replace(deal, findings=tuple(findings))

        return replace(self, deals=tuple(map(worded, self.deals)))


def photographed_walls(deal: DealReport) -> Walls | None:
    """Its one event, if the deal is that of a photograph."""
    return next((event for event in deal.events if isinstance(event, Walls) and event.photograph), None)


def name_of(path: FilePath) -> str:
    """The path as text that can be written anywhere: bytes that are not UTF-8 are spelt out."""
    return os.fsencode(path).decode(errors="backslashreplace")
