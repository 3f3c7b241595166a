"""The figures of docs/evaluation.md.

python benchmarks/metrics.py DATA speed     # the whole command, timed on E2E and on RotoWire
python benchmarks/metrics.py DATA oracles   # the largest differences from the reference scorers
python benchmarks/metrics.py DATA rivals    # other systems' RotoWire scores, on all test games and the unseen ones
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from itertools import compress
from pathlib import Path

from tabscribe.metrics import Evaluator, MetricOptions, evaluate
from tabscribe.metrics.games import unseen
from tabscribe.readers import read, read_texts

WORDNET = Path("/usr/share/wordnet")


def speed(data: Path) -> None:
    e2e = [data / "e2e/testset_w_refs.csv", "--texts", data / "oracles/e2e/tgen.txt"]
    rotowire = [data / "rotowire/test.json.gz", "--texts", data / "rotowire/outputs/macro.txt.gz"]
    for name, arguments, runs in (("E2E, 630 texts", e2e, 5), ("RotoWire, 728 texts", rotowire, 2)):
        seconds = []
        for _ in range(runs):
            began = time.perf_counter()
            subprocess.run([sys.executable, "-m", "tabscribe", "evaluate", *arguments], check=True, capture_output=True)
            seconds.append(time.perf_counter() - began)
        print(f"{name}: median {statistics.median(seconds):.1f} s, slowest {max(seconds):.1f} s, of {runs} runs")


def oracles(data: Path) -> None:
    folder = data / "oracles"
    examples = list(read(folder / "e2e/testset_w_refs.csv"))
    jar_words = read_texts(folder / "meteor_function_words.txt")
    variants = {
        "": Evaluator(examples),
        ", the jar's words": Evaluator(examples, ["meteor"], MetricOptions(function_words=jar_words)),
        ", synonyms": Evaluator(examples, ["meteor"], MetricOptions(wordnet=WORDNET)),
        ", synonyms, the jar's words": Evaluator(
            examples, ["meteor"], MetricOptions(wordnet=WORDNET, function_words=jar_words)
        ),
    }
    systems = json.loads((folder / "expected.json").read_text())["systems"].values()
    for variant, evaluator in variants.items():
        ours = [evaluator.score(read_texts(folder / system["file"])) for system in systems]
        theirs = [reference_scores(system["measured"], "synonyms" in variant) for system in systems]
        for name in ours[0]:
            gap = max(abs(scores[name].score - wanted[name]) for scores, wanted in zip(ours, theirs, strict=True))
            print(f"{name}{variant}: {gap:.5f}")
    pairs = [(example, text) for example in examples for text in example.texts]
    human = evaluate(*zip(*pairs, strict=True), ["slot_error"])["slot_error"]
    print(f"slot_error of the references themselves: {human.score:.2f}")


def reference_scores(measured: dict, with_synonyms: bool) -> dict[str, float]:
    return {
        "bleu": 100 * measured["python_mode"]["BLEU"],
        "nist": measured["NIST"],
        "meteor": 100 * measured["METEOR_fewer_modules"]["exact stem synonym" if with_synonyms else "exact stem"],
        "rouge_l": 100 * measured["ROUGE_L"],
        "cider": measured["CIDEr"],
        "parent": 100 * measured["PARENT_lambda_0.5"]["f1"],
        "slot_error": 100 * measured["SER"]["semerr"],
    }


def rivals(data: Path) -> None:
    games = list(read(data / "rotowire/test.json.gz"))
    systems = {"human": [game.texts[0] for game in games]}
    systems |= {path.name.split(".")[0]: read_texts(path) for path in sorted(data.glob("rotowire/outputs/*.txt.gz"))}
    for is_kept in ([True] * len(games), unseen(games, read(data / "rotowire/train.json.gz"))):
        evaluator = Evaluator(compress(games, is_kept))
        for name, texts in systems.items():
            scores = evaluator.score(list(compress(texts, is_kept)))
            cells = (f"{metric} {score.score:.2f}" for metric, score in scores.items())
            print(f"{sum(is_kept)} games", name, *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, oracles, rivals)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=parts)
    args = parser.parse_args()
    parts[args.part](args.data)
