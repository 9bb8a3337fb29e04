"""The registry of MT services.

The idle daemon imports these modules for their options, so they import large libraries only inside functions.
"""

from matchlight.providers.services.apertium import Apertium
from matchlight.providers.services.apy import Apy
from matchlight.providers.services.base import Service
from matchlight.providers.services.deepl import DeepL
from matchlight.providers.services.google import Google
from matchlight.providers.services.libretranslate import LibreTranslate
from matchlight.providers.services.openai import OpenAi

SERVICES: dict[str, type[Service]] = {
    service.name: service for service in (Apertium, Apy, LibreTranslate, DeepL, Google, OpenAi)
}
