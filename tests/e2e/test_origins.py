"""Where OmegaT took a match from decides whether it may be green and be reused. The text is model-written."""

import pytest
from tests.e2e.omegat import run_omegat
from tests.e2e.projects import write_project
from tests.tmx import write_tmx

# Each case is a match, and a segment of the job that differs from it in a number.
FUZZY = "Espere 15 minutos antes de abrir la tapa.", "Wait 15 minutes before closing the lid."
REVIEWED = "Gire la llave 15 veces hacia la derecha.", "Turn the key 15 times to the right."
MACHINE = "Cargue siempre esta batería durante 15 horas.", "Always charge this battery for 15 hours."
FOREIGN = "Nuestro taller ofrece 15 bicicletas nuevas hoy.", "Notre atelier propose 15 vélos neufs ce jour."
OLD_FUZZY = "Quedan 15 archivos por copiar al disco.", "There are 15 files left to delete from the disk."
OLD_REVIEWED = "Su contraseña caduca dentro de 15 días.", "Your password expires in 15 days."
CATALOGUE = '#, fuzzy\nmsgid "{}"\nmsgstr "{}"\n\nmsgid "{}"\nmsgstr "{}"\n'


def change_number(case):
    return case[0].replace("15", "30")


@pytest.fixture(scope="module")
def window(tmp_path_factory):
    directory = tmp_path_factory.mktemp("omegat")
    sources = [MACHINE[0], *map(change_number, [FUZZY, REVIEWED, MACHINE, FOREIGN, OLD_FUZZY, OLD_REVIEWED])]
    project = write_project(directory / "project", ("es", "en"), sources, {"mt/machine.tmx": [MACHINE]})
    write_tmx(project / "tm" / "french.tmx", [FOREIGN], ("es", "fr"))
    # Named like tm/mt, but not machine output.
    (project / "source" / "mt").mkdir()
    (project / "source" / "mt" / "strings.po").write_text(CATALOGUE.format(*FUZZY, *REVIEWED), encoding="utf-8")
    (project / "tm" / "strings.po").write_text(CATALOGUE.format(*OLD_FUZZY, *OLD_REVIEWED), encoding="utf-8")
    with run_omegat(directory, project, preferences={"keep_foreign_matches": "true"}) as omegat:
        omegat.wait(lambda screen: "learned" in screen.status)
        yield omegat


def get_advice(window, case):
    """Return the area of the match of `case`, and the suggestion's text."""
    window.open_segment(change_number(case))
    screen = window.wait(lambda screen: "15" in screen.matches.select_sentence(case[1]).red and screen.suggestion.text)
    return screen.matches.select_sentence(case[1]), screen.suggestion.first_line


def test_fuzzy_catalogue_entry_is_neither_green_nor_reused(window):
    match, suggestion = get_advice(window, FUZZY)
    assert match.green == [] and "closing" not in suggestion


def test_reviewed_catalogue_entry_is_green_and_reused(window):
    match, suggestion = get_advice(window, REVIEWED)
    assert match.green and suggestion == REVIEWED[1].replace("15", "30")


def test_only_reviewed_entry_of_catalogue_in_tm_is_green_and_reused(window):
    if window.probe("version").startswith("3."):
        pytest.skip("OmegaT 3.6 takes matches only from TMX")
    match, suggestion = get_advice(window, OLD_FUZZY)
    assert match.green == [] and "delete" not in suggestion
    match, suggestion = get_advice(window, OLD_REVIEWED)
    assert match.green and suggestion == OLD_REVIEWED[1].replace("15", "30")


def test_match_in_another_language_is_neither_green_nor_reused(window):
    match, suggestion = get_advice(window, FOREIGN)
    assert match.green == [] and "atelier" not in suggestion


def test_machine_output_is_green_once_the_translator_has_accepted_it(window):
    assert get_advice(window, MACHINE)[0].green == []
    window.open_segment(MACHINE[0])
    window.wait(lambda screen: MACHINE[1] in screen.matches.text and screen.suggestion.text)
    window.desktop.press("ctrl+r")
    window.wait(lambda screen: screen.editor.text == MACHINE[1])
    assert get_advice(window, MACHINE)[0].green
