"""Findings and their dismissal, through a real daemon."""

import shutil
from pathlib import Path

import pytest
from tests.daemon.harness import UNITS, generate_units, snapshot_directory, write_project
from tests.tmx import write_tmx

from matchlight import Advisor
from matchlight.core.home import get_dismissals_directory
from matchlight.daemon import control

pytestmark = pytest.mark.slow

EXAMPLE_PROJECT = Path(__file__).parents[2] / "examples"
SOURCE = "Compruebe el freno trasero antes de cada trayecto."
STALE, CORRECT = "Check the front brake before each ride.", "Check the rear brake before each ride."


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(EXAMPLE_PROJECT, tmp_path / "project")


def wait_until_learned(window):
    return window.wait_for_status(lambda status: status["learning"] is None and status["units"])


def get_findings(window, target=STALE, source=SOURCE):
    wait_until_learned(window)
    return window.send_request("check", source=source, target=target)["findings"]


def get_finding_ids(window, target=STALE):
    return [finding["id"] for finding in get_findings(window, target)]


def test_findings_equal_advisors_with_utf16_offsets(window, project):
    source, target = f"🚲 {SOURCE}", f"🚲 {STALE}"
    original = get_findings(window, target, source)
    expected = Advisor.from_project(project).check(source, target)
    assert [finding["message"] for finding in original] == [finding.message for finding in expected]
    assert (original[0]["start"], original[0]["end"]) == (len("XX Check the "), len("XX Check the front"))
    assert get_findings(window, CORRECT) == []


def test_commit_keeps_its_own_findings_and_checks_revision(window):
    before = wait_until_learned(window)
    window.send_request("commit", source=SOURCE, target=STALE)
    assert get_finding_ids(window) and window.send_request("status")["revision"] != before["revision"]
    checks_revision = window.send_request("status")["checks_revision"]
    window.send_request("commit", source=SOURCE, target=CORRECT, replaces=STALE)
    assert window.send_request("status")["checks_revision"] == checks_revision


def test_new_memory_or_glossary_changes_checks_revision(window, project):
    before = wait_until_learned(window)
    write_tmx(project / "tm" / "more.tmx", UNITS, ("es", "en"))
    with_memory = window.wait_until_learned(before["units"] + len(UNITS))["checks_revision"]
    assert with_memory != before["checks_revision"]
    (project / "glossary" / "more.txt").write_text("coche\tcar\n")
    window.wait_for_status(lambda status: status["checks_revision"] != with_memory)


def test_check_is_rejected_during_initial_learning(open_window, tmp_path):
    window = open_window(write_project(tmp_path / "large", generate_units(20_000)))
    assert "still learning" in window.call("check", source=SOURCE, target=STALE)["error"]


def test_dismissal_persists_outside_project_without_text(window, open_window, project):
    before = snapshot_directory(project)
    original = get_finding_ids(window)
    window.send_request("dismiss", ids=original)
    assert original and get_finding_ids(window) == []
    assert not set(original) & set(get_finding_ids(window, STALE.replace("each", "every")))

    control.stop_daemon()
    assert get_finding_ids(window) == []
    assert snapshot_directory(project) == before
    assert [file.read_text().split() for file in get_dismissals_directory().iterdir()] == [sorted(original)]
    assert get_finding_ids(open_window(shutil.copytree(project, project.with_name("another client")))) == original

    window.send_request("restore")
    assert get_finding_ids(window) == original


def test_unsaved_dismissal_reports_error_and_hides_nothing(window):
    original = get_finding_ids(window)
    get_dismissals_directory().touch()
    assert "cannot be saved" in window.call("dismiss", ids=original)["error"]
    assert "ids" in window.call("dismiss", ids=["front brake"])["error"]
    assert get_finding_ids(window) == original
