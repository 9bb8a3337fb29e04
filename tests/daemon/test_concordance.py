import pytest
from tests.daemon.harness import UNITS

from matchlight.core import limits


@pytest.mark.slow
def test_look_up_returns_utf16_spans_and_origins_and_falls_back_to_other_side(window):
    window.wait_until_learned(len(UNITS))
    entry = window.send_request("look_up", phrase="car")
    [term] = entry["terms"]
    assert (entry["side"], term["source"], term["frequency"], entry["sampled"]) == ("target", "coche", 5, False)
    assert term["examples"][0]["file"] == str(window.project / "omegat" / "project_save.tmx")

    window.send_request("commit", source="el camión está aquí", target="🚚 the lorry is here")
    [example] = window.send_request("look_up", phrase="lorry")["terms"][0]["examples"]
    assert (example["source_span"], example["target_span"], example["file"]) == ([3, 9], [7, 12], None)

    window.send_request("commit", source="un radio", target="a spoke")
    window.send_request("commit", source="una emisora", target="a radio")
    for source, side in (("El Radio", "source"), ("El radiograma", "target"), (None, "target")):
        assert window.send_request("look_up", phrase="radio", side="target", source=source)["side"] == side

    assert window.send_request("look_up", phrase="zzz") == {
        "side": "source",
        "terms": [],
        "examples": [],
        "sampled": False,
    }
    assert "limit" in window.call("look_up", phrase="a" * (limits.MAX_SEGMENT_CHARACTERS + 1))["error"]
