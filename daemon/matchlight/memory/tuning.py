"""Tuned parameters of the filters for untrusted units and words. After changing one, increment the cache's
`_FORMAT`.
"""

MIN_COPIED_FRACTION = 0.7
"""A unit may be untranslated if at least this fraction of its target words also occur in its source."""
MIN_INVARIANT_RATE = 0.2
"""A word is invariant, and so rightly copied, if other units copy it at this rate."""
MIN_TRANSLATED_COUNT = 2
"""A word that is not invariant is known to be translatable once it occurs this often in other units."""
SIMILAR_LANGUAGE_COPY_RATE = 0.5
"""If more than this fraction of all words is copied, an unknown word is assumed to be invariant too."""
UNKNOWN_WORD_WEIGHT = 0.5
"""The weight of a copied unknown word in prose. A copied translatable word weighs 1."""
MIN_PROSE_WORDS = 6
"""A text with this many words is prose, even without an initial capital."""
CODE_SYMBOL_RATIO = 1.5
"""A text with more marks and atoms per word than this is program code, which is rightly copied."""
MIN_UNTRANSLATED_WORDS = 1.5
MIN_UNTRANSLATED_PROSE_FRACTION, MIN_UNTRANSLATED_OTHER_FRACTION = 0.3, 0.6
"""A unit is untranslated if its copied words weigh `MIN_UNTRANSLATED_WORDS` and this fraction of its words."""

MISALIGNED_LOG_ODDS = 3.5
"""A unit is misaligned above these log odds."""
MAX_ATOM_LOG_ODDS, MAX_LENGTH_LOG_ODDS = 1.5, 1.9
"""Caps on the contributions of atoms and of the length difference. Their sum is below `MISALIGNED_LOG_ODDS`."""
LENGTH_WEIGHT = 0.3
MIN_SUPPORT_FRACTION = 0.06
"""A link is supported if other units have it in this fraction of the rarer word's occurrences."""
EXPECTED_SUPPORT_RATE, UNLINKED_PSEUDOCOUNT = 0.85, 2
"""The fraction of frequent words with a supported link in a correct unit, and a pseudocount of unlinked occurrences
that discounts rare words.
"""
RANDOM_SUPPORT_FACTOR, MIN_RANDOM_SUPPORT = 1.5, 0.05
"""The rate of support by coincidence: this multiple of the word's own frequency, and at least this probability."""

MIN_RELIABLE_COUNT, MIN_RELIABLE_PROBABILITY = 3, 0.75
"""A translation is reliable if its source word has this count in other units, and it has this probability."""
MIN_ATTESTED_LINKS, MIN_ATTESTED_FRACTION = 0.3, 0.02
"""A word pair is attested if its link count in other units reaches this, and this fraction of the rarer word's
count.
"""
MIN_CONTENT_WORD_COUNT, MIN_CONTENT_LINK_RATE, MIN_LEFTOVER_LINK_RATE = 2, 0.95, 0.85
"""A target word needs a source word if it has this count in other units and is linked at this rate.

The lower rate suffices for a leftover: a word that has the same neighbours in another unit.
"""
MAX_UNALIGNED_FRACTION, MAX_MISSING_TRANSLATIONS = 0.25, 2
"""A translation is literal if at most this fraction of its other tokens are unaligned words, and at most this many
reliable translations are missing.
"""
MAX_ERROR_DISTANCE = 1
"""A wrong word must be within this many tokens of the translation of its source word's neighbour."""
MIN_TYPO_LENGTH = 4
"""In letters. Shorter words that differ by one letter are usually different words."""

MIN_REUSE_SOURCE_SCORE, MIN_REUSE_TARGET_SCORE, MAX_REUSE_CANDIDATES = 0.5, 0.7, 6
"""A translation may have been reused from a unit whose source and target reach these fuzzy-match scores. This many of
the best matches are tested.
"""

PASSAGE_SAMPLE_SIZES, MAX_SCORED_PASSAGES = (2, 4, 8), 12
"""For passage search: the occurrences sampled per unigram, bigram and trigram, and the passages then scored."""

PAIRING_LEXICON_TOKENS = 30_000
"""A lexicon with fewer source tokens is extended by a sample of the new units before it pairs their sentences."""
