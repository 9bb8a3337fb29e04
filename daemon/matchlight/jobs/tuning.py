"""Tuned parameters of pre-translation and of the estimate."""

from matchlight.workflows.evaluate import tuning as evaluation

MIN_CONFIDENCE = evaluation.MIN_CONFIDENCE
BAND_THRESHOLDS = 90, 80, 70, 60, 50, 0
"""The minimum confidence of each band, in percent."""
MIN_SEGMENTS_PER_PROCESS = 150

HELD_OUT_BLOCK_COUNT, MAX_BLOCK_UNITS, TRIALS_PER_BLOCK = 10, 2_000, 25
"""For calibration: the number of held-out blocks, their maximum size, and the test units in each."""
PRIOR_WORDS = 100.0
"""A pseudocount of words that were saved exactly as predicted. It shrinks calibration factors towards 1."""
