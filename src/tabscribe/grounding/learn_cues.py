"""Learning which words tie a number to a field: "sleeps" for guests, "netted" for goals.

A number in an example text could be any equal cell in reach, or none. EM shares each number out among them by the
words beside it, and then refits those words. A word becomes a cue if the numbers beside it mostly turn out to be
one field's, or one of a few fields'.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tabscribe.grounding.align import Aligner
from tabscribe.grounding.cells import cue_stems
from tabscribe.grounding.cues import neighbours
from tabscribe.grounding.english import stem
from tabscribe.grounding.numerals import find_numerals
from tabscribe.grounding.passage import Passage
from tabscribe.grounding.rows import cell_number
from tabscribe.grounding.schema import Schema
from tabscribe.table import Table

_ROUNDS = 6
_MIN_COUNT = 4
_MIN_SHARE = 0.2  # of a word's numbers, for one field
_MIN_PRECISION = 0.7  # for all its fields together
_MIN_KIND_SHARE = 0.02
_CHANCE = 0.05  # that a number equals a cell by accident


class _Sighting(NamedTuple):
    word: str
    fields: tuple[str, ...]  # those that hold the number, in the rows in reach


def learn_cues(pairs: Sequence[tuple[str, Table]], schema: Schema) -> Schema:
    aligner = Aligner(schema)
    numeric = {name for name, spec in schema.fields.items() if spec.kind == "number"} - aligner.patterned
    sightings = [seen for pair in pairs for seen in _sightings(aligner, *pair, numeric)] if numeric else []
    uses = Counter(sighting.word for sighting in sightings)
    shares: dict[str, dict[str, float]] = {}
    for _ in range(_ROUNDS):
        shares = _refit(sightings, shares, uses)
    cues: dict[str, list[str]] = defaultdict(list)
    for word, by_field in sorted(shares.items()):
        likely = {name: share for name, share in by_field.items() if share >= _MIN_SHARE}
        if uses[word] >= _MIN_COUNT and sum(likely.values()) >= _MIN_PRECISION:
            for name in {*likely, *_best_of_each_kind(by_field, schema)}:
                cues[name] += [word] * (stem(word) not in cue_stems(name, schema.fields[name]))
    fields = {name: replace(spec, cues=(*spec.cues, *cues[name])) for name, spec in schema.fields.items()}
    return replace(schema, fields=fields)


def _best_of_each_kind(shares: dict[str, float], schema: Schema) -> list[str]:
    """ "Goals" are mostly a player's, but where they are a team's they are always the same field."""
    by_kind: dict[str, dict[str, float]] = defaultdict(dict)
    for name, share in shares.items():
        by_kind[schema.fields[name].row][name] = share
    floors = {kind: max(_MIN_PRECISION * sum(found.values()), _MIN_KIND_SHARE) for kind, found in by_kind.items()}
    return [name for kind, found in by_kind.items() for name, share in found.items() if share >= floors[kind]]


def _sightings(aligner: Aligner, text: str, table: Table, numeric: set[str]) -> Iterator[_Sighting]:
    passage = Passage(text)
    numerals = {passage.tokens[numeral.first].start: numeral for numeral in find_numerals(passage)}
    names = {word for at, word in enumerate(passage.words) if passage.tokens[at].text.istitle()}
    reach: list[str] = []  # the rows of the last few mentions
    for mention in aligner.align(text, table) if numerals else ():
        numeral, cell = numerals.get(mention.start), mention.record
        if numeral and not numeral.is_weak and (cell is None or cell.field in numeric):
            cells = (cell for row in {"", *reach} for cell in table.rows.get(row, {}).values())
            fields = {
                cell.field for cell in cells if cell.field in numeric and cell_number(cell.value) == numeral.value
            }
            word, _ = next(neighbours(passage, numeral), ("", False))
            if word and word not in names:
                yield _Sighting(word, tuple(sorted(fields)))
        elif cell and cell.entity:
            reach = [*reach[-1:], cell.entity] if cell.entity not in reach else reach


def _refit(
    sightings: Iterable[_Sighting], shares: dict[str, dict[str, float]], uses: Counter[str]
) -> dict[str, dict[str, float]]:
    """One round of EM. `shares` gives, for each word, the part of its numbers that falls to each field."""
    refitted: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for word, fields in sightings:
        weights = [shares[word][name] if shares else 1.0 for name in fields]
        total = sum(weights) + _CHANCE * (1 - max(weights, default=0))
        for name, weight in zip(fields, weights, strict=True):
            refitted[word][name] += weight / total / uses[word]
    return refitted
