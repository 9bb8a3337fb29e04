import json
import stat
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from matchlight.api.setting_definitions import SERVICE_TITLES, SETTINGS
from matchlight.api.settings import describe_settings, get_settings_path, load_settings, update_settings
from matchlight.core.errors import MatchlightError

pytestmark = pytest.mark.windows


def test_every_source_is_off_and_each_remote_one_says_what_it_sends():
    assert load_settings().get_enabled_services() == [] and load_settings().problem is None
    for name in set(SERVICE_TITLES) - {"apertium"}:
        switch = SETTINGS[f"{name}.enabled"]
        assert "my text" in switch.label and "each segment" in switch.help
        assert ("translation memory" in switch.help) == (name == "openai")
        fragments = SETTINGS[f"{name}.fragments"]
        assert fragments.default == "false" and "memory" in fragments.label and "translation memory" in fragments.help


def test_changes_add_up_in_a_private_versioned_file():
    update_settings({"deepl.key": " abc:fx\n"})
    update_settings({"colours.keep": "#00aa00", "cache.limit_mb": "2000"})
    stored = json.loads(get_settings_path().read_text())
    assert stored == {"format": 1, "settings": {"deepl.key": "abc:fx", "colours.keep": "#00aa00"}}
    assert sys.platform == "win32" or stat.S_IMODE(get_settings_path().stat().st_mode) == 0o600


def test_completion_is_on_until_it_is_switched_off():
    def definitions():
        return next(setting for setting in describe_settings()["settings"] if setting["name"] == "completion.enabled")

    assert (definitions()["group"], definitions()["kind"], definitions()["value"]) == ("Completion", "switch", "true")
    update_settings({"completion.enabled": "false"})
    assert definitions()["value"] == "false"


def test_a_key_is_never_shown_and_survives_a_form_sent_back():
    update_settings({"deepl.key": "s3cret"})
    form = describe_settings()
    assert "s3cret" not in json.dumps(form) + repr(load_settings())
    update_settings({setting["name"]: setting["value"] for setting in form["settings"]})
    assert load_settings().values == {"deepl.key": "s3cret"}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("deepl.enabled", "yes"),
        ("deepl.enabled", True),
        ("deepl.budget", "-1"),
        ("deepl.key", "s3cret with spaces"),
        ("apy.url", "localhost:2737"),
        ("apy.url", "https://me:s3cret@localhost"),
        ("google.url", "https://localhost/?key=s3cret"),
        ("colours.keep", "green"),
        ("hints.model", "no-such-file.json"),
        ("no.such", "1"),
    ],
)
def test_one_bad_value_changes_nothing(name, value):
    with pytest.raises(MatchlightError) as refusal:
        update_settings({"hints.colour_all": "true", name: value})
    assert "s3cret" not in str(refusal.value)
    assert load_settings().values == {}


def test_a_model_is_stored_by_its_full_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.json").touch()
    update_settings({"hints.model": "model.json"})
    assert load_settings().get("hints.model") == str(tmp_path / "model.json")


@pytest.mark.parametrize("content", [b"", b"\xff\x00", b"[]", b'{"format": 1, "settings": 3}', b'{"format": 2}'])
def test_a_damaged_file_gives_the_defaults_and_is_kept_when_replaced(content):
    get_settings_path().write_bytes(content)
    assert load_settings().values == {} and "settings.json" in load_settings().problem
    update_settings({"hints.colour_all": "true"})
    assert load_settings().problem is None
    assert get_settings_path().with_suffix(".damaged").read_bytes() == content


def test_one_invalid_entry_does_not_affect_the_others():
    stored = {"format": 1, "settings": {"deepl.budget": "lots", "colours.keep": "#00aa00"}}
    get_settings_path().write_text(json.dumps(stored), encoding="utf-8-sig")
    assert load_settings().values == {"colours.keep": "#00aa00"} and "deepl.budget" in load_settings().problem


def test_an_unwritable_directory_is_named_in_the_error(home, monkeypatch):
    (home / "file").touch()
    monkeypatch.setenv("MATCHLIGHT_HOME", str(home / "file"))
    with pytest.raises(MatchlightError, match="cannot be saved"):
        update_settings({"hints.colour_all": "true"})


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(list(SETTINGS)), st.text(st.characters()))
def test_a_value_is_refused_or_comes_back(name, value):
    try:
        update_settings({name: value})
    except MatchlightError:
        value = load_settings().get(name)
    assert load_settings().get(name) == value.strip() and load_settings().problem is None
