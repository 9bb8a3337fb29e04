import os
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.providers.helpers import find_related_texts, get_draft_texts, needs_apertium

from matchlight.api.settings import Settings, load_settings, update_settings
from matchlight.providers.evidence import test_source as check_source
from matchlight.providers.services import SERVICES, apertium
from matchlight.providers.services.apertium import choose_mode
from matchlight.providers.services.base import ServiceError
from matchlight.text.languages import LanguagePair

pytestmark = [needs_apertium, pytest.mark.skipif(sys.platform != "linux", reason="reads /proc"), pytest.mark.slow]
FRAGMENTS = ["the red", "car", "of the", "he runs", "Joint Committee No", "duty", "blorf window", "see p.", "a [b] ^c$"]


def open_service(name="apertium", **settings):
    return closing(SERVICES[name](Settings(settings).get_service_options(name), LanguagePair("en", "es")))


def list_child_pids():
    return {pid for task in Path("/proc/self/task").iterdir() for pid in read_children(task)}


def read_children(task):
    try:
        return (task / "children").read_text().split()
    except OSError:  # the thread has ended
        return []


def create_mode_directory(directory, pipeline):
    (directory / "modes").mkdir()
    (directory / "modes" / "eng-spa.mode").write_text(pipeline + "\n")
    return {"apertium.folder": str(directory)}


@pytest.fixture(scope="module")
def running_service():
    with open_service() as service:
        service.translate(["start"])
        yield service


@pytest.fixture(scope="module")
def separate_outputs():
    """The output of a separate `apertium` process for each fragment."""
    outputs = [
        subprocess.check_output(["apertium", "-u", "eng-spa"], input=f"{fragment} .", text=True)
        for fragment in FRAGMENTS
    ]
    return [" ".join(output.lower().split()).removesuffix(" .") for output in outputs]


def test_batch_equals_separate_translations(running_service, separate_outputs):
    assert [text.lower() for text in running_service.translate(FRAGMENTS)] == separate_outputs
    assert running_service.translate(["of the", "blorf window"]) == ["del", "blorf ventana"]


def test_apy_batch_equals_separate_translations(apy_url, separate_outputs):
    with open_service("apy", **{"apy.url": apy_url}) as service:
        assert [text.lower() for text in service.translate(FRAGMENTS)] == separate_outputs


@given(st.lists(st.text() | st.text("[]\\/@<>^${}*#~+|. \0\n\uffffab"), max_size=4))
def test_no_text_disturbs_the_fragments_around_it(running_service, texts):
    first, *middle, last = running_service.translate(["the red car", *texts, "the house"])
    assert (first, len(middle), last) == ("el coche rojo", len(texts), "la casa")


def test_a_batch_larger_than_the_pipes(running_service):
    assert set(running_service.translate(["the house " * 25] * 400)) == {("la casa " * 25).strip()}


def test_pipeline_persists_restarts_and_leaves_no_process():
    before = list_child_pids()
    with open_service() as service:
        service.translate(["house"])
        started = list_child_pids() - before
        service.translate(["dog"])
        assert started and list_child_pids() - before == started
        pid = int(min(started))
        os.kill(pid, 9)
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        assert service.translate(["dog"]) == ["perro"]
        assert not list_child_pids() & started
    assert list_child_pids() == before
    with pytest.raises(ServiceError, match="closed"):
        service.translate(["dog"])


@pytest.fixture
def hanging_settings(tmp_path):
    """Settings for a language pair with a stage that never answers."""
    (tmp_path / "stall").write_text("#!/bin/sh\nexec sleep 600\n")
    (tmp_path / "stall").chmod(0o755)
    return create_mode_directory(tmp_path, f"apertium-pretransfer | {tmp_path / 'stall'} | apertium-pretransfer")


def test_hung_stage_is_killed_after_timeout(hanging_settings, monkeypatch):
    monkeypatch.setattr(apertium, "TIMEOUT_SECONDS", 0.5)
    before = list_child_pids()
    with open_service(**hanging_settings) as service:
        with pytest.raises(ServiceError, match="stopped answering"):
            service.translate(["house " * 50] * 1000)
        assert list_child_pids() == before


def test_close_interrupts_running_translation(hanging_settings):
    before = list_child_pids()
    with open_service(**hanging_settings) as service, pytest.raises(ServiceError):
        closer = threading.Timer(0.3, service.close)
        closer.start()
        service.translate(["house"])
    closer.join()
    assert list_child_pids() == before


def test_error_names_missing_pair_stage_or_program(tmp_path, monkeypatch):
    assert "no language pair from fi to en" in check_source("apertium", LanguagePair("fi", "en"), load_settings())[1]
    update_settings(create_mode_directory(tmp_path, "apertium-pretransfer | no-such-stage"))
    assert "no-such-stage" in check_source("apertium", LanguagePair("en", "es"), load_settings())[1]
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "is not installed" in check_source("apertium", LanguagePair("en", "es"), load_settings())[1]


def test_a_pair_with_one_direction_still_gives_evidence(tmp_path, evidence):
    update_settings(create_mode_directory(tmp_path, Path("/usr/share/apertium/modes/eng-spa.mode").read_text().strip()))
    source = evidence(mt=["apertium"])
    assert find_related_texts(source, "casa", "house") == {("casa", "house")}
    assert "from es-ES to en" in source.problems[0]


def test_translation_works_in_c_locale(monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    with open_service() as service:
        assert service.translate(["the song"]) == ["la canción"]


@pytest.mark.parametrize(
    ("source", "target", "mode"), [("es", "en-US", "spa-eng_US"), ("ES_es", "en-GB", "spa-eng"), ("es", "gl", "es-gl")]
)
def test_choose_mode_prefers_matching_region(source, target, mode):
    assert choose_mode({"spa-eng", "spa-eng_US", "es-gl"}, LanguagePair(source, target)) == mode


def test_norwegian_is_bokmal():
    assert choose_mode({"nno-swe", "nob-swe"}, LanguagePair("no-NO", "sv")) == "nob-swe"


@pytest.mark.parametrize("name", ["apertium", "apy"])
def test_a_draft_keeps_its_sentences_capitals_and_placeholders(evidence, apy_url, name):
    update_settings({"apy.url": apy_url})
    source = evidence(mt=[name])
    assert get_draft_texts(source, "El <b0>coche</b0> es rojo. La casa es azul.") == [
        "The car is red. The house is blue."
    ]
    assert get_draft_texts(source, "el archivo {casa} de /el/coche/rojo y %s") == [
        "the archive {casa} of /el/coche/rojo and %s"
    ]
