"""Options that several commands take."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from wallwatch_device.errors import UnusableInput
from wallwatch_device.locale import LANGUAGES
from wallwatch_device.media.files import values
from wallwatch_device.media.files.settings import table_kind
from wallwatch_engine import RULESETS

T = TypeVar("T")


def parser(read: Callable[[str], T]) -> Callable[[str], T]:
    """Lets an option be typed as freely as a value in a file."""

    def parse(text: str) -> T:
        try:
            return read(text)
        except UnusableInput as error:
            raise typer.BadParameter(str(error)) from None

    return parse


Rules = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        parser=parser(lambda text: values.one_of(text, tuple(RULESETS), "a ruleset")),
        help="mcr-east-wall, mcr-thrower-wall, mcr for either wall, riichi, hong-kong or taiwanese. With "
        "none chosen it is MCR: East's wall is right, and the second thrower's is unverified.",
    ),
]
Table = Annotated[
    str | None,
    typer.Option(
        "--table",
        metavar="KIND",
        parser=parser(table_kind),
        help="manual (the default), automatic if a machine raises the walls, or dealing if it deals too.",
    ),
]
Settings = Annotated[
    Path | None, typer.Option(metavar="FILE", help="House rules, time limits, and who is told of each rule.")
]
Language = Annotated[
    str,
    typer.Option(
        metavar="|".join(LANGUAGES),
        parser=parser(lambda text: values.one_of(text, tuple(LANGUAGES), "a language")),
        help="The language of the results, or of the display.",
    ),
]
Enrolment = Annotated[
    Path | None,
    typer.Option(
        "--enrolment", metavar="FILE", help="The faces of this set, as learnt by check-set --enrol."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one line of JSON for each input.")]
Csv = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a summary, one row for each deal.")]
ReportPage = Annotated[
    Path | None, typer.Option(metavar="PAGE.html", help="Write one page for a referee, which opens offline.")
]
