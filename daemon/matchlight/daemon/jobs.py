"""A project's long-running jobs. Each runs in its own low-priority process, so that it does not delay advice."""

import threading
from collections import deque
from collections.abc import Callable
from pathlib import Path

import msgspec

from matchlight.core.errors import MatchlightError
from matchlight.daemon.ipc import ChildProcess
from matchlight.daemon.messages import Evaluate, Message, Pretranslate
from matchlight.jobs.sources import validate_segment_count

PROGRESS_WAIT_SECONDS = 0.25
MAX_UNSAVED_COMMITS = 300
"""More commits than a translator makes between two of OmegaT's saves."""
INTERRUPTED_MESSAGE = "The work was interrupted. Start it again."


class JobManager:
    """Runs one job at a time. A job waits until `get_learning_progress` returns None."""

    def __init__(self, get_learning_progress: Callable[[], Message | None]) -> None:
        self._get_learning_progress = get_learning_progress
        self._commits: deque[tuple[str, str | None, str | None]] = deque(maxlen=MAX_UNSAVED_COMMITS)
        self._partial_sources: dict[str, list[str]] = {}
        self._job: _Job | None = None
        self._lock = threading.Lock()

    def record_commit(self, source: str, target: str | None, replaces: str | None) -> None:
        """Record a commit for replay in a job, which reads the memory from the cache and so lacks unsaved commits."""
        with self._lock:
            self._commits.append((source, target, replaces))

    def pretranslate(self, request: Pretranslate, model_path: Path | None) -> Message:
        """Accumulate the sources of `request`, and start the job once `request.total` of them have arrived."""
        validate_segment_count(request.total)
        with self._lock:
            sources = self._partial_sources.get(request.job, []) if request.first else []
            if request.first != len(sources) or request.first + len(request.sources) > request.total:
                raise MatchlightError(INTERRUPTED_MESSAGE)
            sources += request.sources
            self._partial_sources = {request.job: sources} if len(sources) < request.total else {}
            if not self._partial_sources:
                complete_request = msgspec.structs.replace(request, sources=sources)
                self._start_job(
                    complete_request, {"commits": list(self._commits), "model": model_path and str(model_path)}
                )
        return {}

    def evaluate(self, request: Evaluate) -> Message:
        with self._lock:
            self._start_job(request, {})
        return {}

    def get_progress(self, job_id: str) -> Message:
        """Return the job's progress, result or error, waiting up to `PROGRESS_WAIT_SECONDS` for it to finish."""
        job = self._job
        if not job or job.id != job_id:
            raise MatchlightError(INTERRUPTED_MESSAGE)
        job.finished.wait(PROGRESS_WAIT_SECONDS)
        return job.state

    def cancel(self, job_id: str) -> Message:
        with self._lock:
            self._partial_sources.pop(job_id, None)
            if self._job and self._job.id == job_id:
                self._job.cancel()
                self._job = None
        return {}

    def _start_job(self, request: Pretranslate | Evaluate, context: Message) -> None:
        if not Path(request.output).is_absolute():
            raise MatchlightError("The file to write needs its whole path.")
        if self._job and not self._job.finished.is_set():
            raise MatchlightError("Matchlight is still at another job in this project. Wait for it, or cancel it.")
        self._job = _Job(request.job, context | {"request": msgspec.to_builtins(request)}, self._get_learning_progress)


class _Job:
    """One job's process. `state` is the current reply to a `job` request."""

    def __init__(self, job_id: str, job_message: Message, get_learning_progress: Callable[[], Message | None]) -> None:
        self.id, self.finished = job_id, threading.Event()
        self.state: Message = {"stage": "Starting", "done": 0.0}
        self._child = ChildProcess("job_main", low_priority=True)
        threading.Thread(target=self._run, args=(job_message, get_learning_progress), name="job", daemon=True).start()

    def cancel(self) -> None:
        self.finished.set()
        self._child.stop()

    def _run(self, job_message: Message, get_learning_progress: Callable[[], Message | None]) -> None:
        # Wait for learning to finish, or the job would learn the same files again.
        while (progress := get_learning_progress()) and not self.finished.is_set():
            self.state = {"stage": "Learning from your memory", "done": progress["done"]}
            self.finished.wait(PROGRESS_WAIT_SECONDS)
        if not self.finished.is_set():
            self._child.send(job_message)
        outcome = {"error": INTERRUPTED_MESSAGE}
        for message in self._child.read_messages():
            if "stage" in message:
                self.state = message
            else:
                outcome = {"error": message["refusal"]} if "refusal" in message else message
                self._child.stop()
        self.state = outcome
        self.finished.set()
