"""Texts are marked up in place: [a fact], {a fault} and <a name|its row>."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabscribe.grounding.align import Mention
from tabscribe.grounding.trim import supported_sentences, trim
from tabscribe.table import Record


def marked(markup):
    text, mentions = "", []
    for part in re.split(r"(\[.*?]|{.*?}|<.*?>)", markup):
        said, _, row = part.strip("[]{}<>").partition("|")
        ends = len(text), len(text) + len(said)
        if part.startswith("["):
            mentions.append(Mention(*ends, Record("Ann Lee", "goals", said), "supported", "value"))
        elif part.startswith("{"):
            mentions.append(Mention(*ends, None, "unsupported", "value"))
        elif part.startswith("<"):
            form = "pronoun" if said.lower() in ("she", "her") else "value"
            mentions.append(Mention(*ends, Record(row or said, "name", row or said), "supported", form))
        text += said
    return text, mentions


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<Ann Lee> scored [3] goals.", "Ann Lee scored 3 goals."),
        ("<Ann Lee> scored [3] goals, her {fifth} hat trick.", "Ann Lee scored 3 goals."),
        ("<Ann Lee> scored [3] goals at {Elm Park} in the rain.", "Ann Lee scored 3 goals."),
        ("<Ann Lee> ({24}) scored [3] goals ([2] late).", "Ann Lee scored 3 goals (2 late)."),
        ("<Ann Lee> scored a {season-high} [3] goals.", "Ann Lee scored 3 goals."),
        ("{Veteran} <Ann Lee> scored [3] goals.", "Ann Lee scored 3 goals."),
        ("After {two} weeks out, the <Owls> won by [3].", "The Owls won by 3."),
        ("<Ann Lee>, who turned {30}, scored [3] goals.", "Ann Lee scored 3 goals."),
        ("<Ann Lee> had [3] goals, [2] saves and {4} fouls.", "Ann Lee had 3 goals and 2 saves."),
        ("<Bo Ray> was {injured}, but <Ann Lee> scored [3] goals.", "Ann Lee scored 3 goals."),
        ("<Ann Lee> scored [3] goals, which pleased the crowd.", "Ann Lee scored 3 goals."),
        ("With [3] goals, <Ann Lee> was the star.", "With 3 goals, Ann Lee was the star."),
        ("<Ann Lee>, who scored [3] goals, is {injured}.", ""),
        ("Although <Ann Lee> scored [3] goals, the {Elks} won.", ""),
        ("<Ann Lee> is in fine form.", ""),
        ("", ""),
    ],
)
def test_a_sentence_loses_the_least_that_leaves_it_whole(markup, expected):
    assert trim(*marked(markup)) == expected


def test_a_pronoun_that_lost_its_sentence_becomes_a_name():
    markup = "<Bo Ray> made [2] saves. <Ann Lee> is {injured}. <She|Ann Lee> scored [3]. <She|Ann Lee> hit [1] post."
    assert trim(*marked(markup)) == "Bo Ray made 2 saves. Ann Lee scored 3. She hit 1 post."


def test_a_pronoun_stays_while_its_name_does():
    markup = "<Ann Lee> made [2] saves. <She|Ann Lee> is {injured}. <She|Ann Lee> scored [3]."
    assert trim(*marked(markup)) == "Ann Lee made 2 saves. She scored 3."


def test_paragraphs_are_kept():
    assert trim(*marked("<Ann Lee> scored [3].\n\n<Bo Ray> made [2].")) == "Ann Lee scored 3.\n\nBo Ray made 2."


PARTS = ["<Ann Lee>", "[3]", "{Elm}", "{9}", ",", ".", "(", ")", ";", "and", "a", "the", "at", "while", "who", "won"]


@given(st.lists(st.sampled_from(PARTS), max_size=25))
def test_no_fault_survives_and_mentions_follow_their_words(parts):
    text, mentions = marked(" ".join(parts))
    assert not {"Elm", "9"} & set(trim(text, mentions).split())
    for sentence in supported_sentences(text, mentions):
        assert all(sentence.text[m.start : m.end] == m.record.value for m in sentence.mentions)
