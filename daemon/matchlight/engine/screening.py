"""The first stage: gives each match its trust status."""

from collections.abc import Sequence
from dataclasses import replace

from matchlight.advice import Match
from matchlight.engine.context import RequestMatch, TrustStatus
from matchlight.memory import tuning
from matchlight.memory.snapshot import Snapshot
from matchlight.memory.unit_filters import find_untranslated
from matchlight.memory.units import compute_digest
from matchlight.qa.verify.negation import find_negation_faults
from matchlight.qa.verify.numbers import find_number_faults
from matchlight.text.edits import compute_fuzzy_score
from matchlight.text.encoding import encode
from matchlight.text.languages import LanguagePair
from matchlight.text.tokens import Segment, tokenize


def screen_matches(matches: Sequence[RequestMatch], snapshot: Snapshot, languages: LanguagePair) -> list[RequestMatch]:
    """Return `matches` in their order, with the status of each one that is empty, untranslated, misaligned or stale."""
    comparable = [match for match in matches if tokenize(match.source) and tokenize(match.target)]
    sources, targets = encode([match.source for match in comparable]), encode([match.target for match in comparable])
    untranslated_mask = find_untranslated(sources, targets, snapshot.word_lexicon, languages)
    defects = snapshot.get_defects([compute_digest((match.source, match.target)) for match in comparable])
    statuses = dict[RequestMatch, TrustStatus]()
    for match, is_untranslated, defect in zip(comparable, untranslated_mask, defects, strict=True):
        if not match.is_trusted:
            statuses[match] = match.status
        elif is_untranslated or defect:
            statuses[match] = defect or "untranslated"
        else:
            statuses[match] = "stale" if _is_stale(match, comparable, snapshot, languages) else "trusted"
    return [replace(match, status=statuses.get(match, "empty")) for match in matches]


def _is_stale(match: RequestMatch, others: Sequence[RequestMatch], snapshot: Snapshot, languages: LanguagePair) -> bool:
    """Return whether the target was copied from a similar unit, and still has that unit's negation or numbers.

    A translator may rightly add a negation or convert a number. Then no similar unit, among `others` or in the memory,
    fits the target better.
    """
    source, target = tokenize(match.source), tokenize(match.target)

    def has_faults(candidate: Segment) -> bool:
        return bool(
            find_number_faults(candidate, target, languages)
            or find_negation_faults(candidate, target, languages, snapshot)
        )

    if not has_faults(source):
        return False
    hits = snapshot.search(encode([match.source]), tuning.MIN_REUSE_SOURCE_SCORE, tuning.MAX_REUSE_CANDIDATES)
    candidates: list[Match | RequestMatch] = [*others, *(snapshot.get_match(unit) for unit, _ in hits)]
    return any(
        compute_fuzzy_score(source.words, tokenize(other.source).words) >= tuning.MIN_REUSE_SOURCE_SCORE
        and compute_fuzzy_score(target.words, tokenize(other.target).words) >= tuning.MIN_REUSE_TARGET_SCORE
        and not has_faults(tokenize(other.source))
        for other in candidates
    )
