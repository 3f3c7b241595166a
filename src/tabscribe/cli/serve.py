"""`tabscribe serve`."""

import argparse
import os
import signal
import sys

from tabscribe.web.server import TOKEN_VARIABLE, serve


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="NAME|DIR", help="a model folder, or a bundled model (default: what fits)")
    parser.add_argument("--port", metavar="N", type=int, default=8000, help="default: 8000; 0 takes a free one")
    parser.add_argument(
        "--host", default="127.0.0.1", help=f"default: this machine only; any other address needs ${TOKEN_VARIABLE}"
    )
    parser.add_argument("--device", default="auto", help="cpu, cuda or auto (default)")


def run(args: argparse.Namespace) -> int:
    # Uvicorn finishes its work and then raises the signal again, which would make an orderly stop look like a crash.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    serve(args.model, host=args.host, port=args.port, token=os.environ.get(TOKEN_VARIABLE), device=args.device)
    return 0
