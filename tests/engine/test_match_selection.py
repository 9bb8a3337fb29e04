"""Matchlight's own output is no evidence. The texts are model-written."""

import pytest
from tests.memories import create_example_memory, get_hinted_words

from matchlight import Advisor, Match
from matchlight.advice import Suggestion
from matchlight.core.home import get_unrevised_directory
from matchlight.memory.memory import MATCH_LIMIT, Memory
from matchlight.memory.unrevised import StoredUnrevisedSuggestions
from matchlight.text.languages import LanguagePair

LANGUAGES = LanguagePair("es", "en")
REAR = "Compruebe el freno trasero antes de cada trayecto."
UNKNOWN = "Compruebe el chirimbolo trasero antes de cada trayecto."


@pytest.fixture
def advisor():
    return Advisor(create_example_memory(), languages=LANGUAGES)


def accept_suggestion(advisor, source):
    text = advisor.advise(source).suggestion.text
    advisor.commit(source, text)
    return text


def list_example_targets(advice):
    return [fragment.example.target for fragment in advice.suggestion.fragments if fragment.example]


@pytest.mark.parametrize("source", [REAR, UNKNOWN, " ".join([UNKNOWN, *[REAR] * 8])], ids=["sure", "unsure", "long"])
def test_a_pretranslation_changes_no_advice(advisor, source):
    matches = advisor.memory.search(REAR, limit=2)
    expected = advisor.advise(source, matches)
    advice = advisor.advise(source, [*matches, Match(source, expected.suggestion.text, machine=True)])
    assert (advice.suggestion, advice.matches[:2], advice.phrases) == (
        expected.suggestion,
        expected.matches,
        expected.phrases,
    )
    assert advice.matches[2].score == 1 and not get_hinted_words(advice.matches[2], "keep")


def test_a_match_that_pretranslations_displace_is_still_used(advisor):
    expected = advisor.advise(REAR).suggestion
    machine = [Match(f"{REAR} {index}", f"{expected.text} {index}", machine=True) for index in range(MATCH_LIMIT)]
    advice = advisor.advise(REAR, machine)
    assert (advice.suggestion.text, advice.suggestion.confidence) == (expected.text, expected.confidence)
    assert len(advice.matches) == MATCH_LIMIT and advice.suggestion.match is None and not advice.suggestion.removed


def test_a_doubtful_suggestion_is_no_evidence_until_it_is_revised(advisor):
    similar = UNKNOWN.replace("trasero", "delantero")
    expected = advisor.advise(similar).suggestion
    accepted = accept_suggestion(advisor, UNKNOWN)
    assert "chirimbolo" in accepted and advisor.advise(UNKNOWN).suggestion.text == accepted

    advice = advisor.advise(similar)
    [match] = [match for match in advice.matches if match.target == accepted]
    assert not get_hinted_words(match, "keep") and accepted not in list_example_targets(advice)
    assert (advice.suggestion.confidence, advice.suggestion.untranslated) == (
        expected.confidence,
        expected.untranslated,
    )
    assert not advisor.terms("chirimbolo")

    revised = "Check the rear gadget before each ride."
    advisor.commit(UNKNOWN, revised, replaces=accepted)
    assert revised in list_example_targets(advisor.advise(similar)) and not advisor.memory.unrevised.confidences


def test_a_confident_suggestion_serves_as_a_match_but_is_not_quoted(advisor):
    confidence = advisor.advise(REAR).suggestion.confidence
    accepted = accept_suggestion(advisor, REAR)
    advice = advisor.advise(REAR.replace("Compruebe", "Limpie"), [Match(REAR, accepted)])
    assert "rear" in get_hinted_words(advice.matches[0], "keep") and advice.suggestion.match == 0
    assert accepted not in list_example_targets(advice) and advice.suggestion.confidence <= confidence


@pytest.mark.parametrize("machine", [False, True])
def test_an_accepted_exact_match_counts_as_the_translators(machine):
    advisor, match = Advisor(Memory()), Match("Riegue los huertos.", "Water the orchards.", machine)
    assert advisor.advise(match.source, [match], drafts=[match.target]).suggestion.text == match.target
    advisor.commit(match.source, match.target)
    assert advisor.memory.snapshot.unit_count == 1


@pytest.mark.parametrize("content", [b"", b"\xff{", b"[]", b'{"a": 1}', b'{"1": 2}', b'{"-1": 0}'])
def test_a_malformed_file_of_unrevised_suggestions_is_ignored(home, tmp_path, content):
    unrevised, memory = StoredUnrevisedSuggestions(tmp_path), Memory()
    memory.set_unrevised(unrevised)
    unrevised.register_suggestion("Pare.", Suggestion("Stop.", 0.5))
    memory.commit("Pare.", "Stop.")
    unrevised.save()
    assert list(StoredUnrevisedSuggestions(tmp_path).confidences.values()) == [0.5]
    next(get_unrevised_directory().iterdir()).write_bytes(content)
    assert StoredUnrevisedSuggestions(tmp_path).confidences == {}
