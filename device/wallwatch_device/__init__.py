"""wallwatch as a library. Only the names in `__all__` are kept stable; see docs/programmer.md."""

from wallwatch_device.check import check_log
from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files.settings import load_ruleset
from wallwatch_device.photographs import replay_photo
from wallwatch_device.replay import replay_video
from wallwatch_device.results import Report
from wallwatch_engine import DealReport, Finding, Ruleset

__all__ = [
    "DealReport",
    "Finding",
    "Report",
    "Ruleset",
    "UnusableInput",
    "check_log",
    "load_ruleset",
    "replay_photo",
    "replay_video",
]
