"""A schema's patterns, contexts, claims and unsupported phrases, applied to a scene sentence by sentence."""

from tabscribe.grounding.claims import free_run, judge_claim
from tabscribe.grounding.numerals import find_numerals
from tabscribe.grounding.patterns import judge_pattern
from tabscribe.grounding.rules import Match, Outline, PhraseBook
from tabscribe.grounding.scene import Scene
from tabscribe.grounding.schema import Schema
from tabscribe.grounding.specs import Context

_MAX_CONTEXTS = 12  # in one sentence; each costs a pass over its clause
_BEYOND = "no table of this kind holds such a fact"


class Domain:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        terms, kinds = schema.terms, schema.rows
        self._patterns = PhraseBook((pattern.say for pattern in schema.patterns), terms, kinds)
        self._contexts = PhraseBook((context.say for context in schema.contexts), terms, kinds)
        self._claims = PhraseBook((claim.say for claim in schema.claims), terms, kinds)
        self._unsupported = PhraseBook([schema.unsupported], terms, kinds)
        named = {name.removeprefix("other.") for slot in self._patterns.slots() for name in slot.split("|")}
        # Where patterns speak for a kind of row, a number that none explains is none of its numbers.
        kinds_with_patterns = {schema.fields[name].row for name in named & schema.fields.keys()} - {""}
        spoken_for = {name for name, spec in schema.fields.items() if spec.row in kinds_with_patterns}
        self.patterned = frozenset(named | {name for c in schema.contexts for name in c.fields.values()} | spoken_for)

    def judge(self, scene: Scene) -> list[Match]:
        """Add what the phrases explain. Returns the phrases that speak of other occasions, for `flag_elsewhere`."""
        schema, passage = self._schema, scene.passage
        if not (schema.patterns or schema.contexts or schema.claims or schema.unsupported):
            return []
        scene.numerals = {numeral.first: numeral for numeral in find_numerals(passage)}
        elsewhere = []
        for sentence in passage.sentences:
            outline = Outline(passage, sentence, scene.cast.at, scene.numerals)
            for _, match in self._unsupported.find(outline):
                _flag(scene, match)
                scene.spend(range(match.first, match.last))
            contexts = [(schema.contexts[entry], match) for entry, match in self._contexts.find(outline)]
            elsewhere += _set_contexts(scene, contexts)
            for entry, match in self._patterns.find(outline):
                judge_pattern(scene, schema, schema.patterns[entry], match)
            for entry, match in self._claims.find(outline):
                judge_claim(scene, schema.claims[entry], match)
        return elsewhere


def flag_elsewhere(scene: Scene, matches: list[Match]) -> None:
    """Report a phrase such as "next game" only if nothing else in its clause is: one finding to an error."""
    passage = scene.passage
    faults = (mention for mention in passage.mentions if mention.verdict != "supported")
    reported = {scene.cast.clause_at[passage.covering(m.start, m.end)[0]] for m in faults} if matches else set()
    for match in matches:
        clause = scene.cast.clause_at[match.last - 1]
        if clause not in reported:
            _flag(scene, match)
            reported.add(clause)


def _flag(scene: Scene, match: Match) -> None:
    first, last = free_run(scene.passage, *match.mark)
    if first < last:
        scene.passage.add(first, last, None, "unsupported", "claim", _BEYOND)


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
        clause, sentence = scene.cast.clause_at[match.mark[1] - 1], scene.passage.sentence_at[match.first]
        for position in range(clause.start, sentence.stop if context.onward else clause.stop):
            # A phrase governs the numbers before it more often than those after it.
            ahead = match.mark[0] - position
            distance = (ahead if ahead >= 0 else -3 * ahead) if context.fields else -1
            if distance < distances.get(position, distance + 1):
                distances[position], scene.contexts[position] = distance, context
        if context.fields:
            scene.offered.setdefault(sentence.start, []).append(context)
    return [match for context, match in chosen if not context.fields]
