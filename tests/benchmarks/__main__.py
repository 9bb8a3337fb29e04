"""Measures speed and memory use against baseline tools, in one run. See docs/speed.md."""

import os
import tempfile
from collections import Counter
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command line and the daemon do

import click
from tests.benchmarks import bridge, checks, engine, interfaces, keyboard, learning, omegat, paragraphs
from tests.benchmarks.corpus import grow_corpus, split_queries
from tests.tmx import write_tmx

from matchlight.formats.tmx import TmxReader
from matchlight.text.languages import LanguagePair

PARTS = ["cold-start", "python", "bridge", "keyboard", "omegat", "commands", "checks", "paragraphs", "sharing", "peak"]
PARTS += ["interfaces"]
SMALL_MEMORY_UNITS = 1000
# Pairs of a measurement and its baseline.
RATIOS = [
    ("colours_median_ms", "omegat_search_median_ms"),
    ("cold_start_s", "eflomal_s"),
    ("search_median_ms", "rapidfuzz_scan_median_ms"),
    ("keystroke_median_ms", "round_trip_median_ms"),
    ("source_look_up_median_ms", "source_scan_median_ms"),
    ("target_look_up_median_ms", "target_scan_median_ms"),
    ("check_median_ms", "pofilter_median_ms"),
    ("check_memory_s", "pofilter_memory_s"),
    ("learn_paragraphs_s", "learn_sentences_s"),
    ("long_suggestion_s", "its_sentences_suggestion_s"),
    ("second_project_s", "first_project_s"),
    ("cold_start_cpu_s", "eflomal_cpu_s"),
]


def print_report(title, metrics):
    click.echo(f"\n{title}")
    for name, value in metrics.items():
        click.echo(f"  {name:36}{value:12.2f}")
    for metric_name, baseline_name in RATIOS:
        if metric_name in metrics:
            click.echo(f"  {metric_name} / {baseline_name}: {metrics[metric_name] / metrics[baseline_name]:.3f}")


@click.command(help=__doc__)
@click.argument("tmx", type=click.Path(exists=True, path_type=Path))
@click.argument("source_lang")
@click.argument("target_lang")
@click.option("--sets", type=click.Path(exists=True, path_type=Path), help="NAME.xx-yy/memory.tmx.gz, for cold starts.")
@click.option("--grow-to", default=1_000_000, show_default=True, help="Units in the larger memory. 0: none.")
@click.option("--queries", "query_count", default=400, show_default=True)
@click.option("--job", "job_size", default=3000, show_default=True, help="Segments to pre-translate.")
@click.option("--only", multiple=True, type=click.Choice(PARTS))
def main(tmx, source_lang, target_lang, sets, grow_to, query_count, job_size, only):
    languages, parts = LanguagePair(source_lang, target_lang), only or PARTS
    with tempfile.TemporaryDirectory() as temporary_directory:
        os.environ["MATCHLIGHT_HOME"] = temporary_directory
        if "cold-start" in parts:
            memory_paths = sorted(sets.glob("*/memory.tmx.gz")) if sets else []
            memories = [(path, LanguagePair(*path.parent.suffix[1:].split("-"))) for path in memory_paths]
            memories = memories or [(tmx, languages)]
            print_report(
                f"Cold start, {len(memories)} memories",
                sum((Counter(engine.measure_cold_start(*memory)) for memory in memories), Counter()),
            )

        held_out, units = split_queries(list(TmxReader(tmx, languages)), query_count)
        queries = list(held_out)
        units_by_path = {Path(temporary_directory, "real.tmx"): units}
        if grow_to and {"python", "bridge", "peak"} & set(parts):
            units_by_path[Path(temporary_directory, "grown.tmx")] = grow_corpus(units, grow_to)
        for path, memory_units in units_by_path.items():
            write_tmx(path, memory_units, languages)
        real_path, *larger_paths = units_by_path
        for path, memory_units in units_by_path.items() if "python" in parts else []:
            print_report(
                f"Python, {len(memory_units):,} units",
                engine.measure_python_api(path, languages, memory_units, queries),
            )
        if "bridge" in parts:
            print_report(f"Bridge, {len(units):,} units", bridge.measure(real_path, *languages, queries, *larger_paths))
        if "keyboard" in parts:
            job, remaining_units = split_queries([*held_out.items(), *units], job_size)
            smaller = write_tmx(Path(temporary_directory, "without-job.tmx"), remaining_units, languages)
            print_report(
                f"Keyboard, {len(remaining_units):,} units",
                keyboard.measure(smaller, languages, remaining_units, list(job.items())),
            )
        if "omegat" in parts:
            print_report(f"OmegaT, {len(units):,} units", omegat.measure(real_path, *languages, queries[:60]))
        if "commands" in parts:
            print_report(f"Commands, {len(units):,} units", engine.measure_commands(real_path, languages, queries[0]))
        if "checks" in parts:
            print_report(f"Checks, {len(units):,} units", checks.measure(real_path, languages, list(held_out.items())))
        if "interfaces" in parts:
            small = write_tmx(
                Path(temporary_directory, "small.tmx"), units[:: len(units) // SMALL_MEMORY_UNITS + 1], languages
            )
            for name, path in (f"About {SMALL_MEMORY_UNITS:,}", small), (f"{len(units):,}", real_path):
                print_report(
                    f"Interfaces, {name} units", interfaces.measure(path, languages, list(held_out.items())[:200])
                )
        if "paragraphs" in parts:
            print_report(f"Paragraphs, {len(units):,} units", paragraphs.measure(real_path, languages, units, held_out))
        if "sharing" in parts:
            print_report(
                f"A second project, {len(units):,} units",
                learning.measure_sharing(real_path, languages, list(held_out.items())),
            )
        for path in larger_paths if "peak" in parts else []:
            print_report(f"Learning, {grow_to:,} units", learning.measure_peak(path, languages))


if __name__ == "__main__":
    main()
