"""Times keystrokes, concordance look-ups and pre-translation through a real daemon and its socket."""

import random
from pathlib import Path

from tests.benchmarks.bridge import create_project, run_temporary_daemon, to_request_matches, wait_until_learned
from tests.benchmarks.engine import summarise_times, time_call
from tests.daemon.harness import FakeWindow

from matchlight.jobs.tuning import MIN_CONFIDENCE

TYPED_SEGMENTS, LOOK_UPS = 60, 400


def measure(tmx: Path, languages, units, held_out) -> dict[str, float]:
    """Return the metrics. `tmx` contains `units`. The `held_out` units are typed, looked up and pre-translated."""
    with run_temporary_daemon() as directory:
        window = FakeWindow(create_project(tmx, directory / "project", languages))
        wait_until_learned(window)
        metrics = measure_keystrokes(window, held_out[:TYPED_SEGMENTS]) | measure_look_ups(
            window, units, held_out[:LOOK_UPS]
        )
        return metrics | measure_pretranslation(window, [source for source, _ in held_out], directory / "job.tmx")


def measure_keystrokes(window, units):
    """Send each character of each target as the plugin does. The baseline is a status request."""
    times = []
    for source, target in units:
        segment = {
            "source": source,
            "matches": to_request_matches(window.send_request("advise", source=source)["matches"]),
        }
        window.send_request("advise", **segment, suggest=True)
        window.send_request("follow", **segment, typed="")
        times += [
            time_call(window.send_request, "follow", **segment, typed=target[: end + 1])[1]
            for end in range(len(target))
        ]
    return summarise_times("keystroke", times) | summarise_times(
        "round_trip", [time_call(window.send_request, "status")[1] for _ in range(200)]
    )


def measure_look_ups(window, units, held_out):
    """Look up one to three words from a random position. The baseline is a substring scan of texts in memory."""
    rng, metrics = random.Random(0), {}
    for side_index, side in enumerate(("source", "target")):
        texts, times, baseline_times = [unit[side_index].casefold() for unit in units], [], []
        for unit in held_out:
            words = unit[side_index].split()
            phrase = " ".join(words[rng.randrange(len(words)) :][: rng.randint(1, 3)])
            times.append(time_call(window.send_request, "look_up", phrase=phrase, side=side)[1])
            baseline_times.append(time_call(_scan, texts, phrase.casefold())[1])
        metrics |= summarise_times(f"{side}_look_up", times) | summarise_times(f"{side}_scan", baseline_times)
    return metrics


def measure_pretranslation(window, sources, output):
    """Time a job from the request to the written file, including process start-up and calibration."""

    def run():
        job = {"sources": sources, "first": 0, "total": len(sources), "min_confidence": MIN_CONFIDENCE}
        window.send_request("pretranslate", job="benchmark", output=str(output), **job)
        while "result" not in window.send_request("job", job="benchmark"):
            pass

    return {"pretranslated_a_second": 1000 * len(sources) / time_call(run)[1]}


def _scan(texts, phrase):
    return [text for text in texts if phrase in text]
