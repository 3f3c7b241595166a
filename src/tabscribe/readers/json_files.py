"""JSON and JSON Lines. A list at the top is read item by item, so it can be of any length."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain
from typing import IO, Any

from tabscribe.errors import DataError
from tabscribe.readers import limits
from tabscribe.readers.frames import transposed
from tabscribe.readers.rows import Row
from tabscribe.readers.source import lines, undecodable

_DECODER = json.JSONDecoder(parse_float=Decimal, strict=False)  # 4.50 keeps its zero
_LIST_KEYS = frozenset({"tables", "rows", "data", "records", "results", "examples"})
_SPACE = re.compile(r"[\s\ufeff]*")
_CHUNK = 1 << 16


def parse_json(text: str | bytes) -> Any:
    """Like `json.loads`, but numbers keep the digits that were typed. Raises ValueError."""
    try:
        return json.loads(text, parse_float=Decimal, strict=False)
    except (RecursionError, ArithmeticError) as error:
        raise _past_limit(error) from None


def _past_limit(error: Exception) -> ValueError:
    too_deep = isinstance(error, RecursionError)
    return ValueError(f"nested deeper than the limit of {limits.NESTING} levels" if too_deep else "number out of range")


def _reason(error: ValueError) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return str(error)
    rest = error.doc[error.pos : error.pos + 30].partition("\n")[0].strip()
    return f"{error.msg.removesuffix(' at')} at {repr(rest) if rest else 'the end'}"


def _read_lines(numbered: Iterator[tuple[int, str]], name: str) -> Iterator[Row]:
    for number, line in numbered:
        if line.strip():
            origin = f"{name}, line {number}"
            try:
                yield Row(origin, parse_json(line))
            except ValueError as error:
                yield Row(origin, None, f"is not valid JSON ({_reason(error)}). Mend or remove the line")


def read_objects(text: IO[str], name: str, *, is_lines: bool) -> Iterator[Row]:
    """A file that opens with "{": JSON Lines, one table, or one object around a list of tables."""
    numbered = enumerate(lines(text, name), 1)
    head: list[tuple[int, str]] = []
    for number, line in numbered:
        head += [(number, line)] if line.strip() else []
        if len(head) == 2:
            break
    if is_lines or (len(head) == 2 and head[0][1].rstrip().endswith("}") and head[1][1].lstrip().startswith("{")):
        yield from _read_lines(chain(head, numbered), name)
        return
    parts, size, last = [], 0, 0
    for number, line in chain(head, numbered):
        parts.append("\n" * (number - last - 1) + line)  # empty lines still count in a message
        last, size = number, size + len(line)
        if size > limits.LINE_CHARACTERS:
            raise _too_long(name)
    try:
        yield from _unwrapped(parse_json("".join(parts)), name)
    except ValueError as error:
        where = f"{name}, line {error.lineno}" if isinstance(error, json.JSONDecodeError) else name
        raise DataError(f"{where}: is not valid JSON ({_reason(error)}). Mend it there.") from None


def _unwrapped(data: Any, name: str) -> Iterator[Row]:
    """The tables of {"shops": [...]}, of {"count": 2, "data": [...]}, or of columns. Any other object is one table."""
    lists = [key for key, value in data.items() if isinstance(value, list)] if isinstance(data, dict) else []
    is_wrapper = len(lists) == 1 and (len(data) == 1 or lists[0] in _LIST_KEYS)
    if is_wrapper and all(isinstance(item, dict) for item in data[lists[0]]):
        items = data[lists[0]]
    elif not (items := transposed(data)):
        yield Row(name, data)
    yield from (Row(f"{name}, item {number}", item) for number, item in enumerate(items, 1))


def _too_long(where: str) -> DataError:
    return DataError(
        f"{where}: is one JSON value of more than the limit of {limits.LINE_CHARACTERS:,} characters. "
        "Give the tables as a list, or as JSON Lines."
    )


class _Window:
    """The part of a long text that is being parsed."""

    def __init__(self, text: IO[str], name: str) -> None:
        self._text, self._name = text, name
        self.content, self.position = "", 0
        self._lines_before = 0

    @property
    def line(self) -> int:
        return self._lines_before + self.content.count("\n", 0, self.position) + 1

    def extend(self) -> bool:
        """Drop what was parsed and at least double the rest, so that retries stay linear. False at the end."""
        self._lines_before = self.line - 1
        rest = self.content[self.position :]
        try:
            more = self._text.read(max(_CHUNK, len(rest)))
        except UnicodeError as error:
            raise undecodable(self._name, error) from None
        self.content, self.position = rest + more, 0
        return bool(more)

    def peek(self) -> str:
        """The next character that is not a space; "" at the end."""
        while True:
            self.position += len(next(_SPACE.finditer(self.content, self.position))[0])
            if self.position < len(self.content) or not self.extend():
                return self.content[self.position : self.position + 1]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self.position += found
        return found

    def value(self, where: str) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self.content, self.position)
            except json.JSONDecodeError as error:
                line = self._lines_before + error.lineno
                may_be_cut = error.pos > len(self.content) - 16 or error.msg.startswith("Unterminated")
                if may_be_cut and len(self.content) - self.position > limits.LINE_CHARACTERS:
                    raise _too_long(where) from None
                if not may_be_cut or not self.extend():
                    raise DataError(f"{where}, line {line}: is not valid JSON ({_reason(error)}). Mend it.") from None
            except (RecursionError, ArithmeticError, ValueError) as error:
                raise DataError(f"{where}: cannot be read ({_past_limit(error)}). Simplify it.") from None
            else:
                if end < len(self.content):
                    self.position = end
                    return value
                if not self.extend():  # a number may go on in the next chunk
                    self.position = len(self.content)
                    return value


def read_list(text: IO[str], name: str) -> Iterator[Row]:
    """A file that opens with "["."""
    window = _Window(text, name)
    window.take("[")
    number = 0
    while not window.take("]"):
        number += 1
        origin = f"{name}, item {number}"
        yield Row(origin, window.value(origin))
        if not window.take(",") and window.peek() != "]":
            raise DataError(f"{name}, line {window.line}: is not valid JSON, as ',' or ']' is missing. Mend it there.")
    if window.peek():
        raise DataError(f"{name}, line {window.line}: goes on after the end of its list. Keep one list to a file.")
