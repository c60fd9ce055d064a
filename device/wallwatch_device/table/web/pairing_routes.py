"""Pairing a phone, and the page that an unpaired one gets."""

import base64
import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated

import segno
from msgspec import Meta, Struct
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from wallwatch_device.table.names import Name
from wallwatch_device.table.web.access import Access, Call, Who, address, from_device, json_response
from wallwatch_device.table.web.assets import PAGES
from wallwatch_device.table.web.guards import POLICY
from wallwatch_device.table.web.pairing import INVITATION_S, Invitation

_COOKIE_S = 400 * 86_400


class _Attempt(Struct, forbid_unknown_fields=True):
    code: Annotated[str, Meta(max_length=64)]
    name: Name = ""


@dataclass(frozen=True)
class InvitationCard:
    pin: str
    url: str
    qr: str
    """A picture, as a data URL."""
    valid_s: int = INVITATION_S


@lru_cache(maxsize=2)
def card(invitation: Invitation, base_url: str) -> InvitationCard:
    # After "#", the secret stays out of logs and headers.
    url = f"{base_url}/referee"
    qr = segno.make_qr(f"{url}#pair={invitation.secret}", error="m").svg_data_uri(
        light="white", omitsize=True
    )
    return InvitationCard(invitation.pin, url, qr)


def pairing_routes(access: Access, network_url: Callable[[], str], referee_page: bytes) -> list[Route]:
    pairing = access.pairing
    pair_html, pair_policy = _pair_page()

    def referee_or_pair_page(call: Call) -> Response:
        if call.referee:
            return HTMLResponse(referee_page)
        return HTMLResponse(
            pair_html, 401, {"content-security-policy": pair_policy, "www-authenticate": "Bearer"}
        )

    def pair(call: Call) -> Response:
        attempt = call.json(_Attempt)
        paired = pairing.pair(attempt.code, attempt.name, address(call.request))
        response = json_response(paired)
        response.set_cookie(access.cookie, paired.token, _COOKIE_S, httponly=True, samesite="strict")
        return response

    def invite(call: Call) -> InvitationCard:
        # The address that this phone used is one that phones can reach.
        here = network_url() if from_device(call.request) else str(call.request.base_url).rstrip("/")
        return card(pairing.invite(), here)

    return [
        access.route("GET", "/referee", referee_or_pair_page, Who.ANYONE),
        access.route("POST", "/api/v1/pair", pair, Who.ANYONE, most_bytes=1000),
        access.route("POST", "/api/v1/invitations", invite),
        access.route(
            "GET", "/api/v1/referees", lambda call: {"you": call.referee, "referees": pairing.referees()}
        ),
        access.route("DELETE", "/api/v1/referees/{id}", lambda call: pairing.revoke(call.part("id"))),
        access.route(
            "POST", "/api/v1/recovery-code", lambda _: {"recovery_code": pairing.new_recovery_code()}
        ),
    ]


def _pair_page() -> tuple[str, str]:
    """The page and its policy. It holds its own style, script and words: strangers fetch nothing else."""
    words = json.loads((PAGES / "words.json").read_text("utf-8"))
    own_words = json.dumps({key: texts for key, texts in words.items() if key.startswith("pair.")})
    html = (PAGES / "pair.html").read_text("utf-8")
    html = html.replace("/* style */", (PAGES / "base.css").read_text("utf-8")).replace(
        "{/* words */}", own_words
    )
    policy = POLICY
    for tag, content in re.findall(r"<(script|style)[^>]*>(.*?)</\1>", html, re.DOTALL):
        digest = base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()
        policy += f"; {tag}-src 'sha256-{digest}'"
    return html, policy
