import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.memories import generate_cipher_units

from matchlight.memory.alignment import hmm, training
from matchlight.memory.alignment.aligner import align_pairs
from matchlight.memory.memory import Memory
from matchlight.text.encoding import encode
from matchlight.text.tokens import tokenize


def enumerate_posteriors(emissions, null_emissions, jump_probabilities):
    """Return the posteriors by enumerating every alignment. None is a null link."""
    word_count, position_count = emissions.shape

    def get_jump_probability(step):
        return jump_probabilities[np.clip(step, -hmm.MAX_JUMP, hmm.MAX_JUMP) + hmm.MAX_JUMP]

    posteriors, total = np.zeros(emissions.shape), 0
    for links in itertools.product([None, *range(position_count)], repeat=word_count):
        probability, position = 1.0, 0
        for word, link in enumerate(links):
            if link is None:
                probability *= null_emissions[word]
                continue
            transition = (
                get_jump_probability(link - position)
                / sum(get_jump_probability(next_position - position) for next_position in range(position_count))
                if word
                else get_jump_probability(link + 1)
            )
            probability, position = probability * transition * emissions[word, link], link
        probability *= get_jump_probability(position_count - position)
        total += probability
        for word, link in enumerate(links):
            if link is not None:
                posteriors[word, link] += probability
    return posteriors / total


@pytest.mark.slow
@given(st.lists(st.tuples(st.integers(1, 4), st.integers(1, 4)), min_size=1, max_size=3), st.integers(0, 99))
def test_the_batched_hmm_agrees_with_enumeration(shapes, seed):
    rng = np.random.default_rng(seed)
    emissions, null_emissions, position_mask = (
        np.full((*shape, len(shapes)), fill, np.float32) for shape, fill in (((4, 4), 0), ((4,), 1), ((4,), 0))
    )
    for sentence, (word_count, position_count) in enumerate(shapes):
        emissions[:word_count, :position_count, sentence], null_emissions[:word_count, sentence] = (
            rng.random((word_count, position_count)),
            rng.random(word_count),
        )
        position_mask[:position_count, sentence] = 1
    jump_probabilities = hmm.compute_jump_probabilities(rng.integers(0, 50, 2 * hmm.MAX_JUMP + 1))
    actual = hmm.compute_posteriors(emissions, null_emissions, position_mask, jump_probabilities)
    for sentence, (word_count, position_count) in enumerate(shapes):
        expected = enumerate_posteriors(
            emissions[:word_count, :position_count, sentence], null_emissions[:word_count, sentence], jump_probabilities
        )
        assert actual[:word_count, :position_count, sentence] == pytest.approx(expected, abs=1e-4)


def get_best_links(memory, source, target):
    encoded = encode([source]), encode([target])
    alignment = align_pairs([(tokenize(source), tokenize(target))], *encoded, memory.snapshot.stem_lexicon)
    assert not any(side.items["confidence"].any() for side in encoded), "align_pairs modified its input"
    return [side.items["link"].tolist() for side in (alignment.source, alignment.target)]


@pytest.mark.parametrize("shard_cells", [1 << 24, 20_000])
def test_an_unseen_pair_is_aligned_in_both_directions(monkeypatch, shard_cells):
    monkeypatch.setattr(training, "_SHARD_CELLS", shard_cells)
    units = generate_cipher_units(520)
    memory = Memory.learn(units[:500])
    for source, target in units[500:]:
        assert get_best_links(memory, source, target) == [[index ^ 1 for index in range(len(source.split()))]] * 2


def test_cognates_numbers_and_tags_are_aligned_with_an_empty_memory():
    _, target_links = get_best_links(
        Memory(), "la situación política de 1.500 <x0/>", "<x0/> 1,500 political situation"
    )
    assert target_links == [5, 4, 2, 1]
