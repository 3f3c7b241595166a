"""`tabscribe serve` as a process, on loopback."""

import json
import re
import signal
import socket
import subprocess
import sys
from http.client import HTTPResponse

import pytest

from tabscribe.cli.main import main
from tabscribe.web import server


@pytest.fixture(autouse=True)
def own_signal_handler(monkeypatch):
    monkeypatch.delenv(server.TOKEN_VARIABLE, raising=False)
    before = signal.getsignal(signal.SIGTERM)
    yield
    signal.signal(signal.SIGTERM, before)


def test_sigterm_finishes_the_request_in_hand():
    body = json.dumps({"tables": [{"name": f"Pier {number}", "food": "Thai"} for number in range(100)]}).encode()
    head = (
        f"POST /write HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n"
    )
    command = [sys.executable, "-m", "tabscribe", "serve", "--model", "restaurants", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = int(re.search(r"http://127\.0\.0\.1:(\d+)", process.stderr.readline())[1])
            with socket.create_connection(("127.0.0.1", port), timeout=60) as connection:
                connection.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
                assert b"100 Continue" in connection.recv(100)  # the server has the request now
                process.terminate()
                connection.sendall(body)
                reply = HTTPResponse(connection)
                reply.begin()
                results = json.load(reply)["results"]
            assert "Pier 99" in results[99]["text"]
            assert process.wait(60) == 0
        finally:
            process.kill()


@pytest.mark.parametrize(
    "host, token", [("0.0.0.0", ""), ("::", ""), ("", ""), ("shop.example", ""), ("0.0.0.0", "short")]
)
def test_nothing_listens_beyond_loopback_without_a_good_token(monkeypatch, capsys, host, token):
    monkeypatch.setattr(server, "_listen", lambda *_: pytest.fail("it went on to listen"))
    monkeypatch.setenv(server.TOKEN_VARIABLE, token)
    assert main(["serve", "--host", host]) == 2
    assert server.TOKEN_VARIABLE in capsys.readouterr().err


def test_a_port_in_use_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert main(["serve", "--port", port]) == 2
    assert port in capsys.readouterr().err
