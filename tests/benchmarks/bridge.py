"""Measures speed and memory use through a real daemon and its socket.

`python -m tests.benchmarks.bridge TMX SOURCE_LANG TARGET_LANG` runs the soak test and prints its table.
"""

import contextlib
import itertools
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import psutil
from tests.benchmarks.corpus import list_prefixes, make_rough_draft
from tests.daemon.harness import FakeWindow, find_descendants, get_daemon_process, wait_until, write_project
from tests.tmx import write_tmx

from matchlight.daemon import control
from matchlight.formats.tmx import TmxReader
from matchlight.text.languages import LanguagePair

IDLE_SECONDS = 5
HINT_PAUSE_SECONDS = 0.02


def measure(
    tmx: Path, source_lang: str, target_lang: str, queries: list[str], while_learning: Path | None = None
) -> dict[str, float]:
    """Return metrics whose names end in their unit. Memory use is summed over the daemon and its children.

    Hints are timed on the queries that have five matches in the memory. `while_learning` is a memory in the same
    languages, which is learned while hints are timed again.
    """
    languages = (source_lang, target_lang)
    with run_temporary_daemon() as directory:
        metrics = {"rss_idle_mb": _get_total_rss_mb()}
        window = FakeWindow(create_project(tmx, directory / "project", languages))
        wait_until_learned(window)
        _close(window)

        reopen_times = []
        for query in queries[:5]:
            reopen_times.append(_time_milliseconds(window.send_request, "advise", source=query, matches=[]))
            _close(window)
        metrics["reopen_ms"] = statistics.median(reopen_times)

        segments = _collect_segments(window, queries)
        # Like the plugin, request the hints first and the suggestion second.
        times = [[_time_advise(window, segment, suggest) for suggest in (False, True)] for segment in segments]
        metrics |= _summarise_times("hints", [first for first, _ in times]) | _summarise_times(
            "suggestion", [rest for _, rest in times]
        )
        metrics["rss_open_mb"] = _get_total_rss_mb()
        if while_learning:
            learning_window = FakeWindow(create_project(while_learning, directory / "learning", languages))
            metrics |= _measure_hints_while_learning(window, segments, learning_window)
        commits = [
            _time_milliseconds(
                window.send_request, "commit", source=segment["source"], target=segment["matches"][0]["target"]
            )
            for segment in segments
        ]
        metrics |= _summarise_times("commit", commits)

        _close(window)
        metrics["rss_closed_mb"] = _get_total_rss_mb()
        return metrics | _measure_idle_load()


def run_soak_test(tmx: Path, source_lang: str, target_lang: str, segment_count: int = 10_000) -> list[dict[str, float]]:
    """Translate the last `segment_count` units of `tmx` with the rest as the memory, saving as OmegaT does.

    Each segment is typed, looked up and checked, and every second one has a draft. Return a row of resource usage for
    each tenth of the segments, measured after the last save has been learned.
    """
    languages = (source_lang, target_lang)
    units = list(TmxReader(tmx, LanguagePair(*languages)))
    job, rows = units[-segment_count:], []
    with run_temporary_daemon() as directory:
        project = write_project(directory / "project", languages=languages)
        write_tmx(project / "tm" / "memory.tmx", units[:-segment_count], languages)
        window = FakeWindow(project)
        wait_until_learned(window)
        for completed_count, (source, target) in enumerate(job, 1):
            matches = window.send_request("advise", source=source)["matches"]
            drafts = [{"text": make_rough_draft(target), "origin": "draft"}] if completed_count % 2 else []
            segment = {"source": source, "matches": to_request_matches(matches), "drafts": drafts}
            window.send_request("advise", **segment, suggest=True)
            for typed in list_prefixes(target, 3):
                window.send_request("follow", **segment, typed=typed)
            window.send_request("look_up", phrase=" ".join(source.split()[:2]))
            revision = window.send_request("commit", source=source, target=target)["revision"]
            window.send_request("check", source=source, target=target)
            if completed_count % (segment_count // 10) == 0:
                write_tmx(project / "omegat" / "project_save.tmx", job[:completed_count], languages)
                window.send_request("status", after=revision)
                wait_until_learned(window)
                rows.append(
                    {
                        "segments": completed_count,
                        **_get_resource_usage("daemon", get_daemon_process()),
                        **_get_resource_usage("worker", *find_descendants()),
                    }
                )
                window.disconnect()
    return rows


@contextlib.contextmanager
def run_temporary_daemon():
    with tempfile.TemporaryDirectory() as directory, mock.patch.dict(os.environ, MATCHLIGHT_HOME=f"{directory}/home"):
        control.start_daemon()
        try:
            yield Path(directory)
        finally:
            control.stop_daemon()


def create_project(tmx, directory, languages):
    shutil.copy(tmx, write_project(directory, languages=languages) / "tm")
    return directory


def wait_until_learned(window):
    status = window.send_request("status")
    while status["learning"]:
        status = window.send_request("status", after=status["revision"])
    assert status["units"], status["problems"]


def _close(window):
    """Close the project but keep the connection, so that no worker is started in advance of the next opening."""
    window.send_request("close")
    wait_until(lambda: not find_descendants())


def to_request_matches(matches):
    return [{"source": match["source"], "target": match["target"], "origins": []} for match in matches]


def _collect_segments(window, queries):
    """Return requests for `queries` with their matches, then close the project to empty the engine's caches."""
    segments = [
        {"source": query, "matches": to_request_matches(window.send_request("advise", source=query)["matches"])}
        for query in queries
    ]
    _close(window)
    window.send_request("status")
    return [segment for segment in segments if len(segment["matches"]) == 5] or [
        segment for segment in segments if segment["matches"]
    ]


def _time_advise(window, segment, suggest):
    return _time_milliseconds(window.send_request, "advise", **segment, suggest=suggest)


def _measure_hints_while_learning(window, segments, learning_window):
    times, peak, start_time = [], 0.0, time.perf_counter()
    for segment in itertools.cycle(segments):
        if not learning_window.send_request("status")["learning"]:
            break
        times.append(_time_advise(window, segment, suggest=False))
        peak = max([peak, *map(_get_peak_rss_mb, find_descendants("learner_main"))])
        time.sleep(HINT_PAUSE_SECONDS)
    seconds = time.perf_counter() - start_time
    learning_window.send_request("close")
    learning_window.disconnect()
    return _summarise_times("hints_while_learning", times) | {"learner_peak_rss_mb": peak, "learning_s": seconds}


def _measure_idle_load():
    time.sleep(0.5)
    daemon = get_daemon_process()

    def read_counters():
        # Linux counts context switches per thread, and other systems per process.
        threads = [psutil.Process(thread.id) for thread in daemon.threads()] if psutil.LINUX else [daemon]
        return sum(daemon.cpu_times()[:2]), sum(thread.num_ctx_switches().voluntary for thread in threads)

    before = read_counters()
    time.sleep(IDLE_SECONDS)
    cpu, wakeups = (
        (current - previous) / IDLE_SECONDS for current, previous in zip(read_counters(), before, strict=True)
    )
    return {"idle_cpu_percent": 100 * cpu, "idle_wakeups_per_s": wakeups}


def _time_milliseconds(function, *arguments, **keywords):
    start_time = time.perf_counter()
    function(*arguments, **keywords)
    return 1000 * (time.perf_counter() - start_time)


def _summarise_times(name, times):
    p99 = sorted(times)[int(0.99 * len(times))]
    return {f"{name}_median_ms": statistics.median(times), f"{name}_p99_ms": p99}


def _get_total_rss_mb():
    return sum(process.memory_info().rss for process in [get_daemon_process(), *find_descendants()]) / 1e6


def _get_peak_rss_mb(process):
    """Return the peak RSS of `process` on Linux, and its current RSS elsewhere."""
    with contextlib.suppress(OSError, IndexError, psutil.Error):
        if psutil.LINUX:
            return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
        return process.memory_info().rss / 1e6
    return 0.0


def _get_resource_usage(name, process):
    files = process.num_handles() if psutil.WINDOWS else process.num_fds()
    memory = round(process.memory_info().rss / 1e6, 1)
    return {f"{name}_rss_mb": memory, f"{name}_threads": process.num_threads(), f"{name}_files": files}


if __name__ == "__main__":
    table = run_soak_test(Path(sys.argv[1]), *sys.argv[2:4])
    for line in [table[0], *(row.values() for row in table)]:
        print(*line, sep="\t")
