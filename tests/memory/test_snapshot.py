import numpy as np
import pytest
from tests.memories import create_example_memory, load_example_units

from matchlight.memory.snapshot import Snapshot
from matchlight.memory.unit_index import LiveIndex, UnitIndex
from matchlight.memory.units import Units
from matchlight.text.encoding import encode, get_generalized_ids


def iter_statistics(snapshot, unit):
    """Yield every count that `snapshot` has for the words and n-grams of `unit`."""
    source, target = (encode([text]) for text in unit)
    occurrences = snapshot.sample_occurrences(source, np.array([10_000] * 3))
    yield from ([snapshot.unit_count, len(occurrences.unit)], occurrences.ngram_counts)
    for lexicon, field in ((snapshot.stem_lexicon, "stem"), (snapshot.word_lexicon, "word")):
        source_ids, target_ids = get_generalized_ids(source.items, field), get_generalized_ids(target.items, field)
        yield from (
            lexicon.get_link_counts(source_ids[:, None], target_ids),
            lexicon.get_source_totals(source_ids),
            lexicon.get_target_totals(target_ids),
        )
        yield from (lexicon.token_counts, lexicon.jump_counts)
    words, language_model = get_generalized_ids(target.items), snapshot.target_language_model
    yield from (language_model.get_unigram_totals(words), language_model.get_bigram_counts(words[:-1], words[1:]))
    yield language_model.get_trigram_counts(words[:-2], words[1:-1], words[2:])


@pytest.mark.parametrize("unit_index", range(0, 200, 13))
def test_excluding_units_gives_the_counts_of_an_index_built_without_them(unit_index):
    memory, unit, corrected = (
        create_example_memory(),
        load_example_units()[unit_index],
        load_example_units()[unit_index + 1],
    )
    memory.commit(unit[0].upper(), "Another translation.")
    memory.commit(corrected[0], "A correction.", replaces=corrected[1])
    live_units = Units.concatenate([part.index.units.select(part.live_mask) for part in memory.snapshot.parts])
    remaining = live_units.select(
        np.array([live_units.get_match(row).source.lower() != unit[0].lower() for row in range(len(live_units))])
    )
    subtracted, rebuilt = (
        memory.snapshot.exclude_source(unit[0]),
        Snapshot([LiveIndex.from_index(UnitIndex.build(remaining))]),
    )
    for probe in (unit, corrected):
        for actual, expected in zip(iter_statistics(subtracted, probe), iter_statistics(rebuilt, probe), strict=True):
            np.testing.assert_allclose(actual, expected, atol=1e-3)


def test_excluding_an_unknown_source_returns_the_same_snapshot():
    snapshot = create_example_memory().snapshot
    assert snapshot.exclude_source("Nada de esto.") is snapshot
