"""Thresholds and limits for long segments. Lengths are in tokens."""

MAX_PARAGRAPH_LENGTH = 64
"""A longer source is cut into its sentences."""
MAX_PASSAGE_LENGTHS = 100, 200
"""For a source and a translation. A longer sentence is cut at its clauses or, without any, between two words."""
MAX_CLAUSE_LENGTH = 50
"""For the pieces of a sentence of the new source that had to be cut."""
MAX_GROUP_LENGTH = 150
"""Sentences that were joined or split are compared as one up to this length."""
LENGTH_VARIANCE, LENGTH_DEVIATIONS = 1.0, 2.5
"""The variance, per token, of the length difference between a sentence and its translation. A pair that differs by more
standard deviations was probably cut at the wrong boundary.
"""
CUT_CLEARANCE = 6
"""A sentence is best cut this far from any word that differs from the best match."""

MIN_PAIRING_SCORE = 0.25
"""The minimum similarity at which a sentence of a match is compared with one of the new source."""
MIN_GROUPING_OVERLAP = 0.5
"""A sentence joins the adjacent pair if the other side has this share of its words."""
UNCHANGED_KEEP, DROPPED_KEEP = 0.98, 0.05
"""The keep probability in a sentence that the new source has word for word, and in one that it lacks."""
UNCERTAIN_KEEP = 0.5
"""The maximum keep probability of a word that may translate a changed word of another sentence."""

MEMORY_SEARCH_THRESHOLD, MEMORY_MATCH_COUNT = 0.8, 2
"""A sentence with no match of this score gets this many matches from the memory."""
MIN_TRANSLATED_SHARE = 0.5
"""A suggestion translates at least this share of the source. The other sentences are marked as untranslated."""
MAX_REFINED_PARTS = 12
"""Further changed sentences get no phrases, replacements or refined colours, to save time."""

CUT_MARGIN = 3
"""Within this distance of a cut inside a clause, a word's translation may be on the other side."""

STOP_WEIGHT, LENGTH_PENALTY = 3, 0.1
"""Costs in aligning the typed prefix: the word edits that a sentence end counts for, and each token of length
difference.
"""
UNPAIRED_PASSAGE_CONFIDENCE = 0.8
"""The confidence of the finding for a passage with no counterpart."""
