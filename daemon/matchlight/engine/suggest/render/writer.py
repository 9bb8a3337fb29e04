"""Detokenizes fragments: spacing, placeholder indices, capitals, contractions and the access key."""

from collections.abc import Sequence
from copy import copy
from functools import cache, partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import regex

from matchlight.advice import Span
from matchlight.engine.context import RequestMatch
from matchlight.engine.suggest.render import codes, layout
from matchlight.engine.suggest.render.capitals import set_capitals
from matchlight.engine.suggest.render.output_tokens import FragmentReader, OutputToken
from matchlight.engine.suggest.render.spacing import choose_separator, is_spacing_stale
from matchlight.engine.suggest.retrieve.example_base import ExampleBase
from matchlight.engine.suggest.retrieve.phrase_table import PhraseTable
from matchlight.memory.counts import LanguageModel
from matchlight.text import casing
from matchlight.text.access_keys import find_label_access_key, find_target_access_key
from matchlight.text.encoding import encode, get_generalized_ids
from matchlight.text.language_facts import get_language_facts
from matchlight.text.punctuation import SENTENCE_TERMINATORS
from matchlight.text.scripts import UNSPACED_CHARACTER
from matchlight.text.tokens import MARK, NUMBER, WORD, Segment, tokenize

_APOSTROPHES = ("'", "’")
_HANGUL = regex.compile(r"\p{Hangul}")
_CLOSING_MARKS = SENTENCE_TERMINATORS | {*"…:：>", "..."}


class RenderedText(NamedTuple):
    text: str
    spans: list[Span]
    """The character range of each token group. It is empty for a fragment that was only an access key."""


class Writer:
    """Renders sequences of fragments from one phrase table as text."""

    def __init__(self, base: ExampleBase, phrase_table: PhraseTable) -> None:
        reader = FragmentReader(base, phrase_table)
        self.base = base
        self.get_example = reader.get_example
        self.read_tokens = cache(partial(_read_tokens, reader))
        self._language = reader.language

    def write_sentence(self, fragments: Sequence[int]) -> RenderedText:
        """Render `fragments` as a complete translation."""
        return self._write_fragments(fragments, is_sentence=True)

    def write_phrase(self, *fragments: int) -> str:
        """Render `fragments` without an initial capital or an access key."""
        return self._write_fragments(fragments, is_sentence=False).text

    def _write_fragments(self, fragments: Sequence[int], is_sentence: bool) -> RenderedText:
        groups = [[copy(token) for token in self.read_tokens(fragment)] for fragment in fragments]
        return self.write(groups, sorted({*accumulate(map(len, groups))} - {0, sum(map(len, groups))}), is_sentence)

    def write(self, groups: list[list[OutputToken]], junctions: list[int], is_sentence: bool = True) -> RenderedText:
        """Render `groups` of tokens, changing the tokens in place.

        `junctions` are the indices, across all groups, of the tokens that did not follow their predecessor in an
        example.
        """
        base, tokens = self.base, [token for group in groups for token in group]
        for index in junctions:
            tokens[index].space_before = choose_separator(tokens[index - 1], tokens[index], base.new_source)
        best_match = None if base.best_row is None else base.comparison.matches[base.best_row]
        layout.set_line_breaks(tokens, base.new_source, best_match.source if best_match else "")
        codes.pair_closing_tags(tokens, base.new_source)
        codes.add_argument_indices(tokens, base.new_source)
        is_repair = is_sentence and any(token.is_from_run for token in tokens)
        match_target = best_match.target if best_match and is_repair else ""
        set_capitals(tokens, base.new_source, self._language, is_sentence, match_target)
        substituted = [index for index, token in enumerate(tokens) if token.is_substituted]
        _apply_contractions(
            tokens, sorted({*junctions, *substituted}), self._language, base.snapshot.target_language_model
        )
        if is_sentence:
            _set_access_key(tokens, base.new_source, best_match)
        return _join_tokens(groups, *layout.get_edge_marks(match_target))


def _read_tokens(reader: FragmentReader, fragment: int) -> list[OutputToken]:
    """Return the tokens of `fragment`, with codes localised as in its example and spaced as in the new source."""
    tokens, base, row = reader.read_tokens(fragment), reader.base, int(reader.phrase_table.best_pairs.row[fragment])
    may_have_entity = "&" in base.new_source.text or any("&" in token.text for token in tokens)
    if row == base.copy_row or not may_have_entity and all(token.kind <= NUMBER for token in tokens):
        return tokens
    example, links = reader.get_example(row), base.extractor.target[row]["link"].tolist()
    old_source = tokenize(example.source)
    codes.restore_localised_codes(tokens, old_source, tokenize(example.target))
    for token in tokens if may_have_entity else ():
        codes.copy_entity_spelling(token, base.new_source, old_source.get_token(links[token.example_index]))
    for left, right in pairwise(tokens):
        if any(
            is_spacing_stale(token, side, base.new_source, old_source, links[token.example_index])
            for token, side in ((left, 1), (right, 0))
        ):
            left.space_after = right.space_before = None
            left.space_after = right.space_before = choose_separator(left, right, base.new_source)
    return tokens


def _join_tokens(groups: list[list[OutputToken]], prefix: str, suffix: str) -> RenderedText:
    """Return the text of `groups` between the direction marks `prefix` and `suffix`."""
    spaces = [token.space_before or "" for group in groups for token in group if token.text]
    separators = iter(layout.remove_unpaired_controls([prefix, *spaces[1:], suffix]) if spaces else [""])
    text, spans = "", []
    for group in groups:
        start = None
        for token in (token for token in group if token.text):
            text += next(separators)
            start = len(text) if start is None else start
            text += token.text
        spans.append((len(text) if start is None else start, len(text)))
    return RenderedText(text + next(separators), spans)


def _set_access_key(tokens: list[OutputToken], source: Segment, match: RequestMatch | None) -> None:
    """Add the access key of `source` to `tokens`, in the style of `match` if that has one.

    By default, Chinese, Japanese and Korean append the source's letter in parentheses.
    """
    key, words = find_label_access_key(source.text), [token for token in tokens if token.kind == WORD and token.text]
    if not key or not words:
        return
    match_key = find_target_access_key(match.source, match.target) if match else None
    key_positions = source.find_overlapping_tokens(key.start + 1, key.start + 2)
    aligned_words = [token for token in words if token.source_position in key_positions]
    is_copied = any(
        token.text == source.get_token(token.source_position).replace(key.marker, "") for token in aligned_words
    )
    has_no_alphabet = any(UNSPACED_CHARACTER.match(token.text) or _HANGUL.match(token.text) for token in words)
    if match_key.is_appended if match_key else has_no_alphabet and not is_copied:
        template = match.target[match_key.start : match_key.end] if match and match_key else "(&X)"
        last_token = next(
            token
            for token in reversed(tokens)
            if token.text and not (token.kind == MARK and token.text in _CLOSING_MARKS)
        )
        last_token.text += f"{template[:-3]}{key.marker}{key.letter.upper()}{template[-1]}"
        return
    # Prefer a key that a word had in its example, then the source's letter, then the first letter.
    candidates = [
        (token, token.access_key_offset) for token in aligned_words + words if token.access_key_offset is not None
    ]
    candidates += [
        (token, offset)
        for token in aligned_words + words
        if (offset := token.text.lower().find(key.letter.lower())) >= 0
    ]
    token, offset = next(iter(candidates), ((aligned_words or words)[0], 0))
    token.text = token.text[:offset] + key.marker + token.text[offset:]


def _apply_contractions(
    tokens: list[OutputToken], junctions: list[int], language: str, language_model: LanguageModel
) -> None:
    """Apply elisions ("de ouvrir" to "d'ouvrir") and contractions ("de les" to "des") at `junctions`, in place.

    A token that is absorbed is left with an empty text.
    """
    facts = get_language_facts(language)
    if not facts.elisions and not facts.contractions:
        return
    for index in junctions:
        index += tokens[index].text in _APOSTROPHES
        if 0 < index < len(tokens) and tokens[index].kind == WORD:
            _apply_elision(tokens, index, language, language_model)
            _contract_pair(tokens, index, language, language_model)


def _apply_elision(tokens: list[OutputToken], index: int, language: str, language_model: LanguageModel) -> None:
    """Elide or restore the word before `index`, according to whether the token at `index` starts with a vowel."""
    facts, following = get_language_facts(language), tokens[index]
    is_elided = index > 1 and tokens[index - 1].text in _APOSTROPHES and not tokens[index - 1].space_before
    token = tokens[index - 1 - is_elided]
    form = f"{token.text.lower()}'" if is_elided else token.text.lower()
    starts_with_vowel = bool(facts.vowel_pattern.match(following.text))
    # The pronunciation of an abbreviation is unknown.
    if following.text.isupper() and len(following.text) > 1 or token.text == "A" and index > 1:
        return
    if form in facts.elisions and not starts_with_vowel:
        _respell(token, _select_form_by_bigram(facts.elisions[form], following.text, language_model), language)
        tokens[index - 1].text = "" if is_elided else token.text
        following.space_before = " "
    elif form in facts.elisions and is_elided:
        following.space_before = ""
    elif starts_with_vowel and (
        elided := next((elided for elided, full_forms in facts.elisions.items() if form in full_forms), None)
    ):
        apostrophe = next((other.text for other in tokens if other.text in _APOSTROPHES), "'")
        _respell(token, elided.replace("'", apostrophe), language)
        following.space_before = "" if elided.endswith("'") else " "


def _contract_pair(tokens: list[OutputToken], index: int, language: str, language_model: LanguageModel) -> None:
    """Contract the tokens on both sides of `index`, unless the memory has them uncontracted before the next word."""
    first, second = tokens[index - 1 : index + 1]
    contraction = get_language_facts(language).contractions.get(f"{first.text.lower()} {second.text}")
    if not contraction:
        return
    # In "de les ouvrir", the second word is a pronoun.
    trigram = get_generalized_ids(encode([" ".join(token.text for token in tokens[index - 1 : index + 2])]).items)
    if len(trigram) != 3 or not language_model.get_trigram_counts(*trigram[:, None]).any():
        _respell(first, contraction, language)
        second.text = second.space_before = ""


def _select_form_by_bigram(forms: list[str], following: str, language_model: LanguageModel) -> str:
    *form_ids, following_id = (get_generalized_ids(encode([text]).items)[0] for text in (*forms, following))
    return forms[
        int(language_model.get_bigram_counts(np.array(form_ids), np.full(len(form_ids), following_id)).argmax())
    ]


def _respell(token: OutputToken, text: str, language: str) -> None:
    token.text = casing.capitalise(text, language) if token.text[:1].isupper() else text
