"""The last step of writing: a draft is checked against its table, and passes, is passed over or loses sentences."""

import dataclasses
from collections.abc import Iterable, Sequence

from tabscribe.decoding.prose import Draft
from tabscribe.grounding.cells import is_bare_number
from tabscribe.grounding.check import Checker
from tabscribe.grounding.schema import Schema
from tabscribe.marks import Finding, Span
from tabscribe.result import Result
from tabscribe.table import Table
from tabscribe.text import sentences, tokenize


class Verifier:
    def __init__(self, schema: Schema) -> None:
        self.checker = Checker(schema)

    def check(self, draft: Draft, table: Table) -> Result:
        """The checker's verdict, with what the draft knows of its own copies.

        Words inside a copied value are the user's and need no support, whatever they look like. A copied number
        is still checked, since it could stand in another number's place.
        """
        checked = self.checker.check(draft.text, table)
        found = [
            span
            for span in checked.spans
            if not any(span.start < copy.end and copy.start < span.end for copy in draft.spans)
        ]
        return Result(
            draft.text,
            tuple(sorted([*draft.spans, *found], key=lambda span: span.start)),
            tuple(finding for finding in checked.findings if not _is_settled(finding, draft.spans)),
            table,
        )

    def passing(self, drafts: Iterable[Draft], table: Table, limit: int, known: Sequence[Result] = ()) -> list[Result]:
        """`known`, then further different texts without findings, up to `limit`. Looks at no more than it must."""
        results = list(known)
        seen = {result.text for result in results}
        for draft in drafts if len(results) < limit else ():
            if draft.text not in seen and not (result := self.check(draft, table)).findings:
                results.append(result)
                if len(results) == limit:
                    break
            seen.add(draft.text)
        return results

    def salvage(self, drafts: Iterable[Draft], table: Table) -> Result:
        """When no draft passes: the one that misses least once its faulty sentences are gone."""
        results = (self._without_faults(draft, table) for draft in (*drafts, Draft("")))
        return min(results, key=lambda result: (len(result.findings), not result.text))

    def _without_faults(self, draft: Draft, table: Table) -> Result:
        while True:  # losing one sentence can change what a pronoun in the next one means
            result = self.check(draft, table)
            faults = [finding.start for finding in result.findings if finding.start is not None]
            if not faults:
                return result
            draft = _without_sentence(draft, faults[0])


def with_variants(results: Sequence[Result]) -> Result:
    """The first result, carrying the others."""
    return dataclasses.replace(results[0], variants=tuple(results[1:])) if len(results) > 1 else results[0]


def _is_settled(finding: Finding, copies: Sequence[Span]) -> bool:
    if finding.start is None or finding.end is None:
        return any(finding.cell and finding.cell[:2] == (copy.entity, copy.field) for copy in copies)
    return any(
        copy.start <= finding.start and finding.end <= copy.end and not is_bare_number(copy.value) for copy in copies
    )


def _without_sentence(draft: Draft, position: int) -> Draft:
    tokens = tokenize(draft.text)
    starts = [tokens[sentence.start].start for sentence in sentences(tokens)]
    starts = [start for start in starts if not any(span.start < start < span.end for span in draft.spans)]
    first = max((start for start in starts if start <= position), default=0)
    last = min((start for start in starts if start > position), default=len(draft.text))
    spans = [span for span in draft.spans if span.end <= first] + [
        dataclasses.replace(span, start=span.start - (last - first), end=span.end - (last - first))
        for span in draft.spans
        if span.start >= last
    ]
    return Draft((draft.text[:first] + draft.text[last:]).rstrip(), tuple(spans))
