"""Counts the translations of phrases in the memory, and looks up one phrase of either language."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Self, get_args

import numpy as np

from matchlight.advice import Example, Side, Span, Term
from matchlight.core.arrays import RaggedArray, compute_prefix_sums, mark_run_starts
from matchlight.core.errors import MatchlightError
from matchlight.memory.alignment.extraction import PhraseExtractor, TargetSpans
from matchlight.memory.memory import Memory
from matchlight.memory.origins import Origins
from matchlight.memory.snapshot import Snapshot
from matchlight.memory.units import compute_digest
from matchlight.qa.terms import tuning
from matchlight.text.encoding import ACCESS_KEY, CAPITAL, encode, get_kinds
from matchlight.text.tokens import MARK, WORD, split_leading_whitespace, split_raw_tokens

OCCURRENCE_DTYPE = np.dtype(
    [
        ("phrase", "u8"),
        ("translation", "u8"),
        ("unit", "i4"),
        ("spans", "i2", 4),
        ("capitals", "i2", 2),
        ("access_keys", "i2"),
        ("noun_weight", "f4"),
        ("ends_clause", "?"),
    ]
)
"""One translated occurrence of a phrase.

- `phrase`, `translation`: the hashes of the phrase and of its translation.
- `spans`: the token start and end in the unit's source, then in its target.
- `capitals`, `access_keys`: the number of capitalised words on each side, and of access keys on both.
- `noun_weight`: the evidence for a noun phrase. It is 0 if a content word is adjacent on either side, and -1 if the
  translation is not a well-formed term.
"""


def build_occurrences(
    extractor: PhraseExtractor,
    units: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    keys: np.ndarray,
    spans: TargetSpans,
) -> np.ndarray:
    """Return an `OCCURRENCE_DTYPE` array for the phrases `start` to `end`, with hashes `keys`, translated by
    `spans`.
    """
    row, occurrences = extractor.target_rows[spans.start], np.zeros(len(start), OCCURRENCE_DTYPE)
    occurrences["phrase"], occurrences["unit"] = keys, units[row]
    occurrences["translation"] = extractor.hash_target_phrases(spans.start, spans.end, start)
    for side_index, (side, first, last) in enumerate(
        [(extractor.source, start, end), (extractor.target, spans.start, spans.end)]
    ):
        occurrences["spans"][:, 2 * side_index : 2 * side_index + 2] = (
            np.stack([first, last], 1) - side.starts[row, None]
        )
        flags = side.items["flags"] * (get_kinds(side.items) == WORD)
        occurrences["capitals"][:, side_index] = count_in_spans(flags & CAPITAL > 0, first, last)
        occurrences["access_keys"] += count_in_spans(flags & ACCESS_KEY > 0, first, last)
    return occurrences


def count_in_spans(mask: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Return the number of true values of `mask` in each span from `start` to `end`."""
    prefix_sums = compute_prefix_sums(mask)
    return prefix_sums[end] - prefix_sums[start]


@dataclass(frozen=True)
class TermPair:
    """A phrase and one of its translations, with their joint occurrences."""

    occurrences: np.ndarray
    phrase_count: int
    """The number of occurrences of the phrase with any translation."""

    @classmethod
    def from_occurrences(cls, occurrences: np.ndarray, min_frequency: int, probability_above: float) -> Iterator[Self]:
        """Group `occurrences` by phrase and translation, and yield the pairs that pass both cut-offs."""
        occurrences = occurrences.take(np.lexsort((occurrences["translation"], occurrences["phrase"])))
        is_new_phrase = mark_run_starts(occurrences["phrase"])
        starts, phrase_indices = (
            np.flatnonzero(is_new_phrase | mark_run_starts(occurrences["translation"])),
            is_new_phrase.cumsum() - 1,
        )
        frequency, phrase_counts = (
            np.diff(starts, append=len(occurrences)),
            np.bincount(phrase_indices)[phrase_indices[starts]],
        )
        for index in np.flatnonzero((frequency >= min_frequency) & (frequency / phrase_counts > probability_above)):
            yield cls(occurrences[starts[index] : starts[index] + frequency[index]], int(phrase_counts[index]))

    def select_examples(self, snapshot: Snapshot, max_count: int) -> list[Example]:
        """Return at most `max_count` examples from distinct units, preferring no access key and typical capitals."""
        # Only a phrase that does not start its sentence shows its own capitalisation.
        is_non_initial, capitals = self.occurrences["spans"][:, ::2] > 0, self.occurrences["capitals"]
        mean_capitals = (capitals * is_non_initial).sum(0) / np.maximum(is_non_initial.sum(0), 1)
        order = np.lexsort((np.abs(capitals - mean_capitals).sum(1), self.occurrences["access_keys"]))
        examples: dict[int, Example] = {}
        for index in order:
            if len(examples) == max_count:
                break
            unit, spans = int(self.occurrences["unit"][index]), self.occurrences["spans"][index].tolist()
            if unit not in examples:
                match = snapshot.get_match(unit)
                source_span, target_span = (
                    to_character_span(match.source, *spans[:2]),
                    to_character_span(match.target, *spans[2:]),
                )
                examples[unit] = Example(match.source, match.target, source_span=source_span, target_span=target_span)
        return list(examples.values())


def to_character_span(text: str, start: int, end: int) -> Span:
    """Convert the token span `start` to `end` of `text` to character offsets."""
    tokens = split_raw_tokens(text)
    return sum(map(len, tokens[:start])) + len(split_leading_whitespace(tokens[start])[0]), sum(map(len, tokens[:end]))


@dataclass(frozen=True)
class Entry:
    """The result of a look-up in OmegaT. The field names are part of the wire format."""

    side: Side
    terms: list[Term]
    examples: list[Example]
    """Filled only if there are no terms: units that contain the phrase, with an empty span on the other side."""
    sampled: bool
    """Whether the phrase is so frequent that its translations were counted in a sample."""


def look_up_phrase(
    snapshot: Snapshot,
    phrase: str,
    side: Side = "source",
    min_frequency: int = 1,
    probability_above: float = tuning.PROBABILITY_THRESHOLD,
    max_occurrences: int = tuning.MAX_OCCURRENCES,
) -> list[Term]:
    """Return the translations of `phrase`, which is in the language of `side`, in descending order of frequency.

    A phrase with more than `max_occurrences` occurrences is counted in a sample.
    """
    return _PhraseOccurrences(snapshot, phrase, side, max_occurrences).extract_terms(min_frequency, probability_above)


def build_entry(memory: Memory, phrase: str, side: Side) -> Entry:
    """Return the most frequent translations of `phrase`, however rare. If `side` lacks it, search the other side."""
    snapshot, origins = memory.snapshot, memory.origins
    occurrences = _PhraseOccurrences(snapshot, phrase, side, tuning.ENTRY_MAX_OCCURRENCES)
    if not len(occurrences.starts):
        occurrences = _PhraseOccurrences(
            snapshot, phrase, "target" if side == "source" else "source", tuning.ENTRY_MAX_OCCURRENCES
        )
    terms = attach_origins(
        occurrences.extract_terms(1, tuning.ENTRY_PROBABILITY_THRESHOLD, tuning.ENTRY_MAX_TERMS), origins
    )
    examples = [] if terms else _attach_example_origins(occurrences.select_examples(), origins)
    return Entry(occurrences.side if len(occurrences.starts) else side, terms, examples, occurrences.sampled)


def attach_origins(terms: list[Term], origins: Origins) -> list[Term]:
    """Return copies of `terms` whose examples have their file, author and date."""
    examples = iter(_attach_example_origins([example for term in terms for example in term.examples], origins))
    return [replace(term, examples=[next(examples) for _ in term.examples]) for term in terms]


def _attach_example_origins(examples: list[Example], origins: Origins) -> list[Example]:
    digests = [compute_digest((example.source, example.target)) for example in examples]
    origins_by_digest = origins.find(digests)

    def attach_origin(example: Example, digest: int) -> Example:
        if digest not in origins_by_digest:
            return example
        file, (author, timestamp) = origins_by_digest[digest]
        date = f"{datetime.fromtimestamp(timestamp, UTC):%Y-%m-%dT%H:%M:%SZ}" if timestamp else None
        return replace(example, file=file, author=author or None, date=date)

    return list(map(attach_origin, examples, digests))


class _PhraseOccurrences:
    """The occurrences of a phrase on one side of the memory. That side is the source side of `_extractor`."""

    def __init__(self, snapshot: Snapshot, phrase: str, side: Side, max_occurrences: int) -> None:
        if side not in get_args(Side):
            raise MatchlightError('The side must be "source" or "target".')
        query, find_units = encode([phrase]), _find_units_by_source if side == "source" else _find_units_by_target
        self.side, self._snapshot, self._length = side, snapshot, len(query.items)
        self._units, self.sampled = (
            find_units(query, snapshot, max_occurrences) if self._length else (np.zeros(0, int), False)
        )
        source, target = snapshot.get_examples(self._units)
        self._extractor = PhraseExtractor(source, target) if side == "source" else PhraseExtractor(target, source)
        self.starts, self._rows = _find_phrase_starts(query.items["word"], self._extractor.source)

    def extract_terms(self, min_frequency: int, probability_above: float, max_count: int | None = None) -> list[Term]:
        """Return at most `max_count` translations that pass both cut-offs, in descending order of frequency."""
        if not len(self.starts):
            return []
        extractor = self._extractor
        spans = extractor.extract_minimal_spans(self.starts, np.full(len(self.starts), self._length))
        spans = spans.take((get_kinds(extractor.target.items)[spans.start] != MARK) | (spans.end - spans.start > 1))
        # Ties between examples go to the earliest, so sort by distance from the preferred length.
        lengths = extractor.source.lengths[self._rows[spans.query_index]]
        spans = spans.take(np.abs(lengths - tuning.PREFERRED_EXAMPLE_WORDS).argsort(kind="stable"))
        start = self.starts[spans.query_index]
        occurrences = build_occurrences(
            extractor, self._units, start, start + self._length, np.zeros(len(start), np.uint64), spans
        )
        if self.side == "target":
            occurrences["spans"], occurrences["capitals"] = (
                occurrences["spans"][:, [2, 3, 0, 1]],
                occurrences["capitals"][:, [1, 0]],
            )
        terms = []
        pairs = sorted(
            TermPair.from_occurrences(occurrences, min_frequency, probability_above),
            key=lambda pair: -len(pair.occurrences),
        )
        for pair in pairs[:max_count]:
            examples, frequency = pair.select_examples(self._snapshot, tuning.MAX_EXAMPLES), len(pair.occurrences)
            terms.append(Term(*examples[0].get_phrases(), frequency, frequency / pair.phrase_count, examples))
        return terms

    def select_examples(self) -> list[Example]:
        """Return the shortest units that contain the phrase, in which a reader finds its translation most quickly."""
        segments, examples = self._extractor.source, []
        rows, first_indices = np.unique(self._rows, return_index=True)
        for index in first_indices[segments.lengths[rows].argsort(kind="stable")[: tuning.MAX_EXAMPLES]]:
            row = self._rows[index]
            match, start = (
                self._snapshot.get_match(int(self._units[row])),
                int(self.starts[index] - segments.starts[row]),
            )
            span = to_character_span(getattr(match, self.side), start, start + self._length)
            spans = (span, (0, 0)) if self.side == "source" else ((0, 0), span)
            examples.append(Example(match.source, match.target, source_span=spans[0], target_span=spans[1]))
        return examples


def _find_units_by_source(query: RaggedArray, snapshot: Snapshot, max_occurrences: int) -> tuple[np.ndarray, bool]:
    """Return the units whose source has the rarest trigram of `query`, and whether they are a sample."""
    sample_sizes, order = np.zeros((len(query.items), 3), int), min(len(query.items), 3)
    frequency = snapshot.sample_occurrences(query, sample_sizes).ngram_counts[
        : len(sample_sizes) - order + 1, order - 1
    ]
    sample_sizes[frequency.argmin(), order - 1] = max_occurrences
    return np.unique(snapshot.sample_occurrences(query, sample_sizes).unit), bool(frequency.min() > max_occurrences)


def _find_units_by_target(query: RaggedArray, snapshot: Snapshot, max_occurrences: int) -> tuple[np.ndarray, bool]:
    """Return the units whose target contains `query`, and whether they are a sample.

    Targets have no n-gram index, but a linear scan is fast enough.
    """
    units_by_part = [np.zeros(0, int)]
    for part, offset in zip(snapshot.parts, snapshot.unit_offsets, strict=False):
        rows = _find_phrase_starts(query.items["word"], part.index.units.target)[1]
        units_by_part.append(rows[part.live_mask[rows] & part.index.is_trusted(rows)] + offset)
    units = np.concatenate(units_by_part)
    sample_size = min(len(units), max_occurrences)
    return np.unique(units[np.arange(sample_size) * len(units) // max(sample_size, 1)]), sample_size < len(units)


def _find_phrase_starts(words: np.ndarray, side: RaggedArray) -> tuple[np.ndarray, np.ndarray]:
    """Return the token index and the row of each occurrence of `words` within one row of `side`."""
    all_words = side.items["word"]
    start = np.flatnonzero(all_words == words[0]) if len(words) else np.zeros(0, int)
    for offset in range(1, len(words)):
        start = start[all_words[np.minimum(start + offset, len(all_words) - 1)] == words[offset]]
    row = side.starts.searchsorted(start, "right") - 1
    is_within_row = start + len(words) <= side.starts[row + 1]
    return start[is_within_row], row[is_within_row]
