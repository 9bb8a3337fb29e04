"""Measures learning in a separate process: of a memory that two projects share, and of a very large memory."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.engine import get_memory_options, time_command, time_cpu
from tests.daemon.harness import write_project
from tests.tmx import write_tmx

from matchlight.memory import storage

# The child reports its own peak RSS, because the value from wait() includes its parent's.
_WITH_PEAK = """
import atexit, re, runpy, sys
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], file=sys.stderr))
runpy.run_module("matchlight", run_name="__main__")
"""


def measure_command(*arguments, requests):
    """Return the CPU seconds and the peak RSS in megabytes of a whole process that answers `requests`."""
    command = [sys.executable, "-c", _WITH_PEAK, *map(str, arguments), "--jsonl"]
    lines = "".join(json.dumps(request) + "\n" for request in requests).encode()
    result, seconds = time_cpu(subprocess.run, command, input=lines, capture_output=True, check=True)
    assert not any("error" in json.loads(line) for line in result.stdout.splitlines())
    return seconds, int(result.stderr.split()[-1]) * 1024 / 1e6


def measure_sharing(tmx, languages, private_units):
    """Learn two projects, each with a copy of `tmx` and half of `private_units` as its own translations."""
    storage.clear_cache(translations=False)
    metrics, cache_size = {}, 0
    with tempfile.TemporaryDirectory(dir=os.environ["MATCHLIGHT_HOME"]) as directory:
        for index, name in enumerate(["first", "second"]):
            project = write_project(Path(directory, name), languages=languages)
            shutil.copy(tmx, project / "tm")
            write_tmx(project / "omegat" / "project_save.tmx", private_units[index::2], languages)
            metrics[f"{name}_project_s"] = time_cpu(time_command, "advise", "--project", project, "a word")[1]
            previous_size, cache_size = cache_size, sum(cached.size for cached in storage.list_cached_memories())
            metrics[f"{name}_project_stored_mb"] = (cache_size - previous_size) / 1e6
    return metrics


def measure_peak(tmx, languages):
    storage.clear_cache(translations=False)
    seconds, megabytes = measure_command("advise", *get_memory_options(tmx, languages), requests=[{"source": "a word"}])
    return {"learn_cpu_s": seconds, "learn_peak_mb": megabytes}
