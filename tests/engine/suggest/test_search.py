"""Compares the beam search with exhaustive search over every order of every set of fragments."""

import numpy as np
import pytest

from matchlight.engine.suggest.decode import tuning
from matchlight.engine.suggest.decode.beam_search import decode_lattice, sum_hypothesis_terms
from matchlight.engine.suggest.decode.lattice import Lattice

SEEDS = range(60)
WEIGHTS = {"good": 2.0, "bad": -1.0, "dropped": -1.5, "log_order": 1.3, "log_next": 1.2, "order": 0.6, "next": 0.7}


def create_random_lattice(seed, target_key_count=None):
    """Return a lattice of up to five words, with a fragment for each and four more, some discontiguous."""
    rng = np.random.default_rng(seed)
    word_count = rng.integers(1, 6)
    coverage_mask = np.vstack([np.eye(word_count, dtype=bool), rng.random((4, word_count)) < 0.4])
    coverage_mask = coverage_mask[coverage_mask.any(1)]
    count = len(coverage_mask)
    final_mask, word_mask = (
        (np.arange(count) >= word_count) & coverage_mask[:, -1],
        np.arange(word_count) < word_count - 1,
    )
    return Lattice(
        coverage_mask=coverage_mask,
        conflict_mask=coverage_mask @ coverage_mask.T | final_mask[:, None] & (coverage_mask @ word_mask),
        final_mask=final_mask,
        word_mask=word_mask,
        fragment_terms={"good": coverage_mask.sum(1) * rng.random(count), "bad": rng.random(count)},
        transition_probabilities=rng.random((count + 1, count + 1, 2)).astype(np.float32) ** 2,
        deletion_terms={"dropped": rng.random(word_count)},
        deletable_mask=rng.random(word_count) < 0.3,
        bonus=3.0 * (rng.random(count) < 0.1),
        search_masks=[(np.arange(count) < word_count) | (rng.random(count) < 0.6) for _ in range(2)],
        target_keys=[
            bytes([key]) for key in (rng.integers(0, target_key_count, count) if target_key_count else range(count))
        ],
    )


def iter_derivations(lattice, search_mask, derivation=()):
    coverage = lattice.coverage_mask[list(derivation)].any(0)
    is_closed = lattice.final_mask[list(derivation)].any()
    if derivation and (coverage | lattice.deletable_mask).all():
        yield derivation
    for fragment in np.flatnonzero(search_mask & ~(lattice.coverage_mask & coverage).any(1)).tolist():
        if is_closed and (lattice.coverage_mask[fragment] & lattice.word_mask).any():
            continue
        yield from iter_derivations(lattice, search_mask, (*derivation, fragment))


def compute_reference_score(lattice, derivation):
    score = 0.0
    for fragment in derivation:
        score += sum(WEIGHTS[name] * term[fragment] for name, term in lattice.fragment_terms.items())
        score += lattice.bonus[fragment]
    for first, second in zip((-1, *derivation), (*derivation, -1), strict=True):
        probabilities = lattice.transition_probabilities[first, second].tolist()
        for name, probability in zip(("order", "next"), probabilities, strict=True):
            score += WEIGHTS[name] * probability
            score += WEIGHTS[f"log_{name}"] * np.log(probability + tuning.TRANSITION_PROBABILITY_FLOOR)
    for word, term in enumerate(lattice.deletion_terms["dropped"]):
        if not any(lattice.coverage_mask[fragment, word] for fragment in derivation):
            score += WEIGHTS["dropped"] * term
    return score


def rank_derivations(lattice, search_mask):
    return sorted(
        iter_derivations(lattice, search_mask), key=lambda derivation: -compute_reference_score(lattice, derivation)
    )


@pytest.mark.slow
def test_without_pruning_each_search_finds_its_exact_nbest_list(monkeypatch):
    for name in ("BEAM_SIZE", "MAX_EXPANSIONS", "RECOMBINATION_MARGIN", "BEAM_THRESHOLD"):
        monkeypatch.setattr(tuning, name, 10_000)
    for seed in SEEDS:
        lattice = create_random_lattice(seed)
        best = {
            derivation
            for search_mask in lattice.search_masks
            for derivation in rank_derivations(lattice, search_mask)[: tuning.NBEST_SIZE]
        }
        expected = sorted(best, key=lambda derivation: -compute_reference_score(lattice, derivation))
        assert [hypothesis.fragments for hypothesis in decode_lattice(lattice, WEIGHTS)] == expected, seed


@pytest.mark.slow
def test_the_tuned_beam_usually_keeps_the_best_hypothesis():
    """Random transitions are a hard case, because the gap penalty assumes a roughly monotone order."""
    hits = 0
    for lattice in map(create_random_lattice, SEEDS):
        best = max(
            compute_reference_score(lattice, rank_derivations(lattice, search_mask)[0])
            for search_mask in lattice.search_masks
        )
        hits += decode_lattice(lattice, WEIGHTS)[0].score == pytest.approx(best, abs=1e-3)
    assert hits >= 0.7 * len(SEEDS)


def test_hypotheses_are_valid_and_have_distinct_texts():
    for seed in SEEDS:
        lattice = create_random_lattice(seed, target_key_count=3)
        derivations = [hypothesis.fragments for hypothesis in decode_lattice(lattice, WEIGHTS)]
        assert derivations and set(derivations) <= {
            derivation for search_mask in lattice.search_masks for derivation in iter_derivations(lattice, search_mask)
        }
        assert len(
            {b"".join(lattice.target_keys[fragment] for fragment in derivation) for derivation in derivations}
        ) == len(derivations)


def test_a_score_is_the_terms_times_their_weights_plus_the_bonus():
    for seed in SEEDS:
        lattice = create_random_lattice(seed, target_key_count=3)
        for score, derivation in decode_lattice(lattice, WEIGHTS):
            terms = sum_hypothesis_terms(lattice, derivation)
            total = (
                sum(weight * terms[name] for name, weight in WEIGHTS.items()) + lattice.bonus[list(derivation)].sum()
            )
            assert [score, total] == pytest.approx([compute_reference_score(lattice, derivation)] * 2, abs=1e-3), seed


def test_there_is_no_hypothesis_if_a_required_word_has_no_fragment():
    lattice = next(
        candidate for candidate in map(create_random_lattice, SEEDS) if (~candidate.deletable_mask).sum() > 1
    )
    for search_mask in lattice.search_masks:
        search_mask &= ~lattice.coverage_mask[:, np.flatnonzero(~lattice.deletable_mask)[0]]
    assert decode_lattice(lattice, WEIGHTS) == []
