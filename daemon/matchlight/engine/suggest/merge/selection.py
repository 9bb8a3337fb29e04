"""Decides which substitutions are worth making. The better the draft, the more the memory must show for one."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from matchlight.engine.suggest.merge import tuning
from matchlight.engine.suggest.merge.substitutions import Substitution
from matchlight.models.network import Features
from matchlight.qa.verify.codes import count_unpaired_brackets
from matchlight.text.scripts import UNSPACED_CHARACTER
from matchlight.text.tokens import Segment

_DOUBLE_QUOTES = '"“”„'
_SEPARATORS = frozenset(".,;:。、")


def compute_min_gains(features: Features, error_rate: float) -> list[float]:
    """Return [substitution]: the edits that it must be expected to save in a draft with the estimated `error_rate`.

    The network also gains by guessing, for example by dropping words that a reference may lack. A substitution must
    therefore be attested: similar units have its n-grams, and not those that it removes.
    """
    attestation = (features["gain_similar_bigrams"] + features["gain_similar_trigrams"]) / 2
    good, poor = (
        np.interp(attestation, [0, tuning.FULL_ATTESTATION], gains)
        for gains in (tuning.GOOD_DRAFT_GAINS, tuning.POOR_DRAFT_GAINS)
    )
    min_gains = poor + (good - poor) * np.interp(error_rate, [tuning.GOOD_EDIT_RATE, tuning.FLUENT_EDIT_RATE], [1, 0])
    # A word pair that the memory has never seen at a junction may break the agreement.
    has_known_junctions = np.where(
        features["share"] == 1,
        features["own_bigrams"] > tuning.MIN_KNOWN_BIGRAM_RATE,
        (features["own_bigrams_in"] > 0) & (features["own_bigrams_out"] > 0),
    )
    min_gains[~has_known_junctions] += np.inf if error_rate < tuning.FLUENT_EDIT_RATE else tuning.UNKNOWN_JUNCTION_COST
    min_gains[attestation <= (tuning.MIN_ATTESTATION if error_rate < tuning.MAX_ATTESTED_EDIT_RATE else 0)] = np.inf
    return min_gains.tolist()


def count_defects(segment: Segment) -> int:
    """Return the number of unpaired brackets or quotes and doubled words or stops, which a bad junction leaves."""
    doubled_count = sum(
        first == second and first.isalpha() and not UNSPACED_CHARACTER.match(first) or {first, second} <= _SEPARATORS
        for first, second in pairwise(segment.words)
    )
    return count_unpaired_brackets(segment.text) + sum(map(segment.text.count, _DOUBLE_QUOTES)) % 2 + doubled_count


def select_substitutions(gains: Mapping[Substitution, float], draft_length: int) -> list[Substitution]:
    """Return the substitutions with the highest total gain, in order, by weighted interval scheduling.

    Each gain was estimated in the context of the draft's own words, so no two of them may overlap or touch.
    """
    # Entry i is the best total and selection among the substitutions that end before index i.
    best_prefixes: list[tuple[float, list[Substitution]]] = [(0, [])] * (draft_length + 2)
    candidates = (substitution for substitution, gain in gains.items() if gain > 0)
    for substitution in sorted(candidates, key=lambda substitution: substitution.end):
        total, selected = best_prefixes[substitution.start]
        total += gains[substitution]
        if total > best_prefixes[substitution.end + 1][0]:
            best_prefixes[substitution.end + 1 :] = [(total, [*selected, substitution])] * (
                draft_length + 1 - substitution.end
            )
    return best_prefixes[-1][1]
