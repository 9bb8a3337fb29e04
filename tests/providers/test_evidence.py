"""Tests of enabling sources, the budget, the cache and asynchronous requests."""

import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from datetime import date

import pytest
from tests.providers.helpers import find_related_texts, join_translators, translate_fragments

from matchlight.api.settings import update_settings
from matchlight.core.errors import MatchlightError
from matchlight.core.home import get_cache_directory
from matchlight.providers import budget, translator


def test_a_service_is_off_until_it_is_switched_on(mock, evidence):
    server = mock("deepl")
    assert not evidence() and find_related_texts(evidence(), "casa", "house") == set()
    update_settings({"deepl.enabled": "true"})
    assert not evidence(mt=[])
    assert not server.requests
    assert find_related_texts(evidence(), "casa", "house") == {("casa", "house")}


def test_an_unknown_source_lists_the_known(evidence):
    with pytest.raises(MatchlightError, match="apertium, apy"):
        evidence(mt=["babel"])


@pytest.mark.slow
def test_no_heavy_library_is_imported_without_a_source_that_needs_it():
    script = (
        "import sys; from matchlight.providers.evidence import LanguagePair, open_evidence;"
        "from matchlight.api.settings import Settings;"
        "open_evidence(LanguagePair('es', 'en'), Settings(), mt=['apertium']);"
        "print({'requests', 'numpy', 'lxml'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_failing_source_does_not_affect_others(mock, evidence, tmp_path):
    (tmp_path / "terms.txt").write_text("perro\tdog\n")
    mock("deepl")
    mock("google").fault = 500, {}
    source = evidence(mt=["google", "deepl"], glossaries=[tmp_path / "terms.txt"])
    assert find_related_texts(source, "perro casa", "house dog") == {("perro", "dog"), ("casa", "house")}
    assert source.problems == ["Google Translate failed. (HTTP 500)"]


def test_either_direction_relates_and_both_sides_obey_the_length(mock, evidence, monkeypatch):
    mock("deepl")
    monkeypatch.setattr("tests.providers.mocks.ENGLISH", {"home": "casa", "garage": "casa del coche"})
    source = evidence(mt=["deepl"])
    expected = {("casa", "house"), ("casa", "home")}
    assert find_related_texts(source, "casa del coche", "house home garage", 2) == expected
    assert find_related_texts(source, "casa del coche", "house home garage", 3) == expected | {
        ("casa del coche", "garage")
    }


def test_numbers_and_tags_are_matched_without_request(mock, evidence):
    server = mock("deepl")
    assert find_related_texts(evidence(mt=["deepl"]), "<x1/> 25 %s", "%s 25", 1) == {("25", "25"), ("%s", "%s")}
    assert not server.requests


def test_each_fragment_is_paid_for_once(mock, evidence):
    server = mock("deepl")
    find_related_texts(evidence(mt=["deepl"]), "el coche el coche", "the car")
    find_related_texts(evidence(mt=["deepl"]), "el coche rojo", "the red car")
    assert len(server.translated) == len(set(server.translated))
    server.stop()
    assert ("coche", "car") in find_related_texts(evidence(mt=["deepl"], on_answer=print), "el coche", "the car")


def test_cache_is_separate_for_each_model(mock, evidence):
    mock("openai")
    assert translate_fragments(evidence(mt=["openai"]), "casa")
    update_settings({"openai.model": "large"})
    assert not translate_fragments(evidence(mt=["openai"]), "casa")


def test_budget_survives_cache_deletion_and_resets_monthly(mock, evidence, monkeypatch):
    server = mock("deepl")
    update_settings({"deepl.budget": "8"})
    assert translate_fragments(evidence(mt=["deepl"]), "casa")
    shutil.rmtree(get_cache_directory())
    source = evidence(mt=["deepl"])
    assert not translate_fragments(source, "coche")
    assert "budget of 8 characters" in source.problems[0]
    assert translate_fragments(evidence(mt=["deepl"]), "rojo")
    assert server.translated == ["casa", "rojo"]
    monkeypatch.setattr(budget, "date", type("Later", (), {"today": lambda: date(2999, 1, 1)}))
    assert translate_fragments(evidence(mt=["deepl"]), "coche")


def test_nothing_is_sent_if_the_budget_cannot_be_counted(mock, evidence, home):
    server, source = mock("deepl"), evidence(mt=["deepl"])
    (home / "characters-sent.sqlite").write_text("damaged" * 100)
    assert not translate_fragments(source, "casa") and not server.requests
    assert "characters-sent.sqlite" in source.problems[0]


def test_corrupt_cache_is_recreated(mock, evidence):
    server = mock("deepl")
    translate_fragments(evidence(mt=["deepl"]), "casa")
    (file,) = (get_cache_directory() / "translations").iterdir()
    file.write_text("damaged" * 100)
    for _ in range(2):
        source = evidence(mt=["deepl"])
        assert translate_fragments(source, "casa") == {("casa", "house")} and not source.problems
    assert server.translated == ["casa", "casa"]


def test_a_cache_that_cannot_be_written_is_reported(mock, evidence):
    mock("deepl")
    get_cache_directory().write_text("a file where the folder should be")
    source = evidence(mt=["deepl"])
    assert translate_fragments(source, "casa") == {("casa", "house")}
    assert "cannot be stored" in source.problems[0]


def test_a_locked_cache_is_not_waited_for(mock, evidence):
    server = mock("deepl")
    translate_fragments(evidence(mt=["deepl"]), "casa")
    (file,) = (get_cache_directory() / "translations").iterdir()
    source = evidence(mt=["deepl"], on_answer=lambda: None)
    with closing(sqlite3.connect(file)) as other_process:
        other_process.execute("BEGIN EXCLUSIVE")
        assert not translate_fragments(source, "casa")
    join_translators()
    assert translate_fragments(source, "casa") and server.translated == ["casa"]


def test_a_hung_service_delays_nothing_and_its_queue_keeps_the_newest(mock, evidence, monkeypatch):
    monkeypatch.setattr(translator, "MAX_QUEUED_FRAGMENTS", 5)
    server, answered = mock("deepl"), threading.Event()
    server.can_respond.clear()
    source = evidence(mt=["deepl"], on_answer=answered.set)
    assert not translate_fragments(source, "casa")
    assert server.request_received.wait(30)
    for number in range(100):
        assert not translate_fragments(source, f"w{number}")
    assert not answered.is_set()
    server.can_respond.set()
    join_translators()
    assert answered.is_set() and translate_fragments(source, "casa")
    assert server.translated == ["casa", "w99", "w98", "w97", "w96", "w95"]


def test_closing_does_not_wait_for_a_hung_service_and_sends_no_more(mock, evidence):
    server, answered = mock("deepl"), threading.Event()
    server.can_respond.clear()
    source = evidence(mt=["deepl"], on_answer=answered.set)
    translate_fragments(source, "casa")
    assert server.request_received.wait(30)
    translate_fragments(source, "coche")
    source.close()
    server.can_respond.set()
    join_translators()
    assert server.translated == ["casa"] and not answered.is_set()


def test_failure_is_reported_once_and_triggers_backoff(mock, evidence):
    server, calls = mock("deepl"), []
    server.fault = 429, {}
    source = evidence(mt=["deepl"], on_answer=lambda: calls.append(source.problems))
    for word in ("casa", "coche", "rojo"):
        assert not translate_fragments(source, word)
        join_translators()
    assert len(server.requests) == len(calls) == 1 and "too often" in calls[0][0]
