import pytest
from tests.memories import create_example_memory, generate_cipher_units

from matchlight import Advisor, MatchlightError
from matchlight.memory.memory import Memory
from matchlight.qa.terms import tuning
from matchlight.qa.terms.concordance import look_up_phrase


def test_frequency_equals_naive_count_on_both_sides():
    units = generate_cipher_units(300)
    snapshot = Memory.learn(units).snapshot
    for source, target in units[:10]:
        word, translation = source.split()[0], target.split()[1]
        count = sum(word in other.split() for other, _ in units)
        for phrase, side in ((word, "source"), (translation, "target")):
            [term] = look_up_phrase(snapshot, phrase, side)
            assert (term.source, term.target, term.frequency) == (word, translation, count)
            assert [example.get_phrases() for example in term.examples] == [(word, translation)] * 3


def test_spans_count_code_points_and_the_target_side_follows_commits():
    advisor, unit = Advisor(create_example_memory()), ("🚲  Compruebe el freno delantero.", "🚲 Check the front brake.")
    before = advisor.terms("FRONT brake", "target")[0].frequency
    advisor.commit(*unit)
    [term] = advisor.terms("front brake", "target")
    assert term.frequency == before + 1
    assert (unit[0], (16, 31), (12, 23)) in [
        (example.source, example.source_span, example.target_span) for example in term.examples
    ]
    advisor.commit(unit[0], None, unit[1])
    assert advisor.terms("front brake", "target")[0].frequency == before


def test_phrase_does_not_match_across_units():
    snapshot = Memory.learn([("uno", "one"), ("dos", "two")]).snapshot
    assert look_up_phrase(snapshot, "one two", "target") == look_up_phrase(snapshot, "two two", "target") == []
    assert look_up_phrase(Memory().snapshot, "one", "target") == look_up_phrase(snapshot, " ", "target") == []


def test_an_unknown_side_is_refused():
    with pytest.raises(MatchlightError, match="side"):
        Advisor(Memory()).terms("uno", "left")


def test_entry_includes_rare_translations_and_reports_sampling(monkeypatch):
    memory = Memory.learn([*generate_cipher_units(100), *(("uno", f"one{letter}") for letter in "abcdefghijkl")])
    assert not look_up_phrase(memory.snapshot, "uno")
    entry = Advisor(memory).concordance("uno")
    assert len(entry.terms) == tuning.ENTRY_MAX_TERMS and not entry.sampled and not entry.examples
    monkeypatch.setattr(tuning, "ENTRY_MAX_OCCURRENCES", 5)
    entry = Advisor(memory).concordance("uno")
    assert entry.sampled and sum(term.frequency for term in entry.terms) == 5


def test_long_phrase_is_found_by_rarest_trigram():
    units = generate_cipher_units(100)
    source_prefix, target_prefix = "a b c ", "q r s "
    snapshot = Memory.learn(
        [*units, *((source_prefix + source, target_prefix + target) for source, target in units)]
    ).snapshot
    for source, target in units[:10]:
        assert look_up_phrase(snapshot, source_prefix + source, max_occurrences=5)[0].target == target_prefix + target


def test_phrase_with_discontiguous_translation_has_examples():
    units = generate_cipher_units(300)
    source, target = next(unit for unit in units if len(unit[0].split()) == 8)
    phrase = " ".join(source.split()[1:3])  # in the target, each of the two is swapped with its other neighbour
    entry = Advisor(Memory.learn(units)).concordance(phrase, "target")
    assert entry.side == "source" and not entry.terms
    assert (source, target, (phrase, "")) in [
        (example.source, example.target, example.get_phrases()) for example in entry.examples
    ]
