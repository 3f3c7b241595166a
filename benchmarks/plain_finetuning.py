"""Fine-tune T5 in the usual way, with `transformers` alone: the baseline of docs/few-examples.md.

python benchmarks/plain_finetuning.py DATA e2e|wikibio|webnlg --seconds 300 -o texts.txt
"""

import random
import time
from collections.abc import Iterator
from pathlib import Path

import few_examples_sets
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from tabscribe.table import Example, Table

BATCH_SIZE, LEARNING_RATE, WARMUP = 8, 1e-3, 0.05


def linearise(table: Table) -> str:
    return " | ".join(f"{record.entity} {record.field}: {record.value}".strip() for record in table)


def batches(examples: list[Example]) -> Iterator[list[tuple[str, str]]]:
    pairs = [(linearise(example.table), text) for example in examples for text in example.texts]
    while True:
        random.shuffle(pairs)
        yield from (pairs[start : start + BATCH_SIZE] for start in range(0, len(pairs), BATCH_SIZE))


def step(model, tokenizer, optimizer, pairs: list[tuple[str, str]]) -> None:
    sources, texts = zip(*pairs, strict=True)
    batch = tokenizer(list(sources), text_target=list(texts), padding=True, truncation=True, return_tensors="pt")
    batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
    model(**batch).loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    optimizer.zero_grad()


def fine_tune(model, tokenizer, examples: list[Example], seconds: float) -> None:
    """Train for this much processor time, with a warm-up and a decay that fit it."""
    optimizer = torch.optim.AdamW(model.train().parameters(), weight_decay=0.0)
    began = time.process_time()
    for steps, pairs in enumerate(batches(examples)):
        progress = (time.process_time() - began) / seconds
        if progress >= 1:
            print(f"{steps} steps of {BATCH_SIZE} examples")
            return
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * min((progress + 0.01) / WARMUP, 1 - progress)
        step(model, tokenizer, optimizer, pairs)


def write(model, tokenizer, tables: list[Table], batch_size: int = 16) -> list[str]:
    sources = sorted({linearise(table) for table in tables}, key=len)
    texts: list[str] = []
    for start in range(0, len(sources), batch_size):
        batch = tokenizer(sources[start : start + batch_size], padding=True, truncation=True, return_tensors="pt")
        texts += tokenizer.batch_decode(model.eval().generate(**batch, num_beams=4, max_new_tokens=100), True)
    by_source = dict(zip(sources, texts, strict=True))
    return [by_source[linearise(table)] for table in tables]


def main() -> None:
    parser = few_examples_sets.argument_parser(__doc__, "the training steps")
    parser.add_argument("--base", default="google/flan-t5-small")
    parser.add_argument("-o", "--output", type=Path, required=True)
    args = parser.parse_args()
    random.seed(1)
    torch.manual_seed(1)
    split = few_examples_sets.load(args.set, args.data)
    model, tokenizer = AutoModelForSeq2SeqLM.from_pretrained(args.base), AutoTokenizer.from_pretrained(args.base)
    fine_tune(model, tokenizer, split.train, args.seconds)
    texts = write(model, tokenizer, [example.table for example in split.test])
    args.output.write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")


if __name__ == "__main__":
    main()
