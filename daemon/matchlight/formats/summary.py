"""Summarises memory and glossary files, and reports the files in a project that cannot be read."""

import re
from collections import deque
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path

from matchlight.core.errors import MatchlightError
from matchlight.formats import kinds
from matchlight.formats.files import format_truncation, get_file_stamp
from matchlight.formats.glossary import read_glossary_content
from matchlight.formats.memories import open_memory
from matchlight.formats.project import Project
from matchlight.text.languages import UNDETERMINED, LanguagePair, is_same_language

SAMPLE_COUNT = 3
_UNDETERMINED_CODE = UNDETERMINED.source
# Backups, hidden files, partial downloads and templates are not reported.
_IGNORED_NAME = re.compile(r"^\.|~$|\.(?:bak\d*|backup|old|orig|tmp|newfile|part|crdownload|pot)$", re.IGNORECASE)
_DIRECTORY_BY_ROLE = {"memory": "tm", "glossary": "glossary"}


def describe_unread_files(project: Project) -> list[tuple[Path, str]]:
    """Return each memory or term base in `project` that is not read, with a message on how to make it usable."""
    messages = []
    for path, role in project.list_unread_files().items():
        if not _IGNORED_NAME.search(path.name) and (kind := _detect_kind_cached(path, get_file_stamp(path))):
            messages.append((path, _format_unread_message(path, kind, role)))
    return messages


@lru_cache(maxsize=4096)
def _detect_kind_cached(path: Path, stamp: str) -> kinds.FileKind | None:
    """Detect the kind of `path`. The daemon polls every second, so the result is cached until `stamp` changes."""
    return kinds.detect_kind_by_content(path)


def _format_unread_message(path: Path, kind: kinds.FileKind, role: str) -> str:
    if not kind.role:
        return kind.format_rejection(path)
    steps = [] if kind.role == role else [f"move it to the {_DIRECTORY_BY_ROLE[kind.role]} folder"]
    if kinds.detect_kind_by_name(path) != kind:
        steps.append("unzip it" if path.suffix.lower() in (".zip", ".gz") else f"end its name in {kind.suffix}")
    return f"{path.name} is {kind.name}, and is not read. To use it, {' and '.join(steps)}."


@dataclass
class FileSummary:
    """What one file contains. The field names are the JSON output of `matchlight inspect`."""

    file: str
    kind: str | None = None
    units: int = 0
    skipped: int = 0
    languages: list[str] = field(default_factory=list)
    pair: LanguagePair | None = None
    """The languages of `units` and `samples`."""
    recovered: list[str] = field(default_factory=list)
    truncated: bool = False
    samples: list[tuple[str, str]] = field(default_factory=list)
    problem: str | None = None
    """Why some or all of the file cannot be used."""


def summarise_file(path: Path, languages: LanguagePair = UNDETERMINED, role: str | None = None) -> FileSummary:
    """Read all of `path`, in `role` or else as its detected kind. Errors are reported in `problem`, not raised.

    An undetermined language in `languages` is replaced by the first one that the file declares.
    """
    summary = _read_summary(path, languages, role)
    if (inferred := _infer_languages(languages, summary)) != languages:
        summary = _read_summary(path, inferred, role)
    summary.languages.sort()
    return summary


def summarise_project(project: Project) -> list[FileSummary]:
    return [
        *(summarise_file(path, project.languages, "memory") for path in project.list_memory_files()),
        *(summarise_file(path, project.languages, "glossary") for path in project.list_glossary_files()),
        *(FileSummary(str(path), problem=message) for path, message in describe_unread_files(project)),
    ]


def _infer_languages(languages: LanguagePair, summary: FileSummary) -> LanguagePair:
    explicit_codes = [code for code in languages if code != _UNDETERMINED_CODE]
    other_codes = [
        code for code in summary.languages if not any(is_same_language(code, explicit) for explicit in explicit_codes)
    ]
    if len(other_codes) < languages.count(_UNDETERMINED_CODE):  # a PO file names only its target
        return languages
    return LanguagePair(*(other_codes.pop(0) if code == _UNDETERMINED_CODE else code for code in languages))


def _read_summary(path: Path, languages: LanguagePair, role: str | None) -> FileSummary:
    kind = kinds.detect_kind(path)
    summary = FileSummary(str(path), kind.name if kind else None, pair=languages)
    try:
        if (role or (kind and kind.role)) == "glossary":
            _read_glossary(path, languages, summary)
        else:
            _read_memory(path, languages, summary)
    except MatchlightError as error:
        summary.problem = str(error)
    return summary


def _read_glossary(path: Path, languages: LanguagePair, summary: FileSummary) -> None:
    glossary = read_glossary_content(path, languages)
    summary.units, summary.samples = len(glossary.pairs), glossary.pairs[:SAMPLE_COUNT]
    summary.skipped, summary.languages = glossary.skipped_count, glossary.languages
    summary.recovered, summary.truncated = glossary.recovery_messages, glossary.truncated
    summary.problem = glossary.find_problem(path, languages)


def _read_memory(path: Path, languages: LanguagePair, summary: FileSummary) -> None:
    reader = open_memory(path, languages)
    try:
        pairs = iter(reader)
        summary.samples += islice(pairs, SAMPLE_COUNT)
        deque(pairs, maxlen=0)
        summary.problem = format_truncation(path, reader.recovery_messages) if reader.truncated else None
    finally:
        summary.units, summary.skipped = reader.unit_count, reader.skipped_count
        summary.languages = list(reader.declared_languages)
        summary.recovered, summary.truncated = reader.recovery_messages, reader.truncated
