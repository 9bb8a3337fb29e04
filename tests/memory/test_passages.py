import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.memories import load_example_units

from matchlight import Advisor
from matchlight.memory.concordance import Concordance
from matchlight.memory.memory import Memory
from matchlight.text.encoding import encode

UNITS = [unit for unit in load_example_units() if unit[0].endswith(".")]
PARAGRAPHS = [tuple(map(" ".join, zip(*UNITS[start : start + 20], strict=True))) for start in range(0, len(UNITS), 20)]


def test_a_request_reads_sentences_of_a_memory_of_paragraphs():
    snapshot = Memory.learn(PARAGRAPHS).snapshot
    concordance = Concordance.find(encode(["Lea este manual"]), snapshot, np.array([5, 5, 5]))
    assert np.median(concordance.source.lengths) < 30
    assert UNITS[6] in {(match.source, match.target) for match in map(snapshot.get_match, concordance.units)}


@pytest.mark.slow
def test_a_new_paragraph_gets_the_sentences_of_old_ones():
    source, target = map(" ".join, zip(*UNITS[5:150:14], strict=True))
    memory = Memory.learn(PARAGRAPHS[1:])
    memory.commit(*PARAGRAPHS[0])
    assert Advisor(memory).advise(source, []).suggestion.text == target


def test_a_withdrawn_paragraph_has_no_passages():
    snapshot = Memory.learn(PARAGRAPHS).snapshot
    query = encode([UNITS[6][0]])
    assert snapshot.search_with_passages(query, 0.9, 1)
    assert not snapshot.exclude_source(PARAGRAPHS[0][0]).search_with_passages(query, 0.9, 1)


FRAGMENTS = [
    *"ab .,;-{}/@:%5。字",
    " ",
    " the ",
    ". ",
    " p.m.",
    "5 pm",
    "{n, plural, one {",
    "www.a.com",
    "ภาษาไทย",
    "\u200f",
    "<b0>",
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS), min_size=10, max_size=40).map(lambda parts: "".join(parts) * 30 + "a")


@pytest.mark.slow
@settings(max_examples=40, deadline=None)
@given(TEXTS, TEXTS)
def test_a_passages_text_has_the_passages_tokens(source, target):
    snapshot = Memory.learn([(source, target)]).snapshot
    concordance = Concordance.find(encode([source[:60]]), snapshot, np.array([30, 0, 0]))
    for row, match in enumerate(map(snapshot.get_match, concordance.units)):
        for side, other, text in (
            (concordance.source, concordance.target, match.source),
            (concordance.target, concordance.source, match.target),
        ):
            assert side[row]["stem"].tolist() == encode([text]).items["stem"].tolist()
            assert 0 <= side[row]["link"].min() <= side[row]["link"].max() < len(other[row])
