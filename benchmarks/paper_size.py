"""Decoding at the size of the Data-to-Text Transformer: 629 records, beam 4, 337 tokens, random weights.

    python benchmarks/paper_size.py                  # beside CTranslate2 in int8, alone and batched
    python benchmarks/paper_size.py --device cuda    # 728 games

Our time runs from tables to texts. CTranslate2 gets the better of its two ways to use the cores.
"""

import argparse
import random
import subprocess
import sys
import time
from pathlib import Path

import torch

from tabscribe.decoding.constraints import MinLength
from tabscribe.decoding.search import SearchConfig
from tabscribe.generators.record_transformer import RecordGenerator
from tabscribe.grounding.schema import Schema
from tabscribe.models.record_transformer import NetworkConfig, RecordTransformer
from tabscribe.models.record_transformer_codec import Codec
from tabscribe.models.record_transformer_games import PLAYER_FIELDS, PLAYERS_A_SIDE, TEAM_FIELDS
from tabscribe.models.vocabulary import Vocabulary
from tabscribe.table import Record, Table

N_WORDS, N_TOKENS, TEST_GAMES = 11_300, 337, 728


def invented_game(chance: random.Random) -> Table:
    records = []
    for side, info, points in (("home", "H/W", "101"), ("visitor", "V/L", "99")):
        cells = {field: str(chance.randrange(100)) for field in TEAM_FIELDS} | {"TEAM-SIDE": side, "TEAM-PTS": points}
        records += [Record(side, field, value, info) for field, value in cells.items()]
        for player in range(PLAYERS_A_SIDE):
            cells = {field: str(chance.randrange(100)) for field in PLAYER_FIELDS} | {"TEAM": side}
            records += [Record(f"{side} {player}", field, value, info) for field, value in cells.items()]
    return Table(tuple(records))


def paper_sized_generator(device: str) -> RecordGenerator:
    torch.manual_seed(1)
    features = Vocabulary([*PLAYER_FIELDS, *TEAM_FIELDS, *map(str, range(100))])
    codec = Codec("game", features, Vocabulary(f"w{index}" for index in range(N_WORDS)))
    model = RecordTransformer(NetworkConfig(), len(codec.features), len(codec.words))
    generator = RecordGenerator(model, codec, SearchConfig(max_tokens=N_TOKENS), Schema(), torch.device(device))
    generator.constraints.append(MinLength(N_TOKENS))
    return generator


def seconds_for(generator: RecordGenerator, n_games: int) -> float:
    chance = random.Random(n_games)
    games = [invented_game(chance) for _ in range(n_games)]
    began = time.perf_counter()
    texts = generator.draft(games)
    seconds = time.perf_counter() - began
    assert all(len(text.split()) == N_TOKENS for text in texts)
    return seconds


def peer_games_per_second(n_games: int, cores: int) -> float:
    """In a process of its own, since two libraries' threads in one process slow each other."""
    script = f"import ctranslate2_peer as peer; print(peer.best_at_paper_size({n_games}, {cores}))"
    return float(subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parent))


def compare(generator: RecordGenerator, batch: int, repeats: int) -> None:
    cores = torch.get_num_threads()
    seconds_for(generator, 1)  # loads the kernels
    print(f"Texts a second on {cores} cores, best of {repeats}")
    print(f"{'':12}{'Tabscribe':>10}{'CTranslate2':>13}{'Ratio':>7}")
    for label, n_games in (("alone", 1), (f"{batch} at once", batch)):
        ours = max(n_games / seconds_for(generator, n_games) for _ in range(repeats))
        theirs = max(peer_games_per_second(n_games, cores) for _ in range(repeats))
        print(f"{label:12}{ours:10.2f}{theirs:13.2f}{ours / theirs:7.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--batch", type=int, default=8, help="games in the batched comparison")
    parser.add_argument("--repeats", type=int, default=1)
    args = parser.parse_args()
    generator = paper_sized_generator(args.device)
    if args.device == "cpu":
        compare(generator, args.batch, args.repeats)
    else:
        times = ", ".join(f"{seconds_for(generator, TEST_GAMES):.2f}" for _ in range(1 + args.repeats))
        print(f"{TEST_GAMES} games on {torch.cuda.get_device_name()}: {times} s (the first run starts cold)")


if __name__ == "__main__":
    main()
