"""Measures of typing effort, shared by the evaluation and by the estimate for a quote."""

from matchlight.text.edits import compute_fuzzy_score
from matchlight.text.tokens import NUMBER, WORD, tokenize


def count_words(text: str) -> int:
    """Count the words and numbers in `text`, without tags. Attached tokens count once, but each ideograph counts."""
    segment, word_count, end = tokenize(text), 0, 0
    for index, kind in enumerate(segment.kinds):
        if index >= end and kind in (WORD, NUMBER):
            word_count, end = word_count + 1, segment.find_attached_span(index)[1]
    return word_count


def compute_edit_rate(offered: str | None, translation: str) -> float:
    """Return the word edit distance divided by the longer length, so a deletion costs as much as an insertion."""
    return 1 - compute_fuzzy_score(tokenize(offered or "").words, tokenize(translation).words)
