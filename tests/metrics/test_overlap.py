"""Examples small enough to work out on paper."""

import math
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabscribe.errors import DataError
from tabscribe.metrics import MetricOptions, evaluate
from tabscribe.metrics.meteor_alignment import EXACT, Option, align
from tabscribe.metrics.tokens import coco, mteval, rotowire, wikibio


def score(metric, examples, texts, **options):
    return evaluate(examples, texts, [metric], MetricOptions(**options))[metric].score


@pytest.mark.parametrize(
    ("split", "text", "tokens"),
    [
        (mteval, "It's £20-25, kid-friendly. 3.5!", "it's £20 - 25 , kid-friendly . 3.5 !"),
        (coco, "It isn’t £20-25 (5/5); you cannot... “go”.", "it is n't # 20-25 -lrb- 5/5 -rrb- you can not go"),
        (wikibio, 'J. Ré (b. 1921) wasn\'t a "co-star".', "j. ré -lrb- b. 1921 -rrb- was n't a `` co-star '' ."),
        (wikibio, "พิเชษฐ์, a singer.", "พิเชษฐ์ , a singer ."),
        (rotowire, "O'Neal didn't go 8-for-14 (3–6 3Pt).", "O'Neal did n't go 8 - for - 14 ( 3 - 6 3Pt ) ."),
        (rotowire, "The Suns' J.R. Kidd-Moss had 9.5.", "The Suns ' J.R. Kidd-Moss had 9.5 ."),
        (rotowire, "C.J . Moss , an all-star , won 1,000 .", "C.J . Moss , an all-star , won 1,000 ."),
    ],
)
def test_tokens(split, text, tokens):
    assert split(text) == tokens.split()


def test_bleu_takes_the_nearest_reference_length_and_the_shorter_on_a_tie(example):
    assert score("bleu", [example("a b c d e f", "a b c d")], ["a b c d e"]) == pytest.approx(100)
    examples = [example("a b c d e f g h"), example("a b c d", "a b c d x", "y")]
    assert score("bleu", examples, ["a b c d", "a b c d"]) == pytest.approx(100 * math.exp(1 - 12 / 8))


def test_bleu_keeps_case_and_is_not_smoothed_on_rotowire(example):
    assert score("bleu", [example("The Suns won .")], ["the Suns won."]) == pytest.approx(100)
    assert score("bleu", [example("The Suns won .", dataset="rotowire")], ["the Suns won."]) == 0
    assert score("bleu", [example("The Suns won .", dataset="rotowire")], ["The Suns won."]) == pytest.approx(100)
    assert score("bleu", [example("ann -lrb- 1 -rrb- .", dataset="wikibio")], ["Ann (1)."]) == pytest.approx(100)


def test_prose_scores_as_a_data_sets_tokens_do(example):
    examples = [example("He went 8 - for - 14 , and did n't rest .", dataset="rotowire"), example("They lost .")]
    metrics = ["bleu", "nist", "meteor", "rouge_l", "cider", "parent"]
    as_prose = evaluate(examples, ["He went 8-for-14, and didn't stop.", "They won."], metrics)
    assert as_prose == evaluate(examples, ["He went 8 - for - 14 , and did n't stop .", "They won ."], metrics)


def test_nist_weighs_matches_by_information(example):
    # Among "a b a c", a carries 1 bit and b 2; b after a carries 1. Two thirds of the length would halve the score.
    penalty = math.exp(math.log(0.5) / math.log(1.5) ** 2 * math.log(2 / 4) ** 2)
    assert score("nist", [example("a b a c")], ["a b"]) == pytest.approx((3 / 2 + 1) * penalty)


def test_rouge_takes_precision_and_recall_from_different_references(example):
    assert score("rouge_l", [example("a b", "a b c d e f")], ["a b c"]) == pytest.approx(100)
    assert score("rouge_l", [example("a x c y")], ["a c"]) == pytest.approx(100 * 2.44 * 0.5 / (0.5 + 1.44))


def test_cider_ignores_what_every_example_says(example):
    examples = [example("the red fox"), example("the blue jay")]
    assert score("cider", examples, ["the red fox", "the blue jay"]) == pytest.approx(7.5)  # there are no 4-grams
    assert score("cider", examples, ["the", "red"]) == 0
    unigram_cosine, length_penalty = 1 / math.sqrt(2), math.exp(-4 / 72)
    assert score("cider", examples, ["red", ""]) == pytest.approx(10 * unigram_cosine * length_penalty / 4 / 2)


def test_parent_credits_words_that_only_the_table_has(example):
    examples = [example("a b c d", first="a", second="e")]
    precision = (1 * 3.5 / 4 * (2 + 1 / 3) / 3 * 1.25 / 2) ** 0.25
    assert score("parent", examples, ["a b c d e"]) == pytest.approx(100 * 2 * precision / (precision + 1))
    assert score("parent", examples, ["a b c d"]) == pytest.approx(100 * 2 * 0.5**0.5 / (1 + 0.5**0.5))


def test_meteor_weighs_stems_function_words_and_chunks(example):
    share = (0.25 + 0.6 * 0.75 + 0.75) / 1.75
    expected = 100 * share * (1 - 0.6 * (2 / 3) ** 0.2)
    assert score("meteor", [example("the cats sleep")], ["sleep the cat"]) == pytest.approx(expected)
    assert score("meteor", [example("the cats sleep")], ["the cat sleep"]) == pytest.approx(100 * share)
    assert score("meteor", [example("the cats")], ["the cat"], function_words=()) == pytest.approx(80)
    assert score("meteor", [example("kid-friendly")], ["Kid friendly."]) == pytest.approx(100)


def test_meteor_matches_synonyms_of_base_forms_when_given_wordnet(example, tmp_path):
    for part in ("noun", "verb", "adj", "adv"):
        (tmp_path / f"index.{part}").touch()
        (tmp_path / f"{part}.exc").touch()
    (tmp_path / "index.noun").write_text("  1 licence\nchild n 1 0 1 0 007  \nkid n 2 1 @ 2 0 003 007  \n")
    (tmp_path / "noun.exc").write_text("children child\n")
    with_synonyms = evaluate([example("children")], ["kids"], ["meteor"], MetricOptions(wordnet=tmp_path))["meteor"]
    assert with_synonyms.score == pytest.approx(80)
    assert "stages:exact+stem+synonym|" in with_synonyms.signature
    assert score("meteor", [example("children")], ["kids"]) == 0
    with pytest.raises(DataError, match="not a WordNet database"):
        score("meteor", [example("children")], ["kids"], wordnet=tmp_path / "elsewhere")


def test_meteor_refuses_a_text_too_long_to_align(example):
    with pytest.raises(DataError, match=r"up to 3000 words.* has 3001"):
        score("meteor", [example("a")], ["a " * 3001])


sentences = st.lists(st.sampled_from(["the", "a", "cat", "cats", "sat", "mat"]), min_size=1, max_size=9).map(" ".join)


@given(sentences, st.lists(sentences, min_size=2, max_size=6))
def test_meteor_never_skips_the_best_reference(example, text, references):
    alone = [score("meteor", [example(reference)], [text]) for reference in references]
    assert score("meteor", [example(*references)], [text]) == pytest.approx(max(alone))


@given(st.text("abc", max_size=4), st.text("abc", max_size=4))
def test_a_short_alignment_has_the_most_matches_in_the_fewest_chunks(text, reference):
    def quality(pairs):
        return len(pairs), -sum((index - 1, position - 1) not in pairs for index, position in pairs)

    places = [[position for position, ours in enumerate(text) if ours == word] for word in reference]
    choices = product(*([None, *positions] for positions in places))
    every = [{(index, at) for index, at in enumerate(choice) if at is not None} for choice in choices]
    best = max(quality(pairs) for pairs in every if len({at for _, at in pairs}) == len(pairs))
    found = align([[Option(position, EXACT) for position in positions] for positions in places])
    assert quality({(index, option.position) for index, option in found.items()}) == best


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("reference", "text"), [("a b", ""), ("...", "a b"), ("!", " "), (" ", "")])
def test_texts_without_words_score_zero(example, reference, text):
    scores = evaluate([example(reference), example(reference)], [text, text])
    assert {name: found.score for name, found in scores.items()} == dict.fromkeys(scores, 0)
