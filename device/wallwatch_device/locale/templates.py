"""Jinja, with the three calls and the engine's names."""

import jinja2

from wallwatch_device.locale import language_tag, say
from wallwatch_engine import wording
from wallwatch_engine.wording.phrase import Phrase, _, join, ngettext, pgettext


def templates(language: str, loader: jinja2.BaseLoader | None = None) -> jinja2.Environment:
    """Each phrase that they print is put into the language."""
    environment = jinja2.Environment(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: say(value, language) if isinstance(value, Phrase) else value,
    )
    environment.globals.update(_=_, ngettext=ngettext, pgettext=pgettext, join=join, wording=wording)
    environment.globals.update(language=language_tag(language))
    return environment
