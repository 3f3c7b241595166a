"""The second domain, trained end to end. Each text is read against its table by rules of this file's own."""

import re
import runpy
from pathlib import Path

import pytest

import tabscribe
from tabscribe.errors import DataError
from tabscribe.readers import ReadOptions, read

EXAMPLE = Path(__file__).parents[2] / "examples" / "weather"
READING = ReadOptions(text="report", group="bulletin", entity="place")
SMALL = {"steps": 400, "batch_size": 16, "width": 64, "feed_forward": 128, "dropout": 0, "validations": 1}
NUMBERS = {"rain": r"(\S+) mm", "high": r"high of (\S+)", "low": r"low of (\S+)", "wind": r"(\S+) knots"}


def bulletins(folder, n, seed):
    path = folder / f"bulletins-{seed}.csv"
    with path.open("w") as file:
        runpy.run_path(EXAMPLE / "make_data.py")["write"](file, n, seed)
    return path


@pytest.fixture(scope="module", params=[None, EXAMPLE / "schema.json"], ids=["inferred", "schema file"])
def writer(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("weather")
    options = {"recipe": "grounded", "settings": SMALL, "schema": request.param, "reading": READING}
    return tabscribe.train(bulletins(folder, 120, seed=1), folder / "model", **options)


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    return list(read(bulletins(tmp_path_factory.mktemp("new"), 20, seed=2), READING))


@pytest.fixture(scope="module")
def reports(writer, examples):
    """Each text with its stations' rows as the file has them."""
    stations = ([row for row in example.source_rows if row["district"]] for example in examples)
    return list(zip(writer.stream(examples), stations, strict=True))


def statements(result, stations):
    for sentence in re.split(r"(?<=\.)\s+", result.text):
        (station,) = [row for row in stations if row["place"] in sentence]
        yield sentence, station


def test_every_number_is_its_stations_own(reports):
    n_checked = 0
    for result, stations in reports:
        assert not result.findings
        for sentence, station in statements(result, stations):
            for field, pattern in NUMBERS.items():
                for said in re.findall(pattern, sentence):
                    assert said == station[field], sentence
                    n_checked += 1
    assert n_checked > 5 * len(reports)


def test_claims_in_words_are_true(reports):
    claimed = set()
    for result, stations in reports:
        for sentence, station in statements(result, stations):
            neighbours = [row for row in stations if row["district"] == station["district"]]
            truths = {
                "wettest": station is max(stations, key=lambda row: int(row["rain"])),
                "heaviest": station is max(neighbours, key=lambda row: int(row["rain"])),
                "frost": int(station["low"]) < 0,
                "gale": int(station["wind"]) >= 34,
            }
            assert all(is_true for word, is_true in truths.items() if word in sentence), sentence
            claimed |= {word for word in truths if word in sentence}
    assert claimed == {"wettest", "heaviest", "frost", "gale"}


def test_a_report_opens_with_the_best_row_and_has_paragraphs(reports):
    for result, stations in reports:
        assert next(statements(result, stations))[1] is max(stations, key=lambda row: int(row["rain"]))
        assert "\n\n" in result.text


def test_what_the_tables_never_held_is_not_learned(writer):
    words = {word.strip("￭") for word in writer.generator.words.entries}
    assert "rain" in words
    assert not words & {"ferry", "forecast", "record", "season", "1987", "tomorrow", "outlook", "storm"}


def test_texts_that_name_no_row_are_refused(tmp_path):
    rows = "".join(f"{n},A{n},1,Fine weather.\n{n},B{n},2,\n" for n in range(20))
    (tmp_path / "mute.csv").write_text(f"bulletin,place,rain,report\n{rows}")
    with pytest.raises(DataError, match="--entity"):
        tabscribe.train(tmp_path / "mute.csv", tmp_path / "model", recipe="grounded", reading=READING)
