"""Looking words up, inserting a translation and adding it to the glossary, with real keys."""

from tests.e2e.projects import CHANGED
from tests.e2e.test_typing import wait_for_translation

from matchlight.formats.glossary import read_glossary
from matchlight.text.languages import LanguagePair


def wait_for_concordance(omegat, start):
    return omegat.wait(lambda screen: screen.concordance.text.startswith(start) and screen.typing).concordance


def test_translation_of_source_words_is_inserted_at_previous_caret(omegat):
    omegat.open_segment(CHANGED[0])
    omegat.desktop.type("Clean the.")
    omegat.desktop.press("Left")
    wait_for_translation(omegat, "Clean the.")
    omegat.dismiss_popups()
    omegat.desktop.click(omegat.locate_word("source", "timbre"), count=2)
    omegat.wait(lambda screen: screen.selected == "timbre")
    omegat.desktop.press("F7")
    concordance = wait_for_concordance(omegat, "bell\u00a0(6)")
    assert concordance.get_words("TERM") == ["bell", *["timbre", "bell"] * 3] and "manual.tmx" in concordance.text
    omegat.desktop.press("shift+F7")
    wait_for_translation(omegat, "Clean the bell.")
    omegat.desktop.press("ctrl+z")
    omegat.wait(lambda screen: screen.editor.text == "Clean the." and not screen.concordance.text)


def test_target_and_typed_queries_work_and_only_shortcut_adds_to_glossary(omegat):
    glossary = omegat.project / "glossary" / "glossary.txt"
    glossary.write_text("casco\thelmet", encoding="utf-8")  # without a final newline
    try:
        omegat.open_segment(CHANGED[0])
        omegat.wait(lambda screen: screen.matches.red)
        omegat.desktop.press("ctrl+r", "alt+Prior", "F7")
        wait_for_concordance(omegat, "freno")
        omegat.desktop.press("Escape")
        omegat.wait(lambda screen: not screen.concordance.text)

        omegat.desktop.press("End", "F7")
        omegat.wait_for_focus("Matchlight look-up")
        omegat.desktop.press("Home", "ctrl+shift+Right", "Return")
        wait_for_concordance(omegat, "Clean")

        omegat.desktop.press("F7")
        omegat.wait_for_focus("Matchlight look-up")
        omegat.desktop.type("aceite ligero\n")
        wait_for_concordance(omegat, "light oil")
        assert glossary.read_text(encoding="utf-8") == "casco\thelmet"
        for message in ("Added", "already"):
            omegat.desktop.press("shift+F9")
            assert (
                omegat.wait(lambda screen, message=message: message in screen.concordance.text).editor.text
                == CHANGED[1]
            )
        assert read_glossary(glossary, LanguagePair("es", "en")) == [
            ("casco", "helmet"),
            ("aceite ligero", "light oil"),
        ]
    finally:
        glossary.write_text("")


def test_shortcuts_do_not_conflict_with_omegats(omegat):
    shortcuts = omegat.probe("shortcuts")
    assert "pressed F7" in shortcuts and len(shortcuts) > 40
    assert [keys for keys in omegat.probe("shortcuts", "Matchlight") if shortcuts.count(keys) > 1] == []
