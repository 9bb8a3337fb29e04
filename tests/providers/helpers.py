import shutil
import threading

import pytest

from matchlight.api.settings import load_settings
from matchlight.providers.budget import Budget
from matchlight.providers.draft_context import DraftContext
from matchlight.providers.services import SERVICES
from matchlight.text.tokens import tokenize

MOCKED = ["libretranslate", "deepl", "google", "openai"]
needs_apertium = pytest.mark.skipif(not shutil.which("apertium"), reason="Apertium is not installed")


def find_related_texts(evidence, source, target, max_length=3):
    pair = tokenize(source), tokenize(target)
    (links,) = evidence.find_related_spans([pair], max_length)
    return {(pair[0].get_text(*link[:2]), pair[1].get_text(*link[2:])) for link in links}


def translate_fragments(evidence, text):
    source = tokenize(text)
    return {
        (source.get_text(translation.start, translation.end), translation.text)
        for translation in evidence.translate_subsegments(source)
    }


def get_draft_texts(evidence, text, matches=(), terms=()):
    return [draft.text for draft in evidence.get_drafts(text, DraftContext(tuple(matches), tuple(terms)))]


def get_usage(name):
    return Budget(SERVICES[name], load_settings().get_service_options(name)).get_usage()


def join_translators():
    for thread in threading.enumerate():
        if thread.name == "translator":
            thread.join(30)
