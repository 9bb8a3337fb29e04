"""Verifies that a translation neither loses nor gains a negation.

Languages differ in how many words one negation takes, and a word such as "invalid" may be translated with or without
one. Each side therefore has a minimum and a maximum negation count, and the two intervals must overlap.
"""

from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from matchlight.advice import Side
from matchlight.memory.alignment.lexicon import OCCURRENCE_COUNT, CombinedLexicon
from matchlight.memory.snapshot import Snapshot
from matchlight.qa.verify import tuning
from matchlight.qa.verify.faults import Fault
from matchlight.text.encoding import encode, get_generalized_ids
from matchlight.text.language_facts import get_language_facts
from matchlight.text.languages import LanguagePair
from matchlight.text.tokens import WORD, Segment, tokenize


class Negations(NamedTuple):
    """The negations of one segment, as token spans."""

    certain: list[range]
    min_count: int
    """The minimum number of negations that the `certain` spans express."""
    possible: list[range]
    """The `certain` spans, and the words with a negative sense."""
    is_language_known: bool
    """Whether the language's negation words are known, so that finding none proves that there is none."""


@lru_cache(maxsize=256)
def find_listed_negations(segment: Segment, language: str) -> Negations:
    """Return the negations of `segment` according to the word lists of `language`."""
    facts = get_language_facts(language)
    clausal, non_clausal = facts.find_token_ranges("not", segment), facts.find_token_ranges("never", segment)
    certain = _remove_overlaps(clausal + non_clausal)
    possible = _remove_overlaps(certain + facts.find_token_ranges("negative", segment))
    return Negations(
        certain,
        len(clausal) or min(len(non_clausal), 1),
        possible,
        facts.has_word_class("never") or facts.has_word_class("not"),
    )


def find_negations(
    source: Segment, target: Segment, languages: LanguagePair, snapshot: Snapshot
) -> tuple[Negations, Negations]:
    """Return the negations of `source` and of `target`.

    The side with fewer certain negations also gets the words that negate by themselves in `snapshot`.
    """
    source_negations = find_listed_negations(source, languages.source)
    target_negations = find_listed_negations(target, languages.target)
    if len(source_negations.certain) > len(target_negations.certain):
        target_negations = _add_learned_negations(
            target_negations, target, "target", source, source_negations, languages, snapshot
        )
    elif len(target_negations.certain) > len(source_negations.certain):
        source_negations = _add_learned_negations(
            source_negations, source, "source", target, target_negations, languages, snapshot
        )
    return source_negations, target_negations


def find_negation_faults(source: Segment, target: Segment, languages: LanguagePair, snapshot: Snapshot) -> list[Fault]:
    """Return the faults for a lost negation, an added one, or a two-part negation that lacks one part."""
    source_negations, target_negations = find_negations(source, target, languages, snapshot)
    if target_negations.is_language_known and source_negations.min_count > len(target_negations.possible):
        return [Fault("negation", "source", span.start, span.stop) for span in source_negations.certain[-1:]]
    if source_negations.is_language_known and target_negations.min_count > len(source_negations.possible):
        return [Fault("negation", "target", span.start, span.stop) for span in target_negations.certain[-1:]]
    if source_negations.possible and target_negations.is_language_known and not target_negations.possible:
        lost = [
            span
            for span in source_negations.possible
            if _has_stem_translation(source, span.start, target, snapshot.word_lexicon)
        ]
        return [Fault("negation", "source", span.start, span.stop) for span in lost]
    incomplete = (
        get_language_facts(languages.target).find_token_ranges("half", target) if target_negations.possible else []
    )
    return [Fault("negation", "target", span.start, span.stop) for span in incomplete]


def find_modal_faults(source: Segment, target: Segment, languages: LanguagePair) -> list[Fault]:
    """Return a fault where `target` only lifts an obligation although `source` forbids, or the reverse.

    The word-for-word translation of a negated modal verb can mean the other: "muss nicht" is "need not".
    """
    if not find_listed_negations(source, languages.source).certain:
        return []
    source_facts, target_facts = map(get_language_facts, languages)
    for expected, opposite in ("must_not", "need_not"), ("need_not", "must_not"):
        spans = source_facts.find_token_ranges(expected, source)
        if (
            not spans
            or source_facts.find_spans(opposite, source.text)
            or target_facts.find_spans(expected, target.text)
        ):
            continue
        text, opposites = (
            source.get_text(spans[0].start, spans[0].stop),
            target_facts.find_token_ranges(opposite, target),
        )
        return [Fault("modal", "target", span.start, span.stop, text) for span in opposites[:1]]
    return []


def _has_stem_translation(source: Segment, index: int, target: Segment, lexicon: CombinedLexicon) -> bool:
    """Return whether `target` translates the word at `index` without its prefix, as if "unsafe" were "safe"."""
    word = source.words[index]
    stems = [stem for stem in (word[2:], word[3:]) if len(stem) > 3 and stem.isalpha() and stem not in source.words]
    if not stems or not len(target) or word in target.words:
        return False
    stem_ids = get_generalized_ids(encode(stems).items)[:, None]
    link_counts = lexicon.get_link_counts(stem_ids, get_generalized_ids(encode([target.text]).items))
    stem_counts = lexicon.get_source_totals(stem_ids)[..., OCCURRENCE_COUNT]
    min_links = np.maximum(tuning.STEM_TRANSLATION_MIN_FRACTION * stem_counts, tuning.NEGATION_MIN_LINKS)
    return bool((link_counts >= min_links).any())


def _remove_overlaps(spans: list[range]) -> list[range]:
    """Return `spans` sorted by start, without any that overlaps one earlier in the list."""
    disjoint: list[range] = []
    for span in spans:
        if not any(span.start < other.stop and other.start < span.stop for other in disjoint):
            disjoint.append(span)
    return sorted(disjoint, key=lambda span: span.start)


def _add_learned_negations(
    listed: Negations,
    segment: Segment,
    side: Side,
    other: Segment,
    other_negations: Negations,
    languages: LanguagePair,
    snapshot: Snapshot,
) -> Negations:
    """Return `listed`, the negations of `segment` on `side`, extended with those learned from `snapshot`.

    `other` is the segment on the opposite side, and has more negations: `other_negations`.
    """
    if not len(segment):
        return listed
    indices = [index for span in other_negations.certain for index in span if other.kinds[index] == WORD]
    negation_ids = np.unique(get_generalized_ids(encode([other.text]).items)[indices])
    records = encode([segment.text]).items
    is_candidate = _is_linked_to_negation(records, side, negation_ids, snapshot.word_lexicon)
    is_candidate[[index for span in listed.possible for index in span]] = False
    candidates = dict(zip(np.flatnonzero(is_candidate).tolist(), records["word"][is_candidate].tolist(), strict=True))
    usage = {word: _sample_usage(word, side, negation_ids, languages, snapshot) for word in candidates.values()}
    learned = [index for index, word in candidates.items() if _is_negating(usage[word], {word})]
    if not learned:
        # Words that negate only together, such as "do not" in a language without a word list, are one negation.
        learned = [index for index, word in candidates.items() if _is_negating(usage[word], set(usage))][:1]
    # A language without a word list counts as known if the memory has often translated these negation words.
    get_totals = (
        snapshot.word_lexicon.get_source_totals if side == "target" else snapshot.word_lexicon.get_target_totals
    )
    is_known = listed.is_language_known or bool(
        get_totals(negation_ids)[:, OCCURRENCE_COUNT].sum() >= tuning.NEGATION_KNOWN_MIN_COUNT
    )
    spans = [range(index, index + 1) for index in learned]
    return listed._replace(possible=_remove_overlaps(listed.possible + spans), is_language_known=is_known)


class _Usage(NamedTuple):
    """One unit of the memory that has a candidate negation and no listed one on the same side."""

    candidates: set[int]
    """The hashes of all candidate negations on that side."""
    is_other_side_negated: bool


_USAGE_CACHE = WeakKeyDictionary[Snapshot, dict[object, list[_Usage]]]()


def _is_linked_to_negation(
    records: np.ndarray, side: Side, negation_ids: np.ndarray, lexicon: CombinedLexicon
) -> np.ndarray:
    """Return a mask over `records`: whether `lexicon` often links the token to the other side's `negation_ids`."""
    word_ids, is_target = get_generalized_ids(records), side == "target"
    link_counts = (
        lexicon.get_link_counts(negation_ids[:, None], word_ids)
        if is_target
        else lexicon.get_link_counts(word_ids, negation_ids[:, None])
    ).sum(0)
    counts = (lexicon.get_target_totals if is_target else lexicon.get_source_totals)(word_ids)[:, OCCURRENCE_COUNT]
    return (link_counts >= tuning.NEGATION_MIN_FRACTION * counts) & (link_counts >= tuning.NEGATION_MIN_LINKS)


def _sample_usage(
    word: int, side: Side, negation_ids: np.ndarray, languages: LanguagePair, snapshot: Snapshot
) -> list[_Usage]:
    """Return a sample of the units that have the hash `word` on `side`, less those with a listed negation there."""
    cache, cache_key = _USAGE_CACHE.setdefault(snapshot, {}), (word, side, negation_ids.tobytes(), languages)
    if cache_key not in cache:
        other_side, usage = "source" if side == "target" else "target", []
        for unit in snapshot.sample_units_with_word(word, side, tuning.NEGATION_SAMPLE_SIZE):
            match = snapshot.get_match(unit)
            text, other_text = getattr(match, side), getattr(match, other_side)
            if not find_listed_negations(tokenize(text), getattr(languages, side)).possible:
                records = encode([text]).items
                candidates = records["word"][_is_linked_to_negation(records, side, negation_ids, snapshot.word_lexicon)]
                is_negated = bool(find_listed_negations(tokenize(other_text), getattr(languages, other_side)).certain)
                usage.append(_Usage(set(candidates.tolist()), is_negated))
        cache[cache_key] = usage
    return cache[cache_key]


def _is_negating(usage: list[_Usage], words: set[int]) -> bool:
    """Return whether the units that have no candidate negation besides `words` are negated on their other side.

    Links alone cannot tell: the aligner links "do" to "no" because it stands beside "not".
    """
    outcomes = [unit.is_other_side_negated for unit in usage if unit.candidates <= words]
    return sum(outcomes) >= max(tuning.NEGATED_UNIT_COUNT, tuning.NEGATED_UNIT_SHARE * len(outcomes))
