"""The suggestion follows the typing."""

from tests.e2e.projects import PRETRANSLATED
from tests.e2e.test_suggestions import REPAIRED, open_repair


def wait_for_translation(omegat, text):
    return omegat.wait(lambda screen: screen.editor.text == text)


def test_continuation_follows_words_that_are_not_in_the_suggestion(omegat):
    source = open_repair(omegat).source
    omegat.desktop.type("Grease that be")
    screen = omegat.wait(lambda screen: screen.rest.first_line == "Grease that bell well using light oil.")
    assert screen.suggestion.first_line == REPAIRED and "Alt+Enter next word" in screen.rest.text
    omegat.desktop.press("alt+Return")
    wait_for_translation(omegat, "Grease that bell")
    omegat.desktop.press("alt+Return")
    wait_for_translation(omegat, "Grease that bell well")
    omegat.desktop.press("ctrl+shift+Return")
    screen = wait_for_translation(omegat, "Grease that bell well using light oil.")
    assert screen.source == source and not screen.rest.text
    omegat.desktop.press("ctrl+z")
    wait_for_translation(omegat, "Grease that bell well")
    omegat.wait(lambda screen: screen.rest.first_line.endswith("well using light oil."))


def test_repeated_next_word_inserts_in_order_and_machine_words_stay_grey(omegat):
    omegat.open_segment(PRETRANSLATED[0])
    omegat.wait(lambda screen: screen.suggestion.first_line == PRETRANSLATED[1])
    omegat.desktop.run("xdotool", "keydown", "alt", "key", "--delay", 5, *["Return"] * 4, "keyup", "alt")
    editor = omegat.wait(lambda screen: "mountains" in screen.editor.get_words("MACHINE")).editor
    assert editor.text == "Nobody knows these mountains" and editor.green == []


def test_nothing_is_added_to_an_inserted_match_or_away_from_the_end(omegat):
    open_repair(omegat)
    omegat.desktop.type("Lubricate that")
    omegat.wait(lambda screen: screen.editor.text == "Lubricate that" and screen.rest.text)
    omegat.desktop.press("Left", "ctrl+shift+Return", "1")
    assert not wait_for_translation(omegat, "Lubricate tha1t").rest.text
    omegat.desktop.press("ctrl+r")
    screen = omegat.wait(lambda screen: screen.editor.red)
    omegat.desktop.press("alt+Return", "2")
    assert not screen.rest.text and wait_for_translation(omegat, screen.editor.text + "2")
