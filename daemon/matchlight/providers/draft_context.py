"""The matches and glossary terms that are sent to a language model with a segment."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from matchlight.advice import MatchAdvice
from matchlight.providers import tuning
from matchlight.providers.glossaries import Glossaries
from matchlight.text.tokens import tokenize


class ContextMatch(NamedTuple):
    source: str
    target: str
    changed_phrases: tuple[str, ...]
    """The runs of target words whose hint is "change"."""


class ContextTerm(NamedTuple):
    source: str
    allowed: tuple[str, ...]
    forbidden: tuple[str, ...]


@dataclass(frozen=True)
class DraftContext:
    matches: tuple[ContextMatch, ...] = ()
    terms: tuple[ContextTerm, ...] = ()


def build_draft_context(source: str, matches: Sequence[MatchAdvice], glossaries: Glossaries | None) -> DraftContext:
    """Return the best `matches` and the glossary terms of `source` that are enforced or forbid a translation.

    A match without any "keep" hint, such as machine output, is excluded.
    """
    eligible = [
        match
        for match in sorted(matches, key=lambda match: -match.score)
        if match.score >= tuning.MIN_CONTEXT_SCORE and any(word.hint == "keep" for word in match.words)
    ]
    context_matches = dict.fromkeys(
        ContextMatch(match.source, match.target, _find_changed_phrases(match)) for match in eligible
    )
    segment = tokenize(source)
    terms = dict.fromkeys(
        ContextTerm(segment.get_text(use.start, use.end), use.allowed, use.forbidden)
        for use in (glossaries.find_source_terms(segment) if glossaries else [])
        if use.forbidden or glossaries and glossaries.is_enforced(use, segment)
    )
    return DraftContext(tuple(context_matches)[: tuning.MAX_CONTEXT_MATCHES], tuple(terms)[: tuning.MAX_CONTEXT_TERMS])


def _find_changed_phrases(match: MatchAdvice) -> tuple[str, ...]:
    runs = [list(words) for is_changed, words in groupby(match.words, lambda word: word.hint == "change") if is_changed]
    return tuple(match.target[run[0].start : run[-1].end] for run in runs)
