"""The plan of a long segment: one part for each changed sentence, with the matches' sentences that resemble it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise, zip_longest

import numpy as np

from matchlight.advice import Draft, Match, MatchAdvice, Suggestion
from matchlight.engine.context import Part, PartAdvice, RequestContext, RequestMatch, Stage
from matchlight.engine.paragraphs import tuning
from matchlight.engine.paragraphs.colours import combine_colours, find_uncertain_words
from matchlight.engine.paragraphs.completion import ParagraphTranslation
from matchlight.engine.paragraphs.joining import (
    TranslatedPart,
    adjust_initial_case,
    copy_source,
    is_faithful,
    is_mostly_translated,
    join_parts,
    reuse_passage,
)
from matchlight.engine.paragraphs.pairing import ParagraphMatch, PassageAlignment, PassagePair
from matchlight.engine.paragraphs.segmentation import Bitext, Paragraph, Passage, has_words, is_long
from matchlight.engine.screening import screen_matches
from matchlight.engine.suggest.render.annotation import mark_match_difference
from matchlight.qa.verify.terms import find_term_faults
from matchlight.text.encoding import encode
from matchlight.text.tokens import tokenize


class ParagraphPlan:
    """Implements `Plan`. A span is a range of the source's tokens. The source must have at least one."""

    def __init__(self, context: RequestContext) -> None:
        source, languages, lexicon = context.source, context.verifier.languages, context.snapshot.stem_lexicon
        self._verifier, self._snapshot = context.verifier, context.snapshot.exclude_source(source)
        self._source = Paragraph(source, languages.source)
        self._matches = context.comparable_matches
        paragraphs = [ParagraphMatch(match, self._source, lexicon, languages) for match in self._matches]
        best = max(paragraphs, key=lambda paragraph: (paragraph.match.is_trusted, paragraph.score), default=None)
        self._best = best if best and best.match.is_trusted else None
        drafts = () if best and best.match.is_exact(source) else context.drafts
        self._drafts = {
            draft: Bitext(self._source, Paragraph(draft.text, languages.target), lexicon)
            for draft in dict.fromkeys(drafts)
            if tokenize(draft.text)
        }
        cuts = self._find_cuts(best.score_boundaries() if best else np.zeros(len(self._source) + 1))
        self._alignments = [PassageAlignment(paragraph, cuts) for paragraph in paragraphs]
        pairs = [pair for alignment in self._alignments for pair in alignment.monotone_pairs]
        self._pairs_by_span = dict[range, list[PassagePair]]()
        for pair in pairs:
            self._pairs_by_span.setdefault(pair.span, []).append(pair)
        # What the best match has as one passage is translated as one.
        inner_cuts = {cut for pair in pairs if pair.paragraph is self._best for cut in pair.span[1:]}
        self._spans = [range(*ends) for ends in pairwise(cut for cut in cuts if cut not in inner_cuts)]
        unchanged_pairs = [pair for pair in pairs if pair.is_unchanged]
        self._defective_passages = self._find_defective_passages(unchanged_pairs)
        self._intact_pairs = {pair for pair in unchanged_pairs if pair.match not in self._defective_passages}
        """Those that the source has word for word, and that need no analysis."""
        self._decoded_parts = dict[range, Part]()
        self._passage_ids = dict[Match, int]()
        self._translation: ParagraphTranslation
        """Set by `assemble_advice` at the stages that decode."""

    def list_parts(self, stage: Stage) -> list[Part]:
        """Return a part to decode for each changed span, then one for each span with other passages to colour."""
        changed_spans = [] if stage == "colours" else [span for span in self._spans if not self._reuse_span(span)]
        parts = [
            replace(self._get_decoded_part(span), stage=stage if index < tuning.MAX_REFINED_PARTS else "suggestion")
            for index, span in enumerate(changed_spans)
        ]
        covered_pairs = self._intact_pairs.union(*map(self._get_reusable_pairs, changed_spans))
        for span, pairs in self._pairs_by_span.items():
            if passages := [pair.match for pair in pairs if pair not in covered_pairs]:
                parts.append(self._build_part(span, passages, "colours"))
        return parts

    def assemble_advice(self, results: Sequence[tuple[Part, PartAdvice]], stage: Stage) -> PartAdvice:
        pair_colours = dict[PassagePair, MatchAdvice]()
        for part, result in results:
            if part.stage == "colours":
                pairs = [pair for pair in self._pairs_by_span[part.span] if pair not in self._intact_pairs]
            else:
                pairs = self._get_reusable_pairs(part.span)
            for pair in pairs:
                if pair not in pair_colours:
                    pair_colours[pair] = result.colours[self._get_passage_id(pair.match)]
        advice = PartAdvice({item.paragraph.match.id: combine_colours(item, pair_colours) for item in self._alignments})
        if stage == "colours":
            return advice
        decoded = {part.span: result for part, result in results if part.stage != "colours"}
        parts = [self._reuse_span(span) or self._translate_span(span, decoded[span].suggestion) for span in self._spans]
        parts = [adjust_initial_case(part, self._source, self._verifier.languages.target) for part in parts]
        # Each part's best phrase comes before any part's second best.
        phrases = filter(None, chain.from_iterable(zip_longest(*(result.phrases for result in decoded.values()))))
        advice.phrases = list({phrase.target: phrase for phrase in phrases}.values())
        advice.suggestion = self._join_suggestion(parts)
        self._translation = ParagraphTranslation(self._source, parts, is_complete=bool(advice.suggestion))
        return advice

    def locate_prefix(self, typed: str) -> tuple[Part | None, str]:
        span, prefix = self._translation.locate_prefix(typed)
        return self._get_decoded_part(span) if span and has_words(self._source[span]) else None, prefix

    def assemble_completion(self, typed: str, completion: Suggestion | None) -> Suggestion | None:
        if suggestion := self._translation.extend_completion(typed, completion):
            mark_match_difference(suggestion, self._matches, len(typed))
        return suggestion

    def _find_cuts(self, boundary_scores: np.ndarray) -> list[int]:
        """Return the boundaries of the source's sentences. Two that the first draft has as one stay together."""
        if not (first_draft := next(iter(self._drafts.values()), None)):
            return self._source.find_cuts(boundary_scores)
        return sorted({0, *(passage.source.stop for passage in first_draft.split_passages((), boundary_scores))})

    def _find_defective_passages(self, pairs: list[PassagePair]) -> set[RequestMatch]:
        """Return the passages of trusted matches that are untranslated or stale, or that go against a glossary."""
        passages = list({passage for pair in pairs if (passage := pair.match).is_trusted and has_words(passage.source)})
        screened = screen_matches(passages, self._snapshot, self._verifier.languages)
        glossaries = self._verifier.glossaries
        return {
            passage
            for passage, result in zip(passages, screened, strict=True)
            if not result.is_trusted
            or (glossaries and find_term_faults(tokenize(passage.source), tokenize(passage.target), glossaries))
        }

    def _get_reusable_pairs(self, span: range) -> list[PassagePair]:
        """Return the pairs at `span`, the best match's first.

        Only its passages may be cut inside a clause, since such a passage fits only its own neighbours.
        """
        pairs = self._pairs_by_span.get(span, [])
        pairs = [pair for pair in pairs if pair.paragraph is self._best or not pair.is_cut_inside_clause]
        return sorted(pairs, key=lambda pair: pair.paragraph is not self._best)

    def _reuse_span(self, span: range) -> TranslatedPart | None:
        """Return the translation of a span that needs no decoding: it has no words, or a trusted match has it."""
        pairs = self._get_reusable_pairs(span)
        pair = next((pair for pair in pairs if pair in self._intact_pairs and pair.paragraph.match.is_trusted), None)
        if not has_words(self._source[span]):
            return TranslatedPart(span, copy_source(self._source[span], untranslated=False), pair)
        return reuse_passage(pair) if pair else None

    def _translate_span(self, span: range, suggestion: Suggestion | None) -> TranslatedPart:
        if not suggestion:
            return TranslatedPart(span, copy_source(self._source[span], untranslated=True))
        pairs = (
            pair for pair in self._get_reusable_pairs(span) if self._get_passage_id(pair.match) == suggestion.match
        )
        return TranslatedPart(span, suggestion, next(pairs, None))

    def _get_passage_id(self, passage: RequestMatch) -> int:
        """Return an id that equal passages of different matches share."""
        return self._passage_ids.setdefault(passage.to_match(), len(self._passage_ids))

    def _get_decoded_part(self, span: range) -> Part:
        if span not in self._decoded_parts:
            self._decoded_parts[span] = self._build_part(span, self._collect_passages(span), "suggestion")
        return self._decoded_parts[span]

    def _build_part(self, span: range, passages: list[RequestMatch], stage: Stage) -> Part:
        passages_by_id = {self._get_passage_id(passage): passage for passage in passages}
        matches = [replace(passage, id=passage_id) for passage_id, passage in passages_by_id.items()]
        matches = screen_matches(matches, self._snapshot, self._verifier.languages)
        drafts = [] if stage == "colours" else self._cut_drafts(span)
        return Part(span, self._source[span], matches, drafts, self._snapshot, stage, len(self._spans) > 1)

    def _collect_passages(self, span: range) -> list[RequestMatch]:
        """Return the passages at `span`, then a closer one that stands elsewhere, then units of the memory."""
        pairs = self._get_reusable_pairs(span)
        score = max((pair.score for pair in pairs if pair.paragraph.match.is_trusted), default=0)
        closest = (item.find_closest(span) for item in self._alignments if item.paragraph.match.is_trusted)
        candidates = (pair for pair in closest if pair and not pair.is_cut_inside_clause)
        if (moved := max(candidates, key=lambda pair: pair.score, default=None)) and moved.score > score:
            pairs, score = [*pairs, moved], moved.score
        passages = [pair.match for pair in pairs]
        if score < tuning.MEMORY_SEARCH_THRESHOLD and not any(pair.is_cut_inside_clause for pair in pairs):
            passages += self._search_memory(self._source[span], max(score, tuning.MIN_PAIRING_SCORE))
        return passages

    def _search_memory(self, source: str, min_score: float) -> Iterator[RequestMatch]:
        for unit, score in self._snapshot.search_with_passages(encode([source]), min_score, tuning.MEMORY_MATCH_COUNT):
            match = self._snapshot.get_match(unit)
            if score > min_score and not is_long("", "", [match.source], [match.target]):
                yield RequestMatch.from_match(match)

    def _cut_drafts(self, span: range) -> list[Draft]:
        """Return each draft's translation of `span`. The first decided the cuts; the others need a pause there too."""
        drafts = []
        for index, (draft, bitext) in enumerate(self._drafts.items()):
            start, stop = bitext.project_boundary(span.start), bitext.project_boundary(span.stop)
            is_inside_clause = bitext.is_inside_clause(span.start, start) or bitext.is_inside_clause(span.stop, stop)
            if start < stop and not (index and is_inside_clause):
                drafts.append(replace(draft, text=bitext.target[range(start, stop)]))
        return drafts

    def _join_suggestion(self, parts: list[TranslatedPart]) -> Suggestion | None:
        """Return the parts as one suggestion, or None if it is mostly untranslated or fails the verifier."""
        if (best := self._best) and best.match.source == self._source.segment.text and not self._defective_passages:
            # Nothing is lost of a translator's own translation, though some of it may have no source.
            passage = Passage(range(len(best.old)), range(len(best.target)))
            parts = [reuse_passage(PassagePair(best, passage, range(len(self._source))))]
        if not is_mostly_translated(parts):
            return None
        suggestion, offsets = join_parts(parts, self._source)
        if not is_faithful(suggestion, parts, self._source, self._verifier):
            return None
        reused = [(part.basis, span) for part, span in zip(parts, offsets, strict=True) if part.basis]
        for alignment in self._alignments:
            passages = [(pair.passage, span) for pair, span in reused if pair.paragraph is alignment.paragraph]
            for index in find_uncertain_words(alignment) if passages else []:
                word = alignment.paragraph.target.segment.get_token(index)
                starts = (suggestion.text.find(word, *span) for passage, span in passages if index in passage.target)
                suggestion.doubtful += [(start, start + len(word)) for start in starts if start >= 0]
        suggestion.doubtful = sorted(set(suggestion.doubtful))
        mark_match_difference(suggestion, self._matches)
        return suggestion
