"""The interface and the errors of an MT service."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

from matchlight.text.languages import LanguagePair, get_script, normalise_code

if TYPE_CHECKING:
    from matchlight.providers.draft_context import DraftContext

_NON_CHARACTERS = "".join(chr(plane << 16 | end) for plane in range(17) for end in (0xFFFE, 0xFFFF))
_SPACE_OR_CONTROL = re.compile(rf"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef{_NON_CHARACTERS}]")


class Option(NamedTuple):
    """A setting of a service. Its full name is the service's name, a dot and `name`."""

    name: str
    kind: Literal["switch", "text", "secret", "number"]
    default: str
    label: str
    help: str


class Service:
    """An MT service in one direction. The constructor starts no process and sends no request."""

    name: ClassVar[str]
    title: ClassVar[str]
    options: ClassVar[Sequence[Option]]
    """Must include the switch `enabled`. With a `budget` option, the characters sent are counted and limited."""
    language_map: ClassVar[Mapping[str, str]] = {}
    """The service's code for a language and region, a language and script, or a bare language."""
    batch_size: ClassVar[int]
    is_language_model: ClassVar[bool] = False
    """If true, the service receives tags and context, and its replies are checked for chat."""

    def __init__(self, settings: Mapping[str, str], languages: LanguagePair) -> None:
        """`settings` has a value for each of `options`."""
        self.settings, self.languages = settings, languages

    def translate(self, fragments: Sequence[str]) -> list[str]:
        """Translate at most `batch_size` `fragments` independently, in order. Raises `ServiceError`."""
        raise NotImplementedError

    def translate_segment(self, text: str, context: "DraftContext") -> str:
        """Return the translation of a whole segment, or "" if the service declines. Raises `ServiceError`."""
        raise NotImplementedError

    def format_draft_request(self, text: str, context: "DraftContext") -> str:
        """Return all of the user's text that `translate_segment` sends. The budget counts its length."""
        return text

    @property
    def offers_fragments(self) -> bool:
        """Whether fragments are sent even for a hint method that does not require them."""
        return self.settings.get("fragments", "true") == "true"

    def get_remote_host(self) -> str | None:
        """Return the host that receives the text, or None if the text stays on this computer."""
        raise NotImplementedError

    def describe_disclosure(self, fragments: bool) -> str:
        """Return sentences that tell the user what is sent. `fragments` is whether the hint method requires those."""
        raise NotImplementedError

    def close(self) -> None:
        """Release resources. It may be called from another thread during a request, and must not wait for that."""

    def get_language_code(self, locale: str) -> str:
        """Return the most specific entry of `language_map` for `locale`, or else its bare language code."""
        from babel.core import get_global

        language, *parts = normalize_locale(locale).split("-")
        regional = [f"{language}-{part}" for part in parts]
        # In CLDR, the parent of es-MX is es-419, and that of pt-AO is pt-PT.
        parents = [
            get_global("parent_exceptions").get(code.replace("-", "_"), "").replace("_", "-") for code in regional
        ]
        candidates = (*regional, *parents, f"{language}-{get_script(locale)}", language)
        return next((self.language_map[key] for key in candidates if key in self.language_map), language)


class ServiceError(Exception):
    """A failed request. The message continues a sentence after the service's title, and quotes no key, text or
    reply.
    """

    retry_after_seconds = 0.0
    """How long the server asks clients to wait before the next request."""


class RefusedError(ServiceError):
    """A failure in which the service certainly translated nothing, so the budget is refunded."""


def normalize_locale(locale: str) -> str:
    """Return the canonical form of `locale`, with `nb` for `no`, since a Norwegian project is written in Bokmål."""
    return re.sub(r"^no\b", "nb", normalise_code(locale))


def replace_control_characters(text: str) -> str:
    """Replace each whitespace, control character or non-character of `text` with a space. Offsets are preserved."""
    return _SPACE_OR_CONTROL.sub(" ", text)
