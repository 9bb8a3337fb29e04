"""Tests that every interface accepts the same model files, and reports damaged ones."""

import json
import shutil

import pytest
from click.testing import CliRunner
from tests.daemon.harness import FakeWindow, write_project
from tests.workflows.train.toy_memory import generate_toy_units

from matchlight.api.settings import update_settings
from matchlight.cli import main
from matchlight.daemon import control
from matchlight.models.files import WEIGHTS_DIRECTORY


def edit_model(name, edit):
    document = json.loads((WEIGHTS_DIRECTORY / name).read_bytes())
    edit(document["content"].get("hints", document["content"]))
    return json.dumps(document).encode()


DAMAGED = {
    "truncated": (WEIGHTS_DIRECTORY / "hints.json").read_bytes()[:5000],
    "binary": bytes(range(256)),
    "wrong shapes": edit_model("hints.json", lambda network: network["layers"].pop(0)),
    "unknown features": edit_model("hints.json", lambda network: network.update(inputs="x" + network["inputs"])),
    "wrong types": edit_model("hints.json", lambda network: network.update(layers=3, inputs=None)),
    "perceptron of wrong shape": edit_model("perceptron.json", lambda content: content.update(max_length=5)),
    "perceptron of wrong types": edit_model(
        "perceptron.json", lambda content: content["weights"]["0.5"].update(PS1=[])
    ),
}


def run(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path / "project", generate_toy_units(40))


def test_doctor_accepts_a_perceptron(tmp_path):
    update_settings({"hints.model": str(shutil.copy(WEIGHTS_DIRECTORY / "perceptron.json", tmp_path))})
    assert "ok      Engine" in run("doctor", "--omegat-config", tmp_path).stdout


@pytest.mark.parametrize("damage", DAMAGED)
def test_a_damaged_model_is_named_by_each_command(project, tmp_path, damage):
    model = tmp_path / "mine.json"
    model.write_bytes(DAMAGED[damage])
    for command in (["advise", "hola"], ["evaluate", "--sample", 2]):
        result = run(*command, "--project", project, "--model", model)
        assert result.exit_code == 1
        assert "mine.json" in result.stderr and "`matchlight train`" in result.stderr
    update_settings({"hints.model": str(model)})
    report = run("doctor", "--omegat-config", tmp_path).stdout
    assert "PROBLEM Engine" in report and "Fix: Change hints.model" in report


@pytest.mark.slow
def test_daemon_reports_damaged_model_and_falls_back_to_shipped_one(project, tmp_path):
    window = FakeWindow(project)
    try:
        window.wait_until_learned(40)
        for damage, content in DAMAGED.items():
            (model := tmp_path / f"{damage}.json").write_bytes(content)
            window.send_request("settings", set={"hints.model": str(model)})
            [problem] = window.wait_for_problem(model.name)["problems"]
            assert "own model is used instead" in problem["message"] and window.has_colours()
    finally:
        window.disconnect()
        control.stop_daemon()
