"""Finds one translation of a glossary term in a target, in any inflection."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from matchlight.providers.inflection import Inflection, Similarity, get_inflection, is_case_compatible
from matchlight.providers.term_search import has_negating_prefix
from matchlight.providers.term_words import TermWord, concatenate_words, split_term_words
from matchlight.text.tokens import Segment, tokenize

_MAX_FUNCTION_WORD_LENGTH = 3
_MAX_PARTICLE_DISTANCE = 30


class Occurrence(NamedTuple):
    """A term at tokens `start` to `end`.

    `similarity` is the minimum over its words. `is_verbatim` means that case and punctuation agree too.
    """

    start: int
    end: int
    similarity: Similarity
    is_verbatim: bool


def find_occurrences(term: str, segment: Segment, language: str) -> list[Occurrence]:
    """Return the best match of `term` at each word of `segment` where one starts."""
    term_words, words = split_term_words(tokenize(term), language), split_term_words(segment, language)
    inflection = get_inflection(language)
    occurrences = []
    for index in range(len(words) if term_words else 0):
        ends = list(_iter_match_ends(term_words, words, index, inflection, in_phrase=len(term_words) > 1))
        if not ends and len(term_words) == 1 and _is_separated_verb(term_words[0].folded, words, index, inflection):
            ends = [(Similarity.SIMILAR, index + 1)]
        if ends and not has_negating_prefix(words, index, segment, inflection):
            similarity, next_index = max(ends)
            start, end = words[index].start, words[next_index - 1].end
            occurrences.append(Occurrence(start, end, similarity, segment.get_text(start, end) == term))
    return occurrences


def has_occurrence(term: str, segment: Segment, language: str) -> bool:
    """Return whether `segment` has `term`, possibly with one word inserted: "atalhos gerais do teclado"."""
    term_words, words = split_term_words(tokenize(term), language), split_term_words(segment, language)
    surfaces, inflection = [word.surface for word in term_words], get_inflection(language)
    # The usual case, the term's own words, needs no morphology.
    is_verbatim = any(
        [word.surface for word in words[index : index + len(surfaces)]] == surfaces
        and not has_negating_prefix(words, index, segment, inflection)
        for index, word in enumerate(words if surfaces else ())
        if word.surface == surfaces[0]
    )
    if is_verbatim or find_occurrences(term, segment, language):
        return True
    return any(
        any(_iter_match_ends(term_words[split:], words, end + 1, inflection, in_phrase=True))
        # A word in a script without spaces is several tokens, and one inserted among them makes another word.
        for split in range(1, len(term_words) if " " in term else 0)
        for index in range(len(words))
        for _, end in _iter_match_ends(term_words[:split], words, index, inflection, in_phrase=True)
        if not has_negating_prefix(words, index, segment, inflection)
        and end < len(words)
        and words[end].folded.isalpha()
    )


def has_negated_occurrence(term: str, segment: Segment, language: str) -> bool:
    """Return whether `segment` has `term` with a negating prefix, as "unsichtbar" has "sichtbar"."""
    term_words, words = split_term_words(tokenize(term), language), split_term_words(segment, language)
    inflection = get_inflection(language)
    return any(
        has_negating_prefix(words, index, segment, inflection)
        and any(_iter_match_ends(term_words, words, index, inflection, in_phrase=False))
        or len(term_words) == 1
        and inflection.is_opposite(word.folded, term_words[0].folded)
        for index, word in enumerate(words)
    )


def _is_separated_verb(term: str, words: Sequence[TermWord], index: int, inflection: Inflection) -> bool:
    """Return whether the word at `index` and a later particle are the verb `term`: "Melden Sie sich an"."""
    return inflection.has_compounds and any(
        term.startswith(particle.folded) and len(particle.folded) == len(term) - len(base) > 1
        for base in inflection.get_base_forms(words[index].folded)
        if term.endswith(base)
        for particle in words[index + 1 : index + _MAX_PARTICLE_DISTANCE]
    )


def _iter_match_ends(
    term_words: Sequence[TermWord], words: Sequence[TermWord], index: int, inflection: Inflection, *, in_phrase: bool
) -> Iterator[tuple[Similarity, int]]:
    """Yield the similarity and the end index of each way in which `term_words` match `words` from `index` on."""
    if not term_words:
        yield Similarity.SAME, index
    elif index < len(words):
        for similarity, term_step, word_step in _iter_match_steps(
            term_words, words[index : index + 2], inflection, in_phrase
        ):
            for rest_similarity, end in _iter_match_ends(
                term_words[term_step:], words, index + word_step, inflection, in_phrase=in_phrase
            ):
                yield min(similarity, rest_similarity), end


def _iter_match_steps(
    term_words: Sequence[TermWord], words: Sequence[TermWord], inflection: Inflection, in_phrase: bool
) -> Iterator[tuple[Similarity, int, int]]:
    """Yield the similarity, and the numbers of `term_words` and of `words` consumed, for each possible next step.

    Either side may write two words as one.
    """
    word, term = words[0], term_words[0]
    if similarity := inflection.get_similarity(word.folded, term.folded):
        if is_case_compatible(word, term):
            yield similarity, 1, 1
    elif inflection.is_derivative(word.folded, term.folded) or (
        in_phrase and _are_function_word_variants(word.folded, term.folded)
    ):
        yield Similarity.SIMILAR, 1, 1
    if len(term_words) > 1 and len(word.folded) > len(term.folded) and term.folded in word.folded:
        joined = term.folded + term_words[1].folded
        if term_words[1].folded[:2] in word.folded[len(term.folded) :] and inflection.get_similarity(
            word.folded, joined
        ):
            yield Similarity.SIMILAR, 2, 1
    if len(words) > 1 and len(word.folded) < len(term.folded) and term.folded.startswith(word.folded):
        compound = concatenate_words(*words)
        if inflection.is_form(compound.folded, term.folded) and is_case_compatible(compound, term):
            yield Similarity.SIMILAR, 1, 2


def _are_function_word_variants(word: str, term: str) -> bool:
    """Return whether both are short words with the same initial, such as French "de", "d", "du" and "des"."""
    min_length, max_length = sorted((len(word), len(term)))
    is_short = max_length <= _MAX_FUNCTION_WORD_LENGTH and min_length < _MAX_FUNCTION_WORD_LENGTH
    return is_short and word[0] == term[0] and (word + term).isalpha()
