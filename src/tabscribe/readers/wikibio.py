"""WikiBio's layout (Lebret, Grangier and Auli 2016).

NAME.box has an infobox a line, NAME.sent a sentence a line, and NAME.nb says how many sentences each article has.
"""

import re
from collections.abc import Iterator
from itertools import islice, repeat
from pathlib import Path

from tabscribe.errors import DataError
from tabscribe.readers.rows import Row
from tabscribe.readers.source import Source, lines, open_source
from tabscribe.table import Example, Table

_POSITION = re.compile(r"_\d+$")


def read_rows(boxes: Source, path: Path | None, *, whole_paragraphs: bool) -> Iterator[Row]:
    """The infoboxes, with their texts if those lie beside `path`. Published scores are on the first sentences."""
    sentences = path and _beside(path, ".sent")
    paragraphs = _paragraphs(sentences, _beside(sentences, ".nb")) if sentences else None
    for number, box in enumerate(lines(boxes.text("utf-8"), boxes.name), 1):
        if not box.strip():
            continue
        origin = f"{boxes.name}, line {number}"
        paragraph = [] if paragraphs is None else next(paragraphs, None)
        if paragraph is None:
            raise DataError(f"{origin}: {sentences} has no text left for it. Use files of the same split.")
        table, text = _infobox(box), " ".join(paragraph if whole_paragraphs else paragraph[:1])
        problem = "" if table else "holds no item of the form field_1:word. Mend or remove it"
        yield Row(origin, Example(table, (text,) if text else (), origin, "wikibio"), problem)
    if paragraphs and any(map(any, paragraphs)):
        raise DataError(f"{sentences}: has more texts than {boxes.name} has boxes. Put the split's .nb file beside it.")


def _infobox(line: str) -> Table:
    words: dict[str, list[str]] = {}
    for item in line.rstrip("\r\n").split("\t"):
        key, _, word = item.partition(":")
        if word.strip() and word != "<none>":
            words.setdefault(_POSITION.sub("", key), []).append(word.strip())
    return Table.of({field: " ".join(value) for field, value in words.items()})


def _beside(path: Path, suffix: str) -> Path | None:
    plain = path.with_name(path.name.removesuffix(".gz")).with_suffix(suffix)
    return next(filter(Path.exists, (plain, plain.with_name(plain.name + ".gz"))), None)


def _lines(path: Path) -> Iterator[str]:
    with open_source(path) as source:
        yield from (line.strip() for line in lines(source.text("utf-8"), source.name))


def _paragraphs(sentences: Path, counts: Path | None) -> Iterator[list[str]]:
    left = _lines(sentences)
    for number, count in enumerate(filter(None, _lines(counts)) if counts else repeat("1"), 1):
        if not count.isdecimal():
            raise DataError(f"{counts}, line {number}: {count[:20]!r} is not a number of sentences. Mend the file.")
        paragraph = list(islice(left, int(count)))
        if len(paragraph) < int(count):
            return
        yield paragraph
    yield from ([sentence] for sentence in left if sentence)
