"""A schema's patterns, contexts, claims and unsupported phrases, applied to a scene sentence by sentence."""

from tabscribe.grounding.claims import free_run, judge_claims
from tabscribe.grounding.cues import cued_fields
from tabscribe.grounding.lexicon import Lexicon
from tabscribe.grounding.numerals import find_numerals
from tabscribe.grounding.passage import words_of
from tabscribe.grounding.patterns import judge_pattern
from tabscribe.grounding.rules import Match, Outline, PhraseBook
from tabscribe.grounding.scene import Scene
from tabscribe.grounding.schema import Schema
from tabscribe.grounding.specs import Context, Reference

_MAX_CONTEXTS = 12  # in one sentence; each costs a pass over its clause
_FRONTING = frozenset({"in", "over", "during", "through", "at", "by", "on", "for", "across", "last", "this"})
_BEYOND = "no table of this kind holds such a fact"


class Domain:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        terms, kinds = schema.terms, schema.rows
        self._patterns = PhraseBook((pattern.say for pattern in schema.patterns), terms, kinds)
        self._contexts = PhraseBook((context.say for context in schema.contexts), terms, kinds)
        self._claims = PhraseBook((claim.say for claim in schema.claims), terms, kinds)
        self._unsupported = PhraseBook([schema.unsupported], terms, kinds)
        self._in_context = PhraseBook((context.unsupported for context in schema.contexts), terms, kinds)
        self._background: Lexicon[Reference] = Lexicon()
        for known in schema.background:
            for phrase in known.say:
                self._background.add(words_of(phrase), known)
        named = {name.removeprefix("other.") for slot in self._patterns.slots() for name in slot.split("|")}
        # Where patterns speak for a kind of row, a number that none explains is none of its numbers.
        kinds_with_patterns = {schema.fields[name].row for name in named & schema.fields.keys()} - {""}
        spoken_for = {name for name, spec in schema.fields.items() if spec.row in kinds_with_patterns}
        self.cued = cued_fields(schema)
        self.patterned = frozenset(named | {name for c in schema.contexts for name in c.fields.values()} | spoken_for)

    def judge(self, scene: Scene) -> None:
        schema, passage = self._schema, scene.passage
        if not (schema.patterns or schema.contexts or schema.claims or schema.unsupported):
            return
        scene.numerals = {numeral.first: numeral for numeral in find_numerals(passage)}
        for sentence in passage.sentences:
            outline = Outline(passage, sentence, scene.cast.at, scene.numerals)
            for _, match in self._unsupported.find(outline):
                _flag(scene, match)
                scene.spend(range(match.first, match.last))
            contexts = [(schema.contexts[entry], match) for entry, match in self._contexts.find(outline)]
            elsewhere = _set_contexts(scene, contexts)
            for entry, match in self._patterns.find(outline):
                judge_pattern(scene, schema, schema.patterns[entry], match)
            for entry, match in self._in_context.find(outline) if elsewhere else ():
                if scene.contexts.get(match.mark[0]) is schema.contexts[entry]:
                    _flag(scene, match)
            judge_claims(scene, [(schema.claims[entry], match) for entry, match in self._claims.find(outline)])
            scene.vague.update(_flag(scene, match) for match in elsewhere)

    def excuse(self, scene: Scene) -> None:
        """A name that the schema's background bears out is still in no cell, but is not worth a finding."""
        for first, last, references in self._background.find(scene.passage.words):
            if any(scene.rows.meeting(scene.rows.of_kind.get(known.row, []), known.when) for known in references):
                scene.echoes.update(at for at in range(first, last) if not scene.is_elsewhere(at))


def _flag(scene: Scene, match: Match) -> int:
    """Mark a phrase, or the one name that it points at, as unsupported. Returns where, or -1 if it is all taken."""
    first, last = match.mark
    actor = scene.cast.at.get(first)
    if not (actor and actor.last == last and actor.rows and actor.form != "pronoun"):
        first, last = free_run(scene.passage, first, last)
    if first == last or first in scene.stated:
        return -1
    scene.passage.add(first, last, None, "unsupported", "claim", _BEYOND)
    scene.stated[first] = ""
    return first


def _set_contexts(scene: Scene, found: list[tuple[Context, Match]]) -> list[Match]:
    """Of overlapping phrases the earlier entry counts. In a clause with several, the nearest holds at each word."""
    chosen: list[tuple[Context, Match]] = []
    used: set[int] = set()
    for context, match in found:
        if used.isdisjoint(range(*match.mark)):
            used.update(range(*match.mark))
            chosen.append((context, match))
    distances: dict[int, int] = {}
    for context, match in chosen[:_MAX_CONTEXTS]:
        scene.spend(range(*match.mark))  # the 2 of "his last 2 games"
        for position in _extent(scene, context, match):
            # A phrase governs the numbers before it more often than those after it.
            ahead = match.mark[0] - position
            distance = (ahead if ahead >= 0 else -3 * ahead) if context.fields else -1
            distance -= context.onward
            if distance < distances.get(position, distance + 1):
                distances[position], scene.contexts[position] = distance, context
        if context.fields:
            scene.offered.setdefault(scene.passage.sentence_at[match.first].start, []).append(context)
    return [match for context, match in chosen if not context.fields]


def _extent(scene: Scene, context: Context, match: Match) -> range:
    """The words that a context governs: its clause, or only its brackets if it stands in some."""
    words, clause = scene.passage.words, scene.cast.clause_at[match.mark[1] - 1]
    before = [at for at in range(clause.start, match.first) if words[at] in ("(", ")")]
    if before and words[before[-1]] == "(":
        return range(before[-1], next((at for at in range(match.last, clause.stop) if words[at] == ")"), clause.stop))
    sentence = scene.passage.sentence_at[match.first]
    is_fronted = clause.start == sentence.start and words[clause.start] in _FRONTING and clause.stop < sentence.stop
    if is_fronted and words[clause.stop] == ",":  # "In the first half, ..."
        return range(clause.start, scene.cast.clause_at[clause.stop].stop)
    return range(clause.start, sentence.stop if context.onward else clause.stop)
