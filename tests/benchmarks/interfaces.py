"""Times the same requests through the bridge, the command line's `--jsonl` and the Python API."""

import json
import subprocess
import sys
from contextlib import ExitStack

from tests.benchmarks.bridge import create_project, run_temporary_daemon, to_request_matches, wait_until_learned
from tests.benchmarks.corpus import list_prefixes, make_rough_draft
from tests.benchmarks.engine import get_memory_options, summarise_times, time_call, time_command
from tests.benchmarks.keyboard import measure_pretranslation
from tests.daemon.harness import FakeWindow

from matchlight import Advisor, Match
from matchlight.jobs.pretranslation import pretranslate

KEYSTROKES = 12
_RATE = "pretranslated_a_second"


def measure(tmx, languages, units):
    """Return the metrics. `units` are translations that are not in the memory."""
    with ExitStack() as stack:
        directory = stack.enter_context(run_temporary_daemon())
        window = FakeWindow(create_project(tmx, directory / "project", languages))
        wait_until_learned(window)
        advisor = Advisor.from_files(tmx, source_lang=languages[0], target_lang=languages[1], mt=[])
        match_lists = [advisor.memory.search(source) for source, _ in units]
        processes = (stack.enter_context(_start_command(command, tmx, languages)) for command in ("advise", "check"))
        metrics = {}
        for name, send_request in (
            ("bridge", _create_bridge_client(window)),
            ("jsonl", _create_jsonl_client(*processes)),
            ("python", _create_python_client(advisor)),
        ):
            times = {"suggestion": [], "merge": [], "keystroke": [], "check": []}
            send_request({"source": units[0][0], "target": units[0][1]})
            for (source, target), matches in zip(units, match_lists, strict=True):
                segment = {
                    "source": source,
                    "matches": [{"source": match.source, "target": match.target} for match in matches],
                }
                times["merge"].append(time_call(send_request, segment | {"drafts": [make_rough_draft(target)]})[1])
                times["suggestion"].append(time_call(send_request, segment)[1])
                times["keystroke"] += [
                    time_call(send_request, segment | {"typed": typed})[1]
                    for typed in list_prefixes(target, KEYSTROKES)
                ]
                times["check"].append(time_call(send_request, {"source": source, "target": target})[1])
            for feature, feature_times in times.items():
                metrics |= summarise_times(f"{name}_{feature}", feature_times)
        sources = [source for source, _ in units]
        metrics[f"bridge_{_RATE}"] = measure_pretranslation(window, sources, directory / "bridge.tmx")[_RATE]
        (directory / "job.txt").write_text("\n".join(" ".join(source.split()) for source in sources), encoding="utf-8")
        options = *get_memory_options(tmx, languages), "--output", directory / "command.tmx"
        metrics[f"command_{_RATE}"] = len(sources) / time_command("pretranslate", directory / "job.txt", *options)
        return metrics | {f"python_{_RATE}": 1000 * len(sources) / time_call(pretranslate, sources, advisor)[1]}


def _create_python_client(advisor):
    def send_request(request):
        if "target" in request:
            return advisor.check(**request)
        return advisor.advise(**request | {"matches": [Match(**match) for match in request["matches"]]})

    return send_request


def _start_command(command, tmx, languages):
    arguments = [sys.executable, "-m", "matchlight", command, *get_memory_options(tmx, languages), "--jsonl"]
    return subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def _create_jsonl_client(advise, check):
    def send_request(request):
        process = check if "target" in request else advise
        process.stdin.write(json.dumps(request).encode() + b"\n")
        process.stdin.flush()
        assert "error" not in json.loads(process.stdout.readline())

    return send_request


def _create_bridge_client(window):
    def send_request(request):
        if "target" in request:
            return window.send_request("check", **request)
        drafts = [{"text": text, "origin": "draft"} for text in request.get("drafts", [])]
        segment = request | {"matches": to_request_matches(request["matches"]), "drafts": drafts}
        return (
            window.send_request("follow", **segment)
            if "typed" in request
            else window.send_request("advise", **segment, suggest=True)
        )

    return send_request
