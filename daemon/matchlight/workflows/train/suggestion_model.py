"""Trains the suggestion model in stages: fragments, junctions, search weights, reranker and hint refinement."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from random import Random
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from matchlight.core.errors import MatchlightError
from matchlight.core.progress import ProgressCallback
from matchlight.engine.hints.methods import HintMethod, InitialHints
from matchlight.engine.hints.refinement import compute_refinement_features
from matchlight.engine.suggest.decode.beam_search import decode_lattice, sum_hypothesis_terms
from matchlight.engine.suggest.decode.fragment_scoring import PERFECT, compute_fragment_features, prune_phrase_table
from matchlight.engine.suggest.decode.junctions import Junctions, compute_junction_features, find_junctions
from matchlight.engine.suggest.decode.lattice import Lattice
from matchlight.engine.suggest.decode.nbest import NBestList, find_best_match_row, get_hypothesis_words
from matchlight.engine.suggest.retrieve.example_base import ExampleBase
from matchlight.engine.suggest.retrieve.match_projection import build_projections
from matchlight.engine.suggest.retrieve.phrase_table import PhraseTable, build_phrase_table
from matchlight.memory.alignment.aligner import align_pairs
from matchlight.memory.alignment.tuning import MIN_LINK_CONFIDENCE
from matchlight.models.loading import SuggestionModel
from matchlight.models.network import Features, Network
from matchlight.providers.source import SpanTranslation
from matchlight.text.encoding import encode, get_kinds
from matchlight.text.tokens import WORD, tokenize
from matchlight.workflows.batches import WorkerPool
from matchlight.workflows.train import tuning
from matchlight.workflows.train.datasets import Task
from matchlight.workflows.train.fitting import TrainingSet, fit
from matchlight.workflows.train.hint_model import build_word_training_set, sample_training_matches

_MAX_LINK_DISTANCE = 2


class AlignedReference:
    """A reference aligned with its source, so that a fragment gets no credit for another source span's translation."""

    def __init__(self, base: ExampleBase, reference: str) -> None:
        target = encode([reference])
        posteriors = align_pairs(
            [(base.new_source, tokenize(reference))], encode([base.new_source.text]), target, base.snapshot.stem_lexicon
        ).posteriors
        self.base, self.segment, self.words = base, tokenize(reference), target.items["word"].tolist()
        self.link_mask = (posteriors.forward + posteriors.backward)[:, :, 0] / 2 >= MIN_LINK_CONFIDENCE / 255
        """[source word, reference word]"""

    def simulate_glossary(self) -> list[SpanTranslation]:
        """Return the reference's translations of rare source words, as a translator's glossary might list them."""
        rare_mask = (self.base.concordance.ngram_counts[:, 0] < 3) & (get_kinds(self.base.query) == WORD)
        terms = []
        for position in np.flatnonzero(rare_mask & self.link_mask.any(1)).tolist():
            first_index, *_, last_index = np.flatnonzero(self.link_mask[position]).repeat(2).tolist()
            if (
                self.link_mask[:, first_index : last_index + 1].sum()
                == last_index + 1 - first_index
                == self.link_mask[position].sum()
            ):
                terms.append(
                    SpanTranslation(
                        position, position + 1, self.segment.get_text(first_index, last_index + 1), "glossary"
                    )
                )
        return terms

    def compute_fragment_labels(self, phrase_table: PhraseTable) -> tuple[np.ndarray, list[list[int]]]:
        """Return labels [fragment, output], and the start indices of each fragment's verbatim occurrences."""
        aligned_mask = phrase_table.coverage_mask.astype(np.float32) @ self.link_mask > 0
        positions = np.arange(len(self.words))
        near_mask = aligned_mask.astype(np.float32) @ (np.abs(positions - positions[:, None]) <= _MAX_LINK_DISTANCE) > 0
        # An unaligned reference word may translate a fragment if it is near its links, or if the fragment has none.
        unaligned_mask = ~self.link_mask.any(0) & (near_mask | ~aligned_mask.any(1, keepdims=True))
        labels, occurrences = [], []
        for fragment, (is_aligned, is_allowed, is_near) in enumerate(
            zip(
                aligned_mask.tolist(),
                (aligned_mask | unaligned_mask).tolist(),
                (near_mask | unaligned_mask).tolist(),
                strict=True,
            )
        ):
            words = phrase_table.tokens[fragment]["word"].tolist()
            length, word_counts = len(words), Counter(words)
            starts = [
                start
                for start, word in enumerate(self.words)
                if word == words[0]
                and self.words[start : start + length] == words
                and any(is_near[start : start + length])
            ]
            available, required = (
                Counter(word for word, is_selected in zip(self.words, mask, strict=True) if is_selected)
                for mask in (is_allowed, is_aligned)
            )
            precision = (word_counts & available).total() / length
            recall = (word_counts & required).total() / required.total() if required else precision
            is_verbatim = bool(starts) and precision > 0
            labels.append(
                (max(precision, 0.7 * is_verbatim), recall, is_verbatim, is_verbatim and min(precision, recall) == 1)
            )
            occurrences.append(starts if is_verbatim else [])
        return np.array(labels), occurrences

    def compute_junction_labels(self, phrase_table: PhraseTable, junctions: Junctions) -> tuple[np.ndarray, np.ndarray]:
        """Return labels and weights [junction, 2]. A junction has weight only if its left fragment is correct."""
        _, occurrences = self.compute_fragment_labels(phrase_table)
        start_mask, end_mask = np.zeros((2, len(phrase_table) + 1, len(self.words) + 1), np.float32)
        for fragment, (starts, length) in enumerate(
            zip(occurrences, phrase_table.tokens.lengths.tolist(), strict=True)
        ):
            for start in starts:
                start_mask[fragment, start] = end_mask[fragment, start + length] = 1
        start_mask[-1, -1] = end_mask[-1, 0] = 1
        left, right = junctions.left, junctions.right
        is_adjacent = (end_mask @ start_mask.T)[left, right] > 0
        is_left_correct = end_mask.max(1)[left] > 0
        is_right_correct = start_mask.max(1)[right] > 0
        return np.stack([is_adjacent, is_adjacent], 1), np.stack(
            [is_left_correct & is_right_correct, is_left_correct], 1
        )

    def count_edits(self, hypotheses: list[list[int]]) -> np.ndarray:
        return np.array([Levenshtein.distance(words, self.words) for words in hypotheses])

    def count_match_edits(self) -> int:
        """Return the word edits that the translator would make without a suggestion."""
        row = find_best_match_row(self.base)
        return (
            len(self.words)
            if row is None
            else int(self.count_edits([self.base.extractor.target[row]["word"].tolist()])[0])
        )

    def compute_hypothesis_labels(self, hypotheses: list[list[int]]) -> np.ndarray:
        """Return the reranker's labels [hypothesis, output] for the word sequences `hypotheses`."""
        edits, match_edits = self.count_edits(hypotheses), self.count_match_edits()
        max_lengths = np.maximum([len(words) for words in hypotheses], len(self.words))
        gain = 0.5 + 0.5 * np.tanh((edits[0] - edits) / 2)
        return np.stack([1 - edits / max_lengths, gain, edits > match_edits, edits < match_edits], 1)


class _TuningCase(NamedTuple):
    lattice: Lattice
    fragments: PhraseTable
    reference: list[int]


def train_suggestion(corpora: Sequence[Sequence[Task]], hints: HintMethod, workers: WorkerPool) -> SuggestionModel:
    """Train each stage on its own split of the tasks, so that it sees the earlier stages' errors on unseen data."""

    def fit_stage(
        name: str,
        collect: Callable[[Sequence[Task]], list[TrainingSet]],
        tasks: Sequence[Sequence[Task]],
        config: tuning.NetworkConfig,
    ) -> Network:
        parts = workers.map(f"Collecting examples for {name}", collect, tasks)
        return fit(
            TrainingSet.join(list(chain(*parts))),
            config,
            lambda _, fraction: workers.progress(f"Fitting {name}", fraction),
        )

    fragment_tasks, junction_tasks = [tasks[0::4] for tasks in corpora], [tasks[1::4] for tasks in corpora]
    ranking_tasks = [[*tasks[2::4], *tasks[3::4]] for tasks in corpora]
    fragment_network = fit_stage(
        "fragments", partial(_build_fragment_training_sets, hints), fragment_tasks, tuning.FRAGMENTS
    )
    junction_network = fit_stage(
        "junctions", partial(_build_junction_training_sets, hints, fragment_network), junction_tasks, tuning.JUNCTIONS
    )
    untrained = Network([], [], [])
    model = SuggestionModel(fragment_network, junction_network, untrained, untrained, tuning.INITIAL_SEARCH_WEIGHTS)

    step = max(sum(map(len, ranking_tasks)) // tuning.TUNING_TASKS, 1)
    cases = workers.map(
        "Building lattices", partial(_build_tuning_cases, hints, model), [tasks[::step] for tasks in ranking_tasks]
    )
    model = replace(
        model, search_weights=_tune_search_weights(list(chain(*cases)), model.search_weights, workers.progress)
    )

    ranking = fit_stage(
        "the ranking", partial(_build_ranking_training_sets, hints, model), ranking_tasks, tuning.RANKING
    )
    model = replace(model, ranking=ranking)
    refinement = fit_stage(
        "the refinement", partial(_build_refinement_training_sets, hints, model), corpora, tuning.REFINEMENT
    )
    return replace(model, refinement=refinement)


def _tune_search_weights(
    cases: Sequence[_TuningCase], initial_weights: Mapping[str, float], progress: ProgressCallback
) -> dict[str, float]:
    """Minimum risk training: decode, add the hypotheses to the pools, minimize the expected edits, and repeat."""
    pools: list[dict[tuple[int, ...], tuple[np.ndarray, int]]] = [{} for _ in cases]
    names, weights = list(initial_weights), np.array(list(initial_weights.values()))
    rng = np.random.default_rng(0)
    for iteration in range(tuning.TUNING_ROUNDS):
        progress("Tuning the search", iteration / tuning.TUNING_ROUNDS)
        for (lattice, phrase_table, reference), pool in zip(cases, pools, strict=True):
            jittered = weights * rng.uniform(*tuning.JITTER_RANGE, len(weights))
            for hypothesis in decode_lattice(lattice, dict(zip(names, jittered, strict=True))):
                edits = Levenshtein.distance(get_hypothesis_words(phrase_table, hypothesis), reference)
                terms = sum_hypothesis_terms(lattice, hypothesis.fragments)
                pool[hypothesis.fragments] = np.array([terms[name] for name in names]), edits
        if not any(pools):
            raise MatchlightError("The memories give too few examples to tune the search on.")
        weights = _minimize_risk([list(pool.values()) for pool in pools if pool], weights)
    return dict(zip(names, weights.tolist(), strict=True))


def _minimize_risk(pools: list[list[tuple[np.ndarray, int]]], initial_weights: np.ndarray) -> np.ndarray:
    """Return the weights that minimize the expected edits. Each of `pools` lists hypotheses as terms and edits."""
    terms = np.array([terms for pool in pools for terms, _ in pool])
    edits = np.array([edits for pool in pools for _, edits in pool])
    sizes = np.array([len(pool) for pool in pools])
    starts, weights, second_moment = sizes.cumsum() - sizes, initial_weights.copy(), np.zeros(len(initial_weights))
    for step in range(1, 301):
        scores = terms @ weights
        exponentials = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
        posteriors = exponentials / np.add.reduceat(exponentials, starts).repeat(sizes)
        excess_edits = edits - np.add.reduceat(posteriors * edits, starts).repeat(sizes)
        # The L2 penalty keeps the weights in the region where the pools are a fair sample.
        gradient = (posteriors * excess_edits) @ terms / len(pools) + 0.01 * (weights - initial_weights)
        second_moment += (gradient**2 - second_moment) / min(step, 50)
        weights -= 0.01 * gradient / np.sqrt(second_moment + 1e-12)
    return weights


def _iter_example_bases(
    tasks: Sequence[Task], hints: HintMethod
) -> Iterator[tuple[ExampleBase, AlignedReference, InitialHints]]:
    for task in tasks:
        comparison = task.build_comparison()
        initial_hints = hints(comparison) if task.matches else InitialHints([])
        base = ExampleBase(comparison, initial_hints.probabilities, [])
        yield base, AlignedReference(base, task.reference), initial_hints


def _build_row_training_set(
    features: Features, indices: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> TrainingSet:
    return TrainingSet.from_features(
        {name: column[indices] for name, column in features.items()}, np.ones(len(indices), int), labels, weights
    )


def _build_fragment_training_sets(hints: HintMethod, tasks: Sequence[Task]) -> list[TrainingSet]:
    parts, rng = [], np.random.default_rng(0)
    for base, reference, _ in _iter_example_bases(tasks, hints):
        projections = build_projections(base)
        phrase_table = build_phrase_table(base, projections)
        indices = rng.permutation(len(phrase_table))[: tuning.FRAGMENTS_PER_TASK]
        labels, _ = reference.compute_fragment_labels(phrase_table.take(indices))
        parts.append(
            _build_row_training_set(
                compute_fragment_features(base, projections, phrase_table), indices, labels, np.ones(1)
            )
        )
    return parts


def _build_junction_training_sets(hints: HintMethod, network: Network, tasks: Sequence[Task]) -> list[TrainingSet]:
    parts, rng = [], np.random.default_rng(0)
    for base, reference, _ in _iter_example_bases(tasks, hints):
        # Some tasks get a glossary, so that the network also learns to place words that the memory has never seen.
        if rng.random() < tuning.GLOSSARY_RATE:
            base = ExampleBase(base.comparison, base.hint_probabilities, reference.simulate_glossary())
        projections = build_projections(base)
        phrase_table, fragment_scores = prune_phrase_table(base, projections, network)
        junctions = find_junctions(base, projections, phrase_table)
        labels, weights = reference.compute_junction_labels(phrase_table, junctions)
        # Most pairs are obviously not adjacent, so they are downsampled and weighted up.
        features = compute_junction_features(junctions, fragment_scores[:, PERFECT])
        is_plausible = labels[:, 0] | (features["near_ahead"] + features["near_behind"] > 0.5)
        sampling_rates = np.where(
            is_plausible,
            min(1, tuning.PLAUSIBLE_PAIRS / (np.sum(is_plausible & weights[:, 1]) + 1)),
            min(1, tuning.UNRELATED_PAIRS / (weights[:, 1].sum() + 1)),
        )
        indices = np.flatnonzero(weights[:, 1] & (rng.random(len(sampling_rates)) < sampling_rates))
        if len(indices):
            parts.append(
                _build_row_training_set(
                    features,
                    indices,
                    labels[indices],
                    weights[indices] * sampling_rates.max() / sampling_rates[indices, None],
                )
            )
    return parts


def _build_ranking_training_sets(hints: HintMethod, model: SuggestionModel, tasks: Sequence[Task]) -> list[TrainingSet]:
    parts = []
    for base, reference, _ in _iter_example_bases(tasks, hints):
        nbest_list = NBestList(base, model)
        if nbest_list.hypotheses:
            labels = reference.compute_hypothesis_labels(nbest_list.word_sequences)
            parts.append(
                TrainingSet.from_features(nbest_list.features, np.array([len(labels)]), labels, np.array([1, 2, 1, 1]))
            )
    return parts


def _build_refinement_training_sets(
    hints: HintMethod, model: SuggestionModel, tasks: Sequence[Task]
) -> list[TrainingSet]:
    parts, rng = [], Random(0)
    tasks = [task for task in tasks if sample_training_matches(task, rng).any()]
    for base, reference, initial_hints in _iter_example_bases(tasks, hints):
        nbest_list = NBestList(base, model)
        if nbest_list.hypotheses:
            match_mask = np.ones(len(base.comparison.matches), bool)
            features = compute_refinement_features(
                base.comparison.match_targets, initial_hints, nbest_list.collect_votes()
            )
            parts.append(build_word_training_set(base.comparison, features, reference.segment.text, match_mask))
    return parts


def _build_tuning_cases(hints: HintMethod, model: SuggestionModel, tasks: Sequence[Task]) -> list[_TuningCase]:
    cases = []
    for base, reference, _ in _iter_example_bases(tasks, hints):
        nbest_list = NBestList(base, model)
        cases.append(_TuningCase(nbest_list.lattice, nbest_list.phrase_table, reference.words))
    return cases
