import json

import pytest
from tests.daemon.harness import MATCH, UNITS, snapshot_directory, wait_until, write_project

from matchlight.core import limits
from matchlight.core.home import get_trust_directory
from matchlight.daemon import control
from matchlight.daemon.stored_state import StoredTrust
from matchlight.engine.suggest.merge.trust import EditRecord

SOURCE, DRAFT = "el camión rojo está aquí", "the red lorry is here"
DRAFTS = [{"text": DRAFT, "origin": "Some MT"}]


def get_origins_of_lorry(window, **fields):
    suggestion = window.send_request("advise", source=SOURCE, suggest=True, **fields)["suggestion"]
    fragments = suggestion["fragments"] if suggestion else []
    return [
        fragment["origin"]
        for fragment in fragments
        if "lorry" in suggestion["text"][fragment["start"] : fragment["end"]]
    ]


@pytest.mark.slow
def test_drafts_come_from_request_and_exact_mt_matches(window, project):
    window.wait_until_learned(len(UNITS))
    machine = {"source": SOURCE, "target": DRAFT, "origins": [str(project / "tm" / "mt" / "a.tmx")]}
    assert get_origins_of_lorry(window, matches=[MATCH], drafts=DRAFTS) == ["Some MT"]
    assert get_origins_of_lorry(window, matches=[machine, MATCH]) == ["tm/mt"]
    for override in (
        {"fuzzy": True},
        {"foreign": True},
        {"creator": "Matchlight"},
        {"source": "el camión rojo está allí"},
    ):
        assert get_origins_of_lorry(window, matches=[machine | override, MATCH]) == []

    assert get_origins_of_lorry(window, matches=[machine, MATCH], drafts=DRAFTS * limits.MAX_DRAFTS) == ["Some MT"]
    reply = window.call("advise", source=SOURCE, drafts=DRAFTS * (limits.MAX_DRAFTS + 1))
    assert str(limits.MAX_DRAFTS) in reply["error"]


@pytest.mark.slow
def test_trust_persists_per_project_across_advisors_and_daemons(window, project, tmp_path):
    def commit(number):
        source = f"{SOURCE} {number}"
        window.send_request("advise", source=source, matches=[MATCH], drafts=DRAFTS, suggest=True)
        window.send_request("settings", set={"hints.colour_all": str(number % 2 == 1).lower()})
        window.send_request("commit", source=source, target="the red truck is here")

    def get_word_count():
        return StoredTrust(project)["Some MT"].words

    before = snapshot_directory(project)
    commit(1)
    first = wait_until(get_word_count)
    control.stop_daemon()
    commit(2)
    window.send_request("close")
    wait_until(lambda: get_word_count() > first)

    assert StoredTrust(project)["Some MT"].edit_rate == pytest.approx(1 / 5)
    assert StoredTrust(write_project(tmp_path / "other")).records == {}
    (file,) = get_trust_directory().iterdir()
    assert list(json.loads(file.read_text("utf-8"))) == ["Some MT"] and snapshot_directory(project) == before


@pytest.mark.parametrize("content", [b"", b"\xff{", b"[]", b'{"a": [1]}', b'{"a": [-1, -30]}', b'{"a": [1e999, 1]}'])
def test_malformed_trust_file_is_ignored(home, project, content):
    trust = StoredTrust(project)
    trust.records["a"] = EditRecord(1, 2)
    trust.save()
    assert StoredTrust(project).records == trust.records
    next(get_trust_directory().iterdir()).write_bytes(content)
    assert StoredTrust(project).records == {}
