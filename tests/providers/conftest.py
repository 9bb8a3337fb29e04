import os
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack, closing

import pytest
from tests.providers.mocks import Mock

from matchlight.api.settings import load_settings, update_settings
from matchlight.providers.evidence import open_evidence
from matchlight.text.languages import LanguagePair

# APy has no option to listen only on loopback, so it is passed a bound socket.
APY_LAUNCH_SCRIPT = """
import socket, sys, tornado.httpserver
listener = socket.socket(fileno=int(sys.argv.pop()))
listener.setblocking(False)
tornado.httpserver.HTTPServer.bind = lambda server, port: server.add_socket(listener)
from apertium_apy import apy
apy.main()
"""


@pytest.fixture(scope="session")
def apy_url(tmp_path_factory):
    if not shutil.which("apertium-apy"):
        pytest.skip("apertium-apy is not installed")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = subprocess.Popen(
            ["/usr/bin/python3", "-c", APY_LAUNCH_SCRIPT, "/usr/share/apertium/modes", str(listener.fileno())],
            pass_fds=[listener.fileno()],
            cwd=tmp_path_factory.mktemp("apy"),
            env=os.environ | {"LC_ALL": "C.UTF-8", "LANG": "C.UTF-8"},
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    yield url
    os.killpg(server.pid, signal.SIGKILL)
    server.wait()


@pytest.fixture
def mock():
    """Yield a function that starts the mock of a service, and points the settings at it."""
    with ExitStack() as stack:

        def start(name, fragments=True):
            server = Mock(name)
            stack.callback(server.stop)
            update_settings(server.get_settings() | ({f"{name}.fragments": "true"} if fragments else {}))
            return server

        yield start


@pytest.fixture
def evidence():
    """Yield a function that opens Spanish-to-English evidence, which is closed after the test."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(
            closing(open_evidence(LanguagePair("es-ES", "en"), load_settings(), **options))
        )
