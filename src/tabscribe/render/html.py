"""Results as HTML, for reports, notebooks and the web page alike.

A phrase names its cell in `data-entity` and `data-field`, and `result.js` finds it by row and column, so a cell
costs no more than its value. Everything from a user passes through `escape`.
"""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from html import escape
from importlib.resources import files

from tabscribe.marks import Finding, Span
from tabscribe.render.layout import Grid, cells_by_row, grids
from tabscribe.render.marked import Marked, count, stretches
from tabscribe.table import DERIVED, Record

_WIDE = 6  # columns from which the table gets more room than the text
_WORDY = 24  # characters from which a column's cells may wrap


@cache
def asset(name: str) -> str:
    """`result.css` and `result.js` dress and link what `article` returns."""
    return (files(__package__) / name).read_text(encoding="utf-8")


def page(results: Iterable[tuple[str, Marked]], title: str = "Tabscribe") -> Iterator[str]:
    """One self-contained page for (label, result) pairs, in pieces, holding one result at a time."""
    script = asset("result.js")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    yield (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta http-equiv="Content-Security-Policy" '
        f"content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'\">\n"
        f"<title>{escape(title)}</title>\n<style>{asset('result.css')}</style>\n<script>{script}</script>\n"
        f'<body class="tabscribe ts-report">\n<h1>{escape(title)}</h1>\n<main>\n'
    )
    texts, kinds = 0, Counter[str]()
    for label, result in results:
        texts += 1
        kinds.update(kind for text in (result, *result.variants) for kind in _kinds(text))
        yield article(result, label)
    # The totals are known last. The style sheet lifts them to the top.
    only_faulty = '<label><input type="checkbox"> Only texts with findings</label>' if kinds else ""
    yield f'</main>\n<p class="ts-totals">{count(texts, "text")} {_badges(kinds)} {only_faulty}</p>\n</body>\n</html>\n'


def notebook(result: Marked) -> str:
    """One result with its own style and script, to stand inside somebody else's page."""
    style, script = asset("result.css"), asset("result.js")
    return f'<div class="tabscribe"><style>{style}</style>{article(result)}<script>{script}</script></div>'


def article(result: Marked, label: str = "") -> str:
    """The text beside its table, with no style or script."""
    texts = [result, *result.variants]
    laid_out = grids(cells_by_row(record for record in result.table if record.info != DERIVED))
    is_wide = any(len(grid.fields) >= _WIDE and not _is_single(grid) for grid in laid_out)
    classes = "ts-result" + " ts-wide" * is_wide + " ts-faulty" * any(text.findings for text in texts)
    heading = f"<h2>{escape(label)}</h2>" if label else ""
    return (
        f'<article class="{classes}">{heading}<div class="ts-words">{"".join(map(_words, texts))}</div>'
        f'<div class="ts-cells">{"".join(map(_grid, laid_out))}{_derived(result, texts)}</div></article>\n'
    )


def _words(result: Marked) -> str:
    prose = "".join(_phrase(text, mark) if mark else escape(text) for text, mark in stretches(result))
    traced = f"<span>{count(len(result.spans), 'phrase')} traced to the table</span>"
    items = "".join(
        f'<li class="ts-{finding.kind}"{_link(finding)}><b>{finding.kind}</b> {escape(finding.message)}</li>'
        for finding in result.findings
    )
    return (
        f'<p class="ts-text" dir="auto">{prose}</p>'
        f'<p class="ts-verdict">{_badges(Counter(_kinds(result)))} {traced}</p>'
        + (f'<ul class="ts-findings">{items}</ul>' if items else "")
    )


def _kinds(result: Marked) -> list[str]:
    return [finding.kind for finding in result.findings]


def _badges(kinds: Counter[str]) -> str:
    badges = [f'<b class="ts-{kind}">{number:,} {kind}</b>' for kind, number in sorted(kinds.items())]
    return " ".join(badges) or "<b>No findings</b>"


def _phrase(text: str, mark: Span | Finding) -> str:
    if isinstance(mark, Span):
        return f'<mark{_link(mark)} title="{escape(f"{_name(mark)}: {mark.value}")}">{escape(text)}</mark>'
    right = ""
    if mark.cell and mark.kind == "contradicted":
        # A bare number would make no sense in place of words such as "the most".
        needs_name = mark.cell.value.isdigit() and not any(map(str.isdigit, text))
        right = f' data-right="{escape(f"{_name(mark.cell)}: " * needs_name + mark.cell.value)}"'
    return f'<mark class="ts-{mark.kind}"{_link(mark)}{right} title="{escape(mark.message)}">{escape(text)}</mark>'


def _name(cell: Span | Record) -> str:
    return f"{cell.entity} · {cell.field}" if cell.entity else cell.field


def _link(mark: Span | Finding) -> str:
    """The attributes that tie an element to its cell, and a finding's phrase to its line in the list."""
    if isinstance(mark, Span):
        return _address(mark)
    return (_address(mark.cell) if mark.cell else "") + ("" if mark.start is None else f' data-start="{mark.start}"')


def _address(cell: Span | Record) -> str:
    return f' data-entity="{escape(cell.entity)}" data-field="{escape(cell.field)}"'


def _is_single(grid: Grid) -> bool:
    return sum(map(len, grid.sections.values())) == 1


def _grid(grid: Grid) -> str:
    if _is_single(grid):
        [(entity, row)] = grid.sections[""].items()
        return _listing(entity, [(field, Record(entity, field, value)) for field, value in row.items()], "ts-listing")
    rows = [row for section in grid.sections.values() for row in section.values()]
    opening = {
        field: '<td class="ts-wordy">' if any(len(row.get(field, "")) >= _WORDY for row in rows) else "<td>"
        for field in grid.fields
    }
    head = "".join(
        f'<th scope="col" data-field="{escape(field)}">{escape(name).replace("_", "_<wbr>")}</th>'
        for field, name in zip(grid.fields, grid.headings, strict=True)
    )
    parts = ['<div class="ts-scroll"><table class="ts-grid">']
    for heading, section in grid.sections.items():
        parts.append(f'<tbody><tr class="ts-head"><th scope="rowgroup">{escape(heading)}</th>{head}</tr>')
        for entity, row in section.items():
            cells = "".join(f"{opening[field]}{escape(row.get(field, ''))}</td>" for field in grid.fields)
            parts.append(f'<tr data-entity="{escape(entity)}"><th scope="row">{escape(entity)}</th>{cells}</tr>')
        parts.append("</tbody>")
    return "".join(parts) + "</table></div>"


def _derived(result: Marked, texts: list[Marked]) -> str:
    """Of the many cells that a schema derives, those that a text rests on. A row's heading stands for its name."""
    cited = {(span.entity, span.field) for text in texts for span in text.spans}
    cited |= {(found.cell.entity, found.cell.field) for text in texts for found in text.findings if found.cell}
    cells = [
        (_name(record), record)
        for record in result.table
        if record.info == DERIVED and (record.entity, record.field) in cited and record.value != record.entity
    ]
    return _listing("Worked out from the table", cells, "ts-listing ts-derived") if cells else ""


def _listing(caption: str, cells: list[tuple[str, Record]], classes: str) -> str:
    """Cells one under another, each beside its name."""
    lines = "".join(
        f'<tr{_address(cell)}><th scope="row">{escape(name)}</th><td>{escape(cell.value)}</td></tr>'
        for name, cell in cells
    )
    heading = f"<caption>{escape(caption)}</caption>" if caption else ""
    return f'<table class="{classes}">{heading}<tbody>{lines}</tbody></table>'
