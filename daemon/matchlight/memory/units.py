"""Batches of translation units: their texts, tokens and word links."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, count, islice
from typing import Self

import numpy as np
from xxhash import xxh3_64_intdigest

from matchlight.advice import Match
from matchlight.core import limits
from matchlight.core.arrays import (
    RaggedArray,
    RaggedArrayBuilder,
    compute_prefix_sums,
    mark_run_starts,
    pack_pairs,
    split_into_blocks,
)
from matchlight.core.errors import MatchlightError
from matchlight.core.progress import ProgressCallback
from matchlight.memory.alignment.lexicon import CombinedLexicon
from matchlight.memory.alignment.passages import create_empty_cuts, unpack_cuts
from matchlight.memory.alignment.training import train_alignment
from matchlight.memory.array_files import read_byte_range
from matchlight.memory.unit_filters import find_untranslated
from matchlight.text.encoding import IDEOGRAPH, SPACED, BatchEncoder, get_kinds, is_atom
from matchlight.text.languages import LanguagePair
from matchlight.text.tokens import MARK, is_separable

Unit = tuple[str, str]
"""A source and its translation."""
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_BATCH_SIZE = 2000
_BLOCK_TOKENS = 1_000_000


def _serialise_unit(pair: Unit) -> bytes:
    source, target = pair[0].replace("\0", " ").strip(), pair[1].replace("\0", " ").strip()
    return f"{source}\0{target}".encode(errors="surrogatepass")


def compute_digest(pair: Unit) -> int:
    """Return the 64-bit hash that identifies the unit `pair` in every file and index."""
    return xxh3_64_intdigest(_serialise_unit(pair))


def hash_sources(source: RaggedArray) -> np.ndarray:
    """Return a hash of the word IDs of each non-empty row of `source`. It ignores case and spacing."""
    positions = np.arange(len(source.items)) - source.starts[source.row_indices]
    mixed = pack_pairs(positions, source.items["word"]) * _HASH_MULTIPLIER
    return np.add.reduceat((mixed ^ mixed >> np.uint64(32)) * _HASH_MULTIPLIER, source.starts[:-1])


@dataclass(frozen=True)
class Units:
    """Translation units in columns. A row of `texts` is a source, a zero byte and its target, in UTF-8."""

    source: RaggedArray
    target: RaggedArray
    texts: RaggedArray
    digests: np.ndarray
    untranslated_mask: np.ndarray
    """Marks the units that were left in the source language. They have no links."""
    cuts: RaggedArray
    """The packed passage boundaries of each long unit, which `align` sets."""

    @classmethod
    def encode(cls, pairs: Iterable[Unit]) -> Self:
        """Tokenize `pairs` into unaligned units. A pair with an empty or too long side is skipped."""
        return cls.concatenate(
            cls._iter_batches(pair for pair in pairs if max(map(len, pair)) <= limits.MAX_SEGMENT_CHARACTERS)
        )

    @classmethod
    def _iter_batches(cls, pairs: Iterator[Unit]) -> Iterator[Self]:
        encoder = BatchEncoder()
        for start in count(0, _BATCH_SIZE):
            batch = list(islice(pairs, _BATCH_SIZE))
            if start + len(batch) > limits.MAX_MEMORY_UNITS:
                raise MatchlightError(
                    f"The memory has more than {limits.MAX_MEMORY_UNITS:,} units, which is the limit."
                )
            yield cls._encode_batch(batch, encoder)
            if len(batch) < _BATCH_SIZE:
                return

    @classmethod
    def _encode_batch(cls, pairs: list[Unit], encoder: BatchEncoder) -> Self:
        texts = [_serialise_unit(pair) for pair in pairs]
        units = cls(
            encoder.encode([source.strip() for source, _ in pairs]),
            encoder.encode([target.strip() for _, target in pairs]),
            RaggedArray.from_lengths([len(text) for text in texts], np.frombuffer(b"".join(texts), np.uint8)),
            np.array([xxh3_64_intdigest(text) for text in texts], np.uint64),
            np.zeros(len(texts), bool),
            create_empty_cuts(len(texts)),
        )
        sides = units.source, units.target
        word_counts = np.maximum(
            *(np.diff(compute_prefix_sums(get_kinds(side.items) != MARK)[side.starts]) for side in sides)
        )
        return units.select(
            (np.minimum(*(side.lengths for side in sides)) > 0) & (word_counts <= limits.MAX_SEGMENT_WORDS)
        )

    @classmethod
    def concatenate(cls, parts: Iterable[Self]) -> Self:
        """Concatenate one or more `parts`. If only one is non-empty, return it without copying."""
        parts = iter(parts)
        first = next(parts)
        non_empty = filter(len, chain([first], parts))
        first, second = next(non_empty, first), next(non_empty, None)
        if second is None:
            return first
        builders, digests, untranslated_masks = [RaggedArrayBuilder() for _ in first._ragged_fields], [], []
        for part in chain([first, second], non_empty):
            for builder, rows in zip(builders, part._ragged_fields, strict=True):
                builder.add(rows)
            digests.append(part.digests)
            untranslated_masks.append(part.untranslated_mask)
        source, target, texts, cuts = (builder.build() for builder in builders)
        return cls(source, target, texts, np.concatenate(digests), np.concatenate(untranslated_masks), cuts)

    def __len__(self) -> int:
        return len(self.digests)

    @property
    def _ragged_fields(self) -> tuple[RaggedArray, ...]:
        return self.source, self.target, self.texts, self.cuts

    def select(self, row_mask: np.ndarray) -> Self:
        if row_mask.all():
            return self
        source, target, texts, cuts = (part.select(row_mask) for part in self._ragged_fields)
        return type(self)(source, target, texts, self.digests[row_mask], self.untranslated_mask[row_mask], cuts)

    def iter_blocks(self) -> Iterator[tuple[int, Self]]:
        """Yield `(first row, block)` for consecutive blocks with a bounded number of tokens."""
        for start, end in split_into_blocks(self.source.lengths + self.target.lengths, _BLOCK_TOKENS):
            source, target, texts, cuts = (part.slice_rows(start, end) for part in self._ragged_fields)
            yield (
                start,
                type(self)(source, target, texts, self.digests[start:end], self.untranslated_mask[start:end], cuts),
            )

    def iter_sides(self, row_mask: np.ndarray) -> Iterator[tuple[RaggedArray, RaggedArray]]:
        """Yield the sources and the targets of the rows in `row_mask`, one block at a time."""
        for start, block in self.iter_blocks():
            mask = row_mask[start : start + len(block)]
            yield (block.source, block.target) if mask.all() else (block.source.select(mask), block.target.select(mask))

    def mark_untranslated(self, word_lexicon: CombinedLexicon, languages: LanguagePair) -> Self:
        """Return these units with `untranslated_mask` set. `word_lexicon` covers the rest of the memory."""
        masks = [
            find_untranslated(block.source, block.target, word_lexicon, languages) for _, block in self.iter_blocks()
        ]
        return replace(self, untranslated_mask=np.concatenate([self.untranslated_mask[:0], *masks]))

    def align(self, stem_lexicon: CombinedLexicon, progress: ProgressCallback) -> Self:
        """Return these units with links and cuts. `stem_lexicon` covers the rest of the memory.

        Links are written in place, unless the tokens are mapped read-only.
        """
        source, target = (
            side if side.items.flags.writeable else RaggedArray(side.starts, side.items.copy())
            for side in (self.source, self.target)
        )
        cuts = train_alignment(source, target, ~self.untranslated_mask, stem_lexicon, progress)
        if len(cuts.items):
            is_safe = self._mark_safe_cuts(cuts)
            cuts = RaggedArray(compute_prefix_sums(is_safe)[cuts.starts], cuts.items[is_safe])
        return replace(self, source=source, target=target, cuts=cuts)

    def _mark_safe_cuts(self, cuts: RaggedArray) -> np.ndarray:
        """Return a [cut] mask of the cuts whose two sides tokenize separately as they do in the whole unit."""
        rows, window = cuts.row_indices, np.arange(-2, 2)[:, None]
        # The braces of an ICU message are tokenized differently without its head.
        rows_with_braces = self.texts.starts.searchsorted(np.flatnonzero(self.texts.items == ord("{")), "right") - 1
        is_safe = ~np.isin(rows, rows_with_braces)
        for side, boundaries in zip((self.source, self.target), unpack_cuts(cuts), strict=True):
            tokens = side.starts[rows] + boundaries
            records = side.items.take(tokens + window, mode="clip")
            is_separated = (records["flags"][2] & SPACED > 0) | (records["flags"][[0, 2]] & IDEOGRAPH > 0).all(0)
            is_safe &= (
                is_separated
                & ~is_atom(records).any(0)
                & mark_run_starts(tokens)
                & (boundaries > 0)
                & (boundaries < side.lengths[rows])
            )
        # A pair of delimiters such as "**" is markup only while both are in one text.
        cut_boundaries = unpack_cuts(cuts)
        for row in np.unique(rows[is_safe]).tolist():
            row_cuts, unit = slice(*cuts.starts[row : row + 2]), self.get_match(row)
            sides = cut_boundaries[:, row_cuts][:, is_safe[row_cuts]].tolist()
            is_safe[row_cuts] &= all(map(is_separable, (unit.source, unit.target), sides))
        return is_safe

    def get_target_text(self, row: int) -> str:
        return self.get_match(row).target

    def get_match(self, row: int) -> Match:
        text = read_byte_range(self.texts.items, *self.texts.starts[row : row + 2].tolist())
        source, target = text.decode(errors="surrogatepass").split("\0")
        return Match(source, target)
