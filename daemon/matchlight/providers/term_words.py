"""Splits a segment into the normalized words by which terms are compared, without access keys, tags and joiners."""

from functools import lru_cache
from typing import NamedTuple

import regex

from matchlight.text.access_keys import find_access_keys, strip_access_key
from matchlight.text.casing import fold_case
from matchlight.text.tokens import Segment

_APOSTROPHES = "'’‘ʼ`´′＇"
_HYPHENS = "-‐‑‒–−﹣－־・"
_JOINERS = _APOSTROPHES + _HYPHENS
_INNER_JOINER = regex.compile(rf"(?<=\w)([{regex.escape(_JOINERS)}])(?=\w)")
# Soft hyphens, the vowel points of Hebrew and Arabic, and the long mark that may end a Japanese loan word.
_OPTIONAL_MARKS = regex.compile(r"[\xad\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u0652]|(?<=...)ー$")
_HEBREW_FINALS = str.maketrans("ךםןףץ", "כמנפצ")


class TermWord(NamedTuple):
    """A word at tokens `start` to `end`. `joiner` is "-" or "'" if that mark joins it to the previous word."""

    folded: str
    surface: str
    start: int
    end: int
    joiner: str = ""


@lru_cache(maxsize=512)
def split_term_words(segment: Segment, language: str) -> tuple[TermWord, ...]:
    """Return the words of `segment`. An access key marker before a word is included in its span."""
    words: list[TermWord] = []
    joiner, has_marker = "", False
    marker_offsets = {key.start for key in find_access_keys(segment.text) if not key.is_appended}
    for index, (start, end) in enumerate(segment.spans):
        token = segment.text[start:end]
        before, after = segment.text[start - 1 : start], segment.text[end : end + 1]
        if len(token) == 1 and token in _JOINERS and before.isalnum() and after.isalnum():
            joiner = _normalize_joiner(token)
        elif len(token) == 1 and start in marker_offsets:
            has_marker = True
        elif not (len(token) > 2 and token[0] == "<" and token[-1] == ">"):
            for inner_joiner, surface, folded in _split_token(token, language):
                words.append(TermWord(folded, surface, index - has_marker, index + 1, inner_joiner or joiner))
            joiner, has_marker = "", False
    return tuple(words)


def concatenate_words(first: TermWord, second: TermWord) -> TermWord:
    """Return two adjacent words as one, such as "email" for "e-mail"."""
    return TermWord(first.folded + second.folded, first.surface + second.surface, first.start, second.end, first.joiner)


@lru_cache(maxsize=1 << 14)
def _split_token(token: str, language: str) -> tuple[tuple[str, str, str], ...]:
    """Split `token` at inner apostrophes and hyphens. Return the joiner, surface and folded form of each part."""
    parts = ["", *_INNER_JOINER.split(strip_access_key(token))]
    return tuple(
        (mark and _normalize_joiner(mark), word, fold_word(word, language))
        for mark, word in zip(parts[::2], parts[1::2], strict=True)
    )


def _normalize_joiner(mark: str) -> str:
    return "'" if mark in _APOSTROPHES else "-"


def fold_word(word: str, language: str) -> str:
    """Return `word` case-folded for `language`, without optional marks and Hebrew final forms."""
    if len(word) == 1 and word in _JOINERS:
        return _normalize_joiner(word)
    word = fold_case(word, language)
    # Unlike two sources, a term and its occurrence may differ in "ß" and "ss".
    return word if word.isascii() else _OPTIONAL_MARKS.sub("", word).casefold().translate(_HEBREW_FINALS) or word
