"""Word breaking, capitalisation and spacing for the plugin, which has no language rules. Offsets count code points."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import regex

from matchlight.advice import Span
from matchlight.engine.suggest.render.capitals import is_next_word_capitalised
from matchlight.text import casing
from matchlight.text.scripts import UNSPACED_CHARACTER, UNSPACED_SCRIPTS
from matchlight.text.tokens import (
    MARK,
    NUMBER,
    OPENING_TAG,
    PLACEHOLDER,
    WORD,
    Segment,
    split_by_dictionary,
    tokenize,
)

_CONTENT_KINDS = (WORD, NUMBER, PLACEHOLDER)
_WORD_CHARACTER = regex.compile(r"[\p{L}\p{M}\p{N}]")
_UNSPACED_RUN = regex.compile(f"[{UNSPACED_SCRIPTS}]+")
# A no-break space, as before a French question mark, does not separate words.
_BREAKING_SPACE = regex.compile(r"[^\S\u00a0\u2007\u202f]|\u200b")
_OPENING_MARK = regex.compile(r"[\p{Ps}\p{Pi}]")
# Languages disagree on which quotation marks close, so one counts as closing if no word follows it.
_CLOSING_CONTEXT = regex.compile(r"\Z|[\s\p{Terminal_Punctuation}\p{Pe}…]|\p{Quotation_Mark}(?!\w)")
_FINAL_PUNCTUATION = regex.compile(r"(?r)[\p{Sentence_Terminal}:]+\Z")


class TextEdit(NamedTuple):
    """`text` replaces the span from `start` to `end`."""

    start: int
    end: int
    text: str


def find_word_spans(text: str) -> list[Span]:
    """Return the spans that the command Insert Next Word steps through.

    A word includes its attached punctuation and tags. The text's final punctuation is a span of its own, because the
    translator often extends the sentence. Unspaced scripts are split by ICU's dictionaries.
    """
    segment = tokenize(text)
    dictionary_starts = {
        offset
        for run in _UNSPACED_RUN.finditer(text)
        for offset in accumulate(map(len, split_by_dictionary(run[0])), initial=run.start())
    }
    spans: list[Span] = []
    previous_word = ""  # the last content token of the current span
    for index, (start, end) in enumerate(segment.spans):
        if (
            not spans
            or _BREAKING_SPACE.search(text, spans[-1][1], start)
            or (previous_word and _is_unspaced_word_start(segment, index, previous_word, dictionary_starts))
        ):
            spans.append((start, end))
            previous_word = ""
        else:
            spans[-1] = spans[-1][0], end
        if segment.kinds[index] in _CONTENT_KINDS:
            previous_word = segment.get_token(index)
    if spans and (punctuation := _FINAL_PUNCTUATION.search(text)) and punctuation.start() > spans[-1][0]:
        spans[-1:] = [(spans[-1][0], punctuation.start()), punctuation.span()]
    return spans


def find_phrase(text: str, phrase: str, language: str) -> Span | None:
    """Return the first occurrence of `phrase` in `text` as whole words, ignoring case by the rules of `language`."""
    # `to_lower` preserves lengths, so the offsets also hold in `text`.
    text, phrase = casing.to_lower(text, language), casing.to_lower(phrase, language)
    start = text.find(phrase) if phrase else -1
    while start >= 0:
        end = start + len(phrase)
        if not _needs_space(text[start - 1 : start], phrase) and not _needs_space(phrase, text[end : end + 1]):
            return start, end
        start = text.find(phrase, start + 1)
    return None


def capitalise_phrase(phrase: str, language: str) -> str:
    """Return `phrase` with its first word capitalised by the rules of `language`. A name such as "iPhone" is kept."""
    first_word, space, remainder = phrase.partition(" ")
    return casing.capitalise(first_word, language) + space + remainder


def fit_edits(source: str, target: str, spans: Sequence[Span], replacement: str, language: str) -> list[TextEdit]:
    """Return the edits that replace the ascending, disjoint `spans` of `target` with `replacement`.

    An empty `replacement` also deletes a space that would be redundant. Any other gets a space next to a word that it
    would run into, and a capital if it starts the translation and `source` starts with one.

    The last span's edit comes first. Each edit's offsets refer to the text after the preceding edits.
    """
    segment = tokenize(target)
    content_starts = (
        span[0] for span, kind in zip(segment.spans, segment.kinds, strict=True) if kind in _CONTENT_KINDS
    )
    first_word_start = next(content_starts, len(target))
    needs_capital = is_next_word_capitalised(tokenize(source), 0)
    edits, suffix, suffix_start = [], "", len(target)
    for index in reversed(range(len(spans))):
        start, end = spans[index]
        suffix = target[end:suffix_start] + suffix  # the edited text from `end` on
        if replacement:
            is_initial = index == 0 and start <= first_word_start
            text = capitalise_phrase(replacement, language) if is_initial and needs_capital else replacement
            left_space = " " if _needs_space(target[:start], text) else ""
            right_space = " " if _needs_space(text, suffix) else ""
            edit = TextEdit(start, end, left_space + text + right_space)
        else:
            edit = _fit_deletion(target, start, end, suffix, min_start=spans[index - 1][1] if index else 0)
        edits.append(edit)
        suffix, suffix_start = edit.text + suffix[edit.end - end :], edit.start
    return edits


def _fit_deletion(target: str, start: int, end: int, suffix: str, min_start: int) -> TextEdit:
    """Return the deletion of `target[start:end]`, extended by one redundant space but not to before `min_start`."""
    previous = target[start - 1] if start else "\n"
    if previous == " " and start > min_start and _CLOSING_CONTEXT.match(suffix):
        return TextEdit(start - 1, end, "")
    # After an opening mark or tag, the space that follows the deleted words is the redundant one.
    starts_phrase = previous == "\n" or (not _WORD_CHARACTER.match(previous) and _WORD_CHARACTER.match(target, start))
    return TextEdit(start, end + 1 if starts_phrase and suffix.startswith(" ") else end, "")


def _is_unspaced_word_start(segment: Segment, index: int, previous_word: str, dictionary_starts: set[int]) -> bool:
    """Return whether token `index`, which has no space before it, starts a word because of an unspaced script."""
    token, kind, start = segment.get_token(index), segment.kinds[index], segment.spans[index][0]
    if kind in _CONTENT_KINDS and UNSPACED_CHARACTER.match(token):
        return start in dictionary_starts
    is_opening = kind == OPENING_TAG or (kind == MARK and bool(_OPENING_MARK.match(token)))
    return (is_opening or kind in _CONTENT_KINDS) and bool(UNSPACED_CHARACTER.match(previous_word))


def _needs_space(left: str, right: str) -> bool:
    """Return whether `left` and `right` would form one word if concatenated. In unspaced scripts they never do."""
    return all(
        _WORD_CHARACTER.match(character) and not UNSPACED_CHARACTER.match(character)
        for character in (left[-1:], right[:1])
    )
