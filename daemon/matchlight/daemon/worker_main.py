"""The worker process, which loads the engine and serves one open project."""

import contextlib
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from matchlight.api.settings import load_settings
from matchlight.core.typed_json import convert_request
from matchlight.daemon.ipc import SHUTDOWN_GRACE_SECONDS, ParentPipe
from matchlight.daemon.messages import (
    Advise,
    CancelJob,
    Check,
    Commit,
    Dismiss,
    Evaluate,
    Fit,
    Follow,
    JobProgress,
    LookUp,
    Message,
    Pretranslate,
    ProjectRequest,
    Refresh,
    Restore,
    Status,
    TrySource,
    WorkerRequest,
    build_reply,
)

if TYPE_CHECKING:
    from matchlight.daemon.open_project import OpenProject

MAX_CONCURRENT_REQUESTS = 64


class RequestHandler:
    """Imports the engine only inside requests, so that a broken installation gives an error reply, not a crash."""

    def __init__(self) -> None:
        self._project: OpenProject | None = None
        self._open_lock = threading.Lock()

    def warm_up(self) -> None:
        with self._open_lock:
            from matchlight.daemon.open_project import warm_up

            warm_up()

    def handle_request(self, request: WorkerRequest) -> Message:
        match request:
            case Status():
                return self._open_project(request).get_status(request.after)
            case Advise():
                return self._open_project(request).advise(request)
            case Follow():
                return self._open_project(request).complete_prefix(request)
            case Commit():
                return self._open_project(request).commit(request.source, request.target, request.replaces)
            case Check():
                return self._open_project(request).check(request.source, request.target)
            case LookUp():
                return self._open_project(request).look_up(request)
            case Fit():
                return self._open_project(request).fit(request)
            case Pretranslate():
                return self._open_project(request).pretranslate(request)
            case Evaluate():
                return self._open_project(request).jobs.evaluate(request)
            case JobProgress():
                return self._open_project(request).jobs.get_progress(request.job)
            case CancelJob():
                return self._open_project(request).jobs.cancel(request.job)
            case Dismiss():
                return self._open_project(request).dismiss_findings(request.ids)
            case Restore():
                return self._open_project(request).restore_findings()
            case TrySource():
                return self._test_source(request)
            case Refresh():
                if self._project:
                    self._project.refresh()
                return {}

    def close(self) -> None:
        with self._open_lock:
            if self._project:
                self._project.close()

    def _open_project(self, request: ProjectRequest) -> "OpenProject":
        with self._open_lock:
            if self._project is None:
                from matchlight.daemon.open_project import OpenProject

                self._project = OpenProject(Path(request.project))
            return self._project

    def _test_source(self, request: TrySource) -> Message:
        with self._open_lock:
            from matchlight.providers.evidence import test_source
            from matchlight.text.languages import LanguagePair, normalise_code

        ok, message = test_source(
            request.name,
            LanguagePair(normalise_code(request.source_lang), normalise_code(request.target_lang)),
            load_settings(),
        )
        return {"ok": ok, "message": message}


def main() -> None:
    """Serve the parent's requests concurrently until its pipe closes or SIGTERM arrives."""
    parent, handler = ParentPipe(), RequestHandler()

    def serve(message: Message) -> None:
        reply = build_reply(lambda: handler.handle_request(convert_request(message["request"], WorkerRequest)))
        parent.send({"number": message["number"], "reply": reply})

    executor = ThreadPoolExecutor(MAX_CONCURRENT_REQUESTS)
    executor.submit(handler.warm_up)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        for message in parent.read_messages():
            executor.submit(serve, message)
    # The project was closed, the daemon has exited or the user is logging out. Exit even if `close` blocks.
    threading.Timer(SHUTDOWN_GRACE_SECONDS, os._exit, [1]).start()
    with contextlib.suppress(Exception):
        handler.close()
    os._exit(0)


if __name__ == "__main__":
    main()
