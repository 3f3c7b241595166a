"""The experiments of Gong, Crego and Senellart (2019) on RotoWire: their Tables 2 and 3, and Figure 2."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import compress

from tabscribe.metrics import Evaluator
from tabscribe.metrics.games import unseen
from tabscribe.readers import ReadOptions
from tabscribe.recipes import augment
from tabscribe.recipes.corpus import Corpus
from tabscribe.recipes.studies.base import Study, scores_of
from tabscribe.recipes.studies.tables import Comparison, Row, Section
from tabscribe.table import Example
from tabscribe.writer import Writer

MIN_RELATIONS = 16
_COLUMNS = {
    "rg_count": "RG #",
    "rg_precision": "RG P",
    "cs_precision": "CS P",
    "cs_recall": "CS R",
    "co": "CO",
    "bleu": "BLEU",
}
_UNSEEN_COLUMNS = {f"unseen_{key}": f"Unseen {heading}" for key, heading in _COLUMNS.items()}
_PAPER: dict[str, dict[str, tuple[float, ...]]] = {
    "valid": {
        "GOLD": (23.32, 94.77, 100, 100, 100, 100),
        "TEMPL": (54.29, 99.92, 26.61, 59.16, 14.42, 8.51),
        "WS-2017": (23.95, 75.10, 28.11, 35.86, 15.33, 14.57),
        "NCP-2019": (33.88, 87.51, 33.52, 51.21, 18.57, 16.19),
        "DATA-TRANS": (23.31, 79.81, 36.90, 43.06, 22.75, 20.60),
        "+DATA_GEN": (22.59, 82.49, 39.48, 42.84, 23.32, 19.76),
        "+DATA_SEL": (26.94, 79.54, 35.27, 47.49, 22.22, 19.97),
        "+BOTH": (24.24, 80.52, 37.33, 44.66, 23.04, 20.22),
    },
    "test": {
        "GOLD": (),
        "TEMPL": (54.23, 99.94, 26.99, 58.16, 14.92, 8.46),
        "WS-2017": (23.72, 74.80, 29.49, 36.18, 15.42, 14.19),
        "NCP-2019": (34.28, 87.47, 34.18, 51.22, 18.58, 16.50),
        "DATA-TRANS": (24.12, 79.17, 36.48, 42.74, 22.40, 20.16),
        "+DATA_GEN": (24.01, 83.89, 38.98, 42.85, 23.02, 19.48),
        "+DATA_SEL": (27.47, 80.70, 35.33, 46.25, 21.87, 20.03),
        "+BOTH": (24.80, 81.08, 37.10, 43.78, 22.51, 20.14),
    },
}
_TRAINED = {"DATA-TRANS": "data_trans", "+DATA_GEN": "data_gen", "+DATA_SEL": "data_sel", "+BOTH": "both"}
_FULL = {"valid_tables": 1000}
_SMALL = {
    "width": 128,
    "heads": 4,
    "feed_forward": 512,
    "decoder_layers": 2,
    "attention_dropout": 0.0,  # on a processor, it would rule out the fused attention
    "vocabulary": 4000,  # the output layer is the largest cost at this width
    "primed": True,
    "epochs": 12,
    "optimizer": "muon",
    "learning_rate": 3e-3,
    "warmup": 0.02,
    "beta2": 0.98,
    "weight_decay": 0.03,
    "schedule": "decay",
    "validations": 1,
}
_SMALL_SLOWDOWN = 3  # of the rate in fine-tuning. Going back to its peak would undo what the decay gained

Scores = dict[str, dict[str, float]]  # by split, then by column


def run(study: Study) -> list[Section]:
    experiment = Experiment(study)
    n_kept = sum(count >= MIN_RELATIONS for count in experiment.relation_counts())
    runs = {
        "GOLD": [experiment.scores("gold", lambda games: [game.texts[0] for game in games])],
        "TEMPL": [experiment.model_scores("template")],
    }
    n_games, n_unseen = len(experiment.training), sum(experiment.is_unseen)
    del experiment  # each seed reads the games for itself, perhaps in another process
    by_seed = study.each(_run_seed, [(seed,) for seed in study.seeds])
    runs |= {label: [scores[label] for scores in by_seed] for label in by_seed[0]}
    size = "the small setting, not the paper's size" if study.small else "the paper's size"
    changes = "".join(f", {key}={value}" for key, value in study.settings.items())
    return [
        f"Models of {size}{changes}. The paper's figures are in brackets.",
        _comparison("Table 2: development set", "valid", _COLUMNS, runs),
        _comparison("Table 3: test set", "test", _COLUMNS | _UNSEEN_COLUMNS, runs),
        f"Unseen: the {n_unseen} test games that the training set does not describe.",
        f"Selection kept the {n_kept:,} of {n_games:,} summaries with at least {MIN_RELATIONS} relations (the paper: "
        f"2,242 of 3,398). Figure 2 is {study.output / augment.HISTOGRAM}.",
    ]


def _run_seed(study: Study, seed: int) -> dict[str, Scores]:
    experiment = Experiment(study, seed)
    return {label: experiment.model_scores(model) for label, model in _TRAINED.items()}


def _comparison(title: str, split: str, columns: Mapping[str, str], runs: Mapping[str, list[Scores]]) -> Comparison:
    rows = [
        Row(label, [scores[split] for scores in runs.get(label, [])], dict(zip(_COLUMNS, figures, strict=False)))
        for label, figures in _PAPER[split].items()
    ]
    return Comparison(title, columns, rows, decimals=2)


class Experiment:
    """The models of one seed. Each is trained when it is first needed, and taken from the study's folder after that."""

    def __init__(self, study: Study, seed: int = 1) -> None:
        self.study, self.seed = study, seed
        self._paths = {split: study.file("rotowire", f"{split}.json") for split in ("train", "valid", "test")}

    @cached_property
    def training(self) -> list[Example]:
        return list(Corpus(self._paths["train"], ReadOptions()))

    @cached_property
    def games(self) -> dict[str, list[Example]]:
        return {split: list(Corpus(self._paths[split], ReadOptions())) for split in _PAPER}

    @cached_property
    def is_unseen(self) -> list[bool]:
        return unseen(self.games["test"], self.training)

    @cached_property
    def template(self) -> Writer:
        some = self.training[:1]
        return replace(self.study, settings={}).model("template", some, recipe="template", valid=some, settings={})

    @cached_property
    def data_trans(self) -> Writer:
        name, valid = f"data_trans-{self.seed}", self.games["valid"]
        settings = {**(_SMALL if self.study.small else _FULL), "seed": self.seed}
        return self.study.model(name, self.training, recipe="record-transformer", valid=valid, settings=settings)

    @cached_property
    def data_gen(self) -> Writer:
        return self._fine_tune("data_gen", self.data_trans, self._with_synthetic())

    @cached_property
    def data_sel(self) -> Writer:
        return self._fine_tune("data_sel", self.data_trans, self._selected())

    @cached_property
    def both(self) -> Writer:
        return self._fine_tune("both", self.data_gen, self._selected())

    def relation_counts(self) -> list[int]:
        counts = self.study.keep("relations", lambda: augment.count_relations(self.training, Writer()))
        augment.draw_histogram(counts, MIN_RELATIONS, self.study.output / augment.HISTOGRAM)
        return counts

    def model_scores(self, model: str) -> Scores:
        """`model` names one of the properties above."""
        return self.scores(f"{model}-{self.seed}", lambda games: augment.write_texts(getattr(self, model), games))

    def scores(self, name: str, write: Callable[[Sequence[Example]], list[str]]) -> Scores:
        return self.study.keep(f"scores/{name}", lambda: self._score(self.texts(name, write)))

    def texts(self, name: str, write: Callable[[Sequence[Example]], list[str]]) -> dict[str, list[str]]:
        return {s: self.study.texts(f"texts/{name}.{s}", partial(write, games)) for s, games in self.games.items()}

    def _score(self, texts: Mapping[str, Sequence[str]]) -> Scores:
        scores = {split: scores_of(self._evaluators[split], texts[split]) for split in self.games}
        if any(self.is_unseen):
            further = scores_of(self._evaluators["unseen"], list(compress(texts["test"], self.is_unseen)))
            scores["test"] |= {f"unseen_{key}": score for key, score in further.items()}
        return scores

    @cached_property
    def _evaluators(self) -> dict[str, Evaluator]:
        sets = self.games | {"unseen": list(compress(self.games["test"], self.is_unseen))}
        return {name: Evaluator(games, _COLUMNS) for name, games in sets.items() if games}

    def _with_synthetic(self) -> Iterator[Example]:
        """A generator, so that nothing is written for a model that is already there."""
        yield from self.training
        yield from augment.synthesize(self.training, self.data_trans, self.seed)

    def _selected(self) -> Iterator[Example]:
        yield from augment.select(self.training, self.relation_counts(), MIN_RELATIONS)

    def _fine_tune(self, name: str, base: Writer, examples: Iterator[Example]) -> Writer:
        """The user's settings come down from DATA-TRANS, and all three fine-tunings take the same share of its run."""
        first = self.data_trans.folder
        assert base.folder and first
        settings: dict[str, float] = {**augment.fine_tuning_settings(first), "validations": 1}
        if self.study.small:
            settings["learning_rate"] = first.training["settings"]["training.learning_rate"] / _SMALL_SLOWDOWN
        return replace(self.study, settings={}).model(
            f"{name}-{self.seed}", examples, base=base.folder.path, valid=self.games["valid"], settings=settings
        )
