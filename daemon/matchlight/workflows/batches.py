"""Maps a function over many items, in several processes."""

import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import chain
from multiprocessing import get_context, parent_process
from typing import TypeVar

from matchlight.api.advisor import Advisor
from matchlight.core.errors import MatchlightError
from matchlight.core.progress import ProgressCallback, ignore_progress

Item = TypeVar("Item")
Result = TypeVar("Result")
BATCH_SIZE = 50
DEFAULT_MAX_PROCESSES = 8
"""The limit if the user gives no `--jobs`."""
_worker_advisor: Advisor
"""Set once in each worker process."""


@dataclass(frozen=True)
class WorkerPool:
    """Maps functions in `jobs` processes, or in this one if `jobs` is 1, and reports to `progress`."""

    jobs: int = 1
    progress: ProgressCallback = ignore_progress

    def map(
        self,
        stage: str,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        initializer: Callable[[], None] | None = None,
    ) -> list[Result]:
        """Return `function` of each of `items`, in order, reporting progress under the name `stage`.

        `function` must seed its own random numbers, so that `jobs` changes no result. Each new process calls
        `initializer` first. Processes are spawned on every platform, because Windows cannot fork.
        """
        self.progress(stage, 0)
        results = []
        with ExitStack() as stack:
            if self.jobs > 1:
                pool = ProcessPoolExecutor(self.jobs, get_context("spawn"), _initialize_process, (initializer,))
                stack.callback(pool.shutdown, cancel_futures=True)
            try:
                for result in pool.map(function, items) if self.jobs > 1 else map(function, items):
                    results.append(result)
                    self.progress(stage, len(results) / len(items))
            except BrokenExecutor as error:
                raise MatchlightError("A process was stopped, perhaps for lack of memory. Try --jobs 1.") from error
        return results


def _initialize_process(initializer: Callable[[], None] | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C ends a worker without a traceback
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if initializer:
        initializer()


def _exit_with_parent() -> None:
    """Exit when the parent does. A pool's worker would otherwise block for ever after its parent was killed."""
    if parent := parent_process():
        parent.join()
        os._exit(1)


def map_with_advisor(
    stage: str,
    function: Callable[[Advisor, Item], Result],
    items: Sequence[Item],
    advisor: Advisor,
    reopen: Callable[[], Advisor] | None,
    jobs: int,
    progress: ProgressCallback,
) -> list[Result]:
    """Return `function(advisor, item)` for each of `items`, in batches and in up to `jobs` processes.

    `function` and `reopen` must be picklable. Each worker calls `reopen` to map the cache that `advisor` has filled. If
    `reopen` is None, everything runs in this process.
    """
    batches = [items[start : start + BATCH_SIZE] for start in range(0, len(items), BATCH_SIZE)]
    if reopen and min(jobs, len(batches)) > 1:
        workers, initializer = WorkerPool(min(jobs, len(batches)), progress), partial(_open_worker_advisor, reopen)
        return list(chain(*workers.map(stage, partial(_process_batch, function), batches, initializer)))
    return list(
        chain(*WorkerPool(1, progress).map(stage, lambda batch: [function(advisor, item) for item in batch], batches))
    )


def choose_process_count(item_count: int, items_per_process: int) -> int:
    """Return the default number of processes: one for each `items_per_process`, limited by the available cores."""
    core_count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(min(core_count, DEFAULT_MAX_PROCESSES, item_count // items_per_process), 1)


def _open_worker_advisor(reopen: Callable[[], Advisor]) -> None:
    global _worker_advisor
    _worker_advisor = reopen()


def _process_batch(function: Callable[[Advisor, Item], Result], batch: Sequence[Item]) -> list[Result]:
    return [function(_worker_advisor, item) for item in batch]
