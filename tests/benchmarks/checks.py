"""Times checking one segment and a whole memory, against translate-toolkit's pofilter with all its checks."""

import json
import subprocess
import sys

from tests.benchmarks.engine import get_memory_options, summarise_times, time_call

from matchlight import Advisor


def measure(tmx, languages, units):
    """Return the metrics. `units` are translations that are not in the memory."""
    return measure_segments(tmx, languages, units) | measure_whole_memory(tmx, languages)


def measure_segments(tmx, languages, units):
    from translate.filters.checks import CheckerConfig, StandardChecker
    from translate.storage.base import TranslationUnit

    advisor = Advisor.from_files(tmx, source_lang=languages[0], target_lang=languages[1], mt=[])
    checker = StandardChecker(CheckerConfig(targetlanguage=languages[1]))
    times, baseline_times = [], []
    for source, target in units:
        times.append(time_call(advisor.check, source, target)[1])
        unit = TranslationUnit(source)
        unit.target = target
        baseline_times.append(time_call(checker.run_filters, unit)[1])
    return summarise_times("check", times) | summarise_times("pofilter", baseline_times)


def measure_whole_memory(tmx, languages):
    """Time whole processes. Matchlight starts from an empty cache, so its time includes learning."""
    matchlight = [sys.executable, "-m", "matchlight"]
    subprocess.run([*matchlight, "cache", "clear"], capture_output=True, check=True)
    command = [*matchlight, "check", *get_memory_options(tmx, languages), "--json"]
    result, milliseconds = time_call(subprocess.run, command, capture_output=True)
    assert result.returncode in (0, 1), result.stderr
    command = [sys.executable, "-m", "translate.filters.pofilter", f"--language={languages[1]}", "--progress=none"]
    _, baseline_milliseconds = time_call(
        subprocess.run, [*command, tmx, tmx.with_name("failed.tmx")], capture_output=True, check=True
    )
    assert tmx.with_name("failed.tmx").exists()  # pofilter reports an error only as a warning
    unit_count = json.loads(result.stdout)["checked"]
    return {
        "check_memory_s": milliseconds / 1000,
        "check_units_a_second": 1000 * unit_count / milliseconds,
        "pofilter_memory_s": baseline_milliseconds / 1000,
        "pofilter_units_a_second": 1000 * unit_count / baseline_milliseconds,
    }
