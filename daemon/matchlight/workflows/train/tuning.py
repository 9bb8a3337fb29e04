"""Hyperparameters of training."""

from typing import NamedTuple

# Held-out tasks
MAX_TASK_WORDS = 80
"""The limit for a task's source. Its reference may be twice as long."""
HELD_OUT_BLOCK_SIZE = 25
SMALL_MEMORY_RATE, SMALL_MEMORY_SIZES = 0.2, (0, 30, 100, 100, 300, 1000)
"""This fraction of the tasks gets the memory of a new project, with one of these unit counts."""
CLOSE_MATCH_SCORE, DISTANT_MATCH_RATE = 0.5, 0.15
"""The hints are trained on every match with this score, and on this fraction of the others."""

DOWNSTREAM_TASK_INTERVAL = 7
"""One task in this many is withheld from the shipped hints, to train the models that build on them."""

# Gradient descent
BATCH_ROWS, LEARNING_RATE, WEIGHT_DECAY = 768, 3e-3, 0.1
REFIT_SEGMENTS, REFIT_EPOCHS, REFIT_LEARNING_RATE = 4000, 2, LEARNING_RATE / 15
"""For fine-tuning the shipped hints on a user's memory."""


class NetworkConfig(NamedTuple):
    """A network's architecture and training schedule."""

    width: int
    dilations: list[int]
    epochs: int
    weight_decay: float = WEIGHT_DECAY


HINTS = NetworkConfig(96, [1, 2, 4, 1], epochs=4)
FRAGMENTS = NetworkConfig(64, [0, 0], epochs=6)
JUNCTIONS = NetworkConfig(40, [0], epochs=4)
RANKING = NetworkConfig(48, [0], epochs=8)
REFINEMENT = NetworkConfig(48, [1, 1], epochs=6, weight_decay=0.6)

# Samples for suggestions, from each task
FRAGMENTS_PER_TASK, PLAUSIBLE_PAIRS, UNRELATED_PAIRS = 70, 100, 150
GLOSSARY_RATE = 0.3

# Drafts
MERGING = NetworkConfig(96, [], epochs=4, weight_decay=6)
"""Shallow and strongly regularized. A deeper network overfits the few MT systems that it is trained on."""
SIMULATED_DRAFT_INTERVAL, DRAFT_ERROR_RANGE = 3, (0.08, 1.1)
"""One in this many tasks with a real draft also gets a simulated one, with an error rate in this range."""
REWORDED_SPAN_LENGTHS = 1, 1, 1, 2, 2, 3
ERROR_FACTORS = 0.85, 1.5
"""Multipliers of the error rate for aligned and for unaligned words."""
REORDERING_RATE, MEMORY_PHRASE_RATE, FLUENT_PHRASE_RATE = 0.12, 0.45, 0.8
HALLUCINATION_RATE = 0.15
"""Times the error rate, this is the fraction of drafts that are truncated or gain unrelated words."""
ADAPTATION_RATE_RANGE, ADAPTATION_EXPONENTS = (0.15, 0.85), (1.6, 0.6)
"""The fraction of errors that an adapted system corrects, and its exponents for unknown and for known words."""
RECORDED_WORD_COUNTS = 0, 0, 0, 30, 100, 600
"""The number of committed words in a simulated `EditRecord`."""

# The next word
NEXT_WORD = NetworkConfig(80, [0, 0], epochs=5, weight_decay=0.3)
TYPING_DRAFT_RATE = 0.3
"""The fraction of the tasks with a real draft that use it."""
POSITIONS_PER_TASK, PARTIAL_WORD_LENGTHS, TYPED_SPACE_RATE = 10, (1, 1, 1, 1, 2, 3, 99), 0.85
"""Each position is queried before its word, usually with the space typed, and after one of these letter counts."""

# The search weights
TUNING_ROUNDS, TUNING_TASKS = 4, 2000
JITTER_RANGE = 0.6, 1.4
"""Each decoding multiplies each weight by a random factor in this range, to diversify the hypotheses."""
INITIAL_SEARCH_WEIGHTS = {
    "right_words": 2.0,
    "wrong_words": -1.0,
    "translated_words": 0.6,
    "covered_words": 0.0,
    "fragment": -0.7,
    "log_whole": 1.0,
    "log_perfect": 0.8,
    "perfect_words": 0.1,
    "log_paper_score": 0.0,
    "kept_words": 0.3,
    "doubtful_copy": -0.2,
    "log_order": 1.3,
    "log_next": 1.2,
    "order": 0.6,
    "next": 0.7,
    "log_left_out": 1.0,
    "left_out": 1.2,
    "dropped_content": -1.0,
    "dropped_mark": 0.1,
}

# Synthetic errors for the checker
ERROR_RATES = {
    "leftover": 0.8,
    "omission": 0.65,
    "wrong_word": 0.6,
    "fluent_word": 0.3,
    "addition": 0.1,
    "number_added": 0.02,
    "negation_lost": 0.7,
    "negation_gained": 0.1,
    "untranslated": 0.2,
    "misaligned": 0.03,
}
"""The probability of trying each kind on a task. Some kinds apply to few tasks."""
TASK_OVERSAMPLING = 2
"""Tasks generated for each one that is kept. They are sampled in proportion to source length."""
SMALL_PROJECT_SIZES = 250, 700, 2000
"""In units."""
MAX_CONTENT_WORD_FREQUENCY = 0.003
"""A word with a higher relative frequency in the memory's targets is a function word."""
MIN_LEFTOVER_SCORE, MAX_LEFTOVER_CHANGES = 0.5, 4
"""A leftover comes from a match with at least this score, whose target needed at most this many changes."""
SYNONYM_THRESHOLD = 0.1
"""The old translation is valid for a new source word if it translates this fraction of that word's occurrences."""
LANGUAGE_DROPOUT_RATE = 0.15
"""The probability that a task's language is treated as missing from the table of language facts."""
SMALL_MEMORY_MATCH_RATE = 0.6
"""This fraction of the small memories is given the best match."""
MAX_ERROR_WEIGHT = 4
"""The tokens of a longer error share this total weight."""
CORRECT_WEIGHT, FAULTY_WEIGHT = 8, 4
"""Loss weights of the segment-level output, relative to 1 for each token-level output."""
CHECK = NetworkConfig(80, [1, 2, 4, 1], epochs=4, weight_decay=0.5)
