"""The two data augmentations of Gong, Crego and Senellart (2019, section 4), for a model of any recipe.

Synthetic data teaches a model to read its table, since the numbers are new and cannot be remembered. Selected data
teaches it to say more.
"""

import logging
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from tabscribe.errors import DataError, SettingsError
from tabscribe.generators.record_transformer import RecordGenerator
from tabscribe.metrics.extractor import Extractor
from tabscribe.metrics.relations import count_correct
from tabscribe.models.folder import ModelFolder, find
from tabscribe.readers import ReadOptions
from tabscribe.recipes.augment_tables import vary_tables
from tabscribe.recipes.corpus import Corpus
from tabscribe.recipes.run import train
from tabscribe.recipes.workspace import Workspace
from tabscribe.table import Example
from tabscribe.writer import Writer

log = logging.getLogger(__name__)

METHODS = ("synthetic", "select", "both")
HISTOGRAM = "relations.png"
_KEPT_SHARE = 2242 / 3398  # what the paper's threshold of 16 relations kept
_FINE_TUNING_SHARE = 0.1  # of the base model's training. The paper gives no length


def augment(
    tables: Any,
    output: str | PathLike[str],
    *,
    base: str | PathLike[str],
    method: str,
    min_relations: int | None = None,
    valid: Any = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 1,
    overwrite: bool = False,
    reading: ReadOptions | None = None,
) -> Writer:
    """Fine-tune the model `base` on data made from the examples in `tables`, and store it in the folder `output`.

    `method` is "synthetic", "select", or "both" for one after the other. Selection keeps the texts that state at least
    `min_relations` facts, by default about two thirds of them. The other arguments are those of `train`.
    """
    if method not in METHODS:
        raise SettingsError(f"There is no method {method!r}. Choose from: {', '.join(METHODS)}.")
    if method == "synthetic" and min_relations is not None:
        raise SettingsError("--min-relations is for selecting. Leave it out, or use --method select or both.")
    Workspace(Path(output), overwrite).check()
    folder, corpus = find(base), Corpus(tables, reading or ReadOptions())
    # These are the tables that `train` held out from the base model, and they stay unseen.
    held_out = corpus.hold_out() if valid is None else list(Corpus(valid, corpus.options))
    examples, changes = list(corpus), dict(settings or {})
    has_length = any(name.rpartition(".")[2] in ("epochs", "steps") for name in changes)
    changes = ({"training.steps": None} if has_length else fine_tuning_settings(folder)) | changes

    def fine_tune(start: str | PathLike[str], data: Sequence[Example], end: str | PathLike[str]) -> Writer:
        return train(data, end, base=start, valid=held_out or None, settings=changes, overwrite=overwrite)

    if method == "synthetic":
        return fine_tune(base, examples + synthesize(examples, Writer(folder), seed), output)
    texts = one_text_each(examples)
    counts = count_relations(texts, Writer(folder))
    least = _usual_threshold(counts) if min_relations is None else min_relations
    selected = select(texts, counts, least)
    with tempfile.TemporaryDirectory() as scratch:
        if method == "both":
            base = Path(scratch) / "synthetic"
            fine_tune(folder.path, examples + synthesize(examples, Writer(folder), seed), base)
        writer = fine_tune(base, selected, output)
    draw_histogram(counts, least, Path(output).expanduser() / HISTOGRAM)
    return writer


def fine_tuning_settings(base: ModelFolder) -> dict[str, int]:
    """A tenth as many steps as the base model took."""
    steps = base.training.get("steps")
    return {"training.steps": max(1, round(steps * _FINE_TUNING_SHARE))} if steps else {}


def write_texts(writer: Writer, examples: Sequence[Example]) -> list[str]:
    """Only the texts. A model that writes the same with or without the checker is spared it."""
    if isinstance(generator := writer.generator, RecordGenerator):
        return generator.draft([example.table for example in examples])
    return [result.text for result in writer.stream(examples)]


def synthesize(examples: Sequence[Example], writer: Writer, seed: int = 1) -> list[Example]:
    """For each example, its table with other numbers and the writer's text for that."""
    tables = vary_tables([example.table for example in examples], seed)
    if all(table == example.table for table, example in zip(tables, examples, strict=True)):
        raise DataError("Synthetic tables are made by changing numbers, and these have none. Try --method select.")
    varied = [
        Example(table, origin=f"{example.origin} (synthetic)", dataset=example.dataset)
        for table, example in zip(tables, examples, strict=True)
    ]
    log.info("Writing texts for %d synthetic tables.", len(varied))
    texts = write_texts(writer, varied)
    return [replace(example, texts=(text,)) for example, text in zip(varied, texts, strict=True) if text]


def one_text_each(examples: Iterable[Example]) -> list[Example]:
    return [replace(example, texts=(text,)) for example in examples for text in example.texts]


def count_relations(examples: Sequence[Example], writer: Writer) -> list[int]:
    """How many facts each example's first text states.

    RotoWire's are counted by its extractor, as in the paper. Elsewhere they are the cells that the checker traces.
    """
    if all(example.dataset == "rotowire" for example in examples):
        extracted = Extractor.load().extract([e.table for e in examples], [e.texts[0] for e in examples])
        return [count_correct(relations)[1] for relations in extracted]
    results = (writer.check([example], example.texts[0]) for example in examples)
    return [len({(span.entity, span.field) for span in result.spans}) for result in results]


def select(examples: Sequence[Example], counts: Sequence[int], least: int) -> list[Example]:
    """The examples with at least this many relations."""
    selected = [example for example, count in zip(examples, counts, strict=True) if count >= least]
    if not selected:
        raise DataError(f"No text states {least} facts; the most is {max(counts)}. Lower --min-relations.")
    log.info("%d of %d texts state at least %d facts.", len(selected), len(examples), least)
    return selected


def _usual_threshold(counts: Sequence[int]) -> int:
    return sorted(counts, reverse=True)[int(len(counts) * _KEPT_SHARE)]


def draw_histogram(counts: Sequence[int], least: int, path: Path) -> None:
    """The paper's Figure 2, with the texts that are kept in a colour of their own."""
    from matplotlib.figure import Figure

    kept, dropped = [n for n in counts if n >= least], [n for n in counts if n < least]
    figure = Figure(figsize=(7, 3), layout="constrained")
    axes = figure.subplots()
    bins = [edge - 0.5 for edge in range(max(counts) + 2)]
    axes.hist(dropped, bins, rwidth=0.85, color="0.7", label=f"left out: {len(dropped):,}")
    axes.hist(kept, bins, rwidth=0.85, color="tab:blue", label=f"at least {least}: {len(kept):,}")
    axes.set(xlabel="relations in a training text", ylabel="texts")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=100)
