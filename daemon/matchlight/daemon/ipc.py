"""Child processes that exchange lines of JSON with their parent, and exit when it does.

A child exits when its input pipe closes. On every platform, the system closes that pipe however the parent exits.
"""

import contextlib
import json
import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from typing import IO

from matchlight.core.progress import ProgressCallback
from matchlight.core.version import __version__
from matchlight.daemon import logs
from matchlight.daemon.messages import Message

log = logging.getLogger(__name__)

SHUTDOWN_GRACE_SECONDS = 3
PROGRESS_INTERVAL_SECONDS = 0.25
NICENESS = 10
SINGLE_THREAD_BLAS_ENVIRONMENT = dict.fromkeys(
    ["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
# glibc would otherwise allocate a separate arena for each request thread.
SINGLE_ARENA_ENVIRONMENT = {"MALLOC_ARENA_MAX": "1"}


class MessagePipe:
    """A bidirectional stream of JSON lines. `send` is thread-safe."""

    def __init__(self, input_stream: IO[bytes], output_stream: IO[bytes]) -> None:
        self._input_stream = input_stream
        self._output_stream = output_stream
        self._send_lock = threading.Lock()

    def send(self, message: Message) -> None:
        """Send `message`. A closed pipe is ignored here, because `read_messages` detects it."""
        line = json.dumps(message).encode() + b"\n"
        with self._send_lock, contextlib.suppress(OSError, ValueError):
            self._output_stream.write(line)
            self._output_stream.flush()

    def read_messages(self) -> Iterator[Message]:
        """Yield messages until the pipe closes, ignoring a truncated last line."""
        return (json.loads(line) for line in self._input_stream if line.endswith(b"\n"))


class ChildProcess(MessagePipe):
    """Runs `module_name`, a module of this package, which communicates through `ParentPipe`."""

    def __init__(self, module_name: str, *, low_priority: bool = False) -> None:
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | (subprocess.BELOW_NORMAL_PRIORITY_CLASS if low_priority else 0)
        self._module_name = module_name
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.{module_name}", __version__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | SINGLE_THREAD_BLAS_ENVIRONMENT | SINGLE_ARENA_ENVIRONMENT,
            creationflags=flags,
        )
        if sys.platform != "win32" and low_priority:
            with contextlib.suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self._process.pid, NICENESS)
        assert self._process.stdout and self._process.stdin
        super().__init__(self._process.stdout, self._process.stdin)

    def read_messages(self) -> Iterator[Message]:
        """Yield the child's messages and log its log records. Exhaust this iterator, so that the child is reaped."""
        for message in super().read_messages():
            if "log" in message:
                log.log(message["level"], "%s: %s", self._module_name, message["log"])
            else:
                yield message
        self._input_stream.close()
        self._close_and_reap()
        if self._process.returncode:
            log.warning("%s ended with status %d", self._module_name, self._process.returncode)

    def stop(self) -> None:
        """Close the child's input without blocking. It is killed if it runs for `SHUTDOWN_GRACE_SECONDS` longer."""
        threading.Thread(target=self._close_and_reap, name="end", daemon=True).start()

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def _close_and_reap(self) -> None:
        # Closing blocks while a send to a hung child is blocked, so start the timer first.
        kill_timer = threading.Timer(SHUTDOWN_GRACE_SECONDS, self._process.kill)
        kill_timer.daemon = True
        kill_timer.start()
        with contextlib.suppress(OSError):
            self._output_stream.close()
        self._process.wait()
        kill_timer.cancel()


class ParentPipe(MessagePipe):
    """The child's end of the pipe. It also forwards the child's log, so that only the daemon writes the log file."""

    def __init__(self) -> None:
        super().__init__(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
        # A stray print must not reach the pipe, and on Windows a pending read of descriptor 0 blocks DLL loading.
        null_descriptor = os.open(os.devnull, os.O_RDWR)
        os.dup2(null_descriptor, 0)
        os.dup2(null_descriptor, 1)
        logs.configure_forwarded_logging(lambda level, line: self.send({"level": level, "log": line}))
        if sys.argv[1] != __version__:
            # The parent is of another version here, so the key "refusal" must never change.
            self.send({"refusal": "Matchlight was upgraded. Run `matchlight install`, then restart OmegaT."})
            sys.exit()

    def create_progress_callback(self) -> ProgressCallback:
        """Return a callback that sends progress to the parent, at most once per `PROGRESS_INTERVAL_SECONDS`."""
        last_report_time = 0.0

        def report(stage: str, fraction: float) -> None:
            nonlocal last_report_time
            if time.monotonic() - last_report_time > PROGRESS_INTERVAL_SECONDS:
                last_report_time = time.monotonic()
                self.send({"stage": stage, "done": round(float(fraction), 2)})

        return report
