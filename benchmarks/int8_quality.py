"""What the int8 kernels cost in quality: one model's texts with and without them.

python benchmarks/int8_quality.py gear.csv --text Description --model runs/gear
python benchmarks/int8_quality.py valid.json --model runs/trans
"""

import argparse
from contextlib import nullcontext
from unittest.mock import patch

from tabscribe import Writer
from tabscribe.metrics import Evaluator
from tabscribe.models.folder import find
from tabscribe.readers import ReadOptions, read


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables")
    parser.add_argument("--model", required=True, help="a pretrained or record-transformer model")
    parser.add_argument("--text")
    args = parser.parse_args()
    examples = list(read(args.tables, ReadOptions(text=args.text)))
    evaluator, written = Evaluator(examples, ["bleu", "parent"]), []
    for precision in ("float32", "int8"):
        target = f"tabscribe.generators.{find(args.model).architecture}.for_long_texts"
        with patch(target, lambda model, _: model.eval()) if precision == "float32" else nullcontext():
            writer = Writer.load(args.model, device="cpu")
        results = list(writer.stream(examples))
        written.append([result.text for result in results])
        scores = ", ".join(f"{name} {score.score:.2f}" for name, score in evaluator.score(written[-1]).items())
        print(f"{precision}: {scores}, {sum(bool(r.findings) for r in results)} of {len(results)} texts with findings")
    print(f"{sum(one != other for one, other in zip(*written, strict=True))} texts differ")


if __name__ == "__main__":
    main()
