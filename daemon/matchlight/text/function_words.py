"""The lists of function words and of general vocabulary in `function_words.toml`."""

import tomllib
from functools import cache
from pathlib import Path

from matchlight.text.languages import get_primary_language
from matchlight.text.tokens import fold_token

LETTERS = frozenset(
    fold_token(letter) for letter in map(chr, [*range(ord("a"), 0x700), *range(0x3041, 0x30A0)]) if letter.isalpha()
)
"""Latin, Greek, Cyrillic, Hebrew and Arabic letters, and hiragana. Each is a function word on its own."""


def is_function_word(word: str, language: str) -> bool:
    """Return whether the folded `word` is a single letter or a listed function word of `language`."""
    return word in LETTERS or any(word in get_word_list(name, language) for name in ("others", "determiners", "links"))


def has_word_lists(language: str) -> bool:
    return get_primary_language(language) in _load_word_lists()


@cache
def get_word_list(name: str, language: str) -> frozenset[str]:
    """Return the folded words of the list `name` for `language`, which is empty for an unlisted language."""
    return frozenset(map(fold_token, _load_word_lists().get(get_primary_language(language), {}).get(name, "").split()))


@cache
def _load_word_lists() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
