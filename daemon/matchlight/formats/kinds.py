"""Detects the format of a memory or term base from its content, falling back to its name."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

import webencodings

from matchlight.core.errors import MatchlightError
from matchlight.formats.files import GLOSSARY_SUFFIXES, TMX_SUFFIXES, XLIFF_SUFFIXES, iter_chunks, open_binary


class FileKind(NamedTuple):
    """A file format. For an unsupported one, `remedy` tells the user how to convert it."""

    name: str
    role: Literal["memory", "glossary"] | None = None
    """None for an unsupported format."""
    suffix: str = ""
    remedy: str = ""

    def format_rejection(self, path: Path) -> str:
        """Return the error message for a file of this kind that is unsupported or was given in the wrong role."""
        if self.role:
            return f"{path.name} is {self.name}, not a {'glossary' if self.role == 'memory' else 'memory'}."
        return f"{path.name} is {self.name}, which Matchlight does not read. {self.remedy}"


TMX = FileKind("a TMX memory", "memory", ".tmx")
XLIFF = FileKind("an XLIFF file", "memory", ".xlf")
PO = FileKind("a PO file", "memory", ".po")
TBX = FileKind("a TBX term base", "glossary", ".tbx")
TABLE = FileKind("a table", "glossary", ".csv")


def _define_unsupported(name: str, remedy: str) -> FileKind:
    return FileKind(name, remedy=remedy)


_EXPORT_AS_TMX = "Export it as TMX, into the tm folder."
_EXPORT_AS_GLOSSARY = "Export it as TBX or CSV, into the glossary folder."
_EXCEL = _define_unsupported("an Excel workbook", "Save it as “CSV UTF-8”, into the glossary folder.")
_CALC = _define_unsupported("an OpenDocument spreadsheet", "Save it as CSV in UTF-8, into the glossary folder.")
_TRADOS = _define_unsupported("a Trados memory", _EXPORT_AS_TMX)
_MULTITERM = _define_unsupported("a Trados MultiTerm term base", _EXPORT_AS_GLOSSARY)
_WORDFAST = _define_unsupported("a Wordfast memory", _EXPORT_AS_TMX)

_KIND_BY_ROOT_ELEMENT = {
    "tmx": TMX,
    "xliff": XLIFF,
    "martif": TBX,
    "tbx": TBX,
    "mtf": _MULTITERM,
    "Workbook": _EXCEL,
    "TRADOStag": _define_unsupported("a Trados TTX file", "Add it to a memory in Trados, and export that as TMX."),
    "txml": _define_unsupported("a Wordfast TXML file", "Add it to a memory in Wordfast, and export that as TMX."),
    "TS": _define_unsupported("a Qt translation file", "Save it as XLIFF or PO in Qt Linguist."),
}
_KIND_BY_PATTERN = {
    r"%\d{8}~\d{6}\t|%[^\n]*\t%Wordfast|\d{8}~\d{6}\t(?:[^\t\n]*\t){5}": _WORDFAST,
    r"<RTF Preamble>|<TrU>": _TRADOS,
    r'(?:#[^\r\n]*+\s*+)*+msg(?:id|ctxt)\s+"': PO,
}
# Databases, packages and other containers that cannot be identified by their first bytes.
_UNSUPPORTED_BY_SUFFIX = {
    (".xls", ".xlsx", ".xlsm"): _EXCEL,
    (".ods",): _CALC,
    (".numbers",): _define_unsupported("a Numbers spreadsheet", "Export it as CSV in UTF-8, into the glossary folder."),
    (".sdltm", ".tmw"): _TRADOS,
    (".sdltb",): _MULTITERM,
    (".sdlppx", ".sdlrpx"): _define_unsupported(
        "a Trados package", "Unzip it, and put its .sdlxliff files into the tm folder."
    ),
    (".mqxlz",): _define_unsupported("a packed memoQ document", "Export it as plain XLIFF, into the tm folder."),
    (".mtm",): _define_unsupported("a memoQ memory", _EXPORT_AS_TMX),
    (".dvmdb",): _define_unsupported("a Déjà Vu memory", _EXPORT_AS_TMX),
    (".dvtdb",): _define_unsupported("a Déjà Vu term base", _EXPORT_AS_GLOSSARY),
    (".mo",): _define_unsupported("a compiled gettext catalogue", "Put its PO file into the tm folder."),
    (".lang",): _define_unsupported("a Mozilla language file", "Convert it to PO."),
}
_SUPPORTED_BY_SUFFIX = {
    TMX_SUFFIXES: TMX,
    XLIFF_SUFFIXES: XLIFF,
    (".po", ".pot"): PO,
    (".tbx",): TBX,
    GLOSSARY_SUFFIXES: TABLE,
}
_ROOT_ELEMENT = re.compile(
    r"(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^\[>]*(?:\[.*?]\s*)?>\s*)*+<(?:[\w.-]+:)?(\w+)[\s/>]", re.S
)
_CALC_SIGNATURE = "mimetypeapplication/vnd.oasis.opendocument.spreadsheet"  # the first member, never compressed
_TABLE_SAMPLE_LINES = 20


def detect_kind(path: Path) -> FileKind | None:
    """Return the kind of `path`. A damaged or plain text file is classified by its suffix."""
    return detect_kind_by_content(path) or detect_kind_by_name(path)


def detect_kind_by_name(path: Path) -> FileKind | None:
    return _lookup_suffix(path, _SUPPORTED_BY_SUFFIX)


def detect_kind_by_content(path: Path) -> FileKind | None:
    """Return the kind of `path`, or None unless it is clearly a memory or a term base."""
    head = _read_head(path)
    if head.startswith("PK\x03\x04"):
        if _CALC_SIGNATURE in head[:200]:
            return _CALC
        return _detect_archive_kind(path) or _lookup_suffix(path, _UNSUPPORTED_BY_SUFFIX)
    if (root := _ROOT_ELEMENT.match(head)) and root[1] in _KIND_BY_ROOT_ELEMENT:
        return _KIND_BY_ROOT_ELEMENT[root[1]]
    by_pattern = next((kind for pattern, kind in _KIND_BY_PATTERN.items() if re.match(pattern, head)), None)
    return by_pattern or _lookup_suffix(path, _UNSUPPORTED_BY_SUFFIX) or (TABLE if _is_table(path, head) else None)


def _read_head(path: Path) -> str:
    """Return the first chunk of `path`, or "" if it is unreadable. Only ASCII is certain to be decoded correctly."""
    with suppress(MatchlightError), open_binary(path) as file:
        text: str = webencodings.decode(next(iter_chunks(file), b""), "utf-8")[0]
        return text.replace("\0", "").lstrip()  # UTF-16 may lack a byte order mark
    return ""


def _detect_archive_kind(path: Path) -> FileKind | None:
    with suppress(OSError, ValueError, RuntimeError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return _EXCEL if any(name.startswith("xl/workbook.") for name in archive.namelist()) else None
    return None


def _lookup_suffix(path: Path, kinds: dict[tuple[str, ...], FileKind]) -> FileKind | None:
    return next((kind for suffixes, kind in kinds.items() if path.name.lower().endswith(suffixes)), None)


def _is_table(path: Path, head: str) -> bool:
    lines = [line.strip() for line in head.splitlines() if line.strip() and not line.startswith("#")]
    lines = lines[:_TABLE_SAMPLE_LINES]
    has_tabs = 2 * sum("\t" in line for line in lines) > len(lines)
    return bool(lines) and detect_kind_by_name(path) == TABLE and (has_tabs or path.suffix.lower() == ".csv")
