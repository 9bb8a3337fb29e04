"""Finds translation memory files, and selects the reader for each."""

from collections.abc import Iterable
from pathlib import Path

from matchlight.core.errors import MatchlightError
from matchlight.formats import kinds
from matchlight.formats.files import MEMORY_SUFFIXES, find_files
from matchlight.formats.po import PoReader
from matchlight.formats.reader import MemoryReader
from matchlight.formats.tmx import TmxReader
from matchlight.formats.xliff import XliffReader
from matchlight.text.languages import LanguagePair

_READERS: dict[kinds.FileKind, type[MemoryReader]] = {
    kinds.TMX: TmxReader,
    kinds.XLIFF: XliffReader,
    kinds.PO: PoReader,
}


def open_memory(path: Path, languages: LanguagePair) -> MemoryReader:
    """Return a reader for `path`. An unknown format is read as TMX, and a known non-memory format is rejected."""
    kind = kinds.detect_kind(path) or kinds.TMX
    if kind not in _READERS:
        raise MatchlightError(kind.format_rejection(path))
    return _READERS[kind](path, languages)


def find_memory_files(paths: Iterable[Path | str]) -> list[Path]:
    """Return the files in `paths` and the memories under the directories in `paths`, without duplicates.

    A tm/mt directory holds machine output, and is skipped unless it is itself in `paths`.
    """
    files: list[Path] = []
    for path in map(Path, paths):
        if not path.exists():
            raise MatchlightError(f"{path} does not exist.")
        memory_paths = _find_human_memories(path) if path.is_dir() else [path]
        if not memory_paths:
            raise MatchlightError(f"{path} holds no translation memory ({', '.join(MEMORY_SUFFIXES)}).")
        files += memory_paths
    return list({file.resolve(): file for file in files}.values())


def _find_human_memories(directory: Path) -> list[Path]:
    name = directory.resolve().name
    files = find_files(directory, MEMORY_SUFFIXES)
    return [file for file in files if "/tm/mt/" not in f"/{name}/{file.relative_to(directory).as_posix()}".lower()]
