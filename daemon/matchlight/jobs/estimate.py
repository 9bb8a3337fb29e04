"""Suggests a translation for each segment of a job, and estimates the typing that remains.

The estimate is calibrated on the user's memory, whose translations are known, because confidence scores cannot tell how
freely a team rewords. Contiguous blocks are held out, since a new job's document is absent from the memory too. A
single held-out unit would keep its neighbours, and give an optimistic result.
"""

import copy
import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from matchlight.advice import MatchAdvice
from matchlight.api.advisor import Advisor
from matchlight.core.errors import MatchlightError
from matchlight.jobs import tuning
from matchlight.memory.memory import Memory
from matchlight.memory.snapshot import Snapshot
from matchlight.text.tokens import tokenize
from matchlight.workflows.evaluate.effort import compute_edit_rate, count_words
from matchlight.workflows.review.reviewing import format_count

REPETITION_BAND, EXACT_BAND, NO_SUGGESTION_BAND = "Repetitions", "Exact matches", "No suggestion"
_CONFIDENCE_BANDS = {
    lower: f"{lower}-{upper - 1}%" if upper <= 100 else f"{lower}-100%"
    for lower, upper in zip(tuning.BAND_THRESHOLDS, [101, *tuning.BAND_THRESHOLDS], strict=False)
}


@dataclass(frozen=True)
class SuggestedSegment:
    """One segment of a job, with its word count and its suggestion, if any."""

    source: str
    words: int
    target: str | None = None
    confidence: float = 0.0
    exact: bool = False
    """Whether `target` is a human translation of this same source."""
    remaining_with_match: float = 1.0
    """The predicted fraction of the translation left to type, given only the best fuzzy match."""
    problems: tuple[str, ...] = ()
    match_target: str | None = None
    """The target of that match."""

    def is_confident(self, min_confidence: float) -> bool:
        return self.target is not None and (self.exact or self.confidence >= min_confidence)


def suggest_segment(advisor: Advisor, source: str) -> SuggestedSegment:
    """Return the suggestion for `source`. An error, such as an exceeded limit, is recorded in `problems`."""
    words = count_words(source)
    try:
        advice = advisor.suggest(source)
    except MatchlightError as error:
        return SuggestedSegment(source, words, problems=(str(error),))
    problems, suggestion = tuple(advisor.evidence.problems), advice.suggestion
    remaining, match_target = 1.0, None
    if advice.matches:
        remaining, match_target = _estimate_remaining_with_match(advice.matches[0], source), advice.matches[0].target
    if not suggestion:
        return SuggestedSegment(
            source, words, remaining_with_match=remaining, problems=problems, match_target=match_target
        )
    exact = any(match.score == 1 and match.target == suggestion.text for match in advice.matches)
    return SuggestedSegment(
        source,
        words,
        suggestion.text,
        suggestion.confidence,
        exact,
        0.0 if exact else remaining,
        problems,
        match_target,
    )


def _estimate_remaining_with_match(match: MatchAdvice, source: str) -> float:
    """Return 1 - expected kept words / the length of `match` or of the new translation, whichever is greater."""
    length_ratio = len(tokenize(source)) / len(tokenize(match.source))
    return 1 - sum(word.keep for word in match.words) / (max(len(match.words), 1) * max(length_ratio, 1))


class HeldOutBlock(NamedTuple):
    """Consecutive units of the memory that are held out together."""

    digests: list[int]
    test_units: list[tuple[str, str]]
    """The sample of the block that is translated."""


class Trial(NamedTuple):
    """A held-out segment, with the actual edit rates of its suggestion and of its best match."""

    segment: SuggestedSegment
    remaining: float
    remaining_with_match: float


class Calibration(NamedTuple):
    """Ratios of the actual to the predicted saving in typing."""

    suggestion_factor: float = 1.0
    match_factor: float = 1.0
    fallback_match_factor: float = 1.0
    """For the match of a segment that has no confident suggestion."""

    @classmethod
    def from_trials(cls, trials: list[Trial], min_confidence: float) -> Self:
        """Fit the factors to `trials`, counting only the suggestions that reach `min_confidence`."""
        suggestion_savings, match_savings, fallback_savings = [], [], []
        for segment, remaining, remaining_with_match in trials:
            match_saving = segment.words, 1 - segment.remaining_with_match, 1 - remaining_with_match
            match_savings.append(match_saving)
            if segment.is_confident(min_confidence):
                suggestion_savings.append((segment.words, segment.confidence, 1 - remaining))
            else:
                fallback_savings.append(match_saving)
        return cls(*map(_compute_savings_ratio, (suggestion_savings, match_savings, fallback_savings)))

    def estimate_remaining(self, segment: SuggestedSegment) -> float:
        """Return the fraction of `segment` left to type, given its suggestion or, without one, its best match."""
        if segment.target is None:
            return _compute_remaining(segment, 1 - segment.remaining_with_match, self.fallback_match_factor)
        return _compute_remaining(segment, segment.confidence, self.suggestion_factor)

    def estimate_remaining_with_match(self, segment: SuggestedSegment) -> float:
        """Return the fraction of `segment` left to type, given only its best match."""
        return _compute_remaining(segment, 1 - segment.remaining_with_match, self.match_factor)


def select_held_out_blocks(snapshot: Snapshot, segment_count: int) -> list[HeldOutBlock]:
    """Return evenly spaced blocks of `snapshot`, with no more test units in total than the job's `segment_count`."""
    units = snapshot.list_trusted_units()
    block_size = min(len(units) // tuning.HELD_OUT_BLOCK_COUNT, tuning.MAX_BLOCK_UNITS)
    trial_count = min(segment_count // tuning.HELD_OUT_BLOCK_COUNT, tuning.TRIALS_PER_BLOCK, block_size)
    if not trial_count:
        return []
    digests = np.concatenate([index.units.digests for index in snapshot.indexes])
    rng, blocks = random.Random(0), []
    for part in np.array_split(units, tuning.HELD_OUT_BLOCK_COUNT):
        block_units = part[(len(part) - block_size) // 2 :][:block_size].tolist()
        matches = map(snapshot.get_match, rng.sample(block_units, trial_count))
        blocks.append(HeldOutBlock(digests[block_units].tolist(), [(match.source, match.target) for match in matches]))
    return blocks


def run_trials(advisor: Advisor, block: HeldOutBlock) -> list[Trial]:
    """Translate the test units of `block` with the rest of the memory, and measure the edits that they need."""
    snapshot, trials = advisor.memory.snapshot.exclude_units(block.digests), []
    advisor = copy.copy(advisor)
    advisor.memory = Memory()
    advisor.memory.set_monolingual_models(snapshot.monolingual_models)
    for source, translation in block.test_units:
        advisor.memory.replace_stored(snapshot.exclude_source(source))
        segment = suggest_segment(advisor, source)
        trials.append(
            Trial(segment, *(compute_edit_rate(text, translation) for text in (segment.target, segment.match_target)))
        )
    return trials


def _compute_savings_ratio(savings: Iterable[tuple[int, float, float]]) -> float:
    """Return the smoothed ratio of actual to predicted savings, from `(word_count, predicted, actual)` fractions."""
    predicted_total = actual_total = tuning.PRIOR_WORDS
    for word_count, predicted, actual in savings:
        predicted_total, actual_total = predicted_total + word_count * predicted, actual_total + word_count * actual
    return actual_total / predicted_total


def _compute_remaining(segment: SuggestedSegment, saved: float, factor: float) -> float:
    return 0.0 if segment.exact else max(1 - saved * factor, 0.0)


@dataclass(frozen=True)
class Band:
    """The numbers of segments and words in one confidence band."""

    name: str
    segments: int
    words: int


@dataclass(frozen=True)
class Estimate:
    """A job's words by band, and the fraction of the typing that is expected to remain.

    The fractions exclude repetitions, which are all occurrences of a source after its first. The field names are the
    JSON output of `matchlight pretranslate`.
    """

    bands: list[Band]
    words: int
    remaining: float
    remaining_with_matches: float
    """The fraction that would remain with fuzzy matches alone."""

    @classmethod
    def from_segments(
        cls, unique_segments: Sequence[SuggestedSegment], source_counts: Mapping[str, int], calibration: Calibration
    ) -> Self:
        segment_counts, word_counts = Counter[str](), Counter[str]()
        for segment in unique_segments:
            for name, count in ((_get_band_name(segment), 1), (REPETITION_BAND, source_counts[segment.source] - 1)):
                segment_counts[name] += count
                word_counts[name] += count * segment.words
        bands = [
            Band(name, segment_counts[name], word_counts[name])
            for name in (REPETITION_BAND, EXACT_BAND, *_CONFIDENCE_BANDS.values(), NO_SUGGESTION_BAND)
        ]
        unique_words = max(word_counts.total() - word_counts[REPETITION_BAND], 1)
        remaining = (
            sum(segment.words * calibration.estimate_remaining(segment) for segment in unique_segments) / unique_words
        )
        with_matches = (
            sum(segment.words * calibration.estimate_remaining_with_match(segment) for segment in unique_segments)
            / unique_words
        )
        return cls(bands, word_counts.total(), remaining, with_matches)

    def to_table(self) -> list[list[str]]:
        """Return the non-empty bands and their total as a table, with headings in its first row and column."""
        bands = [*self.bands, Band("All", sum(band.segments for band in self.bands), self.words)]
        rows = [[band.name, f"{band.segments:,}", f"{band.words:,}"] for band in bands if band.segments]
        return [["Confidence", "Segments", "Words"], *rows]

    def describe(self) -> list[str]:
        """Return the estimate as paragraphs for the user."""
        if not any(band.segments for band in self.bands):
            return ["There is no untranslated segment."]
        repeated = next(band.words for band in self.bands if band.name == REPETITION_BAND)
        words = self.words - repeated
        repetition_note = f", and {repeated:,} more in repetitions" if repeated else ""
        # Round first, so that the word counts agree with the displayed percentages.
        remaining, with_matches = round(self.remaining, 2), round(self.remaining_with_matches, 2)
        return [
            f"The job has {format_count(words, 'word', 'words')} to translate{repetition_note}."
            f" About {remaining:.0%} of the typing is expected to remain:"
            f" as much as {remaining * words:,.0f} words from scratch."
            f" Fuzzy matches alone would leave {with_matches:.0%}, or {with_matches * words:,.0f} words.",
            "This counts typing only. Every segment still has to be read and checked.",
        ]


def _get_band_name(segment: SuggestedSegment) -> str:
    if segment.target is None:
        return NO_SUGGESTION_BAND
    if segment.exact:
        return EXACT_BAND
    return next(name for threshold, name in _CONFIDENCE_BANDS.items() if segment.confidence >= threshold / 100)
