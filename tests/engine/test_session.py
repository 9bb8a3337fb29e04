"""Sessions, match ids and trust statuses. The texts are model-written."""

from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import pytest
from tests.memories import create_example_memory, load_example_units

from matchlight import Advisor, Match
from matchlight.engine.context import RequestMatch
from matchlight.engine.pipeline import Pipeline
from matchlight.engine.screening import screen_matches
from matchlight.text.languages import LanguagePair

LANGUAGES = LanguagePair("es", "en")
FRONT = Match("Compruebe el freno delantero antes de cada trayecto.", "Check the front brake before each ride.")
REAR = Match("Compruebe el freno trasero antes de cada trayecto.", "Check the rear brake before each ride.")
BELL = Match("No use el timbre mientras circula.", "Do not use the bell while you ride.")
PADDING = [
    " ".join(side) + " "
    for side in zip(*[unit for unit in load_example_units() if unit[0][-1] == "."][:12], strict=True)
]


@pytest.fixture
def advisor():
    return Advisor(create_example_memory(), languages=LANGUAGES)


@pytest.fixture
def decoded_sources(monkeypatch):
    """The source of each part that is decoded during the test."""
    sources, decode = [], Pipeline._decode

    def record(pipeline, analysis, drafts):
        sources.append(analysis.comparison.new_source.text)
        return decode(pipeline, analysis, drafts)

    monkeypatch.setattr(Pipeline, "_decode", record)
    return sources


def pad(match):
    return Match(PADDING[0] + match.source, PADDING[1] + match.target)


@pytest.mark.slow
def test_typing_in_two_segments_by_turns_decodes_each_once(advisor, decoded_sources):
    for length in range(1, 20):
        for unit in REAR, BELL:
            assert advisor.advise(unit.source, typed=unit.target[:length]).suggestion.text.endswith(unit.target[-6:])
    assert decoded_sources == [REAR.source, BELL.source]


@pytest.mark.slow
def test_a_commit_ends_the_sessions(advisor):
    advisor.advise(REAR.source, typed="Check ")
    advisor.commit(REAR.source, "Check the back brake before each ride.")
    assert "back" in advisor.advise(REAR.source, typed="Check the ").suggestion.text


@pytest.mark.slow
@pytest.mark.parametrize("wrap", [lambda match: match, pad], ids=["short", "long"])
@pytest.mark.parametrize("first_typed", ["", "C"])
def test_changing_a_returned_advice_does_not_change_the_next(advisor, wrap, first_typed):
    source, matches = wrap(REAR).source, [wrap(FRONT)]
    typed = wrap(REAR).target[:-25]
    expected = deepcopy(Advisor(create_example_memory(), languages=LANGUAGES).advise(source, matches, typed=typed))
    advice = advisor.advise(source, matches, typed=first_typed and typed)
    for fragment in advice.suggestion.fragments:
        fragment.origin = "changed"
    advice.suggestion.text, advice.matches[0].words[0].hint = "changed", "change"
    advice.matches[0].changes[0].replacements.clear()
    advice.phrases.clear()
    assert advisor.advise(source, matches, typed=typed) == expected


@pytest.mark.slow
def test_threads_that_type_in_one_segment_get_the_answers_of_one_thread(advisor):
    def complete(length):
        return advisor.advise(REAR.source, typed=REAR.target[:length])

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(complete, range(1, 30))) == list(map(complete, range(1, 30)))


@pytest.mark.slow
@pytest.mark.parametrize("wrap", [lambda match: match, pad], ids=["short", "long"])
@pytest.mark.parametrize("typed_length", [0, 8])
def test_a_suggestion_names_its_match_by_the_index_in_the_request(advisor, wrap, typed_length):
    front = wrap(FRONT)
    matches = [Match("", ""), Match(front.source, front.target, machine=True), BELL, front]
    advice = advisor.advise(wrap(REAR).source, matches, typed=wrap(REAR).target[:typed_length])
    assert (advice.suggestion.text, advice.suggestion.match) == (wrap(REAR).target, 3)
    assert [match.target for match in advice.matches] == [match.target for match in matches]


@pytest.mark.parametrize(
    ("match", "expected"),
    [
        (RequestMatch(FRONT.source, FRONT.target), "trusted"),
        (RequestMatch.from_match(Match(FRONT.source, FRONT.target, machine=True)), "machine"),
        (RequestMatch(FRONT.source, FRONT.target, "fuzzy"), "fuzzy"),
        (RequestMatch(FRONT.source, FRONT.source), "untranslated"),
        (RequestMatch("No compruebe el freno delantero antes de cada trayecto.", FRONT.target), "stale"),
        (RequestMatch(FRONT.source, " "), "empty"),
    ],
)
def test_screening_gives_the_reason_for_distrust(match, expected):
    [screened] = screen_matches([match], create_example_memory().snapshot, LANGUAGES)
    assert (screened.status, screened.is_trusted) == (expected, expected == "trusted")
