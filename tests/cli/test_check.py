import json
import shutil
import subprocess
import sys

import psutil
import pytest
from click.testing import CliRunner
from tests.daemon.harness import is_alive, snapshot_directory, wait_until
from tests.memories import EXAMPLE, generate_cipher_units, load_example_units
from tests.tmx import write_tmx

from matchlight import Advisor
from matchlight.cli import main
from matchlight.daemon.stored_state import Dismissals, compute_finding_id

LANGUAGES = ["--source-lang", "es", "--target-lang", "en"]
MANUAL = EXAMPLE / "tm" / "city-bike-manual.tmx"
STALE = "Compruebe el freno trasero antes de cada trayecto.", "Check the front brake before each ride."
CORRECT = STALE[0], "Check the rear brake before each ride."
MISALIGNED = "Limpie la cadena y la rueda trasera con un paño seco.", "Do not charge your battery when it is damaged."
UNTRANSLATED = ("Compruebe la cadena y la batería.",) * 2


def check(*arguments, **options):
    return CliRunner().invoke(main, ["check", *map(str, arguments)], catch_exceptions=False, **options)


def check_job(directory, units, *arguments, **options):
    return check(write_tmx(directory / "job.tmx", units), "--reference", MANUAL, *LANGUAGES, *arguments, **options)


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "mi traducción")


def test_a_projects_own_translations_are_checked_and_nothing_in_it_changes(project):
    write_tmx(project / "omegat" / "project_save.tmx", [STALE])
    write_tmx(project / "tm" / "old.tmx", [UNTRANSLATED])
    before = snapshot_directory(project)
    result = check("--project", project, color=True)
    assert result.exit_code == 1 and snapshot_directory(project) == before
    assert "\x1b[31m[front]" in result.stdout and "Try: rear" in result.stdout and "Checked 1 unit:" in result.stdout
    assert "Checking..." in result.stderr


def test_what_was_dismissed_in_omegat_is_not_listed(project):
    write_tmx(project / "omegat" / "project_save.tmx", [STALE])
    with Advisor.from_project(project) as advisor:
        Dismissals(project).add(compute_finding_id(finding, *STALE) for finding in advisor.check(*STALE))
    assert check("--project", project).exit_code == 0


def test_missing_number_is_doubtful_but_changed_number_is_wrong(tmp_path):
    units = [("Use un filtro de base 10.", "Use a decimal filter."), ("Use 10 filtros.", "Use 12 filters.")]
    report = json.loads(check_job(tmp_path, units, "--json").stdout)["units"]
    assert [(unit["target"], unit["verdict"]) for unit in report] == [(units[1][1], "wrong"), (units[0][1], "doubtful")]


def test_correct_translations_pass(tmp_path):
    result = check_job(tmp_path, [CORRECT, ("OK", "OK")])
    assert (result.exit_code, result.stdout) == (0, "Checked 2 units: no findings.\n")


def test_json_lists_distinct_units_by_severity_with_locations(tmp_path):
    units = [STALE, ("sin traducción", ""), UNTRANSLATED, ("a " * 2001, "b"), MISALIGNED, STALE]
    report = json.loads(check_job(tmp_path, units, "--json").stdout)
    assert (report["checked"], report["skipped"], report["problems"]) == (3, 2, [])
    assert [(unit["source"], unit["target"]) for unit in report["units"]] == [MISALIGNED, UNTRANSLATED, STALE]
    assert [unit["verdict"] for unit in report["units"][:2]] == ["misaligned", "untranslated"]
    assert report["units"][2]["places"] == [{"file": str(tmp_path / "job.tmx"), "entry": entry} for entry in (1, 6)]
    [finding] = report["units"][2]["findings"]
    assert (finding["side"], STALE[1][finding["start"] : finding["end"]]) == ("target", "front")


def test_top_limits_printed_units(tmp_path):
    output = check_job(tmp_path, [STALE, MISALIGNED], "--top", "1").stdout
    assert MISALIGNED[1] in output and "front" not in output and "For all 2," in output


def test_control_characters_are_not_printed(tmp_path):
    output = check_job(tmp_path, [(f"{UNTRANSLATED[0]}\x9b2J",) * 2], color=True).stdout
    assert "2J" in output and "\x9b" not in output


def test_cleaned_copy_omits_only_rejected_units(tmp_path):
    correct_units = load_example_units()[6:40]
    result = check_job(tmp_path, [MISALIGNED, *correct_units, UNTRANSLATED], "--clean", tmp_path / "clean.tmx")
    assert "without 2 translations" in result.stderr
    assert (tmp_path / "clean.tmx").read_bytes() == write_tmx(tmp_path / "expected.tmx", correct_units).read_bytes()


def test_units_of_one_verdict_can_be_kept(tmp_path):
    check_job(tmp_path, [MISALIGNED, UNTRANSLATED], "--clean", tmp_path / "clean.tmx", "--keep", "untranslated")
    assert (tmp_path / "clean.tmx").read_bytes() == write_tmx(tmp_path / "expected.tmx", [UNTRANSLATED]).read_bytes()


def test_the_page_is_written(tmp_path):
    assert check_job(tmp_path, [STALE], "--html", tmp_path / "report.html").exit_code == 1
    assert '<mark class="target">front</mark>' in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--clean", "job.tmx"], "never replaces"),
        (["--clean", "new.txt"], "must end in .tmx"),
        (["--clean", "new.tmx", MANUAL], "one memory"),
        (["--html", "job.tmx"], "must end in .html"),
        (["--html", "missing/report.html"], "no folder"),
        (["--jsonl", "--json"], "cannot be used"),
    ],
)
def test_a_bad_output_is_refused_before_any_work(tmp_path, monkeypatch, arguments, reason):
    monkeypatch.chdir(tmp_path)
    result = check_job(tmp_path, [STALE], *arguments)
    assert result.exit_code == 2 and reason in result.stderr and "Reading" not in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["job.tmx"]


def test_partially_read_file_exits_with_failure(tmp_path):
    truncated = write_tmx(tmp_path / "cut.tmx", [CORRECT, STALE])
    truncated.write_bytes(truncated.read_bytes()[:-60])
    result = check(truncated, *LANGUAGES)
    assert result.exit_code == 2 and "Checked 1 unit" in result.stdout and "ends early" in result.stderr
    truncated.write_bytes(write_tmx(truncated, [CORRECT, STALE]).read_bytes().replace(b"front", b"fr\xffnt"))
    result = check(truncated, *LANGUAGES)
    assert result.exit_code == 2 and "Checked 1 unit" in result.stdout and "entries were skipped" in result.stderr
    result = check(MANUAL, "--source-lang", "de", "--target-lang", "fr")
    assert result.exit_code == 2 and "It has: " in result.stderr


def test_a_project_without_translations_says_so(project):
    (project / "omegat" / "project_save.tmx").unlink()
    result = check("--project", project)
    assert result.exit_code == 2 and "no translations yet" in result.stderr


def test_each_line_of_requests_gets_its_findings():
    lines = "\n".join(json.dumps({"source": source, "target": target}) for source, target in (STALE, CORRECT))
    result = check("--memory", MANUAL, EXAMPLE / "omegat", *LANGUAGES, "--jsonl", input=lines)
    assert [len(json.loads(line)["findings"]) for line in result.stdout.splitlines()] == [1, 0]
    assert result.exit_code == 0


def build_command_line(memory, *arguments):
    return [sys.executable, "-m", "matchlight", "check", memory, *LANGUAGES, *arguments]


@pytest.mark.slow
@pytest.mark.windows
def test_parallel_check_equals_serial_check(tmp_path):
    memory = write_tmx(tmp_path / "memoria antigua.tmx", [*load_example_units(), STALE, MISALIGNED])
    spawned = subprocess.run(build_command_line(memory, "--json", "--jobs", "2"), capture_output=True, text=True)
    assert spawned.stdout == check(memory, *LANGUAGES, "--json", "--jobs", "1").stdout and "front" in spawned.stdout


@pytest.mark.slow
@pytest.mark.parametrize("killed", ["parent", "worker"])
def test_killing_one_process_terminates_all(tmp_path, killed):
    command = build_command_line(write_tmx(tmp_path / "large.tmx", generate_cipher_units(8000)), "--jobs", "2")
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as parent:

        def find_workers():
            children = [child for child in parent.children() if "spawn_main" in " ".join(child.cmdline())]
            return len(children) == 2 and children

        workers = wait_until(find_workers)
        (parent if killed == "parent" else workers[0]).kill()
        errors = parent.communicate()[1]
    wait_until(lambda: not any(map(is_alive, workers)))
    assert killed == "parent" or parent.returncode == 2 and "was stopped" in errors
