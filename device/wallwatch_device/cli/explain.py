"""`wallwatch explain`."""

import re
import unicodedata
from collections.abc import Iterator
from functools import partial
from typing import Annotated

import msgspec
import typer

from wallwatch_device.cli import options
from wallwatch_device.cli.terminal import print_json, refuse
from wallwatch_device.locale import say
from wallwatch_device.media.files import values
from wallwatch_device.media.files.settings import load_ruleset
from wallwatch_engine import Ruleset, lesson, wording
from wallwatch_engine.lesson import Lesson, Unteachable
from wallwatch_engine.names import SEATS, stack_of
from wallwatch_engine.wording.phrase import Phrase, _

_RAISED = "11,10,11,10"
_BOOKS_DIFFER = _("Books differ on whose wall is counted. Agree on one before the game.")
_FIRST_HAND = _("East's wall is counted in a game's first hand only.")


def explain(
    throws: Annotated[
        list[str] | None,
        typer.Argument(metavar="THROW", help="Each throw's total, as in 4 5, or its dice, as in 1+3 2+3."),
    ] = None,
    rules: options.Rules = None,
    table: options.Table = None,
    settings: options.Settings = None,
    indicator: Annotated[
        str | None,
        typer.Option(
            metavar="STACK",
            parser=options.parser(lambda text: values.stack(text.rstrip("Uu"))),
            help="On a table that deals, in place of throws: where the indicator lies, such as W5.",
        ),
    ] = None,
    walls: Annotated[
        str, typer.Option(metavar="E,S,W,N", help="On a table that deals: the stacks in each wall.")
    ] = _RAISED,
    language: options.Language = "en",
    as_json: Annotated[bool, typer.Option("--json", help="Print the lesson as one line of JSON.")] = False,
) -> None:
    """Say where to break the wall, and who takes what."""
    ruleset, typed = load_ruleset(rules, settings, table), " ".join(throws or ())
    words = partial(say, language=language)
    try:
        lessons = _lessons(ruleset, typed, indicator, walls)
    except Unteachable as error:
        raise typer.Exit(refuse(typed or "explain", words(error.why), as_json=as_json)) from None
    if as_json:
        print_json({"ruleset": ruleset.name, "readings": msgspec.to_builtins(lessons, enc_hook=words)})
        return
    typer.secho(words(wording.ruleset_name(ruleset.name)), bold=True)
    distinct = list({each.break_: each for each in lessons}.values())
    if len(distinct) > 1:
        typer.echo(words(_FIRST_HAND if ruleset.dealer_throw[0] else _BOOKS_DIFFER))
    for each in distinct:
        typer.echo()
        if len(distinct) > 1 and each.counted_wall:
            typer.secho(words(_("Counted on {wall}.", wall=wording.wall_name(each.counted_wall))), bold=True)
        for line in _lines(each):
            typer.echo(words(line))


def _lessons(ruleset: Ruleset, throws: str, indicator: str | None, walls: str) -> list[Lesson]:
    if ruleset.table != "dealing":
        if indicator or walls != _RAISED:
            raise Unteachable(_("--indicator and --walls go with --rules riichi --table dealing."))
        return lesson.explain(ruleset, _numbers(throws))
    if throws or not indicator:
        raise Unteachable(_("A table that deals has no throws: give --indicator, such as W5."))
    lengths = [sum(length) for length in _numbers(walls)]
    stacks = dict(zip(SEATS, lengths, strict=True)) if len(lengths) == len(SEATS) else {}
    return [lesson.explain_dealt(ruleset, stack_of(indicator), stacks)]


def _numbers(typed: str) -> list[list[int]]:
    """Reads "1+3 2+3", "1 + 3, 2 + 3" or "4 5"."""
    plain = " ".join(unicodedata.normalize("NFKC", typed).replace(",", " ").replace("、", " ").split())
    groups = [group.split("+") for group in re.sub(r" ?\+ ?", "+", plain).split()]
    if not all(re.fullmatch("[0-9]{1,3}", number) for group in groups for number in group):
        raise Unteachable(_("Write whole numbers, such as 4 5 or 1+3 2+3."))
    return [[int(number) for number in group] for group in groups]


def _lines(taught: Lesson) -> Iterator[Phrase]:
    takes = 0
    for step in taught.steps:
        takes += step.action == "take"
        yield Phrase("{n:4}. {text}", {"n": takes, "text": step.text}) if step.action == "take" else step.text
        if step.action == "break":
            yield _drawing(taught)


def _drawing(taught: Lesson) -> Phrase:
    """The broken wall, as its owner sees it."""
    wall, after = taught.break_.wall, taught.break_.after
    stacks = (f"<-- | {n}" if n == after else str(n) for n in range(taught.stacks[wall], 0, -1))
    return Phrase("\n    {stacks}  {wall}\n", {"stacks": " ".join(stacks), "wall": wording.wall_name(wall)})
