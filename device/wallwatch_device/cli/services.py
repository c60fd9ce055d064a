"""What the commands that run a service share: their options, their settings and their process."""

import logging
import os
import sys
import threading
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wallwatch_device.locale import LANGUAGES
from wallwatch_device.media.files import values
from wallwatch_device.media.files.settings import RULESET_SETTINGS, Readers, read_settings

if TYPE_CHECKING:
    from wallwatch_device.web.pairing import Pairing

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


def open_browser(url: str) -> None:
    threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def changes_asked(
    settings: Path | None, rules: str | None, table: str | None = None, readers: Readers = TABLE_SETTINGS
) -> dict[str, Any]:
    """From the names of a settings file to those of the table's settings."""
    changes: dict[str, Any] = {}
    for name, value in (read_settings(settings, readers) if settings else {}).items():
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
