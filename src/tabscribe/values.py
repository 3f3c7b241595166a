"""What a cell means, however a person or a spreadsheet spelled it."""

import re
from datetime import date
from decimal import Decimal
from functools import lru_cache

_FLAGS = dict.fromkeys(("yes", "y", "true"), True) | dict.fromkeys(("no", "n", "false"), False)
_NUMBER = re.compile(r"(-)?[$£€¥]? ?(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+) ?(?:[$£€¥%]|[a-zA-Z]{1,3})?")


@lru_cache(maxsize=4096)
def field_key(name: str) -> str:
    """A header or a category without letter case, spacing and punctuation."""
    return "".join(filter(str.isalnum, name.casefold()))


def parse_flag(value: str) -> bool | None:
    return _FLAGS.get(value.strip().casefold())


def parse_number(value: str) -> Decimal | None:
    match = _NUMBER.fullmatch(value.strip())
    return Decimal((match[1] or "") + match[2].replace(",", "")) if match else None


def parse_date(value: str) -> date | None:
    try:
        return date.fromisoformat(value.strip()) if "-" in value else None
    except ValueError:
        return None
