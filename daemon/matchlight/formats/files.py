"""Finds, opens and decodes input files, and formats the error messages that their readers share."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

import webencodings

from matchlight.core.errors import MatchlightError
from matchlight.text.languages import LanguagePair

PROJECT_MEMORY_NAME = "project_save.tmx"
TMX_SUFFIXES = (".tmx", ".tmx.gz", ".tmx.zip")
XLIFF_SUFFIXES = (".xlf", ".xliff", ".sdlxliff")
MEMORY_SUFFIXES = (*TMX_SUFFIXES, *XLIFF_SUFFIXES, ".po")
GLOSSARY_SUFFIXES = (".txt", ".tab", ".tsv", ".utf8", ".csv", ".tbx")
_CHUNK_BYTES = 1 << 15


class UnreadableFileError(MatchlightError):
    """The file cannot be opened or decompressed, for example while another program is writing it."""


def find_files(directory: Path, suffixes: tuple[str, ...], *, include_hidden: bool = True) -> list[Path]:
    """Return the sorted paths under `directory` that end in one of `suffixes`.

    Symbolic links are followed, and each directory is visited once. If `include_hidden` is false, directories such as
    .git are skipped.
    """
    paths: list[Path] = []
    visited = set()
    for parent, subdirectories, names in os.walk(directory, followlinks=True):
        real_path = os.path.realpath(parent)
        if real_path in visited:
            subdirectories.clear()
            continue
        visited.add(real_path)
        subdirectories[:] = sorted(name for name in subdirectories if include_hidden or not name.startswith("."))
        # macOS creates "._" files on foreign file systems, and Office creates "~$" lock files.
        paths += (
            Path(parent, name)
            for name in names
            if name.lower().endswith(suffixes) and not name.startswith(("._", "~$"))
        )
    return sorted(path for path in paths if path.is_file())


def get_file_stamp(path: Path) -> str:
    """Return a string of the size, mtime and ctime of `path`, which changes when the file does."""
    try:
        status = path.stat()
    except OSError:
        return "missing"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


@contextmanager
def open_binary(path: Path) -> Iterator[IO[bytes]]:
    """Open `path`, decompressing `.gz` and `.zip`. A failure to open or read raises `UnreadableFileError`."""
    try:
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive, _open_first_member(archive) as member:
                yield member
        elif path.name == PROJECT_MEMORY_NAME:
            # OmegaT saves this file by renaming, which fails on Windows while the file is open.
            yield io.BytesIO(path.read_bytes())
        else:
            with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
                yield cast(IO[bytes], file)
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error) as error:
        raise UnreadableFileError(f"{path.name} cannot be unpacked: {error}.") from error
    except OSError as error:
        raise UnreadableFileError(f"{path} cannot be read: {error.strerror or error}.") from error


def iter_chunks(file: IO[bytes]) -> Iterator[bytes]:
    try:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk
    except EOFError:  # treat a truncated archive like any other truncated file
        return


def read_bytes(path: Path) -> bytes:
    with open_binary(path) as file:
        return b"".join(iter_chunks(file))


def read_text(path: Path) -> str:
    """Return the text of a file in UTF-8, or in UTF-16 with a byte order mark. Raise `MatchlightError` otherwise."""
    content = read_bytes(path)
    message = f"{path.name} is not in UTF-8, nor in UTF-16 with a byte order mark. Save it again as UTF-8."
    try:
        text: str = webencodings.decode(content, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        raise MatchlightError(message) from error
    if "\0" in text:
        raise MatchlightError(message)
    return text


def _open_first_member(archive: zipfile.ZipFile) -> IO[bytes]:
    for member in archive.infolist():
        if not member.is_dir():
            try:
                return archive.open(member)
            except RuntimeError as error:  # the member is encrypted, or its compression is unsupported
                raise zipfile.BadZipFile(error) from error
    raise zipfile.BadZipFile("it holds no file")


def format_language_mismatch(
    path: Path, requested: LanguagePair, declared_codes: list[str], recovery_messages: Iterable[str] = ()
) -> str:
    message = f"{path.name} has no entry with text in both {requested.source} and {requested.target}."
    details = [f"It has: {replace_control_characters(', '.join(sorted(declared_codes)))}."] if declared_codes else []
    return " ".join([message, *details, *recovery_messages])


def format_truncation(path: Path, recovery_messages: Iterable[str]) -> str:
    return " ".join([f"{path.name} ends early, or is too damaged to be read to its end.", *recovery_messages])


def replace_control_characters(text: str) -> str:
    """Replace the C0 and C1 control characters in `text` with spaces, so that it is safe to print."""
    return text.translate(dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], " "))
