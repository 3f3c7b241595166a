"""How the structural encoder takes records in another order (section 4.6 of its paper)."""

import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypedDict

import torch
from torch import Tensor

from tabscribe.errors import SettingsError
from tabscribe.generators.structural import StructuralGenerator
from tabscribe.models.structural import RecurrentModel
from tabscribe.table import Table

_ARRANGEMENTS = 30
_ENOUGH_RECORDS = 5  # fewer have less than 30 orders


class Embedding(TypedDict):
    points: list[list[float]]  # the first table's arrangements, then the second's
    spread: float  # t-SNE keeps no distances, so: that of an arrangement from its table's mean, over the means' own


def shuffled(tables: Sequence[Table], seed: int) -> list[Table]:
    draw = random.Random(seed)
    return [Table(tuple(draw.sample(table.records, len(table)))) for table in tables]


@torch.inference_mode()
def embed_arrangements(generator: StructuralGenerator, tables: Sequence[Table]) -> Embedding:
    """Encode two random tables in many orders each, and lay the encodings out in the plane."""
    if not isinstance(generator.model, RecurrentModel):
        raise SettingsError("The study chooses each model's network itself. Leave --set network out.")
    large = [table for table in tables if len(table) >= _ENOUGH_RECORDS]
    pair = random.Random(0).sample(large if len(large) > 1 else [*tables, *tables], 2)
    arrangements = shuffled([table for table in pair for _ in range(_ARRANGEMENTS)], seed=0)
    encodings = generator.model.encode(generator.tensors([*map(generator.cells, arrangements)])).summary.cpu().double()
    by_table = encodings.unflatten(0, (2, _ARRANGEMENTS))
    means = by_table.mean(dim=1, keepdim=True)
    spread = (by_table - means).norm(dim=-1).mean() / (means[0] - means[1]).norm()
    return {"points": tsne(encodings).tolist(), "spread": float(spread)}


def tsne(vectors: Tensor, perplexity: float = 20, steps: int = 1000) -> Tensor:
    """Exact t-SNE (van der Maaten and Hinton 2008) of a few dozen vectors, (n, width) to (n, 2)."""
    wanted = _neighbour_shares(vectors, perplexity)
    wanted = (wanted + wanted.T) / (2 * len(vectors))
    points = 1e-2 * torch.randn(len(vectors), 2, dtype=vectors.dtype, generator=torch.Generator().manual_seed(0))
    velocity = torch.zeros_like(points)
    for step in range(steps):
        closeness = (1 / (1 + torch.cdist(points, points) ** 2)).fill_diagonal_(0)
        exaggeration = 4 if step < steps // 10 else 1
        pull = (exaggeration * wanted - closeness / closeness.sum()) * closeness
        gradient = 4 * (pull.sum(dim=1, keepdim=True) * points - pull @ points)
        velocity = 0.8 * velocity - len(vectors) / 8 * gradient
        points += velocity
    return points


def _neighbour_shares(vectors: Tensor, perplexity: float) -> Tensor:
    """Each vector's Gaussian over the others, its width found by bisection to have this perplexity."""
    distances = (torch.cdist(vectors, vectors) ** 2).fill_diagonal_(torch.inf)
    low, high = vectors.new_full((len(vectors), 1), -40), vectors.new_full((len(vectors), 1), 40)
    for _ in range(50):
        log_precision = (low + high) / 2
        shares = (-distances * log_precision.exp()).softmax(dim=1)
        is_wide = torch.special.entr(shares).sum(dim=1, keepdim=True).exp() > perplexity
        low, high = torch.where(is_wide, log_precision, low), torch.where(is_wide, high, log_precision)
    return shares


def draw_embeddings(embeddings: Mapping[tuple[str, str], Embedding], path: Path) -> None:
    """One panel for each data set and model, two models a row."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 1.6 * len(embeddings)), layout="constrained")
    panels = figure.subplots(len(embeddings) // 2, 2, squeeze=False).flat
    for axes, ((data, model), embedding) in zip(panels, embeddings.items(), strict=True):
        for start, marker, label in ((0, "o", "first table"), (_ARRANGEMENTS, "s", "second table")):
            points = embedding["points"][start : start + _ARRANGEMENTS]
            axes.scatter([x for x, _ in points], [y for _, y in points], s=18, marker=marker, alpha=0.7, label=label)
        caption = f"shuffling moves an encoding by {embedding['spread']:.0%}\nof the distance between the two tables"
        axes.set(title=f"{data}, {model}", xlabel=caption, xticks=[], yticks=[])
    figure.axes[0].legend()
    figure.savefig(path, dpi=100)
