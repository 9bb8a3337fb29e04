from tests.e2e.projects import LONGER, NEW_TERM, NO_MATCH, REPAIR, SAME_TERM

REPAIRED = "Lubricate that bell well using light oil."


def open_with_suggestion(omegat, source):
    omegat.open_segment(source)
    return omegat.wait(lambda screen: screen.suggestion.text and screen.matches.marks)


def open_repair(omegat):
    omegat.open_segment(REPAIR[0])
    return omegat.wait(lambda screen: screen.suggestion.first_line == REPAIRED and screen.matches.marks)


def test_pane_shows_the_repair_and_its_confidence(omegat):
    screen = open_repair(omegat)
    lines = screen.suggestion.text.splitlines()
    assert screen.suggestion.get_words("NEW") == ["bell"]
    assert lines[1].startswith("Confidence ") and "match 1, repaired" in lines[1]
    assert REPAIR[1] in lines
    assert screen.editor.text == ""


def test_pane_shows_the_example_of_each_new_phrase_and_of_nothing_else(omegat):
    omegat.open_segment(LONGER[0])
    lines = omegat.wait(lambda screen: screen.suggestion.first_line == LONGER[1]).suggestion.text.splitlines()
    headings = {line.split("  ·  ")[0]: index for index, line in enumerate(lines) if "from your memory" in line}
    assert " ".join(headings) == "during the night"
    assert all("la noche" in lines[index + 1] and phrase in lines[index + 2] for phrase, index in headings.items())


def test_shortcut_replaces_the_translation_in_one_undo_step(omegat):
    open_repair(omegat)
    omegat.desktop.type("12")
    omegat.desktop.press("ctrl+shift+b")
    editor = omegat.wait(lambda screen: screen.editor.text == REPAIRED and screen.editor.marks).editor
    assert editor.get_words("NEW") == ["bell"]
    omegat.desktop.press("ctrl+z")
    assert omegat.wait(lambda screen: screen.editor.text != REPAIRED).editor.text == "12"
    omegat.desktop.press("ctrl+y")
    omegat.wait(lambda screen: screen.editor.get_words("NEW") == ["bell"])


def test_red_word_offers_its_replacement(omegat):
    open_repair(omegat)
    omegat.desktop.press("ctrl+r")
    omegat.wait(lambda screen: screen.editor.red == ["brake"])
    omegat.desktop.click(omegat.locate_word("editor", "brake"), button=3)
    menu = omegat.wait(lambda screen: screen.menu).menu
    assert any("“freno” is now “timbre”" in item for item in menu)
    omegat.desktop.click(omegat.locate_control(next(item for item in menu if ">bell<" in item)))
    omegat.wait(lambda screen: screen.editor.text == REPAIRED and "oil" in screen.editor.green and screen.typing)
    omegat.desktop.press("ctrl+z")
    omegat.wait(lambda screen: screen.editor.text == REPAIR[1] and screen.editor.red == ["brake"])


def test_term_committed_in_one_segment_is_used_in_the_next(omegat):
    assert "rack" not in open_with_suggestion(omegat, SAME_TERM[0]).suggestion.text
    omegat.open_segment(NEW_TERM[0])
    omegat.desktop.type(NEW_TERM[1])
    omegat.wait(lambda screen: screen.editor.text == NEW_TERM[1])
    omegat.dismiss_popups()
    omegat.desktop.press("ctrl+n")
    omegat.wait(lambda screen: screen.source == SAME_TERM[0] and screen.suggestion.first_line == SAME_TERM[1])

    omegat.open_segment(NEW_TERM[0])
    omegat.clear_translation()
    assert "rack" not in open_with_suggestion(omegat, SAME_TERM[0]).suggestion.text


def test_nothing_is_offered_or_inserted_for_unknown_words(omegat):
    open_repair(omegat)
    omegat.open_segment(NO_MATCH[0])
    omegat.wait(lambda screen: screen.suggestion.first_line == "No suggestion for this segment.")
    omegat.desktop.press("ctrl+shift+b", "1")
    assert omegat.wait(lambda screen: screen.editor.text).editor.text == "1"
