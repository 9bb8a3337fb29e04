"""Hyperparameters of the hints. Constants inside a feature are part of its definition, and stay with it."""

CONCORDANCE_SAMPLE_SIZES = 14, 10, 10
"""Occurrences sampled for each unigram, bigram and trigram of the new source."""
NEIGHBOUR_COUNT = 20
"""The number of similar units that vote on a match's words."""
RELATED_PAIR_PSEUDOCOUNT = 3.0
"""A pair from a glossary or an MT system counts as this many links in the memory."""
MAX_SUB_SEGMENT_WORDS = 3
"""The longest sub-segment requested from bilingual sources, unless the model sets its own limit."""

INITIAL_LOGIT_WEIGHT = 0.3
"""The initial logit's weight in the refined one. The two networks make different errors."""
ZERO_LOGIT_SHIFT = 0.3
"""Added to a logit near 0. Words with probability 0.5 are kept more often in real jobs than in held-out units."""
GREEN_THRESHOLD, RED_THRESHOLD = 0.9, 0.16
"""A wrong green costs more than a wrong red, so green needs more certainty."""
GAP_THRESHOLD = 0.4
MAX_GAP_DISTANCE = 1
"""A gap that marks a difference is within this many words of the position that the alignment gives."""
UNCHANGED_PART_PROBABILITY = 0.6
"""The keep probability of an unchanged part of a changed date or address. It is below `GREEN_THRESHOLD`."""
MAX_SUSPECTED_ERROR_PROBABILITY = 0.6
"""The cap for a suspected error. It is neither green nor red, because it is often a free translation."""
MAX_STALE_PROBABILITY = 0.01
"""The cap for a word that a rule marks as stale."""
