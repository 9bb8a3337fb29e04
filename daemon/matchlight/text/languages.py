"""Normalises and matches language codes such as `EN-GB`, `pt_BR` and `ES-01`, using CLDR data from Babel."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple

# Java wrote these withdrawn codes until version 17.
_LEGACY_CODES = {"iw": "he", "in": "id", "ji": "yi"}
# gettext writes a script as in sr@latin, and old Microsoft tools as in zh-CHT.
_SCRIPT_ALIASES = {"latin": "latn", "cyrillic": "cyrl", "chs": "hans", "cht": "hant"}


class LanguagePair(NamedTuple):
    source: str
    target: str


UNDETERMINED = LanguagePair("und", "und")


def normalise_code(code: str) -> str:
    """Return `code` in BCP 47 spelling: `PT_br` gives `pt-BR`."""
    language, *subtags = code.strip().lower().replace("_", "-").replace("@", "-").split("-")
    subtags = [_SCRIPT_ALIASES.get(subtag, subtag) for subtag in subtags]
    return "-".join(
        [_LEGACY_CODES.get(language, language), *(tag.title() if len(tag) == 4 else tag.upper() for tag in subtags)]
    )


def get_primary_language(code: str) -> str:
    """Return the language subtag of `code`: `pt-BR` gives `pt`, and `eng` gives `en`."""
    language = normalise_code(code).partition("-")[0]
    alias = _load_cldr_table("language_aliases").get(language, "") if len(language) == 3 and language != "und" else ""
    return alias if len(alias) == 2 else language


def get_script(code: str) -> str:
    """Return the explicit or most likely script of `code` (`zh-TW` gives `Hant`), or "" for an unknown language."""
    language, *subtags = _split_canonical_subtags(code)
    likely_subtags = _load_cldr_table("likely_subtags")
    maximized = [likely_subtags.get(key, "") for key in (*(f"{language}_{subtag}" for subtag in subtags), language)]
    return next(
        (subtag for subtag in (*subtags, *"_".join(maximized).split("_")) if len(subtag) == 4 and subtag.isalpha()), ""
    )


def has_explicit_script(code: str) -> bool:
    """Return whether `code` determines its script, as `sr-Latn` and `zh-TW` do and `sr-RS` and `zh` do not."""
    language, *subtags = _split_canonical_subtags(code)
    return any(language == "zh" or (len(subtag) == 4 and subtag.isalpha()) for subtag in subtags)


def is_same_language(code: str, requested: str) -> bool:
    return _compute_distance(code, requested) is not None


def get_three_letter_codes(language: str) -> list[str]:
    """Return the ISO 639-2 and 639-3 codes of `language`: `de` gives `deu` and `ger`."""
    aliases = _load_cldr_table("language_aliases")
    canonical = aliases.get(language, language)
    return sorted(alias for alias, replacement in aliases.items() if replacement == canonical and len(alias) == 3)


def find_language_pair(codes: Sequence[str], languages: LanguagePair) -> tuple[int, int] | None:
    """Return the indices in `codes` of the source and the target of `languages`, or None if either is missing.

    As in OmegaT, the exact locale is preferred, then the bare language, then any other region. A code with another
    explicit script counts as another language.
    """
    sources, targets = (_find_candidates(codes, requested) for requested in languages)
    # Both sides are chosen jointly because they may share a language, as en-US and en-GB do.
    pairs = [
        (source_distance + target_distance, source, target)
        for source_distance, source in sources
        for target_distance, target in targets
        if source != target
    ]
    return min(pairs)[1:] if pairs else None


def _find_candidates(codes: Sequence[str], requested: str) -> list[tuple[int, int]]:
    """Return the distance and the index of each of `codes` that is in the `requested` language."""
    distances = [_compute_distance(code, requested) for code in codes]
    return [(distance, index) for index, distance in enumerate(distances) if distance is not None]


@lru_cache(maxsize=4096)
def _compute_distance(code: str, requested: str) -> int | None:
    """Return the distance of `code` from `requested`, from 0 (identical) to 4, or None for another language."""
    if normalise_code(code) == normalise_code(requested):
        return 0
    language, *subtags = _split_canonical_subtags(code)
    requested_language, *requested_subtags = _split_canonical_subtags(requested)
    if language != requested_language:
        return None
    if get_script(code) != get_script(requested):
        return None if has_explicit_script(code) else 4
    if not subtags:
        return 2
    return 1 if {*subtags} & {*requested_subtags} or get_script(code) in (*subtags, *requested_subtags) else 3


def _split_canonical_subtags(code: str) -> list[str]:
    """Return the subtags of `code`, with the language in CLDR's canonical form: `spa-MX` gives `es` and `MX`."""
    language, *subtags = normalise_code(code).split("-")
    language, *implied = _load_cldr_table("language_aliases").get(language, language).split("_")
    if language == "no":  # in practice Bokmål, except in Java's no-NO-NY
        language = "nn" if "NY" in subtags else "nb"
    return [language, *subtags, *implied]


@cache
def _load_cldr_table(table: Literal["language_aliases", "likely_subtags"]) -> Mapping[str, str]:
    from babel.core import get_global  # imported lazily, to keep the idle daemon small

    return get_global(table)
