"""Adapts the tags and placeholders of output tokens: their localised forms, their pairing and their numbering."""

from collections import defaultdict
from collections.abc import Sequence

from matchlight.advice import Span
from matchlight.engine.suggest.render.output_tokens import OutputToken
from matchlight.qa.verify.codes import find_localised_codes
from matchlight.text.code_identity import FORMAT_FIELD, find_printf_arguments, is_localisable
from matchlight.text.markup import decode_entities, find_tag_pairs, get_tag_type
from matchlight.text.tokens import CLOSING_TAG, MARK, NUMBER, OPENING_TAG, PLACEHOLDER, Segment


def restore_localised_codes(tokens: list[OutputToken], old_source: Segment, target: Segment) -> None:
    """Give codes in `tokens` the form that `target`, their example, gave to the same code of `old_source`.

    On entry they have the new source's text. A sign before a placeholder, as in "%{count}", stays if the name changes.
    """
    old_codes = {index: old_source.get_token(old) for old, index in find_localised_codes(old_source, target).items()}
    for token in tokens:
        if (old_code := old_codes.get(token.example_index)) and token.source_position >= 0:
            localised = target.get_token(token.example_index)
            if localised[1:] == old_code:
                token.text = localised[0] + token.text if token.is_from_run else token.text
            elif token.text == old_code and localised != old_code[1:]:
                token.text = localised


def find_unlocalised_spans(translation: Segment, source: Segment) -> list[Span]:
    """Return the spans of the codes that `translation` copies from `source`, although translators adapt them."""
    return [
        span
        for span, word, kind in zip(translation.spans, translation.words, translation.kinds, strict=True)
        if kind > NUMBER and word in source.words and is_localisable(word)
    ]


def copy_entity_spelling(token: OutputToken, source: Segment, old_mark: str) -> None:
    """Spell the mark `token` as `source` does, if that differs from `old_mark` in its example only by an entity."""
    if token.kind == MARK and token.source_position >= 0:
        mark = source.get_token(token.source_position)
        if mark != old_mark and decode_entities(mark) == decode_entities(token.text):
            token.text = mark


def pair_closing_tags(tokens: Sequence[OutputToken], source: Segment) -> None:
    """Give each closing tag the text of its opening tag's partner in `source`, so moved links keep their targets."""
    if source.kinds.count(CLOSING_TAG) < 2:
        return
    pairs, stacks = find_tag_pairs(source.words, source.kinds), defaultdict[str, list[int]](list)
    by_position = {token.source_position: token.text for token in tokens if token.kind == CLOSING_TAG}
    for token in tokens:
        if token.kind == OPENING_TAG and pairs.get(token.source_position) in by_position:
            stacks[get_tag_type(token.text)].append(pairs[token.source_position])
        elif token.kind == CLOSING_TAG and (stack := stacks[get_tag_type(token.text)]):
            token.text = by_position[stack.pop()]


def add_argument_indices(tokens: Sequence[OutputToken], source: Segment) -> None:
    """Number the sequential placeholders that `tokens` reorder: "%s" becomes "%2$s", and "{}" becomes "{1}"."""
    if source.kinds.count(PLACEHOLDER) < 2:
        return
    # A "*" width and a conversion inside a tag take arguments too, so the verifier is left to reject those texts.
    printf_positions = [
        argument.position
        for argument in find_printf_arguments(source.words, source.kinds)
        if "$" not in source.words[argument.position]
    ]
    if not any("*" in source.words[position] or source.kinds[position] != PLACEHOLDER for position in printf_positions):
        for number, token in _find_reordered(tokens, source, printf_positions):
            token.text = f"%{number + 1}${token.text[1:]}"
    fields = map(FORMAT_FIELD.fullmatch, source.words)
    field_positions = [position for position, field in enumerate(fields) if field and not field["index"]]
    for number, token in _find_reordered(tokens, source, field_positions):
        token.text = f"{{{number}{token.text[1:]}"


def _find_reordered(
    tokens: Sequence[OutputToken], source: Segment, positions: list[int]
) -> list[tuple[int, OutputToken]]:
    """Return the copies in `tokens` of the placeholders at `positions` with their ranks, unless they are in order."""
    ranks = {position: rank for rank, position in enumerate(positions)}
    copies = [
        (ranks[token.source_position], token)
        for token in tokens
        if token.source_position in ranks and token.text == source.words[token.source_position]
    ]
    order = [rank for rank, _ in copies]
    return [] if order == sorted(order) else copies
