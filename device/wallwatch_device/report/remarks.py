"""What referees have added to a deal, for the report to print beside what the camera saw."""

from dataclasses import dataclass, field

from wallwatch_engine import DealReport
from wallwatch_engine.events import Blind
from wallwatch_engine.wording.phrase import Phrase

STILLS = 3
_APART_S = 3.0


@dataclass(frozen=True)
class Remarks:
    outcome: str
    on_deal: list[Phrase] = field(default_factory=list)
    on_findings: dict[str, list[Phrase]] = field(default_factory=dict)
    """By id. The first is the decision."""
    dismissed: frozenset[str] = frozenset()


def unsure_moments(deal: DealReport) -> list[float]:
    """Where to look at an unverified deal: its doubts, and then moments that are spread through it."""
    doubts = [e.t for e in deal.events if e.doubts or e.alternatives or isinstance(e, Blind)]
    spread = [deal.start_s + (deal.end_s - deal.start_s) * (n + 0.5) / STILLS for n in range(STILLS)]
    apart: list[float] = []
    for t in (*doubts, *spread):
        if all(abs(t - other) >= _APART_S for other in apart):
            apart.append(t)
    return sorted([*apart, *(t for t in spread if t not in apart)][:STILLS])
