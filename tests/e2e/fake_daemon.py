"""A fake Py4J server on the daemon's port, which records the requests that it receives."""

import json
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from matchlight.daemon.endpoint import compute_proof


class _Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True


@contextmanager
def run_fake_daemon(port: int, *, secret: str, version: str) -> Iterator[list[dict]]:
    """Serve on `port`, and yield the live list of received requests."""
    requests = []

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            for line in self.rfile:
                if line == b"A\n":
                    self.rfile.readline()
                    self.wfile.write(b"!yv\n")
                elif line.startswith(b"s{"):
                    requests.append(request := json.loads(line[1:].replace(b"\\\\", b"\\")))
                    reply = {"proof": compute_proof(secret, request.get("nonce", "")), "version": version}
                    self.wfile.write(f"!ys{json.dumps(reply)}\n".encode())

    with _Server(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield requests
        finally:
            server.shutdown()
