"""Sentence segmentation."""

from functools import lru_cache

import regex

from matchlight.text.languages import LanguagePair, get_primary_language
from matchlight.text.punctuation import SPACED_TERMINATORS, WIDE_PERIOD, WIDE_TERMINATORS
from matchlight.text.sentence_pairing import pair_by_content

# The break positions of OmegaT's default rules, with other scripts' terminators. ICU replaces its abbreviation lists.
_SENTENCE_END = regex.compile(
    rf"[{SPACED_TERMINATORS}](?=\s+\S)|{WIDE_PERIOD}(?=[^{WIDE_PERIOD}）)」』])"
    rf"|(?P<unambiguous>[{WIDE_TERMINATORS}](?![{WIDE_TERMINATORS}）)’”\"」』])|<br\d+/?>)(?=\s*\S)"
)
_AFTER_INITIAL = regex.compile(r"(?<=(?:^|[\s(.])\p{L}\.)")
_LOWERCASE_WORD_BEFORE_PERIOD = regex.compile(r"(?<![\w.])\p{Ll}{3,30}(?=\.\s)")
_TAG_OR_LINE_END = regex.compile(r"</?[a-zA-Z]+\d+/?>|[\n\r\x85\u2028\u2029]")


def split_sentence_pairs(source: str, target: str, languages: LanguagePair) -> list[tuple[str, str]]:
    """Return the sentence pairs of a paragraph pair, paired by content. It stays whole if their pairing is in doubt."""
    pairs = split_in_order(source, target, languages)
    return pairs if len(pairs) == 1 else pair_by_content(pairs, languages) or [(source, target)]


def split_in_order(source: str, target: str, languages: LanguagePair) -> list[tuple[str, str]]:
    """Return the sentence pairs that OmegaT offers: paired by position if the counts are equal, or else the whole."""
    sources = split_sentences(source, languages.source)
    if len(sources) > 1 and len(targets := split_sentences(target, languages.target)) == len(sources):
        return list(zip(sources, targets, strict=True))
    return [(source, target)]


def split_sentences(text: str, language: str) -> list[str]:
    """Return the stripped, non-empty sentences of `text`."""
    ends = [end for end in _SENTENCE_END.finditer(text) if not _AFTER_INITIAL.match(text, end.end())]
    icu_boundaries = _find_icu_boundaries(text, language) if ends else set()
    cuts = [0, *(end.end() for end in ends if end["unambiguous"] or end.end() in icu_boundaries), len(text)]
    return [sentence for start, end in zip(cuts, cuts[1:], strict=False) if (sentence := text[start:end].strip())]


def _find_icu_boundaries(text: str, language: str) -> set[int]:
    """Return the offsets at which ICU ends a sentence in `text`, before any trailing whitespace."""
    # Mask line breaks, which ICU treats as sentence ends, and tags, whose letter it treats as the start of a word.
    masked_text = _TAG_OR_LINE_END.sub(lambda match: " " * len(match[0]), text).encode(errors="replace").decode()
    # ICU also finds an abbreviation at the end of a longer word, such as "pp." in "app.".
    masked_text = _LOWERCASE_WORD_BEFORE_PERIOD.sub(
        lambda word: "x" * len(word[0]) if _ends_with_abbreviation(word[0][1:], language) else word[0], masked_text
    )
    ends, start = set(), 0
    for sentence in _split_with_icu(masked_text, language):
        ends.add(start + len(sentence.rstrip()))
        start += len(sentence)
    return ends


@lru_cache(4096)
def _ends_with_abbreviation(word: str, language: str) -> bool:
    return len(_split_with_icu(f"{word}. A", language)) == 1


def _split_with_icu(text: str, language: str) -> list[str]:
    from icu4py.breakers import SentenceBreaker  # large, and not needed for a memory of sentences

    code = get_primary_language(language)
    return list(SentenceBreaker(text, f"{code if code.isascii() and code.isalpha() else 'und'}@ss=standard"))
