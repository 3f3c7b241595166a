"""Data that is already in Python: dicts, lists of them, and pandas, Polars or Arrow tables.

Frames are recognised by what they can do, so none of those libraries is imported.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, is_dataclass
from typing import Any, cast

from tabscribe.errors import DataError
from tabscribe.readers.rows import Row
from tabscribe.table import Example, Table


def read_rows(data: Any) -> Iterator[Row]:
    return (Row(f"row {number}", _as_mapping(item)) for number, item in enumerate(_items(data), 1))


def _items(data: Any) -> Iterable[Any]:
    if hasattr(data, "itertuples"):
        return _pandas_rows(data)
    if hasattr(data, "collect_schema"):  # Polars, eager or lazy
        return cast(Iterable[Any], data.lazy().collect().iter_rows(named=True))
    if hasattr(data, "to_batches"):
        return (row for batch in data.to_batches(1024) for row in batch.to_pylist())
    if rows := transposed(data):
        return rows
    if isinstance(_as_mapping(data), Mapping | Table | Example | str):
        return [data]
    if isinstance(data, Iterable) and not isinstance(data, bytes) and not hasattr(data, "read"):
        return data
    raise DataError(f"Cannot read tables from {type(data).__name__}. Give a path, a dict, a list of dicts or a frame.")


def transposed(data: Any) -> list[dict[Any, Any]]:
    """The rows of data that is given by columns, as a frame's to_dict and to_json give it. Of other data, none."""
    if not isinstance(data, Mapping) or len(data) < 2:
        return []
    columns = []
    for column in data.values():
        if isinstance(column, Mapping) and all(str(key).isdecimal() for key in column):
            columns.append({str(key): value for key, value in column.items()})
        elif isinstance(column, list) and not any(isinstance(value, Mapping) for value in column):
            columns.append({str(key): value for key, value in enumerate(column)})
        else:
            return []
    if any(column.keys() != columns[0].keys() for column in columns):
        return []
    return [{name: column[key] for name, column in zip(data, columns, strict=True)} for key in columns[0]]


def _pandas_rows(frame: Any) -> Iterator[dict[str, Any]]:
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    columns = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    if repeated := [name for name, count in Counter(columns).items() if count > 1]:
        raise DataError(f"The frame has several columns named {repeated[0]!r}. Rename all but one.")
    return (dict(zip(columns, row, strict=True)) for row in frame.itertuples(index=False, name=None))


def _as_mapping(item: Any) -> Any:
    """One row as a mapping, whether it came as a named tuple, a dataclass or a pandas Series."""
    if isinstance(item, Mapping | Table | Example):
        return item
    if hasattr(item, "_asdict"):
        return item._asdict()
    if is_dataclass(item) and not isinstance(item, type):
        return asdict(item)
    if hasattr(item, "iloc") and all(isinstance(label, str) for label in item.index):
        return item.to_dict()
    return item
