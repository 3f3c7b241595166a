"""The HTTP API: write, check and health."""

from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute

from tabscribe.errors import DataError
from tabscribe.readers import parse_json, read_data
from tabscribe.render.marked import count
from tabscribe.table import Example
from tabscribe.web.messages import CheckRequest, Health, Refusal, Reply, Results, WriteRequest
from tabscribe.web.service import Service, Task

_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": description}
    for status, description in {
        400: "The body is not JSON.",
        401: "The server has a token, and the request lacks it.",
        408: "The body took too long to arrive.",
        413: "The request has too many bytes or tables.",
        415: "The Content-Type is not application/json.",
        421: "The server is on loopback, and the Host header names something else.",
        422: "The request has the wrong shape, or none of its tables can be used.",
        503: "The queue is full. Try again after Retry-After seconds.",
    }.items()
}


class _ExactRequest(Request):
    async def json(self) -> Any:
        try:
            return parse_json(await self.body())
        except ValueError as error:
            raise HTTPException(400, f"The body is not valid JSON ({error}). Mend it there.") from None


class _ExactRoute(APIRoute):
    """Parses bodies as files are parsed, so that a price of 4.50 keeps its zero."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_exactly(request: Request) -> Response:
            return await handle(_ExactRequest(request.scope, request.receive))

        return handle_exactly


def api_routes(service: Service) -> APIRouter:
    router = APIRouter(route_class=_ExactRoute)

    def read(request: WriteRequest | CheckRequest) -> Awaitable[list[Example]]:
        return run_in_threadpool(lambda: service.within_limits(read_data(request.tables, request.reading.to_options())))

    @router.post("/write", response_model=Results, responses=_REFUSALS, response_description="The texts.")
    async def write(request: WriteRequest) -> Reply:
        """Write a text for each table, with the cell behind each of its facts."""
        results = await service.answer([Task(example, wishes=request.options) for example in await read(request)])
        if results and all(result.findings and not result.text for result in results):
            raise DataError(results[0].findings[0].message)
        return Reply({"results": [result.to_dict() for result in results]})

    @router.post("/check", response_model=Results, responses=_REFUSALS, response_description="The checked texts.")
    async def check(request: CheckRequest) -> Reply:
        """Check each text against its table, and find what the table contradicts or does not support."""
        examples = await read(request)
        if len(examples) != len(request.texts):
            given = f"{count(len(examples), 'table')} and {count(len(request.texts), 'text')}"
            raise DataError(f"The request has {given}. Give one text for each table, in order.")
        if examples and all(example.problem for example in examples):
            raise DataError(examples[0].problem)
        results = await service.answer(list(map(Task, examples, request.texts, strict=True)))
        return Reply({"results": [result.to_dict() for result in results]})

    @router.get("/health", response_description="The server is ready.")
    async def health() -> Health:
        """Answers once the models are loaded, also while they are busy. It needs no token."""
        return Health()

    return router
