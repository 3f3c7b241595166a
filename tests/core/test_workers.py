import pytest

from tabscribe import Writer, read, workers
from tabscribe.errors import DataError, SettingsError


@pytest.fixture(autouse=True)
def small_tasks(monkeypatch):
    monkeypatch.setattr(workers, "_CELLS_A_TASK", 20)


def test_processes_give_the_same_results_in_order_and_warn_once(caplog):
    rows = [
        {"name": f"Inn {n}", "food": ("Thai", "Greek", "")[n % 3], "area": "riverside", "tel": "1"} for n in range(50)
    ]
    rows[7] = {"colour": "red"}
    examples, writer = list(read(rows)), Writer.load("restaurants")
    expected = list(Writer(writer.folder, warn=False).stream(examples))
    assert list(workers.stream(writer, examples, 2)) == expected
    assert [bool(result.text) for result in expected] == [n != 7 for n in range(50)]
    assert caplog.text.count("'tel'") == 1


def test_input_of_the_wrong_kind_is_refused_before_any_process_starts():
    with pytest.raises(DataError, match="no bundled model fits"):
        next(workers.stream(Writer(), read([{"colour": "red"}] * 50), 2))


def test_a_process_reports_a_bad_option():
    with pytest.raises(SettingsError, match="no field 'parking'"):
        next(workers.stream(Writer(), read([{"name": "Inn", "food": "Thai"}] * 20), 2, require=["parking"]))
