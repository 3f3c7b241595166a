"""The columns that a user names in options: finding them, and choosing the text column when none is named."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from tabscribe.errors import DataError
from tabscribe.readers import limits
from tabscribe.readers.cells import BadRowError, as_typed, cell_text, clean_text, native
from tabscribe.readers.options import ReadOptions
from tabscribe.table import Example, Table
from tabscribe.values import field_key

_TEXT_HEADERS = frozenset(
    {"text", "texts", "description", "summary", "ref", "reference", "references", "target", "output", "caption"}
    | {"article", "report", "recap", "bio", "biography", "blurb", "copy", "sentence"}
)


class Columns:
    """The options' column names, matched to a file's without regard to letter case, spacing and punctuation."""

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self._left_out = {field_key(name) for name in (*options.ignore, options.text) if name}
        self._new_names = {field_key(header): name for header, name in options.rename.items()}

    def renamed(self, column: str) -> str:
        return self._new_names.get(field_key(column), column)

    def is_left_out(self, column: str) -> bool:
        return field_key(column) in self._left_out

    def pick(self, row: Any, column: str | None) -> Any:
        """The row's value in that column, or None."""
        if column is None or not isinstance(row, Mapping):
            return None
        if column in row:
            return row[column]
        key = field_key(column)
        return next((value for name, value in row.items() if field_key(str(name)) == key), None)

    def check(self, rows: Sequence[Any], name: str) -> None:
        """Refuse a column that no row has. A mistyped --ignore would let through what it was meant to keep out."""
        options = self.options
        top = [str(key) for row in rows if isinstance(row, Mapping) for key in row]
        wanted = [("--text", options.text), ("--group", options.group), ("--entity", options.entity)]
        wanted += [("--ignore", column) for column in options.ignore]
        wanted += [("--rename", column) for column in options.rename]
        for option, column in wanted:
            if column is None or field_key(column) in map(field_key, top):
                continue
            at_any_depth = option not in ("--text", "--group")
            known = list(dict.fromkeys((key for row in rows for key in _keys(row)) if at_any_depth else top))
            if not known and option == "--text":
                continue  # a data set's reader has set its texts apart already
            if field_key(column) not in map(field_key, known):
                close = get_close_matches(column, known, n=1)
                advice = f"Did you mean {close[0]!r}?" if close else "Name one of those."
                raise DataError(f"{name}: has no column {column!r} for {option}, only {listed(known)}. {advice}")


def listed(names: Sequence[str], most: int = 20) -> str:
    shown = ", ".join(repr(name[:60]) for name in names[:most]) or "none"
    return shown + (f" and {len(names) - most} more" if len(names) > most else "")


def _keys(data: Any, path: str = "", depth: int = 0) -> Iterator[str]:
    """Every name that a field can have: keys at any depth, alone and as dotted paths."""
    data = native(data)
    if isinstance(data, Example | Table):
        yield from (data.table if isinstance(data, Example) else data).fields
    elif depth <= limits.NESTING and isinstance(data, Mapping):
        for key, value in data.items():
            yield from (str(key), f"{path}{key}")
            yield from _keys(value, f"{path}{key}.", depth + 1)
    elif depth <= limits.NESTING and isinstance(data, list | tuple):
        for item in data:
            yield from _keys(item, path, depth + 1)


def texts_in(value: Any) -> tuple[str, ...]:
    """The texts in a text column's cell: one, a list of them, or one as a list of tokens."""
    if (value := native(value)) is None:
        return ()
    parts = [as_typed(part) for part in value] if isinstance(value, list | tuple) else [as_typed(value)]
    if sum(" " in part for part in parts) * 2 < len(parts) and len(parts) > 3:
        parts = [" ".join(parts)]
    try:
        return tuple(clean_text(part) for part in parts if cell_text(part))
    except BadRowError as error:
        raise BadRowError(f"the text {error}") from None


def find_text_column(rows: Iterable[Any], columns: Columns, name: str) -> str:
    """The one column that plainly holds example texts. With none or several, the error names the candidates."""
    values: dict[str, list[str]] = {}
    for row in rows:
        for column, value in row.items() if isinstance(row, Mapping) else ():
            items = value if isinstance(value, list | tuple) else [value]
            texts = values.setdefault(str(column), [])
            texts += (item.strip() for item in items if isinstance(item, str) and item.strip())
    prose = [column for column, texts in values.items() if not columns.is_left_out(column) and _is_prose(column, texts)]
    named = [column for column in prose if field_key(column) in _TEXT_HEADERS]
    if len(candidates := named or prose) == 1:
        return candidates[0]
    if prose:
        raise DataError(f"{name}: the example texts could be in any of {listed(prose)}. Choose one with --text.")
    raise DataError(
        f"{name}: none of {listed(list(values))} looks like example texts. "
        "Add a column with a text for each row, and name it with --text."
    )


def _is_prose(column: str, texts: Sequence[str]) -> bool:
    """Sentences, and not names, addresses or lists; less is asked of a column that is headed as text."""
    if field_key(column) in _TEXT_HEADERS:
        return sum(len(text) >= 12 for text in texts) * 2 > len(texts)
    sentences = sum(text.count(" ") >= (3 if text[-1] in ".!?" else 11) or text[-1] in "。！" for text in texts)
    return sentences * 2 > len(texts)
