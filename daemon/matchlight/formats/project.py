"""Reads an OmegaT project directory by OmegaT's rules."""

import errno
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from matchlight.core.errors import MatchlightError
from matchlight.formats.files import GLOSSARY_SUFFIXES, MEMORY_SUFFIXES, PROJECT_MEMORY_NAME, find_files
from matchlight.text.languages import LanguagePair, normalise_code

PROJECT_FILE = "omegat.project"
_MACHINE_DIRECTORY = "mt"
_OTHER_LANGUAGES_DIRECTORY = "tmx2source"


@dataclass(frozen=True)
class Project:
    """The languages and directories of an OmegaT project."""

    directory: Path
    languages: LanguagePair
    tm_directory: Path
    glossary_directory: Path
    segment_sentences: bool = True
    """Whether the project's segments are sentences rather than paragraphs."""

    @property
    def memory_path(self) -> Path:
        """The file in which OmegaT saves the project's translations."""
        return self.directory / "omegat" / PROJECT_MEMORY_NAME

    @property
    def machine_directory(self) -> Path:
        return self.tm_directory / _MACHINE_DIRECTORY

    def list_memory_files(self) -> list[Path]:
        """Return the project's memory and then those in `tm_directory`, except machine output and other languages."""
        project_memory = self.memory_path
        others = [
            path
            for path in find_files(self.tm_directory, MEMORY_SUFFIXES)
            if path != project_memory
            and self._get_tm_subdirectory(path) not in (_MACHINE_DIRECTORY, _OTHER_LANGUAGES_DIRECTORY)
        ]
        return [project_memory, *others] if project_memory.is_file() else others

    def list_glossary_files(self) -> list[Path]:
        return find_files(self.glossary_directory, GLOSSARY_SUFFIXES)

    def list_unread_files(self) -> dict[Path, str]:
        """Map each file with an unsupported suffix in the tm and glossary directories to its directory's role."""
        excluded = (_MACHINE_DIRECTORY, _OTHER_LANGUAGES_DIRECTORY)
        tm_paths = [
            path
            for path in find_files(self.tm_directory, ("",), include_hidden=False)
            if self._get_tm_subdirectory(path) not in excluded
        ]
        glossary_paths = find_files(self.glossary_directory, ("",), include_hidden=False)
        supported = {path for path in tm_paths if path.name.lower().endswith(MEMORY_SUFFIXES)}
        supported |= {path for path in glossary_paths if path.name.lower().endswith(GLOSSARY_SUFFIXES)}
        roles = dict.fromkeys(tm_paths, "memory") | dict.fromkeys(glossary_paths, "glossary")
        return {path: role for path, role in roles.items() if path not in supported}

    def list_text_files(self) -> tuple[list[Path], list[Path]]:
        """Return the user's monolingual text files in the source language, and those in the target language."""
        directory = self.directory / "matchlight"
        return find_files(directory / "source-text", (".txt",)), find_files(directory / "target-text", (".txt",))

    def is_machine_origin(self, origin: str) -> bool:
        """Return whether a match that OmegaT took from the file `origin` is unreviewed machine output."""
        if not origin or "\0" in origin:
            return False
        # If OmegaT opened the project by a relative path, `origin` is relative to an unknown working directory.
        path = Path(origin.replace("\\", "/"))
        if not path.is_absolute():
            name = self.tm_directory.name
            return f"/{name}/{_MACHINE_DIRECTORY}/".lower() in f"/{name}/{path.as_posix()}".lower()
        tm_directory = os.path.realpath(self.tm_directory)
        return any(
            parent.name.lower() == _MACHINE_DIRECTORY and Path(os.path.realpath(parent.parent)) == Path(tm_directory)
            for parent in path.parents
        )

    def _get_tm_subdirectory(self, path: Path) -> str:
        return path.relative_to(self.tm_directory).parts[0].lower()


def read_project(directory: Path | str) -> Project:
    """Read the project in `directory`, which may also be the path of its omegat.project file."""
    from matchlight.formats.xml import XmlStream  # imported lazily, so that the idle daemon does not load lxml

    directory = _resolve_path(Path(directory))
    if directory.name == PROJECT_FILE and not directory.is_dir():
        directory = directory.parent
    file = directory / PROJECT_FILE
    _check_macos_access(directory)
    if not os.path.isfile(file):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        raise MatchlightError(f"{directory} is not an OmegaT project: it has no {PROJECT_FILE}.")
    names = ("source_lang", "target_lang", "tm_dir", "glossary_dir", "sentence_seg")
    stream = XmlStream(file, "an OmegaT project file", roots=("omegat",), names=names)
    # Use nothing from a damaged file: partial settings could name the wrong directories.
    fields = {
        str(element.tag).rpartition("}")[2]: (element.text or "").strip() for element in stream if not stream.damaged
    }
    if stream.damaged:
        raise MatchlightError(" ".join([f"{file} is damaged.", *stream.recovery_messages]))
    if not (fields.get("source_lang") and fields.get("target_lang")):
        raise MatchlightError(f"{file} does not name both languages. Set them in OmegaT, under Project > Properties.")

    def resolve_subdirectory(field: str, default: str) -> Path:
        name = fields.get(field, "").replace("\\", "/")
        return _resolve_path(directory / (default if name in ("", "__DEFAULT__") else name))

    languages = LanguagePair(normalise_code(fields["source_lang"]), normalise_code(fields["target_lang"]))
    segment_sentences = fields.get("sentence_seg") not in ("false", "0")
    return Project(
        directory,
        languages,
        resolve_subdirectory("tm_dir", "tm"),
        resolve_subdirectory("glossary_dir", "glossary"),
        segment_sentences,
    )


def _check_macos_access(directory: Path) -> None:
    """Raise `MatchlightError` if macOS privacy protection denies access to `directory`.

    It applies to Documents, Desktop, Downloads and other volumes until the user has consented.
    """
    try:
        os.scandir(directory).close()
    except OSError as error:
        if sys.platform == "darwin" and error.errno == errno.EPERM:
            raise MatchlightError(
                f"macOS does not let Matchlight read {directory}. In System Settings > Privacy & Security > "
                "Files & Folders, allow it for Python, OmegaT and Terminal. Then open the project again."
            ) from error


def _resolve_path(path: Path) -> Path:
    return Path(os.path.realpath(path))
