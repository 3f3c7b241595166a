"""What the lessons show of how each field is spoken of. The search is held to it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from tabscribe.decoding.prose import is_english
from tabscribe.generators.grounded import Usage
from tabscribe.grounding.schema import Schema
from tabscribe.models.grounded_codec import Form, Pointer, after_article, cell_features, is_stop
from tabscribe.recipes.grounded_lessons import Lesson, telling_words

_STOPPED_SHARE = 0.8  # of the texts
_REPEATED_SHARE = 0.05  # of the texts that say a field
_WORDED_SHARE = 0.1  # of a value's mentions
_MODIFIER_USES, _HEAD_RATIO = 20, 0.1  # cutting a text can leave a modifier at the end of its phrase
_OWN_RATIO = 0.15  # a field's own word occurs without it less than this share of what chance would give


def learn_usage(lessons: Sequence[Lesson], schema: Schema) -> Usage:
    return Usage(
        english=is_english(item for lesson in lessons for item in lesson.items if isinstance(item, str)),
        ends_with_stop=sum(is_stop(lesson.items[-1]) for lesson in lessons) > _STOPPED_SHARE * len(lessons),
        repeated=_repeated(lessons),
        worded=_worded(lessons, schema),
        own_words=tuple((field, *sorted(words)) for field, words in telling_words(lessons, _OWN_RATIO).items()),
        lead_ins=_lead_ins(lessons, schema),
        modifiers=_modifiers(lessons),
    )


def _modifiers(lessons: Sequence[Lesson]) -> tuple[str, ...]:
    uses = Counter(use for lesson in lessons for use in after_article(lesson.items))
    inner = {name: count for (name, ends), count in uses.items() if not ends and count >= _MODIFIER_USES}
    return tuple(sorted(name for name, count in inner.items() if uses[name, True] < _HEAD_RATIO * count))


def _repeated(lessons: Sequence[Lesson]) -> tuple[str, ...]:
    once: Counter[str] = Counter()
    again: Counter[str] = Counter()
    for lesson in lessons:
        counts = Counter(pointer.cell.field for pointer in lesson.pointers)
        once.update(counts.keys())
        again.update(field for field, count in counts.items() if count > 1)
    return tuple(sorted(field for field, count in again.items() if count > _REPEATED_SHARE * once[field]))


def _worded(lessons: Sequence[Lesson], schema: Schema) -> tuple[str, ...]:
    """A value with figures in it is always copied."""
    said: Counter[str] = Counter()
    worded: Counter[str] = Counter()
    for pointer, count in Counter(pointer for lesson in lessons for pointer in lesson.pointers).items():
        value = cell_features(pointer.cell, schema)[1]
        if value and (
            schema.fields[pointer.cell.field].kind == "flag" or not any(map(str.isdigit, pointer.cell.value))
        ):
            said[value] += count
            worded[value] += count * (pointer.form == Form.WORDED)
    return tuple(sorted(value for value, count in worded.items() if count > _WORDED_SHARE * said[value]))


def _lead_ins(lessons: Sequence[Lesson], schema: Schema) -> tuple[tuple[str, ...], ...]:
    words: dict[str, set[str]] = defaultdict(set)
    for lesson in lessons:
        for before, item in pairwise(lesson.items):
            is_figure = isinstance(item, Pointer) and schema.fields[item.cell.field].kind in ("number", "date")
            if isinstance(item, Pointer) and is_figure and isinstance(before, str):
                words[item.cell.field].add(before)
    return tuple((field, *sorted(words[field])) for field in sorted(words))
