"""Hyperparameters of prefix completion."""

MAX_HYPOTHESES, POSTERIOR_SCALE = 10, 8
"""The number of hypotheses aligned with the prefix, and the inverse temperature of the softmax over their gains."""
SHORTLIST_SIZE, MAX_MEMORY_WORDS = 28, 10
"""The number of words scored at each keystroke: from the vocabulary and, in mid-word, from the whole memory."""
INFLECTION_WEIGHT, FREQUENCY_WEIGHT = 4, 0.3
"""Weights for ranking the memory's words, relative to the log count of the bigram with the last word."""
MAX_CONTEXT_LENGTH = 4
"""The number of trailing typed words that are matched against the examples."""
EDIT_COST = 1.6
"""A position in a text is weighted by exp(-EDIT_COST * its edit distance from the prefix)."""
INFLECTION_LINK_PROBABILITY, DRAFT_LINK_PROBABILITY = 0.6, 0.5
"""The weight of a typed word's links through its other inflections, and of its links in a draft."""
MAX_PARTIAL_WORD_TOKENS = 12
"""A partly typed word or address starts at most this many tokens back."""
MIN_SPACE_RATE = 0.1
"""A word may follow a typed space if its space rate exceeds this."""
KEEP_CAPITAL_THRESHOLDS = 0.5, 0.1
"""The capitalised rate from which a word keeps its capital: if the texts have it only initially, and otherwise."""
MAX_WORD_ATTEMPTS = 3
"""The number of next words that the verifier may reject before nothing is offered."""
CONTENT_THRESHOLD, MAX_SKIP_DISTANCE = 0.1, 3
"""A skipped content word comes next if it is within this many words, and otherwise at the end."""
COVERAGE_THRESHOLD = 0.7
"""The translation of a source word with this coverage probability is not offered again."""
MAX_SUFFIX_ATTEMPTS = 3
"""The number of texts tried as the suffix before only the next word is offered."""
MIN_REWORDING_PROBABILITY = 0.1
"""A typed word replaces a text's own translation of a source word if it translates that word with this probability."""
