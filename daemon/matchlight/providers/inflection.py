"""Decides whether a word is an inflection of a word of a term, by a lemma dictionary and by regular affixes."""

import unicodedata
from enum import IntEnum
from functools import cache, lru_cache
from os.path import commonprefix
from typing import NamedTuple

import regex

from matchlight.providers.lemmas import Lemmatizer
from matchlight.providers.term_words import TermWord, fold_word
from matchlight.text.languages import get_primary_language

MIN_STEM_LENGTH = 3
MAX_SUFFIX_LENGTH = 3
"""The longest suffix of a term's own form, such as that of an infinitive."""
LONG_STEM_LENGTH = 5
"""A common prefix of this length is seldom a coincidence."""
MAX_ACRONYM_LENGTH = 3
"""A longer word in capitals is more probably emphasized than an acronym."""

_MIN_DERIVATION_STEM_LENGTH = 8
_VOWELS = "aeiouyаеиоуыэюяьіїєαεηιουω"
_ACCENTS = regex.compile(r"[\u0300-\u036f]")
_CompiledRules = list[tuple[regex.Pattern[str], list[str]]]

AffixRules = tuple[tuple[str, str], ...]
"""Pairs of a regular expression for an affix, and its replacement in the base form. `|` separates alternatives."""


class Affixes(NamedTuple):
    """The regular affixes of one language, for what a dictionary lacks: jargon, clitics and a homograph's other lemma.

    The tables are model-written.
    """

    suffixes: AffixRules
    prefixes: AffixRules = ()
    min_stem_length: int = 3
    derivational_suffixes: AffixRules = ()
    """Suffixes that derive a verb or an adjective. If there are any, they replace the common-stem heuristic."""


# Without a table, one or two final letters count as a suffix only on a long word that no dictionary lists.
_DEFAULT_AFFIXES = Affixes((("..?", ""),), min_stem_length=5)

_AFTER_KOREAN_CONSONANT, _AFTER_KOREAN_VOWEL = (
    r"(?<=\p{Hangul_Syllable_Type=LVT})",
    r"(?<!\p{Hangul_Syllable_Type=LVT})",
)
_TURKISH_CASE = "(?:[ıiuü]n?|[ae]|[dt][ae](?:n|ki)?|l[ae]|[dt][ıiuü]r)"
_TURKISH_POSSESSIVE = f"(?:[ıiuü](?:n[ıiuü]z|m[ıiuü]z|m|n|yl[ae])?{_TURKISH_CASE}?)"

_AFFIXES = {
    "en": Affixes(
        (("(?<![s])s|(?<=[sxzo]|[cs]h)es", ""), ("ies", "y")),
        derivational_suffixes=(("ed|ing|e?rs?", "|e"), (r"(?<=(.))\1(?:ed|ing)|ly", "")),
    ),
    "es gl pt": Affixes((("(?<=[aeiouáéêóã])s|(?<=[^aeo])es", ""),)),
    "ca fr": Affixes((("(?<!s)s", ""),)),
    "de nl af": Affixes((("e[ns]?|ern?|s|(?<=e|e[lr])n", ""),)),
    "tr az": Affixes(
        (
            (f"l[ae]r(?:{_TURKISH_POSSESSIVE}|{_TURKISH_CASE})?", ""),
            (f"(?<![aeıioöuü])(?:{_TURKISH_POSSESSIVE}|{_TURKISH_CASE})", ""),
            (
                f"(?<=[aeıioöuü])(?:y[ıiuüae]|yl[ae]|d[ae](?:n|ki)?|d[ıiuü]r|[snm]{_TURKISH_POSSESSIVE}|nd[ae]n?|n[ae])",
                "",
            ),
            *((f"{soft}(?:{_TURKISH_POSSESSIVE}|[ae])", hard) for soft, hard in zip("bcdğg", "pçtkk", strict=True)),
        ),
        min_stem_length=2,
    ),
    "ko": Affixes(
        (
            (f"(?:들|{_AFTER_KOREAN_CONSONANT})(?:[이을은]|(?:과|으로)[는도의서만]?|이[나며고다란])", ""),
            (f"{_AFTER_KOREAN_VOWEL}(?:[가를는나란]|와[는도의]?)", ""),
            ("들?(?:(?:에서?|에게|로서?|부터|까지|보다|처럼|마다)[는도의만]?|[의도만]|입니[다까])|들", ""),
        ),
        min_stem_length=1,
    ),
    "ar": Affixes(
        (("ات|ان|ين|ون|ها?|هم|كم?|ا", ""), ("ات|ت(?:ها?|هم|كم?|ان|ين)", "ة")),
        (("[وف]?(?:[بك]?ال|لل|[بل])|و", ""), ("[وف]?(?:[بك]ال|لل)|[وف]ال", "ال")),
    ),
    "he": Affixes((("ימ|ות", ""), ("ות|ת", "ה")), (("ו?(?:ש?[הבל]|מה)|ו", ""),)),
}
_AFFIXES_BY_LANGUAGE = {language: affixes for languages, affixes in _AFFIXES.items() for language in languages.split()}
_CLOSED_COMPOUND_LANGUAGES = {"af", "da", "de", "et", "fi", "hu", "is", "ja", "ko", "nb", "nl", "nn", "no", "sv"}
# Prefixes that reverse a word's meaning. They matter where a prefixed word could pass for a compound or an inflection.
_NEGATING_PREFIXES = {
    "en": "non un de dis in",
    "de": "de des dis ent un in im miss nicht ab",
    "nl af": "de des dis on ont in mis niet nie af",
    "sv": "de av o in miss icke",
    "da nb nn no": "de af av u in mis ikke",
    "is": "af ó",
    "fi et": "de epä ei eba mitte",
    "hu": "de in nem",
    "es gl pt ca fr it ro": "des dés dis in im no non não ne",
    "cs sk pl sl hr bs sr lt lv": "ne nie",
    "ru uk be bg": "не",
    "ko": "비 미 불 부 무 반 역 탈",
    "ja zh": "非 不 未 無 无",
}


def get_affixes(language: str) -> Affixes:
    return _AFFIXES_BY_LANGUAGE.get(get_primary_language(language), _DEFAULT_AFFIXES)


def has_closed_compounds(language: str) -> bool:
    return get_primary_language(language) in _CLOSED_COMPOUND_LANGUAGES


class Similarity(IntEnum):
    """How closely a word matches a word of a term, in ascending order."""

    NONE = 0
    SIMILAR = 1
    """The word has the term's stem, or contains the term. This can confirm a translation, but not identify a term."""
    INFLECTED = 2
    """The word is an inflection of the term, or a compound that ends with it."""
    SAME = 3


class Inflection:
    """The morphology of one language. All arguments are folded words.

    `get_base_forms` and `get_similarity` are the cached forms of `_compute_base_forms` and `_compute_similarity`.
    """

    def __init__(self, language: str) -> None:
        affixes, primary_language = get_affixes(language), get_primary_language(language)
        self.lemmatizer, self._language = Lemmatizer(language), language
        self.has_compounds = has_closed_compounds(language)
        self.negating_prefixes = tuple(
            prefix
            for languages, prefixes in _NEGATING_PREFIXES.items()
            if primary_language in languages.split()
            for prefix in prefixes.split()
        )
        self._min_stem_length, self._has_affix_table = affixes.min_stem_length, affixes is not _DEFAULT_AFFIXES
        self._suffixes = _compile_rules(affixes.suffixes, "(?:{})$")
        self._derivational_suffixes = _compile_rules(affixes.derivational_suffixes, "(?:{})$")
        self._prefixes = _compile_rules(affixes.prefixes, "(?r)^(?:{})")
        self._get_lemmas = lru_cache(maxsize=1 << 14)(self._find_lemmas)
        self.get_base_forms = lru_cache(maxsize=1 << 14)(self._compute_base_forms)
        self.get_similarity = lru_cache(maxsize=1 << 16)(self._compute_similarity)

    def _find_lemmas(self, word: str) -> frozenset[str]:
        """Return the folded lemmas of `word`, except one without its negation, as Czech dictionaries give."""
        lemmas = (fold_word(lemma, self._language) for lemma in self.lemmatizer.find_lemmas(word))
        negations = tuple(prefix for prefix in self.negating_prefixes if word.startswith(prefix))
        return frozenset(lemma for lemma in lemmas if not negations or lemma.startswith(negations))

    def _compute_base_forms(self, word: str) -> frozenset[str]:
        """Return `word` and every base form of which it may be an inflection."""
        if not _can_inflect(word):
            return frozenset([word])
        unprefixed = {word} | {
            replacement + word[affix.end() :]
            for pattern, replacements in self._prefixes
            for affix in pattern.finditer(word, overlapped=True)
            if len(word) - affix.end() >= self._min_stem_length
            for replacement in replacements
        }
        return frozenset(unprefixed.union(*map(self._find_unsuffixed_forms, unprefixed)))

    def _find_unsuffixed_forms(self, word: str) -> frozenset[str]:
        """Return the lemmas of `word` and its forms without a regular suffix. A headword, such as "news", has none."""
        lemmas, is_known = self._get_lemmas(word), self.lemmatizer.is_known(word)
        is_headword = is_known and lemmas == {word}
        # An English verb form is too often another word than the term: "booked" is no "book", and "left" no "leave".
        if self._derivational_suffixes and not word.endswith("s"):
            return frozenset()
        if is_headword or is_known and not self._has_affix_table:
            return lemmas
        return lemmas | self._strip_suffixes(self._suffixes, word)

    def _strip_suffixes(self, rules: _CompiledRules, word: str) -> set[str]:
        """Return the result of each of `rules` that matches the end of `word` and leaves a long enough stem."""
        return {
            word[: affix.start()] + replacement
            for pattern, replacements in rules
            for affix in pattern.finditer(word, overlapped=True)
            for replacement in replacements
            if affix.start() >= self._min_stem_length - bool(replacement) and affix.start()
        }

    def is_form(self, word: str, term: str) -> bool:
        """Return whether `word` is `term` or an inflection of it, which may change an accent ("Hand", "Hände")."""
        bases = self.get_base_forms(word)
        return term in bases or strip_accents(term) in (strip_accents(base) for base in bases if base != word)

    def _compute_similarity(self, word: str, term: str) -> Similarity:
        if word == term:
            return Similarity.SAME
        if not _can_inflect(word):
            return Similarity.NONE
        if self.is_form(word, term):
            return Similarity.INFLECTED
        if not _can_inflect(term):
            return Similarity.NONE
        plain_word, plain_term = strip_accents(word), strip_accents(term)
        if plain_word == plain_term or self._has_common_base(word, term):
            return Similarity.SIMILAR
        if self.has_compounds and plain_term[:2] in plain_word[1:] and self.is_opposite(word, term):
            return Similarity.NONE
        if self.has_compounds and self._is_compound_head(word, term):
            return Similarity.INFLECTED
        is_similar = self._has_common_stem(plain_word, plain_term) or (
            self.has_compounds and self._is_compound_part(plain_word, plain_term)
        )
        return Similarity.SIMILAR if is_similar else Similarity.NONE

    def is_derivative(self, word: str, term: str) -> bool:
        """Return whether `word` may be `term` in another part of speech, as "configurado" is "configuración"."""
        stem = term[: max(_MIN_DERIVATION_STEM_LENGTH, 3 * len(term) // 5)]
        # In a language with compounds, a long common prefix may be a shared modifier.
        return len(term) > len(stem) and word.startswith(stem) and not self.has_compounds

    def is_opposite(self, word: str, term: str) -> bool:
        """Return whether `word` is a negating prefix and a form of `term`, as "deaktiviert" is of "aktivieren"."""
        return word.startswith(self.negating_prefixes) and any(
            word.startswith(prefix + term[:2]) and self.get_similarity(word[len(prefix) :], term)
            for prefix in self.negating_prefixes
        )

    def _is_compound_head(self, word: str, term: str) -> bool:
        return len(term) >= LONG_STEM_LENGTH and any(
            base[MIN_STEM_LENGTH:].endswith(term) for base in self.get_base_forms(word)
        )

    def _has_common_base(self, word: str, term: str) -> bool:
        """Return whether both have one base form. A glossary may itself list a plural, or a noun with its article."""
        bases = self.get_base_forms(word) | self._get_lemmas(word)
        if self._derivational_suffixes:
            bases |= self._strip_suffixes(self._derivational_suffixes, word)
        return not (bases.isdisjoint(self.get_base_forms(term)) and bases.isdisjoint(self._get_lemmas(term)))

    def _has_common_stem(self, word: str, term: str) -> bool:
        """Return whether both have one stem. After a short stem the suffixes must start with a vowel.

        So "guardar" matches "guarde", but "plan" does not match "plant".
        """
        stem_length = len(commonprefix([word, term]))
        if self._derivational_suffixes or stem_length < max(MIN_STEM_LENGTH, len(term) - MAX_SUFFIX_LENGTH):
            return False
        suffix_length = len(word) - stem_length
        # A long suffix after a consonant derives another word: "ciudad", "ciudadanos".
        if stem_length == len(term) and term[-1] not in _VOWELS and suffix_length > MAX_SUFFIX_LENGTH:
            return False
        if stem_length > LONG_STEM_LENGTH:
            return suffix_length <= stem_length
        min_split = max(MIN_STEM_LENGTH + (len(term) == MIN_STEM_LENGTH), len(term) - MAX_SUFFIX_LENGTH)
        return any(
            all(suffix[:1] in _VOWELS for suffix in (word[split:], term[split:])) and len(word) - split < split
            for split in range(min_split, stem_length + 1)
        )

    def _is_compound_part(self, word: str, term: str) -> bool:
        """Return whether `word` is a compound that contains `term`, with other parts long enough to be words."""
        # One Korean or Japanese syllable corresponds to two or more letters.
        min_part_length = 1 if unicodedata.east_asian_width(term[0]) == "W" else MIN_STEM_LENGTH
        stem = term.removesuffix("n").removesuffix("e") if len(term) >= LONG_STEM_LENGTH else term
        offset = word.find(stem)
        if (
            offset < 0
            or len(term) < max(min_part_length, 2)
            or 0 < offset < min_part_length
            and len(term) <= LONG_STEM_LENGTH
        ):
            return False
        tail = word[offset:]
        return len(tail) - len(stem) >= min_part_length or self.is_form(tail, term) or self._has_common_stem(tail, term)


@cache
def get_inflection(language: str) -> Inflection:
    return Inflection(language)


def is_case_compatible(word: TermWord, term: TermWord) -> bool:
    """Return whether `word` has the inner capitals of `term`, if that has any: "it" does not match "IT"."""
    return not has_inner_capital(term) or term.surface in word.surface


def has_inner_capital(word: TermWord) -> bool:
    return word.surface[1:] != word.surface[1:].lower()


@lru_cache(maxsize=1 << 14)
def strip_accents(word: str) -> str:
    if word.isascii():
        return word
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word)))


def _can_inflect(word: str) -> bool:
    """Return False for numbers, placeholders and codes."""
    return word[:1].isalpha() and not word[-1].isdigit()


def _compile_rules(rules: AffixRules, template: str) -> _CompiledRules:
    return [(regex.compile(template.format(pattern)), replacements.split("|")) for pattern, replacements in rules]
