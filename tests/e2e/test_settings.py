import pytest
from tests.e2e.projects import CHANGED
from tests.tmx import write_tmx


@pytest.fixture
def dialog(omegat):
    omegat.open_segment(CHANGED[0])
    omegat.probe("menu", "Settings…")
    omegat.wait(lambda screen: len(screen.dialog) > 1)
    yield omegat
    omegat.dismiss_popups()
    omegat.run_matchlight("config", "reset", "colours.keep")


def test_chosen_colour_is_stored_and_shown_at_once(dialog):
    dialog.desktop.click(dialog.locate_control("colours.keep"))
    dialog.desktop.type("blue\n")
    dialog.wait(lambda screen: any("must be a colour" in text for text in screen.dialog))
    dialog.desktop.press("ctrl+a")
    dialog.desktop.type("#0000ff\n")
    dialog.wait(lambda screen: not screen.dialog and dialog.read_appearance("matches", "Clean") == ("blue", "plain"))
    assert "#0000ff" in dialog.run_matchlight("config", "show", "colours.keep")


def test_source_is_tested_in_the_projects_languages(dialog):
    dialog.desktop.click(dialog.locate_control("apertium.test"))
    dialog.wait(lambda screen: any(text.startswith("It works.") for text in screen.dialog))


def test_skipped_file_is_reported_with_reason(omegat):
    wrong_language_memory = omegat.project / "tm" / "german.tmx"
    write_tmx(wrong_language_memory, [("Bremse", "frein")], ("de", "fr"))
    try:
        omegat.wait(lambda screen: "1 problem" in screen.status)
        omegat.desktop.click(omegat.locate_control("Matchlight status"))
        details = omegat.wait(lambda screen: screen.dialog).dialog[0]
        assert "german.tmx" in details and "fr" in details.rpartition("german.tmx")[2]
    finally:
        wrong_language_memory.unlink()
    omegat.dismiss_popups()
    omegat.wait(lambda screen: "problem" not in screen.status)
