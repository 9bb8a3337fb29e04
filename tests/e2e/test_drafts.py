"""Drafts from a provider inside OmegaT (Provider.java) and from tm/mt, and the question about a remote service."""

import json

import pytest
from tests.e2e.projects import DRAFTED, NO_MATCH, PRETRANSLATED


def open_with_pending_draft(omegat, source):
    """Open the segment `source`, and return its suggestion while the provider's response is pending."""
    omegat.probe("expect", source)
    omegat.open_segment(source)
    return omegat.wait(lambda screen: "Confidence" in screen.suggestion.text and screen.matches.marks).suggestion


def send_provider_response(omegat, command, source, text):
    omegat.probe(command, source, text)
    omegat.wait(lambda _: text in omegat.probe("machine pane"))


def wait_for_plugin_state(omegat, flag):
    omegat.wait(lambda _: omegat.probe("plugin state")[flag])


def test_provider_error_is_not_a_draft(omegat):
    if omegat.probe("version") >= "6":
        pytest.skip("a provider's errors no longer reach the pane")
    initial = open_with_pending_draft(omegat, DRAFTED[0])
    send_provider_response(omegat, "fail", DRAFTED[0], "Lubricate that key is not available.")
    # The plugin reads the pane in a Swing event that was queued before this probe.
    assert omegat.probe("plugin state")["drafts"] == []
    assert omegat.wait(lambda screen: screen.suggestion.text).suggestion.text == initial.text


def test_draft_updates_suggestion_only_after_keys_are_released(omegat):
    request_count = omegat.probe("requests").count(DRAFTED[0])
    initial = open_with_pending_draft(omegat, DRAFTED[0])
    assert "gear" not in initial.text

    omegat.desktop.run("xdotool", "keydown", "ctrl", "keydown", "shift")
    try:
        wait_for_plugin_state(omegat, "is_key_held")
        send_provider_response(omegat, "translate", *DRAFTED)
        assert omegat.probe("plugin state")["drafts"] == [{"text": DRAFTED[1], "origin": "Example MT"}]
        wait_for_plugin_state(omegat, "is_suggestion_deferred")
        omegat.desktop.press("b")
        screen = omegat.wait(lambda screen: screen.editor.text)
        assert screen.editor.text == screen.suggestion.first_line == initial.first_line
    finally:
        omegat.desktop.run("xdotool", "keyup", "shift", "keyup", "ctrl")

    merged = omegat.wait(lambda screen: screen.suggestion.first_line == DRAFTED[1]).suggestion
    assert merged.get_words("MACHINE") == ["gear"] and merged.get_words("NEW") == []
    assert "grey words from Example MT" in merged.text
    assert "from Example MT" in omegat.read_tooltip("suggestion", "gear")

    omegat.desktop.press("ctrl+shift+b")
    editor = omegat.wait(lambda screen: screen.editor.get_words("MACHINE") == ["gear"]).editor
    assert editor.text == DRAFTED[1] and editor.green == []
    assert omegat.probe("requests").count(DRAFTED[0]) == request_count + 1

    omegat.clear_translation()
    omegat.open_segment(NO_MATCH[0])
    omegat.wait(lambda screen: screen.suggestion.first_line == "No suggestion for this segment.")


def test_exact_match_of_machine_output_is_a_draft(omegat):
    omegat.open_segment(PRETRANSLATED[0])
    screen = omegat.wait(lambda screen: screen.suggestion.first_line == PRETRANSLATED[1])
    assert "mountains" in screen.suggestion.get_words("MACHINE") and "from tm/mt" in screen.suggestion.text
    assert screen.matches.green == []


def test_pane_prompts_for_remote_service_and_permission_can_be_changed(omegat):
    def is_allowed():
        return "true" in json.dumps(json.loads((omegat.home / "permissions.json").read_text()))

    # With no key it is sent nothing, even once it is allowed.
    omegat.run_matchlight("config", "set", "deepl.url", "http://deepl.invalid")
    omegat.run_matchlight("config", "set", "deepl.enabled", "true")
    try:
        screen = omegat.wait(lambda screen: screen.question)
        assert screen.question.startswith("Use DeepL (deepl.invalid) for this project?") and screen.typing
        omegat.wait(lambda _: omegat.probe("laid out", "Don't Allow"))
        omegat.desktop.click(omegat.locate_control("Don't Allow"))
        assert omegat.wait(lambda screen: not screen.question).typing and not is_allowed()

        omegat.probe("menu", "Services for This Project…")
        omegat.wait(lambda screen: screen.dialog)
        omegat.desktop.click(omegat.locate_control("allow deepl"))
        omegat.desktop.press("Return")
        omegat.wait(lambda screen: not screen.dialog and is_allowed())
    finally:
        omegat.run_matchlight("config", "set", "deepl.enabled", "false")
