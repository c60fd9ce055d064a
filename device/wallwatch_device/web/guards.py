"""What every request must pass before any route sees it."""

import ipaddress
import re
import socket
from collections.abc import Iterable

from starlette.datastructures import URL, Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wallwatch_device.web.access import json_response, reader_language
from wallwatch_device.web.addresses import is_loopback
from wallwatch_engine.wording.phrase import Phrase, _

POLICY = "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; frame-ancestors 'none'"
_HEADERS = {
    "content-security-policy": POLICY,
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}
_PAGES = ("/", "/referee", "/camera", "/practice", "/overlay")
_HOST = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[a-z0-9_.-]+?)\.?)(?::\d+)?")


class Guards:
    """Refuses requests that another site made a browser send, directly or by DNS rebinding.

    Off the loopback address, plain HTTP only redirects.
    """

    def __init__(self, app: ASGIApp, host_names: Iterable[str] = ()) -> None:
        self._app = app
        own = socket.gethostname().lower()
        self._names = {"localhost", own, *(name.lower().rstrip(".") for name in host_names)}
        # Avahi adds a number to the name when it believes that it is taken.
        self._mdns = re.compile(re.escape(own.split(".")[0]) + r"(-\d+)?\.local")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self._app
        in_clear = scope["scheme"] == "http" and not is_loopback(scope["server"][0])
        if in_clear and self._is_ours(Headers(scope=scope).get("host", "").lower()):
            answer = RedirectResponse(URL(scope={**scope, "scheme": "https"}), 307)
        elif (in_clear or scope["path"] != "/healthz") and (objection := self._objection(scope)):
            answer = json_response({"error": objection}, 403, reader_language(HTTPConnection(scope)))
        await answer(scope, receive, send_with_headers)

    def _objection(self, scope: Scope) -> Phrase | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            return _(
                "This device does not answer to that name. Use its address, or add it with --allow-host."
            )
        followed_a_link = scope["method"] == "GET" and scope["path"] in _PAGES
        other_site = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not followed_a_link
        origin = headers.get("origin")
        if other_site or (origin and origin.lower() not in (f"http://{host}", f"https://{host}")):
            return _("Requests from other sites are refused.")
        return None

    def _is_ours(self, host: str) -> bool:
        parts = _HOST.fullmatch(host)
        if not parts:
            return False
        name = parts["v6"] or parts["name"]
        try:
            ipaddress.ip_address(name)
        except ValueError:
            return name in self._names or bool(self._mdns.fullmatch(name))
        return True
