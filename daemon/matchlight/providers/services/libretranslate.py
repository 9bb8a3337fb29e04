"""The LibreTranslate API."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from matchlight.providers.services.base import RefusedError, normalize_locale
from matchlight.providers.services.http import INVALID_KEY_MESSAGE, HttpService, build_key_option, build_remote_options
from matchlight.text.languages import LanguagePair, find_language_pair

if TYPE_CHECKING:
    from matchlight.providers.draft_context import DraftContext

# The server counts each 429 as a violation and bans at a threshold. One violation expires in this many seconds.
BAN_DECAY_SECONDS = 600.0
_LEGACY_CODES = {"pb": "pt-BR", "zt": "zh-Hant"}


class LibreTranslate(HttpService):
    name = "libretranslate"
    title = "LibreTranslate"
    options = (
        *build_remote_options("http://localhost:5000", "The server's address.", budget=5_000_000),
        build_key_option("Only if the server asks for one."),
    )
    batch_size = 32
    timeout = 60.0
    error_messages = {
        "Invalid API key": INVALID_KEY_MESSAGE,
        "limits violations": "has banned this computer for a while, because it was asked too often.",
        400: "refused the request. It may want a key, or allow only shorter texts.",
        403: "refused access. Either the key is wrong, or it has banned this computer for asking too often.",
        429: "is being asked too often. It is left alone for ten minutes, so that it does not ban this computer.",
    }
    backoff_seconds = {403: BAN_DECAY_SECONDS, 429: BAN_DECAY_SECONDS}

    def request(self, fragments: Sequence[str]) -> list[str]:
        # Each item of a list counts against the rate limit. The lines of one text do not, and are translated
        # separately.
        return self._translate_text("\n".join(fragments)).split("\n")

    def request_draft(self, text: str, context: "DraftContext") -> str:
        return self._translate_text(text)

    def _translate_text(self, text: str) -> str:
        body = {
            "q": text,
            "source": self._language_codes.source,
            "target": self._language_codes.target,
            "format": "text",
        }
        key = {"api_key": self.settings["key"]} if self.settings["key"] else {}
        return self.call("POST", "/translate", json=body | key, headers={"Accept-Language": "en"})["translatedText"]

    @cached_property
    def _language_codes(self) -> LanguagePair:
        """The server's own spelling of `languages`. It rejects any other."""
        codes = [language["code"] for language in self.call("GET", "/languages")]
        locales = [normalize_locale(_LEGACY_CODES.get(code, code)) for code in codes]
        indices = find_language_pair(locales, LanguagePair(*map(normalize_locale, self.languages)))
        if not indices:
            raise RefusedError(f"does not have both {self.languages.source} and {self.languages.target}.")
        return LanguagePair(*(codes[index] for index in indices))
