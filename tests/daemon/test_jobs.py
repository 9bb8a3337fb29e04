"""Pre-translation and evaluation through the bridge."""

import pytest
from tests.daemon.harness import UNITS, find_descendants, snapshot_directory, wait_until

from matchlight.core import limits
from matchlight.formats.tmx import TmxReader
from matchlight.text.languages import LanguagePair

pytestmark = pytest.mark.slow

NEW_SOURCE = "el camión azul está aquí"


def send_job(window, sources, job="a", first=0, **fields):
    output = str(window.project / "tm" / "mt" / "job.tmx")
    defaults = {"total": len(sources), "min_confidence": 0.3, "output": output}
    return window.call("pretranslate", job=job, sources=sources, first=first, **defaults | fields)


def wait_for_outcome(window, job="a"):
    return wait_until(lambda: (reply := window.call("job", job=job)).keys() & {"result", "error"} and reply)


def test_batched_job_waits_for_learning_uses_unsaved_commits_and_needs_overwrite_flag(window):
    window.send_request("commit", source="el camión rojo está aquí", target="the red lorry is here")
    assert send_job(window, [NEW_SOURCE], total=3) == send_job(window, ["zzz", NEW_SOURCE], first=1, total=3) == {}
    result = wait_for_outcome(window)["result"]
    assert result["paragraphs"][0].startswith("Wrote 1 suggestion") and result["table"][-1] == ["All", "3", "11"]
    output = window.project / "tm" / "mt" / "job.tmx"
    assert list(TmxReader(output, LanguagePair("es", "en"))) == [(NEW_SOURCE, "the blue lorry is here")]

    before = snapshot_directory(window.project)
    send_job(window, [UNITS[0][0]], "b")
    assert "exists" in wait_for_outcome(window, "b")["error"] and snapshot_directory(window.project) == before
    send_job(window, [UNITS[0][0]], "c", overwrite=True)
    assert "result" in wait_for_outcome(window, "c") and list(TmxReader(output, LanguagePair("es", "en"))) == UNITS[:1]


def test_job_does_not_block_advice_and_leaves_no_file_when_cancelled_or_killed(window):
    window.wait_until_learned(len(UNITS))
    before, sources = snapshot_directory(window.project), [f"{NEW_SOURCE} {number}" for number in range(20_000)]
    send_job(window, sources)
    wait_until(lambda: window.send_request("job", job="a")["stage"] == "Pre-translating")
    assert window.has_learned_colours() and "another job" in send_job(window, [NEW_SOURCE], "b")["error"]
    window.send_request("cancel", job="a")
    wait_until(lambda: not find_descendants("job_main") and not find_descendants("multiprocessing"))

    send_job(window, sources, "c")
    wait_until(lambda: find_descendants("job_main"))[0].kill()
    assert "interrupted" in wait_for_outcome(window, "c")["error"] and snapshot_directory(window.project) == before


def test_job_without_sources_writes_no_file(window):
    send_job(window, [])
    assert wait_for_outcome(window)["result"]["paragraphs"] == ["There is no untranslated segment."]
    assert not (window.project / "tm" / "mt").exists()


def test_invalid_jobs_are_rejected(window):
    assert (
        "interrupted" in send_job(window, [NEW_SOURCE], first=1, total=2)["error"]
    )  # a new worker lacks the first batch
    assert "limit" in send_job(window, [NEW_SOURCE], total=limits.MAX_JOB_SEGMENTS + 1)["error"]
    assert "whole path" in send_job(window, [NEW_SOURCE], output="job.tmx")["error"]
    assert "min_confidence" in send_job(window, [NEW_SOURCE], min_confidence=50)["error"]
    assert "interrupted" in window.call("job", job="unknown")["error"]
    window.send_request("evaluate", job="a", output=str(window.project / "omegat" / "project_save.tmx"), overwrite=True)
    assert "must end in .html" in wait_for_outcome(window)["error"]
