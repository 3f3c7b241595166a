"""Self-training: what a wide search finds becomes what a narrow beam writes.

Rows are made up from the known values. For each, a wide beam proposes texts and many more are drawn at random. The
proposal that passes the check and agrees best with them all becomes a lesson (minimum Bayes risk). Drawn texts make
poor proposals themselves. The new rows also cover mixes of values that the examples lack.
"""

import logging
import math
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tqdm import trange

from tabscribe.generators.grounded import GroundedGenerator
from tabscribe.models.grounded_codec import from_symbols
from tabscribe.recipes.grounded_lessons import Lesson
from tabscribe.settings import require_positive
from tabscribe.table import Record, Table

log = logging.getLogger(__name__)

_WORD = re.compile(r"\w+(?:[-']\w+)*|\S")
_ORDERS = (1, 2, 3, 4)
_TABLES_AT_ONCE = 256


@dataclass(frozen=True, kw_only=True)
class RehearsalConfig:
    tables: int = 0  # rows to make up; 0 skips self-training
    proposals: int = 16  # the width of the beam for each
    samples: int = 48  # texts drawn for each
    readers: int = 4  # a phrase counts as agreed if one of this many other texts would have it
    passes: int = 12  # over the new lessons

    def __post_init__(self) -> None:
        require_positive(self, "proposals", "samples", "readers", "passes")


def rehearse(
    generator: GroundedGenerator, lessons: Sequence[Lesson], config: RehearsalConfig, seed: int
) -> Iterator[list[Lesson]]:
    """New lessons, a batch at a time."""
    tables = made_up_rows([lesson.table for lesson in lessons], config.tables, random.Random(seed))
    is_quiet = not log.isEnabledFor(logging.INFO)
    for start in trange(0, len(tables), _TABLES_AT_ONCE, desc="Self-training", unit="batch", disable=is_quiet):
        batch = tables[start : start + _TABLES_AT_ONCE]
        chosen = generator.choose_cells(batch, set(), set())
        rows = [(table, cells) for table, cells in zip(batch, chosen, strict=True) if cells]
        plans = [tuple(map(generator.slot, cells)) for _, cells in rows]
        found, drawn = generator.find(plans, config.proposals), generator.sample(plans, config.samples, start + 1)
        new = []
        for (table, cells), beam, samples in zip(rows, found, drawn, strict=True):
            hypotheses = [hypothesis for hypothesis in beam if hypothesis.is_complete]
            drafts = list(generator.drafts(hypotheses + samples, cells))
            scores = agreement([draft.text for draft in drafts], config)
            ranked = sorted(range(len(hypotheses)), key=lambda index: -scores[index])
            best = next((i for i in ranked if not generator.verifier.check(drafts[i], table).findings), None)
            if best is not None:
                new.append(Lesson(table, from_symbols(hypotheses[best].symbols, cells, generator.words)))
        yield new


def made_up_rows(tables: Sequence[Table], n: int, chance: random.Random) -> list[Table]:
    """Rows from nearly empty to full, mostly the fuller. Fields that are nearly always filled stay so."""
    filled = Counter(field for table in tables for field in table.fields)
    values: dict[str, list[Record]] = {}
    for cell in sorted({cell for table in tables for cell in table}):
        values.setdefault(cell.field, []).append(cell)
    usual = {field: count / len(tables) for field, count in filled.items()}
    rows = []
    for _ in range(n):
        fullness = chance.triangular(0.1, 1.0, 0.95)
        fields = [field for field in values if chance.random() < (usual[field] if usual[field] > 0.9 else fullness)]
        rows.append(Table(tuple(chance.choice(values[field]) for field in fields)))
    return rows


def agreement(texts: Sequence[str], config: RehearsalConfig) -> list[float]:
    """For each text, the log of how much of its phrasing the others share, less a penalty for being short."""
    split = [_WORD.findall(text.lower()) for text in texts]
    phrases = [[_phrases(words, order) for order in _ORDERS] for words in split]
    holders = Counter(phrase for text in phrases for order in text for phrase in order)
    others = max(len(texts) - 1, 1)
    shared = [1 - (1 - max(count - 1, 0) / others) ** config.readers for count in range(len(texts) + 1)]
    usual_length = sum(map(len, split)) / max(len(split), 1)
    return [
        sum(math.log((sum(shared[holders[p]] for p in order) + 0.1) / (len(order) + 1)) for order in text) / len(text)
        + min(0.0, 1 - usual_length / max(len(words), 1))
        for words, text in zip(split, phrases, strict=True)
    ]


def _phrases(words: list[str], order: int) -> list[tuple[str, ...]]:
    """Runs of `order` words. A repeated run is told from its first use, so that repeating earns nothing."""
    phrases = list(zip(*(words[offset:] for offset in range(order)), strict=False))
    if len(set(phrases)) == len(phrases):
        return phrases
    return [phrase + ("",) * 4 * repeat for phrase, count in Counter(phrases).items() for repeat in range(count)]
