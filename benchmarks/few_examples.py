"""Train on one of the small sets for a fixed processor time, and score the texts beside those of plain fine-tuning.

python benchmarks/few_examples.py DATA e2e|wikibio|webnlg --seconds 300 --plain texts.txt -o DIR
"""

import re
import time
import unicodedata
from pathlib import Path
from unittest import mock

import few_examples_sets

import tabscribe
from tabscribe.metrics import evaluate
from tabscribe.readers import read_texts
from tabscribe.table import Example
from tabscribe.values import MONTHS

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")


def invented(text: str, example: Example) -> list[str]:
    """Numbers, and capitalised words inside a sentence, that the table lacks. It shares nothing with the checker."""
    table = " ".join(" ".join(cell[:3]) for cell in example.table)
    headers = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", " ".join(example.table.fields))
    known = {_plain(word) for word in _WORD.findall(f"{table} {headers}")} | set(map(_plain, re.findall(r"\d+", table)))
    known |= {month.lower() for month in MONTHS} if re.search(r"\d{4}-\d\d-\d\d", table) else set()
    claims = (
        word[0]
        for word in _WORD.finditer(text)
        if word[0][0].isdecimal() or (word[0][0].isupper() and text[: word.start()].rstrip()[-1:] not in ".!?")
    )
    return [word for word in claims if _plain(word) not in known]


def _plain(word: str) -> str:
    number = word.replace(",", "")
    return (
        f"{float(number):.15g}" if re.fullmatch(r"\d+(\.\d+)?", number) else unicodedata.normalize("NFC", word.lower())
    )


def report(label: str, texts: list[str], examples: list[Example]) -> None:
    scores = evaluate(examples, texts, ["bleu", "parent"] + ["slot_error"] * (examples[0].dataset == "e2e"))
    faults = [words for text, example in zip(texts, examples, strict=True) if (words := invented(text, example))]
    figures = ", ".join(f"{name} {score.score:.1f}" for name, score in scores.items())
    print(f"{label}: {figures}; {len(faults)} of {len(texts)} texts invent a number or a name {faults[:8]}")


def main() -> None:
    parser = few_examples_sets.argument_parser(__doc__, "the whole of training")
    parser.add_argument("--recipe", default="pretrained")
    parser.add_argument("--rows", type=int, default=200, help="of E2E, to find where the recipes cross")
    parser.add_argument("--set", action="append", default=[], dest="settings", metavar="KEY=VALUE")
    parser.add_argument("--dev", action="store_true", help="score the development tables, to choose settings")
    parser.add_argument("--plain", type=Path, help="the texts of plain_finetuning.py")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="the model, which is trained if it is not there"
    )
    args = parser.parse_args()
    split = few_examples_sets.load(args.set, args.data, args.rows)
    examples = split.dev if args.dev else split.test
    if not args.output.exists():
        settings = dict(setting.split("=", 1) for setting in args.settings)
        with mock.patch("time.monotonic", time.process_time):  # so that other work on the machine costs it nothing
            options = {"recipe": args.recipe, "settings": settings, "minutes": args.seconds / 60}
            tabscribe.train(split.train, args.output, valid=split.dev[:4], **options)
    writer = tabscribe.Writer.load(args.output)
    results = list(writer.stream(examples, strict=False))
    texts = [result.text for result in results]
    args.output.with_suffix(".txt").write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
    print({name: writer.folder.training[name] for name in ("steps", "seconds")})
    print(f"{sum(bool(result.findings) for result in results)} texts have findings")
    systems = {args.recipe: texts} | ({"plain": read_texts(args.plain)} if args.plain else {})
    for label, own in systems.items():
        report(label, own, examples)
        if args.set == "wikibio" and not args.dev:
            report("  its test articles alone", own[len(split.dev) :], examples[len(split.dev) :])


if __name__ == "__main__":
    main()
