"""The parts of a schema, as a schema file spells them. docs/schema.md describes each for users."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["name", "category", "flag", "number", "date", "list", "text"]
Operation = Literal[
    "sum", "difference", "gap", "percent", "total", "count", "rank", "weekday", "label", "number",
    "name", "name_start", "name_end",
]  # fmt: skip
Among = Literal["table", "group", "rest"]  # "rest" is those of the group that the text has not named yet

STATED = "stated"  # in place of a field: that of the number beside a claim, or of the one before a pattern


@dataclass(frozen=True, kw_only=True)
class FieldSpec:
    kind: Kind
    mention_rate: float = 0.0  # the share of its filled cells that the example texts mention
    required: bool = False  # a text that leaves it out gets a `missing` finding
    values: tuple[str, ...] = ()  # those seen in training, for kinds with few enough of them; a list's items; one date
    wordings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # value -> other phrases that state it
    cues: tuple[str, ...] = ()  # words that tie a nearby number to this field, besides those of its header
    headers: tuple[str, ...] = ()  # other names for its column
    spellings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # value -> other ways a cell spells it
    decimals: int | None = None  # that its numbers always have, so that "4.0" becomes "4", or "4.5" becomes "4.50"
    row: str = ""  # the kind of row that has it; none for a fact about the whole table
    quoted: bool = True  # False for a code such as "F", which is not looked for in texts
    label: str = ""  # what messages call it


@dataclass(frozen=True, kw_only=True)
class RowSpec:
    """A kind of row in tables of many rows."""

    within: str = ""  # the kind of row that it belongs to: its group
    by: str = ""  # the field that names its group
    names: tuple[str, ...] = ()  # fields whose values also name the row
    pronouns: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Condition:
    """A test of one field of one row. All the parts that are given must hold."""

    field: str
    equals: str | None = None
    differs: str | None = None
    at_least: float | None = None
    at_most: float | None = None
    same_as: str | None = None  # this and the next two name another field
    above: str | None = None
    below: str | None = None
    filled: bool | None = None
    highest: Among | None = None  # no other row has more
    all_named: Among | None = None  # the text has named every row by now
    where: tuple[Condition, ...] = ()  # the rows that `highest` and `all_named` take in


@dataclass(frozen=True, kw_only=True)
class Derived:
    """A cell that is worked out from others, for each row of its field's kind that lacks it."""

    field: str
    op: Operation
    of: tuple[str, ...] = ()
    when: tuple[Condition, ...] = ()  # the rows that get the cell
    where: tuple[Condition, ...] = ()  # the rows that a total, count or rank takes in
    among: Among = "table"
    at_least: float | None = None  # a count of fields takes in only such values; any other smaller result is dropped
    value: str = ""  # what `label` writes, or which of a cell's numbers `number` takes


@dataclass(frozen=True, kw_only=True)
class Reference:
    """Phrases that go with whichever row meets the conditions, as "the hosts" does."""

    say: tuple[str, ...]
    row: str
    when: tuple[Condition, ...]


@dataclass(frozen=True, kw_only=True)
class Pattern:
    """Phrases that say which fields their numbers state, such as "{MADE}-for-{TRIED}"."""

    say: tuple[str, ...]
    fixed: bool = False  # no context changes what it states
    either_order: bool = False  # it may be about either of two opposed rows, as a score is


@dataclass(frozen=True, kw_only=True)
class Context:
    """Phrases such as "in the first half" or "last season" that change what the numbers beside them state."""

    say: tuple[str, ...]
    fields: Mapping[str, str] = field(default_factory=dict)  # usual field -> the field meant; others are unsupported
    onward: bool = False  # it holds to the end of the sentence, not only in its own clause
    unsupported: tuple[str, ...] = ()  # further phrases that no table supports where this context holds


@dataclass(frozen=True, kw_only=True)
class Claim:
    """Phrases that are true of a row when the conditions hold."""

    say: tuple[str, ...]
    row: str = ""
    when: tuple[Condition, ...]
    means: str = ""  # for messages: "the team won the game"
    any: bool = False  # one condition is enough
    soft: bool = False  # where the conditions fail it is unsupported, not contradicted
    fixed: bool = False  # no context changes what it claims
    stated: str = ""  # the field that `stated` stands for when the claim has no number beside it
