"""Per-token features for the error-detection network. None depends on a particular word or language.

Every feature is a column of shape [token]: the source's tokens, then the target's. A matrix has shape [source token,
target token], and is reduced to such a column. The feature names are stored in the model files.
"""

import numpy as np

from matchlight.core.arrays import find_sorted, mark_run_starts
from matchlight.memory.alignment.aligner import compute_string_similarity
from matchlight.memory.alignment.lexicon import LINK_COUNT, OCCURRENCE_COUNT, get_linked_indices
from matchlight.memory.concordance import build_incidence_matrix
from matchlight.memory.counts import CAPITAL_INSIDE, COUNT
from matchlight.models.network import Features, scale_count
from matchlight.qa.check.pair import AlignedPair, CloseMatch
from matchlight.qa.verify.negation import find_listed_negations
from matchlight.text.edits import find_matching_indices
from matchlight.text.encoding import (
    BOUNDARY_ID,
    CAPITAL,
    IDEOGRAPH,
    SPACED,
    get_generalized_ids,
    get_kinds,
    get_previous_values,
)
from matchlight.text.tokens import MARK, NUMBER

_MATCH_TOKEN_FEATURES = "kept", "stale", "steady", "dropped"
_MATCH_SEGMENT_FEATURES = "score", "target_score", "source_edits", "target_edits", "source_changes", "target_changes"
_MATCH_FEATURES = *_MATCH_TOKEN_FEATURES, "changed_beside", "lost_beside", *_MATCH_SEGMENT_FEATURES


def _reduce_max(matrices: Features) -> Features:
    """Reduce each matrix to a column that holds the maximum of each token's row or column."""
    stack = np.array(list(matrices.values()), np.float32)
    return dict(zip(matrices, np.concatenate([stack.max(2), stack.max(1)], 1), strict=True))


def _reduce_sum(matrices: Features) -> Features:
    """Reduce each matrix to a column that holds the sum of each token's row or column."""
    stack = np.array(list(matrices.values()), np.float32)
    return dict(zip(matrices, np.concatenate([stack.sum(2), stack.sum(1)], 1), strict=True))


def _concatenate_sides(source: Features, target: Features) -> Features:
    """Concatenate per-side features into columns. A feature that one side lacks is zero there."""
    names = list(source | target)
    source_length, target_length = (len(next(iter(side.values()))) for side in (source, target))
    table = np.zeros((len(names), source_length + target_length), np.float32)
    for row, name in zip(table, names, strict=True):
        if name in source:
            row[:source_length] = source[name]
        if name in target:
            row[source_length:] = target[name]
    return dict(zip(names, table, strict=True))


def _compute_jumps(positions: np.ndarray, length: int) -> np.ndarray:
    """Return the successive differences of the path from -1 through `positions` to `length`."""
    path = np.empty(len(positions) + 2, int)
    path[0], path[1:-1], path[-1] = -1, positions, length
    return path[1:] - path[:-1]


def _compute_concordance_features(pair: AlignedPair) -> Features:
    """Compare the target with the translations of the units that share phrases with the source."""
    concordance = pair.context.concordance
    example_stems, rows, unit_count = (
        get_generalized_ids(concordance.target.items, "stem"),
        concordance.target.row_indices,
        len(concordance.target),
    )
    target_stems = get_generalized_ids(pair.target_records, "stem")
    vocabulary, vocabulary_indices = np.unique(target_stems, return_inverse=True)
    columns = find_sorted(vocabulary, example_stems)
    is_present = columns < len(vocabulary)
    links, confidence = (
        get_linked_indices(concordance.target, concordance.source),
        concordance.target.items["confidence"] / np.float32(255),
    )

    # For each occurrence of a source word: the link mass of its translations that the target has, and that it lacks.
    token_count = len(concordance.source.items)
    present_mass = np.bincount(links, confidence * is_present, token_count)[concordance.token_index]
    absent_mass = np.bincount(links, confidence * ~is_present, token_count)[concordance.token_index]
    context_length, similarity = (
        concordance.forward_length + concordance.backward_length,
        concordance.similarity[concordance.row],
    )
    has_stem = build_incidence_matrix(vocabulary, example_stems, rows, unit_count)[:, vocabulary_indices]
    target_bigrams = target_stems * np.uint32(31) + get_previous_values(target_stems, pair.encoded_target.starts)
    bigram_vocabulary, bigram_indices = np.unique(target_bigrams, return_inverse=True)
    example_bigrams = example_stems * np.uint32(31) + get_previous_values(example_stems, concordance.target.starts)
    has_bigram = build_incidence_matrix(bigram_vocabulary, example_bigrams, rows, unit_count)[:, bigram_indices]
    base_rate = 1 - np.exp(-pair.alignment.target_totals[:, 0, OCCURRENCE_COUNT] / (pair.snapshot.unit_count + 1))

    source_features, matrices = {}, {}
    for name, weights in (("word", 0.5 + similarity), ("phrase", (context_length - 1) ** 1.5 * (0.2 + similarity))):
        unit_weights = np.zeros((len(pair.source), unit_count), np.float32)
        unit_weights[concordance.query_position, concordance.row] = weights
        total = np.bincount(concordance.query_position, weights, len(pair.source))
        source_features[f"{name}_examples"] = scale_count(total)
        for kind, values in (
            ("here", present_mass),
            ("absent", absent_mass),
            ("all_absent", absent_mass > 2 * present_mass + 0.3),
        ):
            source_features[f"{name}_{kind}"] = np.bincount(
                concordance.query_position, weights * values, len(total)
            ) / (total + 0.3)
        unit_weights /= unit_weights.sum(1)[:, None] + 0.7
        cooccurrence = unit_weights @ has_stem - base_rate
        matrices[f"{name}_together"], matrices[f"{name}_together_near"] = cooccurrence, cooccurrence * pair.proximity
        matrices[f"{name}_pair_together"] = (unit_weights @ has_bigram) * (1 - base_rate) * pair.proximity
    source_features["longest_example"] = np.zeros(len(pair.source))
    np.maximum.at(source_features["longest_example"], concordance.query_position, scale_count(context_length))

    # For each target word: whether the source has the words that it translates in the examples.
    present_indices = np.flatnonzero(is_present)
    source_stems = np.sort(get_generalized_ids(pair.source_records, "stem"))
    has_source = find_sorted(
        source_stems, get_generalized_ids(concordance.source.items.take(links[present_indices]), "stem")
    ) < len(source_stems)
    weights, sharpened_similarity = 0.2 + concordance.similarity[rows[present_indices]], concordance.similarity**4
    total, *masses = (
        np.bincount(columns[present_indices], weights * values, len(vocabulary))[vocabulary_indices]
        for values in (1, confidence[present_indices] * has_source, confidence[present_indices] * ~has_source)
    )
    target_features = {
        "word_examples": scale_count(total),
        "word_here": masses[0] / (total + 0.3),
        "word_absent": masses[1] / (total + 0.3),
        "in_similar": sharpened_similarity @ has_stem / (sharpened_similarity.sum() + 0.01),
        "pair_in_similar": sharpened_similarity @ has_bigram / (sharpened_similarity.sum() + 0.01),
        "most_similar": (concordance.similarity[:, None] * has_stem).max(0, initial=0),
    }
    return _concatenate_sides(source_features, target_features) | _reduce_max(matrices)


def _compute_lexical_features(pair: AlignedPair) -> Features:
    """Return the features that come from the lexicons and the word alignment."""
    alignment, lexicon = pair.alignment, pair.snapshot.word_lexicon
    source_ids, target_ids = get_generalized_ids(pair.source_records), get_generalized_ids(pair.target_records)
    stem_statistics = alignment.link_counts[:, :, 0], alignment.source_totals[:, 0], alignment.target_totals[:, 0]
    return {
        **_compute_translation_features(pair, "stem", *stem_statistics),
        **_compute_translation_features(
            pair,
            "word",
            lexicon.get_link_counts(source_ids[:, None], target_ids),
            lexicon.get_source_totals(source_ids),
            lexicon.get_target_totals(target_ids),
        ),
        **_compute_link_features(pair),
        **_compute_copy_features(pair),
        **_compute_best_translation_features(pair),
    }


def _compute_translation_features(
    pair: AlignedPair, field: str, link_counts: np.ndarray, source_totals: np.ndarray, target_totals: np.ndarray
) -> Features:
    """Return translation probabilities and counts for the record `field`, "stem" or "word", prefixed with it.

    `link_counts` is a matrix. `source_totals` and `target_totals` have one row of lexicon totals per token.
    """
    totals, token_count = (
        np.concatenate([source_totals, target_totals]),
        pair.snapshot.stem_lexicon.token_counts[1] + 500,
    )
    counts, linked_counts = totals[:, OCCURRENCE_COUNT], totals[:, LINK_COUNT]
    given_source, given_target = (
        link_counts / (source_totals[:, OCCURRENCE_COUNT, None] + 0.5),
        link_counts / (target_totals[:, OCCURRENCE_COUNT] + 0.5),
    )
    source_ids, target_ids = pair.source_records[field], pair.target_records[field]
    source_repeats, target_repeats = (
        (source_ids[:, None] == source_ids).sum(1),
        (target_ids[:, None] == target_ids).sum(1),
    )
    maxima = _reduce_max(
        {
            "count": link_counts,
            "given_source": given_source,
            "given_target": given_target,
            "mutual": given_source * given_target,
            "association": given_source * token_count / (target_totals[:, OCCURRENCE_COUNT] + 1),
        }
    )
    sums = _reduce_sum(
        {
            "linked_count": link_counts * pair.links,
            "linked_given_source": given_source * pair.links,
            "linked_given_target": given_target * pair.links,
            "near_mutual": np.sqrt(given_source * given_target) * pair.proximity,
            "all_given_source": given_source / target_repeats,
            "all_given_target": given_target / source_repeats[:, None],
        }
    )
    translation_mass = np.where(pair.sides, sums["all_given_target"], sums["all_given_source"])
    columns = {
        "seen": scale_count(counts),
        "share": scale_count(1000 * counts / token_count),
        "linked": (linked_counts + 0.4) / (counts + 0.5),
        "count": scale_count(maxima.pop("count")),
        "association": scale_count(maxima.pop("association")),
        "linked_count": scale_count(sums.pop("linked_count")),
        "present": np.log(translation_mass + 1 / (counts + 1)) / 4,
        "repeated": 1 - 1 / np.concatenate([source_repeats, target_repeats]),
        **{name: np.sqrt(column.clip(0, 2)) for name, column in (maxima | sums).items()},
    }
    return {f"{field}_{name}": column for name, column in columns.items()}


def _compute_link_features(pair: AlignedPair) -> Features:
    """Return each token's alignment posteriors, cognate scores, subword links and jump widths."""
    alignment = pair.alignment
    subword_counts = pair.subword_links**2
    min_counts = np.minimum(
        alignment.source_totals[:, :, OCCURRENCE_COUNT], alignment.target_totals[:, 0, OCCURRENCE_COUNT]
    )
    columns = _reduce_max(
        {
            "link": pair.links,
            "agreed_link": pair.forward * pair.backward,
            "cognate": alignment.cognate_scores[:, :, 0],
            "alike": compute_string_similarity(pair.source.words, pair.target.words) * np.sqrt(pair.proximity),
            "inner_count": scale_count(subword_counts),
            "inner_share": np.sqrt(np.minimum(subword_counts / (min_counts + 1), 1)),
        }
    )
    columns |= _reduce_sum({"forward": pair.forward, "backward": pair.backward})
    links = np.concatenate([alignment.source.items["link"], alignment.target.items["link"]]).astype(int)
    jumps = np.tanh(_compute_jumps(links, len(pair.source)) / 4)
    return columns | {"jump_in": jumps[:-1], "jump_out": jumps[1:]}


def _compute_copy_features(pair: AlignedPair) -> Features:
    """Return whether a word occurs on both sides, and how often the memory has it on each side and copies it."""
    lexicon, word_ids = pair.snapshot.word_lexicon, get_generalized_ids(pair.records)
    source_counts, target_counts, copy_counts = (
        lexicon.get_source_totals(word_ids)[:, OCCURRENCE_COUNT],
        lexicon.get_target_totals(word_ids)[:, OCCURRENCE_COUNT],
        lexicon.get_link_counts(word_ids, word_ids),
    )
    is_same_word = pair.source_records["word"][:, None] == pair.target_records["word"]
    return {
        **_reduce_max(
            {"copied": is_same_word, "same_stem": pair.source_records["stem"][:, None] == pair.target_records["stem"]}
        ),
        "in_sources": scale_count(source_counts),
        "in_targets": scale_count(target_counts),
        "stays": (copy_counts + 0.25) / (source_counts + 0.5),
    }


def _compute_best_translation_features(pair: AlignedPair) -> Features:
    """Return how reliable each source stem's most frequent translation is, and whether the target has it."""
    stems, counts = (
        get_generalized_ids(pair.source_records, "stem"),
        pair.alignment.source_totals[:, 0, OCCURRENCE_COUNT],
    )
    best_stems, link_counts = (
        pair.snapshot.stem_lexicon.get_best_translations(stems)
        if pair.snapshot.stem_lexicon.token_counts[0]
        else (stems, counts)
    )
    is_best = best_stems[:, None] == get_generalized_ids(pair.target_records, "stem")
    best_counts = pair.snapshot.stem_lexicon.get_target_totals(best_stems)[:, OCCURRENCE_COUNT]
    source_features = {
        "usual_share": link_counts / (counts + 0.5),
        "usual_own": link_counts / (best_counts + 0.5),
        "usual_present": is_best.any(1),
    }
    return _concatenate_sides(source_features, {"usual_present": is_best.any(0)})


def _compute_match_features(pair: AlignedPair) -> Features:
    """Return whether the target differs from the close matches where the source does."""
    tables = np.zeros((max(len(pair.context.matches), 1), len(_MATCH_FEATURES), len(pair.sides)), np.float32)
    for table, match in zip(tables, pair.context.matches, strict=False):
        _fill_match_columns(pair, match, dict(zip(_MATCH_FEATURES, table, strict=True)))
    columns = dict(zip(_MATCH_FEATURES, tables.swapaxes(0, 1), strict=True))
    score, target_score = columns["score"], columns["target_score"]
    # The translator most probably started from the match that is closest on both sides.
    closest = tables[(2 * score[:, 0] + target_score[:, 0]).argmax()]
    return {
        **{f"match_{name}": column for name, column in zip(_MATCH_FEATURES, closest, strict=True)},
        **{f"any_{name}": (columns[name] * score * target_score).max(0) for name in _MATCH_TOKEN_FEATURES},
        "matches_keep": (columns["kept"] * score).sum(0) / (score.sum(0) + 0.1),
    }


def _fill_match_columns(pair: AlignedPair, match: CloseMatch, columns: Features) -> None:
    """Fill `columns` in place with the features of `pair` relative to `match`."""
    old_target_indices, new_target_indices = find_matching_indices(
        match.target_records["word"].tolist(), pair.target_records["word"].tolist()
    )
    is_source_kept, is_target_kept = (
        np.zeros(len(match.source_records), bool),
        np.zeros(len(match.target_records), bool),
    )
    is_source_kept[match.old_indices] = is_target_kept[old_target_indices] = True
    for name, records, old_indices, new_indices, is_other_kept, new_other_records, offset in (
        ("source", match.source_records, match.old_indices, match.new_indices, is_target_kept, pair.target_records, 0),
        (
            "target",
            match.target_records,
            old_target_indices,
            new_target_indices,
            is_source_kept,
            pair.source_records,
            len(pair.source),
        ),
    ):
        old_other_records = match.source_records if offset else match.target_records
        links, confidence, token_indices = (
            records["link"][old_indices],
            records["confidence"][old_indices] / 255,
            offset + new_indices,
        )
        has_counterpart = (old_other_records["stem"][links, None] == new_other_records["stem"]).any(1)
        columns["kept"][token_indices] = 1
        columns["steady"][token_indices] = confidence * is_other_kept[links]
        columns["dropped"][token_indices] = confidence * ~is_other_kept[links]
        columns["stale"][token_indices] = confidence * ~has_counterpart
        length = pair.lengths[int(offset > 0)]
        gaps = [
            _compute_jumps(indices, end) - 1 for indices, end in ((old_indices, len(records)), (new_indices, length))
        ]
        is_changed, shrinkage = gaps[0] + gaps[1] > 0, np.tanh((gaps[0] - gaps[1]) / 2)
        columns["changed_beside"][token_indices] = is_changed[:-1] | is_changed[1:]
        columns["lost_beside"][token_indices] = shrinkage[:-1] + shrinkage[1:]
        columns[f"{name}_edits"][:] = np.log1p(np.maximum(*gaps).sum()) / 2
        columns[f"{name}_changes"][:] = np.log1p(is_changed.sum())
    columns["score"][:] = match.score
    columns["target_score"][:] = len(old_target_indices) / max(len(match.target_records), len(pair.target))


def _compute_rule_features(pair: AlignedPair) -> Features:
    """Return the verifier's negation and number faults, the negation words, and both sides' negation counts."""
    negation_faults, number_faults, certain, possible = np.zeros((4, len(pair.sides)), np.float32)
    for fault in pair.faults:
        if fault.kind in ("negation", "number"):
            column = negation_faults if fault.kind == "negation" else number_faults
            column[pair.get_token_slice(fault.side, fault.start, fault.end)] = 1
    negations = list(map(find_listed_negations, (pair.source, pair.target), pair.languages))
    for offset, side in zip((0, len(pair.source)), negations, strict=True):
        certain[[offset + index for span in side.certain for index in span]] = 1
        possible[[offset + index for span in side.possible for index in span]] = 1
    counts = np.array([[len(side.certain), len(side.possible), side.is_language_known] for side in negations])
    (certain_count, _, _), (other_certain, other_possible, is_known) = counts[pair.sides].T, counts[1 - pair.sides].T
    return {
        "negation_fault": negation_faults,
        "number_fault": number_faults,
        "negates": certain,
        "may_negate": possible,
        "negation_opposite": pair.compute_opposite_max(certain),
        "possible_negation_opposite": pair.compute_opposite_max(possible),
        "negation_surplus": (certain_count - other_certain).clip(-2, 2) * possible,
        "other_negations": np.minimum(other_possible, 2) * possible,
        "other_has_facts": is_known * possible,
    }


def _compute_context_features(pair: AlignedPair, token_features: Features) -> Features:
    """Aggregate `token_features` over each side and over the opposite position, and add segment-level features.

    These show how literal the rest of the translation is, and whether the opposite position also lacks a counterpart.
    """
    unlinked, is_word = 1 - token_features["link"], token_features["only_letters"]
    familiarity = 1 - np.exp(-4 * token_features["stem_seen"])
    signals = {
        "wanting": unlinked * is_word * familiarity * token_features["stem_linked"].clip(0, 1) ** 2,
        "unknown": is_word * (1 - familiarity) * (1 - token_features["cognate"]),
        "unexplained": is_word
        * np.exp(
            -4 * token_features["stem_mutual"] - 3 * token_features["cognate"] - 2 * token_features["inner_share"]
        ),
        "translated_copy": is_word * token_features["copied"] * (1 - token_features["stays"].clip(0, 1)),
        "stale": token_features["match_stale"],
        "changed": (1 - token_features["match_kept"]) * token_features["match_score"],
    }
    columns = {}
    for name, values in signals.items():
        sums = np.bincount(pair.sides, values)
        columns[name], columns[f"{name}_opposite"] = values, pair.compute_opposite_max(values)
        columns[f"{name}_here"], columns[f"{name}_there"] = np.log1p(sums)[[pair.sides, 1 - pair.sides]]

    columns |= _compute_run_features(
        pair, "copied", token_features["copied"] > 0, is_word, signals["translated_copy"] * familiarity
    )
    columns |= _compute_run_features(
        pair, "unlinked", token_features["agreed_link"] < 0.5, signals["unexplained"], signals["wanting"]
    )
    letters = np.expm1(4 * token_features["letters"])
    columns |= _compute_unmatched_features(pair, signals["unexplained"], letters)

    source_tokens, target_tokens = pair.snapshot.word_lexicon.token_counts
    corpus_ratio = (target_tokens + 50) / (source_tokens + 50)
    examples, (source_length, target_length) = pair.context.concordance, pair.lengths
    weights = examples.similarity**4
    example_ratio = (weights @ examples.target.lengths + corpus_ratio) / (weights @ examples.source.lengths + 1)
    source_letters = len(pair.source.text)
    letter_surplus = len(pair.target.text) / pair.context.length_ratio - source_letters
    segment_features = {
        "memory_size": scale_count(pair.snapshot.unit_count),
        "source_length": scale_count(source_length),
        "target_length": scale_count(target_length),
        "usual_ratio": np.log(corpus_ratio),
        "length_ratio": np.log(target_length / source_length / corpus_ratio),
        "length_surplus": np.tanh((target_length - source_length * corpus_ratio) / np.sqrt(source_length) / 2),
        "surplus_to_examples": np.tanh((target_length - source_length * example_ratio) / np.sqrt(source_length) / 2),
        "letter_surplus": np.tanh(letter_surplus / np.sqrt(source_letters) / 4),
        "best_example": examples.similarity.max(initial=0),
        # How literal this memory's translations are.
        "literal_examples": (examples.source.items["confidence"].sum() + 1500)
        / (len(examples.source.items) + 10)
        / 255,
        "literal_targets": (examples.target.items["confidence"].sum() + 1500) / (len(examples.target.items) + 10) / 255,
    }
    table = np.array(list(segment_features.values()), np.float32)[:, None].repeat(len(pair.sides), 1)
    return columns | dict(zip(segment_features, table, strict=True))


def _compute_run_features(
    pair: AlignedPair, name: str, mask: np.ndarray, size: np.ndarray, evidence: np.ndarray
) -> Features:
    """Return the log sums of `size` and `evidence` over each run of `mask`.

    A run may be longer than the network's receptive field.
    """
    run_ids = mark_run_starts(2 * pair.sides + mask).cumsum()
    sums = (np.log1p(np.bincount(run_ids, values)[run_ids]) * mask for values in (size, evidence))
    return dict(zip((f"{name}_run", f"{name}_run_evidence"), sums, strict=True))


def _compute_unmatched_features(pair: AlignedPair, unexplained: np.ndarray, letters: np.ndarray) -> Features:
    """Softly match the `unexplained` tokens of the two sides, and return what remains unmatched.

    Words that the memory cannot explain may still translate each other, if both sides have enough of them.
    """
    source, target = pair.split_sides(unexplained)
    matching = pair.proximity * source[:, None] * target
    for _ in range(3):
        matching *= target / (matching.sum(0) + 0.1)
        matching *= (source / (matching.sum(1) + 0.1))[:, None]
    source, target = pair.split_sides(unexplained * letters)
    target = target / pair.context.length_ratio
    opposite_letters = np.concatenate([pair.proximity @ target, source @ pair.proximity])
    return {
        "unpartnered": unexplained - np.concatenate([matching.sum(1), matching.sum(0)]),
        "letters_opposite": scale_count(opposite_letters),
        "unexplained_letters": np.tanh((target.sum() - source.sum()) / 20) * (2 * pair.sides - 1),
    }


def _compute_surface_features(pair: AlignedPair) -> Features:
    """Return each token's kind, case, length and position, and the counts of the n-grams around it."""
    kinds, flags = get_kinds(pair.records), pair.records["flags"]
    words = pair.source.words + pair.target.words
    positions = np.concatenate([np.arange(length) for length in pair.lengths])
    return {
        "in_target": pair.sides,
        "mark": kinds == MARK,
        "number": kinds == NUMBER,
        "other_atom": kinds > NUMBER,
        "capital": flags & CAPITAL > 0,
        "spaced": flags & SPACED > 0,
        "ideograph": flags & IDEOGRAPH > 0,
        "letters": scale_count(np.array([len(word) for word in words])),
        "only_letters": np.array([word.isalpha() for word in words]),
        "from_start": 1 / (1 + positions),
        "from_end": 1 / (pair.lengths[pair.sides] - positions),
        **_concatenate_sides(_compute_source_ngram_features(pair), _compute_target_ngram_features(pair)),
    }


def _compute_source_ngram_features(pair: AlignedPair) -> Features:
    """Return the memory's counts of the bigrams and trigrams that contain each source token."""
    counts = np.zeros((len(pair.source) + 2, 3))
    counts[2:] = scale_count(pair.context.concordance.ngram_counts)
    return {
        "pair_before": counts[1:-1, 1],
        "pair_after": counts[2:, 1],
        "triple_before": counts[:-2, 2],
        "triple": counts[1:-1, 2],
        "triple_after": counts[2:, 2],
    }


def _compute_target_ngram_features(pair: AlignedPair) -> Features:
    """Return language-model statistics of the n-grams that contain each target token.

    The junction arrays have one more entry than the target has tokens.
    """
    language_model, token_count = pair.snapshot.target_language_model, pair.snapshot.word_lexicon.token_counts[1] + 500
    word_ids = np.full(len(pair.target) + 2, BOUNDARY_ID, np.uint32)
    word_ids[1:-1] = get_generalized_ids(pair.target_records)
    totals = language_model.get_unigram_totals(word_ids)
    counts, bigram_counts = totals[:, COUNT], language_model.get_bigram_counts(word_ids[:-1], word_ids[1:])
    trigram_counts = np.zeros(len(word_ids), np.float32)
    trigram_counts[1:-1] = language_model.get_trigram_counts(word_ids[:-2], word_ids[1:-1], word_ids[2:])
    junctions = {
        "pair": scale_count(bigram_counts),
        "association": np.log((bigram_counts + 0.1) / (counts[:-1] * counts[1:] / token_count + 0.1)) / 4,
        "follows": np.sqrt(bigram_counts / (counts[:-1] + 1)),
        "precedes": np.sqrt(bigram_counts / (counts[1:] + 1)),
    }
    return {
        **{f"{name}_before": values[:-1] for name, values in junctions.items()},
        **{f"{name}_after": values[1:] for name, values in junctions.items()},
        "triple_before": scale_count(trigram_counts[:-2]),
        "triple": scale_count(trigram_counts[1:-1]),
        "triple_after": scale_count(trigram_counts[2:]),
        "pair_without": scale_count(language_model.get_bigram_counts(word_ids[:-2], word_ids[2:])),
        "usually_capital": (totals[:, CAPITAL_INSIDE] / (counts + 0.5))[1:-1],
    }


def compute_token_features(pair: AlignedPair) -> Features:
    """Return all features of `pair` by name, each of shape [token]."""
    features = (
        _compute_lexical_features(pair)
        | _compute_concordance_features(pair)
        | _compute_match_features(pair)
        | _compute_surface_features(pair)
    )
    return features | _compute_rule_features(pair) | _compute_context_features(pair, features)
