"""Between JSON data and the schema's dataclasses, with a message that names the place of each mistake."""

import dataclasses
import math
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from tabscribe.errors import DataError

_EXPECTED = {str: "text in quotes", bool: "true or false", float: "a number", int: "a whole number from 0 to 9"}
_MAX_DEPTH = 12


def to_data(value: Any) -> Any:
    """Plain data for JSON, without the parts that have their default values."""
    if dataclasses.is_dataclass(value):
        parts = ((part, getattr(value, part.name)) for part in dataclasses.fields(value))
        return {part.name: to_data(item) for part, item in parts if item != _default(part)}
    if isinstance(value, Mapping):
        return {key: to_data(item) for key, item in value.items()}
    return [to_data(item) for item in value] if isinstance(value, tuple | list) else value


def from_data(kind: Any, data: Any, where: str, depth: int = 0) -> Any:
    """Read `data` as the type `kind`. Where a list is expected, one item may stand alone."""
    origin, arguments = get_origin(kind), get_args(kind)
    if depth > _MAX_DEPTH:
        raise DataError(f"{where}: nested more than {_MAX_DEPTH} deep. Use a derived field for the inner part.")
    if origin is Union:
        return None if data is None else from_data(arguments[0], data, where, depth)
    if origin is tuple:
        items = data if isinstance(data, list | tuple) else [data]
        return tuple(from_data(arguments[0], item, f"{where}[{n}]", depth + 1) for n, item in enumerate(items, 1))
    if origin is Literal:
        if data not in arguments:
            raise DataError(f"{where}: {data!r} is not known. Use one of {', '.join(arguments)}.")
        return data
    if kind in _EXPECTED:
        return _plain(kind, data, where)
    if not isinstance(data, Mapping):
        raise DataError(f"{where}: expected keys and values in curly brackets, but found {data!r:.60}.")
    if origin is Mapping:
        return {key: from_data(arguments[1], item, f"{where}.{key}", depth + 1) for key, item in data.items()}
    _check_keys(kind, data, where)
    return kind(**{key: from_data(_hints(kind)[key], item, f"{where}.{key}", depth + 1) for key, item in data.items()})


def suggestion(name: str, known: list[str]) -> str:
    close = get_close_matches(name, known, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Use one of: {', '.join(known[:30]) or '(none is defined)'}."


def _plain(kind: type, data: Any, where: str) -> Any:
    if kind is int and type(data) is int and 0 <= data <= 9:
        return data
    if type(data) in (int, float) and kind in (float, str) and abs(data) < math.inf:
        return str(data) if kind is str else data
    if kind in (float, int) or not isinstance(data, kind):
        raise DataError(f"{where}: expected {_EXPECTED[kind]}, but found {data!r:.60}.")
    return data


def _check_keys(kind: Any, data: Mapping[str, Any], where: str) -> None:
    for key in data:
        if key not in _hints(kind):
            raise DataError(f"{where}: there is no setting {key!r}. {suggestion(key, list(_hints(kind)))}")
    for part in dataclasses.fields(kind):
        if part.name not in data and _default(part) is dataclasses.MISSING:
            raise DataError(f"{where}: {part.name!r} is missing. Add it.")


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


def _default(part: dataclasses.Field[Any]) -> Any:
    return part.default if part.default_factory is dataclasses.MISSING else part.default_factory()
