"""Hyperparameters of retrieval. Constants inside a feature are part of its definition, and stay with it."""

# Examples
CONCORDANCE_SAMPLE_SIZES = 32, 18, 16
"""Occurrences sampled for each unigram, bigram and trigram of the new source."""
FULLY_SAMPLED_WORDS, MIN_SAMPLE_SIZE = 45, 4
"""A source with more words samples proportionally fewer occurrences, down to `MIN_SAMPLE_SIZE`."""
BASE_EXAMPLE_WEIGHT, SIMILARITY_WEIGHT = 0.1, 2
"""An example's weight is the first plus the second times its squared similarity to the source."""
GLOSSARY_WEIGHT, MT_WEIGHT = 12.0, 0.1
SAME_CASE_BONUS = 0.2

# Phrases
MAX_TRANSLATION_OPTIONS = 6
"""The number of distinct translations kept for one source phrase."""
UNALIGNED_DISCOUNT = 0.3
"""In ranking those translations, the discount for a pair that was extended over unaligned words."""
OPTIONAL_WORD_NULL_PROBABILITY = 0.4
"""A word that the best match lacks must be translated, unless it is unaligned at least this often."""

# Repairs
MAX_REPAIRED_MATCHES, MIN_REPAIR_SCORE = 2, 0.3
DEFAULT_KEEP_PROBABILITY = 0.6
"""For a word on which the hint method makes no prediction."""
CARRIED_ATOM_PROBABILITY = 0.9
VALUE_CONTEXT = 2
"""The number of target tokens on each side of a substituted value that are kept if their source words are."""
AGREEING_WORD_PROBABILITY = 0.55
"""The keep probability of a word that may have to agree with a new value. It is low enough to be marked doubtful."""
MIN_RUN_PROBABILITY = 0.3
"""The minimum keep probability of a word in a run."""
CUT_KEEP_THRESHOLD, CUT_GAP_THRESHOLD = 0.75, 0.12
EDGE_CUT_COUNT = 3
"""A run may start at this many of the first cut points and end at any other, and vice versa."""
MAX_RUN_LENGTH = 64
"""A paragraph is cut into runs of sentence length, because the networks were trained on sentences."""
MIN_SHARED_TRANSLATION_PROBABILITY = 0.5
"""The keep probability from which an inflected or respelled word may keep its translation."""
