"""Reads and writes glossaries in OmegaT's tab-separated text, in CSV and in TBX."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, filterfalse, product
from pathlib import Path

from lxml import etree

from matchlight.core.atomic import write_atomically
from matchlight.core.errors import MatchlightError
from matchlight.formats import kinds
from matchlight.formats.files import format_language_mismatch, format_truncation, read_text
from matchlight.formats.glossary_columns import (
    detect_columns,
    get_row_codes,
    has_damaged_codes,
    has_row_codes,
    is_missing_term_column,
)
from matchlight.formats.xml import XML_LANG, Element, XmlStream, get_language
from matchlight.text.languages import LanguagePair, find_language_pair, normalise_code
from matchlight.text.scripts import has_expected_scripts

_FORBIDDEN_STATUS = re.compile(
    r"(?:^|;)(?:deprecated|superseded|notrecommended|forbidden|obsolete|nonterm|donotuse|prohibited|rejected|banned)"
)

_OMEGAT_HEADER = "# Glossary in tab-separated format -*- coding: utf-8 -*-\n"
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')
_QUOTED_MULTILINE_CELL = re.compile(r'(?<![^\t\n])"(?:[^"\t]|"")*"(?![^\t\n])')
_QUOTED_CELL_WITH_TABS = re.compile(r'(?<![^\t\n])"[^"\s][^"]*+(?<=\S)"(?![^\t\n])')
_NUMBER_SIGN_HEADER = re.compile(r'^#[,;\t].*\n(?=\s*"?\d)', re.MULTILINE)
_SAMPLE_LINES = 200
_STATUS_CATEGORIES = {"administrativestatus", "normativeauthorization", "usagestatus", "termstatus", "status"}


@dataclass
class GlossaryContent:
    """The term pairs of a glossary, with diagnostics from reading it."""

    pairs: list[tuple[str, str]] = field(default_factory=list)
    skipped_count: int = 0
    languages: list[str] = field(default_factory=list)
    """The language codes that the file declares, in file order."""
    recovery_messages: list[str] = field(default_factory=list)
    truncated: bool = False
    forbidden: list[tuple[str, str]] = field(default_factory=list)
    """Pairs whose translation must not be used. They are not in `pairs`."""
    preferred: set[tuple[str, str]] = field(default_factory=set)
    """The subset of `pairs` that the file marks as preferred."""

    def add(self, source: str, target: str, status: str) -> None:
        """Add a pair according to `status`, which holds the translation's statuses separated by semicolons."""
        status = re.sub(r"[\s_-]", "", status.lower())
        (self.forbidden if _FORBIDDEN_STATUS.search(status) else self.pairs).append((source, target))
        if re.search("(?:^|;)preferred", status):
            self.preferred.add((source, target))

    def find_problem(self, path: Path, requested: LanguagePair) -> str | None:
        """Return a message if the glossary is truncated or has no pair in the `requested` languages, and otherwise
        None.
        """
        if self.truncated:
            return format_truncation(path, self.recovery_messages)
        if self.skipped_count and not self.pairs and not self.forbidden:
            return format_language_mismatch(path, requested, self.languages, self.recovery_messages)
        return None


def read_glossary_content(path: Path | str, languages: LanguagePair) -> GlossaryContent:
    """Read the glossary at `path` in `languages`, and return its normalised terms with diagnostics."""
    path = Path(path)
    kind = kinds.detect_kind(path) or kinds.TABLE
    if kind.role != "glossary":
        raise MatchlightError(kind.format_rejection(path))
    glossary = _read_tbx(path, languages) if kind == kinds.TBX else _read_table(path, languages)
    pairs = [(_normalise_term(source), _normalise_term(target)) for source, target in glossary.pairs]
    glossary.pairs = [pair for pair in pairs if all(pair)]
    glossary.skipped_count += len(pairs) - len(glossary.pairs)
    glossary.forbidden = [(_normalise_term(source), _normalise_term(target)) for source, target in glossary.forbidden]
    glossary.preferred = {(_normalise_term(source), _normalise_term(target)) for source, target in glossary.preferred}
    return glossary


def read_glossary(path: Path | str, languages: LanguagePair) -> list[tuple[str, str]]:
    """Return a glossary's `(source, target)` pairs. Raise `MatchlightError` if it is truncated or in other
    languages.
    """
    glossary = read_glossary_content(path, languages)
    if problem := glossary.find_problem(Path(path), languages):
        raise MatchlightError(problem)
    return glossary.pairs


def write_glossary(path: Path | str, entries: Iterable[tuple[str, str, str]], languages: LanguagePair) -> None:
    """Write `(source, target, comment)` entries as TBX, CSV or OmegaT's tab-separated text, by the suffix of `path`."""
    path = Path(path)
    rows = [
        (_normalise_term(source), _normalise_term(target), _normalise_term(comment))
        for source, target, comment in entries
    ]
    rows = [row for row in rows if row[0] and row[1]]
    content = _serialise_tbx(rows, languages) if _is_tbx(path) else _serialise_table(rows, path)
    try:
        write_atomically(path, content)
    except OSError as error:
        raise MatchlightError(f"{path} cannot be written: {error.strerror}.") from error


def _is_tbx(path: Path) -> bool:
    return path.suffix.lower() == ".tbx"


def _normalise_term(text: str) -> str:
    """Return `text` in NFC with single spaces, and without characters that are unsafe in XML or in a terminal."""
    if not text.isprintable():
        text = "".join(" " if unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" else c for c in text)
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _read_table(path: Path, languages: LanguagePair) -> GlossaryContent:
    """Read a glossary in OmegaT's tab-separated format, or in CSV. Raise `MatchlightError` if its columns are
    ambiguous.
    """
    text = io.StringIO(read_text(path), newline=None).read()
    lines = list(io.StringIO(_rewrite_number_sign_header(text, languages)))
    try:
        rows = _parse_csv_rows(lines) if _is_csv(path) or _has_only_semicolons(lines) else _parse_tab_rows(lines)
    except csv.Error as error:
        raise MatchlightError(f"{path.name} cannot be read as CSV: {error}. Look for a stray quote.") from error
    rows = [[cell.strip() for cell in row] for row in rows if any(map(str.strip, row))]
    if rows and all(len(row) < 2 for row in rows):
        raise MatchlightError(
            f"{path.name} has only one column. A term and its translation need a tab between them, "
            "or a comma in a file whose name ends in .csv."
        )
    if has_row_codes(rows, languages):
        return _read_rows_with_codes(rows, languages)
    columns = detect_columns(rows, languages)
    if columns.is_ambiguous(rows) or (not columns.first_data_row and is_missing_term_column(rows, languages)):
        raise MatchlightError(
            f"It is not clear which columns of {path.name} hold the terms. Add a first row that names their "
            "languages, and put each status after its term."
        )
    if has_damaged_codes(rows, languages):
        raise MatchlightError(
            f"It is not clear which columns of {path.name} hold the terms. Its third and fourth seem to be language "
            "codes, as in DeepL's glossaries, but most are damaged or missing. Correct them, or remove both columns."
        )
    glossary = GlossaryContent(languages=columns.languages)
    for row in rows[columns.first_data_row :]:
        previous_count = len(glossary.pairs)
        for entry in columns.iter_entries(row):
            if has_expected_scripts(entry[:2], columns.selected_codes, languages):
                glossary.add(*entry)
        glossary.skipped_count += len(glossary.pairs) == previous_count
    return glossary


def _read_rows_with_codes(rows: list[list[str]], languages: LanguagePair) -> GlossaryContent:
    """Read a table in DeepL's format, in which each row ends in the language codes of its two terms."""
    glossary, declared_codes = GlossaryContent(), dict[str, None]()
    for row in rows:
        codes = get_row_codes(row, languages)
        declared_codes |= dict.fromkeys(filter(None, codes))
        columns = find_language_pair(codes, languages)
        if columns and has_expected_scripts(
            [row[column] for column in columns], [codes[column] for column in columns], languages
        ):
            glossary.pairs.append((row[columns[0]], row[columns[1]]))
        elif len(row) > 3 and not all(codes) and row is not rows[0] and not glossary.recovery_messages:
            glossary.recovery_messages = ["Rows with a damaged or missing language code were skipped."]
    glossary.skipped_count, glossary.languages = len(rows) - len(glossary.pairs), list(declared_codes)
    return glossary


def _is_comment(line: str) -> bool:
    """Return whether `line` is a comment, or Excel's separator declaration, such as `sep=;`."""
    return line.startswith(("#", "sep="))


def _rewrite_number_sign_header(text: str, languages: LanguagePair) -> str:
    """Replace the `#` of a header such as `#, English, Spanish` with `No.`, so that it is not read as a comment."""
    line = _NUMBER_SIGN_HEADER.search(text)
    if line and detect_columns([re.split('[,;\t"]+', line[0].strip())], languages).first_data_row:
        return f"{text[: line.start()]}No.{text[line.start() + 1 :]}"
    return text


def _is_csv(path: Path) -> bool:
    return path.suffix.lower() == ".csv"


def _has_only_semicolons(lines: list[str]) -> bool:
    return all(";" in line and "\t" not in line for line in lines if line.strip() and not _is_comment(line))


def _parse_tab_rows(lines: list[str]) -> list[list[str]]:
    """Parse tab-separated `lines`. As in OmegaT, a quote is literal, unless a spreadsheet has quoted a whole cell."""
    text = _QUOTED_MULTILINE_CELL.sub(lambda cell: cell[0].replace("\n", " "), "".join(lines))
    return [[*map(_unquote_cell, _split_tab_cells(line))] for line in text.split("\n") if not _is_comment(line)]


def _split_tab_cells(line: str) -> list[str]:
    """Split `line` at tabs. A tab inside a quoted cell is not a separator, unless only one cell would remain."""
    cells = _QUOTED_CELL_WITH_TABS.sub(lambda cell: cell[0].replace("\t", " "), line).split("\t")
    return cells if len(cells) > 1 else line.split("\t")


def _unquote_cell(cell: str) -> str:
    quoted = _QUOTED_CELL.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _parse_csv_rows(lines: list[str]) -> list[list[str]]:
    """Detect the separator and parse `lines` strictly, so that an unclosed quote cannot silently consume the rest."""
    separator = max("\t;,", key=lambda separator: _score_separator(separator, lines[:_SAMPLE_LINES]))
    return _split_csv(lines, separator, strict=True)


def _score_separator(separator: str, lines: list[str]) -> tuple[int, bool, int, int]:
    """Return a sort key: lines split, then consistency with the quotes, uniform width and earliest occurrence."""
    widths = [len(row) for row in _split_csv(lines, separator, strict=False) if len(row) > 1]
    try:
        fits_quotes = bool(_split_csv(lines, separator, strict=True))
    except csv.Error:
        fits_quotes = False
    return len(widths), fits_quotes, -len(set(widths)), -"".join(filterfalse(_is_comment, lines)).find(separator)


def _split_csv(lines: list[str], separator: str, *, strict: bool) -> list[list[str]]:
    """Parse `lines` as CSV. Comments are skipped only at the start of a row, never inside a quoted cell."""
    line_iterator = iter(lines)
    return [
        next(csv.reader(chain([line], line_iterator), delimiter=separator, skipinitialspace=True, strict=strict))
        for line in filterfalse(_is_comment, line_iterator)
    ]


def _serialise_table(rows: Iterable[tuple[str, str, str]], path: Path) -> bytes:
    cells = [[_escape_cell(cell) for cell in row] for row in rows]
    if not _is_csv(path):
        return (_OMEGAT_HEADER + "".join("\t".join(row).rstrip("\t") + "\n" for row in cells)).encode()
    content = io.StringIO()
    csv.writer(content, quoting=csv.QUOTE_ALL).writerows(cells)
    return content.getvalue().encode("utf-8-sig")  # Excel needs the byte order mark to detect UTF-8


def _escape_cell(cell: str) -> str:
    """Prefix a space if a spreadsheet would run `cell` as a formula or OmegaT would skip it as a comment.

    OmegaT trims the space when it reads the file.
    """
    return f" {cell}" if cell.startswith(tuple('=+-@#"')) else cell


def _read_tbx(path: Path, languages: LanguagePair) -> GlossaryContent:
    """Read a glossary in TBX 2008, which OmegaT supports, or in TBX version 3."""
    glossary = GlossaryContent()
    declared_codes: dict[str, None] = {}
    stream = XmlStream(path, "a TBX file", roots=("martif", "tbx"), names=("termEntry", "conceptEntry"))
    for entry in stream:
        sections = _group_terms_by_language(entry)
        declared_codes |= dict.fromkeys(filter(None, sections))
        previous_count = len(glossary.pairs)
        if indices := find_language_pair(list(sections), languages):
            sources, targets = (list(sections.values())[index] for index in indices)
            # Only the target's status matters: a deprecated source term may still occur in a text.
            for (source, _), (target, status) in product(sources, targets):
                if has_expected_scripts((source, target), [list(sections)[index] for index in indices], languages):
                    glossary.add(source, target, status)
        glossary.skipped_count += len(glossary.pairs) == previous_count
    glossary.languages = list(declared_codes)
    glossary.recovery_messages, glossary.truncated = stream.recovery_messages, stream.truncated
    return glossary


def _group_terms_by_language(entry: Element) -> dict[str, list[tuple[str, str]]]:
    """Return the `(term, status)` pairs of a TBX `entry`, by language code."""
    sections: dict[str, list[tuple[str, str]]] = {}
    for section in entry.iter("{*}langSet", "{*}langSec"):
        terms = sections.setdefault(normalise_code(get_language(section)), [])
        for term in section.iter("{*}term"):
            text = "".join(term.itertext())
            if text.strip() and "\ufffd" not in text:
                terms.append((text, _read_status(term)))
    return sections


def _read_status(term: Element) -> str:
    """Return the statuses of `term`, joined by semicolons.

    The data category is a note's `type` attribute in DCA style, and its element name in DCT style.
    """
    values = []
    for note in (note for sibling in term.itersiblings() for note in sibling.iter("{*}*")):
        category = (note.get("type") or str(note.tag).rpartition("}")[2].rpartition(":")[2]).lower()
        value = (note.text or "").strip()
        if category in _STATUS_CATEGORIES:
            values.append(value)
        elif category in ("forbidden", "preferred") and value.lower() == "true":
            values.append(category)
    return ";".join(values)


def _serialise_tbx(rows: Iterable[tuple[str, str, str]], languages: LanguagePair) -> bytes:
    def append_nested(parent: Element, *names: str) -> Element:
        for name in names:
            parent = etree.SubElement(parent, name)
        return parent

    root = etree.Element("martif", {"type": "TBX", XML_LANG: normalise_code(languages.source)})
    append_nested(root, "martifHeader", "fileDesc", "sourceDesc", "p").text = "Exported by Matchlight"
    body = append_nested(root, "text", "body")
    for number, (source, target, comment) in enumerate(rows, 1):
        entry = etree.SubElement(body, "termEntry", id=f"t{number}")
        if comment:
            append_nested(entry, "note").text = comment
        for language, term in zip(languages, (source, target), strict=True):
            append_nested(
                etree.SubElement(entry, "langSet", {XML_LANG: normalise_code(language)}), "tig", "term"
            ).text = term
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)
