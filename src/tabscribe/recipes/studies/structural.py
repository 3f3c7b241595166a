"""The experiments of Mahapatra and Garain (2021): baselines, ablations and shuffled input, on E2E and WikiBio."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, cast

from tabscribe.errors import DataError
from tabscribe.generators.structural import StructuralGenerator
from tabscribe.metrics import Evaluator
from tabscribe.readers import read
from tabscribe.recipes.studies import structural_paper as paper
from tabscribe.recipes.studies.base import Study, scores_of
from tabscribe.recipes.studies.structural_order import draw_embeddings, embed_arrangements, shuffled
from tabscribe.recipes.studies.tables import Comparison, Row, Section
from tabscribe.table import Example, Table
from tabscribe.text import words

_MODELS: dict[str, dict[str, Any]] = {  # the slowest first, so that it does not run on alone
    "transformer": {"network": "transformer", "layers": 6, "dropout": 0.1},
    "proposed": {},
    "no-skip": {"skip": False},
    "seq2seq": {"network": "seq2seq"},
    "no-attention": {"attention": False},
    "no-copy": {"copy": False},
    "no-gates": {"gates": False},
    "no-horizontal": {"horizontal": False},
    "no-hierarchical": {"hierarchical": False},
}
_SMALL = {"embedding": 64, "width": 128, "dropout": 0.2}
_SMALL_TRAINING = {"steps": 3000, "learning_rate": 4e-3, "schedule": "decay", "validations": 3}
_SHUFFLED = {"proposed": "with skip connections", "no-skip": "without skip connections"}
_SHUFFLES = 5
_SAMPLES = 3
_FIGURE = "figure-5.png"
_HEADINGS = {"bleu": "BLEU", "rouge_l": "ROUGE-L", "meteor": "METEOR", "parent": "PARENT"}
_EXTRA_HEADINGS = {"unknown_words": "unknown words said", "slot_error": "slot errors"}


class _Data(NamedTuple):
    name: str
    title: str
    files: tuple[str, str, str]  # training, development and test
    extra: str  # a score that the paper does not have
    table_number: int


_WIKIBIO = _Data("wikibio", "WikiBio", ("train", "valid", "test"), "unknown_words", 3)
_E2E = _Data("e2e", "E2E", ("trainset.csv", "devset.csv", "testset_w_refs.csv"), "slot_error", 4)

_Outcomes = dict[tuple[_Data, str, int], dict[str, Any]]  # by data set, model and seed


def run(study: Study) -> list[Section]:
    sets = [data for data in (_WIKIBIO, _E2E) if study.find(data.name, data.files[0])]
    if not sets:
        raise DataError(f"{study.data} holds neither E2E nor WikiBio. Fetch one with `tabscribe download e2e`.")
    for data in sets:
        _paths(study, data)  # a missing file should be named before anything trains
    tasks = [(data, model, seed) for seed in study.seeds for data in sets for model in _MODELS]
    outcomes = dict(zip(tasks, study.each(_outcome, tasks), strict=True))
    pictures = {
        (data.title, label): outcomes[data, model, 1]["embedding"]
        for data in sets
        for model, label in _SHUFFLED.items()
    }
    draw_embeddings(pictures, study.output / _FIGURE)
    return [
        "## Structural encoding (Mahapatra and Garain 2021)\n\nTest scores out of 100, with the paper's in brackets.",
        *(_budget(data, outcomes[data, "proposed", 1]) for data in sets),
        *(_systems(study, data, outcomes) for data in sets),
        _ablation(study, sets, outcomes, "Table 5: the copy module", "no-copy"),
        _samples(study, sets, outcomes),
        _ablation(study, sets, outcomes, "Table 7: the attention gates", "no-gates"),
        _ablation(study, sets, outcomes, "Table 8: the encoder", "no-horizontal", "no-hierarchical", "no-skip"),
        _shuffles(sets, outcomes),
        f"### Figure 5: two tables, each in many orders (t-SNE)\n\n![The encodings of shuffled tables]({_FIGURE})",
    ]


def _paths(study: Study, data: _Data) -> list[Path]:
    return [study.file(data.name, name) for name in data.files]


@cache
def _test_set(path: Path) -> list[Example]:
    return list(read(path))


def _outcome(study: Study, data: _Data, model: str, seed: int) -> dict[str, Any]:
    name = f"{data.name}/{model}-{seed}"
    return study.keep(name, partial(_measure, study, data, model, seed, name))


def _measure(study: Study, data: _Data, model: str, seed: int, name: str) -> dict[str, Any]:
    train, valid, test = _paths(study, data)
    settings = {**(_SMALL | _SMALL_TRAINING if study.small else {}), **_MODELS[model], "seed": seed}
    writer = study.model(name, train, recipe="structural", valid=valid, settings=settings)
    generator = cast(StructuralGenerator, writer.generator)
    examples = _test_set(test)
    tables = [writer.schema.prepare(example.table) for example in examples]

    def write(tables: Sequence[Table]) -> list[str]:
        return [draft.text for draft in generator.drafts(tables)]

    texts = study.texts(name, partial(write, tables))
    scores = scores_of(Evaluator(examples, [*_HEADINGS, *({"slot_error"} & {data.extra})]), texts)
    scores |= _unknown_words_said(generator, examples, texts)
    outcome: dict[str, Any] = {"scores": scores, "training": writer.folder and writer.folder.training}
    outcome["samples"] = texts[:: _sample_step(examples)][:_SAMPLES]
    if model in _SHUFFLED and seed == 1:
        evaluator = Evaluator(examples, ["bleu", "parent"])
        outcome["shuffles"] = [scores_of(evaluator, write(shuffled(tables, seed))) for seed in range(_SHUFFLES)]
        outcome["embedding"] = embed_arrangements(generator, tables)
    return outcome


def _sample_step(examples: Sequence[Example]) -> int:
    return max(1, len(examples) // _SAMPLES)


def _unknown_words_said(
    generator: StructuralGenerator, examples: Sequence[Example], texts: Sequence[str]
) -> dict[str, float]:
    """Of the words that a table and its reference share and the vocabulary lacks, the share that the text has."""
    known = set(words(" ".join(generator.blueprint.words.entries)))
    said = wanted = 0
    for example, text in zip(examples, texts, strict=True):
        in_cells = {word for record in example.table for word in words(record.value) if word.isalpha()}
        unknown = in_cells.intersection(words(example.texts[0])) - known - {"lrb", "rrb"}
        said, wanted = said + len(unknown.intersection(words(text))), wanted + len(unknown)
    return {"unknown_words": 100 * said / wanted} if wanted else {}


def _budget(data: _Data, outcome: dict[str, Any]) -> str:
    run = outcome["training"]
    line = (
        f"{data.title}: every model had {run['steps']:,} steps of up to {run['settings']['training.batch_size']} "
        f"texts, from {run['texts']:,} training texts. The paper had up to 120,000 steps of 32 or 64."
    )
    if run["texts"] < 0.9 * paper.TRAINING_TEXTS[data.name]:  # reading leaves out a few empty ones
        return f"{line} **This is only a sample of the data set: its scores cannot be compared with the paper's.**"
    return line


def _runs(study: Study, data: _Data, model: str, outcomes: _Outcomes) -> list[dict[str, float]]:
    return [outcomes[data, model, seed]["scores"] for seed in study.seeds if model in _MODELS]


def _systems(study: Study, data: _Data, outcomes: _Outcomes) -> Comparison:
    rows = [
        Row(paper.LABELS[model], _runs(study, data, model, outcomes), dict(zip(_HEADINGS, figures, strict=True)))
        for model, figures in paper.SYSTEMS[data.name].items()
    ]
    return Comparison(f"Table {data.table_number}: {data.title}", _HEADINGS | _extra_column(data), rows)


def _ablation(study: Study, sets: Sequence[_Data], outcomes: _Outcomes, title: str, *models: str) -> Comparison:
    rows = []
    for model in ("proposed", *models):
        runs = [_prefixed(data, scores) for data in sets for scores in _runs(study, data, model, outcomes)]
        rows.append(Row(paper.LABELS[model], runs, paper.by_column(paper.ABLATIONS.get(model, ()))))
    return Comparison(title, _paired_columns(sets, with_extra=True), rows)


def _shuffles(sets: Sequence[_Data], outcomes: _Outcomes) -> Comparison:
    rows = []
    for model, label in _SHUFFLED.items():
        runs = [_prefixed(data, scores) for data in sets for scores in outcomes[data, model, 1]["shuffles"]]
        rows.append(Row(label, runs, paper.by_column(paper.SHUFFLES[model])))
    return Comparison(f"Table 9: records in {_SHUFFLES} random orders", _paired_columns(sets, with_extra=False), rows)


def _extra_column(data: _Data) -> dict[str, str]:
    return {data.extra: _EXTRA_HEADINGS[data.extra]}


def _prefixed(data: _Data, scores: dict[str, float]) -> dict[str, float]:
    return {f"{data.name} {metric}": score for metric, score in scores.items()}


def _paired_columns(sets: Sequence[_Data], with_extra: bool) -> dict[str, str]:
    return {
        f"{data.name} {metric}": f"{data.title} {heading}"
        for data in sets
        for metric, heading in (
            {"bleu": "BLEU", "parent": "PARENT"} | (_extra_column(data) if with_extra else {})
        ).items()
    }


def _samples(study: Study, sets: Sequence[_Data], outcomes: _Outcomes) -> str:
    """Evenly spaced test tables, so that nobody picks them."""
    blocks = []
    for data in sets:
        examples = _test_set(_paths(study, data)[2])
        texts = (outcomes[data, model, 1]["samples"] for model in ("no-gates", "proposed"))
        for example, without, with_gates in zip(examples[:: _sample_step(examples)], *texts, strict=False):
            cells = ", ".join(f"{record.field}[{record.value}]" for record in example.table)
            lines = {"input": cells, "reference": example.texts[0], "without gates": without, "with gates": with_gates}
            blocks.append("\n".join(f"    {label + ':':<15}{' '.join(line.split())}" for label, line in lines.items()))
    return "\n\n".join(["### Table 6: texts with and without attention gates", *blocks])
