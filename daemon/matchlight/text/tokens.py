"""Tokenization into words, marks and atoms. Atoms are values, tags, placeholders and literals, and are never split.

A raw token is a token's original text with the whitespace before it.
"""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from operator import itemgetter, sub

import regex

from matchlight.text import atoms, markup, number_patterns
from matchlight.text.access_keys import INNER_MARKER, strip_access_key
from matchlight.text.casing import fold_word
from matchlight.text.kinds import CLOSING_TAG as CLOSING_TAG
from matchlight.text.kinds import LONE_TAG as LONE_TAG
from matchlight.text.kinds import MARK as MARK
from matchlight.text.kinds import NUMBER as NUMBER
from matchlight.text.kinds import OPENING_TAG as OPENING_TAG
from matchlight.text.kinds import PLACEHOLDER as PLACEHOLDER
from matchlight.text.kinds import WORD as WORD
from matchlight.text.scripts import DICTIONARY_SCRIPTS, KATAKANA, LETTER, UNSPACED_SCRIPTS

_WHITESPACE = r"[\s\p{Cc}\p{Bidi_Control}\u200b\u2060\ufeff]"
_SPACE_OR_ENTITY = rf"(?:{_WHITESPACE}|&(?:nbsp|e[mn]sp|thinsp|lrm|rlm|#160|#8239|#[xX]0*(?:[aA]0|202[fF]));)"
_LEADING_WHITESPACE = regex.compile(rf"{_SPACE_OR_ENTITY}*")
_DICTIONARY_CHARACTER = regex.compile(rf"[{DICTIONARY_SCRIPTS}]")
_DICTIONARY_RUN = regex.compile(rf"{_WHITESPACE}*[{DICTIONARY_SCRIPTS}]{{2}}")
_NON_JOINING_CHARACTER = regex.compile(rf"[{UNSPACED_SCRIPTS}\p{{Hangul}}\u3000-\u303f\uff01-\uff20]")
PUNCTUATION = frozenset([*".,;:!?¿¡()\"'«»“”„‘’،؟", "..."])
_TRAILING_WHITESPACE = regex.compile(rf"(?r){_SPACE_OR_ENTITY}*")
_LITERAL_PREFILTER, _MESSAGE_HEAD = re.compile(atoms.LITERAL_PREFILTER), regex.compile(atoms.MESSAGE_HEAD)
_ATOM = regex.compile(
    rf"(?P<number>{number_patterns.NUMBER})|(?P<tag>{atoms.TAG})|{atoms.PLACEHOLDER}|{atoms.LITERAL}|{atoms.MESSAGE_HEAD}|.+\{{",
    regex.V1 | regex.DOTALL,
)


@cache
def _compile_token_pattern(with_literals: bool, with_messages: bool, with_entities: bool) -> regex.Pattern[str]:
    """Compile the pattern of a raw token. Literals, ICU messages and entities are optional because they are slow."""
    alternatives = [
        *([atoms.MESSAGE_HEAD, atoms.MESSAGE_CASE] if with_messages else []),
        *([rf"(?=[!-~]{{0,110}}?(?:{atoms.LITERAL_PREFILTER}))(?:{atoms.LITERAL})"] if with_literals else []),
        rf"(?=[\d.+{number_patterns.MINUS}]){number_patterns.NUMBER}",
        rf"{LETTER}+(?:(?:\xad|{INNER_MARKER}){LETTER}+)*",
        rf"[{KATAKANA}][{KATAKANA}\p{{M}}]*",
        rf"(?=[<%{{$#&\\])(?:{atoms.TAG}|{atoms.PLACEHOLDER}|%(?!{atoms.TAG})[<>])",
        rf"[[{DICTIONARY_SCRIPTS}]&&\w]+|\X",
    ]
    return regex.compile(
        rf"{_SPACE_OR_ENTITY if with_entities else _WHITESPACE}*+(?:{'|'.join(alternatives)})", regex.V1
    )


def split_raw_tokens(text: str) -> list[str]:
    """Return the raw tokens of `text`. They join to `text` without its trailing whitespace."""
    return split_with_markup(text)[0]


def split_with_markup(text: str) -> tuple[list[str], dict[int, int]]:
    """Return the raw tokens of `text`, and the kind of each one that is markup, by its index."""
    pattern = _compile_token_pattern(
        bool(_LITERAL_PREFILTER.search(text)), "{" in text and bool(_MESSAGE_HEAD.search(text)), "&" in text
    )
    if not markup.may_have_markup(text):
        return _split_range(pattern, text, 0, len(text)), {}
    raw_tokens, markup_kinds, offset = list[str](), {}, 0
    for start, end, kind in markup.find_markup(text):
        preceding = _split_range(pattern, text, offset, start)
        raw_tokens += [*preceding, text[offset + sum(map(len, preceding)) : end]]
        markup_kinds[len(raw_tokens) - 1], offset = kind, end
    return raw_tokens + _split_range(pattern, text, offset, len(text)), markup_kinds


def _split_range(pattern: regex.Pattern[str], text: str, start: int, end: int) -> list[str]:
    """Return the raw tokens of `text[start:end]`, which has no markup."""
    trailing = _TRAILING_WHITESPACE.match(text, start, end)
    raw_tokens = pattern.findall(text, start, trailing.start() if trailing else end)
    if text.isascii() or not _DICTIONARY_CHARACTER.search(text, start, end):
        return raw_tokens
    return [word for raw_token in raw_tokens for word in _split_unspaced(raw_token)]


def split_by_dictionary(text: str) -> list[str]:
    """Segment `text` into words with ICU's dictionaries, for scripts without spaces. The parts join to `text`."""
    from icu4py.breakers import WordBreaker  # large, and most languages do not need it

    return list(WordBreaker(text.encode(errors="replace").decode(), "und"))  # ICU rejects a lone surrogate


def _split_unspaced(raw_token: str) -> list[str]:
    if not _DICTIONARY_RUN.match(raw_token):
        return [raw_token]
    whitespace, run = split_leading_whitespace(raw_token)
    first, *rest = split_by_dictionary(run)
    return [whitespace + first, *rest]


@lru_cache(maxsize=1 << 14)
def split_leading_whitespace(raw_token: str) -> tuple[str, str]:
    """Return the leading whitespace of `raw_token`, and the token itself."""
    if raw_token[:1] == " " and raw_token[1:2].isalnum():
        return " ", raw_token[1:]
    match = _LEADING_WHITESPACE.match(raw_token)
    start = match.end() if match else 0
    return raw_token[:start], raw_token[start:]


@lru_cache(maxsize=1 << 14)
def classify_token(token: str) -> int:
    """Return the kind of `token` by itself. A delimiter such as "**" is a tag only in its context."""
    if token.isalpha():
        return WORD
    if (spans := markup.find_markup(token)) and spans[0][:2] == (0, len(token)):
        return spans[0].kind
    # The final period of "5 p.m." is part of the token unless it ends the text.
    match = _ATOM.fullmatch(token.removesuffix("."))
    if not match:
        return WORD if token[0] != "%" and any(map(str.isalnum, token)) else MARK
    if match["tag"]:
        return markup.classify_named_tag(token)
    return NUMBER if match["number"] else PLACEHOLDER


@lru_cache(maxsize=1 << 14)
def fold_token(token: str) -> str:
    """Return the form in which `token` is compared: NFKC, in lower case, without an access key or soft hyphens.

    An entity becomes its character. A placeholder or a literal is returned unchanged.
    """
    if token.isalpha():
        return fold_word(token)
    if classify_token(token) == PLACEHOLDER:
        return token
    return fold_word(markup.decode_entities(strip_access_key(token))).replace("\xad", "") or token


@dataclass(frozen=True, slots=True)
class Segment:
    """A tokenized text: the character span, the folded form and the kind of each token."""

    text: str
    spans: tuple[tuple[int, int], ...]
    words: tuple[str, ...]
    kinds: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.words)

    def __hash__(self) -> int:
        return hash(self.text)

    def get_token(self, index: int) -> str:
        """Return the original text of the token at `index`."""
        return self.text[slice(*self.spans[index])]

    def find_overlapping_tokens(self, start: int, end: int) -> range:
        """Return the indices of the tokens that overlap the characters `start:end`."""
        return range(bisect(self.spans, start, key=itemgetter(1)), bisect(self.spans, end - 1, key=itemgetter(0)))

    def get_raw_tokens(self) -> list[str]:
        """Return each token's original text with the whitespace before it."""
        return [self.text[start:end] for start, end in pairwise([0, *(end for _, end in self.spans)])]

    def find_attached_span(self, index: int) -> tuple[int, int]:
        """Return the token span around `index` that has no space inside, without leading or trailing punctuation."""
        start, end = index, index + 1
        while start and self._is_attached(start):
            start -= 1
        while end < len(self) and self._is_attached(end):
            end += 1
        while start < index and self.words[start] in PUNCTUATION:
            start += 1
        while end > index + 1 and self.words[end - 1] in PUNCTUATION:
            end -= 1
        return start, end

    def _is_attached(self, boundary: int) -> bool:
        """Return whether the two tokens at `boundary` touch, and neither is a tag or in an unspaced script."""
        is_adjacent = self.spans[boundary - 1][1] == self.spans[boundary][0]
        return is_adjacent and not any(
            OPENING_TAG <= self.kinds[index] <= LONE_TAG or _NON_JOINING_CHARACTER.match(self.get_token(index))
            for index in (boundary - 1, boundary)
        )

    def get_text(self, start: int, end: int) -> str:
        """Return the original text of the tokens `start:end`."""
        return self.text[self.spans[start][0] : self.spans[end - 1][1]] if start < end else ""


@lru_cache(maxsize=512)
def tokenize(text: str) -> Segment:
    raw_tokens, markup_kinds = split_with_markup(text)
    analyses = list(map(analyse_raw_token, raw_tokens))
    for index, kind in markup_kinds.items():
        analyses[index] = analyse_raw_token(raw_tokens[index], kind)
    lengths, words, kinds = zip(*analyses, strict=True) if raw_tokens else ((), (), ())
    ends = list(accumulate(map(len, raw_tokens)))
    return Segment(text, tuple(zip(map(sub, ends, lengths), ends, strict=True)), words, kinds)


@lru_cache(maxsize=1 << 14)
def analyse_raw_token(raw_token: str, markup_kind: int | None = None) -> tuple[int, str, int]:
    """Return the length, the folded form and the kind of the token in `raw_token`, given its kind if it is markup."""
    token = split_leading_whitespace(raw_token)[1]
    if markup_kind is None:
        return len(token), fold_token(token), classify_token(token)
    return len(token), token if markup_kind > NUMBER else fold_token(token), markup_kind


def is_separable(text: str, boundaries: Sequence[int]) -> bool:
    """Return whether the parts of `text` between the token `boundaries` have the same tokens by themselves.

    They may not if a boundary is inside a pair of delimiters.
    """
    if not markup.may_have_markup(text):
        return True
    raw_tokens = split_raw_tokens(text)
    parts = (raw_tokens[start:end] for start, end in pairwise([0, *boundaries, len(raw_tokens)]))
    return all(len(split_raw_tokens("".join(part).strip())) == len(part) for part in parts)
