import random

from tabscribe.grounding.schema import Schema
from tabscribe.models.report_codec import Entry
from tabscribe.models.report_guards import Guards, learn_guards
from tabscribe.models.vocabulary import Vocabulary

WORDS = Vocabulary(["won", "lost", "scored", "thrashed", "once"])


def goals(number, rank):
    return (Entry("self", "say", "goals", "2 small", f"table {rank}", number),)


def allowed(brief, unwritten=()):
    chance = random.Random(1)
    briefs, sentences = [goals(3, "top")], [["once"]]
    for _ in range(300):
        number, rank = chance.randint(0, 9), chance.choice(["top", "bottom"])
        slipped = chance.random() < 0.02  # people and the aligner err
        verbs = ["scored", "won" if (rank == "top") != slipped else "lost", *["thrashed"] * (number >= 6)]
        briefs.append(goals(number, rank))
        sentences.append([chance.choice(verbs)])
    guards = Guards(learn_guards(briefs, sentences, {"goals": range(10)}), WORDS, Schema(unwritten=unwritten))
    return {word for word in WORDS.entries if not guards.forbidden([brief])[0, WORDS.id(word)]}


def test_a_word_keeps_to_the_rank_that_it_was_seen_with():
    assert allowed(goals(4, "top")) == {"scored", "won"}
    assert allowed(goals(4, "bottom")) == {"scored", "lost"}


def test_a_word_keeps_to_the_range_that_it_was_seen_with():
    assert "thrashed" not in allowed(goals(5, "top"))
    assert "thrashed" in allowed(goals(6, "top"))
    assert {"thrashed", "scored"} <= allowed(goals(40, "top"))


def test_a_schema_can_rule_a_word_out():
    assert allowed(goals(4, "top"), unwritten=["won"]) == {"scored"}
