import pytest
from tests.daemon.harness import MATCH, UNITS, get_words_with_hint, wait_until, write_project
from tests.tmx import write_tmx

from matchlight import Advisor
from matchlight.api.settings import update_settings
from matchlight.core.home import get_unrevised_directory
from matchlight.daemon import control
from matchlight.jobs.estimate import SuggestedSegment
from matchlight.jobs.output import write_tmx as write_pretranslation
from matchlight.text.languages import LanguagePair

pytestmark = pytest.mark.slow

SOURCE = "el camión rojo está aquí"


def request_advice(window, source=SOURCE, **fields):
    return window.send_request("advise", source=source, suggest=True, **fields)


def test_a_pretranslation_in_any_directory_changes_no_advice(project, open_window):
    text = "the red camión is here"
    paths = project / "tm" / "mt" / "job.tmx", project / "tm" / "job.tmx"
    for path in paths:
        write_pretranslation(path, [SuggestedSegment(SOURCE, 5, text, 0.6)], LanguagePair("es", "en"))
    window = open_window(project)
    window.wait_until_learned(len(UNITS))
    expected = request_advice(window, matches=[MATCH])
    assert expected["suggestion"]["text"] == text
    for origin in (*paths, ""):
        match = {"source": SOURCE, "target": text, "origins": [str(origin)], "creator": "Matchlight"}
        advice = request_advice(window, matches=[MATCH, match])
        assert (advice["suggestion"], advice["matches"][0]) == (expected["suggestion"], expected["matches"][0])
        assert not get_words_with_hint(advice["matches"][1], "keep")


def test_an_unedited_suggestion_stays_weak_after_a_restart(window, project):
    window.wait_until_learned(len(UNITS))
    text = request_advice(window)["suggestion"]["text"]
    window.send_request("commit", source=SOURCE, target=text)
    [file] = wait_until(lambda: list(get_unrevised_directory().glob("*.json")))
    assert b"red" not in file.read_bytes()
    control.stop_daemon()
    write_project(project, [*UNITS, (SOURCE, text)])
    window.wait_until_learned(len(UNITS) + 1)

    similar = SOURCE.replace("rojo", "azul")
    assert not get_words_with_hint(window.get_match_advice(similar, {"source": SOURCE, "target": text}), "keep")
    assert request_advice(window)["suggestion"]["text"] == text
    with Advisor.from_project(project) as advisor:
        examples = [fragment.example for fragment in advisor.advise(similar).suggestion.fragments]
    assert any(examples) and all(example.target != text for example in examples if example)


def test_omegats_wrong_pairing_of_a_paragraph_is_replaced(project, open_window):
    paragraph = "No abra la tapa. Lave el filtro cada semana.", "Wash the filter every week. Do not open the cover."
    path = write_tmx(project / "tm" / "manual.tmx", [paragraph], segtype="paragraph")
    window = open_window(project)
    window.wait_until_learned(len(UNITS) + 2)
    match = {"source": "Lave el filtro cada semana.", "target": "Do not open the cover.", "origins": [str(path)]}
    advice = request_advice(window, match["source"], matches=[match])
    assert advice["suggestion"]["text"] == "Wash the filter every week."
    assert not get_words_with_hint(advice["matches"][0], "keep")


def test_the_setting_keeps_a_drafts_wording(window, project):
    source, draft = "el coche rojo está aquí hoy", "the crimson car is here today"
    window.wait_until_learned(len(UNITS))

    def get_text():
        return request_advice(window, source, drafts=[{"text": draft, "origin": "MT"}])["suggestion"]["text"]

    assert get_text() == "the red car is here today"
    update_settings({"drafts.keep_wording": "true"})
    wait_until(lambda: get_text() == draft)
    for keep_drafts, is_kept in (None, True), (False, False):
        with Advisor.from_project(project, keep_drafts=keep_drafts) as advisor:
            assert (advisor.advise(source, drafts=[draft]).suggestion.text == draft) is is_kept
