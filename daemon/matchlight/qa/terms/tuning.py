"""Cut-offs and ranking factors of term extraction."""

MAX_TERM_WORDS, MIN_FREQUENCY, PROBABILITY_THRESHOLD = 5, 6, 0.10
"""The 2003 paper's cut-offs: at most five words, more than five joint occurrences, and a probability over 0.10."""
MAX_OCCURRENCES = 20_000
"""A look-up counts a more frequent phrase in a sample of this size."""
MAX_EXAMPLES, PREFERRED_EXAMPLE_WORDS = 3, 10
"""An example of the preferred length gives some context and is quick to read."""
ENTRY_MAX_OCCURRENCES, ENTRY_MAX_TERMS, ENTRY_PROBABILITY_THRESHOLD = 1_000, 6, 0.02
"""The limits for a look-up in OmegaT, which must be immediate and fit on one or two lines."""
BLOCK_UNITS = 20_000
"""The number of units that term extraction processes at a time."""

FUNCTION_WORD_MIN_FRACTION, FUNCTION_WORD_MIN_COUNT = 0.0003, 20
"""An inferred function word accounts for this fraction of the tokens, and has this count."""
FUNCTION_WORD_MAX_FINAL_FRACTION = 0.05
"""An inferred function word ends a clause in at most this fraction of its occurrences."""
MAJORITY_FRACTION = 0.5
"""The fraction of a word's occurrences that decides its class."""

AFTER_DETERMINER_WEIGHT, CLAUSE_FINAL_WEIGHT, STANDALONE_WEIGHT = 1.0, 0.25, 0.03
"""The evidence for a noun phrase from one occurrence that has no adjacent content word."""
MIN_STANDALONE_FRACTION = 0.1
"""A phrase that is standalone in a smaller fraction of its occurrences is part of a longer term."""
MULTIWORD_FACTORS = 1.0, 2.0, 2.6
"""The score factor if neither, one or both sides have several content words. A single word is more often general."""
IDENTICAL_FACTOR = 0.3
"""The score factor for a name or a loanword that is the same on both sides, and needs no look-up."""
GENERAL_LANGUAGE_FACTOR = 0.2
"""The score factor for a phrase of the general language."""
NEVER_FINAL_FACTOR = 0.5
"""The score factor for a phrase that never ends a clause, such as a subject with its verb."""
