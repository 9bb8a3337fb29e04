"""A project uses a remote service only with permission. The mock is configured as that service's HTTP proxy."""

import pytest
from tests.daemon.harness import MATCH, UNITS, snapshot_directory, wait_until, write_project
from tests.providers.mocks import Mock

from matchlight import Advisor
from matchlight.api.permissions import get_permissions, get_permissions_path, record_answer
from matchlight.api.settings import Settings, load_settings, update_settings
from matchlight.daemon import control

HOST = "deepl.invalid"


@pytest.fixture
def service(monkeypatch):
    server = Mock("deepl")
    server.act_as_proxy(monkeypatch)
    overrides = {"deepl.enabled": "true", "deepl.fragments": "true", "deepl.url": f"http://{HOST}"}
    update_settings(server.get_settings() | overrides)
    yield server
    server.stop()


def get_service_status(window):
    (service_status,) = window.wait_for_status(lambda status: status["services"])["services"]
    return service_status


def translate(window, word):
    window.send_request("advise", source=f"el {word}", matches=[MATCH], suggest=True)


@pytest.mark.slow
def test_text_is_sent_only_while_its_project_allows_the_service(service, open_window, project, tmp_path):
    before = snapshot_directory(project)
    window, other = open_window(project), open_window(write_project(tmp_path / "confidential", UNITS))
    service_status = get_service_status(window)
    assert (service_status["name"], service_status["title"], service_status["host"], service_status["allowed"]) == (
        "deepl",
        "DeepL",
        HOST,
        None,
    )
    assert "each segment" in service_status["sends"] and "translation memory" in service_status["sends"]
    translate(window, "antes")

    revision = window.send_request("status")["revision"]
    window.send_request("allow_service", name="deepl", host=HOST, allowed=True)
    assert window.send_request("status")["revision"] != revision
    assert get_service_status(window)["allowed"] is True and get_service_status(other)["allowed"] is None
    translate(other, "secreto")
    translate(window, "permitido")
    wait_until(lambda: "el permitido" in service.translated)

    window.send_request("allow_service", name="deepl", host=HOST, allowed=False)
    assert get_service_status(window)["allowed"] is False
    translate(window, "después")
    other.send_request("allow_service", name="deepl", host=HOST, allowed=True)
    translate(other, "último")
    wait_until(lambda: "el último" in service.translated)
    assert not any(word in str(service.requests) for word in ("antes", "secreto", "después"))
    assert snapshot_directory(project) == before


@pytest.mark.slow
def test_permission_survives_restart_but_not_host_change(service, window):
    window.send_request("allow_service", name="deepl", host=HOST, allowed=True)
    control.stop_daemon()
    assert get_service_status(window)["allowed"] is True
    window.send_request("settings", set={"deepl.url": "http://other.invalid", "deepl.fragments": "false"})
    service_status = get_service_status(window)
    assert (service_status["host"], service_status["allowed"]) == (
        "other.invalid",
        None,
    ) and "memory" not in service_status["sends"]
    translate(window, "secreto")

    window.send_request("settings", set={"deepl.url": service.url, "deepl.fragments": "true"})
    assert window.send_request("status")["services"] == []
    translate(window, "local")
    wait_until(lambda: "el local" in service.translated)
    assert "secreto" not in str(service.requests)

    for fields in ({"name": "babel", "host": HOST}, {"name": "deepl"}, {"name": "deepl", "host": HOST, "allowed": 1}):
        assert "error" in window.call("allow_service", **fields)


def get_permission_state(project):
    return get_permissions(project, load_settings())[0].allowed


@pytest.mark.parametrize("content", [b"", b"\xff{", b"[]", b'{"format": 2, "answers": []}', b"[" * 100_000], ids=len)
def test_malformed_permissions_file_allows_nothing_and_is_replaced(service, project, content):
    get_permissions_path().write_bytes(content)
    assert get_permission_state(project) is None
    for allowed in (True, False, None):
        record_answer(project, "deepl", HOST, allowed)
        assert get_permission_state(project) is allowed


def test_python_api_needs_no_permission_but_respects_a_refusal(service, project):
    def has_sources(**options):
        with Advisor.from_project(project, **options) as advisor:
            return bool(advisor.evidence)

    assert has_sources()
    record_answer(project, "deepl", HOST, False)
    assert not has_sources() and has_sources(mt=["deepl"])


@pytest.mark.parametrize(
    ("name", "values", "host"),
    [
        ("apertium", {}, None),
        ("apy", {"apy.url": ""}, None),
        ("deepl", {"deepl.key": "key:fx"}, "api-free.deepl.com"),
        ("openai", {"openai.model": "small"}, None),
        ("openai", {"openai.model": "large:120b-cloud"}, "ollama.com"),
    ],
)
def test_permission_names_the_host_that_receives_text(project, name, values, host):
    (permission,) = get_permissions(project, Settings(values | {f"{name}.enabled": "true"}))
    assert (permission.host, permission.allowed) == (host, None if host else True)
