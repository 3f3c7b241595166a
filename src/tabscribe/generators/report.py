"""Writing reports from tables of many rows: plan, find words for every sentence at once, check, and mend.

A sentence that fails the check gives way to the next of its beam, then to a search with another cue. If none of
those is true, the report is planned again without that statement.
"""

import dataclasses
import itertools
import logging
import zlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from tabscribe.decoding.plan import Planner, Ratings, Wishes
from tabscribe.decoding.report import Realiser
from tabscribe.decoding.search import SearchConfig
from tabscribe.generators.base import Generator, WriteOptions
from tabscribe.generators.engines import load_passes
from tabscribe.generators.report_draft import ReportDraft, Sentence
from tabscribe.generators.verify import Verifier, with_variants
from tabscribe.grounding.schema import Schema
from tabscribe.marks import Finding
from tabscribe.models.folder import ModelFolder
from tabscribe.models.graphs import Passes
from tabscribe.models.grounded_codec import from_symbols
from tabscribe.models.report import Habits, ReportConfig
from tabscribe.models.report_codec import brief
from tabscribe.models.report_layout import Layout
from tabscribe.models.report_traits import row_traits
from tabscribe.models.sizes import GroundedConfig
from tabscribe.models.vocabulary import PAD, Vocabulary
from tabscribe.result import Result
from tabscribe.settings import override
from tabscribe.table import Record, Table
from tabscribe.values import field_key

if TYPE_CHECKING:
    from tabscribe.models.report_network import ReportNetwork

log = logging.getLogger(__name__)

HABITS = "habits.json"
_VOCABULARIES = ("traits", "features", "words")
_PLANS = 3  # for one report, at most


class ReportGenerator(Generator):
    batch_size = 256
    options = frozenset({"beam_size", "variants", "length", "require", "exclude"})

    def __init__(
        self,
        schema: Schema,
        habits: Habits,
        traits: Vocabulary,
        features: Vocabulary,
        words: Vocabulary,
        search: SearchConfig,
        config: ReportConfig,
        run: Passes,
    ) -> None:
        self.schema, self.habits, self.search, self.run = schema, habits, search, run
        self.traits, self.features, self.words = traits, features, words
        self.planner = Planner(habits, config)
        self.realiser = Realiser(run, features, words, habits, schema)
        self.verifier = Verifier(schema)

    @classmethod
    def from_folder(cls, folder: ModelFolder, run: Passes) -> Self:
        config, habits = folder.config, Habits.from_json(folder.read(HABITS))
        traits, features, words = (Vocabulary(config[name]) for name in _VOCABULARIES)
        search, report = override(SearchConfig(), config["search"]), override(ReportConfig(), config["report"])
        return cls(folder.schema, habits, traits, features, words, search, report, run)

    def to_config(self) -> dict[str, Any]:
        settings = {"search": dataclasses.asdict(self.search), "report": dataclasses.asdict(self.planner.config)}
        return settings | {name: getattr(self, name).entries for name in _VOCABULARIES}

    def write(self, tables: Sequence[Table], options: WriteOptions) -> list[Result]:
        layouts = [Layout(table, self.schema) for table in tables]
        for name in options.exclude:
            if not any(self._cells_named(name, layout) for layout in layouts):
                log.warning("There is no row or field %r to leave out.", name)
        ratings = [self.rate(layout) for layout in layouts]
        config = dataclasses.replace(self.planner.config, variety=1) if options.variants > 1 else self.planner.config
        drafts = {
            ReportDraft(layout, self._wishes(layout, rated, options), self.habits, self.schema, config, seed): rated
            for layout, rated in zip(layouts, ratings, strict=True)
            for seed in _seeds(layout.table, options.variants)
        }
        self._finish(drafts, options)
        results = (self._with_omissions(draft, options.require) for draft in drafts)
        variants = (itertools.islice(results, options.variants) for _ in tables)
        return [with_variants(list({result.text: result for result in own}.values())) for own in variants]

    def rate(self, layout: Layout) -> Ratings:
        """The selection head's chance and position for each cell."""
        rows = [self.traits.ids(traits) for traits in row_traits(layout, self.habits).values()]
        traits = np.array(list(itertools.zip_longest(*rows, fillvalue=PAD)), dtype=np.int64).T
        chances, positions = self.run("rate", traits)
        return Ratings(chances, positions[:, 1:], positions[:, 0])

    def _wishes(self, layout: Layout, ratings: Ratings, options: WriteOptions) -> Wishes:
        excluded = {cell for name in options.exclude for cell in self._cells_named(name, layout, with_members=True)}
        wanted = [self.planner.likeliest(self._cells_named(name, layout), layout, ratings) for name in options.require]
        required = [cell for cell in (*self.planner.essentials(layout), *wanted) if cell and cell not in excluded]
        names = (layout.full_name(row) for row in layout.cells if excluded.issuperset(layout.cells[row].values()))
        places = {(cell.entity, cell.field) for cell in (*excluded, *names)}
        return Wishes(length=options.length, required=required, excluded=places)

    def _cells_named(self, name: str, layout: Layout, with_members: bool = False) -> list[Record]:
        """The cells of the field or the row that a user calls so."""
        key = field_key(name)
        fields = {f for f, spec in self.schema.fields.items() if key in map(field_key, (f, spec.label, *spec.headers))}
        rows = {row for row in layout.cells if key in map(field_key, layout.all_names(row))}
        rows.update(member for row in list(rows) if with_members for member in layout.members.get(row, ()))
        return [cell for cell in layout.table if cell.field in fields or cell.entity in rows] if key else []

    def _finish(self, drafts: Mapping[ReportDraft, Ratings], options: WriteOptions) -> None:
        search = dataclasses.replace(self.search, beam_size=options.beam_size or self.search.beam_size)
        unfinished = list(drafts)
        for _ in range(_PLANS):
            self._plan({draft: drafts[draft] for draft in unfinished})
            unsettled = unfinished
            while unsettled:
                self._find_words(unsettled, search)
                unsettled = [draft for draft in unsettled if not draft.settle(self.verifier.check)]
            unfinished = [draft for draft in unfinished if draft.gives_up_statements()]

    def _plan(self, drafts: Mapping[ReportDraft, Ratings]) -> None:
        """A statement that was in a draft's last plan too keeps its sentence."""
        new = []
        for draft, ratings in drafts.items():
            old = {(one.statement.cells, one.statement.place): one for one in draft.sentences}
            draft.sentences = []
            paragraphs = self.planner.plan(draft.layout, ratings, draft.wishes)
            planned = [(number, statement) for number, own in enumerate(paragraphs) for statement in own]
            for position, (paragraph, statement) in enumerate(planned):
                if known := old.get((statement.cells, statement.place)):
                    draft.sentences.append(dataclasses.replace(known, paragraph=paragraph))
                else:
                    new.append((draft, position, statement, paragraph, *brief(statement, draft.layout, self.habits)))
        prompts = self.realiser.read([entries for *_, entries, _ in new])
        for (draft, position, statement, paragraph, entries, cells), prompt in zip(new, prompts, strict=True):
            draft.sentences.insert(position, Sentence(statement, paragraph, entries, cells, prompt))

    def _find_words(self, drafts: Sequence[ReportDraft], search: SearchConfig) -> None:
        waiting = [(draft, sentence) for draft in drafts for sentence in draft.sentences if sentence.is_waiting]
        found = self.realiser.search([draft.request(sentence) for draft, sentence in waiting], search)
        for (draft, sentence), hypotheses in zip(waiting, found, strict=True):
            worded = [(one.score, from_symbols(one.symbols[1:], sentence.cells, self.words)) for one in hypotheses]
            draft.offer(sentence, worded)

    def _with_omissions(self, draft: ReportDraft, asked_for: Sequence[str]) -> Result:
        """The draft's result, with a finding for whatever had to be said and is not."""
        said = {(cell.entity, cell.field) for sentence in draft.sentences for cell in sentence.statement.cells
                if sentence.candidates}  # fmt: skip
        unsaid = (cell for cell in draft.wishes.required if cell[:2] not in said)
        messages: dict[str, Record | None] = {
            f"The text does not give {cell.field} for {cell.entity}.": cell for cell in unsaid
        }
        for name in asked_for:
            cells = self._cells_named(name, draft.layout)
            if not any(cell.field in self.planner.columns for cell in cells):
                reason = "no example text states it" if cells else "the table has no such row or field"
                messages[f"The text does not speak of {name!r}: {reason}."] = None
        if not draft.result.text and not messages:
            messages["The table has none of the cells that this model states. Check its columns and rows."] = None
        omissions = (Finding(None, None, "missing", message, cell) for message, cell in messages.items())
        return dataclasses.replace(draft.result, findings=(*draft.result.findings, *omissions))


def _seeds(table: Table, n: int) -> range:
    """From the table's numbers alone, so that a text depends neither on its batch nor on names or row order."""
    first = zlib.crc32(" ".join(sorted(cell.value for cell in table if cell.value.isdecimal())).encode())
    return range(first, first + n)


def restore_network(folder: ModelFolder) -> ReportNetwork:
    from tabscribe.models.grounded import GroundedNetwork
    from tabscribe.models.report_network import ReportNetwork, SelectionHead

    n_traits, n_features, n_words = (len(Vocabulary(folder.config[name])) for name in _VOCABULARIES)
    sentences = GroundedNetwork(override(GroundedConfig(), folder.config["network"]), n_features, n_words)
    network = ReportNetwork(SelectionHead(n_traits, len(Habits.from_json(folder.read(HABITS)).fields)), sentences)
    network.load_state_dict(folder.weights())
    return network


def load(folder: ModelFolder, device: str) -> ReportGenerator:
    return ReportGenerator.from_folder(folder, load_passes(folder, device, restore_network))
