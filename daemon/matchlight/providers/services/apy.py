"""Apertium's web service, APy."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from matchlight.providers.services.apertium import TERMINATOR, choose_mode, postprocess_fragment, translate_with_masking
from matchlight.providers.services.http import HttpService, build_remote_options

if TYPE_CHECKING:
    from matchlight.providers.draft_context import DraftContext


class Apy(HttpService):
    name = "apy"
    title = "Apertium APy"
    options = build_remote_options("http://localhost:2737", "The server's address.", budget=5_000_000)
    batch_size = 30  # under load, APy silently truncates input at about 10,000 characters

    def request(self, fragments: Sequence[str]) -> list[str]:
        return list(map(postprocess_fragment, fragments, self._translate_texts(fragments)))

    def request_draft(self, text: str, context: "DraftContext") -> str:
        return translate_with_masking(text, self._translate_texts)

    def _translate_texts(self, texts: Sequence[str]) -> list[str]:
        # APy accepts one text. Words are reordered across a line break, but not across a blank line.
        text = "\n\n".join(fragment + TERMINATOR for fragment in texts)
        form = {"q": text, "langpair": self._language_pair, "format": "txt", "markUnknown": "no"}
        translations = (
            self.call("POST", "/translate", form=form)["responseData"]["translatedText"].strip("\0").split("\n\n")
        )
        return [translation for _, translation in zip(texts, translations, strict=True)]

    @cached_property
    def _language_pair(self) -> str:
        pairs = self.call("GET", "/listPairs")["responseData"]
        modes = {f"{pair['sourceLanguage']}-{pair['targetLanguage']}" for pair in pairs}
        return choose_mode(modes, self.languages).replace("-", "|")
