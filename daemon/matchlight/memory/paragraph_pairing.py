"""Pairs each paragraph's sentences by their content and a lexicon, before they are learned."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from matchlight.core.arrays import compute_prefix_sums, find_sorted, pack_pairs, split_into_blocks
from matchlight.core.progress import ignore_progress
from matchlight.memory import tuning
from matchlight.memory.alignment.lexicon import OCCURRENCE_COUNT, CombinedLexicon, Lexicon
from matchlight.memory.units import Unit, Units
from matchlight.text.encoding import get_kinds
from matchlight.text.languages import LanguagePair
from matchlight.text.punctuation import FULL_WIDTH_MARKS
from matchlight.text.sentence_pairing import MAX_DISTANCE, pair_by_content
from matchlight.text.tokens import WORD

_BLOCK_TOKENS = 200_000


def find_pairing_corrections(
    units: Units, paragraph_ids: np.ndarray, prior_lexicon: CombinedLexicon, languages: LanguagePair
) -> dict[int, Unit]:
    """Return the replacement of each wrongly paired unit, by its digest.

    `paragraph_ids` [unit] is equal for the consecutive sentences of a paragraph, and 0 for any other unit. If the
    pairing is in doubt, the replacement of each sentence is the whole paragraph.
    """
    corrections = dict[int, Unit]()
    # A wrong pair would confirm itself, so each half of the paragraphs is scored with a lexicon of all other units.
    for parity in range(2):
        fold_mask = (paragraph_ids > 0) & (paragraph_ids % 2 == parity)
        if not fold_mask.any():
            continue
        lexicon = _extend_lexicon(prior_lexicon, units, ~fold_mask)
        for rows, scores in _iter_scored_paragraphs(units, np.where(fold_mask, paragraph_ids, 0), lexicon):
            pairs = [(match.source, match.target) for match in map(units.get_match, rows)]
            sources, targets = zip(*pairs, strict=True)
            paired = pair_by_content(pairs, languages, scores) or [
                (_join_sentences(sources), _join_sentences(targets))
            ] * len(pairs)
            corrections |= {
                int(units.digests[row]): new for row, old, new in zip(rows, pairs, paired, strict=True) if new != old
            }
    return corrections


def _extend_lexicon(lexicon: CombinedLexicon, units: Units, row_mask: np.ndarray) -> CombinedLexicon:
    """Return `lexicon`, extended by a sample of the `units` in `row_mask` if it is small."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(row_mask))
    missing_tokens = tuning.PAIRING_LEXICON_TOKENS - lexicon.token_counts[0]
    rows = rows[compute_prefix_sums(units.source.lengths[rows])[:-1] < missing_tokens]
    if not len(rows):
        return lexicon
    sample = units.select(np.isin(np.arange(len(units)), rows)).align(lexicon, ignore_progress)
    return CombinedLexicon([*lexicon, *Lexicon.from_aligned(sample.source, sample.target, "stem")])


def _iter_scored_paragraphs(
    units: Units, paragraph_ids: np.ndarray, lexicon: CombinedLexicon
) -> Iterator[tuple[list[int], dict[tuple[int, int], float]]]:
    """Yield the rows of each paragraph, and its lexical scores by source index and target index."""
    rows, offsets = np.flatnonzero(paragraph_ids), np.arange(-MAX_DISTANCE, MAX_DISTANCE + 1)
    scores = np.zeros((len(units), len(offsets)), np.float32)
    if lexicon.token_counts[0]:
        for start, end in split_into_blocks(units.source.lengths[rows] + units.target.lengths[rows], _BLOCK_TOKENS):
            scores[rows[start:end]] = _score_neighbours(units, rows[start:end], offsets, lexicon)
    for _, group in groupby(rows.tolist(), key=paragraph_ids.__getitem__):
        paragraph_rows = list(group)
        yield (
            paragraph_rows,
            {
                (index, target_index): score
                for index, row in enumerate(paragraph_rows)
                for target_index, score in enumerate(scores[row].tolist(), index - MAX_DISTANCE)
            },
        )


def _join_sentences(sentences: Sequence[str]) -> str:
    return "".join(text if text[-1] in FULL_WIDTH_MARKS else f"{text} " for text in sentences).rstrip()


def _score_neighbours(units: Units, rows: np.ndarray, offsets: np.ndarray, lexicon: CombinedLexicon) -> np.ndarray:
    """Return [row, offset]: the log-likelihood ratio of the source's usual translations in the target at that offset.

    A word scores more the more reliable its translation is, and the less often that occurs by coincidence.
    """
    source, target_rows = units.source.take(rows), np.unique((rows[:, None] + offsets).clip(0, len(units) - 1))
    target = units.target.take(target_rows)
    target_keys = np.sort(pack_pairs(target_rows[target.row_indices], target.items["stem"]))
    stems = source.items["stem"]
    translations, link_counts = lexicon.get_best_translations(stems)
    probabilities = link_counts / (lexicon.get_source_totals(stems)[:, OCCURRENCE_COUNT] + 1)
    frequencies = lexicon.get_target_totals(translations)[:, OCCURRENCE_COUNT] / lexicon.token_counts[1]
    coincidence = frequencies * target.lengths.mean() + tuning.MIN_RANDOM_SUPPORT
    weights = np.log(np.maximum(probabilities / coincidence, 1)) * (get_kinds(source.items) == WORD)
    scores = np.zeros((len(rows), len(offsets)))
    for column, offset in enumerate(offsets):
        keys = pack_pairs((rows[source.row_indices] + offset).clip(0), translations)
        is_found = find_sorted(target_keys, keys) < len(target_keys)
        scores[:, column] = np.bincount(source.row_indices, weights * is_found, len(rows))
    return scores
