"""Times the engine and the command line against their baselines."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from matchlight import Advisor
from matchlight.formats.tmx import TmxReader
from matchlight.text.edits import compute_fuzzy_score
from matchlight.text.tokens import fold_token, split_leading_whitespace, split_raw_tokens, tokenize


def time_call(function, *arguments, **options):
    """Call `function`, and return its result and the elapsed milliseconds."""
    start_time = time.perf_counter()
    result = function(*arguments, **options)
    return result, 1000 * (time.perf_counter() - start_time)


def time_cpu(function, *arguments, **options):
    """Call `function`, and return its result and its CPU seconds, including those of child processes."""
    start_time = time.process_time() + sum(os.times()[2:4])
    result = function(*arguments, **options)
    return result, time.process_time() + sum(os.times()[2:4]) - start_time


def summarise_times(name, times):
    return {f"{name}_median_ms": statistics.median(times), f"{name}_p99_ms": sorted(times)[int(0.99 * len(times))]}


def time_command(*arguments, stdin=b""):
    """Run `matchlight` with `arguments`, and return the elapsed seconds."""
    command = [sys.executable, "-m", "matchlight", *map(str, arguments)]
    return time_call(subprocess.run, command, input=stdin, capture_output=True, check=True)[1] / 1000


def get_memory_options(tmx, languages):
    return ["--memory", tmx, "--source-lang", languages[0], "--target-lang", languages[1]]


def _split_words(text):
    return [fold_token(split_leading_whitespace(raw_token)[1]) for raw_token in split_raw_tokens(text)]


def measure_cold_start(tmx, languages):
    """Time a whole process from an empty cache to its first advice, against eflomal's alignment alone."""
    import eflomal

    units = list(TmxReader(tmx, languages))
    subprocess.run([sys.executable, "-m", "matchlight", "cache", "clear"], capture_output=True, check=True)
    request = json.dumps({"source": units[0][0]}).encode()
    seconds, cpu_seconds = time_cpu(
        time_command, "advise", *get_memory_options(tmx, languages), "--jsonl", stdin=request
    )
    sources, targets = ([" ".join(_split_words(text)) for text in side] for side in zip(*units, strict=True))
    with tempfile.TemporaryDirectory() as directory:
        links = {"links_filename_fwd": f"{directory}/forward", "links_filename_rev": f"{directory}/backward"}
        (_, baseline_milliseconds), baseline_cpu_seconds = time_cpu(
            time_call, eflomal.Aligner().align, sources, targets, **links
        )
    return {
        "cold_start_s": seconds,
        "eflomal_s": baseline_milliseconds / 1000,
        "cold_start_cpu_s": cpu_seconds,
        "eflomal_cpu_s": baseline_cpu_seconds,
    }


def measure_search(memory, units, queries):
    """Time the search for the best five matches from 50%, against a rapidfuzz scan with one character per word."""
    characters = {}

    def as_text(text):
        # Surrogate code points are safe here, because rapidfuzz does not encode the text.
        return "".join(chr(characters.setdefault(word, len(characters))) for word in _split_words(text))

    choices = [
        as_text(source) for source, _ in dict.fromkeys((source.strip(), target.strip()) for source, target in units)
    ]
    times, baseline_times = [], []
    for query in queries:
        matches, milliseconds = time_call(memory.search, query, threshold=0.5)
        times.append(milliseconds)
        scanned, milliseconds = time_call(
            process.extract,
            as_text(query),
            choices,
            scorer=Levenshtein.normalized_similarity,
            limit=5,
            score_cutoff=0.4999,
        )
        baseline_times.append(milliseconds)
        scores = [
            round(compute_fuzzy_score(tokenize(query).words, tokenize(match.source).words), 6) for match in matches
        ]
        assert scores == [round(score, 6) for _, score, _ in scanned if score >= 0.5], query
    return summarise_times("search", times) | summarise_times("rapidfuzz_scan", baseline_times)


def measure_python_api(tmx, languages, units, queries):
    def open_advisor():
        return Advisor.from_files(tmx, source_lang=languages[0], target_lang=languages[1], mt=[])

    metrics = {"learn_s": time_call(open_advisor)[1] / 1000}
    advisor, metrics["reopen_ms"] = time_call(open_advisor)
    metrics |= measure_search(advisor.memory, units, queries)
    segments = [(query, advisor.memory.search(query)) for query in queries]
    full_segments = [segment for segment in segments if len(segment[1]) == 5] or segments
    metrics |= summarise_times(
        "hints", [time_call(advisor.advise, *segment, suggest=False)[1] for segment in full_segments]
    )
    metrics |= summarise_times("suggestion", [time_call(advisor.advise, *segment)[1] for segment in segments])
    metrics |= summarise_times(
        "term_look_up", [time_call(advisor.terms, " ".join(query.split()[:2]))[1] for query in queries]
    )
    return metrics | summarise_times(
        "commit", [time_call(advisor.commit, query, matches[0].target)[1] for query, matches in full_segments]
    )


def measure_commands(tmx, languages, query):
    """Time whole processes, with the memory already in the cache."""
    memory = get_memory_options(tmx, languages)
    time_command("advise", *memory, query)
    with tempfile.TemporaryDirectory(dir=os.environ["MATCHLIGHT_HOME"]) as directory:
        return {
            "help_s": time_command("--help"),
            "advise_s": time_command("advise", *memory, query),
            "inspect_s": time_command("inspect", *memory[1:]),
            "terms_s": time_command("terms", *memory, query.split()[0]),
            "terms_export_s": time_command("terms", *memory, "--export", Path(directory, "terms.txt")),
            "train_s": time_command("train", *memory, "--output", Path(directory, "model.json")),
            "evaluate_s": time_command("evaluate", *memory),
        }
