"""Finds a clause of the source that a draft or a merge has left out, which no rule of the verifier sees."""

from itertools import groupby

import numpy as np
import regex

from matchlight.advice import Draft
from matchlight.engine.hints.comparison import Comparison
from matchlight.engine.suggest.merge import tuning
from matchlight.engine.suggest.merge.draft import AlignedDraft
from matchlight.engine.suggest.retrieve.example_base import ExampleBase
from matchlight.memory.alignment.lexicon import LINK_COUNT, OCCURRENCE_COUNT
from matchlight.memory.alignment.passages import estimate_length_ratio
from matchlight.text.encoding import get_generalized_ids
from matchlight.text.pauses import compute_pauses
from matchlight.text.scripts import UNSPACED_CHARACTER
from matchlight.text.tokens import WORD, Segment

_HANGUL = regex.compile(r"\p{Hangul}")


def find_omitted_span(base: ExampleBase, translation: Segment) -> range | None:
    """Return the source tokens that the non-empty `translation` leaves out, or None.

    The translation must be short by about that much, since a free translation also leaves words without a link.
    """
    source = base.new_source
    length_fraction = _estimate_length_fraction(base.comparison, translation)
    missing_length = (1 - length_fraction) * len(source)
    if length_fraction > tuning.MAX_OMISSION_LENGTH_FRACTION or missing_length < tuning.MIN_OMITTED_TOKENS:
        return None
    draft = AlignedDraft(Draft(translation.text), base.comparison)
    totals = base.snapshot.stem_lexicon.get_source_totals(get_generalized_ids(base.query, "stem"))
    is_word = np.array(source.kinds) == WORD
    # A word counts as far as the memory shows that it is translated.
    weights = is_word * base.content_weights * totals[:, LINK_COUNT] / (totals[:, OCCURRENCE_COUNT] + 0.5)
    is_translated = draft.link_mask.any(1) & is_word
    for is_linked, group in groupby(range(len(source)), key=is_translated.__getitem__):
        run = list(group)
        if not is_linked and len(run) >= tuning.MIN_OMITTED_TOKENS and weights[run].sum() >= tuning.MIN_OMITTED_WEIGHT:
            return range(run[0], run[-1] + 1)
    # Unknown words are linked by their position, so only the length and the punctuation can show their loss.
    source_pauses, target_pauses = (
        np.count_nonzero(compute_pauses(side)[1:-1]) for side in (base.query, draft.records)
    )
    is_truncated = length_fraction < tuning.TRUNCATED_LENGTH_FRACTION and target_pauses < source_pauses
    return range(len(source)) if is_truncated else None


def _estimate_length_fraction(comparison: Comparison, translation: Segment) -> float:
    """Return the length of `translation` over its expected length, or 1 if nothing says what to expect.

    Of the estimates in tokens and in characters, the higher is taken, since a compound is one long token.
    """
    source, fractions = comparison.new_source, []
    if ratio := estimate_length_ratio(comparison.snapshot.stem_lexicon):
        fractions.append(len(translation) / (ratio * len(source)))
    if not any(pattern.search(source.text + translation.text) for pattern in (UNSPACED_CHARACTER, _HANGUL)):
        fractions.append(len(translation.text) / len(source.text))
    return max(fractions, default=1)
