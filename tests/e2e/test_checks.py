"""Findings in finished translations, on the example project. The text is model-written."""

import pytest
from tests.e2e.omegat import run_omegat
from tests.e2e.projects import copy_example_project
from tests.tmx import write_tmx

STALE, CORRECT = "Check the front brake before each ride.", "Check the rear brake before each ride."
# The only segment of a second file, which was translated before OmegaT started.
EARLIER = "La palanca izquierda acciona el freno trasero.", "The right lever operates the rear brake."
DISMISS = "Dismiss This Finding"


@pytest.fixture(scope="module")
def module_window(tmp_path_factory):
    directory = tmp_path_factory.mktemp("omegat")
    project = copy_example_project(directory / "project")
    (project / "source" / "supplement.txt").write_text(EARLIER[0], encoding="utf-8")
    write_tmx(project / "tm" / "auto" / "earlier.tmx", [EARLIER], ("es", "en"))
    with run_omegat(directory, project) as omegat:
        omegat.wait_until_learned()
        yield omegat


@pytest.fixture
def window(module_window):
    """Yield the window in the second segment, after committing the first segment's match unedited."""
    source = module_window.probe("goto", 1)
    module_window.clear_translation()
    module_window.wait(
        lambda screen: screen.source == source and STALE in screen.matches.text and screen.suggestion.text
    )
    module_window.desktop.press("ctrl+r", "Return")
    module_window.wait(lambda screen: screen.source != source and get_marked_words(screen) == ["front"])
    yield module_window
    module_window.dismiss_popups()
    module_window.probe("menu", "Restore Dismissed Findings")
    assert "at org.matchlight" not in module_window.read_log()


def get_marked_words(screen):
    return screen.editor.get_words("FINDING") + screen.editor.get_words("FINDING_WHOLE_TEXT")


def click_context_menu_item(window, word, item):
    window.desktop.click(window.locate_word("editor", word), button=3)
    label = next(label for label in window.wait(lambda screen: DISMISS in screen.menu).menu[1:] if item in label)
    window.desktop.click(window.locate_control(label))


def test_stale_word_is_still_marked_from_the_next_segment(window):
    assert window.probe("segment") == 2 and window.probe("saved", 1) == STALE
    window.wait(lambda _: window.read_appearance("editor", "front")[1] == "underlined")
    screen = window.wait(get_marked_words)
    assert screen.typing and not (screen.dialog or screen.menu or screen.findings)
    reason = window.read_tooltip("editor", "front")
    assert "trasero" in reason and "rear" in reason


def test_finding_is_hidden_while_editing_and_returns_if_not_fixed(window):
    window.probe("goto", 1)
    window.wait(lambda screen: get_marked_words(screen) == ["front"] and "trasero" in screen.findings)
    window.desktop.type("Now ")
    window.wait(
        lambda screen: screen.editor.text == f"Now {STALE}" and not get_marked_words(screen) and not screen.findings
    )
    window.desktop.press("Return")
    window.wait(lambda screen: "front" in get_marked_words(screen))


def test_context_menu_applies_replacement(window):
    window.probe("goto", 1)
    window.wait(lambda screen: screen.findings)
    click_context_menu_item(window, "front", ">rear<")
    window.wait(lambda screen: screen.editor.text == CORRECT and not get_marked_words(screen))


def test_shortcut_cycles_through_findings_of_all_files(window):
    def go_to_next_finding(target, word):
        window.desktop.press("ctrl+shift+j")
        window.wait(lambda screen: screen.editor.text == target and screen.selected == word and word in screen.findings)

    go_to_next_finding(EARLIER[1], "right")
    go_to_next_finding(STALE, "front")
    window.desktop.type("rear")
    go_to_next_finding(EARLIER[1], "right")
    assert window.probe("saved", 1) == CORRECT
    # With the first one fixed, the search wraps around to the same finding.
    window.desktop.press("End")
    window.wait(lambda screen: not screen.selected)
    go_to_next_finding(EARLIER[1], "right")


def test_dismissed_findings_stay_hidden_until_restored(window):
    click_context_menu_item(window, "front", DISMISS)
    window.wait(lambda screen: not get_marked_words(screen) and screen.typing)
    window.desktop.press("ctrl+shift+j")
    window.wait(lambda screen: screen.selected == "right")
    window.probe("menu", "Dismiss This Segment's Findings")
    window.wait(lambda screen: not get_marked_words(screen))

    window.probe("goto", 2)
    window.run_matchlight("daemon", "stop")
    window.wait(lambda screen: "learned" in screen.status and (window.home / "endpoint.json").exists())
    window.desktop.press("ctrl+shift+j")
    window.wait(lambda screen: "no findings" in screen.findings)
    window.probe("menu", "Restore Dismissed Findings")
    window.wait(lambda screen: get_marked_words(screen) == ["front"])


def test_menu_check_box_mirrors_the_setting(window):
    window.probe("menu", "Check Translations")
    try:
        window.wait(lambda screen: not get_marked_words(screen))
        assert "false" in window.run_matchlight("config", "show", "checks.enabled")
    finally:
        window.run_matchlight("config", "reset", "checks.enabled")
    window.wait(lambda screen: get_marked_words(screen) == ["front"])


def test_check_issues_lists_the_findings_of_the_whole_project(window):
    if window.probe("version").startswith("3."):
        pytest.skip("OmegaT 3.6 has no Check Issues")

    def list_issues():
        return [(int(row[0]), row[3]) for row in window.probe("table") if "Matchlight" in row]

    window.desktop.press("ctrl+shift+v")
    window.wait(lambda screen: screen.dialog and not screen.typing)  # which kinds of issue to look for
    window.desktop.click(window.locate_control("OK"))
    window.wait(lambda _: len(list_issues()) == 2)
    (first, front), (last, right) = list_issues()
    assert first == 1 and "“front”" in front and window.probe("saved", last) == EARLIER[1] and "“right”" in right
    window.desktop.press("Escape")
