"""An immutable view of the memory: several indexes combined, without their withdrawn units."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from matchlight.advice import Match, Side
from matchlight.core.arrays import RaggedArray, concatenate_ranges, mark_run_starts
from matchlight.memory import tuning
from matchlight.memory.alignment.lexicon import CombinedLexicon
from matchlight.memory.counts import NO_MONOLINGUAL_MODELS, LanguageModel, MonolingualModels
from matchlight.memory.search_indexes import WordList
from matchlight.memory.unit_index import LiveIndex, PassageIndex, UnitIndex
from matchlight.memory.units import hash_sources
from matchlight.memory.word_errors import WordErrors
from matchlight.text.edits import compute_fuzzy_score
from matchlight.text.encoding import encode

UnitDefect = Literal["misaligned", "untranslated"]


class Occurrences(NamedTuple):
    """Occurrences of a query's words in the memory's sources. The first three arrays have shape [occurrence]."""

    query_position: np.ndarray
    unit: np.ndarray
    offset: np.ndarray
    """The word's position in its unit."""
    ngram_counts: np.ndarray
    """[query position, 3]: the total counts, before sampling, of the unigram, bigram and trigram that start there."""


class Snapshot:
    """Combines `parts` into one memory. IDs number the units of each index in order, and then the passages."""

    def __init__(
        self, parts: Sequence[LiveIndex] = (), monolingual_models: MonolingualModels = NO_MONOLINGUAL_MODELS
    ) -> None:
        self.parts, self.monolingual_models = tuple(parts), monolingual_models
        self.indexes, self.live_masks = [part.index for part in parts], [part.live_mask for part in parts]
        self.counts = [counts for part in parts for counts in part.counts]
        self.stem_lexicon = CombinedLexicon(counts.stem_lexicon for counts in self.counts)
        self.word_lexicon = CombinedLexicon(counts.word_lexicon for counts in self.counts)
        self.target_language_model = LanguageModel(
            [*(counts.target_ngrams for counts in self.counts), *monolingual_models.target]
        )
        self.unit_offsets = np.cumsum([0, *map(len, self.indexes)])
        # A unit has at most twice as many passages as cuts.
        sizes = [*map(len, self.indexes), *(2 * len(index.units.cuts.items) for index in self.indexes)]
        self._id_offsets = np.cumsum([0, *sizes])
        self.unit_count = sum(int(np.count_nonzero(live_mask)) for live_mask in self.live_masks)

    def exclude_units(self, digests: Sequence[int]) -> "Snapshot":
        """Return a snapshot without the units in `digests` or their counts. The other units are not realigned."""
        digest_array = np.array(list(set(digests)), np.uint64)
        return self._exclude_rows([index.by_digest[digest_array] for index in self.indexes])

    def exclude_source(self, source: str) -> "Snapshot":
        """Return a snapshot without any unit whose source is `source`, ignoring case and spacing."""
        query = encode([source])
        if not len(query.items):
            return self
        key = hash_sources(query)
        return self._exclude_rows([index.by_source[key] for index in self.indexes])

    def _exclude_rows(self, rows: list[np.ndarray]) -> "Snapshot":
        if not any(map(len, rows)):
            return self
        return Snapshot(
            [part.exclude_rows(part_rows) for part, part_rows in zip(self.parts, rows, strict=True)],
            self.monolingual_models,
        )

    def __contains__(self, digest: int) -> bool:
        digest_array = np.array([digest], np.uint64)
        return any(part.live_mask[part.index.by_digest[digest_array]].any() for part in self.parts)

    def get_defects(self, digests: Sequence[int]) -> list[UnitDefect | None]:
        """Return why each unit in `digests` is not trusted, or None for a unit that is trusted or absent."""
        digest_array, defects = np.array(digests, np.uint64), dict[int, UnitDefect]()
        for index in self.indexes:
            rows = index.by_digest[digest_array]
            for row in rows[~index.is_trusted(rows)].tolist():
                defects[int(index.units.digests[row])] = "misaligned" if index.misaligned_mask[row] else "untranslated"
        return [defects.get(digest) for digest in digests]

    def find_word_errors(
        self, source: RaggedArray, target: RaggedArray, get_target_text: Callable[[int], str]
    ) -> WordErrors:
        """Return the word errors of aligned sentences, which need not be in the memory."""
        errors = WordErrors.find(source, target, self.counts, get_target_text)
        for index in self.indexes:
            errors = errors.exclude_pairs(index.accepted_word_pairs, source, target)
        return errors

    def is_trusted(self, unit: int) -> bool:
        """Return whether `unit` is neither untranslated nor misaligned."""
        index_number = int(self._id_offsets.searchsorted(unit, "right")) - 1
        return bool(self._get_index(index_number).is_trusted(unit - self._id_offsets[index_number]))

    def list_trusted_units(self) -> np.ndarray:
        """Return the IDs of all trusted units that are not withdrawn."""
        masks = [part.live_mask & part.index.is_trusted(np.arange(len(part.index))) for part in self.parts]
        return np.flatnonzero(np.concatenate([np.zeros(0, bool), *masks]))

    def sample_units_with_word(self, word: int, side: Side, limit: int) -> list[int]:
        """Return an evenly spaced sample of at most `limit` trusted units that have the word ID `word` on `side`."""
        units = [np.zeros(0, int)]
        for part, offset in zip(self.parts, self.unit_offsets, strict=False):
            rows = part.index.find_rows_with_word(word, side)
            units.append(rows[part.live_mask[rows]] + offset)
        unit_ids = np.concatenate(units)
        return unit_ids[:: -(-len(unit_ids) // limit) or 1].tolist()

    def get_match(self, unit: int, *, entire_unit: bool = False) -> Match:
        """Return the texts of a unit or passage. With `entire_unit`, a passage gives its whole unit, which is
        faster.
        """
        index_number = int(self._id_offsets.searchsorted(unit, "right")) - 1
        index, row = self._get_index(index_number), int(unit - self._id_offsets[index_number])
        return index.get_unit_match(row) if entire_unit and isinstance(index, PassageIndex) else index.get_match(row)

    def _get_index(self, index_number: int) -> UnitIndex | PassageIndex:
        return (
            self.indexes[index_number]
            if index_number < len(self.indexes)
            else self.indexes[index_number - len(self.indexes)].passages
        )

    def find_words_by_prefix(self, prefix: str) -> WordList | None:
        """Return the target words that start with the folded `prefix`, or None if the memory is empty.

        Their `rows` are unit IDs, and may refer to withdrawn units.
        """
        parts = (index.target_words.filter_by_prefix(prefix) for index in self.indexes)
        word_lists = [
            replace(part, rows=part.rows + offset) for part, offset in zip(parts, self.unit_offsets, strict=False)
        ]
        return WordList.concatenate(word_lists) if word_lists else None

    def get_examples(self, units: np.ndarray) -> tuple[RaggedArray, RaggedArray]:
        """Return the sources and the targets of the ascending IDs `units`, with their word errors masked."""
        if not len(units):
            return encode([]), encode([])
        boundaries = units.searchsorted(self._id_offsets).tolist()
        parts = [
            self._get_index(index_number).get_examples(units[start:end] - self._id_offsets[index_number])
            for index_number, (start, end) in enumerate(pairwise(boundaries))
            if start < end
        ]
        sources, targets = zip(*parts, strict=True)
        return RaggedArray.concatenate(sources), RaggedArray.concatenate(targets)

    def search(self, query: RaggedArray, threshold: float, limit: int | None) -> list[tuple[int, float]]:
        """Return the best `(unit ID, fuzzy-match score)` pairs for the one row of `query`. Later indexes win ties."""
        hits = []
        for index, live_mask, offset in reversed(
            list(zip(self.indexes, self.live_masks, self.unit_offsets, strict=False))
        ):
            rows, scores = index.fuzzy_index.search(index.units.source, query, threshold, limit, live_mask)
            hits += list(zip((rows + offset).tolist(), scores.tolist(), strict=True))
        return sorted(hits, key=lambda hit: -hit[1])[:limit]

    def search_with_passages(self, query: RaggedArray, threshold: float, limit: int) -> list[tuple[int, float]]:
        """Extend `search` to passages. Only the passages that share the most n-grams with `query` are scored."""
        hits = self.search(query, threshold, limit)
        if self._id_offsets[-1] == self.unit_offsets[-1]:
            return hits
        sampled_ids = self.sample_occurrences(query, np.array(tuning.PASSAGE_SAMPLE_SIZES), passages=True).unit
        passages, shared_counts = np.unique(sampled_ids[sampled_ids >= self.unit_offsets[-1]], return_counts=True)
        passages = np.sort(passages[np.argsort(-shared_counts, kind="stable")[: tuning.MAX_SCORED_PASSAGES]])
        sources, words = self.get_examples(passages)[0], query.items["word"].tolist()
        scores = (compute_fuzzy_score(sources[row]["word"].tolist(), words) for row in range(len(passages)))
        hits += [hit for hit in zip(passages.tolist(), scores, strict=True) if hit[1] >= threshold]
        return sorted(hits, key=lambda hit: -hit[1])[:limit]

    def sample_occurrences(
        self, query: RaggedArray, sample_sizes: np.ndarray, *, passages: bool = False
    ) -> Occurrences:
        """Return an even sample of at most `sample_sizes[n - 1]` occurrences per index of each n-gram of `query`.

        If `passages` is set, an occurrence in a long unit is reported relative to its passage.
        """
        positions, units, offsets = ([np.zeros(0, int)] for _ in range(3))
        ngram_counts = np.zeros((len(query.items), 3), int)
        for index_number, (part, index) in enumerate(zip(self.parts, self.indexes, strict=True)):
            starts, counts = index.phrase_index.find_ranges(query)
            ngram_counts += counts - part.count_removed_phrases(query)
            sample_counts = np.minimum(counts, sample_sizes).ravel()
            range_indices = np.arange(len(sample_counts)).repeat(sample_counts)
            ranks = concatenate_ranges(np.zeros_like(sample_counts), sample_counts)
            sorted_indices = (
                starts.ravel()[range_indices] + ranks * counts.ravel()[range_indices] // sample_counts[range_indices]
            )
            # Deduplicate occurrences that were sampled for several n. Sorting by token also speeds up the row lookup.
            sampled = np.sort(
                index.phrase_index.token_indices[sorted_indices].astype(np.int64) * len(ngram_counts)
                + range_indices // 3
            )
            token, position = np.divmod(sampled[mark_run_starts(sampled)], len(ngram_counts))
            row: np.ndarray = np.asarray(index.units.source.starts.searchsorted(token, "right")) - 1
            is_live, unit = part.live_mask[row], row + self.unit_offsets[index_number]
            offset = token - index.units.source.starts[row]
            if passages and len((cuts := index.units.cuts).items):
                is_long = cuts.starts[row + 1] > cuts.starts[row]
                passage, offset[is_long] = index.passages.locate_tokens(token[is_long])
                unit[is_long] = passage + self._id_offsets[len(self.indexes) + index_number]
            positions.append(position[is_live])
            units.append(unit[is_live])
            offsets.append(offset[is_live])
        return Occurrences(np.concatenate(positions), np.concatenate(units), np.concatenate(offsets), ngram_counts)
