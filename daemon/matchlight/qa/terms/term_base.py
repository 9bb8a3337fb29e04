"""Extracts the term base: finds candidate phrases, groups their inflections, and ranks the terms."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from math import log1p, sqrt
from typing import Self

import numpy as np
import regex

from matchlight.advice import Example, Span, Term
from matchlight.core.arrays import RaggedArray, find_sorted
from matchlight.core.progress import ProgressCallback, ignore_progress
from matchlight.memory.alignment.extraction import PhraseExtractor, TargetSpans
from matchlight.memory.snapshot import Snapshot
from matchlight.providers.inflection import MIN_STEM_LENGTH, get_inflection, strip_accents
from matchlight.providers.term_words import split_term_words
from matchlight.qa.terms import tuning
from matchlight.qa.terms.concordance import OCCURRENCE_DTYPE, TermPair, build_occurrences, count_in_spans
from matchlight.qa.terms.word_roles import TokenRoles, build_function_words
from matchlight.text.access_keys import find_label_access_key
from matchlight.text.encoding import BOUNDARY_ID, IDEOGRAPH, get_kinds, get_next_values
from matchlight.text.function_words import get_word_list, is_function_word
from matchlight.text.languages import LanguagePair
from matchlight.text.scripts import SINGLE_CHARACTER_SCRIPTS
from matchlight.text.tokens import WORD, split_by_dictionary, tokenize

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_IDEOGRAPH = regex.compile(r"\p{Han}")
_UNSPACED_RUN = regex.compile(f"[{SINGLE_CHARACTER_SCRIPTS}]{{2,}}")
_NUMBERING = regex.compile(r"[ivx]+|\d\w+")


def _find_candidate_occurrences(
    snapshot: Snapshot, languages: LanguagePair, min_frequency: int, progress: ProgressCallback
) -> np.ndarray:
    """Return the translated occurrences of the candidate terms, as an array of `OCCURRENCE_DTYPE`.

    A candidate is a source phrase that occurs `min_frequency` times, at least once with no adjacent content word.
    """
    units = snapshot.list_trusted_units()
    if not len(units):
        return np.zeros(0, OCCURRENCE_DTYPE)
    blocks = np.array_split(units, -(-len(units) // tuning.BLOCK_UNITS))
    source_function_words, target_function_words = build_function_words(
        *snapshot.get_examples(units[:: len(blocks)]), languages
    )

    def iter_blocks(stage: str) -> Iterator[tuple[np.ndarray, RaggedArray, RaggedArray]]:
        for block_index, block in enumerate(blocks):
            progress(stage, block_index / len(blocks))
            yield block, *snapshot.get_examples(block)

    keys, standalone_keys = [], []
    for _, source, _ in iter_blocks("Counting phrases"):
        roles = source_function_words.compute_roles(source)
        start, end, block_keys = _enumerate_phrases(source, roles)
        keys.append(block_keys)
        standalone_keys.append(block_keys[roles.is_left_boundary[start] & roles.is_right_boundary[end - 1]])
    unique_keys, counts = np.unique(np.concatenate(keys), return_counts=True)
    candidate_keys = np.intersect1d(unique_keys[counts >= min_frequency], np.concatenate(standalone_keys))
    return np.concatenate(
        [
            _collect_occurrences(
                PhraseExtractor(source, target),
                block,
                candidate_keys,
                source_function_words.compute_roles(source),
                target_function_words.compute_roles(target),
            )
            for block, source, target in iter_blocks("Collecting terms")
        ]
    )


def _enumerate_phrases(side: RaggedArray, roles: TokenRoles) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the start, end and hash of each phrase of at most `MAX_TERM_WORDS` words. Two ideographs are one word."""
    words = side.items["word"]
    word_sizes = np.where(side.items["flags"] & IDEOGRAPH, 0.5, 1) * (get_kinds(side.items) == WORD)
    next_can_be_inside = get_next_values(roles.can_be_inside.view(np.uint8), side.starts)
    start = last = np.flatnonzero(roles.can_start)
    keys, size, phrases = words[start].astype(np.uint64), word_sizes[start], []
    for _ in range(2 * tuning.MAX_TERM_WORDS):
        is_complete = roles.can_end[last] & (size <= tuning.MAX_TERM_WORDS)
        phrases.append((start[is_complete], last[is_complete] + 1, keys[is_complete]))
        can_extend = (
            (next_can_be_inside[last] != 0) & (next_can_be_inside[last] != BOUNDARY_ID) & (size < tuning.MAX_TERM_WORDS)
        )
        start, last = start[can_extend], last[can_extend] + 1
        keys, size = keys[can_extend] * _HASH_MULTIPLIER + words[last], size[can_extend] + word_sizes[last]
    start, end, keys = map(np.concatenate, zip(*phrases, strict=True))
    return start, end, keys


def _collect_occurrences(
    extractor: PhraseExtractor,
    units: np.ndarray,
    candidate_keys: np.ndarray,
    source_roles: TokenRoles,
    target_roles: TokenRoles,
) -> np.ndarray:
    """Return the occurrences of `candidate_keys` in one block of `units`, with their translations and noun weights."""
    start, end, keys = _enumerate_phrases(extractor.source, source_roles)
    is_candidate = find_sorted(candidate_keys, keys) < len(candidate_keys)
    start, end, keys = start[is_candidate], end[is_candidate], keys[is_candidate]
    spans = _trim_to_content_words(extractor.extract_minimal_spans(start, end - start), target_roles.is_content)
    start, end = start[spans.query_index], end[spans.query_index]
    occurrences = build_occurrences(extractor, units, start, end, keys[spans.query_index], spans)

    is_standalone = (
        source_roles.is_left_boundary[start]
        & source_roles.is_right_boundary[end - 1]
        & target_roles.is_left_boundary[spans.start]
        & target_roles.is_right_boundary[spans.end - 1]
    )
    is_well_formed = target_roles.can_start[spans.start] & target_roles.can_end[spans.end - 1]
    is_well_formed &= count_in_spans(~target_roles.can_be_inside, spans.start, spans.end) == 0
    # A boundary word's translation may be missing, or be a trimmed function word: "presente acuerdo" is not
    # "agreement".
    for edge in (start, end - 1):
        is_well_formed &= (extractor.last_target[edge] >= spans.start) & (extractor.first_target[edge] < spans.end)
    occurrences["ends_clause"] = source_roles.ends_clause[end - 1] & target_roles.ends_clause[spans.end - 1]
    occurrences["noun_weight"] = np.select(
        [
            ~is_well_formed,
            ~is_standalone,
            source_roles.follows_determiner[start] | target_roles.follows_determiner[spans.start],
            occurrences["ends_clause"],
        ],
        [-1, 0, tuning.AFTER_DETERMINER_WEIGHT, tuning.CLAUSE_FINAL_WEIGHT],
        tuning.STANDALONE_WEIGHT,
    )
    return occurrences


def _trim_to_content_words(spans: TargetSpans, is_content: np.ndarray) -> TargetSpans:
    """Trim each span to its first and last content word, and drop the spans that have none."""
    content_indices = np.flatnonzero(is_content)
    first, end = content_indices.searchsorted(spans.start), content_indices.searchsorted(spans.end)
    has_content = first < end
    return spans.take(has_content)._replace(
        start=content_indices[first[has_content]], end=content_indices[end[has_content] - 1] + 1
    )


@dataclass(frozen=True)
class SurfaceForm:
    """One side of a term, as written, for comparison with its other inflections."""

    text: str
    language: str
    content_words: tuple[str, ...]
    """The folded words, without function words, which change with the inflection."""

    @classmethod
    @lru_cache(maxsize=1 << 14)
    def from_text(cls, text: str, language: str) -> Self:
        words = (word.folded for word in split_term_words(tokenize(text), language))
        return cls(text, language, tuple(word for word in words if not is_function_word(word, language)))

    @property
    def key(self) -> tuple[str, ...]:
        """The word roots, which all inflections share. Only forms with equal keys need to be compared."""
        return tuple(_get_root(word, self.language) for word in self.content_words)

    @property
    def is_multiword(self) -> bool:
        """Whether it has several content words. Two ideographs count as one word."""
        return len(self.content_words) - len(_IDEOGRAPH.findall(self.text)) / 2 > 1

    @property
    def is_general(self) -> bool:
        """Whether it is general language rather than terminology, such as "new file", "Annex II" or "example"."""
        get_base_forms, common_nouns = (
            get_inflection(self.language).get_base_forms,
            get_word_list("everyday", self.language),
        )
        generic_modifiers = get_word_list("vague", self.language)
        if any(
            word in generic_modifiers or _NUMBERING.fullmatch(word)
            for word in self.content_words[:1] + self.content_words[-1:]
        ):
            return True
        return len(self.content_words) == 1 and not common_nouns.isdisjoint(get_base_forms(self.content_words[0]))

    def is_form_of(self, other: Self) -> bool:
        """Return whether this and `other`, which has the same `key`, are inflections of one term."""
        get_similarity = get_inflection(self.language).get_similarity
        return all(
            word == other_word or get_similarity(word, other_word) or get_similarity(other_word, word)
            for word, other_word in zip(self.content_words, other.content_words, strict=True)
        )


@lru_cache(maxsize=1 << 14)
def _get_root(word: str, language: str) -> str:
    shortest = min(get_inflection(language).get_base_forms(word), key=lambda base: (len(base), base))
    return strip_accents(shortest)[:MIN_STEM_LENGTH]


@dataclass(frozen=True)
class _TermVariant:
    """A term pair in one inflection."""

    pair: TermPair
    example: Example
    source: SurfaceForm
    target: SurfaceForm


def build_term_base(
    snapshot: Snapshot,
    languages: LanguagePair,
    min_frequency: int = tuning.MIN_FREQUENCY,
    probability_above: float = tuning.PROBABILITY_THRESHOLD,
    progress: ProgressCallback = ignore_progress,
) -> list[Term]:
    """Return the terms of `snapshot`, best first, each in a single inflection.

    The cut-offs apply to each inflection separately. A term's frequency is the sum over the inflections that pass.
    """
    occurrences, variants = _find_candidate_occurrences(snapshot, languages, min_frequency, progress), []
    progress("Ranking terms", 0)
    for pair in TermPair.from_occurrences(occurrences, min_frequency, probability_above):
        noun_weights = pair.occurrences["noun_weight"]
        if np.count_nonzero(noun_weights > 0) < tuning.MIN_STANDALONE_FRACTION * len(noun_weights):
            continue
        [example] = TermPair(pair.occurrences[noun_weights >= 0], pair.phrase_count).select_examples(snapshot, 1)
        if _is_on_word_boundaries(example.source, example.source_span) and _is_on_word_boundaries(
            example.target, example.target_span
        ):
            texts = map(_strip_access_key, example.get_phrases())
            variants.append(_TermVariant(pair, example, *map(SurfaceForm.from_text, texts, languages)))
    scored = sorted(
        map(_score_term, _group_variants(variants)), key=lambda item: (-item[0], item[1].source, item[1].target)
    )
    return [term for _, term in scored]


def _is_on_word_boundaries(text: str, span: Span) -> bool:
    """Return whether `span` splits no dictionary word. Chinese and Japanese are aligned by character, so it may."""
    for run in _UNSPACED_RUN.finditer(text):
        cuts = {offset - run.start() for offset in span if run.start() < offset < run.end()}
        if cuts and not cuts <= set(accumulate(map(len, split_by_dictionary(run[0])))):
            return False
    return True


def _strip_access_key(text: str) -> str:
    return text[: key.start] + text[key.end :] if (key := find_label_access_key(text)) else text


def _group_variants(variants: list[_TermVariant]) -> list[list[_TermVariant]]:
    """Group `variants` by term. Each group starts with its shortest variant, which is closest to the lemma."""
    groups: dict[tuple, list[list[_TermVariant]]] = defaultdict(list)
    for variant in sorted(
        variants,
        key=lambda variant: (len(variant.source.text), len(variant.target.text), -len(variant.pair.occurrences)),
    ):
        bucket = groups[variant.source.key, variant.target.key]
        for group in bucket:
            if any(
                variant.source.is_form_of(member.source) and variant.target.is_form_of(member.target)
                for member in group
            ):
                group.append(variant)
                break
        else:
            bucket.append([variant])
    return [group for bucket in groups.values() for group in bucket]


def _score_term(variants: list[_TermVariant]) -> tuple[float, Term]:
    """Return the score and the term for one group of `variants`.

    The score is high if the term is often a standalone noun phrase, seldom anything else, and consistently translated.
    """
    frequency = sum(len(variant.pair.occurrences) for variant in variants)
    probability = frequency / sum(
        {variant.pair.occurrences["phrase"][0]: variant.pair.phrase_count for variant in variants}.values()
    )
    noun_weight = sum(float(variant.pair.occurrences["noun_weight"].clip(0).sum()) for variant in variants)
    source, target = variants[0].source, variants[0].target
    score = log1p(noun_weight) * sqrt(noun_weight / frequency) * probability
    score *= tuning.MULTIWORD_FACTORS[source.is_multiword + target.is_multiword]
    score *= tuning.IDENTICAL_FACTOR if source.content_words == target.content_words else 1
    score *= tuning.GENERAL_LANGUAGE_FACTOR if source.is_general or target.is_general else 1
    score *= (
        1 if any(variant.pair.occurrences["ends_clause"].any() for variant in variants) else tuning.NEVER_FINAL_FACTOR
    )
    examples = [variant.example for variant in variants[: tuning.MAX_EXAMPLES]]
    return score, Term(source.text, target.text, frequency, probability, examples)
