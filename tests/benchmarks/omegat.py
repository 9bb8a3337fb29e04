"""Times OmegaT with the plugin: its own match search, and the delay from the match pane's text to its colours.

Requires Linux and the dependencies of the end-to-end tests.
"""

import shutil
import statistics
import tempfile
from pathlib import Path

from tests.e2e.omegat import run_omegat
from tests.e2e.projects import write_project

LEARNING_SECONDS = 3600
WARM_UP_SEGMENTS = 3


def measure(tmx: Path, source_lang: str, target_lang: str, queries: list[str]) -> dict[str, float]:
    """Opens each query as a segment. Times are in milliseconds, over the `segments` whose matches were coloured.

    `omegat_search_*` runs from opening a segment to the text of its matches, and `colours_*` from that text to the
    first highlight, which Swing paints in its next frame. The first few segments only warm up the JVM.
    """
    # OmegaT's text filter makes one segment of each paragraph, and repeated ones would come from its caches.
    sources = list(dict.fromkeys(" ".join(query.split()) for query in queries if query.strip()))
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        project = write_project(directory / "project", (source_lang, target_lang), ["0", *sources], {})
        shutil.copyfile(tmx, project / "tm" / tmx.name)
        with run_omegat(directory, project) as omegat:
            omegat.wait_until_learned(LEARNING_SECONDS)
            times = [omegat.probe("time", number) for number in range(2, len(sources) + 2)]
    times = [timing for timing in times[WARM_UP_SEGMENTS:] if timing]
    if len(times) < 2:
        raise ValueError(f"Too few of the queries have a match in {tmx}.")
    metrics = {"segments": float(len(times))}
    for name, key in [("colours", "colours"), ("omegat_search", "search")]:
        values = [timing[key] for timing in times]
        metrics[f"{name}_median_ms"] = statistics.median(values)
        metrics[f"{name}_p99_ms"] = statistics.quantiles(values, n=100, method="inclusive")[-1]
    return metrics
