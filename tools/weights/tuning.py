"""How much of each corpus the shipped models are trained on. `workflows/train/tuning.py` has the architectures."""

MEMORY_TASKS, CATALOGUE_TASKS = 12_000, 3_000
"""The maximum number of held-out tasks from one corpus."""
TASKS_PER_CHECK = 6
"""The checker uses one in this many, because it makes several examples of each."""
UNITS_PER_CHECK = 25
"""The checker's memory has at most this many units of a corpus for each of its tasks."""
MIN_UNITS = 600
"""A scaled-down corpus keeps this many units, so that some still match one another."""

# The perceptron, as `matchlight train` fits it by default
PERCEPTRON_UNITS, PERCEPTRON_MATCHES = 10_000, 2_000
PERCEPTRON_UNIT_WORDS, SUB_SEGMENT_WORDS = 200, 3

# The models that build on the decoder
NEURAL_DRAFTS, OTHER_DRAFTS, SIMULATED_DRAFTS = 1300, 430, 40
"""The maximum number of a corpus's tasks for the merging network, by the origin of their drafts."""
MT_BATCH_SIZE = 32
TASKS_PER_TYPING = 16
"""The next-word network uses one in this many of a corpus's tasks."""
