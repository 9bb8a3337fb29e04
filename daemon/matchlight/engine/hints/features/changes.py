"""Features of the edits between the two sources, projected onto the target through the word alignment."""

import numpy as np
from rapidfuzz.distance import Indel

from matchlight.engine.hints.features.view import ComparisonView, shift_columns
from matchlight.memory.alignment.aligner import compute_string_similarity
from matchlight.memory.alignment.lexicon import LINK_COUNT, OCCURRENCE_COUNT
from matchlight.models.network import Features, scale_count
from matchlight.text.encoding import CAPITAL, get_generalized_ids, get_kinds, is_atom
from matchlight.text.tokens import MARK


def compute_change_features(view: ComparisonView) -> Features:
    """Return the edit features of each target word's aligned source words, and totals for each match."""
    comparison = view.comparison
    source_features = _compute_source_features(view)
    projected = view.links @ np.array(list(source_features.values()), np.float32).transpose(1, 2, 0)
    columns = {f"source_{name}": projected[..., index] for index, name in enumerate(source_features)}

    states = np.stack(
        [view.kept_mask, view.removed_mask & view.occurs_in_query, view.removed_mask & ~view.occurs_in_query], 2
    ).astype(np.float32)
    diagonal = view.alignment.grid.compute_diagonal_prior().T ** 7 * view.source_mask[:, None]
    for name, links in (
        ("forward", view.forward),
        ("backward", view.backward),
        ("agreed", view.forward * view.backward),
        ("diagonal", diagonal / (diagonal.sum(2, keepdims=True) + 1e-9)),
    ):
        kept_mass, moved_mass, deleted_mass = (links @ states).transpose(2, 0, 1)
        columns |= {f"{name}_kept": kept_mass, f"{name}_moved": moved_mass, f"{name}_gone": deleted_mass}

    # The jump from the previous word's expected source position indicates reordering.
    positions = view.links @ np.arange(view.links.shape[2], dtype=np.float32) / (view.links.sum(2) + 1e-3)
    removed_counts, added_counts = view.removed_mask.sum(1, keepdims=True), view.added_mask.sum(1, keepdims=True)
    return columns | {
        "surest_link": view.links.max(2),
        "jump_in": np.tanh((positions - shift_columns(positions, -1, -1) - 1) / 3),
        "score": comparison.scores[:, None],
        "removed": scale_count(removed_counts),
        "added": scale_count(added_counts),
        "grows": np.tanh((added_counts - removed_counts) / 3),
        "brand_new": scale_count(view.novel_mask.sum(1, keepdims=True)),
        "differences": scale_count(np.array([[len(differences)] for differences in comparison.differences])),
        "source_length": scale_count(comparison.match_sources.lengths[:, None]),
        "target_length": scale_count(comparison.match_targets.lengths[:, None]),
        "agreement": (view.forward * view.backward).sum((1, 2))[:, None] / comparison.match_targets.lengths[:, None],
        "changed_share": (projected[..., 1] * view.target_mask).sum(1, keepdims=True)
        / comparison.match_targets.lengths[:, None],
    }


def _compute_source_features(view: ComparisonView) -> Features:
    """Return features [match, source word]: the edit that contains the word, and the edits before and after it."""
    comparison, shape = view.comparison, view.kept_mask.shape
    totals = view.snapshot.stem_lexicon.get_source_totals(get_generalized_ids(view.query, "stem"))
    rarity = (1 / (1 + 300 * totals[:, OCCURRENCE_COUNT] / (view.snapshot.stem_lexicon.token_counts[0] + 500))).tolist()
    link_rates = ((totals[:, LINK_COUNT] + 0.8) / (totals[:, OCCURRENCE_COUNT] + 1)).tolist()

    inside, before, after = np.zeros((3, *shape, 5), np.float32)
    in_common_run, similarity = np.zeros((2, *shape), np.float32)
    for match_index, ((old_source, _), differences) in enumerate(
        zip(comparison.pairs, comparison.differences, strict=True)
    ):
        for old_start, old_end, new_start, new_end in differences:
            lengths = old_end - old_start, new_end - new_start
            edit_features = (
                *map(min, lengths, (1, 1)),
                lengths[0] / (lengths[0] + 2),
                *(sum(values[new_start:new_end]) for values in (rarity, link_rates)),
            )
            inside[match_index, old_start:old_end] = edit_features
            before[match_index, old_end : old_end + 1] = edit_features
            after[match_index, max(old_start - 1, 0) : old_start] = edit_features
        for block in Indel.editops(old_source.words, comparison.new_source.words).as_matching_blocks():
            in_common_run[match_index, block.a : block.a + block.size] = 1
    similarity[view.source_mask] = _compute_similarity_to_added(view)

    columns: Features = {"kept": view.kept_mask, "removed": view.removed_mask}
    for name, table in (("own", inside), ("before", before), ("after", after)):
        table[..., 3:] = np.tanh(table[..., 3:] / 2)
        parts = ("drops", "adds", "dropped", "added_rare", "added_translated")
        columns |= {f"{name}_{part}": table[..., index] for index, part in enumerate(parts)}
        columns[f"{name}_inserts"] = table[..., 1] - table[..., 0] * table[..., 1]

    positions = np.arange(shape[1])
    last_change = np.maximum.accumulate(np.where(view.removed_mask | (before[..., 1] > 0), positions, -99), 1)
    change_positions = np.where(view.removed_mask | (after[..., 1] > 0), positions, 9999)
    next_change = np.minimum.accumulate(change_positions[:, ::-1], 1)[:, ::-1]
    moved = view.equal_words & view.added_mask[:, None]
    equal_bigrams = view.equal_words[:, 1:, 1:] & view.equal_words[:, :-1, :-1]
    is_bigram_kept = np.zeros(shape, bool)
    is_bigram_kept[:, 1:] = equal_bigrams.any(2)
    capitals = view.query["flags"] & CAPITAL
    return columns | {
        "since_change": 2 / (2 + positions - last_change),
        "until_change": 2 / (2 + next_change - positions),
        "in_common_run": in_common_run,
        "moved": view.removed_mask & moved.any(2),
        "still_there": view.occurs_in_query,
        "inflected": view.removed_mask
        & ((view.source["stem"][:, :, None] == view.query["stem"]) & view.added_mask[:, None]).any(2),
        "alike": similarity * view.removed_mask,
        "pair_before": is_bigram_kept,
        "pair_after": shift_columns(is_bigram_kept, 1),
        "capital_changed": view.kept_mask & (view.source["flags"] & CAPITAL != capitals[comparison.new_positions]),
        "same_kind": view.removed_mask & (get_kinds(view.source) == get_kinds(view.query)[comparison.new_positions]),
        "atom": is_atom(view.source),
        "mark": get_kinds(view.source) == MARK,
        "first": np.broadcast_to(positions == 0, shape),
        "last": positions == comparison.match_sources.lengths[:, None] - 1,
        "seen": scale_count(view.alignment.source_totals[..., OCCURRENCE_COUNT].T),
    }


def _compute_similarity_to_added(view: ComparisonView) -> np.ndarray:
    """Return [source word of all matches]: the highest string similarity to a word that the new source adds."""
    comparison = view.comparison
    similarity = compute_string_similarity(
        [word for old_source, _ in comparison.pairs for word in old_source.words], comparison.new_source.words
    )
    return (similarity * view.added_mask[comparison.match_sources.row_indices]).max(1)
