import json
import shutil

from tabscribe.recipes.studies import rotowire
from tabscribe.recipes.studies.base import Study, run_study


def test_every_row_is_scored_and_a_finished_study_trains_nothing_again(raw_game, toy, tmp_path, monkeypatch):
    monkeypatch.setattr(rotowire, "MIN_RELATIONS", 0)
    for split, games in {"train": [1, 2], "valid": [3], "test": [4]}.items():
        day = {"day": "02_01_31"} if split == "test" else {}
        (tmp_path / f"{split}.json").write_text(json.dumps([raw_game(seed) | day for seed in games]))
    study = Study(data=tmp_path, output=tmp_path / "study", settings=toy | {"epochs": 1, "max_tokens": 4})
    report = run_study("record-transformer", study)
    test_table = report[report.index("Table 3") :].splitlines()
    rows = {cells[0].strip(): cells[1:] for line in test_table if (cells := line.split("|")[1:-1])}
    for label in ("GOLD", "TEMPL", "DATA-TRANS", "+DATA_GEN", "+DATA_SEL", "+BOTH"):
        assert len(rows[label]) == 12 and all(cell.strip()[0].isdigit() for cell in rows[label])
    assert "(20.16)" in rows["DATA-TRANS"][5]
    shutil.rmtree(study.output / "models")
    assert run_study("record-transformer", study) == report
    assert not (study.output / "models").exists()
