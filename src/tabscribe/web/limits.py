"""How much the server takes on. Past a limit it refuses at once, so that its memory and its delays stay bounded."""

from dataclasses import dataclass

MEGABYTE = 1 << 20


@dataclass(frozen=True, kw_only=True)
class Limits:
    request_bytes: int = 8 * MEGABYTE
    request_tables: int = 1_000
    upload_seconds: float = 30.0  # to send one request's body
    held_bytes: int = 64 * MEGABYTE  # of all requests that have no answer yet
    queued_tables: int = 4_000
    batch_tables: int = 64
