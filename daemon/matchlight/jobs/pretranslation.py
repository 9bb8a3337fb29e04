"""Pre-translates all the segments of a job."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from matchlight.api.advisor import Advisor
from matchlight.core.errors import MatchlightError
from matchlight.core.progress import ProgressCallback, ignore_progress
from matchlight.jobs import tuning
from matchlight.jobs.estimate import (
    Calibration,
    Estimate,
    HeldOutBlock,
    SuggestedSegment,
    Trial,
    run_trials,
    select_held_out_blocks,
    suggest_segment,
)
from matchlight.jobs.sources import validate_segment_count
from matchlight.workflows.batches import choose_process_count, map_with_advisor


@dataclass(frozen=True)
class Pretranslation:
    """The suggestions and the estimate for a job."""

    segments: list[SuggestedSegment]
    """Each distinct source once, in order of first occurrence."""
    estimate: Estimate

    @property
    def suggested(self) -> list[SuggestedSegment]:
        return [segment for segment in self.segments if segment.target is not None]

    @property
    def problems(self) -> list[str]:
        return list(dict.fromkeys(problem for segment in self.segments for problem in segment.problems))


def pretranslate(
    sources: Sequence[str],
    advisor: Advisor,
    *,
    min_confidence: float = tuning.MIN_CONFIDENCE,
    reopen: Callable[[], Advisor] | None = None,
    jobs: int | None = None,
    progress: ProgressCallback = ignore_progress,
) -> Pretranslation:
    """Suggest a translation for each of `sources` and estimate the remaining effort. No file is written.

    If `reopen` is given, the work runs in `jobs` processes, each of which calls it to open the same memory. An
    exception raised by `progress` cancels the work.
    """
    if isinstance(sources, str):
        raise MatchlightError("The sources must be a list of segments, not one text.")
    if not 0 <= min_confidence <= 1:
        raise MatchlightError("The least confidence must be from 0 to 1.")
    validate_segment_count(len(sources))
    source_counts = Counter(filter(None, map(str.strip, sources)))
    # Skip calibration with MT services: the memory is never sent to them, and trials without drafts would mislead.
    blocks = (
        [] if advisor.evidence.has_services else select_held_out_blocks(advisor.memory.snapshot, len(source_counts))
    )
    items: list[str | HeldOutBlock] = [*source_counts]
    for index, block in enumerate(blocks):
        items.insert(index * len(items) // len(blocks), block)  # spread evenly over the processes
    jobs = jobs or choose_process_count(
        len(source_counts) + len(blocks) * tuning.TRIALS_PER_BLOCK, tuning.MIN_SEGMENTS_PER_PROCESS
    )
    segments, trials = list[SuggestedSegment](), list[Trial]()
    for result in map_with_advisor("Pre-translating", _process_item, items, advisor, reopen, jobs, progress):
        if isinstance(result, SuggestedSegment):
            segments.append(
                result if result.is_confident(min_confidence) else replace(result, target=None, confidence=0.0)
            )
        else:
            trials += result
    return Pretranslation(
        segments, Estimate.from_segments(segments, source_counts, Calibration.from_trials(trials, min_confidence))
    )


def _process_item(advisor: Advisor, item: str | HeldOutBlock) -> SuggestedSegment | list[Trial]:
    return suggest_segment(advisor, item) if isinstance(item, str) else run_trials(advisor, item)
