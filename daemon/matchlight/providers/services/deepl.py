"""The DeepL API."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from matchlight.providers.services.http import HttpService, build_key_option, build_remote_options
from matchlight.text.languages import get_primary_language

if TYPE_CHECKING:
    from matchlight.providers.draft_context import DraftContext


class DeepL(HttpService):
    name = "deepl"
    title = "DeepL"
    options = (
        *build_remote_options("", "Leave it empty to use the DeepL server that your key belongs to."),
        build_key_option("The key of a DeepL API plan."),
    )
    language_map = {
        "de-CH": "de-CH",
        "de-LI": "de-CH",
        "en": "en-GB",
        "en-US": "en-US",
        "es-419": "es-419",
        "fr-CA": "fr-CA",
        "pt": "pt-PT",
        "pt-BR": "pt-BR",
        "zh": "zh-Hans",
        "zh-Hant": "zh-Hant",
    }
    batch_size = 50
    required_settings = ("key",)
    error_messages = {456: "says that your plan's characters are used up."}

    def get_base_url(self) -> str:
        is_free_plan = self.settings["key"].endswith(":fx")
        return self.settings["url"] or ("https://api-free.deepl.com" if is_free_plan else "https://api.deepl.com")

    def request(self, fragments: Sequence[str]) -> list[str]:
        return self._translate_texts(fragments, split_sentences="0")

    def request_draft(self, text: str, context: "DraftContext") -> str:
        (translation,) = self._translate_texts([text], split_sentences="1")  # a segment may be a paragraph
        return translation

    def _translate_texts(self, texts: Sequence[str], split_sentences: str) -> list[str]:
        source, target = map(self.get_language_code, self.languages)
        body = {
            "text": list(texts),
            "source_lang": get_primary_language(source).upper(),  # only a target may have a region
            "target_lang": target.upper(),
            "split_sentences": split_sentences,
            "preserve_formatting": True,
        }
        headers = {"Authorization": f"DeepL-Auth-Key {self.settings['key']}"}
        return [item["text"] for item in self.call("POST", "/v2/translate", json=body, headers=headers)["translations"]]
