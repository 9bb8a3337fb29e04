import numpy as np
import pytest
from tests.memories import generate_cipher_units

from matchlight.memory.alignment import tuning
from matchlight.memory.alignment.lexicon import CombinedLexicon
from matchlight.memory.alignment.passages import Passages, find_cuts
from matchlight.memory.memory import Memory
from matchlight.text.encoding import encode
from matchlight.text.pauses import COMMA_PAUSE, STOP_PAUSE, compute_pauses


def build_paragraphs(units, size, terminator):
    return [
        tuple(" ".join(text + terminator for text in side) for side in zip(*units[start : start + size], strict=True))
        for start in range(0, len(units), size)
    ]


def compute_link_accuracy(memory, row):
    """Return the fraction of correct source links. The cipher swaps the two words of each pair."""
    records = memory.snapshot.indexes[-1].units.source[row]
    words = np.flatnonzero(records["word"] != encode(["."]).items["word"][0])
    return (records["link"][words] == words[np.arange(len(words)) ^ 1]).mean()


@pytest.mark.slow
@pytest.mark.parametrize("terminator", [".", ""])
def test_the_links_of_long_units_are_learned(terminator):
    memory = Memory.learn(build_paragraphs(generate_cipher_units(1200), 100, terminator))
    assert compute_link_accuracy(memory, 3) > 0.95


def test_a_long_commit_is_aligned_with_the_existing_lexicon():
    memory = Memory.learn(generate_cipher_units(400))
    memory.commit(*build_paragraphs(generate_cipher_units(600)[400:], 200, "")[0])
    assert compute_link_accuracy(memory, 0) > 0.95


@pytest.mark.parametrize(
    "texts", [("a " * 2000, "b"), ("a", "b " * 2000), ("." * 9000, "." * 5000), ("a b. " * 500,) * 2]
)
def test_no_passage_is_long_and_every_link_stays_in_its_unit(texts):
    sides = encode(texts[:1]), encode(texts[1:])
    passages = Passages.from_cuts(*sides, find_cuts(*sides, np.ones(1, bool), CombinedLexicon()))
    assert max(passages.source.lengths.max(), passages.target.lengths.max()) <= tuning.MAX_PASSAGE_LENGTH
    units = Memory.learn([texts]).snapshot.indexes[0].units
    assert units.source.items["link"].max() < len(units.target.items)
    assert units.target.items["link"].max() < len(units.source.items)


def test_a_pause_follows_closing_quotes_and_tags():
    pauses = compute_pauses(encode(['He said "stop." Then, <b0>go.</b0> Now']).items)
    assert {boundary: strength for boundary, strength in enumerate(pauses.tolist()) if strength} == {
        6: STOP_PAUSE,
        8: COMMA_PAUSE,
        12: STOP_PAUSE,
    }
