"""The benchmarks' data: queries that are held out of a memory, and a larger synthetic memory."""

import random
import re
import zlib
from collections import Counter

WORD = re.compile(r"[^\W\d_]{4,}")
HEAPS_EXPONENT = 0.55


def split_queries(units, count):
    """Return up to `count` held-out sources mapped to their targets, and the units that have none of those sources."""
    held_out = dict(random.Random(0).sample(units, min(count, len(units) // 2)))
    return held_out, [unit for unit in units if unit[0] not in held_out]


def grow_corpus(units, size):
    """Return `size` units: the real ones, then copies with some rare words respelled and a short real unit appended.

    The number of new words in each copy follows Heaps' law.
    """
    rng = random.Random(0)
    counts = Counter(word for unit in units for text in unit for word in WORD.findall(text))
    rare = [word for word, count in counts.items() if count <= 5]
    short = sorted(units, key=lambda unit: len(unit[0]))[: len(units) // 4 + 1]
    result = list(units)
    for copy in range(1, -(-size // len(units))):
        new_word_fraction = ((copy + 1) ** HEAPS_EXPONENT - copy**HEAPS_EXPONENT) * len(counts) / max(len(rare), 1)
        prefix = "".join(rng.choices("bcdfgjkqvxz", k=2))
        renamed = {
            word: prefix + word for word in rare if zlib.crc32(f"{copy}{word}".encode()) < new_word_fraction * 2**32
        }

        def respell(text, renamed=renamed):
            return WORD.sub(lambda match: renamed.get(match[0], match[0]), text)

        for source, target in units:
            extra = rng.choice(short)
            result.append((f"{respell(source)} {extra[0]}", f"{respell(target)} {extra[1]}"))
    return result[:size]


def make_rough_draft(target):
    """Return `target` without every fifth word, so that merging has work to do."""
    return " ".join(word for position, word in enumerate(target.split(), 1) if position % 5)


def list_prefixes(target, max_count):
    return [target[:end] for end in range(1, len(target), len(target) // max_count + 1)]
