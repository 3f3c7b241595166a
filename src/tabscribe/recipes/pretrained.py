"""The `pretrained` recipe: a T5 fine-tuned to choose among a table's phrases, for sets of a few hundred examples."""

import dataclasses
import logging
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from torch import nn

from tabscribe.decoding.prose import is_english
from tabscribe.decoding.search import SearchConfig
from tabscribe.errors import DataError
from tabscribe.generators.pretrained import PretrainedGenerator, restore
from tabscribe.grounding.align import Aligner
from tabscribe.grounding.guard import learn_guard
from tabscribe.grounding.guard_cuts import Cutter
from tabscribe.grounding.guard_words import Aligned
from tabscribe.grounding.learn import learn_schema
from tabscribe.grounding.schema import Schema
from tabscribe.grounding.wordings import learn_wordings
from tabscribe.models.fast import takes_kernels
from tabscribe.models.pretrained import T5
from tabscribe.models.pretrained_base import load_base
from tabscribe.models.pretrained_grammar import Grammar
from tabscribe.models.pretrained_nouns import Nouns
from tabscribe.models.pretrained_phrasebook import Phrasebook
from tabscribe.models.pretrained_spelling import Speller
from tabscribe.recipes.base import Job, Trained
from tabscribe.recipes.choose import has_many_fields, says_much_more
from tabscribe.recipes.pretrained_lessons import Lesson, accuracy, encode, lessons_of, loss, with_cells_emptied
from tabscribe.recipes.pretrained_usage import learn_usage, with_steady_rates, without_common_words
from tabscribe.recipes.survey import survey
from tabscribe.settings import require_positive
from tabscribe.table import Example
from tabscribe.text import prose_texts
from tabscribe.training import processes
from tabscribe.training.batches import Dataset
from tabscribe.training.checkpoint import History
from tabscribe.training.config import TrainConfig
from tabscribe.training.loop import mean_loss, train

log = logging.getLogger(__name__)

_TRAINING = TrainConfig(epochs=None, batch_size=4, learning_rate=6e-4, beta2=0.98, validations=4, checkpoint_seconds=60)
_EPOCHS, _LEAST_STEPS, _MOST_STEPS = 2, 200, 800  # unless the user sets the length of the run
_VALIDATION_TEXTS = 48
_OPEN_SETS = ("wikibio", "webnlg")  # whose test tables have fields that no example has
_LIMITS = (
    "Its own words are those that the examples give a reason for, so its texts are plainer than theirs.",
    "It chooses “he” or “she”, and “is” or “was”, by itself. Neither is checked.",
)


@dataclass(frozen=True, kw_only=True)
class Settings:
    base_model: str = "google/flan-t5-small"  # a name on the Hugging Face Hub, or a folder
    training: TrainConfig = _TRAINING
    frozen_layers: int = 4  # the encoder's lowest, which then need no backward pass
    tune_feed_forward: bool = False  # otherwise only attention and the norms learn
    max_texts: int = 3000  # drawn at random from a larger set
    beam_size: int = 4
    length_penalty: float = 1.0

    def __post_init__(self) -> None:
        require_positive(self, "max_texts", "beam_size")


def fit(job: Job[Settings]) -> Trained:
    settings, examples = job.settings, _some(job.examples, job.settings)
    if job.base:
        earlier = restore(job.base)
        network, speller = earlier.network, earlier.phrasebook.speller
    else:
        network, tokenizer = load_base(settings.base_model)
        speller = Speller(tokenizer)
    book, texts = study(examples, job.schema, speller)
    log.info("%s", survey(texts, book.schema, book.guard))
    lessons = make_lessons(texts, book)
    if not lessons:
        raise DataError("No text states a cell of its row. Check that --text names the texts about these rows.")
    log.info("Learning from %d of %d tables.", *(len({one.table for one in some}) for some in (lessons, texts)))
    lessons += make_lessons(with_cells_emptied(texts, settings.training.seed), book)
    written = [[run.phrase for run in lesson.runs] for lesson in lessons]
    book.keep_only({phrase.word.key for phrases in written for phrase in phrases})
    valid = make_lessons(align(job.valid, book.schema)[:_VALIDATION_TEXTS], book)
    history = _learn(network, encode(lessons, book), encode(valid, book), job)
    longest = 20 + 3 * max(len(lesson.target) for lesson in lessons) // 2
    search = SearchConfig(beam_size=settings.beam_size, max_tokens=longest, length_penalty=settings.length_penalty)
    limits = (f"It is fine-tuned from {settings.base_model}, whose licence also applies.", *_LIMITS)
    required = {name for name, spec in book.schema.fields.items() if spec.required}
    nouns = Nouns.learn([lesson.runs for lesson in lessons], required)
    generator = PretrainedGenerator(network, book, Grammar.learn(written), nouns, search)
    return Trained(parts=generator.parts(), history=history, limits=limits)


def _some(examples: Iterable[Example], settings: Settings) -> list[Example]:
    """One example for each text, and no more of them than a run has time to see."""
    single = [dataclasses.replace(example, texts=(text,)) for example in examples for text in example.texts]
    if len(single) > settings.max_texts:
        log.info("Drawing %d of the %d texts; --set max_texts=N takes more.", settings.max_texts, len(single))
        return random.Random(settings.training.seed).sample(single, settings.max_texts)
    return single


def study(examples: Sequence[Example], given: Schema | None, speller: Speller) -> tuple[Phrasebook, list[Aligned]]:
    """All that is learned without the network: the schema, the guard and how each field is put."""
    examples = [dataclasses.replace(example, texts=prose_texts(example)) for example in examples]
    schema = learn_schema(examples, given)
    if _suit_wordings(examples):
        schema = learn_wordings(examples, schema)
    texts = align(examples, schema)
    if (opened := without_common_words(schema, texts, given)) != schema:
        schema, texts = opened, align(examples, opened)
    schema, new_field_rate = with_steady_rates(schema, texts, given)
    if examples[0].dataset not in _OPEN_SETS:  # a user's new column may well be one that training had to ignore
        new_field_rate = 0.0
    english = is_english(text.text for text in texts)
    usage = learn_usage(texts, schema, new_field_rate, english, examples[0].is_tokenised)
    return Phrasebook(schema, learn_guard(texts, schema, english), usage, speller), texts


def _suit_wordings(examples: Sequence[Example]) -> bool:
    """Wordings are learned from what goes with a value. That needs like single rows, and texts that keep to them."""
    return not (has_many_fields(examples) or says_much_more(examples) or any(any(e.table.rows) for e in examples))


def align(examples: Sequence[Example], schema: Schema) -> list[Aligned]:
    aligner, tables = Aligner(schema), (schema.prepare(example.table) for example in examples)
    pairs = ((table, text) for table, example in zip(tables, examples, strict=True) for text in prose_texts(example))
    return [Aligned(table, text, aligner.align(text, table)) for table, text in pairs]


def make_lessons(texts: Sequence[Aligned], book: Phrasebook) -> list[Lesson]:
    aligner, cutter = Aligner(book.schema), Cutter(texts)
    return [lesson for text in texts for lesson in lessons_of(text, book, aligner, cutter)]


def tuned_parameters(network: T5, settings: Settings) -> nn.ParameterList:
    """Freeze the rest. The loop is given only these, which keeps its checkpoints small."""
    network.requires_grad_(False)
    for layer in (*network.encoder.each[settings.frozen_layers :], *network.decoder.each):
        layer.requires_grad_(True)
        layer.feed_forward.requires_grad_(settings.tune_feed_forward)
        layer.feed_forward.norm.requires_grad_(True)
    network.encoder.norm.requires_grad_(True)
    network.decoder.norm.requires_grad_(True)
    return nn.ParameterList(parameter for parameter in network.parameters() if parameter.requires_grad)


def _learn(network: T5, lessons: Dataset, valid: Dataset, job: Job[Settings]) -> History:
    config = job.settings.training
    if not (config.epochs or config.steps):
        steps = len(lessons.lengths) * _EPOCHS // config.batch_size
        config = dataclasses.replace(config, steps=min(max(steps, _LEAST_STEPS), _MOST_STEPS))
    device = processes.join(config.device)
    if takes_kernels(network.to(device), device):  # now, and not for the held-out texts when the time is spent
        from tabscribe.models.int8 import load_kernels

        load_kernels()
    return train(
        tuned_parameters(network, job.settings),
        [partial(loss, network)],
        lessons,
        config,
        validate=partial(mean_loss, partial(accuracy, network), valid, 16, device) if len(valid.lengths) else None,
        checkpoint_path=job.work / "checkpoint.safetensors",
        seconds=job.seconds_left(),
    )
