"""The HMM alignment model (Vogel, Ney and Tillmann 1996), vectorised over sentences.

The sentence axis is last, so that each step of the recursion is a few operations on long contiguous rows.
"""

import numpy as np

from matchlight.memory.alignment import tuning

MAX_JUMP = 7
"""Jumps of this width or more share one bucket in each direction."""

_JUMP_WIDTHS = np.arange(-MAX_JUMP, MAX_JUMP + 1)
_JUMP_PRIOR = 20 * 0.7 ** np.abs(_JUMP_WIDTHS - 1) + 15 * (_JUMP_WIDTHS == 1)
"""Pseudocounts by jump width. They are weak, because a strong monotonic prior keeps a small memory from learning
reorderings.
"""


def count_jumps(links: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return the histogram of jump widths between consecutive `links` with the same sentence index in `rows`."""
    jumps = (links[1:] - links[:-1])[rows[1:] == rows[:-1]]
    return np.bincount(jumps.clip(-MAX_JUMP, MAX_JUMP) + MAX_JUMP, minlength=len(_JUMP_WIDTHS)).astype(np.float32)


def compute_jump_probabilities(counts: np.ndarray) -> np.ndarray:
    """Return the smoothed distribution of jump widths for the histogram `counts`."""
    weights = (counts + _JUMP_PRIOR).astype(np.float32)
    weights[[0, -1]] *= tuning.LONG_JUMP_WEIGHT
    return weights / weights.sum()


def compute_posteriors(
    emissions: np.ndarray, null_emissions: np.ndarray, position_mask: np.ndarray, jump_probabilities: np.ndarray
) -> np.ndarray:
    """Run scaled forward-backward, and return the link posteriors with shape [word, position, sentence].

    - `emissions`: [word, position, sentence], 0 on padding.
    - `null_emissions`: [word, sentence], the weight of a null link, which leaves the state unchanged.
    - `position_mask`: [position, sentence], 0 on padding and 1 elsewhere.
    """
    word_count, position_count, _ = emissions.shape
    positions = np.arange(position_count)
    transitions = jump_probabilities.take(positions - positions[:, None] + MAX_JUMP, mode="clip")
    normalisers = 1 / (transitions @ position_mask)
    transposed = np.ascontiguousarray(transitions.T)

    posteriors = np.empty(emissions.shape, np.float32)
    scale = np.empty(null_emissions.shape, np.float32)
    alpha = np.zeros(position_mask.shape, np.float32)
    alpha[0] = 1
    ones = np.ones(position_count, np.float32)
    predicted = jump_probabilities.take(positions + 1 + MAX_JUMP, mode="clip")[:, None]
    for word in range(word_count):
        alpha *= null_emissions[word]
        alpha += np.multiply(predicted, emissions[word], out=posteriors[word])
        alpha /= np.dot(ones, alpha, out=scale[word])
        predicted = transposed.dot(alpha * normalisers)

    beta = jump_probabilities.take(position_mask.sum(0).astype(int) - positions[:, None] + MAX_JUMP, mode="clip")
    beta /= ones.dot(beta * alpha)
    for word in reversed(range(word_count)):
        beta /= scale[word]
        posteriors[word] *= beta
        via_link = transitions.dot(emissions[word] * beta)
        via_link *= normalisers
        beta *= null_emissions[word]
        beta += via_link
    return posteriors
