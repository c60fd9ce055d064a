"""Pairing a phone, and the page that an unpaired one gets."""

import base64
import hashlib
import re
import socket
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Literal

from msgspec import Meta, Struct
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from wallwatch_device.locale import LANGUAGES
from wallwatch_device.locale.templates import templates
from wallwatch_device.store.names import Name
from wallwatch_device.web.access import (
    Access,
    Call,
    Who,
    address,
    from_device,
    json_response,
    reader_language,
)
from wallwatch_device.web.addresses import network_urls, qr_code
from wallwatch_device.web.assets import PAGES
from wallwatch_device.web.guards import POLICY
from wallwatch_device.web.pairing import INVITATION_S, PRESET, Invitation
from wallwatch_device.web.tls import Certificate


class _Attempt(Struct, forbid_unknown_fields=True):
    code: Annotated[str, Meta(max_length=64)]
    name: Name = ""
    attempt: Annotated[str, Meta(pattern=r"^(.{16,64})?\Z")] = ""


class _End(Struct, forbid_unknown_fields=True):
    end: Literal["event"]


@dataclass(frozen=True)
class InvitationCard:
    pin: str
    url: str
    qr: str
    """A picture, as a data URL."""
    other_url: str | None
    """For a phone that cannot look the name up."""
    fingerprint: str
    valid_s: int = INVITATION_S


def card(invitation: Invitation, fingerprint: str, base_url: str, other: str | None = None) -> InvitationCard:
    # After "#", the secret stays out of logs and headers.
    url = f"{base_url}/referee"
    qr = qr_code(f"{url}#pair={invitation.secret}")
    return InvitationCard(invitation.pin, url, qr, other and f"{other}/referee", fingerprint)


def pairing_routes(
    access: Access,
    listener: socket.socket,
    certificate: Certificate,
    referee_page: bytes,
    end_event: Callable[[], None],
) -> list[Route]:
    pairing = access.pairing

    def referee_or_pair_page(call: Call) -> Response:
        if call.referee:
            access.renew_cookie(call, response := HTMLResponse(referee_page))
            return response
        html, policy = _pair_page(reader_language(call.request))
        return HTMLResponse(html, 401, {"content-security-policy": policy, "www-authenticate": "Bearer"})

    def pair(call: Call) -> Response:
        attempt = call.json(_Attempt)
        paired = pairing.pair(
            attempt.code, attempt.name, address(call.request), attempt.attempt, call.language
        )
        response = json_response(paired)
        access.set_cookie(call.request, response, paired.token)
        return response

    def invite(call: Call) -> InvitationCard:
        # The address that this phone used is one that phones can reach.
        here = network_urls(listener) if from_device(call.request) else [str(call.request.base_url)[:-1]]
        return card(pairing.invite(call.caller), certificate.fingerprint, *here)

    def referees(call: Call) -> object:
        return {
            "you": call.referee,
            "referees": pairing.referees(),
            "preset": PRESET if pairing.has_preset else None,
            "visits": pairing.visits.copy(),
            "recovery": pairing.recovery_view(call.caller),
            "fingerprint": certificate.fingerprint,
        }

    def revoke(call: Call) -> object:
        return {"recovery_code": pairing.revoke(call.part("id"), call.caller)}

    def renew(call: Call) -> object:
        return {"recovery_code": pairing.new_recovery_code(call.caller)}

    def end(call: Call) -> object:
        call.json(_End)
        end_event()
        return {"recovery_code": pairing.sign_all_out(call.caller)}

    def authority(_: Call) -> Response:
        return Response(certificate.authority, media_type="application/x-x509-ca-cert")

    return [
        access.route("GET", "/referee", referee_or_pair_page, Who.ANYONE),
        access.route("GET", "/wallwatch.crt", authority, Who.ANYONE),
        access.route("POST", "/api/v1/pair", pair, Who.ANYONE, most_bytes=1000),
        access.route("POST", "/api/v1/invitations", invite),
        access.route("GET", "/api/v1/referees", referees),
        access.route("DELETE", "/api/v1/referees/{id}", revoke),
        access.route("POST", "/api/v1/recovery-code", renew),
        access.route(
            "POST", "/api/v1/recovery-code/written", lambda call: pairing.recovery_code_written(call.caller)
        ),
        access.route("POST", "/api/v1/event/end", end),
    ]


@cache
def _pair_page(language: str) -> tuple[str, str]:
    """The page and its policy. It holds its own style, script and words: strangers fetch nothing else."""
    template = templates(language).from_string((PAGES / "pair.html").read_text("utf-8"))
    html = template.render(style=(PAGES / "base.css").read_text("utf-8"), languages=list(LANGUAGES))
    policy = POLICY
    for tag, content in re.findall(r"<(script|style)[^>]*>(.*?)</\1>", html, re.DOTALL):
        digest = base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()
        policy += f"; {tag}-src 'sha256-{digest}'"
    return html, policy
