import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.memories import create_example_memory, generate_cipher_units

from matchlight import Match, MatchlightError
from matchlight.core import limits
from matchlight.memory.memory import Memory
from matchlight.text.edits import compute_fuzzy_score
from matchlight.text.tokens import tokenize


def compute_score(first, second):
    return compute_fuzzy_score(tokenize(first).words, tokenize(second).words)


@pytest.fixture(scope="module")
def dense_corpus():
    """Units and their memory, with many near neighbours and with repeated, frequent and rare words."""
    units = [
        (" ".join(word[: 1 + index % 2] for index, word in enumerate(source.split() * 2)), target)
        for source, target in generate_cipher_units(300)
    ]
    units += [
        (" ".join(word[:2] for word in source.split()), target) for source, target in generate_cipher_units(900, seed=1)
    ]
    memory = Memory.learn(units[:-60])
    for unit in units[-60:]:
        memory.commit(*unit)
    return list(dict.fromkeys(units)), memory


@pytest.mark.slow
@given(st.data(), st.sampled_from([0.1, 0.3, 0.5, 0.75]), st.sampled_from([1, 5, None]))
def test_search_gives_the_scores_of_a_full_scan(dense_corpus, data, threshold, limit):
    units, memory = dense_corpus
    words = " ".join(data.draw(st.sampled_from(units))[0] for _ in range(2)).split()
    query = " ".join(word for word in words if data.draw(st.booleans())) or "none"
    all_scores = sorted((compute_score(query, source) for source, _ in units), reverse=True)
    matches = memory.search(query, threshold=threshold, limit=limit)
    expected = [score for score in all_scores if score >= threshold - 1e-9][:limit]
    assert [compute_score(query, match.source) for match in matches] == expected


def test_a_commit_is_found_immediately_and_a_correction_withdraws_it():
    memory, source = create_example_memory(), "Engrase el eje pasante cada temporada."
    unit_count = len(memory)
    memory.commit(source, "Grease the axle each season.")
    memory.commit(source, "Grease the thru axle each season.", replaces="Grease the axle each season.")
    assert memory.search(source, threshold=1) == [Match(source, "Grease the thru axle each season.")]
    memory.commit(source, None, replaces="Grease the thru axle each season.")
    assert (memory.search(source, threshold=1), len(memory)) == ([], unit_count)


@pytest.mark.slow
def test_many_commits_make_few_indexes():
    memory, units = Memory(), generate_cipher_units(400)
    for unit in units * 2:
        memory.commit(*unit)
    assert len(memory) == 400 and len(memory.snapshot.indexes) <= 4


def test_empty_overlong_and_repeated_units_are_skipped():
    assert len(Memory.learn([("a", "b"), ("a ", "b"), (" ", "b"), ("a", "\u200f"), ("x " * 3000, "y")])) == 1


def test_a_memory_over_the_limit_is_rejected(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMORY_UNITS", 10)
    with pytest.raises(MatchlightError, match="more than 10 units"):
        Memory.learn(generate_cipher_units(11))


def test_the_word_list_has_words_that_are_not_delimited_by_spaces():
    words = Memory.learn([("a b c", "(Uno) dos/tres 1 000 . cuatro, cinco")]).snapshot.indexes[0].target_words
    assert words.keys.tolist() == [b"cinco", b"cuatro", b"dos", b"tres", b"uno"]
