"""Combines the colours of a long match's passages into the colours of the whole match."""

from dataclasses import replace

import numpy as np

from matchlight.advice import Change, Hint, MatchAdvice, Word
from matchlight.engine.paragraphs import tuning
from matchlight.engine.paragraphs.pairing import ParagraphMatch, PassageAlignment, PassagePair
from matchlight.engine.paragraphs.segmentation import Passage, has_words
from matchlight.text.edits import find_matching_indices


def combine_colours(alignment: PassageAlignment, pair_colours: dict[PassagePair, MatchAdvice]) -> MatchAdvice:
    """Return the colours of the match of `alignment`.

    A monotone pair that is not in `pair_colours` is unchanged, and so green. A passage that the new source lacks is
    red.
    """
    paragraph = alignment.paragraph
    advice = MatchAdvice(paragraph.match.source, paragraph.match.target, paragraph.score, [])
    ends = [range(len(text), len(text)) for text in (paragraph.old, paragraph.target, paragraph.new)]
    old_start = target_start = new_start = 0
    for pair in [*alignment.monotone_pairs, PassagePair(paragraph, Passage(ends[0], ends[1]), ends[2])]:
        (old, target), new = pair.passage, pair.span
        dropped = Passage(range(old_start, old.start), range(target_start, target.start))
        _add_unpaired(advice, PassagePair(paragraph, dropped, range(new_start, new.start)))
        if pair in pair_colours:
            _add_part(advice, pair_colours[pair], paragraph.target.get_span(target)[0])
        else:
            hint: Hint | None = "keep" if paragraph.match.is_trusted else None
            advice.words += _build_words(paragraph, target, tuning.UNCHANGED_KEEP, hint)
        old_start, target_start, new_start = old.stop, target.stop, new.stop
    uncertain_offsets = {paragraph.target.segment.spans[index][0] for index in find_uncertain_words(alignment)}
    advice.words = [
        replace(word, keep=tuning.UNCERTAIN_KEEP, hint=None)
        if word.start in uncertain_offsets and word.keep > tuning.UNCERTAIN_KEEP
        else word
        for word in advice.words
    ]
    advice.gaps = sorted(set(advice.gaps))
    return advice


def find_uncertain_words(alignment: PassageAlignment) -> list[int]:
    """Return the indices of target tokens that may translate a changed word outside their own passage.

    Such a token is aligned to a changed word of another passage, or stands beside one at a cut inside a clause.
    """
    paragraph, changed_mask = alignment.paragraph, np.ones(len(alignment.paragraph.old), bool)
    old_pair_indices, target_pair_indices = np.full(len(paragraph.old), -1), np.full(len(paragraph.target), -1)
    for index, (_, (old, target), new) in enumerate(alignment.monotone_pairs):
        old_pair_indices[old.start : old.stop] = target_pair_indices[target.start : target.stop] = index
        words = paragraph.old.segment.words[old.start : old.stop], paragraph.new.segment.words[new.start : new.stop]
        changed_mask[old.start + find_matching_indices(*words)[0]] = False
    sources, targets = paragraph.bitext.path.displaced
    uncertain, margin = (
        targets[changed_mask[sources] & (old_pair_indices[sources] != target_pair_indices[targets])].tolist(),
        tuning.CUT_MARGIN,
    )
    for old, target_span in (pair.passage for pair in alignment.monotone_pairs):
        for boundary, target_boundary in (old.start, target_span.start), (old.stop, target_span.stop):
            if (
                paragraph.bitext.is_inside_clause(boundary, target_boundary)
                and changed_mask[max(boundary - margin, 0) : boundary + margin].any()
            ):
                uncertain += range(
                    max(target_boundary - margin, target_span.start), min(target_boundary + margin, target_span.stop)
                )
    return uncertain


def _add_part(advice: MatchAdvice, part: MatchAdvice, offset: int) -> None:
    advice.words += [Word(word.start + offset, word.end + offset, word.keep, word.hint) for word in part.words]
    advice.changes += [replace(change, start=change.start + offset, end=change.end + offset) for change in part.changes]
    advice.gaps += [gap + offset for gap in part.gaps]
    advice.unplaced |= part.unplaced


def _add_unpaired(advice: MatchAdvice, between: PassagePair) -> None:
    """Colour what the match and the new source have between two consecutive pairs."""
    paragraph, (old, target), new = between
    was, now = paragraph.old[old], paragraph.new[new]
    if target and between.is_unchanged:
        advice.words += _build_words(paragraph, target, tuning.UNCERTAIN_KEEP, None)
    elif target:
        advice.words += _build_words(paragraph, target, tuning.DROPPED_KEEP, "change")
        advice.changes.append(Change(*paragraph.target.get_span(target), was, now))
    elif now and was != now:
        spans = paragraph.target.segment.spans
        advice.gaps.append(spans[target.start - 1][1] if target.start else spans[0][0])
    elif was != now:
        advice.unplaced |= has_words(was)


def _build_words(paragraph: ParagraphMatch, target: range, keep: float, hint: Hint | None) -> list[Word]:
    return [Word(start, end, keep, hint) for start, end in paragraph.target.segment.spans[target.start : target.stop]]
