import json
import shutil
import subprocess
import sys
import time

import pytest

import tabscribe
from tabscribe.errors import ModelError
from tabscribe.recipes.grounded_rehearsal import RehearsalConfig, agreement

ROW = {"shop": "Ōkubo & Sons", "trade": "bakery", "street": "Quay Road", "staff": 34, "delivers": True}
TEXT = "Ōkubo & Sons is a bakery on Quay Road. It has 34 staff and offers home delivery."


def arguments(path, output, settings):
    changes = [f"--set={key}={value}" for key, value in settings.items()]
    return ["train", str(path), "--text", "description", "--recipe", "grounded", *changes, "-o", str(output)]


def test_a_toy_task_is_learned_end_to_end(shops):
    result = shops.write(ROW | {"stock code": "004711"})
    assert (result.text, result.findings) == (TEXT, ())
    said = {span.field: result.text[span.start : span.end] for span in result.spans}
    assert said.keys() == ROW.keys()
    assert (said["shop"], said["staff"]) == ("Ōkubo & Sons", "34")


def test_unseen_values_are_copied_and_empty_cells_left_out(shops):
    row = {"shop": "the little i", "trade": "ironMonger", "staff": "1,200", "delivers": "N"}
    assert shops.write(row).text == "the little i is an ironMonger. It has 1,200 staff and is collection only."


@pytest.mark.parametrize("field", ["staff", "delivers", "trade"])
def test_a_cell_that_training_never_saw_empty_is_not_filled_from_another(shops, field):
    result = shops.write(ROW | {field: ""})
    assert not result.findings
    assert {span.field for span in result.spans} == ROW.keys() - {field}
    assert ("staff" in result.text) == (field != "staff")


def test_a_learned_wording_is_checked(shops):
    [finding] = shops.check(ROW | {"delivers": False}, TEXT).findings
    assert (finding.kind, finding.cell.field) == ("contradicted", "delivers")


def test_the_folder_explains_itself(shops):
    path = shops.folder.path
    assert {file.name for file in path.iterdir()} == {
        "config.json",
        "schema.json",
        "model.safetensors",
        "README.md",
        "curves.png",
        "read.onnx",
        "start.onnx",
        "step.onnx",
    }
    assert not path.with_name("model.partial").exists()
    card = (path / "README.md").read_text(encoding="utf-8")
    assert all(part in card for part in ("270 texts", "shops.csv", "Licence", "| bleu | 100.00 |", "## Limits"))


def test_a_killed_run_resumes_to_the_same_model(shops, shops_csv, small_settings, tmp_path, command):
    output, checkpoint = tmp_path / "model", tmp_path / "model.partial" / "checkpoint.safetensors"
    same = arguments(shops_csv, output, small_settings | {"checkpoint_seconds": 0.3})
    with subprocess.Popen([sys.executable, "-m", "tabscribe", *same], stderr=subprocess.DEVNULL) as process:
        while not checkpoint.exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert not output.exists()
    with pytest.raises(ModelError, match="has not finished"):
        tabscribe.Writer.load(output)
    status, _, messages = command(*same, "--set", "seed=2")
    assert (status, "unfinished run" in messages, checkpoint.exists()) == (2, True, True)
    record = checkpoint.with_name("run.json")
    run = json.loads(record.read_text())
    del run["settings"]["training.optimizer"]  # as if the run had begun in a release without this setting
    record.write_text(json.dumps(run))
    status, _, messages = command(*same)
    assert (status, "Resuming at step" in messages) == (0, True)
    assert tabscribe.Writer.load(output).folder.checksums == shops.folder.checksums


def test_a_finished_model_is_replaced_only_when_asked(shops, shops_csv, small_settings, tmp_path, command):
    output = shutil.copytree(shops.folder.path, tmp_path / "model")
    (output / "notes.txt").write_text("mine")
    again = arguments(shops_csv, output, small_settings | {"steps": 2})
    status, _, messages = command(*again)
    assert (status, "--overwrite" in messages) == (2, True)
    assert tabscribe.Writer.load(output).write(ROW).text == TEXT
    assert command(*again, "--overwrite")[0] == 0
    assert json.loads((output / "config.json").read_bytes())["training"]["steps"] == 2
    assert (output / "notes.txt").read_text() == "mine"


def test_a_folder_of_other_things_is_never_replaced(shops_csv, tmp_path, command):
    (tmp_path / "config.json").write_text("{}")
    status, _, messages = command(*arguments(shops_csv, tmp_path, {}), "--overwrite")
    assert (status, "was not made by" in messages) == (2, True)
    assert (tmp_path / "config.json").read_text() == "{}"


def test_self_training_from_a_base_keeps_the_task(shops, shops_csv, tmp_path):
    settings = {"steps": 5, "learning_rate": 1e-3, "rehearsal.tables": 40, "samples": 8, "passes": 2}
    tuned = tabscribe.train(
        shops_csv, tmp_path / "tuned", text="description", base=shops.folder.path, settings=settings
    )
    assert tuned.folder.training["steps"] > 5
    assert tuned.write(ROW).text == TEXT


def test_the_bundled_model_can_be_fine_tuned(tmp_path):
    rows = [{"name": f"Inn {letter}", "food": "Thai", "text": f"Inn {letter} serves Thai food."} for letter in "BCD"]
    tuned = tabscribe.train(rows, tmp_path / "tuned", text="text", base="restaurants", settings={"steps": 1})
    assert tuned.folder.training["settings"]["beam_size"] == 3


def test_agreement_prefers_the_usual_phrasing():
    texts = ["it is a small pub .", "it is a small pub nearby .", "it is a small inn .", "pub pub pub pub pub pub"]
    scores = agreement(texts, RehearsalConfig())
    assert (scores.index(max(scores)), scores.index(min(scores))) == (0, 3)
