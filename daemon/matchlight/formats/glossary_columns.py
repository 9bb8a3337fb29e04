"""Detects which columns of a glossary table hold the two languages, from its header row if it has one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from babel import Locale, UnknownLocaleError

from matchlight.text.languages import (
    UNDETERMINED,
    LanguagePair,
    find_language_pair,
    get_primary_language,
    get_script,
    get_three_letter_codes,
    is_same_language,
    normalise_code,
)
from matchlight.text.scripts import NON_LATIN_LETTERS

_WordSet = frozenset[str]
"""Words without case or accents. Order is ignored, so `Chinese (Simplified)` equals `Simplified Chinese`."""
_WORD = re.compile(r"[^\W_]+")


def _to_word_set(text: str) -> _WordSet:
    folded = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return frozenset(_WORD.findall(re.sub(r"(?<=term)\d\b", "", folded)))


_COMMON_LANGUAGES = _to_word_set("ar cs da de el en es fi fr he hu it ja ko nb nl pl pt ro ru sv tr uk zh")
_SOURCE_LABELS = _to_word_set("source src original origen origem quelle ausgangstext")
_TARGET_LABELS = _to_word_set(
    "target tgt translation equivalent traducción destino tradução traduction cible traduzione Übersetzung vertaling"
)
_TERM_LABELS = _to_word_set("term terms word text término termo terme termine Begriff Benennung")
_LANGUAGE_LABELS = _to_word_set("language lang")
_LABELS = _SOURCE_LABELS | _TARGET_LABELS | _TERM_LABELS | _LANGUAGE_LABELS | {"name"}
_PREPOSITIONS = _to_word_set("in en em al auf")
_NOTE_LABELS = _to_word_set(
    "definition def description note notes comment comments context example examples status pos domain category "
    "definición descripción nota notas comentario contexto ejemplo Beschreibung Kommentar Beispiel"
)
# Names that are missing from CLDR.
_EXTRA_LANGUAGE_NAMES = {"castellano": "es", "castilian": "es", "farsi": "fa"}
_EXTRA_VARIANT_NAMES = {"prc": "CN", "uk": "GB", "usa": "US", "hong kong": "HK"}
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(?:[-_][a-z0-9]{2,4}){1,2}|[a-z]{2}")
_PARENTHESISED_SUFFIX = re.compile(r"(.*?)\s*[(\[](.*)[)\]]")
_MAX_HEADING_WORDS = 6
_MAX_HEADING_LENGTH = 80
_MAX_HEADER_ROW = 10  # a title may precede the header
_SAMPLE_ROW_COUNT = 1000
_STATUS_HEADINGS = {"status", "term status", "usage status", "term info", "forbidden", "preferred"}
_DAMAGED_CODE = re.compile(r"\W*\w{0,3}\W*|\w{1,3}\W\w{1,2}|\w{2}[-_]\w{2,4}")
_ROW_ID = re.compile(r"[A-Za-z]{0,4}[-_#]?\d[\d.-]*")


def _is_note_heading(heading: str) -> bool:
    """Return whether `heading` labels a column of notes on the terms, as `Definition (English)` does."""
    return len(words := _to_word_set(heading)) <= _MAX_HEADING_WORDS and bool(words & _NOTE_LABELS)


def _get_heading_side(heading: str) -> Literal["source", "target"] | None:
    """Return the side that `heading` names, or None. `Term` alone names the source."""
    words = _to_word_set(heading)
    if not words <= _LABELS:
        return None
    return "target" if words & _TARGET_LABELS else "source" if words & (_SOURCE_LABELS | _TERM_LABELS) else None


def _has_language_label(heading: str) -> bool:
    """Return whether `heading` is like `Source language`, which may label either terms or language codes."""
    return bool(_to_word_set(heading) & _LANGUAGE_LABELS)


@lru_cache(maxsize=1024)
def _parse_heading_language(heading: str, languages: LanguagePair) -> str:
    """Return the language code of a heading such as `en-GB`, `Término en inglés` or `term_es`, or ""."""
    heading = unicodedata.normalize("NFKC", heading).casefold()
    if len(heading) > _MAX_HEADING_LENGTH or _is_note_heading(heading):
        return ""
    code = _WORD.sub(lambda word: "" if _to_word_set(word[0]) <= _LABELS else word[0], heading).strip(" _-.:*()[]")
    if _LANGUAGE_CODE.fullmatch(code):
        # Many words are also language codes, so within a longer heading only the likely codes are accepted.
        accepted_codes = Locale("en").languages if code == heading else _get_likely_languages(languages)
        if get_primary_language(code) in accepted_codes:
            return normalise_code(code)
    if abbreviated_language := _build_abbreviations(languages).get(code):
        return abbreviated_language
    if named_language := _lookup_language_name(_to_word_set(heading) - _LABELS, languages):
        return named_language
    match = _PARENTHESISED_SUFFIX.fullmatch(heading)
    if not match:
        return ""
    name_code, suffix_code = (_parse_heading_language(part, languages) for part in match.groups())
    if not name_code or get_primary_language(suffix_code) == get_primary_language(name_code):
        return suffix_code
    variant = _build_variant_names(languages).get(_to_word_set(match[2]))
    return normalise_code(f"{name_code}-{variant}") if variant else name_code


def _find_embedded_languages(heading: str, languages: LanguagePair) -> set[str]:
    """Return the languages whose names occur among other words in `heading`, as in `Approved Spanish wording`."""
    words = _to_word_set(heading)
    if len(words) > _MAX_HEADING_WORDS or _is_note_heading(heading):
        return set()
    return {get_primary_language(code) for name, code in _build_language_names(languages).items() if name <= words}


def _lookup_language_name(words: _WordSet, languages: LanguagePair) -> str:
    """Return the code of the language that `words` name, optionally with a region or a script, or ""."""
    names = _build_language_names(languages)
    if code := names.get(words) or names.get(words - _PREPOSITIONS):
        return code
    for name, code in names.items() if len(words) <= _MAX_HEADING_WORDS else ():
        if name < words:
            variants, other_words = _build_variant_names(languages), words - name
            if variant := variants.get(other_words) or variants.get(other_words - _PREPOSITIONS):
                return normalise_code(f"{code}-{variant}")
    return ""


def _get_likely_languages(languages: LanguagePair) -> _WordSet:
    return _COMMON_LANGUAGES | {*map(get_primary_language, languages)}


@lru_cache(maxsize=8)
def _build_abbreviations(languages: LanguagePair) -> dict[str, str]:
    """Map three-letter abbreviations such as `spa` and `esp` to language codes.

    They are also ordinary words, so only `languages` are included, or the common languages if one is undetermined.
    """
    candidates = _COMMON_LANGUAGES if UNDETERMINED.source in languages else {*map(get_primary_language, languages)}
    names = {
        locale.languages.get(locale.language, ""): locale.language for locale in _iter_locales(*sorted(candidates))
    }
    abbreviations = {name[:3].casefold(): language for name, language in names.items() if name}
    return abbreviations | {code: language for language in candidates for code in get_three_letter_codes(language)}


@lru_cache(maxsize=8)
def _build_language_names(languages: LanguagePair) -> dict[_WordSet, str]:
    """Map language names, in English and in `languages`, to codes. If one is undetermined, add native names."""
    names = {_to_word_set(name): code for name, code in _EXTRA_LANGUAGE_NAMES.items()}
    for locale in _iter_locales("en", *languages):
        # Skip rare languages, whose names may be common words such as "Bench" and "Even".
        entries = locale.languages.items()
        names |= {
            _to_word_set(name): normalise_code(code)
            for code, name in entries
            if len(get_primary_language(code)) == 2 or code in languages
        }
    for locale in _iter_locales(*sorted(_COMMON_LANGUAGES)) if UNDETERMINED.source in languages else ():
        names[_to_word_set(locale.languages[locale.language])] = locale.language
    return names


@lru_cache(maxsize=8)
def _build_variant_names(languages: LanguagePair) -> dict[_WordSet, str]:
    """Map the names of regions and scripts, in English and in `languages`, to their codes."""
    names: dict[_WordSet, str] = {}
    for locale in _iter_locales(*languages, "en"):
        names |= {_to_word_set(name): code for code, name in [*locale.territories.items(), *locale.scripts.items()]}
    names |= {_to_word_set(code): code for code in map(str, Locale("en").territories)}
    return names | {_to_word_set(name): code for name, code in _EXTRA_VARIANT_NAMES.items()}


def _iter_locales(*codes: str) -> Iterator[Locale]:
    for code in codes:
        with suppress(UnknownLocaleError, ValueError):
            yield Locale(get_primary_language(code))


@dataclass(frozen=True)
class ColumnLayout:
    """The indices of a table's term columns, which are None if its header names only other languages."""

    source: int | None = 0
    target: int | None = 1
    first_data_row: int = 0
    languages: list[str] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    codes: list[str] = field(default_factory=list)
    """The language code of each heading, or ""."""

    @property
    def selected_codes(self) -> list[str]:
        """The language codes of the source column and the target column."""
        return [
            self.codes[column] if self.codes and column is not None else "" for column in (self.source, self.target)
        ]

    def iter_entries(self, row: list[str]) -> Iterator[tuple[str, str, str]]:
        """Yield each `(source, target, status)` of `row`."""
        for source in self._find_filled_columns(self.source, row):
            for target in self._find_filled_columns(self.target, row):
                yield row[source], row[target], self._get_status(target, row)

    def is_ambiguous(self, rows: list[list[str]]) -> bool:
        """Return whether the term columns hold row numbers or only repeat the header, or a status precedes all
        terms.
        """
        leading_headings = self.headings[: next((column for column, code in enumerate(self.codes) if code), 0)]
        if "term info" in leading_headings:
            return True
        if self.source is None or self.target is None:
            return False
        if not self.headings:
            return _is_numbered(rows, 0) and any(any(row[2:]) for row in rows) and not _is_numbered(rows, 1)
        pairs = {entry[:2] for row in rows[self.first_data_row :] for entry in self.iter_entries(row)}
        header = rows[self.first_data_row - 1]
        return pairs == {(header[self.source], header[self.target])}

    def _find_filled_columns(self, column: int | None, row: list[str]) -> list[int]:
        """Return the non-empty columns of `row` with the heading of `column`. memoQ repeats it for each synonym."""
        if column is None:
            return []
        synonym_columns = [other for other, heading in enumerate(self.headings) if heading == self.headings[column]]
        return [other for other in synonym_columns or [column] if other < len(row) and row[other]]

    def _get_status(self, target: int, row: list[str]) -> str:
        """Return the statuses of the term in column `target`, joined by semicolons.

        A status heading that occurs once applies to the whole row, and a repeated one to the preceding term.
        """
        status_columns = [
            column for column, heading in enumerate(self.headings[: len(row)]) if heading in _STATUS_HEADINGS
        ]
        next_term_column = next(
            (column for column, code in enumerate(self.codes) if code and column > target), len(row)
        )
        return ";".join(
            self.headings[column] if row[column].lower() in ("true", "yes", "1", "x") else row[column]
            for column in status_columns
            if self.headings.count(self.headings[column]) == 1 or target < column < next_term_column
        )


def detect_columns(rows: list[list[str]], languages: LanguagePair) -> ColumnLayout:
    """Return the column layout of `rows`. Without a header, the source is first and the target second, as in OmegaT."""
    first_full_row = next(filter(_has_multiple_cells, rows), None)
    for row_number, row in enumerate(rows[:_MAX_HEADER_ROW], 1):
        headings = [cell.casefold().replace("_", " ") for cell in row]
        codes = [_parse_heading_language(cell, languages) for cell in row]
        # "No" and "ID" above numbers are not Norwegian and Indonesian.
        codes = [
            code and ("" if _is_numbered(rows[row_number:], column) else code) for column, code in enumerate(codes)
        ]
        may_be_header = row is first_full_row or not any(map(_is_entry, rows[: row_number - 1]))
        if may_be_header and find_language_pair(
            extended_codes := _add_embedded_languages(row, codes, languages), languages
        ):
            codes = extended_codes
        declared_codes = [code for code in dict.fromkeys(codes) if code]
        columns = find_language_pair(codes, languages) if len(declared_codes) > 1 else None
        by_side = _find_columns_by_side(row, codes, languages)
        # Below other entries, "original, translation" is an entry and not a header.
        if by_side and max(by_side) < 2 and any(map(_is_entry, rows[: row_number - 1])):
            by_side = None
        if columns := columns or by_side:
            return ColumnLayout(*columns, row_number, declared_codes, headings, codes)
        is_foreign = (
            may_be_header and len(declared_codes) > 1 and not _is_pair_of_acronyms(row, declared_codes, languages)
        )
        if is_foreign and not _has_script_mismatch(codes, rows[row_number:]):
            return ColumnLayout(None, None, row_number, languages=declared_codes)
    return ColumnLayout()


def get_row_codes(row: list[str], languages: LanguagePair) -> list[str]:
    """Return the language codes in the third and fourth cells of `row`."""
    return [_parse_heading_language(cell, languages) for cell in row[2:4]]


def has_row_codes(rows: list[list[str]], languages: LanguagePair) -> bool:
    """Return whether most `rows` are in DeepL's format: two terms and then their language codes, without a header."""
    data_rows = list(filter(_has_multiple_cells, rows[:_SAMPLE_ROW_COUNT]))
    return 2 * sum(len({*get_row_codes(row, languages)} - {""}) == 2 for row in data_rows) > len(data_rows)


def has_damaged_codes(rows: list[list[str]], languages: LanguagePair) -> bool:
    """Return whether `rows` resemble DeepL's format although too few of their language codes are valid."""
    data_rows = list(filter(_has_multiple_cells, rows[:_SAMPLE_ROW_COUNT]))
    has_project_code = [
        any(
            is_same_language(code, language) for code in get_row_codes(row, languages) if code for language in languages
        )
        for row in data_rows
        if len(row) > 3
    ]
    if not any(has_project_code):
        return False
    # In a table with a header these columns hold terms, which are longer than codes and rarely repeat.
    cells = [cell for row in data_rows[1:] for cell in [*row[2:4], "", ""][:2]]
    counts = Counter(cells)
    code_like_count = sum(
        bool(_DAMAGED_CODE.fullmatch(cell)) or counts[cell] > max(1, len(data_rows) / 3) for cell in cells
    )
    return 4 * code_like_count > 3 * len(cells) or 2 * sum(has_project_code[1:]) > len(data_rows) - 1


def _has_multiple_cells(row: list[str]) -> bool:
    return sum(map(bool, row)) > 1


def _is_entry(row: list[str]) -> bool:
    """Return whether `row` holds terms, and is not a title or metadata such as `Client:, Acme` or `Exported,
    2024-05-01`.
    """
    return len(row) > 1 and all(_has_letters(cell) for cell in row[:2]) and not row[0].endswith(":")


def _has_letters(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def _is_numbered(rows: list[list[str]], column: int) -> bool:
    """Return whether most cells of `column` are row IDs."""
    cells = [row[column] for row in rows if _has_multiple_cells(row) and column < len(row) and row[column]]
    return 2 * sum(bool(_ROW_ID.fullmatch(cell)) for cell in cells) > len(cells)


def _is_pair_of_acronyms(row: list[str], declared_codes: list[str], languages: LanguagePair) -> bool:
    """Return whether `row` is an entry such as `IT, TI`, whose terms are also language codes. `DE, FR` is a header."""
    likely_languages = {*_COMMON_LANGUAGES, *map(get_primary_language, languages)}
    return not set(map(get_primary_language, declared_codes)) <= likely_languages and all(
        len(cell) == 2 and cell.isupper() for cell in row[:2]
    )


def _has_script_mismatch(codes: list[str], rows: list[list[str]]) -> bool:
    """Return whether the scripts in `rows` contradict `codes`, as Latin text below `UK, RU` does."""
    for column, code in enumerate(codes[:2]):
        text = " ".join(row[column] for row in rows if column < len(row))
        if code and get_script(code) != "Latn" and _has_letters(text) and not NON_LATIN_LETTERS.search(text):
            return True
    return False


def _add_embedded_languages(row: list[str], codes: list[str], languages: LanguagePair) -> list[str]:
    """Return `codes`, with each missing project language assigned to the only cell that contains its name."""
    codes = codes.copy()
    for language in map(get_primary_language, languages):
        columns = [column for column, cell in enumerate(row) if _find_embedded_languages(cell, languages) == {language}]
        if len(columns) == 1 and not any(get_primary_language(code) == language for code in codes):
            codes[columns[0]] = codes[columns[0]] or language
    return codes


def _find_columns_by_side(row: list[str], codes: list[str], languages: LanguagePair) -> tuple[int, int] | None:
    """Return the source and target columns from headings that name sides, or None.

    If one heading names a language, as in `English, Translation`, that language determines the direction.
    """
    order = sorted(range(len(row)), key=lambda column: _has_language_label(row[column]))
    sources, targets = (
        [column for column in order if _get_heading_side(row[column]) == side] for side in ("source", "target")
    )
    if sources and targets:
        return sources[0], targets[0]
    language_columns = [column for column, code in enumerate(codes) if code]
    if len(language_columns) == 1 and (sources or targets):
        columns = language_columns[0], (sources or targets)[0]
        for language, ordered_columns in zip(languages, (columns, columns[::-1]), strict=True):
            if is_same_language(codes[language_columns[0]], language):
                return ordered_columns
    return None


def is_missing_term_column(rows: list[list[str]], languages: LanguagePair) -> bool:
    """Return whether the first row is a header with a note column in place of a term, as `English, Definition` is."""
    row = next(filter(_has_multiple_cells, rows), [])
    return sum(map(_is_note_heading, row[:2])) == 1 and any(
        _get_heading_side(cell) or _parse_heading_language(cell, languages) for cell in row
    )
