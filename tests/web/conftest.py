import pytest

from tabscribe import Writer


@pytest.fixture(scope="session")
def writer():
    return Writer.load()
