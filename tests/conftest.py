import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The public data sets. Tests that need them are skipped unless TABSCRIBE_DATA names their folder."""
    if not os.environ.get("TABSCRIBE_DATA"):
        pytest.skip("TABSCRIBE_DATA is not set")
    return Path(os.environ["TABSCRIBE_DATA"])
