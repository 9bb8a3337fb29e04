"""The scripts that are written without spaces, and a test of the script that a language code leaves open."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import regex

from matchlight.text.languages import LanguagePair, get_primary_language, get_script, has_explicit_script

SINGLE_CHARACTER_SCRIPTS = r"\p{Han}\p{Hiragana}"
"""Each of their characters is one token. This and the next three are the contents of a character class."""
KATAKANA = r"\p{Katakana}\u30fc\uff70\uff9e\uff9f"
"""A run of katakana is one token, since it spells a loanword."""
DICTIONARY_SCRIPTS = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
"""Their words are found with ICU's dictionaries."""
UNSPACED_SCRIPTS = SINGLE_CHARACTER_SCRIPTS + KATAKANA + DICTIONARY_SCRIPTS
UNSPACED_CHARACTER = regex.compile(f"[{UNSPACED_SCRIPTS}]")
LETTER = rf"[\w--[{UNSPACED_SCRIPTS}]]"
"""A word character of a script with spaces. It needs `regex.V1`."""

# For each script: a charset that encodes its variants of the Han characters, and one that encodes the others.
_CHINESE_CHARSETS = {"Hans": ("gb2312", "big5"), "Hant": ("big5", "gb2312")}
# Requires two letters, because a unit symbol such as Ω occurs in any script.
NON_LATIN_LETTERS = regex.compile(r"[^\P{L}\p{Latin}\p{Common}]{2}")


def has_expected_scripts(texts: Sequence[str], codes: Sequence[str], languages: LanguagePair) -> bool:
    """Return whether the source and the target in `texts` are in the scripts of `languages`.

    `codes` are the texts' language codes. A text is tested only if its code, like `sr` or `zh`, leaves doubt.
    """
    tests = _build_mismatch_tests(codes[0], codes[1], languages)
    return not tests or not any(is_mismatch(texts[side]) for side, is_mismatch in tests)


@lru_cache(maxsize=256)
def _build_mismatch_tests(source: str, target: str, languages: LanguagePair) -> list[tuple[int, Callable[[str], bool]]]:
    tests = enumerate(map(_build_mismatch_test, (source, target), languages))
    return [(side, test) for side, test in tests if test]


def _build_mismatch_test(code: str, requested: str) -> Callable[[str], bool] | None:
    """Return a predicate that detects a text not in the script of `requested`, or None if no test applies."""
    script, code = get_script(requested), code or get_primary_language(requested)
    if has_explicit_script(code) or (get_script(code) == script and not has_explicit_script(requested)):
        return None
    if script in _CHINESE_CHARSETS:
        charset, other_charset = _CHINESE_CHARSETS[script]
        return lambda text: len(text.encode(charset, "ignore")) < len(text.encode(other_charset, "ignore"))
    if script == "Latn":
        return lambda text: bool(NON_LATIN_LETTERS.search(text))
    try:
        letter = regex.compile(rf"\p{{Script={script}}}")
    except regex.error:  # a combination of scripts, such as Jpan
        return None
    return lambda text: not letter.search(text) and any(map(str.islower, text))
