"""The application: the API, the page and its files, behind the gate."""

from collections.abc import Awaitable, Callable
from importlib.resources import files
from pathlib import PurePath
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError

from tabscribe.errors import TabscribeError
from tabscribe.render import html
from tabscribe.table import Example
from tabscribe.web.api import api_routes
from tabscribe.web.batching import BusyError
from tabscribe.web.examples import examples_for
from tabscribe.web.gate import Gate, busy, refusal
from tabscribe.web.limits import Limits
from tabscribe.web.messages import Reply
from tabscribe.web.page import page_routes
from tabscribe.web.service import Service
from tabscribe.writer import Writer

_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_PAGES = {"index.html": "/", "docs.html": "/docs"}


def create_app(
    writer: Writer, *, local: bool = True, token: str | None = None, limits: Limits | None = None
) -> FastAPI:
    """With `local`, requests must name this machine as their Host. With `token`, they must bear it."""
    limits = limits or Limits()
    app = FastAPI(
        title="Tabscribe",
        version="1",  # of the API, which outlasts releases
        description="Write true, traceable text from tables, and check any text against its table. "
        "If the server has a token, send the header 'Authorization: Bearer TOKEN'.",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers={TabscribeError: _unusable, RequestValidationError: _misshapen, BusyError: _busy},
    )
    service, examples, assets = Service(writer, limits), examples_for(writer), _assets()
    if not writer.folder:  # load the bundled models now, and not while the first request waits
        list(writer.stream([Example(example.tables[0].filled()) for example in examples], strict=False))
    app.include_router(api_routes(service))
    app.include_router(page_routes(service, examples), include_in_schema=False)
    for path, (name, content) in assets.items():
        app.add_route(path, _sender(content, _MEDIA_TYPES[PurePath(name).suffix]), include_in_schema=False)
    app.add_middleware(Gate, local=local, token=token, public={*assets, "/health", "/openapi.json"}, limits=limits)
    return app


def _assets() -> dict[str, tuple[str, str]]:
    """Each file's name and content by its path. All are read here, so that no request's path reaches the disk."""
    own = [file for file in (files(__package__) / "static").iterdir() if PurePath(file.name).suffix in _MEDIA_TYPES]
    contents = {file.name: file.read_text(encoding="utf-8") for file in own}
    contents |= {name: html.asset(name) for name in ("result.css", "result.js")}
    return {_PAGES.get(name, f"/static/{name}"): (name, content) for name, content in contents.items()}


def _sender(content: str, media_type: str) -> Callable[[Request], Awaitable[Response]]:
    async def send(_: Request) -> Response:
        return Response(content, media_type=media_type)

    return send


async def _unusable(_: Request, error: Any) -> Response:
    return Reply({"detail": str(error)}, 422)


async def _misshapen(_: Request, error: Any) -> Response:
    """One sentence on the first fault. FastAPI's own reply lists them all, each with a copy of the input."""
    fault = error.errors()[0]
    steps = fault["loc"][1:]
    where = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps if "[" not in str(step))
    return Reply({"detail": f"{where.lstrip('.') or 'The body'}: {fault['msg']}. /docs shows what to send."}, 422)


async def _busy(_: Request, error: Any) -> Response:
    return refusal(busy())
