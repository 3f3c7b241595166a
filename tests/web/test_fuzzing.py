"""Schemathesis against the application's own OpenAPI description, in this process."""

import pytest
import schemathesis
from fastapi import FastAPI
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from tabscribe.web.app import create_app
from tabscribe.web.page import page_routes

FEW = settings(max_examples=20, suppress_health_check=list(HealthCheck))


@pytest.fixture(scope="module")
def app(writer):
    return create_app(writer, local=False)


@pytest.fixture(scope="module")
def api(app):
    return schemathesis.openapi.from_asgi("/openapi.json", app)


@pytest.fixture(scope="module")
def page_api(app):
    """The page's routes, which the published description leaves out."""
    described = FastAPI()
    described.include_router(page_routes(None, []))
    schema = schemathesis.openapi.from_dict(described.openapi())
    schema.app = app
    return schema


@pytest.mark.parametrize("mode", GenerationMode)
@pytest.mark.parametrize("path", ["/write", "/check"])
@FEW
@given(data=st.data())
def test_the_api_answers_as_described(api, path, mode, data):
    case = data.draw(api[path]["POST"].as_strategy(generation_mode=mode))
    case.call_and_validate(checks=[not_a_server_error, status_code_conformance, response_schema_conformance])


@pytest.mark.parametrize("path", ["/page/read", "/page/show", "/page/export"])
@FEW
@given(data=st.data())
def test_the_pages_routes_have_no_server_error(page_api, path, data):
    data.draw(page_api[path]["POST"].as_strategy()).call_and_validate(checks=[not_a_server_error])


VALUES = st.text(max_size=12) | st.sampled_from(["0", "-1", "1e999", "4.5", "yes", "home", "2026-02-30", "Thai"])


@FEW
@given(data=st.data())
def test_no_edit_of_an_example_causes_a_server_error(app, data):
    """Random tables seldom fit a model, so this starts from tables that do."""
    client = TestClient(app)
    table = data.draw(st.sampled_from(client.get("/page/examples").json()))["tables"][0]
    for position, value in data.draw(st.dictionaries(st.integers(0, 60), VALUES, max_size=8)).items():
        table["cells"][position % len(table["cells"])][2] = value
    assert client.post("/page/show", json=table).status_code in (200, 422)
