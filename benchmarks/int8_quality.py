"""What the int8 kernels cost in quality: one model's texts with and without them.

python benchmarks/int8_quality.py devset.csv --model restaurants
python benchmarks/int8_quality.py valid.json --model runs/trans
"""

import argparse
from unittest.mock import patch

from tabscribe import Writer
from tabscribe.metrics import Evaluator
from tabscribe.models.int8 import to_int8
from tabscribe.readers import read


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables")
    parser.add_argument("--model", required=True, help="a grounded or record-transformer model")
    args = parser.parse_args()
    examples = list(read(args.tables))
    evaluator, written = Evaluator(examples, ["bleu"]), []
    for precision in ("float32", "int8"):
        with patch("tabscribe.generators.record_transformer.for_long_texts", lambda model, _: model.eval()):
            writer = Writer.load(args.model, device="cpu")
        if precision == "int8":
            to_int8(getattr(writer.generator, "network", None) or writer.generator.model)
        results = list(writer.stream(examples))
        written.append([result.text for result in results])
        bleu, faulty = evaluator.score(written[-1])["bleu"].score, sum(bool(result.findings) for result in results)
        print(f"{precision}: BLEU {bleu:.2f}, {faulty} of {len(results)} texts with findings")
    print(f"{sum(one != other for one, other in zip(*written, strict=True))} texts differ")


if __name__ == "__main__":
    main()
