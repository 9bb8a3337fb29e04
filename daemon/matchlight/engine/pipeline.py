"""The stages that each part goes through: analysis, decoding with verification, and building its advice."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from matchlight.advice import Draft, MatchAdvice, Suggestion
from matchlight.core import limits
from matchlight.engine.context import Part, PartAdvice, RequestMatch
from matchlight.engine.hints.colours import colour_match
from matchlight.engine.hints.comparison import Comparison
from matchlight.engine.hints.methods import HintProbabilities, InitialHints, create_hint_method
from matchlight.engine.hints.refinement import refine_hints
from matchlight.engine.suggest.decode.nbest import NBestList
from matchlight.engine.suggest.follow.completer import PrefixCompleter
from matchlight.engine.suggest.merge.draft import AlignedDraft, compute_rare_word_mask
from matchlight.engine.suggest.merge.merging import merge_drafts
from matchlight.engine.suggest.merge.trust import DraftTrust
from matchlight.engine.suggest.retrieve.example_base import ExampleBase
from matchlight.engine.suggest.suggester import Suggester
from matchlight.memory.snapshot import Snapshot
from matchlight.models.loading import HintModel, load_shipped_network, load_suggestion_model
from matchlight.providers.draft_context import build_draft_context
from matchlight.providers.evidence import Evidence
from matchlight.providers.source import SpanTranslation
from matchlight.text.languages import LanguagePair
from matchlight.text.tokens import tokenize


class Analysis(NamedTuple):
    """A part's source compared with a group of its matches, and the initial hints on them."""

    comparison: Comparison
    hints: InitialHints


@dataclass(eq=False)
class Decoding:
    """The n-best list of one analysis, and the verified suggestion that was selected from it, if any."""

    analysis: Analysis
    suggester: Suggester
    drafts: list[AlignedDraft]
    suggestion: Suggestion | None

    def complete_prefix(self, typed: str) -> Suggestion | None:
        """Return a translation of the part that starts with `typed`, or None if there is nothing to add."""
        if not (self.suggestion or self.suggester.nbest_list.hypotheses):
            return None
        return self._completer.complete(typed, load_shipped_network("next_word"))

    @cached_property
    def _completer(self) -> PrefixCompleter:
        return PrefixCompleter(self.suggester.nbest_list, self.suggester.writer, self.suggestion, self.drafts)


class Pipeline:
    """The models and providers that all requests of an advisor share. It keeps nothing of any request."""

    def __init__(
        self,
        model: HintModel,
        evidence: Evidence,
        languages: LanguagePair,
        trust: DraftTrust,
        colour_all: bool,
        keep_drafts: bool,
    ) -> None:
        self._hint_method = create_hint_method(model)
        self._evidence, self._languages, self._trust = evidence, languages, trust
        self._is_default_method, self._colour_all = model.method == "default", colour_all
        self._keep_drafts = keep_drafts
        self.needs_fragments = model.method == "perceptron"

    def analyze_part(self, part: Part, cached: Sequence[Analysis] = ()) -> list[Analysis]:
        """Return an analysis of the part's exact matches, if any, and one of its fuzzy matches.

        The segment's own translations are no evidence for the latter. One of `cached` is reused if it still applies.
        """
        exact = [match for match in part.matches if match.is_exact(part.source)]
        fuzzy = [match for match in part.matches if match not in exact]
        analyses = [self._analyze_group(part.source, exact, part.snapshot, cached)] if exact else []
        if fuzzy or not exact:
            analyses.append(self._analyze_group(part.source, fuzzy, part.snapshot.exclude_source(part.source), cached))
        return analyses

    def decode_part(self, part: Part, analyses: Sequence[Analysis]) -> list[Decoding]:
        """Return a decoding for each group of matches, that of the exact matches first."""
        # A translator's own translation of this very source needs no draft, so none is requested from a service.
        drafts = None if any(match.is_exact(part.source) for match in part.matches) else part.drafts
        return [self._decode(analysis, drafts) for analysis in analyses]

    def build_advice(self, part: Part, analyses: Sequence[Analysis], decodings: Sequence[Decoding]) -> PartAdvice:
        """Return the advice on `part`. `decodings` is empty if its stage is "colours"."""
        advice = PartAdvice()
        if decodings:
            best = select_decoding(decodings)
            advice.suggestion = best.suggestion or best.suggester.select_fallback(part.allows_patching)
        if part.stage != "all":
            for comparison, hints in analyses:
                advice.colours |= self._colour_matches(comparison, hints.probabilities)
            return advice
        for decoding in decodings:
            comparison = decoding.analysis.comparison
            colours = self._colour_matches(comparison, self._refine_hints(decoding))
            for (match_id, match), revision in zip(colours.items(), comparison.revisions, strict=True):
                is_repaired = decoding.suggestion and decoding.suggestion.match == match_id
                decoding.suggester.add_replacements(match, revision, decoding.suggestion if is_repaired else None)
            advice.colours |= colours
            advice.phrases = advice.phrases or decoding.suggester.list_phrases()
        return advice

    def _analyze_group(
        self, source: str, matches: list[RequestMatch], snapshot: Snapshot, cached: Sequence[Analysis]
    ) -> Analysis:
        pairs = [(tokenize(match.source), tokenize(match.target)) for match in matches]
        evidence = self._evidence.bind_memory(snapshot, source)
        # The perceptron has no evidence but these pairs, so it gets those of every entry.
        pair_evidence = self._evidence if self.needs_fragments else evidence
        related = pair_evidence.find_related_spans(pairs, self._hint_method.max_length, required=self.needs_fragments)
        for analysis in cached:
            # A service may have answered since, which changes the related spans.
            comparison = analysis.comparison
            if (comparison.new_source.text, comparison.matches, comparison.related) == (source, matches, related):
                return analysis
        comparison = Comparison(source, matches, snapshot, related, self._languages, evidence.glossaries)
        return Analysis(comparison, self._hint_method(comparison) if matches else InitialHints([]))

    def _decode(self, analysis: Analysis, drafts: Sequence[Draft] | None) -> Decoding:
        """Search, select the best hypothesis that passes the verifier, and merge it with the drafts, unless None."""
        comparison, hints = analysis
        aligned_drafts = [] if drafts is None else self._align_drafts(analysis, drafts)
        phrases = [phrase for draft in aligned_drafts for phrase in draft.extract_rare_phrases()]
        base = ExampleBase(comparison, hints.probabilities, phrases + self._translate_subsegments(comparison))
        suggester = Suggester(NBestList(base, load_suggestion_model()))
        suggestion = suggester.select_suggestion()
        if aligned_drafts:
            suggestion = merge_drafts(
                aligned_drafts, suggester.nbest_list, suggester.writer, self._trust, suggestion, self._keep_drafts
            )
        return Decoding(analysis, suggester, aligned_drafts, suggestion)

    def _translate_subsegments(self, comparison: Comparison) -> list[SpanTranslation]:
        """Return the glossaries' terms, and those of the services' fragments that have a rare word."""
        evidence = self._evidence.bind_memory(comparison.snapshot, comparison.new_source.text)
        translations = evidence.translate_subsegments(comparison.new_source)
        if not self._evidence.has_services:
            return translations
        rare_mask = compute_rare_word_mask(comparison)
        return [span for span in translations if span.origin == "glossary" or rare_mask[span.start : span.end].any()]

    def _align_drafts(self, analysis: Analysis, drafts: Sequence[Draft]) -> list[AlignedDraft]:
        """Return `drafts` and the enabled services' drafts, each aligned with the source."""
        comparison, source = analysis.comparison, analysis.comparison.new_source.text
        if self._evidence.has_services:
            colours = self._colour_matches(comparison, analysis.hints.probabilities)
            context = build_draft_context(source, list(colours.values()), comparison.verifier.glossaries)
            drafts = [*drafts, *self._evidence.get_drafts(source, context)]
        drafts = [draft for draft in dict.fromkeys(drafts) if 0 < len(tokenize(draft.text)) <= limits.MAX_DRAFT_WORDS]
        if drafts:
            self._trust.register_drafts(source, drafts)
        return [AlignedDraft(draft, comparison) for draft in drafts]

    def _refine_hints(self, decoding: Decoding) -> list[HintProbabilities]:
        """Return the hints on each match, revised by the votes of the n-best list."""
        (comparison, hints), nbest_list = decoding.analysis, decoding.suggester.nbest_list
        if not (self._is_default_method and comparison.matches and nbest_list.hypotheses):
            return hints.probabilities
        return refine_hints(comparison.match_targets, hints, nbest_list.collect_votes(), nbest_list.model.refinement)

    def _colour_matches(self, comparison: Comparison, hints: Sequence[HintProbabilities]) -> dict[int, MatchAdvice]:
        """Return the colours of each match, by its id."""
        options = {"guarded": self._is_default_method, "colour_all": self._colour_all}
        return {
            match.id: colour_match(comparison, row, hints[row], **options)
            for row, match in enumerate(comparison.matches)
        }


def select_decoding(decodings: Sequence[Decoding]) -> Decoding:
    """Return the first decoding that has a suggestion, or else the first."""
    return max(decodings, key=lambda decoding: bool(decoding.suggestion))
