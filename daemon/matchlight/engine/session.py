"""One segment's way through the engine, and what is kept of it while the translator types."""

import pickle
from collections.abc import Sequence
from dataclasses import replace

from matchlight.advice import Advice, Draft, Match, MatchAdvice, Word
from matchlight.engine.context import Part, PartAdvice, RequestContext, RequestMatch, Stage
from matchlight.engine.match_selection import MatchSelection
from matchlight.engine.pipeline import Analysis, Decoding, Pipeline, select_decoding
from matchlight.engine.planning import create_plan
from matchlight.memory.unrevised import UnrevisedSuggestions
from matchlight.qa.verify.verifier import Verifier
from matchlight.text.tokens import tokenize

MAX_CACHED_DECODINGS = 2
"""For each session. A long segment's other parts are decoded again when they are typed, which bounds its memory."""


class SegmentSession:
    """The advice on one source, with fixed matches and drafts, against one snapshot of the memory.

    OmegaT asks for the initial colours, then for all advice, and then for a completion at each key. Each call reuses
    the work of the one before. Every returned `Advice` is the caller's own. A session is not thread-safe.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        verifier: Verifier,
        source: str,
        matches: Sequence[Match | RequestMatch],
        drafts: Sequence[Draft],
        unrevised: UnrevisedSuggestions,
    ) -> None:
        self.selection = MatchSelection(source, matches, drafts, verifier, unrevised)
        self.context = RequestContext(source, self.selection.evidence, drafts, verifier)
        self._pipeline, self._plan = pipeline, create_plan(self.context)
        self._analyses: list[Analysis] = []
        """Those behind the initial colours, until they are decoded."""
        self._decodings: dict[range, Decoding] = {}
        """By the span of their part, the latest last."""
        self._pickled_advice: bytes | None = None
        """The result of stage "all". Unpickling copies it ten times faster than `copy.deepcopy`."""

    def advise(self, stage: Stage) -> Advice:
        """Run every part up to `stage`. It decodes again at each call, since a service may have answered since."""
        results = [(part, self._run_part(part)) for part in self._plan.list_parts(stage)]
        result = self._plan.assemble_advice(results, stage)
        colours = result.colours | self._colour_display_only_matches()
        matches = [colours.get(match.id) or _build_neutral_colours(match) for match in self.selection.matches]
        self.selection.finish_suggestion(result.suggestion)
        advice = Advice(matches, result.suggestion, result.phrases)
        if stage != "all":
            return advice
        self._pickled_advice = pickle.dumps(advice)
        return pickle.loads(self._pickled_advice)

    def complete_prefix(self, typed: str) -> Advice:
        """Return the advice of stage "all" with a suggestion that starts with `typed`, or with none."""
        advice: Advice = pickle.loads(self._pickled_advice) if self._pickled_advice else self.advise("all")
        part, prefix = self._plan.locate_prefix(typed)
        if part and part.span not in self._decodings:
            self._run_part(part)
        completion = self._decodings[part.span].complete_prefix(prefix) if part else None
        advice.suggestion = self._plan.assemble_completion(typed, completion)
        self.selection.finish_suggestion(advice.suggestion, typed)
        return advice

    def _colour_display_only_matches(self) -> dict[int, MatchAdvice]:
        """Return the initial colours of the matches that are no evidence, from an analysis of their own."""
        if not self.selection.display_only:
            return {}
        plan, pipeline = (
            create_plan(replace(self.context, matches=self.selection.display_only, drafts=())),
            self._pipeline,
        )
        results = [
            (part, pipeline.build_advice(part, pipeline.analyze_part(part), [])) for part in plan.list_parts("colours")
        ]
        return plan.assemble_advice(results, "colours").colours

    def _run_part(self, part: Part) -> PartAdvice:
        analyses = self._pipeline.analyze_part(part, self._analyses)
        if part.stage == "colours":
            self._analyses, decodings = analyses, []
        else:
            self._analyses, decodings = [], self._pipeline.decode_part(part, analyses)
            others = [item for item in self._decodings.items() if item[0] != part.span]
            self._decodings = dict([*others, (part.span, select_decoding(decodings))][-MAX_CACHED_DECODINGS:])
        return self._pipeline.build_advice(part, analyses, decodings)


def _build_neutral_colours(match: RequestMatch) -> MatchAdvice:
    """Return uncoloured words, for a match that cannot be compared because it or the source is empty."""
    words = [Word(*span, 0.5, None) for span in tokenize(match.target).spans]
    return MatchAdvice(match.source, match.target, 0.0, words)
