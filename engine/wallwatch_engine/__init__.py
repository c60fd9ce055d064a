"""The rules of the deal: events in, findings and verdicts out. No I/O and no clock of its own."""

from wallwatch_engine import game, wording
from wallwatch_engine.checker import Checker
from wallwatch_engine.events import Event, LogEvent
from wallwatch_engine.reseating import reseat
from wallwatch_engine.results import DealReport, DueBreak, Finding, Gap, NextStep, Status
from wallwatch_engine.rules import RULES, RULESETS, UNCHOSEN, Ruleset
from wallwatch_engine.validity import ImpossibleEvent

__all__ = [
    "RULES",
    "RULESETS",
    "UNCHOSEN",
    "Checker",
    "DealReport",
    "DueBreak",
    "Event",
    "Finding",
    "Gap",
    "ImpossibleEvent",
    "LogEvent",
    "NextStep",
    "Ruleset",
    "Status",
    "game",
    "reseat",
    "wording",
]
