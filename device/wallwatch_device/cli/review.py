"""`wallwatch review`: a folder of recordings, in the referee's page."""

import os
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from wallwatch_device.cli import options, services
from wallwatch_device.cli.checking import VIDEO_SUFFIXES
from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files.files import MB, expand_folders
from wallwatch_device.results import name_of


def review(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Recordings, in it or in folders below.")],
    rules: options.Rules = None,
    kind: options.Table = None,
    settings: services.SettingsFile = None,
    mirror: Annotated[bool, typer.Option("--mirror", help="The footage is mirrored.")] = False,
    data: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", help="Where the rulings are kept. By default each folder has its own."
        ),
    ] = None,
    host: services.Host = "127.0.0.1",
    port: services.Port = 0,
    no_browser: services.NoBrowser = False,
) -> None:
    """Open a folder of recordings in the referee's page, to watch, rule on and export.

    Run it again to go on: rulings are kept, and only new recordings are checked.
    """
    from wallwatch_device.media.files.chapters import recordings
    from wallwatch_device.store.names import id_of
    from wallwatch_device.store.refusals import Refused
    from wallwatch_device.table.service import Table
    from wallwatch_device.table.site import Site
    from wallwatch_device.web.addresses import listen

    if not folder.is_dir():
        raise UnusableInput(f"{folder}: there is no such folder")
    data = data or services.usual_data_folder("wallwatch-review") / id_of(name_of(folder.resolve()))
    # The copies of the video must not be taken for recordings, if they are kept beside them.
    paths = [
        path
        for path in expand_folders([str(folder)], VIDEO_SUFFIXES)
        if Path(path).is_file() and not Path(path).resolve().is_relative_to(data.resolve() / "recordings")
    ]
    if not paths:
        raise UnusableInput(f"{folder}: there is no video in this folder")
    services.act_as_service()
    changes = services.changes_asked(settings, rules, kind)
    with listen(host, port) as listener:
        table = Table(data, None)
        # A table's usual quota would delete the morning's video to make room for the afternoon's.
        room = {} if table.store.has_deals else {"quota_mb": min(shutil.disk_usage(data).total // MB, 10**7)}
        try:
            table.change_settings(room | changes)
        except Refused as error:
            raise UnusableInput(f"{settings}: {error}" if settings else str(error)) from None
        site = Site(table, listener, services.preset_token())
        for files in recordings(paths):
            name = name_of(os.path.relpath(files[0], folder))
            table.reviews.open_in_place(name, [Path(file) for file in files], mirror)
        url = f"{site.url}/referee#pair={site.pairing.invite().secret}"
        print(f"Service:        {site.url}/\nReferee's page: {url}", flush=True)
        print(f"Ctrl-C stops it. The rulings are kept in {name_of(data)}.", file=sys.stderr)
        if not no_browser:
            services.open_browser(url)
        site.run()
