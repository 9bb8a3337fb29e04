"""Thresholds of the verifier."""

NEGATION_MIN_FRACTION, NEGATION_MIN_LINKS = 0.3, 1.5
"""A candidate negation is linked to a negation in this fraction of its occurrences, and this many times."""
NEGATION_SAMPLE_SIZE, NEGATED_UNIT_COUNT, NEGATED_UNIT_SHARE = 40, 2, 0.6
"""A candidate is confirmed on a sample of its units. Of those without another negation, this count and this fraction
must be negated on the other side.
"""
NEGATION_KNOWN_MIN_COUNT = 5
"""The occurrences of a negation word from which the memory is assumed to know its translations."""
MIN_CLOSE_MATCH_SCORE = 0.5
"""From this fuzzy score, a hypothesis must differ from the match's target as the sources differ."""
SPELLING_VARIANT_MIN_LENGTH = 5
"""Shorter words that differ by a regular spelling, such as "our" and "or", are different words."""
KNOWN_WORD_MIN_COUNT = 4
"""From this count the lexicon decides a word's translation. A rarer word may be accepted as an inflection."""
SHARED_TRANSLATION_MIN_FRACTION, SHARED_TRANSLATION_MIN_LINKS = 0.15, 0.3
"""A word can keep another's translation if their link count reaches fraction * occurrences + links."""
SHARED_TRANSLATION_MIN_RATIO = 0.4
"""For an inflection to need no mark, the fraction is at least this ratio of the other form's own."""
FUNCTION_WORD_MIN_COUNT, FUNCTION_WORD_MAX_LINKED_FRACTION = 20, 0.6
"""A word with this count that is linked in less than this fraction of its occurrences needs no translation."""
STEM_TRANSLATION_MIN_FRACTION = 0.4
"""A word translates the stem of a negative word if it is linked to this fraction of the stem's occurrences."""
MAX_DIFFERENCES_WITH_RELATION = 2
"""Up to this many differences, an ignored change of a function word is a fault. With more, it is only marked."""
