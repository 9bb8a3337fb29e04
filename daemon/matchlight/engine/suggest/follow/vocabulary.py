"""The target vocabulary of one segment, with the probability that each word translates each source word."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from matchlight.core.arrays import RaggedArray, find_sorted
from matchlight.engine.suggest.decode.fragment_scoring import PRECISION
from matchlight.engine.suggest.decode.nbest import NBestList
from matchlight.engine.suggest.follow import tuning
from matchlight.engine.suggest.merge.draft import AlignedDraft
from matchlight.memory.alignment.lexicon import OCCURRENCE_COUNT
from matchlight.memory.alignment.tuning import MIN_LINK_CONFIDENCE
from matchlight.memory.counts import CAPITAL_INSIDE, COUNT, INITIAL_COUNT, SPACE_BEFORE, LanguageModel
from matchlight.text.casing import fold_case
from matchlight.text.encoding import BOUNDARY_ID, SPACED, encode, get_generalized_ids, hash_word, is_atom
from matchlight.text.tokens import Segment, tokenize


class WordStatistics(NamedTuple):
    """[word]: its count in the memory, and the smoothed rates of a space before it and of a non-initial capital."""

    counts: np.ndarray
    space_rates: np.ndarray
    capitalised_rates: np.ndarray

    @classmethod
    def from_records(cls, records: np.ndarray, language_model: LanguageModel) -> Self:
        totals = language_model.get_unigram_totals(get_generalized_ids(records))
        non_initial_counts, is_spaced = totals[:, COUNT] - totals[:, INITIAL_COUNT], records["flags"] & SPACED > 0
        space_rates = (totals[:, SPACE_BEFORE] + 0.4 + 0.5 * is_spaced) / (non_initial_counts + 1)
        return cls(totals[:, COUNT], space_rates, (totals[:, CAPITAL_INSIDE] + 0.01) / (non_initial_counts + 0.015))


class Vocabulary:
    """The words of `texts` and of the example base. An ID is an index into `words`, or `len(words)` for any other."""

    def __init__(self, nbest_list: NBestList, texts: Sequence[Segment], drafts: Sequence[AlignedDraft]) -> None:
        """`texts` are complete translations of the segment. Only their atoms are kept, as those are the source's."""
        self.nbest_list, self.texts, self.examples = nbest_list, texts, nbest_list.base.extractor.target
        self.encoded, self._drafts = encode([text.text for text in texts]), drafts
        is_usable = ~is_atom(self.examples.items) & (nbest_list.base.row_weights[self.examples.row_indices] > 0)
        self._tokens = np.flatnonzero(is_usable)
        end_record = np.zeros(1, self.examples.items.dtype)
        end_record["word"] = BOUNDARY_ID
        records = np.concatenate([end_record, self.encoded.items, self.examples.items.take(self._tokens)])
        self.words, self._first_occurrences, ids = np.unique(records["word"], return_index=True, return_inverse=True)
        self.records, self.end_id = records.take(self._first_occurrences), int(ids[0])
        """`end_id` stands for the end of the translation."""
        self.example_ids = np.full(len(is_usable), len(self))
        self.example_ids[self._tokens] = ids[len(ids) - len(self._tokens) :]
        self.stems, self.stem_ids = np.unique(self.records["stem"], return_inverse=True)
        self.statistics = WordStatistics.from_records(self.records, nbest_list.base.snapshot.target_language_model)

    def __len__(self) -> int:
        return len(self.words)

    def get_ids(self, words: np.ndarray) -> np.ndarray:
        return find_sorted(self.words, words)

    def get_spelling(self, word_id: int) -> str:
        """Return the word as written at its first occurrence."""
        occurrence = int(self._first_occurrences[word_id]) - 1
        if occurrence < len(self.encoded.items):
            row = int(self.encoded.row_indices[occurrence])
            return self.texts[row].get_token(occurrence - self.encoded.starts[row])
        token = self._tokens[occurrence - len(self.encoded.items)]
        row = int(self.examples.starts.searchsorted(token, "right")) - 1
        return tokenize(self.nbest_list.base.get_example(row).target).get_token(token - self.examples.starts[row])

    @cached_property
    def local_words(self) -> dict[str, int]:
        """IDs by lowercase spelling, for `texts` and the rows up to `copy_row`, which the memory may lack."""
        base = self.nbest_list.base
        texts = [*self.texts, *(tokenize(base.get_example(row).target) for row in range(base.copy_row + 1))]
        words = sorted({word for text in texts for word in text.words})
        ids = self.get_ids(np.array([hash_word(word) for word in words], np.uint32)).tolist()
        return {fold_case(word): word_id for word, word_id in zip(words, ids, strict=True) if word_id < len(self)}

    @cached_property
    def valid_mask(self) -> np.ndarray:
        """[word]: false for the examples' masked errors, whose hashes belong to no real word."""
        mask = self.statistics.counts > 0
        mask[[self.end_id, *self.local_words.values()]] = True
        return mask

    @cached_property
    def translation_table(self) -> np.ndarray:
        """[word + 1, source word]: the probability that the word translates the source word.

        It is the maximum over the examples' links, the fragments, identical stems and the drafts' links.
        """
        base, phrase_table = self.nbest_list.base, self.nbest_list.phrase_table
        concordance, extractor, source_length = base.concordance, base.extractor, len(base.new_source)
        has_link = extractor.last_target[concordance.token_index] >= 0
        target_tokens = np.concatenate(
            [ends[concordance.token_index[has_link]] for ends in (extractor.first_target, extractor.last_target)]
        )
        cells = self.example_ids[target_tokens] * source_length + np.tile(concordance.query_position[has_link], 2)
        weights = np.tile(base.occurrence_weights[has_link], 2)
        sums = np.bincount(cells, weights, (len(self) + 1) * source_length).reshape(-1, source_length)
        totals = np.bincount(concordance.query_position, base.occurrence_weights, source_length)
        table = (sums / (2 * totals + 0.2)).astype(np.float32)
        tokens = phrase_table.tokens.items
        precision = self.nbest_list.fragment_scores[phrase_table.tokens.row_indices, PRECISION]
        is_aligned = tokens["position"] >= 0
        np.maximum.at(
            table,
            (self.get_ids(tokens["word"][is_aligned]), tokens["position"][is_aligned]),
            precision[is_aligned] ** 0.5,
        )
        equal_stems = self.records["stem"][:, None] == base.query["stem"]
        table[:-1] = np.maximum(table[:-1], equal_stems * (0.1 + is_atom(base.query)))
        for draft in self._drafts:
            confident_records = draft.records[draft.records["confidence"] >= MIN_LINK_CONFIDENCE]
            np.maximum.at(
                table,
                (self.get_ids(confident_records["word"]), confident_records["link"]),
                tuning.DRAFT_LINK_PROBABILITY,
            )
        table[-1] = 0
        return table

    def compute_stem_translations(self, records: np.ndarray) -> np.ndarray:
        """Return [record, source word]: translation probabilities by stem, from the vocabulary and the whole memory."""
        base, stems = self.nbest_list.base, get_generalized_ids(records, "stem")
        link_counts = base.snapshot.stem_lexicon.get_link_counts(
            get_generalized_ids(base.query, "stem"), stems[:, None]
        )
        counts = np.minimum(
            base.snapshot.stem_lexicon.get_target_totals(stems)[:, OCCURRENCE_COUNT, None], self._source_stem_counts
        )
        lexicon_probabilities = np.minimum(link_counts / (counts + 1), 1) * ~is_atom(records)[:, None]
        return np.maximum(self._stem_translation_table[find_sorted(self.stems, records["stem"])], lexicon_probabilities)

    def append_end_ids(self, rows: RaggedArray, ids: np.ndarray) -> RaggedArray:
        """Return `ids`, split into rows as in `rows`, with `end_id` appended to each row."""
        return RaggedArray.from_lengths(rows.lengths + 1, np.insert(ids, rows.starts[1:], self.end_id))

    @cached_property
    def _source_stem_counts(self) -> np.ndarray:
        base = self.nbest_list.base
        totals = base.snapshot.stem_lexicon.get_source_totals(get_generalized_ids(base.query, "stem"))
        return totals[:, OCCURRENCE_COUNT]

    @cached_property
    def _stem_translation_table(self) -> np.ndarray:
        words, positions = np.nonzero(self.translation_table)
        table = np.zeros((len(self.stems) + 1, self.translation_table.shape[1]), np.float32)
        np.maximum.at(table, (self.stem_ids[words], positions), self.translation_table[words, positions])
        return table
