import pytest
from tests.daemon.harness import MATCH, UNITS

from matchlight.core import limits

SEGMENT = {"source": "el camión rojo está aquí", "matches": [MATCH]}


@pytest.mark.slow
def test_follow_returns_only_a_suggestion_with_the_typed_prefix(window):
    window.wait_until_learned(len(UNITS))
    segment = SEGMENT | {"drafts": [{"text": "the red lorry is here", "origin": "Some MT"}]}
    assert window.send_request("follow", **segment, typed="") == {"suggestion": None}
    reply = window.send_request("follow", **segment, typed="🚚 the re")
    suggestion = reply.pop("suggestion")
    assert suggestion["text"] == "🚚 the red lorry is here" and not reply
    (machine,) = [fragment for fragment in suggestion["fragments"] if fragment["origin"] == "Some MT"]
    assert (machine["start"], machine["end"]) == (11, 16)

    assert "limit" in window.call("follow", **SEGMENT, typed="a" * (limits.MAX_SEGMENT_CHARACTERS + 1))["error"]
