import itertools
import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tabscribe.decoding.constraints import Coverage, Forbid, ForbidPerTable, MinLength, NoRepeat
from tabscribe.decoding.search import SearchConfig, beam_search, sample
from tabscribe.models.vocabulary import END, PAD, START, UNKNOWN

A, B, C = 4, 5, 6
SPECIALS = Forbid([PAD, UNKNOWN, START])


class Bigrams:
    """A model in which each symbol depends on the one before: chances is (tables, symbols, symbols)."""

    def __init__(self, chances):
        self.log_probs = chances.log().numpy()

    def step(self, previous):
        return self.log_probs[np.arange(len(previous))[:, None], previous]

    def reorder(self, parents):
        pass

    def keep(self, tables):
        self.log_probs = self.log_probs[tables]


def scripted(script):
    chances = torch.zeros(1, 7, 7)
    for before, after in script.items():
        for symbol, chance in after.items():
            chances[0, before, symbol] = chance
    return chances


def random_chances(seed, tables, symbols=7):
    return (2 * torch.randn(tables, symbols, symbols, generator=torch.Generator().manual_seed(seed))).softmax(-1)


def test_a_beam_finds_what_greedy_search_misses():
    chances = scripted({START: {A: 0.6, B: 0.4}, A: {END: 0.55, C: 0.45}, B: {END: 1.0}, C: {END: 1.0}})

    def best(size):
        return beam_search(Bigrams(chances), 1, SearchConfig(beam_size=size, length_penalty=0))[0][0]

    assert best(1).symbols == [A]
    assert best(2).symbols == [B]
    assert best(2).score == pytest.approx(math.log(0.4))


@given(st.integers(0, 10_000))
def test_a_wide_beam_equals_trying_every_text(seed):
    chances = random_chances(seed, 1)

    def log_prob(text):
        return sum(chances[0, a, b].log().item() for a, b in itertools.pairwise([START, *text, END]))

    texts = [list(text) for length in range(4) for text in itertools.product([A, B, C], repeat=length)]
    config = SearchConfig(beam_size=120, max_tokens=4, length_penalty=0)
    assert beam_search(Bigrams(chances), 1, config, [SPECIALS])[0][0].symbols == max(texts, key=log_prob)


@pytest.mark.parametrize("search", [beam_search, sample])
@given(seed=st.integers(0, 10_000))
def test_a_table_gets_the_same_texts_in_any_batch(search, seed):
    chances, config = random_chances(seed, 7), SearchConfig(beam_size=3, max_tokens=12)
    together = search(Bigrams(chances), 7, config, [SPECIALS])
    assert together == [search(Bigrams(chances[i : i + 1]), 1, config, [SPECIALS])[0] for i in range(7)]


@pytest.mark.parametrize("search", [beam_search, sample])
@given(seed=st.integers(0, 10_000))
def test_coverage_points_at_each_cell_as_often_as_it_may(search, seed):
    least, most = np.array([[1, 1], [1, 0], [0, 1]]), np.array([[1, 2], [1, 0], [1, 1]])
    constraints = [SPECIALS, Coverage(least, most, first=5, forms=2, beams=3)]
    found = search(Bigrams(random_chances(seed, 3, 9)), 3, SearchConfig(beam_size=3, max_tokens=30), constraints)
    for texts, low, high in zip(found, least.tolist(), most.tolist(), strict=True):
        for text in (text for text in texts if text.is_complete):
            counts = [sum(symbol in forms for symbol in text.symbols) for forms in ((5, 6), (7, 8))]
            assert all(a <= count <= b for a, count, b in zip(low, counts, high, strict=True))


def test_coverage_forces_a_cell_that_the_model_would_leave_out():
    chances = scripted({START: {A: 1.0}, A: {END: 0.99, C: 0.01}, C: {END: 1.0}})
    once = np.array([[1]])
    found = beam_search(Bigrams(chances), 1, SearchConfig(beam_size=2), [Coverage(once, once, C, 1, 2)])
    assert [text.symbols for text in found[0]] == [[A, C]]


@given(st.integers(0, 10_000))
def test_length_repeat_and_table_constraints_hold_together(seed):
    constraints = [
        SPECIALS,
        MinLength(4),
        NoRepeat(2),
        ForbidPerTable(np.arange(9) == [[7], [PAD]]),
    ]
    found = beam_search(Bigrams(random_chances(seed, 2, 9)), 2, SearchConfig(max_tokens=30), constraints)
    for text in (*found[0], *found[1]):
        pairs = list(itertools.pairwise(text.symbols))
        assert len(text.symbols) >= 4
        assert len(set(pairs)) == len(pairs)
    assert found[0]
    assert all(7 not in text.symbols for text in found[0])


@given(st.integers(0, 10_000))
def test_scores_that_stay_tensors_give_the_same_texts(seed):
    class OnDevice(Bigrams):
        def step(self, previous):
            return torch.from_numpy(super().step(previous))

    chances, config, rules = random_chances(seed, 3), SearchConfig(beam_size=2, max_tokens=9), [SPECIALS, MinLength(2)]
    assert beam_search(OnDevice(chances), 3, config, rules) == beam_search(Bigrams(chances), 3, config, rules)


def test_a_text_that_never_ends_is_marked():
    chances = scripted({START: {A: 1.0}, A: {A: 1.0}})
    [[text]] = beam_search(Bigrams(chances), 1, SearchConfig(max_tokens=5))
    assert (text.symbols, text.is_complete) == ([A] * 5, False)


def test_sampling_follows_the_chances():
    chances = scripted({START: {A: 0.8, B: 0.2}, A: {END: 1.0}, B: {END: 1.0}})
    [texts] = sample(Bigrams(chances), 1, SearchConfig(beam_size=2000, max_tokens=3))
    assert sum(text.symbols == [A] for text in texts) / 2000 == pytest.approx(0.8, abs=0.03)
