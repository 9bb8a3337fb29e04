"""Tests of a service behind a corporate proxy, whose certificates are signed by a private authority."""

import ctypes
import os
import secrets
import shutil
import ssl
import subprocess
import sys
from pathlib import Path

import pytest

from matchlight.api.settings import load_settings, update_settings
from matchlight.providers.evidence import test_source as check_source
from matchlight.text.languages import LanguagePair

pytestmark = pytest.mark.windows

HOST = "deepl.invalid"
# conda-forge's Python for Windows brings its own.
OPENSSL = shutil.which("openssl", path=Path(sys.base_prefix, "Library", "bin")) or "openssl"


@pytest.fixture
def authority_certificate(tmp_path):
    """The certificate path of a new authority. Its directory also has a certificate for `HOST`, and both keys."""

    def issue(name, *options):
        command = f"req -x509 -config empty -newkey rsa:2048 -noenc -keyout {name}.key -out {name}.pem -subj /CN={name}"
        subprocess.run([OPENSSL, *command.split(), *options], cwd=tmp_path, capture_output=True, check=True)

    (tmp_path / "empty").touch()
    name = secrets.token_hex(4)
    issue(name, "-addext", "basicConstraints=critical,CA:TRUE", "-addext", "keyUsage=keyCertSign")
    issue(HOST, "-CA", f"{name}.pem", "-CAkey", f"{name}.key", "-addext", f"subjectAltName=DNS:{HOST}")
    return tmp_path / f"{name}.pem"


@pytest.fixture
def proxy(mock, monkeypatch, authority_certificate):
    server = mock("deepl")
    server.act_as_tls_proxy(
        monkeypatch, authority_certificate.with_name(f"{HOST}.pem"), authority_certificate.with_name(f"{HOST}.key")
    )
    update_settings({"deepl.url": f"https://{HOST}"})
    return server


@pytest.fixture
def trusted_by_system(authority_certificate, monkeypatch):
    if sys.platform == "linux":
        monkeypatch.setenv("SSL_CERT_FILE", str(authority_certificate))
    elif "MATCHLIGHT_TEST_THROWAWAY_RELEASE" in os.environ:
        encoded = ssl.PEM_cert_to_DER_cert(authority_certificate.read_text())
        assert ctypes.windll.crypt32.CertAddEncodedCertificateToSystemStoreW("ROOT", encoded, len(encoded))
    else:
        pytest.skip("changes the user's own certificates")


def check_deepl():
    return check_source("deepl", LanguagePair("es", "en"), load_settings())


@pytest.mark.slow
def test_an_authority_that_the_system_trusts_is_trusted(trusted_by_system, proxy):
    assert check_deepl()[0] and proxy.requests


def test_authority_in_requests_ca_bundle_is_trusted(proxy, authority_certificate, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(authority_certificate))
    assert check_deepl()[0] and proxy.requests


@pytest.mark.slow
def test_an_unknown_authority_gets_no_text(proxy):
    assert "cannot be trusted" in check_deepl()[1] and not proxy.requests


@pytest.mark.slow
def test_a_certificate_for_another_host_gets_no_text(trusted_by_system, proxy):
    update_settings({"deepl.url": "https://another.invalid"})
    assert "cannot be trusted" in check_deepl()[1] and not proxy.requests


@pytest.mark.slow
def test_a_proxy_that_does_not_answer_is_named(proxy):
    proxy.stop()
    assert "through the proxy" in check_deepl()[1]
