"""The daemon's capitals, spaces and word boundaries in the editor, for three languages. The text is model-written."""

from contextlib import contextmanager

import pytest
from tests.e2e.omegat import run_omegat
from tests.e2e.projects import fill_templates, write_project
from tests.e2e.test_concordance import wait_for_concordance
from tests.e2e.test_typing import wait_for_translation

TEMPLATES = {
    "tr": {"{}": "{}", "Check the {}.": "Lütfen {} kontrol edin.", "a new {}": "yeni bir {}"},
    "nl": {"{}": "{}", "Check the {}.": "Controleer het {}.", "a new {}": "een nieuw {}"},
    "zh": {"{}": "{}", "Check the {}.": "请检查{}。", "a new {}": "新{}"},
}
TERMS = {
    "tr": {"thread": "iplik", "brake": "fren", "saddle": "sele", "bell": "zil"},
    "nl": {"iron": "ijzer", "frame": "frame", "saddle": "zadel", "wheel": "wiel"},
    "zh": {"brake": "刹车", "battery": "电池", "tyre": "轮胎", "screen": "屏幕"},
}


@contextmanager
def open_project(directory, language, source):
    memory = fill_templates(TEMPLATES[language], TERMS[language])
    project = write_project(directory / "project", ("en", language), [source], {"memory.tmx": memory})
    with run_omegat(directory, project) as omegat:
        omegat.wait_until_learned()
        yield omegat


def look_up(omegat, phrase, expected):
    omegat.desktop.press("F7")
    omegat.wait_for_focus("Matchlight look-up")
    omegat.desktop.type(f"{phrase}\n")
    wait_for_concordance(omegat, expected)


@pytest.mark.parametrize(("language", "term", "capitalised"), [("tr", "thread", "İplik"), ("nl", "iron", "IJzer")])
def test_inserted_term_and_completion_get_the_languages_capital(tmp_path, language, term, capitalised):
    translation = TERMS[language][term]
    with open_project(tmp_path, language, f"Spare {term} is heavy.") as omegat:
        look_up(omegat, term, translation)
        omegat.desktop.press("shift+F7")
        wait_for_translation(omegat, capitalised)
        omegat.desktop.press("shift+F7")
        wait_for_translation(omegat, f"{capitalised} {translation}")

        omegat.clear_translation()
        omegat.desktop.type(translation[:2].upper())
        omegat.wait(lambda screen: capitalised in screen.completions)


def test_unspaced_script_is_inserted_word_by_word_and_without_spaces(tmp_path):
    with open_project(tmp_path, "zh", "Check the battery.") as omegat:
        omegat.wait(lambda screen: screen.suggestion.first_line == "请检查电池。")
        # While Alt is held the displayed suggestion is not replaced, so the steps do not depend on the completer.
        omegat.desktop.run("xdotool", "keydown", "alt")
        for expected in ("请", "请检查", "请检查电池"):
            omegat.desktop.press("Return")
            wait_for_translation(omegat, expected)
        omegat.desktop.run("xdotool", "keyup", "alt")
        look_up(omegat, "tyre", "轮胎")
        omegat.desktop.press("shift+F7")
        wait_for_translation(omegat, "请检查电池轮胎")
