"""The life cycle of workers."""

import json

import psutil
import pytest
from tests.daemon.harness import find_descendants, get_daemon_process, is_alive, wait_until, write_project

from matchlight import MatchlightError
from matchlight.daemon import projects as registry
from matchlight.daemon.messages import Refresh
from matchlight.daemon.projects import INTERRUPTED_MESSAGE, ProjectRegistry, Worker


@pytest.mark.slow
def test_project_is_released_when_its_last_window_closes_it(open_window, project):
    first, second = open_window(project), open_window(project)
    first.wait_until_learned(30)
    first.send_request("commit", source="hola", target="hello")
    assert second.find_exact_targets("hola") == ["hello"]
    first.send_request("close")
    assert second.find_exact_targets("hola") == ["hello"]
    second.send_request("close")
    wait_until(lambda: not find_descendants())
    assert first.send_request("close") == {}
    assert not find_descendants()
    first.disconnect()
    second.disconnect()
    wait_until(lambda: get_daemon_process().num_threads() == 4)


@pytest.mark.slow
def test_engine_is_loaded_before_the_project_is_opened(window):
    window.send_request("settings")
    [spare] = find_descendants("worker_main")
    wait_until(lambda: any("numpy" in region.path for region in spare.memory_maps()))
    window.wait_until_learned(30)
    assert find_descendants("worker_main") == [spare]


@pytest.mark.slow
def test_idle_clients_and_unused_spare_worker_time_out(project):
    projects = ProjectRegistry(client_timeout_seconds=0.2)
    worker = projects.open(str(project), "crashed window")
    wait_until(lambda: worker.is_stopped)
    before = set(psutil.Process().children())
    projects.start_spare_worker()
    [spare] = set(psutil.Process().children()) - before
    wait_until(lambda: not is_alive(spare))


def test_open_project_count_is_limited(project, tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "MAX_OPEN_PROJECTS", 1)
    projects = ProjectRegistry()
    projects.open(str(project), "a")
    with pytest.raises(MatchlightError, match="Too many projects"):
        projects.open(str(write_project(tmp_path / "other")), "a")
    projects.close_all()


@pytest.mark.slow
def test_hung_worker_is_terminated():
    before = set(psutil.Process().children())
    worker = Worker(timeout_seconds=0.2)
    [process] = set(psutil.Process().children()) - before
    process.suspend()
    assert json.loads(worker.send_request(Refresh())) == {"error": INTERRUPTED_MESSAGE}
    assert worker.is_stopped
    wait_until(lambda: not is_alive(process))
