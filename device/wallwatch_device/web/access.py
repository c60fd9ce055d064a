"""Says who may use each route, and reads request bodies within limits."""

import asyncio
import inspect
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from typing import TypeVar

import msgspec
from msgspec.inspect import IntType, type_info
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import Response
from starlette.routing import Route

from wallwatch_device.errors import UnusableInput
from wallwatch_device.locale import LANGUAGES, say
from wallwatch_device.store.causes import invalid, why
from wallwatch_device.store.refusals import (
    Conflict,
    Invalid,
    NoRoom,
    NotFound,
    Refused,
    Stale,
    TooLarge,
    TooMany,
)
from wallwatch_device.store.views import entry_view
from wallwatch_device.web.addresses import is_loopback
from wallwatch_device.web.pairing import Pairing, Referee, WrongCode
from wallwatch_device.web.queues import Queue
from wallwatch_device.web.readers import READABLE, Reader
from wallwatch_engine.wording.phrase import _

T = TypeVar("T")

MOST_JSON_BYTES = 64_000
SILENCE_S = 20.0
"""A body that pauses for this long is given up."""
SLOWEST_BYTES_PER_S = 10_000
"""So is one that falls that long behind this rate."""
_COOKIE_S = 400 * 86_400


class Unpaired(Refused):
    pass


class _Stalled(Refused):
    pass


class _NotJson(Refused):
    pass


_STATUS: dict[type[Exception], int] = {
    Unpaired: 401,
    WrongCode: 403,
    NotFound: 404,
    _Stalled: 408,
    Conflict: 409,
    Stale: 409,
    TooLarge: 413,
    _NotJson: 415,
    TooMany: 429,
    NoRoom: 507,
}
_RELAYED = ("forwarded", "x-forwarded-for", "x-real-ip")


class Who(Enum):
    ANYONE = auto()
    DISPLAY = auto()
    """The device itself, or a referee."""
    REFEREE = auto()


@dataclass(frozen=True)
class Call:
    """A request that was let in."""

    request: Request
    referee: Referee | None
    body: bytes
    reader: Reader | None = None

    @property
    def by(self) -> str:
        return self.referee.name if self.referee else ""

    @property
    def caller(self) -> Referee:
        """On a route for referees."""
        assert self.referee
        return self.referee

    @property
    def language(self) -> str:
        language = self.request.query_params.get("language", "en")
        if language not in LANGUAGES:
            raise Refused(_("The languages are {codes}.", codes=", ".join(LANGUAGES)))
        return language

    def part(self, name: str) -> str:
        return str(self.request.path_params[name])

    def json(self, kind: type[T]) -> T:
        # A form on another site cannot send this type.
        if self.request.headers.get("content-type", "").partition(";")[0].strip() != "application/json":
            raise _NotJson(_("Send JSON, with Content-Type: application/json."))
        try:
            return msgspec.json.decode(self.body, type=kind)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise invalid(error) from None

    def query(self, kind: type[T]) -> T:
        asked = self.request.query_params.items()
        given = {name: value for name, value in asked if value and name not in ("language", "token")}
        try:
            return msgspec.convert(_with_numbers(given, kind), kind, strict=False)
        except msgspec.ValidationError as error:
            raise invalid(error) from None


Handler = Callable[[Call], object | Awaitable[object]]


class GuardedRoute(Route):
    """It keeps what the API's description is made from."""

    def __init__(
        self,
        method: str,
        path: str,
        endpoint: Callable[[Request], Awaitable[Response]],
        handler: Handler,
        who: Who,
    ) -> None:
        super().__init__(path, endpoint, methods=[method])
        self.method, self.handler, self.who = method, handler, who


class Access:
    """Every route is made here, so that none can forget to say who it is for."""

    def __init__(self, pairing: Pairing, cookie: str) -> None:
        self.pairing = pairing
        self._plain_cookie = cookie
        # A browser takes a cookie of such a name only over HTTPS, and sends it only so.
        self._secure_cookie = f"__Host-{cookie}"

    def route(
        self,
        method: str,
        path: str,
        handler: Handler,
        who: Who = Who.REFEREE,
        most_bytes: int = MOST_JSON_BYTES,
        queue: Queue | None = None,
    ) -> Route:
        """A plain handler runs on a thread, with the body read. An async one reads the body itself.

        It gives a response, or anything that can be written as JSON. Heavy work needs a `queue`.
        """

        async def endpoint(request: Request) -> Response:
            try:
                call = await self._admit(request, method, path, who)
                language = call.language  # First, or a write is stored, then refused.
                if inspect.iscoroutinefunction(handler):
                    return _as_response(await handler(call), language)
                with queue.place() if queue else nullcontext():
                    body = b"".join([chunk async for chunk in chunks(request, most_bytes)])
                    run = queue.run if queue else run_in_threadpool
                    return await run(lambda: _as_response(handler(replace(call, body=body)), language))
            except (Refused, UnusableInput) as error:
                return refusal(error, reader_language(request))
            except MemoryError:
                return refusal(
                    NoRoom(_("The device has too little memory for that.")), reader_language(request)
                )

        return GuardedRoute(method, path, endpoint, handler, who)

    def set_cookie(self, request: Request, response: Response, token: str) -> None:
        secure = request.url.scheme == "https"
        name = self._secure_cookie if secure else self._plain_cookie
        response.set_cookie(name, token, _COOKIE_S, secure=secure, httponly=True, samesite="strict")

    def renew_cookie(self, call: Call, response: Response) -> None:
        """A phone that was paired over plain HTTP has shown its token to the network, and gets another."""
        cookies = call.request.cookies
        if call.request.url.scheme != "https" or not call.referee:
            return
        if self._secure_cookie in cookies:
            self.set_cookie(call.request, response, cookies[self._secure_cookie])
        elif self._plain_cookie in cookies and not is_loopback(address(call.request)):
            self.set_cookie(call.request, response, self.pairing.next_token(call.referee))
            response.delete_cookie(self._plain_cookie)

    async def _admit(self, request: Request, method: str, path: str, who: Who) -> Call:
        scheme, _space, bearer = request.headers.get("authorization", "").partition(" ")
        cookie = request.cookies.get(self._secure_cookie) or request.cookies.get(self._plain_cookie)
        token = bearer.strip() if scheme.lower() == "bearer" else cookie
        # A browser's EventSource sets no header. Only a read-only token may stand in an address.
        if reader := self.pairing.readers.identify(request.query_params.get("token") or token or ""):
            if who is not Who.ANYONE and (method != "GET" or path not in READABLE[reader.scope]):
                raise WrongCode(_("This read-only token does not reach that far."))
            return Call(request, None, b"", reader)
        referee = self.pairing.identify(token, address(request)) if token else None
        request.state.connection.of_referee = bool(referee)
        if token and referee and self.pairing.is_first_use(token):
            await run_in_threadpool(self.pairing.note_first_use, token)
        if referee or who is Who.ANYONE or (who is Who.DISPLAY and from_device(request)):
            return Call(request, referee, b"")
        raise Unpaired(_("This needs a paired referee."))


def address(request: Request) -> str:
    return request.client.host if request.client else ""


def from_device(request: Request) -> bool:
    """A proxy on the device would make every visitor look local, so relayed requests never count."""
    local = address(request) in ("127.0.0.1", "::1", "::ffff:127.0.0.1")
    return local and not any(header in request.headers for header in _RELAYED)


def chunks(request: Request, most_bytes: int) -> AsyncIterator[bytes]:
    """A body that states a length past the limit is refused at once, unread."""
    limit = f"{most_bytes / 1e6:g} MB" if most_bytes >= 1e6 else f"{most_bytes / 1e3:g} kB"
    too_large = TooLarge(_("That is too large: the limit is {limit}.", limit=limit))
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise too_large
    return _chunks(request, most_bytes, too_large)


async def _chunks(request: Request, most_bytes: int, too_large: TooLarge) -> AsyncIterator[bytes]:
    stream, size, patience_s = request.stream(), 0, SILENCE_S
    try:
        while True:
            asked_at = time.monotonic()
            if not (chunk := await asyncio.wait_for(anext(stream), patience_s)):
                return
            earned_s = len(chunk) / SLOWEST_BYTES_PER_S - (time.monotonic() - asked_at)
            patience_s = min(SILENCE_S, patience_s + earned_s)
            if (size := size + len(chunk)) > most_bytes:
                raise too_large
            yield chunk
    except (TimeoutError, ClientDisconnect):
        raise _Stalled(_("The request stopped before its end.")) from None


def reader_language(request: HTTPConnection) -> str:
    """The one that is asked for, or else the browser's."""
    tags = request.headers.get("accept-language", "").lower().split(",")
    wanted = [request.query_params.get("language", ""), *(tag.strip()[:2] for tag in tags)]
    return next((code for code in wanted if code in LANGUAGES), "en")


def json_response(value: object, status: int = 200, language: str = "en") -> Response:
    """Phrases in it are put into the language."""
    content = msgspec.json.encode(value, enc_hook=partial(say, language=language))
    return Response(content, status, media_type="application/json")


def refusal(error: Exception, language: str) -> Response:
    status = _STATUS.get(type(error), 400)
    told: dict[str, object] = {"error": why(error)}
    if isinstance(error, Stale):
        told["since"] = [entry_view(entry, language) for entry in error.since]
    if isinstance(error, Invalid) and error.field:
        told["field"] = error.field
    response = json_response(told, status, language)
    hang_up = {"connection": "close"}
    extra = {401: {"www-authenticate": "Bearer"}, 408: hang_up, 413: hang_up, 429: {"retry-after": "60"}}
    response.headers.update(extra.get(status, {}))
    return response


def _as_response(result: object, language: str) -> Response:
    if isinstance(result, Response):
        return result
    return json_response({} if result is None else result, language=language)


def _with_numbers(given: dict[str, str], kind: type) -> dict[str, object]:
    """People type 01 for 1, which is no number in JSON."""
    numeric = {
        field.encode_name
        for field in getattr(type_info(kind), "fields", ())
        if any(isinstance(each, IntType) for each in getattr(field.type, "types", [field.type]))
    }
    return {
        name: int(text) if name in numeric and text.isdecimal() and len(text) < 20 else text
        for name, text in given.items()
    }
