"""A study's results beside its paper's, as Markdown that also reads well in a terminal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import mean, stdev


@dataclass(frozen=True)
class Row:
    label: str
    runs: Sequence[Mapping[str, float]] = ()  # our scores by column, for each seed or shuffle
    paper: Mapping[str, float | str] = field(default_factory=dict)  # the paper's by column, where it has one


@dataclass(frozen=True)
class Comparison:
    title: str
    columns: Mapping[str, str]  # a score's key -> its heading
    rows: Sequence[Row]
    decimals: int = 1


Section = Comparison | str  # a string is Markdown


def markdown(sections: Sequence[Section]) -> str:
    return "\n\n".join(section if isinstance(section, str) else _table(section) for section in sections) + "\n"


def _table(comparison: Comparison) -> str:
    lines = [["", *comparison.columns.values()]]
    lines += [
        [row.label, *(_cell(row, key, comparison.decimals) for key in comparison.columns)] for row in comparison.rows
    ]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    body = "\n".join(f"| {' | '.join(map(str.ljust, line, widths, strict=True))} |" for line in lines)
    return f"### {comparison.title}\n\n{body}"


def _cell(row: Row, key: str, decimals: int) -> str:
    """Our mean, its deviation if there are several runs, and the paper's figure in brackets."""
    values = [run[key] for run in row.runs if key in run]
    parts = [f"{mean(values):.{decimals}f}"] if values else []
    if len(values) > 1:
        parts.append(f"± {stdev(values):.{decimals}f}")
    if key in row.paper:
        parts.append(f"({row.paper[key]})")
    return " ".join(parts)
