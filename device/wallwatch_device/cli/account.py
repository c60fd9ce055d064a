"""A short account of each deal, for a person."""

from collections.abc import Iterator

import typer

from wallwatch_device import cells
from wallwatch_device.cli.terminal import printable
from wallwatch_device.locale import say
from wallwatch_device.results import Report, photographed_walls
from wallwatch_engine import DealReport, Finding, wording
from wallwatch_engine.wording.phrase import SENTENCES, Phrase, _, join

_VERDICTS = {"correct": _("Correct"), "fault": _("Fault"), "unverified": _("Unverified")}
_COLOURS = {"correct": "green", "fault": "red", "unverified": "yellow"}


def print_account(report: Report, language: str) -> None:
    def echo(depth: int, phrase: Phrase) -> None:
        typer.echo("  " * depth + say(phrase, language))

    typer.echo(f"{typer.style(printable(report.input), bold=True)} ({report.ruleset})")
    if report.rules_off:
        echo(1, _("Not checked, by the settings: {rules}", rules=join(report.rules_off)))
    if not report.deals:
        echo(1, _("No deal found."))
    for number, deal in enumerate(report.deals, 1):
        verdict = typer.style(
            say(_VERDICTS[deal.verdict], language).upper(), _COLOURS[deal.verdict], bold=True
        )
        heading = _("Deal {number}, {start} to {end}: {verdict}", number=number, verdict=verdict)
        echo(1, heading.format(start=_clock(deal.start_s), end=_clock(deal.end_s)))
        if facts := list(_facts(deal)):
            echo(2, join(facts, SENTENCES))
        for finding in deal.findings:
            echo(2, _finding(finding))
            if not finding.resolved:
                remedy = _("Remedy, as things stood at {end}: {remedy}", remedy=finding.remedy)
                echo(3, remedy.format(end=_clock(deal.end_s)))
                if finding.source:
                    echo(3, _("({source})", source=wording.source(finding.source)))
        for reason in deal.unverified:
            echo(2, _("Unverified: {reason}", reason=wording.reason(reason)))


def _facts(deal: DealReport) -> Iterator[Phrase]:
    if deal.east:
        yield _("East sits at the {side}.", side=wording.side_name(deal.east))
    if walls := photographed_walls(deal):
        yield _("Stacks: {counts}.", counts=wording.wall_lengths(walls.stacks))
    if deal.dice:
        yield _("Dice {throws}.", throws=cells.throws(deal))
    if deal.counted_wall:
        yield _("Counted on {wall}.", wall=wording.wall_name(deal.counted_wall))
    if gap := deal.break_:
        yield _("{wall} broken after stack {after}.", wall=wording.wall_name(gap.wall), after=gap.after)
    if deal.play.turns > 1:
        yield _("Turns checked: {verified} of {turns}.", verified=deal.play.verified, turns=deal.play.turns)


def _finding(finding: Finding) -> Phrase:
    label = _("Mended") if finding.resolved else _("Notice") if finding.severity == "notice" else _("Fault")
    line = _("{label} {time} [{rule}]: {message}", label=label, time=_clock(finding.time_s))
    return line.format(rule=finding.rule, message=finding.message)


def _clock(t: float) -> str:
    """As a video player shows it."""
    minutes, seconds = divmod(int(t), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
