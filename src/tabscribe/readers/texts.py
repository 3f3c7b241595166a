"""Texts that are given apart from their tables."""

from collections.abc import Iterator
from pathlib import Path

from tabscribe.errors import DataError
from tabscribe.readers.cells import BadRowError, clean_text
from tabscribe.readers.json_files import parse_json
from tabscribe.readers.source import lines, open_source


def stream_texts(path: str | Path, encoding: str | None = None) -> Iterator[str]:
    """One text a line, or the JSON Lines that `write` gives; also gzipped. An empty line is an empty text."""
    with open_source(path) as source:
        is_json = None
        for number, line in enumerate(lines(source.text(encoding), source.name), 1):
            if is_json is None and line.strip():
                is_json = line.lstrip().startswith('{"')
            try:
                if not is_json:
                    yield clean_text(line)
                elif line.strip():
                    yield clean_text(_text_of(line))
            except BadRowError as error:
                raise DataError(f"{source.name}, line {number}: {error}.") from None


def read_texts(path: str | Path, encoding: str | None = None) -> list[str]:
    return list(stream_texts(path, encoding))


def _text_of(line: str) -> str:
    try:
        text = parse_json(line)["text"]
    except ValueError, LookupError, TypeError:
        text = None
    if not isinstance(text, str):
        raise BadRowError('is not of the form {"text": "..."}. Give that on every line, or one plain text a line')
    return text
