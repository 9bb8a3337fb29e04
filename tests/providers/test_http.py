import logging

import pytest
from tests.providers.helpers import MOCKED, find_related_texts, get_draft_texts, get_usage, translate_fragments
from tests.providers.mocks import DISCONNECT, KEY, build_chat_reply

from matchlight.api.settings import load_settings, update_settings
from matchlight.providers import translator
from matchlight.providers.evidence import test_source as check_source
from matchlight.providers.services import libretranslate
from matchlight.providers.services.deepl import DeepL
from matchlight.providers.services.http import HttpService, parse_remote_host
from matchlight.text.languages import LanguagePair

SPANISH_ENGLISH = LanguagePair("es", "en")
FAULTS = [
    ("libretranslate", 429, {"error": "Slowdown: 20 per 1 minute"}, "too often"),
    ("libretranslate", 400, {"error": "Please contact the server operator to get an API key"}, "may want a key"),
    ("libretranslate", 403, {"error": "Too many request limits violations"}, "has banned this computer"),
    ("libretranslate", 403, {"error": "Trop de violations"}, "Either the key is wrong, or it has banned"),
    ("deepl", 456, {"message": "Quota exceeded"}, "used up"),
    ("deepl", 529, {"message": "Too many requests"}, "busy"),
    ("deepl", 500, b"<html>oops", "HTTP 500"),
    ("deepl", 200, b"<html>Log in to this network", "not a translation"),
    ("deepl", 200, {"translations": []}, "one translation for each"),
    ("deepl", 200, {"translations": [{"text": None}]}, "one translation for each"),
    ("deepl", 307, {}, "has moved"),
    ("google", 403, {"error": {"code": 403, "message": "Daily Limit Exceeded"}}, "today's quota"),
    ("google", 403, {"error": {"code": 403, "message": "User Rate Limit Exceeded"}}, "too often"),
    ("google", 200, {"error": "QUOTA"}, "not a translation"),
    ("openai", 404, {"error": "model not found"}, "this model"),
    ("openai", 400, {"error": {"message": "This is not a chat model"}}, "chat model"),
    ("openai", 429, {"error": {"code": "insufficient_quota"}}, "credit is used up"),
    ("openai", 503, {"error": {"code": 503, "message": "Loading model"}}, "busy"),
    ("openai", 200, build_chat_reply('{"1": "hou"}', "length"), "cut its reply"),
    ("openai", 200, build_chat_reply("Sorry, I cannot help with that."), "every fragment"),
    ("openai", 200, build_chat_reply('{"2": "house"}'), "every fragment"),
    ("openai", 200, build_chat_reply(None), "not a translation"),
]


@pytest.mark.parametrize(("name", "status", "body", "explanation"), FAULTS)
def test_an_error_is_explained_and_neither_shown_nor_cached(
    mock, evidence, monkeypatch, name, status, body, explanation
):
    monkeypatch.setattr(translator, "FAILURE_BACKOFF_SECONDS", 0)
    monkeypatch.setattr(libretranslate.LibreTranslate, "backoff_seconds", {})
    server, source = mock(name), evidence(mt=[name])
    server.fault = status, body
    assert translate_fragments(source, "casa") == set()
    assert explanation in source.problems[0]
    assert len(server.requests) == 1
    server.fault = None
    assert translate_fragments(source, "casa") == {("casa", "house")}
    assert not source.problems


@pytest.mark.parametrize("name", MOCKED)
def test_a_wrong_key_is_named_but_never_quoted(mock, caplog, home, name):
    caplog.set_level(logging.DEBUG)
    mock(name)
    update_settings({f"{name}.key": "wrong-s3cret"})
    is_working, message = check_source(name, SPANISH_ENGLISH, load_settings())
    assert not is_working and "did not accept the key" in message
    assert "s3cret" not in message + caplog.text
    assert [path.name for path in home.rglob("*.*") if b"s3cret" in path.read_bytes()] == ["settings.json"]
    assert get_usage(name) == 0


@pytest.mark.parametrize(("name", "setting"), [("deepl", "key"), ("google", "key"), ("openai", "model")])
def test_a_missing_setting_is_named_before_anything_is_sent(mock, name, setting):
    server = mock(name)
    update_settings({f"{name}.{setting}": ""})
    assert f"needs the setting {name}.{setting}" in check_source(name, SPANISH_ENGLISH, load_settings())[1]
    assert not server.requests


def test_unreachable_server_is_reported_and_not_billed(mock):
    mock("deepl").stop()
    assert "cannot be reached" in check_source("deepl", SPANISH_ENGLISH, load_settings())[1]
    assert get_usage("deepl") == 0


def test_a_request_that_times_out_counts_as_paid_for(mock, monkeypatch):
    monkeypatch.setattr(HttpService, "timeout", 0.05)
    mock("deepl").can_respond.clear()
    assert "did not answer in time" in check_source("deepl", SPANISH_ENGLISH, load_settings())[1]
    assert get_usage("deepl") == len("hotel")


def test_text_for_this_computer_does_not_go_through_a_proxy(mock, monkeypatch):
    proxy = mock("google")
    mock("deepl")
    proxy.act_as_proxy(monkeypatch)
    assert check_source("deepl", SPANISH_ENGLISH, load_settings())[0]
    assert not proxy.requests


@pytest.mark.parametrize(
    ("name", "code", "as_source", "as_target"),
    [
        ("deepl", "en", "EN", "EN-GB"),
        ("deepl", "EN_us", "EN", "EN-US"),
        ("deepl", "pt", "PT", "PT-PT"),
        ("deepl", "pt-BR", "PT", "PT-BR"),
        ("deepl", "zh-TW", "ZH", "ZH-HANT"),
        ("deepl", "zh", "ZH", "ZH-HANS"),
        ("deepl", "fr-CA", "FR", "FR-CA"),
        ("deepl", "fr-BE", "FR", "FR"),
        ("deepl", "de-CH", "DE", "DE-CH"),
        ("deepl", "de-Latn-CH", "DE", "DE-CH"),
        ("deepl", "es-419", "ES", "ES-419"),
        ("deepl", "es-MX", "ES", "ES-419"),
        ("deepl", "es-ES", "ES", "ES"),
        ("deepl", "no-NO", "NB", "NB"),
        ("google", "fr-CA", "fr-CA", "fr-CA"),
        ("google", "pt-AO", "pt-PT", "pt-PT"),
        ("google", "pt-BR", "pt", "pt"),
        ("google", "nb-NO", "no", "no"),
        ("google", "no", "no", "no"),
        ("google", "nn-NO", "nn", "nn"),
        ("google", "en-US", "en", "en"),
        ("google", "zh-HK", "zh-TW", "zh-TW"),
        ("google", "zh-Hans", "zh-CN", "zh-CN"),
        ("libretranslate", "en-US", "en", "en"),
        ("libretranslate", "pt-BR", "pt-BR", "pt-BR"),
        ("libretranslate", "zh-TW", "zh-Hant", "zh-Hant"),
    ],
)
def test_language_codes_as_each_service_spells_them(mock, name, code, as_source, as_target):
    server, suffix = mock(name), "_lang" if name == "deepl" else ""
    assert check_source(name, LanguagePair(code, "es"), load_settings())[0]
    forward, backward = filter(None, server.requests)
    assert (forward["source" + suffix], backward["target" + suffix]) == (as_source, as_target)


def test_unsupported_language_is_reported(mock, apy_url):
    mock("libretranslate")
    update_settings({"apy.url": apy_url})
    assert (
        "does not have both fi and en" in check_source("libretranslate", LanguagePair("fi", "en"), load_settings())[1]
    )
    assert "no language pair from fi to en" in check_source("apy", LanguagePair("fi", "en"), load_settings())[1]


def test_a_free_deepl_key_chooses_the_free_server():
    assert DeepL({"url": "", "key": f"{KEY}:fx"}, SPANISH_ENGLISH).get_base_url() == "https://api-free.deepl.com"
    assert DeepL({"url": "", "key": KEY}, SPANISH_ENGLISH).get_base_url() == "https://api.deepl.com"


@pytest.mark.parametrize(
    ("code", "sent"), [("zh-TW", "zt"), ("zh-CN", "zh"), ("pt-BR", "pb"), ("pt-PT", "pt"), ("no", "nb"), ("nb", "nb")]
)
def test_an_older_libretranslate_has_codes_of_its_own(mock, code, sent):
    server = mock("libretranslate")
    server.codes = ["en", "nb", "pb", "pt", "zt", "zh"]
    assert check_source("libretranslate", LanguagePair("en", code), load_settings())[0]
    assert next(filter(None, server.requests))["target"] == sent


def test_libretranslate_counts_a_batch_of_fragments_as_one_request(mock, evidence):
    server, source = mock("libretranslate"), evidence(mt=["libretranslate"])
    assert ("coche rojo", "red car") in translate_fragments(source, "el coche rojo de la casa")
    assert (len(server.translated), server.request_count) == (15, 1)


def test_libretranslate_backs_off_in_both_directions_after_429(mock, evidence, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(translator, "time", type("Clock", (), {"monotonic": lambda: now[0]}))
    server, source = mock("libretranslate"), evidence(mt=["libretranslate"])
    server.rate_limit = 0
    for now[0] in range(0, 600, 40):
        assert not find_related_texts(source, "casa", "house") and not get_draft_texts(source, "el coche")
    assert server.violations == 1 and "ten minutes" in source.problems[0]
    server.rate_limit, now[0] = 10, 600
    assert get_draft_texts(source, "el coche") == ["the car"] and not source.problems


@pytest.mark.parametrize(("header", "is_asked_again"), [("120", False), ("0", True), ("soon", True), ("-5", True)])
def test_retry_after_is_obeyed(mock, evidence, monkeypatch, header, is_asked_again):
    monkeypatch.setattr(translator, "FAILURE_BACKOFF_SECONDS", 0)
    server, source = mock("deepl"), evidence(mt=["deepl"])
    server.fault, server.headers = (429, {}), {"Retry-After": header}
    get_draft_texts(source, "casa")
    server.fault = None
    assert bool(get_draft_texts(source, "casa")) == is_asked_again


def test_a_reasoning_model_is_asked_without_a_temperature_from_then_on(mock, evidence):
    server, source = mock("openai"), evidence(mt=["openai"])
    assert get_draft_texts(source, "coche") == ["car"]
    server.reasoning = True
    assert get_draft_texts(source, "casa") + get_draft_texts(source, "rojo") == ["house", "red"] and not source.problems
    assert [request.get("temperature") for request in server.requests] == [0, 0, None, None]


@pytest.mark.parametrize(
    ("fault", "is_paid"),
    [
        (DISCONNECT, True),
        ((200, b'{"translations": [{"te'), True),
        ((500, {}), True),
        ((504, {}), True),
        ((503, {}), False),
        ((429, {}), False),
        ((400, {}), False),
    ],
)
def test_only_certain_refusal_is_refunded(mock, evidence, fault, is_paid):
    mock("deepl").fault = fault
    assert not get_draft_texts(evidence(mt=["deepl"]), "casa")
    assert get_usage("deepl") == (len("casa") if is_paid else 0)


def test_a_server_that_never_answers_gets_no_more_than_the_budget(mock, evidence):
    server = mock("deepl")
    server.fault = DISCONNECT
    update_settings({"deepl.budget": "10"})
    for _ in range(5):
        get_draft_texts(evidence(mt=["deepl"]), "casa")
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("address", "host"),
    [
        ("http://localhost:5000", None),
        ("http://LOCALHOST/v1", None),
        ("http://127.0.0.1:8080/v1", None),
        ("https://127.8.9.1", None),
        ("http://[::1]:11434/v1", None),
        ("http://[::ffff:127.0.0.1]", None),
        ("https://API.example.com/localhost", "api.example.com"),
        ("http://localhost.example.com", "localhost.example.com"),
        ("http://127.0.0.1.example.com", "127.0.0.1.example.com"),
        ("http://mt.localhost", "mt.localhost"),
        ("http://192.0.2.7:5000", "192.0.2.7"),
        ("http://[2001:db8::1]", "2001:db8::1"),
        ("http://example.com\\[::1]", "http://example.com\\[::1]"),
        ("http://localhost:80.example.com", "http://localhost:80.example.com"),
    ],
)
def test_only_loopback_is_this_computer(address, host):
    assert parse_remote_host(address) == host
