"""The rules of a hand: events in, findings and verdicts out. No I/O and no clock of its own."""

from wallwatch_engine import game, lesson, practice, wording
from wallwatch_engine.acts import Act
from wallwatch_engine.checker import Checker, judge_walls
from wallwatch_engine.events import Event, LogEvent
from wallwatch_engine.reseating import reseat
from wallwatch_engine.results import DealReport, DueBreak, Finding, Gap, NextStep, Status
from wallwatch_engine.rules import RULES
from wallwatch_engine.rulesets import RULESETS, UNCHOSEN, Ruleset
from wallwatch_engine.state import State
from wallwatch_engine.validity import ImpossibleEvent

__all__ = [
    "RULES",
    "RULESETS",
    "UNCHOSEN",
    "Act",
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
    "State",
    "Status",
    "game",
    "judge_walls",
    "lesson",
    "practice",
    "reseat",
    "wording",
]
