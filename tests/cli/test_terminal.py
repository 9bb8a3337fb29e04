"""Tests of the command in a subprocess, with the arguments and streams that a shell passes."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from tests.formats.samples import build_tmx, build_tu, write_file

pytestmark = pytest.mark.windows

LANGUAGES = ["--source-lang", "es", "--target-lang", "ja"]
CP1252_ENVIRONMENT = {"PYTHONIOENCODING": "cp1252"}  # Windows' default for pipes in western Europe


def run_matchlight(*arguments, prefix=(), **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": os.environ | CP1252_ENVIRONMENT} | options
    return subprocess.run([*prefix, sys.executable, "-m", "matchlight", *arguments], encoding="utf-8", **options)


@pytest.fixture(autouse=True)
def memories(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, source, target in (("a", "abra la puerta", "ドアを開ける"), ("b", "cierre la tapa", "蓋を閉める")):
        write_file(tmp_path / "job [2]" / f"{name}.tmx", build_tmx(build_tu(source, target, ("es", "ja"))))


def test_redirected_output_is_utf_8():
    assert "ドアを開ける" in run_matchlight("inspect", "job [2]/a.tmx", *LANGUAGES).stdout
    assert "蓋.tmx" in run_matchlight("inspect", "蓋.tmx", *LANGUAGES).stderr


def test_redirected_input_is_utf_8():
    assert "= Ávila/蓋" in run_matchlight("config", "set", "apertium.folder", input="\ufeffÁvila/蓋\n").stdout


@pytest.mark.slow
@pytest.mark.parametrize("text", ["%PATH% y $PATH", "~", "*"])
def test_a_segment_is_never_expanded(text):
    assert run_matchlight("advise", "--memory", "job [2]", *LANGUAGES, text).stdout.splitlines()[0] == text


@pytest.mark.slow
@pytest.mark.parametrize("memory", [["--memory", "job [2]/*.tmx"], ["--memory", "job [2]/a.tmx", "*/b.tm?"]])
def test_patterns_name_memories(memory):
    result = run_matchlight("advise", *memory, *LANGUAGES, "--jsonl", input='{"source": "cierre la tapa ya"}\n')
    assert json.loads(result.stdout)["matches"][0]["target"] == "蓋を閉める"


@pytest.mark.slow
def test_a_single_path_takes_a_tilde_and_a_pattern_with_one_match(tmp_path):
    environment = os.environ | {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    assert "Units: 1" in run_matchlight("inspect", "~/*/a.*", *LANGUAGES, env=environment).stdout
    assert "matches 2 files" in run_matchlight("advise", "--project", "*/*.tmx", "x").stderr
    assert "does not exist" in run_matchlight("advise", "--project", "*.none", "x").stderr


@pytest.mark.parametrize("arguments", [["--help"], ["config"]])
def test_output_that_cannot_be_written_gives_one_line(arguments):
    has_dev_full = sys.platform == "linux"
    with open("/dev/full" if has_dev_full else "job [2]/a.tmx", "w" if has_dev_full else "r") as output:  # noqa: PTH123
        result = run_matchlight(*arguments, stdout=output)
    assert (result.returncode, result.stderr[:7], result.stderr.count("\n")) == (1, "Error: ", 1)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell that closes streams")
@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-"])
def test_closed_stream_is_treated_as_empty(closed):
    shell = [shutil.which("sh"), "-c", f'exec "$@" {closed}', "sh"]
    result = run_matchlight("advise", "--memory", "job [2]", *LANGUAGES, "--jsonl", prefix=shell, input="")
    assert (result.returncode, result.stdout) == (0, "")
