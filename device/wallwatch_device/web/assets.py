"""The pages' own files."""

from functools import cache
from pathlib import Path

import msgspec
from starlette.responses import Response
from starlette.routing import Route

from wallwatch_device import locale
from wallwatch_device.locale import LANGUAGES, say
from wallwatch_device.store.refusals import NotFound
from wallwatch_device.web.access import Access, Who, json_response
from wallwatch_engine import wording
from wallwatch_engine.names import FACES
from wallwatch_engine.wording.phrase import _

PAGES = Path(__file__).parent / "pages"
# Not from the system's list, which on some machines calls scripts plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".json": "application/json"}
_FILES = {file.relative_to(PAGES).as_posix(): file for file in PAGES.rglob("*") if file.suffix in _TYPES}
_FILES["gettext.js"] = Path(locale.__file__).with_name("gettext.js")
_CATALOGUES = {f"catalogue-{language}.json": language for language in LANGUAGES}


def page(name: str) -> Response:
    if name in _CATALOGUES:
        return json_response(locale.page_catalogue(_CATALOGUES[name]))
    if name not in _FILES:
        raise NotFound(_("There is no such page."))
    content = _words() if name == "words.json" else _FILES[name].read_bytes()
    return Response(content, media_type=_TYPES[_FILES[name].suffix])


def phrase(language: str, key: str, **values: object) -> str:
    """One of the pages' words, for a page that is made here."""
    texts = dict(zip(LANGUAGES, _phrases()[key], strict=False))
    return texts.get(language, texts["en"]).format_map(values)


@cache
def _phrases() -> dict[str, list[str]]:
    return msgspec.json.decode(_FILES["words.json"].read_bytes(), type=dict[str, list[str]])


@cache
def _words() -> bytes:
    """The pages' own, and the engine's names for the faces."""
    faces = {
        f"face.{face}": [say(wording.face_name(face), language) for language in LANGUAGES]
        for face in (*FACES, "bonus")
    }
    return msgspec.json.encode(_phrases() | faces)


def referee_page(script: str, *styles: str) -> bytes:
    """A table and a hall have one page. `script` chooses its views."""
    own = [f'<link rel="stylesheet" href="/pages/{name}">' for name in styles]
    own.append(f'<script type="module" src="/pages/{script}"></script>')
    return _FILES["referee.html"].read_bytes().replace(b"<!-- own files -->", "\n".join(own).encode())


def asset_route(access: Access) -> Route:
    """They hold no data, and a phone that films or practises is no referee."""
    return access.route("GET", "/pages/{name:path}", lambda call: page(call.part("name")), Who.ANYONE)
