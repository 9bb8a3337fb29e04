"""Enumerates the spans of a draft for which the memory has a different translation."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from matchlight.engine.suggest.decode.fragment_scoring import PRECISION
from matchlight.engine.suggest.decode.nbest import GAIN, NBestList
from matchlight.engine.suggest.merge import tuning
from matchlight.engine.suggest.merge.draft import AlignedDraft
from matchlight.engine.suggest.retrieve.phrase_table import COPY
from matchlight.text.edits import Difference, find_differences
from matchlight.text.encoding import BOUNDARY_ID, get_generalized_ids
from matchlight.text.tokens import NUMBER


class Substitution(NamedTuple):
    """Replaces the draft's words from `start` to `end` with `tokens`, which index the phrase table's tokens."""

    start: int
    end: int
    tokens: tuple[int, ...]
    hypothesis: int
    """The index of the hypothesis that the tokens come from, or -1 if they are a single fragment."""
    transition_probabilities: tuple[float, ...]
    """For the junctions of that hypothesis at the ends of the tokens and between them."""
    context_lengths: tuple[int, int]
    """The number of words that the hypothesis shares with the draft directly before and after the span."""


def select_top_hypotheses(nbest_list: NBestList) -> list[int]:
    """Return the indices of the best reranked hypotheses within `SCORE_MARGIN` of the decoder's best."""
    ranked = np.argsort(-nbest_list.reranker_scores[:, GAIN], kind="stable").tolist() if nbest_list.hypotheses else []
    eligible = [
        index
        for index in ranked
        if nbest_list.hypotheses[index].score >= nbest_list.hypotheses[0].score - tuning.SCORE_MARGIN
    ]
    return eligible[: tuning.MAX_HYPOTHESES]


def get_hypothesis_tokens(nbest_list: NBestList, hypothesis: int) -> list[int]:
    """Return the indices, among the phrase table's tokens, of the words of the hypothesis at index `hypothesis`."""
    starts = nbest_list.phrase_table.tokens.starts.tolist()
    return [
        token
        for fragment in nbest_list.hypotheses[hypothesis].fragments
        for token in range(starts[fragment], starts[fragment + 1])
    ]


def find_substitutions(draft: AlignedDraft, nbest_list: NBestList) -> tuple[list[Substitution], list[int]]:
    """Return the distinct substitutions, and how often each was proposed. The first is the empty substitution.

    A substitution must preserve the draft's atoms, unless it replaces the whole draft.
    """
    tokens, draft_words = nbest_list.phrase_table.tokens.items, draft.words
    words = tokens["word"].tolist()
    patterns = tokens["pattern"].tolist()
    draft_patterns = get_generalized_ids(draft.records).tolist()
    distinct: dict[tuple[int, int, tuple[int, ...]], Substitution] = {
        (0, 0, ()): Substitution(0, 0, (), -1, (), (0, 0))
    }
    vote_counts = dict.fromkeys(distinct, 0)
    # An MT word is better than a word left in the source language.
    is_untranslated = nbest_list.untranslated_mask[nbest_list.phrase_table.tokens.row_indices]
    untranslated = set(np.flatnonzero(is_untranslated & ~np.isin(tokens["word"], draft_words)).tolist())
    from_hypotheses = (
        substitution
        for hypothesis in select_top_hypotheses(nbest_list)
        for substitution in _iter_hypothesis_substitutions(draft, nbest_list, hypothesis)
    )
    for substitution in (*from_hypotheses, *_iter_fragment_substitutions(draft, nbest_list)):
        if not untranslated.isdisjoint(substitution.tokens):
            continue
        inserted = tuple(words[token] for token in substitution.tokens)
        inserted_atoms = sorted(
            words[token] for token in substitution.tokens if NUMBER <= patterns[token] < BOUNDARY_ID
        )
        removed_atoms = sorted(
            draft_words[index]
            for index in range(substitution.start, substitution.end)
            if NUMBER <= draft_patterns[index] < BOUNDARY_ID
        )
        if inserted != tuple(draft_words[substitution.start : substitution.end]) and (
            inserted_atoms == removed_atoms or substitution.end - substitution.start == len(draft_words)
        ):
            distinct.setdefault(key := (substitution.start, substitution.end, inserted), substitution)
            vote_counts[key] = vote_counts.get(key, 0) + 1
    return list(distinct.values()), list(vote_counts.values())


def _iter_hypothesis_substitutions(
    draft: AlignedDraft, nbest_list: NBestList, hypothesis: int
) -> Iterator[Substitution]:
    """Yield substitutions from the diff with a hypothesis: each difference, its single words, runs of them, and all."""
    tokens, fragments = get_hypothesis_tokens(nbest_list, hypothesis), list(nbest_list.hypotheses[hypothesis].fragments)
    boundaries = [0, *nbest_list.phrase_table.tokens.lengths[fragments].cumsum().tolist()]
    transitions = dict(
        zip(
            boundaries,
            nbest_list.lattice.transition_probabilities[[-1, *fragments], [*fragments, -1], 0].tolist(),
            strict=True,
        )
    )
    differences = find_differences(draft.words, nbest_list.word_sequences[hypothesis])
    gap_lengths = [
        difference.old_start - previous_end
        for previous_end, difference in zip(
            [0, *(difference.old_end for difference in differences)], differences, strict=False
        )
    ]
    gap_lengths.append(len(draft) - (differences[-1].old_end if differences else 0))

    def build_substitution(span: Difference, context_lengths: tuple[int, int]) -> Substitution:
        probabilities = tuple(
            probability for boundary, probability in transitions.items() if span.new_start <= boundary <= span.new_end
        )
        return Substitution(
            *span[:2], tuple(tokens[span.new_start : span.new_end]), hypothesis, probabilities, context_lengths
        )

    for first_index, first in enumerate(differences):
        for last_index, last in enumerate(
            differences[first_index : first_index + tuning.MAX_JOINED_DIFFERENCES], first_index
        ):
            yield build_substitution(
                Difference(first.old_start, last.old_end, first.new_start, last.new_end),
                (gap_lengths[first_index], gap_lengths[last_index + 1]),
            )
        if len(first.old) == len(first.new) > 1:
            for draft_index, hypothesis_index in zip(first.old, first.new, strict=True):
                context_lengths = (
                    gap_lengths[first_index] if draft_index == first.old[0] else 0,
                    gap_lengths[first_index + 1] if draft_index == first.old[-1] else 0,
                )
                yield build_substitution(
                    Difference(draft_index, draft_index + 1, hypothesis_index, hypothesis_index + 1), context_lengths
                )
    yield build_substitution(Difference(0, len(draft), 0, len(tokens)), (0, 0))


def _iter_fragment_substitutions(draft: AlignedDraft, nbest_list: NBestList) -> Iterator[Substitution]:
    """Yield a substitution of each good contiguous fragment for the draft span that is aligned to the same source."""
    phrase_table, best_pairs = nbest_list.phrase_table, nbest_list.phrase_table.best_pairs
    precision = nbest_list.fragment_scores[:, PRECISION]
    is_contiguous = phrase_table.coverage_mask.sum(1) == best_pairs.end - best_pairs.start
    is_usable = is_contiguous & (precision >= tuning.MIN_FRAGMENT_PRECISION)
    indices = np.flatnonzero(is_usable & ((best_pairs.kind != COPY) | (precision > 0.5)))
    if not len(indices):
        return
    spans = draft.extract_target_spans(best_pairs.start[indices], (best_pairs.end - best_pairs.start)[indices])
    starts = phrase_table.tokens.starts.tolist()
    words = phrase_table.tokens.items["word"].tolist()
    for fragment, start, end in zip(
        indices[spans.query_index].tolist(), spans.start.tolist(), spans.end.tolist(), strict=True
    ):
        tokens = range(starts[fragment], starts[fragment + 1])
        # An unaligned word at the fragment's edge, such as an article, may already be next to the span.
        start -= start > 0 and draft.words[start - 1] == words[tokens[0]] != draft.words[start]
        end += end < len(draft) and draft.words[end] == words[tokens[-1]] != draft.words[end - 1]
        yield Substitution(start, end, tuple(tokens), -1, (), (0, 0))
