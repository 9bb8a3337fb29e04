import subprocess
import sys
import textwrap

import pytest

from matchlight.daemon import logs

pytestmark = pytest.mark.windows


def run_with_logging(code):
    """Run `code` in a process with the daemon's logging, and return its stderr and its log files."""
    prelude = (
        "import logging, sys, threading, warnings\nfrom matchlight.daemon import logs\nlogs.configure_file_logging()\n"
    )
    prelude += "log, text = logging.getLogger('matchlight.daemon.test'), sys.argv[1]\n"
    result = subprocess.run(
        [sys.executable, "-c", prelude + textwrap.dedent(code), "confidencial"], capture_output=True
    )
    return result.stderr.decode() + "".join(file.read_text() for file in logs.get_log_path().parent.glob("daemon.log*"))


def test_errors_are_logged_with_type_and_stack_but_no_message():
    log = run_with_logging("""
        def look_up():
            try:
                open(text)
            except OSError as error:
                raise KeyError(text) from error
        thread = threading.Thread(target=look_up)
        thread.start()
        thread.join()
        logging.getLogger("py4j.java_gateway").error(text)
        warnings.warn(text)
        int(text)
    """)
    assert "confidencial" not in log
    assert all(word in log for word in ("KeyError", "FileNotFoundError ENOENT", "in look_up", "ValueError"))


def test_log_is_rotated():
    log = run_with_logging("for number in range(3000): log.info('%d %s', number, 'x' * 1000)")
    assert " 2999 x" in log
    assert logs.MAX_FILE_BYTES < len(log) <= logs.MAX_FILE_BYTES * (logs.BACKUP_COUNT + 1)
