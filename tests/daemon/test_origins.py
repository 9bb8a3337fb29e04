import pytest
from tests.daemon.harness import UNITS, get_words_with_hint, write_project
from tests.formats.samples import ES_EN, build_tmx, build_trans_unit, build_tu, build_xliff, write_file

from matchlight.daemon.origins import is_excluded_entry, is_machine_output
from matchlight.formats.memories import open_memory
from matchlight.formats.project import read_project
from matchlight.memory.memory import Memory
from matchlight.text.languages import LanguagePair

pytestmark = pytest.mark.windows


@pytest.mark.parametrize(
    ("origins", "machine"),
    [
        ([], False),
        (["{}/tm/a.tmx"], False),
        (["{}/tm/mt/b.tmx"], True),
        (["{}/tm/mt/b.po"], True),
        (["{}/tm/mt/b.tmx", "{}/tm/a.tmx"], True),
        (["", "{}/tm/mt/b.tmx"], False),
        (["{}/tm/a.tmx", "{}/tm/mt/b.tmx"], False),
        (["mt/messages.po"], False),
        (["mt\\messages.po"], False),
        (["{}/source/mt/messages.po"], False),
        (["{}/tm/a.tmx,{}/tm/mt/b.tmx"], True),
        (["{}/tm/a.po,{}/tm/mt/b.tmx,{}/tm/c.tmx"], True),
        ([",{}/tm/mt/b.tmx"], True),
        (["{}/tm/a.tmx,,{}/tm/mt/b.tmx"], True),
        (["{}/tm/a.tmx,{}/tm/c.tmx", "{}/tm/mt/b.tmx"], False),
    ],
)
def test_machine_output_is_decided_by_any_file_of_first_origin(tmp_path, origins, machine):
    project = read_project(write_project(tmp_path / "manual, part 2"))
    assert is_machine_output([origin.replace("{}", str(project.directory)) for origin in origins], project) is machine


@pytest.mark.slow
def test_excluded_entry_is_never_green(project, open_window):
    finished, unfinished = ("el tren 5 está aquí", "train 5 is here"), ("el barco 5 está aquí", "ship 5 is here")
    entries = (
        build_trans_unit(*finished),
        build_trans_unit(*unfinished, target_attributes='state="needs-review-translation"'),
    )
    write_file(project / "tm/job.xlf", build_xliff(*entries))
    write_file(project / "tm/job.po", '#, fuzzy\nmsgid "{}"\nmsgstr "{}"\n'.format(*unfinished))
    write_file(project / "tm/mixed.tmx", build_tmx(build_tu(*finished), build_tu(*unfinished, ("es", "fr"))))
    write_file(project / "tm/plain.tmx", build_tmx(build_tu(*finished)))
    window = open_window(project)
    window.wait_until_learned(len(UNITS) + 1)

    def is_green(pair, origin):
        match = {"source": pair[0], "target": pair[1], "origins": [str(origin)]}
        return bool(get_words_with_hint(window.get_match_advice(pair[0].replace("5", "7"), match), "keep"))

    for origin in (project / "tm/job.xlf", project / "tm/job.po", project / "tm/mixed.tmx", "project/tm/job.po"):
        assert is_green(finished, origin) and not is_green(unfinished, origin)
    # A memory that is learned whole, a source file with a memory's name, and the project's own translations
    assert all(is_green(unfinished, origin) for origin in (project / "tm/plain.tmx", "job.po", ""))


@pytest.mark.parametrize(
    ("source", "target", "is_excluded"),
    [
        ("Pulse el botón rojo.", "Press the red button.", False),
        ("Pulse el <g0>botón</g0> rojo.", "Press the red<x1/><g0>button</g0>.", False),
        ("Abra la tapa.", "Open the lid.", False),
        ("Pulse el botón rojo. Cierre la puerta.", "Press the red button. Close the door.", False),
        ("Pulse el botón verde.", "Press the red button.", True),
        ("Pulse el botón rojo.", "Press the green button.", True),
        ("Pulse el botón", "Press the red button.", True),
        ("Pulse el botón rojo. Cierre la puerta.", "Press the red button. Open the door.", True),
    ],
)
def test_learned_entry_is_recognised_despite_tags_and_segmentation(source, target, is_excluded):
    units = [
        ("Pulse el botón rojo.", "Press the red button."),
        ("Cierre la puerta.", "Close the door."),
        ("Abra la tapa. Espere un poco.", "Open the lid. Wait. Not for long."),
    ]
    assert is_excluded_entry((source, target), Memory.learn(units), ES_EN) is is_excluded


@pytest.mark.parametrize(
    ("codes", "has_omitted"),
    [(["en", "zh-CN", "fr"], False), (["en"], False), (["en", "fr"], True), (["en", "zh-CN", "zh-TW"], True)],
)
def test_tmx_reports_entries_in_other_languages(tmp_path, codes, has_omitted):
    variants = "".join(f'<tuv xml:lang="{code}"><seg>2</seg></tuv>' for code in codes)
    content = build_tmx(build_tu("1", "1", ("en", "zh-CN")), f"<tu>{variants}</tu>")
    reader = open_memory(write_file(tmp_path / "a.tmx", content), LanguagePair("en", "zh-CN"))
    assert list(reader) and reader.has_omitted_translations is has_omitted
