"""Tuned parameters of alignment. After changing one, increment the cache's `_FORMAT` and rebuild the weights."""

MODEL1_ITERATIONS, HMM_ITERATIONS = 5, 2
WARM_START_FRACTION, WARM_START_ITERATIONS = 0.6, (2, 1)
"""If more than this fraction of the tokens is already learned, run only these model 1 and HMM iterations."""

NULL_WEIGHT = 0.4
"""The weight of a null link."""
SMOOTHING = 0.3
"""A pseudocount of links for every word, distributed over the other language by unigram probability."""
PRIOR_TOKEN_COUNT = 2000
"""Added to the denominator of unigram probabilities."""
SAME_STEM_PSEUDOCOUNT = 2.0
"""A pseudocount of links between two words with the same stem."""
MIN_COGNATE_SIMILARITY = 0.55
"""Above this string similarity, two words get a fraction of `SAME_STEM_PSEUDOCOUNT`."""
ATOM_MISMATCH_PRIOR = 0.005
"""The prior factor of a link between two different numbers, tags or placeholders."""
KIND_MISMATCH_PRIOR = 0.3
"""The prior factor of a link between tokens of different kinds, such as a word and a comma."""
DIAGONAL_TENSION = 1.8
"""The decay rate of model 1's diagonal prior."""
LONG_JUMP_WEIGHT = 0.25
"""The widest bucket counts all longer jumps too, so each single jump gets this fraction of its count."""

MIN_LINK_WEIGHT = 0.03
"""A link must exceed this weight to be counted in the lexicon."""
MIN_JUMP_CONFIDENCE = 100
"""Jumps are counted between links above this confidence, on the scale 0-255."""
MIN_LINK_CONFIDENCE = 88
"""Phrase extraction uses links with at least this confidence, on the scale 0-255."""
MAX_TARGET_PHRASE_LENGTH = 16
"""In target tokens."""
MAX_UNALIGNED_EXTENSION = 4
"""The maximum number of unaligned tokens that a target phrase may gain on one side."""

# Cutting long pairs
LONG_PAIR_LENGTHS = 64, 128
"""A pair is aligned in passages if both sides exceed the first length in tokens, or one exceeds the second."""
MIN_PASSAGE_LENGTH, MAX_PASSAGE_LENGTH = 6, 80
CUTTING_LEXICON_TOKENS, MIN_LONG_PAIR_FRACTION = 30_000, 0.25
"""Cutting needs a lexicon of this many source tokens. One is trained first if this fraction is in long pairs."""
MIN_GLOSS_LINKS, MIN_GLOSS_PROBABILITY = 0.5, 0.15
"""A word is glossed by its best translation if that has this link count and this translation probability."""
MAX_ANCHOR_FREQUENCY, ANCHOR_COUNT_MARGIN = 0.003, 3
"""A word is an anchor if its count is at most this fraction of the memory's tokens plus this margin."""
ANCHOR_WEIGHT, PAUSE_WEIGHT = 2, 2
"""The weights on the edit path of an anchor, and of each level of pause strength."""
MAX_FILLERS = 2
"""Per token of the text that is expected to be shorter."""
MAX_CROSSING_DISTANCE = 40
"""In tokens. Anchors that are further apart do not penalise a cut between them."""
PAUSE_BONUS, CROSSING_PENALTY, BALANCE_BONUS = 2, 2, 16
"""The terms of a cut's score: per level of pause strength, per crossing anchor pair, and for balanced parts.

An adjacent matched token scores 1.
"""
