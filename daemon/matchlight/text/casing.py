"""Language-specific case conversion."""

import unicodedata

import regex

from matchlight.text.languages import get_primary_language

_FIRST_LETTER = regex.compile(r"\p{L}")
_GREEK_ACCENT = regex.compile(r"(?<=\p{Greek}\p{M}?)\u0301")
_DOTTED_I_LANGUAGES = ("tr", "az")
# "ŞI" is Romanian.
_DOTLESS_WORD = regex.compile(r"(?!ŞI$)(?=.*[ıçÇğĞşŞ])[^aeiouâîûöüəAEİOUÂÎÛÖÜƏ]+")


def to_upper(text: str, language: str) -> str:
    """Return `text` in upper case. Turkish and Azerbaijani "i" becomes "İ", and Greek drops its accents."""
    uppercase = (text.replace("i", "İ") if get_primary_language(language) in _DOTTED_I_LANGUAGES else text).upper()
    if get_primary_language(language) != "el":
        return uppercase
    return unicodedata.normalize("NFC", _GREEK_ACCENT.sub("", unicodedata.normalize("NFD", uppercase)))


def to_lower(text: str, language: str) -> str:
    """Return `text` in lower case. Turkish and Azerbaijani "I" becomes "ı"."""
    if get_primary_language(language) in _DOTTED_I_LANGUAGES:
        text = text.replace("I", "ı")
    return text.replace("İ", "i").lower()


def fold_case(text: str, language: str = "und") -> str:
    """Return the form in which `text` is compared: NFKC, in lower case. "ß" stays, since "Maße" is not "Masse".

    "ı" becomes "i" unless `language` tells them apart.
    """
    lowercase = to_lower(unicodedata.normalize("NFKC", text), language)
    return lowercase if get_primary_language(language) in _DOTTED_I_LANGUAGES else lowercase.replace("ı", "i")


def fold_word(word: str) -> str:
    """Return `word` folded as by `fold_case`, so that Turkish spellings meet although its language is unknown.

    "YAZICI" looks like any other language, so "ı" becomes "i" in a word with another vowel. By vowel harmony, words
    that differ only in that letter ("sınır", "sinir") seldom have one. The others keep "ı", and get it for "I" if a
    letter shows that they are Turkish ("Işık", "DIŞ").
    """
    if word.isascii():
        return word.lower()
    word = unicodedata.normalize("NFKC", word)
    return to_lower(word, "tr") if _DOTLESS_WORD.fullmatch(word) else fold_case(word)


def capitalise(word: str, language: str) -> str:
    """Return `word` with its first letter in title case. A mixed-case word such as "pgAdmin" is unchanged."""
    if not word.islower():
        return word
    if get_primary_language(language) == "nl" and word.startswith("ij"):
        return "IJ" + word[2:]
    has_dotted_i = get_primary_language(language) in _DOTTED_I_LANGUAGES
    return _FIRST_LETTER.sub(lambda match: "İ" if has_dotted_i and match[0] == "i" else match[0].title(), word, count=1)


def lowercase_initial(word: str, language: str) -> str:
    """Return `word` in lower case if it has exactly one capital. "PDF" and "OmegaT" are unchanged."""
    is_digraph = get_primary_language(language) == "nl" and word.startswith("IJ")
    return to_lower(word, language) if sum(map(str.isupper, word)) == 1 + is_digraph else word


def get_first_letter(word: str) -> str:
    match = _FIRST_LETTER.search(word)
    return match[0] if match else ""
