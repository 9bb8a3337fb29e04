"""Keeps a project's memory in sync with its files, and tracks the revisions and progress that `status` reports."""

import contextlib
import logging
import math
import random
import threading
import time
from pathlib import Path

from matchlight.daemon.ipc import ChildProcess
from matchlight.daemon.messages import Message, describe_error
from matchlight.formats.files import TMX_SUFFIXES, get_file_stamp
from matchlight.memory.cache import FileProblem, MemoryCache
from matchlight.memory.cleanup import TemporaryCache
from matchlight.memory.memory import Memory
from matchlight.text.languages import LanguagePair

log = logging.getLogger(__name__)

INITIAL_RETRY_SECONDS = 1
MAX_RETRY_SECONDS = 1800


class Revisions:
    """A project's revision counters and learning progress, on which a `status` request can wait."""

    def __init__(self) -> None:
        # Start at random, so that a client does not mistake a new worker's revision for the previous worker's.
        self.revision = random.randrange(1 << 30)
        self.checks_revision = self.revision
        self.learning_progress: Message | None = None
        self._condition = threading.Condition()

    def invalidate_advice(self) -> None:
        with self._condition:
            self.revision += 1
            self._condition.notify_all()

    def invalidate_checks(self) -> None:
        """Signal that any segment may have new findings. Not called for a commit, to avoid rechecking them all."""
        with self._condition:
            self.invalidate_advice()
            self.checks_revision = self.revision

    def set_learning_progress(self, stage: str, fraction: float) -> None:
        with self._condition:
            self.learning_progress = {"stage": stage, "done": fraction}
            self._condition.notify_all()

    def finish_learning(self) -> None:
        with self._condition:
            self.learning_progress = None
            self.invalidate_checks()

    def wait_for_change(self, revision: float, timeout_seconds: float) -> None:
        """Wait up to `timeout_seconds` for a revision other than `revision`, or for new learning progress."""
        with self._condition:
            progress = self.learning_progress
            self._condition.wait_for(
                lambda: self.revision != revision or self.learning_progress != progress, timeout_seconds
            )


def read_file_stamps(files: list[Path]) -> dict[Path, str]:
    return {file: get_file_stamp(file) for file in files}


class MemoryUpdater:
    """Keeps `memory` in sync with `files`, by running a learner process and reloading the cache.

    `memory` is usable immediately: it holds the cached content until learning replaces that.
    """

    def __init__(
        self,
        cache_key: str,
        languages: LanguagePair,
        files: list[Path],
        revisions: Revisions,
        split_sentences: bool = True,
    ) -> None:
        self.memory = Memory()
        self.file_problems: list[FileProblem] = []
        self._has_excluded_entries: dict[str, bool] = {}
        self._cache_key = cache_key
        self._languages = languages
        self._split_sentences = split_sentences
        self._revisions = revisions
        self._error_message: str | None = None
        self._retry_seconds = INITIAL_RETRY_SECONDS
        self._retry_time = math.inf
        self._temporary_cache: TemporaryCache | None = None
        self._temporary_cache_warning: str | None = None
        self._thread: threading.Thread | None = None
        self._learner: ChildProcess | None = None
        self._closed = False
        self._polled_stamps = read_file_stamps(files)
        self._learned_stamps = self._polled_stamps
        cache = self._load_cache()
        is_stale = bool(files or len(self.memory)) and not cache.is_current(files)
        self.is_initial_build = is_stale and not len(self.memory)
        """Whether the files are being learned and there is no cached memory to use in the meantime."""
        if is_stale:
            self._start_learning(files)

    @property
    def problems(self) -> list[str]:
        return [problem for problem in [self._error_message or self._temporary_cache_warning] if problem]

    @property
    def files_with_exclusions(self) -> set[str]:
        """The names of the files from which OmegaT may offer entries that are not learned.

        A file that has not been read yet is included unless it is a TMX.
        """
        files, exclusions = self._polled_stamps, self._has_excluded_entries
        return {file.name for file in files if exclusions.get(str(file), not file.name.lower().endswith(TMX_SUFFIXES))}

    def poll_files(self, files: list[Path]) -> None:
        """Start learning if `files` have changed or a retry is due. Call it periodically.

        Learning starts only when the stamps equal those of the previous call, so that no partly written file is read.
        """
        previous_stamps, self._polled_stamps = self._polled_stamps, read_file_stamps(files)
        is_due = self._polled_stamps != self._learned_stamps or time.monotonic() > self._retry_time
        if is_due and self._polled_stamps == previous_stamps and not (self._thread and self._thread.is_alive()):
            self._learned_stamps = self._polled_stamps
            self._start_learning(files)

    def close(self) -> None:
        self._closed = True
        if self._learner:
            self._learner.kill()
        if self._thread:
            self._thread.join()
        self._remove_temporary_cache()

    def _load_cache(self) -> MemoryCache:
        """Load the cache into `memory`, and return it."""
        cache_directory = self._temporary_cache.directory if self._temporary_cache else None
        cache = MemoryCache(self._cache_key, self._languages, cache_directory, segment_sentences=self._split_sentences)
        self.file_problems = cache.load(self.memory)
        self._has_excluded_entries = {file.path: file.has_omitted_translations for file in cache.files}
        # A file that appeared truncated is read again when its cached units expire, and then keeps only what it
        # contains.
        self._retry_time = time.monotonic() + cache.expires_at - time.time() if cache.expires_at else math.inf
        return cache

    def _start_learning(self, files: list[Path]) -> None:
        self._revisions.set_learning_progress("Reading", 0.0)
        self._thread = threading.Thread(target=self._learn, args=(files,), name="learning", daemon=True)
        self._thread.start()

    def _learn(self, files: list[Path]) -> None:
        """Learn `files` and reload the cache. After a failure, schedule a retry with exponential backoff."""
        start_time = time.monotonic()
        try:
            outcome = self._run_learner(files)
            if outcome.get("disk") and self._switch_to_temporary_cache(outcome["refusal"]):
                outcome = self._run_learner(files)
            self._error_message = outcome.get("refusal")
            if not self._error_message:
                self._load_cache()
        except Exception as error:
            self._error_message = describe_error(error)
        elapsed_seconds = time.monotonic() - start_time
        if self._error_message:
            log.warning("Learning stopped after %.1f s", elapsed_seconds)
            self._retry_time = time.monotonic() + self._retry_seconds
            self._retry_seconds = min(4 * self._retry_seconds, MAX_RETRY_SECONDS)
            if not len(self.memory):
                self._remove_temporary_cache()
        else:
            log.info("Learned %d files in %.1f s: %d units", len(files), elapsed_seconds, len(self.memory))
            self._retry_seconds = INITIAL_RETRY_SECONDS
        self.is_initial_build = False
        self._revisions.finish_learning()

    def _run_learner(self, files: list[Path]) -> Message:
        """Run a learner process on `files`, forward its progress, and return its final message."""
        outcome = {"refusal": "Learning was interrupted, and will start again."}
        learner = self._learner = ChildProcess("learner_main", low_priority=True)
        if self._closed:
            learner.kill()
        cache_directory = self._temporary_cache and str(self._temporary_cache.directory)
        job = {
            "key": self._cache_key,
            "languages": self._languages,
            "sentences": self._split_sentences,
            "folder": cache_directory,
        }
        learner.send(job | {"files": [*map(str, files)]})
        for message in learner.read_messages():
            if "stage" in message:
                self._revisions.set_learning_progress(message["stage"], message["done"])
            else:
                outcome = message
                learner.stop()
        return outcome

    def _switch_to_temporary_cache(self, reason: str) -> bool:
        """Use the temporary directory, possibly on another disk, until `close`. Return whether it switched."""
        if self._temporary_cache is None:
            with contextlib.suppress(OSError):
                self._temporary_cache = TemporaryCache()
                self._temporary_cache_warning = (
                    f"{reason} It will have to be learned again when the project is next opened."
                )
                return True
        return False

    def _remove_temporary_cache(self) -> None:
        if self._temporary_cache:
            self._temporary_cache.remove()
        self._temporary_cache = self._temporary_cache_warning = None
