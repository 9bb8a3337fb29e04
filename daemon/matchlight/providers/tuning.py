"""Thresholds for measuring glossary entries, and limits on draft requests and on the validation of their replies."""

MIN_USAGE_UNITS = 3
"""An entry whose term is in fewer units has not been measured, and is trusted."""
MIN_FOLLOWED_SHARE = 0.75
"""Below this share of its units an entry is not enforced, since too many of its findings would be false alarms."""
MIN_FUNCTION_WORD_FOLLOWED_SHARE = 0.97
"""The same for a function word, which is frequent, and which a sound translation often omits."""
MAX_USAGE_SAMPLE_SIZE = 32
"""The most units that are judged for one form of a term in one index."""
USAGE_DECISION_MARGIN = 3.5
"""Sampling ends when the followed units are this many above or below the required share."""
MAX_USAGE_CANDIDATES = 200
"""The occurrences that are read for one sample. Many may be in another case, or inside a longer term."""

MAX_CONTEXT_MATCHES = 3
"""The maximum number of matches that are sent to a language model."""
MIN_CONTEXT_SCORE = 0.4
"""A match with a lower fuzzy score justifies neither its cost nor its disclosure."""
MAX_CONTEXT_TERMS = 20

MAX_DRAFT_LENGTH = 5_000
"""In characters. A longer segment is not sent: some services reject it, and APy silently truncates it."""
MAX_QUEUED_DRAFTS = 2
"""Older requests are dropped, because the user has left their segments."""
MAX_LENGTH_RATIO = 2.0
LENGTH_SLACK = 20
"""Neither a segment nor its draft may be longer than `MAX_LENGTH_RATIO` times the other, plus this many letters."""
MIN_ECHO_WORDS = 4
"""An unchanged reply of this many words is untranslated. A shorter one may be a name."""
MAX_CONSECUTIVE_REJECTIONS = 3
"""After this many rejected replies in a row, the problem is reported to the user."""
