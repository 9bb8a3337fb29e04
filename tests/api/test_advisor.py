import math
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.memories import EXAMPLE, create_example_memory, get_hinted_words, load_example_units

from matchlight import Advisor, Match, MatchlightError
from matchlight.engine.hints import methods
from matchlight.memory.memory import Memory
from matchlight.models.loading import load_hint_model

TEXT_FRAGMENTS = [
    "el ",
    "freno ",
    "the ",
    "Brake",
    " ",
    "<b0>",
    "</b0>",
    "%s",
    "1,5",
    "7 ",
    ".",
    "「",
    "漢字",
    "ภาษา",
    "😀",
    "\u200f",
    "\ud800",
    "\0",
    "İ",
    "_",
    "½",
]
texts = st.lists(st.sampled_from(TEXT_FRAGMENTS), max_size=9).map("".join)


@pytest.mark.slow
def test_the_python_example_in_the_docs():
    with Advisor.from_project(EXAMPLE) as advisor:
        advice = advisor.advise("Compruebe el freno trasero antes de cada trayecto.")
        assert get_hinted_words(advice.matches[0], "change") == ["front"]
        assert advice.suggestion.text == "Check the rear brake before each ride."
        assert advisor.terms("freno delantero")[0].target == "front brake"


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@settings(max_examples=300)
@given(
    texts,
    st.lists(st.builds(Match, texts, texts, st.booleans()), max_size=3),
    st.booleans(),
    st.sampled_from(["default", "alignment", "perceptron"]),
)
def test_any_text_gets_well_formed_advice(source, matches, learned, method):
    advisor = Advisor(create_example_memory() if learned else Memory(), model=load_hint_model(method))
    for match in matches[1:]:
        advisor.commit(match.source, match.target)
    advice = advisor.advise(source, matches)
    assert [match.target for match in advice.matches] == [match.target for match in matches]
    for match in advice.matches:
        assert all(0 <= word.start < word.end <= len(match.target) and 0 <= word.keep <= 1 for word in match.words)
        assert all(0 <= gap <= len(match.target) for gap in match.gaps)
    if suggestion := advice.suggestion:
        spans = suggestion.untranslated + suggestion.new + suggestion.doubtful
        assert all(0 <= start < end <= len(suggestion.text) for start, end in spans)
        assert math.isfinite(suggestion.confidence)


def test_a_segment_of_500_words_is_repaired():
    old, target = (" ".join(side) for side in zip(*load_example_units()[:66], strict=True))
    assert len(old.split()) >= 500
    advice = Advisor(create_example_memory()).advise(f"{old} Compruebe el freno trasero.", [Match(old, target)])
    assert len(get_hinted_words(advice.matches[0], "keep")) > 0.9 * len(advice.matches[0].words)
    assert advice.suggestion.text.endswith("rear brake.")


@pytest.mark.parametrize(
    ("source", "matches"),
    [("a " * 2001, []), ("a" * 20_001, []), ("a", [Match("a", "b")] * 51)],
)
def test_input_past_a_limit_is_refused(source, matches):
    with pytest.raises(MatchlightError, match="limit"):
        Advisor(Memory()).advise(source, matches)


@pytest.mark.slow
def test_threads_get_the_answers_that_one_thread_gets():
    advisor, sources = Advisor(create_example_memory()), [source[4:] for source, _ in load_example_units()[:24]]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(advisor.advise, sources)) == [advisor.advise(source) for source in sources]


@pytest.mark.slow
def test_suggest_gives_the_suggestion_of_advise_and_no_more():
    advisor = Advisor(create_example_memory())
    for source, _ in load_example_units()[::25]:
        changed = source.replace("la ", "esta ", 1) + " freno"
        brief, full = advisor.suggest(changed), advisor.advise(changed)
        assert brief.suggestion == full.suggestion and full.phrases and not brief.phrases


def test_the_first_colours_are_reused_for_the_suggestion_but_not_after_a_commit(monkeypatch):
    source, runs = "Compruebe el freno trasero antes de cada trayecto.", []
    expected, advisor = Advisor(create_example_memory()).advise(source), Advisor(create_example_memory())
    monkeypatch.setattr(
        methods,
        "compute_word_features",
        lambda comparison, real=methods.compute_word_features: runs.append(1) or real(comparison),
    )
    advisor.advise(source, suggest=False)
    assert advisor.advise(source) == expected and len(runs) == 1
    advisor.advise(source, suggest=False)
    advisor.commit("Una cebra.", "A zebra.")
    advisor.advise(source)
    assert len(runs) == 3
