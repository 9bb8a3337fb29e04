"""Hyperparameters of merging."""

RARE_WORD_THRESHOLD = 3
"""The decoder may use a draft's translation of a word with fewer occurrences in the memory than this."""
MAX_DRAFT_PHRASE_WORDS = 2

MAX_HYPOTHESES, MAX_JOINED_DIFFERENCES = 3, 3
"""The number of hypotheses that a draft is compared with, and of consecutive differences in one substitution."""
SCORE_MARGIN = 5.0
"""A hypothesis further behind the decoder's best is not compared."""
MIN_FRAGMENT_PRECISION = 0.3
MIN_GAIN = 0.32
"""The expected word edits that a substitution must save if the draft's origin is poor, or to be marked as a term."""
GOOD_DRAFT_GAINS, POOR_DRAFT_GAINS = (2.0, MIN_GAIN), (0.7, 0.0)
"""What it must save otherwise: with no attestation, and with `FULL_ATTESTATION`."""
MIN_ATTESTATION, FULL_ATTESTATION = 0.1, 0.2
"""The mean similarity of the units that have a substitution's n-grams, less that for the draft's."""
MAX_ATTESTED_EDIT_RATE = 0.4
"""A draft with a lower estimated edit rate needs `MIN_ATTESTATION`, and any other a positive attestation."""
GOOD_EDIT_RATE, FLUENT_EDIT_RATE = 0.3, 0.45
"""Between these estimated edit rates, the required gain falls from a good draft's to a poor one's."""
UNKNOWN_JUNCTION_COST = 0.5
"""Added to the required gain for a word pair that the memory lacks. A fluent draft gets no such pair."""
MIN_KNOWN_BIGRAM_RATE = 0.3
"""A text that replaces the whole draft has that cost if its word pairs are less familiar than this, from 0 to 1."""
MAX_SELECTION_ATTEMPTS = 4
"""How often substitutions are selected, each time without those that added a fault or a defect."""
MAX_TERM_TOKENS = 4
"""Where the wording is kept, a substitution for at most this many tokens is marked as a term."""
MAX_OMISSION_LENGTH_FRACTION, TRUNCATED_LENGTH_FRACTION = 0.75, 0.55
"""Of the expected length. Above the first nothing is omitted, and below the second a lost punctuation mark shows it."""
MIN_OMITTED_TOKENS, MIN_OMITTED_WEIGHT = 3, 1.2
"""An omitted clause has this many consecutive tokens without a link, and content words of this weight."""
MAX_LOST_WORDS = 1.5
"""No substitution may omit or repeat the translation of this many content words."""
MAX_FORCED_ATTEMPTS = 12
"""The number of substitutions tried for each fault of a draft."""
DECODER_MARGIN = 0.15
"""The decoder's text is already a substitution. It wins outright only over an unsound draft, and by this margin."""
EDIT_RATE_PENALTY = 0.4
"""In ranking merges, this times the origin's weighted edit rate is subtracted from the confidence."""
POOR_EDIT_RATE = 0.35
"""An origin with a higher recorded edit rate is poor, and so is a draft with a higher estimated one."""
MIN_FALLBACK_CONFIDENCE = 0.5
"""The confidence that the decoder's suggestion, or a forced correction, needs to replace a faulty draft."""

TRUST_PRIOR_WORDS, TRUST_DECAY = 60, 0.98
"""The number of committed words at which a record has weight 0.5, and the decay factor for each commit."""
INITIAL_RECORDS = dict.fromkeys(["apertium", "apy"], (240, 400))
"""Edits and words. Rule-based drafts count as poor until the translator's commits show otherwise."""
MAX_PENDING_SEGMENTS = 200
