"""Converts OmegaT's matches to matches and drafts, classifying each by the files that it comes from.

OmegaT does not flag machine output, nor all the entries that Matchlight excludes: unfinished ones and those in another
language.
"""

from collections.abc import Sequence
from pathlib import Path

import regex

from matchlight.advice import Draft
from matchlight.core import limits
from matchlight.daemon.learning import MemoryUpdater
from matchlight.daemon.messages import SegmentRequest
from matchlight.engine.context import RequestMatch, TrustStatus
from matchlight.formats.files import TMX_SUFFIXES
from matchlight.formats.project import Project
from matchlight.formats.reader import CREATOR
from matchlight.memory.memory import Memory
from matchlight.memory.units import Unit, compute_digest
from matchlight.text.atoms import TAG
from matchlight.text.languages import LanguagePair
from matchlight.text.punctuation import SENTENCE_TERMINATORS
from matchlight.text.sentences import split_in_order

MT_DIRECTORY_ORIGIN = "tm/mt"

_TAG = regex.compile(TAG)
_SENTENCE_TERMINATOR = regex.compile(f"[{''.join(SENTENCE_TERMINATORS)}]")
_NON_WORD_CHARACTER = regex.compile(r"\W")
# A match concatenated from several sentences has their file names joined with commas. The project's own name is empty.
_ORIGIN_SEPARATOR = regex.compile(r"(?<=^|\.\w{1,9},?),")


def is_excluded_entry(pair: Unit, memory: Memory, languages: LanguagePair) -> bool:
    """Return whether `memory` lacks `pair`, both as a whole and sentence by sentence.

    The comparison tolerates OmegaT's different tags, whitespace and paragraph segmentation.
    """
    if _is_learned(pair, memory, languages):
        return False
    sentences = split_in_order(*pair, languages)
    return len(sentences) == 1 or not all(_is_learned(sentence, memory, languages) for sentence in sentences)


def _is_learned(pair: Unit, memory: Memory, languages: LanguagePair) -> bool:
    """Return whether `pair` is a unit of `memory`, or consecutive whole sentences of one.

    A paragraph with equal sentence counts stays whole if its pairing is in doubt, so no sentence of it counts.
    """
    if compute_digest(pair) in memory.complete_snapshot:
        return True
    source, target = map(_normalize_for_comparison, pair)
    for unit in memory.search(_TAG.sub("", pair[0])):
        unit_source, unit_target = map(_normalize_for_comparison, (unit.source, unit.target))
        if (source, target) == (unit_source, unit_target):
            return True
        if (
            source in unit_source
            and target in unit_target
            and len(split_in_order(unit.source, unit.target, languages)) == 1
        ):
            return True
    return False


def _normalize_for_comparison(text: str) -> str:
    """Return the word characters of `text`, with a full stop on both sides of each possible sentence."""
    sentences = (_NON_WORD_CHARACTER.sub("", sentence) for sentence in _SENTENCE_TERMINATOR.split(_TAG.sub("", text)))
    return f".{'.'.join(filter(None, sentences))}."


def build_matches(
    request: SegmentRequest, project: Project, updater: MemoryUpdater | None
) -> list[RequestMatch] | None:
    """Return the matches of `request` with the trust status that their origins give, or None if it has no matches."""
    if request.matches is None:
        return None
    files_with_exclusions = updater.files_with_exclusions if updater else set()
    matches = []
    for match in request.matches:
        pair, origins = (match.source, match.target), match.origins or ()
        file_names = {_get_memory_file_name(file, project) for file in _split_first_origin(origins)}
        status: TrustStatus = "trusted"
        if match.fuzzy or match.foreign:
            status = "fuzzy" if match.fuzzy else "foreign"
        elif (
            is_machine_output(origins, project) or match.creator == CREATOR and not _is_revised(pair, project, updater)
        ):
            status = "machine"
        elif (
            updater
            and file_names & files_with_exclusions
            and is_excluded_entry(pair, updater.memory, project.languages)
        ):
            status = "excluded"
        matches.append(RequestMatch(*pair, status))
    return matches


def _is_revised(pair: Unit, project: Project, updater: MemoryUpdater | None) -> bool:
    """Return whether a pre-translated entry has been changed since. It keeps its creator, but is learned only then."""
    return updater is not None and _is_learned(pair, updater.memory, project.languages)


def find_pretranslations(request: SegmentRequest) -> list[str]:
    """Return the targets of Matchlight's own pre-translations of the source of `request`."""
    return [
        match.target
        for match in request.matches or ()
        if match.creator == CREATOR and match.source.split() == request.source.split()
    ]


def build_drafts(request: SegmentRequest, project: Project) -> list[Draft]:
    """Return the drafts of `request`, followed by its exact matches from tm/mt.

    Fuzzy and foreign matches are skipped, because they translate something else. So are Matchlight's own
    pre-translations: they are not independent evidence, and would inflate the suggestion's confidence.
    """
    drafts = [Draft(draft.text, draft.origin) for draft in request.drafts or ()]
    drafts += [
        Draft(match.target, MT_DIRECTORY_ORIGIN)
        for match in request.matches or ()
        if match.source.split() == request.source.split()
        and not (match.fuzzy or match.foreign or match.creator == CREATOR)
        and is_machine_output(match.origins or (), project)
    ]
    return drafts[: limits.MAX_DRAFTS]


def is_machine_output(origins: Sequence[str], project: Project) -> bool:
    """Return whether any file in the first of `origins` is under the project's tm/mt."""
    return any(project.is_machine_origin(file) and not _is_source_file(file) for file in _split_first_origin(origins))


def _split_first_origin(origins: Sequence[str]) -> list[str]:
    """Return the file names in `origins[0]`.

    As in OmegaT, only the first origin counts: once the translator has accepted a match, that origin is the project.
    """
    return _ORIGIN_SEPARATOR.split(origins[0]) if origins else []


def _get_memory_file_name(origin: str, project: Project) -> str | None:
    """Return the file name of `origin`, or None for a bilingual source file, which may share a memory's name."""
    path = Path(origin.replace("\\", "/"))
    return path.name if path.is_absolute() or project.tm_directory.name in path.parts else None


def _is_source_file(origin: str) -> bool:
    """Return whether `origin` is under source/mt. OmegaT's path for source/mt/a.po is `mt/a.po`."""
    name = origin.lower()
    return name.startswith(("mt/", "mt\\")) and not name.endswith(TMX_SUFFIXES)
