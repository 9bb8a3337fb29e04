import sys
from pathlib import Path

import pytest
from tests.e2e.omegat import run_omegat
from tests.e2e.projects import NO_MATCH, create_bicycle_project

collect_ignore_glob = [] if sys.platform == "linux" else ["test_*.py"]  # they drive an X display


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.e2e)


@pytest.fixture(scope="package")
def shared_window(tmp_path_factory):
    directory = tmp_path_factory.mktemp("omegat")
    with run_omegat(directory, create_bicycle_project(directory / "proyecto número 1")) as omegat:
        omegat.wait_until_learned()
        yield omegat


@pytest.fixture
def omegat(shared_window):
    """One OmegaT serves most tests, as it is slow to start. Each leaves its last segment untranslated."""
    yield shared_window
    shared_window.dismiss_popups()
    shared_window.clear_translation()
    shared_window.open_segment(NO_MATCH[0])
