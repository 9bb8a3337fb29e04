"""Pre-translation and evaluation from the menu, with real keys."""

from tests.e2e.projects import CHANGED, NO_MATCH


def submit_form(omegat, command, button, output):
    """Submit the job's form with `output`, and return the default path that it showed."""
    omegat.probe("menu", command)
    omegat.wait_for_focus(button)
    default_output = omegat.wait(lambda screen: screen.dialog).dialog[-1]
    omegat.desktop.press("alt+s")
    omegat.wait_for_focus("Matchlight output")
    omegat.desktop.press("ctrl+a")
    omegat.desktop.type(f"{output}\n", 2)
    return default_output


def wait_for_result(omegat, words):
    return omegat.wait(lambda screen: screen.dialog and words in screen.dialog[0]).dialog[0]


def reopen_until(omegat, condition):
    """Reopen the segment until `condition` holds, because OmegaT detects changes in tm/ with a delay."""

    def reopen_and_check(_):
        omegat.open_segment(NO_MATCH[0])
        omegat.open_segment(CHANGED[0])
        return condition(omegat.wait(lambda screen: screen.matches.red and "Confidence" in screen.suggestion.text))

    omegat.wait(reopen_and_check)
    return omegat.wait(condition)


def test_estimate_only_writes_no_file_and_overwrite_needs_confirmation(omegat, tmp_path):
    output = tmp_path / "a.tmx"
    output.write_text("mine")
    assert submit_form(omegat, "Pre-translate and Estimate…", "Pre-translate", output) == "tm/mt/pretranslation.tmx"
    omegat.wait_for_focus("Keep It")
    omegat.desktop.press("Return")
    omegat.wait_for_focus("Matchlight output")
    omegat.desktop.press("alt+e")
    assert (
        "Wrote" not in wait_for_result(omegat, "of the typing is expected to remain") and output.read_text() == "mine"
    )
    assert omegat.probe("table")[-1][0] == "All"


def test_pretranslation_is_never_green_and_does_not_raise_confidence(omegat):
    def parse_confidence(screen):
        return int(screen.suggestion.text.partition("Confidence")[2].partition("%")[0] or 0)

    omegat.open_segment(CHANGED[0])
    before = parse_confidence(omegat.wait(parse_confidence))
    submit_form(omegat, "Pre-translate and Estimate…", "Pre-translate", "tm/mt/new.tmx")
    try:
        wait_for_result(omegat, "Wrote")
        omegat.dismiss_popups()
        screen = reopen_until(omegat, lambda screen: "new.tmx" in screen.matches.text)
        offered = screen.matches.select_sentence(CHANGED[1].replace("brake", "bell"))
        assert offered.text and not offered.green and 0 < parse_confidence(screen) <= before
    finally:
        (omegat.project / "tm" / "mt" / "new.tmx").unlink()
        omegat.dismiss_popups()
        reopen_until(omegat, lambda screen: "new.tmx" not in screen.matches.text)


def test_evaluation_does_not_block_typing(omegat, tmp_path):
    submit_form(omegat, "Evaluate on This Project…", "Evaluate", tmp_path / "a.html")
    omegat.wait_for_focus("Go On Translating")
    omegat.desktop.press("Return")
    omegat.wait(lambda screen: screen.typing)
    wait_for_result(omegat, "Matchlight would have saved you about")
    omegat.desktop.type("Zq")
    assert omegat.wait(lambda screen: screen.editor.text == "Zq").dialog
    assert "<svg" in (tmp_path / "a.html").read_text(encoding="utf-8")
    omegat.desktop.click(omegat.locate_control("Close"))
