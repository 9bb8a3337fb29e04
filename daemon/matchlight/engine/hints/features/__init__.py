"""The hint network's input features for each target word. No feature identifies a word or a language.

Each module returns one kind of evidence, as named arrays that broadcast to [match, target word].
"""

from itertools import accumulate

import numpy as np

from matchlight.engine.hints.comparison import Comparison
from matchlight.engine.hints.features import changes, examples, lexical
from matchlight.engine.hints.features.view import ComparisonView, shift_columns
from matchlight.models.network import Features
from matchlight.text.encoding import IDEOGRAPH
from matchlight.text.tokens import split_by_dictionary

# A match whose phrasing is atypical of the memory is more likely to be rewritten throughout.
_SENTENCE_POOLED_FEATURES = (
    "usual_anywhere",
    "word_given_source_linked",
    "same_word_word",
    "all_word",
    "all_before",
    "pair_before",
    "word_link_count",
    "best_with_word",
)
_WORD_POOLED_FEATURES = ("source_removed", "usual", "usual_for_added", "surest_link")


def compute_word_features(comparison: Comparison) -> Features:
    """Return features [target word of all matches], in the order of `comparison.match_targets`."""
    view = ComparisonView(comparison)
    columns = {
        **changes.compute_change_features(view),
        **lexical.compute_translation_features(view),
        **lexical.compute_target_features(view),
        **examples.compute_context_features(view),
        **examples.compute_neighbour_features(view),
    }
    columns |= _compute_pooled_features(view, columns)
    stacked = np.empty((len(columns), *view.target_mask.shape), np.float32)
    for layer, column in zip(stacked, columns.values(), strict=True):
        layer[...] = column
    return dict(zip(columns, stacked[:, view.target_mask], strict=True))


def _compute_pooled_features(view: ComparisonView, columns: Features) -> Features:
    """Return means of some of `columns` over the sentence, and over each Chinese or Japanese dictionary word."""
    is_word_start = np.ones(view.target_mask.shape, bool)
    has_ideographs = (view.target["flags"] & IDEOGRAPH).any(1)
    for match_index in np.flatnonzero(has_ideographs).tolist():
        target = view.comparison.pairs[match_index][1]
        word_offsets = {0, *accumulate(map(len, split_by_dictionary(target.text)))}
        is_word_start[match_index, : len(target)] = [start in word_offsets for start, _ in target.spans]
    word_indices = is_word_start.cumsum().reshape(is_word_start.shape) - 1
    word_lengths = np.bincount(word_indices.ravel())

    pooled = {"starts_word": is_word_start, "ends_word": shift_columns(is_word_start, 1, True)}
    for name in _WORD_POOLED_FEATURES:
        pooled[f"word_mean_{name}"] = (np.bincount(word_indices.ravel(), columns[name].ravel()) / word_lengths)[
            word_indices
        ]
    weights = view.target_mask / view.comparison.match_targets.lengths[:, None]
    return pooled | {
        f"mean_{name}": (columns[name] * weights).sum(1, keepdims=True) for name in _SENTENCE_POOLED_FEATURES
    }
