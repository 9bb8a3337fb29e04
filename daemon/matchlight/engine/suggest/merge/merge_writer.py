"""Renders a draft with its substitutions, and annotates the result."""

from collections.abc import Container, Sequence
from copy import copy
from itertools import groupby

import numpy as np

from matchlight.advice import Fragment, Suggestion
from matchlight.engine.suggest.decode.nbest import NBestList
from matchlight.engine.suggest.merge.draft import AlignedDraft
from matchlight.engine.suggest.merge.substitutions import (
    Substitution,
    get_hypothesis_tokens,
    select_top_hypotheses,
)
from matchlight.engine.suggest.render.annotation import (
    build_fragment,
    format_covered_source,
    mark_match_difference,
    merge_adjacent_spans,
)
from matchlight.engine.suggest.render.output_tokens import (
    OutputToken,
    read_segment_tokens,
)
from matchlight.engine.suggest.render.writer import Writer
from matchlight.text.edits import find_differences
from matchlight.text.tokens import NUMBER, tokenize

_FROM_DRAFT = -1
"""In place of a fragment index, for a token that only the draft has."""


class MergeWriter:
    """Renders a draft with a set of substitutions, and tracks which tokens come from the draft."""

    def __init__(self, draft: AlignedDraft, nbest_list: NBestList, writer: Writer) -> None:
        self.draft, self.nbest_list, self.writer = draft, nbest_list, writer
        self._draft_tokens = self._read_draft_tokens()
        self._token_fragments = nbest_list.phrase_table.tokens.row_indices.tolist()

    def write_text(self, substitutions: Sequence[Substitution]) -> str:
        tokens, junctions = self._apply_substitutions(substitutions)
        return self.writer.write([[token for token, _ in tokens]], junctions).text

    def build_suggestion(
        self, substitutions: Sequence[Substitution], confidence: float, doubtful_indices: Container[int]
    ) -> Suggestion:
        """Return the annotated suggestion for the draft with `substitutions` applied.

        The draft's words at `doubtful_indices` are marked, unless they are replaced.
        """
        nbest_list, (tokens, junctions) = self.nbest_list, self._apply_substitutions(substitutions)
        groups = [
            (fragment, [token for token, _ in group]) for fragment, group in groupby(tokens, key=lambda pair: pair[1])
        ]
        rendered = self.writer.write([group for _, group in groups], junctions)
        untranslated_mask = nbest_list.untranslated_mask
        untranslated = merge_adjacent_spans(
            rendered.spans, [fragment != _FROM_DRAFT and untranslated_mask[fragment] for fragment, _ in groups]
        )
        suggestion = Suggestion(rendered.text, round(confidence, 3), untranslated)
        for (fragment, group), span in zip(groups, rendered.spans, strict=True):
            coverage_mask = np.isin(
                np.arange(len(nbest_list.base.new_source)), [token.source_position for token in group]
            )
            draft_fragment = Fragment(*span, format_covered_source(nbest_list.base, coverage_mask), self.draft.origin)
            suggestion.fragments.append(
                draft_fragment if fragment == _FROM_DRAFT else build_fragment(nbest_list, self.writer, fragment, span)
            )
        segment = tokenize(rendered.text)
        differences = find_differences(self.draft.segment.words, segment.words)
        draft_indices = np.delete(np.arange(len(self.draft)), [index for item in differences for index in item.old])
        kept_indices = np.delete(np.arange(len(segment)), [index for item in differences for index in item.new])
        doubtful_mask = np.zeros(len(segment), bool)
        doubtful_mask[kept_indices] = [index in doubtful_indices for index in draft_indices.tolist()]
        suggestion.doubtful = merge_adjacent_spans(segment.spans, doubtful_mask.tolist())
        mark_match_difference(suggestion, nbest_list.repairable_matches)
        return suggestion

    def _apply_substitutions(
        self, substitutions: Sequence[Substitution]
    ) -> tuple[list[tuple[OutputToken, int]], list[int]]:
        """Return each output token with its fragment index, and the token indices at which different texts meet."""
        tokens = list[tuple[OutputToken, int]]()
        junctions = set[int]()
        next_index = 0
        agreeing = self._find_agreeing_fragments()
        example_tokens = self.nbest_list.phrase_table.tokens.items["token"]
        offsets = self.nbest_list.base.extractor.target.starts
        for substitution in (*substitutions, Substitution(len(self.draft), 0, (), -1, (), (0, 0))):
            junctions.add(len(tokens))
            tokens += [
                (copy(token), agreeing.get(token.example_index, _FROM_DRAFT))
                for token in self._draft_tokens
                if next_index <= token.example_index < substitution.start
            ]
            for fragment, table_indices in groupby(substitution.tokens, key=self._token_fragments.__getitem__):
                example_indices = (
                    example_tokens[list(table_indices)] - offsets[self.nbest_list.phrase_table.best_pairs.row[fragment]]
                ).tolist()
                junctions.add(len(tokens))
                tokens += [
                    (copy(token), fragment)
                    for token in self.writer.read_tokens(fragment)
                    if token.example_index in example_indices
                ]
            next_index = substitution.end
        # A draft's own capital stays, even if the source starts in lowercase.
        if tokens and not (substitutions and substitutions[0].start == 0) and not tokens[0][0].text.islower():
            tokens[0][0].keeps_case = True
        return tokens, sorted(junctions - {0, len(tokens)})

    def _find_agreeing_fragments(self) -> dict[int, int]:
        """Map each draft index that the best hypothesis also has to its fragment, unless that is untranslated."""
        nbest_list, agreeing = self.nbest_list, dict[int, int]()
        for hypothesis in select_top_hypotheses(nbest_list)[:1]:
            differences = find_differences(self.draft.words, nbest_list.word_sequences[hypothesis])
            tokens = get_hypothesis_tokens(nbest_list, hypothesis)
            draft_indices = np.delete(
                np.arange(len(self.draft)), [index for difference in differences for index in difference.old]
            )
            shared_tokens = np.delete(
                np.array(tokens), [index for difference in differences for index in difference.new]
            )
            untranslated_mask = nbest_list.untranslated_mask
            agreeing = {
                index: self._token_fragments[token]
                for index, token in zip(draft_indices.tolist(), shared_tokens.tolist(), strict=True)
                if not untranslated_mask[self._token_fragments[token]]
            }
        return agreeing

    def _read_draft_tokens(self) -> list[OutputToken]:
        base, segment, link_mask = self.nbest_list.base, self.draft.segment, self.draft.link_mask
        positions = np.where(link_mask.any(0), self.draft.records["link"], -1).tolist()
        unused_codes = [index for index, kind in enumerate(base.new_source.kinds) if kind > NUMBER]
        for index, word in enumerate(segment.words):
            # Equal placeholders keep their source order, regardless of the alignment.
            if equal_codes := [code for code in unused_codes if base.new_source.words[code] == word]:
                positions[index] = equal_codes[0]
                unused_codes.remove(equal_codes[0])
        return read_segment_tokens(base, segment, positions)
