"""The speed of a `pretrained` model against `transformers`, with the same weights and the same symbols.

python benchmarks/pretrained_speed.py MODEL TABLES [--text COLUMN]
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from statistics import mean

import numpy as np
import torch
import transformers

from tabscribe import Writer
from tabscribe.generators.pretrained import restore
from tabscribe.models.pretrained import T5
from tabscribe.models.pretrained_base import our_name, weight_scale
from tabscribe.readers import ReadOptions, read
from tabscribe.recipes import pretrained
from tabscribe.recipes.pretrained_lessons import encode, loss
from tabscribe.table import Example
from tabscribe.training.updates import Updater

BEAMS = 4


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def peer_of(network: T5, base: str):
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(base)
    weights = network.state_dict()
    for name, parameter in model.named_parameters():
        parameter.data.copy_(weights[our_name(name)] / weight_scale(our_name(name), network.config))
    return model


def compare_writing(writer: Writer, peer, examples: list[Example], batch_size: int) -> None:
    """Ours is the whole job, with its checks. `generate` only decodes, as many symbols as our mean text has."""
    generator, tables = writer.generator, [writer.schema.prepare(example.table) for example in examples]
    batches = [examples[start : start + batch_size] for start in range(0, len(examples), batch_size)]
    writer.write(examples[0])
    ours = seconds(lambda: [writer.write_many(batch) for batch in batches])
    speeches = [generator.speech(table, set()) for table in tables]
    found = generator.search_runs(speeches, BEAMS)
    length = round(mean(1 + sum(run.stop - run.start for run in texts[0][1]) for texts in found if texts))
    sources = sorted((torch.tensor(speech.menu.source) for speech in speeches), key=len)

    def generate(rows: list[torch.Tensor]) -> None:
        source = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
        peer.generate(source, attention_mask=source != 0, num_beams=BEAMS, min_new_tokens=length, max_new_tokens=length)

    generate(sources[:1])
    theirs = seconds(lambda: [generate(sources[at : at + batch_size]) for at in range(0, len(sources), batch_size)])
    rates = f"{len(tables) / ours:.2f} texts/s against {len(tables) / theirs:.2f}"
    print(f"Writing {length} symbols, {batch_size} at a time: {rates}, {theirs / ours:.1f}x", flush=True)


def compare_training(writer: Writer, peer, examples: list[Example], steps: int) -> None:
    generator, settings = restore(writer.folder), pretrained.Settings()
    book, size = generator.phrasebook, settings.training.batch_size
    data = encode(pretrained.make_lessons(pretrained.align(examples, book.schema), book), book)
    batches = [data.collate(np.arange(size * step, size * (step + 1))) for step in range(steps + 1)]
    tuned = pretrained.tuned_parameters(generator.network, settings)
    update = Updater(tuned, [partial(loss, generator.network)], settings.training, torch.device("cpu"))
    optimizer = torch.optim.AdamW(peer.train().parameters(), 1e-4)

    def plain_update(batch: dict[str, torch.Tensor]) -> None:
        labels = batch["target"].masked_fill(batch["target"] == 0, -100)
        peer(batch["source"], batch["source"] != 0, labels=labels).loss.backward()
        torch.nn.utils.clip_grad_norm_(peer.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    ours, theirs = (
        mean([seconds(partial(step, batch)) for batch in batches][1:])
        for step in (partial(update, rate=1e-4), plain_update)
    )
    print(f"A training step of {size} texts: {ours:.2f} s against {theirs:.2f} s, {theirs / ours:.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("tables")
    parser.add_argument("--text")
    parser.add_argument("--steps", type=int, default=5)
    args = parser.parse_args()
    writer = Writer.load(args.model, device="cpu")
    examples = list(islice(read(args.tables, ReadOptions(text=args.text)), 100))
    peer = peer_of(restore(writer.folder).network, writer.folder.training["settings"]["base_model"])
    compare_writing(writer, peer, examples[:4], 1)
    compare_writing(writer, peer, examples[:24], 24)
    compare_training(writer, peer, examples, args.steps)


if __name__ == "__main__":
    main()
