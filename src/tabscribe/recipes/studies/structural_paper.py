"""The figures that Mahapatra and Garain (2021) report, times 100."""

from collections.abc import Sequence

TRAINING_TEXTS = {"wikibio": 582_659, "e2e": 42_061}  # in the official splits
LABELS = {
    "seq2seq": "baseline 1: sequence to sequence",
    "no-attention": "baseline 2: no decoder attention",
    "transformer": "baseline 3: Transformer",
    "liu": "Liu et al. (2018)",
    "nie": "Nie et al. (2019)",
    "proposed": "structural",
    "no-copy": "without the copy module",
    "no-gates": "without attention gates",
    "no-horizontal": "without horizontal connections",
    "no-hierarchical": "without hierarchical connections",
    "no-skip": "without skip connections",
}
SYSTEMS = {  # Tables 3 and 4: BLEU, ROUGE-L, METEOR, PARENT
    "wikibio": {
        "seq2seq": (33.8, 41.8, 27.1, 46.3),
        "no-attention": (34.8, 44.5, 26.2, 45.5),
        "transformer": (38.1, 48.6, 34.0, 40.7),
        "liu": (44.7, 52.8, 36.3, 53.8),
        "nie": (45.0, 52.2, 37.1, 52.7),
        "proposed": (46.5, 56.6, 39.7, 54.0),
    },
    "e2e": {
        "seq2seq": (51.7, 52.0, 34.4, 56.9),
        "no-attention": (53.4, 57.2, 35.0, 57.2),
        "transformer": (56.8, 59.4, 42.5, 64.2),
        "liu": (65.3, 61.4, 42.8, 72.6),
        "nie": (66.2, 61.2, 39.9, 66.3),
        "proposed": (67.5, 68.3, 44.2, 71.6),
    },
}
_COLUMNS = ("wikibio bleu", "wikibio parent", "e2e bleu", "e2e parent")
ABLATIONS = {  # Tables 5, 7 and 8. Table 7 alone gives the whole model 67.4 BLEU on E2E
    "proposed": (46.5, 54.0, 67.5, 71.6),
    "no-copy": (42.4, 52.7, 61.9, 68.2),
    "no-gates": (45.8, 51.3, 68.0, 69.4),
    "no-horizontal": (36.9, 48.3, 53.2, 58.0),
    "no-hierarchical": (41.4, 49.8, 58.1, 67.3),
}
SHUFFLES = {  # Table 9
    "proposed": ("42.1 ± 1.1", "49.3 ± 1.7", "63.7 ± 0.9", "68.2 ± 1.3"),
    "no-skip": ("41.3 ± 2.4", "49.0 ± 4.4", "62.8 ± 2.1", "65.2 ± 3.6"),
}


def by_column(figures: Sequence[float | str]) -> dict[str, float | str]:
    return dict(zip(_COLUMNS, figures, strict=False))
