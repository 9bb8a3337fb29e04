"""The second stage: divides a request into parts, and later assembles the advice on them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from matchlight.advice import Suggestion
from matchlight.engine.context import Part, PartAdvice, RequestContext, Stage
from matchlight.engine.paragraphs.plan import ParagraphPlan
from matchlight.engine.paragraphs.segmentation import has_multiple_sentences, is_long
from matchlight.qa.verify.numbers import find_number_indices
from matchlight.text.edits import compute_fuzzy_score
from matchlight.text.tokens import tokenize


class Plan(Protocol):
    """How one request is divided. A plan runs nothing itself: `SegmentSession` passes its parts to the pipeline."""

    def list_parts(self, stage: Stage) -> list[Part]:
        """Return the parts that must be run to reach `stage`."""

    def assemble_advice(self, results: Sequence[tuple[Part, PartAdvice]], stage: Stage) -> PartAdvice:
        """Return the advice on the whole request, given the advice on each part of `list_parts(stage)`."""

    def locate_prefix(self, typed: str) -> tuple[Part | None, str]:
        """Return the part that is being typed, if it needs a completion, and the end of `typed` that belongs to it."""

    def assemble_completion(self, typed: str, completion: Suggestion | None) -> Suggestion | None:
        """Return the suggestion that starts with `typed`, given the `completion` of the part from `locate_prefix`."""


class SinglePartPlan:
    """The plan of a short segment. It has no part if the source has no tokens."""

    def __init__(self, context: RequestContext) -> None:
        self._context, self._part = context, None
        if span := range(len(tokenize(context.source))):
            self._part = Part(span, context.source, context.comparable_matches, context.drafts, context.snapshot, "all")

    def list_parts(self, stage: Stage) -> list[Part]:
        if not self._part:
            return []
        # The test may split sentences, which the initial colours should not wait for.
        allows_patching = stage != "colours" and not self._context.drafts and _is_patchable(self._context)
        return [replace(self._part, stage=stage, allows_patching=allows_patching)]

    def assemble_advice(self, results: Sequence[tuple[Part, PartAdvice]], stage: Stage) -> PartAdvice:
        return results[0][1] if results else PartAdvice()

    def locate_prefix(self, typed: str) -> tuple[Part | None, str]:
        return self._part, typed

    def assemble_completion(self, typed: str, completion: Suggestion | None) -> Suggestion | None:
        return completion


def create_plan(context: RequestContext) -> Plan:
    """Return a plan of sentences if the source, a match or a draft is long, and otherwise a plan of one part."""
    matches, language = context.comparable_matches, context.verifier.languages.source
    sources, targets = [match.source for match in matches], [match.target for match in matches]
    translations = [*targets, *(draft.text for draft in context.drafts)]
    if tokenize(context.source) and is_long(context.source, language, sources, translations):
        return ParagraphPlan(context)
    return SinglePartPlan(context)


def _is_patchable(context: RequestContext) -> bool:
    """Return whether the source has several sentences, and a number that its closest match lacks.

    One sentence that cannot be repaired should not cost the others their new numbers.
    """
    source = tokenize(context.source)
    old_sources = [tokenize(match.source) for match in context.matches if match.is_trusted]
    closest = max(old_sources, key=lambda old: compute_fuzzy_score(old.words, source.words), default=None)
    if closest is None or all(source.words[index] in closest.words for index in find_number_indices(source)):
        return False
    return has_multiple_sentences(context.source, context.verifier.languages.source)
