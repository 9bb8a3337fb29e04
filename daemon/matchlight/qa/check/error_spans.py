"""Extracts error spans from the network's token scores, and classifies each one as a finding."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from matchlight.advice import Finding, FindingKind, Side, Term
from matchlight.memory.alignment.lexicon import OCCURRENCE_COUNT
from matchlight.memory.alignment.tuning import MIN_LINK_CONFIDENCE
from matchlight.memory.snapshot import Snapshot
from matchlight.models.loading import GAP_OUTPUT, SEGMENT_ERROR_OUTPUT, TOKEN_ERROR_OUTPUT
from matchlight.models.network import compute_sigmoid
from matchlight.qa.check import tuning
from matchlight.qa.check.pair import AlignedPair, CloseMatch
from matchlight.qa.check.rules import convert_fault, quote_text
from matchlight.qa.terms.concordance import look_up_phrase
from matchlight.qa.verify.aligned_match import AlignedMatch
from matchlight.qa.verify.faults import Fault
from matchlight.qa.verify.negation import find_listed_negations
from matchlight.text.casing import capitalise, get_first_letter, lowercase_initial
from matchlight.text.edits import compute_fuzzy_score, find_differences, find_matching_indices
from matchlight.text.encoding import encode, get_kinds
from matchlight.text.language_facts import get_language_facts
from matchlight.text.tokens import NUMBER, WORD, Segment, fold_token, tokenize


class ErrorSpan(NamedTuple):
    """Suspect target tokens, and the source tokens that they should translate. One of the two may be empty."""

    source: range
    target: range
    confidence: float
    is_weak: bool
    """Whether the error logit is so low that the span is reported only if a close match explains it."""


def find_error_spans(pair: AlignedPair, logits: np.ndarray, is_handled: np.ndarray) -> Iterator[ErrorSpan]:
    """Yield the most probable error spans of `pair`, or none if the segment's error logit is too low.

    `logits` has shape [token, output]. `is_handled` has shape [token], and masks the tokens that a rule has handled.
    """
    # Punctuation is left to the translator, and codes to the verifier, which knows their localised forms.
    is_eligible = np.isin(get_kinds(pair.records), (WORD, NUMBER)) & ~is_handled
    error_logit = float(np.logaddexp.reduce(logits[is_eligible, SEGMENT_ERROR_OUTPUT], initial=-np.inf))
    if error_logit < tuning.MIN_LEFTOVER_LOGIT:
        return
    probabilities = compute_sigmoid(logits[:, TOKEN_ERROR_OUTPUT]) * ~is_handled
    confidence = float(compute_sigmoid(np.array(error_logit - tuning.MIN_ERROR_LOGIT) / tuning.CONFIDENCE_TEMPERATURE))
    gap_probability = compute_sigmoid(pair.split_sides(logits)[1][:, GAP_OUTPUT].max())
    source_probabilities, target_probabilities = pair.split_sides(probabilities)
    source_mask, target_mask = pair.split_sides(is_eligible)
    if (
        target_mask.sum() >= tuning.MISALIGNED_MIN_WORDS
        and target_probabilities[target_mask].mean() >= tuning.MISALIGNED_THRESHOLD
    ):
        yield ErrorSpan(range(0), range(len(target_probabilities)), confidence, error_logit < tuning.MIN_ERROR_LOGIT)
        return
    threshold = tuning.FIRST_SPAN_THRESHOLD
    for _ in range(tuning.MAX_ERROR_SPANS):
        source_scores, target_scores = source_probabilities * source_mask, target_probabilities * target_mask
        source_peak, target_peak = source_scores.max(), target_scores.max()
        if max(source_peak, target_peak) < threshold:
            return
        source_span = target_span = range(0)
        omission_score = tuning.TARGET_PREFERENCE_RATIO * min(gap_probability, source_peak)
        if target_peak >= min(threshold, source_peak) and target_peak >= omission_score:
            target_span = _expand_peak(target_probabilities, target_mask, int(target_scores.argmax()))
            source_scores = source_scores * np.sqrt(pair.proximity[:, target_span].max(1))
        if source_scores.max() >= (tuning.COUNTERPART_THRESHOLD if target_span else 0):
            source_span = _expand_peak(source_probabilities, source_mask, int(source_scores.argmax()))
        yield ErrorSpan(source_span, target_span, confidence, error_logit < tuning.MIN_ERROR_LOGIT)
        source_probabilities[source_span] = target_probabilities[target_span] = 0
        # The segment's error logit supports only one span, so any further span needs a high probability of its own.
        threshold, confidence = tuning.NEXT_SPAN_THRESHOLD, confidence * tuning.NEXT_SPAN_THRESHOLD


def _expand_peak(probabilities: np.ndarray, is_eligible: np.ndarray, peak: int) -> range:
    """Return the span around `peak` whose `probabilities` are near the peak's, trimmed to eligible tokens."""
    is_high = probabilities >= tuning.SPAN_EXTENSION_RATIO * probabilities[peak]
    is_high[1:-1] |= (
        is_high[:-2] & is_high[2:] & (probabilities[1:-1] >= tuning.SPAN_BRIDGE_RATIO * probabilities[peak])
    )
    low_indices = np.flatnonzero(~is_high)
    start, end = (
        low_indices[low_indices < peak].max(initial=-1) + 1,
        low_indices[low_indices > peak].min(initial=len(probabilities)),
    )
    indices = start + np.flatnonzero(is_eligible[start:end])
    return range(int(indices[0]), int(indices[-1]) + 1)


class _Leftover(NamedTuple):
    """Target words that were kept from a close match, where they translate words that the new source lacks."""

    target_span: range
    old_source_text: str
    """The words of the match's source that `target_span` translates."""
    source_span: range
    """The new source's tokens that replace them. Empty if there are none, or too many to identify."""
    changes_meaning: bool
    """False if the replacement is only a spelling variant, or a word with the same translation."""


def _find_leftover(pair: AlignedPair, target_span: range) -> _Leftover | None:
    """Return the leftover in `target_span` from the highest-scoring close match that has one, or None."""
    matches = sorted(pair.context.matches, key=lambda match: -match.score)
    return next(filter(None, (_find_leftover_in_match(match, pair, target_span) for match in matches)), None)


def _is_explained_by_match(pair: AlignedPair, source_span: range, target_span: range) -> bool:
    """Return whether `target_span` is a leftover or, if it is empty, whether a close match lacks `source_span`."""
    if target_span:
        return _find_leftover(pair, target_span) is not None
    return any(
        match.score >= tuning.OMISSION_MIN_MATCH_SCORE
        and not np.isin(source_span, match.new_indices).any()
        and compute_fuzzy_score(match.target_records["word"].tolist(), pair.target_records["word"].tolist())
        >= 1 - tuning.OMISSION_MAX_EDIT_RATE
        for match in pair.context.matches
    )


def _find_leftover_in_match(match: CloseMatch, pair: AlignedPair, target_span: range) -> _Leftover | None:
    """Return the part of `target_span` that `match` links to source words that have since changed, or None."""
    match_indices, target_indices = find_matching_indices(
        match.target_records["word"].tolist(), pair.target_records["word"].tolist()
    )
    kept_records, is_inside = (
        match.target_records[match_indices],
        (target_indices >= target_span.start) & (target_indices < target_span.stop),
    )
    is_stale = (
        is_inside
        & (kept_records["confidence"] >= MIN_LINK_CONFIDENCE)
        & ~np.isin(kept_records["link"], match.old_indices)
    )
    if not is_stale.any() or 2 * is_inside.sum() < len(target_span):
        return None
    # A word that also translates part of the new source, as an article may, need not be replaced.
    is_unattested = is_stale & ~_compute_attested_mask(pair)[target_indices]
    is_stale = is_unattested if is_unattested.any() else is_stale
    if is_inside.sum() == len(target_span):
        target_span = range(target_indices[is_stale][0], target_indices[is_stale][-1] + 1)

    unit = pair.snapshot.get_match(match.unit)
    old_source, removed = tokenize(unit.source), np.sort(kept_records["link"][is_stale]).tolist()
    differences = find_differences(old_source.words, pair.source.words)
    difference = next((candidate for candidate in differences if removed[0] in candidate.old), None)
    if not difference:
        return None
    aligned = AlignedMatch(
        pair.verifier,
        old_source,
        tokenize(unit.target),
        pair.source,
        match.source_records,
        match.target_records,
        pair.source_records,
        differences,
    )
    removed = [index for index in removed if index in difference.old]
    length = removed[-1] + 1 - removed[0]
    max_length = length + tuning.SPAN_LENGTH_SLACK if length == len(difference.old) else length
    source_span = difference.new if len(difference.new) <= max_length else range(0)
    old_text = old_source.get_text(removed[0], removed[-1] + 1)
    return _Leftover(target_span, old_text, source_span, aligned.is_meaningful(difference))


def _compute_attested_mask(pair: AlignedPair) -> np.ndarray:
    """Return, for each target token, whether it is a frequent translation of some source token."""
    min_links = tuning.MIN_ATTESTED_FRACTION * pair.alignment.source_totals[:, :, OCCURRENCE_COUNT]
    return (pair.alignment.link_counts[:, :, 0] > min_links).any(0)


def _find_back_translation(word_hash: int, snapshot: Snapshot) -> str:
    """Return the source word that most sampled occurrences of the target word `word_hash` translate, or ""."""
    source_words: list[str] = []
    for part in snapshot.parts:
        units = part.index.units
        token_indices = np.flatnonzero(units.target.items["word"] == word_hash)
        rows = units.target.starts.searchsorted(token_indices, "right") - 1
        usable = np.flatnonzero(part.live_mask[rows] & part.index.is_trusted(rows))
        for occurrence in usable[:: len(usable) // tuning.BACK_TRANSLATION_SAMPLE_SIZE + 1]:
            record, source = (
                units.target.items[token_indices[occurrence]],
                tokenize(units.get_match(rows[occurrence]).source),
            )
            is_linked = record["confidence"] >= MIN_LINK_CONFIDENCE and source.kinds[record["link"]] == WORD
            source_words.append(source.get_token(record["link"]) if is_linked else "")
    source_word, count = max(Counter(source_words).items(), key=lambda item: item[1], default=("", 0))
    return source_word if 2 * count > len(source_words) else ""


class ErrorExplainer:
    """Classifies one error span, and builds its finding with a message and replacements from the memory."""

    def __init__(self, pair: AlignedPair, error_span: ErrorSpan) -> None:
        self.pair, self.confidence, self.is_weak = pair, error_span.confidence, error_span.is_weak
        self.source_span, self.target_span = error_span.source, error_span.target

    def build_finding(self) -> Finding | None:
        """Return the finding, or None if the span is weak and unexplained, or is a leftover with the right meaning."""
        if self.is_weak and not _is_explained_by_match(self.pair, self.source_span, self.target_span):
            return None
        if fault := self._find_rule_fault():
            finding = convert_fault(fault, self.pair.source, self.pair.target)
            finding.confidence = self.confidence
            return finding
        if not self.target_span:
            return self._create_finding(
                "omitted", f"{self._quoted_source} seems to be missing from the translation.{self._replacement_note}"
            )
        if segment_finding := self._explain_untranslated() or self._explain_misaligned():
            return segment_finding
        if leftover := _find_leftover(self.pair, self.target_span):
            return self._explain_leftover(leftover) if leftover.changes_meaning else None
        return self._explain_wrong_word() or self._explain_added()

    def _find_rule_fault(self) -> Fault | None:
        """Return a negation fault if the span is a negation and at most one more token, or the span's number fault."""
        side, segment, span = self._reported_span
        for negation in find_listed_negations(segment, getattr(self.pair.languages, side)).certain:
            if set(negation) & set(span) and len(set(span) - set(negation)) <= 1:
                return Fault("negation", side, negation.start, negation.stop)
        return next((fault for fault in self.pair.faults if fault[:4] == ("number", side, span.start, span.stop)), None)

    def _explain_untranslated(self) -> Finding | None:
        """Return a finding if the target span is mostly copied from the source, and set the source span to its
        origin.
        """
        words = [self.pair.target.words[index] for index in self.target_span if self.pair.target.kinds[index] == WORD]
        copied = [word for word in words if word in self.pair.source.words]
        if not copied or len(copied) < tuning.MIN_COPIED_FRACTION * len(words):
            return None
        source_indices, _ = find_matching_indices(
            self.pair.source.words, self.pair.target.words[self.target_span.start : self.target_span.stop]
        )
        self.source_span = (
            range(int(source_indices[0]), int(source_indices[-1]) + 1)
            if np.ptp(source_indices) == len(self.target_span) - 1
            else range(0)
        )
        return self._create_finding(
            "untranslated", f"{self._quoted_target} seems to be left in the source language.{self._replacement_note}"
        )

    def _explain_leftover(self, leftover: _Leftover) -> Finding:
        self.target_span = leftover.target_span
        self.source_span = leftover.source_span or self.source_span
        contrast = f"the source says {self._quoted_source}" if self.source_span else "only a match's source has that"
        if fold_token(leftover.old_source_text) == fold_token(_get_span_text(self.pair.target, self.target_span)):
            return self._create_finding("leftover", f"{self._quoted_target} comes from a match, but {contrast}.")
        return self._create_finding(
            "leftover", f"{self._quoted_target} translates {quote_text(leftover.old_source_text)}, but {contrast}."
        )

    def _explain_misaligned(self) -> Finding | None:
        if self.source_span or len(self.target_span) < max(len(self.pair.target), tuning.MISALIGNED_MIN_WORDS):
            return None
        return self._create_finding("misaligned", "This seems to be the translation of another source.")

    def _explain_wrong_word(self) -> Finding | None:
        if not self.source_span:
            return None
        if self._back_translation:
            expected, actual = quote_text(self._back_translation), self._quoted_source
            message = f"{self._quoted_target} usually translates {expected}, but the source says {actual}."
            return self._create_finding("wrong_word", message)
        if (
            self._replacement_terms
            and self._replacement_terms[0].probability == 1
            and self._replacement_terms[0].frequency >= tuning.MIN_TERM_FREQUENCY
        ):
            expected_term = quote_text(self._replacement_terms[0].target)
            return self._create_finding(
                "term", f"{self._quoted_source} is {expected_term} everywhere else, but {self._quoted_target} here."
            )
        return self._create_finding(
            "wrong_word",
            f"{self._quoted_target} does not seem to translate {self._quoted_source}.{self._replacement_note}",
        )

    def _explain_added(self) -> Finding:
        note = f" It usually translates {quote_text(self._back_translation)}." if self._back_translation else ""
        return self._create_finding("added", f"{self._quoted_target} seems to translate nothing in the source.{note}")

    @property
    def _reported_span(self) -> tuple[Side, Segment, range]:
        """The side, segment and token span to highlight: the target span, or the source span for an omission."""
        return (
            ("target", self.pair.target, self.target_span)
            if self.target_span
            else ("source", self.pair.source, self.source_span)
        )

    @property
    def _quoted_source(self) -> str:
        return quote_text(_get_span_text(self.pair.source, self.source_span))

    @property
    def _quoted_target(self) -> str:
        return quote_text(_get_span_text(self.pair.target, self.target_span))

    @property
    def _replacement_note(self) -> str:
        """A sentence with the best replacement, unless it occurs only once and so may be an alignment error."""
        return "".join(
            f" The memory has {quote_text(term.target)}." for term in self._replacement_terms[:1] if term.frequency > 1
        )

    @cached_property
    def _replacement_terms(self) -> list[Term]:
        """The memory's translations of the source span that differ from the target span."""
        terms = look_up_phrase(
            self.pair.snapshot,
            _get_span_text(self.pair.source, self.source_span),
            max_occurrences=tuning.MAX_TERM_OCCURRENCES,
        )
        span_words = self.pair.target.words[self.target_span.start : self.target_span.stop]
        min_length = len(span_words) - tuning.SPAN_LENGTH_SLACK  # a much shorter term would replace correct words too
        replacements = [
            term for term in terms if (words := tokenize(term.target).words) != span_words and len(words) >= min_length
        ]
        return replacements[: tuning.MAX_REPLACEMENTS]

    @cached_property
    def _back_translation(self) -> str:
        """The source word that a one-word target span usually translates, unless the source or the span has its
        stem.
        """
        if len(self.target_span) > 1:
            return ""
        source_word = _find_back_translation(
            self.pair.target_records["word"][self.target_span.start], self.pair.snapshot
        )
        stems = np.append(self.pair.source_records["stem"], self.pair.target_records["stem"][self.target_span])
        return "" if np.isin(encode([source_word]).items["stem"], stems).any() else source_word

    def _create_finding(self, kind: FindingKind, message: str) -> Finding:
        side, segment, span = self._reported_span
        start, end = segment.spans[span.start][0], segment.spans[span.stop - 1][1]
        replacements = list(dict.fromkeys(self._recase_replacement(term) for term in self._replacement_terms))
        return Finding(kind, side, start, end, message, replacements, self.confidence)

    def _recase_replacement(self, term: Term) -> str:
        """Return `term.target`, capitalised at the start of the target, and otherwise without a sentence's capital."""
        language, (first, *rest) = self.pair.languages.target, term.target.split(" ")
        if self.target_span and self.target_span.start == 0 and get_first_letter(self.pair.target.text).isupper():
            first = capitalise(first, language)
        elif get_first_letter(term.source).isupper() and get_first_letter(self._quoted_source).islower():
            first = first if get_language_facts(language).capitalises_nouns else lowercase_initial(first, language)
        return " ".join([first, *rest])


def _get_span_text(segment: Segment, span: range) -> str:
    return segment.get_text(span.start, span.stop)
