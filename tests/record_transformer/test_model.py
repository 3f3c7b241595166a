import pytest
import torch

from tabscribe import Writer, train
from tabscribe.errors import DataError, ModelError, SettingsError
from tabscribe.models.record_transformer import NetworkConfig, RecordStepper, RecordTransformer
from tabscribe.models.sizes import LayerConfig
from tabscribe.recipes.record_transformer import Settings
from tabscribe.settings import flatten
from tabscribe.table import Table


def network(**changes):
    torch.manual_seed(0)
    layers = LayerConfig(width=16, heads=2, feed_forward=16, norm_first=False)
    return RecordTransformer(NetworkConfig(layers=layers, decoder_layers=2, **changes), 30, 20).eval()


def test_the_defaults_are_the_papers():
    settings = {name.rpartition(".")[2]: value for name, value in flatten(Settings()).items()}
    paper = {"encoder_layers": 1, "decoder_layers": 6, "width": 512, "heads": 8, "dropout": 0.1, "batch_size": 6}
    paper |= {"learning_rate": 1e-4, "schedule": "constant", "beam_size": 4, "max_tokens": 600}
    assert paper.items() <= settings.items()


@pytest.mark.parametrize("record_embedding", [True, False])
def test_the_order_of_records_matters_only_without_the_record_embedding(record_embedding):
    model = network(record_embedding=record_embedding)
    features, words = torch.randint(4, 30, (2, 9, 4)), torch.randint(4, 20, (2, 5))
    shuffled = features[:, torch.randperm(9)]
    assert torch.allclose(model(features, None, words), model(shuffled, None, words), atol=1e-5) == record_embedding


def test_padding_changes_nothing():
    model = network()
    features, words = torch.randint(4, 30, (1, 9, 4)), torch.randint(4, 20, (1, 5))
    padded = model(features, torch.arange(9)[None] < 6, words)
    torch.testing.assert_close(padded, model(features[:, :6], None, words))


@torch.no_grad()
def test_steps_equal_one_pass_over_a_text_longer_than_the_positions():
    model = network(positions=30)
    features, words = torch.randint(4, 30, (2, 9, 4)), torch.randint(4, 20, (2, 40))
    stepper = RecordStepper(model, features, None, beams=1)
    stepped = torch.cat([stepper.step(column) for column in words.split(1, dim=1)], dim=1)
    torch.testing.assert_close(stepped, model.output(model(features, None, words)).log_softmax(-1))


def test_it_learns_to_read_any_table(shop_model):
    writer = Writer.load(shop_model.folder.path)
    for town, staff in [("Port Ellis", "8"), ("Marlow", "5")]:
        result = writer.write({"town": town, "staff": staff, "floor": "7"})
        assert result.text == f"This shop is in {town}, and has {staff} staff."
        assert {span.value for span in result.spans} == {town, staff}


def test_a_wrong_name_is_reported_and_not_mended(shop_model):
    result = shop_model.write({"town": "Zennor", "staff": "3"})
    assert "Zennor" not in result.text and "<unk>" not in result.text
    assert result.findings


def test_the_selection_head_learns_what_texts_mention(shop_model):
    tables = [Table.of({"town": "Ashby", "staff": "5", "floor": "104"}), Table.of({"town": "Ashby", "staff": "3"})]
    scored = shop_model.generator.selection_scores(tables)
    assert [{record.value: round(score) for record, score in table} for table in scored] == [
        {"Ashby": 1, "5": 1, "104": 0},
        {"Ashby": 1, "3": 0},
    ]


def test_a_model_of_games_without_the_head(game, toy, tmp_path):
    games = [game(seed) for seed in range(3)]
    settings = toy | {"steps": 1, "selection": False}
    writer = train(games[:2], tmp_path / "model", valid=games[2:], recipe="record-transformer", settings=settings)
    assert not any("selection" in name for name in writer.folder.weights())
    with pytest.raises(ModelError, match="no selection head"):
        writer.generator.selection_scores([games[0].table])
    with pytest.raises(DataError, match="basketball"):
        writer.write({"PTS": "12", "REB": "3"})
    refused, written = writer.write_many([{"PTS": "12", "REB": "3"}, games[0]])
    assert written.text and "basketball" in refused.findings[0].message


def test_fine_tuning_cannot_change_the_network(shops, shop_model, tmp_path):
    with pytest.raises(SettingsError, match="keeps the network"):
        train(shops, tmp_path / "wider", base=shop_model.folder.path, settings={"width": 64})
