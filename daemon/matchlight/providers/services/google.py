"""Google Cloud Translation, version 2."""

from collections.abc import Sequence

from matchlight.providers.services.http import HttpService, build_key_option, build_remote_options


class Google(HttpService):
    name = "google"
    title = "Google Translate"
    options = (
        *build_remote_options("https://translation.googleapis.com", "Change it only to go through a gateway."),
        build_key_option("An API key for Cloud Translation."),
    )
    language_map = {"fr-CA": "fr-CA", "nb": "no", "pt-PT": "pt-PT", "zh": "zh-CN", "zh-Hant": "zh-TW"}
    batch_size = 80  # the longest fragments then stay under Google's 100 kB
    required_settings = ("url", "key")
    error_messages = {
        "Daily Limit Exceeded": "says that today's quota is used up.",
        "Rate Limit Exceeded": "is being asked too often.",
        "API key not valid": "did not accept the key.",
    }

    def request(self, fragments: Sequence[str]) -> list[str]:
        source, target = map(self.get_language_code, self.languages)
        body = {"q": list(fragments), "source": source, "target": target, "format": "text"}
        # A header keeps the key out of the URLs that proxies and libraries log.
        reply = self.call("POST", "/language/translate/v2", json=body, headers={"X-goog-api-key": self.settings["key"]})
        return [item["translatedText"] for item in reply["data"]["translations"]]
