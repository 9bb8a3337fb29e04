"""Search structures over the memory's tokens: for fuzzy matches, for source n-grams and for target word prefixes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Self

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from matchlight.core.arrays import RaggedArray, find_sorted, mark_run_starts, pack_pairs
from matchlight.memory.units import Units
from matchlight.memory.word_errors import WordErrors
from matchlight.text.encoding import SPACED, get_generalized_ids, get_kinds, get_next_values, hash_word, pack_trigrams
from matchlight.text.tokens import WORD, fold_token, split_leading_whitespace, split_raw_tokens

_SIGNATURE_BITS = 64
_INITIAL_BATCH_SIZE = 48
_TOLERANCE = 1e-9
_UNUSED_BITS = np.array([(1 << 40) - 1, (1 << 20) - 1, 0], np.uint64)
"""The bits of a trigram key to ignore when searching for a unigram, a bigram and a trigram."""
_KEY_BYTES = 12
_split_raw_tokens_cached = lru_cache(1)(split_raw_tokens)


def _compute_terms(side: RaggedArray) -> np.ndarray:
    """Return one term per token, in arbitrary order within each row.

    Each repetition of a word is a distinct term, so set intersection counts shared tokens.
    """
    keys = pack_pairs(side.row_indices, side.items["word"])
    keys.sort()
    positions = np.arange(len(keys), dtype=np.uint32)
    repeat_indices = positions - np.maximum.accumulate(positions * mark_run_starts(keys))
    return keys.astype(np.uint32) + repeat_indices * np.uint32(0x9E3779B1)


@dataclass(frozen=True)
class FuzzyIndex:
    """An inverted index for exact fuzzy search. Shared tokens give an upper bound on a score, so few rows need
    scoring.
    """

    frequent_terms: np.ndarray
    """The most frequent terms, sorted. Each has a bit in `signatures` in place of a long posting list."""
    signatures: np.ndarray
    terms: np.ndarray
    postings: RaggedArray
    """The rows that contain each of `terms`."""
    lengths: np.ndarray

    @classmethod
    def build(cls, side: RaggedArray) -> Self:
        keys = pack_pairs(side.map_items(_compute_terms, np.uint32), side.row_indices.view(np.uint32))
        keys.sort()
        rows = keys.astype(np.uint32)
        keys >>= np.uint64(32)
        terms = keys.astype(np.uint32)
        del keys
        run_starts = np.flatnonzero(mark_run_starts(terms))
        postings, terms = RaggedArray(np.append(run_starts, len(rows)), rows), terms[run_starts]
        frequent = np.sort(postings.lengths.argsort()[-_SIGNATURE_BITS:])
        signatures = np.zeros(len(side), np.uint64)
        for bit, term in enumerate(frequent.tolist()):
            signatures[postings[term]] |= np.uint64(1 << bit)
        is_rare = np.ones(len(terms), bool)
        is_rare[frequent] = False
        return cls(
            terms[frequent], signatures, terms[is_rare], postings.select(is_rare), side.lengths.astype(np.uint16)
        )

    def count_shared_tokens(self, query: RaggedArray) -> np.ndarray:
        """Return the number of tokens that each row shares with the one row of `query`."""
        terms = _compute_terms(query)
        signature = sum(
            1 << bit for bit in find_sorted(self.frequent_terms, terms).tolist() if bit < len(self.frequent_terms)
        )
        counts = np.bitwise_count(self.signatures & np.uint64(signature)).astype(np.uint16)
        for term in find_sorted(self.terms, terms).tolist():
            if term < len(self.terms):
                counts[self.postings[term].astype(np.intp)] += 1
        return counts

    def search(
        self, side: RaggedArray, query: RaggedArray, threshold: float, limit: int | None, live_mask: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return up to `limit` rows of `side` in `live_mask` that score at least `threshold`, best first, and their
        scores.
        """
        length, threshold = len(query.items), threshold - _TOLERANCE
        shared_counts = self.count_shared_tokens(query)
        rows = np.flatnonzero(shared_counts >= max(int(np.ceil(threshold * length)), 1))
        bounds = shared_counts[rows] / np.maximum(self.lengths[rows], length)
        is_candidate = (bounds >= threshold) & live_mask[rows]
        rows, bounds = rows[is_candidate], bounds[is_candidate]

        best_rows, scores, batch_size = rows[:0], bounds[:0], _INITIAL_BATCH_SIZE if limit else len(rows)
        while len(rows):
            in_batch = (
                bounds >= np.partition(bounds, -batch_size)[-batch_size]
                if len(rows) > batch_size
                else np.ones(len(rows), bool)
            )
            best_rows = np.concatenate([best_rows, rows[in_batch]])
            scores = np.concatenate([scores, _compute_fuzzy_scores(query, side.take(rows[in_batch]))])
            best = np.lexsort((best_rows, -scores))[:limit]
            best = best[scores[best] >= threshold]
            best_rows, scores = best_rows[best], scores[best]
            is_pending = ~in_batch & (bounds > scores[-1] + _TOLERANCE) if len(best_rows) == limit else ~in_batch
            rows, bounds, batch_size = rows[is_pending], bounds[is_pending], batch_size * 6
        return best_rows, scores


def _compute_fuzzy_scores(query: RaggedArray, candidates: RaggedArray) -> np.ndarray:
    """Return each candidate's fuzzy-match score. Words are mapped to characters, since rapidfuzz is fastest on
    strings.
    """
    words = np.sort(query.items["word"])
    query_text, candidate_text = (
        find_sorted(words, side.items["word"]).astype("<u4").tobytes().decode("utf-32-le")
        for side in (query, candidates)
    )
    texts = [candidate_text[start:end] for start, end in pairwise(candidates.starts.tolist())]
    return process.cdist([query_text], texts, scorer=Levenshtein.normalized_similarity, dtype=np.float64)[0]


def _compute_trigram_keys(side: RaggedArray) -> np.ndarray:
    first = get_generalized_ids(side.items)
    second = get_next_values(first, side.starts)
    return pack_trigrams(first, second, get_next_values(second, side.starts))


@dataclass(frozen=True)
class PhraseIndex:
    """All token indices, sorted by the trigram that starts at each. Keys are lossy, so callers must verify a hit."""

    keys: np.ndarray
    starts: np.ndarray
    """The offset in `token_indices` of each key's tokens, followed by the total length."""
    token_indices: np.ndarray

    @classmethod
    def build(cls, side: RaggedArray, row_mask: np.ndarray | None = None) -> Self:
        """Index the rows of `side` in `row_mask`, or all of them."""
        keys = side.map_items(_compute_trigram_keys, np.uint64)
        tokens = keys.argsort().astype(np.uint32)
        if row_mask is not None and not row_mask.all():
            tokens = tokens[row_mask.repeat(side.lengths)[tokens]]
        keys = keys[tokens]
        is_run_start = mark_run_starts(keys)
        keys = keys[is_run_start]
        return cls(keys, np.flatnonzero(np.append(is_run_start, True)).astype(np.uint32), tokens)

    def find_ranges(self, query: RaggedArray) -> tuple[np.ndarray, np.ndarray]:
        """Return the start and the length in `token_indices` of each n-gram of `query`, both with shape [token, 3]."""
        keys = _compute_trigram_keys(query)[:, None]
        starts = self.starts[self.keys.searchsorted(keys & ~_UNUSED_BITS)].astype(np.intp)
        return starts, self.starts[self.keys.searchsorted(keys | _UNUSED_BITS, "right")] - starts


@dataclass(frozen=True)
class WordList:
    """The distinct target words in sorted order, for completing a partly typed word."""

    keys: np.ndarray
    """The first `_KEY_BYTES` of each folded word in UTF-8. They are lossy, so callers must verify the spelling."""
    records: np.ndarray
    counts: np.ndarray
    rows: np.ndarray
    positions: np.ndarray
    """`rows` and `positions` locate one occurrence of each word."""

    @classmethod
    def build(cls, units: Units, trusted_mask: np.ndarray, word_errors: WordErrors) -> Self:
        """List the target words of the units in `trusted_mask`, except `word_errors`."""
        target = units.target
        usable = (get_kinds(target.items) == WORD) & trusted_mask.repeat(target.lengths)
        usable[target.starts[word_errors.row] + word_errors.target_position] = False
        tokens = np.flatnonzero(usable).astype(np.uint32)
        # Sorting word IDs packed with their token index is several times faster than an argsort.
        words = pack_pairs(target.items["word"][tokens], tokens)
        words.sort()
        tokens = words.astype(np.uint32)
        words >>= np.uint64(32)
        run_starts = np.flatnonzero(mark_run_starts(words))
        order = tokens[run_starts].argsort()
        tokens, counts = tokens[run_starts[order]], np.diff(run_starts, append=len(words))[order]
        rows = np.asarray(target.starts.searchsorted(tokens, "right")) - 1
        positions, spaces = tokens - target.starts[rows], np.flatnonzero(target.items["flags"] & SPACED)
        chunk_indices = spaces.searchsorted(tokens, "right") - spaces.searchsorted(target.starts[rows])
        get_text = lru_cache(1)(units.get_target_text)
        entries = zip(
            *(column.tolist() for column in (rows, positions, chunk_indices, target.items["word"][tokens])), strict=True
        )
        keys = np.array(
            [_make_sort_key(_get_folded_word(get_text(row), *arguments)) for row, *arguments in entries],
            f"S{_KEY_BYTES}",
        )
        word_list = cls(
            keys, target.items.take(tokens), *(column.astype(np.uint32) for column in (counts, rows, positions))
        )
        return word_list.take(keys.argsort())

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Concatenate `parts`. The result is not sorted, and repeats a word that is in several parts."""
        if len(parts) == 1:
            return parts[0]
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def take(self, indices: np.ndarray | slice) -> Self:
        return type(self)(*(column[indices] for column in vars(self).values()))

    def filter_by_prefix(self, prefix: str) -> Self:
        """Return the words whose keys match the folded `prefix`."""
        key = _make_sort_key(prefix)
        # The byte 0xFF never occurs in UTF-8, so it sorts after every continuation.
        first, last = (np.array(bound, self.keys.dtype) for bound in (key, key + b"\xff"))
        return self.take(slice(self.keys.searchsorted(first), self.keys.searchsorted(last, "right")))

    def has_longer_word(self, prefix: str) -> bool:
        """Return whether any word may be longer than `prefix`, with which all the words start."""
        key = _make_sort_key(prefix)
        return bool(len(self.keys) if len(key) == _KEY_BYTES else (self.keys != key).any())


def _get_folded_word(text: str, position: int, chunk_index: int, word_id: int) -> str:
    """Return the folded word at token `position` of `text`.

    It is usually the whole space-delimited chunk at `chunk_index`, which is tried first to avoid tokenizing.
    """
    guess = "".join(text.split(None, chunk_index + 1)[chunk_index : chunk_index + 1]).strip(".,;:()")
    if guess and hash_word(fold_token(guess)) == word_id:
        return fold_token(guess)
    return fold_token(split_leading_whitespace(_split_raw_tokens_cached(text)[position])[1])


def _make_sort_key(word: str) -> bytes:
    # A typed prefix is folded with "ı" as "i".
    return word.replace("ı", "i").encode(errors="surrogatepass")[:_KEY_BYTES]
