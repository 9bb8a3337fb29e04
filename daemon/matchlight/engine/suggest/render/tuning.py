"""Hyperparameters of rendering and annotation."""

# Capitals. Each is a threshold on `OutputToken.capitalised_rate`.
NAME_THRESHOLD = 0.7
"""Above it, a word keeps its capital even if the source word has lost one."""
KEEP_CAPITAL_THRESHOLD = 0.5
"""Above it, a word keeps its capital when it moves from the start of a sentence."""
ADD_CAPITAL_THRESHOLD = 0.2
"""From it, a word gains a capital if the source word has gained one."""

# Spaces. Each threshold applies to the lower of the two tokens' space probabilities.
SPACE_THRESHOLD = 0.5
SPACE_OVERRIDE_THRESHOLD = 0.9
"""Applies if the source has no space between the same two tokens."""
AMBIGUOUS_SPACING_RANGE = 0.15, 0.85
"""A mark with a space rate in this range is spaced as in its own example."""
UNSPACED_EXAMPLE_PROBABILITY, SPACED_EXAMPLE_PROBABILITY = 0.1, 0.8
MIN_KNOWN_MARK_COUNT = 5
"""A mark with this many occurrences is spaced as in the target language, instead of as in the source."""

# Doubtful spans and differences
DOUBT_THRESHOLD = 0.6
ORDER_DOUBT_THRESHOLD = 0.4
DELETION_DOUBT_THRESHOLD = 0.5
"""A deleted word is marked if its null probability is below this."""
MIN_REPAIR_SIMILARITY = 0.4
"""A text this similar to a match's target is shown as a repair of that match, whichever search found it."""

# Numbers
NUMBER_SAMPLE_UNITS, NUMBER_SAMPLE_TOKENS = 12, 2_000_000
"""The number of units that vote on a number format, and of an index's latest tokens that they are sampled from."""

PATCH_MIN_KEEP, PATCH_CONFIDENCE = 0.5, 0.4
"""A patched match keeps its words that have this keep probability, and has this confidence."""
MAX_GAP_PATCH_LENGTH = 2
"""More untranslated words than this make a sentence that stands alone harder to read than its match."""
MIN_REUSED_KEEP, MAX_REUSED_GAPS, MAX_REUSED_CONFIDENCE = 0.5, 0.8, 0.45
"""A match is offered unchanged, although a source word has changed, if each of its words has this keep probability
and fewer gaps than this are expected. Its confidence is capped below what pre-translation accepts.
"""
