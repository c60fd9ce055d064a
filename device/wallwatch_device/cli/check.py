"""`wallwatch check`."""

from functools import partial
from typing import Annotated

import typer

from wallwatch_device.check import check_log
from wallwatch_device.cli import options
from wallwatch_device.cli.batch import Task
from wallwatch_device.cli.checking import Checking
from wallwatch_device.cli.terminal import printing
from wallwatch_device.media.files.files import expand_folders
from wallwatch_device.media.files.logs import SUFFIXES
from wallwatch_device.media.files.settings import load_ruleset
from wallwatch_device.results import name_of


def check(
    logs: Annotated[list[str], typer.Argument(metavar="LOG", help="Event logs, or folders of them.")],
    rules: options.Rules = None,
    table: options.Table = None,
    settings: options.Settings = None,
    language: options.Language = "en",
    as_json: options.Json = False,
    csv: options.Csv = None,
    report: options.ReportPage = None,
) -> None:
    """Check event logs, with no camera or model.

    Exit status: 0 all correct, 1 a fault, 3 something unverified or no deal found, 2 unusable input.
    """
    ruleset = load_ruleset(rules, settings, table)
    paths = expand_folders(logs, SUFFIXES)
    checking = Checking(as_json, language, csv, report)
    checking.check_outputs([], [*paths, settings])
    tasks = [Task(name_of(path), partial(check_log, path, rules=ruleset)) for path in paths]
    with printing(go_on=bool(csv or report)):
        raise typer.Exit(checking.run(tasks))
