"""`wallwatch hall`: one view of many tables."""

from pathlib import Path
from typing import Annotated

import typer

from wallwatch_device.cli import options, services
from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files.files import read_file

PORT = 8480


def hall(
    host: services.Host = "0.0.0.0",
    port: services.Port = PORT,
    data: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Where the tournament and its keys are kept.")
    ] = None,
    rules: options.Rules = None,
    settings: services.SettingsFile = None,
    broker_port: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=65535, help="For the hall's own Mosquitto. By default 8883."),
    ] = None,
    broker: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Use this MQTT broker, and start none.")
    ] = None,
    broker_ca: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Who signed that broker's certificate, if not the hall."),
    ] = None,
    allow_host: services.HostNames = None,
    pair: Annotated[
        bool, typer.Option("--pair", help="Once, let this laptop's browser pair, as at first start.")
    ] = False,
) -> None:
    """Join many tables: one queue of findings, one clock and one ruleset.

    WALLWATCH_TOKEN presets a referee's token.
    """
    from wallwatch_device.hall.broker import PORT as BROKER_PORT
    from wallwatch_device.hall.service import Hall
    from wallwatch_device.hall.site import HallSite
    from wallwatch_device.store.refusals import Refused
    from wallwatch_device.web.addresses import listen, network_urls
    from wallwatch_device.web.link.discovery import announced
    from wallwatch_device.web.link.joining import Address
    from wallwatch_device.web.link.messages import SHARED_SETTINGS

    if broker_port if broker else broker_ca:
        raise UnusableInput("--broker-ca goes with --broker, and --broker-port without it")
    services.act_as_service()
    readers = {
        name: reader
        for name, reader in services.TABLE_SETTINGS.items()
        if name.partition(".")[0] in (*SHARED_SETTINGS, "name", "format")
    }
    changes = services.changes_asked(settings, rules, readers=readers)
    authority = _read_authority(broker_ca) if broker_ca else None
    with listen(host, port) as listener:
        here = Address(*listener.getsockname()[:2])
        try:
            other = Address.read(broker, BROKER_PORT) if broker else None
            service = Hall(data or services.usual_data_folder("wallwatch-hall"))
            service.change_settings(changes)
        except Refused as error:
            raise UnusableInput(str(error)) from None
        site = HallSite(service, listener, services.preset_token(), allow_host or ())
        services.follow_pair_option(site.pairing, pair)
        with service.running(here.host, broker_port, other, authority), announced(service.authority.id, here):
            print(f"On this laptop:   {site.url}/\nReferees' page:   {network_urls(listener)[0]}/referee")
            print(f"Tables join with: wallwatch serve --join {service.code}", flush=True)
            site.run()


def _read_authority(path: Path) -> str:
    import ssl

    try:
        text = read_file(path, 1).decode("ascii", "ignore")
        ssl.create_default_context(cadata=text)
    except UnusableInput as error:
        raise UnusableInput(f"{path}: {error}") from None
    except (ssl.SSLError, ValueError):
        raise UnusableInput(f"{path}: this is not a certificate in PEM form") from None
    return text
