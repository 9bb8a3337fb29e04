"""Trains the network that gives the default hints."""

import random
from collections.abc import Iterable, Sequence

import numpy as np

from matchlight.core.errors import MatchlightError
from matchlight.core.progress import ProgressCallback, ignore_progress
from matchlight.engine.hints.comparison import Comparison
from matchlight.engine.hints.features import compute_word_features
from matchlight.memory.units import Unit
from matchlight.models.loading import load_hint_network
from matchlight.models.network import Features, Network
from matchlight.text.edits import compute_fuzzy_score, compute_keep_labels
from matchlight.text.tokens import tokenize
from matchlight.workflows.train import tuning
from matchlight.workflows.train.datasets import Task, generate_held_out_tasks
from matchlight.workflows.train.fitting import TrainingSet, refit


def build_word_training_set(
    comparison: Comparison, features: Features, reference: str, match_mask: np.ndarray
) -> TrainingSet:
    """Return the words of the matches in `match_mask`, labelled with keep, gap before and gap after."""
    labels = []
    for _, target in comparison.pairs:
        kept_mask, gaps = compute_keep_labels(target.words, tokenize(reference).words)
        labels += [(is_kept, index in gaps, index + 1 in gaps) for index, is_kept in enumerate(kept_mask)]
    row_mask = match_mask[comparison.match_targets.row_indices]
    features = {name: column[row_mask] for name, column in features.items()}
    return TrainingSet.from_features(
        features, comparison.match_targets.lengths[match_mask], np.array(labels)[row_mask], np.array([1, 0.5, 0.5])
    )


def sample_training_matches(task: Task, rng: random.Random) -> np.ndarray:
    """Return [match]: whether to train on it. Distant matches are downsampled, being common and rarely used."""
    scores = np.array(
        [compute_fuzzy_score(tokenize(match.source).words, tokenize(task.source).words) for match in task.matches]
    )
    return (scores >= tuning.CLOSE_MATCH_SCORE) | (rng.random() < tuning.DISTANT_MATCH_RATE)


def build_hint_training_sets(tasks: Iterable[Task]) -> list[TrainingSet]:
    parts, rng = [], random.Random(0)
    for task in tasks:
        match_mask = sample_training_matches(task, rng)
        if match_mask.any():
            comparison = task.build_comparison()
            parts.append(
                build_word_training_set(comparison, compute_word_features(comparison), task.reference, match_mask)
            )
    return parts


def train_default(memories: Sequence[list[Unit]], progress: ProgressCallback = ignore_progress) -> Network:
    """Fine-tune the shipped hint network on `memories`. One memory is too little to train it from scratch."""
    parts = []
    for index, units in enumerate(memories):
        progress("Collecting examples", index / len(memories))
        parts += build_hint_training_sets(generate_held_out_tasks(units, tuning.REFIT_SEGMENTS))
    if not parts:
        raise MatchlightError("No unit of the memory is a fuzzy match of another, so there is nothing to train on.")
    return refit(TrainingSet.join(parts), load_hint_network(), tuning.REFIT_EPOCHS, progress)
