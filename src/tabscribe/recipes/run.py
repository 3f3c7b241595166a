"""A whole training run, the same for every recipe: read, split, fit, score, describe, publish."""

import dataclasses
import importlib
import itertools
import logging
import math
import time
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from tabscribe.errors import SettingsError
from tabscribe.grounding.schema import Schema
from tabscribe.metrics import evaluate
from tabscribe.models import folder as folders
from tabscribe.models.card import model_card
from tabscribe.models.folder import ModelFolder
from tabscribe.readers import ReadOptions
from tabscribe.recipes import RECIPES, WRITING_RECIPES
from tabscribe.recipes.base import Job, Trained
from tabscribe.recipes.choose import choose_recipe
from tabscribe.recipes.corpus import Corpus
from tabscribe.recipes.workspace import CURVES, Workspace
from tabscribe.result import Result
from tabscribe.settings import flatten, override
from tabscribe.table import Example
from tabscribe.training import processes
from tabscribe.training.curves import draw_curves
from tabscribe.writer import Writer

log = logging.getLogger(__name__)

_SCORED_CELLS = 5000  # held-out tables are scored up to this many cells, so large tables cost no more than small


def train(
    tables: Any,
    output: str | PathLike[str],
    *,
    text: str | None = None,
    valid: Any = None,
    recipe: str | None = None,
    settings: Mapping[str, Any] | None = None,
    minutes: float | None = None,
    schema: str | PathLike[str] | None = None,
    base: str | PathLike[str] | None = None,
    overwrite: bool = False,
    reading: ReadOptions | None = None,
    started: float | None = None,
) -> Writer:
    """Learn from tables with texts, store the model in the folder `output`, and return a writer for it.

    `tables` and `valid` are paths, iterables of dicts, or frames, with their texts in the column `text`. Without
    `valid`, some tables are held out. `settings` change the recipe's defaults, `schema` names a schema file, and `base`
    a model to fine-tune. `minutes` bounds the run, counted from `started` on `time.monotonic`'s clock, or from now.
    A run that was stopped goes on when it is called again in the same way.
    """
    if minutes is not None and not 0 < minutes < math.inf:
        raise SettingsError(f"--minutes is {minutes}, but must be a number above 0.")
    if recipe not in (None, *RECIPES):
        raise SettingsError(f"There is no recipe {recipe!r}. Choose from: {', '.join(RECIPES)}.")
    deadline = None if minutes is None else (started or time.monotonic()) + 60 * minutes
    workspace = Workspace(Path(output), overwrite)
    workspace.check()
    reading = reading or ReadOptions()
    reading = dataclasses.replace(reading, text=text or reading.text)
    corpus = Corpus(tables, reading)
    held_out = corpus.hold_out() if valid is None else list(Corpus(valid, corpus.options))
    base_folder = None if base is None else folders.find(base)
    recipe = _choose(recipe, base_folder, corpus)
    module = importlib.import_module(f"tabscribe.recipes.{recipe.replace('-', '_')}")
    stored = base_folder.training.get("settings", {}) if base_folder else {}
    inherited = {name: stored[name] for name in flatten(module.Settings()) if name in stored}
    job = Job(
        examples=corpus,
        n_examples=corpus.n_examples,
        valid=held_out,
        settings=override(override(module.Settings(), inherited), settings or {}),
        work=workspace.work,
        schema=None if schema is None else Schema.load(Path(schema)),
        base=base_folder,
        deadline=None if deadline is None else deadline - _closing_seconds(deadline),
    )
    run: dict[str, Any] = {"recipe": recipe, "data": corpus.name, "dataset": corpus.dataset}
    run |= {"tables": corpus.n_examples, "texts": corpus.n_texts, "minutes": minutes, "settings": flatten(job.settings)}
    is_first = processes.rank() == 0
    try:
        if is_first:
            inputs = [corpus.fingerprint, job.schema and job.schema.to_dict(), base_folder and base_folder.checksums]
            workspace.open(run | {"inputs": inputs}, flatten(module.Settings()))
        processes.join(run["settings"].get("training.device", "auto"))
        trained: Trained = module.fit(job)
        if is_first:
            _stage(trained, run, held_out if recipe in WRITING_RECIPES else [], workspace, deadline)
            workspace.publish()
            log.info("Saved the model in %s.", output)
        processes.agree(None)  # the others wait until the model is there
    finally:
        workspace.close()
    return Writer(ModelFolder(workspace.output))


def _closing_seconds(deadline: float) -> float:
    """The part of a time limit that is kept for scoring and saving."""
    left = deadline - time.monotonic()
    return min(4 + 0.04 * left, left / 2)


def _choose(recipe: str | None, base: ModelFolder | None, corpus: Corpus) -> str:
    if base:
        if recipe not in (None, own := str(base.training.get("recipe", recipe))):
            raise SettingsError(f"{base.path} is of the recipe {own}, not {recipe}. Leave --recipe out.")
        return own
    if recipe is None:
        recipe, reason = choose_recipe(corpus, corpus.n_examples)
        log.info("Recipe: %s. %s", recipe, reason)
    return recipe


def _stage(
    trained: Trained, run: dict[str, Any], held_out: Sequence[Example], workspace: Workspace, deadline: float | None
) -> None:
    history = trained.history
    run = run | {"steps": history.step, "seconds": round(history.seconds)}
    run["parameters"] = sum(tensor.numel() for tensor in trained.parts.weights.values())
    folder = folders.save(trained.parts, workspace.staging, run)
    if history.losses:
        draw_curves(history, workspace.staging / CURVES)
    scores = _score(folder, held_out, deadline)
    card = model_card(workspace.output.name, folder, scores, trained.limits)
    (workspace.staging / folders.CARD).write_text(card, encoding="utf-8")


def _score(folder: ModelFolder, held_out: Sequence[Example], deadline: float | None) -> dict[str, tuple[float, str]]:
    """Write with the stored model, for as many held-out tables as there is time for."""
    sizes = itertools.accumulate(len(example.table) for example in held_out)
    examples = [example for example, size in zip(held_out, sizes, strict=True) if size <= _SCORED_CELLS]
    writer = Writer(folder, warn=False)
    results: list[Result] = []
    while len(results) < len(examples):
        began = time.monotonic()
        results += writer.stream(examples[len(results) : 2 * len(results) + 4], strict=False)
        if deadline and time.monotonic() + 2 * (time.monotonic() - began) + 1 > deadline:
            break
    if not results:
        return {}
    examples, sample = examples[: len(results)], f"{len(results)} tables"
    measured = evaluate(examples, [result.text for result in results], ["bleu", "parent"])
    scores = {name: (score.score, f"{sample}; {score.signature}") for name, score in measured.items()}
    passed = sum(not result.findings for result in results)
    scores["passed"] = 100 * passed / len(results), f"{sample}; the share of texts without findings"
    log.info("Texts for held-out tables:\n%s", "\n".join(f"  {result.text}" for result in results[:3]))
    log.info("Held-out scores (%s): %s.", sample, ", ".join(f"{n} {value:.1f}" for n, (value, _) in scores.items()))
    return scores
