"""The daemon's own process: startup and shutdown, request dispatch, and the periodic cache purge."""

import contextlib
import logging
import os
import secrets
import signal
import sys
import threading
from pathlib import Path

from filelock import Timeout

from matchlight.api.permissions import record_answer
from matchlight.api.settings import describe_settings, update_settings
from matchlight.core.errors import MatchlightError
from matchlight.core.home import get_state_directory
from matchlight.core.version import __version__
from matchlight.daemon import endpoint, logs, messages
from matchlight.daemon.endpoint import compute_proof
from matchlight.daemon.messages import (
    AllowService,
    Close,
    Hello,
    Message,
    PluginRequest,
    Refresh,
    ShowSettings,
    TrySource,
)
from matchlight.daemon.projects import ProjectRegistry
from matchlight.daemon.server import Server
from matchlight.memory.cleanup import purge_deleted

log = logging.getLogger(__name__)

PURGE_INTERVAL_SECONDS = 300


class RequestDispatcher:
    """Handles a request in the daemon, or forwards it to a worker if it needs the engine."""

    def __init__(self, secret: str, projects: ProjectRegistry) -> None:
        self._secret = secret
        self._projects = projects

    def call(self, text: str) -> str:
        """Return the JSON reply to the JSON request `text`. This is the bridge's only method, and it never raises."""
        try:
            return self._dispatch(messages.parse_request(text))
        except Exception as error:
            return messages.build_error_reply(messages.describe_error(error))

    def _dispatch(self, request: PluginRequest) -> str:
        match request:
            case Hello():
                return messages.build_reply(lambda: self._handle_hello(request))
            case ShowSettings():
                return messages.build_reply(lambda: self._handle_settings(request))
            case TrySource():
                return self._projects.send_to_temporary_worker(request)
            case AllowService():
                self._projects.open(request.project, request.client)
                record_answer(Path(request.project), request.name, request.host, request.allowed)
                self._projects.broadcast(Refresh())
                return "{}"
            case Close():
                self._projects.close(request.project, request.client)
                return "{}"
            case _:
                return self._projects.open(request.project, request.client).send_request(request)

    def _handle_hello(self, request: Hello) -> Message:
        if not request.probe:
            self._projects.start_spare_worker()
        return {"proof": compute_proof(self._secret, request.nonce), "version": __version__}

    def _handle_settings(self, request: ShowSettings) -> Message:
        if request.set:
            update_settings(request.set)
            self._projects.broadcast(Refresh())
        return describe_settings()


def _run_purge_loop(projects: ProjectRegistry) -> None:
    """Purge deleted files from the cache: at startup, when a project opens or closes, and periodically."""
    while True:
        projects.opened_or_closed.clear()
        purge_deleted({os.path.realpath(path) for path in projects.list_directories() if os.path.isdir(path)})  # noqa: PTH112
        projects.opened_or_closed.wait(PURGE_INTERVAL_SECONDS)


def run_daemon() -> bool:
    """Serve until SIGTERM or SIGINT, and return True. Return False immediately if another daemon is running."""
    try:
        # `start_daemon` and `stop_daemon` hold the lock briefly to test whether it is free.
        with endpoint.create_daemon_lock().acquire(timeout=0.2):
            endpoint.withdraw_endpoint()
            _serve()
    except Timeout:
        return False
    except OSError as error:
        raise MatchlightError(f"Matchlight cannot write to {get_state_directory()}: {error.strerror}.") from error
    return True


def _serve() -> None:
    logs.configure_file_logging()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # on Windows, Ctrl+C cannot interrupt a join
    token, secret = secrets.token_hex(32), secrets.token_hex(32)
    projects = ProjectRegistry()
    server = Server(
        token,
        RequestDispatcher(secret, projects).call,
        too_long_reply=messages.build_error_reply(messages.TOO_LONG_MESSAGE),
    )
    try:
        endpoint.publish_endpoint(endpoint.Endpoint(__version__, os.getpid(), server.listen(), token, secret))
        log.info("Matchlight %s started as process %d", __version__, os.getpid())
        threading.Thread(target=_run_purge_loop, args=(projects,), name="purge", daemon=True).start()
        server.thread.join()
        log.error("The server stopped listening")
        raise MatchlightError("The daemon could no longer take connections.")
    except KeyboardInterrupt:
        log.info("Stopped")
    finally:
        with contextlib.suppress(OSError):
            endpoint.withdraw_endpoint()
        projects.close_all()
