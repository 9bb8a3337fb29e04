"""Selects the best substitutions that leave a draft without faults, and chooses among the merged drafts."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from matchlight.advice import Draft, Suggestion
from matchlight.engine.suggest.decode.nbest import NBestList
from matchlight.engine.suggest.merge import tuning
from matchlight.engine.suggest.merge.draft import AlignedDraft, restore_placeables
from matchlight.engine.suggest.merge.features import compute_substitution_features, count_substitution_edits
from matchlight.engine.suggest.merge.merge_writer import MergeWriter
from matchlight.engine.suggest.merge.omissions import find_omitted_span
from matchlight.engine.suggest.merge.selection import compute_min_gains, count_defects, select_substitutions
from matchlight.engine.suggest.merge.substitutions import (
    Substitution,
    find_substitutions,
)
from matchlight.engine.suggest.merge.trust import DraftTrust, EditRecord
from matchlight.engine.suggest.render.writer import Writer
from matchlight.models.loading import load_shipped_network
from matchlight.models.network import Features, Network, compute_sigmoid, scale_count
from matchlight.qa.verify.faults import Fault
from matchlight.text.tokens import WORD, Segment, tokenize

SAVED, ACCURACY = range(2)
"""The merging network's outputs: the fraction of a substitution's edits that it saves, from 0 if all are wasted to 1 if
all are saved, and the fraction of the draft that needs no edit.
"""


class DraftMerger:
    """One draft, with its placeables restored, and its candidate substitutions."""

    def __init__(self, draft: AlignedDraft, nbest_list: NBestList, record: EditRecord) -> None:
        text = restore_placeables(draft, nbest_list.base)
        is_changed = text != draft.segment.text and tokenize(text)
        self.draft = AlignedDraft(Draft(text, draft.origin), draft.comparison) if is_changed else draft
        self.nbest_list, self.record = nbest_list, record
        self.substitutions, self._vote_counts = find_substitutions(self.draft, nbest_list)
        self.edit_counts = count_substitution_edits(self.draft, nbest_list, self.substitutions)

    @cached_property
    def features(self) -> Features:
        """The merging network's input features [substitution]."""
        return compute_substitution_features(
            self.draft, self.nbest_list, self.substitutions, self._vote_counts, self.record
        )

    def build_suggestion(self, network: Network, writer: Writer) -> Suggestion | None:
        """Return the draft merged by the merging `network`, or None if it cannot be used."""
        return _ScoredDraft(self, network, keeps_wording=False).build_suggestion(writer)


class _ScoredDraft:
    """A draft with the merging network's estimates. With `keeps_wording`, it is changed only to remove a fault."""

    def __init__(self, merger: DraftMerger, network: Network, keeps_wording: bool) -> None:
        self.draft, self.nbest_list, self.record = merger.draft, merger.nbest_list, merger.record
        self.substitutions, self.edit_counts, self.features = merger.substitutions, merger.edit_counts, merger.features
        self._outputs, self._keeps_wording = compute_sigmoid(network(self.features)), keeps_wording

    @cached_property
    def error_rate(self) -> float:
        """The estimated fraction of the draft that needs an edit."""
        return 1 - float(self._outputs[:, ACCURACY].mean())

    @cached_property
    def _gains(self) -> dict[Substitution, float]:
        """The edits that each substitution is expected to save. One that omits or repeats content wastes them all."""
        limit = scale_count(4 * tuning.MAX_LOST_WORDS)
        is_allowed = (self.features["lost"] < limit) & (self.features["twice"] < limit)
        # Content words without a link may still translate something, so several are never simply deleted.
        is_allowed &= ~(self.features["deletes"] & (self.edit_counts > 1) & (self.features["draft_frequent"] < 0.5))
        # A poor draft's alignment says little about what replacing all of it would lose.
        is_allowed |= (self.features["share"] == 1) & (self.error_rate > tuning.POOR_EDIT_RATE)
        gains = np.where(is_allowed, 2 * self._outputs[:, SAVED] - 1, -1) * self.edit_counts
        return dict(zip(self.substitutions, gains.tolist(), strict=True))

    @cached_property
    def _draft_faults(self) -> list[Fault]:
        return self._find_faults(self.draft.segment)

    @property
    def is_sound(self) -> bool:
        """Whether the draft lacks at most terms and its origin is not poor. Then only substitutions change it."""
        return not self.record.is_poor and all(fault.kind == "term" for fault in self._draft_faults)

    def build_suggestion(self, writer: Writer) -> Suggestion | None:
        """Return the merged draft, or None if its faults cannot be resolved, or only at a loss with low confidence."""
        merge_writer = MergeWriter(self.draft, self.nbest_list, writer)
        selected = [] if self._keeps_wording else self._select_sound_substitutions(merge_writer)
        substitutions = self._resolve_faults(selected, merge_writer)
        if substitutions is None and selected:
            substitutions = self._resolve_faults([], merge_writer)
        if substitutions is None:
            return None
        # Gains are estimated independently, and together cannot save more edits than the draft needs.
        gain = sum(map(self._gains.__getitem__, substitutions)) / len(self.draft)
        confidence = float(np.clip(1 - self.error_rate * np.exp(-gain / (self.error_rate + 0.01)), 0, 0.99))
        if gain < 0 and confidence < tuning.MIN_FALLBACK_CONFIDENCE:
            return None
        doubtful_indices = self._find_doubtful_terms(tokenize(merge_writer.write_text(substitutions)))
        return merge_writer.build_suggestion(substitutions, confidence, doubtful_indices)

    def _select_sound_substitutions(self, merge_writer: MergeWriter) -> list[Substitution]:
        """Return the best substitutions that gain enough, without any that adds a fault or a defect."""
        # A poor origin's drafts are not fluent, however well one of them agrees with the memory.
        min_gains = (
            [tuning.MIN_GAIN] * len(self.substitutions)
            if self.record.is_poor
            else compute_min_gains(self.features, self.error_rate)
        )
        surpluses = {key: gain - min_gain for (key, gain), min_gain in zip(self._gains.items(), min_gains, strict=True)}
        max_defects, accepted = count_defects(self.draft.segment), list[Substitution]()

        def is_faultless(substitutions: list[Substitution]) -> bool:
            merged = tokenize(merge_writer.write_text(substitutions))
            return count_defects(merged) <= max_defects and len(self._find_faults(merged)) <= len(self._draft_faults)

        for _ in range(tuning.MAX_SELECTION_ATTEMPTS):
            selected = select_substitutions(surpluses, len(self.draft))
            if selected == accepted or is_faultless(selected):
                return selected
            accepted = []
            for key in sorted(selected, key=lambda key: -surpluses[key]):
                if is_faultless(trial := sorted([*accepted, key])):
                    accepted = trial
                else:
                    del surpluses[key]
        return accepted

    def _find_doubtful_terms(self, merged: Segment) -> set[int]:
        """Return the indices of the draft's words that stand for a glossary term that `merged` lacks.

        If the wording is kept, add those for which the memory has a better term.
        """
        indices = set[int]()
        for fault in self._find_faults(merged) if self._draft_faults else ():
            if fault.side == "source":
                linked = np.flatnonzero(self.draft.link_mask[fault.start : fault.end].any(0))
                nearest = self.draft.alignment.source.items["link"][fault.start : fault.end]
                indices.update((linked if len(linked) else nearest).tolist())
            else:
                stale_words = merged.words[fault.start : fault.end]
                indices.update(index for index, word in enumerate(self.draft.segment.words) if word in stale_words)
        if self._keeps_wording:
            surpluses = {
                key: gain - tuning.MIN_GAIN
                for key, gain in self._gains.items()
                if key.tokens and 0 < key.end - key.start <= tuning.MAX_TERM_TOKENS
            }
            for key in select_substitutions(surpluses, len(self.draft)):
                indices.update(range(key.start, key.end))
        return {index for index in indices if self.draft.segment.kinds[index] == WORD}

    def _resolve_faults(
        self, substitutions: list[Substitution], merge_writer: MergeWriter
    ) -> list[Substitution] | None:
        """Return `substitutions` with others forced in until no fault remains, or None if that fails.

        A forced substitution may supply a glossary term or a lost negation. A term that the draft lacks may stay out.
        """
        merged = tokenize(merge_writer.write_text(substitutions))
        faults, max_defects = self._find_faults(merged), count_defects(self.draft.segment)
        while faults:
            ranked = sorted(
                (other for other in self._gains if any(self._can_resolve(other, fault) for fault in faults)),
                key=lambda other: -self._gains[other],
            )
            # Replacing the whole draft is tried last.
            for forced in sorted(
                ranked[: tuning.MAX_FORCED_ATTEMPTS], key=lambda other: other.end - other.start == len(self.draft)
            ):
                trial = sorted([forced, *(other for other in substitutions if _are_disjoint(other, forced))])
                merged = tokenize(merge_writer.write_text(trial))
                if count_defects(merged) <= max_defects and len(remaining := self._find_faults(merged)) < len(faults):
                    substitutions, faults = trial, remaining
                    break
            else:
                lacks_only_terms = all(fault.kind == "term" for fault in faults)
                return substitutions if lacks_only_terms and len(faults) <= len(self._draft_faults) else None
        return substitutions

    def _can_resolve(self, substitution: Substitution, fault: Fault) -> bool:
        """Return whether `substitution` could resolve `fault` without omitting or repeating other words."""
        removed_count = substitution.end - substitution.start
        # A term is evidence and not absolute, so it may only take the place of the draft's words for it.
        if fault.kind == "term" and (self._keeps_wording or not removed_count):
            return False
        if removed_count == len(self.draft):
            return fault.kind != "term" or removed_count <= tuning.MAX_TERM_TOKENS
        phrase_table, index = self.nbest_list.phrase_table, self.substitutions.index(substitution)
        if fault.kind == "number" or self.features["lost"][index] or self.features["twice"][index]:
            return False
        if fault.side == "target":
            return removed_count > 0
        coverage_mask = phrase_table.coverage_mask[phrase_table.tokens.row_indices[list(substitution.tokens)]].any(0)
        covered_mask = coverage_mask[fault.start : fault.end]
        return bool(covered_mask.all() if fault.kind == "structure" else covered_mask.any())

    def _find_faults(self, translation: Segment) -> list[Fault]:
        """Return the verifier's faults, and one for an omitted clause."""
        if not len(translation):
            return [Fault("structure", "target", 0, 0)]
        base = self.nbest_list.base
        span = find_omitted_span(base, translation)
        return [
            *base.find_faults(translation),
            *([Fault("structure", "source", span.start, span.stop)] if span else []),
        ]


def merge_drafts(
    drafts: Sequence[AlignedDraft],
    nbest_list: NBestList,
    writer: Writer,
    trust: DraftTrust,
    decoded: Suggestion | None,
    keeps_wording: bool = False,
) -> Suggestion | None:
    """Return the most confident merge of `drafts`, or `decoded`, the decoder's suggestion, if it wins.

    With `keeps_wording`, a draft is changed only to remove a fault, and its terms are marked as doubtful instead.
    """
    # An MT word is better than an untranslated one, unless its origin is poor: the word may be a name.
    can_compete = bool(decoded) and not keeps_wording
    if decoded and decoded.untranslated:
        can_compete &= all(trust[draft.origin].is_poor for draft in drafts)
    row, candidates = nbest_list.base.best_row, []
    for draft in drafts:
        record = trust[draft.origin]
        scored = _ScoredDraft(DraftMerger(draft, nbest_list, record), load_shipped_network("merging"), keeps_wording)
        merged = scored.build_suggestion(writer)
        # A draft of poor origin must also beat the match that the translator would otherwise start from.
        must_beat_match = not decoded and record.is_poor and not keeps_wording
        min_confidence = nbest_list.base.comparison.scores[row] if row is not None and must_beat_match else 0
        if merged and merged.confidence >= min_confidence:
            candidates.append((merged.confidence - tuning.EDIT_RATE_PENALTY * record.weighted_edit_rate, merged))
            can_compete = can_compete and not scored.is_sound
    if not candidates:
        return decoded if decoded and decoded.confidence >= tuning.MIN_FALLBACK_CONFIDENCE else None
    if decoded and can_compete:
        candidates.append((decoded.confidence - tuning.DECODER_MARGIN, decoded))
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _are_disjoint(first: Substitution, second: Substitution) -> bool:
    return first.end <= second.start or second.end <= first.start
