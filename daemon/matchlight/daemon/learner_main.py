"""The low-priority process that updates one memory's cache."""

import os
import threading
from pathlib import Path

from matchlight.api.settings import load_settings
from matchlight.daemon.ipc import ParentPipe
from matchlight.daemon.messages import Message, describe_error


def main() -> None:
    parent = ParentPipe()
    for job in parent.read_messages():
        threading.Thread(target=_update_cache, args=(job, parent), daemon=True).start()
    # The parent has received the outcome or has exited. A partly written cache is never read, so exiting is safe.
    os._exit(0)


def _update_cache(job: Message, parent: ParentPipe) -> None:
    """Learn the files of `job` into the cache, and send the outcome to `parent`. `disk` marks a storage error."""
    try:
        from matchlight.memory.cache import MemoryCache
        from matchlight.text.languages import LanguagePair

        cache_directory = job["folder"] and Path(job["folder"])
        languages, limit_bytes = LanguagePair(*job["languages"]), load_settings().get_cache_limit_bytes()
        cache = MemoryCache(job["key"], languages, cache_directory, limit_bytes, segment_sentences=job["sentences"])
        cache.update([Path(file) for file in job["files"]], parent.create_progress_callback())
        parent.send({"learned": True})
    except OSError as error:
        parent.send({"refusal": f"What is learned cannot be stored: {error.strerror or 'disk error'}.", "disk": True})
    except MemoryError:
        parent.send({"refusal": "The computer has too little free memory to learn this project's translations."})
    except Exception as error:
        parent.send({"refusal": describe_error(error)})


if __name__ == "__main__":
    main()
