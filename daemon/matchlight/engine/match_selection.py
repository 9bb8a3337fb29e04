"""Separates the matches that are evidence from machine output, which is only coloured.

The networks read every match of a comparison, so a pre-translation among them would confirm the suggestion that it is.
"""

from collections.abc import Sequence
from dataclasses import replace

from matchlight.advice import Draft, Match, Suggestion
from matchlight.engine.context import RequestMatch
from matchlight.engine.screening import screen_matches
from matchlight.engine.suggest.render.annotation import mark_match_difference
from matchlight.memory.memory import MATCH_LIMIT, MATCH_THRESHOLD
from matchlight.memory.units import compute_digest
from matchlight.memory.unrevised import UnrevisedSuggestions
from matchlight.qa.verify.verifier import Verifier
from matchlight.text.encoding import encode
from matchlight.text.tokens import tokenize

MIN_REUSED_CONFIDENCE = 0.8
"""An unrevised suggestion with a lower confidence counts as machine output, except for its own segment."""


class MatchSelection:
    """The matches of one request, screened and divided by what they may be used for."""

    def __init__(
        self,
        source: str,
        matches: Sequence[Match | RequestMatch],
        drafts: Sequence[Draft],
        verifier: Verifier,
        unrevised: UnrevisedSuggestions,
    ) -> None:
        self._source, self._snapshot, self._unrevised = source, verifier.snapshot, unrevised
        self._unrevised_confidences = dict[RequestMatch, float]()
        evidence, display_only = list[RequestMatch](), list[RequestMatch]()
        for index, request_match in enumerate(matches):
            match = self._mark_unrevised(RequestMatch.from_match(request_match, index))
            (display_only if match.status in ("machine", "excluded") else evidence).append(match)
        evidence += self._find_substitutes(evidence, display_only)
        self.evidence = screen_matches(evidence, self._snapshot, verifier.languages)
        """What the suggestion is made from. A substitute from the memory has an id beyond the request's matches."""
        self.display_only = screen_matches(display_only, self._snapshot, verifier.languages)
        self.matches = sorted([*self.evidence, *self.display_only], key=lambda match: match.id)[: len(matches)]
        """The request's matches, in the caller's order."""
        # An exact match, or another machine's entry in tm/mt, is not Matchlight's output even if it is suggested.
        self._given_targets = {match.target for match in self.evidence if match.is_exact(source)}
        self._given_targets |= {match.target for match in display_only} & {draft.text for draft in drafts}

    def finish_suggestion(self, suggestion: Suggestion | None, typed: str = "") -> None:
        """Remove what `suggestion` claims of substitutes and of unrevised matches, and register it as offered."""
        if not suggestion:
            return
        if suggestion.match is not None and suggestion.match >= len(self.matches):
            suggestion.match, suggestion.removed = None, []
            mark_match_difference(suggestion, self.matches, len(typed))
        for match, confidence in self._unrevised_confidences.items():
            for fragment in suggestion.fragments:
                # The example may be one sentence of the match.
                if (example := fragment.example) and example.source in match.source and example.target in match.target:
                    fragment.example = None
                    if not match.is_exact(self._source):
                        suggestion.confidence = min(suggestion.confidence, confidence)
        if not typed and suggestion.text not in self._given_targets:
            self._unrevised.register_suggestion(self._source, suggestion)

    def _mark_unrevised(self, match: RequestMatch) -> RequestMatch:
        """Return `match`, with the status "machine" if it is an unrevised suggestion that may not be reused."""
        confidence = self._unrevised.confidences.get(compute_digest((match.source, match.target)))
        if confidence is None or not match.is_trusted:
            return match
        if confidence < MIN_REUSED_CONFIDENCE and not match.is_exact(self._source):
            return replace(match, status="machine")
        self._unrevised_confidences[match] = confidence
        return match

    def _find_substitutes(self, evidence: list[RequestMatch], display_only: list[RequestMatch]) -> list[RequestMatch]:
        """Return the memory's units that `display_only` has displaced.

        In a full list, each has displaced a fuzzy match. An excluded entry for this very source may be OmegaT's wrong
        pairing of a paragraph's sentences, and has then displaced the exact match.
        """
        match_count, words = len(evidence) + len(display_only), tokenize(self._source).words
        is_full = match_count >= MATCH_LIMIT
        excluded = [match for match in display_only if match.status == "excluded"]
        lacks_exact = any(tokenize(match.source).words == words for match in excluded)
        if not (words and display_only and (is_full or lacks_exact)):
            return []
        present_units = {_get_unit_words(match) for match in (*evidence, *excluded)}
        hits = self._snapshot.search(encode([self._source]), MATCH_THRESHOLD, match_count)
        units = [self._snapshot.get_match(unit) for unit, score in hits if (lacks_exact if score == 1 else is_full)]
        missing = [unit for unit in units if _get_unit_words(unit) not in present_units][: len(display_only)]
        return [RequestMatch.from_match(unit, index) for index, unit in enumerate(missing, match_count)]


def _get_unit_words(match: Match | RequestMatch) -> tuple[tuple[str, ...], ...]:
    return tokenize(match.source).words, tokenize(match.target).words
