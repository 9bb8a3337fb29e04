"""Checks every unit of some memories in parallel, and gives each unit with findings a verdict.

The fields of the result classes are those of `matchlight check --json`.
"""

from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Literal, get_args

from matchlight.advice import Finding, Side
from matchlight.api.advisor import Advisor
from matchlight.core.errors import MatchlightError
from matchlight.core.progress import ProgressCallback, ignore_progress
from matchlight.formats.files import format_truncation
from matchlight.formats.memories import open_memory
from matchlight.memory.snapshot import UnitDefect
from matchlight.memory.units import Unit, compute_digest
from matchlight.text.languages import LanguagePair
from matchlight.text.shortcuts import is_shortcut
from matchlight.text.tokens import tokenize
from matchlight.workflows.batches import choose_process_count, map_with_advisor

Verdict = Literal["misaligned", "wrong", "untranslated", "doubtful"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
"""Worst first."""
REJECTED_VERDICTS = VERDICTS[:-1]
"""The verdicts of the units that a cleaned copy omits."""
HEADINGS: dict[Verdict, str] = {
    "misaligned": "Probably misaligned",
    "wrong": "Probably wrong",
    "untranslated": "Probably untranslated",
    "doubtful": "Worth a look",
}
_MIN_WRONG_CONFIDENCE = 0.95
"""A unit is probably wrong if a finding about its meaning has this confidence."""
_MIN_UNTRANSLATED_WORDS = 2
"""A single unchanged word is too often a name or a loanword to reject its unit."""
_MIN_UNTRANSLATED_FRACTION = 0.7
"""A unit is untranslated if findings of that kind cover this fraction of its target."""
_UNITS_PER_PROCESS = 400
"""Starting a process takes about as long as checking a third of this many units."""
_DEFECT_MESSAGES: dict[UnitDefect, str] = {
    "misaligned": "The target seems to translate another text: few of its words match those of the source.",
    "untranslated": "The target seems to be left in the source language.",
}
_TERMINOLOGY_KINDS = ("glossary", "term")
"""A translation with only these kinds of finding still has the meaning of its source."""


@dataclass
class EntryLocation:
    file: str
    entry: int
    """The 1-based index of the `tu` element in the file."""


@dataclass
class ReviewedUnit:
    """A distinct unit with findings. `places` lists all its occurrences."""

    source: str
    target: str
    places: list[EntryLocation]
    verdict: Verdict
    findings: list[Finding]
    """At least one, worst first."""

    def split_by_findings(self, side: Side) -> Iterator[tuple[str, bool]]:
        """Yield the text of `side` in runs, each with whether a finding covers it. Whole-unit verdicts mark nothing."""
        text = self.source if side == "source" else self.target
        marked_mask = [False] * len(text)
        for finding in self.findings if self.verdict not in ("misaligned", "untranslated") else []:
            if finding.side == side:
                marked_mask[finding.start : finding.end] = [True] * (finding.end - finding.start)
        for is_marked, run in groupby(zip(text, marked_mask, strict=True), itemgetter(1)):
            yield "".join(character for character, _ in run), is_marked


@dataclass
class Review:
    """The result of checking `files`."""

    files: list[str]
    checked: int
    """The number of distinct units."""
    skipped: int
    """The number of entries that lack one of the languages, or are too long."""
    problems: list[str]
    """A message for each file that could not be read completely."""
    units: list[ReviewedUnit]
    """The units with findings, worst first."""

    def count_verdicts(self) -> dict[Verdict, int]:
        """Return the number of units with each verdict that occurs."""
        return Counter(unit.verdict for unit in self.units)

    def select_units(self, verdicts: Container[Verdict]) -> set[tuple[str, str]]:
        return {(unit.source, unit.target) for unit in self.units if unit.verdict in verdicts}

    def summarize(self) -> str:
        parts = [f"{count:,} {HEADINGS[verdict].lower()}" for verdict, count in self.count_verdicts().items()]
        skipped = f" Skipped {format_count(self.skipped, 'entry', 'entries')}: too long, or not in both languages."
        breakdown = ", ".join(parts) or "no findings"
        return f"Checked {format_count(self.checked, 'unit', 'units')}: {breakdown}.{skipped if self.skipped else ''}"


def review_files(
    files: Sequence[Path],
    advisor: Advisor,
    reopen: Callable[[], Advisor],
    jobs: int | None = None,
    progress: ProgressCallback = ignore_progress,
    sentences: bool = True,
    is_dismissed: Callable[[Finding, str, str], bool] = lambda *_: False,
) -> Review:
    """Check every distinct unit of `files` with `advisor`, which has learned them.

    Each worker process calls `reopen` to map the same cache. `is_dismissed` takes a finding, its source and its target.
    """
    locations, skipped, problems = _read_units(files, advisor.languages, sentences)
    units = list(locations)
    jobs = jobs or choose_process_count(len(units), _UNITS_PER_PROCESS)
    unit_findings = map_with_advisor("Checking", _check_unit, units, advisor, reopen, jobs, progress)

    reviewed, defects = [], advisor.memory.snapshot.get_defects([compute_digest(unit) for unit in units])
    for (source, target), findings, defect in zip(units, unit_findings, defects, strict=True):
        findings = apply_defect(findings or [], defect, target)
        if findings := [finding for finding in findings if not is_dismissed(finding, source, target)]:
            reviewed.append(
                ReviewedUnit(source, target, locations[source, target], decide_verdict(findings, target), findings)
            )
    reviewed.sort(key=lambda unit: (VERDICTS.index(unit.verdict), -unit.findings[0].confidence))
    too_long_count = unit_findings.count(None)
    return Review(list(map(str, files)), len(units) - too_long_count, skipped + too_long_count, problems, reviewed)


def _read_units(
    files: Sequence[Path], languages: LanguagePair, sentences: bool
) -> tuple[dict[Unit, list[EntryLocation]], int, list[str]]:
    """Return the locations of each distinct unit, the number of skipped entries, and messages about damaged files."""
    locations: dict[Unit, list[EntryLocation]] = {}
    skipped_count, problems = 0, []
    for path in files:
        reader, name = None, str(path)
        try:
            reader = open_memory(path, languages)
            for unit in reader.iter_segments(sentences):
                locations.setdefault(unit, []).append(EntryLocation(name, reader.unit_count + reader.skipped_count))
            if reader.truncated:
                problems.append(format_truncation(path, reader.recovery_messages))
            elif reader.recovery_messages and reader.skipped_count:
                problems.append(
                    " ".join([f"{path.name} is damaged, and entries were skipped.", *reader.recovery_messages])
                )
        except MatchlightError as error:
            problems.append(str(error))
        skipped_count += reader.skipped_count if reader else 0
    return locations, skipped_count, problems


def _check_unit(advisor: Advisor, unit: Unit) -> list[Finding] | None:
    """Return the findings for `unit`, or None if it exceeds the limits."""
    try:
        return advisor.check(*unit)
    except MatchlightError:
        return None


def format_count(count: int, singular: str, plural: str) -> str:
    return f"{count:,} {singular if count == 1 else plural}"


def apply_defect(findings: list[Finding], defect: UnitDefect | None, target: str) -> list[Finding]:
    """Replace `findings` with one for the whole-unit `defect`, if there is one, as word-level ones are then noise."""
    if defect is None or defect == "untranslated" and not _is_text(target):
        return findings
    return [Finding(defect, "target", 0, len(target), _DEFECT_MESSAGES[defect])]


def decide_verdict(findings: list[Finding], target: str) -> Verdict:
    """Return the verdict for a unit with `findings`. It is "doubtful" unless a confident one concerns meaning."""
    confident = [finding for finding in findings if finding.confidence >= _MIN_WRONG_CONFIDENCE]
    if any(finding.kind == "misaligned" for finding in confident):
        return "misaligned"
    untranslated_length = sum(finding.end - finding.start for finding in confident if finding.kind == "untranslated")
    if untranslated_length >= _MIN_UNTRANSLATED_FRACTION * len(target):
        return "untranslated" if _is_text(target) else "doubtful"
    return "wrong" if any(finding.kind not in _TERMINOLOGY_KINDS for finding in confident) else "doubtful"


def _is_text(target: str) -> bool:
    segment = tokenize(target)
    return sum(word.isalpha() for word in segment.words) >= _MIN_UNTRANSLATED_WORDS and not is_shortcut(segment)
