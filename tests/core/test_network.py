import pytest
import torch

from tabscribe.decoding.constraints import Forbid, MinLength
from tabscribe.decoding.grounded import GroundedStepper
from tabscribe.decoding.search import SearchConfig, beam_search
from tabscribe.models.grounded import GroundedNetwork
from tabscribe.models.layers import dropout
from tabscribe.models.passes import Eager
from tabscribe.models.sizes import GroundedConfig, LayerConfig
from tabscribe.models.vocabulary import END, PAD


def make_network(norm_first=True):
    torch.manual_seed(0)
    layer = LayerConfig(width=16, heads=2, feed_forward=32, norm_first=norm_first)
    return GroundedNetwork(GroundedConfig(layer=layer), n_features=20, n_words=12).eval()


def make_features():
    features = torch.randint(4, 20, (3, 5, 4), generator=torch.Generator().manual_seed(1))
    features[1, 3:] = PAD
    return features


@pytest.mark.parametrize("norm_first", [True, False])
@torch.inference_mode()
def test_the_cache_gives_the_scores_of_decoding_without_one(norm_first):
    network = make_network(norm_first)
    memory, is_cell = network.encode(make_features())
    config = SearchConfig(beam_size=3, max_tokens=50, length_penalty=0)
    stepper = GroundedStepper(Eager(network), memory.numpy(), is_cell.numpy(), 3)
    found = beam_search(stepper, 3, config, [Forbid([PAD]), MinLength(40)])
    for index, texts in enumerate(found):
        assert texts
        for text in texts:
            symbols = torch.tensor([text.symbols + [END] * text.is_complete])
            loss = network.text_loss(memory[index : index + 1], is_cell[index : index + 1], symbols)
            assert text.score == pytest.approx(-loss.item(), rel=1e-4)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = dropout(torch.ones(333, 301), 0.1, training=True)
    assert (dropped == 0).float().mean(dim=0).tolist() == pytest.approx([0.1] * 301, abs=0.08)
    assert dropped.mean() == pytest.approx(1, abs=0.005)


@torch.inference_mode()
def test_padding_changes_no_encoding():
    network, features = make_network(), make_features()
    torch.testing.assert_close(network.encode(features)[0][1, :3], network.encode(features[1:2, :3])[0][0])


@torch.inference_mode()
def test_the_order_of_cells_means_nothing():
    network, features, order = make_network(), make_features()[:1], [3, 0, 4, 1, 2]
    torch.testing.assert_close(network.encode(features[:, order])[0], network.encode(features)[0][:, order])
