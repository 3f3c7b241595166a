"""A tiny T5 with random weights and an invented tea shop. Nothing is downloaded."""

import random
import string

import pytest
import tokenizers
import torch
from transformers import PreTrainedTokenizerFast, T5Config, T5ForConditionalGeneration

import tabscribe

WORDS = "It the is a tea from it costs comes in and not organic picked on was green black white name price sizes"


def tea_row(draw):
    sizes = draw.sample(["small", "medium", "large", "gift box"], draw.randint(1, 3))
    row = {
        "name": "".join(draw.sample(["ka", "lu", "mi", "no", "pe", "ra", "si", "tu"], 3)).title(),
        "kind": draw.choice(["Green", "Black", "White"]),
        "sizes": ", ".join(sizes),
        "price": f"{draw.randrange(3, 90) + draw.choice([0, 0.5, 0.95]):g}",
        "supplier code": f"Q{draw.randrange(1000, 9999)}",
        "organic": draw.choice(["yes", "no"]),
        "picked": f"2024-05-{draw.randrange(10, 29)}",
    }
    listed = f"{', '.join(sizes[:-1])} and {sizes[-1]}" if sizes[1:] else sizes[0]
    praise = draw.choice(["", "", "soothing ", "prizewinning ", "rare "])
    sentences = [
        f"{row['name']} is a {praise}{row['kind'].lower()} tea.",
        f"It comes in {listed} and costs ${float(row['price']):.2f}.",
        "It is organic." if row["organic"] == "yes" else "It is not organic.",
        f"It was picked on {row['picked'][-2:]} May 2024.",
        draw.choice(["", "", "Queen Anne drank 12 cups a day.", "Monks guard the recipe."]),
    ]
    return row | {"text": " ".join(sentences).strip()}


@pytest.fixture(scope="session")
def tea_rows():
    draw = random.Random(0)
    return [tea_row(draw) for _ in range(80)]


@pytest.fixture(scope="session")
def tiny_base(tmp_path_factory):
    """Its tokeniser knows a few words, and ASCII."""
    letters = string.ascii_letters + string.digits + string.punctuation
    pieces = [*dict.fromkeys(f"▁{word}" for word in (*WORDS.split(), *letters)), "▁", *letters]
    vocabulary = [("<pad>", 0.0), ("</s>", 0.0), ("<unk>", 0.0), *((piece, -1.0) for piece in pieces)]
    tokenizer = tokenizers.Tokenizer(tokenizers.models.Unigram(vocabulary, unk_id=2))
    folder = tmp_path_factory.mktemp("base")
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 32, "num_layers": 1, "num_heads": 2}
    T5ForConditionalGeneration(T5Config(vocab_size=len(vocabulary), **sizes)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def train_tea(tiny_base, tea_rows, tmp_path_factory):
    def train(**settings):
        settings = {"base_model": str(tiny_base), "frozen_layers": 0, "tune_feed_forward": True, **settings}
        folder = tmp_path_factory.mktemp("tea") / "model"
        return tabscribe.train(tea_rows, folder, text="text", valid=tea_rows[:2], settings=settings)

    return train
