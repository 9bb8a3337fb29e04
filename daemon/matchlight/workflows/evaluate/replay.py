"""Replays a project in translation order, advising on each segment with only the units that preceded it."""

import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from matchlight.advice import Advice, Hint, MatchAdvice, Word
from matchlight.api.advisor import Advisor
from matchlight.core.errors import MatchlightError
from matchlight.core.progress import ProgressCallback, ignore_progress
from matchlight.formats.files import PROJECT_MEMORY_NAME
from matchlight.formats.memories import open_memory
from matchlight.memory.memory import Memory
from matchlight.memory.units import Unit
from matchlight.models.loading import HintModel
from matchlight.providers.evidence import Evidence
from matchlight.text.edits import compute_keep_labels
from matchlight.text.languages import LanguagePair
from matchlight.text.tokens import NUMBER, WORD, tokenize
from matchlight.workflows.evaluate import tuning
from matchlight.workflows.evaluate.effort import compute_edit_rate, count_words
from matchlight.workflows.evaluate.results import Proportion
from matchlight.workflows.train.datasets import Corpus


class History(NamedTuple):
    """The units to replay, in order."""

    initial_units: list[Unit]
    """The memory's contents when the first of `units` was translated."""
    units: list[Unit]
    times: tuple[int, int] | None
    """The first and last timestamps of `units`, or None if the files have too few dates and the order is random."""


def read_history(corpus: Corpus, progress: ProgressCallback = ignore_progress) -> History:
    """Return the latest distinct units of the project's own memory, or of all files if that has too few."""
    project_times, other_times = dict[Unit, int](), dict[Unit, int]()
    for file_index, path in enumerate(corpus.files):
        progress("Reading", file_index / len(corpus.files))
        # `Corpus.read` reports unreadable files.
        with suppress(MatchlightError):
            reader = open_memory(path, corpus.languages)
            timed_units = [(unit, reader.attribution.timestamp) for unit in reader.iter_segments(corpus.sentences)]
            _record_earliest_times(project_times if path.name == PROJECT_MEMORY_NAME else other_times, timed_units)
    if len(project_times) < tuning.MIN_PROJECT_UNITS:
        _record_earliest_times(other_times, list(project_times.items()))
        project_times, other_times = other_times, {}
    # Another file may be a copy of the project's memory, and must not leak its translations.
    other_times = {unit: timestamp for unit, timestamp in other_times.items() if unit not in project_times}

    # OmegaT saves its units in alphabetical order, which says nothing of when they were translated.
    order = random.Random(0).sample(list(project_times), len(project_times))
    timestamps = [timestamp for timestamp in project_times.values() if timestamp]
    is_dated = len(timestamps) >= tuning.MIN_REPLAYED_UNITS and min(timestamps) < max(timestamps)
    if is_dated:
        order.sort(key=project_times.__getitem__)
    start = max(len(order) - tuning.MAX_REPLAYED_UNITS, len(project_times) - len(timestamps) if is_dated else 0)
    times = (project_times[order[start]], project_times[order[-1]]) if is_dated else None
    earlier_units = [unit for unit, timestamp in other_times.items() if not times or timestamp < times[0]]
    return History([*earlier_units, *order[:start]], order[start:], times)


def _record_earliest_times(times: dict[Unit, int], timed_units: list[tuple[Unit, int]]) -> None:
    """Add `timed_units` to `times`, keeping each unit's earliest timestamp. 0 means undated."""
    for unit, timestamp in timed_units:
        times[unit] = (
            min(timestamp, recorded) if timestamp and (recorded := times.get(unit)) else timestamp or times.get(unit, 0)
        )


@dataclass(frozen=True)
class Replay:
    """The typing effort and the hint errors of a replay."""

    before: int
    """The number of units in the initial memory."""
    segments: int
    scored: int
    times: tuple[int, int] | None
    typed_words: np.ndarray
    """[scored segment, condition]: cumulative words typed from scratch, with fuzzy matches, and with Matchlight.

    The counts are extrapolated from the scored segments to all segments.
    """
    wrong_green: Proportion
    wrong_red: Proportion

    @property
    def words(self) -> int:
        return round(self.typed_words[-1, 0])

    @property
    def remaining(self) -> float:
        """The fraction of the typing that remains with Matchlight."""
        return float(self.typed_words[-1, 2] / self.typed_words[-1, 0])

    @property
    def remaining_with_matches(self) -> float:
        return float(self.typed_words[-1, 1] / self.typed_words[-1, 0])


def replay_history(
    history: History,
    languages: LanguagePair,
    evidence: Evidence,
    model: HintModel | None = None,
    sample: int | None = None,
    progress: ProgressCallback = ignore_progress,
) -> Replay | None:
    """Replay `history`, scoring `sample` evenly spaced segments. Return None if it has too few units or no words."""
    units, typed_words, outcomes = history.units, [], list[tuple[Hint | None, bool]]()
    if len(units) < tuning.MIN_REPLAYED_UNITS:
        return None
    count = min(sample or len(units), len(units))
    indices = [(2 * rank + 1) * len(units) // (2 * count) for rank in range(count)]
    # MT services are excluded, because the user has not agreed to send them whole segments.
    glossaries = Evidence([evidence.glossaries] if evidence.glossaries else [])
    for index, memory in _iter_memory_states(history, indices, languages):
        progress("Translating the project again", index / len(units))
        source, translation = units[index]
        try:
            advice = Advisor(memory, model=model, evidence=glossaries, languages=languages).advise(source)
        except MatchlightError:
            advice = Advice([])
        match = advice.matches[0].target if advice.matches else None
        suggestion = advice.suggestion
        offers = (
            None,
            match,
            suggestion.text if suggestion and suggestion.confidence >= tuning.MIN_CONFIDENCE else match,
        )
        typed_words.append([count_words(source) * compute_edit_rate(offered, translation) for offered in offers])
        if advice.matches and advice.matches[0].score >= tuning.MIN_MATCH_SCORE:
            outcomes += _collect_hint_outcomes(advice.matches[0], translation)
    totals = np.cumsum(typed_words, axis=0)
    if not totals[-1, 0]:
        return None
    totals *= sum(count_words(source) for source, _ in units) / totals[-1, 0]
    green, red = ([is_kept for hint, is_kept in outcomes if hint == colour] for colour in ("keep", "change"))
    error_rates = Proportion(green.count(False), len(green)), Proportion(red.count(True), len(red))
    return Replay(len(history.initial_units), len(units), count, history.times, totals, *error_rates)


def merge_atom_parts(advice: MatchAdvice) -> list[Word]:
    """Return one `Word` for each target token. An atom that was split takes its part with the lowest `keep`."""
    target = tokenize(advice.target)
    groups = groupby(advice.words, key=lambda word: target.find_overlapping_tokens(word.start, word.end).start)
    return [min(parts, key=lambda word: word.keep) for _, parts in groups]


def _iter_memory_states(history: History, indices: list[int], languages: LanguagePair) -> Iterator[tuple[int, Memory]]:
    """Yield each of `indices` with the memory as it was before that unit was translated."""
    memory, learned_count, next_index = Memory(), 0, 0
    for index in indices:
        if len(history.initial_units) + index > (1 + tuning.RELEARN_GROWTH) * learned_count:
            memory = Memory.learn([*history.initial_units, *history.units[:index]], languages=languages)
            learned_count, next_index = len(history.initial_units) + index, index
        for source, target in history.units[next_index:index]:
            memory.commit(source, target, languages=languages)
        next_index = index
        yield index, memory


def _collect_hint_outcomes(match: MatchAdvice, translation: str) -> list[tuple[Hint | None, bool]]:
    """Return each word's hint and whether `translation` keeps it. Punctuation is omitted, as it inflates accuracy."""
    target = tokenize(match.target)
    kept_mask = compute_keep_labels(target.words, tokenize(translation).words)[0]
    words = zip(merge_atom_parts(match), kept_mask, target.kinds, strict=True)
    return [(word.hint, is_kept) for word, is_kept, kind in words if kind in (WORD, NUMBER)]
