import asyncio
import base64
import gzip
import json
import threading

import httpx2
import pytest
from fastapi.testclient import TestClient

from tabscribe import Writer
from tabscribe.cli.main import main
from tabscribe.grounding.schema import FieldSpec, Schema
from tabscribe.models.folder import ModelParts, save
from tabscribe.web.app import create_app
from tabscribe.web.limits import Limits

ROW = {"name": "Blue Heron", "eatType": "pub", "food": "Thai"}
JSON = {"Content-Type": "application/json"}
TOKEN = "an-invented-token-for-tests"
SMALL = Limits(request_bytes=2000, request_tables=3)


def client_of(writer, **settings):
    return TestClient(create_app(writer, **settings), base_url="http://localhost:8000")


def concurrent_client_of(writer, **settings):
    return httpx2.AsyncClient(
        transport=httpx2.ASGITransport(create_app(writer, **settings)), base_url="http://localhost"
    )


@pytest.fixture(scope="module")
def client(writer):
    with client_of(writer) as client:
        yield client


@pytest.fixture(scope="module")
def small_client(writer):
    with client_of(writer, limits=SMALL) as client:
        yield client


def test_sixteen_clients_at_once_get_what_the_command_gives(writer, tmp_path, capsys):
    rows = [
        {"name": f"The {bird}", "food": food}
        for bird in ("Wren", "Ibis", "Coot", "Rook")
        for food in ["Thai", "Greek", "Welsh", "Cuban"]
    ]
    (tmp_path / "rows.json").write_text(json.dumps(rows))
    main(["write", str(tmp_path / "rows.json"), "--format", "jsonl"])
    expected = [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    async def ask():
        async with concurrent_client_of(writer) as client:
            return await asyncio.gather(*(client.post("/write", json={"tables": [row]}) for row in rows))

    assert [reply.json()["results"][0] for reply in asyncio.run(ask())] == expected
    assert "The Rook" in expected[-1]["text"]


def test_check_gives_the_right_value(client):
    text = "Blue Heron is an Italian pub."
    [result] = client.post("/check", json={"tables": [ROW], "texts": [text]}).json()["results"]
    [finding] = result["findings"]
    assert (text[finding["start"] : finding["end"]], finding["kind"], finding["value"]) == (
        "Italian",
        "contradicted",
        "Thai",
    )


def test_a_number_keeps_the_digits_that_were_sent(client):
    body = '{"tables": [{"item": "Tea", "price": 4.50}], "texts": ["Tea costs 4.50."]}'
    [result] = client.post("/check", content=body, headers=JSON).json()["results"]
    assert "4.50" in [span["value"] for span in result["spans"]]


def test_options_for_reading_and_writing_apply(client):
    reading = {"rename": {"Küche": "food"}, "ignore": ["near"]}
    body = {
        "tables": [{"name": "Wren", "Küche": "Thai", "near": "Alder Bridge"}],
        "reading": reading,
        "options": {"variants": 2},
    }
    [result] = client.post("/write", json=body).json()["results"]
    assert {span["field"] for span in result["spans"]} == {"name", "food"}
    assert len(result["variants"]) == 1


@pytest.mark.parametrize("path, extra", [("/write", {}), ("/check", {"texts": ["No.", "Blue Heron is a Thai pub."]})])
def test_a_bad_table_costs_only_its_own_result(client, path, extra):
    bad, good = client.post(path, json={"tables": [{}, ROW], **extra}).json()["results"]
    assert bad["text"] == ""
    assert "row 1" in bad["findings"][0]["message"]
    assert "Blue Heron" in good["text"]


@pytest.mark.parametrize(
    "path, body, status, cause",
    [
        ("/write", '{"tables": [', 400, "not valid JSON"),
        ("/write", "[" * 100_000, 400, "nested"),
        ("/write", '{"table": []}', 422, "tables: Field required"),
        ("/write", '{"tables": [{"wingspan": "2 m"}]}', 422, "wingspan"),
        ("/write", '{"tables": [{"name": "\\ud800"}]}', 422, "not text"),
        ("/write", '{"tables": [], "\\ud800": 1}', 422, "unicode"),
        ("/check", '{"tables": [{"name": "Wren"}], "texts": []}', 422, "1 table and 0 texts"),
        ("/check", '{"tables": [{"name": "Wren"}], "texts": ["\\ud800"]}', 422, "texts[0]"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_told_its_cause(client, path, body, status, cause):
    reply = client.post(path, content=body, headers=JSON)
    assert reply.status_code == status
    assert cause in reply.json()["detail"]


def test_no_request_reads_a_file(client, tmp_path):
    file = tmp_path / "rows.csv"
    file.write_text("name,food\nPrivate Place,Thai\n")
    replies = [client.post("/write", json={"tables": tables}) for tables in (str(file), [str(file)], [[str(file)]])]
    replies.append(client.post("/page/read", json={"name": str(file), "content": ""}))
    assert [reply.status_code for reply in replies] == [422] * 4
    assert not any("Private Place" in reply.text for reply in replies)
    assert client.get("/static/..%2Fapp.py").status_code == 404


@pytest.mark.parametrize(
    "host, status",
    [
        ("localhost", 200),
        ("127.0.0.1:8000", 200),
        ("[::1]:8000", 200),
        ("shop.example", 421),
        ("localhost.example:80", 421),
        ("", 421),
    ],
)
def test_on_loopback_only_a_loopback_host_header_is_answered(client, host, status):
    assert client.get("/health", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    "headers", [{}, {"Content-Type": "text/plain"}, {"Content-Type": "application/x-www-form-urlencoded"}]
)
def test_what_a_foreign_page_could_post_is_refused(client, headers):
    assert client.post("/write", content=json.dumps({"tables": [ROW]}), headers=headers).status_code == 415


def test_a_token_guards_all_but_health_and_the_page_itself(writer):
    with client_of(writer, local=False, token=TOKEN) as client:
        for wrong in ("", "Bearer", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer é".encode("latin-1")):
            assert client.post("/write", json={"tables": [ROW]}, headers={"Authorization": wrong}).status_code == 401
        assert client.get("/page/examples").status_code == 401
        assert [client.get(path).status_code for path in ("/", "/health", "/docs")] == [200] * 3
        right = {"Authorization": f"Bearer {TOKEN}", "Host": "shop.example"}
        assert client.post("/write", json={"tables": [ROW]}, headers=right).status_code == 200


def test_a_request_past_a_limit_is_refused(small_client):
    long = json.dumps({"tables": [{"name": "x" * SMALL.request_bytes}]}).encode()
    packed = base64.b64encode(gzip.compress(b"name,food\n" + b"x" * 3000 + b",Thai\n")).decode()
    replies = [
        small_client.post("/write", content=long, headers=JSON),
        small_client.post("/write", content=iter([long]), headers=JSON),  # in chunks, with no Content-Length
        small_client.post("/write", json={"tables": [ROW] * 4}),
        small_client.post("/page/read", json={"name": "rows.csv.gz", "content": packed}),
    ]
    assert [reply.status_code for reply in replies] == [413] * 4
    assert small_client.post("/write", json={"tables": [ROW] * 3}).status_code == 200


def test_a_body_that_stalls_is_given_up(writer):
    async def stalling():
        yield b"{"
        await asyncio.Event().wait()

    async def ask():
        async with concurrent_client_of(writer, limits=Limits(upload_seconds=0.01)) as client:
            return await client.post("/write", content=stalling(), headers=JSON)

    assert asyncio.run(ask()).status_code == 408


@pytest.mark.parametrize("limits", [Limits(queued_tables=1), Limits(held_bytes=150)])
def test_a_full_server_answers_503_stays_healthy_and_recovers(writer, monkeypatch, limits):
    entered, released = threading.Event(), threading.Event()
    check = writer.check

    def held_check(table, text):
        entered.set()
        released.wait(30)
        return check(table, text)

    async def ask():
        async with concurrent_client_of(writer, limits=limits) as client:
            body = {"tables": [ROW], "texts": ["Blue Heron is a pub."]}
            first = asyncio.create_task(client.post("/check", json=body))
            await asyncio.to_thread(entered.wait, 30)
            refused, health = await client.post("/check", json=body), await client.get("/health")
            released.set()
            return await first, refused, health, await client.post("/check", json=body)

    monkeypatch.setattr(writer, "check", held_check)
    replies = asyncio.run(ask())
    assert [reply.status_code for reply in replies] == [200, 503, 200, 200]
    assert replies[1].headers["Retry-After"] == "1"


def test_a_cell_typed_into_the_page_is_read_as_in_a_file(client):
    cells = [["", "name", " Blue   Heron", ""], ["", "near", "n/a", ""], ["", "food", "Thai", ""]]
    shown = client.post("/page/show", json={"cells": cells}).json()
    assert [value for _, _, value, _ in shown["cells"]] == ["Blue Heron", "", "Thai"]
    assert "n/a" not in shown["text"]


def test_a_users_own_model_gets_a_row_of_its_own_fields(tmp_path):
    schema = Schema(fields={"plant": FieldSpec(kind="name"), "light": FieldSpec(kind="category", values=("shade",))})
    save(ModelParts(architecture="template", config={}, schema=schema), tmp_path)
    with client_of(Writer.load(tmp_path)) as client:
        [example] = client.get("/page/examples").json()
    assert example["tables"][0]["cells"] == [["", "plant", "", ""], ["", "light", "shade", ""]]
