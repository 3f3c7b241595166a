"""Training at the size of the Data-to-Text Transformer, in games a second.

    python benchmarks/paper_training.py data/rotowire/train.json --batches 12 24

Each batch size trains a new model in the recipe's own loop, with both objectives and `cuda_graphs=true`. The
first pass, in which most graphs are captured, is not counted.
"""

import argparse
import time
from dataclasses import replace

import torch

from tabscribe.models.fast import attention_for_any_length
from tabscribe.models.record_transformer import RecordTransformer
from tabscribe.models.record_transformer_codec import Codec, split_text
from tabscribe.models.record_transformer_games import game_records
from tabscribe.readers import read
from tabscribe.recipes.record_transformer import Settings
from tabscribe.recipes.record_transformer_lessons import Lessons
from tabscribe.text import prose_texts
from tabscribe.training import loop
from tabscribe.training.config import TrainConfig

SETTINGS = Settings()


def lessons_from(path: str) -> tuple[Lessons, Codec]:
    pairs = [(game_records(game.table), prose_texts(game)) for game in read(path)]
    texts = ((records, split_text(text, records)) for records, texts in pairs for text in texts)
    codec = Codec.learn("game", texts, SETTINGS.vocabulary)
    return Lessons(pairs, codec, new_model(codec), SETTINGS.search.max_tokens, SETTINGS.label_smoothing), codec


def new_model(codec: Codec) -> RecordTransformer:
    torch.manual_seed(1)
    return RecordTransformer(SETTINGS.network, len(codec.features), len(codec.words))


def games_per_second(lessons: Lessons, config: TrainConfig, passes: int) -> float:
    ends = []

    def note_the_time() -> float:
        torch.cuda.synchronize()
        ends.append(time.perf_counter())
        return 0.0

    config = replace(config, epochs=1 + passes, validations=1 + passes, device="cuda", cuda_graphs=True)
    with attention_for_any_length():
        loop.train(lessons.model, lessons.objectives(), lessons.dataset(), config, validate=note_the_time)
    return passes * len(lessons.words) / (ends[-1] - ends[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("games", help="RotoWire's training set")
    parser.add_argument("--batches", type=int, nargs="+", default=[12, 24])
    parser.add_argument("--passes", type=int, default=2, help="timed passes over the games")
    args = parser.parse_args()
    lessons, codec = lessons_from(args.games)
    print(f"Games a second on {torch.cuda.get_device_name()}")
    for size in args.batches:
        lessons.model = new_model(codec)
        speed = games_per_second(lessons, replace(SETTINGS.training, batch_size=size), args.passes)
        print(f"batch {size}: {speed:,.0f}", flush=True)


if __name__ == "__main__":
    main()
