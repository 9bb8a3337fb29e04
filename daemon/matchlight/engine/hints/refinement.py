"""Refines the initial hints with votes from the decoder's n-best list on each target word of a match."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from matchlight.core.arrays import RaggedArray
from matchlight.engine.hints import tuning
from matchlight.engine.hints.methods import HintProbabilities, InitialHints, split_probabilities
from matchlight.models.network import Features, Network
from matchlight.text.edits import compute_keep_labels

_POSTERIOR_SCALE = 15
_VOTE_KINDS = ("kept", "in_order", "gap_before", "gap_after")


class NBestVotes(NamedTuple):
    """The decoder's evidence for refinement. There is at least one hypothesis."""

    words: Sequence[list[int]]
    """The word IDs of each hypothesis."""
    gain: np.ndarray
    confidence: np.ndarray
    """[hypothesis]: `gain` and `confidence` are the reranker's scores."""
    is_assembled: np.ndarray
    """[hypothesis]: whether it uses no run of a match."""
    support: Mapping[str, np.ndarray]
    """[target word of all matches], by feature name: the best score of a fragment that contains the word."""
    best_score: float
    """The highest fuzzy-match score."""


def refine_hints(
    targets: RaggedArray, initial_hints: InitialHints, votes: NBestVotes, network: Network
) -> list[HintProbabilities]:
    """Return the refined probabilities of each match. `targets` holds the matches' target records."""
    features = compute_refinement_features(targets, initial_hints, votes)
    logits = network(features, targets.row_indices)
    logits[:, 0] += tuning.INITIAL_LOGIT_WEIGHT * (features["refined_keep"] - logits[:, 0])
    logits[:, 0] += tuning.ZERO_LOGIT_SHIFT * np.exp(-(logits[:, 0] ** 2) / 2)
    return split_probabilities(logits, targets.starts)


def compute_refinement_features(targets: RaggedArray, initial_hints: InitialHints, votes: NBestVotes) -> Features:
    """Return features [target word of all matches]. `initial_hints` must come from the default method."""
    assert initial_hints.features is not None
    probabilities = {
        "keep": np.concatenate([hints.keep for hints in initial_hints.probabilities]),
        "gap_before": np.concatenate(
            [hints.gap[:-1] for hints in initial_hints.probabilities if hints.gap is not None]
        ),
        "gap_after": np.concatenate([hints.gap[1:] for hints in initial_hints.probabilities if hints.gap is not None]),
    }
    constants = {
        "confidence": votes.confidence.max(),
        "assembled_confidence": votes.confidence[votes.is_assembled].max(initial=0),
        "best_score": votes.best_score,
    }
    columns = {
        **_aggregate_votes(targets, votes),
        **votes.support,
        **{name: np.log((probability + 1e-3) / (1.001 - probability)) for name, probability in probabilities.items()},
        "chance": probabilities["keep"],
        **{name: np.full(len(targets.items), value) for name, value in constants.items()},
    }
    return initial_hints.features | {f"refined_{name}": column for name, column in columns.items()}


def _aggregate_votes(targets: RaggedArray, votes: NBestVotes) -> Features:
    """Return features [target word of all matches]: each kind of vote, averaged under four hypothesis weightings."""
    posteriors = np.exp(_POSTERIOR_SCALE * (votes.gain - votes.gain.max()))
    # Assembled hypotheses are independent of the initial hints, so they also get a weighting of their own.
    weightings = {
        "all": posteriors,
        "best": posteriors == 1,
        "assembled": (posteriors + 0.01) * votes.is_assembled,
        "even": np.ones(len(posteriors)),
    }
    weights = np.array([weighting / (weighting.sum() + 1e-6) for weighting in weightings.values()])
    totals = np.tensordot(weights, _compute_votes(targets, votes.words), 1)  # [weighting, kind, target word]
    return {
        f"{name}_{kind}": column
        for name, weighted_votes in zip(weightings, totals, strict=True)
        for kind, column in zip(_VOTE_KINDS, weighted_votes, strict=True)
    }


def _compute_votes(targets: RaggedArray, hypotheses: Sequence[list[int]]) -> np.ndarray:
    """Return [hypothesis, vote kind, target word]: what the edit path from each match to each hypothesis does."""
    votes = np.zeros((len(hypotheses), len(_VOTE_KINDS), len(targets.items)), np.float32)
    for row, (start, end) in enumerate(pairwise(targets.starts.tolist())):
        match_words = targets[row]["word"].tolist()
        for (is_kept, in_order, gap_before, gap_after), hypothesis in zip(
            votes[:, :, start:end], hypotheses, strict=True
        ):
            is_kept[:], gaps = compute_keep_labels(match_words, hypothesis)
            for gap in gaps:
                gap_before[gap : gap + 1] = gap_after[max(gap - 1, 0) : gap] = 1
            for block in Indel.editops(match_words, hypothesis).as_matching_blocks():
                in_order[block.a : block.a + block.size] = 1
    return votes
