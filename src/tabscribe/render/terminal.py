"""Results for a terminal or a text file. Nothing in a cell or a text can move the cursor or recolour the screen."""

import re

from tabscribe.marks import Finding, Span
from tabscribe.render.marked import Marked, stretches

# Control characters but tab and line feed, and the two overrides that make text read in another order than stored.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e]")
_BREAKS = re.compile("[\r\n\u2028\u2029]+")
_STYLES = {"span": "36", "contradicted": "1;31", "unsupported": "1;33", "missing": "1;35", "label": "1", "context": "2"}
_CONTEXT = 36  # characters quoted on each side of a finding


def printable(text: str) -> str:
    """Spell out control characters, as in `\\x1b`. Line breaks stay."""
    return _CONTROLS.sub(lambda match: ascii(match.group())[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """The text on one line, for output that has one text a line."""
    return printable(_BREAKS.sub(" ", text))


def highlighted(result: Marked) -> str:
    """The text with its paragraphs, in colour where it states a cell or has a finding."""
    return "".join(
        _paint(printable(text), "span" if isinstance(mark, Span) else mark.kind) if mark else printable(text)
        for text, mark in stretches(result)
    )


def findings(result: Marked, label: str, *, color: bool = False) -> str:
    """Each finding as `label: kind: message`, over the words around it. Ends in a line break, or is empty."""
    lines = []
    for finding in result.findings:
        where, kind = _paint(one_line(label), "label", color), _paint(finding.kind, finding.kind, color)
        lines.append(f"{where}: {kind}: {one_line(finding.message)}\n")
        if quoted := _quote(result.text, finding, color):
            lines.append(f"    {quoted}\n")
    return "".join(lines)


def _quote(text: str, finding: Finding, color: bool) -> str:
    if finding.start is None or finding.end is None:
        return ""
    before, after = text[max(finding.start - _CONTEXT, 0) : finding.start], text[finding.end : finding.end + _CONTEXT]
    if finding.start > _CONTEXT:
        before = "…" + before.split(" ", 1)[-1]
    if finding.end + _CONTEXT < len(text):
        after = after.rsplit(" ", 1)[0] + "…"
    fault = _paint(f"[{one_line(text[finding.start : finding.end])}]", finding.kind, color)
    return _paint(one_line(before), "context", color) + fault + _paint(one_line(after), "context", color)


def _paint(text: str, style: str, color: bool = True) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if color and text else text
