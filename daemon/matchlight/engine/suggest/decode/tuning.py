"""Hyperparameters of decoding. Constants inside a feature or a term are part of its definition, and stay with it."""

# Pruning fragments
PERFECT_WEIGHT, LENGTH_WEIGHT = 0.5, 0.12
"""A fragment's pruning score is precision times recall, plus these times `PERFECT` and its log source length."""
PHRASES_PER_WORD, SINGLE_WORDS_PER_WORD = 6, 2
RUNS_PER_WORD = 5, 3
"""For the best match, and for the second best."""
RELATIVE_PRUNING_THRESHOLD = 0.45
"""A fragment needs this fraction of the best pruning score for one of its words."""
MIN_GLOSSARY_SCORE = 0.8
"""The floor on every network output for a glossary term or a literal."""

# The lattice
GLOSSARY_BONUS = 10.0
"""For each source word that is translated with its glossary term."""
MIN_DELETION_PROBABILITY = 0.06
"""A frequent word may be deleted if it is unaligned at least this often."""
SETTLED_KEEP_THRESHOLD = 0.7
"""A repair uses no multiword phrase for words whose translation has this keep probability."""
DISTORTION_LIMIT, MATCH_DISTORTION_LIMIT = 9, 1.5
"""Junctions are scored within this distance in source words, or this distance in a match's target."""
TRANSITION_PROBABILITY_FLOOR = 0.003
"""Added before taking the logarithm, so it is the probability of any unscored junction."""

# The search
BEAM_SIZE, MAX_EXPANSIONS, NBEST_SIZE = 8, 36, 5
"""Hypotheses kept at each step, extensions tried at each step, and texts returned by each search."""
RECOMBINATION_MARGIN, BEAM_THRESHOLD = 1.5, 18.0
"""Score margins: behind a hypothesis with the same state, and behind the best one of the step."""
MONOTONE_TRANSITION, JUMP_TRANSITION = (0.5, 0.3), (0.03, 0.01)
"""Typical probabilities of a monotone step and of a jump. The difference in their scores is the cost of a jump."""
GAP_PENALTY = 1.3
"""The pruning penalty for each skipped source span, in units of the cost of the jump that it will need."""
ADJACENT_GAP_DISCOUNT = 0.6
FUTURE_SCORE_DISCOUNT = 0.9
"""How far a word typically scores below its best. Without it, short fragments would push long ones off the beam."""

# Selecting the suggestion
MIN_COPY_PRECISION = 0.5
"""A copied word with a lower precision counts as untranslated."""
MIN_CONFIDENCE, MIN_TRANSLATED_FRACTION = 0.12, 0.25
SCORE_MARGIN = 12.0
"""A hypothesis far behind the decoder's best can need few edits and still be wrong, as half a negation is."""
RISK_WEIGHT = 0.3
MIN_WIN_ODDS = 2.5
"""The minimum ratio of `BETTER` to `WORSE` for a suggestion to be offered over the best match."""
SMALL_CHANGE_WORDS, MIN_REPAIR_ODDS = 2, 0.5
"""The lower ratio that suffices for so few changed words. A single changed word is repaired at any ratio."""
MIN_REVISION_ODDS = 1.5
"""The ratio that suffices if the close match cannot stay as it is."""
MAX_REPAIR_EDIT_RATE = 0.34
"""A hypothesis within this edit rate of the best match counts as a repair of it."""
MAX_PHRASES, MAX_REPLACEMENTS, MIN_PHRASE_SCORE = 24, 3, 0.15
PHRASE_LENGTH_CAP = 1.5
"""In content words. A longer phrase ranks no higher for its length."""
