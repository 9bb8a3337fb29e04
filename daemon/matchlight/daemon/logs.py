"""The daemon's log, which contains no translation text and no keys.

Only this package writes to it, and only constant strings and numbers. For an exception it records the type and the
stack frames, never the message, which may contain user data.
"""

import contextlib
import errno
import logging
import sys
import threading
import traceback
from collections.abc import Callable
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from matchlight.core.home import get_log_directory

MAX_FILE_BYTES = 500_000
BACKUP_COUNT = 2


def get_log_path() -> Path:
    return get_log_directory() / "daemon.log"


def configure_file_logging() -> None:
    """Log to the rotating log file. An unwritable log directory does not stop the daemon."""
    with contextlib.suppress(OSError):
        get_log_directory().mkdir(mode=0o700, parents=True, exist_ok=True)
    handler = RotatingFileHandler(
        get_log_path(), maxBytes=MAX_FILE_BYTES, backupCount=BACKUP_COUNT, encoding="utf-8", delay=True
    )
    handler.setFormatter(_RedactingFormatter("%(asctime)s %(levelname)s %(message)s"))
    _install_handler(handler)


def configure_forwarded_logging(send: Callable[[int, str], None]) -> None:
    """Pass each record's level and formatted text to `send`. For child processes."""

    class Forwarder(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            send(record.levelno, _RedactingFormatter().format(record))

    _install_handler(Forwarder())


def _install_handler(handler: logging.Handler) -> None:
    """Send this package's records and all uncaught exceptions to `handler`, and discard other libraries' records."""
    logging.raiseExceptions = False
    logging.captureWarnings(True)
    # Py4J and the HTTP libraries log their payloads.
    logging.getLogger().addHandler(logging.NullHandler())
    log = logging.getLogger(__package__)
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    sys.excepthook = lambda error_type, error, error_traceback: log.critical("Crashed", exc_info=error)
    threading.excepthook = lambda arguments: log.critical("A thread crashed", exc_info=arguments.exc_value)


class _RedactingFormatter(logging.Formatter):
    """Formats up to five chained exceptions as types and stack frames, without their messages."""

    def formatException(self, ei: Any) -> str:
        lines = []
        error = ei[1]
        for _ in range(5):
            lines.append(f"  {type(error).__name__} {_get_safe_detail(error)}".rstrip())
            for frame, line_number in traceback.walk_tb(error.__traceback__):
                lines.append(f"    {frame.f_globals.get('__name__')}:{line_number} in {frame.f_code.co_name}")
            if (error := error.__cause__ or error.__context__) is None:
                break
        return "\n".join(lines)


def _get_safe_detail(error: BaseException) -> str:
    """Return the errno name of an `OSError`, the module name of an `ImportError`, or an empty string."""
    if isinstance(error, OSError) and isinstance(error.errno, int):
        return errno.errorcode.get(error.errno, "")
    return (error.name or "") if isinstance(error, ImportError) else ""
