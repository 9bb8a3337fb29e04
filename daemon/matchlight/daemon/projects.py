"""The open projects, their clients and their worker processes.

Each project has its own worker, so projects never block each other, closing one releases all of its memory, and the
daemon never loads the engine.
"""

import contextlib
import itertools
import logging
import os
import queue
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from matchlight.core.errors import MatchlightError
from matchlight.daemon import messages
from matchlight.daemon.ipc import ChildProcess
from matchlight.daemon.messages import WorkerRequest

log = logging.getLogger(__name__)

CLIENT_TIMEOUT_SECONDS = 60.0
MAX_OPEN_PROJECTS = 20
REQUEST_TIMEOUT_SECONDS = 60.0
INTERRUPTED_MESSAGE = "Matchlight was interrupted. It will carry on with the next request."


class Worker:
    """The daemon's handle on a worker process, which may process several requests concurrently."""

    def __init__(self, timeout_seconds: float = REQUEST_TIMEOUT_SECONDS) -> None:
        self.is_stopped = False
        self._timeout_seconds = timeout_seconds
        self._child = ChildProcess("worker_main")
        self._request_ids = itertools.count()
        self._pending_replies: dict[int, queue.SimpleQueue[str]] = {}
        self._failure_reply = messages.build_error_reply(INTERRUPTED_MESSAGE)
        threading.Thread(target=self._dispatch_replies, name="replies", daemon=True).start()

    def send_request(self, request: WorkerRequest) -> str:
        """Return the JSON reply to `request`, or an error reply if the worker exits or times out."""
        request_id = next(self._request_ids)
        reply_queue = self._pending_replies[request_id] = queue.SimpleQueue()
        try:
            if self.is_stopped:
                return self._failure_reply
            self._child.send({"number": request_id, "request": msgspec.to_builtins(request)})
            return reply_queue.get(timeout=self._timeout_seconds)
        except queue.Empty:
            log.error("A worker hung on %s", type(request).__name__)
            self.stop()
            return self._failure_reply
        finally:
            del self._pending_replies[request_id]

    def stop(self) -> None:
        self._child.stop()
        self._fail_pending_requests()

    def _dispatch_replies(self) -> None:
        for message in self._child.read_messages():
            if "refusal" in message:
                self._failure_reply = messages.build_error_reply(message["refusal"])
            elif reply_queue := self._pending_replies.get(message["number"]):
                reply_queue.put(message["reply"])
        self._fail_pending_requests()

    def _fail_pending_requests(self) -> None:
        self.is_stopped = True
        for reply_queue in self._pending_replies.copy().values():
            reply_queue.put(self._failure_reply)


@dataclass
class _WorkerLease:
    """A worker, and the monotonic time of the last request from each of its clients."""

    worker: Worker
    last_request_times: dict[str, float] = field(default_factory=dict)


class ProjectRegistry:
    """Maps projects to workers. A worker stops when all of its clients have closed the project or timed out."""

    def __init__(self, client_timeout_seconds: float = CLIENT_TIMEOUT_SECONDS) -> None:
        self._client_timeout_seconds = client_timeout_seconds
        self._leases: dict[Path | None, _WorkerLease] = {}  # None: the spare worker, which has no project yet
        self._condition = threading.Condition()
        self.opened_or_closed = threading.Event()
        threading.Thread(target=self._run_expiry_loop, name="release", daemon=True).start()

    def list_directories(self) -> list[Path]:
        with self._condition:
            return [directory for directory in self._leases if directory]

    def start_spare_worker(self) -> None:
        """If there is no worker, start one, so that it loads the engine while OmegaT is still starting."""
        with self._condition, contextlib.suppress(OSError):
            if not self._leases:
                self._leases[None] = _WorkerLease(Worker(), {"": time.monotonic()})
                self._condition.notify()

    def open(self, project: str, client: str) -> Worker:
        """Register a request from `client`, and return the worker of `project`, starting one if none is running."""
        directory = Path(project)
        # Checked outside the lock, because a network drive can be slow.
        if directory not in self._leases and not (directory.is_absolute() and os.path.isdir(directory)):  # noqa: PTH112
            raise MatchlightError("The project's folder cannot be found.")
        with self._condition:
            lease = self._leases.get(directory)
            if lease is None:
                if len(self._leases) >= MAX_OPEN_PROJECTS:
                    raise MatchlightError(f"Too many projects are open: the limit is {MAX_OPEN_PROJECTS}.")
                lease = self._leases[directory] = _WorkerLease(self._acquire_worker())
                self.opened_or_closed.set()
                self._condition.notify()
            elif lease.worker.is_stopped:
                lease.worker = self._acquire_worker()
            lease.last_request_times[client] = time.monotonic()
            return lease.worker

    def close(self, project: str, client: str) -> None:
        with self._condition:
            if lease := self._leases.get(Path(project)):
                lease.last_request_times.pop(client, None)
                self._release_unused()

    def send_to_temporary_worker(self, request: WorkerRequest) -> str:
        """Return the reply to `request`, which concerns no project, from a new worker."""
        worker = Worker()
        try:
            return worker.send_request(request)
        finally:
            worker.stop()

    def broadcast(self, request: WorkerRequest) -> None:
        with self._condition:
            workers = [lease.worker for lease in self._leases.values()]
        for worker in workers:
            worker.send_request(request)

    def close_all(self) -> None:
        with self._condition:
            for lease in self._leases.values():
                lease.last_request_times.clear()
            self._release_unused()

    def _acquire_worker(self) -> Worker:
        """Return the spare worker if it is running, otherwise a new one."""
        spare = self._leases.pop(None, None)
        return spare.worker if spare and not spare.worker.is_stopped else Worker()

    def _release_unused(self) -> None:
        for directory in [directory for directory, lease in self._leases.items() if not lease.last_request_times]:
            self._leases.pop(directory).worker.stop()
            self.opened_or_closed.set()
            self._condition.notify()

    def _run_expiry_loop(self) -> None:
        """Remove clients that have timed out, and release their projects. With no lease, it sets no timer."""
        with self._condition:
            while True:
                cutoff = time.monotonic() - self._client_timeout_seconds
                for lease in self._leases.values():
                    lease.last_request_times = {
                        client: request_time
                        for client, request_time in lease.last_request_times.items()
                        if request_time > cutoff
                    }
                self._release_unused()
                remaining_seconds = [min(lease.last_request_times.values()) - cutoff for lease in self._leases.values()]
                self._condition.wait(min(remaining_seconds, default=None))
