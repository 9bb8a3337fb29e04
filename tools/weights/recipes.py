"""How each shipped model is trained. To ship another, write a function like these and add it to `RECIPES`."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from tools.weights import tuning
from tools.weights.corpora import Corpus, build_data_records
from tools.weights.drafts import generate_real_drafts, open_apertium, sample_evenly
from tools.weights.manifest import Manifest

from matchlight.engine.hints.methods import DefaultMethod, HintMethod
from matchlight.memory.memory import Memory
from matchlight.models.files import WEIGHTS_DIRECTORY, DataRecord, ModelFile
from matchlight.models.loading import SuggestionModel
from matchlight.models.network import Network
from matchlight.workflows.batches import WorkerPool
from matchlight.workflows.train.check_model import create_check_tasks, generate_check_examples, train_checker
from matchlight.workflows.train.datasets import Task, generate_held_out_tasks, sample_units
from matchlight.workflows.train.fitting import TrainingSet, compute_softmax_gradient, fit
from matchlight.workflows.train.hint_model import build_hint_training_sets
from matchlight.workflows.train.merging_model import generate_merging_training_sets
from matchlight.workflows.train.next_word_model import generate_next_word_training_sets
from matchlight.workflows.train.perceptron_fit import TrainingTable, build_leave_one_out_table, fit_perceptron
from matchlight.workflows.train.suggestion_model import train_suggestion
from matchlight.workflows.train.tuning import DOWNSTREAM_TASK_INTERVAL, HINTS, MERGING, NEXT_WORD

Job = tuple[list[Task], dict[str, str]]
"""The tasks of one corpus, and its real drafts by source."""
ExampleGenerator = Callable[[list[Task], dict[str, str]], Iterable[TrainingSet]]


class TrainedModel(NamedTuple):
    kind: str
    content: dict[str, Any]
    data: list[DataRecord]


@dataclass
class Build:
    """The inputs and intermediate results that the recipes of one run share."""

    manifest: Manifest
    corpora: Sequence[Corpus]
    workers: WorkerPool
    output: Path

    @cached_property
    def downstream_tasks(self) -> Sequence[list[Task]]:
        """For each corpus, the tasks withheld from the hints, to train the models that build on them."""
        return self.workers.map("Holding units out", _create_downstream_tasks, self.corpora)

    def load_hint_method(self) -> HintMethod:
        return DefaultMethod(
            self._read_model("hints").parse_weights(lambda content: Network.from_json(content["hints"]))
        )

    def load_suggestion_model(self) -> SuggestionModel:
        return self._read_model("suggestion").parse_weights(SuggestionModel.from_json)

    def load_merging_network(self) -> Network:
        return self._read_model("merging").parse_weights(Network.from_json)

    @cached_property
    def drafts(self) -> Sequence[dict[str, str]]:
        """For each corpus, real drafts of some of its downstream tasks."""
        sources = ([task.source for task in tasks] for tasks in self.downstream_tasks)
        jobs = list(zip(self.corpora, sources, strict=True))
        return self.workers.map("Drafting", partial(generate_real_drafts, self.manifest.neural_mt), jobs)

    def build_draft_records(self) -> list[DataRecord]:
        return build_data_records(
            self.corpora, [*self.manifest.perceptron_programs, *filter(None, [self.manifest.neural_mt])]
        )

    def _read_model(self, name: str) -> ModelFile:
        """Read the model from the output directory, or else the shipped one."""
        path = self.output / f"{name}.json"
        return ModelFile.read(path if path.exists() else WEIGHTS_DIRECTORY / path.name)


def build_hints(build: Build) -> TrainedModel:
    results = build.workers.map("Collecting examples for the hints", _collect_hint_examples, build.corpora)
    # Learning the memories is much of the work, so the downstream recipes get their tasks from this pass.
    build.downstream_tasks = [tasks for _, tasks in results]
    data = TrainingSet.join([examples for examples, _ in results if examples])
    del results  # a second copy of the examples
    network = fit(data, HINTS, build.workers.progress)
    return TrainedModel("default", {"hints": network.to_json()}, build_data_records(build.corpora))


def build_suggestion(build: Build) -> TrainedModel:
    model = train_suggestion(build.downstream_tasks, build.load_hint_method(), build.workers)
    return TrainedModel("suggestion", model.to_json(), build_data_records(build.corpora))


def build_merging(build: Build) -> TrainedModel:
    jobs = [
        ([task for task in tasks if task.source in drafts] or sample_evenly(tasks, tuning.SIMULATED_DRAFTS), drafts)
        for tasks, drafts in zip(build.downstream_tasks, build.drafts, strict=True)
    ]
    data = _collect_examples(
        build,
        "the merging",
        partial(generate_merging_training_sets, build.load_hint_method(), build.load_suggestion_model()),
        jobs,
    )
    return TrainedModel("merging", fit(data, MERGING, build.workers.progress).to_json(), build.build_draft_records())


def build_next_word(build: Build) -> TrainedModel:
    jobs = [
        (sample_evenly(tasks, corpus.tasks // tuning.TASKS_PER_TYPING), drafts)
        for corpus, tasks, drafts in zip(build.corpora, build.downstream_tasks, build.drafts, strict=True)
    ]
    generate_examples = partial(
        generate_next_word_training_sets,
        build.load_hint_method(),
        build.load_suggestion_model(),
        build.load_merging_network(),
    )
    network = fit(
        _collect_examples(build, "the next word", generate_examples, jobs),
        NEXT_WORD,
        build.workers.progress,
        compute_softmax_gradient,
    )
    return TrainedModel("next_word", network.to_json(), build.build_draft_records())


def build_perceptron(build: Build) -> TrainedModel:
    corpora = [corpus for corpus in build.corpora if corpus.name in build.manifest.perceptron_corpora]
    tables = build.workers.map("Relating sub-segments with Apertium", _build_perceptron_table, corpora)
    model = fit_perceptron(tables, tuning.SUB_SEGMENT_WORDS, build.workers.progress)
    return TrainedModel("perceptron", model.to_json(), build_data_records(corpora, build.manifest.perceptron_programs))


def build_check(build: Build) -> TrainedModel:
    results = build.workers.map("Injecting errors for the checker", _collect_check_examples, build.corpora)
    data = TrainingSet.join(results)
    del results  # a second copy of the examples
    network = train_checker(data, build.workers.progress)
    return TrainedModel("check", {"check": network.to_json()}, build_data_records(build.corpora))


RECIPES: dict[str, Callable[[Build], TrainedModel]] = {
    "perceptron": build_perceptron,
    "hints": build_hints,
    "suggestion": build_suggestion,
    "merging": build_merging,
    "next_word": build_next_word,
    "check": build_check,
}
"""Keyed by model file name. They run in this order, so a model comes after those that it builds on."""


def _create_tasks(corpus: Corpus) -> list[Task]:
    return list(generate_held_out_tasks(corpus.read_units(), corpus.scale_count(corpus.tasks), corpus.languages))


def _create_downstream_tasks(corpus: Corpus) -> list[Task]:
    return _create_tasks(corpus)[::DOWNSTREAM_TASK_INTERVAL]


def _collect_hint_examples(corpus: Corpus) -> tuple[TrainingSet | None, list[Task]]:
    """Return the hint examples, or None if no unit matches another, and the downstream tasks."""
    tasks = _create_tasks(corpus)
    parts = build_hint_training_sets(task for index, task in enumerate(tasks) if index % DOWNSTREAM_TASK_INTERVAL)
    return TrainingSet.join(parts) if parts else None, tasks[::DOWNSTREAM_TASK_INTERVAL]


def _collect_examples(build: Build, name: str, generate_examples: ExampleGenerator, jobs: list[Job]) -> TrainingSet:
    jobs = [job for job in jobs if job[0]]
    return TrainingSet.join(
        build.workers.map(f"Collecting examples for {name}", partial(_collect_job_examples, generate_examples), jobs)
    )


def _collect_job_examples(generate_examples: ExampleGenerator, job: Job) -> TrainingSet:
    return TrainingSet.join(list(generate_examples(*job)))


def _collect_check_examples(corpus: Corpus) -> TrainingSet:
    count = corpus.scale_count(corpus.tasks // tuning.TASKS_PER_CHECK)
    units = corpus.read_units()[: max(count * tuning.UNITS_PER_CHECK, tuning.MIN_UNITS)]
    return TrainingSet.join(list(generate_check_examples(create_check_tasks(units, count, corpus.languages))))


def _build_perceptron_table(corpus: Corpus) -> TrainingTable:
    units = sample_units(corpus.read_units(), tuning.PERCEPTRON_UNITS, tuning.PERCEPTRON_UNIT_WORDS)
    with closing(open_apertium(corpus.languages)) as evidence:
        sample = corpus.scale_count(tuning.PERCEPTRON_MATCHES)
        return build_leave_one_out_table(units, Memory.learn(units), evidence, tuning.SUB_SEGMENT_WORDS, sample)
