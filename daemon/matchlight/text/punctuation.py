"""The punctuation marks that end a sentence."""

SPACED_TERMINATORS = ".?!؟۔।॥։።"
"""Sentence terminators that whitespace follows. Without it, a period is inside a number or a name."""
WIDE_TERMINATORS = "。？！"
"""Sentence terminators that need no whitespace after them."""
WIDE_PERIOD = "．"
"""It ends a sentence, but also stands in numbers and after a list item's number."""
SENTENCE_TERMINATORS = frozenset(SPACED_TERMINATORS + WIDE_TERMINATORS + WIDE_PERIOD)
QUESTION_MARKS = "?？؟"
FULL_WIDTH_MARKS = frozenset(WIDE_TERMINATORS + "、，；：（）「」『』《》")
"""Marks that include their own spacing."""
