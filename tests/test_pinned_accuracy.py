"""Learns real message catalogues, translates a held-out part, and compares the errors with pinned counts.

The catalogues are the German ones of GnuPG and GLib in Debian 12, which no shipped weights were trained on. When a
change improves a count, pin the new one.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polib
import pytest
import regex
from rapidfuzz.distance import Levenshtein

from matchlight import Advisor
from matchlight.engine.hints.features import changes
from matchlight.engine.suggest.decode import beam_search
from matchlight.memory.memory import Memory

pytestmark = pytest.mark.slow

CATALOGUES = [Path("/usr/share/locale/de/LC_MESSAGES", name) for name in ("gnupg2.mo", "glib20.mo")]
# The test's own tokens, so that a change to the product's cannot move the measure.
TOKEN = regex.compile(r"\w+|[^\w\s]")


class Errors(NamedTuple):
    hints: int
    """Words of close matches whose probability is on the wrong side of a half."""
    edits: int
    """Word edits from the suggestion, or else the best match, to the translator's text."""


PINNED = Errors(hints=450, edits=1553)
TOLERANCE = 1.01
"""For arithmetic that differs between processors, and for Debian's updates to the catalogues."""


@pytest.fixture(scope="module")
def corpus():
    """A memory, and a job that is not in it."""
    if not all(path.exists() for path in CATALOGUES):
        pytest.skip("needs Debian's gnupg-l10n and libglib2.0-data")
    entries = [entry for path in CATALOGUES for entry in polib.mofile(str(path))]
    texts = {entry.msgid.strip(): entry.msgstr.strip() for entry in entries if entry.msgstr}
    units = sorted(unit for unit in texts.items() if "\n" not in "".join(unit))
    return Memory.learn(unit for index, unit in enumerate(units) if index % 6), units[::6]


def split_words(text):
    return TOKEN.findall(text.lower())


def count_errors(memory, job):
    advisor, hints, edits = Advisor(memory), 0, 0
    for source, reference in job:
        advice = advisor.advise(source)
        for match in advice.matches:
            if Levenshtein.normalized_similarity(split_words(source), split_words(match.source)) >= 0.6:
                path = Levenshtein.editops(split_words(match.target), split_words(reference))
                changed = {edit.src_pos for edit in path if edit.tag != "insert"}
                keep = {offset: word.keep for word in match.words for offset in range(word.start, word.end)}
                starts = [hit.start() for hit in TOKEN.finditer(match.target)]
                hints += sum((keep.get(start, 1) < 0.5) != (index in changed) for index, start in enumerate(starts))
        offered = advice.suggestion.text if advice.suggestion else advice.matches[0].target if advice.matches else ""
        edits += Levenshtein.distance(split_words(offered), split_words(reference))
    return Errors(hints, edits)


def zero_features(monkeypatch, owner, function, *names):
    def zeroed(*arguments):
        features = original(*arguments)
        return features | {name: np.zeros_like(features[name]) for name in names}

    original = getattr(owner, function)
    monkeypatch.setattr(owner, function, zeroed)


def test_hints_and_suggestions_are_no_worse_than_pinned(corpus):
    errors = count_errors(*corpus)
    assert errors.hints <= TOLERANCE * PINNED.hints and errors.edits <= TOLERANCE * PINNED.edits, errors


def test_the_pin_notices_a_zeroed_hint_feature(corpus, monkeypatch):
    zero_features(monkeypatch, changes, "compute_change_features", "score")
    assert count_errors(*corpus).hints > TOLERANCE * PINNED.hints


def test_the_pin_notices_zeroed_search_terms(corpus, monkeypatch):
    zero_features(monkeypatch, beam_search, "compute_transition_terms", "log_order", "log_next", "order", "next")
    assert count_errors(*corpus).edits > TOLERANCE * PINNED.edits
