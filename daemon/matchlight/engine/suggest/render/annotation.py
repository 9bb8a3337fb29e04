"""Annotates a rendered hypothesis with its fragments' origins, its differences from a match, and doubtful spans."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from matchlight.advice import Fragment, Span, Suggestion
from matchlight.engine.context import RequestMatch
from matchlight.engine.suggest.decode.fragment_scoring import PRECISION
from matchlight.engine.suggest.decode.nbest import NBestList
from matchlight.engine.suggest.render import tuning
from matchlight.engine.suggest.render.codes import find_unlocalised_spans
from matchlight.engine.suggest.render.writer import RenderedText, Writer
from matchlight.engine.suggest.retrieve.example_base import ExampleBase
from matchlight.engine.suggest.retrieve.phrase_table import RUN
from matchlight.memory.concordance import FUNCTION_WORD_WEIGHT
from matchlight.qa.verify.faults import Fault
from matchlight.text.edits import compute_fuzzy_score, compute_keep_labels
from matchlight.text.encoding import get_kinds
from matchlight.text.tokens import WORD, Segment, tokenize


def build_suggestion(
    nbest_list: NBestList,
    writer: Writer,
    fragments: list[int],
    rendered: RenderedText,
    confidence: float,
    missing_terms: Sequence[Fault] = (),
) -> Suggestion:
    """Return the annotated suggestion for `rendered`, which is the text of the phrase table's `fragments`.

    The fragments that cover the source words of `missing_terms` are marked as doubtful.
    """
    segment = tokenize(rendered.text)
    untranslated_mask = nbest_list.untranslated_mask[fragments].tolist()
    suggestion = Suggestion(
        rendered.text, round(confidence, 3), merge_adjacent_spans(rendered.spans, untranslated_mask)
    )
    spans = zip(fragments, rendered.spans, strict=True)
    suggestion.fragments = [
        build_fragment(nbest_list, writer, fragment, span) for fragment, span in spans if span[0] < span[1]
    ]
    mark_match_difference(suggestion, nbest_list.repairable_matches)
    doubtful_spans = [
        *_find_low_confidence_spans(nbest_list, fragments, rendered),
        *_find_doubtful_boundaries(nbest_list, fragments, rendered),
        *find_unlocalised_spans(segment, nbest_list.base.new_source),
        *(
            span
            for fragment, span in zip(fragments, rendered.spans, strict=True)
            if any(
                nbest_list.phrase_table.coverage_mask[fragment, term.start : term.end].any() for term in missing_terms
            )
        ),
    ]
    doubtful_mask = [
        _is_in_spans(start, doubtful_spans) and not _is_in_spans(start, suggestion.untranslated)
        for start, _ in segment.spans
    ]
    suggestion.doubtful = merge_adjacent_spans(segment.spans, doubtful_mask)
    mark_ignored_differences(suggestion, nbest_list.base)
    return suggestion


def build_fragment(nbest_list: NBestList, writer: Writer, fragment: int, span: Span) -> Fragment:
    """Return the public `Fragment` for the phrase table's entry `fragment`, written at the character range `span`."""
    base = nbest_list.base
    row = int(nbest_list.phrase_table.best_pairs.row[fragment])
    coverage_mask = nbest_list.phrase_table.coverage_mask[fragment]
    # An example of "the" or of a full stop tells a translator nothing.
    has_example = row != base.copy_row and _has_content(base, coverage_mask)
    example = writer.get_example(row).to_match() if has_example else None
    return Fragment(*span, format_covered_source(base, coverage_mask), base.get_origin(row), example)


def format_covered_source(base: ExampleBase, coverage_mask: np.ndarray) -> str:
    """Return the source text that `coverage_mask` [new word] selects, with an ellipsis at each gap."""
    return " … ".join(
        base.new_source.text[start:end]
        for start, end in merge_adjacent_spans(base.new_source.spans, coverage_mask.tolist())
    )


def mark_match_difference(suggestion: Suggestion, matches: Sequence[RequestMatch], typed_length: int = 0) -> None:
    """Set `match`, `new` and `removed` on `suggestion` from the most similar trusted match, or mark all as new.

    The first `typed_length` characters are the translator's, and are never new.
    """
    segment, new_spans = tokenize(suggestion.text), [(0, len(suggestion.text))]
    scores = {
        match: compute_fuzzy_score(tokenize(match.target).words, segment.words) for match in matches if match.is_trusted
    }
    if scores and scores[nearest := max(scores, key=scores.__getitem__)] >= tuning.MIN_REPAIR_SIMILARITY:
        target = tokenize(nearest.target)
        suggestion.match, suggestion.removed = nearest.id, _find_differing_spans(target, segment)
        new_spans = _find_differing_spans(segment, target)
    suggestion.new = [(max(start, typed_length), end) for start, end in new_spans if end > typed_length]


def mark_ignored_differences(suggestion: Suggestion, base: ExampleBase) -> None:
    """Mark as doubtful the words that `suggestion` keeps from its match although their source has changed."""
    if (row := base.get_repaired_row(suggestion)) is None or not base.comparison.revisions[row].is_close:
        return
    segment = tokenize(suggestion.text)
    if indices := base.comparison.revisions[row].effects.find_unaffected_indices(segment):
        mask = [
            index in indices or _is_in_spans(span[0], suggestion.doubtful) for index, span in enumerate(segment.spans)
        ]
        suggestion.doubtful = merge_adjacent_spans(segment.spans, mask)


def _has_content(base: ExampleBase, coverage_mask: np.ndarray) -> bool:
    word_mask = coverage_mask & (get_kinds(base.query) == WORD)
    return bool(word_mask.sum() > 1 or (base.content_weights[word_mask] != FUNCTION_WORD_WEIGHT).any())


def _find_low_confidence_spans(nbest_list: NBestList, fragments: list[int], rendered: RenderedText) -> list[Span]:
    """Return the character spans of low-precision fragments, and of the words in runs that may need to change."""
    best_pairs, spans = nbest_list.phrase_table.best_pairs, []
    for fragment, (start, end) in zip(fragments, rendered.spans, strict=True):
        if best_pairs.kind[fragment] == RUN:
            projection = next(
                projection for projection in nbest_list.projections if projection.row == best_pairs.row[fragment]
            )
            positions = (
                np.arange(best_pairs.target_start[fragment], best_pairs.target_end[fragment]) - projection.target_offset
            )
            is_doubtful = projection.keep_probabilities[positions] < tuning.DOUBT_THRESHOLD
            is_doubtful |= np.isin(positions, projection.anchors[projection.changed_mask])
            # A run may hold half of a "**" pair, so its tokens come from the whole text.
            token_spans = [span for span in tokenize(rendered.text).spans if start <= span[0] < end]
            spans += merge_adjacent_spans(token_spans, is_doubtful.tolist())
        elif nbest_list.fragment_scores[fragment, PRECISION] < tuning.DOUBT_THRESHOLD:
            spans.append((start, end))
    return spans


def _find_doubtful_boundaries(nbest_list: NBestList, fragments: list[int], rendered: RenderedText) -> list[Span]:
    """Return the spans of the words around each improbable junction, and of the fragment nearest each deleted word.

    Only words that are usually translated count as deleted, such as a negation.
    """
    spans, token_spans = [], tokenize(rendered.text).spans
    order_probabilities = nbest_list.lattice.transition_probabilities[fragments[:-1], fragments[1:], 0]
    for index in np.flatnonzero(order_probabilities < tuning.ORDER_DOUBT_THRESHOLD).tolist():
        end, start = rendered.spans[index][1], rendered.spans[index + 1][0]
        spans += [span for span in token_spans if span[1] == end or span[0] == start]
    coverage_mask = nbest_list.phrase_table.coverage_mask[fragments]
    deleted_mask = ~coverage_mask.any(0) & (nbest_list.base.null_probabilities < tuning.DELETION_DOUBT_THRESHOLD)
    for position in np.flatnonzero(deleted_mask).tolist():
        distances = np.where(coverage_mask, np.abs(np.arange(coverage_mask.shape[1]) - position), np.inf)
        spans.append(rendered.spans[distances.min(1).argmin()])
    return spans


def _is_in_spans(offset: int, spans: Sequence[Span]) -> bool:
    return any(start <= offset < end for start, end in spans)


def _find_differing_spans(segment: Segment, other: Segment) -> list[Span]:
    """Return the character spans of `segment` that the edit path to `other` does not keep."""
    return merge_adjacent_spans(
        segment.spans, [not is_kept for is_kept in compute_keep_labels(segment.words, other.words)[0]]
    )


def merge_adjacent_spans(spans: Sequence[Span], mask: Sequence[bool]) -> list[Span]:
    """Return the `spans` that `mask` selects, with each run of consecutive ones merged into one."""
    runs = (
        [span for span, _ in run]
        for is_selected, run in groupby(zip(spans, mask, strict=False), key=lambda pair: pair[1])
        if is_selected
    )
    return [(run[0][0], run[-1][1]) for run in runs]
