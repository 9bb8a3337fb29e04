import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner
from tests.memories import EXAMPLE

from matchlight import Advisor
from matchlight.cli import main
from matchlight.formats.tmx import TmxReader
from matchlight.text.languages import LanguagePair

CLOSE = "Compruebe el freno trasero antes de cada trayecto."
TRANSLATED = "Esta bicicleta se pliega en tres pasos."


@pytest.fixture
def project(tmp_path):
    directory = shutil.copytree(EXAMPLE, tmp_path / "project")
    (directory / "job.txt").write_text(f"{TRANSLATED} {CLOSE}\nZzz qqq.\n", encoding="utf-8")
    return directory


def build_arguments(project, *options):
    return ["pretranslate", "--project", str(project), str(project / "job.txt"), *map(str, options)]


def run(project, *options):
    return CliRunner().invoke(main, build_arguments(project, *options))


def snapshot_directory(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def write_long_job(project, segments):
    lines = (f"Apriete los tornillos del manillar a {number} Nm.\n" for number in range(segments))
    (project / "job.txt").write_text("".join(lines), encoding="utf-8")


def test_suggestions_go_to_tm_mt_where_they_are_not_learned(project):
    units, output = len(Advisor.from_project(project).memory), project / "tm" / "mt" / "job.tmx"
    reply = json.loads(run(project, "--json").stdout)
    assert (reply["output"], reply["written"], reply["words"]) == (str(output), 1, 10)
    assert reply["remaining"] < reply["remaining_with_matches"]
    assert list(TmxReader(output, LanguagePair("es", "en"))) == [(CLOSE, "Check the rear brake before each ride.")]
    assert len(Advisor.from_project(project).memory) == units


def test_no_file_is_written_or_replaced_unless_requested(project):
    (project / "old.tmx").write_bytes(b"old")
    before, memory = snapshot_directory(project), next((project / "tm").glob("*.tmx"))
    assert "Fuzzy matches alone would leave" in run(project, "--estimate-only").stdout
    assert "nothing was written" in run(project, "--min-confidence", 1).stderr
    assert "exists" in run(project, "--output", project / "old.tmx").stderr
    assert "end in .tmx" in run(project, "--output", project / "job.txt", "--overwrite").stderr
    assert "cannot be written" in run(project, "--output", project / "job.txt" / "a.tmx").stderr
    for protected in (memory, project / "omegat" / "project_save.tmx"):
        assert "never replaced" in run(project, "--output", protected, "--overwrite").stderr
    assert snapshot_directory(project) == before
    assert run(project, "--output", project / "old.tmx", "--overwrite").exit_code == 0
    assert b"rear brake" in (project / "old.tmx").read_bytes()


def test_output_in_learned_directory_gives_warning(project):
    assert "learned" in run(project, "--output", project / "tm" / "auto" / "job.tmx").stderr


@pytest.mark.slow
def test_parallel_output_equals_serial_output(project):
    write_long_job(project, 60)
    replies = [run(project, "--jobs", jobs, "--output", project / f"{jobs}.tmx").stdout for jobs in (1, 2)]
    assert replies[0] == replies[1]
    assert (project / "1.tmx").read_bytes() == (project / "2.tmx").read_bytes()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends a Unix signal")
def test_ctrl_c_leaves_no_file(project):
    write_long_job(project, 20_000)
    before, command = (
        snapshot_directory(project),
        [sys.executable, "-m", "matchlight", *build_arguments(project, "--jobs", 2)],
    )

    def start_foreground_session():
        os.setsid()
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job inherits "ignore"

    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=start_foreground_session) as process:
        assert "Pre-translating...\n" in iter(process.stderr.readline, "")
        os.killpg(process.pid, signal.SIGINT)
        assert "Aborted" in process.communicate(timeout=60)[1]
    assert process.returncode == 1
    assert snapshot_directory(project) == before
