"""Defaults and thresholds of the evaluation."""

DEFAULT_UNIT_COUNT, DEFAULT_SAMPLE_SIZE, DEFAULT_MAX_WORDS = 25_000, 500, 200
"""The defaults of `--units`, `--sample` and `--max-words`."""

MIN_PROJECT_UNITS = 100
"""A project with fewer translations of its own is replayed together with its other memories."""
MIN_REPLAYED_UNITS, MAX_REPLAYED_UNITS = 20, 5_000
RELEARN_GROWTH = 0.5
"""The replay relearns its memory after growth by this fraction, and otherwise adds units as commits."""
MIN_CONFIDENCE = 0.5
"""Below this, most of a suggestion is expected to change, and the match is used instead."""
MIN_MATCH_SCORE = 0.5
"""Colours are scored on each segment's best match, if it has at least this score."""
