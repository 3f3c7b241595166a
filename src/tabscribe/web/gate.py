"""What a request must pass before any route sees it: the Host check, the token, and limits on its type and size."""

import asyncio
import re
from collections.abc import Collection
from ipaddress import ip_address
from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tabscribe.web.limits import Limits

_JSON = "application/json"
_PORT = re.compile(r":\d*$")
_REPLY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def is_loopback(host: str) -> bool:
    """Whether a name or address can only mean this machine. No name is looked up: its owner could point it anywhere."""
    try:
        return ip_address(host.removeprefix("[").removesuffix("]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def busy() -> HTTPException:
    return HTTPException(503, "The server's queue is full. Send the request again in a moment.", {"Retry-After": "1"})


def refusal(error: HTTPException) -> JSONResponse:
    return JSONResponse({"detail": error.detail}, error.status_code, error.headers)


class Gate:
    """ASGI middleware. Paths in `public` need no token, so they must hold nothing of a user's or a model's."""

    def __init__(
        self, app: ASGIApp, *, local: bool, token: str | None, public: Collection[str], limits: Limits
    ) -> None:
        self._app = app
        self._local = local
        self._token = token
        self._public = public
        self._limits = limits
        self._held = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_REPLY_HEADERS)
            await send(message)

        request, body = Request(scope, receive), bytearray()
        try:
            self._admit(request)
            if scope["path"] not in self._public:  # those take no body, and a client with no token may fill no queue
                await self._read(request, body)
            await self._app(scope, _replay(bytes(body), receive), send_with_headers)
        except HTTPException as error:
            await refusal(error)(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        finally:
            self._held -= len(body)

    def _admit(self, request: Request) -> None:
        headers = request.headers
        # A site can point its own name at 127.0.0.1 and so reach this server from a visitor's browser (DNS rebinding).
        if self._local and not is_loopback(_PORT.sub("", headers.get("host", ""))):
            raise HTTPException(421, "This server answers only to localhost or a loopback address as its Host.")
        if self._token and request.scope["path"] not in self._public:
            scheme, _, offered = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not compare_digest(offered.encode(), self._token.encode()):
                message = "Send the server's token in the header 'Authorization: Bearer TOKEN'."
                raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
        # Any site can make a browser post a form here, but only this server's own page can make it post JSON.
        if request.method == "POST" and headers.get("content-type", "").split(";")[0].strip().lower() != _JSON:
            raise HTTPException(415, f"Send the body as JSON, with the header 'Content-Type: {_JSON}'.")
        self._check_size(int(headers.get("content-length", 0)))

    async def _read(self, request: Request, body: bytearray) -> None:
        try:
            async with asyncio.timeout(self._limits.upload_seconds):
                async for chunk in request.stream():
                    body += chunk
                    self._held += len(chunk)
                    self._check_size(len(body))
                    if self._held > self._limits.held_bytes:
                        raise busy()
        except TimeoutError:
            message = f"The request's body did not arrive within {self._limits.upload_seconds:g} seconds."
            raise HTTPException(408, message) from None

    def _check_size(self, size: int) -> None:
        if size > (most := self._limits.request_bytes):
            raise HTTPException(413, f"A request may have {most:,} bytes. Send fewer tables at a time.")


def _replay(body: bytes, receive: Receive) -> Receive:
    unread = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
