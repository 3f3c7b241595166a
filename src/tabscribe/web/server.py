"""Listening on an address."""

import logging
import re
import socket

import uvicorn

from tabscribe.errors import SettingsError
from tabscribe.web.app import create_app
from tabscribe.web.gate import is_loopback
from tabscribe.writer import Writer

log = logging.getLogger(__name__)

TOKEN_VARIABLE = "TABSCRIBE_TOKEN"
_TOKEN = re.compile(r"[!-~]{16,}")
_MAKE_TOKEN = 'Make one with: python -c "import secrets; print(secrets.token_urlsafe())"'


def serve(model: str | None, *, host: str, port: int, token: str | None, device: str = "auto") -> None:
    """Run until SIGTERM or Ctrl-C, then take no new connection and answer the requests in hand."""
    if not token and not is_loopback(host):
        raise SettingsError(f"Other machines can reach {host!r}, so {TOKEN_VARIABLE} must be set. {_MAKE_TOKEN}")
    if token and not _TOKEN.fullmatch(token):
        raise SettingsError(f"{TOKEN_VARIABLE} needs at least 16 ASCII characters and no space. {_MAKE_TOKEN}")
    is_ipv6 = ":" in host
    with _listen(host, port, socket.AF_INET6 if is_ipv6 else socket.AF_INET) as listener:
        app = create_app(Writer.load(model, device=device), local=is_loopback(host), token=token)
        config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", proxy_headers=False)
        address = f"http://{f'[{host}]' if is_ipv6 else host}:{listener.getsockname()[1]}"
        log.info("Serving the page at %s/ and the API's reference at %s/docs. Ctrl-C stops.", address, address)
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int, family: socket.AddressFamily) -> socket.socket:
    """Done before the model loads, so that a port in use is reported at once."""
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise SettingsError(f"Cannot listen on {host}, port {port}: {error}. Try another --port or --host.") from None
    # Connections inherit this. Without it, each reply's body waits 40 ms for its head to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
