"""Colours land on the right letters in scripts whose characters do not map one to one onto the screen."""

from unicodedata import normalize

import pytest
from tests.e2e.omegat import run_omegat
from tests.e2e.projects import ACCENTS, EMOJI, FULL_WIDTH, RIGHT_TO_LEFT, create_scripts_project


@pytest.fixture(scope="module")
def module_window(tmp_path_factory):
    directory = tmp_path_factory.mktemp("omegat")
    # One project serves all, to save time. It is into Arabic, so that OmegaT adds its direction marks.
    project = create_scripts_project(directory / "project", "ar", [RIGHT_TO_LEFT, FULL_WIDTH, ACCENTS, EMOJI])
    with run_omegat(directory, project) as omegat:
        omegat.wait_until_learned()
        yield omegat


@pytest.fixture
def window(module_window):
    """Clear the translation afterwards, so that a failed test does not affect the next."""
    yield module_window
    module_window.clear_translation()


@pytest.mark.parametrize(
    ("case", "red"),
    [(RIGHT_TO_LEFT, "15"), (FULL_WIDTH, "１５"), (ACCENTS, "15"), (EMOJI, "15")],
    ids=["right to left with tags", "full-width digits", "decomposed accents", "emoji"],
)
def test_colours_are_on_the_right_letters(window, case, red):
    window.open_segment(case[0])
    window.wait(lambda screen: red in screen.matches.red and screen.suggestion.text)
    window.desktop.press("ctrl+r")
    target = normalize("NFC", case[1])  # as OmegaT reads it
    screen = window.wait(
        lambda screen: red in screen.editor.red and screen.editor.green == screen.matches.select_sentence(target).green
    )
    for name, area in (("matches", screen.matches), ("editor", screen.editor)):
        window.wait_for_appearance(name, red, "red", "underlined")
        window.wait_for_appearance(name, max(area.green, key=len), "green", "plain")


def test_pane_draws_a_tag_from_left_to_right_and_inserts_only_omegats_marks(window):
    window.open_segment(RIGHT_TO_LEFT[0])
    displayed = window.wait(lambda screen: "30" in screen.suggestion.get_words("NEW")).suggestion.first_line
    assert (
        window.locate_word("suggestion", "<").x
        < window.locate_word("suggestion", "b0").x
        < window.locate_word("suggestion", ">").x
    )
    number = window.locate_word("suggestion", "30")
    assert number.x + number.width + 1 < window.locate_word("suggestion", "وانتظر").x, "the space is between them"

    window.desktop.press("ctrl+r")
    match = window.wait(lambda screen: "15" in screen.editor.text).editor.text
    window.desktop.press("ctrl+shift+b")
    inserted = window.wait(lambda screen: "30" in screen.editor.text).editor.text
    assert "\u200e<b0>\u200e" in displayed
    # Later versions of OmegaT set off the source's numbers as they do its tags.
    assert inserted.replace("\u200f\u200e30\u200e\u200f", "30") == match.replace("15", "30")
