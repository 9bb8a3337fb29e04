"""Recases output tokens for their positions in the translation."""

from matchlight.engine.suggest.render import tuning
from matchlight.engine.suggest.render.output_tokens import NON_OPENING_MARKS, OutputToken, is_initial_position
from matchlight.text import casing
from matchlight.text.language_facts import get_language_facts
from matchlight.text.punctuation import SENTENCE_TERMINATORS
from matchlight.text.tokens import CLOSING_TAG, MARK, NUMBER, PLACEHOLDER, WORD, Segment


def set_capitals(
    tokens: list[OutputToken], source: Segment, language: str, is_sentence: bool, match_target: str = ""
) -> None:
    """Recase `tokens` in place. `is_sentence` is false for a phrase, whose first word gets no capital for its position.

    A word that opens a sentence, a tag or a quotation is capitalised if the corresponding word of `source` is. Other
    words lose a capital that they had only by position. An uppercase `source` makes every word uppercase. If `source`
    starts with a placeholder, the first word is capitalised if `match_target` is.
    """
    needs_capital = is_next_word_capitalised(source, 0) if is_sentence else None
    if is_sentence and needs_capital is None and match_target[:1].isupper() and source.kinds[:1] == (PLACEHOLDER,):
        needs_capital = True
    is_uppercase = source.text.isupper() and source.kinds.count(WORD) > 2
    for index, token in enumerate(tokens):
        if token.kind == WORD and is_uppercase:
            token.text = casing.to_upper(token.text, language)
        elif token.kind == WORD and not token.keeps_case:
            token.text = _recase_token(
                token, source, language, needs_capital, follows_mark=index > 0 and tokens[index - 1].kind == MARK
            )
        if token.kind in (WORD, NUMBER, PLACEHOLDER):
            needs_capital = None
        elif (
            token.source_position >= 0
            and token.kind != CLOSING_TAG
            and not needs_capital
            and token.text not in NON_OPENING_MARKS
        ):
            needs_capital = is_next_word_capitalised(source, token.source_position + 1)
        elif token.text in SENTENCE_TERMINATORS and (token.space_after or token.text not in ".?!"):
            needs_capital = is_next_word_capitalised(source, 0) or None


def _recase_token(
    token: OutputToken, source: Segment, language: str, needs_capital: bool | None, follows_mark: bool
) -> str:
    source_token = source.get_token(token.source_position) if token.source_position >= 0 else ""
    is_copied = source_token == token.text
    if needs_capital:
        return token.text if is_copied and follows_mark else casing.capitalise(token.text, language)
    # A positional capital is removed, unless the word may be a name or a capitalised noun.
    may_be_name = (
        is_copied
        or source_token[:1].isupper()
        and not is_initial_position(source, token.source_position)
        or get_language_facts(language).capitalises_nouns
    )
    keeps_capital = token.capitalised_rate > tuning.KEEP_CAPITAL_THRESHOLD if token.non_initial_count else may_be_name
    if token.was_initial and not keeps_capital and not (is_copied and token.source_position):
        return casing.lowercase_initial(token.text, language)
    return token.text


def is_next_word_capitalised(source: Segment, position: int) -> bool | None:
    """Return whether the first word from `position` on is capitalised, or None if an atom comes first."""
    starts_sentence = not position or _is_sentence_end(source, position - 1)
    for index in range(position, len(source)):
        if source.kinds[index] == WORD:
            letter = casing.get_first_letter(source.get_token(index))
            # A sentence translated from a caseless script still starts with a capital.
            return bool(letter and (letter.isupper() or starts_sentence and not letter.islower()))
        if source.kinds[index] in (NUMBER, PLACEHOLDER):
            return True if starts_sentence and not _has_case(source) else None
    return None


def _is_sentence_end(source: Segment, index: int) -> bool:
    """Return whether the token at `index` ends a sentence. A period after one letter or a number may not."""
    if source.words[index] == ".":
        return index > 0 and source.kinds[index - 1] == WORD and len(source.words[index - 1]) > 1
    return source.words[index] in SENTENCE_TERMINATORS


def _has_case(source: Segment) -> bool:
    letter = casing.get_first_letter(source.text)
    return not letter or letter.isupper() or letter.islower()
