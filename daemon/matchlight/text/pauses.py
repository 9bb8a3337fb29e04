"""The strength of the pause at each token boundary, inferred from punctuation."""

from itertools import pairwise

import numpy as np

from matchlight.core.arrays import CountTable
from matchlight.text.encoding import SPACED, get_kinds, hash_word
from matchlight.text.punctuation import SPACED_TERMINATORS, WIDE_TERMINATORS
from matchlight.text.sentences import split_sentences
from matchlight.text.tokens import CLOSING_TAG, MARK, WORD, Segment

NO_PAUSE, COMMA_PAUSE, STOP_PAUSE, SENTENCE_PAUSE = range(4)
"""Pause strengths. `STOP_PAUSE` is a colon, a semicolon or a terminator that may not end a sentence."""

_MIN_LEADER_LENGTH = 6
"""A run of this many identical marks is a leader: a blank to fill in, or the dots before a page number."""
_MIN_SENTENCE_TOKENS = 3
"""A shorter sentence is usually a list item's number."""
_MAX_CLOSERS = 2
_COMMA, _STOP, _WIDE_STOP, _CLOSER, _QUOTE = range(1, 6)
_MARKS_BY_ROLE = {
    _COMMA: ",،、—–",
    _STOP: SPACED_TERMINATORS + ";:؛",
    _WIDE_STOP: WIDE_TERMINATORS,
    _CLOSER: ")]”’」』》〉】",
    _QUOTE: "\"'»«“",
}
_ROLE_BY_WORD_ID = CountTable.from_keys(
    np.array([hash_word(mark) for marks in _MARKS_BY_ROLE.values() for mark in marks], np.uint32),
    np.array([role for role, marks in _MARKS_BY_ROLE.items() for _ in marks]),
)


def compute_pauses(records: np.ndarray) -> np.ndarray:
    """Return the pause strength at each boundary of `records`, from punctuation alone, with shape [token + 1].

    A pause moves past the closing quotes, brackets and tags that follow its mark.
    """
    role, kind = _ROLE_BY_WORD_ID[records["word"]], get_kinds(records)
    spaced = np.append(records["flags"] & SPACED > 0, True)
    is_stop = (role == _STOP) | (role == _WIDE_STOP)
    strength = np.append(NO_PAUSE, COMMA_PAUSE * (role == _COMMA) + STOP_PAUSE * is_stop)
    # In text with spaces, a period without a following space is inside an identifier.
    if spaced.mean() > 0.5:
        strength[1:] *= spaced[1:] | np.append(kind[1:] >= MARK, True) | (role == _WIDE_STOP)
    is_closing = is_stop | (role == _CLOSER) | (role == _QUOTE) & spaced[1:] | (kind == CLOSING_TAG)
    break_boundaries = np.flatnonzero(np.append(spaced[:-1] | ~is_closing, True))
    pauses, marked = np.zeros(len(strength), int), np.flatnonzero(strength)
    np.maximum.at(pauses, break_boundaries[break_boundaries.searchsorted(marked)], strength[marked])
    return _apply_leaders(pauses, records)


def compute_sentence_pauses(segment: Segment, records: np.ndarray, language: str) -> np.ndarray:
    """Return `compute_pauses(records)` with the sentence ends and line breaks of `segment` added."""
    pauses, text, offset = compute_pauses(records), segment.text, 0
    for sentence in split_sentences(text, language):
        offset = text.index(sentence, offset) + len(sentence)
        token_range = segment.find_overlapping_tokens(offset - len(sentence), offset)
        boundary = token_range.stop
        # The sentence splitter may stop before a closing quote or tag.
        after_closers = boundary + int(pauses[boundary : boundary + _MAX_CLOSERS + 1].argmax())
        if len(token_range) >= _MIN_SENTENCE_TOKENS:
            pauses[after_closers if WORD not in segment.kinds[boundary:after_closers] else boundary] = SENTENCE_PAUSE
    for boundary, ((start, end), (next_start, _)) in enumerate(pairwise(segment.spans), 1):
        # Pre-tokenized text may lack capitals, but has a space on both sides of a full stop.
        if text[max(start - 1, 0) : end + 1] == " . " and segment.kinds[boundary] == WORD:
            pauses[boundary] = SENTENCE_PAUSE
        elif "\n" in text[end:next_start]:
            pauses[boundary] = SENTENCE_PAUSE if pauses[boundary] >= STOP_PAUSE else COMMA_PAUSE
    return _apply_leaders(pauses, records)


def mark_leaders(records: np.ndarray) -> np.ndarray:
    """Return a [token] mask of the marks that belong to a leader, such as a line of dots or dashes."""
    word = records["word"]
    lengths = np.diff(np.flatnonzero(np.concatenate([[True], word[1:] != word[:-1], [True]])))
    return (lengths >= _MIN_LEADER_LENGTH).repeat(lengths)[: len(word)] & (get_kinds(records) == MARK)


def _apply_leaders(pauses: np.ndarray, records: np.ndarray) -> np.ndarray:
    """Make each leader a sentence of its own in `pauses`, clear both outer boundaries, and return `pauses`."""
    is_leader = mark_leaders(records)
    pauses[1:-1][is_leader[1:] & is_leader[:-1]] = NO_PAUSE
    pauses[1:-1][is_leader[1:] != is_leader[:-1]] = SENTENCE_PAUSE
    pauses[[0, -1]] = NO_PAUSE
    return pauses
