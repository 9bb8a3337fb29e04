"""Reads corpora, and derives training and evaluation data from them: fuzzy-match examples and held-out tasks."""

import heapq
import random
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from matchlight.advice import Draft, Match
from matchlight.api.settings import Settings
from matchlight.core import limits
from matchlight.core.errors import MatchlightError
from matchlight.core.progress import ProgressCallback, ignore_progress
from matchlight.engine.context import RequestMatch
from matchlight.engine.hints.comparison import Comparison
from matchlight.engine.hints.methods import HintMethod
from matchlight.engine.suggest.decode.nbest import NBestList
from matchlight.engine.suggest.merge.draft import AlignedDraft
from matchlight.engine.suggest.retrieve.example_base import ExampleBase
from matchlight.formats.memories import open_memory
from matchlight.formats.reader import CREATOR
from matchlight.memory.memory import Memory
from matchlight.memory.snapshot import Snapshot
from matchlight.memory.units import Unit
from matchlight.models.loading import SuggestionModel
from matchlight.models.perceptron import is_at_least
from matchlight.providers.evidence import Evidence, open_evidence
from matchlight.text.edits import compute_fuzzy_score, compute_keep_labels
from matchlight.text.languages import UNDETERMINED, LanguagePair
from matchlight.text.tokens import split_raw_tokens, tokenize
from matchlight.workflows.train import tuning

THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.9)
_MATCHES_PER_PAGE = 5  # OmegaT shows this many matches at a time


@dataclass
class Corpus:
    """Memory files to train or evaluate on. Reading adds a message to `problems` for each skipped or damaged file."""

    files: Sequence[Path]
    languages: LanguagePair
    glossaries: Sequence[Path] = ()
    sentences: bool = True
    problems: list[str] = field(default_factory=list)

    def open_evidence(self, settings: Settings, mt: Sequence[str]) -> closing[Evidence]:
        """Open the glossaries and only the services in `mt`, so that no enabled service gets a whole memory unasked."""
        evidence = open_evidence(self.languages, settings, mt=mt, glossaries=self.glossaries)
        self.problems += evidence.problems
        return closing(evidence)

    def read(self, count: int | None, max_words: int, progress: ProgressCallback = ignore_progress) -> list[Unit]:
        """Return `sample_units` of the files' distinct units. Raise `MatchlightError` if there are none."""
        distinct: dict[Unit, None] = {}
        for index, path in enumerate(self.files):
            progress("Reading", index / len(self.files))
            try:
                reader = open_memory(path, self.languages)
                distinct |= dict.fromkeys(
                    unit for unit in reader.iter_segments(self.sentences) if reader.attribution.author != CREATOR
                )
                self.problems += [f"{path.name}: {message}" for message in reader.recovery_messages]
            except MatchlightError as error:
                self.problems.append(str(error))
        progress("Reading", 1.0)
        units = sample_units(list(distinct), count, max_words)
        if not units:
            raise MatchlightError(" ".join(["The memory has no units to work on.", *self.problems]))
        return units


def sample_units(units: Sequence[Unit], count: int | None, max_words: int) -> list[Unit]:
    """Return a deterministic random sample of up to `count` units of at most `max_words`, in their original order."""
    shuffled = list(units)
    random.Random(0).shuffle(shuffled)
    selected = set(
        islice((unit for unit in shuffled if all(_is_within_limits(text, max_words) for text in unit)), count)
    )
    return [unit for unit in units if unit in selected]


def _is_within_limits(text: str, max_words: int) -> bool:
    return len(text) <= limits.MAX_SEGMENT_CHARACTERS and 0 < len(split_raw_tokens(text)) <= max_words


@dataclass(frozen=True)
class Example:
    """A fuzzy match for a source whose reference translation is known."""

    source: str
    reference: str
    match: Match
    score: float
    displayed_matches: tuple[Match, ...]
    """`match` and the matches that OmegaT would show on the same page."""

    @cached_property
    def kept_mask(self) -> np.ndarray:
        """[target word]: whether the edit path to the reference keeps it. This is equation 2 of the 2011 paper."""
        return np.array(compute_keep_labels(tokenize(self.match.target).words, tokenize(self.reference).words)[0], bool)


@dataclass
class ExampleSample:
    """For each threshold, the matches that reach it or a uniform sample of them, and their total count."""

    by_threshold: dict[float, list[Example]]
    match_counts: dict[float, int]

    def list_distinct(self) -> list[Example]:
        return list(dict.fromkeys(example for examples in self.by_threshold.values() for example in examples))


def find_examples(
    units: Sequence[Unit],
    memory: Memory,
    *,
    leave_out: bool,
    sample: int | None = None,
    progress: ProgressCallback = ignore_progress,
) -> ExampleSample:
    """Search `memory` for the source of each of `units`, and keep at most `sample` matches for each threshold.

    With `leave_out`, a unit matches neither itself nor another unit with its source. A memory stores each unit once, so
    any such unit has a different translation, and would teach the model that exact matches need changes.
    """
    rng = random.Random(0)
    # Reservoir sampling with one key for all thresholds, so the samples overlap and there is less to translate.
    heaps: dict[float, list[tuple[float, Example]]] = {threshold: [] for threshold in THRESHOLDS}
    counts = dict.fromkeys(THRESHOLDS, 0)
    for done_count, (source, reference) in enumerate(units, 1):
        words = tokenize(source).words
        results = memory.search(source, threshold=THRESHOLDS[0], limit=None)
        matches = [match for match in results if not (leave_out and tokenize(match.source).words == words)]
        for rank, match in enumerate(matches):
            page_start = rank - rank % _MATCHES_PER_PAGE
            page = tuple(matches[page_start : page_start + _MATCHES_PER_PAGE])
            example = Example(source, reference, match, compute_fuzzy_score(words, tokenize(match.source).words), page)
            sample_key = rng.random()
            for threshold in [candidate for candidate in THRESHOLDS if is_at_least(example.score, candidate)]:
                counts[threshold] += 1
                is_full = sample is not None and counts[threshold] > sample
                (heapq.heappushpop if is_full else heapq.heappush)(heaps[threshold], (sample_key, example))
        progress("Finding matches", done_count / len(units))
    return ExampleSample(
        {threshold: [example for _, example in sorted(heap)] for threshold, heap in heaps.items()}, counts
    )


class Task(NamedTuple):
    """A held-out unit, with the matches and the memory that a request for its source would have."""

    source: str
    reference: str
    matches: list[Match]
    snapshot: Snapshot
    languages: LanguagePair

    def build_comparison(self) -> Comparison:
        matches = [RequestMatch.from_match(match, index) for index, match in enumerate(self.matches)]
        return Comparison(self.source, matches, self.snapshot, languages=self.languages)


def generate_held_out_tasks(
    units: Sequence[Unit], task_count: int, languages: LanguagePair = UNDETERMINED, seed: int = 0
) -> Iterator[Task]:
    """Yield up to `task_count` tasks by cross-validation. As in a real job, a task's source is not in its memory.

    A fraction `SMALL_MEMORY_RATE` of the tasks gets the memory of a new project, which lacks even the matches.
    """
    rng = random.Random(seed)
    # Holding out whole blocks keeps a source's similar neighbours out of the memory too.
    blocks = [
        units[start : start + tuning.HELD_OUT_BLOCK_SIZE] for start in range(0, len(units), tuning.HELD_OUT_BLOCK_SIZE)
    ]
    rng.shuffle(blocks)
    shuffled = [unit for block in blocks for unit in block]
    fold_size = min(task_count, max(len(shuffled) // 4, 1))
    for start in range(0, min(task_count, len(shuffled)), fold_size):
        held_out = dict(shuffled[start : min(start + fold_size, task_count)])
        training_units = [unit for unit in shuffled if unit[0] not in held_out]
        memory = Memory.learn(training_units)
        small_snapshots = [
            Memory.learn(rng.sample(training_units, min(size, len(training_units)))).snapshot
            for size in tuning.SMALL_MEMORY_SIZES
        ]
        for source, reference in held_out.items():
            if (
                0 < len(tokenize(source)) <= tuning.MAX_TASK_WORDS
                and 0 < len(tokenize(reference)) <= 2 * tuning.MAX_TASK_WORDS
            ):
                snapshot = rng.choice(small_snapshots) if rng.random() < tuning.SMALL_MEMORY_RATE else memory.snapshot
                yield Task(source, reference, memory.search(source), snapshot, languages)


class TaskDecoder:
    """Decodes a task as a request would, for the models that are trained on the decoder's output."""

    def __init__(self, task: Task, hints: HintMethod, model: SuggestionModel) -> None:
        self._comparison, self._model = task.build_comparison(), model
        self._hint_probabilities = hints(self._comparison).probabilities if task.matches else []
        self.nbest_list = NBestList(ExampleBase(self._comparison, self._hint_probabilities, []), model)

    def decode_with_draft(self, text: str) -> tuple[AlignedDraft, NBestList]:
        """Return the aligned draft `text`, and an n-best list that may use its translations of rare words."""
        draft = AlignedDraft(Draft(text), self._comparison)
        if not (phrases := draft.extract_rare_phrases()):
            return draft, self.nbest_list
        return draft, NBestList(ExampleBase(self._comparison, self._hint_probabilities, phrases), self._model)
