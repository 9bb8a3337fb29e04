"""Writes a pre-translation as a TMX file."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from lxml import etree

from matchlight.core.atomic import write_atomically, write_new_file
from matchlight.core.errors import MatchlightError
from matchlight.core.version import __version__
from matchlight.formats.files import PROJECT_MEMORY_NAME
from matchlight.formats.project import Project
from matchlight.formats.reader import CREATOR
from matchlight.formats.xml import XML_LANG
from matchlight.jobs.estimate import SuggestedSegment
from matchlight.jobs.pretranslation import Pretranslation
from matchlight.text.languages import LanguagePair
from matchlight.workflows.review.reviewing import format_count

_INVALID_XML_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def get_default_output_path(project: Project, files: Sequence[Path] = ()) -> Path:
    """Return a path in tm/mt, which OmegaT marks as machine output and Matchlight never learns from."""
    return project.machine_directory / f"{files[0].stem if len(files) == 1 else 'pretranslation'}.tmx"


def validate_output_path(path: Path, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Raise `MatchlightError` unless a TMX file may be written to `path`. Call this before any slow work too.

    Even with `overwrite`, none of `inputs` and no project memory is replaced.
    """
    if path.suffix.lower() != ".tmx":
        raise MatchlightError(f"The name of the file to write must end in .tmx, which {path.name} does not.")
    if path.name.lower() == PROJECT_MEMORY_NAME or path.exists() and any(map(path.samefile, inputs)):
        raise MatchlightError(f"{path} is a translation memory in use, and is never replaced. Choose another name.")
    if path.exists() and not overwrite:
        raise _create_exists_error(path)


def write_pretranslation(
    job: Pretranslation, path: Path, languages: LanguagePair, overwrite: bool, project: Project | None
) -> list[str]:
    """Write the suggestions of `job`, if there are any, and return messages for the user."""
    if not job.suggested:
        return ["No suggestion is confident enough, so nothing was written."] if job.segments else []
    write_tmx(path, job.segments, languages, overwrite)
    notes = [f"Wrote {format_count(len(job.suggested), 'suggestion', 'suggestions')} to {path}."]
    if project and path.resolve() in map(Path.resolve, project.list_memory_files()):
        notes.append("There OmegaT will show them as a translator's work. In tm/mt it would not.")
    return notes


def write_tmx(
    path: Path, segments: Iterable[SuggestedSegment], languages: LanguagePair, overwrite: bool = False
) -> None:
    """Write the `segments` that have a suggestion atomically to `path`, creating its directory."""
    validate_output_path(path, overwrite)
    content = _serialise(segments, languages)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        (write_atomically if overwrite else write_new_file)(path, content)
    except OSError as error:
        if isinstance(error, FileExistsError) and path.exists():
            raise _create_exists_error(path) from error
        raise MatchlightError(f"{path} cannot be written: {error.strerror}.") from error


def _create_exists_error(path: Path) -> MatchlightError:
    return MatchlightError(f"{path} exists. Choose another name, or add --overwrite.")


def _serialise(segments: Iterable[SuggestedSegment], languages: LanguagePair) -> bytes:
    root = etree.Element("tmx", version="1.4")
    tool_attributes = {"creationtool": "Matchlight", "creationtoolversion": __version__, "o-tmf": "Matchlight"}
    # Declare sentences, so that no reader segments the units again.
    format_attributes = {"segtype": "sentence", "datatype": "plaintext", "adminlang": "en", "srclang": languages.source}
    etree.SubElement(root, "header", tool_attributes | format_attributes)
    body = etree.SubElement(root, "body")
    for segment in segments:
        if segment.target is None:
            continue
        unit = etree.SubElement(body, "tu", creationid=CREATOR)
        etree.SubElement(unit, "prop", type="x-confidence").text = f"{segment.confidence:.2f}"
        for language, text in zip(languages, (segment.source, segment.target), strict=True):
            variant = etree.SubElement(unit, "tuv", {XML_LANG: language})
            etree.SubElement(variant, "seg").text = _INVALID_XML_CHARACTER.sub(" ", text)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)
