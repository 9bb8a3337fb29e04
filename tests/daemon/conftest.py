import pytest
from tests.daemon.harness import UNITS, FakeWindow, write_project

from matchlight.daemon import control


@pytest.fixture
def daemon_cleanup(home):
    yield
    control.stop_daemon()


@pytest.fixture
def daemon(daemon_cleanup):
    return control.start_daemon()


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path / "mi traducción", UNITS)


@pytest.fixture
def open_window(daemon_cleanup):
    windows = []

    def open_window(project, name=None):
        windows.append(FakeWindow(project, name))
        return windows[-1]

    yield open_window
    for window in windows:
        window.disconnect()


@pytest.fixture
def window(open_window, project):
    return open_window(project)
