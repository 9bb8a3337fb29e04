"""Language data that cannot be learned reliably from a memory. `language_facts.toml` defines and explains it."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import regex

from matchlight.advice import Span
from matchlight.text.languages import get_primary_language
from matchlight.text.tokens import NUMBER, Segment

_UNIVERSAL_PATTERNS = {
    "less": r"(?:[<≤＜≦]|&lt;)(?==?\s?[-−+.]?\d)",
    "more": r"(?:[>≥＞≧](?<!(?:<[/\p{L}][^<>]{0,200}|[-=]).)|&gt;)(?==?\s?[-−+.]?\d)",
    "percent": "[%％٪]",
}
"""Symbols that are the same in every language. A comparison sign must precede a number and not close a tag."""
_LANGUAGE_ALIASES = {"no": "nb", "nn": "nb", "ms": "id"}


class LanguageFacts:
    """The word classes and orthographic rules of one language."""

    def __init__(self, table: dict[str, Any]) -> None:
        self._table = table
        self.capitalises_nouns: bool = table.get("capital_nouns", False)
        self.contractions: dict[str, str] = table.get("joins", {})
        self.elisions: dict[str, list[str]] = table.get("elisions", {})
        self.spellings: list[list[str]] = table.get("spellings", [])
        self.vowel_pattern = regex.compile(table.get("vowel", "(?!)"), regex.IGNORECASE)
        self.get_pattern = cache(self._compile_pattern)

    def has_word_class(self, word_class: str) -> bool:
        return word_class in self._table

    def find_spans(self, word_class: str, text: str) -> list[Span]:
        """Return the character spans in `text` of the words of `word_class`, such as "not" or "less"."""
        return [match.span() for match in self.get_pattern(word_class).finditer(text)]

    def find_token_ranges(self, word_class: str, segment: Segment) -> list[range]:
        """Return the token range of each occurrence of `word_class` in `segment`."""
        token_ranges = (segment.find_overlapping_tokens(*span) for span in self.find_spans(word_class, segment.text))
        # Ignore a word inside an atom, such as a file name. An entity such as "&lt;" counts.
        return [
            indices
            for indices in token_ranges
            if indices and (segment.kinds[indices[0]] < NUMBER or segment.words[indices[0]][0] == "&")
        ]

    def _compile_pattern(self, word_class: str) -> regex.Pattern[str]:
        words = "|".join(self._table.get(word_class, "(?!)").split()).replace("_", r"\s")
        word_pattern = words if self._table.get("unspaced") else rf"(?<![^\W_])(?:{words})(?![^\W_])"
        return regex.compile(
            "|".join(filter(None, [word_pattern, _UNIVERSAL_PATTERNS.get(word_class)])), regex.IGNORECASE
        )


@cache
def get_language_facts(language: str) -> LanguageFacts:
    """Return the facts about `language`, which are empty if `language_facts.toml` does not list it."""
    primary_language = get_primary_language(language)
    return LanguageFacts(_load_tables().get(_LANGUAGE_ALIASES.get(primary_language, primary_language), {}))


@cache
def _load_tables() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
