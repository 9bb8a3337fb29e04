"""A match is edited without the mouse."""

from tests.e2e.projects import GAP, TWO_CHANGES

SOURCE, MATCH = TWO_CHANGES


def open_with_advice(omegat, source):
    omegat.open_segment(source)
    omegat.wait(lambda screen: screen.matches.marks and "Confidence" in screen.suggestion.text)


def press_and_expect(omegat, keys, text, selected=""):
    omegat.desktop.press(*keys.split())
    return omegat.wait(lambda screen: (screen.editor.text, screen.selected) == (text, selected))


def test_keys_select_and_replace_red_words(omegat):
    open_with_advice(omegat, SOURCE)
    press_and_expect(omegat, "ctrl+r alt+Next", MATCH, "brake")
    press_and_expect(omegat, "alt+Next", MATCH, "frame")
    press_and_expect(omegat, "alt+Prior", MATCH, "brake")
    first_replaced = MATCH.replace("brake", "bell")
    press_and_expect(omegat, "ctrl+shift+h", first_replaced, "bell")
    press_and_expect(omegat, "alt+Next ctrl+shift+h", first_replaced.replace("frame", "saddle"), "saddle")
    press_and_expect(omegat, "ctrl+z", first_replaced)
    omegat.wait(lambda screen: screen.editor.red == ["frame"] and "hurry" in screen.editor.green)
    press_and_expect(omegat, "End alt+Next 1", first_replaced.replace("frame", "1"))


def test_shortcut_cycles_through_replacements_and_original(omegat):
    open_with_advice(omegat, SOURCE)
    press_and_expect(omegat, "ctrl+r", MATCH)
    steps = ["brake"]
    while len(steps) == 1 or steps[-1] != "brake":
        omegat.desktop.press("ctrl+shift+h")
        screen = omegat.wait(lambda screen: screen.selected not in ("", steps[-1]))
        assert screen.editor.text == MATCH.replace("brake", screen.selected) and screen.selected not in steps[1:]
        steps.append(screen.selected)
    assert steps[1] == "bell"
    omegat.wait(lambda screen: screen.editor.red == ["brake", "frame"])


def test_all_red_words_are_deleted_in_one_undo_step(omegat):
    open_with_advice(omegat, SOURCE)
    press_and_expect(omegat, "ctrl+r ctrl+shift+BackSpace", "Inspect each and each with no hurry.")
    omegat.wait(lambda screen: "and" in screen.editor.green and not screen.editor.red)
    press_and_expect(omegat, "ctrl+z", MATCH)
    omegat.wait(lambda screen: screen.editor.red == ["brake", "frame"])


def test_caret_goes_to_a_gap(omegat):
    open_with_advice(omegat, GAP[0])
    press_and_expect(omegat, "ctrl+r alt+Next 1 space", GAP[1].replace("charger ", "charger 1 "))


def test_part_of_a_match_keeps_its_colours(omegat):
    open_with_advice(omegat, SOURCE)
    box = omegat.locate_word("matches", "each brake and")
    y = box.y + box.height // 2
    drag = ["mousemove", box.x + 1, y, "mousedown", 1, "mousemove", box.x + box.width - 1, y, "sleep", 0.1]
    omegat.desktop.run("xdotool", *drag, "mouseup", 1)
    omegat.desktop.press("ctrl+i")
    editor = omegat.wait(lambda screen: screen.editor.marks).editor
    assert (editor.text, editor.green, editor.red) == ("each brake and", ["each", "and"], ["brake"])
    omegat.focus_editor()
