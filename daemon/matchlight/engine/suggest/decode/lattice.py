"""The search space of one segment: its fragments, transitions and deletions, with the terms of the log-linear model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from matchlight.engine.suggest.decode import tuning
from matchlight.engine.suggest.decode.fragment_scoring import PERFECT, compute_phrase_probability
from matchlight.engine.suggest.decode.junctions import compute_junction_features, find_junctions
from matchlight.engine.suggest.retrieve.example_base import ExampleBase
from matchlight.engine.suggest.retrieve.match_projection import MatchProjection, compute_required_mask
from matchlight.engine.suggest.retrieve.phrase_table import COPY, PHRASE, RUN, PhraseTable, count_glossary_words
from matchlight.models.network import Features, Network, compute_sigmoid
from matchlight.text.encoding import get_kinds, hash_word, is_atom
from matchlight.text.punctuation import SENTENCE_TERMINATORS
from matchlight.text.tokens import MARK, NUMBER, PLACEHOLDER, WORD

_WORD_KINDS = WORD, NUMBER, PLACEHOLDER
_STOP_CODES = np.array([hash_word(stop) for stop in SENTENCE_TERMINATORS], np.uint32)


@dataclass(frozen=True)
class Lattice:
    """A hypothesis's score is a weighted sum of the terms of its fragments, transitions and deleted source words.

    The model stores a search weight under the name of each term.
    """

    coverage_mask: np.ndarray
    """[fragment, new word]"""
    conflict_mask: np.ndarray
    """[fragment, fragment]: whether the second may not occur anywhere after the first."""
    final_mask: np.ndarray
    """[fragment]: whether it ends the last sentence, so that every required word must be covered by then."""
    word_mask: np.ndarray
    """[new word]: false for marks and tags."""
    fragment_terms: Features
    transition_probabilities: np.ndarray
    """[first, second, 2]: the probability that the second follows the first, given that both are correct, and given
    only that the first is. The last row is the start of the sentence, and the last column its end.
    """
    deletion_terms: Features
    deletable_mask: np.ndarray
    """[new word]"""
    bonus: np.ndarray
    """[fragment]: an unweighted addition to the score."""
    search_masks: list[np.ndarray]
    """[fragment] for each search: the fragments that the assembly may use, then those for each match's repair."""
    target_keys: list[bytes]
    """Each fragment's word IDs as bytes, to detect different derivations of the same text."""


def build_lattice(
    base: ExampleBase,
    projections: Sequence[MatchProjection],
    phrase_table: PhraseTable,
    fragment_scores: np.ndarray,
    network: Network,
) -> Lattice:
    """Return the lattice over the pruned `phrase_table`, with transitions scored by the junction `network`."""
    junctions = find_junctions(base, projections, phrase_table)
    probabilities = np.zeros((len(phrase_table) + 1, len(phrase_table) + 1, 2), np.float32)
    probabilities[junctions.left, junctions.right] = compute_sigmoid(
        network(compute_junction_features(junctions, fragment_scores[:, PERFECT]))
    )
    deletable_mask = (
        (base.null_probabilities >= tuning.MIN_DELETION_PROBABILITY) & (base.content_weights < 1) & ~is_atom(base.query)
    )
    deletable_mask[[position for literal in base.literals for position in literal]] = False
    word_mask = np.isin(get_kinds(base.query), _WORD_KINDS)
    final_mask = _compute_final_mask(base, phrase_table, word_mask)
    return Lattice(
        coverage_mask=phrase_table.coverage_mask,
        conflict_mask=junctions.overlap_mask | final_mask[:, None] & (phrase_table.coverage_mask @ word_mask),
        final_mask=final_mask,
        word_mask=word_mask,
        fragment_terms=_compute_fragment_terms(phrase_table, fragment_scores),
        transition_probabilities=probabilities,
        deletion_terms=_compute_deletion_terms(base),
        deletable_mask=deletable_mask & ~compute_required_mask(base, projections),
        bonus=tuning.GLOSSARY_BONUS * count_glossary_words(base, phrase_table),
        search_masks=_compute_search_masks(base, projections, phrase_table),
        target_keys=[phrase_table.tokens[index]["word"].tobytes() for index in range(len(phrase_table))],
    )


def _compute_final_mask(base: ExampleBase, phrase_table: PhraseTable, word_mask: np.ndarray) -> np.ndarray:
    """Return [fragment]: whether it covers the terminator after the source's last word, and ends with a terminator."""
    trailing_positions = range(np.flatnonzero(word_mask).max(initial=-1) + 1, len(word_mask))
    stop_positions = [
        position for position in trailing_positions if base.new_source.words[position] in SENTENCE_TERMINATORS
    ]
    last_words = phrase_table.tokens.items["word"][phrase_table.tokens.starts[1:] - 1]
    return phrase_table.coverage_mask[:, stop_positions].any(1) & (last_words[:, None] == _STOP_CODES).any(1)


def _compute_fragment_terms(phrase_table: PhraseTable, fragment_scores: np.ndarray) -> Features:
    kinds = phrase_table.best_pairs.kind
    target_lengths = phrase_table.tokens.lengths
    source_lengths = phrase_table.coverage_mask.sum(1)
    precision, recall, verbatim, perfect = fragment_scores.T
    paper_score = compute_phrase_probability(phrase_table) * phrase_table.evidence["similarity"]
    return {
        "right_words": target_lengths * precision,
        "wrong_words": target_lengths * (1 - precision),
        "translated_words": source_lengths * recall,
        "covered_words": source_lengths,
        "fragment": np.ones(len(phrase_table)),
        "log_whole": np.log(verbatim + 0.01),
        "log_perfect": np.log(perfect + 0.01),
        "perfect_words": source_lengths * perfect,
        "log_paper_score": np.log(paper_score + 0.02) * (kinds == PHRASE),
        "kept_words": source_lengths * (kinds == RUN),
        "doubtful_copy": (kinds == COPY) * (1 - precision),
    }


def compute_transition_terms(probabilities: np.ndarray) -> Features:
    """Return the transition terms for `probabilities` [..., 2], as in `Lattice.transition_probabilities`."""
    in_order, is_next = probabilities[..., 0], probabilities[..., 1]
    return {
        "log_order": np.log(in_order + tuning.TRANSITION_PROBABILITY_FLOOR),
        "log_next": np.log(is_next + tuning.TRANSITION_PROBABILITY_FLOOR),
        "order": in_order,
        "next": is_next,
    }


def _compute_deletion_terms(base: ExampleBase) -> Features:
    return {
        "log_left_out": np.log(base.null_probabilities + 0.02),
        "left_out": base.null_probabilities,
        "dropped_content": base.content_weights,
        "dropped_mark": get_kinds(base.query) == MARK,
    }


def _compute_search_masks(
    base: ExampleBase, projections: Sequence[MatchProjection], phrase_table: PhraseTable
) -> list[np.ndarray]:
    """Return `Lattice.search_masks`. A repair drops multiword phrases that cover only confidently kept words."""
    best_pairs, coverage_mask = phrase_table.best_pairs, phrase_table.coverage_mask
    is_phrase = best_pairs.kind != RUN
    masks = [is_phrase]
    for projection in projections:
        is_run = (best_pairs.kind == RUN) & (best_pairs.row == projection.row)
        settled_mask = (
            coverage_mask[is_run].any(0)
            & ~projection.changed_mask
            & (projection.keep_probabilities[projection.anchors] >= tuning.SETTLED_KEEP_THRESHOLD)
        )
        is_needed = (coverage_mask & ~settled_mask).any(1) | (coverage_mask.sum(1) == 1)
        masks.append(is_run | is_phrase & is_needed)
    return masks
