"""Thresholds and sample sizes of error detection."""

MAX_MATCHES, MIN_MATCH_SCORE = 4, 0.4
"""A translation is compared with at most this many matches, of at least this fuzzy score."""
CONCORDANCE_SAMPLE_SIZES = 7, 4, 3
"""The maximum number of occurrences sampled for each unigram, bigram and trigram of the source."""

MIN_ERROR_LOGIT = 1.3
"""The segment error logit from which a finding is reported. A lower value trades precision for recall."""
MIN_LEFTOVER_LOGIT = 0.0
"""The lower threshold for an error that a close match explains, since translators start from that match."""
OMISSION_MIN_MATCH_SCORE, OMISSION_MAX_EDIT_RATE = 0.6, 0.25
"""A match explains an omission if it lacks those words, has this score, and was edited at most at this rate."""
CONFIDENCE_TEMPERATURE = 2.0
"""Divides the logit's excess over `MIN_ERROR_LOGIT`. Real errors are rarer than in training, so the network is
overconfident.
"""
FIRST_SPAN_THRESHOLD, NEXT_SPAN_THRESHOLD, MAX_ERROR_SPANS = 0.02, 0.85, 4
"""The peak token probability that the first error span needs, that each later one needs, and their maximum number."""
MISALIGNED_MIN_WORDS, MISALIGNED_THRESHOLD = 4, 0.6
"""The whole target is one error span if it has this many words, with this mean error probability."""
TARGET_PREFERENCE_RATIO = 0.3
"""Target tokens are reported instead of an omission from this ratio of their probability to the omission's."""
COUNTERPART_THRESHOLD = 0.2
"""From this probability, a source token is reported as the one that the wrong target tokens should translate."""
SPAN_EXTENSION_RATIO, SPAN_BRIDGE_RATIO = 0.5, 0.2
"""The fraction of the peak probability that a token needs to extend a span, or to bridge two tokens that do."""

MIN_COPIED_FRACTION = 0.7
"""An error span is untranslated if the source has this fraction of its words."""
MIN_TERM_FREQUENCY = 3
"""A translation counts as the project's term if the memory has it this often, and has no other."""
MAX_TERM_OCCURRENCES, MAX_REPLACEMENTS = 200, 3
"""The number of occurrences of a phrase that are sampled, and of replacements that are offered."""
BACK_TRANSLATION_SAMPLE_SIZE = 10
"""The number of occurrences of a target word that are sampled to find its back-translation."""
MIN_ATTESTED_FRACTION = 0.2
"""A target word is attested for a source word if it translates more than this fraction of its occurrences."""
SPAN_LENGTH_SLACK = 1
"""The number of tokens by which a span may be longer than the one that it is reported to replace."""
MAX_QUOTED_LENGTH = 80
RULE_CONFIDENCE = {
    "number": 0.95,
    "forbidden": 0.95,
    "code": 0.9,
    "negation": 0.85,
    "modal": 0.85,
    "term": 0.8,
    "literal": 0.7,
    "structure": 0.6,
}
"""The confidence for each fault kind. These values only order the findings."""
MISSING_NUMBER_CONFIDENCE = 0.85
"""Too low to reject a unit, because the number may be in a word that no table lists, as 10 is in "decimal"."""
