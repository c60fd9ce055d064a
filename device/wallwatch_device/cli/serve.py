"""`wallwatch serve` and `wallwatch demo`: the table service."""

import logging
import math
import os
import sys
import threading
import webbrowser
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wallwatch_device.cli import options
from wallwatch_device.errors import UnusableInput
from wallwatch_device.locale import LANGUAGES
from wallwatch_device.media.files import values
from wallwatch_device.media.files.settings import RULESET_SETTINGS, Readers, read_settings

if TYPE_CHECKING:
    from wallwatch_device.web.pairing import Pairing

PORT = 8470
SAMPLE = Path(__file__).parents[1] / "samples" / "wrong-break.mp4"

Host = Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")]
Port = Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")]
DataFolder = Annotated[Path | None, typer.Option(metavar="FOLDER", help="Where deals and pictures are kept.")]
SettingsFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Settings to apply at each start.")]
HostNames = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Another name that this device goes by.")
]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the address.")]
_MODES = ("tournament", "coach", "trial")
TABLE_SETTINGS: Readers = {
    **RULESET_SETTINGS,
    "name": str,
    "language": lambda text: values.one_of(text, tuple(LANGUAGES), "a language"),
    "mode": lambda text: values.one_of(text, _MODES, "a mode"),
    "display_side": values.side,
    "screen_turn": values.whole,
    "recording": values.flag,
    "retention_days": values.whole,
    "quota_mb": values.whole,
}


def serve(
    camera: Annotated[
        str | None,
        typer.Option(
            metavar="pi|phone|usb:N|URL|FILE|none",
            envvar="WALLWATCH_CAMERA",
            help="By default a Pi's camera, if picamera2 is installed. With none, it reviews uploads only.",
        ),
    ] = None,
    host: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS", help="Where to listen. By default everywhere; with no camera, 127.0.0.1."
        ),
    ] = None,
    port: Port = PORT,
    data: DataFolder = None,
    rules: options.Rules = None,
    kind: options.Table = None,
    settings: SettingsFile = None,
    allow_host: HostNames = None,
    join: Annotated[
        str | None,
        typer.Option(metavar="CODE", envvar="WALLWATCH_JOIN", help="Join the hall that has this code."),
    ] = None,
    hall: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Where that hall is. By default it is looked for.")
    ] = None,
    pair: Annotated[
        bool, typer.Option("--pair", help="Once, show a pairing code on the display, as at first start.")
    ] = False,
) -> None:
    """Watch a table all day, with a display for the players and a page for the referee.

    WALLWATCH_TOKEN presets a referee's token.
    """
    from wallwatch_device.media.cameras import camera_named, pi
    from wallwatch_device.store.refusals import Invalid, Refused
    from wallwatch_device.table.service import Table
    from wallwatch_device.table.site import Site
    from wallwatch_device.web.addresses import listen, network_urls
    from wallwatch_device.web.link.joining import Address

    act_as_service()
    changes = as_changes(read_settings(settings, TABLE_SETTINGS) if settings else {}, rules, kind)
    if hall and not join:
        raise UnusableInput("--hall needs --join, with the code that the hall prints")
    try:
        hall_address = Address.read(hall) if hall else None
    except Refused as error:
        raise UnusableInput(f"--hall: {error}") from None
    camera = camera or ("pi" if pi.installed() else "none")
    source = None if camera.lower() == "none" else camera_named(camera)
    with listen(host or ("0.0.0.0" if source else "127.0.0.1"), port) as listener:
        table = Table(data or usual_data_folder("wallwatch"), source)
        try:
            table.change_settings(changes)
        except Refused as error:
            field = error.field if isinstance(error, Invalid) else None
            raise UnusableInput(": ".join(map(str, filter(None, [settings, field, error])))) from None
        site = Site(table, listener, preset_token(), allow_host or ())
        if join:
            site.link.join_when_possible(join, hall_address)
        follow_pair_option(site.pairing, pair)
        shared = network_urls(listener)[0]
        print(f"Table display:  {site.url}/\nReferee's page: {shared}/referee")
        print(f"Practice:       {shared}/practice", flush=True)
        if source is None:
            print("No camera: recordings can be uploaded on the referee's page.", file=sys.stderr)
        if site.phone:
            print("Open the table display, and scan its code with the phone that will film.", file=sys.stderr)
            if sys.stdout.isatty():
                open_browser(site.url)
        site.run()


def demo(
    no_browser: NoBrowser = False,
    host: Host = "127.0.0.1",
    port: Port = 0,
    language: options.Language = "en",
) -> None:
    """Play a bundled clip, with a mistake in it, through the live service."""
    from wallwatch_device.media.cameras.file import FileCamera
    from wallwatch_device.table.service import Table
    from wallwatch_device.table.site import Site
    from wallwatch_device.web.addresses import listen

    act_as_service()
    with listen(host, port) as listener, TemporaryDirectory(prefix="wallwatch-demo-") as folder:
        # On a busy machine the clip slows down. It must not skip the moment that it is here to show.
        table = Table(Path(folder), FileCamera(SAMPLE, patience_s=math.inf))
        table.change_settings({"guided": True, "language": language, "rules": "mcr-thrower-wall"})
        site = Site(table, listener, preset_token())
        code = site.pairing.new_recovery_code()
        print(f"Table display:  {site.url}/\nReferee's page: {site.url}/referee#pair={code}", flush=True)
        print("The wall is broken one stack too late, 12 seconds in. Ctrl-C stops the demo.", file=sys.stderr)
        if not no_browser:
            open_browser(site.url)
        site.run()


def open_browser(url: str) -> None:
    threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def as_changes(found: dict[str, Any], rules: str | None, table: str | None) -> dict[str, Any]:
    """From the names of a settings file to those of the table's settings."""
    changes: dict[str, Any] = {}
    for name, value in found.items():
        heading, _, within = name.partition(".")
        if within:
            changes.setdefault(heading, {})[within] = value
        elif name != "format":
            changes[name] = value
    return changes | {name: given for name, given in (("rules", rules), ("table", table)) if given}


def usual_data_folder(name: str) -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / name


def preset_token() -> str | None:
    return os.environ.get("WALLWATCH_TOKEN", "").strip() or None


def follow_pair_option(pairing: "Pairing", given: bool) -> None:
    if not pairing.follow_pair_option(given, typed=bool(sys.stdin and sys.stdin.isatty())) and given:
        print("--pair has acted already. To use it again, first start once without it.", file=sys.stderr)
    elif pairing.is_shut:
        print("No phone is paired. Type a recovery code on one, or start with --pair.", file=sys.stderr)


def act_as_service() -> None:
    """It logs to standard error, and no other account can read what it writes."""
    os.umask(0o077)
    logging.basicConfig(format="wallwatch: %(message)s")
    logging.getLogger("wallwatch_device").setLevel(logging.INFO)
