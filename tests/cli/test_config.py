import pytest
from click.testing import CliRunner
from tests.providers.mocks import KEY, Mock

from matchlight.api.settings import load_settings, update_settings
from matchlight.cli import main

pytestmark = pytest.mark.windows


def run_config(*arguments, **options):
    return CliRunner().invoke(main, ["config", *arguments], **options)


def test_set_show_and_reset():
    assert "your translation memory" in run_config("set", "deepl.fragments", "true").output
    assert "each segment that you open" in run_config("set", "deepl.enabled", "true").output
    assert "deepl.enabled = true" in run_config().output
    run_config("reset", "deepl.enabled")
    assert run_config("show", "deepl.enabled").output == "false\n"


def test_a_key_is_read_from_standard_input_and_never_printed():
    outputs = [run_config("set", "deepl.key", input=f"{KEY}\n"), run_config(), run_config("show", "deepl.key")]
    assert load_settings().get("deepl.key") == KEY
    assert not any(KEY in result.output or result.exit_code for result in outputs)


def test_invalid_arguments_give_one_line_errors():
    assert (
        run_config("set", "deepl.budget", "a lot").output
        == "Error: deepl.budget must be a whole number, without separators.\n"
    )
    assert "no setting 'colour'" in run_config("show", "colour").output
    assert "No source is switched on" in run_config("test").output


def test_source_test_reports_status_and_counts_usage():
    server = Mock("deepl")
    update_settings(server.get_settings() | {"deepl.enabled": "true"})
    working = run_config("test")
    server.stop()
    stopped = run_config("test", "deepl")
    assert (working.exit_code, working.output) == (0, "ok: DeepL translates between en and es.\n")
    assert stopped.exit_code == 1 and "cannot be reached" in stopped.output
    assert "Sent so far: 10." in run_config().output
