"""Trains the checker on held-out units, each in its correct form and with synthetic errors injected."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from matchlight.core.progress import ProgressCallback, ignore_progress
from matchlight.memory.alignment.lexicon import OCCURRENCE_COUNT
from matchlight.memory.alignment.tuning import MIN_LINK_CONFIDENCE
from matchlight.memory.memory import Memory
from matchlight.memory.snapshot import Snapshot
from matchlight.memory.units import Unit
from matchlight.models.loading import GAP_OUTPUT, SEGMENT_ERROR_OUTPUT, TOKEN_ERROR_OUTPUT
from matchlight.models.network import Network
from matchlight.qa.check.features import compute_token_features
from matchlight.qa.check.pair import AlignedPair, SourceContext
from matchlight.qa.check.rules import is_certain
from matchlight.qa.verify.negation import find_listed_negations
from matchlight.qa.verify.verifier import Verifier
from matchlight.text.edits import find_differences
from matchlight.text.encoding import IDEOGRAPH, get_generalized_ids, get_kinds
from matchlight.text.languages import UNDETERMINED, LanguagePair
from matchlight.text.tokens import WORD, Segment, tokenize
from matchlight.workflows.train import tuning
from matchlight.workflows.train.datasets import Task, generate_held_out_tasks
from matchlight.workflows.train.fitting import TrainingSet, compute_logistic_gradient, compute_softmax_gradient, fit


class InjectedError(NamedTuple):
    """A corrupted translation, and the location of its error."""

    target: str
    start: int
    end: int
    """The character range of the error in `target`. It is empty for an omission."""
    missing: list[int]
    """The indices of the source words that are no longer translated."""


class ErrorInjector:
    """Corrupts a correct translation. Each `_inject_*` method returns None if its kind of error does not apply."""

    def __init__(
        self, pair: AlignedPair, languages: LanguagePair, other_targets: Sequence[str], rng: random.Random
    ) -> None:
        """`other_targets` are more targets of the same memory, from which wrong words are sampled."""
        self.pair, self.target, self.other_targets, self.rng = pair, pair.target, other_targets, rng
        self.languages = languages
        self.is_unspaced = bool((pair.target_records["flags"] & IDEOGRAPH).any())
        lexicon = pair.snapshot.word_lexicon
        counts = lexicon.get_target_totals(get_generalized_ids(pair.target_records))[:, OCCURRENCE_COUNT]
        is_rare = counts <= tuning.MAX_CONTENT_WORD_FREQUENCY * lexicon.token_counts[1] + 3
        self.content_indices = [
            index
            for index in np.flatnonzero(is_rare & (get_kinds(pair.target_records) == WORD)).tolist()
            if self.is_unspaced or len(self.target.words[index]) > 3
        ]

    def inject(self, kind: str) -> InjectedError | None:
        """Return the target with an error of `kind`, a key of `tuning.ERROR_RATES`, or None if the attempt fails."""
        error: InjectedError | None = getattr(self, f"_inject_{kind}")()
        return error if error and tokenize(error.target).words not in ((), self.target.words) else None

    def _inject_leftover(self) -> InjectedError | None:
        """Revert one of the edits that a close match needed where its source changed."""
        matches = [match for match in self.pair.context.matches if match.score >= tuning.MIN_LEFTOVER_SCORE]
        if not matches:
            return None
        match = self.rng.choices(matches, [match.score**8 for match in matches])[0]
        match_target = tokenize(self.pair.snapshot.get_match(match.unit).target)
        old_source, new_source = match.source_records, self.pair.source_records
        is_removed = (get_kinds(old_source) == WORD) & ~np.isin(old_source["stem"], new_source["stem"])
        is_added = (get_kinds(new_source) == WORD) & ~np.isin(new_source["stem"], old_source["stem"])
        is_stale = is_removed[match.target_records["link"]] & (
            match.target_records["confidence"] >= MIN_LINK_CONFIDENCE
        )
        is_needed = self.pair.links[is_added].sum(0) > 0.4
        changes = find_differences(match_target.words, self.target.words)
        # If the source changed to a synonym, the old translation is no error, although this translator changed it.
        added_stems, lexicon = get_generalized_ids(new_source[is_added], "stem"), self.pair.snapshot.stem_lexicon
        link_counts = lexicon.get_link_counts(added_stems[:, None], get_generalized_ids(match.target_records, "stem"))
        stem_counts = lexicon.get_source_totals(added_stems)[:, OCCURRENCE_COUNT, None]
        is_synonym = is_stale & (link_counts > tuning.SYNONYM_THRESHOLD * (stem_counts + 1)).any(0)
        required_changes = [
            change
            for change in changes
            if (is_stale & ~is_synonym)[change.old].any()
            or (is_needed[change.new].any() and not is_synonym[change.old].any())
        ]
        if not required_changes or len(changes) > tuning.MAX_LEFTOVER_CHANGES:
            return None
        old_start, old_end, start, end = self.rng.choice(required_changes)
        return self._replace(start, end, match_target.get_text(old_start, old_end))

    def _inject_omission(self) -> InjectedError | None:
        """Delete a word, a phrase or the end of the target."""
        if not self.content_indices:
            return None
        length, index = self._sample_length([1, 2, 2, 3, 3, 3, 4, 4, 5, 7]), self.rng.choice(self.content_indices)
        start = max(index - self.rng.randrange(length), 0)
        end = len(self.target) - self.rng.randrange(2) if self.rng.random() < 0.06 else start + length
        end = min(end, len(self.target))
        return self._replace(start, end, "") if 0 < 2 * (end - start) <= len(self.target) else None

    def _inject_wrong_word(self) -> InjectedError | None:
        """Replace content words with words from another segment."""
        if not self.content_indices:
            return None
        start, length = self.rng.choice(self.content_indices), self._sample_length([1, 1, 1, 1, 1, 1, 2, 3])
        return self._replace_words(start, start + length, self._sample_other_words(length))

    def _inject_fluent_word(self) -> InjectedError | None:
        """Replace a word with one that is fluent there, because a related unit has it next to the same neighbour."""
        concordance = self.pair.context.concordance
        target_words = get_generalized_ids(self.pair.target_records)
        length = self._sample_length([1])
        if not self.content_indices or not len(concordance.units):
            return None
        start, example_words = self.rng.choice(self.content_indices), get_generalized_ids(concordance.target.items)
        neighbour, offset = self.rng.choice([(start - 1, 1), (start + length, -length)])
        occurrences = np.flatnonzero(example_words == target_words[neighbour % len(target_words)]).tolist()
        if not occurrences:
            return None
        token = self.rng.choice(occurrences)
        row = concordance.target.row_indices[token]
        example = tokenize(self.pair.snapshot.get_match(concordance.units[row]).target)
        example_start = token - concordance.target.starts[row] + offset
        if not self._is_content(example, example_start, example_start + length):
            return None
        stem, lexicon = concordance.target[row]["stem"][example_start], self.pair.snapshot.stem_lexicon
        link_counts = lexicon.get_link_counts(get_generalized_ids(self.pair.source_records, "stem"), np.array([stem]))
        if link_counts[self._find_aligned_sources(start, start + length)].any():  # a synonym
            return None
        return self._replace_words(start, start + length, example.get_text(example_start, example_start + length))

    def _inject_addition(self) -> InjectedError | None:
        index = self.rng.randrange(len(self.target) + 1)
        words = self._sample_other_words(self._sample_length([1, 2, 3, 3, 4, 6]))
        return self._replace(index, index, words) if words else None

    def _inject_number_added(self) -> InjectedError | None:
        index = self.rng.randrange(len(self.target) + 1)
        return self._replace(index, index, str(self.rng.randrange(2, self.rng.choice([10, 100, 3000]))))

    def _inject_negation_lost(self) -> InjectedError | None:
        negations = self._find_negations(1, self.target)
        if not negations or not self._find_negations(0, self.pair.source):
            return None
        negation = self.rng.choice(negations)
        source_indices = [index for span in self._find_negations(0, self.pair.source) for index in span]
        nearest = max(source_indices, key=lambda index: (self.pair.links + self.pair.proximity)[index, negation.start])
        return self._replace(negation.start, negation.stop, "")._replace(missing=[nearest])

    def _inject_negation_gained(self) -> InjectedError | None:
        samples = (tokenize(self.rng.choice(self.other_targets)) for _ in range(30))
        other = next((sample for sample in samples if self._find_negations(1, sample)), None)
        if not other or self._find_negations(1, self.target):
            return None
        negation = self._find_negations(1, other)[0]
        context_words = set(other.words[max(negation.start - 1, 0) : negation.stop + 1])
        context_indices = [index for index, word in enumerate(self.target.words) if word in context_words]
        index = self.rng.choice([*context_indices, self.rng.randrange(len(self.target))]) + self.rng.randrange(2)
        return self._replace(index, index, other.get_text(negation.start, negation.stop))

    def _inject_untranslated(self) -> InjectedError | None:
        """Replace a few words, the end or all of the target with source text."""
        source, start_fraction = self.pair.source, self.rng.random()
        start = self.rng.randrange(len(source))
        end = min(start + self.rng.choice([1, 2, 3, 4, 6]), len(source))
        target_indices = np.flatnonzero(self.pair.links[start:end].max(0) > 0.4)
        if self.rng.random() < 0.5:
            start_fraction = start_fraction if self.rng.random() > 0.15 else 0
            start, end = int(start_fraction * len(source)), len(source)
            target_indices = np.array([int(start_fraction * len(self.target)), len(self.target) - 1])
        untranslated_words = [
            word for word in source.words[start:end] if word.isalpha() and word not in self.target.words
        ]
        if (
            not len(target_indices)
            or len("".join(untranslated_words)) < 4
            or np.ptp(target_indices) > 3 * (end - start) + 2
        ):
            return None
        return self._replace(target_indices[0], target_indices[-1] + 1, source.get_text(start, end))._replace(
            missing=[]
        )

    def _inject_misaligned(self) -> InjectedError | None:
        """Replace the target with that of another segment."""
        other = self.rng.choice(self.other_targets)
        if not 0.5 < len(other) / len(self.target.text) < 2 or len({*tokenize(other).words} - {*self.target.words}) < 2:
            return None
        return self._replace(0, len(self.target), other)

    def _find_negations(self, side: int, segment: Segment) -> list[range]:
        return find_listed_negations(segment, self.languages[side]).certain

    def _sample_length(self, word_counts: list[int]) -> int:
        """Return one of `word_counts`, in tokens. A Chinese or Japanese word has about two."""
        return self.rng.choice(word_counts) * (2 if self.is_unspaced else 1)

    def _is_content(self, segment: Segment, start: int, end: int) -> bool:
        words = segment.words[max(start, 0) : end]
        is_long = self.is_unspaced or any(len(word) > 3 for word in words)
        return len(words) == end - start and all(map(str.isalpha, words)) and is_long

    def _sample_other_words(self, length: int) -> str:
        for _ in range(10):
            other = tokenize(self.rng.choice(self.other_targets))
            start = self.rng.randrange(len(other))
            if self._is_content(other, start, start + length):
                return other.get_text(start, start + length)
        return ""

    def _replace_words(self, start: int, end: int, words: str) -> InjectedError | None:
        """Replace content words with `words` in the same case, because a different case would reveal the error."""
        if not words or not self._is_content(self.target, start, end) or words[:4].lower() in self.target.text.lower():
            return None
        is_capital = self.target.get_token(start)[0].isupper() and self.rng.random() < 0.8
        return self._replace(start, end, words.capitalize() if is_capital else words.lower())

    def _find_aligned_sources(self, start: int, end: int) -> list[int]:
        return np.flatnonzero(self.pair.links[:, start:end].sum(1) > 0.3).tolist()

    def _replace(self, start: int, end: int, words: str) -> InjectedError:
        """Return the target with the tokens from `start` to `end` replaced by `words`, keeping the spacing."""
        text, spans, space = self.target.text, self.target.spans, "" if self.is_unspaced else " "
        offset = spans[start][0] if start < len(spans) else len(text)
        head, tail = text[:offset], text[spans[end - 1][1] if start < end else offset :]
        if not words:
            head = head.rstrip() if not tail[:1].isalnum() else head
        elif head[-1:].isalnum():
            head += space
        separator = space if tail[:1].isalnum() and (head + words)[-1:].strip() else ""
        return InjectedError(
            head + words + separator + tail, len(head), len(head + words), self._find_aligned_sources(start, end)
        )


def create_check_tasks(units: Sequence[Unit], count: int, languages: LanguagePair) -> list[Task]:
    """Return `count` tasks from all `units`, and a few from short slices, which are as uniform as a small project."""
    rng, tasks = random.Random(0), list(generate_held_out_tasks(units, tuning.TASK_OVERSAMPLING * count, languages))
    # Prefer long sources: most software strings are short, and errors are harder to detect in long sentences.
    tasks = sorted(tasks, key=lambda task: rng.expovariate(len(task.source)))[:count]
    for unit_count in tuning.SMALL_PROJECT_SIZES:
        start = rng.randrange(max(len(units) - unit_count, 1))
        tasks += generate_held_out_tasks(
            units[start : start + unit_count], min(unit_count // 5, count // 12 + 1), languages
        )
    return tasks


def generate_check_examples(tasks: Sequence[Task]) -> Iterator[TrainingSet]:
    """Yield a training set for each correct or corrupted translation. `tasks` must come from one corpus."""
    rng, other_targets = random.Random(0), [task.reference for task in tasks]
    for task in tasks:
        language_codes = [
            UNDETERMINED.source if rng.random() < tuning.LANGUAGE_DROPOUT_RATE else code for code in task.languages
        ]
        context = SourceContext(task.source, _choose_snapshot(task, rng))
        verifier = Verifier(LanguagePair(*language_codes), context.snapshot)
        pair = AlignedPair(context, task.reference, verifier)
        if any(map(is_certain, pair.faults)):
            continue
        yield build_check_example(pair, None)
        injector = ErrorInjector(pair, task.languages, other_targets, rng)
        for kind, rate in tuning.ERROR_RATES.items():
            if rng.random() < rate and (error := injector.inject(kind)):
                yield build_check_example(AlignedPair(context, error.target, verifier), error)


def _choose_snapshot(task: Task, rng: random.Random) -> Snapshot:
    """Return the task's snapshot. A small one often gains the best match, as a new project soon does."""
    is_small = task.snapshot.unit_count <= max(tuning.SMALL_MEMORY_SIZES)
    if not (is_small and task.matches and rng.random() < tuning.SMALL_MEMORY_MATCH_RATE):
        return task.snapshot
    memory = Memory()
    memory.replace_stored(task.snapshot)
    memory.commit(task.matches[0].source, task.matches[0].target)
    return memory.snapshot


def build_check_example(pair: AlignedPair, error: InjectedError | None) -> TrainingSet:
    """Return the features and labels [source and target token, output] for `pair`. `error` is None if it is correct."""
    labels = np.zeros((len(pair.sides), 3))
    if error:
        source, target = pair.split_sides(labels)
        source[error.missing, TOKEN_ERROR_OUTPUT] = 1
        if error.start < error.end:
            target[pair.target.find_overlapping_tokens(error.start, error.end), TOKEN_ERROR_OUTPUT] = 1
        else:
            gap = sum(start < error.start for start, _ in pair.target.spans)
            target[max(gap - 1, 0) : gap + 1, GAP_OUTPUT] = 1
    # A long error has no more total weight than a short one.
    weights = np.where(labels > 0, min(tuning.MAX_ERROR_WEIGHT / max(labels.sum(), 1), 1), 1.0)
    labels[:, SEGMENT_ERROR_OUTPUT] = labels.max(1)
    weights[:, SEGMENT_ERROR_OUTPUT] = tuning.FAULTY_WEIGHT if error else tuning.CORRECT_WEIGHT
    return TrainingSet.from_features(compute_token_features(pair), np.array([len(labels)]), labels, weights)


def train_checker(examples: TrainingSet, progress: ProgressCallback = ignore_progress) -> Network:
    return fit(examples, tuning.CHECK, progress, compute_check_gradient)


def compute_check_gradient(
    logits: np.ndarray, sequences: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Return the loss gradient [token, output]: logistic, but a softmax with a null class for `SEGMENT_ERROR_OUTPUT`.

    The null class means "no error". Any token of the error is a correct answer, so the network may put all the
    probability on the token that shows it best.
    """
    gradient = compute_logistic_gradient(logits, sequences, labels, weights)
    gradient[:, [SEGMENT_ERROR_OUTPUT]] = compute_softmax_gradient(
        logits[:, [SEGMENT_ERROR_OUTPUT]],
        sequences,
        labels[:, [SEGMENT_ERROR_OUTPUT]],
        weights[:, [SEGMENT_ERROR_OUTPUT]],
    )
    return gradient
