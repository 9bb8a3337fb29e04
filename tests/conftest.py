from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test gets its own settings, cache, logs and endpoint file."""
    directory = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("MATCHLIGHT_HOME", str(directory))
    return directory


@pytest.fixture(scope="session")
def shared():
    """The reference material beside the checkout."""
    directory = Path(__file__).parents[2] / "shared"
    if not directory.is_dir():
        pytest.skip("no ../shared folder")
    return directory
