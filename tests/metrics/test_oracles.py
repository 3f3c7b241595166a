"""Agreement with the values of the reference scorers."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from tabscribe.metrics import Evaluator, MetricOptions, slot_errors
from tabscribe.metrics.candidates import Names, find_candidates
from tabscribe.metrics.games import unseen
from tabscribe.metrics.relations import ContentSelection, Relation
from tabscribe.metrics.tokens import coco
from tabscribe.readers import read, read_texts

WORDNET = Path("/usr/share/wordnet")  # Debian's wordnet-base
each_system = pytest.mark.parametrize("system", ["tgen", "slug", "tnt1", "harv", "tuda", "sheff2"])


@pytest.fixture(scope="module")
def oracles(data_dir):
    return data_dir / "oracles"


@pytest.fixture(scope="module")
def expected(oracles):
    return json.loads((oracles / "expected.json").read_text())


@pytest.fixture(scope="module")
def restaurants(oracles):
    return list(read(oracles / "e2e/testset_w_refs.csv"))


@pytest.fixture(scope="module")
def evaluator(restaurants):
    return Evaluator(restaurants)


@each_system
def test_e2e_scores(oracles, expected, evaluator, system):
    scores = {name: found.score for name, found in evaluator.score(read_texts(oracles / f"e2e/{system}.txt")).items()}
    theirs = expected["systems"][system]["measured"]
    assert scores == {
        "bleu": pytest.approx(100 * theirs["python_mode"]["BLEU"]),
        "nist": pytest.approx(theirs["NIST"], abs=1e-4),
        "meteor": pytest.approx(100 * theirs["METEOR_fewer_modules"]["exact stem"], abs=0.3),
        "rouge_l": pytest.approx(100 * theirs["ROUGE_L"]),
        "cider": pytest.approx(theirs["CIDEr"]),
        "parent": pytest.approx(100 * theirs["PARENT_lambda_0.5"]["f1"]),
        "slot_error": pytest.approx(100 * theirs["SER"]["semerr"], abs=0.5),
    }


@each_system
def test_slot_errors_agree_text_by_text(oracles, restaurants, system):
    rows = csv.DictReader((oracles / f"e2e/{system}.segments.tsv").read_text().splitlines(), delimiter="\t")
    theirs = [[int(row[f"SER_{kind}"]) for kind in ("added", "missing", "valerr")] for row in rows]
    pairs = zip(restaurants, read_texts(oracles / f"e2e/{system}.txt"), strict=True)
    ours = [list(map(len, slot_errors(example.table, text))) for example, text in pairs]
    assert np.equal(ours, theirs).all(axis=1).mean() > 0.97


@pytest.mark.parametrize(("stages", "wordnet"), [("exact stem", None), ("exact stem synonym", WORDNET)])
def test_meteor_equals_the_jar_with_its_word_list(oracles, expected, restaurants, stages, wordnet):
    if wordnet and not wordnet.exists():
        pytest.skip("WordNet is not installed")
    options = MetricOptions(wordnet=wordnet, function_words=read_texts(oracles / "meteor_function_words.txt"))
    meteor = Evaluator(restaurants, ["meteor"], options)
    for system in expected["systems"].values():
        score = meteor.score(read_texts(oracles / system["file"]))["meteor"].score
        assert score == pytest.approx(100 * system["measured"]["METEOR_fewer_modules"][stages])


def test_references_get_the_tokens_of_the_stanford_tokeniser(oracles, restaurants):
    ours = [" ".join(coco(text)) for example in restaurants for text in example.texts]
    assert ours == read_texts(oracles / "e2e/references.ptb.txt")


def read_tuples(path):
    """Each game follows a blank line."""
    games = []
    for line in path.read_text().splitlines():
        if line:
            games[-1].append(Relation(*line.split("|"), correct=True))
        else:
            games.append([])
    return games


def test_cs_and_co(oracles, expected):
    gold, predicted = (read_tuples(oracles / f"rotowire/test.{name}.tuples.txt") for name in ("gold", "pred"))
    metric = ContentSelection(list, "", gold)
    theirs = expected["rotowire_cs_co"]["measured"]["revised_2019"]
    assert metric.scores(np.sum(metric.statistics(predicted), axis=0)) == {
        "cs_precision": pytest.approx(100 * theirs["CS_precision"]),
        "cs_recall": pytest.approx(100 * theirs["CS_recall"]),
        "co": pytest.approx(100 * (729 * theirs["CO"] - 1) / 728),  # without the scorer's empty first game
    }


@pytest.fixture(scope="module")
def games(data_dir):
    return {split: list(read(data_dir / f"rotowire/{split}.json.gz")) for split in ("train", "test")}


def test_every_tuple_of_the_revised_extractor_is_a_candidate(oracles, games):
    names = Names.of(game.table for game in games["train"])
    for game, tuples in zip(games["test"], read_tuples(oracles / "rotowire/test.gold.tuples.txt"), strict=True):
        sentences = find_candidates(game.table, game.texts[0], names)
        ours = {(pair.entity.text, pair.number.text) for sentence in sentences for pair in sentence.candidates}
        assert {(entity, number) for entity, number, *_ in tuples if "UNK" not in entity} <= ours


def test_the_official_split_leaks(games):
    assert sum(unseen(games["test"], games["train"])) == 506


def test_the_template_has_its_published_bleu(data_dir, games):
    texts = read_texts(data_dir / "rotowire/outputs/template.txt.gz")
    assert Evaluator(games["test"], ["bleu"]).score(texts)["bleu"].score == pytest.approx(8.46, abs=0.005)


@pytest.mark.parametrize(
    ("system", "lowest", "highest"), [("template", 99.5, 100), ("macro", 96.1, 99.1), ("ed_cc", 71, 79)]
)
def test_rg_precision_is_near_the_published_one_on_a_tenth_of_the_games(data_dir, games, system, lowest, highest):
    texts = read_texts(data_dir / f"rotowire/outputs/{system}.txt.gz")
    scores = Evaluator(games["test"][::10], ["rg_precision"]).score(texts[::10])
    assert lowest <= scores["rg_precision"].score <= highest
