"""`wallwatch serve` and `wallwatch demo`: the table service."""

import math
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from wallwatch_device.cli import options, services
from wallwatch_device.errors import UnusableInput

PORT = 8470
SAMPLE = Path(__file__).parents[1] / "samples" / "wrong-break.mp4"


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
    port: services.Port = PORT,
    data: services.DataFolder = None,
    rules: options.Rules = None,
    kind: options.Table = None,
    settings: services.SettingsFile = None,
    allow_host: services.HostNames = None,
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

    services.act_as_service()
    changes = services.changes_asked(settings, rules, kind)
    if hall and not join:
        raise UnusableInput("--hall needs --join, with the code that the hall prints")
    try:
        hall_address = Address.read(hall) if hall else None
    except Refused as error:
        raise UnusableInput(f"--hall: {error}") from None
    camera = camera or ("pi" if pi.installed() else "none")
    source = None if camera.lower() == "none" else camera_named(camera)
    with listen(host or ("0.0.0.0" if source else "127.0.0.1"), port) as listener:
        table = Table(data or services.usual_data_folder("wallwatch"), source)
        try:
            table.change_settings(changes)
        except Refused as error:
            field = error.field if isinstance(error, Invalid) else None
            raise UnusableInput(": ".join(map(str, filter(None, [settings, field, error])))) from None
        site = Site(table, listener, services.preset_token(), allow_host or ())
        if join:
            site.link.join_when_possible(join, hall_address)
        services.follow_pair_option(site.pairing, pair)
        shared = network_urls(listener)[0]
        print(f"Table display:  {site.url}/\nReferee's page: {shared}/referee")
        print(f"Practice:       {shared}/practice", flush=True)
        if source is None:
            print("No camera: recordings can be uploaded on the referee's page.", file=sys.stderr)
        if site.phone:
            print("Open the table display, and scan its code with the phone that will film.", file=sys.stderr)
            if sys.stdout.isatty():
                services.open_browser(site.url)
        site.run()


def demo(
    no_browser: services.NoBrowser = False,
    host: services.Host = "127.0.0.1",
    port: services.Port = 0,
    language: options.Language = "en",
) -> None:
    """Play a bundled clip, with a mistake in it, through the live service."""
    from wallwatch_device.media.cameras.file import FileCamera
    from wallwatch_device.table.service import Table
    from wallwatch_device.table.site import Site
    from wallwatch_device.web.addresses import listen

    services.act_as_service()
    with listen(host, port) as listener, TemporaryDirectory(prefix="wallwatch-demo-") as folder:
        # On a busy machine the clip slows down. It must not skip the moment that it is here to show.
        table = Table(Path(folder), FileCamera(SAMPLE, patience_s=math.inf))
        table.change_settings({"guided": True, "language": language, "rules": "mcr-thrower-wall"})
        site = Site(table, listener, services.preset_token())
        code = site.pairing.new_recovery_code()
        print(f"Table display:  {site.url}/\nReferee's page: {site.url}/referee#pair={code}", flush=True)
        print("The wall is broken one stack too late, 12 seconds in. Ctrl-C stops the demo.", file=sys.stderr)
        if not no_browser:
            services.open_browser(site.url)
        site.run()
