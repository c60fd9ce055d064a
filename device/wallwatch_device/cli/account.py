"""A short account of each deal, for a person."""

from collections.abc import Iterator
from dataclasses import dataclass

import typer

from wallwatch_device import cells
from wallwatch_device.cli.terminal import printable
from wallwatch_device.results import Report, photographed_walls
from wallwatch_engine import DealReport, Finding, wording
from wallwatch_engine.names import SEATS


@dataclass(frozen=True)
class _Phrases:
    deal: str
    no_deal: str
    rules_off: str
    verdicts: dict[str, str]
    east: str
    dice: str
    broken: str
    counted: str
    walls: str
    play: str
    remedy: str
    labels: dict[str, str]
    space: str = " "
    colon: str = ": "


_PHRASES = {
    "en": _Phrases(
        deal="Deal {number}, {start} to {end}: {verdict}",
        no_deal="No deal found.",
        rules_off="Not checked, by the settings: {rules}",
        verdicts={"correct": "CORRECT", "fault": "FAULT", "unverified": "UNVERIFIED"},
        east="East sits at the {side}.",
        dice="Dice {throws}.",
        broken="{wall} broken after stack {after}.",
        counted="Counted on {wall}.",
        walls="Stacks: {counts}.",
        play="Turns checked: {verified} of {turns}.",
        remedy="Remedy, as things stood at {end}",
        labels={"fault": "Fault", "notice": "Notice", "mended": "Mended", "unverified": "Unverified"},
    ),
    "pl": _Phrases(
        deal="Rozdanie {number}, od {start} do {end}: {verdict}",
        no_deal="Nie znaleziono rozdania.",
        rules_off="Wyłączone w ustawieniach: {rules}",
        verdicts={"correct": "POPRAWNE", "fault": "BŁĄD", "unverified": "NIEPOTWIERDZONE"},
        east="Wschód siedzi {side}.",
        dice="Kości {throws}.",
        broken="Przełamano {wall} za stosem {after}.",
        counted="Liczony {wall}.",
        walls="Stosy: {counts}.",
        play="Sprawdzone tury: {verified} z {turns}.",
        remedy="Co zrobić (stan w {end})",
        labels={"fault": "Błąd", "notice": "Uwaga", "mended": "Naprawione", "unverified": "Niepotwierdzone"},
    ),
    "zh": _Phrases(
        deal="第{number}盘，{start}至{end}：{verdict}",
        no_deal="未发现开牌过程。",
        rules_off="已在设置中关闭：{rules}",
        verdicts={"correct": "正确", "fault": "有误", "unverified": "未能核实"},
        east="东家在{side}。",
        dice="骰子 {throws}。",
        broken="在{wall}第{after}墩后开牌。",
        counted="从{wall}数起。",
        walls="墩数：{counts}。",
        play="{turns}手中已核实{verified}手。",
        remedy="处理办法（截至{end}）",
        labels={"fault": "错误", "notice": "提示", "mended": "已纠正", "unverified": "未能核实"},
        space="",
        colon="：",
    ),
}
_COLOURS = {"correct": "green", "fault": "red", "unverified": "yellow"}


def print_account(report: Report, language: str) -> None:
    phrases = _PHRASES[language]
    typer.echo(f"{typer.style(printable(report.input), bold=True)} ({report.ruleset})")
    if report.rules_off:
        typer.echo("  " + phrases.rules_off.format(rules=", ".join(report.rules_off)))
    if not report.deals:
        typer.echo("  " + phrases.no_deal)
    for number, deal in enumerate(report.deals, 1):
        verdict = typer.style(phrases.verdicts[deal.verdict], _COLOURS[deal.verdict], bold=True)
        start, end = _clock(deal.start_s), _clock(deal.end_s)
        typer.echo("  " + phrases.deal.format(number=number, start=start, end=end, verdict=verdict))
        if facts := phrases.space.join(_facts(deal, language)):
            typer.echo("    " + facts)
        for finding in deal.findings:
            for line in _finding(finding, deal, language):
                typer.echo("    " + line)
        for reason in deal.unverified:
            typer.echo(f"    {phrases.labels['unverified']}{phrases.colon}{wording.reason(reason, language)}")


def _facts(deal: DealReport, language: str) -> Iterator[str]:
    phrases = _PHRASES[language]
    if deal.east:
        yield phrases.east.format(side=wording.side_name(deal.east, language))
    if walls := photographed_walls(deal):
        counts = (f"{wording.seat_name(seat, language)} {walls.stacks.get(seat) or '?'}" for seat in SEATS)
        yield phrases.walls.format(counts=", ".join(counts))
    if deal.dice:
        yield phrases.dice.format(throws=cells.throws(deal))
    if deal.counted_wall:
        yield phrases.counted.format(wall=wording.wall_name(deal.counted_wall, language))
    if deal.break_:
        yield phrases.broken.format(
            wall=wording.wall_name(deal.break_.wall, language), after=deal.break_.after
        )
    if deal.play.turns > 1:
        yield phrases.play.format(verified=deal.play.verified, turns=deal.play.turns)


def _finding(finding: Finding, deal: DealReport, language: str) -> Iterator[str]:
    phrases = _PHRASES[language]
    label = phrases.labels["mended" if finding.resolved else finding.severity]
    yield f"{label} {_clock(finding.time_s)} [{finding.rule}]{phrases.colon}{finding.message}"
    if not finding.resolved:
        yield f"  {phrases.remedy.format(end=_clock(deal.end_s))}{phrases.colon}{finding.remedy}"
        if finding.source:
            yield f"  ({wording.source(finding.source)})"


def _clock(t: float) -> str:
    """As a video player shows it."""
    minutes, seconds = divmod(int(t), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
