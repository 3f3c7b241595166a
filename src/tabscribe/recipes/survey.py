"""The report before training: what was understood of the fields, and what the texts say beyond them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from tabscribe.grounding.guard import SPOKEN_RATE, Guard
from tabscribe.grounding.guard_words import Aligned, Word, is_small, join_words
from tabscribe.grounding.schema import FieldSpec, Schema
from tabscribe.render.terminal import one_line

_MAX_FIELDS, _MAX_TEXTS, _EXAMPLES, _WIDTH = 24, 500, 3, 48
_KINDS = {"flag": "yes/no", "text": "free text"}


def survey(texts: Sequence[Aligned], schema: Schema, guard: Guard | None = None) -> str:
    """Without a guard, only the names, numbers and values that the checker knows can count as unsupported."""
    sample = texts[:: 1 + len(texts) // _MAX_TEXTS]
    return "\n".join(("What the examples show:", *_fields(texts, schema, guard), *_support(sample, schema, guard)))


def _fields(texts: Sequence[Aligned], schema: Schema, guard: Guard | None) -> Iterator[str]:
    tables = [text.table for text in texts]
    filled = Counter(name for table in tables for name in table.fields if name in schema.fields)
    values = {cell.field: cell.value for table in reversed(tables) for cell in table}
    names = [name for name, _ in filled.most_common(_MAX_FIELDS)]
    rows = [("field", "kind", "filled", "mentioned", "", "for example")]
    for name in names:
        spec = schema.fields[name]
        shares = f"{filled[name] / len(tables):.0%}", f"{spec.mention_rate:.0%}"
        rows.append((_clip(name), _KINDS.get(spec.kind, spec.kind), *shares, _fate(spec, guard), _clip(values[name])))
    widths = [max(len(row[column]) for row in rows) for column in range(len(rows[0]))]
    for row in rows:
        cells = (f"{cell:{side}{width}}" for cell, side, width in zip(row, "<<>><<", widths, strict=True))
        yield ("  " + "  ".join(cells)).rstrip()
    if len(filled) > len(names):
        yield f"  and {len(filled) - len(names):,} rarer fields"


def _fate(spec: FieldSpec, guard: Guard | None) -> str:
    return "required" if spec.required else "left out" if guard and spec.mention_rate < SPOKEN_RATE else "optional"


def _support(texts: Sequence[Aligned], schema: Schema, guard: Guard | None) -> Iterator[str]:
    n_words = n_unsupported = 0
    passages: dict[str, str] = {}  # one an example text, so that no single text fills the report
    for text in texts:
        allowed = guard.allowed(text.table, schema) if guard else None
        for sentence in text.sentences:
            words = [word for word in sentence if not is_small(word.key)]
            faults = [word for word in words if _is_unsupported(word, allowed)]
            n_words += sum(len(word.text.split()) for word in words)
            n_unsupported += sum(len(word.text.split()) for word in faults)
            runs = groupby(sentence, key=lambda word: word in faults or is_small(word.key))
            found = [_trimmed(list(run)) for is_fault, run in runs if is_fault]
            passages[text.text] = max((passages.get(text.text, ""), *found), key=len)
    examples = Counter(filter(None, passages.values()))
    what = "words, function words aside," if guard else "words are names, numbers or values that"
    yield (
        f"{n_unsupported / max(n_words, 1):.0%} of the texts' {what} have no support in a cell, "
        f"in {examples.total() / len(texts):.0%} of the texts.{' For example:' * bool(examples)}"
    )
    for passage, _ in examples.most_common(_EXAMPLES):
        yield f"  “{_clip(passage)}”"


def _is_unsupported(word: Word, allowed: set[str] | None) -> bool:
    return not word.cell if word.mention else allowed is not None and word.key not in allowed


def _trimmed(words: list[Word]) -> str:
    """From the first word that is more than a function word to the last."""
    places = [place for place, word in enumerate(words) if not is_small(word.key)]
    kept = words[places[0] : places[-1] + 1] if places else []
    return join_words(kept)


def _clip(text: str) -> str:
    return one_line(text if len(text) <= _WIDTH else text[: _WIDTH - 1] + "…")
