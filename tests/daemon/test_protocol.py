"""The request dispatcher, with real workers."""

import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.daemon.harness import (
    MATCH,
    SOURCE,
    UNITS,
    get_words_with_hint,
    snapshot_directory,
    wait_until,
    write_project,
)

from matchlight.core import limits
from matchlight.core.version import __version__
from matchlight.daemon import messages
from matchlight.daemon.endpoint import compute_proof
from matchlight.daemon.process import RequestDispatcher
from matchlight.daemon.projects import ProjectRegistry

WORDS = "el coche rojo red car 5 ½ <b0> </b0> %s {0} 猫 ไทย سيارة é . /tm/mt/ 😀"
TOKENS = [*WORDS.split(), *" \n\0\\\u0301\u202b\ud83d\udc00"]
texts = st.text(max_size=20) | st.lists(st.sampled_from([*TOKENS, " ", " "]), max_size=14).map("".join)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*MATCH, "x"]), inner, max_size=3),
    max_leaves=6,
)
matches = st.lists(
    st.fixed_dictionaries({"source": texts, "target": texts, "origins": st.lists(texts, max_size=2)}), max_size=3
)
FIT = {"op": "fit", "source": "a", "target": "😀 b"}
REPLY_FIELDS = {
    "hello": {"proof", "version"},
    "status": {"revision", "checks_revision", "units", "learning", "problems", "services"},
    "advise": {"revision", "matches", "suggestion", "phrases"},
    "commit": {"revision"},
    "look_up": {"side", "terms", "examples", "sampled"},
    "fit": {"edits"},
    "settings": {"settings", "sources"},
}


def is_well_typed(op, fields):
    try:
        msgspec.convert({"op": op, "project": "", "client": ""} | fields, messages.REQUEST_TYPES_BY_OP[op])
    except (msgspec.ValidationError, UnicodeError):
        return False
    return True


@pytest.fixture(scope="module")
def call(tmp_path_factory):
    """Yield a function that sends a request for one open project. No request may modify that project."""
    directory = tmp_path_factory.mktemp("protocol")
    project = write_project(directory / "project", UNITS)
    before = snapshot_directory(project)
    projects = ProjectRegistry()
    dispatcher = RequestDispatcher("secret", projects)

    def call(request):
        if isinstance(request, dict):
            request = json.dumps({"project": str(project), "client": "a"} | request)
        reply = dispatcher.call(request)
        assert reply.isascii()
        assert messages.UNEXPECTED_ERROR_MESSAGE not in reply
        return json.loads(reply)

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MATCHLIGHT_HOME", str(directory / "home"))
        wait_until(lambda: call({"op": "status"})["units"])
        yield call
        assert get_words_with_hint(call({"op": "advise", "source": SOURCE, "matches": [MATCH]})["matches"][0], "change")
    projects.close_all()
    assert snapshot_directory(project) == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ("", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[]", "Expected `object`"),
        (" " * (limits.MAX_REQUEST_CHARACTERS + 1), "too long"),
        ({"op": "refresh"}, "does not know"),
        ({"op": "advise"}, "`source`"),
        ({"op": "advise", "source": "a", "matches": [{"source": "a"}]}, "`target`"),
        ({"op": "advise", "source": "a", "matches": [MATCH | {"origins": [1]}]}, "origins[0]"),
        ({"op": "advise", "source": "a", "matches": [MATCH | {"fuzzy": "yes"}]}, "fuzzy"),
        ({"op": "\ud83d"}, "does not know"),
        ({"op": "status", "\ud83d": 1}, "not valid"),
        ({"op": "advise", "source": "a", "matches": [MATCH] * (limits.MAX_MATCHES + 1)}, "too many matches"),
        ({"op": "advise", "source": "a" * (limits.MAX_SEGMENT_CHARACTERS + 1), "matches": []}, "20,000"),
        ({"op": "commit", "source": "a", "target": "a" * (limits.MAX_SEGMENT_CHARACTERS + 1)}, "20,000"),
        (FIT | {"spans": [[0, 5]]}, "`spans`"),
        (FIT | {"spans": [[-1, 0]]}, "`spans`"),
        (FIT | {"spans": [[1, 2]]}, "`spans`"),
        (FIT | {"spans": [[3, 4], [0, 2]]}, "`spans`"),
        (FIT | {"spans": [[0, 0]] * (limits.MAX_SEGMENT_WORDS + 1)}, "spans"),
        (FIT | {"spans": [[0, 0]] * 21, "replacement": "a" * 1000}, "20,000"),
        ({"op": "status", "project": "."}, "cannot be found"),
        ({"op": "status", "project": "/" + "a" * 9000}, "cannot be found"),
        ({"op": "settings", "set": {"colours.keep": "green"}}, "colour"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_invalid_request_is_rejected_with_its_cause(call, request_, cause):
    assert cause in call(request_)["error"]


def test_offsets_are_utf16_and_lone_surrogates_survive(call):
    match = {"source": "😀 \ud83d el coche 5", "target": "😀 \ud83d the car 5"}
    advice = call({"op": "advise", "source": "😀 \ud83d el coche 7", "matches": [match], "suggest": True})
    assert advice["matches"][0]["target"] == match["target"]
    assert get_words_with_hint(advice["matches"][0], "change") == ["5"]


@pytest.mark.slow
@given(st.text() | json_values.map(json.dumps))
def test_fuzz_text_that_is_not_a_request(call, text):
    assert list(call(text)) == ["error"]


@pytest.mark.slow
@settings(max_examples=300)
@given(st.data())
def test_fuzz_fields_of_any_type(call, data):
    # test_source is omitted because it calls a service, and close because each would restart the worker.
    op = data.draw(st.sampled_from(["hello", "status", "advise", "commit", "look_up", "fit", "settings"]))
    fields = {
        name: json_values
        for name in messages.REQUEST_TYPES_BY_OP[op].__struct_fields__
        if name not in ("project", "client")
    }
    request = data.draw(st.fixed_dictionaries({}, optional=fields))
    reply = call({"op": op} | request)
    if not is_well_typed(op, request):
        assert list(reply) == ["error"] and reply["error"].startswith("The request is not valid: ")
    elif op == "settings" and request.get("set"):
        assert list(reply) == ["error"] and "setting" in reply["error"]  # no generated key names a setting
    else:
        assert reply.keys() == REPLY_FIELDS[op]
        if op == "hello":
            assert reply == {"proof": compute_proof("secret", request["nonce"]), "version": __version__}


@given(st.sampled_from(["status", "close"]), json_values, json_values)
def test_fuzz_projects_that_do_not_exist(call, op, name, client):
    project = f"no-such-folder/{name}" if isinstance(name, str) else name
    assert list(call({"op": op, "project": project, "client": client})) in ([], ["error"])


@pytest.mark.slow
@settings(max_examples=200)
@given(texts, matches, st.booleans(), st.none() | texts, st.none() | texts)
def test_fuzz_advice_offsets_are_in_range(call, source, matches, suggest, target, replaces):
    assert "revision" in call({"op": "commit", "source": source, "target": target, "replaces": replaces})
    advice = call({"op": "advise", "source": source, "matches": matches, "suggest": suggest})
    for sent, match in zip(matches, advice["matches"], strict=True):
        assert json.dumps(match["target"]) == json.dumps(sent["target"])
        length = len(sent["target"].encode("utf-16-le", "surrogatepass")) // 2
        offsets = [0, *(word[key] for word in match["words"] for key in ("start", "end")), length]
        assert offsets == sorted(offsets)
        assert all(0 <= gap <= length for gap in match["gaps"])
    if suggestion := advice["suggestion"]:
        length = len(suggestion["text"].encode("utf-16-le", "surrogatepass")) // 2
        offsets = [0, *(offset for span in suggestion["word_spans"] for offset in span), length]
        assert offsets == sorted(offsets)
