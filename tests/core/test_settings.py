import dataclasses

import pytest

from tabscribe.errors import SettingsError
from tabscribe.recipes.grounded import Settings
from tabscribe.settings import override


def test_typed_values_reach_nested_settings():
    changes = {"epochs": "3", "network.layer.width": "64", "clip-norm": "none", "cuda_graphs": "on"}
    settings = override(Settings(), changes)
    training = settings.training
    assert (training.epochs, settings.network.layer.width, training.clip_norm, training.cuda_graphs) == (
        3,
        64,
        None,
        True,
    )
    assert override(Settings(), dataclasses.asdict(settings)) == settings


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"epocs": "3"}, "no setting 'epocs'"),
        ({"epochs": "many"}, "whole number"),
        ({"epochs": "0"}, "above 0"),
        ({"learning_rate": "nan"}, "a number"),
        ({"schedule": "cosine"}, "one of"),
        ({"width": "30"}, "multiple"),
    ],
)
def test_a_bad_setting_is_named(changes, message):
    with pytest.raises(SettingsError, match=message):
        override(Settings(), changes)
