import pytest

from tabscribe.readers import ReadOptions, read


@pytest.fixture
def read_file(tmp_path):
    """Save text or bytes under a name, and read it back as a list of Examples."""

    def read_file(content, name="shops.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read(path, ReadOptions(**options)))

    return read_file


@pytest.fixture
def cells(read_file):
    """The same, with each table of one row as a dict, and each bad row as its problem."""

    def cells(content, name="shops.csv", **options):
        examples = read_file(content, name, **options)
        return [example.problem or {cell.field: cell.value for cell in example.table} for example in examples]

    return cells
