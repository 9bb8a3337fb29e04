"""Reads the untranslated segments of a job's files."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

import regex

from matchlight.core import limits
from matchlight.core.errors import MatchlightError
from matchlight.formats import kinds
from matchlight.formats.files import read_text
from matchlight.formats.memories import open_memory
from matchlight.formats.po import PoReader
from matchlight.formats.project import Project
from matchlight.formats.xliff import XliffReader
from matchlight.text.atoms import TAG
from matchlight.text.languages import LanguagePair
from matchlight.text.sentences import split_sentences

_TAG = regex.compile(TAG)
_TEXT_SUFFIXES = (".txt", ".txt1", ".txt2", ".utf8", "")


def untranslated_segments(paths: Iterable[Path], languages: LanguagePair, by_sentences: bool = True) -> list[str]:
    """Return the untranslated segments of `paths` in order, with repetitions. A text file has a paragraph per line."""
    segments: list[str] = []
    for path in paths:
        for text in _read_untranslated_texts(path, languages):
            segments += split_sentences(text, languages.source) if by_sentences else filter(None, [text.strip()])
            validate_segment_count(len(segments))
    return segments


def exclude_translated(segments: list[str], project: Project) -> list[str]:
    """Return the `segments` that are not in the memory of `project`. OmegaT does not update source files."""
    if not project.memory_path.is_file():
        return segments
    translated = {_normalise_tags(source) for source, _ in open_memory(project.memory_path, project.languages)}
    return [segment for segment in segments if _normalise_tags(segment) not in translated]


def _normalise_tags(text: str) -> str:
    """Replace each tag with `<>`, because OmegaT's filters name the same tags differently."""
    return unicodedata.normalize("NFC", _TAG.sub("<>", text).strip())


def validate_segment_count(segment_count: int) -> None:
    if segment_count > limits.MAX_JOB_SEGMENTS:
        raise MatchlightError(f"The job has more than {limits.MAX_JOB_SEGMENTS:,} segments, which is the limit.")


def _read_untranslated_texts(path: Path, languages: LanguagePair) -> list[str]:
    kind = kinds.detect_kind(path)
    if kind == kinds.PO:
        return PoReader(path, languages).read_untranslated()
    if kind == kinds.XLIFF:
        return XliffReader(path, languages, tagged=True).read_untranslated()
    if kind in (None, kinds.TABLE) and path.suffix.lower() in _TEXT_SUFFIXES:
        return read_text(path).splitlines()
    raise MatchlightError(f"{path.name} cannot be pre-translated. Give a text (.txt), PO or XLIFF file.")
