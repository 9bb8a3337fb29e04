"""Splits a glossary cell that lists alternatives, such as "verrouiller / fermer"."""

import regex

_SEPARATOR = regex.compile(r"\s[/|]\s|;\s")
_WEAK_SEPARATOR = regex.compile(r"\s?[/|,;，；、／]\s?")
_PLAIN_WORD = regex.compile(r"[\p{L}\p{M}]{3,}|[\p{Han}\p{Hangul}]{2}")
_ANY_SEPARATOR = regex.compile(r"[/|;]")


def expand_alternatives(source: str, target: str) -> list[tuple[str, str]]:
    """Return the term pairs that one row stands for, the preferred translation of each source term first.

    If both cells list the same number of terms, as in "on / off", terms at the same index are preferred.
    """
    sources, targets = _split_cell(source, _SEPARATOR), _split_cell(target, _SEPARATOR)
    if len(sources) == 1 and _ANY_SEPARATOR.search(source):  # "input/output" is one term, and so is its translation
        return [(source, target)]
    # A comma or an unspaced slash also occurs inside terms, so it separates only single words for a single word.
    if len(targets) == 1 and _PLAIN_WORD.fullmatch(source) and not source.isupper():
        words = _split_cell(target, _WEAK_SEPARATOR)
        targets = words if all(map(_PLAIN_WORD.fullmatch, words)) else targets
    parallel = list(zip(sources, targets, strict=True)) if len(sources) == len(targets) else []
    return list(dict.fromkeys([*parallel, *((term, translation) for term in sources for translation in targets)]))


def _split_cell(cell: str, separator: regex.Pattern[str]) -> list[str]:
    """Return the parts of `cell`, or only `cell` if it has more than eight, or one that is empty or in brackets."""
    parts = [part.strip() for part in separator.split(cell)]
    return parts if len(parts) <= 8 and all(part and part.count("(") == part.count(")") for part in parts) else [cell]
