"""An open project stays in sync with its files and the settings, in a real daemon."""

import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from tests.daemon.harness import (
    MATCH,
    SOURCE,
    UNITS,
    find_descendants,
    generate_units,
    get_words_with_hint,
    is_alive,
    wait_until,
    write_project,
)
from tests.formats import samples
from tests.formats.samples import build_po, build_trans_unit, build_xliff, write_file
from tests.tmx import write_tmx

from matchlight import Advisor, Match
from matchlight.api.settings import update_settings
from matchlight.daemon import control
from matchlight.daemon.logs import get_log_path
from matchlight.memory.storage import list_cached_memories
from matchlight.models.files import WEIGHTS_DIRECTORY

pytestmark = pytest.mark.slow


def approximate_keep_probabilities(match):
    return pytest.approx([word["keep"] for word in match["words"]], abs=1e-3)


def compute_keep_probabilities(advisor):
    advice = advisor.advise(SOURCE, [Match(MATCH["source"], MATCH["target"])], suggest=False)
    return [word.keep for word in advice.matches[0].words]


def test_advice_equals_advisors_and_machine_output_is_never_green(window, project):
    assert window.wait_until_learned(30)["problems"] == []
    assert window.has_learned_colours()
    assert compute_keep_probabilities(Advisor.from_project(project)) == approximate_keep_probabilities(
        window.get_match_advice()
    )
    human, machine = str(project / "tm" / "a.tmx"), str(project / "tm" / "mt" / "b.tmx")
    assert get_words_with_hint(window.get_match_advice(match=MATCH | {"origins": ["", machine]}), "keep")
    for origins in ([machine], [machine, human], [f"{human},{machine}"]):
        assert get_words_with_hint(window.get_match_advice(match=MATCH | {"origins": origins}), "keep") == []


@pytest.mark.parametrize("mark", ["fuzzy", "foreign"])
def test_fuzzy_marked_or_foreign_match_is_never_green_and_never_reused(open_window, tmp_path, mark):
    window = open_window(write_project(tmp_path / "empty"))
    match = {"source": "el coche 5 está aquí hoy", "target": "car 5 is here today"}
    plain, marked = (
        window.send_request("advise", source=match["source"], matches=[match | {mark: value}], suggest=True)
        for value in (False, True)
    )
    assert get_words_with_hint(plain["matches"][0], "keep") and plain["suggestion"]["text"] == match["target"]
    assert not get_words_with_hint(marked["matches"][0], "keep") and "today" not in json.dumps(marked["suggestion"])


def test_commit_is_used_at_once_and_wakes_a_waiting_status(window, open_window, project):
    revision = window.wait_until_learned(30)["revision"]
    with ThreadPoolExecutor() as executor:
        pending_status = executor.submit(open_window(project).send_request, "status", after=revision)
        committed = window.send_request("commit", source="buenos días", target="good day")
        assert pending_status.result()["revision"] == committed["revision"] != revision
    window.send_request("commit", source="buenos días", target="good morning", replaces="good day")
    assert window.find_exact_targets("buenos días") == ["good morning"]
    window.send_request("commit", source="buenos días", target=None, replaces="good morning")
    assert window.find_exact_targets("buenos días") == []


@pytest.mark.windows
def test_changes_to_the_memories_are_noticed(window, project):
    window.wait_until_learned(30)
    write_tmx(project / "omegat" / "project_save.tmx", [*UNITS[1:], (UNITS[0][0], "corrected")])
    write_tmx(project / "tm" / "new.tmx", [("hola", "hello")])
    write_tmx(project / "tm" / "mt" / "machine.tmx", [("adiós", "bye")])
    (project / "tm" / "broken.tmx").write_text("not a memory")
    wait_until(lambda: window.find_exact_targets(UNITS[0][0]) == ["corrected"] and window.find_exact_targets("hola"))
    status = window.wait_for_status(lambda status: status["problems"] and status["learning"] is None)
    assert [problem["file"] for problem in status["problems"]] == [str(project / "tm" / "broken.tmx")]
    assert status["units"] == 31
    shutil.rmtree(project / "tm")
    (project / "omegat" / "project_save.tmx").unlink()
    assert window.wait_until_learned(0)["problems"] == []


def test_changes_to_the_project_file_are_noticed(open_window, tmp_path):
    project = write_project(tmp_path / "project", UNITS)
    (project / "omegat.project").write_text("<omegat><proj")
    window = open_window(project)
    window.wait_for_problem("omegat.project")
    assert window.has_colours()
    assert (
        get_words_with_hint(window.get_match_advice(match=MATCH | {"origins": [str(project / "tm/mt/a.tmx")]}), "keep")
        == []
    )
    write_project(project)
    assert window.wait_until_learned(30)["problems"] == []
    write_project(project, languages=("en", "es"))
    wait_until(lambda: window.find_exact_targets(UNITS[0][1]) == [UNITS[0][0]])


def test_unchanged_project_reopens_without_learning(window):
    window.wait_until_learned(30)
    window.send_request("close")
    control.stop_daemon()
    first = window.send_request("status")
    assert (first["units"], first["learning"]) == (30, None)
    assert get_log_path().read_text().count("Learned") == 1


def test_learning_has_low_priority_and_blocks_no_project(window, open_window, tmp_path):
    large_window = open_window(write_project(tmp_path / "big", generate_units(5000)))
    large_window.send_request("status")
    [learner] = wait_until(
        lambda: [process for process in find_descendants("learner_main") if process.nice() > os.nice(0)]
    )
    learner.suspend()
    assert large_window.has_colours()
    window.wait_until_learned(30)
    assert window.has_learned_colours()
    before = large_window.send_request("status")
    assert before["learning"]["stage"]
    learner.resume()
    assert large_window.wait_until_learned(5000)["revision"] != before["revision"]
    wait_until(lambda: not find_descendants("learner_main"))


def test_glossaries_are_loaded_automatically_and_reloaded(open_window, tmp_path):
    project = write_project(tmp_path / "project")
    window = open_window(project)
    baseline = approximate_keep_probabilities(window.get_match_advice())
    glossary = project / "glossary" / "glossary.txt"
    glossary.write_text("rojo\tred\ncoche\tcar\n")
    wait_until(lambda: [word["keep"] for word in window.get_match_advice()["words"]] != baseline)
    assert compute_keep_probabilities(Advisor.from_project(project)) == approximate_keep_probabilities(
        window.get_match_advice()
    )
    glossary.unlink()
    wait_until(lambda: [word["keep"] for word in window.get_match_advice()["words"]] == baseline)


def test_settings_take_effect_without_a_restart(open_window, tmp_path):
    window = open_window(write_project(tmp_path / "empty"))
    pairs = zip(generate_units(20), generate_units(20, seed=2), strict=True)
    cases = [
        (" ".join([*s.split()[:-2], other.split()[0]]), {"source": s, "target": t}) for (s, t), (other, _) in pairs
    ]

    def count_uncoloured_words():
        return sum(len(get_words_with_hint(window.get_match_advice(*case), None)) for case in cases)

    assert count_uncoloured_words()
    reply = window.send_request("settings", set={"hints.colour_all": "true", "deepl.key": "my-key"})
    assert "my-key" not in json.dumps(reply)
    assert not count_uncoloured_words()
    update_settings({"hints.colour_all": "false"})  # as `matchlight config` does
    wait_until(count_uncoloured_words)


def test_perceptron_file_selects_its_method_and_invalid_model_is_reported(window, project, tmp_path):
    window.wait_until_learned(30)
    default_advice = window.get_match_advice()
    model = shutil.copy(WEIGHTS_DIRECTORY / "perceptron.json", tmp_path / "my model.json")
    window.send_request("settings", set={"hints.model": str(model)})
    assert compute_keep_probabilities(
        Advisor.from_project(project, method="perceptron")
    ) == approximate_keep_probabilities(window.get_match_advice())
    model.write_text("{")
    window.wait_for_problem("own model is used instead")
    assert window.get_match_advice() == default_advice


@pytest.mark.skipif(not shutil.which("apertium"), reason="needs Apertium")
def test_apertium_refines_hints_and_exits_with_project(open_window, tmp_path):
    window = open_window(write_project(tmp_path / "empty"))
    assert window.send_request("test_source", name="apertium", source_lang="es", target_lang="en")["ok"]
    window.wait_until_learned(0)
    window.send_request("settings", set={"apertium.enabled": "true"})
    first = window.send_request("advise", source=SOURCE, matches=[MATCH])
    assert window.send_request("status", after=first["revision"])["revision"] != first["revision"]
    wait_until(lambda: window.get_match_advice() != first["matches"][0])
    processes = find_descendants()
    assert len(processes) > 1
    window.send_request("close")
    wait_until(lambda: not any(map(is_alive, processes)))


def test_monolingual_text_is_loaded_and_invalid_file_is_reported(window, project):
    window.wait_until_learned(30)
    text = project / "matchlight" / "target-text" / "style.txt"
    text.parent.mkdir(parents=True)
    text.write_bytes(b"caf\xe9")
    assert "style.txt" in wait_until(lambda: window.send_request("status")["problems"])[0]["message"]
    before = approximate_keep_probabilities(window.get_match_advice())
    text.write_text(f"{MATCH['target']}\n" * 500)
    wait_until(lambda: not window.send_request("status")["problems"])
    assert [word["keep"] for word in window.get_match_advice()["words"]] != before


def test_xliff_and_po_follow_project_segmentation_and_unsupported_files_are_reported(open_window, tmp_path):
    project = write_project(tmp_path / "project")
    write_file(project / "omegat.project", samples.build_project_file())
    write_file(project / "tm" / "a.xlf", build_xliff(build_trans_unit("Pare. Mire.", "Stop. Look.")))
    write_file(project / "tm" / "b.po", build_po('msgid "hola"\nmsgstr "hello"', "en"))
    other = write_file(project / "tm" / "c.sdltm", "")
    window = open_window(project)
    window.wait_until_learned(3)
    window.wait_for_problem("c.sdltm is a Trados memory")
    other.unlink()
    write_file(project / "omegat.project", samples.build_project_file("<sentence_seg>false</sentence_seg>"))
    assert window.wait_until_learned(2)["problems"] == []


def test_truncated_memory_keeps_its_units_only_temporarily(window, project):
    window.wait_until_learned(30)
    path = project / "omegat" / "project_save.tmx"
    path.write_bytes(b"")
    os.utime(path, (time.time() - 22,) * 2)
    window.wait_for_problem("empty")
    window.wait_until_learned(0)


def test_cache_of_deleted_project_is_purged_when_another_opens(window, project, open_window, tmp_path):
    window.wait_until_learned(30)
    assert list_cached_memories()
    shutil.rmtree(project)
    open_window(write_project(tmp_path / "next")).send_request("status")
    wait_until(lambda: not list_cached_memories())
