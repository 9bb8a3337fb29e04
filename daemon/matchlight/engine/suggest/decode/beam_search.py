"""Beam search over a lattice, choosing segmentation, translations and order jointly.

The target grows from left to right. Hypotheses with the same source coverage and last fragment are recombined.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from matchlight.engine.suggest.decode import tuning
from matchlight.engine.suggest.decode.lattice import Lattice, compute_transition_terms
from matchlight.models.network import Features

_FORBIDDEN_SCORE = -1e4


class Hypothesis(NamedTuple):
    """A complete translation: its model score, and the indices of its fragments in target order."""

    score: float
    fragments: tuple[int, ...]


class _LatticeScores(NamedTuple):
    """The lattice's terms, weighted and summed: [fragment], [previous, next] and [new word], and one gap's cost."""

    fragments: np.ndarray
    transitions: np.ndarray
    deletions: np.ndarray
    gap_penalty: float


class _PartialHypothesis(NamedTuple):
    """A beam entry. `parent` is its predecessor's index in the previous beam, and `fragments` starts with -1."""

    pruning_score: float
    score: float
    parent: int
    coverage: int
    """A bitset of the translated source words."""
    target_key: bytes
    fragments: tuple[int, ...]


def sum_hypothesis_terms(lattice: Lattice, fragments: tuple[int, ...]) -> dict[str, float]:
    """Return the feature vector of the hypothesis made of `fragments`, keyed like the search weights."""
    indices = list(fragments)
    deleted_mask = ~lattice.coverage_mask[indices].any(0)
    terms = {name: term[indices] for name, term in lattice.fragment_terms.items()}
    terms |= compute_transition_terms(lattice.transition_probabilities[[-1, *indices], [*indices, -1]])
    terms |= {name: term[deleted_mask] for name, term in lattice.deletion_terms.items()}
    return {name: float(term.sum()) for name, term in terms.items()}


def decode_lattice(lattice: Lattice, weights: Mapping[str, float]) -> list[Hypothesis]:
    """Return the n-best lists of all `lattice.search_masks`, merged into distinct texts by descending score."""

    def apply_weights(terms: Features) -> np.ndarray:
        return np.stack(list(terms.values()), -1) @ np.array([weights[name] for name in terms], np.float32)

    typical_transitions = np.array([tuning.MONOTONE_TRANSITION, tuning.JUMP_TRANSITION])
    monotone_score, jump_score = apply_weights(compute_transition_terms(typical_transitions)).tolist()
    scores = _LatticeScores(
        apply_weights(lattice.fragment_terms) + lattice.bonus,
        apply_weights(compute_transition_terms(lattice.transition_probabilities)),
        np.where(lattice.deletable_mask, apply_weights(lattice.deletion_terms), _FORBIDDEN_SCORE),
        tuning.GAP_PENALTY * (monotone_score - jump_score),
    )
    best_by_target: dict[bytes, Hypothesis] = {}
    for search_mask in lattice.search_masks:
        for target_key, hypothesis in _BeamSearch(lattice, scores, np.flatnonzero(search_mask)).run():
            best_by_target[target_key] = max(hypothesis, best_by_target.get(target_key, hypothesis))
    return sorted(best_by_target.values(), reverse=True)


class _BeamSearch:
    """One search over the lattice's fragments at `indices`. Inside it, a fragment is known by its index there."""

    def __init__(self, lattice: Lattice, scores: _LatticeScores, indices: np.ndarray) -> None:
        coverage_mask, fragment_scores = lattice.coverage_mask[indices], scores.fragments[indices]
        # Scores are relative to each word's future score (negated future cost), so that different coverages compare.
        transitions = scores.transitions[np.append(indices, -1)[:, None], indices]
        per_word_scores = ((fragment_scores + transitions.max(0)) / coverage_mask.sum(1))[:, None]
        best_word_scores = np.where(coverage_mask, per_word_scores, _FORBIDDEN_SCORE).max(0)
        future_scores = np.maximum(best_word_scores, scores.deletions) - tuning.FUTURE_SCORE_DISCOUNT
        self.extension_scores = transitions + (fragment_scores - coverage_mask @ future_scores)
        self.final_scores = (scores.transitions[indices, -1] + future_scores.sum()).tolist()
        self.deletion_scores = (scores.deletions - future_scores).tolist()
        self.gap_penalty = scores.gap_penalty
        self.conflict_scores = np.where(
            lattice.conflict_mask[indices[:, None], indices], np.float32(-np.inf), np.float32(0)
        )

        *self.fragment_coverage, self.required_coverage, word_coverage = _to_bitsets(
            np.vstack([coverage_mask, ~lattice.deletable_mask, lattice.word_mask])
        )
        self.prerequisites = [
            self.required_coverage & word_coverage if is_final else 0
            for is_final in lattice.final_mask[indices].tolist()
        ]
        """For each fragment, a bitset of the words that must be covered once it is appended."""
        self.full_coverage = (1 << coverage_mask.shape[1]) - 1
        self.fragment_indices = indices.tolist()
        self.target_keys = [lattice.target_keys[index] for index in self.fragment_indices]
        self.best_scores: dict[tuple[int, bytes], float] = {}
        self.completed: dict[bytes, Hypothesis] = {}

    def run(self) -> list[tuple[bytes, Hypothesis]]:
        """Return the best complete hypotheses with their target keys, numbering fragments as the lattice does."""
        beam = [_PartialHypothesis(0, 0, 0, 0, b"", (-1,))]
        conflicts = np.zeros((1, len(self.fragment_indices)), np.float32)
        while beam:
            scores = self.extension_scores.take([partial.fragments[-1] for partial in beam], axis=0) + conflicts
            scores += np.array([partial.score for partial in beam])[:, None]
            beam = sorted(self._expand(beam, scores.ravel()), reverse=True)[: tuning.BEAM_SIZE]
            self.best_scores |= {(partial.coverage, partial.target_key): partial.score for partial in beam}
            conflicts = conflicts.take([partial.parent for partial in beam], axis=0)
            conflicts += self.conflict_scores.take([partial.fragments[-1] for partial in beam], axis=0)
        nbest = sorted(self.completed.items(), key=lambda item: item[1], reverse=True)[: tuning.NBEST_SIZE]
        return [
            (
                target_key,
                Hypothesis(hypothesis.score, tuple(self.fragment_indices[index] for index in hypothesis.fragments)),
            )
            for target_key, hypothesis in nbest
        ]

    def _expand(self, beam: list[_PartialHypothesis], scores: np.ndarray) -> list[_PartialHypothesis]:
        """Return the best extensions of `beam`, recording complete ones. `scores` is [hypothesis, fragment], flat."""
        top_indices = (
            scores.argpartition(-tuning.MAX_EXPANSIONS)[-tuning.MAX_EXPANSIONS :]
            if len(scores) > tuning.MAX_EXPANSIONS
            else np.arange(len(scores))
        )
        ranked = sorted(zip(scores[top_indices].tolist(), top_indices.tolist(), strict=True), reverse=True)
        expanded: list[_PartialHypothesis] = []
        recombination_scores: dict[tuple[int, bytes | int], float] = {}
        for score, index in ranked:
            if score <= (expanded[0].score - tuning.BEAM_THRESHOLD if expanded else -np.inf):
                break
            parent, fragment = divmod(index, len(self.fragment_indices))
            previous, fragment_coverage = beam[parent], self.fragment_coverage[fragment]
            coverage = previous.coverage | fragment_coverage
            if self.prerequisites[fragment] & ~coverage:
                continue
            target_key = previous.target_key + self.target_keys[fragment]
            if (coverage, target_key) in recombination_scores or score <= self.best_scores.get(
                (coverage, target_key), -np.inf
            ):
                continue
            recombination_scores[coverage, target_key], fragments = score, (*previous.fragments, fragment)
            if not self.required_coverage & ~coverage:
                self._complete(score + self.final_scores[fragment], coverage, target_key, fragments[1:])
            # A dominated hypothesis cannot win, but one within the margin adds variety to the n-best list.
            if (
                coverage != self.full_coverage
                and score > recombination_scores.setdefault((coverage, fragment), score) - tuning.RECOMBINATION_MARGIN
            ):
                pruning_score = score - self.gap_penalty * self._count_coverage_gaps(coverage, fragment_coverage)
                expanded.append(_PartialHypothesis(pruning_score, score, parent, coverage, target_key, fragments))
        return expanded

    def _complete(self, score: float, coverage: int, target_key: bytes, fragments: tuple[int, ...]) -> None:
        """Record a complete hypothesis, after adding the deletion scores of its uncovered words to `score`."""
        uncovered = self.full_coverage & ~coverage
        while uncovered:
            position = uncovered.bit_length() - 1
            score, uncovered = score + self.deletion_scores[position], uncovered ^ 1 << position
        hypothesis = Hypothesis(score, fragments)
        self.completed[target_key] = max(hypothesis, self.completed.get(target_key, hypothesis))

    def _count_coverage_gaps(self, coverage: int, last_coverage: int) -> float:
        """Count the skipped spans that contain a required word. One that ends at `last_coverage` is discounted."""
        skipped = ~coverage & (1 << coverage.bit_length()) - 1
        # Adding a gap's required bits to it carries a one to just past its end.
        gap_ends = (skipped + (skipped & self.required_coverage)) & coverage
        return gap_ends.bit_count() - tuning.ADJACENT_GAP_DISCOUNT * bool(gap_ends & last_coverage)


def _to_bitsets(table: np.ndarray) -> list[int]:
    """Return each row of the boolean `table` as an integer whose bit i is column i."""
    return [int.from_bytes(row.tobytes(), "little") for row in np.packbits(table, axis=1, bitorder="little")]
