"""What the routes share: the model behind its queue, and the limits on a request's tables."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from starlette.exceptions import HTTPException

from tabscribe.result import Result
from tabscribe.table import Example
from tabscribe.web.batching import Batcher
from tabscribe.web.limits import Limits
from tabscribe.web.messages import Wishes
from tabscribe.writer import Writer


class Task(NamedTuple):
    example: Example
    text: str | None = None  # to check; with none, one is written
    wishes: Wishes = Wishes()


class Service:
    def __init__(self, writer: Writer, limits: Limits) -> None:
        self.writer = writer
        self._limits = limits
        self._batcher = Batcher(self._work, batch_size=limits.batch_tables, queue_size=limits.queued_tables)

    def within_limits(self, examples: Iterable[Example]) -> list[Example]:
        """Stops reading at the first table too many. A small upload can unpack to a great deal."""
        kept: list[Example] = []
        size = 0
        for example in examples:
            kept.append(example)
            size += sum(len(record.value) + 1 for record in example.table)
            if len(kept) > self._limits.request_tables or size > self._limits.request_bytes:
                raise HTTPException(
                    413,
                    f"A request may have {self._limits.request_tables:,} tables, with {self._limits.request_bytes:,} "
                    "characters in all. Send fewer at a time, or use `tabscribe write`, which has no such limit.",
                )
        return kept

    async def answer(self, tasks: Sequence[Task]) -> list[Result]:
        return await self._batcher.submit(tasks)

    def _work(self, tasks: list[Task]) -> list[Result]:
        to_write: dict[Wishes, list[Example]] = {}
        for task in filter(_is_for_the_model, tasks):
            to_write.setdefault(task.wishes, []).append(task.example)
        written = {
            wishes: self.writer.stream(examples, strict=False, **wishes.model_dump())
            for wishes, examples in to_write.items()
        }
        return [
            next(written[task.wishes]) if _is_for_the_model(task) else self.writer.check(task.example, task.text or "")
            for task in tasks
        ]


def _is_for_the_model(task: Task) -> bool:
    """Writing also turns a row that could not be read into a result that says so."""
    return task.text is None or bool(task.example.problem)
