"""Loopback mocks of the services that cost money or are not installed. Each enforces its documented contract."""

import json
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

DISCONNECT = object()
KEY = "s3cret-k3y"
SPANISH = {"el": "the", "coche": "car", "rojo": "red", "coche rojo": "red car", "el coche": "the car", "casa": "house"}
ENGLISH = {english: spanish for spanish, english in SPANISH.items()}


class Mock(ThreadingHTTPServer):
    """A mock of the service `name`. `translated` lists the billed texts. `fault` overrides the status and the body.

    It also acts as a proxy, so a test can configure a remote URL without any request leaving this computer.
    """

    def __init__(self, name):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.name, self.url = name, f"http://127.0.0.1:{self.server_port}"
        self.requests, self.translated, self.fault = [], [], None
        self.headers = {}
        self.codes = ["en", "es", "pt", "pt-BR", "zh-Hans", "zh-Hant"]
        self.rate_limit, self.request_count, self.violations = 1000, 0, 0
        self.reasoning = False
        self.request_received, self.can_respond = threading.Event(), threading.Event()
        self.can_respond.set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.can_respond.set()
        self.shutdown()
        self.server_close()

    def get_settings(self):
        model = {"openai.model": "small"} if self.name == "openai" else {}
        return {f"{self.name}.url": self.url, f"{self.name}.key": KEY} | model

    def act_as_proxy(self, monkeypatch):
        for variable, value in {"http_proxy": self.url, "https_proxy": self.url, "no_proxy": ""}.items():
            monkeypatch.setenv(variable, value)
            monkeypatch.setenv(variable.upper(), value)

    def act_as_tls_proxy(self, monkeypatch, certificate, key):
        """Act as a corporate proxy, which answers for any host with its own `certificate`."""
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(certificate, key)
        self.act_as_proxy(monkeypatch)

    def handle_error(self, request, client_address):
        """Ignore errors, which come from clients that have timed out."""

    def _translate(self, texts, source):
        self.translated += texts
        return [(SPANISH if source.lower() == "es" else ENGLISH).get(text.lower(), text) for text in texts]

    def libretranslate(self, path, headers, body):
        codes = self.codes
        if path == "/languages":
            return 200, [{"code": code, "name": code, "targets": codes} for code in codes]
        if self.violations >= 3:
            return 403, {"error": "Too many request limits violations"}
        if body.get("api_key") != KEY:
            return 403, {"error": f"Invalid API key {body.get('api_key')}"}
        if path != "/translate" or body["source"] not in codes or body["target"] not in codes:
            return 400, {"error": "not supported"}
        if self.request_count >= self.rate_limit:
            self.violations += 1
            return 429, {"error": f"Slowdown: {self.rate_limit} per 1 minute"}
        is_list = isinstance(body["q"], list)
        texts = body["q"] if is_list else [body["q"]]
        self.request_count += len(texts)
        translations = ["\n".join(self._translate(text.split("\n"), body["source"])) for text in texts]
        return 200, {"translatedText": translations if is_list else translations[0]}

    def deepl(self, path, headers, body):
        if headers["Authorization"] != f"DeepL-Auth-Key {KEY}":
            return 403, {"message": f"Wrong key: {headers['Authorization']}"}
        bad_codes = "-" in body["source_lang"] or body["target_lang"] in ("EN", "PT", "ES-ES")
        if path != "/v2/translate" or bad_codes or len(body["text"]) > 50:
            return 400, {"message": "Bad request"}
        texts = self._translate(body["text"], body["source_lang"])
        return 200, {
            "translations": [{"text": text, "detected_source_language": body["source_lang"]} for text in texts]
        }

    def google(self, path, headers, body):
        if headers["X-goog-api-key"] != KEY:
            return 400, {"error": {"code": 400, "message": "API key not valid. Please pass a valid API key."}}
        if path != "/language/translate/v2" or len(body["q"]) > 128:
            return 400, {"error": {"code": 400, "message": "Too many text segments", "status": "INVALID_ARGUMENT"}}
        texts = self._translate(body["q"], body["source"])
        if body.get("format") != "text":
            texts = [text.replace("&", "&amp;") for text in texts]
        return 200, {"data": {"translations": [{"translatedText": text} for text in texts]}}

    def openai(self, path, headers, body):
        if headers["Authorization"] != f"Bearer {KEY}":
            return 401, {"error": {"code": 401, "message": f"Incorrect key: {headers['Authorization']}"}}
        if path != "/chat/completions" or body["model"] != "small":
            return 404, {"error": "model not found"}
        if self.reasoning and "temperature" in body:
            message = "Unsupported parameter: 'temperature' is not supported with this model."
            return 400, {"error": {"message": message, "param": "temperature", "code": "unsupported_parameter"}}
        instructions, fragments = body["messages"][0]["content"], json.loads(body["messages"][1]["content"])
        source = instructions.partition("with the code ")[2][:2]
        if "segment" in fragments:
            fragments = {"translation": fragments["segment"]}
        translations = dict(zip(fragments, self._translate(list(fragments.values()), source), strict=True))
        return 200, build_chat_reply(f"<think>{{so}}</think>```json\n{json.dumps(translations)}\n```")


def build_chat_reply(content, finish_reason="stop"):
    return {"choices": [{"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        mock.requests.append(body)
        mock.request_received.set()
        mock.can_respond.wait()
        if mock.fault is DISCONNECT:
            self.connection.shutdown(socket.SHUT_RDWR)
            return
        status, reply = mock.fault or getattr(mock, mock.name)(urlsplit(self.path).path, self.headers, body)
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Location", f"{mock.url}/elsewhere")
        for name, value in mock.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def do_CONNECT(self):
        self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        with self.server.tls.wrap_socket(self.connection, server_side=True) as tunnel:
            _Handler(tunnel, self.client_address, self.server)

    def log_message(self, *arguments):
        pass
