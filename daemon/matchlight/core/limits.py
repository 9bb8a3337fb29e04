"""Maximum input sizes. Larger input is rejected. Each limit is well above what occurs in practice."""

MAX_SEGMENT_CHARACTERS = 20_000
MAX_SEGMENT_WORDS = 2_000
"""Punctuation is not counted."""
MAX_DRAFT_WORDS = 400
"""A longer draft of one sentence is ignored."""
MAX_MATCHES = 50
MAX_DRAFTS = 10
MAX_REQUEST_CHARACTERS = 2_000_000
MAX_MEMORY_UNITS = 5_000_000
MAX_JOB_SEGMENTS = 1_000_000
