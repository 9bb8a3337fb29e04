"""Completes a typed prefix with the most probable next word, followed by the translation of the uncovered source."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from matchlight.advice import Suggestion
from matchlight.core.arrays import find_sorted
from matchlight.engine.suggest.decode.nbest import GAIN, NBestList
from matchlight.engine.suggest.follow import tuning
from matchlight.engine.suggest.follow.features import DRAFT, HYPOTHESIS, SUGGESTION, NextWordFeatures, WordVotes
from matchlight.engine.suggest.follow.suffix import NextWord, SuffixWriter, strip_word_access_key
from matchlight.engine.suggest.follow.vocabulary import Vocabulary, WordStatistics
from matchlight.engine.suggest.merge.draft import AlignedDraft
from matchlight.engine.suggest.render.annotation import build_suggestion, mark_match_difference
from matchlight.engine.suggest.render.writer import Writer
from matchlight.memory.search_indexes import WordList
from matchlight.models.network import Network, compute_softmax_with_null
from matchlight.text.casing import fold_case
from matchlight.text.encoding import BOUNDARY_ID, encode, get_generalized_ids
from matchlight.text.markup import is_inside_markup
from matchlight.text.tokens import fold_token, tokenize


class Shortlist(NamedTuple):
    """The candidate next words for the network: the vocabulary words `ids` and, in mid-word, others from the memory."""

    vocabulary: Vocabulary
    ids: np.ndarray
    memory_words: WordList | None
    """These follow the vocabulary words in `records`."""
    records: np.ndarray
    statistics: WordStatistics

    def build_next_word(self, index: int, probability: float) -> NextWord:
        spelling = "" if self.records["word"][index] == BOUNDARY_ID else self._get_spelling(index)
        space_rate, capitalised_rate = self.statistics.space_rates[index], self.statistics.capitalised_rates[index]
        return NextWord(strip_word_access_key(spelling), probability, float(space_rate), float(capitalised_rate))

    def _get_spelling(self, index: int) -> str:
        if self.memory_words is None or index < len(self.ids):
            return self.vocabulary.get_spelling(self.ids[index])
        index -= len(self.ids)
        unit = self.vocabulary.nbest_list.base.snapshot.get_match(int(self.memory_words.rows[index]))
        return tokenize(unit.target).get_token(self.memory_words.positions[index])


class PrefixCompleter:
    """The state that one segment's keystrokes share. There must be a `suggestion` or a hypothesis."""

    def __init__(
        self, nbest_list: NBestList, writer: Writer, suggestion: Suggestion | None, drafts: Sequence[AlignedDraft] = ()
    ) -> None:
        ranked = (
            np.argsort(-nbest_list.reranker_scores[:, GAIN])[: tuning.MAX_HYPOTHESES].tolist()
            if nbest_list.hypotheses
            else []
        )
        sequences = [list(nbest_list.hypotheses[index].fragments) for index in ranked]
        rendered = [writer.write_sentence(fragments) for fragments in sequences]
        unnormalized_posteriors = (
            np.exp(tuning.POSTERIOR_SCALE * nbest_list.reranker_scores[ranked, GAIN]) if ranked else np.zeros(0)
        )
        texts = [(suggestion.text, SUGGESTION, 1.0)] if suggestion else []
        posteriors = unnormalized_posteriors / unnormalized_posteriors.sum()
        texts += [(text, HYPOTHESIS, posterior) for (text, _), posterior in zip(rendered, posteriors, strict=True)]
        texts += [(draft.segment.text, DRAFT, 1 / len(drafts)) for draft in drafts]
        self.vocabulary = Vocabulary(nbest_list, [tokenize(text) for text, _, _ in texts], drafts)
        _, kinds, weights = zip(*texts, strict=True)
        self.feature_extractor = NextWordFeatures(
            self.vocabulary, kinds, weights, suggestion.confidence if suggestion else 0
        )
        alternatives = [
            build_suggestion(nbest_list, writer, fragments, text, confidence=0)
            for fragments, text in zip(sequences[: tuning.MAX_SUFFIX_ATTEMPTS], rendered, strict=False)
        ]
        self._suffix_writer = SuffixWriter(self.feature_extractor, [*filter(None, [suggestion]), *alternatives], drafts)
        self._suggestion = suggestion
        self._votes = self.feature_extractor.collect_votes(self.feature_extractor.compute_state(encode([]).items))

    def complete(self, typed: str, network: Network) -> Suggestion | None:
        """Return a translation that starts with exactly `typed`, or None if there is nothing to add."""
        segment, records = tokenize(typed), encode([typed]).items
        if not segment:
            return self._suffix_writer.write_full_suggestion(typed) if self._suggestion else None
        # Half of a delimiter has other tokens than the whole, so it cannot be aligned.
        if self._suggestion and is_inside_markup(typed, self._suggestion.text):
            completion = self._suffix_writer.write_full_suggestion("")
            mark_match_difference(completion, self.vocabulary.nbest_list.repairable_matches, len(typed))
            return completion
        # The trailing tokens with no space between them may be the start of a word, a number or an address.
        first = last = len(segment) - 1
        while (
            first > max(last - tuning.MAX_PARTIAL_WORD_TOKENS, 0)
            and segment.spans[first - 1][1] == segment.spans[first][0]
        ):
            first -= 1
        for index in range(first, last + 1) if segment.spans[last][1] == len(typed) else ():
            start = segment.spans[index][0]
            next_words = self._rank_next_words(records[:index], typed[start:], network)
            if (best_word := next(next_words, None)) and best_word.get_suffix(typed[start:]):
                return self._suffix_writer.write_completion(typed, start, [best_word, *next_words])
        return self._suffix_writer.write_completion(
            typed, len(typed), self._rank_next_words(records, "", network, typed[-1].isspace())
        )

    def find_candidates(
        self, records: np.ndarray, partial_word: str, follows_space: bool = False
    ) -> tuple[WordVotes, Shortlist] | None:
        """Return the votes and the shortlist for the word that follows `records` and starts with `partial_word`.

        Return None if the shortlist is empty, or if no known word is longer than `partial_word`.
        """
        vocabulary, memory_words = self.vocabulary, None
        allowed_mask = vocabulary.valid_mask & ~self._suffix_writer.stale_mask
        if partial_word:
            prefix_mask, memory_words, has_longer_word = self._find_words_with_prefix(
                fold_case(fold_token(partial_word))
            )
            if not has_longer_word:
                return None
            allowed_mask &= prefix_mask
        elif follows_space and not self._suffix_writer.is_unspaced:
            allowed_mask &= vocabulary.statistics.space_rates > tuning.MIN_SPACE_RATE
        # The votes depend only on the complete words, so the keystrokes within a word reuse them.
        if not np.array_equal((votes := self._votes).state.records["word"], records["word"]):
            self._votes = votes = self.feature_extractor.collect_votes(self.feature_extractor.compute_state(records))
        shortlist = _build_shortlist(vocabulary, votes, allowed_mask, memory_words)
        return (votes, shortlist) if len(shortlist.records) else None

    def _find_words_with_prefix(self, prefix: str) -> tuple[np.ndarray, WordList | None, bool]:
        """Return the vocabulary mask and the memory's words that start with `prefix`, and whether any is longer."""
        vocabulary = self.vocabulary
        local_words = {word: word_id for word, word_id in vocabulary.local_words.items() if word.startswith(prefix)}
        prefix_mask = np.zeros(len(vocabulary) + 1, bool)
        memory_words = vocabulary.nbest_list.base.snapshot.find_words_by_prefix(prefix)
        prefix_mask[list(local_words.values())] = True
        has_longer_word = any(word != prefix for word in local_words)
        if memory_words:
            prefix_mask[vocabulary.get_ids(memory_words.records["word"])] = True
            has_longer_word |= memory_words.has_longer_word(prefix)
        return prefix_mask[:-1], memory_words, has_longer_word

    def _rank_next_words(
        self, records: np.ndarray, partial_word: str, network: Network, follows_space: bool = False
    ) -> Iterator[NextWord]:
        """Yield the best few next words in descending order of probability."""
        if not (candidates := self.find_candidates(records, partial_word, follows_space)):
            return
        votes, shortlist = candidates
        probabilities = compute_softmax_with_null(
            network(
                self.feature_extractor.compute_features(votes, shortlist.records, shortlist.statistics, partial_word)
            )[:, 0]
        )
        for index in np.argsort(-probabilities, kind="stable")[: tuning.MAX_WORD_ATTEMPTS].tolist():
            word = shortlist.build_next_word(index, float(probabilities[index]))
            if not partial_word or fold_case(fold_token(word.spelling)).startswith(fold_case(fold_token(partial_word))):
                yield word


def _build_shortlist(
    vocabulary: Vocabulary, votes: WordVotes, allowed_mask: np.ndarray, memory_words: WordList | None
) -> Shortlist:
    """Return the best-voted words of `allowed_mask` [vocabulary word], and the best other words of `memory_words`."""
    ids = np.flatnonzero(allowed_mask)
    ids = ids[np.argsort(-votes.shortlist_scores[ids], kind="stable")[: tuning.SHORTLIST_SIZE]]
    extra_words = memory_words and _select_memory_words(vocabulary, votes, memory_words)
    records = (
        np.concatenate([vocabulary.records.take(ids), extra_words.records])
        if extra_words
        else vocabulary.records.take(ids)
    )
    return Shortlist(
        vocabulary,
        ids,
        extra_words,
        records,
        WordStatistics.from_records(records, vocabulary.nbest_list.base.snapshot.target_language_model),
    )


def _select_memory_words(vocabulary: Vocabulary, votes: WordVotes, words: WordList) -> WordList:
    """Return the best out-of-vocabulary `words`, by bigram count, frequency, and stems of uncovered translations."""
    language_model = vocabulary.nbest_list.base.snapshot.target_language_model
    state = votes.state
    records = words.records
    last_word = get_generalized_ids(state.records[-1:]) if len(state.ids) else np.array([BOUNDARY_ID], np.uint32)
    uncovered_support = np.append(
        np.bincount(vocabulary.stem_ids, vocabulary.translation_table[:-1] @ (1 - state.coverage)), 0
    )
    scores = (
        np.log1p(np.maximum(language_model.get_bigram_counts(last_word, records["word"]), 0))
        + tuning.INFLECTION_WEIGHT * np.minimum(uncovered_support[find_sorted(vocabulary.stems, records["stem"])], 1)
        + tuning.FREQUENCY_WEIGHT * np.log(words.counts)
    )
    out_of_vocabulary = np.flatnonzero(vocabulary.get_ids(records["word"]) == len(vocabulary))
    top_indices = out_of_vocabulary[np.argsort(-scores[out_of_vocabulary], kind="stable")[: tuning.MAX_MEMORY_WORDS]]
    # A word may be in several indexes, or only in units that were withdrawn.
    distinct, first_indices = np.unique(records["word"][top_indices], return_index=True)
    return words.take(top_indices[first_indices[language_model.get_unigram_totals(distinct)[:, 0] > 0]])
