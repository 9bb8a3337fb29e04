"""Finds the glossary's source terms in a segment, all at once and in any inflection."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import regex

from matchlight.providers.inflection import (
    MAX_ACRONYM_LENGTH,
    MAX_SUFFIX_LENGTH,
    MIN_STEM_LENGTH,
    Inflection,
    Similarity,
    get_inflection,
    has_inner_capital,
    is_case_compatible,
    strip_accents,
)
from matchlight.providers.term_words import TermWord, concatenate_words, split_term_words
from matchlight.text.function_words import is_function_word
from matchlight.text.punctuation import SENTENCE_TERMINATORS
from matchlight.text.tokens import PLACEHOLDER, Segment, split_by_dictionary, tokenize

# Context that makes a word part of a path, an address, a name in code, an option or a contraction such as "can't".
_IDENTIFIER_BEFORE = regex.compile(
    r"(?r)(?:[a-zA-Z\d][.@=]|[\\$@%#]|::|->|--|(?:^|\s)[-.]|(?:^|[\s/])(?:[\w.]*/[\w.]+)?/)$"
)
_IDENTIFIER_AFTER = regex.compile(
    r".(?:[.@\\][a-z]|::|->|=\S|/[\w-]+[/.]\w)|[a-zA-Z]\((?![a-zA-Z&_~]{1,3}\))[!-~]|[nN]['’][tT]\b"
)
_CODE_SPAN = regex.compile(r"`[^`]{1,200}`|<(code|kbd|samp|tt)>.{0,200}?</\1>")
# A short hyphenated affix forms another word: e-mail, non-stop, check-in.
_HYPHENATED_PREFIX = regex.compile(r"(?r)\b\p{LC}\p{Ll}{0,2}[-‐‑]$")
_HYPHENATED_SUFFIX = regex.compile(r"[-‐‑]\p{Ll}{1,3}\b")
# "scans/draft" cannot be told from "input/output", so only a translation can confirm such a word.
_SLASH_BEFORE, _SLASH_AFTER = regex.compile(r"(?r)[a-zA-Z\d]/$"), regex.compile(r"[a-zA-Z\d]/[a-zA-Z\d]")
_MAX_NAME_CONTEXT = 3  # words on each side of a term
_TWO_HAN = regex.compile(r"\p{Han}{2}")


@dataclass(slots=True, eq=False)
class TermEntry:
    """A source term in one spelling, with its translations."""

    text: str
    words: tuple[TermWord, ...]
    allowed: list[str] = field(default_factory=list)
    forbidden: list[str] = field(default_factory=list)


class TermHit(NamedTuple):
    """A possible occurrence of `entry` at tokens `start` to `end`.

    `rank` orders the entries of one span: by similarity, then by whether the case of the initials agrees.
    """

    start: int
    end: int
    entry: TermEntry
    is_certain: bool
    rank: tuple[Similarity, bool]


@dataclass(slots=True)
class _TrieNode:
    children: dict[str, "_TrieNode"] = field(default_factory=dict)
    entries: list[TermEntry] = field(default_factory=list)


class TermIndex:
    """A trie of terms, with one word on each edge."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._inflection = get_inflection(language)
        self._root = _TrieNode()
        self._entries: dict[str, TermEntry] = {}
        self._words_by_stem: dict[str, set[str]] = defaultdict(set)
        self._get_indexed_forms = lru_cache(maxsize=1 << 14)(self._find_indexed_forms)

    def __len__(self) -> int:
        return len(self._entries)

    def ensure_entry(self, term: str) -> TermEntry:
        """Return the entry of `term`, and insert it if it is new. All terms must be inserted before the first
        search.
        """
        if term not in self._entries:
            words = split_term_words(tokenize(term), self._language)
            self._entries[term] = entry = TermEntry(term, words)
            self._insert_entry(entry)
            if len(joined := _join_hyphenated_words(words)) < len(words):
                self._insert_entry(TermEntry(term, joined, entry.allowed, entry.forbidden))
        return self._entries[term]

    def find_hits(self, segment: Segment) -> Iterator[TermHit]:
        """Yield every possible occurrence of a term in `segment`, including uncertain and nested ones."""
        words = split_term_words(segment, self._language) if self._entries else ()
        for start, first_word in enumerate(words):
            is_hyphenated = start + 1 < len(words) and words[start + 1].joiner
            if not (is_hyphenated or self._get_indexed_forms(first_word.folded)):
                continue
            for entry, matched_words in self._walk_trie(self._root, words, start, ()):
                if _is_in_code(matched_words, entry, segment):
                    continue
                if all(map(is_case_compatible, matched_words, entry.words)):
                    similarity = min(map(self._compute_similarity, matched_words, entry.words))
                    is_certain = (
                        similarity > Similarity.SIMILAR
                        and _is_case_unambiguous(matched_words, entry, segment)
                        and _is_standalone(matched_words, segment)
                        and not self._is_in_name(matched_words, entry, segment)
                        and not has_negating_prefix(words, start, segment, self._inflection)
                    )
                    # A capital at the start of the segment is no evidence about the word.
                    has_same_case = all(
                        word.surface[0] == term.surface[0] or not word.start and term.surface[0].islower()
                        for word, term in zip(matched_words, entry.words, strict=True)
                    )
                    yield TermHit(
                        matched_words[0].start, matched_words[-1].end, entry, is_certain, (similarity, has_same_case)
                    )

    def _is_in_name(self, matched_words: Sequence[TermWord], entry: TermEntry, segment: Segment) -> bool:
        """Return whether a lowercase term is part of a longer capitalised name, outside a heading in title case."""
        start, end = matched_words[0].start, matched_words[-1].end
        name = find_name_span(segment, start, end) if entry.text.islower() else range(0)
        return len(name) > end - start and _has_lowercase_content_word(segment, self._language)

    def _insert_entry(self, entry: TermEntry) -> None:
        node = self._root
        for word in entry.words:
            if word.folded not in node.children:
                node.children[word.folded] = _TrieNode()
                for stem in _list_stems(word.folded, MAX_SUFFIX_LENGTH):
                    self._words_by_stem[stem].add(word.folded)
            node = node.children[word.folded]
        node.entries.append(entry)

    def _find_indexed_forms(self, word: str) -> tuple[str, ...]:
        """Return the indexed words that are at least similar to `word`."""
        stems = {*_list_stems(word, 2 * MAX_SUFFIX_LENGTH), *map(strip_accents, self._inflection.get_base_forms(word))}
        candidates = {indexed for stem in stems for indexed in self._words_by_stem.get(stem, ())}
        return tuple(sorted(indexed for indexed in candidates if self._inflection.get_similarity(word, indexed)))

    def _walk_trie(
        self, node: _TrieNode, words: Sequence[TermWord], index: int, matched_words: tuple[TermWord, ...]
    ) -> Iterator[tuple[TermEntry, tuple[TermWord, ...]]]:
        """Yield each entry below `node` that matches `words` from `index` on, with all the words that it matches."""
        steps = [(word, index + 1) for word in words[index : index + 1]]
        if index + 1 < len(words) and words[index + 1].joiner == "-":
            steps.append((concatenate_words(words[index], words[index + 1]), index + 2))
        for word, next_index in steps:
            for form in self._get_indexed_forms(word.folded):
                if child := node.children.get(form):
                    yield from ((entry, (*matched_words, word)) for entry in child.entries)
                    yield from self._walk_trie(child, words, next_index, (*matched_words, word))

    def _compute_similarity(self, word: TermWord, term: TermWord) -> Similarity:
        # Capitals may be written without accents, and in Greek they must be.
        if (
            word.folded == term.folded
            or word.surface.isupper()
            and strip_accents(word.folded) == strip_accents(term.folded)
        ):
            return Similarity.SAME
        return Similarity.INFLECTED if self._inflection.is_form(word.folded, term.folded) else Similarity.SIMILAR


def _list_stems(word: str, max_suffix_length: int) -> list[str]:
    """Return `word` without accents, and its prefixes that lack at most `max_suffix_length` letters."""
    word = strip_accents(word)
    if not word.isalpha():
        return [word]
    return [word, *(word[:length] for length in range(max(len(word) - max_suffix_length, MIN_STEM_LENGTH), len(word)))]


def _join_hyphenated_words(words: Sequence[TermWord]) -> tuple[TermWord, ...]:
    joined: list[TermWord] = []
    for word in words:
        joined.append(concatenate_words(joined.pop(), word) if word.joiner == "-" and joined else word)
    return tuple(joined)


def _is_case_unambiguous(matched_words: Sequence[TermWord], entry: TermEntry, segment: Segment) -> bool:
    """Return False if the case of a one-word hit suggests another word, as with names and acronyms."""
    if len(matched_words) > 1:
        return True
    (word,), (term,) = matched_words, entry.words
    if term.surface.istitle() and entry.allowed == [term.surface]:  # a name, such as Windows
        return not word.surface.islower()
    if len(term.surface) > MAX_ACRONYM_LENGTH or not has_inner_capital(word):
        return True
    # "IT" is an acronym in mixed-case text, but may be the pronoun in an all-capitals sentence.
    if has_inner_capital(term):
        return not segment.text.isupper() or sum(map(str.isalpha, segment.words)) <= 2
    return segment.text.isupper()


def find_name_span(segment: Segment, start: int, end: int) -> range:
    """Return the run of capitalised words around tokens `start:end`, or an empty range if those are not capitalised.

    A sentence's first word is excluded, and so is text in all capitals.
    """

    def is_capitalised(index: int) -> bool:
        token = segment.get_token(index) if 0 < index < len(segment) else ""
        return token[:1].isupper() and not token.isupper() and segment.words[index - 1] not in SENTENCE_TERMINATORS

    if not all(map(is_capitalised, range(start, end))):
        return range(0)
    first, last = start, end
    while start - first < _MAX_NAME_CONTEXT and is_capitalised(first - 1):
        first -= 1
    while last - end < _MAX_NAME_CONTEXT and is_capitalised(last):
        last += 1
    return range(first, last)


@lru_cache(maxsize=64)
def _has_lowercase_content_word(segment: Segment, language: str) -> bool:
    return any(
        word.surface.islower() and word.surface.isalpha() and not is_function_word(word.folded, language)
        for word in split_term_words(segment, language)
    )


def _is_in_code(matched_words: Sequence[TermWord], entry: TermEntry, segment: Segment) -> bool:
    """Return whether `matched_words` are in a path, an identifier or a code span, or are only a part of an atom."""
    first, last = matched_words[0].start, matched_words[-1].end - 1
    start, end, text = segment.spans[first][0], segment.spans[last][1], segment.text
    return bool(
        PLACEHOLDER in (segment.kinds[first], segment.kinds[last])
        and text[start:end] != entry.text
        or _IDENTIFIER_BEFORE.search(text[max(start - 40, 0) : start])
        or _IDENTIFIER_AFTER.match(text, end - 1)
        or any(code_start < start < code_end for code_start, code_end in _find_code_spans(text))
    )


@lru_cache(maxsize=64)
def _find_code_spans(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _CODE_SPAN.finditer(text)]


def has_negating_prefix(words: Sequence[TermWord], index: int, segment: Segment, inflection: Inflection) -> bool:
    """Return whether the word at `index` has a negating prefix that is a token of its own: "non-stop" or "非表示"."""
    if not index or words[index - 1].folded not in inflection.negating_prefixes:
        return False
    offset = segment.spans[words[index - 1].start][0]
    if _TWO_HAN.match(segment.text, offset):
        return not offset or offset in _find_word_boundaries(segment.text)
    return words[index].joiner == "-"


def _is_standalone(matched_words: Sequence[TermWord], segment: Segment) -> bool:
    """Return whether `matched_words` are not part of a longer word, or of what may be a path."""
    start, end = segment.spans[matched_words[0].start][0], segment.spans[matched_words[-1].end - 1][1]
    before, text = segment.text[max(start - 40, 0) : start], segment.text
    if _SLASH_BEFORE.search(before) or _SLASH_AFTER.match(text, end - 1):
        return False
    if not matched_words[0].surface.isupper() and (
        _HYPHENATED_PREFIX.search(before) or _HYPHENATED_SUFFIX.match(text, end)
    ):
        return False
    return all(
        offset in _find_word_boundaries(text) for offset in (start, end) if offset and _TWO_HAN.match(text, offset - 1)
    )


@lru_cache(maxsize=64)
def _find_word_boundaries(segment: str) -> frozenset[int]:
    """Return the offsets of the dictionary's word ends in `text`. Chinese and Japanese have no spaces to show them."""
    return frozenset(accumulate(map(len, split_by_dictionary(segment))))
