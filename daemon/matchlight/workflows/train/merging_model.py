"""Training data for the merging network: real, adapted and simulated drafts, labelled with the edits saved."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from random import Random

import numpy as np
from rapidfuzz.distance import Levenshtein

from matchlight.advice import Draft
from matchlight.engine.hints.methods import HintMethod
from matchlight.engine.suggest.merge.draft import AlignedDraft
from matchlight.engine.suggest.merge.merging import DraftMerger
from matchlight.engine.suggest.merge.trust import EditRecord
from matchlight.engine.suggest.render.writer import Writer
from matchlight.engine.suggest.retrieve.phrase_table import PHRASE, PhraseTable, build_phrase_table
from matchlight.models.loading import SuggestionModel
from matchlight.text.edits import compute_fuzzy_score, find_differences
from matchlight.text.encoding import hash_word
from matchlight.text.scripts import UNSPACED_CHARACTER
from matchlight.text.tokens import MARK, WORD, Segment, split_leading_whitespace, split_raw_tokens, tokenize
from matchlight.workflows.train import tuning
from matchlight.workflows.train.datasets import Task, TaskDecoder
from matchlight.workflows.train.fitting import TrainingSet
from matchlight.workflows.train.suggestion_model import AlignedReference


def adapt_draft(draft: str, reference: str, phrase_table: PhraseTable, rate: float, rng: Random) -> str:
    """Simulate a domain-adapted MT system by correcting about `rate` of the differences from `reference`.

    A difference is more likely to be corrected if `phrase_table` has the reference's words.
    """
    draft_tokens = split_raw_tokens(f" {draft}")
    reference_tokens = split_raw_tokens(f" {reference}")
    reference_words = tokenize(reference).words
    memory_words = set(phrase_table.tokens.items["word"].tolist())
    for difference in reversed(find_differences(tokenize(draft).words, reference_words)):
        is_known = all(hash_word(reference_words[index]) in memory_words for index in difference.new)
        if rng.random() < rate ** tuning.ADAPTATION_EXPONENTS[is_known]:
            draft_tokens[difference.old_start : difference.old_end] = reference_tokens[
                difference.new_start : difference.new_end
            ]
    return "".join(draft_tokens).strip() or draft


class DraftSimulator:
    """Makes drafts of any quality by corrupting a reference with errors typical of MT."""

    def __init__(self, texts: Sequence[str], rng: Random) -> None:
        """`texts` are other translations, from which words and phrases are sampled."""
        segments = [tokenize(text) for text in texts]
        self._words = [
            segment.words[index] for segment in segments for index, kind in enumerate(segment.kinds) if kind == WORD
        ]
        self._rng, self._continuations = rng, defaultdict[str, list[tuple[Segment, int]]](list)
        for segment in segments:
            for index, kind in enumerate(segment.kinds):
                if kind == WORD:
                    self._continuations[segment.words[index - 1] if index else ""].append((segment, index))

    def simulate_draft(
        self, reference: AlignedReference, phrase_table: PhraseTable, writer: Writer, error_rate: float
    ) -> str:
        """Return `reference` with about `error_rate` of its spans reworded, reordered or dropped."""
        rng = self._rng
        reference_tokens = split_raw_tokens(reference.segment.text)
        kinds = reference.segment.kinds
        draft_tokens = []
        start = 0
        while start < len(reference_tokens):
            end = min(start + rng.choice(tuning.REWORDED_SPAN_LENGTHS), len(reference_tokens))
            end = next((index for index in range(start + 1, end) if kinds[index] != WORD), end)
            # MT rarely reproduces a free translation, whose words are unaligned.
            is_unaligned = not reference.link_mask[:, start:end].any()
            if kinds[start] > MARK or rng.random() >= error_rate * tuning.ERROR_FACTORS[is_unaligned] / (
                1 + 2 * kinds[start]
            ):
                draft_tokens += reference_tokens[start:end]
            elif kinds[start] == MARK:
                draft_tokens += reference_tokens[start + 1 : end]
            elif rng.random() < tuning.REORDERING_RATE and draft_tokens:
                index = max(len(draft_tokens) - rng.randint(1, 4), 1)
                draft_tokens[index:index] = [
                    self._prepend_space(raw_token) for raw_token in reference_tokens[start:end]
                ]
            else:
                phrase = self._sample_memory_phrase(reference, phrase_table, writer, start, end)
                phrase = phrase or self._sample_fluent_phrase(reference.segment, start, end)
                draft_tokens += (
                    [split_leading_whitespace(reference_tokens[start])[0] + phrase]
                    if phrase
                    else self._modify_words(reference_tokens[start:end], is_unaligned)
                )
            start = end
        if rng.random() < tuning.HALLUCINATION_RATE * error_rate:
            extra = [*map(self._prepend_space, rng.sample(self._words, min(rng.randint(2, 8), len(self._words))))]
            draft_tokens = rng.choice(
                [draft_tokens[: rng.randint(len(draft_tokens) // 2, len(draft_tokens))], draft_tokens + extra]
            )
        return "".join(draft_tokens).strip() or reference.segment.text

    def _sample_memory_phrase(
        self, reference: AlignedReference, phrase_table: PhraseTable, writer: Writer, start: int, end: int
    ) -> str:
        """Return another of the memory's translations for the source of the reference span, or "" at random."""
        source_positions, best_pairs = np.flatnonzero(reference.link_mask[:, start:end].any(1)), phrase_table.best_pairs
        if not len(source_positions) or self._rng.random() >= tuning.MEMORY_PHRASE_RATE:
            return ""
        same_source = np.flatnonzero(
            (best_pairs.kind == PHRASE)
            & (best_pairs.start == source_positions[0])
            & (best_pairs.end == source_positions[-1] + 1)
        )
        alternatives = [
            text
            for text in map(writer.write_phrase, same_source.tolist())
            if tokenize(text).words != reference.segment.words[start:end]
        ]
        return self._rng.choice(alternatives) if alternatives else ""

    def _sample_fluent_phrase(self, reference: Segment, start: int, end: int) -> str:
        """Return words that follow the same word elsewhere, preferably before the same next word, or "" at random."""
        occurrences = [
            occurrence
            for occurrence in self._continuations[reference.words[start - 1] if start else ""]
            if occurrence[0].text != reference.text
        ]
        if not occurrences or self._rng.random() >= tuning.FLUENT_PHRASE_RATE:
            return ""
        sample, lengths = self._rng.choices(occurrences, k=12), range(max(end - start - 1, 1), end - start + 2)
        spans = [
            (segment, span_start, span_start + length)
            for segment, span_start in sample
            for length in lengths
            if segment.kinds[span_start : span_start + length] == (WORD,) * length
        ]
        matching_spans = [
            (segment, span_start, span_end)
            for segment, span_start, span_end in spans
            if segment.words[span_end : span_end + 1] == reference.words[end : end + 1]
        ]
        segment, span_start, span_end = self._rng.choice(matching_spans or spans or [(reference, 0, 0)])
        return segment.get_text(span_start, span_end)

    def _modify_words(self, raw_tokens: list[str], is_unaligned: bool) -> list[str]:
        """Delete, inflect or replace each of `raw_tokens`. A replacement has similar length, and may be a non-word."""
        rng, corrupted = self._rng, []
        for raw_token in raw_tokens:
            space, word = split_leading_whitespace(raw_token)
            replacement = min(
                (rng.choice(self._words or [word]) for _ in range(4)),
                key=lambda candidate: abs(len(candidate) - len(word)),
            )
            draw = rng.random()
            if draw < 0.15 + 0.25 * is_unaligned:
                continue
            if draw < 0.4 and len(word) > 4:
                replacement = word[: -rng.randint(1, 2)] + replacement[-rng.randint(1, 2) :]
            elif draw < 0.6 and len(word) > 4:
                replacement = replacement[:3] + rng.choice(self._words or [word])[1:]
            extra_word = self._prepend_space(rng.choice(self._words or [word]))
            corrupted += [space + replacement, extra_word] if draw > 0.88 else [space + replacement]
        return corrupted

    @staticmethod
    def _prepend_space(raw_token: str) -> str:
        word = split_leading_whitespace(raw_token)[1]
        return word if UNSPACED_CHARACTER.match(word) else f" {word}"


def generate_merging_training_sets(
    hints: HintMethod, model: SuggestionModel, tasks: Sequence[Task], real_drafts: Mapping[str, str]
) -> Iterator[TrainingSet]:
    """Yield a training set for each draft of each of `tasks`.

    A task whose source is in `real_drafts` gets that draft and an adapted one. The others, and some of those, get a
    simulated draft.
    """
    rng = Random(0)
    simulator = DraftSimulator([task.reference for task in tasks], rng)
    pairs = [
        (tokenize(real_drafts[task.source]), tokenize(task.reference)) for task in tasks if task.source in real_drafts
    ]
    real_error_rate = sum(1 - compute_fuzzy_score(draft.words, reference.words) for draft, reference in pairs) / max(
        len(pairs), 1
    )
    for index, task in enumerate(tasks):
        decoder, drafts = TaskDecoder(task, hints, model), []
        if text := real_drafts.get(task.source):
            adaptation_rate = rng.uniform(*tuning.ADAPTATION_RATE_RANGE)
            adapted = adapt_draft(text, task.reference, decoder.nbest_list.phrase_table, adaptation_rate, rng)
            drafts = [(text, real_error_rate), (adapted, real_error_rate * (1 - adaptation_rate))]
        if not drafts or index % tuning.SIMULATED_DRAFT_INTERVAL == 0:
            base, error_rate = decoder.nbest_list.base, rng.uniform(*tuning.DRAFT_ERROR_RANGE)
            reference, phrase_table = AlignedReference(base, task.reference), build_phrase_table(base, [])
            # A system's error rate varies between segments.
            segment_error_rate = error_rate * rng.gammavariate(3, 1 / 3)
            drafts.append(
                (
                    simulator.simulate_draft(reference, phrase_table, Writer(base, phrase_table), segment_error_rate),
                    error_rate,
                )
            )
        for text, error_rate in drafts:
            word_count = rng.choice(tuning.RECORDED_WORD_COUNTS)
            record = EditRecord(
                word_count * max(rng.gauss(error_rate, 2 * error_rate / (word_count + 16) ** 0.5), 0), word_count
            )
            yield _build_training_set(DraftMerger(*decoder.decode_with_draft(text), record), task)


def _build_training_set(merger: DraftMerger, task: Task) -> TrainingSet:
    """Return the merger's substitutions, labelled with the edits that each saves and with the draft's accuracy."""
    reference_words = AlignedDraft(Draft(task.reference), merger.draft.comparison).words
    draft_words = merger.draft.words
    fragment_words = merger.nbest_list.phrase_table.tokens.items["word"].tolist()
    draft_edits = Levenshtein.distance(draft_words, reference_words)
    texts = (
        [
            *draft_words[: substitution.start],
            *(fragment_words[index] for index in substitution.tokens),
            *draft_words[substitution.end :],
        ]
        for substitution in merger.substitutions
    )
    saved_edits = draft_edits - np.array([Levenshtein.distance(text, reference_words) for text in texts])
    count, accuracy = len(saved_edits), 1 - draft_edits / max(len(draft_words), len(reference_words))
    labels = np.stack([0.5 + 0.5 * saved_edits / np.maximum(merger.edit_counts, 1), np.full(count, accuracy)], 1)
    weights = np.stack([np.sqrt(np.minimum(merger.edit_counts, 16)), np.full(count, 4 / count)], 1)
    return TrainingSet.from_features(merger.features, np.ones(count, int), labels, weights)
