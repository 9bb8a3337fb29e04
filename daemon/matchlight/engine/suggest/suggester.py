"""Selects the suggestion from an n-best list, and derives replacements for red words and phrases for completion."""

from collections import Counter
from functools import cached_property
from itertools import islice

import numpy as np

from matchlight.advice import Change, MatchAdvice, Phrase, Suggestion
from matchlight.engine.hints.tuning import RED_THRESHOLD
from matchlight.engine.suggest.decode import tuning
from matchlight.engine.suggest.decode.fragment_scoring import PERFECT, RECALL, VERBATIM
from matchlight.engine.suggest.decode.nbest import BETTER, CONFIDENCE, GAIN, WORSE, NBestList, find_best_match_row
from matchlight.engine.suggest.patching import has_certain_gap, patch_match, reuse_match
from matchlight.engine.suggest.render.annotation import build_suggestion
from matchlight.engine.suggest.render.writer import Writer
from matchlight.engine.suggest.retrieve.phrase_table import PHRASE, RUN, count_glossary_words
from matchlight.qa.verify.codes import count_unpaired_brackets
from matchlight.qa.verify.faults import Fault
from matchlight.qa.verify.revision import Revision
from matchlight.qa.verify.terms import find_forbidden_term_faults
from matchlight.text.edits import find_differences
from matchlight.text.encoding import get_kinds
from matchlight.text.tokens import WORD, Segment, tokenize


class Suggester:
    """Turns one segment's n-best list into verified output."""

    def __init__(self, nbest_list: NBestList) -> None:
        self.nbest_list, self.base = nbest_list, nbest_list.base
        self.phrase_table, self.fragment_scores = nbest_list.phrase_table, nbest_list.fragment_scores
        self.writer = Writer(self.base, self.phrase_table)
        self._phrase_cache = dict[int, str]()

    def select_suggestion(self) -> Suggestion | None:
        """Return the best eligible hypothesis that passes the verifier, or None.

        One with unpaired brackets is a fallback. So is one that only lacks glossary terms, which are marked.
        """
        base, fallbacks = self.base, []
        revision = None if base.best_row is None else base.comparison.revisions[base.best_row]
        if (
            revision
            and revision.is_close
            and revision.effects.is_rewording
            and (reused := reuse_match(base, self.writer))
        ):
            return reused
        if not self.nbest_list.hypotheses or revision and revision.is_close and not revision.conversions.is_repairable:
            return None
        for index in self._rank_eligible_hypotheses():
            fragments = list(self.nbest_list.hypotheses[index].fragments)
            rendered = self.writer.write_sentence(fragments)
            faults = self._find_faults(fragments, tokenize(rendered.text)) if rendered.text else None
            if faults is not None and all(fault.kind == "term" for fault in faults):
                candidate = fragments, rendered, float(self.nbest_list.reranker_scores[index, CONFIDENCE]), faults
                is_balanced = count_unpaired_brackets(rendered.text) <= count_unpaired_brackets(base.new_source.text)
                if is_balanced and not faults:
                    return build_suggestion(self.nbest_list, self.writer, *candidate)
                fallbacks.append(((len(faults), not is_balanced), candidate))
        if not fallbacks:
            return None
        return build_suggestion(self.nbest_list, self.writer, *min(fallbacks, key=lambda item: item[0])[1])

    def select_fallback(self, allows_patching: bool) -> Suggestion | None:
        """Return the best match if it still serves, or else a patch if one is allowed or the match only lacks words."""
        if reused := reuse_match(self.base, self.writer):
            return reused
        return patch_match(self.base, self.writer) if allows_patching or has_certain_gap(self.base) else None

    def _rank_eligible_hypotheses(self) -> list[int]:
        """Return the indices of the hypotheses that beat the best match, then of required repairs, each best first."""
        hypotheses = self.nbest_list.hypotheses
        features = self.nbest_list.features
        scores = self.nbest_list.reranker_scores
        is_usable = scores[:, CONFIDENCE] >= tuning.MIN_CONFIDENCE
        is_usable &= features["translated"] >= tuning.MIN_TRANSLATED_FRACTION
        is_usable &= (
            np.array([hypothesis.score for hypothesis in hypotheses]) >= hypotheses[0].score - tuning.SCORE_MARGIN
        )
        beats_match = is_usable.copy()
        if find_best_match_row(self.base) is not None:
            beats_match &= (scores[:, BETTER] >= tuning.MIN_WIN_ODDS * scores[:, WORSE]) | features["unchanged"]
        is_required_repair = is_usable & ~beats_match & self._compute_required_repair_mask()
        ranked = np.argsort(tuning.RISK_WEIGHT * scores[:, WORSE] - scores[:, GAIN], kind="stable")
        return [*ranked[beats_match[ranked]].tolist(), *ranked[is_required_repair[ranked]].tolist()]

    def _compute_required_repair_mask(self) -> np.ndarray:
        """Return [hypothesis]: whether it may be offered at lower odds than `MIN_WIN_ODDS`.

        That applies if the verifier rejects the close match as it is, or a small change has an unknown or red word.
        """
        features, row = self.nbest_list.features, self.base.best_row
        if row is None or not (revision := self.base.comparison.revisions[row]).is_close:
            return np.zeros(len(self.nbest_list.hypotheses), bool)
        changed_count = sum(max(len(difference.old), len(difference.new)) for difference in revision.match.differences)
        better, worse = self.nbest_list.reranker_scores[:, BETTER], self.nbest_list.reranker_scores[:, WORSE]
        is_likely = (changed_count <= 1) | (changed_count <= tuning.SMALL_CHANGE_WORDS) & (
            better >= tuning.MIN_REPAIR_ODDS * worse
        )
        faults = revision.find_faults(revision.match.target)
        unknown_mask = self.nbest_list.untranslated_mask | self.base.is_external(self.phrase_table.best_pairs.row)
        has_faults = bool(faults and revision.stale_indices) or any(fault.kind != "difference" for fault in faults)
        has_red_word = (
            bool(faults) and changed_count == 1 and self.base.get_keep_probabilities(row).min() < RED_THRESHOLD
        )
        has_unknown_word = np.array(
            [unknown_mask[list(hypothesis.fragments)].any() for hypothesis in self.nbest_list.hypotheses]
        )
        is_repair = features["edit_share"] <= tuning.MAX_REPAIR_EDIT_RATE
        is_needed = has_faults | is_repair & (has_unknown_word | has_red_word)
        must_change = has_faults or has_red_word or is_repair & revision.effects.has_only_additions
        has_good_odds = has_faults & is_repair & (better >= worse) | must_change & (
            better >= tuning.MIN_REVISION_ODDS * worse
        )
        return is_likely & is_needed | has_good_odds

    def _find_faults(self, fragments: list[int], translation: Segment) -> list[Fault]:
        best_pairs = self.phrase_table.best_pairs
        run_rows = (int(best_pairs.row[fragment]) for fragment in fragments if best_pairs.kind[fragment] == RUN)
        return self.base.find_faults(translation, next(run_rows, None))

    def _get_phrase(self, fragment: int) -> str:
        # functools.cache would create a reference cycle, which keeps the whole search alive until a full collection.
        if fragment not in self._phrase_cache:
            self._phrase_cache[fragment] = self._write_verified_phrase(fragment)
        return self._phrase_cache[fragment]

    def _write_verified_phrase(self, fragment: int) -> str:
        """Return the text of `fragment`, or "" if it has a forbidden term or fails verification."""
        verifier = self.base.comparison.verifier
        best_pairs = self.phrase_table.best_pairs
        text = self.writer.write_phrase(fragment)
        source = tokenize(self.base.new_source.get_text(best_pairs.start[fragment], best_pairs.end[fragment]))
        target = tokenize(text)
        forbidden = verifier.glossaries and find_forbidden_term_faults(
            self.base.new_source, target, verifier.glossaries
        )
        return "" if not text or forbidden or verifier.find_faults(source, target) else text

    @cached_property
    def _ranked_phrases(self) -> list[int]:
        """The indices of the phrases from the memory and external sources that may be offered, best first."""
        phrase_table, fragment_scores = self.phrase_table, self.fragment_scores
        content_lengths = phrase_table.coverage_mask @ (
            self.base.content_weights * (get_kinds(self.base.query) == WORD)
        )
        scores = fragment_scores[:, VERBATIM] * fragment_scores[:, RECALL] + np.sign(
            count_glossary_words(self.base, phrase_table)
        )
        is_eligible = (
            (phrase_table.best_pairs.kind == PHRASE) & (content_lengths > 0) & (scores >= tuning.MIN_PHRASE_SCORE)
        )
        ranked = np.argsort(
            -(scores + fragment_scores[:, PERFECT]) * np.minimum(content_lengths, tuning.PHRASE_LENGTH_CAP)
        )
        return ranked[is_eligible[ranked]].tolist()

    def list_phrases(self) -> list[Phrase]:
        """Return the best distinct verified phrases, for auto-completion."""
        best_pairs, sources_by_target = self.phrase_table.best_pairs, dict[str, str]()
        for fragment in self._ranked_phrases[: tuning.MAX_PHRASES]:
            sources_by_target.setdefault(
                self._get_phrase(fragment),
                self.base.new_source.get_text(best_pairs.start[fragment], best_pairs.end[fragment]),
            )
        return [Phrase(source, target) for target, source in sources_by_target.items() if target]

    def add_replacements(self, advice: MatchAdvice, revision: Revision, repair: Suggestion | None) -> None:
        """Set `replacements` on each change of a match's `advice`. `repair` is the suggestion made from that match."""
        new_source, best_pairs = self.base.new_source, self.phrase_table.best_pairs
        spans = {new_source.get_text(*difference[2:]): difference[2:] for difference in revision.match.differences}
        for change in advice.changes:
            if not change.now:
                continue
            start, end = spans[change.now]
            exact_phrases = (
                fragment
                for fragment in self._ranked_phrases
                if best_pairs.start[fragment] == start and best_pairs.end[fragment] == end
            )
            phrases = islice(filter(None, map(self._get_phrase, exact_phrases)), tuning.MAX_REPLACEMENTS)
            texts = [text for text in phrases if not _adds_fault(revision, change, text)]
            if repair:
                texts[:0] = _find_repair_replacement(repair, advice.target, change.start, change.end)
            red_text = advice.target[change.start : change.end]
            change.replacements = [text for text in dict.fromkeys(texts) if text != red_text][: tuning.MAX_REPLACEMENTS]


def _adds_fault(revision: Revision, change: Change, replacement: str) -> bool:
    """Return whether the match's target has more faults of some kind once `replacement` stands for the red words."""
    target = revision.match.target
    replaced = tokenize(target.text[: change.start] + replacement + target.text[change.end :])
    if not (faults := revision.find_faults(replaced, is_marked=True)):
        return False
    return bool(Counter(fault.kind for fault in faults) - Counter(fault.kind for fault in revision.find_faults(target)))


def _find_repair_replacement(suggestion: Suggestion, target: str, start: int, end: int) -> list[str]:
    """Return the text with which `suggestion` replaces exactly `target[start:end]`, as a list of one or none.

    Untranslated text does not count.
    """
    match_target, repair = tokenize(target), tokenize(suggestion.text)
    for difference in find_differences(match_target.words, repair.words):
        if difference.old_start < difference.old_end and difference.new_start < difference.new_end:
            first, last = repair.spans[difference.new_start][0], repair.spans[difference.new_end - 1][1]
            is_translated = not any(
                first < span_end and span_start < last for span_start, span_end in suggestion.untranslated
            )
            if is_translated and (
                match_target.spans[difference.old_start][0],
                match_target.spans[difference.old_end - 1][1],
            ) == (start, end):
                return [suggestion.text[first:last]]
    return []
