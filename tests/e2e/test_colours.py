from tests.e2e.projects import CHANGED, CONCATENATED, GAP, MACHINE, MARKUP, NEGATION, NUMBER, SECOND_MATCH, UNPLACED

KEPT_WORDS = ["Clean", "the", "with", "water", "before", "the", "trip"]


def open_coloured_match(omegat, case):
    source, target = case
    omegat.open_segment(source)
    # The colours are refined once more along with the suggestion.
    return omegat.wait(
        lambda screen: screen.matches.select_sentence(target).marks and screen.suggestion.text
    ).matches.select_sentence(target)


def insert_match(omegat, case):
    open_coloured_match(omegat, case)
    omegat.desktop.press("ctrl+r")
    return omegat.wait(lambda screen: screen.editor.marks).editor


def test_changed_word_is_red_and_the_others_are_green(omegat):
    match = open_coloured_match(omegat, CHANGED)
    assert (match.red, match.green) == (["brake"], KEPT_WORDS)


def test_stale_number_is_red(omegat):
    assert open_coloured_match(omegat, NUMBER).red == ["6"]


def test_every_match_keeps_its_colours_when_another_becomes_active(omegat):
    open_coloured_match(omegat, CHANGED)
    omegat.desktop.press("ctrl+2", "ctrl+r")
    screen = omegat.wait(lambda screen: screen.editor.text == SECOND_MATCH and "trip" in screen.editor.green)
    assert "trip" in screen.matches.select_sentence(SECOND_MATCH).green
    first = screen.matches.select_sentence(CHANGED[1])
    assert (first.red, first.green) == (["brake"], KEPT_WORDS)


def test_hints_track_edits(omegat):
    editor = insert_match(omegat, CHANGED)
    assert (editor.red, editor.green) == (["brake"], KEPT_WORDS)

    omegat.desktop.click(omegat.locate_word("editor", "brake"), count=2)
    # The window manager passes clicks on, so keys can overtake them.
    omegat.wait(lambda screen: screen.selected == "brake")
    omegat.desktop.type("old horn")
    omegat.wait(lambda screen: "the old horn with" in screen.editor.text and screen.editor.green == KEPT_WORDS)
    omegat.desktop.click(omegat.locate_word("editor", "water"))
    omegat.desktop.type("7")
    editor = omegat.wait(lambda screen: "7" in screen.editor.text and len(screen.editor.green) == 6).editor
    assert (editor.red, editor.green) == ([], [word for word in KEPT_WORDS if word != "water"])


def test_match_inserted_after_typed_words_is_coloured(omegat):
    open_coloured_match(omegat, CHANGED)
    omegat.desktop.type("1: ")
    omegat.desktop.press("ctrl+i")
    editor = omegat.wait(lambda screen: screen.editor.marks).editor
    assert (editor.text, editor.red, editor.green) == (f"1: {CHANGED[1]}", ["brake"], KEPT_WORDS)


def test_gap_is_marked_until_something_is_typed_there(omegat):
    assert open_coloured_match(omegat, GAP).gaps == ["charger"]
    assert insert_match(omegat, GAP).gaps == ["charger"]
    omegat.desktop.press("Home", *["Right"] * len("Store the charger"))
    omegat.desktop.type(" &")
    omegat.wait(lambda screen: "charger &" in screen.editor.text and screen.editor.green and not screen.editor.gaps)


def test_new_negation_is_never_all_green(omegat):
    for area in (open_coloured_match(omegat, NEGATION), insert_match(omegat, NEGATION)):
        assert area.red or area.gaps or area.get_words("UNPLACED")


def test_unplaced_change_is_flagged_only_at_its_match(omegat):
    insert_match(omegat, UNPLACED)
    screen = omegat.wait(lambda screen: screen.editor.get_words("UNPLACED"))
    assert screen.matches.select_sentence(UNPLACED[1]).get_words("UNPLACED") == screen.editor.get_words("UNPLACED")
    captions = [mark for mark in screen.matches.marks if mark.style == "CAPTION"]
    assert UNPLACED[1] in captions[0].before and "\n\n" not in captions[0].before
    assert "every word" not in screen.suggestion.text


def test_machine_output_is_never_green(omegat):
    open_coloured_match(omegat, CHANGED)
    omegat.open_segment(MACHINE[0])
    omegat.wait(lambda screen: MACHINE[1] in screen.matches.text and screen.suggestion.text)
    omegat.desktop.press("ctrl+r")
    screen = omegat.wait(lambda screen: screen.editor.text == MACHINE[1] and screen.editor.red)
    assert screen.editor.green == screen.matches.select_sentence(MACHINE[1]).green == []


def test_machine_output_in_concatenated_match_is_never_green(omegat):
    match = open_coloured_match(omegat, CONCATENATED)
    assert "6" in match.red and match.green == []


def test_shortcut_switches_the_colours_off_and_on(omegat):
    insert_match(omegat, CHANGED)
    omegat.desktop.press("ctrl+shift+l")
    try:
        omegat.wait(lambda screen: not screen.matches.marks and not screen.editor.marks)
    finally:
        omegat.desktop.press("ctrl+shift+l")
    omegat.wait(lambda screen: screen.matches.select_sentence(CHANGED[1]).red == screen.editor.red == ["brake"])


def test_red_is_underlined_on_the_screen_and_green_is_not(omegat):
    insert_match(omegat, CHANGED)
    for area in ("matches", "editor"):
        omegat.wait_for_appearance(area, "brake", "red", "underlined")
        omegat.wait_for_appearance(area, "Clean", "green", "plain")


def test_change_tooltip_escapes_markup(omegat):
    insert_match(omegat, MARKUP)
    for area in ("matches", "editor"):
        tooltip = omegat.read_tooltip(area, "60")
        assert "“60” is now" in tooltip
        assert "&lt;html&gt;&lt;u&gt;80" in tooltip and "<u>" not in tooltip
        omegat.dismiss_popups()


def test_user_text_does_not_reach_omegat_log(omegat):
    insert_match(omegat, CHANGED)
    assert "entry activated" in omegat.read_log()
    assert "timbre" not in omegat.read_log() and "brake" not in omegat.read_log()
    assert "at org.matchlight" not in omegat.read_log()
