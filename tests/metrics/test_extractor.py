import json
import random

import pytest
import torch

from tabscribe.cli.main import main
from tabscribe.errors import DataError
from tabscribe.metrics import evaluate
from tabscribe.metrics.classifiers import Ensemble, EnsembleConfig
from tabscribe.metrics.extractor import Extractor

PROSE = (
    "The Boston Celtics (20-13) defeated the Trail Blazers (15-19) 104-97 on Monday. "
    "Odell Varnish scored 31 points (12-22 FG), while Ansel Thrupp added 25 points and five rebounds. "
    "Quillfeather is averaging 14 points over his last six games."
)


@pytest.fixture(scope="module")
def bundled():
    return Extractor.load(device="cpu")


def test_the_bundled_extractor_reads_prose_about_players_that_it_never_saw(bundled, game):
    assert bundled.extract([game().table], [PROSE]) == [
        [
            ("Boston Celtics", "20", "TEAM-WINS", True),
            ("Boston Celtics", "13", "TEAM-LOSSES", True),
            ("Boston Celtics", "104", "TEAM-PTS", True),
            ("Trail Blazers", "15", "TEAM-WINS", True),
            ("Trail Blazers", "19", "TEAM-LOSSES", True),
            ("Trail Blazers", "97", "TEAM-PTS", True),
            ("Odell Varnish", "31", "PLAYER-PTS", True),
            ("Odell Varnish", "12", "PLAYER-FGM", True),
            ("Odell Varnish", "22", "PLAYER-FGA", True),
            ("Ansel Thrupp", "25", "PLAYER-PTS", False),
            ("Ansel Thrupp", "five", "PLAYER-REB", True),
        ]
    ]


def test_other_texts_do_not_change_what_is_extracted(bundled, game):
    table, texts = game().table, ["Pim 14", PROSE, "", "Thrupp had 24 points .", "Varnish had 7 rebounds ."]
    assert bundled.extract([table] * len(texts), texts) == [bundled.extract([table], [text])[0] for text in texts]


def test_skipping_members_never_changes_a_vote():
    torch.manual_seed(0)
    ensemble = Ensemble(EnsembleConfig(), n_words=50, n_labels=2).eval().requires_grad_(False)
    words, spans = torch.randint(50, (300, 6)), torch.tensor([[0, 2, 4, 5]]).expand(300, 4)
    for member, scores in zip(ensemble.members, ensemble(words, spans), strict=True):
        member.head[-1].bias -= scores.mean(0)  # members that are sure of themselves, and often disagree
        member.head[-1].weight *= 300
        member.head[-1].bias *= 300
    expected = ensemble(words, spans).exp().sum(0).argmax(-1)
    assert 0.2 < expected.float().mean() < 0.8
    assert torch.equal(ensemble.vote(words, spans), expected)


def test_a_game_is_scored_by_its_relations(game):
    reference = "Ansel Thrupp scored 24 points . Odell Varnish scored 31 points and grabbed seven rebounds ."
    scores = evaluate([game(reference)], ["Varnish scored 31 points and grabbed nine rebounds."])
    assert list(scores) == ["bleu", "rg_count", "rg_precision", "cs_precision", "cs_recall", "co"]
    assert [found.score for found in scores.values()][1:] == pytest.approx([1, 50, 50, 100 / 3, 100 / 3])
    assert list(evaluate([game()], [PROSE])) == ["rg_count", "rg_precision"]


def test_relations_need_a_box_score(example):
    with pytest.raises(DataError, match="need RotoWire's box scores"):
        evaluate([example()], ["Heron had 4."], ["rg_count"])


def test_a_trained_extractor_learns_the_columns_from_box_scores(game_json, game, tmp_path):
    draw = random.Random(0)
    games = []
    for _ in range(80):
        numbers = draw.sample(range(1, 30), 5)
        facts = draw.sample([f"{numbers[0]} points", f"{numbers[1]} boards", "40 friends"], 3)
        games.append(game_json(f"Pim had {' and '.join(facts)} .", {"Pim Quillfeather": ("Boston", *numbers)}))
    (tmp_path / "games.json").write_text(json.dumps(games))
    settings = [f"--set={setting}" for setting in ("members=1", "batch_size=32", "epochs=10", "device=cpu")]
    assert main(["train", str(tmp_path / "games.json"), "--recipe=extractor", *settings, f"-o{tmp_path}/model"]) == 0
    found = Extractor.load(tmp_path / "model").extract(
        [game().table], ["Pim had 11 boards and 40 friends and 9 points."]
    )
    assert found == [[("Pim", "11", "PLAYER-REB", True), ("Pim", "9", "PLAYER-PTS", False)]]
