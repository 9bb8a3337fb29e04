"""Windows cannot replace a file that another program has open, such as an editor, a virus scanner or OmegaT."""

import threading

import pytest

from matchlight.api.settings import get_settings_path, load_settings, update_settings
from matchlight.core.atomic import write_atomically
from matchlight.daemon import control

pytestmark = pytest.mark.windows


def test_a_file_is_replaced_once_its_reader_has_finished(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"old")
    reader = path.open("rb")
    threading.Timer(0.05, reader.close).start()
    write_atomically(path, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"new"]


def test_settings_are_saved_while_they_are_open(home):
    update_settings({"cache.limit_mb": "123456"})
    with get_settings_path().open():
        update_settings({"cache.limit_mb": "7"})
    assert load_settings().get("cache.limit_mb") == "7"
    assert list(home.iterdir()) == [get_settings_path()]


def test_damaged_settings_are_renamed_while_they_are_open():
    get_settings_path().write_text("{")
    with get_settings_path().open():
        update_settings({"cache.limit_mb": "7"})
    assert load_settings().get("cache.limit_mb") == "7"
    assert get_settings_path().with_suffix(".damaged").read_text() == "{"


@pytest.mark.slow
def test_the_daemon_restarts_while_its_endpoint_file_is_open():
    try:
        first = control.start_daemon()
        with control.get_endpoint_path().open():
            assert control.stop_daemon()
            assert control.start_daemon().pid != first.pid
    finally:
        control.stop_daemon()
