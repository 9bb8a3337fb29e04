"""The low-priority process that pre-translates a project, or evaluates Matchlight on it."""

import os
import threading

from matchlight.daemon.ipc import ParentPipe
from matchlight.daemon.messages import Message, describe_error


def main() -> None:
    parent, write_lock = ParentPipe(), threading.Lock()
    for job in parent.read_messages():
        threading.Thread(target=_run_job, args=(job, parent, write_lock), daemon=True).start()
    # The job has finished or was cancelled, or the parent has exited. Wait only for a write in progress.
    with write_lock:
        os._exit(0)


def _run_job(job: Message, parent: ParentPipe, write_lock: threading.Lock) -> None:
    """Execute `job`, write its output under `write_lock`, and send the result or the error to `parent`."""
    try:
        from matchlight.daemon.job_execution import execute_job

        write_output = execute_job(job, parent.create_progress_callback())
        with write_lock:
            result = write_output()
        parent.send({"result": result})
    except MemoryError:
        parent.send({"refusal": "The computer has too little free memory for this job."})
    except Exception as error:
        parent.send({"refusal": describe_error(error)})


if __name__ == "__main__":
    main()
