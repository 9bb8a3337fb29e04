"""Reads a fragment's tokens from its example, and adapts their case and values to the new source."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from matchlight.engine.suggest.render import tuning
from matchlight.engine.suggest.render.numbers import write_number
from matchlight.engine.suggest.retrieve.example_base import ExampleBase
from matchlight.engine.suggest.retrieve.phrase_table import RUN, PhraseTable
from matchlight.memory.counts import CAPITAL_INSIDE, COUNT, INITIAL_COUNT, SPACE_BEFORE
from matchlight.qa.verify.value_changes import Substitution
from matchlight.text import casing
from matchlight.text.access_keys import AccessKey, find_access_keys, find_label_access_key, find_target_access_key
from matchlight.text.encoding import KIND_MASK, encode, get_generalized_ids
from matchlight.text.language_facts import get_language_facts
from matchlight.text.locales import get_conventions
from matchlight.text.tokens import NUMBER, PLACEHOLDER, WORD, Segment, tokenize

NON_OPENING_MARKS = frozenset(",-)")


@dataclass
class OutputToken:
    """A target token with the context that spacing and recasing need. Rendering changes it in place."""

    text: str
    kind: int
    example_index: int
    """Its index in the target of its example."""
    source_position: int
    """The position of the new source word that it translates, or -1."""
    space_before: str | None
    space_after: str | None
    """The whitespace on each side in its example, or None at the example's start or end."""
    counts: list[float]
    """Its row of unigram totals in the target language model."""
    is_copy: bool
    is_from_run: bool
    """Whether it belongs to a run of a match."""
    was_initial: bool
    """Whether it began a sentence or a tagged span in its example."""
    keeps_case: bool
    is_literal: bool = False
    is_substituted: bool = False
    """Whether it starts a new value inside a run, so that the word before it may need another elision."""
    access_key_offset: int | None = None
    """The offset in `text` at which the example had its access key marker, which has been removed."""

    @property
    def capitalised_rate(self) -> float:
        """The fraction of its non-initial occurrences that are capitalised. It is high for names and German nouns."""
        return self.counts[CAPITAL_INSIDE] / max(self.non_initial_count, 1)

    @property
    def non_initial_count(self) -> float:
        return self.counts[COUNT] - self.counts[INITIAL_COUNT]


class FragmentReader:
    """Converts the fragments of a phrase table to output tokens."""

    def __init__(self, base: ExampleBase, phrase_table: PhraseTable) -> None:
        self.base, self.phrase_table, self.language = base, phrase_table, base.comparison.verifier.languages.target
        self.get_example, self._write_number = cache(base.get_example), cache(partial(write_number, base))
        self._counts = base.snapshot.target_language_model.get_unigram_totals(phrase_table.tokens.items["pattern"])
        self._strips_access_key = bool(find_label_access_key(base.new_source.text)) or not find_access_keys(
            base.new_source.text
        )

    def read_tokens(self, fragment: int) -> list[OutputToken]:
        """Return the tokens of `fragment`, with the new source's atoms and case, and without its access key."""
        base, table_tokens, row = self.base, self.phrase_table.tokens, int(self.phrase_table.best_pairs.row[fragment])
        example = self.get_example(row)
        source, target = tokenize(example.source), tokenize(example.target)
        records, offset = base.extractor.target[row], int(base.extractor.target.starts[row])
        token_counts = self._counts[table_tokens.starts[fragment] : table_tokens.starts[fragment + 1]].tolist()
        is_run, is_copy = self.phrase_table.best_pairs.kind[fragment] == RUN, row == base.copy_row
        is_term = base.get_origin(row) == "glossary"
        has_own_capitals = is_term and base.external_translations[row - len(base.comparison.matches)].has_own_capitals
        tokens, indices = list[OutputToken](), (table_tokens[fragment]["token"] - offset).tolist()
        changes = base.comparison.revisions[row].conversions.values.substitutions if is_run else []
        substitutions = {index: substitution for substitution in changes for index in substitution.target}
        for index, position, counts in zip(
            indices, table_tokens[fragment]["position"].tolist(), token_counts, strict=True
        ):
            _, _, link, _, flags = records[index].item()
            spaces = get_whitespace_at(target, index), get_whitespace_at(target, index + 1)
            follows_words = any(token.kind in (WORD, PLACEHOLDER) for token in tokens)
            keeps_case = is_run and (follows_words or self._has_same_lowercase_start(source, index))
            keeps_case |= has_own_capitals and not target.get_token(index).islower()
            is_literal = any(position in literal for literal in base.literals)
            token = OutputToken(
                target.get_token(index),
                flags & KIND_MASK,
                index,
                position,
                *spaces,
                counts,
                is_copy,
                is_run,
                is_initial_position(target, index),
                keeps_case or is_literal,
                is_literal,
            )
            if substitution := substitutions.get(index):
                tokens += _substitute_value(token, substitution, target) if index == substitution.target.start else []
                continue
            if position < 0 and token.kind == WORD and source.text.isupper() and not base.new_source.text.isupper():
                token.text = self._restore_case(token) if target.text.isupper() else token.text
            elif position >= 0 and token.kind >= NUMBER:
                converted = base.comparison.revisions[row].conversions.render_atom(link) if is_run else None
                token.text = converted or (
                    self._write_number(position) if token.kind == NUMBER else base.new_source.get_token(position)
                )
            elif position >= 0 and is_run and link in base.comparison.revisions[row].order.swapped_names:
                token.text = base.new_source.get_token(position) if token.text == source.get_token(link) else token.text
            elif position >= 0:
                token.text = self._adapt_case(token, source.get_token(link))
            tokens.append(token)
        if is_copy and len(tokens) > 1 and tokens[-1].text == "%":
            tokens = self._format_percentage(tokens)
        key = find_target_access_key(example.source, example.target) if self._strips_access_key else None
        return strip_access_key(tokens, [target.spans[token.example_index] for token in tokens], key) if key else tokens

    def _format_percentage(self, tokens: list[OutputToken]) -> list[OutputToken]:
        """Order a copied number and its percent sign as CLDR does, and space them as the memory or else CLDR does."""
        *number, sign = tokens
        conventions, sign_count = get_conventions(self.language), sign.counts[COUNT]
        if conventions and conventions.percent_pattern == "%#":
            sign.space_before, number[0].space_before = number[0].space_before, ""
            sign.source_position, number[0].source_position = number[0].source_position, sign.source_position
            return [sign, *number]
        space = conventions.percent_pattern[1:-1].strip("\u200e") if conventions else sign.space_before
        if sign_count >= tuning.MIN_KNOWN_MARK_COUNT:
            is_spaced = 2 * sign.counts[SPACE_BEFORE] > sign_count
            space = (space or " ") if is_spaced else ""
        sign.space_before = space
        return tokens

    def _has_same_lowercase_start(self, source: Segment, index: int) -> bool:
        """Return whether `index` is the first token and both sources start in lowercase, so the match's case holds."""
        return not index and source.text[:1].islower() and self.base.new_source.text[:1].islower()

    def _is_name(self, token: OutputToken) -> bool:
        may_be_noun = get_language_facts(self.language).capitalises_nouns and not token.non_initial_count
        return token.capitalised_rate > tuning.NAME_THRESHOLD or may_be_noun

    def _restore_case(self, token: OutputToken) -> str:
        """Return the normal case of a token from an all-uppercase example."""
        text = casing.to_lower(token.text, self.language)
        return casing.capitalise(text, self.language) if self._is_name(token) else text

    def _adapt_case(self, token: OutputToken, old_word: str) -> str:
        """Return the text of `token`, which translates `old_word`, recased if the new source changed its case."""
        text, new_word, language = token.text, self.base.new_source.get_token(token.source_position), self.language
        if new_word == old_word or new_word.lower() != old_word.lower():
            return text
        is_name = self._is_name(token)
        if text == old_word and not (
            is_name and new_word.islower() and text.istitle() and get_language_facts(language).capitalises_nouns
        ):
            return new_word
        if token.kind != WORD:
            return text
        if new_word.isupper() and len(new_word) > 1:
            return casing.to_upper(text, language)
        if old_word.isupper() and len(old_word) > 1 and text.isupper():
            return self._restore_case(token)
        if new_word[0].islower():
            return text if is_name else casing.lowercase_initial(text, language)
        keeps_case = (
            is_initial_position(self.base.new_source, token.source_position)
            or token.capitalised_rate < tuning.ADD_CAPITAL_THRESHOLD
        )
        return text if keeps_case else casing.capitalise(text, language)


def _substitute_value(first: OutputToken, substitution: Substitution, target: Segment) -> list[OutputToken]:
    """Return the tokens of `substitution`, in the context of `first`, the first token that it replaces in `target`."""
    segment = tokenize(substitution.text)
    tokens = [
        replace(
            first,
            text=segment.get_token(index),
            kind=kind,
            source_position=substitution.new.start,
            space_before=get_whitespace_at(segment, index),
            space_after=get_whitespace_at(segment, index + 1),
            was_initial=first.was_initial and not index,
            keeps_case=first.keeps_case or index > 0,
            is_substituted=not index,
        )
        for index, kind in enumerate(segment.kinds)
    ]
    tokens[0].space_before, tokens[-1].space_after = (
        first.space_before,
        get_whitespace_at(target, substitution.target.stop),
    )
    return tokens


def read_segment_tokens(
    base: ExampleBase, segment: Segment, source_positions: Sequence[int], *, is_copy: bool = False
) -> list[OutputToken]:
    """Return the tokens of a whole text without its access key: a draft, a match's target or, if `is_copy`, the source.

    `source_positions` has the position in the new source that each token translates, or -1.
    """
    ids = get_generalized_ids(encode([segment.text]).items)
    token_counts = base.snapshot.target_language_model.get_unigram_totals(ids).tolist()
    tokens = [
        OutputToken(
            segment.get_token(index),
            kind,
            index,
            position,
            get_whitespace_at(segment, index),
            get_whitespace_at(segment, index + 1),
            counts,
            is_copy=is_copy,
            is_from_run=not is_copy,
            was_initial=is_initial_position(segment, index),
            keeps_case=is_copy or index > 0,
        )
        for index, (kind, position, counts) in enumerate(
            zip(segment.kinds, source_positions, token_counts, strict=True)
        )
    ]
    key = find_target_access_key(base.new_source.text, segment.text)
    return strip_access_key(tokens, list(segment.spans), key) if key else tokens


def strip_access_key(tokens: list[OutputToken], spans: list[tuple[int, int]], key: AccessKey) -> list[OutputToken]:
    """Return `tokens` without the marker or appended group of `key`. `spans` are their character ranges in the example.

    The writer adds a single access key once the translation is complete.
    """
    stripped: list[OutputToken] = []
    for index, (token, (start, end)) in enumerate(zip(tokens, spans, strict=True)):
        if start < key.end and key.start < end and not (key.start <= start and end <= key.end):
            token.access_key_offset = token.text.find(key.marker) if key.marker in token.text else None
            token.text = token.text.replace(key.marker, "", 1)
        elif key.start <= start < key.end:
            if stripped:
                stripped[-1].space_after = token.space_after if key.is_appended else stripped[-1].space_after
            if not key.is_appended and index + 1 < len(tokens):
                tokens[index + 1].space_before, tokens[index + 1].access_key_offset = token.space_before, 0
            continue
        stripped.append(token)
    return stripped


def get_whitespace_at(segment: Segment, boundary: int) -> str | None:
    """Return the whitespace before the token at index `boundary`, or None at either end of `segment`."""
    if not 0 < boundary < len(segment):
        return None
    return segment.text[segment.spans[boundary - 1][1] : segment.spans[boundary][0]]


def is_initial_position(segment: Segment, index: int) -> bool:
    """Return whether a capital at `index` may be positional: at the start, or after an opening mark or tag."""
    if not index:
        return True
    previous = segment.words[index - 1]
    return not previous[-1].isalnum() and previous not in NON_OPENING_MARKS and not previous.startswith("</")
