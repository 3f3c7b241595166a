"""The network, with random weights, on invented tables."""

import pytest
import torch

from tabscribe.decoding.search import SearchConfig
from tabscribe.generators.structural import Blueprint, StructuralGenerator
from tabscribe.generators.structural_batches import InputLimits, Padded, arrange, pad
from tabscribe.generators.structural_words import split
from tabscribe.grounding.schema import Schema
from tabscribe.models.structural_encoder import BiLSTM, Hierarchical, StructuralConfig
from tabscribe.models.vocabulary import START, Vocabulary
from tabscribe.table import Table

SHORT = Table.of({"name": "Quiet Otter", "area": "harbour", "food": "Thai"})
LONG = Table.of({"name": "The Old Salt Barn Inn", "food": "Thai", "area": "old town", "near": "Otter Pier", "tag": "x"})
VARIANTS = [
    {},
    *({switch: False} for switch in ("horizontal", "hierarchical", "skip", "attention", "gates", "copy")),
    {"network": "seq2seq"},
    {"network": "transformer"},
]


def make(**switches):
    torch.manual_seed(0)
    blueprint = Blueprint(
        config=StructuralConfig(embedding=8, width=16, **switches),
        limits=InputLimits(),
        search=SearchConfig(max_tokens=8),
        fields=Vocabulary(["name", "area", "food", "near"]),
        words=Vocabulary(split("Quiet Otter harbour Thai The Old Salt old town is in")),
        is_tokenised=False,
    )
    return StructuralGenerator(blueprint, Schema())


def tensors(generator, *tables):
    return generator.tensors([generator.cells(table) for table in tables])


def previous(generator, n_tables=1):
    """Words, and a copy of the table's second word if the model can copy."""
    third = len(generator.blueprint.words) + 1 if generator.blueprint.config.copies else 6
    return torch.tensor([[START, 5, third, 7]] * n_tables)


def log_probs(generator, *tables):
    with torch.no_grad():
        return generator.model(tensors(generator, *tables), previous(generator, len(tables))).log_probs()


def summary(generator, cells):
    with torch.no_grad():
        return generator.model.encode(tensors(generator, Table.of(cells))).summary


@pytest.mark.parametrize("switches", VARIANTS, ids=str)
def test_padding_changes_no_output(switches):
    generator = make(**switches)
    alone, padded = log_probs(generator, SHORT)[0], log_probs(generator, LONG, SHORT)[1]
    torch.testing.assert_close(padded[:, : alone.shape[1]], alone)
    assert padded[:, alone.shape[1] :].exp().sum() == 0


@pytest.mark.parametrize("switches", VARIANTS, ids=str)
def test_rounding_shapes_up_changes_no_output(switches):
    generator = make(**switches)
    padded = pad([generator.cells(SHORT)], generator.blueprint.fields, generator.blueprint.words)
    rounded = arrange(Padded(*(torch.nn.functional.pad(part, (0, 5)) for part in padded)), 4)
    assert all(size % 4 == 0 for size in (*rounded.cell_words.shape, rounded.records.shape[1]))
    exact = log_probs(generator, SHORT)
    torch.testing.assert_close(generator.model(rounded, previous(generator)).log_probs()[..., : exact.shape[2]], exact)


@pytest.mark.parametrize("switches", VARIANTS, ids=str)
def test_the_next_symbol_is_a_distribution(switches):
    generator = make(**switches)
    shares = log_probs(generator, LONG, SHORT).exp()
    torch.testing.assert_close(shares.sum(dim=-1), torch.ones(2, 4))
    copied = shares[..., len(generator.blueprint.words) :].sum(dim=-1)
    can_copy = not {"copy", "attention", "network"} & switches.keys()
    assert (copied > 0.1).all() if can_copy else not copied.any()


@pytest.mark.parametrize("switches", VARIANTS, ids=str)
@torch.no_grad()
def test_writing_step_by_step_equals_reading_the_whole_text(switches):
    generator = make(**switches)
    whole = log_probs(generator, LONG, SHORT)
    stepper = generator.model.start(tensors(generator, LONG, SHORT), beams=2)
    kept = slice(None)
    for time, symbols in enumerate(previous(generator, 2).T):
        if time == 2:
            stepper.keep(torch.tensor([1]))
            kept = slice(1, 2)
        beams = torch.stack([torch.full((2,), 4), symbols], dim=1)[kept]  # the first beam is a decoy
        torch.testing.assert_close(stepper.step(beams)[:, 1], whole[kept, time])
        stepper.reorder(torch.ones_like(beams))


@pytest.mark.parametrize("switches", VARIANTS, ids=str)
def test_every_weight_is_used(switches):
    generator = make(**switches)
    generator.model(tensors(generator, LONG), previous(generator)).log_probs()[0, :, 5].sum().backward()
    assert [name for name, weight in generator.model.named_parameters() if not weight.grad.any()] == []


def test_the_bilstm_equals_pytorchs_on_each_sequence_alone():
    torch.manual_seed(0)
    ours = BiLSTM(6, StructuralConfig(width=8)).eval()
    theirs = torch.nn.LSTM(6, 4, 2, bidirectional=True, batch_first=True)
    theirs.load_state_dict(
        {
            name.replace("_l0", f"_l{depth}{suffix}"): weight
            for depth, pair in enumerate(ours.layers)
            for lstm, suffix in zip(pair, ("", "_reverse"), strict=True)
            for name, weight in lstm.state_dict().items()
        }
    )
    inputs, lengths = torch.randn(3, 5, 6), torch.tensor([5, 1, 3])
    outputs = ours(inputs, torch.arange(5) < lengths[:, None])
    for row, length in enumerate(lengths):
        torch.testing.assert_close(outputs[row, :length], theirs(inputs[row, :length])[0])


@pytest.mark.parametrize("seed", range(5))
def test_hierarchical_connections_ignore_order(seed):
    torch.manual_seed(seed)
    pool, states, mask = Hierarchical(16), torch.randn(3, 7, 16).tanh(), torch.arange(7) < torch.tensor([[7], [4], [2]])
    order = torch.randperm(7)
    torch.testing.assert_close(pool(states[:, order], mask[:, order]), pool(states, mask))


@pytest.mark.parametrize(
    ("switches", "sees_order"),
    [({}, True), ({"horizontal": False}, False), ({"horizontal": False, "hierarchical": False}, True)],
)
def test_only_the_whole_hierarchy_alone_is_blind_to_order(switches, sees_order):
    generator = make(**switches)
    original = summary(generator, {"name": "Quiet Otter", "area": "old town"})
    for cells in ({"area": "old town", "name": "Quiet Otter"}, {"name": "Quiet Otter", "area": "town old"}):
        assert torch.allclose(summary(generator, cells), original, atol=1e-6) != sees_order


@pytest.mark.parametrize(
    ("switch", "parts"),
    [
        ("horizontal", ("horizontal.lstm",)),
        ("hierarchical", ("hierarchical.",)),
        ("gates", ("gates.",)),
        ("copy", ("copy_",)),
        ("attention", ("dual_attention.", "copy_")),
    ],
)
def test_a_switch_removes_its_weights_and_no_others(switch, parts):
    whole = make().model.state_dict().keys()
    expected = {name for name in whole if any(part in name for part in parts)}
    assert expected
    assert whole - make(**{switch: False}).model.state_dict().keys() == expected


@pytest.mark.parametrize("skip", [True, False])
def test_only_the_skip_connection_passes_a_silenced_bilstm(skip):
    generator = make(skip=skip)
    for name, weight in generator.model.named_parameters():
        if "horizontal.lstm" in name:
            torch.nn.init.zeros_(weight)
    assert torch.allclose(summary(generator, {"food": "Thai"}), summary(generator, {"area": "old"})) != skip


@pytest.mark.parametrize(
    ("switches", "reads"),
    [({"copy": False}, False), ({"copy": False, "gates": False}, True), ({"attention": False}, False)],
)
@torch.no_grad()
def test_shut_gates_hide_the_table_as_no_attention_does(switches, reads):
    generator = make(**switches)
    for name, weight in generator.model.named_parameters():
        if name.endswith("gates.bias"):
            weight.fill_(-100)
    memory, states = generator.model.encode(tensors(generator, LONG)), torch.randn(1, 2, 16)
    other = memory._replace(words=-memory.words, records=-memory.records)
    assert torch.allclose(*(generator.model.predict(states, read).words for read in (memory, other))) != reads


def test_field_names_and_words_have_separate_embeddings():
    embedding = make().model.embedding
    assert embedding.fields.weight is not embedding.words.weight
    assert StructuralConfig().embedding == 200


def test_copied_runs_become_spans_of_their_cells(monkeypatch):
    generator, table = make(), Table.of({"name": "Ada Quill (poet)", "area": "old town"})
    first = len(generator.blueprint.words)
    symbols = [first, first + 1, first + 2, first + 5, first + 6, first + 4, generator.blueprint.words.id(" is ")]
    monkeypatch.setattr(generator, "_search", lambda *_: [symbols])
    empty, draft = generator.drafts([Table(()), table])
    assert (empty.text, draft.text) == ("", "Ada Quill (old town) is")
    traced = [(draft.text[span.start : span.end], span.field) for span in draft.spans]
    assert traced == [("Ada Quill", "name"), ("old town", "area"), (")", "name")]
