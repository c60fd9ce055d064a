"""A short account of each deal, for a person."""

from collections.abc import Iterator
from dataclasses import dataclass

import typer

from wallwatch_device.cli.terminal import printable
from wallwatch_device.results import Report
from wallwatch_engine import DealReport, Finding, wording


@dataclass(frozen=True)
class _Phrases:
    deal: str
    no_deal: str
    rules_off: str
    verdicts: dict[str, str]
    east_at: dict[str, str]
    walls: dict[str, str]
    dice: str
    broken: str
    counted: str
    labels: dict[str, str]
    space: str = " "


_PHRASES = {
    "en": _Phrases(
        deal="Deal {number}, {start} to {end}: {verdict}",
        no_deal="No deal found.",
        rules_off="Not checked, by the settings: {rules}",
        verdicts={"correct": "CORRECT", "fault": "FAULT", "unverified": "UNVERIFIED"},
        east_at={
            "bottom": "East at the bottom.",
            "right": "East on the right.",
            "top": "East at the top.",
            "left": "East on the left.",
        },
        walls={"E": "East", "S": "South", "W": "West", "N": "North"},
        dice="Dice {throws}.",
        broken="{wall}'s wall broken after stack {after}.",
        counted="Counted on {wall}'s wall.",
        labels={"fault": "Fault", "notice": "Notice", "mended": "Mended", "unverified": "Unverified"},
    ),
    "pl": _Phrases(
        deal="Rozdanie {number}, od {start} do {end}: {verdict}",
        no_deal="Nie znaleziono rozdania.",
        rules_off="Wyłączone w ustawieniach: {rules}",
        verdicts={"correct": "POPRAWNE", "fault": "BŁĄD", "unverified": "NIEPOTWIERDZONE"},
        east_at={
            "bottom": "Wschód na dole.",
            "right": "Wschód po prawej.",
            "top": "Wschód u góry.",
            "left": "Wschód po lewej.",
        },
        walls={"E": "Wschodu", "S": "Południa", "W": "Zachodu", "N": "Północy"},
        dice="Kości {throws}.",
        broken="Mur {wall} przełamany za stosem {after}.",
        counted="Liczono na murze {wall}.",
        labels={"fault": "Błąd", "notice": "Uwaga", "mended": "Naprawione", "unverified": "Niepotwierdzone"},
    ),
    "zh": _Phrases(
        deal="第{number}盘，{start}至{end}：{verdict}",
        no_deal="未发现开牌过程。",
        rules_off="已在设置中关闭：{rules}",
        verdicts={"correct": "正确", "fault": "有误", "unverified": "未能核实"},
        east_at={
            "bottom": "东家在下方。",
            "right": "东家在右侧。",
            "top": "东家在上方。",
            "left": "东家在左侧。",
        },
        walls={"E": "东家", "S": "南家", "W": "西家", "N": "北家"},
        dice="骰子 {throws}。",
        broken="在{wall}牌墙第{after}墩后开牌。",
        counted="从{wall}牌墙数起。",
        labels={"fault": "错误", "notice": "提示", "mended": "已纠正", "unverified": "未能核实"},
        space="",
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
        if facts := phrases.space.join(_facts(deal, phrases)):
            typer.echo("    " + facts)
        for finding in deal.findings:
            for line in _finding(finding, deal, language):
                typer.echo("    " + line)
        for reason in deal.unverified:
            typer.echo(f"    {phrases.labels['unverified']}: {wording.reason(reason, language)}")


def _facts(deal: DealReport, phrases: _Phrases) -> Iterator[str]:
    if deal.east:
        yield phrases.east_at[deal.east]
    if deal.dice:
        throws = ("+".join(str(die or "?") for die in throw) for throw in deal.dice)
        yield phrases.dice.format(throws=", ".join(throws))
    if deal.counted_wall:
        yield phrases.counted.format(wall=phrases.walls[deal.counted_wall])
    if deal.break_:
        yield phrases.broken.format(wall=phrases.walls[deal.break_.wall], after=deal.break_.after)


def _finding(finding: Finding, deal: DealReport, language: str) -> Iterator[str]:
    label = _PHRASES[language].labels["mended" if finding.resolved else finding.severity]
    yield f"{label} {_clock(finding.time_s)} [{finding.rule}]: {finding.message}"
    if not finding.resolved:
        yield "  " + wording.remedy(finding, deal.stage, language)


def _clock(t: float) -> str:
    """As a video player shows it."""
    minutes, seconds = divmod(int(t), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
