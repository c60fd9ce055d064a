"""The pages' own files."""

from pathlib import Path

from starlette.responses import Response
from starlette.routing import Route

from wallwatch_device import drawing, locale
from wallwatch_device.locale import LANGUAGES
from wallwatch_device.store.refusals import NotFound
from wallwatch_device.web.access import Access, Who, json_response
from wallwatch_engine.wording.phrase import _

PAGES = Path(__file__).parent / "pages"
# Not from the system's list, which on some machines calls scripts plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_FILES = {file.relative_to(PAGES).as_posix(): file for file in PAGES.rglob("*") if file.suffix in _TYPES}
_FILES["gettext.js"] = Path(locale.__file__).with_name("gettext.js")
_FILES |= {name: Path(drawing.__file__).with_name(name) for name in ("walls.css", "walls.js")}
_CATALOGUES = {f"catalogue-{language}.json": language for language in LANGUAGES}


def page(name: str) -> Response:
    if name in _CATALOGUES:
        return json_response(locale.page_catalogue(_CATALOGUES[name]))
    if name not in _FILES:
        raise NotFound(_("There is no such page."))
    return Response(_FILES[name].read_bytes(), media_type=_TYPES[_FILES[name].suffix])


def referee_page(script: str, *styles: str) -> bytes:
    """A table and a hall have one page. `script` chooses its views."""
    own = [f'<link rel="stylesheet" href="/pages/{name}">' for name in styles]
    own.append(f'<script type="module" src="/pages/{script}"></script>')
    return _FILES["referee.html"].read_bytes().replace(b"<!-- own files -->", "\n".join(own).encode())


def asset_route(access: Access) -> Route:
    """They hold no data, and a phone that films or practises is no referee."""
    return access.route("GET", "/pages/{name:path}", lambda call: page(call.part("name")), Who.ANYONE)
