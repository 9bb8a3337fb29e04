"""The contract of every bilingual source. A new service needs only a mock."""

import threading

import pytest
from tests.providers.helpers import MOCKED, find_related_texts, get_draft_texts, needs_apertium, translate_fragments

from matchlight.advice import Draft
from matchlight.api.setting_definitions import SERVICE_TITLES
from matchlight.api.settings import load_settings, update_settings
from matchlight.providers import evidence as evidence_module
from matchlight.providers.draft_context import DraftContext
from matchlight.text.languages import LanguagePair
from matchlight.text.tokens import tokenize

pytestmark = pytest.mark.slow


@pytest.fixture(
    params=[
        pytest.param(name, marks=needs_apertium if name == "apertium" else ()) for name in [*SERVICE_TITLES, "glossary"]
    ]
)
def name(request):
    return request.param


@pytest.fixture
def options(name, request, mock, tmp_path):
    if name == "glossary":
        (tmp_path / "terms.txt").write_text("coche\tcar\nrojo\tred\ncoche rojo\tred car\ncasa\thouse\n")
        return {"glossaries": [tmp_path / "terms.txt"]}
    if name == "apy":
        update_settings({"apy.url": request.getfixturevalue("apy_url"), "apy.fragments": "true"})
    elif name != "apertium":
        assert name in MOCKED
        mock(name)
    return {"mt": [name]}


def test_relates_sub_segments_whatever_their_case_and_order(evidence, options):
    source = evidence(**options)
    related = find_related_texts(source, "el Coche rojo", "the red CAR")
    assert related >= {("Coche", "CAR"), ("rojo", "red"), ("Coche rojo", "red CAR")}
    assert ("Coche", "red") not in related
    assert source and not source.problems


def test_relates_every_occurrence_in_every_pair(evidence, options):
    pairs = [(tokenize("casa"), tokenize("house or house")), (tokenize("casa"), tokenize("dog")), (tokenize(""),) * 2]
    assert evidence(**options).find_related_spans(pairs) == [[(0, 1, 0, 1), (0, 1, 2, 3)], [], []]


def test_translates_sub_segments_but_not_unknown_words(evidence, options, name):
    source = evidence(**options)
    assert translate_fragments(source, "coche rojo") == {("coche", "car"), ("rojo", "red"), ("coche rojo", "red car")}
    assert {translation.origin for translation in source.translate_subsegments(tokenize("casa"))} == {name}
    assert translate_fragments(source, "blorf") == set()


def test_special_characters_do_not_affect_other_fragments(evidence, options):
    source = evidence(**options)
    noise = 'a[b ^c$ <x1>d/@ {e} \\ f\0g\n\nh\uffff i\ud800 "j" & k* #l 猫 😀 ' + "m" * 5000
    assert {("casa", "house"), ("coche", "car")} <= find_related_texts(
        source, f"casa {noise} coche", f"house {noise} car"
    )
    assert not source.problems


def test_more_fragments_than_fit_in_one_request(evidence, options):
    filler = " ".join(f"zq{number}" for number in range(60))
    source = evidence(**options)
    assert {("casa", "house"), ("coche", "car")} <= find_related_texts(source, f"casa {filler} coche", "car house")
    assert not source.problems


def test_asynchronous_request_gives_same_result(evidence, options, name):
    answered = threading.Semaphore(0)
    source = evidence(**options, on_answer=answered.release)
    while ("casa", "house") not in find_related_texts(source, "casa", "house"):
        assert answered.acquire(timeout=30)


def test_service_drafts_segment_synchronously_and_asynchronously(evidence, options, name):
    if name == "glossary":
        assert get_draft_texts(evidence(**options), "coche rojo") == []
        return
    assert evidence(**options).get_drafts("coche rojo", DraftContext()) == [Draft("red car", name)]
    answered = threading.Event()
    source = evidence(**options, on_answer=answered.set)
    assert get_draft_texts(source, "coche rojo") == ["red car"] and get_draft_texts(source, "el coche") == []
    assert answered.wait(30) and get_draft_texts(source, "el coche") == ["the car"]


def test_special_characters_in_draft_cause_no_error(evidence, options):
    source = evidence(**options)
    get_draft_texts(source, 'a[b ^c$ <x1>d/@ {e} \\ f\0g\n\nh\uffff i\ud800 "j" & k* #l 猫 😀 </think>')
    assert not source.problems


def test_can_be_closed_twice(evidence, options):
    source = evidence(**options)
    before = find_related_texts(source, "casa", "house")
    source.close()
    source.close()
    assert find_related_texts(source, "casa", "house") == before


def test_a_working_service_passes_its_test(options, name):
    is_working, message = evidence_module.test_source(name, LanguagePair("es", "en-US"), load_settings())
    assert is_working == (name != "glossary"), message
