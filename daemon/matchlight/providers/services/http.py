"""The base class of the HTTP services, with their common options and error handling."""

import io
import ipaddress
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from json import dumps
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from matchlight.providers.services.base import Option, RefusedError, Service, ServiceError
from matchlight.text.languages import LanguagePair

if TYPE_CHECKING:
    import requests

    from matchlight.providers.draft_context import DraftContext

_URL = re.compile(r"https?://(?:\[(?P<ipv6>[\da-f:.]+)\]|(?P<name>[\w.-]+))(?::\d*)?(?:/.*)?", re.I | re.ASCII)
CONNECT_TIMEOUT_SECONDS = 5.0
MAX_RETRY_AFTER_SECONDS = 3600.0
SEGMENT_DISCLOSURE = "each segment that you open, without its tags"
FRAGMENT_DISCLOSURE = (
    "every run of a few words of the segment and of both sides of its matches from your translation memory"
)
INVALID_KEY_MESSAGE = "did not accept the key."
_BUSY_MESSAGE = "is busy, or is being asked too often."
_STATUS_MESSAGES = {
    400: "refused the request. Does it have these languages?",
    401: INVALID_KEY_MESSAGE,
    403: INVALID_KEY_MESSAGE,
    404: "was not found at its address.",
    429: _BUSY_MESSAGE,
    503: _BUSY_MESSAGE,
    529: _BUSY_MESSAGE,
}


def parse_remote_host(url: str) -> str | None:
    """Return the host of `url`, or None if it is certainly this computer.

    Only `localhost` and loopback addresses are certain, because any other name may later resolve elsewhere. Libraries
    parse a malformed URL differently, so it is returned whole.
    """
    match = _URL.fullmatch(url)
    if not match:
        return url or None  # without a URL nothing is sent, and the service reports the missing setting
    host = (match["ipv6"] or match["name"]).lower()
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None if host == "localhost" else host
    return None if (getattr(address, "ipv4_mapped", None) or address).is_loopback else host


def build_remote_options(
    url: str, url_help: str, budget: int = 500_000, disclosure: str = SEGMENT_DISCLOSURE
) -> tuple[Option, ...]:
    """Return the options of an HTTP service, with the defaults `url` and `budget`. `disclosure` says what is sent."""
    enabled_help = f"Sends {disclosure}. In OmegaT, each project asks you first, unless the server is on this computer."
    fragments_help = (
        f"Also sends {FRAGMENT_DISCLOSURE}: about six times their length. A perceptron model always sends them."
    )
    budget_help = "Nothing more is sent once this many characters have been sent in a calendar month."
    return (
        Option("enabled", "switch", "false", "Use it, and send it my text", enabled_help),
        Option("fragments", "switch", "false", "Send it fragments of my memory too", fragments_help),
        Option("url", "text", url, "Address", url_help),
        Option("budget", "number", str(budget), "Characters a month", budget_help),
    )


def build_key_option(help: str) -> Option:
    return Option("key", "secret", "", "Key", help)


class HttpRefusedError(RefusedError):
    """The server rejected the request. `body` may repeat the key or the text, so it must never be displayed."""

    def __init__(self, message: str, response: "requests.Response") -> None:
        super().__init__(message)
        self.status, self.body = response.status_code, response.text


class HttpService(Service):
    """A service behind an HTTP API. A subclass implements `request`, and optionally `request_draft`."""

    draft_disclosure = SEGMENT_DISCLOSURE
    """What a draft request sends, as described to the user."""
    timeout = 20.0
    required_settings: Sequence[str] = ("url",)
    """The settings that must not be empty."""
    error_messages: Mapping[str | int, str] = {}
    """The message for a status code, or for a substring of an error response. The first match applies."""
    backoff_seconds: Mapping[int, float] = {}
    """The minimum delay before the next request, by status code."""

    def __init__(self, settings: Mapping[str, str], languages: LanguagePair) -> None:
        import requests

        from matchlight.providers.services.certificates import SystemTrustAdapter

        super().__init__(settings, languages)
        self._session, self._closed = requests.Session(), False
        self._session.mount("https://", SystemTrustAdapter())

    def request(self, fragments: Sequence[str]) -> list[str]:
        """Send `fragments` with `call`, and return their translations in order."""
        raise NotImplementedError

    def request_draft(self, text: str, context: "DraftContext") -> str:
        """Send the whole segment `text`, and return its translation."""
        (translation,) = self.request([text])
        return translation

    def translate(self, fragments: Sequence[str]) -> list[str]:
        with self._validate_exchange():
            return self.request(fragments)

    def translate_segment(self, text: str, context: "DraftContext") -> str:
        with self._validate_exchange():
            return self.request_draft(text, context)

    def close(self) -> None:
        self._closed = True
        self._session.close()

    def get_base_url(self) -> str:
        return self.settings["url"]

    def get_remote_host(self) -> str | None:
        return parse_remote_host(self.get_base_url())

    def describe_disclosure(self, fragments: bool) -> str:
        return f"Sends {self.draft_disclosure}." + (
            f" Also sends {FRAGMENT_DISCLOSURE}." if fragments or self.offers_fragments else ""
        )

    def call(
        self,
        method: str,
        path: str,
        *,
        json: object = None,
        form: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Any:
        """Send a request with a `json` or `form` body to `path`, and return the parsed JSON response.

        Raises `ServiceError`, whose message never quotes the response, since that may repeat the key or the text.
        """
        import requests

        if self._closed:
            raise RefusedError("has been closed.")
        subtype, content = ("x-www-form-urlencoded", urlencode(form)) if form else ("json", dumps(json) if json else "")
        # The stream's position shows whether any text was sent, which the type of an exception does not.
        body = io.BytesIO(content.encode())
        # Text for a local server must not leave through a proxy or a redirect.
        self._session.trust_env = parse_remote_host(self.get_base_url()) is not None
        try:
            response = self._session.request(
                method,
                self.get_base_url().rstrip("/") + path,
                data=body if content else None,
                headers={**({"Content-Type": f"application/{subtype}"} if content else {}), **(headers or {})},
                timeout=(CONNECT_TIMEOUT_SECONDS, self.timeout),
                allow_redirects=False,
            )
        except OSError as error:
            if body.tell():
                is_timeout = isinstance(error, requests.Timeout)
                raise ServiceError(
                    "did not answer in time." if is_timeout else "broke off without an answer."
                ) from None
            if isinstance(error, requests.exceptions.SSLError):
                raise RefusedError("has a certificate that cannot be trusted.") from None
            route = " through the proxy" if isinstance(error, requests.exceptions.ProxyError) else ""
            raise RefusedError(f"cannot be reached at {self.get_base_url()}{route}.") from None
        if response.status_code != 200:
            raise self._build_error(response, has_sent_text=bool(content))
        return response.json()

    @contextmanager
    def _validate_exchange(self) -> Iterator[None]:
        """Check `required_settings`, then convert any error from parsing a malformed response to a `ServiceError`."""
        for name in self.required_settings:
            if not self.settings[name]:
                raise RefusedError(f"needs the setting {self.name}.{name}.")
        try:
            yield
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
            raise ServiceError("gave a reply that is not a translation. Is the address right?") from None

    def _build_error(self, response: "requests.Response", has_sent_text: bool) -> ServiceError:
        """Return the error for a failed `response`, with its retry delay. It is a refusal if nothing can be billed."""
        status = response.status_code
        message = f"{self._describe_error(response)} (HTTP {status})"
        # After a server error or a gateway timeout, the text may have been translated and billed.
        is_refused = not has_sent_text or 300 <= status < 500 or _STATUS_MESSAGES.get(status) == _BUSY_MESSAGE
        error = HttpRefusedError(message, response) if is_refused else ServiceError(message)
        retry_after = response.headers.get("Retry-After", "")
        error.retry_after_seconds = max(
            self.backoff_seconds.get(status, 0),
            min(float(retry_after), MAX_RETRY_AFTER_SECONDS) if retry_after.isdecimal() else 0,
        )
        return error

    def _describe_error(self, response: "requests.Response") -> str:
        for pattern, message in self.error_messages.items():
            if pattern == response.status_code or isinstance(pattern, str) and pattern in response.text:
                return message
        if response.is_redirect:
            return "has moved. Set its new address."
        return _STATUS_MESSAGES.get(response.status_code, "failed.")
