"""OmegaT as other users set it up: a dark theme, their own match template, and automatic insertion."""

import pytest
from tests.e2e.omegat import run_omegat
from tests.e2e.projects import CHANGED, NUMBER, create_bicycle_project

PREFERENCES = {
    "ext_tmx_match_template": "${id} ${targetText} [${diff}] ${score}%\n${targetText}",
    "wf_insertBestMatch": "true",
    "wf_minimalSimilarity": "70",
    "wf_explanatoryText": "[fuzzy] ",
    "wf_convertNumbers": "true",
}


@pytest.fixture(scope="module")
def window(tmp_path_factory):
    directory = tmp_path_factory.mktemp("omegat")
    with run_omegat(
        directory, create_bicycle_project(directory / "project"), preferences=PREFERENCES, dark=True
    ) as omegat:
        omegat.wait_until_learned()
        omegat.open_segment(CHANGED[0])
        yield omegat


def test_template_that_repeats_the_target_is_coloured_twice(window):
    matches = window.wait(lambda screen: screen.matches.red[:2] == ["brake", "brake"]).matches
    assert [mark.before[-10:] for mark in matches.marks if mark.text == "brake"][:2] == ["Clean the "] * 2


def test_automatically_inserted_match_is_coloured(window):
    editor = window.wait(lambda screen: screen.editor.red == ["brake"]).editor
    assert editor.text == f"[fuzzy] {CHANGED[1]}" and editor.green[0] == "Clean"


def test_colours_are_dark_on_a_dark_theme(window):
    for area in ("matches", "editor"):
        window.wait_for_appearance(area, "brake", "red", "underlined")
        window.wait_for_appearance(area, "Clean", "green", "plain")
        assert max(window.read_background_colour(area, "Clean")) < 128


def test_converted_number_is_not_red(window):
    window.open_segment(NUMBER[0])
    screen = window.wait(lambda screen: " 8 " in screen.editor.text and "screws" in screen.editor.green)
    assert "6" in screen.matches.red and screen.editor.red == [] and "8" not in screen.editor.green
