"""The 2011 paper's experiment on any memory: each hint method's word accuracy on a simulated job."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from matchlight.advice import Match, Word
from matchlight.api.advisor import Advisor
from matchlight.core.errors import MatchlightError
from matchlight.core.progress import ProgressCallback, ignore_progress
from matchlight.memory.memory import Memory
from matchlight.memory.units import Unit
from matchlight.models.loading import HintModel, load_hint_model
from matchlight.models.perceptron import Perceptron, predict_keep_probabilities
from matchlight.providers.evidence import Evidence
from matchlight.text.languages import LanguagePair
from matchlight.workflows.evaluate import tuning
from matchlight.workflows.evaluate.replay import merge_atom_parts
from matchlight.workflows.evaluate.results import CHANGE, KEEP, NO_HINT, Evaluation, Proportion, Result, Sample
from matchlight.workflows.train.datasets import THRESHOLDS, Example, find_examples
from matchlight.workflows.train.hint_model import train_default
from matchlight.workflows.train.perceptron_fit import (
    build_leave_one_out_table,
    compute_example_features,
    fit_perceptron,
    fit_score_baseline,
    raise_on_provider_failure,
)

METHODS = ("keep-all", "fms", "alignment", "perceptron", "default")
_TITLES = dict(zip(METHODS, ("Keep all", "FMS only", "Alignment", "Perceptron", "Default model"), strict=True))
_SAMPLE_COUNT = 12
_MIN_RELIABLE_MATCHES = 30

_Classifier = Callable[[Example, float], np.ndarray]
"""Maps an example and a threshold to `KEEP`, `CHANGE` or `NO_HINT` for each target word."""


@dataclass(frozen=True)
class EvaluationConfig:
    """The options of `matchlight evaluate`."""

    methods: Sequence[str] = METHODS
    max_length: int = 3
    sample: int | None = tuning.DEFAULT_SAMPLE_SIZE
    """The maximum number of matches at each threshold, and of segments scored in the replay."""
    model: Path | None = None
    units: int | None = tuning.DEFAULT_UNIT_COUNT
    max_words: int = tuning.DEFAULT_MAX_WORDS


class NoMatchesError(MatchlightError):
    """No held-out segment has a match to score."""


def run_experiment(
    units: Sequence[Unit],
    other_domain: Sequence[Unit],
    languages: LanguagePair,
    evidence: Evidence,
    config: EvaluationConfig,
    progress: ProgressCallback = ignore_progress,
) -> Evaluation:
    """Score the methods of `config`. Raise `NoMatchesError` if there is nothing to score.

    As in the paper, `units` are split at random: a fifth is the job, and the rest are the test and training memories.
    """
    fifth = len(units) // 5
    job, test, in_domain = _split_randomly(units, [fifth, 2 * fifth, len(units) - 3 * fifth])
    training = {"in domain": in_domain}
    if other_domain:
        training["out of domain"] = _split_randomly(other_domain, [len(in_domain)])[0]
    experiment = _Experiment(job, test, evidence, config, progress)
    classifiers = dict(experiment.iter_pretrained_classifiers())
    for variant, training_units in training.items():
        classifiers |= experiment.train_classifiers(variant, training_units)
    keys = sorted(
        (key for key in classifiers if key[0] in ("keep-all", *config.methods)), key=lambda key: METHODS.index(key[0])
    )
    results = [experiment.score(*key, classifiers[key]) for key in keys]
    # The samples show the first variant of each method: the one that a user gets.
    sample_classifiers = {
        _TITLES[key[0]]: classifiers[key] for key in reversed(keys) if key[0] not in ("keep-all", "fms")
    }
    samples = [
        Sample(
            example,
            {title: classifier(example, THRESHOLDS[0]) for title, classifier in reversed(sample_classifiers.items())},
        )
        for example in experiment.select_samples()
    ]
    sizes = {"job": len(job), "test": len(test)} | {
        variant: len(training_units) for variant, training_units in training.items()
    }
    scored = {threshold: len(examples) for threshold, examples in experiment.examples.by_threshold.items()}
    return Evaluation(languages, sizes, experiment.examples.match_counts, scored, results, samples, experiment.notes)


class _Experiment:
    """The job's matches in the test memory, and a classifier for each method and variant."""

    def __init__(
        self,
        job: Sequence[Unit],
        test: Sequence[Unit],
        evidence: Evidence,
        config: EvaluationConfig,
        progress: ProgressCallback,
    ) -> None:
        self._evidence, self._config, self._progress = evidence, config, progress
        self._memory = Memory.learn(test, progress)
        self.examples = find_examples(job, self._memory, leave_out=False, sample=config.sample, progress=progress)
        self._distinct_examples = self.examples.list_distinct()
        if not self._distinct_examples:
            raise NoMatchesError("The memory is too small or too varied: no held-out segment has a match of 50%.")
        self._feature_cache: dict[int, dict[Example, np.ndarray]] = {}
        self.notes: list[str] = []
        if sparse_thresholds := [
            threshold
            for threshold, examples in self.examples.by_threshold.items()
            if len(examples) < _MIN_RELIABLE_MATCHES
        ]:
            self.notes.append(
                f"From {sparse_thresholds[0]:.0%} up there are too few matches to rely on the figures or intervals."
            )
        if "perceptron" in config.methods and not evidence:
            self.notes.append("The perceptron has no evidence to go on. Add --mt or --glossary.")

    def iter_pretrained_classifiers(self) -> Iterator[tuple[tuple[str, str], _Classifier]]:
        """Yield the classifiers that need no training, keyed by method and variant."""
        methods = self._config.methods
        user_models = [load_hint_model(path=self._config.model)] if self._config.model else []
        models = {model.method: model for model in user_models}
        variants = defaultdict(lambda: "as shipped", dict.fromkeys(models, "your model"))
        yield ("keep-all", ""), lambda example, _: np.full(len(example.kept_mask), KEEP)
        if "alignment" in methods:
            yield ("alignment", "test memory"), self._create_alignment_classifier(self._memory)
        if "perceptron" in methods:
            perceptron = models.get("perceptron", load_hint_model("perceptron")).weights
            assert isinstance(perceptron, Perceptron)
            yield ("perceptron", variants["perceptron"]), self._create_perceptron_classifier(perceptron)
        if "default" in methods:
            words = self._run_default_model(models.get("default"))
            yield ("default", f"{variants['default']}, coloured words"), _create_hint_classifier(words)
            yield ("default", variants["default"]), _create_probability_classifier(words)

    def train_classifiers(self, variant: str, units: Sequence[Unit]) -> dict[tuple[str, str], _Classifier]:
        """Return the classifiers trained on `units`, keyed by method and `variant`. A failure adds to `notes`."""
        config, classifiers = self._config, {}
        memory = Memory.learn(units, self._progress)
        if "alignment" in config.methods:
            classifiers["alignment", variant] = self._create_alignment_classifier(memory)
        evidence = self._evidence if "perceptron" in config.methods else Evidence()
        table = build_leave_one_out_table(units, memory, evidence, config.max_length, config.sample, self._progress)
        if not table:
            self.notes.append(f"Nothing could be trained {variant}: no two of those units are 50% alike.")
            return classifiers
        classifiers["fms", variant] = _create_score_classifier(Perceptron(0, fit_score_baseline(table)))
        if "perceptron" in config.methods:
            classifiers["perceptron", variant] = self._create_perceptron_classifier(
                fit_perceptron([table], config.max_length, self._progress)
            )
        if "default" in config.methods:
            try:
                model = HintModel("default", train_default([list(units)], self._progress))
            except MatchlightError as error:
                self.notes.append(f"The default model could not be trained {variant}. {error}")
            else:
                classifiers["default", variant] = _create_probability_classifier(self._run_default_model(model))
        return classifiers

    def score(self, method: str, variant: str, classifier: _Classifier) -> Result:
        result = Result(_TITLES[method], variant, {}, {})
        for threshold, examples in self.examples.by_threshold.items():
            correct_count = hinted_count = word_count = 0
            for example in examples:
                hints = classifier(example, threshold)
                correct_count += int((hints == np.where(example.kept_mask, KEEP, CHANGE)).sum())
                hinted_count += int((hints != NO_HINT).sum())
                word_count += len(hints)
            result.accuracy[threshold] = Proportion(correct_count, hinted_count)
            result.coverage[threshold] = Proportion(hinted_count, word_count)
        return result

    def select_samples(self) -> list[Example]:
        """Return a few random fuzzy matches from each band of scores, best first."""
        bands = defaultdict(list)
        for example in self._distinct_examples:
            if example.score < 1:
                bands[int(example.score * 10 + 1e-9)].append(example)
        selected = [example for band in bands.values() for example in band[: _SAMPLE_COUNT // len(bands)]]
        return sorted(selected, key=lambda example: -example.score)

    def _create_perceptron_classifier(self, perceptron: Perceptron) -> _Classifier:
        length = perceptron.max_length
        if length not in self._feature_cache:
            self._feature_cache[length] = compute_example_features(
                self._distinct_examples, self._evidence, length, self._progress
            )
        features = self._feature_cache[length]
        # As in the paper, every match above a threshold is judged with that threshold's weights.
        return lambda example, threshold: _to_hints(
            predict_keep_probabilities(perceptron.select_weights(threshold), features[example])
        )

    def _create_alignment_classifier(self, memory: Memory) -> _Classifier:
        advisor = Advisor(memory, model=load_hint_model("alignment"))
        return _create_hint_classifier(self._collect_word_advice(advisor, "Aligning", lambda example: (example.match,)))

    def _run_default_model(self, model: HintModel | None) -> dict[Example, list[Word]]:
        advisor = Advisor(self._memory, evidence=self._evidence, model=model)
        with raise_on_provider_failure(self._evidence):
            return self._collect_word_advice(
                advisor, "Running the default model", lambda example: example.displayed_matches
            )

    def _collect_word_advice(
        self, advisor: Advisor, stage: str, get_matches: Callable[[Example], tuple[Match, ...]]
    ) -> dict[Example, list[Word]]:
        """Return the advice for each example's tokens. `get_matches` gives the matches to send in its request."""
        requests = defaultdict(list)
        for example in self._distinct_examples:
            requests[example.source, get_matches(example)].append(example)
        words: dict[Example, list[Word]] = {}
        for (source, matches), examples in requests.items():
            advice = advisor.advise(source, matches, suggest=False).matches
            words |= {example: merge_atom_parts(advice[matches.index(example.match)]) for example in examples}
            self._progress(stage, len(words) / len(self._distinct_examples))
        return words


def _split_randomly(units: Sequence[Unit], sizes: Sequence[int]) -> list[list[Unit]]:
    """Return disjoint random subsets of at most `sizes`, each in the order of `units`."""
    order = iter(random.Random(0).sample(range(len(units)), len(units)))
    return [[units[index] for index in sorted(islice(order, size))] for size in sizes]


def _to_hints(keep_probabilities: np.ndarray) -> np.ndarray:
    return np.where(keep_probabilities >= 0.5, KEEP, CHANGE)


def _create_score_classifier(baseline: Perceptron) -> _Classifier:
    return lambda example, threshold: _to_hints(
        predict_keep_probabilities(
            baseline.select_weights(threshold), np.full((len(example.kept_mask), 1), example.score)
        )
    )


def _create_probability_classifier(words: Mapping[Example, list[Word]]) -> _Classifier:
    return lambda example, _: _to_hints(np.array([word.keep for word in words[example]]))


def _create_hint_classifier(words: Mapping[Example, list[Word]]) -> _Classifier:
    codes = {"keep": KEEP, "change": CHANGE, None: NO_HINT}
    return lambda example, _: np.array([codes[word.hint] for word in words[example]])
